//! The engine's tests, for an optimised build: `cargo test --release --test engine`.

#[path = "it/machine/mod.rs"]
mod machine;
#[allow(dead_code, unused_imports, reason = "most of it serves other tests")]
#[path = "it/support/mod.rs"]
mod support;
