//! Compiles edited kernels, and replays a kept launch with them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::app::trace::{Code, Edit, Recorded, Replayed};
use crate::compile::kernels::{Compiler, Compilers, ProgramText, Recompile};
use crate::compile::{BuildRequest, Builder};
use crate::emulator::trace;
use crate::emulator::tracing::Tracing;
use crate::host::Cancel;

/// nvcc is too dear to start at every key.
const PAUSE_FOR_NVCC: Duration = Duration::from_millis(60);
/// Where NVRTC took the program before, its refusal most likely means a line that is half typed.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_millis(400);

/// The program as the whole run had it.
pub struct Baseline {
    builder: Builder,
    units: Vec<BuildRequest>,
    text: ProgramText,
    suits_nvrtc: AtomicBool,
    replayed: OnceLock<u64>,
}

/// Ends a compile, and the replay after it.
#[derive(Default)]
pub struct Interrupt {
    compile: Cancel,
    replay: AtomicBool,
}

impl Interrupt {
    pub fn raise(&self) {
        self.compile.cancel();
        self.replay.store(true, SeqCst);
    }
}

fn recompile(text: ProgramText, launches: &[Arc<Recorded>], compilers: Compilers) -> Recompile {
    let kernels = launches.iter().filter(|it| !it.launch.is_library_call());
    let signatures = kernels.map(|it| it.launch.signature.clone());
    Recompile::new(text, signatures.collect(), compilers)
}

impl Baseline {
    pub fn read(builder: Builder, units: &[BuildRequest], code: &Code) -> Option<Self> {
        Some(Self {
            text: ProgramText::read(&builder, units, &code.overlays()).ok()?,
            builder,
            units: units.to_vec(),
            suits_nvrtc: AtomicBool::new(false),
            replayed: OnceLock::new(),
        })
    }

    pub fn warm_up(&self, launches: &[Arc<Recorded>], compilers: Compilers) {
        let recompile = recompile(self.text.clone(), launches, compilers);
        let ptx = recompile.ptx(Compiler::Nvrtc, &Cancel::default());
        self.suits_nvrtc.store(ptx.is_some(), SeqCst);
        if ptx.is_some() {
            recompile.warm_up();
        }
    }

    /// None if the edit needs the whole program, or was interrupted.
    pub fn replay(
        &self,
        edit: &Edit,
        tracing: &Tracing,
        compilers: Compilers,
        interrupt: &Interrupt,
    ) -> Option<Replayed> {
        let text = ProgramText::read(&self.builder, &self.units, &edit.code.overlays()).ok()?;
        let edited = self.text.edited_kernels(&text)?;
        let number = edit
            .target(&edited, self.replayed.get().copied())?
            .launch
            .number;
        let recompile = Arc::new(recompile(text, &edit.launches, compilers));
        let compile = |compiler| {
            if edit.is_debugged {
                let (recompile, cancel) = (Arc::clone(&recompile), interrupt.compile.clone());
                std::thread::spawn(move || recompile.debug_ptx(compiler, &cancel));
            }
            recompile.ptx(compiler, &interrupt.compile)
        };
        let ptx = compile(Compiler::Nvrtc).or_else(|| {
            let pause = match self.suits_nvrtc.load(SeqCst) {
                true => PAUSE_AFTER_REFUSAL,
                false => PAUSE_FOR_NVCC,
            };
            for _ in 0..pause.as_millis() / 10 {
                interrupt.compile.check().ok()?;
                std::thread::sleep(Duration::from_millis(10));
            }
            compile(Compiler::Nvcc)
        })?;
        let texts = recompile.text.texts();
        self.replayed.set(number).ok();
        let launch = tracing
            .retrace(number, &trace::Edit { ptx, texts }, &interrupt.replay)
            .ok()?;

        Some(Replayed {
            recorded: Recorded::new(launch, Arc::clone(&edit.code)).into(),
            recompile,
            is_changed: !edited.is_empty(),
        })
    }
}
