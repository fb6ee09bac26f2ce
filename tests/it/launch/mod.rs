//! Launch files: running them, their mistakes, capturing them, guessing them, and the IDE's part.

mod arrays;
mod capture;
mod guess;
mod ide;
mod mistakes;
mod running;

use std::path::Path;

use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

/// A home that has nvcc, runs on the CPU, and holds the files of `tests/data/launch`.
fn home() -> Home {
    let home = Home::new().with("PATH", path_with_nvcc());
    let settings = "[build]\nauto_check = false\n[run]\non = \"cpu\"\n";
    home.write(".config/warpdeck/settings.toml", settings);
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/launch");
    for entry in data.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        home.write(&name, std::fs::read(entry.path()).unwrap());
    }
    home
}

/// Runs warpdeck, which must exit with `code` and say each of `phrases`. Gives all that it said.
#[track_caller]
fn says(home: &Home, words: &[&str], code: i32, phrases: &[&str]) -> String {
    let output = home.output(words);
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{words:?}: {said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "{words:?} lacks {phrase:?}: {said}");
    }
    said
}

/// Writes `x.launch.toml` for a kernel of `kernels.cuh`. Its arguments start on line 7.
fn write_launch(home: &Home, kernel: &str, block: u32, arguments: &str) {
    let text = format!(
        "version = 1\nsource = \"kernels.cuh\"\nkernel = \"{kernel}\"\ngrid = [2]\n\
         block = [{block}]\n[arguments]\n{}\n",
        arguments.replace("; ", "\n")
    );
    home.write("x.launch.toml", text);
}

#[track_caller]
fn run_says(home: &Home, code: i32, phrases: &[&str]) -> String {
    says(home, &["run", "x.launch.toml"], code, phrases)
}

/// An `.npy` file as NumPy's specification has it.
fn npy(descr: &str, order: char, shape: &str, data: &[u8]) -> Vec<u8> {
    let is_fortran = if order == 'F' { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}");
    let header = format!("{header:117}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

fn floats(values: &[f32]) -> Vec<u8> {
    let data = Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes()));
    npy("'<f4'", 'C', &format!("({},)", values.len()), &data)
}
