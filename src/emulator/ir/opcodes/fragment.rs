//! Which lane of a warp holds which element of a tensor core's matrix.
//!
//! A matrix is cut into tiles of eight lines. Four lanes share a line, and each has a few elements of it.

use std::str::FromStr;

use crate::emulator::ptx::Type;

/// `m16n8k16` and its kin.
#[derive(Clone, Copy)]
pub struct Shape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
}

impl FromStr for Shape {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (m, rest) = text
            .strip_prefix('m')
            .and_then(|it| it.split_once('n'))
            .ok_or(())?;
        let (n, k) = rest.split_once('k').ok_or(())?;
        let size = |it: &str| {
            it.parse()
                .ok()
                .filter(|it| [4, 8, 16, 32].contains(it))
                .ok_or(())
        };
        Ok(Self {
            m: size(m)?,
            n: size(n)?,
            k: size(k)?,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    A,
    B,
    #[strum(serialize = "c", serialize = "d")]
    Sum,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum Lines {
    #[strum(serialize = "row")]
    Rows,
    #[strum(serialize = "col")]
    Columns,
}

#[derive(Clone, Copy)]
pub struct Fragment {
    pub ty: Type,
    /// Its rows and columns.
    pub size: [u32; 2],
    pub lines: Lines,
    /// The elements that a lane has side by side.
    run: u32,
    /// How many tiles lie one after another across the lines, before the next along them.
    stack: u32,
}

impl Fragment {
    /// None for a type or a shape that the hardware does not have.
    pub fn new(role: Role, Shape { m, n, k }: Shape, ty: Type) -> Option<Self> {
        use Type::{Bf16, F16, F32, F64, S8, S32, Tf32, U8};
        // A product that is wider than it is high is made as its transpose.
        let (high, low) = if n > m { (1, 2) } else { (2, 1) };
        let (size, lines, run, stack) = match (role, ty) {
            (Role::A, F16 | Bf16 | Tf32 | F64 | S8 | U8) => {
                ([m, k], Lines::Rows, Self::per_register(ty), high)
            }
            (Role::B, F16 | Bf16 | Tf32 | F64 | S8 | U8) => {
                ([k, n], Lines::Columns, Self::per_register(ty), low)
            }
            (Role::Sum, F16 | F32 | F64 | S32) => (
                [m, n],
                if n > m { Lines::Columns } else { Lines::Rows },
                2,
                2,
            ),
            _ => return None,
        };
        let fragment = Self {
            ty,
            size,
            lines,
            run,
            stack,
        };
        fragment
            .tiles()
            .iter()
            .all(|&it| it > 0)
            .then_some(fragment)
    }

    /// One of the matrices that `ldmatrix` and `stmatrix` move. With `.trans` its lines are columns.
    pub fn of_moved(lines: Lines) -> Self {
        Self {
            ty: Type::F16,
            size: [8, 8],
            lines,
            run: 2,
            stack: 1,
        }
    }

    pub fn per_register(ty: Type) -> u32 {
        (32 / ty.bits()).max(1)
    }

    /// A row and a column as a line and a place along it, or the reverse.
    pub fn by_lines<T>([a, b]: [T; 2], lines: Lines) -> [T; 2] {
        if lines == Lines::Rows { [a, b] } else { [b, a] }
    }

    /// Across the lines, and along them.
    fn tiles(&self) -> [u32; 2] {
        let [lines, length] = Self::by_lines(self.size, self.lines);
        [lines / 8, length / (4 * self.run)]
    }

    /// The registers that hold each element once. `wmma` may have more, which repeat them.
    pub fn registers(&self) -> usize {
        (self.size[0] * self.size[1] / 32 / Self::per_register(self.ty)) as usize
    }

    /// The row and the column of a lane's element.
    #[inline(always)]
    pub fn place(&self, lane: u32, element: u32) -> [u32; 2] {
        let ([across, along], run) = (self.tiles(), self.run);
        let (tile, stack) = (element / run % (across * along), self.stack.min(across));
        let line = lane / 4 + 8 * (tile % stack + tile / stack / along * stack);
        let place = (lane % 4 + 4 * (tile / stack % along)) * run + element % run;
        Self::by_lines([line, place], self.lines)
    }
}
