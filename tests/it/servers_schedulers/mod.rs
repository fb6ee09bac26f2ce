//! Jobs under real Slurm and real Grid Engine, each with one GPU, in a private network.

mod sites;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use nix::sched::{CloneFlags, setns};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;
use warpdeck::host::scheduler::Scheduler;

use crate::support::fake_gpus::FakeGpus;
use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;
use crate::support::wait_until;

const PROGRAM: &str = include_str!("../../data/schedulers/program.cu");
const AWKWARD: &str = r#"a b 'c' "d" $(touch pwned) %j,:é"#;

/// One source and one cache for all of these tests, so that nvcc runs once.
static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jobs");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("program.cu"), PROGRAM).unwrap();
    folder
});

struct Cluster {
    scheduler: Scheduler,
    home: Home,
    servers: Child,
    _folder: TempDir,
}

impl Cluster {
    fn start(scheduler: Scheduler) -> Self {
        Self::start_by(scheduler, "")
    }

    /// Moves this thread, and so all that it starts, into the servers' network.
    fn start_by(scheduler: Scheduler, script_ending: &str) -> Self {
        let name = if scheduler == Scheduler::Slurm {
            "slurm"
        } else {
            "sge"
        };
        // It may have to download CUPTI, which it cannot from the servers' network.
        LazyLock::force(&crate::inspect::RUNTIME);
        let folder = tempfile::tempdir().unwrap();
        let mut servers = Command::new("unshare")
            .args([
                "--net",
                "--uts",
                "--pid",
                "--fork",
                "--kill-child",
                "--mount-proc",
                "sh",
            ])
            .arg(format!(
                "{}/tests/data/schedulers/{name}{script_ending}.sh",
                env!("CARGO_MANIFEST_DIR")
            ))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut said = BufReader::new(servers.stdout.take().unwrap()).lines();
        assert!(
            said.any(|line| line.unwrap() == "ready"),
            "{scheduler} did not start"
        );
        for namespace in ["net", "uts"] {
            let file = File::open(format!("/proc/{}/ns/{namespace}", servers.id())).unwrap();
            setns(file, CloneFlags::empty()).unwrap();
        }
        let home = Home::new();
        let site = home.write(
            "site.toml",
            format!("[run]\non = '{name}'\n[scheduler]\nsm = 90\n[build]\nauto_check = false\n"),
        );
        let state = home.path().join(AWKWARD);
        let home = home
            .with("PATH", path_with_nvcc())
            .with("SLURM_CONF", folder.path().join("slurm.conf"))
            .with("SGE_ROOT", folder.path())
            .with("WARPDECK_SITE", site)
            .with("XDG_STATE_HOME", state)
            .with("XDG_CACHE_HOME", PROJECT.join("cache"));
        Self {
            scheduler,
            home,
            servers,
            _folder: folder,
        }
    }

    fn set(&self, settings: &str) {
        self.home.write(".config/warpdeck/settings.toml", settings);
    }

    fn run(&self, flags: &[&str], arguments: &[&str]) -> Command {
        let mut command = self.home.command(BINARY, &["run"]);
        command
            .arg(PROJECT.join("program.cu"))
            .args(flags)
            .arg("--")
            .args(arguments);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// A job that has the GPU until it is stopped.
    fn occupy(&self) -> Child {
        let mut child = self.run(&[], &["wait"]).spawn().unwrap();
        read_until(child.stdout.as_mut().unwrap(), "waiting");
        child
    }

    fn ide(&self) -> Pty {
        self.ide_on(&PROJECT.join("program.cu"))
    }

    fn ide_on(&self, source: &Path) -> Pty {
        let mut ide = Pty::spawn(
            &self.home.command(BINARY, &[source.to_str().unwrap()]),
            140,
            40,
        );
        ide.wait_for("int main");
        ide
    }

    fn jobs(&self, arguments: &[&str]) -> String {
        text(&self.home.output(&[&["jobs"], arguments].concat()).stdout)
    }

    #[track_caller]
    fn comes_to_have(&self, count: usize) {
        let (program, arguments): (_, &[_]) = match self.scheduler {
            Scheduler::Slurm => ("squeue", &["--format=%j"]),
            Scheduler::Sge => ("qstat", &[]),
        };
        wait_until("the queue has that many jobs", || {
            let listing = self.home.command(program, arguments).output().unwrap();
            listing.status.success() && text(&listing.stdout).matches("warpdeck-").count() == count
        });
    }

    #[track_caller]
    fn comes_to_be_clean(&self) {
        self.comes_to_have(0);
        let folders = self.home.path().join(AWKWARD).join("warpdeck/jobs-v1");
        wait_until("no job has a folder", || {
            folders.read_dir().unwrap().next().is_none()
        });
    }

    fn pick<T>(&self, slurm: T, sge: T) -> T {
        if self.scheduler == Scheduler::Slurm {
            slurm
        } else {
            sge
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.servers.stdin.take());
        let _ = self.servers.wait();
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
fn read_until(stream: &mut impl std::io::Read, wanted: &str) {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    assert!(
        lines
            .inspect(|line| println!("{line}"))
            .any(|line| line.contains(wanted)),
        "no {wanted:?}"
    );
}

fn stop(child: &mut Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
    wait_until("the run has ended", || child.try_wait().unwrap().is_some());
    let code = (signal != Signal::SIGKILL).then_some(128 + signal as i32);
    assert_eq!(child.wait().unwrap().code(), code);
}

#[track_caller]
fn check(output: &Output, code: i32, stderr: &str) {
    let said = text(&output.stderr);
    assert!(
        output.status.code() == Some(code) && said.contains(stderr),
        "{}: {said}",
        output.status
    );
}

fn a_script_runs_in_a_job_where_it_lies(cluster: Cluster) {
    let script = "import os, sys, beside\nprint(sys.argv[1], {'SLURM_JOB_ID', 'JOB_ID'} & set(os.environ) != set())\nsys.exit(4)";
    cluster.home.write("lab/train.py", script);
    cluster.home.write("lab/beside.py", "");
    let ran = cluster.home.output(&["run", "lab/train.py", "--", AWKWARD]);
    check(&ran, 4, "");
    assert_eq!(text(&ran.stdout), format!("{AWKWARD} True\n"));
}

fn words_input_and_exit_code_arrive_unchanged(cluster: Cluster) {
    let folder = cluster.home.path().join(format!("in {AWKWARD}"));
    std::fs::create_dir(&folder).unwrap();
    let mut run = cluster.run(&[], &["echo", AWKWARD, "", "two\nlines", "-n"]);
    run.arg(std::ffi::OsStr::from_bytes(b"\xff"))
        .current_dir(&folder);
    let mut child = run
        .env("NOTE", AWKWARD)
        .env("CUDA_VISIBLE_DEVICES", "7")
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"typed\n").unwrap();
    let output = child.wait_with_output().unwrap();
    check(&output, 7, "to stderr");
    check(
        &output,
        7,
        "the job's node, localhost, has no NVIDIA driver",
    );
    assert!(!text(&output.stderr).contains("srun:"));
    let (folder, gpus) = (folder.display(), cluster.pick("0", "unset"));
    let expected = format!(
        "[{AWKWARD}][][two\nlines][-n][\u{FFFD}]\nin {folder}\nnote {AWKWARD}\ngpus {gpus}\nread typed\n"
    );
    assert_eq!(text(&output.stdout), expected);
    cluster.comes_to_be_clean();
}

fn a_refusal_is_in_the_schedulers_words(cluster: Cluster) {
    let doctor = || text(&cluster.home.output(&["doctor"]).stdout);
    assert!(doctor().contains("would accept your job"));
    cluster.set("[scheduler]\ngpus = 4\n");
    let words = cluster.pick("Requested node configuration", "no suitable queues");
    for flags in [&[][..], &["--batch"]] {
        check(&cluster.run(flags, &[]).output().unwrap(), 2, words);
    }
    assert!(doctor().contains(words));
    let mut ide = cluster.ide();
    ide.keys("<f5>")
        .wait_for(words)
        .wait_for("did not run the job. It asked for 4 GPUs for 30m");
    ide.palette("Hold a GPU").wait_for("No GPU is held");
    cluster.set("[scheduler]\ntime = '90'\n");
    let unclear = cluster.run(&["--batch"], &[]).output().unwrap();
    check(&unclear, 2, "minutes or seconds");
    check(&unclear, 2, "no job is submitted");
    cluster.set("[scheduler]\npartition = 'nowhere'\n");
    check(
        &cluster.run(&[], &[]).output().unwrap(),
        2,
        cluster.pick("nvalid partition", "unknown queue"),
    );
    cluster.comes_to_be_clean();
}

fn no_signal_leaves_a_job_behind(cluster: Cluster) {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        let mut running = cluster.occupy();
        let mut waiting = cluster.run(&[], &["wait"]).spawn().unwrap();
        read_until(waiting.stderr.as_mut().unwrap(), "is pending");
        stop(&mut waiting, signal);
        cluster.comes_to_have(1);
        stop(&mut running, signal);
        cluster.comes_to_be_clean();
    }
    cluster.set("[run]\ntime_limit = '1s'\n");
    let stopped = cluster.run(&[], &["wait"]).output().unwrap();
    assert!(!stopped.status.success() && text(&stopped.stderr).contains("time limit of 1s"));
    cluster.comes_to_be_clean();
}

fn the_ide_shows_the_queue_the_output_and_the_gpu(mut cluster: Cluster) {
    let gpus = FakeGpus::new("driver\nused=2048 util=87");
    let [(_, libraries), (variable, description)] = gpus.variables();
    cluster.home = std::mem::replace(&mut cluster.home, Home::new())
        .with(variable, description)
        .with("LD_LIBRARY_PATH", libraries);
    let mut other = cluster.occupy();
    let mut ide = cluster.ide();
    ide.keys("<alt+a>ask\n<f5>")
        .wait_for(cluster.pick("pending: Resources", "pending: "));
    stop(&mut other, Signal::SIGTERM);
    ide.wait_for("name?")
        .wait_for("your job, on localhost")
        .wait_for("87%");
    ide.keys("<alt+3>Ada\n")
        .wait_for("hello Ada")
        .wait_for("✗ exit code 3");
    ide.keys("<f5>")
        .wait_until(|ide| !ide.screen().contains("Ada"))
        .wait_for("name?");
    ide.keys("<ctrl+k>").wait_for("the job is cancelled");
    cluster.comes_to_be_clean();
    ide.keys("<f5>")
        .wait_for("name?")
        .keys("<ctrl+q>")
        .exit_code();
    cluster.comes_to_be_clean();
}

fn a_held_allocation_serves_every_run(cluster: Cluster) {
    // The form writes a project file, which the other tests must not find.
    let mut ide = cluster.ide_on(&cluster.home.write("own/program.cu", PROGRAM));
    ide.palette("Hold a GPU")
        .keys("<alt+a>ask\n<f5>")
        .wait_for("holding job");
    // It would take the GPU at once if that were let go between runs.
    check(
        &cluster.run(&["--batch"], &["wait"]).output().unwrap(),
        0,
        "may wait until that is released",
    );
    ide.wait_for("name?")
        .keys("<ctrl+k>")
        .wait_for("■ stopped: the GPU is still held");
    assert!(!ide.screen().contains("error"), "{}", ide.screen());
    ide.keys("<alt+u>partition\n")
        .wait_for(cluster.pick("default, up to 2h, 1 × h100", "gpus=1"))
        .keys("\n")
        .wait_for("Release it to use the new settings")
        .keys("<esc>")
        .wait_until(|ide| !ide.screen().contains("Run on"));
    for name in ["Ada", "Grace"] {
        ide.keys("<f5>")
            .wait_for("running")
            .wait_for("name?")
            .keys("<alt+3>")
            .raw(name)
            .keys("\n");
        ide.wait_for(&format!("hello {name}"))
            .wait_for("✗ exit code 3");
    }
    let listing = cluster.jobs(&[]);
    assert!(listing.contains("pending"), "{listing}");
    cluster.jobs(&["cancel", listing.split(' ').next().unwrap()]);
    cluster.comes_to_have(1);
    ide.keys("<ctrl+q>").exit_code();
    cluster.comes_to_have(0);

    cluster.set("[scheduler]\nhold_idle = '1s'\n");
    let mut ide = cluster.ide();
    ide.palette("Hold a GPU").wait_for("released, after 1s");
    cluster.comes_to_have(0);
}

fn a_batch_job_outlives_the_ide(cluster: Cluster) {
    let mut other = cluster.occupy();
    let mut ide = cluster.ide();
    ide.keys("<alt+a>echo 'a $(b)'\n")
        .palette("Submit as a batch")
        .wait_for("✓ submitted");
    ide.keys("<ctrl+q>").exit_code();
    assert!(cluster.jobs(&[]).contains("pending"));
    stop(&mut other, Signal::SIGTERM);
    wait_until("the job has ended", || {
        cluster.jobs(&[]).contains("exit code 7")
    });
    assert!(cluster.jobs(&["output"]).contains("[a $(b)]"));
    let mut ide = cluster.ide();
    ide.palette("Batch jobs")
        .wait_for("exit code 7")
        .keys("\no")
        .wait_for("[a $(b)]");
    ide.palette("Batch jobs")
        .wait_for("exit code 7")
        .keys("\nd")
        .wait_for("is deleted");
    cluster.comes_to_be_clean();
}

fn a_failed_launch_in_a_job_is_reported_at_its_line(cluster: Cluster) {
    crate::inspect::fake_the_runtime(cluster.home.path());
    let run = |flag| {
        let words = ["run", "mistakes.cu", flag, "--", "threads"];
        let mut command = cluster.home.command(BINARY, &words);
        command.current_dir(cluster.home.path()).output().unwrap()
    };
    let finding = "mistakes.cu:24: error: add: 3000 threads";
    check(&run("--yes"), 0, finding);
    check(&run("--batch"), 0, "jobs output");
    wait_until("the job has ended", || {
        cluster.jobs(&[]).contains("exit code 0")
    });
    check(&cluster.home.output(&["jobs", "output"]), 0, finding);
}

fn a_batch_job_prints_as_it_goes_and_keeps_its_number(cluster: Cluster) {
    let submitted = cluster.run(&["--batch"], &["stay"]).output().unwrap();
    let said = text(&submitted.stdout);
    let number = said
        .split_whitespace()
        .find(|word| word.parse::<u32>().is_ok());
    let number = number.unwrap();
    let has_printed = || {
        cluster
            .jobs(&["output", number])
            .starts_with("not flushed\n")
    };
    wait_until("it has printed", has_printed);
    cluster.jobs(&["cancel", number]);
    cluster.comes_to_have(0);
    let listed: serde_json::Value = serde_json::from_str(&cluster.jobs(&["--json"])).unwrap();
    assert_eq!(listed["jobs"][0]["number"], number);
    assert!(has_printed() && cluster.jobs(&[]).contains(&format!("job {number}, ")));
}

fn a_waiting_job_runs_what_make_had_built(cluster: Cluster) {
    let write = |word: &str| {
        let source = format!("#include <cstdio>\nint main() {{ puts(\"{word}\"); }}\n");
        cluster.home.write("made/app.cpp", source)
    };
    cluster
        .home
        .write("made/Makefile", "app: app.cpp\n\tg++ -o app app.cpp\n");
    let mut other = cluster.occupy();
    write("first");
    check(&cluster.home.output(&["run", "made", "--batch"]), 0, "");
    check(&cluster.home.output(&["jobs", "output"]), 0, "nothing yet");
    write("second");
    check(&cluster.home.output(&["build", "made"]), 0, "Built");
    stop(&mut other, Signal::SIGTERM);
    wait_until("the job has ended", || {
        cluster.jobs(&[]).contains("exit code 0")
    });
    assert_eq!(cluster.jobs(&["output"]), "first\n");
}

fn ctrl_c_ends_a_run_and_its_watch(cluster: Cluster) {
    for flags in [&[][..], &["--watch"]] {
        let mut run = Pty::spawn(&cluster.run(flags, &["stay"]), 100, 24);
        let code = run.wait_for("not flushed").raw("\x03").exit_code();
        assert_eq!(code, 130, "{}", run.screen());
        cluster.comes_to_be_clean();
    }
}

fn a_sweep_fails_in_the_programs_words_or_at_the_limit(cluster: Cluster) {
    crate::inspect::fake_the_runtime(cluster.home.path());
    cluster.set("[run]\ntime_limit = '2s'\n");
    cluster.home.write("program.cu", PROGRAM);
    let swept = cluster
        .home
        .output(&["sweep", "program.cu", "--arg", "ask,stay", "--csv", "-"]);
    let rows = text(&swept.stdout);
    assert!(
        rows.contains("exit code 3: name?") && rows.contains("time limit of 2s"),
        "{swept:?}"
    );
    cluster.comes_to_be_clean();
}

/// Neither scheduler here tracks a process that has left the job's session.
fn nothing_outlives_its_job_on_the_node(cluster: Cluster) {
    let script =
        "system(\"setsid flock held sleep 600 & while flock -n held true; do sleep 0.01; done\")";
    let source = format!("#include <cstdlib>\nint main() {{ return {script}; }}\n");
    cluster.home.write("a.cu", source);
    check(&cluster.home.output(&["run", "a.cu"]), 0, "");
    File::open(cluster.home.path().join("held"))
        .unwrap()
        .try_lock()
        .unwrap();
}

fn a_launch_file_is_played_on_the_node(mut cluster: Cluster) {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/launch");
    let mut compiler = cluster
        .home
        .command("gcc", &["-shared", "-fPIC", "-o", "libcuda.so.1"]);
    assert!(
        compiler
            .arg(data.join("idle_driver.c"))
            .status()
            .unwrap()
            .success()
    );
    let folder = cluster.home.path().to_owned();
    cluster.home =
        std::mem::replace(&mut cluster.home, Home::new()).with("LD_LIBRARY_PATH", folder);
    let launch = data.join("shared.launch.toml");
    let ran = cluster
        .home
        .output(&["run", launch.to_str().unwrap(), "--no-record"]);
    let wrong =
        "whole[1] is 1, and it should be 3. It was written by thread (0,0,0) of block (0,0,0)";
    check(&ran, 1, wrong);
}

macro_rules! under_both {
    ($($test:ident),*) => {
        under_both!(slurm: Slurm; $($test),*);
        under_both!(grid_engine: Sge; $($test),*);
    };
    ($module:ident: $scheduler:ident; $($test:ident),*) => {
        mod $module {$(
            #[test]
            #[ignore = "needs root, and the scheduler that .ci/install-schedulers installs"]
            fn $test() {
                super::$test(super::Cluster::start(super::Scheduler::$scheduler));
            }
        )*}
    };
}

under_both!(
    a_script_runs_in_a_job_where_it_lies,
    words_input_and_exit_code_arrive_unchanged,
    a_refusal_is_in_the_schedulers_words,
    no_signal_leaves_a_job_behind,
    nothing_outlives_its_job_on_the_node,
    the_ide_shows_the_queue_the_output_and_the_gpu,
    a_held_allocation_serves_every_run,
    a_batch_job_outlives_the_ide,
    a_batch_job_prints_as_it_goes_and_keeps_its_number,
    a_waiting_job_runs_what_make_had_built,
    ctrl_c_ends_a_run_and_its_watch,
    a_sweep_fails_in_the_programs_words_or_at_the_limit,
    a_failed_launch_in_a_job_is_reported_at_its_line,
    a_launch_file_is_played_on_the_node
);
