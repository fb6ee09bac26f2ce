//! What the panes have in common when a demo's step sets them, or is made from them.

use super::Pane;
use super::picture::Which;
use crate::demo::{Axes, Launch, Screen, View};
use crate::geometry::{Dim3, Shape, ThreadId};

/// The editor stands for none.
pub fn pane_of(view: View) -> Pane {
    match view {
        View::Problems => Pane::Problems,
        View::Output => Pane::Output,
        View::Streams => Pane::Launches,
        View::Grid => Pane::Grid,
        View::Gpus => Pane::Gpus,
        _ if view.is_picture() => Pane::Trace,
        _ if view.is_debuggers() => Pane::Debug,
        _ => Pane::Editor,
    }
}

/// A demo's words, each with what a pane calls it.
pub struct Words<W: 'static, T: 'static>(pub &'static [(W, T)]);

impl<W: Copy + PartialEq, T: Copy + PartialEq> Words<W, T> {
    pub fn meaning(&self, word: Option<W>) -> Option<T> {
        self.0.iter().find(|it| Some(it.0) == word).map(|it| it.1)
    }

    pub fn word(&self, meaning: T) -> Option<W> {
        self.0.iter().find(|it| it.1 == meaning).map(|it| it.0)
    }
}

impl From<&Launch> for Which {
    fn from(launch: &Launch) -> Self {
        match launch {
            Launch::Number(number) => Self::Number(u64::from(number.get()) - 1),
            Launch::Kernel(name) => Self::Kernel(name.clone()),
        }
    }
}

/// What the step asks for, and the program lacks. The rest of the step is shown.
#[derive(Debug, thiserror::Error)]
#[error("The step cannot be shown as it is written: there is no {0}.")]
pub struct Missing(pub String);

impl Missing {
    pub fn buffer(name: &str) -> Self {
        Self(format!("buffer called {name} in this launch"))
    }
}

/// The thread that a step names, if it names either half of one.
pub fn thread_of(screen: &Screen, shape: Shape) -> Result<Option<ThreadId>, Missing> {
    let place = |given: &Option<Axes>, extent: Dim3, noun: &str| {
        let last = extent.at(extent.count() - 1).label(extent.rank());
        let at = (given.as_ref()).map_or(Some(Dim3::ZERO), |it| it.within(extent));
        at.ok_or_else(|| Missing(format!("such {noun}, since the last is {last}")))
    };
    let id = ThreadId {
        block: place(&screen.block, shape.grid, "block")?,
        thread: place(&screen.thread, shape.block, "thread")?,
    };
    Ok((screen.block.is_some() || screen.thread.is_some()).then_some(id))
}

/// A screen that names a thread, and nothing else.
pub fn at_thread(id: ThreadId, shape: Shape) -> Screen {
    Screen {
        block: (shape.grid.count() > 1).then(|| Axes::of(id.block, shape.grid)),
        thread: Some(Axes::of(id.thread, shape.block)),
        ..Screen::default()
    }
}

/// A count from 0, as a step writes it.
pub fn from_one(index: usize) -> std::num::NonZeroU32 {
    std::num::NonZeroU32::MIN.saturating_add(index.try_into().unwrap_or(u32::MAX))
}
