//! Seeded kernels that are mostly accesses and branches.

use std::fmt::Write;

use fastrand::Rng;
use warpdeck::emulator::simd::Vectors;

use super::{KERNELS, compare, has_arithmetic};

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
