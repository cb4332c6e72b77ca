resource "aws_vpc" "main" {
  cidr_block = "10.40.0.0/16"
}

resource "aws_subnet" "private" {
  count = 2

  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = ["eu-west-1a", "eu-west-1b"][count.index]
}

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
