//! A GPU, through the driver's own functions. It is the first that `CUDA_VISIBLE_DEVICES` leaves.

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use libloading::Library;

use super::Device;
use crate::emulator::cudart::error_text;
use crate::emulator::estimate::{Card, Peaks, Sheet};
use crate::launch::plan::Plan;
use crate::launch::setup::Setup;

type Handle = *mut c_void;

const MAX_DYNAMIC_SHARED: c_int = 8;
/// The dynamic shared memory that a kernel has without asking.
const USUAL_SHARED: u32 = 48 << 10;
const CLOCK_KHZ: c_int = 13;
const MULTIPROCESSORS: c_int = 16;
const MEMORY_CLOCK_KHZ: c_int = 36;
const MEMORY_BUS_BITS: c_int = 37;
const MAJOR: c_int = 75;
const MINOR: c_int = 76;
const ERROR_LOG: c_uint = 5;
const ERROR_LOG_BYTES: c_uint = 6;
const LINE_INFO: c_uint = 13;

/// Calls a function of the driver, whose C types are those of the arguments.
macro_rules! call {
    ($driver:expr, $name:literal $(, $value:expr => $type:ty)*) => {
        // SAFETY: each use gives the types of cuda.h, and pointers to what outlives the call.
        unsafe { $driver.get::<unsafe extern "C" fn($($type),*) -> c_int>($name.as_bytes()).map(|function| function($($value),*)) }
            .map_err(anyhow::Error::from)
            .and_then(check)
    };
}

fn check(code: c_int) -> anyhow::Result<()> {
    match code {
        0 => Ok(()),
        // The runtime numbers its errors as the driver does.
        _ => bail!(error_text(code)),
    }
}

/// What a GPU says of itself.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Rates {
    pub name: String,
    pub peaks: Peaks,
    /// The most like it of those that there are estimates for.
    pub card: Card,
}

/// Keeps a stream waiting while the host fills it, so that the host's own pace is not timed.
static IS_HELD: AtomicBool = AtomicBool::new(false);

extern "C" fn hold(_: Handle) {
    // A launch may block, as under CUDA_LAUNCH_BLOCKING.
    let give_up = Instant::now() + Duration::from_millis(20);
    while IS_HELD.load(SeqCst) && Instant::now() < give_up {
        std::thread::yield_now();
    }
}

pub struct Gpu {
    driver: Rc<Library>,
    module: Handle,
    function: Handle,
}

impl Gpu {
    /// Several may be open at once, and they share one context.
    pub fn new(plan: &Plan) -> anyhow::Result<Self> {
        // SAFETY: it is NVIDIA's driver, which any CUDA program loads.
        let driver = unsafe { Library::new("libcuda.so.1") };
        let driver = Rc::new(driver.context("this machine has no NVIDIA driver")?);
        // Tools that watch the run need the driver until the process ends.
        std::mem::forget(Rc::clone(&driver));
        let mut context = null_mut();
        call!(driver, "cuInit", 0 => c_uint).context("no GPU is usable")?;
        call!(driver, "cuDevicePrimaryCtxRetain", &mut context => *mut Handle, 0 => c_int)
            .context("the GPU cannot be used")?;
        call!(driver, "cuCtxSetCurrent", context => Handle)?;
        let machine_code = plan.cubin.as_ref().and_then(|it| load(&driver, it).ok());
        let ptx = || load(&driver, CString::new(&*plan.ptx)?.as_bytes_with_nul());
        let module = machine_code
            .map_or_else(ptx, Ok)
            .context("the GPU cannot load the kernel")?;
        let (mut function, name) = (null_mut(), CString::new(&*plan.symbol)?);
        call!(driver, "cuModuleGetFunction", &mut function => *mut Handle, module => Handle, name.as_ptr() => *const c_char)?;
        Ok(Self {
            driver,
            module,
            function,
        })
    }

    /// Queues the launch, and does not wait for it.
    fn start(&self, setup: &Setup, arguments: &[Vec<u8>]) -> anyhow::Result<()> {
        let (function, shared) = (self.function, setup.shared_bytes);
        if shared > USUAL_SHARED / 2 {
            // If this is too much, the launch says so.
            call!(self.driver, "cuFuncSetAttribute", function => Handle, MAX_DYNAMIC_SHARED => c_int, shared as c_int => c_int).ok();
        }
        let pointers = Vec::from_iter(arguments.iter().map(|it| it.as_ptr()));
        let (grid, block, arguments) = (setup.shape.grid, setup.shape.block, pointers.as_ptr());
        macro_rules! launch {
            ($name:literal $($rest:tt)*) => {
                call!(self.driver, $name, function => Handle, grid.x => c_uint, grid.y => c_uint, grid.z => c_uint,
                      block.x => c_uint, block.y => c_uint, block.z => c_uint, shared => c_uint,
                      null_mut() => Handle, arguments => *const *const u8 $($rest)*)
            };
        }
        let started = match setup.is_cooperative {
            true => launch!("cuLaunchCooperativeKernel"),
            false => launch!("cuLaunchKernel", null_mut() => Handle),
        };
        started.with_context(|| format!("the GPU refused {}", setup.shape))
    }

    fn wait(&self) -> anyhow::Result<()> {
        call!(self.driver, "cuCtxSynchronize").context("it failed on the GPU")
    }

    pub fn rates(&self) -> anyhow::Result<Rates> {
        let attribute = |number: c_int| {
            let mut value = 0;
            call!(self.driver, "cuDeviceGetAttribute", &mut value => *mut u32, number => c_int, 0 => c_int).map(|()| value)
        };
        let mut name = [0u8; 256];
        call!(self.driver, "cuDeviceGetName", name.as_mut_ptr() => *mut u8, 255 => c_int, 0 => c_int)?;
        let bytes_a_cycle = 2 * u64::from(attribute(MEMORY_BUS_BITS)?) / 8;
        let sheet = Sheet {
            sm: attribute(MAJOR)? * 10 + attribute(MINOR)?,
            multiprocessors: attribute(MULTIPROCESSORS)?,
            mhz: attribute(CLOCK_KHZ)? / 1000,
            memory_gb_per_s: (bytes_a_cycle * u64::from(attribute(MEMORY_CLOCK_KHZ)?) / 1_000_000)
                as u32,
            ..*Card::default().sheet()
        };
        Ok(Rates {
            name: std::ffi::CStr::from_bytes_until_nul(&name)?
                .to_string_lossy()
                .into(),
            peaks: sheet.peaks(),
            card: Card::nearest(sheet.sm, sheet.multiprocessors, sheet.memory_gb_per_s),
        })
    }

    /// Launches it `count` times in a row, and gives the time between events before and after.
    pub fn time(
        &self,
        setup: &Setup,
        arguments: &[Vec<u8>],
        count: u32,
    ) -> anyhow::Result<Duration> {
        let (mut events, mut milliseconds) = ([null_mut(); 2], 0.0);
        for event in &mut events {
            call!(self.driver, "cuEventCreate", event => *mut Handle, 0 => c_uint)?;
        }
        IS_HELD.store(true, SeqCst);
        call!(self.driver, "cuLaunchHostFunc", null_mut() => Handle, hold => extern "C" fn(Handle), null_mut() => Handle)?;
        call!(self.driver, "cuEventRecord", events[0] => Handle, null_mut() => Handle)?;
        (0..count).try_for_each(|_| self.start(setup, arguments))?;
        call!(self.driver, "cuEventRecord", events[1] => Handle, null_mut() => Handle)?;
        IS_HELD.store(false, SeqCst);
        self.wait()?;
        call!(self.driver, "cuEventElapsedTime", &mut milliseconds => *mut f32, events[0] => Handle, events[1] => Handle)?;
        for event in events {
            call!(self.driver, "cuEventDestroy_v2", event => Handle)?;
        }
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1e3))
    }
}

fn load(driver: &Library, image: &[u8]) -> anyhow::Result<Handle> {
    let (mut module, mut log) = (null_mut(), vec![0u8; 1024]);
    let options = [ERROR_LOG, ERROR_LOG_BYTES, LINE_INFO];
    let mut values = [log.as_mut_ptr() as usize, log.len() - 1, 1];
    let loaded = call!(driver, "cuModuleLoadDataEx", &mut module => *mut Handle, image.as_ptr() => *const u8,
                       3 => c_uint, options.as_ptr() => *const c_uint, values.as_mut_ptr() => *mut usize);
    let log = String::from_utf8_lossy(&log);
    match (loaded, log.split(['\0', '\n']).next().unwrap_or_default()) {
        (Ok(()), _) => Ok(module),
        (Err(error), "") => Err(error),
        (Err(error), said) => bail!("{error} ({said})"),
    }
}

impl Device for Gpu {
    fn allocate(&mut self, _name: &str, bytes: u64) -> anyhow::Result<u64> {
        let mut address = 0;
        call!(self.driver, "cuMemAlloc_v2", &mut address => *mut u64, bytes => u64)
            .map(|()| address)
    }

    fn free(&mut self, address: u64) {
        call!(self.driver, "cuMemFree_v2", address => u64).ok();
    }

    fn variable(&mut self, symbol: &str) -> anyhow::Result<u64> {
        let (mut address, mut bytes, name) = (0, 0, CString::new(symbol)?);
        call!(self.driver, "cuModuleGetGlobal_v2", &mut address => *mut u64, &mut bytes => *mut u64,
              self.module => Handle, name.as_ptr() => *const c_char)
        .map(|()| address)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> anyhow::Result<()> {
        call!(self.driver, "cuMemcpyHtoD_v2", address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize)
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> anyhow::Result<()> {
        call!(self.driver, "cuMemcpyDtoH_v2", bytes.as_mut_ptr() => *mut u8, address => u64, bytes.len() => usize)
    }

    fn launch(&mut self, setup: &Setup, arguments: &[Vec<u8>]) -> anyhow::Result<()> {
        self.start(setup, arguments).and_then(|()| self.wait())
    }
}
