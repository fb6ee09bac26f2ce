//! The pane as a demo's step names it.

use super::contents::Stage;
use super::values::Motion;
use super::{Debugger, Form, Selection, Values, ValuesForm, View};
use crate::app::screen::{Missing, Words, at_thread, from_one, thread_of};
use crate::app::{Context, Signal, traced};
use crate::demo::{self, Launch, Screen, Texts};
use crate::emulator::debug::Go;

const VIEWS: Words<demo::View, View> = Words(&[
    (demo::View::Values, View::Values),
    (demo::View::Buffers, View::Buffers),
    (demo::View::Printed, View::Printed),
]);
const FORMS: Words<demo::Form, Form> = Words(&[
    (demo::Form::Numbers, Form::Numbers),
    (demo::Form::Heat, Form::Heat),
    (demo::Form::Plot, Form::Plot),
    (demo::Form::Image, Form::Image),
]);
const VALUES_FORMS: Words<demo::Form, ValuesForm> = Words(&[
    (demo::Form::Numbers, ValuesForm::Numbers),
    (demo::Form::Heat, ValuesForm::Heat),
]);
const STAGES: Words<demo::Stage, Stage> = Words(&[
    (demo::Stage::Before, Stage::Before),
    (demo::Stage::After, Stage::After),
    (demo::Stage::Difference, Stage::Difference),
]);

impl Debugger {
    /// Nothing stays of what was selected before.
    pub(super) fn show_step(&mut self, screen: &Screen, cx: &mut Context) {
        let (Some(view), Some(first)) = (VIEWS.meaning(screen.view), self.traced.launches.first())
        else {
            return;
        };
        self.values.abandon();
        let watches = screen.expression.as_ref().map_or(&[][..], Texts::all);
        self.values = Values {
            question: self.values.question,
            form: VALUES_FORMS.meaning(screen.form).unwrap_or_default(),
            row: screen.row.clone().unwrap_or_default(),
            watches: watches.to_vec(),
            ..Values::default()
        };
        (self.buffers, self.printed) = Default::default();
        (self.view, self.aim, self.selection) = (view, None, Some(Selection::first(first)));
        if let Err(missing) = self.select(screen, cx) {
            cx.warn(missing.to_string());
        }
        self.mark(cx);
    }

    fn select(&mut self, screen: &Screen, cx: &Context) -> Result<(), Missing> {
        let at = self.line_at_cursor(cx);
        let recorded = match &screen.launch {
            Some(launch) => traced::find(&self.traced.launches, &launch.into())
                .ok_or_else(|| Missing(launch.to_string()))?
                .clone(),
            None => match at
                .as_ref()
                .and_then(|it| self.selection_for(it))
                .or(self.selection.clone())
            {
                Some(selection) => selection.recorded,
                None => return Ok(()),
            },
        };
        self.selection = Some(Selection::first(&recorded));
        if let Some(id) = thread_of(screen, recorded.launch.shape)? {
            self.selection = Some(Selection::new(&recorded, id));
        }
        if let (Some(at), Some(hit)) = (at, screen.moment) {
            self.go(Motion::Go(Go::Line { at, hit: hit.get() }), cx);
        }
        if let Some(name) = &screen.buffer
            && !self.buffers.select_element(&recorded, name, 0)
        {
            return Err(Missing::buffer(name));
        }
        let Some(source) = self.source().filter(|_| self.view == View::Buffers) else {
            return Ok(());
        };
        let name = source.buffer().name.clone();
        self.buffers.is_close = screen.closer == Some(true);
        (self.buffers).set_stage(STAGES.meaning(screen.stage).unwrap_or_default());
        if let Some(form) = FORMS.meaning(screen.form) {
            self.buffers.set_form(&source, form);
        }
        if let Some(shape) = &screen.shape {
            let fitting = source.layout.changed(shape, source.buffer().bytes);
            fitting.map_err(|_| Missing(format!("way to lay out {name} as {shape}")))?;
            self.buffers.set_layout(name.clone(), shape.clone());
        }
        if let Some(index) = screen.element {
            let count = self.source().map_or(0, |it| it.layout.count);
            let number = u64::try_from(index).ok().filter(|it| *it < count);
            let number = number.ok_or_else(|| Missing(format!("{name}[{index}]")))?;
            self.buffers.select(&name, number);
        }
        Ok(())
    }

    /// Whether the view waits for something that it has asked for.
    pub fn is_fetching(&self) -> bool {
        let buffers = &self.buffers;
        match (self.view, self.source()) {
            (View::Buffers, Some(it)) => {
                buffers.failure(&it).is_none()
                    && (buffers.overview(&it).is_none() || buffers.window(&it).is_none())
            }
            _ => self.values.is_waiting(),
        }
    }

    pub(super) fn describe(&self, cx: &mut Context) {
        let Some(selection) = &self.selection else {
            return cx.warn("The debugger has nothing to make a step of.");
        };
        let launch = selection.launch();
        let mut screen = Screen {
            view: VIEWS.word(self.view),
            launch: (self.traced.launches.len() > 1).then(|| Launch::at(launch.number)),
            ..at_thread(selection.id(), launch.shape)
        };
        let (values, buffers) = (&self.values, &self.buffers);
        match (self.view, self.source()) {
            (View::Values, _) => {
                let hit = values.shown.as_ref().map(|it| it.stop.hit);
                let row = values.selected_row().filter(|_| values.selected() > 0);
                screen.moment = hit.filter(|it| *it > 1).map(|it| from_one(it as usize - 1));
                screen.expression = Texts::of(values.watches.clone());
                screen.row = row.map(|it| it.name.clone());
                screen.form = VALUES_FORMS.word(values.form);
            }
            (View::Buffers, Some(source)) => {
                let name = &source.buffer().name;
                let number = buffers.selected(source.layout).cast_signed();
                screen.buffer = Some(name.clone());
                screen.element = (number > 0).then_some(number);
                screen.form = FORMS.word(buffers.form(&source));
                screen.stage = STAGES
                    .word(source.stage)
                    .filter(|_| source.stage != Stage::After);
                screen.shape = buffers.layouts.get(name).cloned();
                screen.closer = buffers.is_close.then_some(true);
            }
            _ => {}
        }
        cx.signal(Signal::ScreenDescribed(screen.into()));
    }
}
