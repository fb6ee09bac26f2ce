//! Allocating and freeing.

use super::entry::Out;
use super::error::{self, Code, Failure, Outcome, known_flags};
use super::layout::{Extent, PITCH_ALIGNMENT, Pitched};
use super::origins::{self, Release, describe, origin};
use super::streams::{self, Handle};
use super::work::{self, Work};
use super::{device, report, runtime};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::streams::{Operation, Traits};
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

fn allocate(out: &Out<u64>, kind: Kind, size: u64) -> Outcome {
    allocate_rows(out, kind, size, None)
}

fn allocate_rows(out: &Out<u64>, kind: Kind, size: u64, pitch: Option<u64>) -> Outcome {
    out.set(0)?;
    if size == 0 {
        return Ok(());
    }
    let memory = &runtime().memory;
    let allocation = memory.allocate(kind, size).or_else(|_| {
        // A stream may be about to free some.
        runtime().device.hurry(&runtime().device.end_of_all());
        memory.allocate(kind, size)
    });
    let allocation = allocation.map_err(|_| {
        let (total, used) = (memory.capacity() >> 20, memory.used() >> 20);
        Code::OUT_OF_MEMORY.because(format!(
            "it asked for {size} bytes, with {used} of the emulator's {total} MiB in use; \
             the setting emulator.memory_mb gives it more"
        ))
    })?;
    lock(&runtime().origins).add(&allocation, pitch);
    out.set(allocation.address)
}

pub fn device(out: Out<u64>, size: u64) -> Outcome {
    allocate(&out, Kind::Device, size)
}

pub fn in_stream(out: Out<u64>, size: u64, stream: Handle) -> Outcome {
    streams::check(stream)?;
    device(out, size)
}

pub fn from_pool(out: Out<u64>, size: u64, _pool: u64, stream: Handle) -> Outcome {
    in_stream(out, size, stream)
}

pub fn managed(out: Out<u64>, size: u64, flags: u32) -> Outcome {
    if !matches!(flags, 1 | 2) {
        let cause = "its flags must be cudaMemAttachGlobal or cudaMemAttachHost";
        return Err(Failure::invalid(cause));
    }
    allocate(&out, Kind::Managed, size)
}

pub fn pinned(out: Out<u64>, size: u64) -> Outcome {
    allocate(&out, Kind::Pinned, size)
}

pub fn pinned_with_flags(out: Out<u64>, size: u64, flags: u32) -> Outcome {
    known_flags(flags, 7)?;
    pinned(out, size)
}

fn pitch_of(width: u64) -> u64 {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT.into());
    pitch.unwrap_or(u64::MAX)
}

pub fn pitched(out: Out<u64>, pitch: Out<u64>, width: u64, height: u64) -> Outcome {
    pitch.set(pitch_of(width))?;
    let size = pitch_of(width).saturating_mul(height);
    allocate_rows(&out, Kind::Device, size, Some(pitch_of(width)))
}

pub fn volume(out: Out<Pitched>, extent: Extent) -> Outcome {
    let pitch = pitch_of(extent.width);
    out.set(Pitched {
        address: 0,
        pitch,
        width: extent.width,
        height: extent.height,
    })?;
    let rows = extent.height.saturating_mul(extent.depth);
    allocate_rows(
        &out.cast(),
        Kind::Device,
        pitch.saturating_mul(rows),
        Some(pitch),
    )
}

/// The function that undoes an allocation of this kind.
fn releaser(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Device | Kind::Managed => Some("cudaFree"),
        Kind::Pinned => Some("cudaFreeHost"),
        Kind::Registered => Some("cudaHostUnregister"),
        Kind::Heap => Some("free or delete in a kernel"),
        Kind::Variable | Kind::Constant | Kind::ManagedVariable => None,
    }
}

/// The allocation that starts at `address`, if it may be freed as one of these kinds.
fn to_release(address: u64, kinds: &[Kind]) -> Result<Allocation, Failure> {
    let holder = (runtime().memory.nearest(address))
        .filter(|it| (it.address..it.address + it.size).contains(&address))
        .ok_or_else(|| Failure::invalid("that pointer did not come from CUDA"))?;
    let is_freed = holder.freed || lock(&runtime().origins).is_being_freed(&holder);
    let problem = match releaser(holder.kind) {
        _ if is_freed => format!("was freed already{}", origins::release(&holder)),
        None => "is a variable, which cannot be freed".into(),
        Some(right) if !kinds.contains(&holder.kind) => format!("needs {right}"),
        Some(_) if holder.address == address => return Ok(holder),
        Some(_) => format!(
            "starts {} bytes before that pointer",
            address - holder.address
        ),
    };
    Err(Failure::invalid(format!("{} {problem}", describe(&holder))))
}

fn release_now(allocation: &Allocation) {
    runtime().memory.free(allocation.address).ok();
    lock(&runtime().origins).retire(allocation);
}

/// It waits for the whole device first.
fn release(address: u64, kinds: &[Kind]) -> Outcome {
    if address != 0 {
        work::wait_for_all()?;
        let allocation = to_release(address, kinds)?;
        lock(&runtime().origins).begin_free(&allocation, Release::Free);
        release_now(&allocation);
    }
    Ok(())
}

pub fn free(address: u64) -> Outcome {
    release(address, &[Kind::Device, Kind::Managed])
}

pub fn free_in_stream(address: u64, stream: Handle) -> Outcome {
    let queue = streams::queue(stream)?;
    if address != 0 {
        let allocation = to_release(address, &[Kind::Device])?;
        lock(&runtime().origins).begin_free(&allocation, Release::Free);
        let (freed, bytes) = (allocation.clone(), address..address + allocation.size);
        Work::here(Operation::Free(allocation.size), queue).submit_using(
            Traits::default(),
            || Footprint::default().with(&allocation, Use::Write, [bytes]),
            move || release_now(&freed),
        );
    }
    Ok(())
}

pub fn free_pinned(address: u64) -> Outcome {
    release(address, &[Kind::Pinned])
}

pub fn free_all() {
    for allocation in runtime().memory.live() {
        lock(&runtime().origins).begin_free(&allocation, Release::Reset);
        release_now(&allocation);
    }
}

pub fn register(address: u64, size: u64, flags: u32) -> Outcome {
    known_flags(flags, 15)?;
    if address == 0 || size == 0 {
        return Err(Failure::invalid("there is no memory to register"));
    }
    // SAFETY: the program promises that the range is its own until it unregisters it.
    let allocation = unsafe { runtime().memory.register(address, size) }
        .map_err(|_| Code::ALREADY_REGISTERED.because("CUDA knows that memory already"))?;
    lock(&runtime().origins).add(&allocation, None);
    Ok(())
}

pub fn unregister(address: u64) -> Outcome {
    if runtime().memory.find(address).is_none() {
        return Err(Code::NOT_REGISTERED.because("that memory is not registered"));
    }
    release(address, &[Kind::Registered])
}

pub fn device_pointer(out: Out<u64>, host: u64) -> Outcome {
    match runtime().memory.find(host) {
        Some(allocation) if allocation.kind.host_visible() => out.set(host),
        _ => Err(Failure::invalid(
            "that memory is neither pinned nor registered",
        )),
    }
}

/// `cudaPointerAttributes`.
#[repr(C)]
pub struct PointerAttributes {
    memory_type: i32,
    device: i32,
    on_device: u64,
    on_host: u64,
}

pub fn pointer_attributes(out: Out<PointerAttributes>, address: u64) -> Outcome {
    let kind = runtime().memory.find(address).map(|it| it.kind);
    let (memory_type, device, on_device, on_host) = match kind {
        None => (0, -2, 0, address),
        Some(Kind::Pinned | Kind::Registered) => (1, 0, address, address),
        Some(Kind::Managed | Kind::ManagedVariable) => (3, 0, address, address),
        Some(_) => (2, 0, address, 0),
    };
    out.set(PointerAttributes {
        memory_type,
        device,
        on_device,
        on_host,
    })
}

pub fn info(free: Out<u64>, total: Out<u64>) -> Outcome {
    let memory = &runtime().memory;
    free.offer(memory.capacity().saturating_sub(memory.used()));
    total.offer(memory.capacity());
    Ok(())
}

/// Every pool is the device's memory itself, so any handle but null will do.
pub fn pool(out: Out<u64>) -> Outcome {
    out.set(1)
}

pub fn pool_of(out: Out<u64>, device: i32) -> Outcome {
    device::check(device)?;
    pool(out)
}

pub fn report_leaks() {
    // After a fault cudaFree fails, however well the program tidies up.
    if error::sticky().is_some() {
        return;
    }
    for allocation in runtime().memory.live() {
        if let Some(releaser) = releaser(allocation.kind)
            && allocation.kind != Kind::Registered
        {
            let (name, size) = (describe(&allocation), allocation.size);
            let message = format!("{name} ({size} bytes) is never freed with {releaser}.");
            report(Finding::new(
                FindingKind::Leak,
                origin(&allocation),
                message,
            ));
        }
    }
}
