use super::*;
use crate::{Entry, MAX_FILE_SIZE, ReadError};

#[test]
fn lists_hidden_files_and_honours_ignore_rules_without_git() {
    let fixture = Fixture::new(&[
        (".gitignore", "\u{feff}*.tfvars\r\nbuild/\r\n"),
        (".github/workflows/ci.yml", ""),
        ("a/.gitignore", "!keep.tfvars\n/local.tf\n"),
        ("a/.terraform.lock.hcl", ""),
        ("a/.terraform/modules/modules.json", ""),
        ("a/.terragrunt-cache/main.tf", ""),
        ("a/b/local.tf", ""),
        ("a/keep.tfvars", ""),
        ("a/local.tf", ""),
        ("a/secret.tfvars", ""),
        ("build/main.tf", ""),
        ("clone/.git/HEAD", ""),
        ("clone/main.tf", ""),
    ]);
    let snapshot = fixture.snapshot();
    assert_eq!(
        names(snapshot.files()),
        ".github/workflows/ci.yml .gitignore a/.gitignore a/.terraform.lock.hcl a/b/local.tf a/keep.tfvars"
    );
    for unknown in ["a/secret.tfvars", "absent.tfvars", "build/absent/main.tf", "clone", "clone/main.tf", "../other"] {
        assert_eq!(snapshot.entry(&path(unknown)), Entry::Unknown, "{unknown}");
    }
    assert_eq!(snapshot.entry(&path("a/absent.tf")), Entry::Missing);
    assert_eq!(names(snapshot.files_in(&path("build"))), "build/main.tf");
}

#[test]
fn tracked_files_are_listed_though_ignored() {
    let fixture = Fixture::committed(&[(".gitignore", "*.tfvars\nvars/\n"), ("prod.tfvars", ""), ("vars/a.hcl", "")]);
    fixture.write("mine.tfvars", "");
    fixture.write("vars/mine.hcl", "");
    assert_eq!(names(fixture.snapshot().files()), ".gitignore prod.tfvars vars/a.hcl");
}

#[test]
fn excluded_folders_are_listed_on_request() {
    let fixture = Fixture::new(&[("main.tf", ""), ("vendor/db/main.tf", "x"), ("vendor/db/.terraform/a", "")]);
    for pattern in ["vendor/**", "vendor"] {
        let snapshot = Snapshot::working_tree(&fixture.top(), &excluding(pattern)).unwrap();
        assert_eq!(names(snapshot.files()), "main.tf");
        assert_eq!(names(snapshot.files_under(&RepoPath::top())), "main.tf");
        assert_eq!(names(snapshot.files_under(&path("vendor"))), "vendor/db/main.tf");
        assert_eq!(text(&snapshot, "vendor/db/main.tf"), "x");
        assert!(snapshot.is_excluded(&path("vendor/db/main.tf")) && !snapshot.is_excluded(&path("main.tf")));
    }
}

#[test]
fn downloaded_modules_can_be_read_though_they_are_clones() {
    let fixture = Fixture::committed(&[(".gitignore", ".terraform\n")]);
    fixture.write(".terraform/modules/db/.git/HEAD", "");
    fixture.write(".terraform/modules/db/main.tf", "x");
    let (working_tree, head) = fixture.both();
    for snapshot in [working_tree, head] {
        assert_eq!(names(snapshot.files_in(&path(".terraform/modules/db"))), ".terraform/modules/db/main.tf");
        assert_eq!(snapshot.entry(&path(".terraform/modules/db/main.tf")), Entry::File);
        assert_eq!(snapshot.read(&path(".git/config")).err(), Some(ReadError::Unavailable));
    }
}

#[test]
fn a_subfolder_reaches_up_to_the_repository_root_only() {
    let fixture =
        Fixture::committed(&[("infra/lint.toml", ""), ("infra/live/main.tf", ""), ("modules/db/main.tf", "x")]);
    fs::write(fixture.outside.path().join("secret"), "").unwrap();
    let top = Top::find(&fixture.dir.join("infra/live/main.tf")).unwrap();
    let working_tree = Snapshot::working_tree(&top, &Options::default()).unwrap();
    for snapshot in [working_tree.at_revision(&top.head().unwrap()).unwrap(), working_tree] {
        assert_eq!(names(snapshot.files()), "lint.toml live/main.tf");
        assert_eq!(names(snapshot.files_in(&path("../modules/db"))), "../modules/db/main.tf");
        assert_eq!(snapshot.resolve(&path("../infra/live")), path("live"));
        assert_eq!(snapshot.read(&path("../../secret")).err(), Some(ReadError::Unavailable));
        assert_eq!(snapshot.relative(&snapshot.absolute(&path("../modules"))), Some(path("../modules")));
        assert_eq!(snapshot.relative(&snapshot.absolute(&path("../../secret"))), None);
    }
    assert_eq!(top.relative(&fixture.dir.join("modules/new/main.tf")), Some(path("../modules/new/main.tf")));
    assert_eq!(top.relative(&fixture.dir.join("../secret")), None);
}

#[test]
fn a_project_inside_an_ignored_folder_is_read() {
    let fixture = Fixture::committed(&[(".gitignore", "scratch/\n")]);
    fixture.write("scratch/demo/lint.toml", "");
    assert_eq!(snapshot_of(&fixture.dir.join("scratch/demo")).entry(&path("lint.toml")), Entry::File);
}

#[test]
fn text_is_decoded_or_the_cause_is_named() {
    let fixture = Fixture::new(&[("bom.tf", "\u{feff}a")]);
    fixture.write("latin.tf", b"# caf\xe9");
    fixture.write("wide.tf", b"\xff\xfea\0");
    fs::File::create(fixture.dir.join("huge.tf")).unwrap().set_len(MAX_FILE_SIZE + 1).unwrap();
    let snapshot = fixture.snapshot();
    assert_eq!(text(&snapshot, "bom.tf"), "a");
    assert_eq!(snapshot.read_bytes(&path("bom.tf")).unwrap().len(), 4);
    assert_eq!(text(&snapshot, "latin.tf"), "# caf\u{fffd}");
    assert_eq!(snapshot.read(&path("wide.tf")).err(), Some(ReadError::Utf16));
    assert_eq!(snapshot.read(&path("huge.tf")).err(), Some(ReadError::TooLarge));
}

#[test]
fn files_in_memory_behave_like_tracked_ones() {
    let snapshot = Snapshot::from_files([("a/b.tf", ""), ("a-b/c.tf", ""), ("a/c/d.tf", ""), (".gitignore", "*.tf")]);
    assert_eq!(names(snapshot.files()), ".gitignore a-b/c.tf a/b.tf a/c/d.tf");
    assert_eq!(names(snapshot.files_in(&path("a"))), "a/b.tf");
    assert_eq!(snapshot.entry(&path("a/c")), Entry::Folder);
    assert_eq!(snapshot.entry(&path("a/x.tf")), Entry::Unknown);
}
