//! The Data view: each buffer, coloured by who touched it.

use ratatui::layout::Rect;

use super::legend::{MULTIPLE, OWN, UNTOUCHED};
use super::map::Focus;
use super::sheet::{Picture, Sheet, note, put};
use super::words;
use crate::app::trace::{LoggedAccess, Paint, Target, Zoom, buffer_of};
use crate::emulator::trace::{Buffer, ElementState, Operation, Touch};
use crate::geometry::WARP_SIZE;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::lattice::{CellSize, Lattice, Tile};
use crate::ui::notes::Note;
use crate::ui::text::{counted, grouped};

/// No more of a block's requests are painted, so that a frame stays quick.
pub(super) const MOST_PAINTED: usize = 1024;
const MOST_LISTED: usize = 4;

impl<'a> Picture<'a> {
    pub fn data(self) -> Sheet<'a> {
        let analysis = self.subject.analysis();
        let in_buffer = |it: &LoggedAccess| buffer_of(it.access.place).is_some();
        let own = analysis
            .iter()
            .flat_map(|it| it.of_thread(self.subject.thread, self.line));
        let own: Vec<_> = own.filter(in_buffer).collect();
        let only = analysis
            .filter(|_| self.line.is_some())
            .map(|it| it.all(self.line).filter(in_buffer));
        let only: Option<Vec<_>> = only.map(|all| all.take(MOST_PAINTED + 1).collect());
        let notes = match self.subject.selected_buffer() {
            Some(buffer) => self.data_notes(buffer, &own, only.as_deref()),
            None => vec![note(90, "This launch touched no buffer.", Role::Text)],
        };
        let picture = move |area, canvas: &mut Canvas| {
            let focus = Focus {
                only: only.as_deref(),
                own: &own[..own.len().min(MOST_PAINTED * 8)],
                selected: Some((self.subject.buffer, self.subject.element)),
            };
            match (self.scene.zoom, self.subject.selected_buffer()) {
                (Zoom::Close, Some(buffer)) => self.draw_close(buffer, focus, area, canvas),
                _ => self.draw_maps(&self.every_buffer(), focus, area, canvas),
            }
        };
        Sheet {
            title: self.scope(),
            picture: Box::new(picture),
            notes,
            extras: Vec::new(),
        }
    }

    pub fn every_buffer(self) -> Vec<usize> {
        (0..self.launch.buffers.len()).collect()
    }

    /// The elements around the selected one, each with the number of its block, warp or thread.
    fn draw_close(self, buffer: &Buffer, focus: Focus, area: Rect, canvas: &mut Canvas) -> u16 {
        let (index, selected) = (self.subject.buffer, self.subject.element);
        let given = self.subject.width(index);
        let width = given
            .unwrap_or(WARP_SIZE.into())
            .min(buffer.elements().max(1));
        let paint = match focus.only {
            Some(_) => self.paint_in_block(),
            None => self.scene.paint,
        };
        // A bare number would be read as the element's value.
        let initial = &paint.to_string()[..1];
        let each = u64::from(self.subject.threads());
        let number = |thread: u64| match paint {
            Paint::Block => thread / each,
            Paint::Warp => thread % each / u64::from(WARP_SIZE),
            Paint::Thread => thread % each,
        };
        let digits = number((self.launch.shape.threads() - 1) as u64)
            .to_string()
            .len() as u16;
        let rows = buffer.elements().div_ceil(width);
        let lattice = Lattice {
            extent: [width, rows, 1],
            focus: [selected % width, selected / width, 0],
            row_label: &|row| match given {
                _ if rows == 1 => buffer.name.clone(),
                Some(_) => row.to_string(),
                None => (row * width).to_string(),
            },
            numbers_columns: true,
        };
        let mut title = self.buffer_title(index, true);
        title.push((format!("  {initial}0 means {paint} 0"), Role::Muted));
        let body = put(&title, area, canvas);
        let size = match self.audience.large_cells && body.height >= 9 {
            true => CellSize::framed(digits + 4),
            false => CellSize::Label(digits + 2),
        };
        let viewport = lattice.fit(body.as_size(), &[size], 1);
        let marks = self.marks(index, focus, |element| element);
        lattice.draw(&viewport, body, canvas, |[column, row, _], cell, canvas| {
            let element = row * width + column;
            if element < buffer.elements() {
                let (glyph, style, thread) = self.look(buffer, element, &marks, &element, canvas);
                let who = thread.map(|it| format!("{initial}{}", number(it)));
                let label = format!("{glyph}{}", who.unwrap_or_default());
                let (caption, is_selected) = (element.to_string(), element == selected);
                Tile {
                    glyph,
                    label,
                    caption,
                    style,
                    is_selected,
                }
                .draw(size, cell, canvas);
                self.on_click(cell, Target::Element(index, element), canvas);
            }
        });
        // The notes count these, beside their marks.
        self.drawn.forget(&[MULTIPLE, UNTOUCHED]);
        1 + viewport.height()
    }

    fn data_notes(
        self,
        buffer: &Buffer,
        own: &[LoggedAccess],
        only: Option<&[LoggedAccess]>,
    ) -> Vec<Note> {
        let mut notes = self.element_notes(buffer);
        let name = format!("{OWN} {} ", words::thread(self.launch, self.subject.id()));
        if self.subject.analysis().is_some() {
            notes.push(self.accesses_note(85, name, own));
        }
        let is_in_sight = |it: &&Buffer| {
            self.scene.zoom == Zoom::Whole || it.address == buffer.address || it.stray_count > 0
        };
        let in_sight = self.launch.buffers.iter().filter(is_in_sight);
        notes.extend(in_sight.flat_map(|it| self.flaws(it, true)));
        if only.is_some_and(|it| it.len() > MOST_PAINTED) {
            let text = format!("▲ Only the line's first {MOST_PAINTED} requests are drawn.");
            notes.push(note(94, text, Role::Warning));
        }
        if self.launch.more_buffers {
            notes.push(note(
                94,
                "▲ It touched more buffers than are listed.",
                Role::Warning,
            ));
        }
        notes
    }

    /// What the selected thread read and wrote in these requests, the first few of each.
    pub fn accesses_note(self, rank: u8, name: String, requests: &[LoggedAccess]) -> Note {
        let mut pieces = vec![(name, Role::Strong)];
        for operation in [Operation::Load, Operation::Store, Operation::Atomic] {
            let all = requests
                .iter()
                .filter(|it| it.access.operation == operation);
            let count = all.clone().count();
            let listed = if count > MOST_LISTED { 2 } else { count };
            for (number, request) in all.take(listed).enumerate() {
                let verb = if number == 0 {
                    words::verb(operation)
                } else {
                    "and"
                };
                if let [_, .., (before, _)] = &mut pieces[..]
                    && number == 0
                {
                    before.insert(before.len() - 1, ',');
                }
                let value = words::value(self.launch, request.access, self.subject.lane());
                let role = if request.access.refused {
                    Role::Error
                } else {
                    Role::Text
                };
                pieces.push((format!("{verb} {value} "), role));
            }
            if count > listed {
                pieces.push((format!("and {} more ", count - listed), Role::Muted));
            }
        }
        if requests.is_empty() {
            pieces.push(("used no memory here".to_owned(), Role::Muted));
        }
        Note::new(rank, pieces)
    }

    fn element_notes(self, buffer: &Buffer) -> Vec<Note> {
        let element = self.subject.element;
        let place = self
            .subject
            .width(self.subject.buffer)
            .map(|it| format!("row {}, column {} ", element / it, element % it));
        let who = |verb: &str, touch: Touch| {
            let others = if touch.several { " and others" } else { "" };
            let name = words::thread(self.launch, self.launch.thread(touch.thread));
            (format!("{verb} by {name}{others} "), Role::Text)
        };
        let mut pieces = vec![(
            format!("▣ {} ", buffer.label(element.cast_signed())),
            Role::Strong,
        )];
        pieces.extend(place.map(|it| (it, Role::Muted)));
        match (buffer.writers.at(element), buffer.readers.at(element)) {
            (Some(writer), Some(reader)) if writer == reader => {
                pieces.push(who("read and written", writer))
            }
            (Some(writer), Some(reader)) => {
                pieces.extend([who("written", writer), who("and read", reader)])
            }
            (Some(writer), None) => pieces.push(who("written", writer)),
            (None, reader) => pieces.extend(reader.map(|it| who("read", it))),
        }
        pieces.extend(match buffer.state(element) {
            ElementState::Untouched => Some(("no thread touched it".to_owned(), Role::Warning)),
            ElementState::Unknown => Some(("is past what was kept".to_owned(), Role::Warning)),
            _ => None,
        });
        // Above a finding, which may be long, and is in Problems too.
        [Note::new(93, pieces)]
            .into_iter()
            .chain(self.other_threads_note(buffer))
            .collect()
    }

    /// The threads of this block that touched the selected element, if several did.
    fn other_threads_note(self, buffer: &Buffer) -> Option<Note> {
        let element = self.subject.element;
        [&buffer.writers, &buffer.readers]
            .iter()
            .filter_map(|it| it.at(element))
            .find(|it| it.several)?;
        let address = buffer.address + element * u64::from(buffer.element.bytes);
        let mut touched = vec![false; self.subject.threads() as usize];
        for request in self
            .subject
            .analysis()?
            .all(None)
            .filter(|it| buffer_of(it.access.place) == Some(self.subject.buffer))
        {
            let (addresses, size) = (&request.access.addresses, request.access.size.into());
            let hits = request
                .threads()
                .filter(|(_, lane)| address.wrapping_sub(addresses[*lane]) < size);
            hits.for_each(|(thread, _)| touched[thread as usize] = true);
        }
        let block = self.launch.shape.block;
        let threads = (0..block.count()).filter(|it| touched[*it as usize]);
        let count = threads.clone().count();
        let names = threads
            .take(MOST_LISTED * 2)
            .map(|it| format!("{} ", block.at(it).label(block.rank())));
        let names = names.chain((count > MOST_LISTED * 2).then(|| "…".to_owned()));
        let start = format!("  by {} of this block: ", counted(count as u128, "thread"));
        (count > 1).then(|| {
            Note::new(
                65,
                [start].into_iter().chain(names).map(|it| (it, Role::Muted)),
            )
        })
    }

    pub fn flaws(self, buffer: &Buffer, counts_untouched: bool) -> Vec<Note> {
        let (name, totals) = (&buffer.name, buffer.totals);
        let some = |count: u64, glyph: &str, what: &str| {
            (count > 0).then(|| {
                note(
                    87,
                    format!(
                        "{glyph} {name}: {} {what}",
                        counted(count.into(), "element")
                    ),
                    Role::Warning,
                )
            })
        };
        let stray = buffer.strays.first().map(|it| {
            let who = words::thread(self.launch, self.launch.thread(it.thread));
            let text = format!(
                "✗ {name}: {} out of range, first {} by {who}",
                grouped(buffer.stray_count.into()),
                buffer.label(it.element)
            );
            note(91, text, Role::Error)
        });
        let known = grouped(buffer.readers.known.min(buffer.writers.known).into());
        let cut = format!("? {name}: the memory cap kept only its first {known} elements");
        let notes = [
            stray,
            some(
                totals.multiply_written,
                MULTIPLE,
                "written by several threads",
            ),
            some(totals.untouched, UNTOUCHED, "untouched").filter(|_| counts_untouched),
            buffer.is_cut_short().then(|| note(94, cut, Role::Warning)),
        ];
        notes.into_iter().flatten().collect()
    }
}
