//! Which CUDA releases a machine's driver and GPUs can run.

use std::sync::OnceLock;

use super::{Snapshot, Version};
use crate::geometry::Capability;

/// Neither the driver nor the GPUs change while we run.
static SEEN: OnceLock<Platform> = OnceLock::new();

/// What is unknown rules out nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Platform {
    /// The newest CUDA that the driver supports.
    pub driver: Option<Version>,
    pub oldest_gpu: Option<Capability>,
}

/// Why a release's programs would not run. It reads on from the release's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("is too new for this driver, which supports CUDA {0}")]
    Driver(Version),
    #[error("cannot build for {0} GPUs")]
    Gpu(Capability),
}

impl Platform {
    pub fn of(snapshot: &Snapshot) -> Self {
        let visible = snapshot.gpus.iter().filter(|gpu| gpu.ordinal.is_some());
        Self {
            driver: snapshot.cuda,
            oldest_gpu: visible.filter_map(|gpu| gpu.capability).min(),
        }
    }

    /// That of the first reading. `read` takes one, where there has been none.
    pub(super) fn remembered(read: impl FnOnce() -> Self) -> Self {
        // Reading comes back here, and so must not happen inside `get_or_init`.
        let platform = SEEN.get().copied().unwrap_or_else(read);
        *SEEN.get_or_init(|| platform)
    }

    /// A driver runs machine code from every release of its own major version, later ones too.
    pub fn runs(self, release: Version) -> Result<(), Misfit> {
        let too_old = |gpu: &Capability| *gpu < release.oldest_gpu();
        match (self.driver, self.oldest_gpu.filter(too_old)) {
            (Some(driver), _) if driver.major < release.major => Err(Misfit::Driver(driver)),
            (_, Some(gpu)) => Err(Misfit::Gpu(gpu)),
            _ => Ok(()),
        }
    }
}

impl Version {
    fn oldest_gpu(self) -> Capability {
        Capability::from_sm(match self.major {
            ..=10 => 30,
            11 => 35,
            12 => 50,
            _ => 75,
        })
    }
}
