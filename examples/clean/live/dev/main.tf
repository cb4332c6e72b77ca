module "shop" {
  source = "../../modules/shop"

  environment = "dev"
  cidr_block  = "10.20.0.0/16"
  domain      = "shop.dev.acme.com"
}
