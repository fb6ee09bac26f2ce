//! The machine's GPUs: live figures from NVML, and CUDA's own view of the devices from cust.
//!
//! Both libraries are opened at run time, and neither is trusted to return: NVML is called on a
//! thread that nobody waits on for long, and CUDA in a child process that lives for a moment.

mod choice;
#[cfg(feature = "cust")]
mod cuda;
mod driver;
#[cfg(feature = "cust")]
mod forwarders;
mod nvml;
mod owners;
mod platform;
pub mod probe;
mod processes;
mod snapshot;
mod unavailable;
mod units;
mod visibility;

pub use choice::GpuSettings;
pub use driver::{Detail, Driver, look, look_in, platform};
pub use owners::end_own_process;
pub use platform::{Misfit, Platform};
pub use snapshot::{
    Choice, ComputeMode, Gpu, Memory, MigInstance, Owner, Process, Reason, Snapshot, Source,
};
pub use unavailable::Unavailable;
pub use units::{Bytes, Version, figure};

pub type Reading = Result<Snapshot, Unavailable>;

/// What CUDA is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Question {
    /// Names, limits and total memory, which need no context.
    Devices,
    /// Also the memory in use, which needs a context for a moment.
    Memory,
}
