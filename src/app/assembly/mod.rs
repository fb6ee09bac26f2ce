//! The Assembly pane: the file's PTX or SASS, tied to the editor's cursor in both directions.
//! The Fragments pane reads the same PTX.

mod cursor;
mod fragments;
mod questions;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use fragments::{Fragments, short_name};

use super::commands::commands;
use super::{BufferId, Context, Feature, Origin, Pane, PaneInput, Signal, Workspace};
use crate::compile::assembly::{Change, Language, Module, Place, Row, USUAL_SM};
use crate::compile::{Arch, Build, BuildSettings, Isa, Target};
use crate::host::Environment;
use crate::text::Revision;

/// The selected function's name, and what it takes.
pub const HEADING_ROWS: u16 = 2;

commands! {
    Show => "show_assembly", "Show PTX and SASS for this file", Global, ["alt+m"], Palette;
    Switch => "assembly_switch", "Switch between PTX and SASS", In(Pane::Assembly), ["s"], Footer("PTX/SASS", 89);
    Kernel => "assembly_kernel", "Choose a kernel", In(Pane::Assembly), ["k"], Footer("Kernel", 88);
    Instance => "assembly_template", "Compile a template kernel with arguments of your choice", In(Pane::Assembly), ["t"], Footer("Template", 67);
    Architecture => "assembly_architecture", "Choose the architecture", In(Pane::Assembly), ["a"], Footer("Arch", 78);
    Renew => "assembly_renew", "Compile again", In(Pane::Assembly), ["r"], Palette;
    Compare => "assembly_difference", "Show the difference from the last build, or stop", In(Pane::Assembly), ["d"], Footer("Diff", 87);
    NextChange => "assembly_next_change", "Go to the next change", In(Pane::Assembly), ["c"], Footer("Next change", 91);
    Find => "assembly_find", "Find in the listing", In(Pane::Assembly), ["/", "ctrl+f"], Footer("Find", 86);
    NextMatch => "assembly_next_match", "Go to the next match", In(Pane::Assembly), ["n"], Footer("Next", 92);
    PreviousMatch => "assembly_previous_match", "Go to the match before", In(Pane::Assembly), ["N"], Palette;
    EndSearch => "assembly_end_search", "End the search", In(Pane::Assembly), ["esc"], KeysOnly;
    NextPiece => "assembly_next", "Go to the next piece of this source line", In(Pane::Assembly), ["n"], Footer("Next piece", 66);
    Visit => "assembly_visit", "Go to this instruction's line, in whichever file", In(Pane::Assembly), ["enter"], Footer("Source", 64);
    ShowFragments => "show_fragments", "Show which lane holds each element of a tensor core's fragments", Global, [], Palette;
    NextMatrix => "fragments_next_matrix", "Go to the next matrix", In(Pane::Fragments), ["tab"], Footer("Matrix", 92);
    PreviousMatrix => "fragments_previous_matrix", "Go to the matrix before", In(Pane::Fragments), ["shift+tab"], KeysOnly;
    NextLane => "fragments_next_lane", "Go to the next lane", In(Pane::Fragments), ["l"], Footer("Lane", 89);
    PreviousLane => "fragments_previous_lane", "Go to the lane before", In(Pane::Fragments), ["L"], KeysOnly;
    NextElement => "fragments_next_element", "Go to this lane's next element", In(Pane::Fragments), ["e"], Footer("Element", 78);
    PreviousElement => "fragments_previous_element", "Go to this lane's element before", In(Pane::Fragments), ["E"], KeysOnly;
    Numbers => "fragments_numbers", "Number the cells by lane, or by element", In(Pane::Fragments), ["v"], Footer("Numbers", 67);
    NextInstruction => "fragments_next", "Go to the next tensor-core instruction", In(Pane::Fragments), ["n"], Footer("Next", 88);
    PreviousInstruction => "fragments_previous", "Go to the tensor-core instruction before", In(Pane::Fragments), ["N"], KeysOnly;
    Instruction => "fragments_instruction", "Choose a tensor-core instruction", In(Pane::Fragments), ["i"], Footer("List", 87);
    FragmentsArchitecture => "fragments_architecture", "Choose the architecture to compile for", In(Pane::Fragments), ["a"], Footer("Arch", 50);
    RenewFragments => "fragments_renew", "Compile again, for the fragments", In(Pane::Fragments), ["r"], Palette;
}

#[derive(Debug)]
pub enum Event {
    ArchitectureChosen(Isa),
    FunctionChosen(usize),
    InstanceNamed(String),
    Searched(String),
    Prepared(Ticket, Result<Module, String>),
    Read(Ticket, Result<Vec<(Row, Change)>, String>),
    RowClicked(usize),
    InstructionChosen(usize),
    /// A matrix, and a row and a column of it.
    ElementClicked(usize, [usize; 2]),
}

/// Numbers the effects, so that only the answer to the last is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ticket(u32);

#[derive(Debug)]
pub struct Effect {
    pub ticket: Ticket,
    pub task: Task,
    pub settings: BuildSettings,
    pub environment: Environment,
}

#[derive(Debug)]
pub enum Task {
    /// The module of a build for this file, with this instance of a template in it too.
    Prepare(Box<Build>, PathBuf, Option<String>),
    /// Its rows, against those of an older module if there is one.
    Read(Language, Module, Option<Module>),
}

/// The texts that were compiled, and for what.
#[derive(Clone, Debug)]
pub struct Subject {
    revisions: Vec<(BufferId, Revision)>,
    source: PathBuf,
    pub isa: Isa,
}

impl Subject {
    fn revision_of(&self, buffer: BufferId) -> Option<Revision> {
        let found = self.revisions.iter().find(|(id, _)| *id == buffer);
        found.map(|(_, revision)| *revision)
    }
}

pub struct Compiled {
    pub subject: Subject,
    pub module: Module,
}

#[derive(Default)]
pub struct Assembly {
    pub language: Language,
    pub building: Option<Subject>,
    pub compiled: Option<Compiled>,
    /// Whether the last build gave nothing.
    pub has_failed: bool,
    pub fragments: Fragments,
    /// The last build of the same files that differed.
    pub previous: Option<Module>,
    pub is_comparing: bool,
    pub rows: Vec<(Row, Change)>,
    /// Why there are no rows.
    pub trouble: Option<String>,
    /// In lower case.
    pub search: Option<String>,
    pub selected: usize,
    pub top: usize,
    /// The compiled text's lines that are now the cursor's line.
    linked: BTreeSet<Place>,
    /// Whether the user has chosen a row since the listing came.
    has_moved: bool,
    /// The function to come back to in the next listing.
    resumed: Option<String>,
    chosen_isa: Option<Isa>,
    /// With the file that it was named for.
    instance: Option<(PathBuf, String)>,
    ticket: Ticket,
}

impl Feature for Assembly {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Show | Command::Renew => {
                cx.layout.focus(Pane::Assembly);
                self.build(cx);
            }
            Command::Switch => {
                self.language = match self.language {
                    Language::Ptx => Language::Sass,
                    Language::Sass => Language::Ptx,
                };
                self.read(cx);
            }
            Command::Kernel => {
                if let Some(compiled) = &self.compiled {
                    cx.ask(questions::function(&self.rows, &compiled.module.kernels));
                }
            }
            Command::Instance => {
                let last = self.instance.as_ref().map(|(_, name)| name.as_str());
                cx.ask(questions::instance(last));
            }
            Command::Architecture | Command::FragmentsArchitecture => {
                let question = questions::architecture(self.isa(cx));
                cx.ask(question);
            }
            Command::Compare if self.previous.is_none() => {
                let key = cx.keymap.hint(Command::Show);
                cx.inform(format!(
                    "There is no earlier build to compare with. Change the code, and press {key}."
                ));
            }
            Command::Compare => {
                self.is_comparing = !self.is_comparing;
                self.read(cx);
            }
            Command::NextChange => self.go(self.find_row(true, |it| self.starts_change(it)), cx),
            Command::Find => cx.ask(questions::search()),
            Command::NextMatch => self.find(true, cx),
            Command::PreviousMatch => self.find(false, cx),
            Command::EndSearch => self.search = None,
            Command::NextPiece => self.go(self.find_row(true, |it| self.starts_piece(it)), cx),
            Command::Visit => self.visit(cx),
            Command::ShowFragments | Command::RenewFragments => {
                self.focus_fragments(cx);
                self.language = Language::Ptx;
                self.build(cx);
            }
            Command::NextMatrix => self.fragments.step_matrix(1),
            Command::PreviousMatrix => self.fragments.step_matrix(-1),
            Command::NextLane => self.fragments.step_holder(1, 0),
            Command::PreviousLane => self.fragments.step_holder(-1, 0),
            Command::NextElement => self.fragments.step_holder(0, 1),
            Command::PreviousElement => self.fragments.step_holder(0, -1),
            Command::Numbers => self.fragments.shows_elements ^= true,
            Command::NextInstruction => self.step_instruction(1, cx),
            Command::PreviousInstruction => self.step_instruction(-1, cx),
            Command::Instruction => {
                let picker = self.instruction_picker(cx);
                cx.ask(picker);
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Show | Command::Renew | Command::Architecture | Command::Instance => {
                workspace.buffers.active().is_some()
            }
            Command::Switch | Command::Compare => self.compiled.is_some(),
            Command::Kernel | Command::Find => !self.rows.is_empty(),
            Command::NextChange => self.rows.iter().any(|(_, it)| *it != Change::Same),
            Command::NextMatch | Command::PreviousMatch | Command::EndSearch => {
                self.search.is_some()
            }
            Command::NextPiece => !self.linked.is_empty(),
            Command::Visit => self.place(self.selected).is_some(),
            Command::ShowFragments => true,
            Command::RenewFragments | Command::FragmentsArchitecture => {
                workspace.buffers.active().is_some()
            }
            Command::NextMatrix | Command::PreviousMatrix => self.fragments.matrices.len() > 1,
            Command::NextLane
            | Command::PreviousLane
            | Command::NextElement
            | Command::PreviousElement
            | Command::Numbers => self.fragments.selected().is_some(),
            Command::NextInstruction | Command::PreviousInstruction | Command::Instruction => {
                self.fragments.instruction().is_some()
            }
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::ArchitectureChosen(isa) => {
                self.chosen_isa = Some(isa);
                self.build(cx);
            }
            Event::FunctionChosen(row) => {
                self.go(Some(row), cx);
                self.top = self.selected;
            }
            Event::InstanceNamed(name) => {
                let file = cx.buffers.active().map(|buffer| cx.path_of(buffer));
                self.instance = file.filter(|_| !name.is_empty()).map(|file| (file, name));
                self.build(cx);
            }
            Event::Searched(text) => {
                self.search = Some(text);
                self.find(true, cx);
            }
            Event::Prepared(ticket, module) if ticket == self.ticket => self.prepared(module, cx),
            Event::Read(ticket, rows) if ticket == self.ticket => self.list(rows, cx),
            Event::Prepared(..) | Event::Read(..) => {}
            Event::RowClicked(row) => self.select(row, cx),
            Event::InstructionChosen(index) => self.choose_instruction(index, cx),
            Event::ElementClicked(matrix, cell) => self.fragments.select(matrix, cell),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        if pane == Pane::Fragments {
            return self.fragments.input(input);
        }
        let moved = cx.rows_moved(pane, input);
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
    /// Whether the editor shows one of the files that were compiled.
    pub fn is_of_active(&self, workspace: &Workspace) -> bool {
        let path = workspace.buffers.active().map(|it| workspace.path_of(it));
        (self.compiled.as_ref().zip(path)).is_some_and(|(it, path)| it.module.files.contains(&path))
    }

    /// Whether one of those files has changed since, or the editor shows another.
    pub fn is_stale(&self, workspace: &Workspace) -> bool {
        let Some(Compiled { subject, module }) = &self.compiled else {
            return false;
        };
        let mut buffers = workspace.buffers.iter();
        !self.is_of_active(workspace)
            || buffers.any(|buffer| {
                let has_changed = match subject.revision_of(buffer.id) {
                    Some(then) => then != buffer.document.revision(),
                    None => buffer.document.is_modified(),
                };
                has_changed && module.files.contains(&workspace.path_of(buffer))
            })
    }

    /// The bytes of a row's text that the search matches first.
    pub fn matched(&self, row: usize) -> Option<std::ops::Range<usize>> {
        let (Row::Instruction(text, _) | Row::Label(text)) = &self.rows.get(row)?.0 else {
            return None;
        };
        let search = self.search.as_ref()?;
        let start = text.to_ascii_lowercase().find(search)?;
        Some(start..start + search.len())
    }

    fn find(&mut self, is_down: bool, cx: &mut Context) {
        self.go(self.find_row(is_down, |it| self.matched(it).is_some()), cx);
    }

    fn go(&mut self, row: Option<usize>, cx: &mut Context) {
        self.jump_to(row, cx);
        row.into_iter().for_each(|row| self.select(row, cx));
    }

    fn isa(&self, workspace: &Workspace) -> Isa {
        let gpus = workspace.gpus.as_ref().and_then(|it| it.as_ref().ok());
        let usual = Arch::for_gpus(gpus).sm().unwrap_or(USUAL_SM);
        self.chosen_isa.unwrap_or(usual.into())
    }

    fn build(&mut self, cx: &mut Context) {
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let revisions = cx.buffers.iter().map(|it| (it.id, it.document.revision()));
        let subject = Subject {
            revisions: revisions.collect(),
            source: cx.path_of(buffer),
            isa: self.isa(cx),
        };
        let target = Target::Assembly(subject.isa);
        cx.signal(Signal::BuildUnwanted(Origin::Assembly));
        cx.signal(Signal::BuildWanted(Origin::Assembly, target));
        self.ticket.0 += 1;
        (self.building, self.has_failed) = (Some(subject), false);
    }

    fn built(&mut self, build: Option<&Build>, cx: &mut Context) {
        self.has_failed = build.is_some_and(|it| it.artifact.is_none());
        let build = build.filter(|it| it.artifact.is_some());
        let Some((subject, build)) = self.building.as_ref().zip(build) else {
            return self.keep_listing(cx);
        };
        let source = subject.source.clone();
        let instance = self.instance.clone().filter(|(file, _)| *file == source);
        let name = instance.map(|(_, name)| name);
        self.start(Task::Prepare(build.clone().into(), source, name), cx);
    }

    /// After a build that gave nothing, which may have overtaken a reading of the last.
    fn keep_listing(&mut self, cx: &mut Context) {
        self.building = None;
        if self.rows.is_empty() {
            self.read(cx);
        }
    }

    fn prepared(&mut self, module: Result<Module, String>, cx: &mut Context) {
        let (subject, module) = match (self.building.take(), module) {
            (Some(subject), Ok(module)) => (subject, module),
            (None, Ok(_)) => return,
            (_, Err(why)) => {
                cx.error(why);
                return self.keep_listing(cx);
            }
        };
        match self.compiled.take().map(|it| it.module) {
            Some(old) if old.cubin == module.cubin => {}
            old => self.previous = old.filter(|old| old.files.contains(&subject.source)),
        }
        self.is_comparing &= self.previous.is_some();
        self.compiled = Some(Compiled { subject, module });
        self.read(cx);
    }

    fn read(&mut self, cx: &mut Context) {
        let Some(Compiled { module, .. }) = &self.compiled else {
            return;
        };
        let older = self.previous.clone().filter(|_| self.is_comparing);
        let task = Task::Read(self.language, module.clone(), older);
        if let Some((Row::Function(symbol), _)) = self.rows.get(self.function().start) {
            self.resumed = Some(symbol.clone());
        }
        (self.rows, self.trouble) = (Vec::new(), Some(format!("Reading the {}…", self.language)));
        // A build that is under way reads its own listing.
        if self.building.is_none() {
            self.start(task, cx);
        }
    }

    fn start(&mut self, task: Task, cx: &mut Context) {
        self.ticket.0 += 1;
        let (settings, environment) = (cx.settings.build.clone(), cx.environment().clone());
        cx.effect(Effect {
            ticket: self.ticket,
            task,
            settings,
            environment,
        });
    }

    fn list(&mut self, rows: Result<Vec<(Row, Change)>, String>, cx: &mut Context) {
        self.trouble = rows.as_ref().err().cloned();
        self.rows = rows.unwrap_or_default();
        if self.language == Language::Ptx {
            self.fragments.list(&self.rows);
        }
        let resumed = self.resumed.take().map(Row::Function);
        let start = (self.rows.iter()).position(|(row, _)| Some(row) == resumed.as_ref());
        self.selected = start.unwrap_or(0);
        (self.top, self.has_moved) = (self.selected, false);
        self.follow_cursor(cx);
        // The editor's cursor stays, since the user may be typing by now.
        let mut rows = self.function().chain(0..self.rows.len());
        let change = rows.find(|it| self.starts_change(*it));
        self.has_moved = change.is_some();
        self.jump_to(change, cx);
    }
}
