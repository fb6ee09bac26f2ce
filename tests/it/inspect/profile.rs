//! Nsight Compute's recorded tables, and what stands in for them.

use warpdeck::run::ncu::{Limit, NoCounters, read_table};

use super::{Machine, Pieces, recorded};

#[test]
fn recorded_tables_are_read_from_any_pieces() {
    for seed in 0..4 {
        let transposes = read_table(Pieces::of("ncu_basic.csv", seed)).unwrap();
        let naive = &transposes[0];
        assert_eq!(
            (&*naive.kernel, naive.shape.to_string()),
            ("transpose_naive", "<<<(4,4), (16,16)>>>".to_owned())
        );
        let figures = [
            naive.duration_ns,
            naive.memory_percent,
            naive.compute_percent,
            naive.occupancy_percent,
            naive.dram_gb_per_s,
        ];
        assert_eq!(
            figures,
            [Some(2752.0), Some(11.94), Some(0.36), Some(10.78), None]
        );
        assert_eq!(
            (transposes.len(), naive.limit()),
            (3, Some(Limit::GridSize))
        );

        let add = &read_table(Pieces::of("ncu_add.csv", seed)).unwrap()[0];
        assert_eq!(
            (add.dram_gb_per_s.map(f64::round), add.limit()),
            (Some(3210.0), Some(Limit::Memory))
        );
        let none = read_table(Pieces::of("ncu_no_match.csv", seed));
        assert_eq!(none, Err(NoCounters::NoMatch(vec!["add".to_owned()])));
    }
}

#[test]
fn version_2022s_other_columns_labels_and_units_are_read() {
    let add = &read_table(Pieces::of("cuda-11.8/ncu_add.csv", 0)).unwrap()[0];
    assert_eq!(add.shape.to_string(), "<<<65536, 256>>>");
    let figures = [
        add.duration_ns,
        add.memory_percent,
        add.compute_percent,
        add.dram_gb_per_s.map(f64::round),
        add.occupancy_percent,
        add.registers,
    ];
    assert_eq!(
        figures,
        [72704.0, 78.47, 33.21, 2630.0, 77.08, 16.0].map(Some)
    );
    assert_eq!(add.limit(), Some(Limit::Memory));
}

/// Writes as its log what `body` prints.
fn ncu(body: &str) -> String {
    let log =
        r#"while [ "$1" != --log-file ]; do shift; done; log=$(printf %s "$2" | sed 's/%%/%/g')"#;
    format!("{log}\n[ -n \"$CUDA_INJECTION64_PATH\" ] || {body} >\"$log\"")
}

#[test]
fn a_profile_shows_its_change_and_has_stand_ins_where_counters_are_forbidden() {
    let machine = Machine::new();
    let table = recorded("ncu_add.csv");
    machine.fake_tool("ncu", &ncu(&format!("cat {table:?}")));
    let first = machine.run("profile add.cu -- 64");
    first
        .check(0, "add <<<65536, 256>>>  58.9 µs\n")
        .check(0, "Limited by memory.");
    machine.fake_tool("ncu", &ncu(&format!("sed s/58912/29456/ {table:?}")));
    machine
        .run("profile add.cu")
        .check(0, "29.5 µs  ↓ 50% less than last time (58.9 µs)");
    assert_eq!(
        machine.run("profile add.cu --json").json()["profiles"][0]["before"]["duration_ns"],
        29456.0
    );

    machine.fake_tool(
        "ncu",
        &ncu(&format!("cat {:?}", recorded("ncu_no_match.csv"))),
    );
    machine
        .run("profile add.cu -k sub")
        .check(2, "The program's kernels are: add");

    machine.fake_tool(
        "ncu",
        &ncu("echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission'"),
    );
    let forbidden = machine.run("profile add.cu -- 1024");
    forbidden
        .check(0, "for administrators")
        .check(0, "×1  1.00 µs 100%");
    forbidden.check(0, "add <<<4, 256>>>         4.0       4.0");

    std::fs::write(
        machine.home.path().join("fails.cu"),
        "int main() { return 3; }",
    )
    .unwrap();
    machine
        .run("profile fails.cu")
        .check(1, "ended with exit code 3")
        .check(1, "nothing ran on the GPU");
}

#[test]
fn with_no_gpu_the_emulator_counts_and_gives_no_time() {
    let home = tempfile::tempdir().unwrap();
    let mut command = crate::support::toolkit::warpdeck(home.path());
    let output = command
        .arg("profile")
        .arg(super::data("gpu/add.cu"))
        .args(["--on", "cpu", "--json", "--", "64"])
        .output()
        .unwrap();
    let document: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        document["emulated"][0]["counters"]["global_load_sectors"],
        16
    );
    assert!(document["timings"].is_null() && document["profiles"] == serde_json::json!([]));
}
