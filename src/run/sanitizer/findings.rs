//! The sanitizer's records in a beginner's words, merged by kind and line.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::log::{self, Frame, Record, number, pattern, triple};
use crate::emulator::findings::{Fate, SourceLine, Tables, source, who};
use crate::emulator::{Finding, FindingKind, Report};
use crate::host::Exit;
use crate::run::launches::Kernel;
use crate::run::launches::failure::{Failure, judge};
use crate::run::launches::lines::calling_line;
use crate::words::counted;

macro_rules! patterns {
    ($($name:ident = $text:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| pattern($text));)*
    };
}

patterns! {
    THREAD = r"^by thread \((.*?)\) in block \((.*?)\)";
    ACCESS = r"^(Invalid|Uninitialized) __(\w+)__ (?:memory )?(\w+) of size (\S+)";
    NEAREST = r"^and is (\S+) bytes (after|before) the nearest allocation at \S+ of size (\S+)";
    ADDRESS = r"^(?:Access (?:to|at)|Address) 0x([0-9a-f]+)";
    CALL = r"^Program hit (\w+) \(error (\d+)\).* call to (\w+)";
    HAZARD_BLOCK = r"hazard detected.* in block \((.*?)\)";
    HAZARD_THREAD = r"^\w+ Thread \((.*?)\)";
    LEAK = r"^Leaked (\S+) bytes";
}

/// Further than this from a buffer, an address has nothing to do with it.
const NEAR: u64 = 1 << 30;
const NOT_READY: i32 = 600;

#[derive(Default)]
pub struct Findings {
    found: Vec<Finding>,
    failures: Vec<Failure>,
    /// Whether the first tool's log has ended. The others repeat its failed calls.
    past_first_log: bool,
    trouble: Option<String>,
    /// The program that was checked.
    program: PathBuf,
    tables: Tables,
    /// By the lines of a call's stack.
    fates: HashMap<Vec<SourceLine>, Fate>,
}

impl Findings {
    pub fn of(program: PathBuf) -> Self {
        Self {
            program,
            ..Self::default()
        }
    }

    /// Takes one tool's log, and says whether it is whole.
    pub fn read(&mut self, log: impl BufRead) -> io::Result<bool> {
        let mut ended = false;
        log::read(log, |record| match record.headline.contains("SUMMARY:") {
            true => ended = true,
            false => self.take(&record),
        })?;
        self.past_first_log = true;
        Ok(ended)
    }

    pub fn note_trouble(&mut self, trouble: String) {
        self.trouble.get_or_insert(trouble);
    }

    /// The error is why the sanitizer could not do its work.
    pub fn report(mut self, exit: Exit) -> Result<Report, String> {
        let is_leak = |finding: &Finding| finding.kind == FindingKind::Leak;
        let faulted = !self.found.iter().all(is_leak);
        if let Some(trouble) = self.trouble.filter(|_| !faulted) {
            return Err(trouble);
        }
        // After a fault every call fails, cudaFree included.
        if exit != Exit::SUCCESS || self.failures.iter().any(Failure::is_sticky) {
            self.found.retain(|finding| !is_leak(finding));
        }
        let first_sticky = self.failures.iter().position(Failure::is_sticky);
        if let Some(first) = first_sticky {
            self.failures.truncate(first + usize::from(!faulted));
        }
        let mut report = judge(&self.failures, exit);
        report.findings.extend(self.found);
        Ok(report)
    }

    fn take(&mut self, record: &Record) {
        let headline = &record.headline;
        if let Some([_, code, function]) = record.find(&CALL) {
            self.call(function, code.parse().unwrap_or_default(), record);
        } else if headline.contains("Race reported") {
            races(record).into_iter().for_each(|race| self.add(race));
        } else if headline.contains("hazard detected") {
            self.hazard(record);
        } else if let Some(finding) =
            device_fault(record, &mut self.tables).or_else(|| host_fault(record, &mut self.tables))
        {
            self.add(finding);
        } else if headline.contains("couldn't find exit code") {
            self.note_trouble("CUDA never started, as happens with no NVIDIA driver".to_owned());
        } else if let Some((_, why)) = headline.split_once("Error: ") {
            self.note_trouble(why.to_owned());
        }
    }

    fn add(&mut self, finding: Finding) {
        // One bad instruction is "illegal" to every tool but the one that knows what is wrong.
        let same_line =
            |other: &Finding| (&other.file, other.line) == (&finding.file, finding.line);
        if finding.kind == FindingKind::BarrierDivergence {
            self.found
                .retain(|other| other.kind != FindingKind::Trap || !same_line(other));
        }
        if !self.found.iter().any(|other| other.merges_with(&finding)) {
            self.found.push(finding);
        }
    }

    fn call(&mut self, function: &str, code: i32, record: &Record) {
        if self.past_first_log || code == NOT_READY {
            return;
        }
        let frames = record.host_frames(&mut self.tables);
        let mut failure = Failure {
            function: function.to_owned(),
            code,
            count: 1,
            ..Failure::default()
        };
        // Under a launch written with <<< >>> comes a function with the kernel's name.
        if failure.is_launch() {
            let mut callers = frames.iter().filter(|frame| !frame.is_stub());
            let first = callers.next().filter(|_| callers.next().is_some());
            failure.kernel = first.map(|frame| Kernel::of_signature(&frame.function));
        }
        failure.fate = self.fate(function, &frames);
        let lined = frames
            .into_iter()
            .filter_map(|it| Some((it.function, it.line?)));
        failure.at = calling_line(lined, failure.kernel.as_ref());
        let is_chevrons = |at| source::statement(at).is_none_or(|it| !it.contains("cudaLaunch"));
        if failure.is_launch() && failure.at.as_ref().is_none_or(is_chevrons) {
            failure.fate = None;
        }
        if !function.contains("LastError") {
            self.failures.push(failure);
        } else if let Some(last) = self.failures.last_mut().filter(|last| last.code == code) {
            (last.is_fetched, last.fate_when_fetched) = (true, failure.fate);
        }
    }

    /// The log has lines and no addresses, so each call is looked up in the program.
    fn fate(&mut self, function: &str, frames: &[Frame]) -> Option<Fate> {
        let lines = Vec::from_iter(frames.iter().filter_map(|it| it.line.clone()));
        let first = lines.first()?.clone();
        let fate = self.fates.entry(lines).or_insert_with(|| {
            let callers = frames
                .iter()
                .map(|it| Kernel::of_signature(&it.function).name);
            let callees = std::iter::once(function.to_owned()).chain(callers);
            let calls = frames
                .iter()
                .zip(callees)
                .skip_while(|(it, _)| it.line.is_none());
            let stack = calls.map_while(|(frame, callee)| {
                (self.tables).call_on(&self.program, frame.line.as_ref()?, &callee)
            });
            Fate::of_call(&Vec::from_iter(stack), function, &mut self.tables)
                .unwrap_or_else(|| Fate::of_line(&first, function))
        });
        Some(*fate)
    }

    /// Gives a race that has been reported the thread of one of its hazards.
    fn hazard(&mut self, record: &Record) -> Option<()> {
        let [block] = record.find(&HAZARD_BLOCK)?;
        for line in &record.details {
            let thread = HAZARD_THREAD
                .captures(line)
                .and_then(|found| triple(&found[1]));
            let (Some(thread), Some(Frame { line: Some(at), .. })) =
                (thread, Frame::after_at(line))
            else {
                continue;
            };
            let is_it = |race: &&mut Finding| {
                (race.kind, race.thread) == (FindingKind::Race, None)
                    && (race.file.as_ref(), race.line) == (Some(&at.file), Some(at.line))
            };
            if let Some(race) = self.found.iter_mut().find(is_it) {
                let block = triple(block)?;
                race.message += &format!(" One of them is {}.", who(block, thread));
                (race.block, race.thread) = (Some(block), Some(thread));
            }
        }
        Some(())
    }
}

fn first_line(frames: &[Frame]) -> Option<SourceLine> {
    frames.iter().find_map(|frame| frame.line.clone())
}

/// One for each access that races with the headline's, at the line of that access.
fn races(record: &Record) -> Vec<Finding> {
    let verb = |line: &str| {
        if line.contains("Write access") {
            "write"
        } else {
            "read"
        }
    };
    let Some(first) = Frame::after_at(&record.headline) else {
        return Vec::new();
    };
    let other = first.line.map_or(String::new(), |at| format!(" at {at}"));
    let race = |line: &String| {
        let frame = Frame::after_at(line).filter(|_| line.starts_with("and "))?;
        let message = format!(
            "Threads {} shared memory here while others {} it{other}, with no __syncthreads() \
             in between.",
            verb(line),
            verb(&record.headline)
        );
        let kernel = Kernel::of_signature(&frame.function);
        Some(Finding::new(FindingKind::Race, frame.line, message).in_kernel(&kernel.name))
    };
    record.details.iter().filter_map(race).collect()
}

fn device_fault(record: &Record, tables: &mut Tables) -> Option<Finding> {
    let [thread, block] = record.find(&THREAD)?;
    let (thread, block) = (triple(thread)?, triple(block)?);
    let (kind, deed) = deed(record);
    let mut frames = record.device_frames();
    // The frames of a failed assertion are all the runtime's, but the host's name the kernel.
    frames.retain(|frame| !frame.function.starts_with("__assertfail"));
    let mut whose = "";
    if frames.is_empty() {
        let hosts = record.host_frames(tables).into_iter();
        frames = hosts.filter(|frame| !frame.is_stub()).take(1).collect();
        whose = " The program's output has the assertion and its own line.";
    }
    let message = format!("{} {deed}.{whose}", who(block, thread));
    let mut finding = Finding::new(kind, first_line(&frames), message).by(block, thread);
    finding.kernel = frames
        .last()
        .map(|frame| Kernel::of_signature(&frame.function).name);
    Some(finding)
}

fn deed(record: &Record) -> (FindingKind, String) {
    let headline = record.headline.trim_end_matches('.');
    if let Some([fault, space, access, size]) = record.find(&ACCESS) {
        let verb = match access {
            "write" => "wrote",
            "atomic" => "atomically updated",
            _ => "read",
        };
        let bytes = counted(number(size).unwrap_or_default(), "byte");
        let (kind, place) = place(record, fault, space);
        return (kind, format!("{verb} {bytes} {place}"));
    }
    let has = |words| headline.to_lowercase().contains(words);
    let (kind, deed) = match () {
        () if has("assert") => return (FindingKind::Assertion, "failed an assertion".into()),
        () if has("barrier") => (
            FindingKind::BarrierDivergence,
            "misused a barrier, which not all of its threads reach",
        ),
        () if has("misaligned") => (FindingKind::Misaligned, "used a misaligned address"),
        () if has("stack overflow") => (FindingKind::StackOverflow, "ran out of stack"),
        () if has("free") => (FindingKind::BadFree, "misused the device heap"),
        () if has("address") => (FindingKind::OutOfBounds, "used a bad address"),
        () => (FindingKind::Trap, "aborted the kernel"),
    };
    (kind, format!("{deed} (the sanitizer says \"{headline}\")"))
}

fn place(record: &Record, fault: &str, space: &str) -> (FindingKind, String) {
    let says = |words| record.details.iter().any(|line| line.contains(words));
    if fault == "Uninitialized" {
        let place = format!("of {space} memory that nothing had written");
        return (FindingKind::Uninitialized, place);
    }
    if says("is misaligned") {
        let place = "at an address that is not a multiple of that size";
        return (FindingKind::Misaligned, place.into());
    }
    let nearest = record.find(&NEAREST).and_then(|[distance, side, size]| {
        Some((
            number(distance).filter(|it| *it < NEAR)?,
            side,
            number(size)?,
        ))
    });
    let address = record
        .find(&ADDRESS)
        .and_then(|[it]| u64::from_str_radix(it, 16).ok());
    let is_null = space == "global" && address.is_some_and(|it| it < NEAR);
    let place = match nearest {
        // The sanitizer counts from the last byte.
        Some((..=1, "after", size)) => format!("just past the end of a buffer of {size} bytes"),
        Some((distance, "after", size)) => {
            format!(
                "at {} bytes past the end of a buffer of {size} bytes",
                distance - 1
            )
        }
        Some((distance, _, size)) => {
            format!("at {distance} bytes before the start of a buffer of {size} bytes")
        }
        None if is_null => "outside every buffer, through a null pointer".into(),
        None if space == "global" => "outside every buffer".into(),
        None => format!("outside its {space} memory"),
    };
    (FindingKind::OutOfBounds, place)
}

fn host_fault(record: &Record, tables: &mut Tables) -> Option<Finding> {
    let (kind, message) = match record.find(&LEAK) {
        Some([bytes]) => {
            let bytes = counted(number(bytes)?, "byte");
            (
                FindingKind::Leak,
                format!("The {bytes} allocated here were never freed."),
            )
        }
        None if record.headline.contains("didn't terminate successfully") => (
            FindingKind::Crash,
            "The program crashed in its host code.".to_owned(),
        ),
        None => return None,
    };
    Some(Finding::new(
        kind,
        first_line(&record.host_frames(tables)),
        message,
    ))
}
