//! What kernels print. As on a GPU, it waits until the host next synchronizes.

use std::io::{self, Write};
use std::mem;

use super::stack::Stack;
use super::{report, runtime};
use crate::emulator::exec::Stream;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

/// A GPU drops output past its buffer. We pass it on early.
const BUFFER: usize = 1 << 20;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

#[derive(Default)]
pub struct Output {
    waiting: Vec<u8>,
    /// The launch that printed the first of it.
    launch: Option<Stack>,
}

pub fn print(launch: &Stack, stream: Stream, text: &[u8]) {
    if stream == Stream::Stderr {
        io::stderr().write_all(text).ok();
        return;
    }
    let mut output = lock(&runtime().output);
    output.launch.get_or_insert(*launch);
    output.waiting.extend(text);
    if output.waiting.len() > BUFFER {
        write(&mem::take(&mut output.waiting));
    }
}

pub fn deliver() {
    let mut output = lock(&runtime().output);
    if output.launch.take().is_some() {
        write(&mem::take(&mut output.waiting));
    }
}

/// Through C's `stdout`, so that it keeps its place among the host's own lines.
fn write(text: &[u8]) {
    // SAFETY: the bytes are a slice's, and C keeps `stdout` valid.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
}

pub fn report_undelivered() {
    let launch = lock(&runtime().output).launch;
    if let Some(launch) = launch {
        let message = "the program ended without waiting for this kernel, so a GPU may never show \
                       what it printed. Call cudaDeviceSynchronize() after the launch.";
        report(Finding::new(
            FindingKind::MissingSync,
            launch.line(),
            message,
        ));
    }
}
