//! The cluster form, waiting for modules and for a held GPU, and the time limit: with no server.

use warpdeck::app::{Effect, Signal, cluster, doctor, problems};
use warpdeck::doctor::Check;
use warpdeck::gpu::Unavailable;
use warpdeck::host::scheduler::{QueueState, gpu_advice};
use warpdeck::host::{Environment, On};

use crate::support::ide::Ide;
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

fn ide() -> Ide {
    Ide::new(80, 24).with_file("a.cu", "")
}

/// The environments of the builds that have been started.
fn builds(ide: &Ide) -> Vec<&Environment> {
    let orders = ide.effects.iter().filter_map(|effect| match effect {
        Effect::Problems(problems::Effect::Build(order)) => Some(&order.environment),
        _ => None,
    });
    orders.collect()
}

#[test]
fn the_form_takes_good_values_and_refuses_bad_ones() {
    let mut ide = ide();
    ide.keys("<alt+u>")
        .lacks("Partition")
        .shows("A job's settings")
        .keys("\n")
        .shows("✓ now")
        .keys("slurm\n")
        .shows("Partition")
        .draws_at_every_size();
    ide.keys("time\n<backspace>\n")
        .shows("with its unit")
        .keys("h\n")
        .shows("1d6h");
    ide.keys("extra\n--qos 'a b\n")
        .shows("not closed")
        .keys("'\narch\nsm_86\n");
    ide.keys("other\nmpi/4 hdf5\nstop\n1-00:00\n")
        .shows("mpi/4 hdf5");
    let settings = &ide.state.workspace.settings;
    assert_eq!(settings.run.time_limit, "24h".parse().ok());
    let job = &settings.scheduler;
    assert_eq!((job.flags.join("|"), job.sm), ("--qos|a b".to_owned(), 86));
}

#[test]
fn a_build_waits_for_the_modules() {
    let mut ide = ide();
    let names = vec!["cuda/13".to_owned()];
    ide.state.workspace.settings.modules.load = names.clone();
    ide.effects.clear();
    ide.send(Signal::SettingsChanged).keys("<f7>");
    let loaded = Environment::default().with("CUDA_HOME", "/cuda");
    let answer =
        |names| cluster::Event::ModulesLoaded((names, Environment::default()), Ok(loaded.clone()));
    ide.send(answer(vec!["an earlier choice".to_owned()]));
    assert!(builds(&ide).is_empty());
    ide.send(answer(names));
    assert_eq!(builds(&ide), [&loaded]);
}

#[test]
fn a_run_waits_for_the_hold_and_goes_on_if_that_is_refused() {
    let mut ide = ide();
    ide.state.workspace.settings.run.on = On::Slurm;
    ide.effects.clear();
    ide.palette("Hold a GPU")
        .keys("<f5>")
        .shows(&QueueState::Submitted.to_string());
    assert!(builds(&ide).is_empty());
    ide.send(cluster::Event::HoldEnded(
        Default::default(),
        Some("salloc: error: no".to_owned()),
    ));
    assert_eq!(builds(ide.shows("salloc: error: no")).len(), 1);
}

#[test]
fn a_hold_does_not_idle_during_a_sweep() {
    let mut ide = ide();
    ide.state.workspace.settings.run.on = On::Slurm;
    ide.palette("Hold a GPU").keys("<f12>N=1,2\n");
    ide.send(cluster::Event::HoldIdle).lacks("released");
    ide.keys("<shift+f12>")
        .send(cluster::Event::HoldIdle)
        .shows("released");
}

#[test]
fn inside_a_job_programs_run_here() {
    let mut ide = ide();
    let workspace = &mut ide.state.workspace;
    workspace.settings.run.on = On::Slurm;
    assert!(workspace.scheduler().is_some());
    let after_salloc = Environment::default().with("SLURM_JOB_ID", "5");
    workspace.login.environment = after_salloc.clone();
    assert!(workspace.scheduler().is_some());
    assert!(gpu_advice(&Unavailable::NoDriver, &after_salloc).contains("--on slurm"));
    workspace.login.environment = after_salloc.with("SLURMD_NODENAME", "node7");
    assert!(workspace.scheduler().is_none());
    let advice = gpu_advice(&Unavailable::NoDriver, &workspace.login.environment);
    assert!(advice.contains("partition"), "{advice}");
}

#[test]
fn the_doctors_pane_draws_at_every_size() {
    let mut ide = ide();
    ide.palette("Doctor")
        .send(doctor::Event::Checked(Check::warning(
            "Terminal",
            "two\nlines",
            "mend it",
        )));
    ide.send(doctor::Event::Finished)
        .shows("1 warning")
        .shows("fix: mend it")
        .draws_at_every_size();
    ide.keys("<esc>").lacks("mend it");
}

#[test]
fn the_sites_time_limit_stops_a_local_run() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let site = home.write(
        "site.toml",
        "[run]\non = 'cpu'\ntime_limit = '1s'\n[build]\nauto_check = false\n",
    );
    home.write("a.cu", "#include <unistd.h>\nint main() { pause(); }\n");
    let home = home.with("WARPDECK_SITE", site);
    for words in [
        "run a.cu",
        "trace a.cu",
        "profile a.cu",
        "sweep a.cu --arg 1,2",
    ] {
        let output = home.output(&words.split(' ').collect::<Vec<_>>());
        let said = [&output.stdout[..], &output.stderr].concat();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&said).contains("time limit of 1s"),
            "{words}: {output:?}"
        );
    }
    home.open(&["a.cu"])
        .wait_for("main")
        .keys("<f5>")
        .wait_for("time limit of 1s")
        .wait_for("■ stopped");
}
