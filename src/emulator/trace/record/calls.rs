//! A call of a library as a launch: what it was given, and which elements it read and wrote.

use std::ops::Range;
use std::sync::Arc;

use crate::emulator::findings::SourceLine;
use crate::emulator::memory::{Allocation, DeviceId};
use crate::emulator::trace::{
    Argument, Buffer, Contents, Counters, ElementType, Ending, Launch, LaunchKind, Pointee,
    Printed, Run, Runs, Totals,
};
use crate::geometry::Shape;

/// A batch may have a buffer for each of its matrices.
const MOST_BUFFERS: usize = 12;

pub struct LibraryCall {
    pub name: &'static str,
    pub at: Option<SourceLine>,
    pub device: Option<DeviceId>,
    /// Such as `alpha`, with its value.
    pub factors: Vec<(&'static str, String)>,
    pub operands: Vec<LibraryOperand>,
}

pub struct LibraryOperand {
    /// Its parameter's name, which all of a batch share.
    pub role: &'static str,
    /// Its name in the program, and its size.
    pub value: String,
    pub allocation: Allocation,
    pub address: u64,
    pub element: ElementType,
    pub row_length: Option<u64>,
    /// Addresses.
    pub used: Arc<[Range<u64>]>,
    pub is_read: bool,
    pub is_written: bool,
}

impl LibraryCall {
    /// `room` is the bytes that its runs of elements may take.
    pub(super) fn to_launch(&self, number: u64, room: u64) -> Launch {
        let (mut buffers, mut arguments) = (Vec::<Buffer>::new(), Vec::<Argument>::new());
        let (most_runs, mut more_buffers) =
            (room as usize / (2 * MOST_BUFFERS * size_of::<Run>()), false);
        for operand in &self.operands {
            let start = operand.allocation.address;
            let index = buffers.iter().position(|it| it.address == start);
            if index.is_none() && buffers.len() == MOST_BUFFERS {
                more_buffers = true;
                continue;
            }
            let buffer = index.unwrap_or_else(|| {
                let name = match buffers
                    .iter()
                    .filter(|it| it.name.split('_').next() == Some(operand.role))
                    .count()
                {
                    0 => operand.role.to_owned(),
                    earlier => format!("{}_{earlier}", operand.role),
                };
                buffers.push(self.buffer(name, operand, most_runs));
                buffers.len() - 1
            });
            if arguments.iter().all(|it| it.name != operand.role) {
                let pointee = Some(Pointee {
                    buffer,
                    offset: operand.address - start,
                });
                arguments.push(argument(operand.role, &operand.value, pointee));
            }
        }
        arguments.extend((self.factors.iter()).map(|(name, value)| argument(name, value, None)));
        Launch {
            number,
            kind: LaunchKind::LibraryCall,
            device: self.device,
            kernel: self.name.into(),
            signature: self.name.into(),
            defined_at: None,
            launched_at: self.at.clone(),
            shape: Shape {
                grid: [1; 3].into(),
                block: [1; 3].into(),
            },
            dynamic_shared: 0,
            arguments,
            buffers,
            more_buffers,
            shared: Vec::new(),
            counters: Counters::default(),
            lines: Vec::new(),
            blocks: Vec::new(),
            replayable: false,
            blocks_interact: false,
            findings: Vec::new(),
            printed: Printed::default(),
            ending: Ending::Finished,
            estimate: None,
        }
    }

    /// The allocation that `first` lies in, with what all operands do to it.
    fn buffer(&self, name: String, first: &LibraryOperand, most_runs: usize) -> Buffer {
        let (Allocation { address, size, .. }, each) =
            (first.allocation.clone(), u64::from(first.element.bytes));
        let elements = size.div_ceil(each);
        let runs = |is_meant: fn(&LibraryOperand) -> bool| {
            let own = (self.operands.iter())
                .filter(|it| it.allocation.address == address && is_meant(it));
            let used = own.flat_map(|it| it.used.iter());
            runs(
                used.map(|it| (it.start - address) / each..(it.end - address).div_ceil(each)),
                elements,
                most_runs,
            )
        };
        let (readers, writers) = (runs(|it| it.is_read), runs(|it| it.is_written));
        let (touched, covered) = (runs(|_| true), readers.known.min(writers.known));
        let count = |runs: &Runs| {
            let lengths = runs
                .runs
                .iter()
                .map(|it| u64::from(it.length).min(covered.saturating_sub(it.start.into())));
            lengths.sum::<u64>()
        };
        let rows = first
            .row_length
            .filter(|&it| it > 1 && it < elements && elements.is_multiple_of(it));
        Buffer {
            name,
            address,
            bytes: size,
            element: first.element.clone(),
            origin: (first.address - address) / each,
            totals: Totals {
                covered,
                untouched: covered - count(&touched),
                read: count(&touched).saturating_sub(count(&writers)),
                written: count(&writers),
                multiply_written: 0,
            },
            readers,
            writers,
            strays: Vec::new(),
            stray_count: 0,
            contents: Contents::default(),
            extents: rows.map(|it| vec![elements / it, it]).unwrap_or_default(),
        }
    }
}

fn argument(name: &str, value: &str, pointee: Option<Pointee>) -> Argument {
    Argument {
        name: name.into(),
        type_name: String::new(),
        value: value.into(),
        integer: None,
        pointee,
    }
}

/// Of a buffer of so many elements. They are cut short after `most` runs.
fn runs(stretches: impl Iterator<Item = Range<u64>>, elements: u64, most: usize) -> Runs {
    let (mut stretches, mut runs) = (Vec::from_iter(stretches), Vec::<Run>::new());
    stretches.sort_by_key(|it| it.start);
    let mut known = elements.min(u32::MAX.into());
    for stretch in stretches {
        let [start, end] = [stretch.start, stretch.end].map(|it| it.min(known) as u32);
        let is_full = runs.len() >= most.max(1);
        match runs.last_mut() {
            Some(last) if start <= last.start + last.length => {
                last.length = last.length.max(end - last.start)
            }
            _ if is_full => known = start.into(),
            _ if start < end => runs.push(Run {
                length: end - start,
                ..Run::single(start, 0, false)
            }),
            _ => {}
        }
    }
    Runs { runs, known }
}
