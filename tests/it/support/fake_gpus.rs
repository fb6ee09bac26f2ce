//! GPUs that exist in a text file, which `tests/data/gpus/fake_driver.cpp` describes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/gpus/fake_driver.cpp");
    let digest = blake3::hash(&fs::read(&source).unwrap());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let library = folder.join(format!("fake-nvidia-{:.16}.so", digest.to_hex()));
    if !library.exists() {
        let new = tempfile::NamedTempFile::new_in(folder)
            .unwrap()
            .into_temp_path();
        let mut compiler = Command::new("g++");
        compiler
            .args(["-shared", "-fPIC", "-o"])
            .arg(&new)
            .arg(source);
        assert!(compiler.status().unwrap().success());
        new.persist(&library).unwrap();
    }
    library
});

pub struct FakeGpus(TempDir);

impl FakeGpus {
    pub fn new(description: &str) -> Self {
        let gpus = Self(TempDir::new().unwrap());
        for name in ["libnvidia-ml.so.1", "libcuda.so.1"] {
            symlink(&*LIBRARY, gpus.0.path().join(name)).unwrap();
        }
        gpus.describe(description);
        gpus
    }

    pub fn describe(&self, description: &str) {
        let new = self.0.path().join("new");
        fs::write(&new, description).unwrap();
        fs::rename(new, self.0.path().join("gpus")).unwrap();
    }

    /// The environment in which warpdeck finds these GPUs.
    pub fn variables(&self) -> [(&'static str, PathBuf); 2] {
        let folder = self.0.path();
        [
            ("LD_LIBRARY_PATH", folder.into()),
            ("FAKE_GPUS", folder.join("gpus")),
        ]
    }

    /// How often the driver has logged `call`: poll, cuInit, retain or release.
    pub fn count(&self, call: &str) -> usize {
        let log = fs::read_to_string(self.0.path().join("gpus.log")).unwrap_or_default();
        log.lines().filter(|line| *line == call).count()
    }
}
