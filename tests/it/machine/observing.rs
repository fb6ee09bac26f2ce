//! What an observer hears.

use warpdeck::emulator::exec::{
    Access, AccessKind, At, Lanes, Launch, Layout, Mask, Observer, Ordering, Scope, Space, Steps,
};

use super::faults::machine;
use super::{data, line_of};

#[derive(Default)]
struct Log {
    events: Vec<String>,
    /// Each line that the second warp reached, and with which lanes.
    steps: Vec<(u32, Mask)>,
    /// The last thread of each access: its address and its value.
    accesses: Vec<(AccessKind, Space, u64, f32)>,
    layouts: Vec<Option<Layout>>,
}

impl Observer for Log {
    fn block_start(&mut self, block: u64) {
        self.events.push(format!("start {block}"));
    }
    fn block_end(&mut self, block: u64) {
        self.events.push(format!("end {block}"));
    }
    fn wants_steps(&self) -> bool {
        true
    }
    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        let lines = steps.each().map(|at| at.location.unwrap().line);
        self.steps.extend(lines.map(|line| (line, lanes.mask(1))));
    }
    fn access(&mut self, _: At, access: &Access) {
        let thread = access.lanes.highest();
        let bits = match access.kind {
            AccessKind::Atomic => access.updated(thread),
            _ => access.value(thread, 0),
        };
        let offset = access.address(thread) - access.allocation.map_or(0, |found| found.address);
        let value = f32::from_bits(bits as u32);
        (self.accesses).push((access.kind, access.space, offset, value));
        self.layouts.push(access.pattern.map(|it| it.layout));
    }
    fn barrier_arrive(&mut self, _: At, lanes: &Lanes, barrier: u32) {
        (self.events).push(format!("arrive {} {barrier}", lanes.count()));
    }
    fn barrier_release(&mut self, _: u64, _: u32, warps: u32) {
        self.events.push(format!("release {warps:b}"));
    }
    fn warp_sync(&mut self, _: At, lanes: &Lanes) {
        self.events.push(format!("sync {}", lanes.count()));
    }
    fn fence(&mut self, _: At, _: &Lanes, ordering: Ordering, scope: Scope) {
        self.events.push(format!("fence {ordering:?} {scope:?}"));
    }
    fn exit(&mut self, _: At, lanes: &Lanes) {
        self.events.push(format!("exit {}", lanes.count()));
    }
}

#[test]
fn one_block_is_replayed_alone_and_heard_in_order() {
    let machine = machine();
    let buffers = [machine.allocate(256), machine.allocate(4 * 9)];
    let values: Vec<u8> = (0..64)
        .flat_map(|index| (index as f32).to_le_bytes())
        .collect();
    machine.memory.span(buffers[0], 256).unwrap().write(&values);
    let mut logs = [Log::default()];
    let arrays = machine.launch("is_watched", [9, 64], &buffers, |launch| {
        let only_block = Some([5, 0, 0]);
        assert_eq!(
            Launch {
                only_block,
                ..launch
            }
            .run_observed(&mut logs),
            []
        );
        launch.shared_arrays()
    });
    let [log] = logs;
    assert_eq!(
        log.events.join(", "),
        "start 5, arrive 64 0, release 11, sync 64, fence Sc Device, exit 64, end 5"
    );
    for step in [0, 4, -4] {
        let layout = Some(Layout::Linear { step });
        assert!(log.layouts.contains(&layout), "{:?}", log.layouts);
    }
    let line = |marker| line_of(&data("faulty.cu"), marker);
    assert!(log.steps.contains(&(line("STAGES"), Mask::MAX)));
    assert!(log.steps.contains(&(line("SUMS"), 0x1111_1111)));
    let tile = arrays.iter().find(|array| array.size == 256).unwrap();
    for expected in [
        (AccessKind::Load, Space::Global, 252, 63.0),
        (
            AccessKind::Store,
            Space::Shared,
            u64::from(tile.offset) + 252,
            63.0,
        ),
        (
            AccessKind::Load,
            Space::Shared,
            u64::from(tile.offset) + 12,
            3.0,
        ),
        (AccessKind::Atomic, Space::Global, 20, 528.0),
    ] {
        assert!(
            log.accesses.contains(&expected),
            "{expected:?} in {:?}",
            log.accesses
        );
    }
    assert_eq!(machine.read(buffers[1], 20), [0; 20]);
}
