//! Allocating and freeing.

use super::entry::Out;
use super::error::{self, Code, Failure, Outcome, known_flags};
use super::job::{Job, Request};
use super::layout::{Extent, PITCH_ALIGNMENT, Pitched};
use super::nodes::Content;
use super::origins::{self, Release, describe, origin};
use super::reserved::{self, Reserved};
use super::streams::{self, Handle};
use super::work::{self, Intake, Queue, Work};
use super::{capturing, device, pools, report, runtime};
use crate::emulator::checks::{Footprint, Use};
use crate::emulator::memory::{Allocation, DeviceId, Kind, Memory, Pool, is_array_handle};
use crate::emulator::streams::{Operation, Traits};
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

fn allocate(out: &Out<u64>, kind: Kind, size: u64) -> Outcome {
    allocate_rows(out, kind, size, None)
}

fn allocate_rows(out: &Out<u64>, kind: Kind, size: u64, pitch: Option<u64>) -> Outcome {
    allocate_in(device::memory(), out, kind, size, pitch)
}

fn allocate_in(
    memory: &Memory,
    out: &Out<u64>,
    kind: Kind,
    size: u64,
    pitch: Option<u64>,
) -> Outcome {
    out.set(0)?;
    if size == 0 {
        return Ok(());
    }
    out.set(obtain(memory, kind, size, pitch)?)
}

pub fn obtain(memory: &Memory, kind: Kind, size: u64, pitch: Option<u64>) -> Result<u64, Failure> {
    let allocation = memory.allocate(kind, size).or_else(|_| {
        // A stream may be about to free some.
        runtime().device.hurry(&runtime().device.end_of_all());
        memory.allocate(kind, size)
    });
    let allocation = allocation.map_err(|_| {
        let (total, used) = (memory.capacity() >> 20, memory.used_here() >> 20);
        let whose =
            device::named(memory.device()).map_or("the emulator".into(), |it| it.to_string());
        Code::OUT_OF_MEMORY.because(format!(
            "it asked for {size} bytes, with {used} of {whose}'s {total} MiB in use; \
             the setting emulator.memory_mb gives it more"
        ))
    })?;
    lock(&runtime().origins).add(&allocation, pitch);
    Ok(allocation.address)
}

/// A graph's node that allocates, and the address that it will give.
pub fn node(memory: &Memory, size: u64) -> Result<(u64, Content), Failure> {
    let address = obtain(memory, Kind::Device, size, None)?;
    let reserved = Reserved::new(address).ok_or_else(|| Failure::invalid("its size is 0"))?;
    Ok((address, Content::Allocate(reserved)))
}

pub fn free_node(address: u64) -> Result<Content, Failure> {
    match reserved::is_graphs(address) {
        true => Ok(Content::Free(address)),
        false => Err(Failure::invalid(
            "a graph can free only what a graph has allocated",
        )),
    }
}

pub fn device(out: Out<u64>, size: u64) -> Outcome {
    allocate(&out, Kind::Device, size)
}

pub fn in_stream(out: Out<u64>, size: u64, stream: Handle) -> Outcome {
    let pool = pools::current_of(streams::queue(stream)?.device);
    from_pool(out, size, pool, stream)
}

pub fn from_pool(out: Out<u64>, size: u64, pool: Pool, stream: Handle) -> Outcome {
    let queue = streams::queue(stream)?;
    if queue.intake == Intake::Capture {
        if size == 0 {
            return out.set(0);
        }
        let (address, content) = node(runtime().memory_of(queue.device), size)?;
        return capturing::add(queue, content).and(out.set(address));
    }
    capturing::permit_unsafe()?;
    allocate_in(&pools::memory(pool)?, &out, Kind::Device, size, None)?;
    pools::note_allocation(pool);
    Ok(())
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
        Kind::Array(array) if array.level.is_some() => Some("cudaFreeMipmappedArray"),
        Kind::Array(_) => Some("cudaFreeArray"),
        Kind::Pinned => Some("cudaFreeHost"),
        Kind::Registered => Some("cudaHostUnregister"),
        Kind::Heap => Some("free or delete in a kernel"),
        Kind::Variable | Kind::Constant | Kind::ManagedVariable => None,
    }
}

/// The allocation that starts at `address`, if it may be freed as one of these kinds.
fn to_release(address: u64, kinds: &[Kind]) -> Result<Allocation, Failure> {
    if is_array_handle(address) {
        return Err(Failure::invalid(
            "that is an array, which needs cudaFreeArray or cudaFreeMipmappedArray",
        ));
    }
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

/// It first waits for every device that can use the memory.
pub fn release(address: u64, kinds: &[Kind]) -> Outcome {
    if address != 0 {
        let holder = runtime().memory.find(address);
        let can_use = |it| (holder.iter()).all(|holder| runtime().memory_of(it).reaches(holder));
        work::wait_for_devices(can_use)?;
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
    match queue.intake {
        _ if address == 0 => Ok(()),
        Intake::Capture => capturing::add(queue, free_node(address)?),
        _ => capturing::give(free_job(address, queue)?).map(drop),
    }
}

pub fn free_job(address: u64, queue: Queue) -> Result<Job, Failure> {
    let allocation = to_release(address, &[Kind::Device])?;
    lock(&runtime().origins).begin_free(&allocation, Release::Free);
    let (freed, bytes) = (allocation.clone(), address..address + allocation.size);
    Ok(Job::using(
        Work::here(Operation::Free(allocation.size), queue),
        Request::Free,
        Traits::default(),
        || Footprint::default().with(&allocation, Use::Write, [bytes]),
        move || release_now(&freed),
    ))
}

pub fn free_pinned(address: u64) -> Outcome {
    release(address, &[Kind::Pinned])
}

pub fn free_all(device: DeviceId) {
    // The other devices go on using a `__managed__` variable.
    let is_shared = |it: &Allocation| it.kind == Kind::ManagedVariable && device::all().count() > 1;
    let mut all = runtime().memory.live();
    all.retain(|it| it.device == device && !is_shared(it));
    for allocation in all {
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
    let allocation = unsafe { device::memory().register(address, size) }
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
    let holder = runtime().memory.find(address);
    let home = holder.as_ref().map_or(-2, |it| it.device.number());
    let is_reached = holder.iter().all(|it| device::memory().reaches(it));
    let (memory_type, on_device, on_host) = match holder.map(|it| it.kind) {
        None => (0, 0, address),
        Some(Kind::Pinned | Kind::Registered) => (1, address, address),
        Some(Kind::Managed | Kind::ManagedVariable) => (3, address, address),
        Some(_) => (2, if is_reached { address } else { 0 }, 0),
    };
    out.set(PointerAttributes {
        memory_type,
        device: home,
        on_device,
        on_host,
    })
}

pub fn info(free: Out<u64>, total: Out<u64>) -> Outcome {
    let memory = device::memory();
    free.offer(memory.capacity().saturating_sub(memory.used_here()));
    total.offer(memory.capacity());
    Ok(())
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
