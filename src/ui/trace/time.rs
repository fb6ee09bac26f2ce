//! The Time view: one block, a line at a time.

use std::collections::BTreeSet;

use ratatui::layout::Rect;

use super::arrays::{self, EMPTY, OWN, Use};
use super::data::MOST_PAINTED;
use super::map::Focus;
use super::sheet::{Picture, Sheet, note, put};
use super::words;
use crate::app::layout::split_rows;
use crate::app::trace::{BlockAnalysis, Command, LoggedAccess, Moment, Target, buffer_of};
use crate::emulator::trace::SharedArray;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::text::counted;

/// A history with fewer rows than this says nothing that the array does not.
const LEAST_HISTORY: usize = 3;
/// How far back the last use of each buffer is looked for.
const RECALLED: usize = 64;

fn active(moment: &Moment) -> u32 {
    moment.lanes.iter().map(|it| it.count_ones()).sum()
}

impl<'a> Picture<'a> {
    pub fn time(self, analysis: &'a BlockAnalysis) -> Sheet<'a> {
        let now = self.subject.moment;
        let Some(moment) = analysis.moments.get(now) else {
            return self.only_notes(vec![note(90, "This block took no step.", Role::Text)]);
        };
        let (count, all) = (active(moment), self.subject.threads());
        let own: Vec<_> = analysis
            .of_thread(self.subject.thread, None)
            .filter(|it| it.moment == now)
            .collect();
        let name = format!("{OWN} {} ", words::thread(self.launch, self.subject.id()));
        let mut notes = vec![match moment.is_barrier {
            true => note(
                90,
                format!("┃ Barrier: {count} of {all} threads wait here, then go on together."),
                Role::Accent,
            ),
            false => note(
                90,
                format!("{count} of {all} threads take this step"),
                Role::Text,
            ),
        }];
        let takes_part = moment.lanes[self.subject.warp() as usize] >> self.subject.lane() & 1 == 1;
        notes.push(match takes_part {
            true => self.accesses_note(if own.is_empty() { 45 } else { 92 }, name, &own),
            false => note(75, format!("{name}sits it out"), Role::Muted),
        });
        let has_shared = !self.launch.shared.is_empty();
        if has_shared {
            notes.extend(arrays::legend());
        }
        let keys = [
            (Command::Right, "a step"),
            (Command::Down, "a barrier"),
            (Command::Play, "play"),
        ];
        notes.extend(self.advice(if now == 0 { 85 } else { 30 }, &keys));
        let globals = move |area: Rect, canvas: &mut Canvas| match area.height {
            ..6 if has_shared => 0,
            _ => self.draw_recent_globals(analysis, area, canvas),
        };
        let picture = move |area: Rect, canvas: &mut Canvas| {
            let rest = self.draw_track(analysis, area, canvas);
            let used = match has_shared {
                true => self.draw_shared(analysis, rest, canvas),
                false => globals(rest, canvas),
            };
            rest.y - area.y + used
        };
        Sheet {
            title: self.line_title(moment.line),
            picture: Box::new(picture),
            notes,
            extras: if has_shared {
                vec![Box::new(globals)]
            } else {
                Vec::new()
            },
        }
    }

    /// The block's whole life on one row, with its barriers. Gives the rows left.
    fn draw_track(self, analysis: &BlockAnalysis, area: Rect, canvas: &mut Canvas) -> Rect {
        let (now, count) = (self.subject.moment, analysis.moments.len());
        let label = format!("step {:>1$}/{count} ", now + 1, count.to_string().len());
        let left = canvas.text(area.x, area.y, &label, canvas.style(Role::Text));
        let room = usize::from(area.right().saturating_sub(left));
        let cells = if room >= count {
            (room / count).min(3) * count
        } else {
            room
        };
        for (cell, x) in (0..cells).zip(left..) {
            let first = (cell * count).div_ceil(cells);
            let own = first..((cell + 1) * count).div_ceil(cells).min(count);
            let is_past = own.start <= now;
            let (glyph, role) = match (
                analysis.moments[own.clone()].iter().any(|it| it.is_barrier),
                is_past,
            ) {
                _ if own.contains(&now) => ("●", Role::Strong),
                (true, true) => ("┃", Role::Accent),
                (true, false) => ("│", Role::Muted),
                (false, true) => ("━", Role::Accent),
                (false, false) => ("─", Role::Muted),
            };
            canvas.text(x, area.y, glyph, canvas.style(role));
            self.on_click(Rect::new(x, area.y, 1, 1), Target::Moment(first), canvas);
        }
        split_rows(area, 1 + u16::from(area.height > 20)).1
    }

    fn draw_shared(self, analysis: &BlockAnalysis, area: Rect, canvas: &mut Canvas) -> u16 {
        let now = self.subject.moment;
        // A barrier shows what it waits for: the last thing that was done before it.
        let is_busy = |moment: &usize| !analysis.moments[*moment].accesses.is_empty();
        let round = (0..=now)
            .rev()
            .take_while(|it| analysis.moments[*it].round == analysis.moments[now].round);
        let shown = round
            .take(RECALLED)
            .find(is_busy)
            .filter(|_| analysis.moments[now].is_barrier);
        let requests: Vec<_> = analysis
            .during(shown.unwrap_or(now))
            .take(MOST_PAINTED * 4)
            .collect();
        let flat = self
            .launch
            .shared
            .iter()
            .filter(|it| it.dimensions.len() < 2);
        let history = flat
            .max_by_key(|it| it.bytes)
            .map_or(0, |array| self.draw_history(analysis, array, area, canvas));
        let rest = split_rows(
            area,
            history + u16::from(history > 0 && area.height > history + 5),
        )
        .1;
        match rest.height {
            ..2 => history,
            _ => rest.y - area.y + self.draw_arrays(analysis, now, &requests, rest, canvas),
        }
    }

    /// A row for each step that writes to an array, so that a reduction draws its own tree.
    fn draw_history(
        self,
        analysis: &BlockAnalysis,
        array: &SharedArray,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let inside = |request: &LoggedAccess| {
            let address =
                request.access.addresses[request.access.lanes.trailing_zeros() as usize % 32];
            self.launch.shared_array_at(address) == Some(array)
        };
        let all: BTreeSet<usize> = analysis
            .shared_writes()
            .filter(inside)
            .map(|it| it.moment)
            .collect();
        if all.len() < LEAST_HISTORY || arrays::length(array) < 2 || area.height < 3 {
            return 0;
        }
        let rows = usize::from(area.height - 1)
            .min(all.len())
            .min(usize::from(area.height * 2 / 3).max(9));
        let past = all.range(..=self.subject.moment).count();
        let columns = 1_usize << area.width.saturating_sub(12).max(1).ilog2();
        let each = arrays::length(array).div_ceil(columns);
        let scale = if each > 1 {
            format!(", {each} elements per cell")
        } else {
            String::new()
        };
        let body = put(
            &[
                (array.name.clone(), Role::Strong),
                (format!(" step by step{scale}"), Role::Muted),
            ],
            area,
            canvas,
        );
        for (&moment, row) in all
            .iter()
            .skip(past.saturating_sub(rows))
            .take(rows)
            .zip(body.rows())
        {
            let is_latest = all.range(..=self.subject.moment).next_back() == Some(&moment);
            let mut x = canvas.text(
                row.x,
                row.y,
                if is_latest { "▸" } else { " " },
                canvas.style(Role::Accent),
            );
            let uses = match moment <= self.subject.moment {
                true => arrays::uses(array, analysis.during(moment).take(MOST_PAINTED), None),
                false => vec![Use::None; arrays::length(array)],
            };
            for cell in uses.chunks(each) {
                let look = cell.iter().max().and_then(|it| it.look(canvas));
                let (glyph, style) = look.unwrap_or((EMPTY, canvas.style(Role::Border)));
                x = canvas.text(x, row.y, glyph, style);
            }
            if moment <= self.subject.moment {
                let (threads, role) = (
                    active(&analysis.moments[moment]),
                    if is_latest { Role::Strong } else { Role::Muted },
                );
                canvas.text(
                    x + 1,
                    row.y,
                    &counted(threads.into(), "thread"),
                    canvas.style(role),
                );
            }
            self.on_click(row, Target::Moment(moment), canvas);
        }
        1 + rows as u16
    }

    /// Where in each buffer the block was last at work, which is where its tiles came from.
    fn draw_recent_globals(self, analysis: &BlockAnalysis, area: Rect, canvas: &mut Canvas) -> u16 {
        let (mut seen, mut requests) = (BTreeSet::new(), Vec::new());
        for moment in (0..=self.subject.moment).rev().take(RECALLED) {
            let is_new = |it: &LoggedAccess| {
                buffer_of(it.access.place).is_some_and(|it| !seen.contains(&it))
            };
            let new: Vec<_> = analysis
                .during(moment)
                .filter(is_new)
                .take(MOST_PAINTED)
                .collect();
            seen.extend(new.iter().filter_map(|it| buffer_of(it.access.place)));
            requests.extend(new);
        }
        let focus = Focus {
            only: Some(&requests),
            own: &requests,
            selected: None,
        };
        self.draw_maps(&self.every_buffer(), focus, area, canvas)
    }
}
