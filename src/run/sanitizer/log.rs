//! The sanitizer's log, as records: a headline, and the lines that are indented under it.

use std::io::{self, BufRead};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::emulator::findings::{SourceLine, Tables};
use crate::emulator::ptx::is_library_header;

const PREFIX: &str = "=========";
const END: &str = r"(?: \[(?:0x(?<address>\w+)|\d+ hazards?)\].*)?$";

/// CUDA 11.8 has the place first: `0x90 in /a.cu:8:add(float *)`.
static OLDER_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?:0x\w+ in )?(?<file>/.*?):(?<line>\d+):";
    pattern(&format!(r"^(?:{place}|0x\w+ in )(?<function>.*?){END}"))
});

fn is_users(at: &SourceLine) -> bool {
    let file = at.file.to_string_lossy();
    // The log has no `bin/..` in its paths, and a toolkit of wheels has no other telling folder.
    let is_toolkits = || at.file.with_file_name("cuda_runtime_api.h").exists();
    !is_library_header(&file) && !file.ends_with(".stub.c") && !is_toolkits()
}

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

#[derive(Default)]
pub struct Record {
    pub headline: String,
    pub details: Vec<String>,
}

/// A function, and its line if the program has a line table.
#[derive(Clone)]
pub struct Frame {
    pub function: String,
    pub line: Option<SourceLine>,
}

impl Frame {
    /// Whether it is on the way from a launch with `<<< >>>` to the runtime.
    pub fn is_stub(&self) -> bool {
        self.function.contains("cudaLaunch") || self.function.contains("__device_stub")
    }

    fn of(text: &str) -> Self {
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            let named = r"(?<function>.*?)(?:\+0x\w+)?(?: in (?<file>.+):(?<line>\d+))?";
            pattern(&format!("^{named}{END}"))
        });
        let parts = OLDER_FRAME.captures(text).or_else(|| FRAME.captures(text));
        let part = |name| Some(parts.as_ref()?.name(name)?.as_str());
        let line = part("file").zip(part("line").and_then(|line| line.parse().ok()));
        let line = line.map(|(file, line)| SourceLine {
            file: file.into(),
            line,
        });
        Self {
            function: part("function").unwrap_or(text).to_owned(),
            line: line.filter(is_users),
        }
    }

    /// CUDA 11.8 gives the line to which a call returns, which is often the next statement's.
    fn at_its_call(mut self, text: &str, binary: &Path, tables: &mut Tables) -> Self {
        let parts = OLDER_FRAME.captures(text);
        let address =
            parts.and_then(|it| u64::from_str_radix(it.name("address")?.as_str(), 16).ok());
        let mut line_at = |address| Some(tables.functions(binary, address).into_iter().next()?.1);
        if let Some((address, at)) = address.zip(self.line.as_mut())
            && line_at(address).is_some_and(|it| it.line == at.line)
            && let Some(call) = line_at(address.saturating_sub(1))
        {
            self.line = Some(call).filter(is_users);
        }
        self
    }

    /// Of a line such as `Write Thread (1,0,0) at f()+0x10 in a.cu:3`.
    pub fn after_at(text: &str) -> Option<Self> {
        let after = text.strip_prefix("at ");
        Some(Self::of(
            after.or_else(|| Some(text.split_once(" at ")?.1))?,
        ))
    }
}

impl Record {
    /// Innermost first, so the kernel is the last.
    pub fn device_frames(&self) -> Vec<Frame> {
        let frames = self.details.iter().filter_map(|line| {
            let frame = line.strip_prefix("at ");
            frame.or_else(|| line.strip_prefix("Device Frame:"))
        });
        frames.map(|frame| Frame::of(frame.trim())).collect()
    }

    /// Without those inside the driver, the runtime and the C library, which older versions list.
    pub fn host_frames(&self, tables: &mut Tables) -> Vec<Frame> {
        static INSIDE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(\[0x.*|cu[A-Z]\w+|__cudart\d+|libcudart_static_\w+|__libc_\w+|_start)$")
        });
        let mut frames = Vec::new();
        for (index, line) in self.details.iter().enumerate() {
            let Some(text) = line.strip_prefix("Host Frame:").map(str::trim) else {
                continue;
            };
            let binary = (self.details.get(index + 1)).and_then(|next| next.strip_prefix("in "));
            frames.push(Frame::of(text).at_its_call(text, binary.unwrap_or("").as_ref(), tables));
        }
        frames.retain(|frame| frame.line.is_some() || !INSIDE.is_match(&frame.function));
        frames
    }

    /// The groups of the first line that matches.
    pub fn find<const N: usize>(&self, pattern: &Regex) -> Option<[&str; N]> {
        let mut lines = std::iter::once(&self.headline).chain(&self.details);
        lines.find_map(|line| Some(pattern.captures(line)?.extract().1))
    }
}

/// A number that may have its thousands marked.
pub fn number(text: &str) -> Option<u64> {
    text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

pub fn triple(text: &str) -> Option<[u32; 3]> {
    let numbers: Option<Vec<u32>> = text
        .split(',')
        .map(|part| part.trim().parse().ok())
        .collect();
    numbers?.try_into().ok()
}

/// Hands each record to `take`.
pub fn read(log: impl BufRead, mut take: impl FnMut(Record)) -> io::Result<()> {
    let mut open: Option<Record> = None;
    for line in log.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let Some(text) = line.trim_end().strip_prefix(PREFIX) else {
            continue;
        };
        match &mut open {
            Some(record) if text.starts_with("  ") => record.details.push(text.trim().to_owned()),
            _ => {
                let headline = text.trim().to_owned();
                let next = (!headline.is_empty()).then(|| Record {
                    headline,
                    details: Vec::new(),
                });
                std::mem::replace(&mut open, next)
                    .into_iter()
                    .for_each(&mut take);
            }
        }
    }
    open.into_iter().for_each(take);
    Ok(())
}
