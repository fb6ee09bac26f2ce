//! `warpdeck gpus`: what every GPU is doing now.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

use crate::gpu::probe::{self, Question};
use crate::gpu::{self, Detail, Gpu, Process, Snapshot, Source, Unavailable, figure};
use crate::host::Environment;
use crate::host::scheduler::gpu_advice;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// How warpdeck asks CUDA in a process that ends at once
    #[arg(long, hide = true)]
    ask_cuda: Option<Question>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(question) = args.ask_cuda {
        probe::answer(question)?;
        return Ok(ExitCode::SUCCESS);
    }
    let reading = gpu::look_in(Detail::Everything);
    let snapshot = reading.as_ref().ok();
    let obstacle = match &reading {
        Ok(snapshot) => snapshot.in_use().err(),
        Err(reason) => Some(reason.clone()),
    };
    let out = &mut io::stdout().lock();
    if args.json {
        super::json::print(&document(snapshot, obstacle.as_ref()))?;
    } else {
        snapshot.map_or(Ok(()), |snapshot| write_report(out, snapshot))?;
        if let Some(reason) = &obstacle {
            writeln!(out, "No usable GPU: {reason}.\n{}", advice(reason))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn advice(reason: &Unavailable) -> &'static str {
    gpu_advice(reason, &Environment::current())
}

fn document(snapshot: Option<&Snapshot>, obstacle: Option<&Unavailable>) -> Value {
    let gpus = snapshot.iter().flat_map(|snapshot| &snapshot.gpus);
    json!({
        "source": snapshot.map(|it| it.source),
        "driver": snapshot.and_then(|it| it.driver.as_ref()),
        "cuda": snapshot.and_then(|it| it.cuda).map(|it| it.to_string()),
        "gpus": gpus.map(gpu_json).collect::<Value>(),
        "unavailable": obstacle.map(|reason| json!({
            "kind": <&str>::from(reason),
            "message": reason.to_string(),
            "advice": advice(reason),
        })),
    })
}

fn gpu_json(gpu: &Gpu) -> Value {
    let processes = gpu.processes.as_ref();
    json!({
        "index": gpu.index,
        "uuid": gpu.uuid,
        "name": gpu.name,
        "compute_capability": gpu.capability.map(|it| [it.major, it.minor]),
        "limits": gpu.limits.map(|it| json!({
            "threads_per_block": it.threads_per_block,
            "block": it.block,
            "grid": it.grid,
            "registers_per_block": it.registers_per_block,
            "shared_bytes_per_block": it.shared_per_block,
            "shared_bytes_per_block_opt_in": it.shared_per_block_opt_in,
        })),
        "cuda_device": gpu.ordinal,
        "compute_mode": gpu.compute_mode,
        "memory": gpu.memory,
        "utilization_percent": gpu.utilization_percent,
        "temperature_celsius": gpu.temperature_celsius,
        "power_watts": gpu.power_watts,
        "power_limit_watts": gpu.power_limit_watts,
        "processes": processes.map(|all| all.iter().map(process_json).collect::<Value>()),
        "mig": gpu.mig,
        "fault": gpu.fault,
    })
}

fn process_json(process: &Process) -> Value {
    let owner = process.owner.as_ref();
    json!({
        "pid": process.pid,
        "user": owner.map(|it| &it.user),
        "command": owner.map(|it| &it.command),
        "yours": process.is_yours(),
        "memory_bytes": process.memory,
    })
}

fn write_report(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let (driver, cuda) = (snapshot.driver.as_ref(), snapshot.cuda);
    writeln!(
        out,
        "Driver {}, CUDA up to {}",
        figure(driver, ""),
        figure(cuda, "")
    )?;
    if snapshot.source == Source::Cuda {
        writeln!(
            out,
            "NVML is missing. Memory in use includes the context opened to ask."
        )?;
    }
    for gpu in &snapshot.gpus {
        let remarks: String = gpu.remarks().iter().map(|it| format!("  [{it}]")).collect();
        writeln!(out, "\nGPU {}  {}{remarks}", gpu.index, gpu.name)?;
        match &gpu.fault {
            Some(fault) => writeln!(out, "  {fault}")?,
            None => write_gpu(out, gpu)?,
        }
    }
    Ok(())
}

fn write_gpu(out: &mut impl Write, gpu: &Gpu) -> io::Result<()> {
    writeln!(out, "  {}  {}", gpu.uuid, figure(gpu.capability, ""))?;
    writeln!(
        out,
        "  memory {}   utilization {}   temperature {}   power {}",
        figure(gpu.memory, ""),
        figure(gpu.utilization_percent, "%"),
        figure(gpu.temperature_celsius, " C"),
        figure(gpu.power_watts, " W"),
    )?;
    for mig in gpu.mig_instances() {
        writeln!(
            out,
            "  MIG {:<8} {}  {}",
            mig.profile,
            figure(mig.memory, ""),
            mig.uuid
        )?;
    }
    for process in gpu.processes() {
        let (user, command) = process.user_and_command();
        let mark = if process.is_yours() { "  (yours)" } else { "" };
        let memory = figure(process.memory, "");
        writeln!(
            out,
            "  {:>7}  {user:<12} {memory:>9}  {command}{mark}",
            process.pid
        )?;
    }
    Ok(())
}
