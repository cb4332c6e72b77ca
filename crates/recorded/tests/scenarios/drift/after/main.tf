resource "aws_cloudwatch_log_group" "audit" {
  name              = "audit"
  retention_in_days = 30
}

resource "aws_cloudwatch_log_group" "access" {
  name = "access"
}

resource "terraform_data" "label" {
  input = "sales"
}
