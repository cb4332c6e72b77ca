variable "image" {
  type = string
}

resource "google_cloud_run_v2_service" "shop" {
  name     = "shop-prod"
  location = "europe-west1"

  template {
    containers {
      image = var.image
    }
  }
}

resource "google_cloud_run_domain_mapping" "shop" {
  name     = "shop.example.com"
  location = "europe-west1"

  spec {
    route_name = google_cloud_run_v2_service.shop.name
  }
}
