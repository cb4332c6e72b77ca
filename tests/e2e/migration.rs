//! `infralint migration`.

use serde_json::{Value as Json, json};

use crate::harness::{Project, Run};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/migration");

const REGISTRY: &str = "resource \"aws_ecr_repository\" \"images\" {\n  name = \"images\"\n}\n";

const SHARED: &str = "module \"shared\" {\n  source = \"../../modules/shared\"\n}\n";

/// One repository on its way from `old/` to `live/`.
struct Walk(Project);

impl Walk {
    /// One legacy root, which CI applies. It has a registry, and a database for each environment.
    fn start() -> Self {
        let walk = Self(Project::new(
            "--- lint.toml\nmigration.legacy = [\"old\"]\nresources.prod-only = [\"aws_route53_zone\"]",
        ));
        walk.root("old", &[REGISTRY, &database("dev", "dev"), &database("prod", "prod")].concat());
        walk.ci(&["old"]);
        walk.0.commit();
        walk
    }

    fn root(&self, root: &str, code: &str) {
        let backend =
            format!("terraform {{\n  backend \"gcs\" {{\n    bucket = \"s\"\n    prefix = \"{root}\"\n  }}\n}}\n");
        let provider = "provider \"aws\" {\n  region = \"eu-west-1\"\n  allowed_account_ids = [\"481516234200\"]\n}\n";
        self.0.write(&format!("{root}/main.tf"), backend + provider + code);
    }

    fn ci(&self, roots: &[&str]) {
        let steps: String = roots.iter().map(|root| format!("      - run: terraform -chdir={root} apply\n")).collect();
        self.0.write(".github/workflows/deploy.yml", format!("on: push\njobs:\n  deploy:\n    steps:\n{steps}"));
    }

    fn add_live_roots(&self) {
        self.0.write("modules/shared/main.tf", REGISTRY);
        self.0.write("modules/app/main.tf", format!("variable \"env\" {{}}\n{}", database("main", "${var.env}")));
        self.root("live/shared", SHARED);
        for environment in ["dev", "prod"] {
            let call = format!("module \"app\" {{\n  source = \"../../modules/app\"\n  env = \"{environment}\"\n}}\n");
            self.root(&format!("live/{environment}"), &call);
        }
    }

    /// Copies the printed `import` blocks into a root, and gives the `removed` blocks that follow them.
    fn follow_steps(&self, root: &str) -> String {
        let report = self.report(&[]).json();
        let is_for_root = |step: &Json| text(&step["text"]).starts_with(&format!("Add these to `{root}`"));
        let steps = report["steps"].as_array().unwrap();
        let at = steps.iter().position(is_for_root).unwrap();
        self.0.write(&format!("{root}/imports.tf"), text(&steps[at]["code"]));
        text(&steps[at + 1]["code"]).to_owned()
    }

    /// The plan of a root in which every declared object gets `action`, as an option of the command.
    fn plan(&self, root: &str, action: &str) -> String {
        let inspected = self.0.run(&["inspect", "--format", "json"]).json();
        let deployment = inspected["deployments"].as_array().unwrap().iter().find(|it| it["root"] == root).unwrap();
        let change =
            |it: &Json| json!({"address": it["address"], "change": {"actions": [action], "after": it["attributes"]}});
        let changes: Vec<Json> = deployment["instances"].as_array().unwrap().iter().map(change).collect();
        self.0.write(
            &format!("plans/{root}.json"),
            json!({"format_version": "1.2", "resource_changes": changes}).to_string(),
        );
        format!("--plan={root}=plans/{root}.json")
    }

    fn report(&self, options: &[&str]) -> Run {
        self.0.run(&[&["migration", "--format", "json"], options].concat())
    }

    /// Asserts the current phase, and each phase's status by its first letter.
    #[track_caller]
    fn expect(&self, options: &[&str], phase: Option<u64>, statuses: &str) -> Run {
        let run = self.report(options);
        let report = run.json();
        let found: String = report["phases"].as_array().unwrap().iter().map(|it| &text(&it["status"])[..1]).collect();
        assert_eq!((report["phase"].as_u64(), found.as_str()), (phase, statuses), "{:#}", report["phases"]);
        run
    }

    fn delete_legacy(&self) {
        std::fs::remove_dir_all(self.0.path("old")).unwrap();
    }
}

fn database(label: &str, environment: &str) -> String {
    format!("resource \"aws_db_instance\" \"{label}\" {{\n  identifier = \"orders-{environment}\"\n}}\n")
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap()
}

#[test]
fn one_repository_goes_through_all_five_phases() {
    let walk = Walk::start();
    walk.expect(&[], Some(1), "ttttt").exits(0).prints("There is no new root yet.");

    walk.add_live_roots();
    let blockers = walk.expect(&[], Some(2), "dtttt").exits(0).json()["blockers"].clone();
    assert!(text(&blockers[0]["text"]).ends_with("`aws_ecr_repository.images` to `live/shared`."));
    assert!(text(&blockers[1]["text"]).ends_with("`aws_db_instance.dev` to `live/dev`."));

    let mut released = walk.follow_steps("live/shared") + &walk.follow_steps("live/dev");
    walk.root("old", &(database("prod", "prod") + &released));
    walk.expect(&[], Some(3), "duttt").prints("No workflow applies `live/shared` and `live/dev`");
    let shared = walk.plan("live/shared", "no-op");
    walk.expect(&[&shared, &walk.plan("live/dev", "create")], Some(2), "dtttt").prints("the new state lacks it");
    walk.expect(&[&shared, &walk.plan("live/dev", "update")], Some(3), "ddttt").prints("`live/dev` changes");

    walk.ci(&["live/shared", "live/dev", "old"]);
    let dev = walk.plan("live/dev", "no-op");
    walk.expect(&[], Some(4), "duutt").exits(0);
    walk.expect(&[&shared, &dev], Some(4), "dddtt").prints("`aws_db_instance.prod` to `live/prod`");

    released += &walk.follow_steps("live/prod");
    walk.root("old", &released);
    walk.ci(&["live/shared", "live/dev", "live/prod", "old"]);
    let prod = walk.plan("live/prod", "no-op");
    walk.0.write("live/dev/dns.tf", "resource \"aws_route53_zone\" \"main\" {\n  name = \"acme.io\"\n}\n");
    walk.expect(&[&shared, &walk.plan("live/dev", "no-op"), &prod], Some(4), "dddtt").prints("aws_route53_zone");
    walk.0.write("live/dev/dns.tf", "");
    let plans = [&*shared, &walk.plan("live/dev", "no-op"), &prod];
    let old = walk.plan("old", "no-op");
    let report = walk.expect(&[&plans[..], &[&old]].concat(), Some(5), "ddddt").json();
    assert!(report["resources"].as_array().unwrap().iter().all(|it| it["status"] == "done"), "{report:#}");

    walk.0.commit();
    walk.delete_legacy();
    walk.expect(&plans, Some(5), "ddddt").prints("A workflow still runs Terraform in `old`.");
    walk.ci(&["live/shared", "live/dev", "live/prod"]);
    walk.expect(&["--base=HEAD"], Some(2), "duuud").exits(0);
    walk.expect(&plans, None, "ddddd").exits(0);
    walk.0.run(&[&["migration"], &plans[..]].concat()).prints("The migration is complete");
}

#[test]
fn switching_ci_first_is_out_of_order() {
    let walk = Walk::start();
    walk.add_live_roots();
    walk.ci(&["live/shared", "live/dev", "live/prod"]);
    let report = walk.expect(&[], Some(2), "dtttt").exits(1).json();
    let early: Vec<_> = report["out_of_order"].as_array().unwrap().iter().map(|it| &it["location"]["line"]).collect();
    assert_eq!(early, [5, 6, 7]);
    walk.0.run(&["migration"]).prints("Out of order").prints("applies `live/prod` while `old` still owns");
}

#[test]
fn deleting_the_legacy_root_first_is_out_of_order() {
    let walk = Walk::start();
    walk.add_live_roots();
    std::fs::remove_dir_all(walk.0.path("live/prod")).unwrap();
    walk.delete_legacy();
    let report = walk.expect(&["--base=HEAD"], Some(1), "ttttt").exits(1).json();
    assert!(text(&report["out_of_order"][0]["text"]).contains("`aws_db_instance.prod`"));
    // Where the new root declares the object, only its plan shows that it was never imported.
    walk.expect(&[&walk.plan("live/dev", "create")], Some(2), "dtttt").prints("`live/dev` creates");
}

#[test]
fn a_plan_of_another_root_proves_nothing() {
    let walk = Walk::start();
    walk.add_live_roots();
    walk.plan("live/dev", "no-op");
    walk.report(&["--plan", "live/prod=plans/live/dev.json"]).prints("out of date or of another root");
    walk.report(&["--plan", "live/qa=plans/live/dev.json"]).exits(2).complains("`live/qa` is not a root");
    walk.report(&["--plan", "live/dev"]).exits(2).complains("ROOT=FILE");
    walk.report(&["--plan", "live/dev=lint.toml"]).exits(2).complains("not valid JSON");
}

#[test]
fn the_example_is_told_in_every_format() {
    let run = |format| Project::new("").run(&["migration", EXAMPLE, "--format", format]).exits(0);
    run("text").prints("Phase 4 of 5").prints("terraform state mv: not begun").prints("\"shop.example.com\"");
    let markdown = run("markdown").prints("- [x] **1. ").prints("- [ ] *Unverified:* **2. ").prints("```sh\nstates=");
    assert!(markdown.stdout.lines().all(|line| !(line.contains("[x]") && line.contains("Unverified"))));
    let report = run("json").json();
    let mut kinds: Vec<_> = report["exceptions"].as_array().unwrap().iter().map(|it| text(&it["kind"])).collect();
    kinds.dedup();
    assert_eq!(kinds, ["domain-mapping", "manual-secret", "unset-variable", "name-differs"]);
}

#[test]
fn without_legacy_roots_it_says_how_to_start() {
    let project = Project::new("--- main.tf\nresource \"aws_sqs_queue\" \"jobs\" {}");
    project.run(&["migration"]).exits(0).prints("[migration] legacy");
    assert_eq!(project.run(&["migration", "--format=json"]).json()["status"], "none");
}

#[test]
fn a_misspelt_legacy_root_is_not_silently_gone() {
    let project = Project::new("--- lint.toml\n[migration]\nlegacy = [\"platfrom\"]\n--- platform/main.tf\n");
    project.run(&["migration"]).complains("`platfrom` does not exist");
}

#[test]
fn a_workflow_that_does_not_parse_proves_nothing() {
    let project =
        Project::new("--- legacy/app/main.tf\nprovider \"aws\" {}\n--- .github/workflows/deploy.yml\njobs: [\n");
    project
        .run(&["migration", "--format=json"])
        .prints("A workflow could not be read")
        .omits("No workflow names a legacy root");
}
