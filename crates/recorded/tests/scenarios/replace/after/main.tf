variable "environment" {
  default = "prod"
}

resource "random_password" "database" {
  length = 24
}

resource "random_id" "suffix" {
  byte_length = 4
  keepers     = { zone = "b" }

  lifecycle {
    create_before_destroy = true
  }
}

resource "terraform_data" "label" {
  input = "sales-${var.environment}"
}

resource "terraform_data" "steady" {
  input = { ports = [80, 443] }
}
