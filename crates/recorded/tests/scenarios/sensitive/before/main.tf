variable "phrase" {
  default   = "hush-one"
  sensitive = true
}

variable "api_token" {
  default = "hush-unmarked"
}

resource "terraform_data" "settings" {
  triggers_replace = { user = "app", words = ["plain", var.phrase] }
}

resource "terraform_data" "copied" {
  input = var.phrase
}

resource "terraform_data" "unmarked" {
  triggers_replace = { password = var.api_token }
}

output "phrase" {
  value     = var.phrase
  sensitive = true
}

output "user" {
  value = "app"
}
