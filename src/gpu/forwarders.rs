//! The driver functions that cust calls, defined here so that the binary starts with no
//! `libcuda.so.1`. Each passes its call on to that library, opened on first use.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use libloading::Library;

type Code = c_uint;

const SUCCESS: Code = 0;
const STUB_LIBRARY: Code = 34;
const SYMBOL_NOT_FOUND: Code = 302;
pub const SYSTEM_DRIVER_MISMATCH: Code = 803;
const UNKNOWN: Code = 999;

static DRIVER: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: the driver's library has no initializer that depends on this process's state.
    unsafe { Library::new("libcuda.so.1") }.ok()
});

/// cust reads a result as an enum of CUDA 11.4's codes, where any other is undefined behaviour.
fn known_to_cust(code: Code) -> Code {
    match code {
        SUCCESS..=8 | 100..=102 | SYMBOL_NOT_FOUND | 304 | 800..=804 => code,
        STUB_LIBRARY => SYMBOL_NOT_FOUND,
        _ => UNKNOWN,
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> Code {
            type Function = unsafe extern "C" fn($($type),*) -> Code;
            let name = stringify!($name).as_bytes();
            // SAFETY: `Function` is the signature that cuda.h gives this name.
            let function = DRIVER.as_ref().and_then(|it| unsafe { it.get::<Function>(name) }.ok());
            // SAFETY: our caller keeps the contract of the driver's function.
            function.map_or(SYMBOL_NOT_FOUND, |call| known_to_cust(unsafe { call($($argument),*) }))
        }
    )*};
}

forward! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut c_int, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, length: c_int, device: c_int);
    cuDeviceGetUuid(uuid: *mut [u8; 16], device: c_int);
    cuDeviceGetAttribute(value: *mut c_int, attribute: c_uint, device: c_int);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: c_int);
    cuDevicePrimaryCtxRetain(context: *mut *mut c_void, device: c_int);
    cuDevicePrimaryCtxRelease_v2(device: c_int);
    cuCtxSetCurrent(context: *mut c_void);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
}

pub fn init_code() -> Code {
    // SAFETY: 0 is the one valid value of the flags.
    unsafe { cuInit(0) }
}

/// cust has no call for this.
pub fn uuid(device: c_int) -> Option<u128> {
    let mut bytes = [0; 16];
    // SAFETY: a CUuuid is 16 bytes.
    let code = unsafe { cuDeviceGetUuid(&mut bytes, device) };
    (code == SUCCESS).then(|| u128::from_be_bytes(bytes))
}

pub fn attribute(device: c_int, number: c_uint) -> Option<u32> {
    let mut value = 0;
    // SAFETY: the driver writes one int, or refuses a number that it does not know.
    let code = unsafe { cuDeviceGetAttribute(&mut value, number, device) };
    (code == SUCCESS).then_some(value.unsigned_abs())
}
