locals {
  image = "web"
}

generate "versions" {
  path      = "versions.tf"
  if_exists = "skip"
  contents  = "terraform {}"
}

inputs = {
  size  = "service"
  ports = [80]
  tags  = { tier = "service" }
}
