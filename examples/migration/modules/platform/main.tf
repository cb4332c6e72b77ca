variable "environment" {
  type = string
}

variable "tier" {
  type = string
}

resource "google_sql_database_instance" "main" {
  name                = "orders-${var.environment}"
  region              = "europe-west1"
  database_version    = "POSTGRES_17"
  deletion_protection = true

  settings {
    tier = var.tier
  }
}

resource "random_password" "database" {
  length = 32
}

resource "google_sql_user" "app" {
  instance = google_sql_database_instance.main.name
  name     = "app"
  password = random_password.database.result
}

resource "google_secret_manager_secret" "payment_key" {
  secret_id = "payment-key-${var.environment}"

  replication {
    auto {}
  }

  lifecycle {
    prevent_destroy = true
  }
}
