//! Runs a launch under whatever the parent asks for: checks, a trace, both or neither.

use std::cell::LazyCell;
use std::sync::Arc;

use super::evidence::Evidence;
use super::repeats::{Checking, Ran};

use super::{grading, origins, report, runtime};
use crate::emulator::Finding;
use crate::emulator::checks::{Footprint, LaunchChecks, Lineage, Overlap};
use crate::emulator::exec::{Fault, FaultKind, Launch, Meter};
use crate::emulator::findings::{Scene, SourceLine};
use crate::emulator::observing::Both;
use crate::emulator::trace;
use crate::emulator::trace::record::{LaunchContext, Recording, Services, Verdict};
use crate::locks::lock;

/// Finds the line that made a launch, which is slow for the host's.
pub type Site<'a> = &'a dyn Fn() -> Option<SourceLine>;

/// Reports what the checks find. The faults are the caller's to report.
pub fn run(
    launch: &Launch,
    overlap: Overlap,
    site: Site,
    mut lineage: Option<&mut Lineage>,
) -> (Vec<Fault>, Option<Arc<Footprint>>, Verdict) {
    let runtime = runtime();
    grading::launching(launch);
    // Either is taken only by a kernel that waits, perhaps for this one.
    let mut session = runtime.trace.as_ref().and_then(|it| it.try_lock().ok());
    let repeats = runtime
        .repeats
        .try_lock()
        .ok()
        .filter(|_| runtime.trace.is_none());
    let circumstances = || LaunchContext {
        launched_at: site(),
        name_of: origins::describe,
    };
    let recording = (session.as_mut()).and_then(|session| session.begin(launch, circumstances));
    let (mut faults, mut trace) = (Vec::new(), None);
    let mut run = |checking| {
        let checks = runtime
            .checks
            .as_ref()
            .filter(|_| checking == Checking::Needed);
        let (counts, scene) = (
            lock(&runtime.log).counts(),
            LazyCell::new(|| scene(launch, site())),
        );
        let screened = (checks.filter(|_| recording.is_none()))
            .and_then(|it| it.screen(launch, (runtime.workers, overlap), || &scene));
        let exact = (checks.filter(|_| screened.is_none())).map(|it| it.open(launch, overlap));
        let footprint;
        (faults, trace, footprint) = match (screened, &exact, &recording) {
            (Some(screened), ..) => (screened.faults, None, Some(screened.footprint)),
            (None, None, None) => (launch.run(runtime.workers), None, None),
            _ => observe(
                launch,
                (|| &scene, report),
                exact.as_ref(),
                recording.as_ref(),
                lineage.take(),
            ),
        };
        Ran {
            footprint: footprint.map(Arc::new),
            has_faults: !faults.is_empty(),
            findings: lock(&runtime.log).added_since(&counts),
            values_mattered: checks.map(|_| exact.is_some_and(|it| it.values_mattered())),
            touched: launch.meter.map(Meter::take_touched).unwrap_or_default(),
        }
    };
    let footprint = match repeats {
        None => run(Checking::Needed).footprint,
        Some(mut repeats) => {
            let (found_again, footprint) = repeats.launch(launch, overlap, run);
            found_again.into_iter().for_each(report);
            footprint
        }
    };
    let verdict = session.map_or(Verdict::Continue, |mut session| session.end(launch, trace));
    (faults, footprint, verdict)
}

pub const SERVICES: Services = Services {
    debug: crate::emulator::debug::serve,
    trace: trace_again,
};

pub fn scene(launch: &Launch, launched_at: Option<SourceLine>) -> Scene {
    Scene::new(launch.kernel, launch.params, launched_at, origins::origin)
        .with_evidence(launch, &Evidence)
}

fn trace_again(
    launch: &Launch,
    recording: &Recording,
    launched_at: Option<SourceLine>,
) -> Option<trace::Launch> {
    let scene = LazyCell::new(|| scene(launch, launched_at));
    let checks = runtime().checks.as_ref();
    let checks = checks.map(|it| it.open(launch, Overlap::Impossible));
    observe(
        launch,
        (|| &scene, drop),
        checks.as_ref(),
        Some(recording),
        None,
    )
    .1
}

fn observe<'s>(
    launch: &Launch,
    (scene, report): (impl Fn() -> &'s Scene, fn(Finding)),
    launch_checks: Option<&LaunchChecks>,
    recording: Option<&Recording>,
    lineage: Option<&mut Lineage>,
) -> (Vec<Fault>, Option<trace::Launch>, Option<Footprint>) {
    let observer = |_| {
        Both(
            launch_checks.map(LaunchChecks::checker),
            recording.map(Recording::recorder),
        )
    };
    let mut observers: Vec<_> = (0..runtime().workers).map(observer).collect();
    let faults = match lineage {
        None => launch.run_observed(&mut observers),
        Some(lineage) => {
            let mut only = [Both(observers.pop(), Some(std::mem::take(lineage)))];
            let faults = launch.run_observed(&mut only);
            let [Both(others, heard)] = only;
            (observers, *lineage) = (Vec::from_iter(others), heard.unwrap_or_default());
            faults
        }
    };
    let (checkers, recorders): (Vec<_>, Vec<_>) =
        observers.into_iter().map(|it| (it.0, it.1)).unzip();
    let mut checkers: Vec<_> = checkers.into_iter().flatten().collect();
    let footprint = launch_checks.map(|it| it.footprint(&mut checkers));
    let mut findings: Vec<Finding> = Vec::new();
    // Work that the emulator left undone would look like the program's mistakes.
    let gave_up = (faults.iter()).any(|fault| matches!(fault.kind, FaultKind::Unsupported { .. }));
    if let Some(launch_checks) = launch_checks.filter(|_| !gave_up) {
        findings = launch_checks.findings(checkers, &scene);
        findings.iter().cloned().for_each(report);
    }
    let trace = recording.map(|recording| {
        findings.splice(..0, faults.iter().map(|fault| scene().explain(fault)));
        recording.finish(recorders.into_iter().flatten().collect(), &faults, findings)
    });
    (faults, trace, footprint)
}

/// Ends the program after the launch that the user chose.
pub fn obey(verdict: Verdict) {
    if verdict == Verdict::Stop {
        super::flush();
        // SAFETY: it takes no pointers.
        unsafe { libc::_exit(0) }
    }
}
