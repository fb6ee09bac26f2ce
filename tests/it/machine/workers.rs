//! Several workers share a launch.

use std::sync::Arc;

use warpdeck::emulator::ptx;

use super::{Machine, to_words};

#[test]
fn every_block_runs_once_though_workers_crowd_round_one_counter() {
    const BLOCKS: u32 = 4000;
    let text = ".version 8.0
        .entry k(.param .u64 sum) {
        .reg .b32 %block; .reg .b64 %sum, %own;
        ld.param.u64 %sum, [sum]; mov.u32 %block, %ctaid.x; cvt.u64.u32 %own, %block;
        red.global.add.u64 [%sum], %own; red.global.add.u64 [%sum+8], 1; }";
    let machine = Machine::new(&[Arc::new(ptx::parse(text).unwrap())]);
    let sums = machine.allocate(16);
    machine.memory.span(sums, 16).unwrap().fill(0);
    assert_eq!(
        machine.launch("k", [BLOCKS, 256], &[sums], |it| it.run(4)),
        []
    );
    let threads = 256 * u64::from(BLOCKS);
    assert_eq!(
        to_words(&machine.read(sums, 16)),
        [threads * u64::from(BLOCKS - 1) / 2, threads]
    );
}
