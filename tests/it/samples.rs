//! The samples, and `warpdeck new`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use warpdeck::samples;

fn new(folder: &Path, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdeck"));
    command.arg("new").args(args).current_dir(folder);
    command.output().unwrap()
}

#[test]
fn every_file_in_the_folder_is_offered() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    let listing = String::from_utf8(new(&folder, &[]).stdout).unwrap();
    let entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
    for entry in entries.filter(|entry| entry.path().is_file()) {
        let name = entry.file_name().into_string().unwrap();
        let sample = samples::find(&name).expect(&name);
        assert!(listing.contains(sample.summary), "{listing}");
    }
}

#[test]
fn new_writes_a_sample_and_never_replaces_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("vector_add.cu");
    assert!(new(folder.path(), &["vector-add"]).status.success());
    let source = samples::find("vector_add").unwrap().source;
    assert_eq!(fs::read_to_string(&file).unwrap(), source);

    let refused = new(folder.path(), &["hello", "vector_add.cu"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("already exists"));
    assert_eq!(fs::read_to_string(&file).unwrap(), source);
}

#[test]
fn an_unknown_sample_lists_the_known_ones() {
    let folder = tempfile::tempdir().unwrap();
    let refused = new(folder.path(), &["nothing"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("reduction"));
}

#[test]
fn a_write_that_fails_leaves_no_stump_in_the_way() {
    let folder = tempfile::tempdir().unwrap();
    let refused = Command::new("sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" new hello"#])
        .arg(env!("CARGO_BIN_EXE_warpdeck"))
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("cannot write hello.cu"));
    assert!(new(folder.path(), &["hello"]).status.success());
}
