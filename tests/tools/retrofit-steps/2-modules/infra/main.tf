module "network" {
  source = "../modules/network"
}

module "store" {
  source = "../modules/store"
}
