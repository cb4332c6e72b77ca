resource "aws_dynamodb_table" "orders" {
  name                        = "orders-prod"
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = "id"
  deletion_protection_enabled = true

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_cloudwatch_log_group" "audit" {
  name = "/orders/prod/audit"
}

resource "random_password" "signing_key" {
  length = 32
}

resource "aws_ssm_parameter" "signing_key" {
  name  = "/orders/prod/signing-key"
  type  = "SecureString"
  value = random_password.signing_key.result
}
