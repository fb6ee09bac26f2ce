//! Where a batch's signals lie in memory, and moving one out and in.

use std::ops::Range;

use crate::emulator::cudart::libraries::matrix::Matrix;

/// Where a batch's elements lie on one side.
#[derive(Clone)]
pub struct Layout {
    /// The sizes of the array that holds a signal.
    pub holder: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

impl Layout {
    pub fn packed(holder: Vec<usize>) -> Self {
        Self {
            stride: 1,
            distance: holder.iter().product(),
            holder,
        }
    }

    /// Where each row of a signal of this size starts.
    pub fn rows(&self, size: &[usize], signal: usize) -> impl Iterator<Item = usize> {
        let outer = size.len() - 1;
        let start = move |mut row: usize| {
            let (mut index, mut step) = (0, self.holder[outer]);
            for axis in (0..outer).rev() {
                (index, row) = (index + row % size[axis] * step, row / size[axis]);
                step *= self.holder[axis].max(1);
            }
            signal * self.distance + index * self.stride
        };
        (0..size[..outer].iter().product()).map(start)
    }
}

/// One side of a transform.
pub struct Signals {
    pub array: Matrix,
    pub layout: Layout,
    pub size: Vec<usize>,
}

impl Signals {
    /// The elements from one row to the next, where there are several.
    pub fn row_length(&self) -> usize {
        match self.layout.holder[..] {
            [_, .., last] => last * self.layout.stride,
            _ => self.layout.distance,
        }
    }

    /// The runs of elements that a batch of so many signals takes up.
    pub fn stretches(&self, batch: usize) -> impl Iterator<Item = Range<usize>> {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        let (count, each) = if stride == 1 {
            (1, length)
        } else {
            (length, 1)
        };
        let rows = (0..batch).flat_map(|signal| self.layout.rows(&self.size, signal));
        rows.flat_map(move |row| {
            (0..count).map(move |it| row + it * stride..row + it * stride + each)
        })
    }

    /// The first element of each row of a signal. `E` must be the type of an element.
    fn rows<E>(&self, signal: usize) -> impl Iterator<Item = *mut E> {
        assert_eq!(size_of::<E>(), self.array.ty.bytes());
        let first = self.array.start().cast::<E>();
        (self.layout.rows(&self.size, signal)).map(move |it| first.wrapping_add(it))
    }

    pub fn read<E: Copy>(&self, signal: usize) -> Vec<E> {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        let mut all = Vec::with_capacity(self.size.iter().product());
        for row in self.rows::<E>(signal) {
            // SAFETY: the array that was bound reaches the last element of the last row.
            all.extend((0..length).map(|it| unsafe { row.add(it * stride).read_unaligned() }));
        }
        all
    }

    pub fn write<E: Copy>(&self, signal: usize, all: &[E]) {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        for (row, values) in self.rows::<E>(signal).zip(all.chunks(length)) {
            for (index, &value) in values.iter().enumerate() {
                // SAFETY: as in `read`.
                unsafe { row.add(index * stride).write_unaligned(value) };
            }
        }
    }
}
