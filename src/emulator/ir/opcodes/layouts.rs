//! The matrices of a tensor-core instruction, as tables of who holds what.

use super::fragment::{Fragment, Lines, Role, Shape};
use crate::emulator::ptx::Type;
use crate::emulator::simd::LANES;

/// `wmma` gives an operand of halves this many registers, whatever its shape.
const WMMA_HALF_REGISTERS: u32 = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MatrixLayout {
    /// Its letter in `D = A × B + C`, or its number among those that `ldmatrix` moves.
    pub name: String,
    pub type_name: &'static str,
    pub rows: usize,
    pub columns: usize,
    /// By rows.
    holders: Vec<Holder>,
    pub per_register: u32,
    /// How often a lane's registers hold each of its elements.
    pub copies: u32,
    /// For `ldmatrix` and `stmatrix`: the lane that gives the first row's address.
    pub first_address: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Holder {
    pub lane: u32,
    pub register: u32,
    /// Its index among the lane's.
    pub element: u32,
}

impl MatrixLayout {
    /// Whether a word of PTX is the name of a tensor-core instruction.
    pub fn is_instruction(word: &str) -> bool {
        let opcode = word.split_once('.').map(|it| it.0);
        matches!(opcode, Some("wmma" | "mma" | "ldmatrix" | "stmatrix"))
            || word.starts_with("wgmma.mma")
    }

    /// None if the emulator has no table for it.
    pub fn of_instruction(name: &str) -> Option<Vec<Self>> {
        let words = Vec::from_iter(name.split('.'));
        let has = |word| words.contains(&word);
        if has("ldmatrix") || has("stmatrix") {
            let count = [1, 2, 4]
                .into_iter()
                .zip(["x1", "x2", "x4"])
                .find(|it| has(it.1))?
                .0;
            let fragment = Fragment::of_moved(if has("trans") {
                Lines::Columns
            } else {
                Lines::Rows
            });
            let matrices = (0..count).map(|index| Self::moved(fragment, index));
            return (has("m8n8") && has("b16")).then(|| matrices.collect());
        }
        let shape: Shape = words.iter().find_map(|it| it.parse().ok())?;
        let types = Vec::from_iter(words.iter().filter_map(|it| it.parse::<Type>().ok()));
        let operands = match types[..] {
            _ if has("wgmma") || words.iter().any(|it| it.starts_with("sp")) => return None,
            [ty] => vec![(*words.iter().find(|it| it.parse::<Role>().is_ok())?, ty)],
            [d, c] if has("wmma") && d != Type::S32 => {
                vec![("a", Type::F16), ("b", Type::F16), ("c", c), ("d", d)]
            }
            [d, a, b, c] => vec![("a", a), ("b", b), ("c", c), ("d", d)],
            _ => return None,
        };
        let matrix = |(name, ty): (&str, Type)| {
            let role = name.parse().ok()?;
            let fragment = Fragment::new(role, shape, ty)?;
            let repeats = has("wmma") && ty == Type::F16 && role != Role::Sum;
            Some(Self {
                copies: if repeats {
                    WMMA_HALF_REGISTERS / fragment.registers() as u32
                } else {
                    1
                },
                ..Self::of(name.to_uppercase(), fragment)
            })
        };
        operands.into_iter().map(matrix).collect()
    }

    fn of(name: String, fragment: Fragment) -> Self {
        let ([rows, columns], per_register) = (
            fragment.size.map(|it| it as usize),
            Fragment::per_register(fragment.ty),
        );
        let mut holders = vec![Holder::default(); rows * columns];
        for index in 0..holders.len() as u32 {
            let (lane, element) = (index % LANES as u32, index / LANES as u32);
            let [row, column] = fragment.place(lane, element).map(|it| it as usize);
            holders[row * columns + column] = Holder {
                lane,
                register: element / per_register,
                element,
            };
        }
        Self {
            name,
            type_name: match fragment.ty {
                Type::F16 => "half",
                Type::Bf16 => "bfloat16",
                Type::Tf32 => "tf32",
                Type::F32 => "float",
                Type::F64 => "double",
                Type::S8 => "int8",
                Type::U8 => "uint8",
                _ => "int",
            },
            rows,
            columns,
            holders,
            per_register,
            copies: 1,
            first_address: None,
        }
    }

    fn moved(fragment: Fragment, index: u32) -> Self {
        let mut matrix = Self::of(format!("M{index}"), fragment);
        matrix.holders.iter_mut().for_each(|it| it.register = index);
        Self {
            type_name: "16-bit",
            first_address: Some(8 * index as usize),
            ..matrix
        }
    }

    pub fn holder(&self, [row, column]: [usize; 2]) -> Holder {
        self.holders[row * self.columns + column]
    }

    /// The elements that each lane has.
    pub fn share(&self) -> u32 {
        (self.holders.len() / LANES) as u32
    }

    /// The row and the column of a lane's element.
    pub fn place_of(&self, lane: u32, element: u32) -> [usize; 2] {
        let wanted = (lane % LANES as u32, element % self.share());
        let index = self
            .holders
            .iter()
            .position(|it| (it.lane, it.element) == wanted);
        index.map_or([0; 2], |it| [it / self.columns, it % self.columns])
    }
}
