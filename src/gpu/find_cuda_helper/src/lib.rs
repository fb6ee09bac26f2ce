//! Replaces the crate that cust's build script calls to link `libcuda`.

/// Links nothing: warpdeck opens the driver at run time, where there is one.
pub fn include_cuda() {}
