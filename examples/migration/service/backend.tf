terraform {
  required_version = ">= 1.7"

  required_providers {
    google = { source = "hashicorp/google", version = "~> 7.0" }
  }

  backend "gcs" {
    bucket = "bookshop-state"
    prefix = "service"
  }
}

provider "google" {
  project = "bookshop"
}
