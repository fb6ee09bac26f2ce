//! Why no GPU can be used, and what to do about it.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Unavailable {
    #[error("this machine has no NVIDIA driver")]
    NoDriver,
    #[error("the NVIDIA driver finds no usable GPU")]
    NoDevice,
    #[error("the NVIDIA driver and its libraries are of different versions")]
    VersionMismatch,
    #[error("you are not allowed to use this machine's GPUs")]
    NoPermission,
    #[error("CUDA_VISIBLE_DEVICES={0:?} hides every GPU")]
    Hidden(String),
    #[error("the NVIDIA driver is not answering")]
    Hung,
    #[error("the NVIDIA driver failed: {0}")]
    Failed(String),
}

impl Unavailable {
    pub fn advice(&self) -> &'static str {
        match self {
            Self::NoDriver => "On a cluster this is usual for a login node: GPUs come with a job.",
            Self::NoDevice => "In a job or a container, ask for a GPU when you start it.",
            Self::VersionMismatch => {
                "The driver was upgraded with no reboot. Ask an administrator to reboot."
            }
            Self::NoPermission => {
                "Ask for a GPU in a job, or ask an administrator for access to /dev/nvidia*."
            }
            Self::Hidden(_) => "Unset it, or name a GPU that exists, and start warpdeck again.",
            Self::Hung => "A GPU may have crashed. If this lasts, tell an administrator.",
            Self::Failed(_) => "If nvidia-smi fails too, tell an administrator.",
        }
    }
}
