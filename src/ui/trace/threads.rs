//! The Threads view: who ran a line, how often, and who sat it out.

use ratatui::layout::{Rect, Size};

use super::legend::legend;
use super::sheet::{Picture, Sheet, note, put};
use super::words::each;
use crate::app::layout::split_columns;
use crate::app::trace::{BlockAnalysis, Command, Part};
use crate::emulator::trace::Topic;
use crate::geometry::WARP_SIZE;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::lattice::{CellSize, Lattice, Tile};
use crate::ui::notes::Note;
use crate::ui::text::{counted, grouped};

const RAN: &str = "■";
const MASKED: &str = "○";
const LEFT: &str = "×";
const SKIPPED: &str = "·";
const TIMES: [&str; 10] = [SKIPPED, "1", "2", "3", "4", "5", "6", "7", "8", "9"];
/// A warp's lanes in four groups of eight.
pub(super) const LANES_WIDTH: u16 = 35;

/// Where a lane stands in a row of single glyphs.
pub(super) fn lane_x(left: u16, lane: usize) -> u16 {
    left + (lane + lane / 8) as u16
}

fn runs(part: &Part) -> Option<u32> {
    match part {
        Part::Ran(times) => Some(*times),
        _ => None,
    }
}

/// Counts are shown where they tell threads apart.
fn is_uneven<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> bool {
    parts.clone().filter_map(runs).min() != parts.filter_map(runs).max()
}

fn tile(part: Part, warp: u32, shows_counts: bool, canvas: &Canvas) -> Tile {
    let (glyph, style) = match part {
        Part::Ran(times) if shows_counts => (
            *TIMES.get(times as usize).unwrap_or(&"+"),
            canvas.theme.series(warp.into()),
        ),
        Part::Ran(_) => (RAN, canvas.theme.series(warp.into())),
        Part::MaskedOff => (MASKED, canvas.style(Role::Warning)),
        Part::Left => (LEFT, canvas.style(Role::Muted)),
        Part::Skipped => (SKIPPED, canvas.style(Role::Muted)),
    };
    let label = match part {
        Part::Ran(times @ ..100) if shows_counts => times.to_string(),
        Part::Ran(_) if !shows_counts => "██".to_owned(),
        _ => glyph.to_owned(),
    };
    Tile {
        glyph,
        label,
        style,
        ..Tile::default()
    }
}

impl<'a> Picture<'a> {
    pub fn threads(self, analysis: &'a BlockAnalysis) -> Sheet<'a> {
        let by_line = Box::new(move |area, canvas: &mut Canvas| {
            self.draw_warp_by_line(analysis, area, canvas)
        });
        let Some(line) = self.line else {
            let key = [
                (RAN, "ran"),
                (MASKED, "masked off"),
                (LEFT, "had left"),
                (SKIPPED, "warp skipped it"),
            ];
            let mut notes = vec![
                legend(70, key),
                self.selected_thread_note(80),
                note(
                    50,
                    "A digit counts runs, + is over 9, and ▲ marks a warp that diverged.",
                    Role::Muted,
                ),
            ];
            notes.extend(self.advice(60, &[(Command::NextLine, "shows every warp at one line")]));
            return Sheet {
                title: self.scope(),
                picture: by_line,
                notes,
                extras: Vec::new(),
            };
        };
        let warps = 0..self.launch.shape.warps_per_block() as u32;
        let parts: Vec<_> = warps
            .map(|warp| analysis.parts(line, warp, self.subject.threads()))
            .collect();
        Sheet {
            title: self.scope(),
            notes: self.thread_notes(analysis, line, &parts.concat()),
            picture: Box::new(move |area, canvas| {
                self.draw_warps(analysis, line, &parts, area, canvas)
            }),
            extras: vec![by_line],
        }
    }

    fn draw_warps(
        self,
        analysis: &BlockAnalysis,
        line: usize,
        parts: &[Vec<Part>],
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let word = if area.width >= 52 { "warp " } else { "w" };
        let lattice = Lattice {
            extent: [WARP_SIZE.into(), parts.len() as u64, 1],
            focus: [self.subject.lane() as u64, self.subject.warp().into(), 0],
            row_label: &|warp| format!("{word}{warp}"),
            numbers_columns: true,
        };
        let room = Size::new(area.width.saturating_sub(4), area.height);
        let viewport = lattice.fit(room, self.lane_sizes(area), 1);
        let shows_counts = is_uneven(parts.iter().flatten());
        lattice.draw(&viewport, area, canvas, |[lane, warp, _], cell, canvas| {
            let (own, warp) = (&parts[warp as usize], warp as u32);
            if let Some(&part) = own.get(lane as usize) {
                let thread = warp * WARP_SIZE + lane as u32;
                let is_selected = thread == self.subject.thread;
                Tile {
                    is_selected,
                    ..tile(part, warp, shows_counts, canvas)
                }
                .draw(viewport.size, cell, canvas);
                self.on_click(cell, self.thread_target(thread), canvas);
            }
            if lane + 1 == viewport.columns.end && analysis.diverged(line, warp) {
                let word = if area.right() >= cell.right() + 13 {
                    " diverged"
                } else {
                    ""
                };
                canvas.text(
                    cell.right() + 3,
                    cell.y,
                    &format!("▲{word}"),
                    canvas.style(Role::Warning),
                );
            }
        });
        viewport.height()
    }

    /// The sizes of cell at which a warp's 32 lanes fit on a row, largest first.
    pub fn lane_sizes(self, area: Rect) -> &'static [CellSize] {
        match area.width {
            120.. => &[CellSize::Label(2)],
            88.. => &[CellSize::SpacedGlyph],
            76.. if self.audience.large_cells => &[CellSize::SpacedGlyph],
            _ => &[CellSize::Glyph],
        }
    }

    fn draw_warp_by_line(self, analysis: &BlockAnalysis, area: Rect, canvas: &mut Canvas) -> u16 {
        let warp = self.subject.warp();
        let heading = [
            (format!("Warp {warp}"), Role::Strong),
            (", line by line".to_owned(), Role::Muted),
        ];
        self.draw_lines(
            &heading,
            LANES_WIDTH + 7,
            area,
            canvas,
            |line, row, canvas| {
                let parts = analysis.parts(line, warp, self.subject.threads());
                let shows_counts = is_uneven(parts.iter());
                for (lane, &part) in parts.iter().enumerate() {
                    let (tile, x) = (tile(part, warp, shows_counts, canvas), lane_x(row.x, lane));
                    canvas.text(x, row.y, tile.glyph, tile.style);
                    if lane == self.subject.lane() {
                        canvas.restyle(Rect::new(x, row.y, 1, 1), canvas.style(Role::Selection));
                    }
                }
                let sign = if analysis.diverged(line, warp) {
                    "▲"
                } else {
                    " "
                };
                let times = parts
                    .iter()
                    .find_map(runs)
                    .filter(|it| *it > 1 && !shows_counts);
                let times = times.map(|it| format!("{it}×")).unwrap_or_default();
                let rest = split_columns(row, LANES_WIDTH + 1).1;
                put(
                    &[(sign.to_owned(), Role::Warning), (times, Role::Muted)],
                    rest,
                    canvas,
                );
            },
        )
    }

    fn thread_notes(self, analysis: &BlockAnalysis, line: usize, parts: &[Part]) -> Vec<Note> {
        let count = |kind: Part| parts.iter().filter(|it| **it == kind).count();
        let ran = parts.iter().filter_map(runs);
        let (glyph, how_often) = match (ran.clone().min(), ran.clone().max()) {
            (Some(least), Some(most)) if least != most => {
                ("", format!("ran it {least} to {most} times"))
            }
            (Some(times @ 2..), _) => (RAN, format!("ran it {times} times")),
            _ => (RAN, "ran it".to_owned()),
        };
        let kinds = [
            (glyph, ran.count(), how_often.as_str()),
            (MASKED, count(Part::MaskedOff), "masked off"),
            (LEFT, count(Part::Left), "had left"),
            (SKIPPED, count(Part::Skipped), "skipped it"),
        ];
        let kinds = kinds.into_iter().filter(|(_, count, _)| *count > 0);
        let own = match parts[self.subject.thread as usize] {
            Part::Ran(times) => format!("It ran the line {}.", counted(times.into(), "time")),
            Part::MaskedOff => "It waited while others of its warp ran the line.".to_owned(),
            Part::Left => "It had returned before this line.".to_owned(),
            Part::Skipped => "Its whole warp skipped the line.".to_owned(),
        };
        let warps = 0..self.launch.shape.warps_per_block() as u32;
        let diverged = warps
            .clone()
            .filter(|warp| analysis.diverged(line, *warp))
            .count();
        let mut notes = vec![
            Note::new(
                90,
                kinds.map(|(glyph, count, what)| match glyph {
                    "" => (format!("{count} {what}  "), Role::Text),
                    _ => (format!("{glyph} {count} {what}  "), Role::Text),
                }),
            ),
            match diverged {
                0 => note(70, "✓ No warp of this block diverged.", Role::Success),
                _ => note(
                    70,
                    format!(
                        "▲ {diverged} of {} diverged.",
                        counted(warps.len() as u128, "warp")
                    ),
                    Role::Warning,
                ),
            },
            self.selected_thread_note(80),
            note(55, own, Role::Text),
        ];
        let all = &self.launch.lines[line];
        let (runs, lanes) = (
            grouped(all.executions.into()),
            each(all.active_lanes, all.executions),
        );
        notes.push(note(
            45,
            format!(
                "Whole launch: {runs} runs by a warp, with {lanes} of 32 lanes active on average."
            ),
            Role::Muted,
        ));
        notes.extend(self.cure(line, Topic::Divergence));

        notes
    }

    pub fn cure(self, line: usize, topic: Topic) -> Option<Note> {
        let notes = self.launch.lines[line].notes();
        let found = notes.into_iter().find(|it| it.topic == topic)?;
        Some(note(60, format!("› {}", found.cure), Role::Info))
    }
}
