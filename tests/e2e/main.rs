//! End-to-end tests: the real program, on projects in temporary folders. One module for each topic.

mod harness;

mod check;
mod compare;
mod incremental;
mod init;
mod inspect;
mod limits;
mod server;
