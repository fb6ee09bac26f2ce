//! Copies and fills: what is checked at the call, whether the host waits, and the work itself.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;

use super::error::{Code, Failure, Outcome};
use super::job::{CopyParams, FillParams, Job, Request};
use super::layout::{Extent, Pitched};
use super::origins::{describe, release};
use super::stack::Stack;
use super::streams::{self, Handle};
use super::work::{self, Intake, Work};
use super::{arrays, capturing, peers, reach, repeats, report, runtime, sizes};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::memory::{Allocation, BadAccess, Kind, Span, is_device_address};
use crate::emulator::streams::{Goal, Operation, Traits};
use crate::emulator::trace::record;
use crate::locks::lock;

/// The most pageable bytes that are set aside for a later copy. A larger copy is made at once.
const MOST_STAGED: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// In the default stream. The host waits for it, unless it all lies on the device.
    Blocking,
    In(Handle),
}

impl Timing {
    fn stream(self) -> Handle {
        match self {
            Self::Blocking => Handle::DEFAULT,
            Self::In(stream) => stream,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Device,
    Managed,
    Pinned,
    Pageable,
}

/// `cudaMemcpyKind`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Direction(u32);

impl Direction {
    pub const HOST_TO_HOST: Self = Self(0);
    pub const TO_DEVICE: Self = Self(1);
    pub const TO_HOST: Self = Self(2);
    pub const ON_DEVICE: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    /// What the destination and the source must be. With unified addressing, the side that is
    /// called the host may be any memory.
    fn demands(self) -> Result<(PointerKind, PointerKind), Failure> {
        match self {
            Self::HOST_TO_HOST | Self::INFERRED => Ok((PointerKind::Any, PointerKind::Any)),
            Self::TO_DEVICE => Ok((PointerKind::Device, PointerKind::Any)),
            Self::TO_HOST => Ok((PointerKind::Any, PointerKind::Device)),
            Self::ON_DEVICE => Ok((PointerKind::Device, PointerKind::Device)),
            Self(other) => Err(Code::INVALID_DIRECTION.because(format!("{other} is no direction"))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerKind {
    Any,
    Device,
}

/// One side of a copy, checked for the whole extent.
#[derive(Clone)]
pub struct Side {
    layout: Pitched,
    /// `None` for the host's own memory.
    span: Option<Span>,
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

    fn home(&self) -> Home {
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

pub fn check_pitch(layout: Pitched, extent: Extent, code: Code) -> Outcome {
    let (pitch, width) = (layout.pitch, extent.width);
    if width > pitch {
        return Err(code.because(format!(
            "a row of {width} bytes is wider than the pitch, {pitch}"
        )));
    }
    Ok(())
}

/// Unwritten bytes stay so on the device, and are reported when they leave it.
fn follow_unwritten(to: &Side, from: &Side, extent: Extent, site: Option<&Stack>) {
    let memory = &runtime().memory;
    let Some((checks, source)) = runtime().checks.as_ref().zip(from.allocation()) else {
        return to.mark_written(extent);
    };
    if let Some(target) = to.allocation().filter(|it| !it.kind.host_visible()) {
        for (to, from) in to.rows(extent).zip(from.rows(extent)) {
            if checks.copied(
                memory,
                (target, to.start),
                (source, from.start),
                extent.width,
            ) {
                repeats::forget();
            }
        }
        return;
    }
    to.mark_written(extent);
    if let Some(unwritten) = checks.unwritten(memory, source, from.rows(extent)) {
        report(unwritten.finding(site.and_then(Stack::line), &describe(source)));
    }
}

pub fn copy(
    to: Pitched,
    from: Pitched,
    mut extent: Extent,
    direction: Direction,
    timing: Timing,
) -> Outcome {
    use Home::{Device, Managed, Pageable, Pinned};
    let queue = streams::queue(timing.stream())?;
    let (to_demand, from_demand) = direction.demands()?;
    if extent.is_empty() {
        return Ok(());
    }
    check_pitch(to, extent, Code::INVALID_PITCH)?;
    check_pitch(from, extent, Code::INVALID_PITCH)?;
    let request = Request::Copy(CopyParams::new(to, from, extent, direction.0));
    let as_host = |side: Pitched, demand| match demand {
        PointerKind::Any => side.address,
        PointerKind::Device => 0,
    };
    let opposites = (as_host(from, from_demand), as_host(to, to_demand));
    let to = Side::new("destination", to, extent, to_demand, opposites.0)?;
    let mut from = Side::new("source", from, extent, from_demand, opposites.1)?;
    if runtime().checks.is_some() {
        if from.span.is_none() {
            sizes::check_host(from.layout, extent, Use::Read);
        }
        if to.span.is_none() {
            extent = sizes::check_host(to.layout, extent, Use::Write);
        }
        let ends = [&to, &from].map(|side| Some((side.allocation()?, side.layout.address)));
        sizes::check_count(ends.into_iter().flatten(), extent, "cudaMemcpy");
        if extent.is_empty() {
            return Ok(());
        }
    }
    let (homes, bytes) = ((from.home(), to.home()), extent.bytes());
    let devices = (from.allocation().zip(to.allocation())).map(|(a, b)| [a.device, b.device]);
    let peers = devices.filter(|[from, to]| homes == (Device, Device) && from != to);
    let operation = match homes {
        _ if peers.is_some() => Operation::CopyToPeer(bytes),
        (Pinned | Pageable, Pinned | Pageable) => Operation::CopyOnHost(bytes),
        (Pinned | Pageable, Device | Managed) => Operation::CopyToDevice(bytes),
        (Device | Managed, Pinned | Pageable) => Operation::CopyToHost(bytes),
        (Device | Managed, Device | Managed) => Operation::CopyOnDevice(bytes),
    };
    let host_waits = match timing {
        Timing::Blocking => homes != (Device, Device),
        Timing::In(_) => matches!(homes, (_, Pageable) | (Pinned | Pageable, Pinned)),
    };
    // The program may change pageable memory as soon as the call returns.
    let is_node = queue.intake != Intake::Stream;
    let is_borrowed = homes.0 == Pageable && !host_waits && !is_node;
    let staged = (is_borrowed && bytes <= MOST_STAGED).then(|| stage(&mut from, extent));
    let is_borrowed = is_borrowed && staged.is_none();
    let traits = Traits {
        reaches_host: matches!(homes.1, Managed | Pinned),
        ..Traits::default()
    };
    let ends = (to.clone(), from.clone());
    let footprint = || {
        ends.0.add_to(
            ends.1.add_to(Footprint::default(), Use::Read, extent),
            Use::Write,
            extent,
        )
    };
    if homes.1 == Device && homes.0 != Device {
        reach::note_upload(from.row(0, 0), extent.width);
    }
    let work = Work::here(operation, queue);
    let site = work.site.clone();
    let run = move || {
        let _kept = &staged;
        // A graph uses pageable memory when it runs, and after `main` that may be gone.
        if is_node
            && (homes.0 == Pageable || homes.1 == Pageable)
            && runtime().is_exiting.load(SeqCst)
        {
            return;
        }
        follow_unwritten(&to, &from, extent, site.as_deref());
        for (y, z) in extent.rows() {
            let (width, source) = (extent.width, from.row(y, z));
            // SAFETY: CUDA's memory is checked and kept alive. The host's is the program's promise.
            unsafe { ptr::copy(source, to.row_to_write(y, z, width), width as usize) };
        }
    };
    let job = Job::using(work, request, traits, footprint, run);
    let Some(mark) = peers::in_order(queue, peers.filter(|_| !is_node), || capturing::give(job))?
    else {
        return Ok(());
    };
    if is_borrowed {
        runtime().device.finish(&Goal::of([&mark]));
    }
    match host_waits {
        true => work::wait(&Goal::of([&mark])),
        false => Ok(()),
    }
}

/// Points `source` at a copy of its rows, which lives as long as the result.
fn stage(source: &mut Side, extent: Extent) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::with_capacity(extent.bytes() as usize);
    for (y, z) in extent.rows() {
        // SAFETY: the program's promise.
        bytes
            .extend(unsafe { std::slice::from_raw_parts(source.row(y, z), extent.width as usize) });
    }
    source.layout = Pitched {
        height: extent.height,
        ..Pitched::flat(bytes.as_ptr().expose_provenance() as u64, extent.width)
    };
    bytes
}

pub fn fill(layout: Pitched, value: i32, extent: Extent, timing: Timing) -> Outcome {
    repeat(layout, (value, 1), extent, timing)
}

/// A graph's node may fill with elements of 2 or 4 bytes too.
pub fn fill_elements(params: FillParams, stream: Handle) -> Outcome {
    let size = params.element_bytes;
    if !matches!(size, 1 | 2 | 4) || !params.address.is_multiple_of(size.into()) {
        return Err(Failure::invalid(
            "its elements must be aligned, and of 1, 2 or 4 bytes",
        ));
    }
    let extent = Extent::flat(params.width.saturating_mul(size.into()), params.height);
    let pitch = if params.height > 1 {
        params.pitch
    } else {
        extent.width
    };
    let layout = Pitched::flat(params.address, pitch);
    repeat(
        layout,
        (params.value as i32, size),
        extent,
        Timing::In(stream),
    )
}

fn repeat(layout: Pitched, (value, size): (i32, u32), extent: Extent, timing: Timing) -> Outcome {
    let queue = streams::queue(timing.stream())?;
    if extent.is_empty() {
        return Ok(());
    }
    check_pitch(layout, extent, Code::INVALID_VALUE)?;
    let to = Side::new("destination", layout, extent, PointerKind::Device, 0)?;
    if let Some(span) = to
        .span
        .as_ref()
        .filter(|_| runtime().checks.is_some() && size == 1)
    {
        sizes::check_count([(span.allocation(), layout.address)], extent, "cudaMemset");
        sizes::check_fill(span.allocation(), value);
    }
    let traits = Traits {
        reaches_host: to.home() != Home::Device,
        ..Traits::default()
    };
    let end = to.clone();
    let footprint = || end.add_to(Footprint::default(), Use::Write, extent);
    let work = Work::here(Operation::Fill(extent.bytes()), queue);
    let request = Request::Fill(FillParams {
        address: layout.address,
        pitch: layout.pitch,
        value: value as u32,
        element_bytes: size,
        width: extent.width / u64::from(size),
        height: extent.height * extent.depth,
    });
    let run = move || {
        to.mark_written(extent);
        for (y, z) in extent.rows() {
            let start = to.row_to_write(y, z, extent.width);
            // SAFETY: CUDA's memory, which is checked and kept alive.
            let row = unsafe { std::slice::from_raw_parts_mut(start, extent.width as usize) };
            match size {
                1 => row.fill(value as u8),
                2 => row.as_chunks_mut().0.fill((value as u16).to_le_bytes()),
                _ => row.as_chunks_mut().0.fill(value.to_le_bytes()),
            }
        }
    };
    let mark = capturing::give(Job::using(work, request, traits, footprint, run))?;
    match timing == Timing::Blocking && traits.reaches_host {
        true => work::wait(&Goal::of(&mark)),
        false => Ok(()),
    }
}
