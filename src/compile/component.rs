//! What can be installed.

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
}
