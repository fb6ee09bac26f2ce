//! Sums up all that a check or a trace would hear.

use std::hash::{DefaultHasher, Hash, Hasher};

use warpdeck::emulator::exec::{Access, AccessKind, At, Lanes, Observer, Steps};

#[derive(Default)]
pub struct Digest {
    hasher: DefaultHasher,
    ignores_loaded_values: bool,
}

impl Digest {
    /// As a check listens, so that loads can be part of a region.
    pub fn without_loaded_values() -> Self {
        Self {
            ignores_loaded_values: true,
            ..Self::default()
        }
    }

    pub fn finish(&self) -> u64 {
        self.hasher.finish()
    }
}

impl Observer for Digest {
    fn wants_steps(&self) -> bool {
        true
    }
    fn wants_loaded_values(&self, _: u64) -> bool {
        !self.ignores_loaded_values
    }
    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        (steps.block, &steps.sites, lanes).hash(&mut self.hasher);
    }
    fn access(&mut self, at: At, access: &Access) {
        (at.site, access.kind, access.space, access.lanes).hash(&mut self.hasher);
        let has_values = !self.ignores_loaded_values || access.kind != AccessKind::Load;
        for thread in access.lanes.threads() {
            let value = has_values.then(|| access.value(thread, 0));
            (access.address(thread), value).hash(&mut self.hasher);
        }
    }
    fn barrier_release(&mut self, block: u64, _: u32, warps: u32) {
        (block, warps).hash(&mut self.hasher);
    }
}
