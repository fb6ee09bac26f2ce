//! A real nvcc and CMake for tests: the machine's own, or one that `setup` installs once for this user.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use warpdeck::compile::setup::{self, Plan};
use warpdeck::compile::{BuildSettings, Builder, Component, Release, Toolkit};
use warpdeck::folders::Folders;
use warpdeck::host::{Cancel, Environment};

pub fn toolkit() -> &'static Toolkit {
    static TOOLKIT: LazyLock<Toolkit> = LazyLock::new(|| {
        let (folders, environment) = (Folders::of_user(), Environment::current());
        let find = || Toolkit::find(&BuildSettings::default(), &environment, &folders);
        find()
            .or_else(|_| {
                install(Component::Compiler);
                find()
            })
            .unwrap_or_else(|error| panic!("this test needs nvcc: {error}"))
    });
    &TOOLKIT
}

/// Has `setup` install a part of CUDA 13 for this user, and gives that release's folder.
pub fn install(component: Component) -> PathBuf {
    install_from(Release::CUDA_13, component)
}

pub fn install_from(release: Release, component: Component) -> PathBuf {
    let (folders, environment) = (Folders::of_user(), Environment::current());
    let plan = Plan::of(&folders, [(release, component)]);
    setup::install(&plan, &environment, &Cancel::default(), &mut drop)
        .unwrap_or_else(|error| panic!("this test needs {}: {error}", component.title()));
    release.root(&folders)
}

/// A toolkit that `setup` did not install is a full one, and has it.
pub fn require_nvrtc() {
    if toolkit().root().starts_with(Folders::of_user().data) {
        install(Component::Nvrtc);
    }
}

/// The folder of the CMake that `setup` installs.
pub fn pinned_cmake() -> PathBuf {
    setup::cmake_folder(&install(Component::Cmake)).join("bin")
}

/// The folder of the machine's own CMake, or else of that one.
pub fn cmake() -> PathBuf {
    let own = Environment::current().which("cmake");
    own.map_or_else(pinned_cmake, |own| own.parent().unwrap().to_owned())
}

/// `PATH` with the toolkit first, for a process whose home is a scratch folder.
pub fn path_with_nvcc() -> OsString {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let bin = toolkit().root().join("bin");
    std::env::join_paths(std::iter::once(bin).chain(std::env::split_paths(&path))).unwrap()
}

/// Builds with real nvcc, into a cache under `home`.
pub fn builder(home: &Path) -> Builder {
    Builder {
        settings: BuildSettings::default(),
        environment: Environment::current().with("PATH", path_with_nvcc()),
        folders: Folders::under(home),
    }
}

/// The real binary, working in `home`, for a user whose home that is and who has nvcc.
pub fn warpdeck(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdeck"));
    command
        .current_dir(home)
        .env("HOME", home)
        .env("PATH", path_with_nvcc());
    for kind in ["CONFIG", "DATA", "CACHE", "STATE"] {
        command.env_remove(format!("XDG_{kind}_HOME"));
    }
    command
}
