//! Every test that goes through the library or the binary from outside.

mod samples;
mod support;
mod text;
