use std::sync::Arc;

use super::*;
use crate::{Entry, ReadError};

#[test]
fn every_kind_of_change_is_seen_and_the_rest_is_shared() {
    let files = ["assumed.tf", "deleted.tf", "same.tf", "staged.tf", "unstaged.tf"].map(|name| (name, "old"));
    let fixture = Fixture::committed(&files);
    fixture.git("update-index --assume-unchanged assumed.tf");
    fixture.git("rm deleted.tf");
    ["assumed.tf", "staged.tf", "unstaged.tf", "new/é.tf"].iter().for_each(|name| fixture.write(name, "new"));
    fixture.git("add staged.tf");
    let index_before = fs::read(fixture.dir.join(".git/index")).unwrap();

    let (working_tree, head) = fixture.both();
    assert_eq!(names(&working_tree.changed_from(&head)), "assumed.tf deleted.tf new/é.tf staged.tf unstaged.tf");
    assert_eq!(names(&head.changed_from(&working_tree.at_index().unwrap())), "deleted.tf staged.tf");
    assert_eq!([text(&head, "deleted.tf"), text(&head, "assumed.tf")], ["old", "old"]);
    assert!(Arc::ptr_eq(&head.read(&path("same.tf")).unwrap(), &working_tree.read(&path("same.tf")).unwrap()));
    assert_eq!(fs::read(fixture.dir.join(".git/index")).unwrap(), index_before);
}

#[test]
fn a_revision_stays_as_it_was_when_the_disk_changes_later() {
    let fixture = Fixture::committed(&[("main.tf", "old")]);
    let (_, head) = fixture.both();
    fixture.write("main.tf", "new");
    assert_eq!(text(&head, "main.tf"), "old");
}

#[test]
fn ignored_files_cause_no_change() {
    let fixture = Fixture::committed(&[(".gitignore", "*.tfvars\n"), ("untracked-since.tfvars", "old")]);
    fixture.git("rm --cached untracked-since.tfvars");
    fixture.write("new/secret.tfvars", "x");
    let (working_tree, head) = fixture.both();
    assert_eq!(names(&working_tree.changed_from(&head)), "");
    assert_eq!(text(&head, "new/secret.tfvars"), "x");
    for name in ["new/secret.tfvars", "absent.tfvars", "untracked-since.tfvars"] {
        assert_eq!([working_tree.entry(&path(name)), head.entry(&path(name))], [Entry::Unknown; 2], "{name}");
    }
}

#[test]
fn converted_line_endings_cause_no_change() {
    let fixture = Fixture::committed(&[("same.tf", "a\nb\n"), ("edited.tf", "a\nb\n")]);
    fixture.write("same.tf", "a\r\nb\r\n");
    fixture.write("edited.tf", "a\r\nc\r\n");
    let (working_tree, head) = fixture.both();
    assert_eq!(names(&working_tree.changed_from(&head)), "edited.tf");
    assert_eq!(text(&head, "edited.tf"), "a\r\nb\r\n");
}

#[test]
fn sparse_checkouts_and_submodules_cause_no_change() {
    let fixture = Fixture::committed(&[("here/main.tf", ""), ("elsewhere/main.tf", "")]);
    fixture.git(&format!("update-index --add --cacheinfo 160000,{},here/vendor", fixture.top().head().unwrap().id()));
    fixture.git("commit -m submodule");
    fixture.git("sparse-checkout set here");
    fs::create_dir_all(fixture.dir.join("here/vendor")).unwrap();
    let (working_tree, head) = fixture.both();
    assert_eq!(names(&working_tree.changed_from(&head)), "");
    assert_eq!([working_tree, head].map(|it| it.entry(&path("here/vendor/main.tf"))), [Entry::Unknown; 2]);
}

#[test]
fn untracked_files_can_be_left_out() {
    let fixture = Fixture::committed(&[("main.tf", "")]);
    fixture.write("draft.tf", "");
    let snapshot = Snapshot::working_tree(&fixture.top(), &Options { tracked_only: true, ..Options::default() });
    assert_eq!(names(snapshot.unwrap().files()), "main.tf");
}

#[test]
fn worktrees_and_sha256_repositories_are_read() {
    let fixture = Fixture::new(&[("main.tf", "old"), ("same.tf", "")]);
    for command in ["init --object-format=sha256", "add .", "commit -m first", "worktree add ../second"] {
        fixture.git(command);
    }
    fixture.write("../second/main.tf", "new");
    let top = Top::find(&fixture.dir.join("../second")).unwrap();
    let head = Snapshot::revision(&top, &top.merge_base("HEAD").unwrap(), &Options::default()).unwrap();
    assert_eq!(names(&snapshot_of(top.dir()).changed_from(&head)), "main.tf");
}

#[test]
fn the_base_is_where_the_branch_forked() {
    let fixture = Fixture::committed(&[("main.tf", "")]);
    let fork = fixture.top().head();
    for command in ["branch topic", "commit --allow-empty -m later", "checkout topic", "commit --allow-empty -m own"] {
        fixture.git(command);
    }
    assert_eq!(fixture.top().merge_base("main").ok(), fork);
}

#[test]
fn a_base_that_cannot_be_had_says_what_to_do() {
    let fixture = Fixture::new(&[("main.tf", "")]);
    let message =
        |folder: &str, name| Top::find(&fixture.dir.join(folder)).unwrap().merge_base(name).unwrap_err().to_string();
    assert!(message(".", "HEAD").contains("git init"));
    fixture.git("init -b main");
    assert!(message(".", "HEAD").contains("git commit"));
    for command in
        ["add .", "commit -m first", "commit --allow-empty -m second", "clone --no-local --depth=1 . ../shallow"]
    {
        fixture.git(command);
    }
    assert!(message(".", "origin/next").contains("`git fetch origin next:refs/remotes/origin/next`"));
    assert!(message(".", "--output=file").contains("is not a revision"));
    assert!(message("../shallow", "HEAD~1").contains("git fetch --unshallow"));
}

#[test]
fn a_partial_clone_is_not_filled_in() {
    let fixture = Fixture::committed(&[("main.tf", "old")]);
    fixture.write("main.tf", "new");
    fixture.git("commit -am second");
    fixture.git("config uploadpack.allowFilter true");
    fixture.git("clone --no-local --filter=blob:none . ../partial");
    let top = Top::find(&fixture.dir.join("../partial")).unwrap();
    let base = Snapshot::revision(&top, &top.merge_base("HEAD~1").unwrap(), &Options::default()).unwrap();
    assert_eq!(base.read(&path("main.tf")).err(), Some(ReadError::NotFetched));
}

#[test]
fn a_file_that_git_could_not_check_out_was_not_deleted() {
    let fixture = Fixture::committed(&[("deleted.tf", "one"), ("large.zip", "two")]);
    let blob = fixture.top().git().unwrap().ask(&["rev-parse", "HEAD:large.zip"]).unwrap().unwrap();
    for file in ["deleted.tf", "large.zip", &format!(".git/objects/{}/{}", &blob[..2], &blob[2..])] {
        fs::remove_file(fixture.dir.join(file)).unwrap();
    }
    let (working_tree, head) = fixture.both();
    assert_eq!(names(&working_tree.changed_from(&head)), "deleted.tf");
}

#[test]
fn an_edit_outdates_only_what_was_read() {
    let fixture = Fixture::committed(&[("a/read.tf", "old"), ("a/unread.md", "old"), ("b/same.tf", "")]);
    ["a/read.tf", "a/unread.md", "a/new.md"].into_iter().for_each(|file| fixture.write(file, "new"));
    let (working_tree, head) = fixture.both();
    working_tree.read(&path("a/read.tf")).unwrap();
    assert_eq!(names(&head.outdates(&working_tree)), "a/new.md a/read.tf");
    assert_eq!(names(&head.changed_from(&working_tree)), "a/new.md a/read.tf a/unread.md");
    assert_eq!(["a", "b"].map(|folder| head.is_same_under(&working_tree, &path(folder))), [false, true]);
}
