//! Which of our functions stands in for each of CUDA's.
//!
//! A function may leave out trailing arguments that change no result: in C's calling conventions
//! the caller sets them up and clears them away.

use super::entry::{Entry, Handler};
use super::{allocate, copy, device, error, function, launch, properties, registry, streams};

/// The name as the program's source spells it, without what the headers' macros append.
pub fn plain_name(symbol: &str) -> &str {
    let suffixes = ["_ptsz", "_ptds", "_v2"];
    suffixes.into_iter().fold(symbol, str::trim_end_matches)
}

/// Looks `$name` up among functions that return an `Outcome`.
macro_rules! wrapped {
    ($name:expr, uses_device: $uses:literal, $($($cuda:literal)|+ => $ours:path,)*) => {
        match $name {
            $($($cuda => {
                struct This;
                impl Entry for This {
                    const NAME: &str = $cuda;
                    const USES_DEVICE: bool = $uses;
                }
                Some($ours.wrap::<This>())
            })+)*
            _ => None,
        }
    };
}

pub fn find(symbol: &str) -> Option<usize> {
    let name = plain_name(symbol);
    (direct(name).map(|function| function as usize))
        .or_else(|| cuda12(symbol))
        .or_else(|| without_device(name))
        .or_else(|| memory(name))
        .or_else(|| execution(name))
}

/// Functions that have C's signature already.
fn direct(name: &str) -> Option<*const ()> {
    Some(match name {
        "__cudaRegisterFatBinary" => registry::register_file as _,
        "__cudaRegisterFunction" => registry::register_kernel as _,
        "__cudaRegisterVar" => registry::register_variable as _,
        "__cudaRegisterManagedVar" => registry::register_managed as _,
        "__cudaInitModule" => registry::initialize_managed as _,
        "__cudaGetKernel" => registry::kernel_handle as _,
        "__cudaRegisterFatBinaryEnd" | "__cudaUnregisterFatBinary" | "__cudaRegisterHostVar" => {
            registry::nothing_to_do as _
        }
        "__cudaPushCallConfiguration" => launch::push_config as _,
        "cudaGetLastError" => error::get_last as _,
        "cudaPeekAtLastError" => error::peek_at_last as _,
        "cudaGetErrorName" => error::name as _,
        "cudaGetErrorString" => error::description as _,
        _ if name.starts_with("__cudaRegisterLinkedBinary") => {
            registry::register_relocatable_file as _
        }
        _ => return None,
    })
}

fn cuda12(symbol: &str) -> Option<usize> {
    wrapped! { symbol.strip_suffix("_v2")?, uses_device: false,
        "cudaGetDeviceProperties" => properties::get_cuda12,
    }
}

fn without_device(name: &str) -> Option<usize> {
    wrapped! { name, uses_device: false,
        "__cudaPopCallConfiguration" => launch::pop_config,
        "cudaGetDeviceCount" => device::count,
        "cudaGetDevice" | "cudaChooseDevice" => device::current,
        "cudaSetDevice" | "cudaInitDevice" => device::check,
        "cudaGetDeviceProperties" => properties::get,
        "cudaDeviceGetAttribute" => properties::attribute,
        "cudaDeviceGetPCIBusId" => device::bus_id,
        "cudaDeviceCanAccessPeer" => device::can_access_peer,
        "cudaGetDeviceFlags" => device::flags,
        "cudaSetDeviceFlags" => device::set_flags,
        "cudaDriverGetVersion" | "cudaRuntimeGetVersion" => device::version,
        "cudaDeviceReset" | "cudaThreadExit" => device::reset,
    }
}

fn memory(name: &str) -> Option<usize> {
    wrapped! { name, uses_device: true,
        "cudaMalloc" => allocate::device,
        "cudaMallocAsync" => allocate::in_stream,
        "cudaMallocFromPoolAsync" => allocate::from_pool,
        "cudaMallocManaged" => allocate::managed,
        "cudaMallocHost" => allocate::pinned,
        "cudaHostAlloc" => allocate::pinned_with_flags,
        "cudaMallocPitch" => allocate::pitched,
        "cudaMalloc3D" => allocate::volume,
        "cudaFree" => allocate::free,
        "cudaFreeAsync" => allocate::free_in_stream,
        "cudaFreeHost" => allocate::free_pinned,
        "cudaHostRegister" => allocate::register,
        "cudaHostUnregister" => allocate::unregister,
        "cudaHostGetDevicePointer" => allocate::device_pointer,
        "cudaPointerGetAttributes" => allocate::pointer_attributes,
        "cudaMemGetInfo" => allocate::info,
        "cudaMemPrefetchAsync" | "cudaMemAdvise" => allocate::advise,
        "cudaDeviceGetDefaultMemPool" | "cudaDeviceGetMemPool" | "cudaMemPoolCreate"
            => allocate::pool,
        "cudaDeviceSetMemPool" | "cudaMemPoolSetAttribute" | "cudaMemPoolTrimTo"
            | "cudaMemPoolDestroy" => device::hint,
        "cudaMemcpy" => copy::bytes,
        "cudaMemcpyAsync" => copy::in_stream,
        "cudaMemcpy2D" | "cudaMemcpy2DAsync" => copy::rectangle,
        "cudaMemcpy3D" | "cudaMemcpy3DAsync" => copy::volume,
        "cudaMemcpyPeer" | "cudaMemcpyPeerAsync" => copy::between_devices,
        "cudaMemcpyToSymbol" | "cudaMemcpyToSymbolAsync" => copy::to_symbol,
        "cudaMemcpyFromSymbol" | "cudaMemcpyFromSymbolAsync" => copy::from_symbol,
        "cudaGetSymbolAddress" => copy::symbol_address,
        "cudaGetSymbolSize" => copy::symbol_size,
        "cudaMemset" => copy::fill,
        "cudaMemsetAsync" => copy::fill_in_stream,
        "cudaMemset2D" | "cudaMemset2DAsync" => copy::fill_2d,
        "cudaMemset3D" | "cudaMemset3DAsync" => copy::fill_3d,
    }
}

fn execution(name: &str) -> Option<usize> {
    wrapped! { name, uses_device: true,
        "cudaLaunchKernel" | "__cudaLaunchKernel" => launch::plain,
        "cudaLaunchCooperativeKernel" => launch::cooperative,
        "cudaLaunchKernelExC" => launch::extended,
        "cudaFuncGetAttributes" => function::attributes,
        "cudaFuncSetAttribute" => function::set_attribute,
        "cudaFuncSetCacheConfig" | "cudaFuncSetSharedMemConfig" => function::hint,
        "cudaGetKernel" | "cudaGetFuncBySymbol" => function::handle,
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor"
            | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => function::occupancy,
        "cudaOccupancyAvailableDynamicSMemPerBlock" => function::spare_shared,
        "cudaDeviceSynchronize" | "cudaThreadSynchronize" => device::synchronize,
        "cudaDeviceGetLimit" | "cudaThreadGetLimit" => device::limit,
        "cudaDeviceSetLimit" | "cudaThreadSetLimit" => device::set_limit,
        "cudaDeviceGetCacheConfig" => device::cache_preference,
        "cudaDeviceSetCacheConfig" => device::set_cache_preference,
        "cudaDeviceGetSharedMemConfig" => device::bank_size,
        "cudaDeviceEnablePeerAccess" | "cudaDeviceDisablePeerAccess" => device::peer_access,
        "cudaDeviceSetSharedMemConfig" | "cudaCtxResetPersistingL2Cache" | "cudaProfilerStart"
            | "cudaProfilerStop" => device::hint,
        "cudaStreamCreate" => streams::create,
        "cudaStreamCreateWithFlags" => streams::create_with_flags,
        "cudaStreamCreateWithPriority" => streams::create_with_priority,
        "cudaStreamDestroy" => streams::destroy,
        "cudaStreamGetFlags" => streams::flags,
        "cudaStreamGetPriority" => streams::priority,
        "cudaDeviceGetStreamPriorityRange" => streams::priority_range,
        "cudaStreamGetId" => streams::id,
        "cudaStreamGetDevice" | "cudaStreamIsCapturing" | "cudaStreamGetCaptureInfo"
            => streams::always_zero,
        "cudaStreamSynchronize" | "cudaStreamQuery" => streams::synchronize,
        "cudaStreamAttachMemAsync" | "cudaStreamSetAttribute" => streams::check,
        "cudaStreamWaitEvent" => streams::wait_event,
        "cudaLaunchHostFunc" => streams::call_host,
        "cudaStreamAddCallback" => streams::call_back,
        "cudaEventCreate" => streams::create_event,
        "cudaEventCreateWithFlags" => streams::create_event_with_flags,
        "cudaEventDestroy" => streams::destroy_event,
        "cudaEventRecord" | "cudaEventRecordWithFlags" => streams::record_event,
        "cudaEventSynchronize" | "cudaEventQuery" => streams::synchronize_event,
        "cudaEventElapsedTime" => streams::elapsed,
    }
}
