//! Tests through the public interface.

mod recorded;
mod support;
