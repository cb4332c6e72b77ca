"""Random configurations of `terraform_data`, planned both by infralint and by Terraform."""
