//! A line that the program can still write over.

use super::{Chunk, Pen};

/// Most lines are written once, from left to right, in the default pen. Those are kept as text,
/// which is several times quicker than cells.
#[derive(Default)]
pub struct LiveLine {
    /// Empty once there are cells.
    plain: String,
    plain_length: usize,
    cells: Vec<(char, Pen)>,
}

impl LiveLine {
    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.cells.is_empty()
    }

    pub fn clear(&mut self) {
        self.plain.clear();
        self.plain_length = 0;
        self.cells.clear();
    }

    /// Writes in the default pen.
    #[inline]
    pub fn put_plain(&mut self, column: usize, character: char) {
        if column < self.plain_length || !self.cells.is_empty() {
            return self.put(column, character, Pen::default());
        }
        for _ in self.plain_length..column {
            self.plain.push(' ');
        }
        self.plain.push(character);
        self.plain_length = column + 1;
    }

    pub fn put(&mut self, column: usize, character: char, pen: Pen) {
        let cells = self.cells();
        match cells.get_mut(column) {
            Some(cell) => *cell = (character, pen),
            None => {
                cells.resize(column, (' ', Pen::default()));
                cells.push((character, pen));
            }
        }
    }

    pub fn cells(&mut self) -> &mut Vec<(char, Pen)> {
        if !self.plain.is_empty() {
            let plain = self.plain.drain(..).map(|it| (it, Pen::default()));
            self.cells.extend(plain);
            self.plain_length = 0;
        }
        &mut self.cells
    }

    pub fn copy_to(&self, chunk: &mut Chunk) {
        chunk.push(&self.plain, &self.cells);
    }
}
