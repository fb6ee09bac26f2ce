//! The Assembly pane: the file's PTX or SASS, tied to the editor's cursor in both directions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::{Buffer, BufferId, Context, Feature, Origin, Pane, PaneInput, Signal, Workspace};
use crate::compile::assembly::{Language, Row, USUAL_SM};
use crate::compile::{Arch, Build, BuildSettings, KernelUsage, Target};
use crate::host::Environment;
use crate::text::{Position, Revision};

/// The selected function's name, and what it takes.
pub const HEADING_ROWS: u16 = 2;

commands! {
    Show => "show_assembly", "Show PTX and SASS for this file", Global, ["alt+m"], Palette;
    Switch => "assembly_switch", "Switch between PTX and SASS", In(Pane::Assembly), ["s"], Footer("PTX/SASS", 87);
    Architecture => "assembly_architecture", "Choose the architecture", In(Pane::Assembly), ["a"], Footer("Arch", 78);
    NextPiece => "assembly_next", "Go to the next piece of this source line", In(Pane::Assembly), ["n"], Footer("Next piece", 66);
}

#[derive(Debug)]
pub enum Event {
    ArchitectureChosen(u32),
    Read(PathBuf, Language, Result<Vec<Row>, String>),
    RowClicked(usize),
}

#[derive(Debug)]
pub enum Effect {
    Read {
        language: Language,
        cubin: PathBuf,
        source: PathBuf,
        settings: BuildSettings,
        environment: Environment,
    },
}

/// The text that was compiled, and for what.
#[derive(Clone, Debug)]
pub struct Subject {
    buffer: BufferId,
    revision: Revision,
    source: PathBuf,
    pub sm: u32,
}

pub struct Compiled {
    pub subject: Subject,
    pub kernels: Vec<KernelUsage>,
    cubin: PathBuf,
}

#[derive(Default)]
pub struct Assembly {
    pub language: Language,
    pub building: Option<Subject>,
    pub compiled: Option<Compiled>,
    pub rows: Vec<Row>,
    /// Why there are no rows.
    pub trouble: Option<String>,
    pub selected: usize,
    pub top: usize,
    /// The compiled text's lines that are now the cursor's line.
    pub linked: BTreeSet<usize>,
    chosen_sm: Option<u32>,
}

impl Feature for Assembly {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Show => {
                cx.layout.focus(Pane::Assembly);
                self.build(cx);
            }
            Command::Switch => {
                self.language = if self.language == Language::Ptx {
                    Language::Sass
                } else {
                    Language::Ptx
                };
                self.read(cx);
            }
            Command::Architecture => {
                let accept = |text: &str| {
                    text.parse::<Arch>()
                        .map(|arch| Event::ArchitectureChosen(arch.sm().unwrap_or(USUAL_SM)))
                };
                let field = Field::suggesting(&format!("sm_{}", self.sm(cx)));
                cx.ask(
                    Prompt::new("Architecture", accept)
                        .with_field(field)
                        .with_hint(
                            "sm_75 is a T4, sm_80 an A100, sm_89 an RTX 4090, sm_90 an H100.",
                        ),
                );
            }
            Command::NextPiece => {
                let starts_piece = |at: &usize| {
                    self.is_linked(*at)
                        && at
                            .checked_sub(1)
                            .is_none_or(|before| !self.is_linked(before))
                };
                let next = (self.selected + 1..self.rows.len())
                    .chain(0..self.selected)
                    .find(starts_piece);
                self.jump_to(next, cx);
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Show | Command::Architecture => workspace.buffers.active().is_some(),
            Command::Switch => self.compiled.is_some(),
            Command::NextPiece => !self.linked.is_empty(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::ArchitectureChosen(sm) => {
                self.chosen_sm = Some(sm);
                self.build(cx);
            }
            Event::Read(cubin, language, rows)
                if language == self.language
                    && self.compiled.as_ref().is_some_and(|it| it.cubin == cubin) =>
            {
                self.trouble = rows.as_ref().err().cloned();
                (self.rows, self.selected, self.top) = (rows.unwrap_or_default(), 0, 0);
                self.follow_cursor(cx);
            }
            Event::Read(..) => {}
            Event::RowClicked(row) => self.select(row, cx),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let moved = input.rows_moved(
            cx.layout
                .area(pane)
                .map_or(1, |area| area.height.max(2) as isize - 1),
        );
        if moved != 0 {
            self.select(self.selected.saturating_add_signed(moved), cx);
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Built(Origin::Assembly, build) => self.built(build.as_ref(), cx),
            Signal::CursorMoved | Signal::LayoutChanged if !self.rows.is_empty() => {
                self.follow_cursor(cx)
            }
            _ => {}
        }
    }
}

impl Assembly {
    pub fn is_linked(&self, row: usize) -> bool {
        self.rows
            .get(row)
            .and_then(Row::line)
            .is_some_and(|line| self.linked.contains(&line))
    }

    /// Whether the editor shows anything but the text that was compiled.
    pub fn is_stale(&self, workspace: &Workspace) -> bool {
        self.compiled
            .as_ref()
            .is_some_and(|Compiled { subject, .. }| {
                workspace.buffers.active().is_none_or(|buffer| {
                    (buffer.id, buffer.document.revision()) != (subject.buffer, subject.revision)
                })
            })
    }

    /// Where a line of the compiled text is now, if that text is on screen.
    pub fn line_now(&self, line: usize, workspace: &Workspace) -> Option<usize> {
        let subject = &self.compiled.as_ref()?.subject;
        let Buffer { document, .. } = workspace
            .buffers
            .active()
            .filter(|buffer| buffer.id == subject.buffer)?;
        Some(
            document
                .map_position(Position::new(line, 0), subject.revision)
                .line,
        )
    }

    fn sm(&self, workspace: &Workspace) -> u32 {
        let gpus = workspace
            .gpus
            .as_ref()
            .and_then(|reading| reading.as_ref().ok());
        self.chosen_sm
            .or(Arch::for_gpus(gpus).sm())
            .unwrap_or(USUAL_SM)
    }

    fn build(&mut self, cx: &mut Context) {
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let subject = Subject {
            buffer: buffer.id,
            revision: buffer.document.revision(),
            source: cx.path_of(buffer),
            sm: self.sm(cx),
        };
        cx.signal(Signal::BuildUnwanted(Origin::Assembly));
        cx.signal(Signal::BuildWanted(
            Origin::Assembly,
            Target::Assembly(subject.sm),
        ));
        self.building = Some(subject);
    }

    fn built(&mut self, build: Option<&Build>, cx: &mut Context) {
        if let Some((subject, build)) = self.building.take().zip(build)
            && let Some(cubin) = build.artifact.clone()
        {
            self.compiled = Some(Compiled {
                subject,
                kernels: KernelUsage::read(&build.log),
                cubin,
            });
            self.read(cx);
        }
    }

    fn read(&mut self, cx: &mut Context) {
        let Some(Compiled { subject, cubin, .. }) = &self.compiled else {
            return;
        };
        (self.rows, self.trouble) = (Vec::new(), Some(format!("Reading the {}…", self.language)));
        let (settings, environment) = (cx.settings.build.clone(), cx.environment().clone());
        cx.effect(Effect::Read {
            language: self.language,
            cubin: cubin.clone(),
            source: subject.source.clone(),
            settings,
            environment,
        });
    }

    fn select(&mut self, row: usize, cx: &mut Context) {
        self.selected = row.min(self.rows.len().saturating_sub(1));
        self.keep_in_view(cx);
        if let Some(line) = self
            .rows
            .get(self.selected)
            .and_then(Row::line)
            .and_then(|line| self.line_now(line, cx))
            && let Some(buffer) = cx.buffers.active_mut()
        {
            buffer.set_cursor(Position::new(line, 0));
        }
    }

    fn follow_cursor(&mut self, workspace: &Workspace) {
        if workspace.layout.area(Pane::Assembly).is_none() {
            return;
        }
        let cursor = workspace
            .buffers
            .active()
            .map(|buffer| buffer.cursor().line);
        let mut lines: BTreeSet<usize> = self.rows.iter().filter_map(Row::line).collect();
        lines.retain(|line| self.line_now(*line, workspace) == cursor);
        self.linked = lines;
        if !self.is_linked(self.selected) {
            self.jump_to(
                (0..self.rows.len()).find(|row| self.is_linked(*row)),
                workspace,
            );
        }
        self.keep_in_view(workspace);
    }

    fn jump_to(&mut self, row: Option<usize>, workspace: &Workspace) {
        let Some(row) = row else { return };
        self.selected = row;
        if !(self.top..self.top + height(workspace) * 2 / 3).contains(&row) {
            self.top = row.saturating_sub(height(workspace) / 3);
        }
    }

    fn keep_in_view(&mut self, workspace: &Workspace) {
        self.top = self.top.clamp(
            (self.selected + 1).saturating_sub(height(workspace)),
            self.selected,
        );
    }
}

/// The rows of code that show, under the two that name the function.
fn height(workspace: &Workspace) -> usize {
    usize::from(
        workspace
            .layout
            .area(Pane::Assembly)
            .map_or(0, |area| area.height.saturating_sub(HEADING_ROWS)),
    )
    .max(1)
}
