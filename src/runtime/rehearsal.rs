//! Goes through a demo with no terminal, and keeps each step's screen.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use ratatui::layout::Size;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::Instant;

use super::timers::{Timers, wait_until};
use super::{Host, Workers};
use crate::app::trace::Phase;
use crate::app::{
    Effect, Event, Input, Login, Signal, State, Tools, Workspace, editor, output, present, problems,
};
use crate::demo::{Demo, Run, View};
use crate::folders::Folders;
use crate::host::Environment;
use crate::settings::Settings;
use crate::text::{Document, Grammar};
use crate::theme::{self, ColourDepth, Role};
use crate::ui::handout::Slide;

/// The largest at which the picture has the whole width, under the code, as it does on a projector.
const SCREEN: Size = Size::new(99, 36);
/// Longer than the pauses after which the panes catch up.
const QUIET: Duration = Duration::from_millis(250);
const LONGEST_STEP: Duration = Duration::from_secs(600);

struct Rehearsal {
    state: State,
    workers: Workers,
    host: Host,
    events: UnboundedReceiver<Event>,
    timers: Timers,
    started: Instant,
}

/// `done` hears of each step, with the warnings that the presenter would have got.
pub fn rehearse(
    mut demo: Demo,
    folder: &Path,
    mut settings: Settings,
    mut done: impl FnMut(usize, Vec<String>),
) -> anyhow::Result<Vec<Slide>> {
    for step in &mut demo.steps {
        // Nobody is here to press the key that such a step leaves to the presenter.
        let run = match step.screen.view {
            Some(View::Output) => Some(Run::Cpu),
            Some(View::Problems) => Some(Run::Check),
            _ => None,
        };
        step.screen.run = step.screen.run.or(run);
    }
    let folders = Folders::of_user();
    let login = Login {
        environment: Environment::current(),
        colours: ColourDepth::True,
    };
    let mut workspace = Workspace::new(folder.to_owned(), login);
    workspace.theme = theme::load(&settings.ui.projector_theme, ColourDepth::True, &folders)?;
    settings.build.auto_check = false;
    workspace.settings = settings;
    for (path, text) in &demo.originals {
        (workspace.buffers).open(Some(path.clone()), Document::new(text));
    }
    let (sender, events) = unbounded_channel();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        let mut rehearsal = Rehearsal {
            state: State::new(workspace),
            workers: Workers::default(),
            host: Host::new(folders, sender),
            events,
            timers: Timers::default(),
            started: Instant::now(),
        };
        let slides = rehearsal.present(demo, &mut done).await;
        rehearsal.workers.finish();
        slides
    })
}

impl Rehearsal {
    async fn present(
        &mut self,
        demo: Demo,
        done: &mut impl FnMut(usize, Vec<String>),
    ) -> anyhow::Result<Vec<Slide>> {
        let steps = demo.steps.clone();
        self.update(Event::Input(Input::Resize(SCREEN)));
        self.update(Signal::SettingsChanged);
        self.update(Signal::Activated);
        self.update(present::Event::DemoRead(Ok(demo)));
        let mut slides = Vec::new();
        for (at, step) in steps.into_iter().enumerate() {
            if at > 0 {
                self.update(present::Command::NextStep);
            }
            // The page has the caption as text, so every step has the same room.
            self.state.workspace.layout.set_caption("");
            self.update(present::Event::Displaced);
            (self.settle().await).with_context(|| format!("step {}", at + 1))?;
            if let Phase::Failed(why) = &self.state.features.trace.run.phase
                && step.screen.view.is_some_and(View::needs_trace)
            {
                bail!("step {}: there is no trace: {why}", at + 1);
            }
            let notices = self.state.workspace.notices.drain(..);
            let warnings = notices.filter(|it| it.role != Role::Info);
            done(at, warnings.map(|it| it.text).collect());
            slides.push(Slide::of(&self.state, step.caption));
        }
        Ok(slides)
    }

    /// Nothing here may touch the user's files, drafts or settings.
    fn update(&mut self, event: impl Into<Event>) {
        for effect in self.state.update(event.into(), self.started.elapsed()) {
            match effect {
                Effect::StartTimer(timer, delay, event) => {
                    self.timers.start(timer, Instant::now() + delay, *event)
                }
                Effect::StopTimer(timer) => self.timers.stop(timer),
                Effect::Problems(problems::Effect::Watch(_)) => {}
                // At once, so that the first step has its colours too.
                Effect::Editor(editor::Effect::LoadGrammar(language)) => {
                    self.update(editor::Event::GrammarLoaded(Grammar::load(language).into()))
                }
                Effect::Editor(_)
                | Effect::Cluster(_)
                | Effect::Problems(_)
                | Effect::Output(_)
                | Effect::Grid(_)
                | Effect::Trace(_)
                | Effect::Debugger(_)
                | Effect::Gpus(_) => drop(self.workers.perform(effect, &self.host)),
                _ => {}
            }
        }
    }

    async fn settle(&mut self) -> anyhow::Result<()> {
        let (began, mut busy_at) = (Instant::now(), Instant::now());
        loop {
            self.check()?;
            let now = Instant::now();
            if self.state.is_preparing_step() {
                busy_at = now;
            } else if now >= busy_at + QUIET {
                return Ok(());
            }
            if now > began + LONGEST_STEP {
                bail!("it is not over after {} s", LONGEST_STEP.as_secs());
            }
            let due = self.timers.next_due().into_iter().chain([busy_at + QUIET]);
            tokio::select! {
                Some(event) = self.events.recv() => self.update(event),
                () = wait_until(due.min()) => {}
            }
            for event in self.timers.take_due(Instant::now()) {
                self.update(event);
            }
        }
    }

    /// Fails where the presenter would have had to step in.
    fn check(&self) -> anyhow::Result<()> {
        let (features, workspace) = (&self.state.features, &self.state.workspace);
        let pending = &workspace.pending_dialogs;
        if let Some(dialog) = (workspace.dialogs.front())
            .or(pending.previewed())
            .or(pending.first())
        {
            bail!("it stops at a question: {}", dialog.title());
        }
        if features.output.how_to_answer(workspace).is_some() {
            bail!("the program waits for input");
        }
        if features.present.is_stepping()
            && !features.is_busy()
            && workspace.tools != Tools::Loading
        {
            let notices = workspace.notices.iter().map(|it| it.text.as_str());
            let why = match &features.output.run.phase {
                output::Phase::Over(_, verdict) => verdict.clone(),
                _ => Vec::from_iter(notices).join(" "),
            };
            bail!("it cannot be shown: {why}");
        }
        Ok(())
    }
}
