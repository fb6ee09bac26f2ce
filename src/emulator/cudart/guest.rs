//! The runtime for a launch that has no program: the caller stands in for the host code.

use std::ffi::CString;
use std::path::Path;

use anyhow::Context;

use super::{RUNTIME, Runtime, device, function, launch, loader, report, runtime, signals};
use crate::emulator::child::RunConfig;
use crate::emulator::findings::{SourceLine, bare_name, source};
use crate::emulator::memory::Kind;
use crate::emulator::{EmulatorSettings, Finding};
use crate::geometry::Shape;
use crate::locks::lock;

/// What the registry knows the one kernel by.
const KERNEL: u64 = 1;

/// The launch failed, and a finding says why.
#[derive(Debug, thiserror::Error)]
#[error("the launch failed")]
pub struct Reported;

#[derive(Clone, Copy)]
pub struct Guest(());

impl Guest {
    /// Makes this process the emulator's child. `site` stands for every line of host code, and
    /// `parameters` are declarations that serve where the kernel has no source.
    pub fn start(
        folder: &Path,
        program: &Path,
        (ptx, cubin, symbol): (&str, Option<&[u8]>, &str),
        site: SourceLine,
        parameters: Vec<String>,
    ) -> anyhow::Result<Self> {
        let config = RunConfig::read(folder).context("cannot read the emulator's configuration")?;
        RUNTIME.get_or_init(|| Runtime {
            site: Some(site),
            ..Runtime::new(config, program)
        });
        source::PARAMETERS.get_or_init(|| parameters);
        signals::install()?;
        let name = CString::new(bare_name(symbol))?;
        // SAFETY: a C string, and a function with no arguments.
        unsafe {
            libc::prctl(libc::PR_SET_NAME, name.as_ptr());
            libc::atexit(loader::at_exit);
        }
        let cubin = cubin.map(|it| &*it.to_vec().leak());
        let (ptx, symbol) = (ptx.to_owned().leak(), symbol.to_owned().leak());
        lock(&runtime().registry).add_kernel(KERNEL, ptx, cubin, symbol);
        Ok(Self(()))
    }

    pub fn settings(&self) -> &'static EmulatorSettings {
        &runtime().config.settings
    }

    pub fn allocate(&self, name: &str, bytes: u64) -> Option<u64> {
        let made = (runtime().memory).allocate_named(Kind::Device, bytes, Some(name.into()));
        Some(made.ok()?.address)
    }

    pub fn free(&self, address: u64) {
        runtime().memory.free(address).ok();
    }

    pub fn variable(&self, symbol: &str) -> Option<u64> {
        let variable = lock(&runtime().registry).beside_kernel(KERNEL, symbol);
        Some(variable?.address)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Option<()> {
        let (memory, length) = (&runtime().memory, bytes.len() as u64);
        let span = memory.span(address, length).ok()?;
        span.write(bytes);
        if let Some(checks) = &runtime().checks {
            checks.host_wrote(memory, span.allocation(), address..address + length);
        }
        Some(())
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Option<()> {
        let span = runtime().memory.span(address, bytes.len() as u64);
        span.ok().map(|span| span.read(bytes))
    }

    /// Each argument has the size of its parameter. It returns when the kernel has ended.
    pub fn launch(
        &self,
        shape: Shape,
        shared_bytes: u32,
        is_cooperative: bool,
        arguments: &[Vec<u8>],
    ) -> Result<(), Reported> {
        // If this is too much, the launch says so.
        function::set_attribute(KERNEL, function::MAX_DYNAMIC_SHARED, shared_bytes as i32).ok();
        let launched = launch::direct(KERNEL, shape, shared_bytes, is_cooperative, arguments);
        launched
            .and_then(|()| device::synchronize())
            .map_err(|failure| {
                failure
                    .into_finding(runtime().site.clone())
                    .into_iter()
                    .for_each(report);
                Reported
            })
    }

    pub fn end(self, code: i32, findings: Vec<Finding>) -> ! {
        findings.into_iter().for_each(report);
        std::process::exit(code)
    }
}
