//! `warpdeck gpus`, through the real binary and a fake driver.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::fake_gpus::FakeGpus;

const MIB: u64 = 1 << 20;

fn run(gpus: &FakeGpus, visible: Option<&str>, flags: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdeck"));
    command.arg("gpus").args(flags).envs(gpus.variables());
    command.env_remove("CUDA_VISIBLE_DEVICES");
    command.envs(visible.map(|value| ("CUDA_VISIBLE_DEVICES", value)));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Compares the values at JSON pointers, and hands back the driver for questions about its calls.
#[track_caller]
fn check(description: &str, visible: Option<&str>, expected: Value) -> FakeGpus {
    let gpus = FakeGpus::new(description);
    let document: Value = serde_json::from_str(&run(&gpus, visible, &["--json"])).unwrap();
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(
            document.pointer(pointer),
            Some(value),
            "{pointer} in {document:#}"
        );
    }
    gpus
}

#[test]
fn figures_come_from_nvml_and_no_context_is_opened() {
    let description = "cuda=1\nused=2048 util=87 temp=61 power=412 pid=self held=512 mode=3";
    let gpus = check(
        description,
        None,
        json!({
            "/driver": "580.65.06",
            "/cuda": "13.0",
            "/unavailable": null,
            "/gpus/0/name": "NVIDIA H100 80GB HBM3",
            "/gpus/0/compute_capability": [9, 0],
            "/gpus/0/compute_mode": "exclusive",
            "/gpus/0/memory": {"used_bytes": 2048 * MIB, "reserved_bytes": 0, "total_bytes": 81559 * MIB, "source": "nvml"},
            "/gpus/0/utilization_percent": 87,
            "/gpus/0/temperature_celsius": 61,
            "/gpus/0/power_watts": 412,
            "/gpus/0/processes/0/command": "warpdeck",
            "/gpus/0/processes/0/yours": true,
            "/gpus/0/processes/0/memory_bytes": 512 * MIB,
        }),
    );
    assert_eq!(gpus.count("retain"), 0);
}

#[test]
fn a_pid_from_outside_a_container_is_not_taken_for_ours() {
    let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
    let description = format!("driver\nused=1 pid={}\nused=1 pid=4999999", bystander.id());
    check(
        &description,
        None,
        json!({
            "/gpus/0/processes/0/user": null,
            "/gpus/0/processes/0/yours": false,
            "/gpus/1/processes/0/user": null,
        }),
    );
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn mig_a_missing_metric_and_a_lost_gpu_are_reported_as_such() {
    let description = "driver\nlost=1\nused=100 temp=40 mig=2\nused=0 util=0 mode=3";
    let gpus = check(
        description,
        None,
        json!({
            "/gpus/0/cuda_device": null,
            "/gpus/1/cuda_device": 0,
            "/gpus/1/utilization_percent": null,
            "/gpus/1/mig/1/profile": "1g.10gb",
            "/gpus/2/power_watts": null,
        }),
    );
    insta::assert_snapshot!(run(&gpus, None, &[]));
}

#[test]
fn cuda_visible_devices_is_read_as_cuda_reads_it() {
    let cases = [
        ("2,0", json!([1, null, 0])),
        ("GPU-01", json!([null, 0, null])),
        ("1,7,2", json!([null, 0, null])),
        ("MIG-66", json!([null, null, 0])),
    ];
    for (value, ordinals) in cases {
        check(
            "driver\nused=0\nused=0\nused=0 mig=1",
            Some(value),
            json!({
                "/gpus/0/cuda_device": ordinals[0],
                "/gpus/1/cuda_device": ordinals[1],
                "/gpus/2/cuda_device": ordinals[2],
            }),
        );
    }
}

#[test]
fn each_reason_for_having_no_gpu_is_named() {
    let cases = [
        // 34 is the toolkit's stub library, as on a login node.
        ("init=9 cuda=1 cuinit=34", None, "no_driver"),
        ("init=18", None, "version_mismatch"),
        ("init=4", None, "no_permission"),
        ("init=999", None, "failed"),
        ("driver", None, "no_device"),
        ("driver\nused=0", Some(""), "hidden"),
        ("driver\nused=0", Some("-1"), "hidden"),
        ("driver\nused=0\nused=0", Some("GPU-0"), "hidden"),
        ("hang=1\nused=0", None, "hung"),
    ];
    for (description, visible, kind) in cases {
        check(description, visible, json!({"/unavailable/kind": kind}));
    }
}

#[cfg(feature = "cust")]
mod through_cust {
    use super::*;

    #[test]
    fn cuda_gives_the_limits_and_the_order_of_unequal_gpus() {
        check(
            "cuda=21\nused=0 name=T4\nused=0",
            None,
            json!({
                "/gpus/0/cuda_device": 1,
                "/gpus/1/cuda_device": 0,
                "/gpus/1/limits/block": [1024, 1024, 64],
                "/gpus/1/limits/shared_bytes_per_block_opt_in": 232_448,
            }),
        );
    }

    #[test]
    fn memory_falls_back_to_a_context_that_is_released_at_once() {
        for (driver, source) in [("init=9 cuda=1", "cuda"), ("cuda=1", "nvml")] {
            let gpus = check(
                &format!("{driver}\ntemp=40"),
                None,
                json!({
                    "/source": source,
                    "/gpus/0/uuid": "GPU-00000000-0000-0000-0000-000000000000",
                    "/gpus/0/memory": {"used_bytes": 1000 * MIB, "reserved_bytes": 0, "total_bytes": 81000 * MIB, "source": "cuda"},
                    "/gpus/0/utilization_percent": null,
                }),
            );
            assert_eq!((gpus.count("retain"), gpus.count("release")), (1, 1));
        }
    }

    #[test]
    fn result_codes_that_cust_lacks_are_survived() {
        for (code, kind) in [(803, "version_mismatch"), (914, "failed")] {
            let description = format!("init=9 cuda=1 cuinit={code}\nused=0");
            check(&description, None, json!({"/unavailable/kind": kind}));
        }
    }
}

#[test]
fn driver_535s_processes_are_all_read() {
    let expected = json!({
        "/gpus/0/processes/0/pid": 4_100_000,
        "/gpus/0/processes/47/pid": 4_100_047,
        "/gpus/0/processes/47/memory_bytes": 300 * MIB,
        "/gpus/0/memory/reserved_bytes": 479 * MIB,
    });
    let gpu = "used=14400 reserved=479 pid=4100000 processes=48 held=300";
    check(&format!("release=12020\n{gpu}"), None, expected);
}
