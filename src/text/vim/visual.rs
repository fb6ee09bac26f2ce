//! The three Visual modes.

use std::ops::Range;

use super::state::{PastSelection, Region, Selected, Size};
use super::{Engine, Extent, Failed, LINE_END, Outcome, Place, ensure, line};

impl Engine<'_> {
    pub(super) fn set_anchor(&mut self, anchor: Place) {
        if let Some(selected) = &mut self.vim.selected {
            selected.anchor = anchor;
        }
    }

    pub(super) fn set_extent(&mut self, extent: Extent) {
        if let Some(selected) = &mut self.vim.selected {
            selected.extent = extent;
        }
    }

    pub(super) fn toggle_visual(&mut self, extent: Extent, count: Option<usize>) {
        match (self.vim.selected, count, self.vim.memory.size) {
            (Some(selected), ..) if selected.extent == extent => self.end_visual(),
            (Some(_), ..) => self.set_extent(extent),
            // A count selects so many times as much as the last operator took.
            (None, Some(count), Some(mut size)) => {
                if size.extent != Extent::Characters || size.lines > 1 {
                    size.lines *= count;
                }
                if size.extent == Extent::Block || size.lines == 1 {
                    size.cells = size.cells.saturating_mul(count);
                }
                self.select_size(size);
            }
            (None, count, _) => {
                let anchor = self.cursor;
                self.vim.selected = Some(Selected { extent, anchor });
                match (count.unwrap_or(1) - 1, extent) {
                    (0, _) => {}
                    (more, Extent::Lines) => self.go_to_line(anchor.line + more),
                    (more, _) => {
                        let text = self.own_line();
                        let step = |byte, _| line::next(&text, byte);
                        self.cursor.byte = (0..more.min(text.len())).fold(anchor.byte, step);
                        self.forget_goal();
                    }
                }
            }
        }
    }

    fn select_size(
        &mut self,
        Size {
            extent,
            lines,
            cells,
        }: Size,
    ) {
        let (anchor, from) = (self.cursor, self.cells(self.cursor).start);
        self.vim.selected = Some(Selected { extent, anchor });
        self.cursor.line = self.last_line().min(anchor.line + lines - 1);
        let goal = match extent {
            Extent::Characters if lines > 1 => cells,
            _ if cells == LINE_END => cells,
            Extent::Lines => self.local.goal,
            _ => from.saturating_add(cells) - 1,
        };
        self.aim(goal);
        self.go_to_cell(goal);
    }

    fn present_selection(&self) -> Option<PastSelection> {
        let Selected { extent, anchor } = self.vim.selected?;
        Some(PastSelection {
            extent,
            anchor,
            cursor: self.cursor,
            goal: self.local.goal,
        })
    }

    pub(super) fn end_visual(&mut self) {
        if let Some(selection) = self.present_selection() {
            self.local.selection = Some(selection);

            self.vim.selected = None;
        }
    }

    pub(super) fn reselect(&mut self) -> Outcome {
        let past = self.local.selection.ok_or(Failed)?;
        ensure(past.anchor.line <= self.last_line())?;
        self.end_visual();
        let (extent, anchor) = (past.extent, self.within(past.anchor));
        self.vim.selected = Some(Selected { extent, anchor });
        self.cursor = self.within(past.cursor);
        self.aim(past.goal);
        Ok(())
    }

    pub(super) fn other_end(&mut self) {
        if let Some(selected) = &mut self.vim.selected {
            std::mem::swap(&mut selected.anchor, &mut self.cursor);
            if selected.anchor != self.cursor || self.at(self.cursor) != Some('\t') {
                self.forget_goal();
            }
        }
    }

    pub(super) fn other_corner(&mut self) {
        let Some(Selected {
            extent: Extent::Block,
            anchor,
        }) = self.vim.selected
        else {
            return self.other_end();
        };
        let (cells, cursor) = (self.cells_between(anchor, self.cursor), self.cursor);
        let at =
            |line, cell| Place::new(line, line::byte_at_cell(&self.line(line), cell, self.tab()));
        let mut ends = [cells.start, cells.end - 1];
        if at(cursor.line, ends[1]) == cursor {
            ends.reverse();
        }
        let (anchor, cursor) = (at(anchor.line, ends[0]), at(cursor.line, ends[1]));
        self.set_anchor(anchor);
        self.cursor = cursor;
        self.aim(ends[1]);
    }

    fn cells_between(&self, one: Place, other: Place) -> Range<usize> {
        let (one, other) = (self.cells(one), self.cells(other));
        one.start.min(other.start)..one.end.max(other.end)
    }

    pub(super) fn selected_region(&self) -> Option<Region> {
        let Selected { extent, mut anchor } = self.vim.selected?;
        if extent == Extent::Lines {
            anchor.byte = 0;
        }
        let mut region = Region {
            extent,
            start: anchor.min(self.cursor),
            end: anchor.max(self.cursor),
            inclusive: true,
            to_line_ends: self.local.goal == LINE_END,
            was_selected: true,
            ..Region::of_lines(0..1)
        };
        if extent == Extent::Block {
            let mut cells = self.cells_between(anchor, self.cursor);
            if region.to_line_ends {
                let ends = region.lines().map(|line| self.cells(self.end_of(line)).end);
                cells.end = ends.max().unwrap_or(cells.end);
            }
            self.set_cells(&mut region, cells);
        }
        Some(region)
    }

    fn set_cells(&self, region: &mut Region, cells: Range<usize>) {
        for (place, cell) in [
            (&mut region.start, cells.start),
            (&mut region.end, cells.end - 1),
        ] {
            place.byte = line::byte_at_cell(&self.line(place.line), cell, self.tab());
        }
        region.cells = cells;
    }

    /// Ends Visual mode for an operator. With a size, it first selects as much at the cursor.
    pub(super) fn take_selection(&mut self, size: Option<Size>) -> Outcome<Region> {
        if let Some(size) = size {
            let start = self.cursor;
            self.select_size(size);
            let mut region = self.selected_region().ok_or(Failed)?;
            region.start = start;
            if size.extent == Extent::Block {
                let from = self.cells(start).start;
                let end = if region.to_line_ends {
                    region.cells.end
                } else {
                    from + size.cells
                };
                self.set_cells(&mut region, from..end.max(from + 1));
            }
            self.vim.selected = None;
            return Ok(region);
        }
        let region = self.selected_region().ok_or(Failed)?;
        let (lines, last) = (region.lines().len(), self.cells(region.end).end);
        self.vim.memory.size = Some(Size {
            extent: region.extent,
            lines,
            cells: match region.extent {
                _ if region.to_line_ends => LINE_END,
                Extent::Block => region.cells.len(),
                _ if lines == 1 => last - self.cells(region.start).start,
                _ => last - 1,
            },
        });
        self.end_visual();
        Ok(region)
    }

    /// What to draw as selected. Of a block, only the lines near the screen.
    pub(super) fn selected_places(&self) -> Vec<Range<Place>> {
        let Some(region) = self.selected_region() else {
            return Vec::new();
        };
        let (start, mut end) = (region.start, region.end);
        let places = match region.extent {
            Extent::Characters => {
                self.step(&mut end);
                start..end
            }
            Extent::Lines => {
                end = self.end_of(end.line);
                self.step(&mut end);
                Place::new(start.line, 0)..end
            }
            Extent::Block => {
                let is_near =
                    |line: &usize| line.abs_diff(self.cursor.line) <= 4 * self.window.height;
                let row = |number| {
                    let text = self.line(number);
                    let at = |cell| line::byte_at_cell(&text, cell, self.tab());
                    let end = line::next(&text, at(region.cells.end - 1));
                    Place::new(number, at(region.cells.start))..Place::new(number, end)
                };
                return region.lines().filter(is_near).map(row).collect();
            }
        };
        vec![places]
    }
}
