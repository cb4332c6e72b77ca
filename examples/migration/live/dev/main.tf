module "platform" {
  source = "../../modules/platform"

  environment = "dev"
  tier        = "db-f1-micro"
}

module "service" {
  source = "../../modules/service"

  environment = "dev"
  image       = var.image
}

variable "image" {
  description = "The release to run. CI passes it."
  type        = string
}
