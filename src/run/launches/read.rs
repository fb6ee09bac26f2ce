//! Gathers what each of a run's processes recorded.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::failure::{self, Failure};
use super::format::{self, Entry, Summary};
use super::lines;
use super::{Kernel, Kind, OwnKernels, Recording, Refused, Total, Unrecorded, Work};
use crate::emulator::Report;
use crate::emulator::findings::Tables;
use crate::host::Exit;

/// Each process lists this many, and so does the whole run.
const LISTED: usize = 10_000;

/// How much of a recording is wanted. The list costs the reading of the program's line table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Totals,
    List,
}

/// A folder that no process wrote in is a run that never used CUDA.
pub fn read(folder: &Path, depth: Depth, exit: Exit) -> Result<(Recording, Report), Unrecorded> {
    gather(Reader::default(), folder, depth, exit)
}

/// Of a command, most of whose work and failed calls are its libraries'.
pub fn read_commands(
    folder: &Path,
    own: &OwnKernels,
    depth: Depth,
    exit: Exit,
) -> Result<(Recording, Report), Unrecorded> {
    let reader = Reader {
        own: Some(own),
        ..Reader::default()
    };
    gather(reader, folder, depth, exit)
}

fn gather(
    mut reader: Reader,
    folder: &Path,
    depth: Depth,
    exit: Exit,
) -> Result<(Recording, Report), Unrecorded> {
    let unreadable = |error: io::Error| Unrecorded::Failed(error.to_string());
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let log = entry.map_err(unreadable)?.path();
        if log.extension() == Some("log".as_ref()) {
            reader.process(&log, depth).map_err(unreadable)?;
        }
    }
    Ok(reader.finish(exit))
}

#[derive(Default)]
struct Reader<'a> {
    own: Option<&'a OwnKernels>,
    recording: Recording,
    failures: Vec<Failure>,
    span: Option<(u64, u64)>,
    kernels: HashMap<String, Arc<Kernel>>,
    tables: Tables,
}

impl Reader<'_> {
    fn process(&mut self, log: &Path, depth: Depth) -> io::Result<()> {
        let summary = match fs::read(log.with_extension("sum")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.recording.cut_short = true;
                return Ok(());
            }
            bytes => serde_json::from_str(&String::from_utf8_lossy(&bytes?))?,
        };
        self.summary(summary)?;
        if depth == Depth::List && (self.own.is_some() || self.recording.work.len() < LISTED) {
            self.log(&String::from_utf8_lossy(&fs::read(log)?));
        }
        Ok(())
    }

    fn summary(&mut self, summary: Summary) -> io::Result<()> {
        if summary.version != format::VERSION {
            return Err(io::Error::other("another version of warpdeck recorded it"));
        }
        if !summary.trouble.is_empty() {
            return Err(io::Error::other(summary.trouble));
        }
        self.recording.cut_short |= !summary.ended;
        self.recording.untimed += summary.dropped;
        if !summary.totals.is_empty() {
            let (first, last) = self.span.unwrap_or((u64::MAX, 0));
            self.span = Some((first.min(summary.first), last.max(summary.last)));
        }
        for total in &summary.totals {
            self.total(total);
        }
        for failure in summary.failures {
            if !lines::is_a_librarys_own(&failure.stack) {
                self.failure(failure);
            }
        }
        Ok(())
    }

    fn total(&mut self, more: &format::Total) {
        let (kind, kernel) = (more.kind, self.kernel(more.kind, &more.symbol));
        let totals = &mut self.recording.totals;
        let same = |total: &&mut Total| total.kind == kind && total.kernel == kernel;
        match totals.iter_mut().find(same) {
            Some(total) => {
                total.count += more.count;
                total.duration_ns += more.nanoseconds;
                total.bytes += more.bytes;
            }
            None => totals.push(Total {
                kind,
                kernel,
                count: more.count,
                duration_ns: more.nanoseconds,
                bytes: more.bytes,
            }),
        }
    }

    fn failure(&mut self, failure: format::Failure) {
        let symbol = failure.symbol.filter(|symbol| !symbol.is_empty());
        let kernel = symbol.as_deref().map(Kernel::of_symbol);
        let function = failure.function.trim_start_matches('_');
        let at = lines::line(&mut self.tables, &failure.stack, kernel.as_ref());
        let at = at.or_else(|| self.own?.definition(kernel.as_ref()?).cloned());
        self.failures.push(Failure {
            function: function
                .trim_end_matches("_ptsz")
                .trim_end_matches("_ptds")
                .to_owned(),
            code: failure.code,
            count: failure.count,
            at,
            fate: lines::fate(&mut self.tables, &failure.stack, function),
            kernel,
            shape: failure.launch.map(|launch| (launch.shape, launch.shared)),
            bytes: failure.bytes,
            is_fetched: failure.fetched > 0,
            fate_when_fetched: lines::fate(
                &mut self.tables,
                &failure.fetched_at,
                "cudaGetLastError",
            ),
        });
    }

    fn log(&mut self, text: &str) {
        let (mut sites, mut lines) = (Vec::new(), HashMap::new());
        // A process that is killed may leave half a line at the end.
        for entry in text
            .lines()
            .map_while(|line| serde_json::from_str(line).ok())
        {
            let work = match entry {
                Entry::Work(work) => work,
                Entry::Site(stack) => {
                    sites.push(stack);
                    continue;
                }
            };
            let kernel = self.kernel(work.kind, &work.symbol);
            let at = lines.entry(work.site).or_insert_with(|| {
                let stack = sites.get(work.site?)?;
                lines::line(&mut self.tables, stack, kernel.as_deref()).map(Arc::new)
            });
            let defined = || Some(Arc::new(self.own?.definition(kernel.as_ref()?)?.clone()));
            let at = at.clone().or_else(defined);
            self.recording.work.push(Work {
                kind: work.kind,
                launch: kernel.zip(work.launch.map(|launch| launch.shape)),
                at,
                start_ns: work.start,
                duration_ns: work.end.saturating_sub(work.start),
                device: work.device,
                stream: work.stream,
                bytes: work.bytes,
            });
        }
    }

    fn kernel(&mut self, kind: Kind, symbol: &str) -> Option<Arc<Kernel>> {
        (kind == Kind::Kernel).then(|| {
            let known = self.kernels.entry(symbol.to_owned());
            Arc::clone(known.or_insert_with(|| {
                let kernel = Kernel::of_symbol(symbol);
                let is_own = self.own.is_some_and(|it| it.definition(&kernel).is_some());
                Kernel { is_own, ..kernel }.into()
            }))
        })
    }

    fn finish(self, exit: Exit) -> (Recording, Report) {
        let mut recording = self.recording;
        let (first, last) = self.span.unwrap_or_default();
        recording.span_ns = last.saturating_sub(first);
        recording
            .work
            .sort_by_key(|work| (!work.is_own(), work.start_ns));
        let own = recording.work.partition_point(Work::is_own);
        recording.work.truncate(own + LISTED);
        recording.work.drain(own.min(LISTED)..own);
        for work in &mut recording.work {
            work.start_ns = work.start_ns.saturating_sub(first);
        }
        (recording.totals)
            .sort_by_key(|total| (!total.is_own(), std::cmp::Reverse(total.duration_ns)));
        let refused = self.failures.iter().filter_map(|failure| {
            Some(Refused {
                kernel: failure.kernel.clone()?,
                shape: failure.shape?.0,
                at: failure.at.clone(),
                count: failure.count,
                cause: failure.cause(),
            })
        });
        recording.refused = refused.collect();
        (recording, failure::judge(&self.failures, exit))
    }
}
