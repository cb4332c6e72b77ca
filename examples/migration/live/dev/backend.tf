terraform {
  required_version = ">= 1.7"

  required_providers {
    google = { source = "hashicorp/google", version = "~> 7.0" }
    random = { source = "hashicorp/random", version = "~> 3.6" }
  }

  backend "gcs" {
    bucket = "bookshop-state"
    prefix = "live/dev"
  }
}

provider "google" {
  project = "bookshop"
}
