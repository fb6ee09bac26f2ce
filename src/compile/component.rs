//! What can be installed, and the pinned wheels that each part comes in.

use std::path::{Path, PathBuf};

use crate::folders::Folders;

pub const CUDA_VERSION: &str = "13.0";

/// Where the toolkit is, or will be.
pub fn root(folders: &Folders) -> PathBuf {
    folders.data.join(format!("cuda-{CUDA_VERSION}"))
}

/// CMake stays out of the toolkit's `bin`, where it would come before the machine's own.
pub fn cmake_folder(root: &Path) -> PathBuf {
    root.join("cmake")
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Component {
    Compiler,
    Nvrtc,
    Cublas,
    Cufft,
    Curand,
    Cusparse,
    Cusolver,
    Npp,
    Sanitizer,
    Cupti,
    BinaryTools,
    Cmake,
}

impl Component {
    pub fn title(self) -> &'static str {
        match self {
            Self::Compiler => "NVIDIA's CUDA compiler (nvcc)",
            Self::Nvrtc => "NVRTC",
            Self::Cublas => "cuBLAS",
            Self::Cufft => "cuFFT",
            Self::Curand => "cuRAND",
            Self::Cusparse => "cuSPARSE",
            Self::Cusolver => "cuSOLVER",
            Self::Npp => "NPP",
            Self::Sanitizer => "Compute Sanitizer",
            Self::Cupti => "CUPTI",
            Self::BinaryTools => "NVIDIA's disassembler (cuobjdump, nvdisasm)",
            Self::Cmake => "CMake",
        }
    }

    /// Whether it serves any toolkit. A library serves only the compiler that is installed with it.
    pub fn stands_alone(self) -> bool {
        matches!(
            self,
            Self::Sanitizer | Self::Cupti | Self::BinaryTools | Self::Cmake
        )
    }

    pub fn is_installed(self, folders: &Folders) -> bool {
        let root = root(folders);
        self.wheels()
            .iter()
            .all(|wheel| wheel.receipt(&root).exists())
    }

    pub(super) fn wheels(self) -> &'static [Wheel] {
        match self {
            Self::Compiler => &[NVCC, NVVM, CRT, RUNTIME, CCCL, PROFILER_API, NVTX],
            Self::Nvrtc => &[NVRTC],
            Self::Cublas => &[CUBLAS, NVRTC],
            Self::Cufft => &[CUFFT, NVJITLINK],
            Self::Curand => &[CURAND],
            Self::Cusparse => &[CUSPARSE, NVJITLINK],
            Self::Cusolver => &[CUSOLVER, CUBLAS, CUSPARSE, NVJITLINK],
            Self::Npp => &[NPP],
            Self::Sanitizer => &[SANITIZER],
            Self::Cupti => &[CUPTI],
            Self::BinaryTools => &[CUOBJDUMP, NVDISASM],
            Self::Cmake => &[CMAKE],
        }
    }
}

/// Sizes are those of the x86-64 wheel and of its contents, rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wheel {
    pub requirement: &'static str,
    pub download_mb: u64,
    pub installed_mb: u64,
}

impl Wheel {
    /// An empty file, written last, that says the wheel is whole.
    pub fn receipt(&self, root: &Path) -> PathBuf {
        root.join("installed").join(self.requirement)
    }
}

const fn wheel(requirement: &'static str, download_mb: u64, installed_mb: u64) -> Wheel {
    Wheel {
        requirement,
        download_mb,
        installed_mb,
    }
}

const NVCC: Wheel = wheel("nvidia-cuda-nvcc==13.0.88", 38, 117);
const NVVM: Wheel = wheel("nvidia-nvvm==13.0.88", 62, 141);
const CRT: Wheel = wheel("nvidia-cuda-crt==13.0.88", 1, 1);
const RUNTIME: Wheel = wheel("nvidia-cuda-runtime==13.0.96", 3, 8);
const CCCL: Wheel = wheel("nvidia-cuda-cccl==13.0.85", 4, 15);
const PROFILER_API: Wheel = wheel("nvidia-cuda-profiler-api==13.0.85", 1, 1);
const NVTX: Wheel = wheel("nvidia-nvtx==13.0.85", 1, 1);
const CUBLAS: Wheel = wheel("nvidia-cublas==13.1.1.3", 424, 598);
const NVRTC: Wheel = wheel("nvidia-cuda-nvrtc==13.0.88", 91, 229);
const CUFFT: Wheel = wheel("nvidia-cufft==12.0.0.61", 215, 288);
const NVJITLINK: Wheel = wheel("nvidia-nvjitlink==13.0.88", 41, 99);
const CURAND: Wheel = wheel("nvidia-curand==10.4.0.35", 60, 135);
const CUSPARSE: Wheel = wheel("nvidia-cusparse==12.6.3.3", 146, 163);
const CUSOLVER: Wheel = wheel("nvidia-cusolver==12.0.4.66", 201, 246);
const NPP: Wheel = wheel("nvidia-npp==13.0.1.2", 135, 172);
const SANITIZER: Wheel = wheel("nvidia-cuda-sanitizer-api==13.0.85", 15, 42);
const CUPTI: Wheel = wheel("nvidia-cuda-cupti==13.0.85", 11, 46);
// These two first became wheels after 13.0. They read what older compilers write.
const CUOBJDUMP: Wheel = wheel("nvidia-cuda-cuobjdump==13.2.51", 1, 1);
const NVDISASM: Wheel = wheel("nvidia-cuda-nvdisasm==13.2.51", 5, 6);
// Kitware's own.
const CMAKE: Wheel = wheel("cmake==4.5.2", 32, 79);
