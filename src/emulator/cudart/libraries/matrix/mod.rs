//! A buffer seen as a matrix: whole, a band, a triangle, packed, mirrored or transposed.

mod bytes;

use std::ops::Range;

use super::choice;
use super::number::{Complex, DataType};
use crate::emulator::cudart::error::Failure;

/// More diagonals than any matrix has.
const ALL: usize = usize::MAX / 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symmetry {
    Symmetric,
    Hermitian,
}

/// `cublasOperation_t`, and cuSPARSE's too.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Op(pub u32);

impl Op {
    pub const NONE: Self = Self(0);
    pub const TRANSPOSE: Self = Self(1);

    pub fn apply(self, matrix: Matrix) -> Result<Matrix, Failure> {
        let all = [
            matrix,
            matrix.transposed(),
            matrix.adjoint(Symmetry::Hermitian),
        ];
        choice("operation", self.0, &all)
    }

    /// The size as stored of what has this size after the operation.
    pub fn undo(self, [rows, columns]: [usize; 2]) -> [usize; 2] {
        if self.0 == 0 {
            [rows, columns]
        } else {
            [columns, rows]
        }
    }
}

/// `cublasFillMode_t`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Fill(pub u32);

impl Fill {
    pub const LOWER: Self = Self(0);
    pub const UPPER: Self = Self(1);

    /// The diagonals below and above of a triangle that has so many beside the main one.
    fn widths(self, count: usize) -> Result<[usize; 2], Failure> {
        choice("fill mode", self.0, &[[count, 0], [0, count]])
    }
}

/// `cublasDiagType_t`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Diagonal(pub u32);

impl Diagonal {
    pub const UNIT: Self = Self(1);
}

/// `cublasSideMode_t`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Side(u32);

impl Side {
    pub fn pick<T: Copy>(self, left: T, right: T) -> Result<T, Failure> {
        choice("side", self.0, &[left, right])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    /// With the leading dimension.
    Columns(i64),
    Band(i64),
    Packed,
    /// One column, with its increment.
    Vector(i64),
}

#[derive(Clone, Copy)]
pub struct Matrix {
    pub ty: DataType,
    /// Null until it is bound.
    start: *mut u8,
    storage: Storage,
    /// Its rows and columns as stored, and its stored diagonals below and above the main one.
    stored: [usize; 2],
    widths: [usize; 2],
    /// How what is not stored follows from what is. Otherwise it is zero.
    mirror: Option<Symmetry>,
    has_unit_diagonal: bool,
    is_transposed: bool,
    is_conjugated: bool,
}

// SAFETY: the task that bound it keeps its bytes alive.
unsafe impl Send for Matrix {}
// SAFETY: as above.
unsafe impl Sync for Matrix {}

impl Matrix {
    pub fn new(ty: DataType, stored: [usize; 2], leading: impl Into<i64>) -> Self {
        Self {
            ty,
            start: std::ptr::null_mut(),
            storage: Storage::Columns(leading.into()),
            stored,
            widths: [ALL; 2],
            mirror: None,
            has_unit_diagonal: false,
            is_transposed: false,
            is_conjugated: false,
        }
    }

    /// One that has this size once the operation is applied.
    pub fn after(op: Op, ty: DataType, size: [usize; 2], leading: i32) -> Result<Self, Failure> {
        op.apply(Self::new(ty, op.undo(size), leading))
    }

    pub fn vector(ty: DataType, count: usize, increment: i32) -> Self {
        let storage = Storage::Vector(increment.into());
        Self {
            storage,
            ..Self::new(ty, [count, 1], 0)
        }
    }

    pub fn band(ty: DataType, stored: [usize; 2], widths: [usize; 2], leading: i32) -> Self {
        let storage = Storage::Band(leading.into());
        Self {
            storage,
            widths,
            ..Self::new(ty, stored, 0)
        }
    }

    pub fn triangle(ty: DataType, n: usize, fill: Fill, leading: i32) -> Result<Self, Failure> {
        let widths = fill.widths(ALL)?;
        Ok(Self {
            widths,
            ..Self::new(ty, [n, n], leading)
        })
    }

    pub fn half_band(
        ty: DataType,
        [n, k]: [usize; 2],
        fill: Fill,
        leading: i32,
    ) -> Result<Self, Failure> {
        Ok(Self::band(ty, [n, n], fill.widths(k)?, leading))
    }

    pub fn packed(ty: DataType, n: usize, fill: Fill) -> Result<Self, Failure> {
        let storage = Storage::Packed;
        Ok(Self {
            storage,
            ..Self::triangle(ty, n, fill, 0)?
        })
    }

    /// The same shape, of other elements. It must not be bound yet.
    pub fn of(self, ty: DataType) -> Self {
        Self { ty, ..self }
    }

    pub fn mirrored(self, symmetry: Symmetry) -> Self {
        Self {
            mirror: Some(symmetry),
            ..self
        }
    }

    pub fn with(self, diagonal: Diagonal) -> Result<Self, Failure> {
        let has_unit_diagonal = choice("kind of diagonal", diagonal.0, &[false, true])?;
        Ok(Self {
            has_unit_diagonal,
            ..self
        })
    }

    /// A whole matrix's triangle.
    pub fn part(self, fill: Fill) -> Result<Self, Failure> {
        Ok(Self {
            widths: fill.widths(ALL)?,
            ..self
        })
    }

    pub fn transposed(self) -> Self {
        Self {
            is_transposed: !self.is_transposed,
            ..self
        }
    }

    /// Transposed, and for a Hermitian routine conjugated too.
    pub fn adjoint(self, symmetry: Symmetry) -> Self {
        let is_conjugated = self.is_conjugated != (symmetry == Symmetry::Hermitian);
        Self {
            is_conjugated,
            ..self.transposed()
        }
    }

    /// # Safety
    /// Its [`extent`](Self::extent) must be there for as long as it is used.
    pub unsafe fn at(self, start: *mut u8) -> Self {
        Self { start, ..self }
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    fn turned<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.is_transposed { [b, a] } else { [a, b] }
    }

    #[inline]
    pub fn size(&self) -> [usize; 2] {
        self.turned(self.stored)
    }

    /// The elements of a vector.
    pub fn count(&self) -> usize {
        self.stored[0] * self.stored[1]
    }

    /// Whether every element of its extent is used.
    pub fn is_whole(&self) -> bool {
        self.widths == [ALL; 2]
    }

    pub fn is_lower(&self) -> bool {
        self.turned(self.widths)[1] == 0
    }

    /// For a whole real matrix: its first element, and the steps down a column and along a row.
    pub fn strided(&self) -> Option<(*mut u8, [isize; 2])> {
        let steps = match self.storage {
            _ if !self.is_whole() || self.ty.is_complex => return None,
            Storage::Columns(leading) => [1, leading as isize],
            Storage::Vector(step) if step != 0 => [step as isize, 0],
            _ => return None,
        };
        Some((self.place(0, 0)?, self.turned(steps)))
    }

    /// The rows outside which a column is zero.
    pub fn rows_in(&self, column: usize) -> Range<usize> {
        let [below, above] = match self.mirror {
            Some(_) => [self.widths[0].max(self.widths[1]); 2],
            None => self.turned(self.widths),
        };
        column.saturating_sub(above)..(column + below + 1).min(self.size()[0])
    }

    #[inline]
    fn place(&self, row: usize, column: usize) -> Option<*mut u8> {
        let ([below, above], [rows, columns]) = (self.widths, self.stored);
        if row > column + below || column > row + above || row >= rows || column >= columns {
            return None;
        }
        let index = match self.storage {
            Storage::Columns(leading) => row + column * leading as usize,
            Storage::Band(leading) => above + row - column + column * leading as usize,
            Storage::Packed if below == 0 => row + column * (column + 1) / 2,
            Storage::Packed => row + column * (2 * rows - column - 1) / 2,
            Storage::Vector(step @ ..0) => (rows - 1 - row) * step.unsigned_abs() as usize,
            Storage::Vector(step) => row * step as usize,
        };
        Some(self.start.wrapping_add(index * self.ty.bytes()))
    }

    /// Outside the matrix it is zero.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Complex {
        let [row, column] = self.turned([row, column]);
        let is_hermitian = self.mirror == Some(Symmetry::Hermitian);
        let (place, is_conjugated) = match self.place(row, column) {
            _ if row == column && self.has_unit_diagonal => return Complex::ONE,
            None if self.mirror.is_some() => {
                (self.place(column, row), self.is_conjugated != is_hermitian)
            }
            place => (place, self.is_conjugated),
        };
        // SAFETY: a place is inside the extent that was bound.
        let value = place.map_or(Complex::ZERO, |it| unsafe { self.ty.read(it) });
        match is_conjugated {
            _ if row == column && is_hermitian => value.re.into(),
            true => value.conj(),
            false => value,
        }
    }

    /// An element that is not stored is left out.
    #[inline]
    pub fn set(&self, row: usize, column: usize, mut value: Complex) {
        let [row, column] = self.turned([row, column]);
        if row == column && self.mirror == Some(Symmetry::Hermitian) {
            value.im = 0.0;
        }
        if let Some(place) = self.place(row, column) {
            // SAFETY: as in `get`.
            unsafe { self.ty.write(place, value) }
        }
    }

    #[inline]
    pub fn assign(&self, mut value: impl FnMut(usize, usize) -> Complex) {
        for column in 0..self.size()[1] {
            self.rows_in(column)
                .for_each(|row| self.set(row, column, value(row, column)));
        }
    }

    /// A vector's elements.
    pub fn items(self) -> impl Iterator<Item = Complex> + Clone {
        (0..self.stored[0]).map(move |it| self.get(it, 0))
    }
}
