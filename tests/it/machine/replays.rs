//! A gang that is replayed from an earlier one's recording does what it would have done if interpreted.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use warpdeck::emulator::exec::{Launch, Options, Packing};
use warpdeck::emulator::ptx;
use warpdeck::emulator::simd::Vectors;

use super::{Machine, eager};

const KERNELS: u64 = if cfg!(debug_assertions) { 100 } else { 8000 };
const INPUT_WORDS: u32 = 1 << 12;
/// Each thread has so many bytes of the output.
const OWN_BYTES: u32 = 8;
#[rustfmt::skip]
const CONSTANTS: [i64; 22] = [
    0, 1, 2, 3, 5, 7, 8, 31, 40, 64, 128, 255, 700, 1023, 1500, 0xffff, -1, -128, -900,
    0x7fff_fc00, 0x0800_0000, 0xffff_fb00,
];

#[derive(Debug, Clone, Copy)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    /// The dynamic shared memory is chosen to allow no more.
    blocks_per_gang: u32,
}

/// In `body`, `%i` counts threads along x, `%in` is the input, `%out` the thread's bytes, and `%t` its number.
fn run(body: &str, shape: Shape, options: Options) -> ((Vec<u8>, Vec<String>), u64) {
    let text = format!(
        ".version 8.0
        .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b32 %r<300>, %v<2>, %x, %y, %t, %i, %j, %row, %column, %sum; .reg .b64 %d<300>, %in, %out, %tile;
        .reg .pred %p<300>; .shared .align 16 .b8 tile[512]; mov.u64 %tile, tile;
        ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %x, %tid.x; mov.u32 %y, %tid.y;
        mov.u32 %column, %ctaid.x; mov.u32 %row, %ctaid.y; mad.lo.s32 %t, %y, {width}, %x;
        mad.lo.s32 %i, %column, {width}, %x; mad.lo.s32 %j, %row, {columns}, %column; mad.lo.s32 %j, %j, {threads}, %t;
        mad.wide.u32 %out, %j, {OWN_BYTES}, %out; mov.u32 %v0, %i; mov.u32 %v1, 0; mov.u32 %sum, 1;
        {body}
        mad.lo.s32 %sum, %v0, 7, %sum; st.global.u32 [%out], %sum; st.global.u32 [%out+4], %v1; }}",
        width = shape.block[0],
        columns = shape.grid[0],
        threads = shape.block[0] * shape.block[1],
    );
    let machine = Machine::with(&[Arc::new(ptx::parse(&text).unwrap())], options);
    let threads: u32 = shape.grid.iter().chain(&shape.block).product();
    let sizes = [4 * INPUT_WORDS, OWN_BYTES * threads].map(u64::from);
    let (buffers, mut rng) = (sizes.map(|it| machine.allocate(it)), Rng::with_seed(1));
    let input = Vec::from_iter((0..sizes[0]).map(|_| rng.u8(..)));
    (machine.memory.span(buffers[0], sizes[0]).unwrap()).write(&input);
    let faults = machine.launch("k", [0, 0], &buffers, |launch| {
        let launch = Launch {
            grid: shape.grid,
            block: shape.block,
            dynamic_shared: (32 << 10) / shape.blocks_per_gang - 512,
            ..launch
        };
        launch.run(1)
    });
    let mut faults = Vec::from_iter(faults.iter().map(|it| format!("{it:?}")));
    faults.sort();
    let shortcuts = machine.program.kernel(0, "k").unwrap().shortcuts();
    (
        (machine.read(buffers[1], sizes[1] as usize), faults),
        shortcuts.iter().map(|it| it.replayed_gangs).sum(),
    )
}

/// Returns the faults and how many gangs were replayed, having checked that this changed nothing.
fn compare(body: &str, shape: Shape, options: Options) -> (Vec<String>, u64) {
    let plain = Options {
        optimise: false,
        ..options
    };
    let ((theirs, none), (ours, replayed)) = (run(body, shape, plain), run(body, shape, options));
    assert_eq!((&ours.1, none), (&theirs.1, 0), "{shape:?}\n{body}");
    assert!(ours == theirs, "{shape:?}, {options:?}\n{body}");
    (ours.1, replayed)
}

/// Writes a kernel in which indexes alone steer branches and addresses.
struct Author {
    rng: Rng,
    text: String,
    names: usize,
    indexes: Vec<String>,
}

impl Author {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn index(&mut self) -> String {
        let from = [0, self.indexes.len() - 2][self.rng.usize(..2)];
        self.indexes[self.rng.usize(from..self.indexes.len())].clone()
    }

    fn operand(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => self.index(),
            _ => self.rng.choice(CONSTANTS).unwrap().to_string(),
        }
    }

    fn statement(&mut self, depth: u32) {
        let (a, b, other) = (self.index(), self.operand(), self.index());
        let [to, wide, test, label] = ["%r", "%d", "%p", "L"].map(|it| self.name(it));
        let sign = self.rng.choice(['s', 'u']).unwrap();
        let relation = self.rng.choice(["eq", "ne", "lt", "ge"]).unwrap();
        let compare = format!("setp.{relation}.{sign}32 {test}, {a}, {b};");
        let text = match self.rng.u8(..16) {
            0..4 => {
                let verbs = ["add", "sub", "mul.lo", "min", "max", "div", "rem", "shr"];
                let (a, b) = self.rng.choice([(&a, &b), (&a, &b), (&b, &a)]).unwrap();
                format!("{}.{sign}32 {to}, {a}, {b};", self.rng.choice(verbs).unwrap())
            }
            4 | 5 => {
                let verb = self.rng.choice(["and", "and", "or", "xor", "shl"]).unwrap();
                format!("{verb}.b32 {to}, {a}, {b};")
            }
            6 => format!("{compare} selp.b32 {to}, {other}, %column, {test};"),
            7 => {
                let widen = [format!("cvt.{sign}64.{sign}32 {wide}, {a};"), format!("mul.wide.{sign}32 {wide}, {a}, {b};")];
                let (widen, by) = (self.rng.choice(widen).unwrap(), self.rng.choice([0, 3, 32]).unwrap());
                format!("{widen} shr.{sign}64 {wide}, {wide}, {by}; cvt.u32.u64 {to}, {wide};")
            }
            8 | 9 => {
                let limit = ["and.b32", "min.u32", "rem.u32", "rem.u32"][self.rng.usize(..4)];
                // With the offset, an index of 1,000 is out of bounds.
                let (last, offset) = (INPUT_WORDS - 1, self.rng.u32(..2) * 4 * (INPUT_WORDS - 1000));
                format!(
                    "{limit} {to}, {a}, {last}; mad.wide.u32 {wide}, {to}, 4, %in; ld.global.u32 %r0, [{wide}+{offset}];
                    mad.lo.s32 %sum, %sum, 33, %r0;"
                )
            }
            10 => format!(
                "and.b32 {to}, {a}, 127; mad.wide.u32 {wide}, {to}, 4, %tile; ld.shared.u32 %r0, [{wide}];
                add.s32 %sum, %sum, %r0; st.shared.u32 [{wide}], %sum;"
            ),
            11 | 12 => {
                let variable = self.rng.usize(..2);
                let line = self.rng.choice([format!("mov.b32 %v{variable}, {a};"), format!("add.s32 %v{variable}, %v{variable}, {a};")]);
                return self.text += &line.unwrap();
            }
            13 if depth == 0 => return self.text += "bar.sync 0;",
            _ if depth < 2 => {
                let known = self.indexes.len();
                writeln!(self.text, "{compare} @{test} bra {label};").unwrap();
                (0..self.rng.usize(1..4)).for_each(|_| self.statement(depth + 1));
                self.indexes.truncate(known);
                return self.text += &format!("{label}:");
            }
            _ => format!("mov.b32 {to}, {a};"),
        };
        writeln!(self.text, "{text} mad.lo.s32 %sum, %sum, 31, {to};").unwrap();
        self.indexes.push(to);
    }
}

#[test]
fn replaying_changes_nothing_that_a_random_kernel_does() {
    let (widths, mut replaying, mut faulty) = (Vectors::available(), 0, 0);
    for seed in 0..KERNELS {
        let given = [
            "%v0", "%v1", "%x", "%y", "%t", "%row", "%column", "%j", "%i",
        ];
        let mut author = Author {
            rng: Rng::with_seed(seed),
            text: String::new(),
            names: 0,
            indexes: given.map(String::from).into(),
        };
        (0..=seed % 7).for_each(|_| author.statement(0));
        let rng = &mut author.rng;
        let shape = Shape {
            grid: rng
                .choice([[50, 1, 1], [27, 2, 1], [2, 26, 1], [3, 18, 1]])
                .unwrap(),
            block: rng
                .choice([[64, 1, 1], [40, 1, 1], [16, 4, 1], [8, 5, 1]])
                .unwrap(),
            blocks_per_gang: rng.u32(1..3),
        };
        let options = Options {
            vectors: widths[seed as usize % widths.len()],
            hot_after: rng.choice([0, 0, 5, 1 << 40]).unwrap(),
            packing: rng.choice([Packing::Always, Packing::WherePaying]).unwrap(),
            ..eager()
        };
        let (faults, replayed) = compare(&author.text, shape, options);
        replaying += u64::from(replayed > 0);
        faulty += u64::from(!faults.is_empty());
    }
    assert!(
        replaying > KERNELS / 2 && faulty > 0,
        "{replaying}, {faulty}"
    );
}

const ROW: Shape = Shape {
    grid: [80, 1, 1],
    block: [64, 1, 1],
    blocks_per_gang: 1,
};

#[test]
fn the_first_block_that_is_out_of_bounds_is_found_after_many_were_replayed() {
    let body = "mad.wide.u32 %d0, %i, 4, %in; ld.global.u32 %r0, [%d0+4]; ld.global.u32 %sum, [%d0]; add.s32 %sum, %sum, %r0;";
    for hot_after in [0, 1 << 40] {
        let (faults, replayed) = compare(
            body,
            ROW,
            Options {
                hot_after,
                ..eager()
            },
        );
        assert!(
            faults[0].contains("block: [63, 0, 0], thread: [63, 0, 0]"),
            "{faults:?}"
        );
        assert!(replayed > 50, "{replayed}");
    }
}

/// Compares it interpreted and in regions. Returns the faults, and how many gangs the first way replayed.
fn compare_both_ways(body: &str) -> (Vec<String>, u64) {
    let words = "mad.wide.u32 %d0, %t, 4, %in; mad.wide.u32 %d1, %column, 4, %d0;";
    let [_, cold] = [0, 1 << 40].map(|hot_after| {
        compare(
            &format!("{words} {body}"),
            ROW,
            Options {
                hot_after,
                ..eager()
            },
        )
    });
    cold
}

#[test]
fn no_gang_is_replayed_whose_branches_differ_from_the_next_ones() {
    let in_second_warp = "setp.lt.u32 %p1, %t, 32; @%p1 bra M; mad.lo.s32 %r1, %t, 0x9e3779b1, %row; mul.lo.s32 %r1, %r1, %r1; xor.b32 %r0, %r1, 5; M:";
    for value in [
        "ld.global.u32 %r0, [%d1];".into(),
        format!("ld.global.u32 %r0, [%d1]; {in_second_warp}"),
        format!("mul.lo.s32 %r0, %column, 3; {in_second_warp}"),
    ] {
        let branch = "and.b32 %r2, %r0, 1; setp.eq.u32 %p0, %r2, 0; @%p0 bra L; bar.sync 0; mov.u32 %v1, 5; L:";
        assert_eq!(
            compare_both_ways(&format!("{value} {branch}")).1,
            0,
            "{value}"
        );
    }
}

#[test]
fn an_index_that_is_loaded_is_checked_in_every_gang() {
    let body = "ld.global.u32 %r0, [%d0]; and.b32 %r0, %r0, 255; mad.lo.s32 %r0, %column, 60, %r0;
        mad.wide.u32 %d3, %r0, 4, %in; ld.global.u32 %v1, [%d3];";
    let (faults, replayed) = compare_both_ways(body);
    assert_eq!((faults.len(), replayed), (1, 0));
}

#[test]
fn a_scan_whose_idle_lanes_point_far_outside_its_array_is_replayed() {
    let body = "mad.wide.u32 %d2, %t, 4, %tile; ld.global.u32 %r0, [%d1]; st.shared.u32 [%d2], %r0; mov.u32 %r1, 1;
        AGAIN: bar.sync 0; mad.lo.s32 %r2, %t, 2, 2; mul.lo.s32 %r2, %r2, %r1; setp.gt.u32 %p0, %r2, 64; @%p0 bra NEXT;
        sub.s32 %r3, %r2, %r1; mad.wide.u32 %d3, %r2, 4, %tile; mad.wide.u32 %d4, %r3, 4, %tile;
        ld.shared.u32 %r4, [%d3+-4]; ld.shared.u32 %r5, [%d4+-4]; add.s32 %r4, %r4, %r5; st.shared.u32 [%d3+-4], %r4;
        NEXT: shl.b32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 64; @%p1 bra AGAIN; bar.sync 0; ld.shared.u32 %v1, [%d2];";
    assert!(compare_both_ways(body).1 > 70);
}

#[test]
fn a_fixed_address_is_checked_in_every_gang_where_data_decides_who_uses_it() {
    // Thread 5 has a bad address, and from block 30 on it may use it.
    let body = "setp.eq.u32 %p0, %t, 5; mul.lo.s32 %r0, %t, %t; selp.b32 %r0, 0x30000000, %r0, %p0; mad.wide.u32 %d2, %r0, 4, %in;
        bar.sync 0; ld.global.u32 %r3, [%d1]; shr.u32 %r3, %r3, 27; selp.b32 %r2, 30, -16, %p0; add.s32 %r3, %r3, %r2;
        selp.b32 %r2, %column, 0, %p0; setp.ge.s32 %p2, %r3, %r2; @%p2 bra L; ld.global.u32 %v1, [%d2]; L:";
    assert_eq!(compare_both_ways(body).0.len(), 1);
}

#[test]
fn an_index_keeps_drifting_once_it_is_part_of_a_row() {
    for body in [
        "ld.global.u32 %v1, [%d0]; add.s32 %v1, %v1, %column;",
        "setp.lt.u32 %p1, %t, 32; @%p1 bra M; ld.global.u32 %r0, [%d0]; popc.b32 %r0, %r0; not.b32 %v0, %r0; M:",
    ] {
        assert_eq!(compare_both_ways(body).0, [""; 0]);
    }
}

#[test]
fn a_replay_ends_where_an_index_wraps_around() {
    for widen in ["cvt.s64.s32 %d3, %r0;", "mul.wide.s32 %d3, %r0, 3;"] {
        let body = format!("add.s32 %r0, %i, 0x7ffff800; {widen} st.global.u64 [%out], %d3; exit;");
        assert!(compare_both_ways(&body).1 > 60, "{widen}");
    }
}

#[test]
fn a_store_that_drifts_towards_a_load_of_other_threads_ends_the_replay() {
    // In block 40, each thread loads what its neighbour has stored.
    let body =
        "mad.wide.u32 %d2, %column, 128, %d0; ld.global.u32 %sum, [%d2]; st.global.u32 [%d2], %i;
        ld.global.u32 %v1, [%d0+5124];";
    assert_eq!(compare_both_ways(body).0, [""; 0]);
}

#[test]
fn an_address_that_drifts_out_of_alignment_faults() {
    let body = "mad.wide.u32 %d2, %column, 2, %d0; ld.global.u32 %sum, [%d2];";
    assert!(compare_both_ways(body).0.concat().contains("Misaligned"));
}
