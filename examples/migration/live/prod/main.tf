module "platform" {
  source = "../../modules/platform"

  environment = "prod"
  tier        = "db-custom-2-8192"
}

module "service" {
  source = "../../modules/service"

  environment = "prod"
  image       = var.image
  domain      = "shop.example.com"
}

variable "image" {
  description = "The release to run. CI passes it."
  type        = string
}
