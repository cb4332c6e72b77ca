resource "aws_route53_zone" "public" {
  name = "acme.com"
}

resource "aws_ecr_repository" "shop" {
  name = "shop"
}
