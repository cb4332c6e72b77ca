resource "aws_vpc" "main" {
  cidr_block = var.cidr_block
  tags       = { Name = "shop-${var.environment}" }

  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_cloudwatch_log_group" "web" {
  name              = "/shop/${var.environment}/web"
  retention_in_days = 30
}

resource "aws_eip" "web" {
  domain = "vpc"
}

data "aws_route53_zone" "public" {
  name = "acme.com"
}

resource "aws_route53_record" "web" {
  zone_id = data.aws_route53_zone.public.zone_id
  name    = var.domain
  type    = "A"
  ttl     = 300
  records = [aws_eip.web.public_ip]
}
