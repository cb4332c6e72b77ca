variable "environment" {
  description = "The environment's name, for naming resources."
  type        = string
}

variable "cidr_block" {
  description = "The addresses of the shop's network."
  type        = string
}

variable "domain" {
  description = "The host name that customers use."
  type        = string
}
