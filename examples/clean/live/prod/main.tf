module "shop" {
  source = "../../modules/shop"

  environment = "prod"
  cidr_block  = "10.10.0.0/16"
  domain      = "shop.acme.com"
}
