//! cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE and tensor cores on the CPU, beside what they printed on an H100.

use std::fs;

use regex::Regex;
use serde_json::{Value, json};

use super::faults::findings;
use super::{data, on_cpu, stderr, stdout};

/// A line's name, its tolerance and its numbers. None for a line of words.
fn numbers(line: &str) -> Option<(&str, f64, Vec<f64>)> {
    let mut words = line.split(' ');
    let (name, tolerance) = (words.next()?, words.next()?.parse().ok()?);
    Some((
        name,
        tolerance,
        words.map(|it| it.parse().unwrap()).collect(),
    ))
}

pub fn agree(ours: &str, recorded: &str) -> bool {
    let Some(((name, _, ours), (wanted_name, tolerance, wanted))) =
        numbers(ours).zip(numbers(recorded))
    else {
        return ours == recorded;
    };
    let scale = wanted.iter().fold(1.0, |most: f64, it| most.max(it.abs()));
    (name, ours.len()) == (wanted_name, wanted.len())
        && ours
            .iter()
            .zip(&wanted)
            .all(|(a, b)| (a - b).abs() <= tolerance * scale)
}

fn check(library: &str) {
    let program = data(&format!("libraries/{library}.cu"));
    let output = on_cpu("check", &program).output().unwrap();
    let recorded = fs::read_to_string(program.with_extension("recorded.txt")).unwrap();
    // The real cuBLAS also prints a line of its own about a bad argument.
    let recorded = Regex::new(r" \*\* On entry.*\n")
        .unwrap()
        .replace_all(&recorded, "");
    let pairs = stdout(&output).lines().zip(recorded.lines());
    let wrong: String = (pairs.filter(|(ours, recorded)| !agree(ours, recorded)))
        .map(|(ours, recorded)| format!("CPU: {ours}\nGPU: {recorded}\n"))
        .collect();
    let all = format!(
        "{wrong}{}{}",
        stdout(&output).lines().last().unwrap_or(""),
        stderr(&output)
    );
    assert!(wrong.is_empty() && output.status.success(), "{all}");
    assert!(
        stdout(&output).lines().count() >= recorded.lines().count(),
        "{all}"
    );
}

#[test]
fn cublas_agrees_with_the_gpu() {
    check("blas");
}

#[test]
fn cufft_agrees_with_the_gpu() {
    check("fft");
}

#[test]
fn curand_gives_the_gpus_numbers() {
    check("random");
}

#[test]
fn our_header_of_curands_device_api_gives_the_gpus_numbers() {
    check("random_device");
}

#[test]
fn further_forms_of_the_routines_agree_with_the_gpu() {
    check("variants");
}

#[test]
fn epilogues_and_typed_vectors_agree_with_the_gpu() {
    check("fused");
}

#[test]
fn wrong_arguments_get_the_gpus_statuses() {
    check("statuses");
}

#[test]
fn wmma_wants_the_alignment_in_shared_memory_that_the_gpu_does() {
    let program = data("libraries/alignment.cu");
    let recorded = fs::read_to_string(program.with_extension("recorded.txt")).unwrap();
    let ours = recorded.lines().map(|line| {
        let mut command = on_cpu("run", &program);
        let output = command
            .arg("--")
            .args(line.split(' ').take(3))
            .output()
            .unwrap();
        stdout(&output).to_owned()
    });
    assert_eq!(String::from_iter(ours), recorded);
}

#[test]
fn cusolver_agrees_with_the_gpu() {
    check("solver");
}

#[test]
fn cusparse_agrees_with_the_gpu() {
    check("sparse");
}

#[test]
fn tensor_cores_agree_with_the_gpu_lane_by_lane() {
    check("tensor");
}

/// Each line that ends in a comment of a scene and what is expected of it, by its number.
pub(super) fn marked(source: &str) -> Vec<(usize, &str, &str)> {
    let lines = (1..).zip(source.lines());
    let all = Vec::from_iter(lines.filter_map(|(line, text)| {
        let (scene, expected) = text.split_once(";  // ")?.1.split_once(' ')?;
        Some((line, scene, expected))
    }));
    assert!(!all.is_empty());
    all
}

/// The message of each marked mistake, which must be the only finding of its scene.
fn messages(program: &str) -> String {
    let source = fs::read_to_string(data(program)).unwrap();
    let mut messages = String::new();
    for (line, scene, kind) in marked(&source) {
        let found = findings(program, scene);
        let places: Vec<Value> = found
            .iter()
            .map(|it| json!([it["kind"], it["line"]]))
            .collect();
        assert_eq!(places, [json!([kind, line])], "{scene}: {found:?}");
        messages += &format!("{}\n", found[0]["message"].as_str().unwrap());
    }
    messages
}

#[test]
fn a_mistake_with_a_library_is_found_at_its_call() {
    insta::assert_snapshot!(messages("libraries/mistakes.cu"));
}

#[test]
fn a_mistake_with_the_tensor_cores_is_found_at_its_line() {
    insta::assert_snapshot!(messages("libraries/tensor_mistakes.cu"));
    assert!(findings("libraries/tensor_mistakes.cu", "none").is_empty());
}

#[test]
fn our_headers_are_found_in_a_home_with_an_awkward_name() {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path().join("it's my home");
    fs::create_dir(&home).unwrap();
    let mut command = crate::support::toolkit::warpdeck(&home);
    let output = command
        .arg("run")
        .arg(data("libraries/sparse.cu"))
        .args(["--on", "cpu"])
        .output()
        .unwrap();
    assert!(stdout(&output).contains("products"), "{}", stderr(&output));
}
