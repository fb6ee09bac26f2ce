//! Slurm's command lines.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use super::{Partition, Queued, SchedulerSettings, Streams, user_name};
use crate::host::{Environment, ask_text};

fn client(program: &str, settings: &SchedulerSettings, environment: &Environment) -> Command {
    let mut command = environment.command(program);
    // What it names are the login node's GPUs.
    command.env_remove("CUDA_VISIBLE_DEVICES");
    command.args(["--ntasks=1", &format!("--time={}", settings.time.clock())]);
    let gres = match (settings.gpus, settings.gpu_type.as_str()) {
        (0, _) => String::new(),
        (count, "") => format!("gpu:{count}"),
        (count, kind) => format!("gpu:{kind}:{count}"),
    };
    let named = [
        ("partition", &settings.partition),
        ("account", &settings.account),
        ("gres", &gres),
    ];
    for (flag, value) in named.into_iter().filter(|(_, value)| !value.is_empty()) {
        command.arg(format!("--{flag}={value}"));
    }
    command.args(&settings.flags);
    command
}

/// A user's `SQUEUE_STATES` or `SCANCEL_PARTITION` would hide our jobs, or spare them.
fn unfiltered(program: &str, environment: &Environment) -> Command {
    let (mut command, own) = (environment.command(program), program.to_uppercase() + "_");
    for (name, _) in environment.variables() {
        if name.as_bytes().starts_with(own.as_bytes()) {
            command.env_remove(name);
        }
    }
    command
}

fn named(name: &str) -> String {
    format!("--job-name={name}")
}

fn with_script(mut srun: Command, name: &str, script: &Path, streams: Streams) -> Command {
    srun.args(["--quiet", "--quit-on-interrupt", &named(name)]);
    srun.args((streams == Streams::Terminal).then_some("--pty"));
    srun.arg("/bin/sh").arg(script);
    srun
}

pub fn interactive(
    name: &str,
    script: &Path,
    streams: Streams,
    settings: &SchedulerSettings,
    environment: &Environment,
) -> Command {
    with_script(client("srun", settings, environment), name, script, streams)
}

/// A step in the allocation `id`, which gets all of its GPUs.
pub fn step(
    id: &str,
    name: &str,
    script: &Path,
    streams: Streams,
    environment: &Environment,
) -> Command {
    let mut srun = environment.command("srun");
    srun.env_remove("CUDA_VISIBLE_DEVICES");
    // Without it, a step waits for any other, such as the user's shell. Slurm before 20.11 has no
    // such option, and ignores the variable.
    srun.env("SLURM_OVERLAP", "1");
    srun.args([&format!("--jobid={id}"), "--nodes=1", "--ntasks=1"]);
    with_script(srun, name, script, streams)
}

/// Runs `script` here once an allocation is granted, and releases that when the script ends.
pub fn hold(
    name: &str,
    script: &Path,
    settings: &SchedulerSettings,
    environment: &Environment,
) -> Command {
    let mut salloc = client("salloc", settings, environment);
    salloc
        .args([
            "--quiet",
            "--no-bell",
            "--kill-command",
            &named(name),
            "/bin/sh",
        ])
        .arg(script);
    salloc
}

pub fn batch(
    name: &str,
    script: &Path,
    output: &Path,
    settings: &SchedulerSettings,
    environment: &Environment,
) -> Command {
    let mut sbatch = client("sbatch", settings, environment);
    sbatch
        .args([&named(name), "--open-mode=append", "--output"])
        .arg(literal(output))
        .arg(script);
    sbatch
}

/// Slurm expands `%` in a file's name, unless the name has a backslash, which it drops.
fn literal(path: &Path) -> OsString {
    let bytes = path.as_os_str().as_bytes();
    let special = if bytes.contains(&b'\\') { b'\\' } else { b'%' };
    let doubled = bytes
        .iter()
        .flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == special)));
    OsString::from_vec(doubled.collect())
}

pub fn trial(settings: &SchedulerSettings, environment: &Environment) -> Command {
    let mut sbatch = client("sbatch", settings, environment);
    sbatch.args(["--test-only", "--wrap=true"]);
    sbatch
}

pub fn cancel(name: &str, environment: &Environment) -> Command {
    let mut scancel = unfiltered("scancel", environment);
    scancel.args([format!("--user={}", user_name()), format!("--name={name}")]);
    scancel
}

pub fn queue(prefix: &str, environment: &Environment) -> anyhow::Result<Vec<Queued>> {
    let user = format!("--user={}", user_name());
    let listing = ask_text(unfiltered("squeue", environment).args([
        &user,
        "--all",
        "--noheader",
        "--format=%j|%i|%T|%r",
    ]))?;
    let job = |line: &str| {
        let [name, id, state, reason] = line.splitn(4, '|').collect::<Vec<_>>().try_into().ok()?;
        Some(Queued {
            name: name.to_owned(),
            id: id.to_owned(),
            state: state.to_lowercase(),
            reason: (reason != "None").then(|| explained(reason)),
        })
    };
    Ok(listing
        .lines()
        .filter(|line| line.starts_with(prefix))
        .filter_map(job)
        .collect())
}

pub fn partitions(environment: &Environment) -> anyhow::Result<Vec<Partition>> {
    let arguments = ["--noheader", "--format=%P|%a|%l|%G"];
    let listing = ask_text(unfiltered("sinfo", environment).args(arguments))?;
    Ok(parse_partitions(&listing))
}

/// A partition has a line for each kind of node.
fn parse_partitions(listing: &str) -> Vec<Partition> {
    let rows = listing
        .lines()
        .map(|line| line.split('|').collect::<Vec<_>>());
    let rows: Vec<[&str; 4]> = rows.filter_map(|row| row.try_into().ok()).collect();
    let partition = |rows: &[[&str; 4]]| {
        let [name, state, limit, _] = rows[0];
        let mut partition = Partition {
            name: name.trim_end_matches('*').to_owned(),
            ..Partition::default()
        };
        if state != "up" {
            partition.note(state);
        }
        if name.ends_with('*') {
            partition.note("default");
        }
        partition.note_limit(limit);
        let resources = rows.iter().flat_map(|[.., gres]| gres.split(','));
        let gpus: Vec<_> = resources.filter_map(|it| it.strip_prefix("gpu:")).collect();
        if gpus.is_empty() {
            partition.note("no GPUs");
        }
        for gpu in gpus {
            // The sockets follow in brackets.
            let gpu = gpu.split('(').next().unwrap_or(gpu);
            let (kind, count) = gpu.rsplit_once(':').unwrap_or(("GPU", gpu));
            partition.note(&format!("{count} × {kind}"));
        }
        partition
    };
    rows.chunk_by(|a, b| a[0] == b[0]).map(partition).collect()
}

fn explained(reason: &str) -> String {
    let meaning = match reason {
        "Resources" => "what it needs is in use",
        "Priority" => "other jobs are ahead",
        "PartitionTimeLimit" => "it will never start: ask for less time",
        "PartitionConfig" => "it will never start: ask for less",
        _ if reason.starts_with("QOS") || reason.starts_with("Assoc") => {
            "you are at a limit of your account"
        }
        _ => return reason.to_owned(),
    };
    format!("{reason} ({meaning})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partition_has_its_state_its_limit_and_its_gpus() {
        let listing = "gpu*|up|2-00:00:00|gpu:a100:4(S:0,1),mps:400\ngpu*|up|2-00:00:00|gpu:2\n\
                       debug|down|10:00|(null)\nlong|up|infinite|gpu:h100:8\n";
        let partitions = parse_partitions(listing).into_iter();
        let shown = partitions.map(|it| format!("{}: {}", it.name, it.facts.join(", ")));
        let expected = [
            "gpu: default, up to 2d, 4 × a100, 2 × GPU",
            "debug: down, up to 10m, no GPUs",
            "long: 8 × h100",
        ];
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }
}
