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

/// Whether the next of cuda-gdb's numbers are this value's. It prints enough digits for the type.
fn agrees<'a>(value: &Value, ty: &str, theirs: &mut impl Iterator<Item = &'a str>) -> bool {
    let mut next = || theirs.next().unwrap_or_default();
    let rounded = |number: f64| match value {
        Value::Double(_) => number,
        _ if ty.contains("half") => half::f16::from_f64(number).into(),
        _ if ty.contains("bfloat") => half::bf16::from_f64(number).into(),
        _ => (number as f32).into(),
    };
    match (value, value.number()) {
        (Value::Fields(fields), _) => fields.iter().all(|it| agrees(&it.1, ty, theirs)),
        (Value::Elements(elements, _), _) => elements.iter().all(|it| agrees(it, ty, theirs)),
        (&Value::Bool(truth), _) => next().parse() == Ok(u8::from(truth)),
        (&Value::Integer(number), _) => next().parse() == Ok(number),
        (_, Some(ours)) => {
            (next().parse().map(rounded)).is_ok_and(|it| it == ours || it.is_nan() && ours.is_nan())
        }
        (_, None) => false,
    }
}

/// In the first round of `collatz`, cuda-gdb shows 0 for an even number. The source starts it at
/// the thread's number plus 1, and cuda-gdb itself shows half of that in the next round.
fn mend(probe: &mut Probe) {
    for (thread, hits) in &mut probe.threads {
        if probe.expressions[0] == "number" && hits[0] == ["0", "0"].map(|it| Some(it.to_owned())) {
            let x: u32 = thread.split(',').next().unwrap().parse().unwrap();
            hits[0][0] = Some((x + 1).to_string());
        }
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
    for mut probe in recording
        .lines()
        .map(|it| serde_json::from_str::<Probe>(it).unwrap())
    {
        mend(&mut probe);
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
                            agrees(ours, &column.type_name, &mut numbers)
                                && numbers.next().is_none()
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
