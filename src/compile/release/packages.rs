//! The pinned packages that each component comes in.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::compile::Component;
use crate::gpu::Version;

/// Sizes are those of the x86-64 package and of its contents, rounded up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    /// A requirement for pip, or a conda package's file without its ending.
    pub name: Cow<'static, str>,
    pub origin: Origin,
    pub download_mb: u64,
    pub installed_mb: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Wheel,
    CondaForge {
        subdir: &'static str,
        sha256: &'static str,
    },
}

impl Package {
    /// An empty file, written last, that says the package is whole.
    pub fn receipt(&self, root: &Path) -> PathBuf {
        root.join("installed").join(&*self.name)
    }
}

const fn wheel(requirement: &'static str, download_mb: u64, installed_mb: u64) -> Package {
    Package {
        name: Cow::Borrowed(requirement),
        origin: Origin::Wheel,
        download_mb,
        installed_mb,
    }
}

const fn conda(
    (subdir, name): (&'static str, &'static str),
    (download_mb, installed_mb): (u64, u64),
    sha256: &'static str,
) -> Package {
    Package {
        name: Cow::Borrowed(name),
        origin: Origin::CondaForge { subdir, sha256 },
        download_mb,
        installed_mb,
    }
}

/// Kitware's own.
const CMAKE: Package = wheel("cmake==4.5.2", 32, 79);

pub fn of_cuda_13(component: Component) -> Vec<Package> {
    const CUBLAS: Package = wheel("nvidia-cublas==13.1.1.3", 424, 598);
    const NVRTC: Package = wheel("nvidia-cuda-nvrtc==13.0.88", 91, 229);
    const NVJITLINK: Package = wheel("nvidia-nvjitlink==13.0.88", 41, 99);
    const CUSPARSE: Package = wheel("nvidia-cusparse==12.6.3.3", 146, 163);
    const CUSOLVER: Package = wheel("nvidia-cusolver==12.0.4.66", 201, 246);
    match component {
        Component::Compiler => vec![
            wheel("nvidia-cuda-nvcc==13.0.88", 38, 117),
            wheel("nvidia-nvvm==13.0.88", 62, 141),
            wheel("nvidia-cuda-crt==13.0.88", 1, 1),
            wheel("nvidia-cuda-runtime==13.0.96", 3, 8),
            wheel("nvidia-cuda-cccl==13.0.85", 4, 15),
            wheel("nvidia-cuda-profiler-api==13.0.85", 1, 1),
            wheel("nvidia-nvtx==13.0.85", 1, 1),
        ],
        Component::Nvrtc => vec![NVRTC],
        Component::Cublas => vec![CUBLAS, NVRTC],
        Component::Cufft => vec![wheel("nvidia-cufft==12.0.0.61", 215, 288), NVJITLINK],
        Component::Curand => vec![wheel("nvidia-curand==10.4.0.35", 60, 135)],
        Component::Cusparse => vec![CUSPARSE, NVJITLINK],
        Component::Cusolver => vec![CUSOLVER, CUBLAS, CUSPARSE, NVJITLINK],
        Component::Npp => vec![wheel("nvidia-npp==13.0.1.2", 135, 172)],
        Component::Sanitizer => vec![wheel("nvidia-cuda-sanitizer-api==13.0.85", 15, 42)],
        Component::Cupti => vec![wheel("nvidia-cuda-cupti==13.0.85", 11, 46)],
        // These two first became wheels after 13.0.
        Component::BinaryTools => vec![
            wheel("nvidia-cuda-cuobjdump==13.2.51", 1, 1),
            wheel("nvidia-cuda-nvdisasm==13.2.51", 5, 6),
        ],
        Component::Cmake => vec![CMAKE],
    }
}

/// NVIDIA's wheels of CUDA 12 have its headers and libraries, but none of these programs.
pub fn of_cuda_12(component: Component) -> Vec<Package> {
    const CUBLAS: Package = wheel("nvidia-cublas-cu12==12.9.1.4", 582, 856);
    const NVRTC: Package = wheel("nvidia-cuda-nvrtc-cu12==12.9.86", 90, 228);
    const NVJITLINK: Package = wheel("nvidia-nvjitlink-cu12==12.9.86", 40, 97);
    const CUSPARSE: Package = wheel("nvidia-cusparse-cu12==12.5.10.65", 367, 487);
    const CUSOLVER: Package = wheel("nvidia-cusolver-cu12==11.7.5.82", 339, 496);
    match component {
        Component::Compiler => vec![
            conda(
                ("linux-64", "cuda-nvcc-tools-12.9.86-he02047a_2"),
                (28, 108),
                "0e849be7b5e4832ca218ec2c48a9ba3a15a984f629e2e54f38a53f4f57220341",
            ),
            conda(
                ("linux-64", "cuda-nvvm-tools-12.9.86-h4bc722e_2"),
                (25, 77),
                "45f5e881ed0d973132a5475a0b5c066db6e748ef3a831a14dba8374b252e0067",
            ),
            conda(
                ("linux-64", "cuda-crt-tools-12.9.86-ha770c72_2"),
                (1, 1),
                "2da9964591af14ba11b2379bed01d56e7185260ee0998d1a939add7fb752db45",
            ),
            conda(
                ("noarch", "cuda-crt-dev_linux-64-12.9.86-ha770c72_2"),
                (1, 1),
                "e6257534c4b4b6b8a1192f84191c34906ab9968c92680fa09f639e7846a87304",
            ),
            conda(
                ("noarch", "cuda-nvcc-dev_linux-64-12.9.86-he91c749_2"),
                (1, 1),
                "a1672a34439a72869de9e011e935d41b62fc8dfb1a2700e85ed8a7a129b79981",
            ),
            wheel("nvidia-cuda-runtime-cu12==12.9.79", 4, 10),
            wheel("nvidia-cuda-cccl-cu12==12.9.27", 4, 14),
            wheel("nvidia-cuda-profiler-api-cu12==12.9.79", 1, 1),
            wheel("nvidia-nvtx-cu12==12.9.79", 1, 1),
        ],
        Component::Nvrtc => vec![NVRTC],
        Component::Cublas => vec![CUBLAS, NVRTC],
        Component::Cufft => vec![wheel("nvidia-cufft-cu12==11.4.1.4", 201, 294), NVJITLINK],
        Component::Curand => vec![wheel("nvidia-curand-cu12==10.3.10.19", 69, 170)],
        Component::Cusparse => vec![CUSPARSE, NVJITLINK],
        Component::Cusolver => vec![CUSOLVER, CUBLAS, CUSPARSE, NVJITLINK],
        Component::Npp => vec![wheel("nvidia-npp-cu12==12.4.1.87", 283, 420)],
        Component::Sanitizer => vec![conda(
            ("linux-64", "cuda-sanitizer-api-12.9.79-h10ca0ad_1"),
            (10, 34),
            "7425e9df5c9ce99e595cbc6dc7c632229bc94eee41a108ad7abc5c77e192f42d",
        )],
        Component::Cupti => vec![wheel("nvidia-cuda-cupti-cu12==12.9.79", 11, 45)],
        Component::BinaryTools => vec![
            conda(
                ("linux-64", "cuda-cuobjdump-12.9.82-hffce074_1"),
                (1, 1),
                "113c354cb176eee131cc193507214a471bef73e000f5a143f7367c0e48d92959",
            ),
            conda(
                ("linux-64", "cuda-nvdisasm-12.9.88-hffce074_1"),
                (6, 7),
                "6851de88381f2ea0cbc5d18a91ae8a8ff6e682c6ee58c03c922902a0c25eb1a7",
            ),
        ],
        Component::Cmake => vec![CMAKE],
    }
}

/// The last update of any other release's CUPTI, with the sizes of 12.4's.
pub fn cupti(release: Version) -> Package {
    let suffix = match release.major {
        major @ ..13 => format!("-cu{major}"),
        _ => String::new(),
    };
    Package {
        name: format!("nvidia-cuda-cupti{suffix}=={release}.*").into(),
        ..wheel("", 14, 46)
    }
}
