//! Gives the linker the order of the release binary's code, which `layout.ld` explains.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=src/layout.ld");
    // gold and mold cannot read the script, and a user who chose one of them did it with a flag.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_own_linker = flags.contains("fuse-ld") || flags.contains("ld-path");
    if var("PROFILE").as_deref() == Ok("release") && !has_own_linker {
        let root = env!("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bins=-T{root}/src/layout.ld");
    }
}
