//! The driver, and each GPU.

use super::Check;
use crate::gpu::{ComputeMode, Gpu, Reading, Snapshot, Unavailable};
use crate::host::Environment;
use crate::host::scheduler::gpu_advice;

const FULL_PERCENT: u32 = 90;

pub fn checks(reading: &Reading, environment: &Environment) -> Vec<Check> {
    let unavailable = |reason: &Unavailable| unavailable(reason, environment);
    let snapshot = match reading {
        Ok(snapshot) => snapshot,
        Err(reason) => return vec![unavailable(reason)],
    };
    let driver = crate::gpu::figure(snapshot.driver.as_ref(), "");
    let cuda = crate::gpu::figure(snapshot.cuda, "");
    let mut checks = vec![Check::ok(
        "Driver",
        format!("{driver}, for CUDA up to {cuda}"),
    )];
    checks.extend(snapshot.in_use().err().as_ref().map(unavailable));
    checks.extend(snapshot.gpus.iter().map(gpu));
    checks.extend(order(snapshot));
    if snapshot
        .gpus
        .iter()
        .flat_map(Gpu::processes)
        .any(|process| process.owner.is_none())
    {
        checks.push(
            Check::note(
                "Processes",
                "some GPU processes cannot be seen from here, as from a container",
            )
            .fix("start the container with `--pid=host`"),
        );
    }
    checks.extend(counters(
        &std::fs::read_to_string("/proc/driver/nvidia/params").unwrap_or_default(),
    ));
    checks
}

fn unavailable(reason: &Unavailable, environment: &Environment) -> Check {
    let fix = match reason {
        Unavailable::NoDriver => {
            return Check::note(
                "Driver",
                format!("{reason}. {}", gpu_advice(reason, environment)),
            );
        }
        Unavailable::VersionMismatch => "an administrator runs `sudo reboot`",
        Unavailable::Hidden(_) => "`unset CUDA_VISIBLE_DEVICES`",
        Unavailable::NoDevice => "`srun --gres=gpu:1 --pty bash`, or `docker run --gpus all`",
        Unavailable::NoPermission => "`ls -l /dev/nvidia*` shows the group that you need to be in",
        Unavailable::Hung | Unavailable::Failed(_) => {
            "show an administrator what `nvidia-smi` says"
        }
    };
    Check::failure("Driver", reason.to_string(), fix)
}

fn gpu(gpu: &Gpu) -> Check {
    const TOPIC: &str = "GPU";
    let (index, name) = (gpu.index, format!("{} {}", gpu.index, gpu.short_name()));
    let share = format!("an administrator runs `sudo nvidia-smi -i {index} -c DEFAULT`");
    let used = gpu.memory.and_then(|memory| memory.percent());
    if let Some(fault) = &gpu.fault {
        Check::warning(
            TOPIC,
            format!("{name} is unreachable: {fault}"),
            "show an administrator what `nvidia-smi` says",
        )
    } else if gpu.ordinal.is_none() {
        Check::note(TOPIC, format!("{name} is hidden from your programs"))
    } else if gpu.compute_mode == Some(ComputeMode::Prohibited) {
        Check::warning(TOPIC, format!("{name} is closed to programs"), share)
    } else if gpu.compute_mode == Some(ComputeMode::Exclusive) {
        match gpu.processes() {
            [] => Check::note(
                TOPIC,
                format!("{name} takes one process at a time, and is free"),
            ),
            _ => Check::warning(
                TOPIC,
                format!("{name} takes one process at a time, and has one"),
                format!("wait, or {share}"),
            ),
        }
    } else if gpu.mig.is_some() {
        Check::note(
            TOPIC,
            format!("{name} is split by MIG, which gives no utilization figure"),
        )
    } else if let Some(percent) = used.filter(|percent| *percent >= FULL_PERCENT) {
        Check::warning(
            TOPIC,
            format!("{name} has {percent}% of its memory in use"),
            "`warpdeck gpus` shows who holds it",
        )
    } else {
        let memory = gpu
            .memory
            .map(|memory| format!(", {memory} in use"))
            .unwrap_or_default();
        let limit = gpu
            .launch_limits()
            .map(|limits| format!(", up to {} threads a block", limits.threads_per_block));
        Check::ok(
            TOPIC,
            format!("{name}{memory}{}", limit.unwrap_or_default()),
        )
    }
}

fn order(snapshot: &Snapshot) -> Option<Check> {
    let differs = snapshot
        .gpus
        .iter()
        .any(|gpu| gpu.ordinal.is_some_and(|ordinal| ordinal != gpu.index));
    (differs && snapshot.visible_devices.is_none()).then(|| {
        Check::warning(
            "Numbering",
            "CUDA and nvidia-smi number these GPUs differently",
            "`export CUDA_DEVICE_ORDER=PCI_BUS_ID`",
        )
    })
}

fn counters(parameters: &str) -> Option<Check> {
    const TOPIC: &str = "Profiling";
    let value = parameters
        .lines()
        .find_map(|line| line.strip_prefix("RmProfilingAdminOnly:"))?;
    Some(match value.trim() {
        "0" => Check::ok(TOPIC, "everyone may read the GPU's counters"),
        _ => Check::warning(
            TOPIC,
            "only administrators may read the GPU's counters, so ncu fails with ERR_NVGPUCTRPERM",
            "an administrator runs `echo options nvidia NVreg_RestrictProfilingToAdminUsers=0 | sudo tee /etc/modprobe.d/profiling.conf`, and reboots",
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::super::Health;
    use super::*;

    #[test]
    fn the_drivers_parameters_say_who_may_profile() {
        let health = |text| counters(text).map(|check| check.health);
        assert_eq!(
            health("Mobile: 0\nRmProfilingAdminOnly: 1\n"),
            Some(Health::Warning)
        );
        assert_eq!(health("RmProfilingAdminOnly: 0\n"), Some(Health::Ok));
        assert_eq!(health(""), None);
    }
}
