//! The emulator's engine by itself, in this process. Nothing that it runs is traced or printed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};

use super::Device;
use crate::emulator::exec::{
    Access, AccessKind, At, Fault, Kernel, Launch, Observer, Program, Space,
};
use crate::emulator::findings::{Scene, SourceLine};
use crate::emulator::memory::{Kind, Memory, Span};
use crate::emulator::{EmulatorSettings, Finding, ptx};
use crate::geometry::{Limits, Resources, ThreadId};
use crate::launch::plan::Plan;
use crate::launch::setup::Setup;

const DEADLOCK_AFTER: Duration = Duration::from_secs(2);

pub struct Engine {
    memory: Memory,
    program: Program,
    kernel: Kernel,
    workers: usize,
    limits: Limits,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.text_with_line())]
pub struct Faulted(pub Finding);

/// A thread that stored to an address, and where.
pub struct Writer {
    pub thread: ThreadId,
    pub at: Option<SourceLine>,
    /// How many stores to that address there were in all.
    pub stores: u64,
}

impl Engine {
    pub fn new(plan: &Plan, settings: &EmulatorSettings) -> anyhow::Result<Self> {
        let memory = Memory::new(settings.memory_bytes());
        let program = Program::link(&[Arc::new(ptx::parse(&plan.ptx)?)], &memory)?;
        Ok(Self {
            kernel: program
                .kernel(0, &plan.symbol)
                .context("the PTX lacks the kernel")?,
            memory,
            program,
            workers: settings.workers(),
            limits: settings.arch.limits(),
        })
    }

    fn span(&self, address: u64, bytes: usize) -> anyhow::Result<Span> {
        (self.memory.span(address, bytes as u64)).map_err(|_| anyhow!("the memory is gone"))
    }

    fn run(
        &self,
        setup: &Setup,
        arguments: &[Vec<u8>],
        cancel: &AtomicBool,
        run: impl FnOnce(&Launch) -> Vec<Fault>,
    ) -> anyhow::Result<()> {
        let resources = Resources {
            static_shared: self.kernel.static_shared(),
            dynamic_shared_opt_in: Some(setup.shared_bytes),
            ..Resources::default()
        };
        self.limits
            .check_launch(setup.shape, &resources, setup.shared_bytes.into())?;
        let mut params = vec![0; self.kernel.param_bytes()];
        for (param, bytes) in self.kernel.params().iter().zip(arguments) {
            let size = param.size.min(bytes.len());
            params[param.offset..][..size].copy_from_slice(&bytes[..size]);
        }
        let faults = run(&Launch {
            kernel: &self.kernel,
            memory: &self.memory,
            grid: setup.shape.grid.into(),
            block: setup.shape.block.into(),
            dynamic_shared: setup.shared_bytes,
            params: &params,
            cooperative: setup.is_cooperative,
            only_block: None,
            cancel,
            deadlock_after: DEADLOCK_AFTER,
            may_be_woken: &|| false,
            meter: None,
            print: &|_, _| {},
            runtime: None,
        });
        match faults.first() {
            _ if cancel.load(Relaxed) => bail!("it takes too long on the CPU"),
            Some(fault) => {
                let scene = Scene::new(&self.kernel, &params, None, |_| None);
                bail!(Faulted(scene.explain(fault)))
            }
            None => Ok(()),
        }
    }

    /// Runs the launch, and gives the last thread that stored to `address`.
    pub fn writer(
        &self,
        setup: &Setup,
        arguments: &[Vec<u8>],
        address: u64,
        patience: Duration,
    ) -> anyhow::Result<Option<Writer>> {
        let (cancel, stores) = (&AtomicBool::new(false), &AtomicU64::new(0));
        let watch = |_| Watch {
            address,
            stores,
            last: None,
        };
        let mut watches = Vec::from_iter((0..self.workers).map(watch));
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let is_late = ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout);
                cancel.store(is_late, Relaxed);
            });
            let _running = running;
            self.run(setup, arguments, cancel, |launch| {
                launch.run_observed(&mut watches)
            })
        })?;
        let last = watches
            .into_iter()
            .filter_map(|it| it.last)
            .max_by_key(|it| it.order);
        Ok(last.map(|store| Writer {
            thread: ThreadId {
                block: setup.shape.grid.at(store.block),
                thread: setup.shape.block.at(store.thread),
            },
            at: store.at,
            stores: stores.load(Relaxed),
        }))
    }
}

struct Watch<'a> {
    address: u64,
    stores: &'a AtomicU64,
    last: Option<Store>,
}

struct Store {
    order: u64,
    block: u64,
    thread: u64,
    at: Option<SourceLine>,
}

impl Observer for Watch<'_> {
    fn access(&mut self, at: At, access: &Access) {
        let is_near = access
            .allocation
            .is_some_and(|it| it.distance(self.address) == 0);
        if access.kind == AccessKind::Load || access.space != Space::Global || !is_near {
            return;
        }
        let bytes = |thread| -> Range<u64> {
            access.address(thread)..access.address(thread) + u64::from(access.size)
        };
        for thread in access
            .lanes
            .threads()
            .filter(|it| bytes(*it).contains(&self.address))
        {
            let location = at.location.filter(|it| !it.in_library);
            self.last = Some(Store {
                order: self.stores.fetch_add(1, Relaxed),
                block: at.block,
                thread: thread as u64,
                at: location.map(|it| SourceLine {
                    file: (*it.file).into(),
                    line: it.line,
                }),
            });
        }
    }
}

impl Device for Engine {
    fn allocate(&mut self, name: &str, bytes: u64) -> anyhow::Result<u64> {
        Ok(self
            .memory
            .allocate_named(Kind::Device, bytes, Some(name.into()))?
            .address)
    }

    fn free(&mut self, address: u64) {
        self.memory.free(address).ok();
    }

    fn variable(&mut self, symbol: &str) -> anyhow::Result<u64> {
        let variable = self.program.variable(0, symbol);
        Ok(variable.context("the PTX lacks the variable")?.address)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> anyhow::Result<()> {
        self.span(address, bytes.len())
            .map(|span| span.write(bytes))
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> anyhow::Result<()> {
        self.span(address, bytes.len()).map(|span| span.read(bytes))
    }

    fn launch(&mut self, setup: &Setup, arguments: &[Vec<u8>]) -> anyhow::Result<()> {
        self.run(setup, arguments, &AtomicBool::new(false), |launch| {
            launch.run(self.workers)
        })
    }
}
