//! Projects that several topics share. They rest on custom and engine rules, whose wording the tests can pin.

/// One warning, in a module that two environments call, with a value that comes from a var-file.
pub(crate) const SMALL_QUEUE: &str = r#"
--- lint.toml
[[custom]]
name = "short-retention"
resource = "aws_sqs_queue"
assert = "self.message_retention_seconds >= 3600"
message = "Messages expire within the hour."
help = "Keep them longer."
--- modules/queue/main.tf
variable "retention" {}

resource "aws_sqs_queue" "jobs" {
  message_retention_seconds = var.retention
}
--- live/dev/main.tf
variable "retention" {}

module "queue" {
  source    = "../../modules/queue"
  retention = var.retention
}
--- live/dev/terraform.tfvars
retention = 60
--- live/prod/main.tf
module "queue" {
  source    = "../../modules/queue"
  retention = 86400
}
"#;

/// The one finding of [`SMALL_QUEUE`].
pub(crate) const SHORT_RETENTION: &str = "short-retention modules/queue/main.tf:4";

/// A file that does not parse, at its second line.
pub(crate) const BROKEN: &str = "locals {\n  a = = 1\n}\n";

/// A root with one bucket, under this label.
pub(crate) fn bucket(label: &str) -> String {
    format!("resource \"aws_s3_bucket\" \"{label}\" {{\n  bucket = \"acme-uploads\"\n}}\n")
}

/// Every `--format` of `check`.
pub(crate) fn formats() -> impl Iterator<Item = &'static str> {
    infralint_report::Format::ALL.into_iter().map(|(name, _)| name)
}
