//! End-to-end tests: the real program, on projects in temporary folders. One module for each topic.

mod harness;

mod check;
mod incremental;
mod server;
mod compare;
mod init;
mod inspect;
