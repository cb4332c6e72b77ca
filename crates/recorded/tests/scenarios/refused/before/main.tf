resource "terraform_data" "ledger" {
  triggers_replace = "one"

  lifecycle {
    prevent_destroy = true
  }
}
