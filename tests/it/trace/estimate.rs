//! The time estimate, against an H100's recorded times. `tests/bench/estimate.py` covers the large launches too.

use std::fs;

use serde_json::Value;

use super::subcommand;
use crate::cpu_run::data;

#[derive(Debug)]
struct Case {
    family: String,
    variant: String,
    real: f64,
    estimate: Value,
}

fn launches(file: &str, options: &[&str]) -> Vec<Value> {
    let document: Value = serde_json::from_str(&subcommand(file, options)).unwrap();
    document["launches"].as_array().unwrap().clone()
}

fn cases(program: &str, families: &[&str]) -> Vec<Case> {
    let options = [&["--for", "h100", "--json", "--"], families].concat();
    let launches = launches(&format!("estimate/{program}.cu"), &options);
    let recorded = fs::read_to_string(data(&format!("estimate/{program}.tsv"))).unwrap();
    let rows = recorded.lines().map(|row| Vec::from_iter(row.split('\t')));
    let rows: Vec<_> = rows
        .filter(|row| families.iter().any(|it| row[0].starts_with(it)))
        .collect();
    assert_eq!(rows.len(), launches.len());
    let case = |(row, launch): (Vec<&str>, Value)| Case {
        family: row[0].to_owned(),
        variant: row[1].to_owned(),
        real: row[2].parse().unwrap(),
        estimate: launch["estimate"].clone(),
    };
    rows.into_iter().zip(launches).map(case).collect()
}

impl Case {
    fn ns(&self) -> f64 {
        self.estimate["ns"].as_f64().unwrap()
    }
}

/// 80% are within a factor of 2, and 95% of the pairs that differ by half again are in order.
#[track_caller]
fn check(cases: &[Case], bounds: &[(&str, &str)]) {
    let is_near = |case: &&Case| (0.5..2.).contains(&(case.ns() / case.real));
    let far: Vec<_> = cases.iter().filter(|it| !is_near(it)).collect();
    assert!(far.len() * 5 <= cases.len(), "{far:#?}");
    let all = cases
        .iter()
        .flat_map(|slow| cases.iter().map(move |fast| (slow, fast)));
    let pairs =
        all.filter(|(slow, fast)| slow.family == fast.family && slow.real >= 1.5 * fast.real);
    let (right, wrong): (Vec<_>, Vec<_>) = pairs.partition(|(slow, fast)| slow.ns() > fast.ns());
    assert!(
        right.len() > 20 && wrong.len() * 19 <= right.len(),
        "{wrong:#?}"
    );
    for (variant, bound) in bounds {
        let case = cases.iter().find(|it| it.variant == *variant).unwrap();
        assert_eq!(case.estimate["bound"], *bound, "{variant}");
    }
}

#[test]
fn transposes_and_products_are_in_the_gpus_order_and_near_its_times() {
    let bounds = [
        ("naive 32x32", "l2"),
        ("padded by 4", "launch"),
        ("rows", "too_few_blocks"),
    ];
    check(
        &cases("textbook", &["transpose 512", "product 128"]),
        &bounds,
    );
}

#[test]
fn so_are_reductions_histograms_and_arithmetic() {
    let families = ["maximum 131072", "histogram 65536", "arithmetic 16"];
    let bounds = [("global", "atomics"), ("one block", "too_few_blocks")];
    check(&cases("held_out", &families), &bounds);
}

#[test]
fn tensor_cores_take_the_time_that_they_take_on_the_gpu() {
    let cases = cases("tensor", &["rate half"]);
    assert_eq!(cases[0].estimate["bound"], "tensor_cores");
    for case in cases {
        assert!((0.7..1.4).contains(&(case.ns() / case.real)), "{case:#?}");
    }
}

#[test]
fn an_estimate_is_asked_for_labelled_and_the_same_each_time() {
    let file = "hardware/access_patterns.cu";
    assert!(
        launches(file, &["--json"])
            .iter()
            .all(|it| it.get("estimate").is_none())
    );
    let estimates = || {
        let all = launches(file, &["--json", "--for", "RTX 4090"]).into_iter();
        Vec::from_iter(all.map(|it| it["estimate"].clone()))
    };
    let first = estimates();
    assert_eq!(
        (&first[0]["gpu"], &first[0]["validated"]),
        (&"rtx4090".into(), &false.into())
    );
    assert_eq!(first, estimates());
    assert!(subcommand(file, &["--for", "t4"]).contains("  Estimate for T4 (not validated): "));
}
