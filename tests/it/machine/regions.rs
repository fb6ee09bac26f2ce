//! Compiled regions give what the interpreter gives. Their arithmetic needs an optimised build.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use warpdeck::emulator::exec::{Access, At, Launch, Observer, Options, Values};
use warpdeck::emulator::ptx;
use warpdeck::emulator::simd::{Tier, Vectors};

use super::digest::Digest;
use super::{Machine, eager};

const KERNELS: u64 = if cfg!(debug_assertions) { 60 } else { 3000 };
const BLOCKS: u32 = 6;
/// Each block has so many bytes of the output to itself.
const AREA: u32 = 1 << 15;
const INPUT_BYTES: u32 = 1 << 15;

fn has_arithmetic() -> bool {
    !cfg!(debug_assertions) && Vectors::widest().tier().is_some()
}

#[derive(PartialEq)]
struct Outcome {
    bytes: Vec<u8>,
    faults: Vec<String>,
    heard: u64,
}

/// In `body`, `%in` is the input, `%out` the block's area, and `%t` the thread's number in its block.
fn module(body: &str) -> Arc<ptx::Module> {
    let text = format!(
        ".version 8.0
        .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b32 %r<400>, %v<4>, %x, %y, %t, %block; .reg .b64 %d<400>, %w<2>, %in, %out, %tile, %own;
        .reg .pred %p<400>; .shared .align 16 .b8 tile[1024]; .local .align 16 .b8 own[96];
        mov.u64 %own, own; cvta.local.u64 %own, %own;
        ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u64 %tile, tile; cvta.shared.u64 %tile, %tile;
        mov.u32 %x, %tid.x; mov.u32 %y, %tid.y; mov.u32 %t, %ntid.x; mad.lo.s32 %t, %y, %t, %x;
        mov.u32 %block, %ctaid.x; mad.wide.u32 %out, %block, {AREA}, %out;
        {body} }}"
    );
    Arc::new(ptx::parse(&text).unwrap())
}

/// Launches twice, so that what the first launch saw is planned for in the second.
fn run(
    body: &str,
    block: [u32; 3],
    options: Options,
    observed: Option<Values>,
) -> (Outcome, Vec<String>) {
    let machine = Machine::with(&[module(body)], options);
    let sizes = [INPUT_BYTES, BLOCKS * AREA].map(u64::from);
    let (buffers, mut rng) = (sizes.map(|it| machine.allocate(it)), Rng::with_seed(1));
    // One word in eight is a NaN.
    let words =
        (0..INPUT_BYTES / 4).map(|_| rng.u32(..) | if rng.u8(..8) == 0 { 0xff << 23 } else { 0 });
    let input: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
    (machine.memory.span(buffers[0], sizes[0]).unwrap()).write(&input);
    let (mut observers, mut faults) = ([Digest::new(observed.unwrap_or(Values::None))], Vec::new());
    for _ in 0..2 {
        let found = machine.launch("k", [BLOCKS, 0], &buffers, |launch| match observed {
            Some(_) => Launch { block, ..launch }.run_observed(&mut observers),
            None => Launch { block, ..launch }.run(1),
        });
        faults.extend(found.iter().map(|it| format!("{it:?}")));
    }
    faults.sort();
    let outcome = Outcome {
        bytes: machine.read(buffers[1], sizes[1] as usize),
        faults,
        heard: observers[0].finish(),
    };
    (outcome, machine.program.kernel(0, "k").unwrap().regions())
}

/// Returns the faults and the widest vectors' regions, having checked that no regions changed anything.
fn compare(body: &str, block: [u32; 3], hot_after: u64) -> (Vec<String>, Vec<String>) {
    let plain = Options {
        optimise: false,
        ..eager()
    };
    let mut all = Vectors::available();
    all.retain(|it| it.tier().is_some() || *it == Vectors::widest());
    let [checked, counted, silent] =
        [Some(Values::Stored), Some(Values::None), None].map(|observed| {
            let ((theirs, _), mut widest) = (run(body, block, plain, observed), Vec::new());
            for &vectors in &all {
                let options = Options {
                    hot_after,
                    vectors,
                    ..eager()
                };
                let (ours, regions) = run(body, block, options, observed);
                assert_eq!(ours.faults, theirs.faults, "{block:?}, {vectors:?}\n{body}");
                assert!(
                    ours == theirs,
                    "{block:?}, {vectors:?}, {observed:?}, {regions:#?}\n{body}"
                );
                widest = regions;
            }
            (theirs.faults, widest)
        });
    assert_eq!([&checked.0, &counted.0], [&silent.0; 2]);
    silent
}

/// Writes loads and stores of every shape, with a little arithmetic between.
struct Author {
    rng: Rng,
    text: String,
    names: usize,
    /// They come first, as they would from nvcc.
    addresses: Vec<Address>,
}

#[derive(Clone)]
struct Address {
    register: String,
    alignment: u32,
    array: &'static str,
}

impl Author {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn names(&mut self) -> [String; 3] {
        self.names += 1;
        ["%r", "%d", "%p"].map(|it| format!("{it}{}", self.names))
    }

    fn variable(&mut self) -> String {
        format!("%v{}", self.rng.u8(..4))
    }

    /// An address with a pattern, or else one from loaded data. Some are out of bounds.
    fn address(&mut self, is_scattered: bool) -> Address {
        let ([index, address, _], size) = (self.names(), self.pick(&[1, 2, 4, 4, 4, 4, 8, 16]));
        let array = self.pick(&["%in", "%in", "%out", "%out", "%tile", "%own"]);
        let (step, pitch) = (
            self.pick(&[1, 1, 1, 0, -1, 2, 3, 17]),
            self.pick(&[0, 16, 40, 64]),
        );
        let (value, start) = (
            self.variable(),
            self.pick(&[0, 0, 1, 64]) + if step < 0 { 70 } else { 0 },
        );
        let making = match (is_scattered, self.rng.u8(..4)) {
            (true, 0) if array == "%own" => format!("rem.u32 {index}, {value}, {};", 96 / size + 1),
            (true, _) if array == "%own" => format!("and.b32 {index}, {value}, {};", 32 / size - 1),
            (false, _) if array == "%own" => {
                format!("and.b32 {index}, %block, {};", self.pick(&[0, 0, 1]))
            }
            (true, 0) => format!("and.b32 {index}, {value}, 7; add.s32 {index}, {index}, %t;"),
            (true, 1) => format!(
                "rem.u32 {index}, {value}, {};",
                self.pick(&[200, 1040 / size, 1040 / size])
            ),
            (true, _) => format!("and.b32 {index}, {value}, 127;"),
            (false, 0) => format!("xor.b32 {index}, %t, {};", self.pick(&[0, 0, 1, 5, 32])),
            (false, _) => format!(
                "mad.lo.s32 {index}, %x, {step}, {start}; mad.lo.s32 {index}, %y, {pitch}, {index};"
            ),
        };
        let widening = match self.rng.u8(..3) {
            0 => format!("mad.wide.u32 {address}, {index}, {size}, {array};"),
            1 => format!(
                "mul.wide.s32 {address}, {index}, {size}; add.s64 {address}, {array}, {address};"
            ),
            _ => format!(
                "cvt.s64.s32 {address}, {index}; shl.b64 {address}, {address}, {}; add.s64 {address}, {address}, {array};",
                u32::ilog2(size)
            ),
        };
        writeln!(self.text, "{making} {widening}").unwrap();
        Address {
            register: address,
            alignment: size,
            array,
        }
    }

    fn access(&mut self, address: Address) {
        let (size, is_writable) = (address.alignment, address.array != "%in");
        let (ty, value) = match (size, self.rng.bool()) {
            (1, _) => ("u8", self.variable()),
            (2, true) => ("v2.u8", "{%v0, %v3}".into()),
            (2, false) => ("s16", self.variable()),
            (4, _) => ("u32", self.variable()),
            (8, true) => ("v2.u32", "{%v2, %v1}".into()),
            (8, false) => ("u64", "%w0".into()),
            (_, true) => ("v4.u32", "{%v1, %v0, %v3, %v2}".into()),
            (_, false) => ("v2.u64", "{%w1, %w0}".into()),
        };
        let far = if address.array == "%own" { 4 } else { 16 };
        let place = format!(
            "[{}+{}]",
            address.register,
            size * self.pick(&[0, 0, 0, 1, 2, 3, far])
        );
        let line = match is_writable && self.rng.bool() {
            true => format!("st.{ty} {place}, {value};"),
            false => format!("ld.{ty} {value}, {place};"),
        };
        writeln!(self.text, "{line}").unwrap();
    }

    fn arithmetic(&mut self) {
        let ([to, a, b], [narrow, wide, test]) = ([(); 3].map(|()| self.variable()), self.names());
        let real = self.pick(&["add", "mul", "min", "div.rn"]);
        let line = match self.rng.u8(..6) {
            0 => format!("{real}.f32 {narrow}, {a}, {b}; fma.rn.f32 {to}, {narrow}, {a}, {to};"),
            1 => format!(
                "setp.lt.f32 {test}, {a}, {b}; neg.f32 {narrow}, {a}; selp.b32 {to}, {narrow}, {b}, {test};"
            ),
            2 => format!("mad.wide.u32 %w0, {a}, {b}, %w1; mov.b64 {{{narrow}, {to}}}, %w0;"),
            3 => format!("mov.b64 {wide}, {{{a}, {b}}}; xor.b64 %w1, %w0, {wide};"),
            _ => format!("mad.lo.s32 {to}, {to}, 31, {a};"),
        };
        writeln!(self.text, "{line} xor.b32 %r0, %r0, {to};").unwrap();
    }

    /// It may have a second side, and then both may end by storing to one place.
    fn branch(&mut self, depth: u32) {
        let ([_, _, test], label, value) = (self.names(), self.names, self.variable());
        let (a, b) = self.pick(&[
            (&*value, 1 << 30),
            (&*value, 1 << 30),
            ("%t", 32),
            ("%t", 45),
            ("%x", 1),
        ]);
        let (not, length) = (self.pick(&["", "!"]), self.pick(&[1, 2, 5]));
        writeln!(
            self.text,
            "setp.lt.u32 {test}, {a}, {b}; @{not}{test} bra ELSE{label};"
        )
        .unwrap();
        self.statements(length, depth + 1);
        if self.rng.bool() {
            return writeln!(self.text, "ELSE{label}:").unwrap();
        }
        let address = self.addresses[self.rng.usize(..self.addresses.len())].clone();
        let [first, second] = [(); 2].map(|()| match (address.array, address.alignment) {
            ("%in", _) => format!("mov.b32 %v0, {};", self.rng.u8(..)),
            (_, 8..) => format!("st.u64 [{}], %w{};", address.register, self.rng.u8(..2)),
            (_, size) => format!(
                "st.u{} [{}], {};",
                8 * size,
                address.register,
                self.variable()
            ),
        });
        writeln!(self.text, "{first} bra END{label}; ELSE{label}:").unwrap();
        self.statements(length - 1, depth + 1);
        writeln!(self.text, "{second}").unwrap();
        self.statements(length % 2, depth + 1);
        writeln!(self.text, "END{label}:").unwrap();
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            match self.rng.u8(..16) {
                0..7 => {
                    let address = self.addresses[self.rng.usize(..self.addresses.len())].clone();
                    self.access(address);
                }
                7 | 8 => {
                    let address = self.address(true);
                    (0..self.rng.u8(1..4)).for_each(|_| self.access(address.clone()));
                }
                9 | 10 if depth < 2 => self.branch(depth),
                _ => self.arithmetic(),
            }
        }
    }
}

fn random_body(seed: u64) -> String {
    let mut author = Author {
        rng: Rng::with_seed(seed),
        text: "mad.lo.s32 %r1, %block, 300, %t; mad.wide.u32 %d1, %r1, 16, %in; mov.u32 %r0, 0;
            ld.v4.u32 {%v0, %v1, %v2, %v3}, [%d1]; ld.v2.u64 {%w0, %w1}, [%d1+16]; mov.u32 %r1, 0;\n"
            .into(),
        names: 1,
        addresses: Vec::new(),
    };
    for start in [0, 32, 64] {
        let own = format!(
            "st.v4.u32 [%own+{start}], {{%v0, %v1, %v2, %t}}; st.v2.u64 [%own+{}], {{%w0, %w1}};",
            start + 16
        );
        author.text += &own;
    }
    author.text += "AGAIN:\n";
    if author.rng.bool() {
        // This keeps blocks from sharing a warp.
        author.text += "activemask.b32 %r399;\n";
    }
    author.addresses = (0..3).map(|_| author.address(false)).collect();
    author.statements(16, 0);
    author.text
        + "add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 3; @%p1 bra AGAIN;
        mad.wide.u32 %d1, %t, 32, %out; xor.b32 %v0, %v0, %r0;
        mov.u32 %r1, 0; SUM: ld.u32 %r0, [%own]; mad.lo.s32 %v0, %v0, 3, %r0; add.s64 %own, %own, 4;
        add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 24; @%p1 bra SUM;
        st.v4.u32 [%d1+7168], {%v0, %v1, %v2, %v3}; st.v2.u64 [%d1+7184], {%w0, %w1};"
}

#[test]
fn regions_change_nothing_that_random_accesses_do() {
    let shapes = [
        [64, 1],
        [32, 4],
        [16, 4],
        [4, 8],
        [8, 8],
        [10, 7],
        [7, 1],
        [33, 1],
        [20, 3],
        [48, 2],
        [1, 1],
        [24, 4],
    ];
    let (mut faulty, mut compiled, mut branching) = (0, 0, 0);
    for seed in 0..KERNELS {
        let [x, y] = shapes[seed as usize % shapes.len()];
        let (faults, regions) = compare(&random_body(seed), [x, y, 1], seed % 3 * 9);
        assert!(!faults.concat().contains("Unsupported"), "{faults:?}");
        faulty += u64::from(!faults.is_empty());
        compiled += regions.len() as u64;
        branching += u64::from(regions.iter().any(|it| it.contains("bra")));
    }
    assert!(
        (KERNELS / 20..KERNELS * 2 / 3).contains(&faulty),
        "{faulty}"
    );
    let fewest = match (has_arithmetic(), Vectors::widest().tier().is_some()) {
        (true, _) => 3 * KERNELS,
        (false, compiles) => u64::from(compiles) * KERNELS / 3,
    };
    assert!(compiled >= fewest, "{compiled}");
    assert!(!has_arithmetic() || branching > KERNELS / 8, "{branching}");
}

/// Checks that the longest region of a kernel has these opcodes, on a build and a processor that can.
fn assert_longest(body: &str, opcodes: &str) -> Vec<String> {
    let (faults, regions) = compare(body, [128, 1, 1], 1);
    let longest = regions.iter().max_by_key(|it| it.split(' ').count());
    assert!(
        !has_arithmetic() || longest.is_some_and(|it| it == opcodes),
        "{regions:#?}"
    );
    faults
}

const OWN_WORDS: &str =
    "mad.wide.u32 %d0, %t, 4, %in; mad.wide.u32 %d1, %t, 4, %out; ld.u32 %r0, [%d0];";

/// It fails if a new compiler makes a common function's stencil in a way that cannot be copied.
#[test]
fn all_common_arithmetic_can_be_in_a_region() {
    let narrow =
        "add.s32 mul.lo.s32 mul.hi.s32 div.s32 rem.u32 min.s32 max.u32 and.b32 shl.b32 shr.s32
        add.f32 mul.f32 div.rn.f32 min.f32 max.f32 copysign.f32";
    let unary =
        "not.b32 abs.s32 popc.b32 clz.b32 neg.f32 sqrt.rn.f32 rsqrt.approx.f32 ex2.approx.f32
        lg2.approx.f32 cvt.rzi.s32.f32 cvt.rn.f32.u32 cvt.rmi.f32.f32";
    // With AVX2 a wide division is too long to gain from a region.
    let wide = match Vectors::widest().tier() {
        Some(Tier::Avx512) => "add.s64 mul.lo.s64 mul.hi.u64 div.s64 rem.u64 xor.b64",
        _ => "add.s64 mul.lo.s64 mul.hi.u64 xor.b64",
    };
    let mut lines = Vec::from_iter(
        narrow
            .split_whitespace()
            .map(|it| format!("{it} %r1, %r1, %r0")),
    );
    lines.extend(unary.split_whitespace().map(|it| format!("{it} %r1, %r1")));
    lines.push("mul.wide.s32 %d2, %r1, %r0".into());
    lines.push("cvt.s64.s32 %d3, %r0".into());
    lines.extend(
        wide.split_whitespace()
            .map(|it| format!("{it} %d2, %d2, %d3")),
    );
    let rest = "cvt.rn.f64.s64 %d2, %d2; fma.rn.f64 %d2, %d2, %d2, %d2; setp.gt.f64 %p0, %d2, 0d4000000000000000;
        cvt.rn.f32.f64 %r1, %d2; setp.lt.s32 %p1, %r1, %r0; or.pred %p0, %p0, %p1;
        selp.b32 %r1, %r1, %r0, %p0; st.u32 [%d1], %r1";
    lines.extend(rest.split(';').map(|it| it.trim().into()));
    let opcodes = Vec::from_iter(lines.iter().filter_map(|it| it.split(' ').next()));
    let body = format!("{OWN_WORDS} ld.u32 %r1, [%d0+4]; {};", lines.join(";"));
    assert_longest(&body, &format!("ld.u32 ld.u32 {}", opcodes.join(" ")));
}

#[test]
fn a_region_ends_before_a_store_that_another_thread_could_see() {
    let body = format!(
        "{OWN_WORDS} st.u32 [%d1], %r0; ld.u32 %r1, [%d1]; not.b32 %r1, %r1; st.u32 [%d1+4], %r1;"
    );
    assert_longest(&body, "ld.u32 st.u32 ld.u32 not.b32");
}

#[test]
fn an_exchange_in_a_sort_is_one_region() {
    for (low, high) in [(0, 4), (0, 512)] {
        let body = format!(
            "{OWN_WORDS} mad.wide.u32 %d2, %t, {step}, %tile; st.u32 [%d2+{low}], %r0; not.b32 %r0, %r0; st.u32 [%d2+{high}], %r0;
            mov.u32 %r3, 0; AGAIN: bar.sync 0; ld.u32 %r0, [%d2+{low}]; ld.u32 %r1, [%d2+{high}]; shr.u32 %r2, %r0, %r3;
            and.b32 %r2, %r2, 1; setp.eq.u32 %p0, %r2, 0; @%p0 bra NEXT; st.u32 [%d2+{low}], %r1; st.u32 [%d2+{high}], %r0;
            NEXT: bar.sync 0; add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 40; @%p1 bra AGAIN; ld.u32 %r0, [%d2]; st.u32 [%d1], %r0;",
            step = if high == 4 { 8 } else { 4 }
        );
        assert_longest(
            &body,
            "ld.u32 ld.u32 shr.u32 and.b32 setp.eq.u32 bra st.u32 st.u32",
        );
    }
}

#[test]
fn neighbouring_words_are_moved_together_only_for_the_same_threads() {
    for sides in [
        "st.u32 [%d2], %r1; NEXT: st.u32 [%d2+4], %r0;",
        "st.u32 [%d2], %r1; bra END; NEXT: st.u32 [%d2], %r0; st.u32 [%d2+4], %r1; END:",
        "ld.u32 %r1, [%d3]; NEXT: ld.u32 %r0, [%d3+4];",
    ] {
        let body = format!(
            "{OWN_WORDS} mad.wide.u32 %d2, %t, 8, %tile; mov.u32 %r3, 0; mov.u32 %r4, 0;
            AGAIN: and.b32 %r1, %r0, 4095; mad.wide.u32 %d3, %r1, 4, %in; mad.lo.s32 %r0, %r0, 69069, %r1;
            setp.lt.s32 %p0, %r0, 0; @%p0 bra NEXT; {sides} bar.sync 0;
            ld.v2.u32 {{%r5, %r6}}, [%d2]; mad.lo.s32 %r4, %r5, %r1, %r4; mad.lo.s32 %r4, %r6, 3, %r4; xor.b32 %r4, %r4, %r0; bar.sync 0;
            add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 9; @%p1 bra AGAIN; st.u32 [%d1], %r4;"
        );
        let (faults, regions) = compare(&body, [128, 1, 1], 30);
        assert_eq!(faults, [""; 0]);
        assert!(
            !has_arithmetic() || regions.concat().contains("bra"),
            "{regions:#?}"
        );
    }
}

#[test]
fn a_count_in_a_local_array_is_made_once_even_if_a_later_index_is_bad() {
    // The second index is out of bounds for one thread, in the last turn.
    let body = format!(
        "{OWN_WORDS} st.v4.u32 [%own], {{%t, %t, %t, %t}}; mov.u32 %r3, 0; setp.eq.u32 %p2, %t, 99; selp.b32 %r4, 0x3c, 0, %p2;
        AGAIN: div.u32 %r5, %r3, 29; shr.u32 %r1, %r0, %r3; and.b32 %r1, %r1, 3; mad.wide.u32 %d2, %r1, 4, %own;
        ld.u32 %r2, [%d2]; add.s32 %r2, %r2, 1; st.u32 [%d2], %r2;
        mul.lo.s32 %r1, %r5, %r4; mad.wide.u32 %d3, %r1, 4, %d2; ld.u32 %r2, [%d3]; st.u32 [%d1], %r2;
        add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 30; @%p1 bra AGAIN;"
    );
    let (faults, regions) = compare(&body, [128, 1, 1], 1);
    assert_eq!(faults.len(), 2, "one for each launch");
    assert!(
        !has_arithmetic()
            || regions
                .iter()
                .any(|it| it.contains("ld.u32 add.s32 st.u32")),
        "{regions:#?}"
    );
}

#[test]
fn no_store_is_made_once_an_observer_has_heard_enough() {
    struct Impatient(u32);
    impl Observer for Impatient {
        fn wants_values(&self, _: u64) -> Values {
            Values::None
        }
        fn before_store(&mut self, _: At, _: &Access) {
            self.0 += 1;
        }
        fn has_heard_enough(&self) -> bool {
            self.0 > 4
        }
    }
    let machine = Machine::with(
        &[module(&format!("{OWN_WORDS} st.u32 [%d1], %r0;"))],
        eager(),
    );
    let [input, out] = [INPUT_BYTES, BLOCKS * AREA].map(|it| machine.allocate(it.into()));
    (machine.memory.span(input, INPUT_BYTES.into()).unwrap()).fill(7);
    machine.launch("k", [BLOCKS, 64], &[input, out], |it| {
        it.run_observed(&mut [Impatient(0)])
    });
    let firsts = (0..BLOCKS).map(|it| machine.read(out + u64::from(it * AREA), 1)[0]);
    assert_eq!(Vec::from_iter(firsts), [7, 7, 7, 7, 0, 0]);
}

#[test]
fn a_bad_index_in_a_late_warp_is_found_and_the_other_threads_finish() {
    for bad in ["-1", "8192", "0x40000000"] {
        let body = format!(
            "mad.lo.s32 %r2, %block, 128, %t; setp.eq.u32 %p0, %r2, 700; selp.b32 %r2, {bad}, 0, %p0; mov.u32 %r3, 0;
            AGAIN: {OWN_WORDS} and.b32 %r0, %r0, 4095; setp.eq.u32 %p1, %r3, 2; selp.b32 %r4, %r2, 0, %p1;
            or.b32 %r0, %r0, %r4; mad.wide.s32 %d2, %r0, 4, %in; ld.u32 %r1, [%d2]; st.u32 [%d1], %r1;
            add.s32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3; @%p1 bra AGAIN;"
        );
        let faults = assert_longest(&body, "ld.u32 and.b32 or.b32 mad.wide.s32 ld.u32 st.u32");
        assert_eq!(faults.len(), 2, "one for each launch");
    }
}

#[test]
fn a_lane_that_points_outside_a_shared_array_faults_only_once_it_is_active() {
    for (first_active, faults) in [("2", 0), ("%r3", 2)] {
        // The first load is good for every lane, and the second for all but two.
        let body = format!(
            "mad.wide.u32 %d0, %t, 4, %tile; mad.wide.u32 %d1, %t, 4, %out; st.u32 [%d0], %t; mov.u32 %r3, 4;
            AGAIN: setp.lt.u32 %p0, %t, {first_active}; @%p0 bra NEXT;
            ld.u32 %r0, [%d0]; ld.u32 %r1, [%d0+-8]; add.s32 %r0, %r0, %r1; st.u32 [%d1], %r0;
            NEXT: sub.s32 %r3, %r3, 1; setp.gt.s32 %p1, %r3, 0; @%p1 bra AGAIN;"
        );
        let found = assert_longest(&body, "ld.u32 ld.u32 add.s32 st.u32");
        assert_eq!(found.len(), faults, "{found:?}");
    }
}

/// Each thread loads some neighbouring words and stores them in another order, as with a structure.
fn fields_body(rng: &mut Rng, guard: &str) -> String {
    let (size, ty, register) = rng
        .choice([
            (1, "u8", "%r"),
            (2, "u16", "%r"),
            (4, "u32", "%r"),
            (8, "u64", "%d"),
        ])
        .unwrap();
    let count = rng.usize(2..=5);
    let [from, to] = [(); 2].map(|()| size * rng.choice([count, count, count + 1, 17]).unwrap());
    let [mut loads, mut stores] = [(); 2].map(|()| Vec::from_iter(0..count));
    rng.shuffle(&mut loads);
    rng.shuffle(&mut stores);
    // In the later blocks the input is the output, which the plan did not foresee.
    let mut body = format!(
        "setp.lt.u32 %p0, %block, 4; selp.b64 %d0, %in, %out, %p0; mad.wide.u32 %d0, %t, {from}, %d0;
        mad.wide.u32 %d1, %t, {to}, %out; mad.wide.u32 %d2, %t, 4, %in; ld.u32 %r0, [%d2];
        st.u8 [%d1], %r0; st.u8 [%d1+{size}], %t; bar.red.or.pred %p2, 0, %p0; {guard}\n"
    );
    for (number, (load, store)) in (10..).zip(loads.iter().zip(&stores)) {
        let (load, store) = (load * size, store * size);
        writeln!(
            body,
            "ld.{ty} {register}{number}, [%d0+{load}]; st.{ty} [%d1+{store}], {register}{number};"
        )
        .unwrap();
    }
    body + "END: ret;"
}

#[test]
fn neighbouring_words_are_moved_as_if_one_by_one() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..KERNELS / 2 {
        let guard = rng
            .choice(["", "", "setp.lt.s32 %p1, %r0, 0; @%p1 bra END;"])
            .unwrap();
        let threads = rng.choice([32, 64, 96, 50]).unwrap();
        let (faults, regions) = compare(&fields_body(&mut rng, guard), [threads, 1, 1], 0);
        assert_eq!(faults, [""; 0], "{regions:?}");
    }
}

#[test]
fn structures_that_pass_the_caches_by_arrive_whole() {
    const THREADS: u32 = 4096;
    let body = "mad.lo.s32 %r0, %block, 256, %t; ld.param.u64 %out, [out]; mad.wide.u32 %d0, %r0, 12, %out;
        mad.wide.u32 %d1, %r0, 4, %in; ld.u32 %r1, [%d1]; st.u32 [%d0+8], %r1; st.u32 [%d0], %r0; st.u32 [%d0+4], %t;";
    let machine = Machine::with(&[module(body)], eager());
    let [input, out] = [u64::from(4 * THREADS), 16 << 20].map(|it| machine.allocate(it));
    machine
        .memory
        .span(input, u64::from(4 * THREADS))
        .unwrap()
        .fill(7);
    // Lines are whole only at the first.
    for start in [out, out + (1 << 20) + 4] {
        assert_eq!(
            machine
                .run("k", [THREADS / 256, 256], &[input, start])
                .len(),
            0
        );
        let words = (0..THREADS)
            .flat_map(|it| [it, it % 256, 0x0707_0707])
            .chain([0]);
        assert!(
            words
                .flat_map(u32::to_le_bytes)
                .eq(machine.read(start, 12 * THREADS as usize + 4))
        );
    }
}

#[test]
fn structures_in_rows_that_start_within_a_line_arrive_whole() {
    // Each half starts a line and each row fills a vector, but the second row is not aligned.
    for (vectors, width) in Vectors::available().into_iter().zip([4, 4, 8]) {
        let body = format!(
            "ld.param.u64 %out, [out]; mad.wide.u32 %d0, %y, {}, %out; mad.wide.u32 %d0, %x, 8, %d0;
            mad.wide.u32 %d0, %block, 768, %d0; st.u32 [%d0], %t; st.u32 [%d0+4], %block;",
            12 * width
        );
        let machine = Machine::with(&[module(&body)], Options { vectors, ..eager() });
        let (out, block) = (machine.allocate(16 << 20), [width, 64 / width, 1]);
        let faults = machine.launch("k", [BLOCKS, 0], &[0, out], |it| {
            Launch { block, ..it }.run(1)
        });
        assert_eq!(faults.len(), 0);
        let word = |it: u32| match (it % 192 / (3 * width), it % (3 * width)) {
            (_, place) if place >= 2 * width => 0,
            (row, place) if place % 2 == 0 => row * width + place / 2,
            _ => it / 192,
        };
        let bytes = (0..BLOCKS * 192).map(word).flat_map(u32::to_le_bytes);
        assert!(bytes.eq(machine.read(out, 768 * BLOCKS as usize)));
    }
}
