variable "release" {
  default = 1
}

resource "terraform_data" "broken" {}

resource "terraform_data" "server" {
  triggers_replace = var.release

  provisioner "local-exec" {
    command = "test ${var.release} = 1"
  }

  lifecycle {
    create_before_destroy = true
  }
}
