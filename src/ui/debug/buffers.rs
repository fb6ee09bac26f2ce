//! The Buffers view: one buffer, on one side of the launch, in one form.

use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::heat::{Map, Paint};
use super::numbers::{self, Grid, around};
use super::page::{Page, URGENT, draw_choices, draw_over_notes, put_right};
use super::plot::Plot;
use crate::app::debug::contents::{Overview, Raster, Sample, Source, Stage, Thoroughness, Window};
use crate::app::debug::{Command, Form, Target, number_width, numbers_across};
use crate::app::layout::{split_columns, split_rows};
use crate::app::trace;
use crate::emulator::trace::{Contents, Kept};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{Note, Piece, draw_notes, note};
use crate::ui::text::{self, grouped};

const NOTES_BESIDE: u16 = 38;

fn sample(sample: Option<Sample>, width: usize) -> Piece {
    match sample {
        Some(Sample::Number(number, exact)) => (
            numbers::shortened(&exact, Some(number), width),
            numbers::role(Some(number)),
        ),
        Some(Sample::Unwritten) if width >= "unwritten".len() => {
            ("unwritten".to_owned(), Role::Warning)
        }
        Some(Sample::Unwritten) => ("?".to_owned(), Role::Warning),
        None => ("…".to_owned(), Role::Muted),
    }
}

impl Page<'_> {
    pub(super) fn buffers(self, top: Rect, area: Rect, canvas: &mut Canvas) {
        let (state, Some(source)) = (&self.debugger.buffers, self.debugger.source()) else {
            canvas.paragraph(
                area,
                "This launch used no buffer.",
                canvas.style(Role::Muted),
            );
            return;
        };
        let (layout, form) = (source.layout, state.form(&source));
        let stages =
            Stage::iter().map(|it| (it.to_string(), it == source.stage, Target::Stage(it)));
        self.draw_options(Command::Stage, stages.collect(), top, canvas);
        let (title, body) = split_rows(area, 1);
        let rest = self.draw_names(&source, title, canvas);
        let shape = vec![
            self.key(Command::Layout),
            (format!("{layout}  "), Role::Muted),
        ];
        let zoom = if state.is_close && form != Form::Numbers {
            ", close up"
        } else {
            ""
        };
        let shown_as = vec![
            self.key(Command::Form),
            (format!("{}{zoom}", form_name(form)), Role::Muted),
        ];
        put_right(
            &[[&shape[..], &shown_as].concat(), shape, shown_as],
            rest,
            canvas,
        );

        let (overview, window) = (state.overview(&source), state.window(&source));
        let mut notes = Vec::from_iter(self.staleness());
        notes.extend(window.map(|it| self.element_note(it)));
        notes.extend(match (state.failure(&source), overview) {
            (Some(why), _) => vec![note(
                URGENT,
                format!("▲ No contents: {why}.{}", self.how_to_keep(&source)),
                Role::Warning,
            )],
            (None, Some(all)) if all.thoroughness == Thoroughness::Exact => total_notes(all),
            (None, Some(_)) => vec![note(
                70,
                "This is a sample. Reading all of it…",
                Role::Accent,
            )],
            (None, None) => vec![note(70, "Reading…", Role::Accent)],
        });
        let keys = [
            (Command::Closer, "zoom"),
            (Command::NextFlaw, "next flaw"),
            (Command::Save, "save"),
            (Command::NextLaunch, "launch"),
            (Command::Jump, "go to"),
        ];
        notes.push(self.advice(10, &keys));
        let close = window.filter(|_| state.is_close);
        let picture = |area, canvas: &mut Canvas| match (form, window, overview) {
            (Form::Numbers, Some(window), _) => self.draw_numbers(window, area, canvas),
            (Form::Numbers, None, _) | (.., None) => 0,
            (Form::Plot, _, Some(all)) => self.draw_plot(all, close, area, canvas),
            (_, _, Some(all)) => self.draw_map(all, close, area, canvas),
        };
        // An image keeps its proportions, so in a low pane it needs the rows and not the columns.
        if form == Form::Image && body.width >= 3 * body.height + NOTES_BESIDE {
            let (left, right) = split_columns(body, body.width - NOTES_BESIDE);
            picture(split_columns(left, left.width.saturating_sub(2)).0, canvas);
            draw_notes(&notes, right, canvas);
        } else {
            draw_over_notes(&notes, body, canvas, picture);
        }
    }

    fn how_to_keep(self, source: &Source) -> String {
        let key = self.workspace.keymap.hint(trace::Command::StopAfter);
        match source.buffer().contents.kept {
            Kept::Nothing => format!(" In the Trace pane, {key} does that."),
            _ => String::new(),
        }
    }

    /// The launch's buffers, from as near the first as leaves the selected one in sight.
    fn draw_names(self, source: &Source, row: Rect, canvas: &mut Canvas) -> Rect {
        let all = &source.recorded.launch.buffers;
        let width = |range: std::ops::Range<usize>| {
            all[range]
                .iter()
                .map(|it| text::width(&it.name) + 2)
                .sum::<usize>()
        };
        let room = usize::from(row.width / 2);
        let first = (0..source.index)
            .find(|&it| width(it..source.index + 1) <= room)
            .unwrap_or(source.index);
        let end = (source.index + 1..=all.len())
            .rfind(|&it| width(first..it) <= room)
            .unwrap_or(source.index + 1);
        let names = (first..end).map(|it| {
            (
                all[it].name.clone(),
                it == source.index,
                Target::Element(all[it].name.clone(), 0),
            )
        });
        draw_choices(names, row, canvas)
    }

    /// `◆ out[5] = 12, and was 0`.
    fn element_note(self, window: &Window) -> Note {
        let source = &window.source;
        let (layout, selected) = (source.layout, self.debugger.buffers.selected(source.layout));
        let value = |stage| sample(window.get(selected, stage), usize::MAX);
        let (before, after) = (value(Stage::Before), value(Stage::After));
        let words = |text: &str| (text.to_owned(), Role::Text);
        let mut pieces = vec![(format!("◆ {} ", source.label(selected)), Role::Strong)];
        pieces.extend(match before == after {
            true => vec![words("stays "), after],
            false => vec![words("went from "), before, words(" to "), after],
        });
        let pixel = selected / layout.channels;
        let place = layout
            .columns
            .map(|columns| format!("  row {}, column {}", pixel / columns, pixel % columns));
        pieces.extend(place.map(|it| (it, Role::Muted)));
        Note::new(80, pieces)
    }

    fn draw_numbers(self, window: &Window, area: Rect, canvas: &mut Canvas) -> u16 {
        let layout = window.source.layout;
        let columns = numbers_across(layout, area.width);
        let is_strip = layout.columns.is_none();
        let grid = Grid {
            count: layout.count,
            columns,
            selected: self.debugger.buffers.selected(layout),
            cell_width: number_width(layout.element),
            row_label: &|row| {
                if is_strip {
                    row * columns / layout.channels
                } else {
                    row
                }
                .to_string()
            },
            column_label: &|column| match column % layout.channels {
                0 => format!(
                    "{}{}",
                    if is_strip { "+" } else { "" },
                    column / layout.channels
                ),
                _ => String::new(),
            },
            cell: &|number, width| sample(window.get(number, window.source.stage), width),
            target: &Target::Number,
        };
        grid.draw(area, canvas)
    }

    fn draw_plot(
        self,
        all: &Overview,
        close: Option<&Window>,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let layout = all.source.layout;
        let selected = self.debugger.buffers.selected(layout);
        let Some(window) = close else {
            let plot = Plot {
                points: &all.plot,
                selected: (selected / all.point) as usize,
                start: &|point| point as u64 * all.point,
                last: layout.count.saturating_sub(1),
            };
            return plot.draw(area, canvas);
        };
        let shown = around(selected, layout.count, 2 * u64::from(area.width));
        let count = (shown.end - shown.start) as usize;
        let plot = Plot {
            points: &Raster::from_fn(1, count, |_, point| {
                window.tally(shown.start + point as u64, 1)
            }),
            selected: (selected - shown.start) as usize,
            start: &|point| shown.start + point as u64,
            last: shown.end.saturating_sub(1),
        };
        plot.draw(area, canvas)
    }

    fn draw_map(
        self,
        all: &Overview,
        close: Option<&Window>,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let (layout, state) = (all.source.layout, &self.debugger.buffers);
        let (selected, width) = (state.selected(layout), layout.folded());
        let number = |row: u64, column: u64| (row * width + column) * layout.channels;
        let pixel = selected / layout.channels;
        let rows = around(
            pixel / width,
            layout.rows(),
            area.height.saturating_sub(1).max(1).into(),
        );
        let columns = around(pixel % width, width, (area.width / 2).max(1).into());
        let near = close.map(|window| {
            let (height, width) = (
                (rows.end - rows.start) as usize,
                (columns.end - columns.start) as usize,
            );
            let cell = |row, column| {
                window.tally(
                    number(rows.start + row as u64, columns.start + column as u64),
                    layout.channels,
                )
            };
            Raster::from_fn(height, width, cell)
        });
        let (first, cell, place) = match close {
            Some(_) => (
                (rows.start, columns.start),
                (1, 1),
                (
                    (pixel / width - rows.start) as usize,
                    (pixel % width - columns.start) as usize,
                ),
            ),
            None => ((0, 0), all.cell, all.place(selected)),
        };
        let map = Map {
            raster: near.as_ref().unwrap_or(&all.picture),
            total: &all.total,
            paint: match state.form(&all.source) {
                Form::Image => Paint::Image {
                    channels: layout.channels,
                    is_real: layout.element.is_real(),
                    aspect: cell.1 as f64 / cell.0 as f64,
                },
                _ => Paint::Heat,
            },
            has_colours: self.has_colours(),
            selected: place,
            nothing: " ",
            target: &|row, column| {
                Target::Number(number(
                    first.0 + row as u64 * cell.0,
                    first.1 + column as u64 * cell.1,
                ))
            },
        };
        map.draw_with_scale(area, canvas)
    }
}

fn form_name(form: Form) -> &'static str {
    match form {
        Form::Numbers => "numbers",
        Form::Heat => "heat map",
        Form::Plot => "plot",
        Form::Image => "image",
    }
}

fn total_notes(Overview { source, total, .. }: &Overview) -> Vec<Note> {
    let mut pieces = numbers::summary(total);
    if source.stage == Stage::Difference {
        let changed = total.finite - total.zeros + total.nans + total.infinities;
        let text = format!(
            "{} of {} changed  ",
            grouped(changed.into()),
            grouped(source.layout.count.into())
        );
        pieces.insert(0, (text, Role::Strong));
    }
    let unwritten = &source.buffer().contents.unwritten[source.stage.when() as usize];
    let is_cut = unwritten.len() >= Contents::MOST_RANGES;
    let caveat = is_cut.then(|| {
        note(
            60,
            "▲ Only the first gaps of unwritten elements are marked.",
            Role::Warning,
        )
    });
    std::iter::once(Note::new(70, pieces))
        .chain(caveat)
        .collect()
}
