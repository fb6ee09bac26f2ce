//! Sums up all that a check or a trace would hear.

use std::hash::{DefaultHasher, Hash, Hasher};

use warpdeck::emulator::exec::{Access, AccessKind, At, Lanes, Observer, Steps, Values};

pub struct Digest {
    hasher: DefaultHasher,
    values: Values,
}

impl Digest {
    /// The accesses whose values it does without can be part of a region.
    pub fn new(values: Values) -> Self {
        let hasher = DefaultHasher::new();
        Self { hasher, values }
    }

    pub fn finish(&self) -> u64 {
        self.hasher.finish()
    }
}

impl Observer for Digest {
    /// A check wants stored values, and no steps.
    fn wants_steps(&self) -> bool {
        self.values != Values::Stored
    }
    fn wants_values(&self, _: u64) -> Values {
        self.values
    }
    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        (steps.block, &steps.sites, lanes).hash(&mut self.hasher);
    }
    fn before_store(&mut self, at: At, access: &Access) {
        (at.site, access.address(access.lanes.lowest())).hash(&mut self.hasher);
    }
    fn access(&mut self, at: At, access: &Access) {
        (at.site, access.kind, access.space, access.lanes).hash(&mut self.hasher);
        let has_values = match access.kind {
            AccessKind::Load => self.values == Values::All,
            AccessKind::Store => self.values >= Values::Stored,
            AccessKind::Atomic => true,
        };
        for thread in access.lanes.threads() {
            let value = has_values.then(|| access.value(thread, 0));
            (access.address(thread), value).hash(&mut self.hasher);
        }
    }
    fn barrier_release(&mut self, block: u64, _: u32, warps: u32) {
        (block, warps).hash(&mut self.hasher);
    }
}
