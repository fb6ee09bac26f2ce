//! The pane as a demo's step names it.

use super::{Grid, Level, Scene, Target};
use crate::app::screen::{Missing, Words, at_thread, from_one, thread_of};
use crate::app::{Context, Signal};
use crate::demo::{self, Axes, Launch, Screen, View};
use crate::geometry::Shape;

const LEVELS: Words<demo::Level, Level> = Words(&[
    (demo::Level::Grid, Level::Grid),
    (demo::Level::Block, Level::Block),
    (demo::Level::Warp, Level::Warp),
    (demo::Level::Thread, Level::Thread),
    (demo::Level::Data, Level::Data),
]);

impl Grid {
    pub(super) fn show_step(&mut self, screen: &Screen, cx: &mut Context) {
        self.step = (screen.view == Some(View::Grid)).then(|| screen.clone());
        self.reading.request(cx);
        self.finish_step(cx);
    }

    /// Whether a step waits for the source to be read.
    pub fn is_stepping(&self) -> bool {
        self.step.is_some()
    }

    /// Nothing stays of what was selected before.
    pub(super) fn finish_step(&mut self, cx: &mut Context) {
        let Some(screen) = self.step.take_if(|_| self.reading.up_to_date(cx).is_some()) else {
            return;
        };
        self.start_afresh();
        self.wants_playground = false;
        self.level = LEVELS.meaning(screen.level).unwrap_or_default();
        self.reading.start_at_cursor(cx);
        let chosen = self.choose(&screen, cx);
        self.refresh(cx);
        if let Err(missing) = chosen.and_then(|()| self.select(&screen, cx)) {
            cx.warn(missing.to_string());
        }
    }

    fn choose(&mut self, screen: &Screen, cx: &Context) -> Result<(), Missing> {
        if let Some(named) = &screen.launch {
            let all = self.reading.launches(cx).unwrap_or_default();
            let found = match named {
                Launch::Number(number) => {
                    Some(number.get() as usize - 1).filter(|it| *it < all.len())
                }
                Launch::Kernel(name) => all.iter().position(|it| it.kernel == *name),
            };
            let launch = found.ok_or_else(|| Missing(named.to_string()))?;
            if launch != self.reading.launch {
                (self.reading.launch, self.reading.access) = (launch, 0);
            }
        }
        if let (Some(name), Ok(launch)) = (&screen.buffer, self.reading.current(cx)) {
            let accesses = &launch.body.accesses;
            let is_named = |index: &usize| accesses.get(*index).is_some_and(|it| it.array == *name);
            let mut candidates = std::iter::once(self.reading.access).chain(0..accesses.len());
            self.reading.access = candidates
                .find(is_named)
                .ok_or_else(|| Missing::buffer(name))?;
        }
        Ok(())
    }

    fn select(&mut self, screen: &Screen, cx: &mut Context) -> Result<(), Missing> {
        let [grid, block] =
            [&screen.grid_size, &screen.block_size].map(|it| it.as_ref().map(Axes::extent));
        let own = self.shape();
        if let (Some(grid), Some(block), true) = (
            grid.or(own.map(|it| it.grid)),
            block.or(own.map(|it| it.block)),
            grid.or(block).is_some(),
        ) {
            self.reshape(Shape { grid, block }, cx);
        }
        let Some(shape) = self.scene().map(|it| it.shape) else {
            return Ok(());
        };
        let thread = thread_of(screen, shape)?.map(Target::Thread);
        let element = screen.element.map(|it| Target::Element(it.into()));
        if let Some(target) = element.or(thread) {
            self.change_selection(|scene| scene.go_to(target));
        }
        if let Some(round) = screen.moment {
            self.change_selection(|scene| scene.step_round(i64::from(round.get()) - 1));
        }
        Ok(())
    }

    pub(super) fn describe(&self, cx: &mut Context) {
        if self.is_playing {
            return cx.warn("A step cannot show the playground, only a launch in the file.");
        }
        let mut screen = Screen::default();
        if let Some(scene) = self.scene() {
            match scene.element.filter(|_| self.level == Level::Data) {
                _ if !self.has_selection => {}
                Some(element) => screen.element = element.try_into().ok(),
                None => {
                    screen = at_thread(scene.thread(), scene.shape);
                    screen.moment = round(scene).filter(|it| *it > 0).map(from_one);
                }
            }
            let access = scene.subject.access();
            let has_several = scene.subject.launch.body.accesses.len() > 1;
            screen.buffer = access.filter(|_| has_several).map(|it| it.array.clone());
        }
        let has_several = self.reading.launches(cx).is_ok_and(|it| it.len() > 1);
        cx.signal(Signal::ScreenDescribed(Box::new(Screen {
            view: Some(View::Grid),
            launch: has_several.then(|| Launch::at(self.reading.launch as u64)),
            level: LEVELS
                .word(self.level)
                .filter(|_| self.level != Level::Grid),
            grid_size: self.reshaped.map(|it| Axes::of(it.grid, it.grid)),
            block_size: self.reshaped.map(|it| Axes::of(it.block, it.block)),
            ..screen
        })));
    }
}

/// The selected round of the innermost loop.
fn round(scene: &Scene) -> Option<usize> {
    let innermost = scene.data()?.0.sites[scene.visit.site].loops.last()?;
    scene.visit.moment.rounds[innermost.depth].try_into().ok()
}
