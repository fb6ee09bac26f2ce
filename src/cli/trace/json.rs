//! A trace as JSON.

use serde_json::{Value, json};

use super::is_shown;
use crate::emulator::estimate::Estimate;
use crate::emulator::trace::Launch;
use crate::emulator::tracing::Outcome;
use crate::run::Ended;

pub fn document(launches: &[Launch], outcome: Outcome, ended: &Ended) -> Value {
    json!({
        "launches": launches.iter().map(launch_json).collect::<Value>(),
        "launch_count": outcome.launches,
        "stopped": outcome.stopped,
        "findings": ended.observed.report.findings,
        "exit_code": ended.exit.code(),
        "complete": ended.is_whole(),
    })
}

fn launch_json(launch: &Launch) -> Value {
    let arguments = (launch.arguments.iter())
        .map(|it| json!({ "name": it.name, "type": it.type_name, "value": it.value }));
    let buffers = launch.buffers.iter().map(|it| {
        json!({
            "name": it.name,
            "type": it.element.name,
            "elements": it.elements(),
            "totals": it.totals,
            "out_of_range": it.stray_count,
        })
    });
    let shared = (launch.shared.iter())
        .map(|it| json!({ "name": it.name, "type": it.element.name, "dimensions": it.dimensions }));
    let lines = launch.lines.iter().filter(|it| is_shown(it)).map(|it| {
        json!({
            "file": it.at.as_ref().map(|at| at.file.to_string_lossy()),
            "line": it.at.as_ref().map(|at| at.line),
            "executions": it.executions,
            "active_lanes": it.active_lanes,
            "divergent": it.divergent,
            "counters": it.counters(),
            "notes": it.notes(),
        })
    });
    let mut document = json!({
        "number": launch.number + 1,
        "kernel": launch.kernel,
        "device": launch.device.unwrap_or_default(),
        "file": launch.launched_at.as_ref().map(|at| at.file.to_string_lossy()),
        "line": launch.launched_at.as_ref().map(|at| at.line),
        "grid": launch.shape.grid,
        "block": launch.shape.block,
        "dynamic_shared": launch.dynamic_shared,
        "ending": launch.ending,
        "counters": launch.counters,
        "arguments": arguments.collect::<Value>(),
        "buffers": buffers.collect::<Value>(),
        "more_buffers": launch.more_buffers,
        "shared": shared.collect::<Value>(),
        "lines": lines.collect::<Value>(),
    });
    if let Some(estimate) = &launch.estimate {
        document["estimate"] = estimate_json(estimate);
    }
    document
}

pub fn estimate_json(estimate: &Estimate) -> Value {
    let limits = (estimate.limits.iter())
        .map(|(bound, ns)| json!({ "bound": bound, "ns": ns.round() as u64 }));
    json!({
        "gpu": estimate.gpu,
        "ns": estimate.ns.round() as u64,
        "bound": estimate.bound,
        "validated": estimate.gpu.is_validated(),
        "limits": limits.collect::<Value>(),
        "work": estimate.work,
    })
}
