//! The picture as a demo's step names it.

use std::sync::Arc;

use super::{Detail, Paint, Recorded, Scene, Scope, Subject, Trace, View, Zoom};
use crate::app::screen::{Missing, Words, at_thread, from_one, thread_of};
use crate::app::traced::{self, cursor};
use crate::app::{Context, Signal};
use crate::demo::{self, Colour, Launch, Screen};

const VIEWS: Words<demo::View, View> = Words(&[
    (demo::View::Launches, View::Launches),
    (demo::View::Threads, View::Threads),
    (demo::View::Data, View::Data),
    (demo::View::Coalescing, View::Coalescing),
    (demo::View::Banks, View::Shared),
    (demo::View::Time, View::Time),
    (demo::View::Layout, View::Layout),
]);
const COLOURS: Words<Colour, Paint> = Words(&[
    (Colour::Block, Paint::Block),
    (Colour::Warp, Paint::Warp),
    (Colour::Thread, Paint::Thread),
]);

impl Trace {
    /// Nothing stays of what was selected before.
    pub(super) fn show_step(&mut self, screen: &Screen, cx: &mut Context) {
        self.step = None;
        if screen.view.is_some_and(demo::View::needs_trace) {
            self.report(cx);
        }
        let (Some(view), Some(first)) = (VIEWS.meaning(screen.view), self.launches.first()) else {
            return;
        };
        (self.scene, self.aim) = (Some(Scene::new(Arc::clone(first))), None);
        self.is_playing = false;
        if !screen.is_versus_before() {
            self.live.forget();
        }
        self.follow_cursor(cx);
        if let Err(missing) = self.select(view, screen, cx) {
            cx.warn(missing.to_string());
        }
        self.step = Some(screen.clone());
        self.finish_step(cx);
    }

    fn launch_named(&self, launch: &Launch) -> Result<Arc<Recorded>, Missing> {
        let found = traced::find(&self.launches, &launch.into());
        found.cloned().ok_or_else(|| Missing(launch.to_string()))
    }

    fn select(&mut self, view: View, screen: &Screen, cx: &Context) -> Result<(), Missing> {
        let [named, versus] = [&screen.launch, &screen.versus].map(|it| {
            let launch = it.as_ref().filter(|it| **it != Launch::before());
            launch.map(|it| self.launch_named(it)).transpose()
        });
        let Some(scene) = &mut self.scene else {
            return Ok(());
        };
        scene.view = view;
        let recorded = named?.unwrap_or_else(|| Arc::clone(&scene.subject.recorded));
        let line = cursor(cx).and_then(|spot| recorded.line_at(spot, cx));
        *scene = Scene::new(recorded);
        (scene.view, scene.subject.line) = (view, line);
        scene.paint = COLOURS.meaning(screen.colour).unwrap_or(scene.paint);
        if screen.closer == Some(true) {
            scene.zoom = Zoom::Close;
        }
        if screen.whole_kernel == Some(true) {
            scene.scope = Scope::Kernel;
        }
        scene.subject.select_as(screen)?;
        scene.compared = versus?.map(|it| scene.subject.in_launch(it));
        if let Some(other) = &mut scene.compared {
            other.line = cursor(cx).and_then(|spot| other.recorded.line_at(spot, cx));
        }
        if screen.is_versus_before() {
            self.compare_with_before();
        }
        Ok(())
    }

    /// What rests on the blocks' detail, which may come later.
    pub(super) fn finish_step(&mut self, cx: &mut Context) {
        let is_coming = |it: &Subject| matches!(it.detail, Detail::Wanted | Detail::Coming);
        let Some(scene) = &mut self.scene else { return };
        let Some(screen) = self.step.take_if(|_| !scene.subjects().any(is_coming)) else {
            return;
        };
        let index = |number: std::num::NonZeroU32| number.get() as usize - 1;
        let names_thread = screen.block.is_some() || screen.thread.is_some();
        for subject in scene.subjects_mut() {
            if names_thread && screen.element.is_none() {
                subject.follow_thread(subject.buffer);
            }
            subject.set_moment(screen.moment.map_or(0, index));
            if screen.moment.is_none() {
                subject.seek_line();
            }
        }
        scene.subject.request = screen.request.map(index);
        if screen.moment.is_some() {
            scene.move_cursor_in_time(cx);
        }
    }

    /// Whether a step's picture is still to come.
    pub fn is_stepping(&self) -> bool {
        self.step.is_some() && self.scene.is_some()
    }

    pub(super) fn describe(&self, cx: &mut Context) {
        let Some(scene) = &self.scene else {
            return cx.warn("There is no picture to make a step of.");
        };
        let mut scene = scene.clone();
        scene.select_after();
        let (view, subject) = (scene.view, &scene.subject);
        let (launch, usual) = (subject.launch(), Scene::new(Arc::clone(&subject.recorded)));
        let has_data = !matches!(view, View::Launches | View::Threads) && view.memory().is_none();
        let buffer = subject.selected_buffer().filter(|_| has_data);
        let element = buffer.filter(|_| view == View::Data);
        let width = buffer.and_then(|it| subject.widths.get(&it.name));
        let versus = |other: &Subject| match other.is_before {
            true => Launch::before(),
            false => Launch::at(other.launch().number),
        };
        cx.signal(Signal::ScreenDescribed(Box::new(Screen {
            view: VIEWS.word(view),
            launch: (self.launches.len() > 1).then(|| Launch::at(launch.number)),
            versus: scene.compared.as_ref().map(versus),
            buffer: buffer.map(|it| it.name.clone()),
            element: element.map(|it| subject.element.cast_signed() - it.origin.cast_signed()),
            moment: (view == View::Time).then(|| from_one(subject.moment)),
            request: view.memory().and(subject.request).map(from_one),
            whole_kernel: (scene.scope == Scope::Kernel).then_some(true),
            closer: (scene.zoom == Zoom::Close).then_some(true),
            colour: COLOURS
                .word(scene.paint)
                .filter(|_| scene.paint != usual.paint),
            width: width.map(|it| it.unwrap_or(0)),
            ..at_thread(subject.id(), launch.shape)
        })));
    }
}

impl Subject {
    fn select_as(&mut self, screen: &Screen) -> Result<(), Missing> {
        let recorded = Arc::clone(&self.recorded);
        let launch = &recorded.launch;
        let name = (screen.buffer.as_ref()).or(launch.buffers.get(self.buffer).map(|it| &it.name));
        if let Some(name) = name {
            let (buffer, origin) =
                (launch.element_named(name, 0)).ok_or_else(|| Missing::buffer(name))?;
            self.buffer = buffer;
            let own = &launch.buffers[buffer];
            if let Some(width) = screen.width {
                let width = (width > 0).then(|| width.min(own.elements().max(1)));
                self.widths.insert(own.name.clone(), width);
            }
            if let Some(index) = screen.element {
                let element = origin
                    .checked_add_signed(index)
                    .filter(|it| *it < own.elements());
                let element = element.ok_or_else(|| Missing(format!("{name}[{index}]")))?;
                self.pick_element(buffer, element);
            }
        }
        if let Some(id) = thread_of(screen, launch.shape)? {
            self.select(id);
        }
        Ok(())
    }
}
