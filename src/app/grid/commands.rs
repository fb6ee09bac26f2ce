//! The Grid pane's commands.

use super::navigation::Move;
use super::{Grid, Level, Target, questions};
use crate::app::commands::commands;
use crate::app::{Context, Pane, Workspace};
use crate::geometry::Axis;

commands! {
    GiveValue => "grid_give_value", "Grid: give a value that the source does not", In(Pane::Grid), ["v"], Footer("Value", 87);
    ZoomIn => "grid_zoom_in", "Grid: zoom in, to the block, warp and thread", In(Pane::Grid), ["enter", "+"], Footer("In", 88);
    ZoomOut => "grid_zoom_out", "Grid: zoom out", In(Pane::Grid), ["backspace", "-"], Footer("Out", 86);
    Data => "grid_data", "Grid: show who owns which element, or go back", In(Pane::Grid), ["d"], Footer("Data", 84);
    NextFlaw => "grid_next_flaw", "Grid: next element missed, owned twice or out of range", In(Pane::Grid), ["e"], Footer("Flaw", 70);
    NextArray => "grid_next_array", "Grid: the kernel's next array", In(Pane::Grid), ["a"], Footer("Array", 62);
    NextLaunch => "grid_next_launch", "Grid: the file's next launch", In(Pane::Grid), ["l"], Footer("Launch", 58);
    NextRound => "grid_next_round", "Grid: the thread's next round of its loop", In(Pane::Grid), ["."], Footer("Round", 60);
    PreviousRound => "grid_previous_round", "Grid: the thread's previous round", In(Pane::Grid), [","], KeysOnly;
    Jump => "grid_jump", "Grid: go to a block, thread or element by number", In(Pane::Grid), ["j"], Palette;
    LargeCells => "grid_large_cells", "Grid: large cells, or back", In(Pane::Grid), ["c"], Palette;
    Playground => "grid_playground", "Grid: playground and its presets", In(Pane::Grid), ["p"], Footer("Presets", 82);
    Follow => "grid_follow", "Grid: back to the launch in the file", In(Pane::Grid), ["f"], Footer("File", 83);
    SetGrid => "grid_set_grid", "Grid: type the grid's size", In(Pane::Grid), ["g"], Footer("Grid", 68);
    SetBlock => "grid_set_block", "Grid: type the block's size", In(Pane::Grid), ["b"], Footer("Block", 67);
    SetSize => "grid_set_size", "Grid playground: type the array's size", In(Pane::Grid), ["n"], Footer("Size", 66);
    SetIndex => "grid_set_index", "Grid playground: type an index expression", In(Pane::Grid), ["i"], Footer("Index", 81);
    Guard => "grid_guard", "Grid playground: drop the bounds check, or put it back", In(Pane::Grid), ["t"], Footer("Check", 56);
    GrowX => "grid_grow_x", "Grid: one more along x (blocks, or threads when zoomed in)", In(Pane::Grid), ["x", "shift+right"], KeysOnly;
    ShrinkX => "grid_shrink_x", "Grid: one fewer along x", In(Pane::Grid), ["X", "shift+left"], KeysOnly;
    GrowY => "grid_grow_y", "Grid: one more along y", In(Pane::Grid), ["y", "shift+down"], KeysOnly;
    ShrinkY => "grid_shrink_y", "Grid: one fewer along y", In(Pane::Grid), ["Y", "shift+up"], KeysOnly;
    GrowZ => "grid_grow_z", "Grid: one more along z", In(Pane::Grid), ["z"], KeysOnly;
    ShrinkZ => "grid_shrink_z", "Grid: one fewer along z", In(Pane::Grid), ["Z"], KeysOnly;
    Double => "grid_double", "Grid: twice as many along x", In(Pane::Grid), ["*"], KeysOnly;
    Halve => "grid_halve", "Grid: half as many along x", In(Pane::Grid), ["/"], KeysOnly;
    Left => "grid_left", "Grid: select to the left", In(Pane::Grid), ["left"], KeysOnly;
    Right => "grid_right", "Grid: select to the right", In(Pane::Grid), ["right"], KeysOnly;
    Up => "grid_up", "Grid: select above", In(Pane::Grid), ["up"], KeysOnly;
    Down => "grid_down", "Grid: select below", In(Pane::Grid), ["down"], KeysOnly;
    BlockLeft => "grid_block_left", "Grid: select a block to the left", In(Pane::Grid), ["ctrl+left"], KeysOnly;
    BlockRight => "grid_block_right", "Grid: select a block to the right", In(Pane::Grid), ["ctrl+right"], KeysOnly;
    BlockUp => "grid_block_up", "Grid: select a block above", In(Pane::Grid), ["ctrl+up"], KeysOnly;
    BlockDown => "grid_block_down", "Grid: select a block below", In(Pane::Grid), ["ctrl+down"], KeysOnly;
    Nearer => "grid_nearer", "Grid: select back along z, or a page up", In(Pane::Grid), ["pageup"], KeysOnly;
    Deeper => "grid_deeper", "Grid: select on along z, or a page down", In(Pane::Grid), ["pagedown"], KeysOnly;
    First => "grid_first", "Grid: select the first", In(Pane::Grid), ["home"], KeysOnly;
    Last => "grid_last", "Grid: select the last", In(Pane::Grid), ["end"], KeysOnly;
}

impl Grid {
    pub(super) fn run(&mut self, command: Command, cx: &mut Context) {
        let (more, fewer) = (
            |size: u32| size.saturating_add(1),
            |size: u32| size.saturating_sub(1),
        );
        match command {
            Command::GiveValue => self.ask_for_value(cx),
            Command::ZoomIn if self.missing().is_some() && self.scene().is_none() => {
                self.ask_for_value(cx)
            }
            Command::ZoomIn => self.set_level(self.level.inner()),
            Command::ZoomOut => self.set_level(self.level.outer()),
            Command::Data if self.level == Level::Data => self.set_level(Level::Grid),
            Command::Data => self.set_level(Level::Data),
            Command::NextFlaw => self.go_to_flaw(),
            Command::NextArray | Command::NextLaunch => self.cycle(command, cx),
            Command::NextRound => self.change_selection(|scene| scene.step_round(1)),
            Command::PreviousRound => self.change_selection(|scene| scene.step_round(-1)),
            Command::Jump => {
                if let Some(scene) = self.scene() {
                    cx.ask(questions::destination(scene, self.level));
                }
            }
            Command::LargeCells => self.large_cells = !self.large_cells,
            Command::Playground => cx.ask(questions::preset()),
            Command::Follow => {
                (self.wants_playground, self.reshaped) = (false, None);
                self.refresh(cx);
            }
            Command::SetGrid => self.ask_for_shape(Level::Grid, cx),
            Command::SetBlock => self.ask_for_shape(Level::Block, cx),
            Command::SetSize => cx.ask(questions::size(&self.playground)),
            Command::SetIndex => cx.ask(questions::index(&self.playground)),
            Command::Guard => {
                self.playground.guarded = !self.playground.guarded;
                self.refresh(cx);
            }
            Command::GrowX => self.resize(Axis::X, more, cx),
            Command::ShrinkX => self.resize(Axis::X, fewer, cx),
            Command::GrowY => self.resize(Axis::Y, more, cx),
            Command::ShrinkY => self.resize(Axis::Y, fewer, cx),
            Command::GrowZ => self.resize(Axis::Z, more, cx),
            Command::ShrinkZ => self.resize(Axis::Z, fewer, cx),
            Command::Double => self.resize(Axis::X, |size| size.saturating_mul(2), cx),
            Command::Halve => self.resize(Axis::X, |size| size / 2, cx),
            Command::Left => self.step(Move::Across(-1)),
            Command::Right => self.step(Move::Across(1)),
            Command::Up => self.step(Move::Down(-1)),
            Command::Down => self.step(Move::Down(1)),
            Command::BlockLeft => self.step(Move::Leap(Axis::X, -1)),
            Command::BlockRight => self.step(Move::Leap(Axis::X, 1)),
            Command::BlockUp => self.step(Move::Leap(Axis::Y, -1)),
            Command::BlockDown => self.step(Move::Leap(Axis::Y, 1)),
            Command::Nearer => self.step(Move::Deeper(-1)),
            Command::Deeper => self.step(Move::Deeper(1)),
            Command::First => self.step(Move::First),
            Command::Last => self.step(Move::Last),
        }
    }

    pub(super) fn can_run(&self, command: Command, workspace: &Workspace) -> bool {
        let (scene, subject) = (self.scene(), self.subject.as_ref());
        let data = scene.and_then(|scene| scene.data());
        match command {
            Command::GiveValue => {
                subject.is_some_and(|it| !it.launch.unknowns(it.access()).is_empty())
            }
            Command::ZoomIn => self.level != Level::Thread || scene.is_none(),
            Command::ZoomOut => self.level != Level::Grid,
            Command::Data => data.is_some(),
            Command::NextFlaw => scene.is_some_and(|scene| scene.next_flaw().is_some()),
            Command::NextArray => subject.is_some_and(|it| it.launch.body.accesses.len() > 1),
            Command::NextLaunch => {
                !self.is_playing
                    && self
                        .reading
                        .launches(workspace)
                        .is_ok_and(|all| all.len() > 1)
            }
            Command::NextRound | Command::PreviousRound => {
                data.is_some_and(|(access, _)| access.sites.iter().any(|it| !it.loops.is_empty()))
            }
            Command::Jump => scene.is_some(),
            Command::Follow => {
                (self.is_playing || self.reshaped.is_some())
                    && self.reading.current(workspace).is_ok()
            }
            Command::SetGrid | Command::SetBlock => self.shape().is_some(),
            Command::SetSize | Command::SetIndex => self.is_playing,
            Command::Guard => self.is_playing && self.playground.has_guard(),
            _ => true,
        }
    }

    pub(super) fn step(&mut self, step: Move) {
        let level = self.level;
        self.change_selection(|scene| scene.go_to(scene.destination(level, step)));
    }

    fn go_to_flaw(&mut self) {
        if let Some(element) = self.scene().and_then(|scene| scene.next_flaw()) {
            self.set_level(Level::Data);
            self.change_selection(|scene| scene.go_to(Target::Element(element)));
        }
    }

    fn cycle(&mut self, command: Command, cx: &mut Context) {
        if command == Command::NextLaunch {
            let launches = self.reading.launches(cx).map_or(1, <[_]>::len);
            (self.reading.launch, self.reading.access) = ((self.reading.launch + 1) % launches, 0);
            self.start_afresh();
        } else if let Some(subject) = &self.subject {
            self.reading.access = (subject.access + 1) % subject.launch.body.accesses.len();
        }
        self.refresh(cx);
    }

    fn resize(&mut self, axis: Axis, change: impl Fn(u32) -> u32, cx: &mut Context) {
        if let Some(mut shape) = self.shape() {
            let size = &mut questions::sized(&mut shape, self.level)[axis];
            *size = change(*size).max(1);
            self.reshape(shape, cx);
        }
    }

    fn ask_for_shape(&self, level: Level, cx: &mut Context) {
        if let Some(shape) = self.shape() {
            cx.ask(questions::shape(shape, level));
        }
    }

    fn ask_for_value(&self, cx: &mut Context) {
        let Some(subject) = &self.subject else { return };
        match (
            self.missing(),
            &subject.launch.unknowns(subject.access())[..],
        ) {
            (Some(unknown), _) | (None, [unknown]) => {
                cx.ask(questions::value(unknown, &subject.answers))
            }
            _ => cx.ask(questions::which_value(subject)),
        }
    }
}
