//! Operators that rewrite text where it stands: case, shifts, joins, filling, wrapping, comments.

use std::ops::Range;

use super::command::{Case, Spacing};
use super::key::{self, Key};
use super::state::Region;
use super::{Engine, Extent, Outcome, Place, Way, line};

/// The width that `gq` wraps to, where `textwidth` is not set.
const DEFAULT_TEXT_WIDTH: usize = 79;

fn recase(character: char, case: Case) -> char {
    fn only(mut forms: impl ExactSizeIterator<Item = char>) -> Option<char> {
        forms.next().filter(|_| forms.len() == 0)
    }
    let rotate = |first: u8| Some(((character as u8 - first + 13) % 26 + first) as char);
    let changed = match (case, character) {
        (Case::Rot13, 'a'..='z') => rotate(b'a'),
        (Case::Rot13, 'A'..='Z') => rotate(b'A'),
        (Case::Upper | Case::Toggle, _) if character.is_lowercase() => {
            only(character.to_uppercase())
        }
        (Case::Lower | Case::Toggle, _) => only(character.to_lowercase()),
        _ => None,
    };
    changed.unwrap_or(character)
}

impl Engine<'_> {
    /// The bytes of one line that are in a region.
    pub(super) fn bytes_in(&self, region: &Region, number: usize) -> Range<usize> {
        let text = self.line(number);
        match region.extent {
            Extent::Lines => 0..text.len(),
            Extent::Characters => {
                let (start, end) = (self.within(region.start), self.end_after(region));
                let start = if number == start.line { start.byte } else { 0 };
                start..if number == end.line {
                    end.byte.max(start)
                } else {
                    text.len()
                }
            }
            Extent::Block => {
                let block = &region.cells;
                let inside = line::layout(&text, self.tab())
                    .filter(|(_, cells)| block.start <= cells.start && cells.end <= block.end);
                let bytes = inside.map(|(bytes, _)| bytes);
                bytes
                    .reduce(|all, next| all.start..next.end)
                    .unwrap_or(0..0)
            }
        }
    }

    fn rewrite(&mut self, region: &Region, new: impl Fn(&str) -> String) {
        self.keep_for_undo(region.lines());
        for number in region.lines() {
            let (text, bytes) = (self.line(number), self.bytes_in(region, number));
            let new = new(&text[bytes.clone()]);
            if new != text[bytes.clone()] {
                self.splice_line(number, bytes, &new);
            }
        }
        let end = self.bytes_in(region, region.end.line).end;
        let end = Place::new(
            region.end.line,
            line::previous(&self.line(region.end.line), end),
        );
        match region.extent {
            Extent::Lines => self.mark_change(Place::new(region.start.line, 0), end),
            _ => self.mark_change(region.start, end),
        }
    }

    pub(super) fn change_case(&mut self, region: &Region, case: Case) {
        self.rewrite(region, |text| {
            text.chars().map(|it| recase(it, case)).collect()
        });
    }

    /// `r` on a selection.
    pub(super) fn fill(&mut self, region: &Region, with: Key) {
        if self.is_empty() {
            return;
        }
        if region.extent == Extent::Block {
            self.keep_for_undo(region.lines());
            return self.fill_block(
                region,
                if with == key::CTRL_J {
                    key::ENTER
                } else {
                    with
                },
            );
        }
        let with = if with == key::CTRL_J { '\0' } else { with };
        self.rewrite(region, |text| line::layout(text, 1).map(|_| with).collect());
        if region.extent == Extent::Lines {
            self.cursor.byte = 0;
        }
    }

    pub(super) fn set_indent(&mut self, number: usize, cells: usize) {
        let (text, blanks) = (self.line(number), self.vim.options.blanks(0, cells));
        if text[..line::margin(&text)] != blanks {
            self.splice_line(number, 0..line::margin(&text), &blanks);
        }
    }

    pub(super) fn shift(&mut self, region: &Region, way: Way, count: usize) -> Outcome {
        let cells = count * self.vim.options.shift_width;
        self.afford(count, self.vim.options.shift_width * region.lines().len())?;
        self.keep_for_undo(region.lines());
        for number in region.lines() {
            let (text, indent) = (self.line(number), self.indent(number));
            // Smart indentation keeps the preprocessor's lines at the margin.
            let stays = text.is_empty() || self.vim.options.smart_indent && text.starts_with('#');
            match (region.extent, way) {
                (Extent::Block, _) => self.shift_block(number, region, way, cells),
                _ if stays => {}
                (_, Way::Forward) => self.set_indent(number, indent + cells),
                (_, Way::Backward) => self.set_indent(number, indent.saturating_sub(cells)),
            }
        }
        if region.extent != Extent::Block {
            self.go_to_goal();
        }
        let last = region.end.line;
        self.mark_change(region.start, Place::new(last, line::last(&self.line(last))));
        Ok(())
    }

    /// Joins lines, from the cursor's on.
    pub(super) fn join(&mut self, count: usize, spacing: Spacing) {
        let first = self.cursor.line;
        self.keep_for_undo(first..first + count);
        let start = self.end_of(first);
        let mut ending = self.own_line().chars().next_back();
        let mut seam = Place::new(first, 0);
        let mut in_comment = self.ends_in_comment(&self.own_line());
        for _ in 1..count {
            let next = self.line(first + 1);
            let leader = self.leader_at(&next, line::margin(&next));
            // A comment that goes on in the next line needs no second sign.
            let dropped = match (leader.filter(|it| in_comment && *it != "*/"), spacing) {
                (Some(_), Spacing::OneSpace) => self.leader(&next).len(),
                (Some(sign), Spacing::AsItIs) => line::margin(&next) + sign.len(),
                (None, Spacing::OneSpace) => line::margin(&next),
                (None, Spacing::AsItIs) => 0,
            };
            let rest = &next[dropped..];
            in_comment = self.ends_in_comment(rest);
            seam = self.end_of(first);
            let spaced = spacing == Spacing::OneSpace
                && !(rest.is_empty() || rest.starts_with(')') || seam.byte == 0)
                && !ending.is_some_and(line::is_blank);
            let end = self.splice(
                seam..Place::new(first + 1, dropped),
                if spaced { " " } else { "" },
            );
            self.join_marks(end, dropped);
            ending = rest.chars().next_back();
        }
        self.mark_change(start, self.end_of(first));
        self.cursor = seam;
        self.forget_goal();
    }

    /// What a line starts with that each line of its paragraph does: indentation and a comment's sign.
    fn leader<'t>(&self, text: &'t str) -> &'t str {
        let margin = line::margin(text);
        let end = margin + self.leader_at(text, margin).map_or(0, str::len);
        &text[..end + line::margin(&text[end..])]
    }

    fn leader_at(&self, text: &str, byte: usize) -> Option<&'static str> {
        self.vim.options.leaders().iter().find_map(|leader| {
            let (sign, is_first) = (leader.trim_end(), byte <= line::margin(text));
            let after = text[byte..]
                .strip_prefix(sign)
                .filter(|_| sign != "*" || is_first)?;
            (sign == *leader || after.chars().next().is_none_or(line::is_blank)).then_some(sign)
        })
    }

    fn ends_in_comment(&self, text: &str) -> bool {
        let last = text
            .char_indices()
            .rev()
            .find_map(|(byte, _)| self.leader_at(text, byte));
        last.is_some_and(|sign| sign != "*/")
    }

    /// `gq`, or with a cursor to keep, `gw`.
    pub(super) fn format(&mut self, lines: Range<usize>, kept: Option<Place>) {
        let width = Some(self.vim.options.text_width).filter(|&it| it > 0);
        let width = width.unwrap_or(DEFAULT_TEXT_WIDTH);
        let old = self.lines(lines.clone());
        let is_gap = |text: &str| self.leader(text).len() == text.len();
        let continues = |a: &String, b: &String| {
            !is_gap(a) && !is_gap(b) && self.leader(a).trim() == self.leader(b).trim()
        };
        let mut new = Vec::new();
        for paragraph in old.chunk_by(continues) {
            let leader = self.leader(&paragraph[0]);
            let mut row = leader.to_owned();
            for text in paragraph {
                let mut gap = if row.ends_with(line::BLANKS) { "" } else { " " };
                for piece in text[self.leader(text).len()..].split_inclusive(line::BLANKS) {
                    let wider = format!("{row}{gap}{}", piece.trim_end());
                    if row.len() == leader.len() {
                        gap = "";
                    } else if !line::is_white(piece) && line::width(&wider, self.tab()) > width {
                        new.push(
                            std::mem::replace(&mut row, leader.into())
                                .trim_end()
                                .to_owned(),
                        );
                        gap = "";
                    }
                    row.extend([std::mem::take(&mut gap), piece]);
                }
            }
            new.push(row);
        }
        self.replace_lines(lines.clone(), &new);
        self.cursor.line = lines.start + new.len() - 1;
        self.go_to_text();
        self.cursor = kept.unwrap_or(self.cursor);
    }

    /// `gc`: comments lines out, or back in if all of them are out.
    pub(super) fn toggle_comment(&mut self, lines: Range<usize>) {
        let (open, close) = self.vim.options.comment.unwrap_or(("#", ""));
        let old = self.lines(lines.clone());
        let code = || old.iter().filter(|it| !line::is_white(it));
        let is_out = code().all(|it| it.trim().starts_with(open) && it.trim().ends_with(close));
        let margins = code().map(|it| &it[..line::margin(it)]);
        let margin = margins.min_by_key(|it| it.len()).unwrap_or_default();
        let toggle = |text: &String| {
            if !is_out {
                let code = text.get(margin.len()..).filter(|it| !line::is_white(it));
                let parts = [open, code.unwrap_or_default(), close].into_iter();
                return margin.to_owned()
                    + &parts
                        .filter(|it| !it.is_empty())
                        .collect::<Vec<_>>()
                        .join(" ");
            }
            let (margin, code) = text.split_at(line::margin(text));
            let code = code.strip_prefix(open).unwrap_or(code);
            let code = code.strip_prefix(' ').unwrap_or(code);
            let inner = code
                .trim_end()
                .strip_suffix(close)
                .filter(|_| !close.is_empty());
            match inner.map_or(code, str::trim_end) {
                "" => String::new(),
                code => format!("{margin}{code}"),
            }
        };
        self.replace_lines(lines, &old.iter().map(toggle).collect::<Vec<_>>());
    }
}
