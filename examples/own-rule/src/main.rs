//! infralint with one more rule.

use infralint::{Context, Evaluation, Finding, Metadata, Rule, Severity, Tier};

struct ShortLogRetention;

impl Rule for ShortLogRetention {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("short-log-retention", Severity::Warning, "Production keeps logs for less than 90 days.")
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        if evaluation.tier() != Some(Tier::Production) {
            return;
        }
        for group in evaluation.instances.iter().filter(|it| it.kind() == "aws_cloudwatch_log_group") {
            let Some(days) = group.get("retention_in_days") else { continue };
            // An unknown value has no text, and 0 means for ever.
            if matches!(days.to_text().map(|text| text.parse()), Some(Ok(1..90))) {
                let finding =
                    Finding::new(group.location_of(&days), format!("these logs are deleted after {days} days"));
                context.report(finding.help("Keep them for 90 days or more.").instance(evaluation, group).trail(&days));
            }
        }
    }
}

fn main() -> std::process::ExitCode {
    let mut registry = infralint::registry();
    registry.add("acme", ShortLogRetention);
    infralint::run(registry)
}

#[test]
fn fires_in_production_only() {
    let fixture = r#"
--- dev/main.tf
resource "aws_cloudwatch_log_group" "api" { retention_in_days = 7 }
--- prod/main.tf
resource "aws_cloudwatch_log_group" "api" { retention_in_days = 7 } # <- after 7 days
"#;
    infralint::testing::expect(ShortLogRetention, fixture);
}
