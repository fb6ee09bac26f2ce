//! Which bytes a matrix takes up, and its size in words.

use std::ops::Range;

use super::{Matrix, Storage};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::layout::Extent;
use crate::words::counted;

impl Matrix {
    /// `role` is its parameter's name.
    pub fn check(&self, role: &str) -> Outcome {
        let (leading, least) = match self.storage {
            Storage::Columns(leading) => (leading, self.stored[0]),
            Storage::Band(leading) => (leading, self.widths[0] + self.widths[1] + 1),
            Storage::Packed | Storage::Vector(_) => return Ok(()),
        };
        if leading >= least.max(1) as i64 {
            return Ok(());
        }
        let [rows, columns] = self.stored;
        let advice = (leading == columns as i64).then_some(
            "That would suit a matrix that is stored by rows, and this one is taken to be stored by columns.",
        );
        let cause = format!(
            "the leading dimension of {role} is {leading}, and must be at least {least}, since {role} is stored as {rows} × {columns}"
        );
        Err(Failure::invalid(cause).advising(advice))
    }

    pub fn describe(&self, role: &str) -> String {
        let noun = match self.storage {
            Storage::Columns(_) | Storage::Band(_) => "matrix",
            Storage::Packed => "packed matrix",
            Storage::Vector(1) if self.count() == 1 => return format!("value {role}"),
            Storage::Vector(1) => "array",
            Storage::Vector(_) => "vector",
        };
        format!("{noun} {role} ({})", self.shape())
    }

    pub fn shape(&self) -> String {
        let [rows, columns] = self.stored;
        match self.storage {
            Storage::Columns(leading) | Storage::Band(leading) => {
                format!("{rows} × {columns}, leading dimension {leading}")
            }
            Storage::Packed => format!("{rows} × {columns}"),
            Storage::Vector(1) => counted(rows as u64, "element"),
            Storage::Vector(step) => format!("{rows} elements, increment {step}"),
        }
    }

    pub fn leading(&self) -> Option<u64> {
        match self.storage {
            Storage::Columns(leading) | Storage::Band(leading) => Some(leading as u64),
            Storage::Packed | Storage::Vector(_) => None,
        }
    }

    /// The addresses of its stored elements if it starts at this one, in order.
    pub fn stretches(self, address: u64) -> impl Iterator<Item = Range<u64>> {
        let ((extent, pitch), [below, above]) = (self.extent(), self.widths);
        let count = if self.is_whole() {
            extent.height
        } else {
            self.stored[1] as u64
        };
        let start = std::ptr::without_provenance_mut(address as usize);
        let skipped = usize::from(self.has_unit_diagonal);
        (0..count).filter_map(move |index| {
            if self.is_whole() {
                return Some(address + index * pitch..address + index * pitch + extent.width);
            }
            let column = index as usize;
            let first = column.saturating_sub(above) + if above == 0 { skipped } else { 0 };
            let end =
                (column + below + 1 - if below == 0 { skipped } else { 0 }).min(self.stored[0]);
            let from = Self { start, ..self }
                .place(first, column)
                .filter(|_| first < end)?
                .addr();
            Some(from as u64..(from + (end - first) * self.ty.bytes()) as u64)
        })
    }

    /// Its bytes, as rows that are so far apart.
    pub fn extent(&self) -> (Extent, u64) {
        let [rows, columns] = self.stored.map(|it| it as u64);
        let (width, height, pitch) = match self.storage {
            _ if rows == 0 || columns == 0 => (0, 0, 0),
            Storage::Columns(leading) if leading as u64 == rows => {
                (rows.saturating_mul(columns), 1, 0)
            }
            Storage::Columns(leading) => (rows, columns, leading as u64),
            Storage::Band(leading) => (
                (self.widths[0] + self.widths[1] + 1) as u64,
                columns,
                leading as u64,
            ),
            Storage::Packed => (rows * (rows + 1) / 2, 1, 0),
            Storage::Vector(-1 | 1) => (rows, 1, 0),
            Storage::Vector(0) => (1, 1, 0),
            Storage::Vector(step) => (1, rows, step.unsigned_abs()),
        };
        let bytes = |count: u64| count.saturating_mul(self.ty.bytes() as u64);
        (Extent::flat(bytes(width), height), bytes(pitch))
    }
}
