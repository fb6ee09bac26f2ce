//! What an observer hears.

use warpdeck::emulator::exec::{
    Access, AccessKind, At, Launch, Mask, Observer, Ordering, Scope, Space, lanes_of,
};

use super::faults::machine;
use super::{data, line_of};

#[derive(Default)]
struct Log {
    events: Vec<String>,
    /// Each line that the second warp reached, and with which lanes.
    steps: Vec<(u32, Mask)>,
    /// The last lane of each access of the second warp's: its address and its value.
    accesses: Vec<(AccessKind, Space, u64, f32)>,
}

impl Observer for Log {
    fn block_start(&mut self, block: u64) {
        self.events.push(format!("start {block}"));
    }
    fn block_end(&mut self, block: u64) {
        self.events.push(format!("end {block}"));
    }
    fn step(&mut self, at: At, lanes: Mask) {
        if at.warp == 1 {
            self.steps.push((at.location.unwrap().line, lanes));
        }
    }
    fn access(&mut self, at: At, access: &Access) {
        let lane = lanes_of(access.lanes).last().unwrap();
        let bits = match access.kind {
            AccessKind::Atomic => access.updated(lane),
            _ => access.value(lane, 0),
        };
        let offset = access.addresses[lane] - access.allocation.map_or(0, |found| found.address);
        if at.warp == 1 {
            self.accesses.push((
                access.kind,
                access.space,
                offset,
                f32::from_bits(bits as u32),
            ));
        }
    }
    fn barrier_arrive(&mut self, at: At, lanes: Mask, barrier: u32) {
        self.events
            .push(format!("arrive {} {lanes:x} {barrier}", at.warp));
    }
    fn barrier_release(&mut self, _: u64, _: u32, warps: u32) {
        self.events.push(format!("release {warps:b}"));
    }
    fn warp_sync(&mut self, at: At, lanes: Mask) {
        self.events.push(format!("sync {} {lanes:x}", at.warp));
    }
    fn fence(&mut self, _: At, _: Mask, ordering: Ordering, scope: Scope) {
        self.events.push(format!("fence {ordering:?} {scope:?}"));
    }
    fn exit(&mut self, at: At, _: Mask) {
        self.events.push(format!("exit {}", at.warp));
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
        "start 5, arrive 0 ffffffff 0, arrive 1 ffffffff 0, release 11, \
         sync 0 ffffffff, fence Sc Device, exit 0, sync 1 ffffffff, fence Sc Device, exit 1, end 5"
    );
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
