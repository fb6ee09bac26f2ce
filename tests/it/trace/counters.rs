//! The counts: against the hardware's, against the source, and against slow and plain arithmetic.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use warpdeck::emulator::trace::{Detail, Operation, Request, Runs, TraceOptions, each_lane};

use super::{OPTIONS, subcommand, trace_file};
use crate::cpu_run::data;

/// The launches whose counters differ from the recorded ones, each with the columns that do.
fn differences(name: &str) -> Vec<String> {
    let document: Value =
        serde_json::from_str(&subcommand(&format!("hardware/{name}.cu"), &["--json"])).unwrap();
    let recorded = fs::read_to_string(data(&format!("hardware/{name}.counters.tsv"))).unwrap();
    let rows: Vec<Vec<_>> = recorded
        .lines()
        .map(|row| row.split('\t').collect())
        .collect();
    let launches = document["launches"].as_array().unwrap();
    assert_eq!(launches.len(), rows.len() - 1);
    let mut differences = Vec::new();
    for (launch, row) in launches.iter().zip(&rows[1..]) {
        assert_eq!(launch["kernel"], row[0]);
        for (column, theirs) in rows[0].iter().zip(row).skip(1) {
            let ours = launch["counters"][column].to_string();
            if ours != *theirs {
                differences.push(format!("{} {column} {ours}, not {theirs}", row[0]));
            }
        }
    }
    differences
}

#[test]
fn counters_equal_the_hardwares() {
    assert_eq!(differences("access_patterns"), [""; 0]);
}

#[test]
fn counters_of_wide_and_partial_accesses_differ_only_as_documented() {
    let documented = [
        "tree shared_load_requests 25, not 129",
        "tree shared_store_requests 20, not 72",
    ];
    assert_eq!(differences("more_patterns"), documented);
}

#[test]
fn shared_accesses_are_merged_as_on_the_hardware() {
    assert_eq!(differences("merged_accesses"), [""; 0]);
    let documented = ["column_tile shared_load_requests 5120, not 3072"];
    assert_eq!(differences("course_kernels"), documented);
}

#[test]
fn a_register_tile_has_a_conflict_only_where_its_padding_keeps_loads_apart() {
    let json = subcommand(
        "hardware/merged_accesses.cu",
        &["--json", "--stop-after", "5"],
    );
    let document: Value = serde_json::from_str(&json).unwrap();
    let has_conflict = |launch: usize| {
        document["launches"][launch]
            .to_string()
            .contains("bank conflict")
    };
    assert_eq!((has_conflict(3), has_conflict(4)), (false, true));
}

#[test]
fn an_unrolled_loops_line_counts_every_round() {
    let json = subcommand("../../samples/reduction.cu", &["--json"]);
    let document: Value = serde_json::from_str(&json).unwrap();
    let lines = document["launches"][0]["lines"].as_array().unwrap().iter();
    let notes = lines.filter_map(|line| line["notes"][0]["text"].as_str());
    // 255 additions by 12 warps in each block, and then one thread's atomic.
    assert_eq!(
        Vec::from_iter(notes),
        ["21 of 32 lanes active on average", "1 of 32 lanes active"]
    );
}

#[test]
fn runs_are_counted_by_the_source() {
    const FILE: &str = "trace/unrolled.cu";
    let launch = &trace_file(FILE, "", OPTIONS, |_| {}).launches[0];
    let (source, mut wrong, mut marked) = (fs::read_to_string(data(FILE)).unwrap(), Vec::new(), 0);
    for (number, text) in (1..).zip(source.lines()) {
        let Some((_, runs)) = text.split_once("// runs ") else {
            continue;
        };
        let line = launch.line_at(&data(FILE), number).expect(text);
        let of_thread = launch.blocks[0].lines[line].as_ref().unwrap().runs[7];
        let ours = [launch.lines[line].executions, of_thread.into()];
        wrong.extend((ours != [runs.parse::<u64>().unwrap(); 2]).then_some((text, ours)));
        marked += 1;
    }
    assert_eq!((wrong, marked), (Vec::new(), 18));
}

#[test]
fn blocks_that_share_warps_are_counted_as_if_each_ran_alone() {
    let [together, alone] = [Detail::Counters, Detail::Blocks].map(|detail| {
        let options = TraceOptions { detail, ..OPTIONS };
        let launches = trace_file("trace/odd_blocks.cu", "", options, |_| {}).launches;
        let mut lines = Vec::from_iter(launches.into_iter().flat_map(|it| it.lines));
        for line in &mut lines {
            // Only the pictures need it.
            let global = [&mut line.global_loads, &mut line.global_stores];
            let shared = [&mut line.shared_loads, &mut line.shared_stores];
            (global.into_iter().chain(shared)).for_each(|it| it.worst_block = 0);
        }
        lines
    });
    assert_eq!(together, alone);
    let requests: u64 = together.iter().map(|it| it.shared_stores.requests).sum();
    assert_eq!(requests, 151 * (1 + 1 + 2 + 4));
}

#[test]
fn the_elements_of_repeated_accesses_are_those_that_the_host_works_out() {
    for detail in [Detail::Counters, Detail::Blocks] {
        let options = TraceOptions {
            detail,
            settings: Default::default(),
            ..OPTIONS
        };
        let traced = trace_file("trace/footprints.cu", "", options, |_| {});
        assert_eq!(
            (traced.launches.len(), traced.printed.lines().count()),
            (10, 10)
        );
        for (launch, row) in traced.launches.iter().zip(traced.printed.lines()) {
            let expected: Vec<u64> = row.split(' ').map(|it| it.parse().unwrap()).collect();
            let (input, output) = (&launch.buffers[0], &launch.buffers[1]);
            let (totals, case) = (output.totals, (detail, launch.number));
            assert_eq!(
                [totals.written, totals.multiply_written],
                expected[..2],
                "{case:?}"
            );
            assert_eq!(
                (input.totals.read, totals.untouched),
                (expected[0], totals.covered - expected[0])
            );
            if detail == Detail::Blocks {
                let touches =
                    |runs: &Runs| Vec::from_iter((0..totals.covered).filter_map(|it| runs.at(it)));
                let writers = touches(&output.writers);
                assert_eq!(
                    writers.iter().map(|it| it.thread).sum::<u64>(),
                    expected[2],
                    "{case:?}"
                );
                assert!(writers == touches(&input.readers), "{case:?}");
            }
        }
    }
}

#[test]
fn a_requests_cost_is_that_of_its_pictures() {
    let mut state = 1u64;
    let mut below = |limit: u32| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (((state >> 32) * u64::from(limit)) >> 32) as u32
    };
    for _ in 0..2000 {
        let (size, spread) = (1 << below(5), 2 << below(10));
        let mut addresses = [0; 32].map(|_| below(spread) * size);
        if below(2) == 0 {
            addresses.sort_unstable();
        }
        let request = Request {
            operation: [Operation::Load, Operation::Store][below(2) as usize],
            lanes: [u32::MAX, below(u32::MAX) + 1][below(2) as usize],
            size,
            addresses,
        };
        let pieces = |bytes: u32| {
            let all = each_lane(request.lanes).map(|lane| addresses[lane] / bytes);
            BTreeSet::from_iter(all).len() as u64
        };
        let global = request.in_sectors();
        assert_eq!(
            [global.bytes, global.transactions, global.cache_lines],
            [pieces(size) * u64::from(size), pieces(32), pieces(128)]
        );
        assert_eq!(request.in_wavefronts().worst, request.schedule().1);
    }
}
