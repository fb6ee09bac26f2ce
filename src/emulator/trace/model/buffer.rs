//! The memory that a launch used, and who touched each element.

use serde::{Deserialize, Serialize};

use super::{Contents, ElementType, Operation};

/// A whole allocation in global or constant memory. Elements count from its start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    /// The first parameter that points into it, or else its name in the source.
    pub name: String,
    pub address: u64,
    pub bytes: u64,
    pub element: ElementType,
    /// The element that `name` points to, which the kernel calls `name[0]`.
    pub origin: u64,
    /// An atomic counts as a read and a write.
    pub readers: Runs,
    pub writers: Runs,
    pub totals: Totals,
    /// Some of the refused accesses near it, lowest element first.
    pub strays: Vec<StrayAccess>,
    /// How many there were in all.
    pub stray_count: u64,
    pub contents: Contents,
    /// Outermost first, if a launch file or a texture gives them.
    pub extents: Vec<u64>,
}

/// How many of a buffer's first `covered` elements are in each state. They are all of them unless
/// the buffer is too large for the memory cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub covered: u64,
    pub untouched: u64,
    pub read: u64,
    pub written: u64,
    /// Written by more than one thread.
    pub multiply_written: u64,
}

/// An access outside its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StrayAccess {
    /// Negative before the start.
    pub element: i64,
    /// As in [`Touch::thread`].
    pub thread: u64,
    pub operation: Operation,
    /// An index into [`super::Launch::lines`].
    pub line: usize,
}

/// Who read, or who wrote, one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    /// The lowest that did, numbered through the launch: block × threads a block + thread.
    pub thread: u64,
    /// Whether other threads did too.
    pub several: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementState {
    /// Past the point where the summary was cut short.
    Unknown,
    Untouched,
    Read,
    Written,
    MultiplyWritten,
}

/// A [`Touch`] for each touched element, packed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runs {
    /// In order, and apart.
    pub runs: Vec<Run>,
    /// Nothing is known from this element on. It is the buffer's length unless memory ran short.
    pub known: u64,
}

/// Neighbouring elements whose threads are evenly spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub start: u32,
    pub length: u32,
    pub thread: u32,
    pub step: i32,
    pub several: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedArray {
    pub name: String,
    /// In the block's shared memory.
    pub offset: u32,
    pub bytes: u32,
    pub element: ElementType,
    /// Outermost first, such as `[32, 33]`. One if the source gives no more, and none for a scalar.
    pub dimensions: Vec<u32>,
}

impl Buffer {
    /// A part of an element at the end counts as one.
    pub fn elements(&self) -> u64 {
        self.bytes.div_ceil(self.element.bytes.into())
    }

    /// The element that holds an address, which may lie outside the buffer.
    pub fn element_at(&self, address: u64) -> i64 {
        let offset = address.wrapping_sub(self.address).cast_signed();
        offset.div_euclid(self.element.bytes.into())
    }

    /// An element as the kernel writes it, such as `out[126]`.
    pub fn label(&self, element: i64) -> String {
        format!("{}[{}]", self.name, element - self.origin.cast_signed())
    }

    /// Whether some elements are [`ElementState::Unknown`].
    pub fn is_cut_short(&self) -> bool {
        self.readers.known.min(self.writers.known) < self.elements()
    }

    pub fn state(&self, element: u64) -> ElementState {
        match self.writers.at(element) {
            Some(touch) if touch.several => ElementState::MultiplyWritten,
            Some(_) => ElementState::Written,
            None if element >= self.readers.known.min(self.writers.known) => ElementState::Unknown,
            None if self.readers.at(element).is_some() => ElementState::Read,
            None => ElementState::Untouched,
        }
    }
}

impl Runs {
    pub fn at(&self, element: u64) -> Option<Touch> {
        let run = self.from(element).first()?;
        let within = element.checked_sub(run.start.into())?;
        Some(Touch {
            thread: run.thread_at(within as u32).cast_unsigned(),
            several: run.several,
        })
    }

    /// The runs that hold this element or later ones.
    pub fn from(&self, element: u64) -> &[Run] {
        let before = |run: &Run| u64::from(run.start + run.length) <= element;
        &self.runs[self.runs.partition_point(before)..]
    }
}

impl Run {
    pub fn single(start: u32, thread: u32, several: bool) -> Self {
        Self {
            start,
            length: 1,
            thread,
            step: 0,
            several,
        }
    }

    /// Takes in `next` if that carries this run on, or repeats some of it. Returns whether it did.
    #[inline]
    pub fn extend(&mut self, next: Self) -> bool {
        let within = next.start.wrapping_sub(self.start);
        if within > self.length || next.several != self.several {
            return false;
        }
        let step = match (self.length, within) {
            (1, 0) => next.step,
            (1, _) => next.thread.cast_signed() - self.thread.cast_signed(),
            _ => self.step,
        };
        let longer = Self {
            length: self.length.max(within + next.length),
            step,
            ..*self
        };
        let fits = longer.thread_at(within) == i64::from(next.thread)
            && (next.length == 1 || next.step == step);
        if fits {
            *self = longer;
        }
        fits
    }

    /// The thread of the element this far into the run.
    pub fn thread_at(&self, within: u32) -> i64 {
        i64::from(self.thread) + i64::from(self.step) * i64::from(within)
    }
}

impl SharedArray {
    /// Whether this byte of the block's shared memory is in it.
    pub fn holds(&self, offset: u64) -> bool {
        offset.wrapping_sub(self.offset.into()) < self.bytes.into()
    }

    /// The element at a byte of the block's shared memory, such as `tile[3][17]`.
    pub fn label(&self, offset: u64) -> String {
        let within = offset.wrapping_sub(self.offset.into()).cast_signed();
        let mut rest = within.div_euclid(self.element.bytes.into());
        let mut indices = String::new();
        for (depth, &extent) in self.dimensions.iter().enumerate().rev() {
            let extent = i64::from(extent.max(1));
            let index = if depth == 0 {
                rest
            } else {
                rest.rem_euclid(extent)
            };
            indices.insert_str(0, &format!("[{index}]"));
            rest = rest.div_euclid(extent);
        }
        format!("{}{indices}", self.name)
    }
}
