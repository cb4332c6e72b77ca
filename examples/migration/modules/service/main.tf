variable "environment" {
  type = string
}

variable "image" {
  type = string
}

variable "domain" {
  type    = string
  default = null
}

resource "google_cloud_run_v2_service" "shop" {
  name     = "shop-${var.environment}"
  location = "europe-west1"

  template {
    containers {
      image = var.image
    }
  }
}

resource "google_cloud_run_domain_mapping" "shop" {
  count = var.domain == null ? 0 : 1

  name     = var.domain
  location = "europe-west1"

  spec {
    route_name = google_cloud_run_v2_service.shop.name
  }
}
