//! Values against those that cuda-gdb read on an H100. `tests/gpu/debug_values.py` records them.

use std::collections::BTreeMap;
use std::sync::Arc;

use warpdeck::emulator::debug::{Debugger, TableQuery, Traced, Value};
use warpdeck::emulator::findings::SourceLine;
use warpdeck::emulator::trace::{Detail, TraceSettings};
use warpdeck::geometry::Dim3;

use super::{GO_ON, build, data, start};

#[derive(serde::Deserialize)]
struct Probe {
    line: u32,
    block: Dim3,
    expressions: Vec<String>,
    /// By thread, hit and expression: the value's numbers, or none where cuda-gdb had no value.
    threads: BTreeMap<String, Vec<Vec<Option<String>>>>,
}

/// Whether the next of cuda-gdb's numbers are this value's. It prints enough digits to tell.
fn agrees<'a>(value: &Value, theirs: &mut impl Iterator<Item = &'a str>) -> bool {
    let same = |ours: f64, theirs: Option<f64>| {
        theirs.is_some_and(|it| it == ours || it.is_nan() && ours.is_nan())
    };
    let mut next = || theirs.next().unwrap_or_default();
    match *value {
        Value::Fields(ref fields) => fields.iter().all(|it| agrees(&it.1, theirs)),
        Value::Elements(ref elements, _) => elements.iter().all(|it| agrees(it, theirs)),
        Value::Bool(truth) => next().parse() == Ok(u8::from(truth)),
        Value::Integer(number) => next().parse() == Ok(number),
        Value::Float(bits) => same(
            f32::from_bits(bits).into(),
            next().parse::<f32>().ok().map(f64::from),
        ),
        Value::Double(bits) => same(f64::from_bits(bits), next().parse().ok()),
        _ => false,
    }
}

#[test]
fn every_value_is_the_one_that_cuda_gdb_read() {
    let (file, settings) = (data("debug/kernels.cu"), TraceSettings::default());
    let (library, code) = build(&file);
    let again = move || Ok(start(&library, "", settings, Detail::Paused) as Arc<dyn Traced>);
    let mut debugger = Debugger::new(code, settings, None, Box::new(again));
    let recording = std::fs::read_to_string(data("debug/kernels.recorded.jsonl")).unwrap();
    let (mut kernels, mut compared, mut wrong) = (Vec::new(), 0, Vec::new());
    for probe in recording
        .lines()
        .map(|it| serde_json::from_str::<Probe>(it).unwrap())
    {
        let most = probe.threads.values().map(Vec::len).max().unwrap();
        let (file, line) = (file.clone(), probe.line);
        let mut query = TableQuery {
            at: SourceLine { file, line },
            launch: None,
            block: probe.block,
            hit: 0,
            expressions: probe.expressions.clone(),
        };
        for hit in 0..=most {
            query.hit += 1;
            let table = debugger.table(&query, &GO_ON).unwrap();
            query.launch = Some(table.launch);
            for thread in 0..table.shape.block.count() {
                let Dim3 { x, y, z } = table.shape.block.at(thread);
                let theirs = probe
                    .threads
                    .get(&format!("{x},{y},{z}"))
                    .and_then(|it| it.get(hit));
                for (place, column) in table.columns.iter().enumerate() {
                    let (ours, theirs) = (column.get(thread as usize), theirs.map(|it| &it[place]));
                    let is_right = match (ours, theirs) {
                        (Some(ours), Some(Some(text))) => {
                            compared += 1;
                            let mut numbers = text.split(' ');
                            agrees(ours, &mut numbers) && numbers.next().is_none()
                        }
                        (ours, theirs) => ours.is_some() == theirs.is_some(),
                    };
                    if !is_right {
                        let name = &column.name;
                        wrong.push(format!(
                            "{name} at {line}, thread {thread}, hit {hit}: {ours:?}, not {theirs:?}"
                        ));
                    }
                }
            }
            kernels.push(table.kernel);
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {compared}: {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(40)]
    );
    kernels.dedup();
    assert!(
        kernels.len() >= 10 && compared > 4000,
        "{kernels:?} {compared}"
    );
}
