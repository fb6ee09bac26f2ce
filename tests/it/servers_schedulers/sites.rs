//! Slurm as sites and users have it: a shell from `salloc`, several clusters, and filters in a profile.

use nix::sys::signal::Signal;
use warpdeck::host::scheduler::Scheduler;

use super::{Cluster, PROJECT, check, stop, text};
use crate::support::pty::{BINARY, Home};
use crate::support::wait_until;

#[test]
#[ignore = "needs root, and the scheduler that .ci/install-schedulers installs"]
fn a_shell_from_salloc_runs_programs_in_its_allocation_beside_other_steps() {
    let cluster = Cluster::start(Scheduler::Slurm);
    // The first step has the whole allocation, as the user's own `srun --pty bash` would.
    let script = r#"srun sh -c 'touch busy; exec sleep 600' &
        until [ -e busy ]; do sleep 0.1; done
        timeout 100 "$0" run "$1" -- echo </dev/null
        status=$?
        echo "jobs $(squeue --noheader | wc -l)"
        kill $!
        exit $status"#;
    let mut salloc =
        (cluster.home).command("salloc", &["--gres=gpu:1", "sh", "-c", script, BINARY]);
    let ran = salloc.arg(PROJECT.join("program.cu")).output().unwrap();
    check(&ran, 7, "to stderr");
    let printed = text(&ran.stdout);
    assert!(printed.contains("gpus 0\njobs 1\n"), "{printed}");
    cluster.comes_to_be_clean();
}

#[test]
#[ignore = "needs root, and the scheduler that .ci/install-schedulers installs"]
fn jobs_on_another_cluster_are_listed_and_cancelled_whatever_the_users_filters() {
    let mut cluster = Cluster::start_by(Scheduler::Slurm, "-pair");
    cluster.set("[scheduler]\nflags = ['-M', 'gpus']\n");
    let mut squeue = cluster.home.command("squeue", &["-Mgpus", "--format=%j"]);
    let mut comes_to_have = |count| {
        wait_until("the other cluster has that many jobs", || {
            let listing = squeue.output().unwrap();
            listing.status.success() && text(&listing.stdout).matches("warpdeck-").count() == count
        })
    };
    let filters = [
        ("SQUEUE_STATES", "suspended"),
        ("SQUEUE_PARTITION", "other"),
        ("SCANCEL_PARTITION", "other"),
        ("SINFO_PARTITION", "other"),
    ];
    for (name, value) in filters {
        cluster.home = std::mem::replace(&mut cluster.home, Home::new()).with(name, value);
    }

    let mut running = cluster.occupy();
    comes_to_have(1);
    let submitted = cluster.run(&["--batch"], &["wait"]).output().unwrap();
    check(&submitted, 0, "");
    // The job remembers its cluster.
    cluster.set("");
    let listing = cluster.jobs(&[]);
    assert!(listing.contains("pending"), "{listing}");
    cluster.jobs(&["cancel", listing.split(' ').next().unwrap()]);
    comes_to_have(1);
    stop(&mut running, Signal::SIGKILL);
    comes_to_have(0);

    cluster.set("[scheduler]\nflags = ['--clusters=gpus']\n");
    let mut ide = cluster.ide();
    ide.keys("<alt+u>partition\n")
        .wait_for("1 × h100")
        .keys("<esc>")
        .wait_until(|ide| !ide.screen().contains("1 × h100"))
        .keys("<esc>")
        .wait_until(|ide| !ide.screen().contains("Run on"));
    ide.palette("Hold a GPU")
        .keys("<alt+a>echo\n<f5>")
        .wait_for("holding job")
        .wait_for("gpus 0");
    comes_to_have(1);
    ide.keys("<ctrl+k>")
        .wait_for("stopped")
        .keys("<ctrl+q>")
        .exit_code();
    comes_to_have(0);
}
