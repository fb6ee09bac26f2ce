//! A traced run for a test in this process, whose own binary could not be the emulator.

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::Path;
use std::process::Command;

use warpdeck::emulator::findings::source::Texts;
use warpdeck::emulator::trace::{Launch, TraceOptions};
use warpdeck::emulator::tracing::Tracing;
use warpdeck::emulator::{EmulatedRun, EmulatorSettings};
use warpdeck::host::{Child, Group, Priority};
use warpdeck::run::{Ended, Ending, Measured, Observed};

use super::pty::BINARY;

pub struct TracedRun {
    child: Child,
    tracing: Tracing,
    run: EmulatedRun,
}

impl TracedRun {
    pub fn start(
        library: &Path,
        arguments: &[impl AsRef<OsStr>],
        options: TraceOptions,
        connect: impl FnOnce(&mut Command),
    ) -> Self {
        Self::start_with_texts(library, arguments, options, &Texts::new(), connect)
    }

    pub fn start_with_texts(
        library: &Path,
        arguments: &[impl AsRef<OsStr>],
        options: TraceOptions,
        texts: &Texts,
        connect: impl FnOnce(&mut Command),
    ) -> Self {
        let (tracing, run, sockets) = Tracing::new(&EmulatorSettings::default(), options).unwrap();
        run.use_texts(texts).unwrap();
        let mut command = Command::new(BINARY);
        command
            .args(run.command(library).get_args())
            .args(arguments);
        sockets.give_to(&mut command);
        connect(&mut command);
        let (group, spared) = (Group::Own(Priority::Normal), Some(Tracing::REPLAYER));
        let child = Child::start_sparing(&mut command, group, spared).unwrap();
        Self {
            child,
            tracing,
            run,
        }
    }

    pub fn stop(&self) {
        self.child.control().stop();
    }

    pub fn wait(&self, listed: &mut dyn FnMut(Launch)) -> Ended {
        let (traced, exit) = (self.tracing.listen(listed), self.child.wait());
        Ended {
            exit,
            ending: Ending::ByItself,
            elapsed: Default::default(),
            observed: Observed {
                printed: Vec::new(),
                report: self.run.report(exit.code()).unwrap(),
                measured: Measured::Trace(traced),
                is_whole: self.run.has_finished(),
                no_gpu: None,
            },
        }
    }
}

impl Deref for TracedRun {
    type Target = Tracing;

    fn deref(&self) -> &Tracing {
        &self.tracing
    }
}
