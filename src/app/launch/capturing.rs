//! Runs the program again as far as one launch, saves that, and opens it.

use std::path::PathBuf;

use super::{Effect, Event};
use crate::app::dialog::Choice;
use crate::app::picture::Request;
use crate::app::preparation::{Goal, IfFull, Preparation, Step, Where};
use crate::app::traced::DebugFocus;
use crate::app::{Context, Location, Origin, Signal};
use crate::emulator::capture::{LIMIT_MB, Wanted, megabytes};
use crate::emulator::findings::{SourceLine, bare_name};
use crate::host::On;
use crate::run::RunRequest;
use crate::text::Position;

#[derive(Debug)]
pub struct Order {
    pub id: u32,
    pub request: RunRequest,
    pub wanted: Wanted,
    pub input: String,
}

#[derive(Debug)]
pub enum Captured {
    /// With where the kernel is, if it has a source.
    Saved(PathBuf, Option<SourceLine>),
    TooLarge(u64),
}

#[derive(Default)]
pub struct Capturing {
    /// The launch that was last asked for, and where it ran.
    wanted: Option<(Wanted, Where)>,
    preparation: Preparation,
    is_running: bool,
    id: u32,
    /// What was typed to the last run, which must go the same way again.
    input: String,
    /// The capture and its kernel, while they are being opened. The last comes first.
    opening: Vec<Location>,
}

impl Capturing {
    pub fn is_busy(&self) -> bool {
        self.is_running || self.preparation.is_busy()
    }

    pub fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::CaptureWanted(kernel, nth, place) => {
                let wanted = Wanted {
                    kernel: kernel.clone(),
                    nth: *nth,
                    limit_bytes: LIMIT_MB * 1_000_000,
                };
                let place = match place {
                    On::Cpu => Where::Cpu,
                    _ => Where::Gpu,
                };
                self.wanted = Some((wanted, place));
                self.begin(cx);
            }
            Signal::RunStarted(_) => self.input.clear(),
            Signal::RunInput(_, input) => self.input.clone_from(input),
            Signal::BroughtUp(id) => {
                let shown = cx.buffers.get(*id).and_then(|it| it.path.as_ref());
                match self.opening.pop_if(|it| Some(&it.path) == shown) {
                    Some(_) => self.open_next(cx),
                    None => self.opening.clear(),
                }
            }
            other => {
                let step = self.preparation.signal(other, cx);
                self.advance(step, cx);
            }
        }
    }

    fn begin(&mut self, cx: &mut Context) {
        self.stop(cx);
        let Some((wanted, place)) = &self.wanted else {
            return;
        };
        let (nth, kernel) = (wanted.nth, bare_name(&wanted.kernel));
        cx.inform(format!(
            "Running the program again, as far as launch {nth} of {kernel}."
        ));
        let goal = Goal {
            wanted: *place,
            build_for: Some(Origin::Capture),
            if_full: |answer| Event::IfFull(answer).into(),
        };
        let step = self.preparation.begin(goal, cx);
        self.advance(step, cx);
    }

    pub fn answer(&mut self, answer: IfFull, cx: &mut Context) {
        let step = self.preparation.answer(answer, cx);
        self.advance(step, cx);
    }

    pub fn allow(&mut self, bytes: u64, cx: &mut Context) {
        self.wanted
            .iter_mut()
            .for_each(|it| it.0.limit_bytes = bytes);
        self.begin(cx);
    }

    pub fn stop(&mut self, cx: &mut Context) {
        self.id += 1;
        self.preparation.abandon(cx);
        if std::mem::take(&mut self.is_running) {
            cx.effect(Effect::Stop);
        }
    }

    fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        match (step, &self.wanted) {
            (Some(Step::Built(request)), Some((wanted, _))) => {
                self.is_running = true;
                cx.effect(Effect::Capture(Box::new(Order {
                    id: self.id,
                    request: *request,
                    wanted: wanted.clone(),
                    input: self.input.clone(),
                })));
            }
            (Some(Step::NoGpu(why)), _) => {
                cx.error(format!("Nothing was captured. No GPU is usable: {why}."))
            }
            _ => {}
        }
    }

    pub fn ended(&mut self, id: u32, result: Result<Captured, String>, cx: &mut Context) {
        if id != self.id {
            return;
        }
        self.is_running = false;
        cx.notices.clear();
        match result {
            Err(why) => cx.error(format!("Nothing was captured: {why}.")),
            Ok(Captured::TooLarge(bytes)) => {
                let text = format!(
                    "It reaches {} of memory, and the limit is {LIMIT_MB} MB. Its results may take \
                     as much again. Saving it runs the program once more.",
                    megabytes(bytes)
                );
                let question = Choice::new("That launch is large").text(text);
                cx.ask(question.answer('s', "Save it all the same", Event::Allowed(bytes)));
            }
            Ok(Captured::Saved(path, kernel)) => {
                let name = cx.shorten(&path).display().to_string();
                cx.inform(match kernel.is_some() {
                    true => format!("Saved {name}. While it is open, it runs with your edits."),
                    false => format!("Saved {name}. It has no source, so it replays the PTX."),
                });
                let kernel = kernel.map(|at| Location {
                    path: at.file,
                    position: Some(Position::new(at.line.saturating_sub(1) as usize, 0)),
                });
                let position = None;
                self.opening = kernel
                    .into_iter()
                    .chain([Location { path, position }])
                    .collect();
                self.open_next(cx);
            }
        }
    }

    fn open_next(&self, cx: &mut Context) {
        if let Some(location) = self.opening.last() {
            return cx.signal(Signal::Open(location.clone()));
        }
        cx.signal(Signal::TraceWanted(Request::default()));
        cx.signal(Signal::DebugWanted(DebugFocus::default()));
    }
}
