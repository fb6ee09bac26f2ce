//! The branches that a planner has taken into a region, and whose threads have yet to meet again.

#[derive(Default)]
pub struct Forks {
    /// The ops at which threads wait.
    targets: Vec<usize>,
    /// The outermost branch.
    first: usize,
    /// The op from which on the same threads have run.
    latest_change: usize,
    has_jumped: bool,
}

impl Forks {
    pub fn is_open(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn opened(&self) -> Option<usize> {
        self.is_open().then_some(self.first)
    }

    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().copied()
    }

    pub fn latest_change(&self) -> usize {
        self.latest_change
    }

    pub fn is_reached(&self) -> bool {
        !self.has_jumped
    }

    pub fn branch(&mut self, pc: usize, target: usize) {
        self.first = self.opened().unwrap_or(pc);
        self.latest_change = pc + 1;
        self.targets.push(target);
    }

    pub fn jump(&mut self, target: usize) {
        self.has_jumped = true;
        self.targets.push(target);
    }

    pub fn arrive(&mut self, pc: usize) {
        if self.targets.contains(&pc) {
            self.targets.retain(|&it| it != pc);
            (self.latest_change, self.has_jumped) = (pc, false);
        }
    }
}
