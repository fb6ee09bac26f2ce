//! A fill with one value.

use super::side::{Home, Side};
use super::{PointerKind, Timing, check_pitch};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::job::{FillParams, Job, Request};
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::streams::{self, Handle};
use crate::emulator::cudart::work::{self, Work};
use crate::emulator::cudart::{capturing, runtime, sizes};
use crate::emulator::streams::{Goal, Operation, Traits};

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
