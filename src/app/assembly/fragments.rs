//! The Fragments pane: which lane holds which element, for each tensor-core instruction in the PTX.

use crossterm::event::KeyCode;

use super::{Assembly, Event};
use crate::app::dialog::{Item, Picker};
use crate::app::{Context, Pane, PaneInput, Workspace};
use crate::compile::assembly::{Change, Place, Row};
use crate::emulator::ir::{Holder, MatrixLayout};
use crate::text::Position;

/// What a matrix of 16 by 16 needs, with the words around it.
const USUAL_COLUMNS: u16 = 53;
const USUAL_ROWS: u16 = 21;
const PAGE: isize = 8;

/// They follow the file's own, so that a layout can be looked up before any code uses it.
const EXAMPLES: [&str; 14] = [
    "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
    "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
    "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32",
    "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32",
    "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
    "ldmatrix.sync.aligned.m8n8.x4.shared.b16",
    "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16",
    "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32",
    "wmma.mma.sync.aligned.row.col.m32n8k16.f32.f32",
    "wmma.mma.sync.aligned.row.col.m8n32k16.f32.f32",
    "wmma.mma.sync.aligned.row.col.m16n16k8.f32.tf32.tf32.f32",
    "wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8.s8.s32",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorInstruction {
    pub name: String,
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Fragments {
    /// The file's, and then the examples.
    instructions: Vec<TensorInstruction>,
    /// How many are the file's.
    pub own: usize,
    pub chosen: usize,
    /// Those of the chosen instruction. None where the emulator has no table for it.
    pub matrices: Vec<MatrixLayout>,
    pub matrix: usize,
    /// A row and a column.
    pub cell: [usize; 2],
    /// Whether a cell shows its index among its lane's elements, in place of the lane.
    pub shows_elements: bool,
}

impl Fragments {
    pub fn instruction(&self) -> Option<&TensorInstruction> {
        self.instructions.get(self.chosen)
    }

    pub fn selected(&self) -> Option<(&MatrixLayout, Holder)> {
        let matrix = self.matrices.get(self.matrix)?;
        Some((matrix, matrix.holder(self.cell)))
    }

    /// An unrolled loop's instructions are listed once.
    pub(super) fn list(&mut self, ptx: &[(Row, Change)]) {
        let was = self.instruction().cloned().filter(|_| self.own > 0);
        self.instructions.clear();
        for (row, _) in ptx.iter().filter(|it| it.1 != Change::Removed) {
            let Row::Instruction(text, place) = row else {
                continue;
            };
            let words = text.split([' ', ';', '{']);
            for name in words.filter(|it| MatrixLayout::is_instruction(it)) {
                let (name, place) = (name.to_owned(), *place);
                let found = TensorInstruction { name, place };
                if !self.instructions.contains(&found) {
                    self.instructions.push(found);
                }
            }
        }
        self.own = self.instructions.len();
        let examples = EXAMPLES.map(|name| TensorInstruction {
            name: name.to_owned(),
            place: None,
        });
        self.instructions.extend(examples);
        let all = || self.instructions.iter();
        let product = all()
            .take(self.own)
            .position(|it| it.name.contains("mma.sync"));
        let same = all().position(|it| Some(it) == was.as_ref());
        self.choose(same.or(product).unwrap_or(0));
    }

    fn choose(&mut self, index: usize) {
        self.chosen = index;
        let name = self.instruction().map(|it| it.name.as_str());
        let matrices = name.and_then(MatrixLayout::of_instruction);
        self.matrices = matrices.unwrap_or_default();
        self.select(0, self.cell);
    }

    pub(super) fn select(&mut self, matrix: usize, [row, column]: [usize; 2]) {
        if let Some(it) = self.matrices.get(matrix) {
            self.matrix = matrix;
            self.cell = [row.min(it.rows - 1), column.min(it.columns - 1)];
        }
    }

    /// The lane stays the same, since its parts of all the matrices are what one thread has.
    pub(super) fn step_matrix(&mut self, steps: isize) {
        if let Some((_, holder)) = self.selected() {
            let next = stepped(self.matrix, steps, self.matrices.len());
            self.select(next, self.matrices[next].place_of(holder.lane, 0));
        }
    }

    pub(super) fn step_holder(&mut self, lanes: i32, elements: i32) {
        if let Some((matrix, Holder { lane, element, .. })) = self.selected() {
            let lane = lane.wrapping_add_signed(lanes);
            self.cell = matrix.place_of(lane, element.wrapping_add_signed(elements));
        }
    }

    pub(super) fn input(&mut self, input: &PaneInput) {
        let across = match input {
            PaneInput::Key(key) if key.code == KeyCode::Left => -1,
            PaneInput::Key(key) if key.code == KeyCode::Right => 1,
            PaneInput::Key(key) if key.code == KeyCode::Home => isize::MIN,
            PaneInput::Key(key) if key.code == KeyCode::End => isize::MAX,
            _ => 0,
        };
        let [row, column] = self.cell;
        let row = row.saturating_add_signed(input.rows_moved(PAGE));
        self.select(self.matrix, [row, column.saturating_add_signed(across)]);
    }
}

fn stepped(index: usize, steps: isize, count: usize) -> usize {
    (index.cast_signed() + steps).rem_euclid(count.max(1).cast_signed()) as usize
}

impl Assembly {
    /// It takes the whole screen where its dock would cut a matrix short.
    pub(super) fn focus_fragments(&mut self, cx: &mut Context) {
        cx.layout.focus(Pane::Fragments);
        let area = cx.layout.area(Pane::Fragments).unwrap_or_default();
        if (area.width < USUAL_COLUMNS || area.height < USUAL_ROWS) && !cx.layout.is_zoomed() {
            cx.layout.toggle_zoom();
        }
        if self.fragments.instructions.is_empty() || cx.buffers.active().is_none() {
            self.fragments.list(&[]);
        }
    }

    /// Where an instruction is, such as `line 30` or `tile.cuh:12`.
    pub fn place_words(&self, index: usize, workspace: &Workspace) -> String {
        let place = (self.fragments.instructions.get(index)).and_then(|it| it.place);
        let Some((place, compiled)) = place.zip(self.compiled.as_ref()) else {
            let is_own = index < self.fragments.own;
            return if is_own { "a library's" } else { "example" }.to_owned();
        };
        let file = compiled.module.files.get(place.file);
        match (
            self.line_now(place, workspace),
            file.and_then(|it| it.file_name()),
        ) {
            (None, Some(name)) => format!("{}:{}", name.display(), place.line + 1),
            (line, _) => format!("line {}", line.unwrap_or(place.line) + 1),
        }
    }

    pub(super) fn instruction_picker(&self, workspace: &Workspace) -> Picker {
        let items = self
            .fragments
            .instructions
            .iter()
            .enumerate()
            .map(|(index, it)| {
                let place = self.place_words(index, workspace);
                Item::new(short_name(&it.name), place, Event::InstructionChosen(index))
            });
        Picker::new("Tensor-core instructions", items.collect())
    }

    /// Goes round the file's instructions, or round the examples from one of those.
    pub(super) fn step_instruction(&mut self, steps: isize, cx: &mut Context) {
        let Fragments { own, chosen, .. } = self.fragments;
        let next = match chosen.checked_sub(own) {
            Some(example) => own + stepped(example, steps, EXAMPLES.len()),
            None => stepped(chosen, steps, own),
        };
        self.choose_instruction(next, cx);
    }

    pub(super) fn choose_instruction(&mut self, index: usize, cx: &mut Context) {
        self.fragments.choose(index);
        self.move_cursor(self.fragments.instruction().and_then(|it| it.place), cx);
    }

    pub(super) fn show_cursors_instruction(&mut self, workspace: &Workspace) {
        let cursor = workspace.buffers.active().map(|it| it.cursor());
        let is_there = |it: &TensorInstruction| {
            let line = it.place.and_then(|it| self.line_now(it, workspace));
            line.is_some() && line == cursor.map(|Position { line, .. }| line)
        };
        if !self.fragments.instruction().is_some_and(is_there)
            && let Some(index) = self.fragments.instructions.iter().position(is_there)
        {
            self.fragments.choose(index);
        }
    }
}

/// Without the words that every one of them has.
pub fn short_name(instruction: &str) -> String {
    instruction.replace(".sync.aligned", "")
}
