use infralint_eval::Evaluation;
use infralint_scan::{RepoPath, SourceFile};

use crate::testing::{check, examples};
use crate::{Config, Context, Finding, Fixture, Linter, Mask, Metadata, Registry, Rule, Selection, Severity, Side};

/// Fires on every `flag` argument, with its trail. It panics on the value `boom`.
struct Flagged;

impl Rule for Flagged {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("flagged", Severity::Warning, "A flag is set.")
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        for instance in &evaluation.instances {
            let Some(flag) = instance.get("flag") else { continue };
            assert_ne!(flag.as_str(), Some("boom"));
            let finding = Finding::new(instance.location_of(&flag), "flagged").certain(flag.is_wholly_known());
            context.report(finding.trail(&flag).instance(evaluation, instance));
        }
    }
}

const PROJECT: &str = r#"
--- modules/app/main.tf
variable "flag" {}
resource "t_a" "x" {
  flag = var.flag
}
--- dev/main.tf
module "app" {
  source = "../modules/app"
  flag   = "a"
}
--- prod/main.tf
module "app" {
  source = "../modules/app"
  flag   = "b"
}
"#;

fn registry() -> Registry {
    let mut registry = Registry::engine();
    registry.add("test", Flagged);
    registry
}

fn findings(fixture: &str) -> Vec<Finding> {
    check(&registry(), &Selection::default(), fixture)
}

fn lines(fixture: &str) -> Vec<String> {
    let line = |finding: &Finding| {
        format!("{} {} {} {:?}", finding.location, finding.severity, finding.rule, finding.environments)
    };
    findings(fixture).iter().map(line).collect()
}

fn config_error(text: &str) -> String {
    let error =
        Config::parse(&SourceFile::new(RepoPath::new("lint.toml"), text), registry()).err().expect("it is refused");
    format!("{error} ({})", error.help.as_deref().unwrap_or("no help"))
}

#[test]
fn the_engines_examples_hold() {
    examples(&Registry::engine());
}

#[test]
fn a_workflow_that_does_not_parse_is_counted_as_not_analysed() {
    let not_analysed = |workflow: &str| {
        let fixture = format!("{PROJECT}--- .github/workflows/deploy.yml\n{workflow}");
        let linter = Linter::new(Config::defaults(registry()), &Selection::default()).unwrap();
        let project = linter.project(Fixture::parse(&fixture).snapshot(Side::After));
        linter.analyse(&project, None).summary().not_analysed()
    };
    assert_eq!(not_analysed("on: [push]\n"), 0);
    assert_eq!(not_analysed("on: [push\n"), 1);
}

#[test]
fn rules_that_start_early_report_the_same_findings_and_crashes() {
    let linter = Linter::new(Config::defaults(registry()), &Selection::default()).unwrap();
    let snapshot = || Fixture::parse(&PROJECT.replace("\"b\"", "\"boom\"")).snapshot(Side::After);
    let [early, late] = [linter.head(None, snapshot()), linter.project(snapshot())].map(|project| {
        let analysis = linter.analyse(&project, None);
        (analysis.findings.iter().map(|it| it.location.to_string()).collect::<Vec<_>>(), analysis.crashes)
    });
    assert_eq!((early.0.len(), early.1.len()), (1, 1));
    assert_eq!(early, late);
}

/// Says that each deployment lacks something.
struct Lacking;

impl Rule for Lacking {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("lacking", Severity::Error, "").on_absence()
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        context.report(Finding::new(evaluation.instances[0].location(), "lacking"));
    }
}

fn lacking(fixture: &str) -> Vec<String> {
    let mut registry = Registry::engine();
    registry.add("test", Lacking);
    let findings = check(&registry, &Selection { select: vec!["lacking".to_owned()], ignore: Vec::new() }, fixture);
    findings.iter().map(|finding| format!("{} {}", finding.location.path(), finding.severity)).collect()
}

const ROOT: &str = "provider \"aws\" {}\nvariable \"size\" {}\nresource \"t_a\" \"x\" {}\n";

#[test]
fn an_absence_is_withheld_where_a_file_does_not_parse() {
    let fixture = format!("--- dev/main.tf\n{ROOT}--- prod/main.tf\n{ROOT}--- prod/more.tf\nbroken {{\n");
    assert_eq!(lacking(&fixture), ["dev/main.tf error"]);
}

#[test]
fn a_guessed_deployment_gives_no_error() {
    let one_root = format!("--- vars/prod.tfvars\nsize = 1\n--- app/main.tf\n{ROOT}");
    assert_eq!(lacking(&one_root), ["app/main.tf error"]);
    assert_eq!(lacking(&format!("{one_root}--- web/main.tf\n{ROOT}")), ["app/main.tf warning", "web/main.tf warning"]);
}

#[test]
fn a_guess_makes_a_note_only_of_what_lower_environments_alone_have() {
    let root = ROOT.replace("\"x\" {}", "\"x\" { flag = var.size > 1 ? true : null }");
    for (dev, prod, level) in [(2, 1, " note "), (1, 2, " warning "), (2, 2, " warning ")] {
        let values = format!("--- vars/dev.tfvars\nsize = {dev}\n--- vars/prod.tfvars\nsize = {prod}\n");
        let found = lines(&format!("--- app/main.tf\n{root}--- web/main.tf\n{ROOT}{values}"));
        assert!(matches!(&found[..], [only] if only.contains(level)), "{found:?}");
    }
}

#[test]
fn an_unapplied_copy_of_roots_gives_only_notes() {
    let backend = |name| format!("terraform {{\n backend \"gcs\" {{ bucket = \"{name}\" }}\n}}\n");
    let tree = |top| ["api", "web"].map(|name| format!("--- {top}/{name}/main.tf\n{ROOT}{}", backend(name))).concat();
    let job = "--- .gitlab-ci.yml\napply: {script: [terraform -chdir=app/api apply]}\n";
    let found = lacking(&format!("{}{}{job}", tree("app"), tree("next")));
    assert_eq!(
        found,
        ["app/api/main.tf error", "app/web/main.tf error", "next/api/main.tf note", "next/web/main.tf note"]
    );
}

#[test]
fn one_fault_in_a_module_is_one_finding() {
    assert_eq!(lines(PROJECT), [r#"modules/app/main.tf:3:3 warning flagged {"dev", "prod"}"#]);
}

#[test]
fn an_allow_at_a_related_place_silences_only_that_environment() {
    let project = PROJECT.replace(r#""a""#, r#""a" # infralint: allow flagged -- a trial"#);
    assert_eq!(lines(&project), [r#"modules/app/main.tf:3:3 warning flagged {"prod"}"#]);
}

#[test]
fn an_allow_covers_the_block_below_it_or_the_whole_file() {
    for comment in
        ["# infralint: allow test -- why\n# more\n\nresource", "// infralint: allow-file flagged -- why\nresource"]
    {
        assert_eq!(lines(&PROJECT.replace("resource", comment)), [""; 0]);
    }
}

#[test]
fn an_allow_inside_a_string_is_text() {
    let project = PROJECT.replace(r#""a""#, r##""# infralint: allow-file flagged""##);
    assert_eq!(lines(&project), lines(PROJECT));
}

#[test]
fn a_misspelt_allow_names_the_rule_meant() {
    let found = findings(&PROJECT.replace("resource", "# infralint: allow flaged\nresource"));
    assert_eq!((&*found[0].rule, &*found[0].help), ("unused-suppression", "Did you mean `flagged`?"));
}

#[test]
fn levels_go_override_then_rule_then_family() {
    let level =
        |config: &str| findings(&format!("{PROJECT}--- lint.toml\n{config}")).first().map(|finding| finding.severity);
    assert_eq!(level("[rules]\ntest = \"off\""), None);
    assert_eq!(level("[rules]\ntest = \"off\"\nflagged = \"error\""), Some(Severity::Error));
    assert_eq!(
        level("[rules]\nflagged = \"off\"\n[[overrides]]\npaths = [\"modules\"]\nrules = { test = \"note\" }"),
        Some(Severity::Note)
    );
    assert_eq!(level("[[overrides]]\npaths = [\"dev/**\"]\nrules = { test = \"off\" }"), Some(Severity::Warning));
}

#[test]
fn a_maybe_drops_one_level() {
    assert_eq!(findings("--- main.tf\nresource \"t_a\" \"x\" { flag = timestamp() }")[0].severity, Severity::Note);
}

#[test]
fn a_fingerprint_survives_moved_lines() {
    let moved =
        PROJECT.replace("resource", "resource \"t_a\" \"other\" {}\n\nresource").replace("flag = var", "flag    = var");
    assert_eq!(findings(&moved)[0].fingerprint, findings(PROJECT)[0].fingerprint);
}

#[test]
fn a_panic_is_contained() {
    let linter = Linter::new(Config::defaults(registry()), &Selection::default()).unwrap();
    let project = linter.project(Fixture::parse(&PROJECT.replace(r#""a""#, r#""boom""#)).snapshot(Side::After));
    let report = linter.analyse(&project, None);
    assert_eq!((report.folded().len(), &*report.crashes[0].task), (1, "running the rule flagged"));
}

#[test]
fn a_bad_configuration_gives_its_line_and_the_nearest_name() {
    assert_eq!(
        config_error("[rules]\nflaged = \"off\""),
        "lint.toml:2:1: there is no rule or family named `flaged` (did you mean `flagged`?)"
    );
    assert!(config_error("[resources]\nprod_only = []").ends_with("(did you mean `prod-only`?)"));
    assert!(config_error("[rules]\nflagged = \"warn\"").ends_with("(did you mean `warning`?)"));
    assert!(config_error("[rules]\nflagged = \"ERROR\"").ends_with("(did you mean `error`?)"));
    assert!(config_error("[environments]\nblue = \"production\"").contains("expected a table such as"));
    assert!(config_error("[deployments]\nroot = \"a\"").contains("`[[NAME]]`"));
    assert!(config_error("[rules]\nflagged = false").contains("expected a name in quotes"));
    let custom = |assert: &str| {
        config_error(&format!(
            "[[custom]]\nname = \"x\"\nresource = \"aws_db_instance\"\nmessage = \"m\"\nassert = '{assert}'"
        ))
    };
    assert_eq!(custom("teir == 1"), "lint.toml:5:10: there is no name `teir` (did you mean `tier`?)");
    assert!(custom("self.multiaz").ends_with("(did you mean `multi_az`?)"));
    assert!(custom("startwith(address, tier)").ends_with("(did you mean `startswith`?)"));
}

#[test]
fn a_custom_rule_fires_only_on_a_definite_result() {
    let config = "--- lint.toml\n[[custom]]\nname = \"standby\"\nresource = \"aws_db_instance\"\nwhen = 'tier == \"production\"'\nassert = \"self.multi_az\"\nmessage = \"No standby.\"\n";
    let count = |root: &str, value: &str| {
        findings(&format!("{config}--- {root}/main.tf\nresource \"aws_db_instance\" \"x\" {{ multi_az = {value} }}"))
            .len()
    };
    assert_eq!(
        [count("prod", "\"false\""), count("prod", "true"), count("prod", "uuid() == \"\""), count("dev", "false")],
        [1, 0, 0, 0]
    );
}

#[test]
fn secrets_are_masked_in_source_whether_or_not_it_parses() {
    let fixture = Fixture::parse(
        r#"
--- main.tf
variable "x" {}
variable "pin" { sensitive = true }
module "m" { source = "git::https://me:hunter2@example.com/m" }
resource "t_a" "db" {
  password      = var.x
  secret_string = jsonencode({
    any = "hunter2"
  })
}
--- terraform.tfvars
x = "hunter2é"
--- other/broken.tf
pin         = "hunter2"
db_password = "hunter2
"#,
    );
    let linter = Linter::new(Config::defaults(registry()), &Selection::default()).unwrap();
    let project = linter.project(fixture.snapshot(Side::After));
    let mask = Mask::of([&*project]);
    for path in project.snapshot().files() {
        let file = project.snapshot().read(path).unwrap();
        let masked = mask.apply(&file);
        assert!(!masked.text().contains("hunter2"), "{}", masked.text());
        assert_eq!(masked.text().len(), file.text().len());
    }
}

/// Finds what [`Flagged`] does, at a level of its own.
struct Echo(Severity);

impl Rule for Echo {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("echo", self.0, "A flag is set.").yielding_to("flagged")
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        Flagged.check_deployment(evaluation, context);
    }
}

#[test]
fn a_finding_yields_only_to_one_that_is_as_severe() {
    for (severity, is_kept) in [(Severity::Warning, false), (Severity::Error, true)] {
        let mut registry = registry();
        registry.add("test", Echo(severity));
        let findings = check(&registry, &Selection::default(), PROJECT);
        assert_eq!(findings.iter().any(|finding| &*finding.rule == "echo"), is_kept);
    }
}
