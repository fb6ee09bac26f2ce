//! Modules and schedulers.

use super::{Check, Subject};
use crate::host::modules::{self, Modules};
use crate::host::scheduler::{Scheduler, enclosing_job, users_allocation};

/// Leaves the project's modules loaded for the checks that follow.
pub fn modules(subject: &mut Subject) -> Check {
    const TOPIC: &str = "Modules";
    let (environment, wanted) = (&mut subject.builder.environment, &subject.modules.load);
    match modules::loaded(environment, wanted) {
        Ok(loaded) => *environment = loaded,
        Err(why) => {
            return Check::failure(
                TOPIC,
                format!("{why:#}"),
                "`module avail` lists them; correct `load` under [modules]",
            );
        }
    }
    let Some(system) = Modules::find(environment) else {
        return Check::ok(TOPIC, "this machine has no module system");
    };
    let loaded = environment
        .get("LOADEDMODULES")
        .unwrap_or_default()
        .to_string_lossy()
        .replace(':', ", ");
    let loaded = if loaded.is_empty() {
        "nothing"
    } else {
        &loaded
    };
    Check::ok(TOPIC, format!("{}, with {loaded} loaded", system.flavour))
}

pub fn schedulers(subject: &Subject) -> Vec<Check> {
    const TOPIC: &str = "Scheduler";
    let environment = &subject.builder.environment;
    let installed = Scheduler::installed(environment);
    let check = match (
        enclosing_job(environment),
        subject.run.on.scheduler(),
        installed.first(),
    ) {
        (Some(id), ..) => Check::ok(
            TOPIC,
            format!("you are inside job {id}, so programs run here"),
        ),
        (_, Some(Scheduler::Slurm), _) if let Some(granted) = users_allocation(environment) => {
            Check::ok(
                TOPIC,
                format!("programs run in your allocation, job {}", granted.id),
            )
        }
        (_, Some(chosen), _) if !installed.contains(&chosen) => Check::failure(
            TOPIC,
            format!("programs are set to run with {chosen}, whose commands are not on PATH"),
            "load its module, or set on = \"auto\" under [run]",
        ),
        (_, Some(chosen), _) => match chosen.would_accept(&subject.scheduler, environment) {
            Ok(()) => Check::ok(TOPIC, format!("{chosen} would accept your job")),
            Err(refusal) => {
                let listing = if chosen == Scheduler::Slurm {
                    "sinfo -o '%P %G %l'"
                } else {
                    "qstat -f -F gpus"
                };
                Check::failure(
                    TOPIC,
                    format!("{refusal:#}"),
                    format!("`{listing}` shows what there is; correct [scheduler]"),
                )
            }
        },
        (_, None, Some(found)) => {
            let name = if *found == Scheduler::Slurm {
                "slurm"
            } else {
                "sge"
            };
            Check::note(TOPIC, format!("{found} is here, and is not used")).fix(format!(
                "`warpdeck run --on {name} FILE`, or on = \"{name}\" under [run]"
            ))
        }
        (_, None, None) => Check::ok(TOPIC, "this machine has neither Slurm nor Grid Engine"),
    };
    vec![check]
}
