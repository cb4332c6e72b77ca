resource "terraform_data" "counted" {
  count = 2
}

resource "terraform_data" "keyed" {
  for_each = toset(["0", "é \"q\" $${x}"])
}

module "zone" {
  source = "./zone"
  count  = 2
}
