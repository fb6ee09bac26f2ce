//! The emulated devices: choosing one, and its limits and settings.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome, known_flags};
use super::stack::Stack;
use super::{report, runtime, work};
use crate::emulator::memory::{DeviceId, Memory};
use crate::emulator::{Finding, FindingKind};
use crate::geometry::Limits;
use crate::locks::lock;

/// `cudaDeviceMapHost`, which is always on.
const MAP_HOST: u32 = 8;
const HEAP_LIMIT: usize = 2;
const SYNC_DEPTH: usize = 3;
const PENDING_LAUNCHES: usize = 4;
/// For a program with no device code to tell by.
const NEWEST_TOOLKIT: i32 = 13_000;

thread_local! {
    static CURRENT: Cell<DeviceId> = const { Cell::new(DeviceId::FIRST) };
}

/// Where the program first asked how many devices there are.
static COUNTED_AT: OnceLock<Stack> = OnceLock::new();

pub struct Settings {
    flags: u32,
    cache_preference: u32,
    /// By `cudaLimit`. The memory keeps the heap's.
    limits: [Option<u64>; 7],
}

impl Default for Settings {
    fn default() -> Self {
        let (stack, printf, launches, fetch) = (Some(1024), Some(1 << 20), Some(2048), Some(64));
        Self {
            flags: MAP_HOST,
            cache_preference: 0,
            limits: [stack, printf, None, Some(2), launches, fetch, Some(0)],
        }
    }
}

pub fn limits() -> Limits {
    runtime().config.settings.arch.limits()
}

pub fn toolkit_version() -> i32 {
    let version = lock(&runtime().registry).toolkit_version();
    version.unwrap_or(NEWEST_TOOLKIT)
}

pub fn version(out: Out<i32>) -> Outcome {
    out.set(toolkit_version())
}

pub fn all() -> impl Iterator<Item = DeviceId> {
    DeviceId::all().take(runtime().config.settings.devices.get())
}

/// A device is worth naming only where there are several.
pub fn named(device: DeviceId) -> Option<DeviceId> {
    (all().count() > 1).then_some(device)
}

/// This host thread's.
pub fn current() -> DeviceId {
    CURRENT.get()
}

/// The memory of the current device.
pub fn memory() -> &'static Memory {
    runtime().memory_of(current())
}

/// The device that the program means by a number.
pub fn numbered(number: i32) -> Result<DeviceId, Failure> {
    all().find(|it| it.number() == number).ok_or_else(|| {
        let has = match all().count() {
            1 => "only device 0".into(),
            count => format!("devices 0 to {}", count - 1),
        };
        let could_exist = (0..DeviceId::MOST as i32).contains(&number);
        Code::INVALID_DEVICE
            .because(format!(
                "there is no device {number}; the emulator has {has}"
            ))
            .advising(could_exist.then(|| how_to_have(number as usize + 1)))
    })
}

fn how_to_have(count: usize) -> String {
    let most = DeviceId::MOST;
    format!("For more, up to {most}, put devices = {count} under [emulator] in the settings.")
}

pub fn check(device: i32) -> Outcome {
    numbered(device).map(drop)
}

pub fn count(out: Out<i32>) -> Outcome {
    COUNTED_AT.get_or_init(Stack::here);
    out.set(all().count() as i32)
}

/// A program that needs several devices counts them, and leaves if they are too few.
pub fn report_too_few() {
    let (count, is_idle) = (all().count(), !work::has_been_given());
    if let Some(stack) = COUNTED_AT.get()
        && is_idle
        && count < DeviceId::MOST
        && runtime().may_want_devices.load(Relaxed)
    {
        let message = format!(
            "the program counted the devices, found {count}, and ended with no work done. {}",
            how_to_have((count + 1).next_power_of_two())
        );
        report(Finding::new(FindingKind::FewDevices, stack.line(), message));
    }
}

pub fn get(out: Out<i32>) -> Outcome {
    out.set(current().number())
}

pub fn set(device: i32) -> Outcome {
    CURRENT.set(numbered(device)?);
    Ok(())
}

/// They are all alike.
pub fn choose(out: Out<i32>) -> Outcome {
    out.set(0)
}

fn bus_id_of(device: DeviceId) -> String {
    format!("0000:{:02x}:00.0", device.number())
}

pub fn bus_id(out: Out<[u8; 13]>, length: i32, device: i32) -> Outcome {
    let id = bus_id_of(numbered(device)?);
    if length < 13 {
        return Err(Failure::invalid("a bus id needs 13 bytes"));
    }
    out.set(std::array::from_fn(|at| {
        id.as_bytes().get(at).copied().unwrap_or(0)
    }))
}

pub fn by_bus_id(out: Out<i32>, id: Option<&c_char>) -> Outcome {
    // SAFETY: the program passes a C string.
    let id = unsafe { CStr::from_ptr(required(id)?) }.to_string_lossy();
    let found = all().find(|&it| id.len() > 4 && bus_id_of(it).contains(&*id));
    let found = found.ok_or_else(|| Code::INVALID_DEVICE.because("no device has that bus id"));
    out.set(found?.number())
}

/// Does something with the current device's settings.
fn with_settings<R>(act: impl FnOnce(&mut Settings) -> R) -> R {
    act(&mut lock(&runtime().settings)[current().index()])
}

pub fn reset_settings() {
    with_settings(|it| *it = Settings::default());
}

pub fn flags(out: Out<u32>) -> Outcome {
    out.set(with_settings(|it| it.flags))
}

pub fn set_flags(flags: u32) -> Outcome {
    let flags = known_flags(flags, 0xff)? | MAP_HOST;
    with_settings(|it| it.flags = flags);
    Ok(())
}

pub fn cache_preference(out: Out<u32>) -> Outcome {
    out.set(with_settings(|it| it.cache_preference))
}

pub fn set_cache_preference(preference: u32) -> Outcome {
    let preference = known_flags(preference, 3)?;
    with_settings(|it| it.cache_preference = preference);
    Ok(())
}

/// `cudaSharedMemBankSizeFourByte`, as on every GPU since 2014.
pub fn bank_size(out: Out<u32>) -> Outcome {
    out.set(1)
}

fn stored_limit(state: &mut Settings, limit: u32) -> Result<&mut u64, Failure> {
    let slot = state.limits.get_mut(limit as usize);
    let slot = slot.ok_or_else(|| Failure::invalid("there is no such limit"))?;
    let exists = limit as usize != SYNC_DEPTH || runtime().config.settings.arch.sm() < 90;
    let unsupported = || Code::UNSUPPORTED_LIMIT.because("GPUs from sm_90 on have no such limit");
    slot.as_mut().filter(|_| exists).ok_or_else(unsupported)
}

pub fn limit(out: Out<u64>, limit: u32) -> Outcome {
    out.set(match limit as usize {
        HEAP_LIMIT => memory().heap_limit(),
        _ => with_settings(|it| stored_limit(it, limit).copied())?,
    })
}

pub fn pending_launches(device: DeviceId) -> u64 {
    as_current(device, || {
        with_settings(|it| it.limits[PENDING_LAUNCHES].unwrap_or(0))
    })
}

/// For a kernel's calls, which are made on whichever thread runs it.
pub fn as_current<R>(device: DeviceId, call: impl FnOnce() -> R) -> R {
    let own = CURRENT.replace(device);
    let result = call();
    CURRENT.set(own);
    result
}

pub fn set_limit(limit: u32, value: u64) -> Outcome {
    synchronize()?;
    match limit as usize {
        HEAP_LIMIT => memory().set_heap_limit(value),
        _ => with_settings(|it| stored_limit(it, limit).map(|slot| *slot = value))?,
    }
    Ok(())
}

pub fn synchronize() -> Outcome {
    work::wait_for_devices(|it| it == current())
}

/// Accepts a call that changes no result.
pub fn hint() -> Outcome {
    Ok(())
}
