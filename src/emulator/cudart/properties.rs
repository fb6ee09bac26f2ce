//! `cudaDeviceProp` in each toolkit's layout, and the same figures as device attributes.

use super::entry::Out;
use super::error::{Failure, Outcome};
use super::layout::PITCH_ALIGNMENT;
use super::resources::{MOST_PITCHED, ROW_ALIGNMENT};
use super::{device, runtime};
use crate::emulator::exec::MULTIPROCESSORS;
use crate::emulator::memory::DeviceId;
use crate::geometry::WARP_SIZE;

const NAME: &str = "warpdeck CPU emulator";
const UUID_END: usize = 256 + 16;
/// The name, the UUID and the LUID, before the first number.
const IDENTITY_BYTES: usize = UUID_END + 8 + 4;
const LAST_ATTRIBUTE: u32 = 147;
/// `clock()` in a kernel counts at this rate.
const CLOCK_KHZ: u32 = 1_000_000;

/// A member of `cudaDeviceProp`, with the number of its `cudaDeviceAttr` and its value.
#[derive(Clone, Copy)]
enum Field {
    Int(u32, u32),
    /// An `int` that CUDA 13 dropped from the structure.
    Dropped(u32, u32),
    /// A `size_t`.
    Size(u32, u32),
    TotalMemory,
    /// This many `int`s of features that the emulator lacks.
    Zeros(usize),
}

/// In the structure's order, as far as the last that is not zero.
#[rustfmt::skip]
fn fields(device: DeviceId) -> Vec<Field> {
    use Field::{Dropped, Int, Size, TotalMemory, Zeros};
    let limits = device::limits();
    let (block, grid) = (limits.block, limits.grid);
    vec![
        TotalMemory,
        Size(8, limits.shared_per_block),
        Int(12, limits.registers_per_block),
        Int(10, WARP_SIZE),
        Size(11, i32::MAX as u32),  // memPitch
        Int(1, limits.threads_per_block),
        Int(2, block.x), Int(3, block.y), Int(4, block.z),
        Int(5, grid.x), Int(6, grid.y), Int(7, grid.z),
        Dropped(13, CLOCK_KHZ),
        Size(9, 64 << 10),          // totalConstMem
        Int(75, limits.capability.major), Int(76, limits.capability.minor),
        Size(14, PITCH_ALIGNMENT),  // textureAlignment
        Size(51, ROW_ALIGNMENT),    // texturePitchAlignment
        Dropped(15, 1),             // deviceOverlap
        Int(16, MULTIPROCESSORS),
        Dropped(17, 0),             // kernelExecTimeoutEnabled
        Int(18, 0),                 // integrated
        Int(19, 1),                 // canMapHostMemory
        Dropped(20, 0),             // computeMode
        // The most texels of each kind of texture, and then of surface.
        Int(21, 131_072), Int(77, 32_768), Dropped(69, 1 << 28),
        Int(22, 131_072), Int(23, 65_536), Int(73, 32_768), Int(74, 32_768),
        Int(70, MOST_PITCHED[0]), Int(71, MOST_PITCHED[1]), Int(72, MOST_PITCHED[2]),
        Int(45, 32_768), Int(46, 32_768),
        Int(24, 16_384), Int(25, 16_384), Int(26, 16_384), Int(47, 8192), Int(48, 8192), Int(49, 32_768),
        Int(52, 32_768), Int(42, 32_768), Int(43, 2048),
        Int(27, 32_768), Int(28, 32_768), Int(29, 2048), Int(53, 32_768), Int(54, 2046),
        Int(55, 32_768), Int(56, 131_072), Int(57, 65_536), Int(58, 16_384), Int(59, 16_384), Int(60, 16_384),
        Int(61, 32_768), Int(62, 2048), Int(63, 32_768), Int(64, 32_768), Int(65, 2048),
        Int(66, 32_768), Int(67, 32_768), Int(68, 2046),
        Size(30, PITCH_ALIGNMENT),  // surfaceAlignment
        Int(31, 0),                 // concurrentKernels
        Int(32, 0),                 // ECCEnabled
        Int(33, device.index() as u32), // pciBusID
        Zeros(3),                   // the rest of its PCI address, TCC
        Int(40, 1),                 // asyncEngineCount
        Int(41, 1),                 // unifiedAddressing
        // Programs divide by these three, so they are round figures and not zero.
        Dropped(36, CLOCK_KHZ),     // memoryClockRate
        Int(37, 64),                // memoryBusWidth
        Int(38, 1 << 20),           // l2CacheSize
        Int(108, 0),                // persistingL2CacheMaxSize
        Int(39, limits.threads_per_sm),
        Int(78, 1),                 // streamPrioritiesSupported
        Int(79, 1), Int(80, 1),     // globalL1CacheSupported, localL1CacheSupported
        Size(81, limits.shared_per_sm),
        Int(82, limits.registers_per_sm),
        Int(83, 1),                 // managedMemory
        Zeros(3),                   // multi-GPU boards, hostNativeAtomicSupported
        Dropped(87, 2),             // singleToDoublePrecisionPerfRatio
        Int(88, 0),                 // pageableMemoryAccess
        Int(89, 1),                 // concurrentManagedAccess
        Int(90, 1),                 // computePreemptionSupported
        Int(91, 1),                 // canUseHostPointerForRegisteredMem
        Int(95, 1),                 // cooperativeLaunch
        Dropped(96, 0),             // cooperativeMultiDeviceLaunch
        Size(97, limits.shared_per_block_opt_in),
        Zeros(2),                   // the host's page tables
        Int(106, limits.blocks_per_sm),
        Int(109, 0),                // accessPolicyMaxWindowSize
        Size(111, limits.shared_reserved_per_block),
        Int(99, 1),                 // hostRegisterSupported
        Zeros(3),                   // sparse arrays, read-only registering, semaphores
        Int(115, 1),                // memoryPoolsSupported
    ]
}

fn layout<const SIZE: usize>(toolkit: i32, device: DeviceId) -> [u8; SIZE] {
    let mut bytes = Vec::from(NAME);
    bytes.resize(IDENTITY_BYTES, 0);
    bytes[UUID_END - 1] = device.index() as u8;
    let mut put = |value: &[u8]| {
        bytes.resize(bytes.len().next_multiple_of(value.len()), 0);
        bytes.extend(value);
    };
    for field in fields(device) {
        match field {
            Field::Dropped(..) if toolkit >= 13 => {}
            Field::Int(_, value) | Field::Dropped(_, value) => put(&value.to_ne_bytes()),
            Field::Size(_, value) => put(&u64::from(value).to_ne_bytes()),
            Field::TotalMemory => put(&runtime().memory.capacity().to_ne_bytes()),
            Field::Zeros(count) => (0..count).for_each(|_| put(&[0; 4])),
        }
    }
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// CUDA 12 has a function name of its own for this, and the toolkits on either side share one.
pub fn get(out: Out<()>, device: i32) -> Outcome {
    let device = device::numbered(device)?;
    match device::toolkit_version() / 1000 {
        toolkit @ ..12 => out.cast().set(layout::<728>(toolkit, device)),
        toolkit => out.cast().set(layout::<1008>(toolkit, device)),
    }
}

pub fn get_cuda12(out: Out<[u8; 1032]>, device: i32) -> Outcome {
    out.set(layout(12, device::numbered(device)?))
}

pub fn attribute(out: Out<u32>, attribute: u32, device: i32) -> Outcome {
    let device = device::numbered(device)?;
    if !(1..=LAST_ATTRIBUTE).contains(&attribute) {
        return Err(Failure::invalid("there is no such attribute"));
    }
    let value = fields(device).into_iter().find_map(|field| match field {
        Field::Int(id, value) | Field::Dropped(id, value) | Field::Size(id, value) => {
            (id == attribute).then_some(value)
        }
        Field::TotalMemory | Field::Zeros(_) => None,
    });
    out.set(value.unwrap_or(0))
}
