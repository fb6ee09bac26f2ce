//! A copy between any two kinds of memory.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;

use super::side::{Home, Side};
use super::{Direction, PointerKind, Timing, check_pitch};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::error::{Code, Outcome};
use crate::emulator::cudart::job::{CopyParams, Job, Request};
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::stack::Stack;
use crate::emulator::cudart::work::{self, Intake, Work};
use crate::emulator::cudart::{
    arrays, capturing, peers, reach, repeats, report, runtime, sizes, streams,
};
use crate::emulator::streams::{Goal, Operation, Traits};

/// The most pageable bytes that are set aside for a later copy. A larger copy is made at once.
const MOST_STAGED: u64 = 1 << 20;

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
    let params = CopyParams::new(to, from, extent, direction.0);
    let as_host = |side: Pitched, demand| match demand {
        PointerKind::Any => side.address,
        PointerKind::Device => 0,
    };
    let opposites = (as_host(from, from_demand), as_host(to, to_demand));
    let to = Side::new("destination", to, extent, to_demand, opposites.0)?;
    let mut from = Side::new("source", from, extent, from_demand, opposites.1)?;
    let corners = [&from, &to].map(|it| arrays::corner(it.allocation()?, it.layout.address));
    let request = Request::Copy(params.with_arrays(corners));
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
