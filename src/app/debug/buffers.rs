//! The Buffers view: which buffer is shown and how, and what has been read of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::contents::{Layout, Overview, Region, Sample, Source, Stage, Window};
use super::{Effect, Move};
use crate::app::Context;
use crate::app::traced::{Recorded, Replayer};
use crate::arrays::Element;
use crate::emulator::debug::{Side, Subject};
use crate::emulator::trace::Scalar;

/// A buffer with no more numbers than this opens as numbers.
const FEW: u64 = 256;
/// A long move crosses this share of the picture.
const LEAPS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Numbers,
    Heat,
    Plot,
    Image,
}

#[derive(Default)]
pub struct Buffers {
    /// None for the first that the launch wrote.
    name: Option<String>,
    stage: Stage,
    /// Those that the user chose, by the buffer's name.
    forms: BTreeMap<String, Form>,
    /// Counts numbers from the buffer's start.
    selected: u64,
    /// A cell for each pixel, around the selected one.
    pub is_close: bool,
    /// What the user typed, by the buffer's name.
    pub(super) layouts: BTreeMap<String, String>,
    overview: Option<Arc<Overview>>,
    window: Option<Arc<Window>>,
    failure: Option<(Source, String)>,
    asked: Option<(Source, Region)>,
}

/// The columns that a number takes in the table, with the space before it.
pub fn number_width(element: Element) -> u16 {
    if element.bytes() == 1 { 5 } else { 9 }
}

/// The numbers in a row of the table, in a pane this wide.
pub fn numbers_across(layout: Layout, pane_width: u16) -> u64 {
    let labels = layout.count.to_string().len() as u16 + 3;
    let fitting = u64::from(pane_width.saturating_sub(labels) / number_width(layout.element));
    let strip = 1 << (fitting / layout.channels).max(1).ilog2();
    layout.columns.unwrap_or(strip).min(layout.pixels()).max(1) * layout.channels
}

impl Buffers {
    /// None if the launch has no buffer.
    pub fn source(&self, recorded: &Arc<Recorded>) -> Option<Source> {
        let all = &recorded.launch.buffers;
        let named = all
            .iter()
            .position(|it| Some(&it.name) == self.name.as_ref());
        let written = || all.iter().position(|it| it.totals.written > 0);
        let index = named.or_else(written).unwrap_or(0);
        let buffer = all.get(index)?;
        let inferred = Layout::inferred(buffer, recorded.surveys[index].matrix);
        let given = self.layouts.get(&buffer.name);
        let given = given.and_then(|text| inferred.changed(text, buffer.bytes).ok());
        Some(Source {
            recorded: Arc::clone(recorded),
            index,
            stage: self.stage,
            layout: given.unwrap_or(inferred),
        })
    }

    pub fn form(&self, source: &Source) -> Form {
        let (chosen, layout) = (self.forms.get(&source.buffer().name), source.layout);
        match (chosen.copied(), layout.columns) {
            (Some(form), columns) if form != Form::Image || columns.is_some() => form,
            _ if layout.count <= FEW => Form::Numbers,
            (_, Some(_)) if layout.element == Element::U8 || layout.channels >= 3 => Form::Image,
            (_, Some(_)) => Form::Heat,
            (_, None) => Form::Plot,
        }
    }

    pub fn selected(&self, layout: Layout) -> u64 {
        self.selected.min(layout.count.saturating_sub(1))
    }

    pub fn overview(&self, source: &Source) -> Option<&Overview> {
        self.overview.as_deref().filter(|it| it.source == *source)
    }

    pub fn window(&self, source: &Source) -> Option<&Window> {
        self.window.as_deref().filter(|it| it.source == *source)
    }

    pub fn failure(&self, source: &Source) -> Option<&str> {
        let own = self.failure.as_ref().filter(|it| it.0 == *source);
        own.map(|it| it.1.as_str())
    }

    pub(super) fn set_overview(&mut self, overview: Arc<Overview>) {
        self.overview = Some(overview);
    }

    pub(super) fn set_window(&mut self, window: Arc<Window>) {
        self.window = Some(window);
    }

    pub(super) fn set_failure(&mut self, source: Source, why: String) {
        self.failure = Some((source, why));
    }

    pub(super) fn forget_requests(&mut self) {
        (self.asked, self.failure) = (None, None);
    }

    /// Asks for whatever the view lacks.
    pub(super) fn fetch(
        &mut self,
        source: Source,
        replayer: Option<&Arc<Replayer>>,
        cx: &mut Context,
    ) {
        let layout = source.layout;
        let width = match (self.form(&source), layout.columns) {
            (Form::Plot, _) | (Form::Numbers, None) => layout.count.max(1),
            _ => layout.folded() * layout.channels,
        };
        let region = Region::around(self.selected(layout), width, layout.count);
        let asked = self.asked.replace((source.clone(), region));
        if asked != self.asked {
            cx.effect(Effect::ReadWindow(
                source.clone(),
                region,
                replayer.cloned(),
            ));
        }
        if asked.is_none_or(|it| it.0 != source) {
            cx.effect(Effect::ReadOverview(source, replayer.cloned()));
        }
    }

    pub(super) fn select(&mut self, name: &str, number: u64) {
        (self.name, self.selected) = (Some(name.to_owned()), number);
    }

    /// Selects the element that the kernel calls `name[index]`. Returns whether there is such a buffer.
    pub(super) fn select_element(
        &mut self,
        recorded: &Arc<Recorded>,
        name: &str,
        index: u64,
    ) -> bool {
        let Some((buffer, element)) = recorded.launch.element_named(name, index) else {
            return false;
        };
        let buffer = &recorded.launch.buffers[buffer];
        self.select(&buffer.name, 0);
        let size = self.source(recorded).map_or(1, |it| it.size());
        self.selected = element.saturating_mul(buffer.element.bytes.into()) / size;
        true
    }

    pub(super) fn set_layout(&mut self, name: String, text: String) {
        match text.trim().is_empty() {
            true => self.layouts.remove(&name),
            false => self.layouts.insert(name, text),
        };
    }

    pub(super) fn set_stage(&mut self, stage: Stage) {
        self.stage = stage;
    }

    pub(super) fn set_form(&mut self, source: &Source, form: Form) {
        self.forms.insert(source.buffer().name.clone(), form);
    }

    pub(super) fn next_buffer(&mut self, source: &Source) {
        let all = &source.recorded.launch.buffers;
        self.select(&all[(source.index + 1) % all.len()].name, self.selected);
    }

    pub(super) fn next_stage(&mut self) {
        self.stage = match self.stage {
            Stage::After => Stage::Difference,
            Stage::Difference => Stage::Before,
            Stage::Before => Stage::After,
        };
    }

    pub(super) fn next_form(&mut self, source: &Source) {
        self.set_form(
            source,
            match self.form(source) {
                Form::Numbers => Form::Heat,
                Form::Heat => Form::Plot,
                Form::Plot if source.layout.columns.is_some() => Form::Image,
                Form::Plot | Form::Image => Form::Numbers,
            },
        );
    }

    pub(super) fn next_flaw(&self, source: &Source) -> Option<u64> {
        let (flaws, now) = (&self.overview(source)?.flaws, self.selected(source.layout));
        flaws
            .iter()
            .find(|it| **it > now)
            .or(flaws.first())
            .copied()
    }

    /// The selected number if it is a NaN or an infinity, or else the first that is.
    pub(super) fn non_finite(&self, source: &Source) -> Option<u64> {
        let now = self.selected(source.layout);
        match self.window(source).and_then(|it| it.get(now, source.stage)) {
            Some(Sample::Number(value, _)) if !value.is_finite() => Some(now),
            _ => self.overview(source)?.first_non_finite,
        }
    }

    pub(super) fn step(&mut self, step: Move, source: &Source, pane_width: u16) {
        let layout = source.layout;
        let (form, now) = (self.form(source), self.selected(layout));
        let (across, row) = match form {
            Form::Numbers => (1, numbers_across(layout, pane_width)),
            Form::Plot => (1, layout.count.div_ceil(pane_width.max(1).into())),
            Form::Heat | Form::Image => (layout.channels, layout.folded() * layout.channels),
        };
        let leap = |count: u64, each: u64| (count / each).div_ceil(LEAPS).max(1) * each;
        let (by, each) = match step {
            Move::Across(by) => (by, across),
            Move::Down(by) => (by, row),
            Move::LeapAcross(by) if form == Form::Plot => (by, leap(layout.count, 1)),
            Move::LeapAcross(by) => (by, leap(row, across)),
            Move::LeapDown(by) => (by, leap(layout.count, row.max(1))),
            Move::First => (-1, now),
            Move::Last => (1, layout.count),
        };
        let to = now.checked_add_signed(by * each.cast_signed());
        self.selected = match (step, to) {
            (Move::Down(_), to) => to.filter(|it| *it < layout.count).unwrap_or(now),
            (_, to) => to.unwrap_or(0).min(layout.count.saturating_sub(1)),
        };
    }
}

/// A number of a buffer, as the engine is asked about it.
pub(super) fn subject(source: &Source, number: u64) -> Subject {
    let (element, size) = (source.layout.element, source.size() as u8);
    Subject::Element {
        launch: source.recorded.launch.number,
        side: match source.stage {
            Stage::Before => Side::Before,
            Stage::After | Stage::Difference => Side::After,
        },
        address: source.buffer().address + number * source.size(),
        scalar: match element {
            Element::Bf16 => Scalar::BFloat,
            _ if element.is_real() => Scalar::Float(size),
            _ if element.is_signed() => Scalar::Signed(size),
            _ => Scalar::Unsigned(size),
        },
    }
}
