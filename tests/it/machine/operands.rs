//! Seeded operands for the differential test: edge values first, then awkward random ones.

/// SplitMix64. The recording depends on every value, so this cannot be a crate's, which may change.
pub fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Float {
    exponent: u32,
    fraction: u32,
}

impl Float {
    const SINGLE: Self = Self {
        exponent: 8,
        fraction: 23,
    };

    pub fn bits(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    fn power_of_two(self, power: i64) -> u64 {
        let field = (power + (1 << (self.exponent - 1)) - 1).max(0) as u64;
        (field << self.fraction).min(self.infinity())
    }

    /// Each edge comes with both signs.
    fn edge(self, index: usize) -> Option<u64> {
        let (one, unit, infinity) = (self.power_of_two(0), 1 << self.fraction, self.infinity());
        let common = [
            0,
            one,
            infinity,
            infinity + unit / 2,
            1,
            unit - 1,
            unit,
            infinity - 1,
            one - 1,
            one + 1,
            one - unit,
            one + unit + unit / 4,
        ];
        let limits = [
            7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64, 127, 128, -14, -24, -25, -126, -149,
        ];
        let limits = limits.map(|power| self.power_of_two(power)).into_iter();
        let mut edges = common
            .into_iter()
            .chain(limits.flat_map(|limit| [limit, limit.saturating_sub(1)]));
        Some(edges.nth(index / 2)? | ((index as u64 % 2) * self.sign()))
    }

    fn random(self, seed: u64, previous: u64) -> u64 {
        let (bits, choice) = (mix(seed), seed >> 8);
        let fraction = bits & ((1 << self.fraction) - 1);
        // Few digits make ties, and a neighbour of the last operand makes cancellation.
        let short = fraction & u64::MAX << ((choice >> 16) % u64::from(self.fraction));
        let magnitude = match seed % 8 {
            0 => bits,
            1 => self.edge(choice as usize % 24).unwrap(),
            2 => previous.wrapping_add(choice % 5).wrapping_sub(2),
            3 => (choice % 3) << self.fraction | fraction,
            4 => self.power_of_two(choice as i64 % 66) | short,
            5 => self.power_of_two(choice as i64 % 40 - 28) | short,
            _ => self.power_of_two(choice as i64 % 8 - 3) | fraction,
        };
        magnitude & (self.sign() - 1) | bits & self.sign()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Integer(u32),
    Float(Float),
    Pair(Float),
    Predicate,
    /// Predicates that often agree across a warp or a block.
    Runs,
    /// A shift: mostly near a word's width, and sometimes anything.
    Amount,
    /// An integer from the first bound up to the second.
    Between(i64, i64),
    /// An `f32` between -pi and pi.
    Angle,
}

impl Kind {
    pub fn named(name: &str) -> Self {
        let float = |exponent, fraction| Float { exponent, fraction };
        match name {
            "f16" => Self::Float(float(5, 10)),
            "bf16" => Self::Float(float(8, 7)),
            "f32" => Self::Float(Float::SINGLE),
            "f64" => Self::Float(float(11, 52)),
            "f16x2" => Self::Pair(float(5, 10)),
            "bf16x2" => Self::Pair(float(8, 7)),
            "pred" => Self::Predicate,
            "runs" => Self::Runs,
            "amount" => Self::Amount,
            "lane" => Self::Between(0, 32),
            "byte" => Self::Between(0, 72),
            "step" => Self::Between(-12, 13),
            "angle" => Self::Angle,
            _ => Self::Integer(name[1..].parse().expect(name)),
        }
    }

    /// The size of its register. None is a predicate.
    pub fn register_bits(self) -> Option<u32> {
        match self {
            Self::Predicate | Self::Runs => None,
            Self::Integer(bits) => Some(bits.max(16)),
            Self::Float(float) => Some(float.bits()),
            _ => Some(32),
        }
    }

    pub fn edge(self, index: usize) -> Option<u64> {
        match self {
            Self::Integer(bits) => {
                let top = 1u64 << (bits - 1);
                let edges = [
                    0,
                    1,
                    2,
                    3,
                    top - 1,
                    top,
                    top + 1,
                    127,
                    128,
                    255,
                    0x7fff,
                    0x8000,
                    0xffff,
                    0x80_0000,
                    0x100_0001,
                    0x7fff_ffff,
                    0x8000_0000,
                    0xffff_ffff,
                    (1 << 53) + 1,
                ];
                edges
                    .get(index / 2)
                    .map(|&edge| if index.is_multiple_of(2) { edge } else { !edge })
            }
            Self::Float(float) => float.edge(index),
            Self::Pair(float) => Some(float.edge(index)? | float.edge(index ^ 3)? << 16),
            Self::Amount => [
                0,
                1,
                15,
                16,
                17,
                31,
                32,
                33,
                63,
                64,
                65,
                255,
                256,
                1 << 31,
                u64::MAX,
            ]
            .get(index)
            .copied(),
            Self::Angle => Float::SINGLE.edge(index).filter(|_| index < 14),
            Self::Predicate | Self::Runs | Self::Between(..) => None,
        }
    }

    pub fn random(self, thread: usize, seed: u64, previous: u64) -> u64 {
        let bits = mix(seed);
        match self {
            Self::Integer(width) => match seed % 8 {
                0 => self.edge(bits as usize % 38).unwrap(),
                1 => previous,
                2 | 3 => (bits as i64 >> (64 - width + (seed >> 8) as u32 % width)) as u64,
                _ => bits,
            },
            Self::Float(float) => float.random(seed, previous),
            Self::Pair(float) => {
                float.random(seed, previous) | float.random(bits, previous >> 16) << 16
            }
            Self::Predicate => bits & 1,
            Self::Runs => [
                0,
                1,
                thread as u64 / 16 % 2,
                u64::from(!bits.is_multiple_of(24)),
            ][thread / 64 % 4],
            Self::Amount => bits % 70,
            Self::Between(low, high) => (low + (bits % (high - low) as u64) as i64) as u64,
            Self::Angle => (bits as i32 as f32 / i32::MAX as f32 * std::f32::consts::PI)
                .to_bits()
                .into(),
        }
    }
}
