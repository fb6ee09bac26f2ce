//! Random kernels give the same bytes, faults and events with the passes on and off, at any width.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use warpdeck::emulator::exec::{Launch, Options, Packing, Values};
use warpdeck::emulator::ptx::{self, Module};
use warpdeck::emulator::simd::Vectors;

use super::Machine;
use super::digest::Digest;

const KERNELS: u64 = if cfg!(debug_assertions) { 150 } else { 1500 };
const VARIABLES: usize = 4;
/// Indexes go up to 1,023, so some are out of bounds.
const INPUT_WORDS: u32 = 1020;
const EDGES: [i64; 16] = [
    0,
    1,
    2,
    3,
    4,
    5,
    7,
    16,
    31,
    32,
    124,
    255,
    -1,
    -40,
    0x7fff_ffe0,
    1 << 31,
];

const SINGLES: [&str; 5] = [
    "0f80000000",
    "0f00000000",
    "0f3fc00000",
    "0fcf000000",
    "0f7fc00000",
];
const DOUBLES: [&str; 3] = [
    "0d8000000000000000",
    "0d3ff8000000000000",
    "0dc3e0000000000000",
];
/// Cheap arithmetic, with the number of its inputs.
#[rustfmt::skip]
const NARROW_LINKS: &[(&str, usize)] = &[
    ("add.s32", 2), ("sub.s32", 2), ("mul.lo.s32", 2), ("mad.lo.s32", 3), ("neg.s32", 1),
    ("min.s32", 2), ("max.s32", 2), ("and.b32", 2), ("or.b32", 2), ("xor.b32", 2), ("not.b32", 1),
    ("shl.b32", 2), ("shr.u32", 2), ("shr.s32", 2), ("add.f32", 2), ("sub.f32", 2), ("mul.f32", 2),
    ("fma.rn.f32", 3), ("min.f32", 2), ("max.f32", 2), ("cvt.rzi.s32.f32", 1),
    ("cvt.rzi.u32.f32", 1), ("cvt.rn.f32.s32", 1), ("cvt.rn.f32.u32", 1),
];
#[rustfmt::skip]
const WIDE_LINKS: &[(&str, usize)] = &[
    ("add.s64", 2), ("sub.s64", 2), ("mul.lo.s64", 2), ("and.b64", 2), ("or.b64", 2),
    ("xor.b64", 2), ("shl.b64", 2), ("shr.u64", 2), ("shr.s64", 2), ("add.f64", 2), ("sub.f64", 2),
    ("mul.f64", 2), ("fma.rn.f64", 3), ("cvt.rn.f64.s64", 1), ("cvt.rn.f64.u64", 1),
];

/// Writes one kernel. A thread's results depend on other threads only through shared memory.
struct Author {
    rng: Rng,
    text: String,
    names: usize,
    /// The registers that hold a value here. The first few are written again and again.
    values: Vec<String>,
    has_shuffles: bool,
}

macro_rules! emit {
    ($author:expr, $($text:tt)*) => {
        writeln!($author.text, $($text)*).unwrap()
    };
}

impl Author {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn value(&mut self) -> String {
        let recent = self.values.len() - 3;
        let from = self.pick(&[0, recent]);
        self.values[self.rng.usize(from..self.values.len())].clone()
    }

    fn operand(&mut self) -> String {
        match self.rng.u8(..5) {
            0..3 => self.pick(&EDGES).to_string(),
            _ => self.value(),
        }
    }

    fn condition(&mut self) -> String {
        let (test, a, b) = (self.name("%p"), self.value(), self.operand());
        let (relation, ty) = (
            self.pick(&["eq", "ne", "lt", "le", "gt", "ge"]),
            self.pick(&["s32", "u32"]),
        );
        emit!(self, "setp.{relation}.{ty} {test}, {a}, {b};");
        test
    }

    /// The address of a word of an array, by one of the ways in which indexes are kept in bounds.
    fn address(&mut self, array: &str, last: u32) -> String {
        let (index, address, value) = (self.name("%r"), self.name("%d"), self.value());
        let way = self.pick(&["and.b32", "min.u32", "rem.u32"]);
        emit!(
            self,
            "{way} {index}, {value}, {last}; mad.wide.u32 {address}, {index}, 4, {array};"
        );
        address
    }

    /// Cheap arithmetic on a loaded value, each step on the last one's result in any place.
    fn chain(&mut self, to: &str) {
        let (is_wide, address) = (self.rng.bool(), self.address("%in", 1019));
        let (prefix, verbs) = [("%r", NARROW_LINKS), ("%d", WIDE_LINKS)][usize::from(is_wide)];
        let (mut last, other, value) = (self.name(prefix), self.name(prefix), self.value());
        emit!(self, "ld.global.s32 {last}, [{address}];");
        match is_wide {
            true => emit!(self, "cvt.rn.f64.s32 {other}, {value};"),
            false => emit!(self, "mov.b32 {other}, {value};"),
        }
        for _ in 0..self.rng.usize(3..7) {
            let ((verb, count), result) = (self.pick(verbs), self.name(prefix));
            let is_wide_shift = is_wide && verb.starts_with("sh");
            let mut operands = Vec::from_iter((1..count).map(|_| match self.rng.bool() {
                true if !is_wide_shift => other.clone(),
                _ if verb.ends_with("f32") => self.pick(&SINGLES).into(),
                _ if verb.ends_with("f64") => self.pick(&DOUBLES).into(),
                _ => self.pick(&EDGES).to_string(),
            }));
            let place = self.rng.usize(..if is_wide_shift { 1 } else { count });
            operands.insert(place, std::mem::replace(&mut last, result));
            emit!(self, "{verb} {last}, {};", operands.join(", "));
        }
        if is_wide {
            let [low, high] = ["%r"; 2].map(|it| self.name(it));
            emit!(
                self,
                "mov.b64 {{{low}, {high}}}, {last}; xor.b32 {to}, {low}, {high};"
            );
        } else {
            emit!(self, "shf.l.wrap.b32 {to}, {last}, {last}, 13;");
        }
    }

    fn expression(&mut self, to: &str) {
        let (a, b, c) = (self.value(), self.operand(), self.operand());
        let sign = self.pick(&['s', 'u']);
        match self.rng.u8(..20) {
            16.. => self.chain(to),
            0..6 => {
                let verb = self.pick(&[
                    "add", "add", "sub", "mul.lo", "min", "max", "div", "rem", "shr",
                ]);
                let (a, b) = self.pick(&[(&a, &b), (&a, &b), (&b, &a)]);
                emit!(self, "{verb}.{sign}32 {to}, {a}, {b};");
            }
            6 | 7 => {
                let verb = self.pick(&["and", "or", "xor", "shl"]);
                emit!(self, "{verb}.b32 {to}, {a}, {b};");
            }
            8 => emit!(self, "mad.lo.s32 {to}, {a}, {b}, {c};"),
            9 => {
                let test = self.condition();
                emit!(self, "selp.b32 {to}, {a}, {b}, {test};");
            }
            10 => {
                let verb = self.pick(&["mov.b32", "not.b32", "neg.s32", "popc.b32"]);
                emit!(self, "{verb} {to}, {a};");
            }
            11 | 12 => {
                let (wide, edge) = (self.name("%d"), self.pick(&EDGES));
                match self.rng.bool() {
                    true => emit!(self, "mul.wide.{sign}32 {wide}, {a}, {b};"),
                    false => emit!(self, "cvt.{sign}64.{sign}32 {wide}, {a};"),
                }
                let verb = self.pick(&[
                    "add.s64",
                    "mul.lo.s64",
                    "min.s64",
                    "max.u64",
                    "xor.b64",
                    "div.s64",
                ]);
                let (other, shift) = (self.name("%d"), self.pick(&[0, 2, 30, 32]));
                emit!(
                    self,
                    "{verb} {other}, {wide}, {edge}; shr.{sign}64 {other}, {other}, {shift};"
                );
                emit!(self, "cvt.u32.u64 {to}, {other};");
            }
            13 if self.has_shuffles => {
                let (members, mode) = (self.name("%r"), self.pick(&["idx", "down", "bfly"]));
                emit!(self, "activemask.b32 {members};");
                emit!(self, "shfl.sync.{mode}.b32 {to}, {a}, {b}, 31, {members};");
            }
            _ => {
                let spaces = [
                    ("global", "%in", 1023),
                    ("shared", "%tile", 127),
                    ("local", "%own", 7),
                ];
                let (space, array, last) = self.pick(&spaces);
                let (address, ty) = (
                    self.address(array, last),
                    self.pick(&["u32", "u32", "s16", "u8"]),
                );
                emit!(self, "ld.{space}.{ty} {to}, [{address}];");
            }
        }
    }

    fn statement(&mut self, depth: u32) {
        let (variable, value) = (format!("%v{}", self.rng.usize(..VARIABLES)), self.value());
        match self.rng.u8(..20) {
            0..2 => self.expression(&variable),
            2 => {
                let test = self.condition();
                emit!(self, "@!{test} add.s32 {variable}, {variable}, {value};");
            }
            3..5 if depth < 3 => {
                let (test, other, end) = (self.condition(), self.name("L"), self.name("L"));
                emit!(self, "@{test} bra {other};");
                self.body(depth + 1, 4);
                emit!(self, "bra {end}; {other}:");
                self.body(depth + 1, 2);
                emit!(self, "{end}:");
            }
            5 if depth < 2 => {
                let [count, test, head, end] = ["%r", "%p", "L", "L"].map(|it| self.name(it));
                let turns = self.operand();
                emit!(self, "and.b32 {count}, {turns}, 3; {head}:");
                self.values.push(count.clone());
                self.body(depth + 1, 4);
                let breaks = self.condition();
                emit!(self, "@{breaks} bra {end}; add.s32 {count}, {count}, -1;");
                emit!(
                    self,
                    "setp.ge.s32 {test}, {count}, 0; @{test} bra {head}; {end}:"
                );
            }
            6 | 7 => {
                let (space, array, last) =
                    self.pick(&[("shared", "%tile", 127), ("local", "%own", 7)]);
                let address = self.address(array, last);
                emit!(self, "st.{space}.u32 [{address}], {value};");
            }
            11 => {
                // Eight bytes at once, which local memory keeps as two words.
                let [place, address, low, high] = ["%r", "%d", "%r", "%r"].map(|it| self.name(it));
                let (other, index) = (self.value(), self.operand());
                emit!(
                    self,
                    "and.b32 {place}, {index}, 3; mad.wide.u32 {address}, {place}, 8, %own;"
                );
                emit!(self, "ld.local.v2.u32 {{{low}, {high}}}, [{address}];");
                emit!(self, "st.local.v2.u32 [{address}], {{{value}, {other}}};");
                emit!(self, "mad.lo.s32 {variable}, {low}, 3, {high};");
            }
            8 if depth == 0 => emit!(self, "bar.sync 0;"),
            9 => {
                let address = self.address("%sums", 15);
                emit!(self, "red.global.add.u32 [{address}], {value};");
            }
            10 if depth == 2 => {
                let test = self.condition();
                emit!(self, "@{test} exit;");
            }
            _ => {
                let result = self.name("%r");
                self.expression(&result);
                emit!(self, "mad.lo.s32 %hash, %hash, 31, {result};");
                self.values.push(result);
            }
        }
    }

    fn body(&mut self, depth: u32, length: usize) {
        let known = self.values.len();
        (0..length).for_each(|_| self.statement(depth));
        self.values.truncate(known);
    }
}

fn kernel(seed: u64) -> String {
    let variables = (0..VARIABLES).map(|it| format!("%v{it}"));
    let given = ["%x", "%y", "%block", "%thread", "%index", "%n"].map(String::from);
    let mut author = Author {
        rng: Rng::with_seed(seed),
        text: String::new(),
        names: 0,
        values: variables.chain(given).collect(),
        has_shuffles: seed.is_multiple_of(3),
    };
    author.body(0, 24);
    let (body, count) = (author.text, author.names + 1);
    format!(
        ".version 8.0
        .entry random(.param .u64 in, .param .u64 out, .param .u64 n) {{
        .reg .b32 %r<{count}>, %v<{VARIABLES}>, %x, %y, %width, %height, %block, %thread, %index, %n, %hash;
        .reg .b64 %d<{count}>, %in, %sums, %out, %tile, %own; .reg .pred %p<{count}>;
        .shared .align 4 .b8 tile[504]; .local .align 16 .b8 own[32];
        ld.param.u64 %in, [in]; ld.param.u64 %sums, [out]; ld.param.u32 %n, [n];
        mov.u64 %tile, tile; mov.u64 %own, own; mov.u32 %x, %tid.x; mov.u32 %y, %tid.y;
        mov.u32 %width, %ntid.x; mov.u32 %height, %ntid.y; mov.u32 %block, %ctaid.x;
        mad.lo.s32 %thread, %y, %width, %x; mul.lo.s32 %index, %width, %height;
        mad.lo.s32 %index, %index, %block, %thread;
        mov.u32 %v0, 0; mov.u32 %v1, %x; mov.u32 %v2, %index; mov.u32 %v3, %n; mov.u32 %hash, 0;
        st.local.v4.u32 [own], {{%v0, %v1, %v2, %v3}}; st.local.v4.u32 [own+16], {{%y, %y, %n, %x}};
        {body}
        mad.wide.u32 %out, %index, 16, %sums; xor.b32 %v0, %v0, %hash;
        st.global.v4.u32 [%out+64], {{%v0, %v1, %v2, %v3}};
        }}"
    )
}

/// The output, the faults, and the digest if it was observed.
fn outcome(
    module: &Arc<Module>,
    seed: u64,
    options: Options,
    is_observed: bool,
) -> (Vec<u8>, Vec<String>, u64) {
    let shapes = [
        [64, 1, 1],
        [16, 4, 1],
        [10, 7, 1],
        [1, 1, 1],
        [33, 1, 1],
        [8, 4, 1],
        [160, 1, 1],
        [288, 1, 1],
    ];
    let (machine, mut rng) = (
        Machine::with(std::slice::from_ref(module), options),
        Rng::with_seed(seed),
    );
    let block = shapes[rng.usize(..shapes.len())];
    let blocks = if block[0] * block[1] <= 32 { 17 } else { 4 };
    let sizes = [4 * INPUT_WORDS, 64 + 16 * blocks * block[0] * block[1]].map(u64::from);
    let [input, output] = sizes.map(|size| machine.allocate(size));
    let bytes: Vec<u8> = (0..sizes[0]).map(|_| rng.u8(..)).collect();
    machine.memory.span(input, sizes[0]).unwrap().write(&bytes);
    let (arguments, mut digest) = ([input, output, rng.u64(..300)], [Digest::new(Values::All)]);
    let faults = machine.launch("random", [blocks, 0], &arguments, |launch| {
        let launch = Launch { block, ..launch };
        match is_observed {
            true => launch.run_observed(&mut digest),
            false => launch.run(1),
        }
    });
    let mut faults: Vec<_> = faults.iter().map(|it| format!("{it:?}")).collect();
    faults.sort();
    (
        machine.read(output, sizes[1] as usize),
        faults,
        digest[0].finish(),
    )
}

#[test]
fn the_passes_change_nothing_that_a_random_kernel_does() {
    let (widths, mut faulty) = (Vectors::available(), 0);
    for seed in 0..KERNELS {
        let text = kernel(seed);
        let module = Arc::new(ptx::parse(&text).unwrap());
        let run = |optimise, vectors, is_observed| {
            outcome(
                &module,
                seed,
                Options {
                    optimise,
                    vectors,
                    hot_after: seed % 4,
                    packing: [Packing::Always, Packing::WherePaying][(seed / 4 % 2) as usize],
                },
                is_observed,
            )
        };
        let (plain, vectors) = (
            run(false, widths[0], true),
            widths[seed as usize % widths.len()],
        );
        assert!(
            plain == run(true, vectors, true),
            "observed, seed {seed}:\n{text}"
        );
        for vectors in [vectors, Vectors::widest()] {
            let fast = run(true, vectors, false);
            assert_eq!(plain.1, fast.1, "seed {seed}:\n{text}");
            assert!(plain.0 == fast.0, "seed {seed}:\n{text}");
        }
        assert!(!plain.1.concat().contains("Unsupported"), "{:?}", plain.1);
        faulty += u64::from(!plain.1.is_empty());
    }
    assert!(
        (KERNELS / 20..KERNELS * 9 / 10).contains(&faulty),
        "{faulty}"
    );
}
