resource "terraform_data" "steady" {}
