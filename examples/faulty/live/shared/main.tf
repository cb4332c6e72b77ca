resource "aws_route53_zone" "public" {
  name = "acme.com"
}
