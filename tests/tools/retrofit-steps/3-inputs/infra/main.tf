module "network" {
  source = "../modules/network"

  cidr_block = "10.40.0.0/16"
  zones      = { eu-west-1a = 0, eu-west-1b = 1 }
}

module "store" {
  source = "../modules/store"

  environment = "prod"
}
