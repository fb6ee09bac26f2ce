//! What a buffer held on each side of a launch, and what the launch printed.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Before,
    After,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    pub kept: Kept,
    /// By [`When`]: the bytes that neither the host nor a kernel is known to have written, in order.
    pub unwritten: [Vec<Range<u64>>; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kept {
    #[default]
    Nothing,
    Copied {
        before: Arc<[u8]>,
        /// None if the launch changed nothing.
        after: Option<Arc<[u8]>>,
    },
    /// By [`When`]: the number of the socket to a copy of the process.
    Frozen([usize; 2]),
}

/// Pieces of a buffer that are evenly spaced, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pieces {
    pub start: u64,
    pub length: u64,
    pub stride: u64,
    pub count: u64,
}

/// One call of `printf`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Print {
    /// As in [`super::Touch::thread`].
    pub thread: u64,
    /// An index into [`super::Launch::lines`].
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Printed {
    /// Block by block, and in each as they were made. A thread's are its first.
    pub calls: Vec<Print>,
    /// Those that were not kept count too.
    pub total: u64,
}

impl Contents {
    /// No more ranges of unwritten bytes are followed in one buffer.
    pub const MOST_RANGES: usize = 1 << 14;

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let copied = match &self.kept {
            Kept::Copied { before, after } => before.len() * (1 + usize::from(after.is_some())),
            Kept::Nothing | Kept::Frozen(_) => 0,
        };
        copied
            + self
                .unwritten
                .iter()
                .map(|it| size_of_val(&it[..]))
                .sum::<usize>()
    }

    /// The bytes, if they came with the launch.
    pub fn copy(&self, when: When) -> Option<&[u8]> {
        match (&self.kept, when) {
            (
                Kept::Copied {
                    after: Some(after), ..
                },
                When::After,
            ) => Some(after),
            (Kept::Copied { before, .. }, _) => Some(before),
            _ => None,
        }
    }
}

impl Pieces {
    pub fn one(start: u64, length: u64) -> Self {
        Self {
            start,
            length,
            stride: length,
            count: 1,
        }
    }

    /// Joins them. What lies past the end of `bytes` is zeros.
    pub fn gather(self, bytes: &[u8]) -> Vec<u8> {
        let (length, mut joined) = (self.length as usize, Vec::new());
        joined.reserve_exact(length * self.count as usize);
        for piece in 0..self.count {
            let rest = bytes.get((self.start + piece * self.stride) as usize..);
            let rest = rest.unwrap_or_default();
            joined.extend_from_slice(&rest[..length.min(rest.len())]);
            joined.resize((piece as usize + 1) * length, 0);
        }
        joined
    }
}

impl Print {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }
}
