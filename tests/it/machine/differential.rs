//! Replays every opcode form, and compares the results with those recorded on a real GPU.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use warpdeck::emulator::ptx;

use super::forms::{self, BLOCK, Form, HEADER, Tolerance};
use super::operands::{Float, Kind, mix};
use super::{Machine, data, output_of, to_bytes, to_words};

/// Where recording leaves every result, so that a later failure can name its operands.
fn full_results() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("opcode-results.bin")
}

fn emulate(form: &Form) -> Vec<u64> {
    let module = ptx::parse(&format!("{HEADER}{}", form.kernel("form"))).unwrap();
    let (machine, inputs) = (Machine::new(&[Arc::new(module)]), to_bytes(&form.inputs()));
    let (size, blocks) = (inputs.len() as u64, inputs.len() / 32 / BLOCK);
    let buffers = [machine.allocate(size), machine.allocate(size / 2)];
    machine
        .memory
        .span(buffers[0], size)
        .unwrap()
        .write(&inputs);
    let faults = machine.launch("form", [blocks as u32, BLOCK as u32], &buffers, |launch| {
        launch.run(1)
    });
    assert_eq!(faults, [], "{}", form.text);
    comparable(form, &to_words(&machine.read(buffers[1], inputs.len() / 2)))
}

/// The results that a form has, with every NaN the same: which one comes out is not specified.
fn comparable(form: &Form, words: &[u64]) -> Vec<u64> {
    let plain = |float: Float, bits| {
        if float.is_nan(bits) {
            float.sign() - 1
        } else {
            bits
        }
    };
    let kinds = form.results();
    let results = words.chunks(2).flat_map(|pair| pair.iter().zip(&kinds));
    let results = results.map(|(&bits, kind)| match *kind {
        Kind::Float(float) => plain(float, bits),
        Kind::Pair(float) => plain(float, bits & 0xffff) | plain(float, bits >> 16) << 16,
        _ => bits,
    });
    results.collect()
}

/// An approximation's results are all kept. Of any other form's, a hash is enough.
fn summary(form: &Form, results: Vec<u64>) -> Vec<u64> {
    match form.tolerance {
        Some(_) => results,
        None => vec![results.iter().fold(0, |hash, result| mix(hash ^ result)) >> 32],
    }
}

fn agree(form: &Form, ours: u64, theirs: u64) -> bool {
    let Some(Tolerance {
        last_places,
        absolute,
    }) = form.tolerance
    else {
        return ours == theirs;
    };
    let single = |bits| f64::from(f32::from_bits(bits as u32));
    match form.results()[0] {
        Kind::Pair(_) => [0, 16]
            .iter()
            .all(|at| (ours >> at & 0xffff).abs_diff(theirs >> at & 0xffff) <= last_places),
        _ => {
            ours.abs_diff(theirs) <= last_places || (single(ours) - single(theirs)).abs() < absolute
        }
    }
}

/// Splits what the GPU wrote by form.
fn by_form(forms: &[Form], bytes: &[u8]) -> Option<Vec<Vec<u64>>> {
    let words = to_words(bytes);
    let mut rest = &words[..];
    let each = forms
        .iter()
        .map(|form| Some(comparable(form, rest.split_off(..form.inputs().len() / 2)?)));
    each.collect::<Option<_>>().filter(|_| rest.is_empty())
}

fn explain(form: &Form, theirs: &[u64]) -> String {
    let (ours, inputs) = (emulate(form), form.inputs());
    let wrong = (0..ours.len()).filter(|&at| !agree(form, ours[at], theirs[at]));
    let cases = wrong.take(3).map(|at| {
        let operands = &inputs[at / form.results().len() * 4..][..4];
        format!(
            "\n    {operands:x?} gives {:x}, and {:x} on the GPU",
            ours[at], theirs[at]
        )
    });
    cases.collect()
}

#[test]
fn every_opcode_form_gives_what_a_gpu_gave() {
    let recording = std::fs::read_to_string(data("forms.recorded.txt")).unwrap();
    let recorded: HashMap<_, _> = recording
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once('\t'))
        .collect();
    let forms = forms::all();
    assert_eq!(
        forms.len(),
        recorded.len(),
        "the forms have changed, so record them again"
    );
    let differs = |form: &Form| {
        let theirs = recorded[&*form.text]
            .split(' ')
            .map(|word| u64::from_str_radix(word, 16).unwrap());
        let mut pairs = summary(form, emulate(form)).into_iter().zip(theirs);
        !pairs.all(|(ours, theirs)| agree(form, ours, theirs))
    };
    let wrong: Vec<usize> = (0..forms.len())
        .filter(|&index| differs(&forms[index]))
        .collect();
    if !wrong.is_empty() {
        let full = std::fs::read(full_results())
            .ok()
            .and_then(|bytes| by_form(&forms, &bytes));
        for &index in &wrong {
            let cases = full
                .as_ref()
                .map(|full| explain(&forms[index], &full[index]));
            eprintln!("{}{}", forms[index].text, cases.unwrap_or_default());
        }
        panic!(
            "{} of {} forms differ from the GPU",
            wrong.len(),
            forms.len()
        );
    }
}

#[test]
#[ignore = "needs a GPU of compute capability 9.0, and rewrites the recording"]
fn record_opcode_forms() {
    let (forms, folder) = (forms::all(), tempfile::tempdir().unwrap());
    let kernels = forms
        .iter()
        .enumerate()
        .map(|(index, form)| form.kernel(&format!("form{index}")));
    std::fs::write(
        folder.path().join("forms.ptx"),
        HEADER.to_owned() + &kernels.collect::<String>(),
    )
    .unwrap();
    let inputs = forms.iter().map(Form::inputs);
    let inputs = inputs.flat_map(|inputs| [vec![inputs.len() as u64 / 4], inputs].concat());
    std::fs::write(
        folder.path().join("inputs"),
        to_bytes(&inputs.collect::<Vec<_>>()),
    )
    .unwrap();
    let script = r#"ptxas -arch=sm_90 forms.ptx -o forms.cubin &&
        nvcc "$0" -o record -L "$(dirname "$(command -v nvcc)")/../lib" &&
        ./record forms.cubin inputs "$1""#;
    let mut shell = Command::new("sh");
    let device = output_of(
        shell
            .args(["-c", script])
            .args([data("record.cu"), full_results()])
            .current_dir(&folder),
    );
    let results = by_form(&forms, &std::fs::read(full_results()).unwrap()).unwrap();
    let lines = forms.iter().zip(results).map(|(form, results)| {
        let words: Vec<_> = summary(form, results)
            .iter()
            .map(|word| format!("{word:x}"))
            .collect();
        format!("{}\t{}\n", form.text, words.join(" "))
    });
    std::fs::write(
        data("forms.recorded.txt"),
        format!("# Recorded on {device}{}", lines.collect::<String>()),
    )
    .unwrap();
}
