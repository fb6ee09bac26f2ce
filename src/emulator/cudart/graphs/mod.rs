//! The functions of graphs.
//!
//! `build` and `capture` make a graph of [nodes](super::nodes), from the `params` of each kind, and
//! `query` tells of it. `plan` is an instantiated graph, which `update` changes. `run` gives its
//! nodes to streams, so that they are in no more order than the edges say.

mod build;
mod capture;
mod memory;
mod objects;
mod params;
mod plan;
mod query;
mod run;
mod table;
mod update;

use super::device;
use super::error::{Failure, Outcome};

pub use table::find;

/// An array of the program's. Only a C caller can make one.
#[repr(transparent)]
#[derive(Clone, Copy)]
struct Array<T>(*mut T);

/// An argument whose type depends on the toolkit.
#[repr(transparent)]
#[derive(Clone, Copy)]
struct Word(usize);

impl<T: Copy> Array<T> {
    fn read(self, count: usize) -> Result<Vec<T>, Failure> {
        if self.0.is_null() && count > 0 {
            return Err(Failure::invalid("a pointer among its arguments is null"));
        }
        // SAFETY: the caller's promise. If it is broken, the crash is reported at the caller's line.
        Ok(Vec::from_iter(
            (0..count).map(|it| unsafe { self.0.add(it).read_unaligned() }),
        ))
    }

    fn first(self) -> Result<T, Failure> {
        Ok(self.read(1)?[0])
    }

    /// The program may decline them with a null pointer.
    fn offer(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate().filter(|_| !self.0.is_null()) {
            // SAFETY: as in `read`.
            unsafe { self.0.add(index).write_unaligned(value) };
        }
    }

    fn cast<U>(self) -> Array<U> {
        Array(self.0.cast())
    }
}

impl<T: Copy + Default> Array<T> {
    /// Fills as many places as `count` says, and sets that to how many were used or are needed.
    fn list(self, values: &[T], count: Array<usize>) -> Outcome {
        let room = count.first()?;
        if self.0.is_null() {
            count.offer([values.len()]);
            return Ok(());
        }
        let padded = values
            .iter()
            .copied()
            .chain(std::iter::repeat(T::default()));
        self.offer(padded.take(room));
        count.offer([room.min(values.len())]);
        Ok(())
    }
}

impl Word {
    fn array<T>(self) -> Array<T> {
        Array(std::ptr::with_exposed_provenance_mut(self.0))
    }
}

/// The last arguments of a function that has `cudaGraphEdgeData` as the first of them in CUDA 13,
/// and in CUDA 12 only in its later version. Without that, the first is null.
///
/// Every edge is a whole dependency here, which is all that a kernel may rely on.
fn with_edge_data<const IS_LATER: bool, const N: usize>(mut words: [Word; N]) -> [Word; N] {
    if !IS_LATER && device::toolkit_version() < 13_000 {
        words.rotate_right(1);
        words[0] = Word(0);
    }
    words
}
