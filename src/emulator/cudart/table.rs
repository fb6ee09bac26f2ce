//! Which of our functions stands in for each of CUDA's.
//!
//! A function may leave out trailing arguments that change no result: in C's calling conventions
//! the caller sets them up and clears them away.

use super::entry::{Entry, Handler};
use super::{
    allocate, arrays, channels, copy, device, error, events, function, launch, managed, peers,
    pools, properties, registry, reset, resources, streams, textures,
};

/// The name as the program's source spells it, without what the headers' macros append.
pub fn plain_name(symbol: &str) -> &str {
    let suffixes = ["_ptsz", "_ptds", "_v2"];
    suffixes.into_iter().fold(symbol, str::trim_end_matches)
}

/// Looks `$symbol` up among functions that return an `Outcome`.
macro_rules! wrapped {
    ($symbol:expr, uses_device: $uses:literal, $($($cuda:literal)|+ => $ours:path,)*) => {
        match plain_name($symbol) {
            $($($cuda => {
                struct This<const PER_THREAD: bool>;
                impl<const PER_THREAD: bool> Entry for This<PER_THREAD> {
                    const NAME: &str = $cuda;
                    const USES_DEVICE: bool = $uses;
                    const IS_PER_THREAD: bool = PER_THREAD;
                }
                Some(match $symbol.ends_with("_ptsz") || $symbol.ends_with("_ptds") {
                    true => $ours.wrap::<This<true>>(),
                    false => $ours.wrap::<This<false>>(),
                })
            })+)*
            _ => None,
        }
    };
}
pub(super) use wrapped;

pub fn find(symbol: &str) -> Option<usize> {
    let name = plain_name(symbol);
    (direct(name).map(|function| function as usize))
        .or_else(|| cuda12(symbol))
        .or_else(|| without_device(symbol))
        .or_else(|| memory(symbol))
        .or_else(|| texels(symbol))
        .or_else(|| execution(symbol))
        .or_else(|| launches(symbol))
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
        "cudaCreateChannelDesc" => channels::create as _,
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
    symbol.contains("_v2").then_some(())?;
    wrapped! { symbol, uses_device: false,
        "cudaMemPrefetchAsync" => managed::prefetch_to_location,
        "cudaMemAdvise" => managed::advise_of_location,
        "cudaGetDeviceProperties" => properties::get_cuda12,
    }
}

fn without_device(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: false,
        "__cudaPopCallConfiguration" => launch::pop_config,
        "cudaGetDeviceCount" => device::count,
        "cudaGetDevice" => device::get,
        "cudaChooseDevice" => device::choose,
        "cudaSetDevice" => device::set,
        "cudaInitDevice" => device::check,
        "cudaGetDeviceProperties" => properties::get,
        "cudaDeviceGetAttribute" => properties::attribute,
        "cudaDeviceGetPCIBusId" => device::bus_id,
        "cudaDeviceGetByPCIBusId" => device::by_bus_id,
        "cudaDeviceCanAccessPeer" => peers::can_access,
        "cudaDeviceGetP2PAttribute" => peers::attribute,
        "cudaGetDeviceFlags" => device::flags,
        "cudaSetDeviceFlags" => device::set_flags,
        "cudaDriverGetVersion" | "cudaRuntimeGetVersion" => device::version,
        "cudaDeviceReset" | "cudaThreadExit" => reset::device,
    }
}

fn memory(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: true,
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
        "cudaMemPrefetchAsync" => managed::prefetch,
        "cudaMemAdvise" => managed::advise,
        "cudaDeviceGetDefaultMemPool" => pools::get_default,
        "cudaDeviceGetMemPool" => pools::get,
        "cudaDeviceSetMemPool" => pools::set,
        "cudaMemPoolCreate" => pools::create,
        "cudaMemPoolDestroy" => pools::destroy,
        "cudaMemPoolTrimTo" => pools::trim,
        "cudaMemPoolGetAttribute" => pools::attribute,
        "cudaMemPoolSetAttribute" => pools::set_attribute,
        "cudaMemPoolGetAccess" => pools::access,
        "cudaMemPoolSetAccess" => pools::set_access,
        "cudaMemcpy" => copy::bytes,
        "cudaMemcpyAsync" => copy::bytes_in,
        "cudaMemcpy2D" => copy::rectangle,
        "cudaMemcpy2DAsync" => copy::rectangle_in,
        "cudaMemcpy3D" => copy::volume,
        "cudaMemcpy3DAsync" => copy::volume_in,
        "cudaMemcpyPeer" => copy::between_devices,
        "cudaMemcpyPeerAsync" => copy::between_devices_in,
        "cudaMemcpy3DPeer" => copy::volume_between_devices,
        "cudaMemcpy3DPeerAsync" => copy::volume_between_devices_in,
        "cudaMemcpyToSymbol" => copy::to_symbol,
        "cudaMemcpyToSymbolAsync" => copy::to_symbol_in,
        "cudaMemcpyFromSymbol" => copy::from_symbol,
        "cudaMemcpyFromSymbolAsync" => copy::from_symbol_in,
        "cudaGetSymbolAddress" => copy::symbol_address,
        "cudaGetSymbolSize" => copy::symbol_size,
        "cudaMemset" => copy::fill,
        "cudaMemsetAsync" => copy::fill_in,
        "cudaMemset2D" => copy::fill_2d,
        "cudaMemset2DAsync" => copy::fill_2d_in,
        "cudaMemset3D" => copy::fill_3d,
        "cudaMemset3DAsync" => copy::fill_3d_in,
    }
}

fn texels(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: true,
        "cudaMallocArray" => arrays::flat,
        "cudaMalloc3DArray" => arrays::solid,
        "cudaMallocMipmappedArray" => arrays::mipmapped,
        "cudaGetMipmappedArrayLevel" => arrays::level,
        "cudaFreeArray" => arrays::free,
        "cudaFreeMipmappedArray" => arrays::free_mipmapped,
        "cudaArrayGetInfo" => arrays::info,
        "cudaGetChannelDesc" => arrays::channels,
        "cudaMemcpyToArray" => copy::to_array,
        "cudaMemcpyToArrayAsync" => copy::to_array_in,
        "cudaMemcpyFromArray" => copy::from_array,
        "cudaMemcpyFromArrayAsync" => copy::from_array_in,
        "cudaMemcpyArrayToArray" => copy::between_arrays,
        "cudaMemcpy2DToArray" => copy::rectangle_to_array,
        "cudaMemcpy2DToArrayAsync" => copy::rectangle_to_array_in,
        "cudaMemcpy2DFromArray" => copy::rectangle_from_array,
        "cudaMemcpy2DFromArrayAsync" => copy::rectangle_from_array_in,
        "cudaMemcpy2DArrayToArray" => copy::rectangle_between_arrays,
        "cudaCreateTextureObject" => textures::create_texture,
        "cudaDestroyTextureObject" => textures::destroy_texture,
        "cudaGetTextureObjectResourceDesc" => textures::texture_resource,
        "cudaGetTextureObjectTextureDesc" => textures::settings,
        "cudaGetTextureObjectResourceViewDesc" => textures::view,
        "cudaCreateSurfaceObject" => textures::create_surface,
        "cudaDestroySurfaceObject" => textures::destroy_surface,
        "cudaGetSurfaceObjectResourceDesc" => textures::surface_resource,
        "cudaDeviceGetTexture1DLinearMaxWidth" => resources::widest_linear,
    }
}

fn execution(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: true,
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
        "cudaDeviceEnablePeerAccess" => peers::enable,
        "cudaDeviceDisablePeerAccess" => peers::disable,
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
        "cudaStreamGetDevice" => streams::device,
        "cudaStreamSynchronize" => streams::synchronize,
        "cudaStreamQuery" => streams::query,
        "cudaStreamAttachMemAsync" | "cudaStreamSetAttribute" => streams::check,
        "cudaStreamWaitEvent" => events::make_wait,
        "cudaLaunchHostFunc" => streams::call_host,
        "cudaStreamAddCallback" => streams::call_back,
        "cudaEventCreate" => events::create,
        "cudaEventCreateWithFlags" => events::create_with_flags,
        "cudaEventDestroy" => events::destroy,
        "cudaEventRecord" => events::record,
        "cudaEventRecordWithFlags" => events::record_with_flags,
        "cudaEventSynchronize" => events::synchronize,
        "cudaEventQuery" => events::query,
        "cudaEventElapsedTime" => events::elapsed,
    }
}

/// These check the device themselves, so that a refusal is told of the launch.
fn launches(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: false,
        "cudaLaunchKernel" | "__cudaLaunchKernel" => launch::plain,
        "cudaLaunchCooperativeKernel" => launch::cooperative,
        "cudaLaunchKernelExC" => launch::extended,
    }
}
