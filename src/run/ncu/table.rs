//! Reads what `ncu --csv` prints: a few lines of its own, then a row for each metric and rule.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use serde::Deserialize;

use super::{NoCounters, Profile};
use crate::geometry::{Dim3, Shape};
use crate::run::launches::Kernel;

const OCCUPANCY_LIMITS: [(&str, &str); 5] = [
    ("Block Limit Warps", "the block size"),
    ("Block Limit SM", "the number of blocks that fit"),
    ("Block Limit Registers", "registers"),
    ("Block Limit Shared Mem", "shared memory"),
    ("Block Limit Barriers", "barriers"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    #[serde(rename = "ID")]
    id: u64,
    #[serde(rename = "Kernel Name")]
    kernel: String,
    #[serde(rename = "Block Size")]
    block: String,
    #[serde(rename = "Grid Size")]
    grid: String,
    #[serde(rename = "Metric Name")]
    metric: String,
    #[serde(rename = "Metric Unit")]
    unit: String,
    #[serde(rename = "Metric Value")]
    value: String,
    #[serde(rename = "Rule Description")]
    advice: Option<String>,
}

pub fn read(log: impl Read) -> Result<Vec<Profile>, NoCounters> {
    let failed = |error: &dyn ToString| NoCounters::Failed(error.to_string());
    let (mut table, mut messages) = (Vec::new(), Vec::new());
    for line in BufReader::new(log).split(b'\n') {
        let line = line.map_err(|error| failed(&error))?;
        let line = String::from_utf8_lossy(&line).trim_end().to_owned();
        let starts_table = line.starts_with("\"ID\",");
        match starts_table || !table.is_empty() && line.starts_with('"') {
            true => table.push(line),
            false => messages.push(line),
        }
    }
    let table = table.join("\n");
    let mut launches: BTreeMap<u64, Vec<Row>> = BTreeMap::new();
    let mut rows = csv::ReaderBuilder::new()
        .flexible(true)
        .from_reader(table.as_bytes());
    let headers = rows.headers().map_err(|error| failed(&error))?.clone();
    for record in rows.records() {
        let mut record = record.map_err(|error| failed(&error))?;
        // A metric's row ends before the rules' columns.
        record.extend(std::iter::repeat_n(
            "",
            headers.len().saturating_sub(record.len()),
        ));
        let row: Row = record
            .deserialize(Some(&headers))
            .map_err(|error| failed(&error))?;
        launches.entry(row.id).or_default().push(row);
    }
    let profiles = launches.values().filter_map(|rows| profile(rows));
    let profiles: Vec<_> = profiles.filter(|it| it.duration_ns.is_some()).collect();
    if profiles.is_empty() {
        return Err(why(&messages));
    }
    Ok(profiles)
}

fn why(messages: &[String]) -> NoCounters {
    if messages
        .iter()
        .any(|line| line.contains("ERR_NVGPUCTRPERM"))
    {
        return NoCounters::NotPermitted;
    }
    let listed = messages
        .iter()
        .skip_while(|line| *line != "Available Kernels:");
    let kernels: Vec<_> = listed
        .filter_map(|line| Some(line.split_once(". ")?.1.to_owned()))
        .collect();
    let errors = messages
        .iter()
        .filter_map(|line| line.strip_prefix("==ERROR== "));
    let mut errors = errors.filter(|error| !error.starts_with("The application returned"));
    match errors.next() {
        Some(error) => NoCounters::Failed(error.trim_end_matches('.').to_owned()),
        None if kernels.is_empty() => NoCounters::NoKernels,
        None => NoCounters::NoMatch(kernels),
    }
}

fn profile(rows: &[Row]) -> Option<Profile> {
    let first = rows.first()?;
    let value = |metric: &str, units: &[&str]| {
        let row = (rows.iter()).find(|row| row.metric == metric && units.contains(&&*row.unit))?;
        row.value
            .replace(',', "")
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    };
    let extent = |column: &str, of: &str| {
        let by_metrics = || {
            let metric = |axis| format!("launch__{of}_dim_{axis}");
            let [x, y, z] = ["x", "y", "z"].map(|axis| value(&metric(axis), &["", "block"]));
            Some(Dim3::new(x? as u32, y? as u32, z? as u32))
        };
        let by_column = column.replace(['(', ')', ' '], "").parse::<Dim3>();
        by_column.ok().or_else(by_metrics)
    };
    let percent = |metric| value(metric, &["%"]);
    let limits = OCCUPANCY_LIMITS
        .iter()
        .filter_map(|(metric, words)| Some((value(metric, &["block"])?, words)));
    let kernel = Kernel::of_signature(&first.kernel);
    Some(Profile {
        kernel: kernel.name,
        label: kernel.label,
        shape: Shape {
            grid: extent(&first.grid, "grid")?,
            block: extent(&first.block, "block")?,
        },
        duration_ns: value("Duration", &["ns", "nsecond"]),
        // Version 2022.3 prints the labels of its chart.
        memory_percent: percent("Memory Throughput").or(percent("Memory [%]")),
        dram_percent: percent("DRAM Throughput"),
        dram_gb_per_s: value("Memory Throughput", &["byte/s", "byte/second"]).map(|it| it / 1e9),
        compute_percent: percent("Compute (SM) Throughput").or(percent("Compute (SM) [%]")),
        occupancy_percent: percent("Achieved Occupancy"),
        theoretical_occupancy_percent: percent("Theoretical Occupancy"),
        occupancy_limited_by: limits
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, words)| (*words).to_owned()),
        registers: value("Registers Per Thread", &["register/thread"]),
        waves: value("Waves Per SM", &[""]),
        advice: rows.iter().filter_map(|row| row.advice.clone()).collect(),
    })
}
