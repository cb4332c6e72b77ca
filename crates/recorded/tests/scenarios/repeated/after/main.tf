resource "terraform_data" "counted" {
  count = 1
}

resource "terraform_data" "keyed" {
  for_each = toset(["0", "new"])
}

module "zone" {
  source = "./zone"
  count  = 1
}
