//! What CUDA 13 removed, and what takes its place.

/// Each field of `cudaDeviceProp`, and the attribute that has its value.
const FIELDS: [(&str, &str); 7] = [
    ("clockRate", "cudaDevAttrClockRate"),
    ("memoryClockRate", "cudaDevAttrMemoryClockRate"),
    ("deviceOverlap", "cudaDevAttrGpuOverlap"),
    ("kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"),
    ("computeMode", "cudaDevAttrComputeMode"),
    ("maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"),
    (
        "singleToDoublePrecisionPerfRatio",
        "cudaDevAttrSingleToDoublePrecisionPerfRatio",
    ),
];

const FUNCTIONS: [(&str, &str); 7] = [
    ("cudaThreadSynchronize", "cudaDeviceSynchronize"),
    ("cudaThreadExit", "cudaDeviceReset"),
    ("cudaThreadGetLimit", "cudaDeviceGetLimit"),
    ("cudaThreadSetLimit", "cudaDeviceSetLimit"),
    ("cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"),
    ("cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"),
    (
        "cudaLaunchCooperativeKernelMultiDevice",
        "cudaLaunchCooperativeKernel on each device",
    ),
];

/// For a message of nvcc's front end, or of gcc's.
pub fn explain(message: &str) -> Option<String> {
    let quotes = |name: &str| message.split(['"', '\'']).nth(1) == Some(name);
    let lacks_field = |name: &str| {
        let (owner, rest) = message.split_once("has no member").unwrap_or_default();
        owner.contains("cudaDeviceProp") && rest.split(['"', '\'']).nth(1) == Some(name)
    };
    if let Some((_, attribute)) = FIELDS.iter().find(|(name, _)| lacks_field(name)) {
        return Some(format!(
            "CUDA 13 removed this field. Use cudaDeviceGetAttribute(&value, {attribute}, device)."
        ));
    }
    if lacks_field("cooperativeMultiDeviceLaunch") {
        return Some("CUDA 13 removed this field, and such launches with it.".into());
    }
    let is_undeclared = message.ends_with("is undefined") || message.contains("was not declared");
    let (_, heir) = FUNCTIONS
        .iter()
        .find(|(name, _)| is_undeclared && quotes(name))?;
    Some(format!("CUDA 13 removed this function. Use {heir}."))
}
