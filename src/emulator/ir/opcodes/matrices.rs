//! What a warp does with the matrices that its lanes hold between them.

use half::{bf16, f16};

use super::fragment::{Fragment, Shape};
use crate::emulator::ir::{AccessKind, Holding, WarpFunction};
use crate::emulator::ptx::Type;
use crate::emulator::simd::{LANES, by_lane};

/// A fragment, with the index in a matrix by rows of each lane's each element.
pub struct Held {
    ty: Type,
    pub registers: usize,
    places: Vec<[u16; LANES]>,
}

impl Held {
    pub fn of(fragment: Fragment) -> Self {
        let index = |[row, column]: [u32; 2]| (row * fragment.size[1] + column) as u16;
        let each = |element| by_lane(|lane| index(fragment.place(lane as u32, element)));
        Self {
            ty: fragment.ty,
            registers: fragment.registers(),
            places: (0..fragment.size[0] * fragment.size[1] / LANES as u32)
                .map(each)
                .collect(),
        }
    }

    /// Each element's places, its register, and its lowest bit there.
    fn elements(&self) -> impl Iterator<Item = (&[u16; LANES], usize, u32)> {
        let packed = Fragment::per_register(self.ty);
        (0..)
            .zip(&self.places)
            .map(move |(it, places)| (places, (it / packed) as usize, it % packed * self.ty.bits()))
    }

    /// Each element's index in the matrix, and who holds it.
    fn holdings(&self) -> impl Iterator<Item = (usize, Holding)> {
        self.elements().flat_map(|(places, register, _)| {
            (0..LANES).map(move |lane| (places[lane].into(), (register, lane)))
        })
    }

    /// A double holds a value of any of the types exactly.
    fn read(&self, registers: &[[u64; LANES]]) -> Vec<f64> {
        let mut matrix = vec![0.0; self.places.len() * LANES];
        for (places, register, shift) in self.elements() {
            for (&place, bits) in places.iter().zip(registers[register].map(|it| it >> shift)) {
                matrix[usize::from(place)] = match self.ty {
                    Type::F16 => f16::from_bits(bits as u16).into(),
                    Type::Bf16 => bf16::from_bits(bits as u16).into(),
                    Type::Tf32 => f32::from_bits(bits as u32 & !0x1fff).into(),
                    Type::F32 => f32::from_bits(bits as u32).into(),
                    Type::F64 => f64::from_bits(bits),
                    whole => whole.value(bits) as f64,
                };
            }
        }
        matrix
    }

    fn write(&self, matrix: &[f64], saturates: bool, registers: &mut [[u64; LANES]]) {
        registers.fill([0; LANES]);
        for (places, register, shift) in self.elements() {
            for (&place, word) in places.iter().zip(&mut registers[register]) {
                let value = matrix[usize::from(place)];
                let bits = match self.ty {
                    Type::F16 => f16::from_f64(value).to_bits().into(),
                    Type::F32 => (value as f32).to_bits().into(),
                    Type::F64 => value.to_bits(),
                    _ if saturates => (value as i32).cast_unsigned().into(),
                    _ => (value as i64 as u32).into(),
                };
                *word |= bits << shift;
            }
        }
    }
}

/// `D = A * B + C`. The hardware's sums are wider than their type too, and are rounded once.
pub struct Product {
    /// D, A, B and C.
    pub held: Vec<Held>,
    pub shape: Shape,
    pub saturates: bool,
}

impl WarpFunction for Product {
    fn run(&self, inputs: &[[u64; LANES]], results: &mut [[u64; LANES]]) {
        let (held, n, k) = (&self.held, self.shape.n as usize, self.shape.k as usize);
        let (a, rest) = inputs.split_at(held[1].registers);
        let (b, c) = rest.split_at(held[2].registers);
        let (a, b, mut sums) = (held[1].read(a), held[2].read(b), held[3].read(c));
        for (sums, a) in sums.chunks_mut(n).zip(a.chunks(k)) {
            for (a, b) in a.iter().zip(b.chunks(n)) {
                let pairs = sums.iter_mut().zip(b);
                match held[0].ty {
                    Type::F64 => pairs.for_each(|(sum, b)| *sum = a.mul_add(*b, *sum)),
                    // The narrower types' products are exact.
                    _ => pairs.for_each(|(sum, b)| *sum += a * b),
                }
            }
        }
        held[0].write(&sums, self.saturates, results);
    }

    fn sources(&self, result: Holding) -> Vec<Holding> {
        let (held, n, k) = (&self.held, self.shape.n as usize, self.shape.k as usize);
        let (mut found, b) = (Vec::new(), held[1].registers);
        for (place, _) in held[0].holdings().filter(|it| it.1 == result) {
            let mut add = |operand: &Held, first: usize, is_used: &dyn Fn(usize) -> bool| {
                let used = operand.holdings().filter(|it| is_used(it.0));
                found.extend(used.map(|(_, (register, lane))| (first + register, lane)));
            };
            add(&held[3], b + held[2].registers, &|it| it == place);
            add(&held[1], 0, &|it| it / k == place / n);
            add(&held[2], b, &|it| it % n == place % n);
        }
        found
    }
}

/// Deals the lines that `ldmatrix` has loaded out to the lanes, or gathers those for `stmatrix`.
pub struct Deal {
    pub fragment: Fragment,
    /// How many matrices of 8 × 8.
    pub count: usize,
    pub kind: AccessKind,
}

impl Deal {
    /// Where each element comes from and goes to, and in which half of the register.
    fn moves(&self) -> impl Iterator<Item = [(Holding, usize); 2]> {
        (0..64 * self.count).map(|index| {
            let (matrix, lane, half) = (index / 64, index / 2 % LANES, index % 2);
            let place = self.fragment.place(lane as u32, half as u32);
            let [row, column] = place.map(|it| it as usize);
            let in_lines = ((column / 2, 8 * matrix + row), column % 2);
            match self.kind {
                AccessKind::Load => [in_lines, ((matrix, lane), half)],
                _ => [((matrix, lane), half), in_lines],
            }
        })
    }
}

impl WarpFunction for Deal {
    fn run(&self, inputs: &[[u64; LANES]], results: &mut [[u64; LANES]]) {
        results.fill([0; LANES]);
        for [(from, source), (to, target)] in self.moves() {
            results[to.0][to.1] |=
                (inputs[from.0][from.1] >> (16 * source) & 0xffff) << (16 * target);
        }
    }

    fn sources(&self, result: Holding) -> Vec<Holding> {
        let moves = self.moves().filter(|[_, to]| to.0 == result);
        moves.map(|[from, _]| from.0).collect()
    }
}

/// Of an 8 × 8 matrix, whose elements the lanes hold in pairs, row after row.
pub struct Transpose;

impl Transpose {
    /// The two elements that a lane gets, each counted along the rows.
    fn origins(lane: usize) -> [usize; 2] {
        [2 * lane, 2 * lane + 1].map(|it| it % 8 * 8 + it / 8)
    }
}

impl WarpFunction for Transpose {
    fn run(&self, inputs: &[[u64; LANES]], results: &mut [[u64; LANES]]) {
        results[0] = by_lane(|lane| {
            let [low, high] =
                Self::origins(lane).map(|it| inputs[0][it / 2] >> (it % 2 * 16) & 0xffff);
            low | high << 16
        });
    }

    fn sources(&self, (_, lane): Holding) -> Vec<Holding> {
        Self::origins(lane).map(|it| (0, it / 2)).into()
    }
}
