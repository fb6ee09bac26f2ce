//! The fixes that a problem offers, with real nvcc and real files.

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::{builder, warpdeck};

const PLAIN: &str =
    "#include <cstdio>\r\n#include \"k.cuh\"\r\nint main() { k<<<1, 1>>>(); puts(\"é\"); }\r\n";
const HEADER: &str = "__global__ void k() {}\n";

fn utf16(text: &str) -> Vec<u8> {
    ("\u{feff}".encode_utf16().chain(text.encode_utf16()))
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// The build has one error, and after the fix the files are plain and build.
#[track_caller]
fn check(source: &[u8], header: &[u8], message: &str, promise: &str) {
    let home = Home::new();
    home.write("a.cu", source);
    home.write("k.cuh", header);
    let output = warpdeck(home.path())
        .args(["build", "a.cu"])
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(
        said.matches(": error: ").count() == 1 && said.contains(message),
        "{said}"
    );

    let mut ide = Ide::new(80, 24).live(home.path(), builder(home.path()).environment, &["a.cu"]);
    ide.wait_until(|ide| ide.state.workspace.buffers.active().is_some());
    ide.keys("<f7>")
        .wait_for(&format!("Ctrl+U {promise}"))
        .shows(message);
    ide.keys("<ctrl+u>")
        .wait_until(|ide| !ide.screen().contains(message));
    ide.keys("<ctrl+s>").wait_for("Saved");
    assert_eq!([home.read("a.cu"), home.read("k.cuh")], [PLAIN, HEADER]);
}

#[test]
fn one_key_replaces_curly_quotes() {
    let pasted = PLAIN.replace("\"é\"", "“é”");
    check(
        pasted.as_bytes(),
        HEADER.as_bytes(),
        "“ stands for",
        "replaces them",
    );
}

#[test]
fn one_key_corrects_a_launch() {
    let short = PLAIN.replace("<<<1, 1>>>", "<<1, 1>>");
    check(
        short.as_bytes(),
        HEADER.as_bytes(),
        "three angle brackets",
        "corrects it",
    );
}

#[test]
fn one_key_converts_utf_16_also_in_a_header_that_is_not_open() {
    check(
        &utf16(PLAIN),
        HEADER.as_bytes(),
        "saved as UTF-16",
        "converts",
    );
    check(
        PLAIN.as_bytes(),
        &utf16(HEADER),
        "saved as UTF-16",
        "converts",
    );
}
