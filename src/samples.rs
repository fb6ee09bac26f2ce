//! The programs of `samples/`, embedded so that the binary alone can offer them.

use std::io;
use std::path::Path;

use crate::folders::write_new;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub name: &'static str,
    pub summary: &'static str,
    pub source: &'static str,
}

macro_rules! samples {
    ($($name:literal: $summary:literal,)*) => {
        &[$(Sample {
            name: $name,
            summary: $summary,
            source: include_str!(concat!("../samples/", $name, ".cu")),
        }),*]
    };
}

/// In the order that a beginner should read them.
pub const ALL: &[Sample] = samples! {
    "hello": "A first kernel: every thread says who it is",
    "device_info": "List the GPUs and their launch limits",
    "vector_add": "One thread for each element, with a bounds check",
    "grid_stride": "A fixed grid covers an array of any length",
    "managed_memory": "One pointer for both the CPU and the GPU",
    "image_2d": "A 2D grid draws a picture",
    "indexing_3d": "A 3D grid fills a flat array",
    "transpose": "Coalescing and shared-memory banks",
    "matmul": "A matrix product in shared-memory tiles",
    "reduction": "Sum an array as a tree, with barriers",
    "histogram": "Count with atomics",
    "streams": "Overlap copies and kernels, and time them",
    "texture": "Enlarge a picture with the hardware's filtering",
    "kernel_alone": "Kernels with no main: a form launches them",
    "cublas": "A matrix product from NVIDIA's library",
    "cufft": "Find the tones in a signal with NVIDIA's FFT",
    "tensor_cores": "A matrix product of halves, a tile for each warp",
};

/// A sample of several files, which `new` writes as a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Project {
    pub name: &'static str,
    pub summary: &'static str,
    pub files: &'static [(&'static str, &'static str)],
}

pub const PROJECTS: &[Project] = &[Project {
    name: "torch_extension",
    summary: "A kernel that PyTorch calls, from an edit to the debugger",
    files: &[
        (
            "softmax.cu",
            include_str!("../samples/torch_extension/softmax.cu"),
        ),
        (
            "train.py",
            include_str!("../samples/torch_extension/train.py"),
        ),
    ],
}];

impl Project {
    pub fn find(name: &str) -> Option<&'static Self> {
        let name = name.replace('-', "_");
        (PROJECTS.iter()).find(|it| it.name.eq_ignore_ascii_case(&name))
    }

    /// Fails with `AlreadyExists` rather than write in a folder that is there.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        std::fs::create_dir(folder)?;
        (self.files.iter()).try_for_each(|(name, text)| write_new(&folder.join(name), text))
    }
}

/// The sample called `name`, which may be written as a file name or with hyphens.
pub fn find(name: &str) -> Option<&'static Sample> {
    let name = name.trim_end_matches(".cu").replace('-', "_");
    ALL.iter()
        .find(|sample| sample.name.eq_ignore_ascii_case(&name))
}

impl Sample {
    pub fn file_name(&self) -> String {
        format!("{}.cu", self.name)
    }

    pub fn has_main(&self) -> bool {
        self.source.contains("int main(")
    }

    /// Saves a copy. Fails with `AlreadyExists` rather than replace a file.
    pub fn write_to(&self, path: &Path) -> io::Result<()> {
        write_new(path, self.source)
    }
}
