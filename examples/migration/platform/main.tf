resource "google_sql_database_instance" "main" {
  name                = "orders-prod"
  region              = "europe-west1"
  database_version    = "POSTGRES_17"
  deletion_protection = true

  settings {
    tier = "db-custom-2-8192"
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
  secret_id = "payment-key"

  replication {
    auto {}
  }

  lifecycle {
    prevent_destroy = true
  }
}
