//! The toolkit that our wheel's `nvcc` extra puts in the Python environment that holds us.

use std::fs;
use std::path::{Path, PathBuf};

/// The folder that holds its `bin`. The environment need not be active.
pub fn root() -> Option<PathBuf> {
    beside(&std::env::current_exe().ok()?)
}

/// Python's installers put a program in `PREFIX/bin`, and packages in `PREFIX/lib/pythonX.Y`.
fn beside(program: &Path) -> Option<PathBuf> {
    let prefix = program.ancestors().nth(2)?;
    let pythons = ["lib", "lib64"]
        .into_iter()
        .flat_map(|name| fs::read_dir(prefix.join(name)).into_iter().flatten())
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python"));
    pythons
        .flat_map(|python| ["site-packages", "dist-packages"].map(|it| python.path().join(it)))
        .map(|packages| packages.join("nvidia/cu13"))
        // Other packages bring nvcc's wheel without these headers, which `cuda_fp16.h` needs.
        .find(|root| root.join("bin/nvcc").exists() && root.join("include/cccl").exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_toolkit_in_our_own_environment_is_found() {
        let prefix = tempfile::tempdir().unwrap();
        let program = prefix.path().join("bin/warpdeck");
        let root = (prefix.path()).join("lib/python3.12/site-packages/nvidia/cu13");
        fs::create_dir_all(root.join("bin")).unwrap();
        fs::write(root.join("bin/nvcc"), "").unwrap();
        assert_eq!(beside(&program), None);
        fs::create_dir_all(root.join("include/cccl")).unwrap();
        assert_eq!(beside(&program), Some(root));
        assert_eq!(beside(&prefix.path().join("other/bin/warpdeck")), None);
    }
}
