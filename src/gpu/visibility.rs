//! Which GPUs a program sees, and in which order, by the rules of `CUDA_VISIBLE_DEVICES`.

use super::{Gpu, Snapshot};

impl Snapshot {
    /// The same GPUs, as a program with another `CUDA_VISIBLE_DEVICES` sees them.
    pub fn restrict_to(&mut self, visible_devices: Option<String>) {
        if self.visible_devices != visible_devices {
            self.gpus.iter_mut().for_each(|gpu| gpu.ordinal = None);
            number(&mut self.gpus, visible_devices.as_deref());
            self.visible_devices = visible_devices;
        }
    }
}

/// Numbers the GPUs as CUDA will, given that CUDA counts them in NVML's order.
pub fn number(gpus: &mut [Gpu], visible_devices: Option<&str>) {
    let working: Vec<usize> = (0..gpus.len())
        .filter(|&at| gpus[at].fault.is_none())
        .collect();
    let order = match visible_devices {
        None => working,
        // CUDA stops at the first entry that names nothing.
        Some(list) => list
            .split(',')
            .map_while(|entry| find(gpus, &working, entry.trim()))
            .collect(),
    };
    for (ordinal, at) in (0..).zip(order) {
        gpus[at].ordinal.get_or_insert(ordinal);
    }
}

/// CUDA puts the fastest GPU first, so only among equals is its order known to be NVML's.
pub fn order_is_known(gpus: &[Gpu]) -> bool {
    let working = || gpus.iter().filter(|gpu| gpu.fault.is_none());
    working()
        .zip(working().skip(1))
        .all(|(a, b)| a.name == b.name)
}

fn find(gpus: &[Gpu], working: &[usize], entry: &str) -> Option<usize> {
    if let Ok(number) = entry.parse::<usize>() {
        return working.get(number).copied();
    }
    let mut named = working
        .iter()
        .copied()
        .filter(|&at| names(entry, &gpus[at]));
    named.next().filter(|_| named.next().is_none())
}

/// Whether `entry` is the start of this GPU's UUID, or names one of its MIG instances.
fn names(entry: &str, gpu: &Gpu) -> bool {
    if let Some(path) = entry.strip_prefix("MIG-") {
        let mut instances = gpu.mig_instances().iter();
        return path.starts_with(&gpu.uuid) || instances.any(|mig| mig.uuid.starts_with(entry));
    }
    entry.starts_with("GPU-") && gpu.uuid.starts_with(entry)
}
