//! The README shows real output.

use crate::harness::{Project, Run};

#[test]
fn the_first_command_prints_what_is_shown() {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let block = readme.split_once("$ cargo run --release --quiet -- ").unwrap().1.split_once("```").unwrap().0;
    let (arguments, shown) = block.split_once('\n').unwrap();
    let mut command = Project::new("").command(&arguments.split(' ').collect::<Vec<_>>());
    let run = Run::of(command.current_dir(env!("CARGO_MANIFEST_DIR")), "").exits(1);
    assert_eq!(run.stdout + &run.stderr, shown);
}
