output "release" {
  value = var.release
}
