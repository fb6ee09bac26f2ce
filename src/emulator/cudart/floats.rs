//! Keeps the program's own rounding mode, flushing and traps away from the device's arithmetic.
//!
//! They belong to a thread, and ours is often the program's. `-ffast-math` alone turns flushing on.

use std::ffi::c_int;

/// Room for any C library's `fenv_t`.
type Environment = [u64; 8];

unsafe extern "C" {
    fn fegetenv(environment: *mut Environment) -> c_int;
    fn fesetenv(environment: *const Environment) -> c_int;
}

/// Runs in the default environment, and then gives the thread its own back, flags and all.
pub fn with_defaults<T>(run: impl FnOnce() -> T) -> T {
    const DEFAULT: *const Environment = std::ptr::without_provenance(usize::MAX);
    let mut own = Environment::default();
    // SAFETY: there is room, and `DEFAULT` is C's `FE_DFL_ENV`.
    unsafe {
        fegetenv(&mut own);
        fesetenv(DEFAULT);
    }
    let result = run();
    // SAFETY: it was filled above.
    unsafe { fesetenv(&own) };
    result
}
