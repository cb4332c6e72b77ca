resource "terraform_data" "ledger" {
  triggers_replace = "two"

  lifecycle {
    prevent_destroy = true
  }
}
