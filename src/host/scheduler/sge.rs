//! Grid Engine's command lines.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use super::{Partition, Queued, SchedulerSettings, Streams, user_name};
use crate::host::{Environment, ask_text};

/// Each waiting job's reason costs a question of its own.
const MOST_REASONS: usize = 3;

fn client(program: &str, settings: &SchedulerSettings, environment: &Environment) -> Command {
    let mut command = environment.command(program);
    // Without `-w e`, a job that no queue can run waits for ever.
    command.args(["-w", "e", "-l", &format!("h_rt={}", settings.time.clock())]);
    if settings.gpus > 0 {
        command.args(["-l", &format!("gpus={}", settings.gpus)]);
    }
    let named = [
        ("-q", "", &settings.partition),
        ("-P", "", &settings.account),
        ("-l", "gpu_type=", &settings.gpu_type),
    ];
    for (flag, key, value) in named.into_iter().filter(|(.., value)| !value.is_empty()) {
        command.args([flag, &format!("{key}{value}")]);
    }
    command.args(&settings.flags);
    command
}

/// Grid Engine splits and expands the words of a command, so it gets no path: only the folder
/// that it is started in, and a plain name there.
fn in_folder_of(script: &Path, command: &mut Command) {
    command
        .current_dir(script.parent().unwrap_or(script))
        .env_remove("PWD");
    command.args(script.file_name());
}

pub fn interactive(
    name: &str,
    script: &Path,
    streams: Streams,
    settings: &SchedulerSettings,
    environment: &Environment,
) -> Command {
    let mut qrsh = client("qrsh", settings, environment);
    let pty = if streams == Streams::Terminal {
        "y"
    } else {
        "n"
    };
    qrsh.args([
        "-N", name, "-now", "n", "-pty", pty, "-cwd", "-noshell", "/bin/sh",
    ]);
    in_folder_of(script, &mut qrsh);
    qrsh
}

pub fn batch(
    name: &str,
    script: &Path,
    output: &Path,
    settings: &SchedulerSettings,
    environment: &Environment,
) -> Command {
    let mut qsub = client("qsub", settings, environment);
    // `-C ''`: no line of the user's text in the script is a directive.
    qsub.args([
        "-N", name, "-cwd", "-C", "", "-S", "/bin/sh", "-j", "y", "-o",
    ])
    .args(output.file_name());
    in_folder_of(script, &mut qsub);
    qsub
}

pub fn trial(settings: &SchedulerSettings, environment: &Environment) -> Command {
    let mut qsub = client("qsub", settings, environment);
    qsub.args(["-w", "v", "-b", "y", "true"]);
    qsub
}

pub fn cancel(name: &str, environment: &Environment) -> Command {
    let mut qdel = environment.command("qdel");
    qdel.arg(name);
    qdel
}

pub fn queue(prefix: &str, environment: &Environment) -> anyhow::Result<Vec<Queued>> {
    // The plain listing cuts names short.
    static JOB: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)<JB_job_number>([0-9]+)<.*?<JB_name>(.*?)<.*?<state>(.*?)<")
            .expect("a valid pattern")
    });
    let listing = ask_text(
        environment
            .command("qstat")
            .args(["-xml", "-u", &user_name()]),
    )?;
    let jobs = JOB.captures_iter(&listing).map(|found| found.extract().1);
    let job = |[id, name, letters]: [&str; 3]| Queued {
        name: name.to_owned(),
        id: id.to_owned(),
        state: state(letters).to_owned(),
        reason: None,
    };
    let mut jobs: Vec<_> = jobs
        .filter(|[_, name, _]| name.starts_with(prefix))
        .map(job)
        .collect();
    let waiting = jobs
        .iter_mut()
        .filter(|job| matches!(&*job.state, "pending" | "in error"));
    for job in waiting.take(MOST_REASONS) {
        job.reason = reason(&job.id, environment);
    }
    Ok(jobs)
}

pub fn partitions(environment: &Environment) -> anyhow::Result<Vec<Partition>> {
    let names = ask_text(environment.command("qconf").arg("-sql"))?;
    let names = names.lines().collect::<Vec<_>>().join(",");
    let listing = ask_text(environment.command("qconf").args(["-sq", &names]))?;
    let mut queues = Vec::<Partition>::new();
    for (key, value) in listing.lines().filter_map(|line| line.split_once(' ')) {
        // What differs by host follows in brackets.
        let shared = value.split('[').next().unwrap_or(value);
        let mut values = shared.trim().split(',');
        match (key, queues.last_mut()) {
            ("qname", _) => queues.push(Partition {
                name: value.trim().to_owned(),
                ..Partition::default()
            }),
            ("h_rt", Some(queue)) => queue.note_limit(values.next().unwrap_or_default()),
            ("complex_values", Some(queue)) => values
                .filter(|it| it.contains("gpu"))
                .for_each(|it| queue.note(it.trim())),
            _ => {}
        }
    }
    Ok(queues)
}

fn state(letters: &str) -> &str {
    let words = [
        ('d', "cancelled"),
        ('E', "in error"),
        ('h', "on hold"),
        ('q', "pending"),
        ('t', "starting"),
        ('r', "running"),
        ('s', "suspended"),
        ('S', "suspended"),
    ];
    words
        .iter()
        .find(|(letter, _)| letters.contains(*letter))
        .map_or(letters, |(_, word)| word)
}

/// Many sites do not collect it, which is said in brackets.
fn reason(id: &str, environment: &Environment) -> Option<String> {
    let details = ask_text(environment.command("qstat").args(["-j", id])).ok()?;
    let line = details
        .lines()
        .find(|line| line.starts_with("error reason") || line.starts_with("scheduling info"))?;
    let reason = line.split_once(':')?.1.trim();
    (!reason.starts_with("(Collecting")).then(|| reason.to_owned())
}
