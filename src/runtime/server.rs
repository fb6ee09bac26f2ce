//! The event loop, from a session's first client to its exit.

mod listener;
mod process;

use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use listener::Listener;
pub use process::start_session;
use ratatui::layout::Size;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, timeout};

use super::arrivals::{Arrival, Arrivals};
use super::link::Link;
use super::timers::{Timers, wait_until};
use super::viewer::Viewer;
use super::{Host, Workers};
use crate::app::{Effect, Event, Input, Login, Signal, State, Workspace, files, share, workbench};
use crate::folders::Folders;
use crate::host::guest::keep_few_freed_blocks;
use crate::session::protocol::{
    self, Description, DetachReason, Hello, Opening, ToClient, ToSession,
};
use crate::session::registry::Registration;
use crate::session::screen::LONGEST_COPY;
use crate::session::terminal::Terminal;
use crate::settings::{self, Trust};
use crate::ui::scene;

/// How long a new terminal's first frame waits for its theme and its files, to be drawn only once.
const SETTLING: Duration = Duration::from_millis(150);
/// The class hears of a change once the instructor's own echo has gone, and at most at this pace.
const SCENE_DELAY: Duration = Duration::from_millis(5);
const SCENE_TIME: Duration = Duration::from_millis(80);
/// A terminal that claims to be larger is drawn at this size.
const LARGEST_SCREEN: Size = Size::new(1000, 500);

fn serve(first: UnixStream) -> anyhow::Result<()> {
    keep_few_freed_blocks();
    let ToSession::Attach(hello) = protocol::receive(&first)? else {
        bail!("a session starts with its client's hello")
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let (mut server, events) = Server::new(&hello);
        server.run(first, hello, events).await
    })?;
    // Links stay open until the process is gone: whoever ended the session is waiting for that.
    std::mem::forget(runtime);
    Ok(())
}

struct Server {
    state: State,
    workers: Workers,
    host: Host,
    timers: Timers,
    /// Until the first frame, the work that it does not need.
    postponed: Option<Vec<Effect>>,
    viewer: Option<Viewer>,
    /// Whether a client can find this session again.
    is_listening: bool,
    /// Whether the drafts have been written once more since the session was last wanted.
    has_renewed_drafts: bool,
    started: Instant,
    attached_at: Instant,
    /// When a terminal was last attached or a job last running.
    wanted_at: Instant,
    /// When the class is next told of a change.
    scene_due: Option<Instant>,
    scene_sent: Instant,
    detach_reason: Option<DetachReason>,
}

impl Server {
    fn new(hello: &Hello) -> (Self, UnboundedReceiver<Event>) {
        let (event_sender, events) = unbounded_channel();
        let now = Instant::now();
        let server = Self {
            state: State::new(Workspace::new(hello.opening.folder.clone(), login(hello))),
            workers: Workers::default(),
            host: Host::new(Folders::of_user(), event_sender),
            timers: Timers::default(),
            postponed: Some(Vec::new()),
            viewer: None,
            is_listening: false,
            has_renewed_drafts: false,
            started: now,
            attached_at: now,
            wanted_at: now,
            scene_due: None,
            scene_sent: now,
            detach_reason: None,
        };
        (server, events)
    }

    async fn run(
        &mut self,
        first: UnixStream,
        hello: Hello,
        mut events: UnboundedReceiver<Event>,
    ) -> anyhow::Result<()> {
        let mut arrivals = Arrivals::default();
        let first = arrivals.open(first)?;
        let (mut terminate, mut hang_up) = (
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        );
        let loaded = settings::load(&self.host.folders, &hello.opening.folder, Trust::IfAccepted);
        let mut listener = Listener::new(Registration::new(&self.host.folders, &hello.opening))?;
        self.guarded(|server| {
            server.update(workbench::Event::SettingsLoaded(loaded.into()));
            server.attach(first, hello);
        });
        if let Err(error) = listener.listen() {
            self.state.workspace.warn(format!(
                "This session cannot be rejoined until /tmp can be written: {error}"
            ));
        }
        while self.detach_reason.is_none() {
            self.is_listening = listener.is_listening();
            tokio::select! {
                biased;
                _ = terminate.recv() => self.detach_reason = Some(DetachReason::Ended),
                _ = hang_up.recv() => self.end_unless_text_is_lost(DetachReason::Ended),
                arrival = arrivals.next() => self.guarded(|server| server.arrived(arrival)),
                Some(event) = events.recv() => self.guarded(|server| server.update(event)),
                Ok(stream) = listener.accept() => drop(stream.into_std().and_then(|it| arrivals.open(it))),
                () = wait_until(self.next_deadline()) => {}
            }
            // Keys that came together are drawn together.
            if arrivals.is_empty() {
                self.guarded(Self::tick);
            }
        }
        drop(listener);
        self.close().await;
        Ok(())
    }

    /// While drafts fail, only the terminal goes, and the session goes on trying to write them.
    fn end_unless_text_is_lost(&mut self, reason: DetachReason) {
        let files = &self.state.features.files;
        if files.are_drafts_failing() && files.holds_unstored_text(&self.state.workspace) {
            let _ = catch_unwind(AssertUnwindSafe(|| self.detach(reason)));
        } else {
            self.detach_reason = Some(reason);
        }
    }

    /// A panic ends the session in good order, so that the drafts are written.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            self.end_unless_text_is_lost(DetachReason::Crashed(
                text.unwrap_or("no message").to_owned(),
            ));
        }
    }

    fn update(&mut self, event: impl Into<Event>) {
        self.note_if_wanted();
        let event = event.into();
        let is_routine = is_routine(&event);
        for effect in self.state.update(event, self.started.elapsed()) {
            match &mut self.postponed {
                Some(postponed) if can_wait(&effect) => postponed.push(effect),
                _ => self.perform(effect),
            }
        }
        if let Some(viewer) = &mut self.viewer
            && !(is_routine && viewer.has_put_off_a_frame())
        {
            viewer.state_changed();
        }
        if self.state.features.share.is_on() {
            self.scene_due
                .get_or_insert((Instant::now() + SCENE_DELAY).max(self.scene_sent + SCENE_TIME));
        }
    }

    fn perform(&mut self, effect: Effect) {
        let Some(effect) = self.workers.perform(effect, &self.host) else {
            return;
        };
        match (effect, &mut self.viewer) {
            (Effect::StartTimer(timer, delay, event), _) => {
                self.timers.start(timer, Instant::now() + delay, *event)
            }
            (Effect::StopTimer(timer), _) => self.timers.stop(timer),
            (Effect::Exit, _) => self.detach_reason = Some(DetachReason::Quit),
            (Effect::Detach, _) if !self.is_listening => {
                self.state
                    .workspace
                    .error("This session could not be found again, so it cannot detach.");
            }
            (Effect::Detach, _) => self.detach(DetachReason::Detached),
            (Effect::Copy(text), _) if text.len() > LONGEST_COPY => {
                let most = LONGEST_COPY / 1000;
                self.state.workspace.inform(format!(
                    "Copied inside warpdeck only: a terminal takes at most {most} kB."
                ));
            }
            (Effect::Copy(text), Some(viewer)) => viewer.copy(&text),
            (Effect::Redraw, Some(viewer)) => viewer.forget_screen(),
            (Effect::Suspend, Some(viewer)) => viewer.suspend(),
            _ => {}
        }
    }

    fn arrived(&mut self, (link, message): Arrival) {
        let viewer = self.viewer.as_mut().filter(|viewer| viewer.link.is(&link));
        match (message, viewer) {
            (Some(ToSession::Attach(hello)), _) => self.attach(link, hello),
            (Some(ToSession::Describe), _) => link.send(ToClient::Description(self.describe())),
            (Some(ToSession::Input(event)), Some(viewer)) => {
                let input = Input::from_terminal(event).map(|input| match input {
                    Input::Resize(size) => Input::Resize(drawable(size)),
                    other => other,
                });
                if let Some(Input::Resize(_)) = input {
                    viewer.forget_screen();
                }
                let events = input
                    .map(|input| viewer.events(input, &self.state))
                    .unwrap_or_default();
                events.into_iter().for_each(|event| self.update(event));
            }
            (Some(ToSession::Drawn), Some(viewer)) => viewer.frame_written(),
            (Some(ToSession::HasSideMargins), Some(viewer)) => viewer.use_side_margins(),
            (Some(ToSession::Resumed), Some(viewer)) => viewer.resume(),
            (None, Some(_)) => self.detach(DetachReason::Detached),
            // A terminal that has been replaced has no more say.
            (_, None) => {}
        }
    }

    fn attach(&mut self, link: Link, hello: Hello) {
        self.detach(DetachReason::Replaced);
        self.viewer = Some(Viewer::new(link, Terminal::of(&hello.environment)));
        self.attached_at = Instant::now();
        self.state.workspace.login = login(&hello);
        self.state.workspace.attached = true;
        self.update(Event::Input(Input::Resize(drawable(hello.size.into()))));
        self.update(Signal::Attached(
            hello.opening.files.into_iter().map(PathBuf::from).collect(),
        ));
        if let Some(intent) = hello.intent {
            self.update(Signal::Intended(intent));
        }
    }

    fn detach(&mut self, detach_reason: DetachReason) {
        self.note_if_wanted();
        if let Some(viewer) = self.viewer.take() {
            viewer.link.send(ToClient::Bye(detach_reason));
            self.state.workspace.attached = false;
            self.update(Signal::Detached);
        }
    }

    fn describe(&self) -> Description {
        let Workspace {
            folder, buffers, ..
        } = &self.state.workspace;
        let files = buffers
            .iter()
            .filter_map(|buffer| Some(buffer.path.clone()?.into()))
            .collect();
        Description {
            open: Opening {
                folder: folder.clone(),
                files,
            },
            attached: self.viewer.is_some(),
            unsaved: buffers
                .iter()
                .filter(|buffer| buffer.document.is_modified())
                .count(),
            busy: self.state.features.is_busy(),
        }
    }

    fn is_wanted(&self) -> bool {
        self.viewer.is_some() || self.is_listening && self.state.features.is_busy()
    }

    fn note_if_wanted(&mut self) {
        if self.is_wanted() {
            (self.wanted_at, self.has_renewed_drafts) = (Instant::now(), false);
        }
    }

    fn idle_exit(&self) -> Option<Instant> {
        let State {
            workspace,
            features,
            ..
        } = &self.state;
        let idle_seconds = match self.is_listening {
            true => workspace.settings.session.idle_seconds,
            false => 0,
        };
        (!self.is_wanted() && !features.files.holds_unstored_text(workspace))
            .then(|| self.wanted_at + Duration::from_secs(idle_seconds.into()))
    }

    fn next_frame(&self) -> Option<Instant> {
        let due = self.viewer.as_ref()?.next_frame()?;
        Some(if self.state.features.is_settling() {
            due.max(self.attached_at + SETTLING)
        } else {
            due
        })
    }

    fn next_deadline(&self) -> Option<Instant> {
        [
            self.timers.next_due(),
            self.scene_due,
            self.next_frame(),
            self.idle_exit(),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    fn tick(&mut self) {
        let is_due =
            |deadline: Option<Instant>| deadline.is_some_and(|deadline| deadline <= Instant::now());
        if is_due(self.next_frame())
            && let Some(viewer) = &mut self.viewer
        {
            viewer.draw(&self.state);
        }
        if self.viewer.as_ref().is_none_or(Viewer::has_drawn) {
            let postponed = self.postponed.take().into_iter().flatten();
            postponed.for_each(|effect| self.perform(effect));
        }
        if self.scene_due.take_if(|due| is_due(Some(*due))).is_some()
            && self.state.features.share.is_on()
        {
            self.scene_sent = Instant::now();
            self.workers.perform(
                share::Effect::Publish(scene::compose(&self.state)).into(),
                &self.host,
            );
        }
        for event in self.timers.take_due(Instant::now()) {
            self.update(event);
        }
        if is_due(self.idle_exit()) {
            match std::mem::replace(&mut self.has_renewed_drafts, true) {
                true => {
                    self.detach_reason = self.detach_reason.take().or(Some(DetachReason::Ended))
                }
                false => self.update(files::Event::RenewDrafts),
            }
        }
    }

    async fn close(&mut self) {
        self.guarded(|server| server.update(Signal::Closing));
        self.workers.finish();
        if let (Some(viewer), Some(detach_reason)) = (self.viewer.take(), self.detach_reason.take())
        {
            viewer.link.send(ToClient::Bye(detach_reason));
            let _ = timeout(Duration::from_secs(1), viewer.link.flushed()).await;
        }
    }
}

/// Whether it comes again and again during typing, and seldom changes the screen.
fn is_routine(event: &Event) -> bool {
    use files::Event::{Drafted, DraftsDue};
    matches!(event, Event::Files(DraftsDue | Drafted(..)))
}

fn can_wait(effect: &Effect) -> bool {
    use Effect::{Assist, Editor, Git, Gpus, Grid, Problems};
    matches!(
        effect,
        Assist(_) | Editor(_) | Git(_) | Gpus(_) | Grid(_) | Problems(_)
    )
}

fn login(hello: &Hello) -> Login {
    Login {
        colours: Terminal::of(&hello.environment).colours,
        environment: hello.environment.clone(),
    }
}

fn drawable(size: Size) -> Size {
    Size::new(
        size.width.min(LARGEST_SCREEN.width),
        size.height.min(LARGEST_SCREEN.height),
    )
}
