//! A buffer that a copy, a fill or a library's call is given.

use std::ops::Range;

use super::PointerKind;
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::error::Failure;
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::origins::{describe, release};
use crate::emulator::cudart::{arrays, runtime, sizes};
use crate::emulator::memory::{Allocation, BadAccess, Kind, Span, is_device_address};
use crate::emulator::trace::record;
use crate::locks::lock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Device,
    Managed,
    Pinned,
    Pageable,
}

/// One side of a copy, checked for the whole extent.
#[derive(Clone)]
pub struct Side {
    pub(super) layout: Pitched,
    /// `None` for the host's own memory.
    pub(super) span: Option<Span>,
}

fn is_being_freed(allocation: &Allocation) -> bool {
    lock(&runtime().origins).is_being_freed(allocation)
}

impl Side {
    /// `opposite` is the other side's address if the direction calls that the host, and else 0.
    pub fn new(
        role: &str,
        layout: Pitched,
        extent: Extent,
        demand: PointerKind,
        opposite: u64,
    ) -> Result<Self, Failure> {
        let address = layout.address;
        let length = layout.offset(extent.width, extent.height - 1, extent.depth - 1);
        let memory = &runtime().memory;
        let known = is_device_address(address) || memory.find(address).is_some();
        let freed =
            |it: &Allocation| format!("is {}, which was freed{}", describe(it), release(it));
        let mut advice = None;
        let problem = match memory.span(address, length) {
            Ok(span) if is_being_freed(span.allocation()) => freed(span.allocation()),
            Ok(span) => {
                let span = Some(span);
                return Ok(Self { layout, span });
            }
            Err(BadAccess::Null) => "is null, or was never set".into(),
            Err(BadAccess::Freed(allocation)) => freed(&allocation),
            Err(BadAccess::OutOfBounds(Some(near))) if known => {
                advice = sizes::too_small(&near, length);
                format!(
                    "is {}, which has {} bytes, and {length} are needed from byte {}",
                    describe(&near),
                    near.size,
                    address.wrapping_sub(near.address) as i64
                )
            }
            Err(_) if known => "is outside every allocation".into(),
            Err(_) if demand == PointerKind::Device => {
                let twin = lock(&runtime().registry).twin_at(address);
                advice = twin.map(|name| {
                    format!(
                        "This is the host's address of {name}. Use cudaMemcpyToSymbol, \
                         cudaMemcpyFromSymbol or cudaGetSymbolAddress."
                    )
                });
                if arrays::Handle(address).is_known() {
                    advice = Some("It is a cudaArray_t: use cudaMemcpy2DToArray, cudaMemcpy2DFromArray or cudaMemcpy3D.".into());
                }
                if advice.is_none() && is_device_address(opposite) {
                    advice = Some("The other side is on the device, so the arguments or the direction are the wrong way round.".into());
                }
                "must be on the device, and it is host memory".into()
            }
            Err(_) => return Ok(Self { layout, span: None }),
        };
        Err(Failure::invalid(format!("the {role} {problem}")).advising(advice))
    }

    pub(super) fn home(&self) -> Home {
        match self.span.as_ref().map(|span| span.allocation().kind) {
            None => Home::Pageable,
            Some(Kind::Pinned | Kind::Registered) => Home::Pinned,
            Some(Kind::Managed | Kind::ManagedVariable) => Home::Managed,
            Some(_) => Home::Device,
        }
    }

    pub fn rows(&self, extent: Extent) -> impl Iterator<Item = Range<u64>> {
        let starts =
            (extent.rows()).map(|(y, z)| self.layout.address + self.layout.offset(0, y, z));
        starts.map(move |start| start..start + extent.width)
    }

    pub fn allocation(&self) -> Option<&Allocation> {
        self.span.as_ref().map(Span::allocation)
    }

    pub fn add_to(&self, footprint: Footprint, how: Use, extent: Extent) -> Footprint {
        match self.allocation() {
            Some(allocation) => footprint.with(allocation, how, self.rows(extent)),
            None => footprint,
        }
    }

    pub fn mark_written(&self, extent: Extent) {
        if let Some((checks, allocation)) = runtime().checks.as_ref().zip(self.allocation()) {
            self.rows(extent)
                .for_each(|row| checks.host_wrote(&runtime().memory, allocation, row));
        }
    }

    /// A row that the host is about to write.
    pub fn row_to_write(&self, y: u64, z: u64, width: u64) -> *mut u8 {
        if let Some(span) = &self.span {
            if runtime().trace.is_some() {
                let start = self.layout.address + self.layout.offset(0, y, z);
                record::host_writes(span, start..start + width);
            }
            span.note_write();
        }
        self.row(y, z)
    }

    pub fn row(&self, y: u64, z: u64) -> *mut u8 {
        let host = self.layout.address as *mut u8;
        let start = self.span.as_ref().map_or(host, Span::as_ptr);
        start.wrapping_add(self.layout.offset(0, y, z) as usize)
    }
}
