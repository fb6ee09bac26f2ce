//! Decides whether unwritten bytes that reach the host are a mistake, and words the finding.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::bytes::ByteSet;
use super::footprint::Touched;
use crate::emulator::exec::Launch;
use crate::emulator::findings::{SourceLine, bare_name, parameter_types, type_size};
use crate::emulator::memory::Allocation;
use crate::emulator::{Finding, FindingKind};
use crate::words::counted;

/// `cudaMallocPitch` pads rows to a multiple of this.
const PITCH: u64 = 512;
/// No more gaps than this are weighed.
const GAPS: usize = 1 << 20;

/// What a kernel's parameter points to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointee {
    Scalar(u64),
    Structure,
    Unknown,
}

/// The last launch that wrote an allocation or, if none has, that was given it.
#[derive(Clone)]
pub struct Author {
    /// As it is in the PTX.
    kernel: Arc<str>,
    /// The number of the parameter that pointed into it.
    parameter: Option<usize>,
    grid: [u32; 3],
    block: [u32; 3],
    pub has_written: bool,
    /// The most that a thread stored at once, and how far apart neighbouring threads stored.
    size: u64,
    stride: u64,
    /// Whether data, or a library, chose which elements to write.
    is_selective: bool,
}

impl Author {
    pub fn new(
        launch: &Launch,
        allocation: &Allocation,
        touched: Option<&Touched>,
        scatters: bool,
    ) -> Self {
        let writes = || {
            touched
                .iter()
                .flat_map(|it| &it.reaches)
                .filter(|it| it.how.writes())
        };
        let parameter = launch.kernel.params().iter().position(|param| {
            let bytes = launch.params.get(param.offset..param.offset + param.size);
            let bytes = bytes.and_then(|it| it.try_into().ok());
            bytes.is_some_and(|it| allocation.distance(u64::from_ne_bytes(it)) == 0)
        });
        Self {
            kernel: launch.kernel.name().into(),
            parameter,
            grid: launch.grid,
            block: launch.block,
            has_written: writes().next().is_some(),
            size: writes().map(|it| it.size.into()).max().unwrap_or(1),
            stride: writes().map(|it| it.stride.into()).max().unwrap_or(0),
            is_selective: scatters || launch.kernel.location().is_some_and(|it| it.in_library),
        }
    }

    fn pointee(&self) -> Pointee {
        let name = self
            .parameter
            .and_then(|it| parameter_types(&self.kernel)?.into_iter().nth(it));
        match name.as_deref().and_then(|it| it.rsplit_once('*')) {
            Some((name, _)) if !name.starts_with("void") => {
                type_size(name).map_or(Pointee::Structure, Pointee::Scalar)
            }
            _ => Pointee::Unknown,
        }
    }

    fn blocks(&self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    fn threads(&self) -> u64 {
        self.blocks()
            .saturating_mul(self.block.into_iter().map(u64::from).product())
    }
}

/// Bytes that a copy brings to the host although nothing has written them.
pub struct Unwritten {
    /// From the start of the allocation: the first stretch of them, and what is copied.
    first: Range<u64>,
    copied: Range<u64>,
    /// In all stretches.
    bytes: u64,
    /// 1 if it is not known.
    element: u64,
    author: Option<Author>,
}

fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

/// The unwritten stretches of a whole allocation, since a copy may fetch it row by row.
struct Gaps<'a> {
    gaps: Vec<Range<u64>>,
    size: u64,
    written: u64,
    author: &'a Author,
    pointee: Pointee,
}

impl Gaps<'_> {
    fn element(&self) -> u64 {
        match self.pointee {
            Pointee::Scalar(size) => size,
            Pointee::Structure if self.author.stride >= self.author.size => self.author.stride,
            Pointee::Structure => 1,
            Pointee::Unknown => self.author.size,
        }
    }

    /// Keeps those that are not a structure's padding.
    fn drop_padding(&mut self) {
        let mut counts = HashMap::<u64, u64>::new();
        self.gaps
            .iter()
            .for_each(|gap| *counts.entry(length(gap)).or_default() += 1);
        let is_padding = |bytes: u64| match self.pointee {
            Pointee::Structure => {
                bytes < self.author.size.max(self.author.stride)
                    || bytes < 16 && self.author.stride == 0
                    || bytes < 128 && counts[&bytes] > 1
            }
            _ if bytes < self.element() => true,
            // Such as the fourth channel of each pixel.
            _ => {
                bytes < 16
                    && counts[&bytes] * bytes < self.written
                    && counts[&bytes] * 4 * bytes >= self.size
            }
        };
        self.gaps = self
            .gaps
            .iter()
            .filter(|it| self.written == 0 || !is_padding(length(it)))
            .cloned()
            .collect();
    }

    /// Whether each is the end of a row that was rounded up, and not one that lacked threads.
    fn are_pitch(&self) -> bool {
        let (width, pitch) = (self.gaps[0].start, self.gaps[0].end);
        let across =
            u64::from(self.author.grid[0]) * u64::from(self.author.block[0]) * self.element();
        let is_rounded = |unit: u64| width.next_multiple_of(unit) == pitch;
        let rows = (0..).map(|row| row * pitch + width..(row + 1) * pitch);
        self.gaps.len() > 1
            && width > self.element()
            && (is_rounded(PITCH)
                || across != width && [32, 64, 128, 256].into_iter().any(is_rounded))
            && self.gaps.iter().zip(rows).all(|(gap, row)| *gap == row)
    }

    /// Whether they frame what was written, the same on each side, as a stencil's border does.
    fn are_border(&self) -> bool {
        let mirrored = self
            .gaps
            .iter()
            .rev()
            .map(|it| self.size - it.end..self.size - it.start);
        self.gaps[0].start == 0
            && self.written >= self.size / 8
            && self.written > 0
            && mirrored.eq(self.gaps.iter().cloned())
    }

    /// Whether the buffer is plainly meant to be larger than what goes into it.
    fn are_spare_room(&self) -> bool {
        let (elements, author) = (self.written / self.element(), self.author);
        let is_one_for_each_block = elements == author.blocks()
            && author.threads() > elements
            && 2 * self.written <= self.size;
        author.is_selective && elements != author.threads()
            || is_one_for_each_block
            || self.are_ragged()
    }

    /// Whether each thread has room for a list, and the lists came out short and uneven.
    fn are_ragged(&self) -> bool {
        let one_each = self.author.threads().saturating_mul(self.author.size);
        // Where a launch is too small, its threads all write as much, or leave one gap at the end.
        self.gaps.len() > 1
            && self.written > one_each
            && !self.written.is_multiple_of(one_each)
            && self.size.is_multiple_of(one_each)
            && 2 * self.written <= self.size
    }
}

impl Unwritten {
    /// `rows` are addresses, in order.
    pub(super) fn find(
        allocation: &Allocation,
        written: &ByteSet,
        author: Option<&Author>,
        rows: impl Iterator<Item = Range<u64>>,
    ) -> Option<Self> {
        let offsets = |it: Range<u64>| it.start - allocation.address..it.end - allocation.address;
        let rows: Vec<_> = rows.collect();
        rows.iter()
            .find_map(|row| written.gaps(row.clone()).next())?;
        let mut gaps: Vec<_> = written.gaps(0..u64::MAX).take(GAPS).map(offsets).collect();
        let mut element = 1;
        if let Some(author) = author {
            let written = allocation.size - gaps.iter().map(length).sum::<u64>();
            let mut all = Gaps {
                gaps,
                size: allocation.size,
                written,
                author,
                pointee: author.pointee(),
            };
            all.drop_padding();
            if all.gaps.is_empty() || all.are_pitch() || all.are_border() || all.are_spare_room() {
                return None;
            }
            (element, gaps) = (all.element(), all.gaps);
        }
        let mut copied = rows.iter().cloned().map(offsets).flat_map(|row| {
            let later = gaps[gaps.partition_point(|it| it.end <= row.start)..].iter();
            let inside = later.take_while(move |it| it.start < row.end);
            inside.map(move |it| it.start.max(row.start)..it.end.min(row.end))
        });
        let first = copied.next()?;
        Some(Self {
            bytes: length(&first) + copied.map(|it| length(&it)).sum::<u64>(),
            first,
            copied: offsets(rows[0].start..rows[rows.len() - 1].end),
            element,
            author: author.cloned(),
        })
    }

    /// `at` is the line of the copy, and `buffer` names its source.
    pub fn finding(&self, at: Option<SourceLine>, buffer: &str) -> Finding {
        let is_sized = self.element > 1
            || self
                .author
                .as_ref()
                .is_some_and(|it| it.pointee() == Pointee::Scalar(1));
        let unit = if is_sized { "element" } else { "byte" };
        let last = (self.first.end - 1) / self.element;
        let first = self.first.start.div_ceil(self.element).min(last);
        let which = match first == last {
            true => format!("{unit} {first}"),
            false => format!("{unit}s {first} to {last}"),
        };
        let more = match (self.bytes - length(&self.first)) / self.element {
            0 => String::new(),
            count => format!(", and so did {count} more"),
        };
        let cause = self
            .author
            .as_ref()
            .map_or("No launch has been given it.".into(), |it| {
                self.cause(it, is_sized)
            });
        let message = format!("in {buffer}, {which} reached the host unwritten{more}. {cause}");
        let finding = Finding::new(FindingKind::Uninitialized, at, message);
        match &self.author {
            Some(author) => finding.in_kernel(&bare_name(&author.kernel)),
            None => finding,
        }
    }

    fn cause(&self, author: &Author, is_sized: bool) -> String {
        let (kernel, elements) = (bare_name(&author.kernel), self.copied.end / self.element);
        let threads = counted(author.threads(), "thread");
        if !author.has_written {
            format!("{kernel} was given it, and none of its {threads} wrote to it.")
        } else if is_sized && author.threads() < elements {
            format!("The launch of {kernel} had {threads} for {elements}.")
        } else {
            format!("It was last written by {kernel}, with {threads}.")
        }
    }
}
