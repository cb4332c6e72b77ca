use crate::Tier::{NonProduction, Production, Shared};
use crate::names::{
    is_environment_key, is_placeholder, mentions, mentions_of, same_environment, spellings, tier_of,
    without_environment,
};

#[test]
fn tiers() {
    for (tier, names) in [
        (Some(Production), &["prod", "PRD", "Production", "weu-prod01", "dev-desktops-prod", "prod-demo", "live"][..]),
        (Some(NonProduction), &["preprod", "pre-prod", "non_production", "NonProd", "dev2", "review", "itn-uat"]),
        (Some(Shared), &["shared", "global-dns"]),
        (None, &["alpaca", "product", "device", "", "ünï"]),
    ] {
        for name in names {
            assert_eq!(tier_of(name), tier, "{name}");
        }
    }
}

#[test]
fn spellings_of_one_environment() {
    for (left, right) in [("prod", "Production"), ("weu-prd", "prod"), ("stg", "stage"), ("a_b", "A-B")] {
        assert!(same_environment(left, right), "{left} {right}");
    }
    for (left, right) in [("prod", "pre-prod"), ("dev", "dev2"), ("qa", "uat"), ("alpaca", "llama")] {
        assert!(!same_environment(left, right), "{left} {right}");
    }
}

#[test]
fn mentions_are_whole_words() {
    let text = "é/Non-Prod/device_prodDb.review";
    let found: Vec<_> = mentions(text).into_iter().map(|word| (&text[word.range], word.name, word.tier)).collect();
    assert_eq!(found, [("Non-Prod", "nonprod", NonProduction), ("prod", "prod", Production)]);
    assert_eq!(mentions_of("pre-prod production_x prd", "prod"), [9..19, 22..25]);
    assert_eq!(without_environment("eu-eu-eu/app/eu-eu", "eu-eu"), "\0-eu/app/\0");
    assert_eq!(mentions_of("user_research.user-research", "user-research"), [0..13, 14..27]);
}

#[test]
fn environment_keys() {
    assert!(["env", "Environment", "environment-name", "app_env", "stage"].into_iter().all(is_environment_key));
    assert!(!["NODE_ENV", "env_short", "environment_variables", "name"].into_iter().any(is_environment_key));
}

#[test]
fn placeholders() {
    for text in [
        "UPDATE_ME",
        "UPDATE_STATE_BUCKET",
        "KEY_TO_REPLACE",
        "<bucket>",
        "{{ name }}",
        "changeme",
        "your-bucket",
        "xxxx",
        "",
    ] {
        assert!(is_placeholder(text), "{text}");
    }
    for text in ["acme-state", "update-service/terraform.tfstate", "todo-app", "a__b"] {
        assert!(!is_placeholder(text), "{text}");
    }
}

#[test]
fn numbered_productions_are_parts_of_production() {
    assert!(same_environment("weu-prod01", "production"));
    assert!(!same_environment("prod1", "prod2"));
}

#[test]
fn spellings_keep_the_number() {
    assert_eq!(spellings("Prod2"), ["production2", "prod2", "prd2"]);
    assert_eq!(spellings("alpaca"), ["alpaca"]);
}

#[test]
fn declared_names_count_anywhere_and_discovered_ones_as_a_whole() {
    let declared = |tier| crate::EnvironmentSettings { tier: Some(tier), ..Default::default() };
    let environments = [("blue".to_owned(), declared(Production)), ("staging".to_owned(), declared(Production))];
    let settings = crate::Settings { environments: environments.into(), ..Default::default() };
    let files = [("envs/demo/a.tf", super::ROOT), ("envs/prod/a.tf", super::ROOT)];
    let layout = super::layout_with(&files, &settings);
    let vocabulary = layout.vocabulary();
    let found = |text| vocabulary.mentions(text).iter().map(|it| (it.name, it.tier)).collect::<Vec<_>>();
    assert_eq!(found("dev-copy-of-Blue"), [("dev", NonProduction), ("blue", Production)]);
    assert_eq!(found("orders-stg"), [("staging", Production)]);
    assert_eq!(found("demo"), [("demo", NonProduction)]);
    assert_eq!(found("demo-videos"), []);
}
