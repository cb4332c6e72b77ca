removed {
  from = random_password.database

  lifecycle {
    destroy = false
  }
}
