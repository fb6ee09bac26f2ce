//! The functions of the CUDA runtime that a kernel can call.

use strum::EnumString;

/// Each has the name of its symbol, without the library's prefix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, strum::Display)]
pub enum RuntimeFunction {
    GetParameterBuffer,
    GetParameterBufferV2,
    LaunchDevice,
    LaunchDeviceV2,
    MemcpyAsync,
    Memcpy2DAsync,
    Memcpy3DAsync,
    MemsetAsync,
    Memset2DAsync,
    Memset3DAsync,
    StreamCreateWithFlags,
    StreamDestroy,
    StreamWaitEvent,
    EventCreateWithFlags,
    EventRecord,
    EventRecordWithFlags,
    EventDestroy,
    Malloc,
    Free,
    GetLastError,
    PeekAtLastError,
    GetErrorName,
    GetErrorString,
    GetDevice,
    GetDeviceCount,
    DeviceGetAttribute,
    DeviceGetLimit,
    DeviceGetCacheConfig,
    DeviceGetSharedMemConfig,
    RuntimeGetVersion,
    FuncGetAttributes,
    OccupancyMaxActiveBlocksPerMultiprocessor,
    OccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    GraphSetConditional,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RuntimeCall {
    pub function: RuntimeFunction,
    /// Whether it was compiled with a default stream for each thread.
    pub is_per_thread: bool,
}

impl RuntimeCall {
    pub fn of(symbol: &str) -> Option<Self> {
        let name = (symbol.strip_prefix("__cudaCDP2")).or_else(|| symbol.strip_prefix("cuda"))?;
        Some(Self {
            function: name.trim_end_matches("_ptsz").parse().ok()?,
            is_per_thread: name.ends_with("_ptsz"),
        })
    }
}

impl RuntimeFunction {
    pub fn takes_buffer(self) -> bool {
        matches!(self, Self::GetParameterBuffer | Self::GetParameterBufferV2)
    }

    pub fn queues_work(self) -> bool {
        use RuntimeFunction::*;
        matches!(
            self,
            LaunchDevice
                | LaunchDeviceV2
                | MemcpyAsync
                | Memcpy2DAsync
                | Memcpy3DAsync
                | MemsetAsync
                | Memset2DAsync
                | Memset3DAsync
        )
    }
}
