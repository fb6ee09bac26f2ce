//! NVML's lists of the processes on a GPU.
//!
//! nvml-wrapper calls the `_v3` functions. In drivers 535.43 to 535.86 those write longer records than
//! in any other, past the end of its buffer. The `_v2` functions have had one layout throughout.

use std::ffi::{c_uint, c_void};

use nvml_wrapper::Device;

use super::Bytes;

const SUCCESS: c_uint = 0;
const INSUFFICIENT_SIZE: c_uint = 7;
/// Processes may start between the question how many there are and the question which.
const SPARE: usize = 32;

/// `nvmlProcessInfo_v2_t`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub pid: c_uint,
    bytes: u64,
    instances: [c_uint; 2],
}

impl Record {
    pub fn memory(&self) -> Option<Bytes> {
        (self.bytes != u64::MAX).then_some(Bytes(self.bytes))
    }
}

/// Those that compute, and then those that only draw.
pub fn running(device: &Device) -> Option<Vec<Record>> {
    let mut all = list(device, "nvmlDeviceGetComputeRunningProcesses_v2")?;
    for drawing in list(device, "nvmlDeviceGetGraphicsRunningProcesses_v2").unwrap_or_default() {
        if all.iter().all(|computing| computing.pid != drawing.pid) {
            all.push(drawing);
        }
    }
    Some(all)
}

fn list(device: &Device, function: &str) -> Option<Vec<Record>> {
    type List = unsafe extern "C" fn(*mut c_void, *mut c_uint, *mut Record) -> c_uint;
    let library = &device.nvml().lib().__library;
    // SAFETY: both functions have this type in nvml.h.
    let list = unsafe { library.get::<List>(function.as_bytes()) }.ok()?;
    let mut needed = 0;
    for _ in 0..2 {
        let mut records = vec![Record::default(); needed + SPARE];
        let mut count = c_uint::try_from(records.len()).ok()?;
        // SAFETY: the handle lives as long as `device`, and NVML writes at most `count` records.
        let status = unsafe { list(device.handle().cast(), &mut count, records.as_mut_ptr()) };
        needed = count as usize;
        match status {
            SUCCESS => {
                records.truncate(needed);
                return Some(records);
            }
            INSUFFICIENT_SIZE => {}
            _ => break,
        }
    }
    None
}
