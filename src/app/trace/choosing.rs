//! Choosing launches, and what other features aim the picture at.

use std::sync::Arc;

use super::scene::{Move, stepped};
use super::{
    Paint, Phase, PictureFocus, Recorded, Scene, Target, Trace, View, Which, Zoom, questions,
};
use crate::app::{Context, Pane, Workspace, traced};

/// Two pictures need this many columns to stand side by side.
pub const COLUMNS_FOR_TWO: u16 = 76;
const PAGE: i64 = 10;

impl Trace {
    /// Whether the launches are those of the code on screen.
    pub fn is_current(&self, workspace: &Workspace) -> bool {
        let is_finished = matches!(self.run.phase, Phase::Over(_));
        is_finished && self.scene.is_some() && !self.run.code.is_edited(workspace)
    }

    fn find(&self, which: &Which) -> Option<Arc<Recorded>> {
        traced::find(&self.launches, which).cloned()
    }

    pub(super) fn step_launch(&mut self, step: Move, cx: &mut Context) {
        let Some(scene) = &self.scene else { return };
        let by = match step {
            Move::Across(by) | Move::Down(by) => by,
            Move::LeapAcross(by) | Move::LeapDown(by) => by * PAGE,
            Move::First => i64::MIN,
            Move::Last => i64::MAX,
        };
        let number = scene.subject.launch().number;
        let now = self
            .launches
            .partition_point(|it| it.launch.number < number);
        let next = stepped(now as u64, by, self.launches.len() as u64);
        if let Some(number) = self.launches.get(next as usize).map(|it| it.launch.number) {
            self.pick(number, Target::Launch, cx);
        }
    }

    pub(super) fn pick(&mut self, launch: u64, target: Target, cx: &mut Context) {
        let (Some(recorded), Some(scene)) = (self.find(&Which::Number(launch)), &mut self.scene)
        else {
            return;
        };
        let old = scene.subject.clone();
        scene.show(&recorded);
        let subject = &mut scene.subject;
        match target {
            Target::Launch if old.launch().signature == recorded.launch.signature => {
                let at = old
                    .line
                    .and_then(|line| old.launch().lines[line].at.as_ref());
                subject.line = at.and_then(|at| recorded.launch.line_at(&at.file, at.line));
            }
            Target::Launch => scene.move_cursor(cx),
            Target::Thread(id) => {
                subject.select(id);
                subject.follow_thread(subject.buffer);
            }
            Target::Element(buffer, element) => subject.pick_element(buffer, element),
            Target::Line(line) if line < recorded.launch.lines.len() => {
                scene.go_to_line(Some(line), cx)
            }
            Target::Line(_) => {}
            Target::Moment(moment) => {
                subject.set_moment(moment);
                scene.move_cursor_in_time(cx);
            }
        }
        if old.launch().number != launch {
            self.annotate(cx);
        }
    }

    pub(super) fn toggle_comparison(&mut self, cx: &mut Context) {
        let Some(scene) = &mut self.scene else { return };
        scene.select_after();
        if scene.compared.take().is_some() {
            return;
        }
        let has_before = self.live.before(&scene.subject.recorded).is_some();
        let number = scene.subject.launch().number;
        let others = self.launches.iter().filter(|it| it.launch.number != number);
        match others.collect::<Vec<_>>()[..] {
            [] => self.compare(None, cx),
            [only] if !has_before => self.compare(Some(only.launch.number), cx),
            ref others => cx.ask(questions::compared(has_before, others)),
        }
    }

    /// With no launch, it is compared with what it was before the last edit.
    pub(super) fn compare(&mut self, launch: Option<u64>, cx: &mut Context) {
        match (
            launch.and_then(|it| self.find(&Which::Number(it))),
            &mut self.scene,
        ) {
            (Some(recorded), Some(scene)) => {
                scene.compared = Some(scene.subject.in_launch(recorded))
            }
            _ => self.compare_with_before(),
        }
        if self.scene.as_ref().is_some_and(|it| it.compared.is_some()) {
            let is_narrow = cx
                .layout
                .area(Pane::Trace)
                .is_some_and(|it| it.width < COLUMNS_FOR_TWO);
            // While it is live, the code has to stay in sight.
            if is_narrow
                && !self.live.is_on
                && !cx.layout.is_zoomed()
                && cx.layout.focused() == Pane::Trace
            {
                cx.layout.toggle_zoom();
            }
        }
    }

    /// Runs nothing: with no trace of this code, the aim waits for the user to ask for one.
    pub(super) fn request_focus(&mut self, aim: PictureFocus, cx: &mut Context) {
        let is_there = aim.launch.as_ref().is_none_or(|it| self.find(it).is_some());
        self.aim = Some(aim);
        cx.layout.show(Pane::Trace);
        if is_there && self.is_current(cx) {
            self.apply_wanted_focus(cx);
        }
    }

    pub(super) fn apply_wanted_focus(&mut self, cx: &mut Context) {
        let Some(aim) = self.aim.take() else { return };
        let [launch, compared] = [&aim.launch, &aim.versus].map(|it| self.find(it.as_ref()?));
        let Some(scene) = &mut self.scene else { return };
        scene.compared = None;
        match launch {
            Some(launch) => scene.show(&launch),
            None if aim.launch.is_some() => return cx.warn("The trace did not reach that launch."),
            None => {}
        }
        scene.aim(&aim, cx);
        scene.compared = compared.map(|it| scene.subject.in_launch(it));
        self.annotate(cx);
    }
}

impl Scene {
    fn aim(&mut self, aim: &PictureFocus, cx: &mut Context) {
        let subject = &mut self.subject;
        let element = aim.element.as_ref();
        if let Some((buffer, element)) =
            element.and_then(|(name, index)| subject.launch().element_named(name, *index))
        {
            subject.pick_element(buffer, element);
            self.zoom = Zoom::Close;
            if subject.launch().shape.grid.count() == 1 {
                self.paint = Paint::Thread;
            }
        }
        if let Some(id) = aim.thread {
            subject.select(id);
            if element.is_none() {
                subject.follow_thread(subject.buffer);
            }
        }
        let launch = subject.launch();
        let main = launch.defined_at.as_ref().map(|at| &at.file);
        let line = aim.line.and_then(|line| launch.line_at(main?, line));
        let fitting = |line: usize| {
            let views = [View::Data, View::Shared, View::Threads];
            views.into_iter().find(|it| it.suits(&launch.lines[line]))
        };
        let implied = element
            .map(|_| View::Data)
            .or_else(|| aim.thread.and(fitting(line?)));
        self.open(aim.view.or(implied).unwrap_or(self.view));
        if aim.line.is_some() || aim.launch.is_some() || element.is_some() {
            self.go_to_line(line, cx);
        }
    }
}
