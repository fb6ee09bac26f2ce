//! Finding and installing the toolkit. pip is real; its wheels are tiny stand-ins in a folder,
//! since `support::toolkit` installs the real ones.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use warpdeck::compile::setup::{self, Plan, Progress};
use warpdeck::compile::{BuildSettings, Component, Error, Release, Toolkit};
use warpdeck::folders::Folders;
use warpdeck::host::{Cancel, Environment};

use crate::support::fake_gpus::FakeGpus;
use crate::support::toolkit::warpdeck;

struct User {
    home: TempDir,
    folders: Folders,
    environment: Environment,
}

impl User {
    /// One whose pip can find `offered` and nothing else.
    fn new(offered: &[Component]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::under(home.path());
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/setup/make_wheels.py");
        let mut python = Command::new("python3");
        python.arg(script).arg(home.path()).args(
            Plan::of(&folders, offered.iter().map(|&it| (Release::CUDA_13, it))).requirements(),
        );
        assert!(python.status().unwrap().success());
        let environment = Environment::current()
            .with("PIP_NO_INDEX", "1")
            .with("PIP_FIND_LINKS", home.path());
        Self {
            home,
            folders,
            environment,
        }
    }

    fn install(
        &self,
        component: Component,
        cancel: &Cancel,
        mut report: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let plan = Plan::of(&self.folders, [(Release::CUDA_13, component)]);
        setup::install(&plan, &self.environment, cancel, &mut report)
    }

    #[track_caller]
    fn check(&self, installed: &[Component]) {
        let all = [Component::Compiler, Component::Curand];
        let found: Vec<_> = all
            .into_iter()
            .filter(|&part| Release::CUDA_13.has(part, &self.folders))
            .collect();
        assert_eq!(found, installed);
        let leftovers = fs::read_dir(self.folders.data.join("staging"));
        assert_eq!(leftovers.map_or(0, Iterator::count), 0);
    }
}

#[test]
fn two_runs_at_once_install_once_and_a_library_joins_later() {
    let user = User::new(&[Component::Compiler, Component::Curand]);
    let worked = || {
        let mut worked = false;
        let report = |progress| worked |= progress != Progress::Waiting;
        user.install(Component::Compiler, &Cancel::default(), report)
            .unwrap();
        worked
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(worked);
        assert_ne!(worked(), other.join().unwrap());
    });
    user.check(&[Component::Compiler]);

    user.install(Component::Curand, &Cancel::default(), drop)
        .unwrap();
    user.check(&[Component::Compiler, Component::Curand]);
    let toolkit = Toolkit::find(
        &BuildSettings::default(),
        &Environment::default(),
        &user.folders,
    )
    .unwrap();
    assert!(toolkit.is_ours());
    for library in ["lib64/libnvidia_curand.so", "lib/libnvidia_nvvm.so"] {
        assert!(toolkit.root().join(library).is_file(), "{library}");
    }
}

#[test]
fn a_stopped_or_failed_run_leaves_nothing_and_says_why() {
    let mut user = User::new(&[Component::Compiler]);
    fs::create_dir_all(user.folders.data.join("staging/left by a kill")).unwrap();
    let cancel = Cancel::default();
    let stopped = user.install(Component::Compiler, &cancel, |_| cancel.cancel());
    assert!(matches!(stopped, Err(Error::Cancelled)));
    user.check(&[]);

    let failed = user
        .install(Component::Curand, &Cancel::default(), drop)
        .unwrap_err()
        .to_string();
    assert!(
        failed.contains("no such wheel") && failed.contains("nvidia-curand"),
        "{failed}"
    );
    user.check(&[]);

    user.environment = user.environment.with("PATH", user.home.path());
    assert!(matches!(
        user.install(Component::Compiler, &Cancel::default(), drop),
        Err(Error::NoPip)
    ));
    assert!(!Release::CUDA_13.root(&user.folders).exists());
}

#[test]
fn the_command_shows_the_size_and_installs_only_when_told_to() {
    let user = User::new(&[Component::Compiler]);
    let setup = |arguments: &[&str]| {
        let mut command = warpdeck(user.home.path());
        command
            .env("PIP_NO_INDEX", "1")
            .env("PIP_FIND_LINKS", user.home.path());
        let output = command.arg("setup").args(arguments).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (code, said) = setup(&[]);
    assert!(
        code == Some(2) && said.contains("MB to download") && said.contains("setup --yes"),
        "{said}"
    );
    user.check(&[]);

    let (code, said) = setup(&["--yes"]);
    assert!(code == Some(0) && said.contains("Installing: 0%"), "{said}");
    user.check(&[Component::Compiler]);
    assert_eq!(setup(&[]), (Some(0), String::new()));
}

#[test]
fn nvcc_is_sought_in_the_settings_then_path_then_the_variables() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path().canonicalize().unwrap();
    let [chosen, on_path, cuda_home, cuda_path] =
        ["chosen", "on path", "home", "path"].map(|name| {
            let nvcc = home.join(name).join("bin/nvcc");
            fs::create_dir_all(nvcc.parent().unwrap()).unwrap();
            fs::write(&nvcc, "").unwrap();
            fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755)).unwrap();
            home.join(name)
        });
    let find = |nvcc: Option<&PathBuf>, environment: &Environment| {
        let settings = BuildSettings {
            nvcc: nvcc.cloned(),
            ..BuildSettings::default()
        };
        Toolkit::find(&settings, environment, &Folders::under(&home))
            .map(|found| found.root().to_owned())
    };
    let environment = Environment::default().with("CUDA_PATH", &cuda_path);
    assert_eq!(find(None, &environment).unwrap(), cuda_path);
    let environment = environment.with("CUDA_HOME", &cuda_home);
    assert_eq!(find(None, &environment).unwrap(), cuda_home);
    symlink(on_path.join("bin/nvcc"), home.join("nvcc")).unwrap();
    let environment = environment.with("PATH", &home);
    assert_eq!(find(None, &environment).unwrap(), on_path);
    assert_eq!(find(Some(&chosen), &environment).unwrap(), chosen);
    assert!(matches!(
        find(Some(&home.join("absent")), &environment),
        Err(Error::BadNvcc(_))
    ));
}

/// What `setup` says, without `--yes`, on a machine with this driver and these GPUs.
fn offer(gpus: &str, settings: &str, arguments: &[&str]) -> String {
    let (home, gpus) = (tempfile::tempdir().unwrap(), FakeGpus::new(gpus));
    fs::write(home.path().join("warpdeck.toml"), settings).unwrap();
    let mut command = warpdeck(home.path());
    command.envs(gpus.variables()).arg("setup").args(arguments);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_release_is_the_newest_that_the_driver_and_the_gpus_can_run() {
    let nodes = "[scheduler]\nsm = 70\n";
    for (gpus, settings, folder, remark) in [
        ("release=13000\nsm=75", "", "cuda-13.0", ""),
        (
            "release=12020\nsm=80",
            "",
            "cuda-12.9",
            "supports CUDA 12.2",
        ),
        ("release=13000\nsm=90\nsm=61", "", "cuda-12.9", "for sm_61"),
        ("init=9", nodes, "cuda-12.9", "for sm_70"),
        ("release=11040\nsm=70", "", "cuda-13.0", "only on the CPU"),
    ] {
        let said = offer(gpus, settings, &[]);
        assert!(said.contains(folder) && said.contains(remark), "{said}");
    }
    let said = offer("release=13000\nsm=90", "", &["--cuda", "12", "curand"]);
    assert!(said.contains("cuda-12.9") && said.contains("setup curand --cuda 12 --yes"));
}

#[test]
fn tools_come_from_a_release_that_serves_the_toolkit() {
    let home = tempfile::tempdir().unwrap();
    let nvcc = home.path().join("bin/nvcc");
    fs::create_dir_all(home.path().join("include")).unwrap();
    fs::create_dir_all(home.path().join("bin")).unwrap();
    symlink("/bin/true", &nvcc).unwrap();
    let mut builder = crate::support::toolkit::builder(home.path());
    builder.settings.nvcc = Some(nvcc);
    for (version, cupti, others) in [
        (11080, "nvidia-cuda-cupti-cu11==11.8.*", Release::CUDA_12),
        (12040, "nvidia-cuda-cupti-cu12==12.4.*", Release::CUDA_12),
        (13000, "nvidia-cuda-cupti==13.0.85", Release::CUDA_13),
        (13020, "nvidia-cuda-cupti==13.2.*", Release::CUDA_13),
    ] {
        let header = format!("#define CUDART_VERSION  {version}\n");
        fs::write(home.path().join("include/cuda_runtime_api.h"), header).unwrap();
        let plan = Plan::new(&builder, &[Component::Cupti]);
        assert_eq!(Vec::from_iter(plan.requirements()), [cupti]);
        for tool in [Component::Sanitizer, Component::BinaryTools] {
            assert_eq!(builder.release_for(tool), others);
        }
    }
}
