//! The Debug pane's commands. A capital letter goes backwards.

use strum::IntoEnumIterator;

use super::values::{Motion, ValuesForm};
use super::{Debugger, Effect, Form, Move, Target, View, breakpoints, prompts};
use crate::app::commands::commands;
use crate::app::traced::{DebugFocus, DebugTarget, cursor};
use crate::app::{Context, Pane, Workspace};
use crate::emulator::debug::Direction::{Backward, Forward};
use crate::emulator::debug::{Direction, Go, Stride};
use crate::geometry::WARP_SIZE;
use crate::text::Position;

commands! {
    Debug => "debug", "Debug: every thread's values at the cursor's line", Global, ["ctrl+f9", "alt+shift+j"], Footer("Debug", 50);
    OpenBuffers => "debug_buffers", "Debug: the buffers before and after a launch", Global, [], Palette;
    OpenPrinted => "debug_printed", "Debug: what the kernels printed, and which thread did", Global, [], Palette;
    Breakpoint => "toggle_breakpoint", "Set a breakpoint at the cursor's line, or remove it", Global, ["ctrl+f8", "alt+shift+p"], Palette;
    Condition => "breakpoint_condition", "Set a breakpoint with a condition at the cursor's line", Global, [], Palette;
    ClearBreakpoints => "clear_breakpoints", "Remove every breakpoint", Global, [], Palette;
    Cancel => "debug_cancel", "Debug: stop searching", In(Pane::Debug), ["esc"], Footer("Stop", 98);
    Again => "debug_again", "Debug: run the program again, and come back here", In(Pane::Debug), ["f9", "alt+t"], Footer("Again", 50);
    NextView => "debug_next_view", "Debug: the next view", In(Pane::Debug), ["tab"], Footer("View", 93);
    PreviousView => "debug_previous_view", "Debug: the view before", In(Pane::Debug), ["shift+tab"], KeysOnly;
    Values => "debug_show_values", "Debug: show Values", In(Pane::Debug), ["1"], Palette;
    Buffers => "debug_show_buffers", "Debug: show Buffers", In(Pane::Debug), ["2"], Palette;
    Printed => "debug_show_printed", "Debug: show Printed", In(Pane::Debug), ["3"], Palette;
    Over => "step_over", "Debug: step to the next line, over calls", In(Pane::Debug), ["n"], Footer("Next", 95);
    BackOver => "step_back_over", "Debug: step back a line, over calls", In(Pane::Debug), ["N"], Footer("Back", 94);
    Into => "step_into", "Debug: step into a call", In(Pane::Debug), ["s"], Footer("Into", 82);
    BackInto => "step_back_into", "Debug: step back into a call", In(Pane::Debug), ["S"], Palette;
    Out => "step_out", "Debug: step out of this call", In(Pane::Debug), ["o"], Footer("Out", 76);
    BackOut => "step_back_out", "Debug: step back to before this call", In(Pane::Debug), ["O"], Palette;
    Barrier => "step_to_barrier", "Debug: go to the next barrier", In(Pane::Debug), ["y"], Footer("Barrier", 75);
    BackBarrier => "step_back_to_barrier", "Debug: go back to the last barrier", In(Pane::Debug), ["Y"], Palette;
    Here => "step_to_cursor", "Debug: go to the next run of the cursor's line", In(Pane::Debug), ["h"], Footer("Here", 74);
    BackHere => "step_back_to_cursor", "Debug: go back to the last run of the cursor's line", In(Pane::Debug), ["H"], Palette;
    Continue => "debug_continue", "Debug: go on to a breakpoint, in any thread", In(Pane::Debug), ["c"], Footer("Continue", 93);
    BackContinue => "debug_continue_back", "Debug: go back to a breakpoint, in any thread", In(Pane::Debug), ["C"], Palette;
    BreakHere => "debug_breakpoint", "Debug: set a breakpoint at the cursor's line, or remove it", In(Pane::Debug), ["space"], Footer("Break", 83);
    BreakIf => "debug_condition", "Debug: set a breakpoint with a condition", In(Pane::Debug), ["i"], Footer("Break if", 73);
    CursorDown => "debug_cursor_down", "Debug: move the editor's cursor down", In(Pane::Debug), ["."], Palette;
    CursorUp => "debug_cursor_up", "Debug: move the editor's cursor up", In(Pane::Debug), [","], KeysOnly;
    Caller => "debug_caller", "Debug: up the call stack, to the caller", In(Pane::Debug), ["u"], Footer("Caller", 87);
    Callee => "debug_callee", "Debug: back down the call stack", In(Pane::Debug), ["U"], Palette;
    Watch => "debug_watch", "Debug: show an expression for every thread", In(Pane::Debug), ["e"], Footer("Expression", 88);
    Unwatch => "debug_unwatch", "Debug: remove this expression", In(Pane::Debug), ["delete", "x"], Footer("Remove", 84);
    Members => "debug_members", "Debug: list the members of this structure or array, or fold them", In(Pane::Debug), ["enter"], Footer("Open", 89);
    Origin => "debug_origin", "Debug: where was this NaN or infinity born?", In(Pane::Debug), ["f"], Footer("Find NaN's source", 97);
    Writer => "debug_writer", "Debug: who wrote this?", In(Pane::Debug), ["w"], Footer("Who wrote", 92);
    Return => "debug_return", "Debug: return to where the last search began", In(Pane::Debug), ["backspace"], Footer("Return", 77);
    Form => "debug_form", "Debug: the next form: table, numbers, heat map, plot or image", In(Pane::Debug), ["m"], Footer("Map", 91);
    NextArray => "debug_next_array", "Debug: the next buffer, or the next variable", In(Pane::Debug), ["a"], Footer("Next array", 94);
    Stage => "debug_stage", "Buffers: after the launch, the difference, or before", In(Pane::Debug), ["d"], Footer("Difference", 88);
    NextFlaw => "debug_next_flaw", "Buffers: the next NaN, infinite or unwritten element", In(Pane::Debug), ["e"], Footer("Flaw", 87);
    Closer => "debug_closer", "Buffers: look closer, or see all of it", In(Pane::Debug), ["enter", "z"], Footer("Zoom", 84);
    Layout => "debug_layout", "Buffers: set the type and the shape", In(Pane::Debug), ["r"], Footer("Reshape", 83);
    Save => "debug_save", "Buffers: save as .npy or PNG", In(Pane::Debug), ["x"], Footer("Export", 82);
    GoToPrint => "debug_go_to_print", "Printed: go to the moment of this line", In(Pane::Debug), ["enter"], Footer("Go there", 95);
    Filter => "debug_filter", "Printed: only the selected launch, block, warp or thread", In(Pane::Debug), ["f"], Footer("Filter", 94);
    NextThread => "debug_next_thread", "Debug: the next thread", In(Pane::Debug), ["t"], Footer("Thread", 66);
    PreviousThread => "debug_previous_thread", "Debug: the thread before", In(Pane::Debug), ["T"], KeysOnly;
    NextBlock => "debug_next_block", "Debug: the next block", In(Pane::Debug), ["b"], Footer("Block", 78);
    PreviousBlock => "debug_previous_block", "Debug: the block before", In(Pane::Debug), ["B"], KeysOnly;
    NextLaunch => "debug_next_launch", "Debug: the next launch", In(Pane::Debug), ["]"], Footer("Launch", 79);
    PreviousLaunch => "debug_previous_launch", "Debug: the launch before", In(Pane::Debug), ["["], KeysOnly;
    Jump => "debug_jump", "Debug: go to a block, thread or element by number", In(Pane::Debug), ["j"], Footer("Go to", 71);
    Left => "debug_left", "Debug: the thread or element before", In(Pane::Debug), ["left"], KeysOnly;
    Right => "debug_right", "Debug: the next thread or element", In(Pane::Debug), ["right"], KeysOnly;
    Up => "debug_up", "Debug: the row above", In(Pane::Debug), ["up"], KeysOnly;
    Down => "debug_down", "Debug: the row below", In(Pane::Debug), ["down"], KeysOnly;
    FarLeft => "debug_far_left", "Debug: further left", In(Pane::Debug), ["shift+left"], KeysOnly;
    FarRight => "debug_far_right", "Debug: further right", In(Pane::Debug), ["shift+right"], KeysOnly;
    FarUp => "debug_far_up", "Debug: the warp before, or further up", In(Pane::Debug), ["pageup", "shift+up"], KeysOnly;
    FarDown => "debug_far_down", "Debug: the next warp, or further down", In(Pane::Debug), ["pagedown", "shift+down"], KeysOnly;
    First => "debug_first", "Debug: the thread's first line, or the first element", In(Pane::Debug), ["home"], KeysOnly;
    Last => "debug_last", "Debug: the thread's last line, or the last element", In(Pane::Debug), ["end"], KeysOnly;
}

impl Command {
    fn movement(self) -> Option<Move> {
        Some(match self {
            Self::Left => Move::Across(-1),
            Self::Right => Move::Across(1),
            Self::Up => Move::Down(-1),
            Self::Down => Move::Down(1),
            Self::FarLeft => Move::LeapAcross(-1),
            Self::FarRight => Move::LeapAcross(1),
            Self::FarUp => Move::LeapDown(-1),
            Self::FarDown => Move::LeapDown(1),
            Self::First => Move::First,
            Self::Last => Move::Last,
            _ => return None,
        })
    }

    fn step(self) -> Option<(Direction, Stride)> {
        Some(match self {
            Self::Over => (Forward, Stride::Over),
            Self::BackOver => (Backward, Stride::Over),
            Self::Into => (Forward, Stride::Into),
            Self::BackInto => (Backward, Stride::Into),
            Self::Out => (Forward, Stride::Out),
            Self::BackOut => (Backward, Stride::Out),
            Self::Barrier => (Forward, Stride::Barrier),
            Self::BackBarrier => (Backward, Stride::Barrier),
            _ => return None,
        })
    }

    fn view(self, now: View) -> Option<View> {
        let along = |by: usize| View::iter().cycle().nth(now as usize + by);
        match self {
            Self::NextView => along(1),
            Self::PreviousView => along(View::iter().len() - 1),
            _ => View::iter().find(|view| view.command() == self),
        }
    }
}

impl View {
    /// The command that shows it.
    pub fn command(self) -> Command {
        match self {
            Self::Values => Command::Values,
            Self::Buffers => Command::Buffers,
            Self::Printed => Command::Printed,
        }
    }
}

impl Debugger {
    pub(super) fn run(&mut self, command: Command, cx: &mut Context) {
        let aim = |target| DebugFocus {
            target,
            ..DebugFocus::default()
        };
        if let Some(view) = command.view(self.view) {
            return self.show(view, cx);
        }
        if let Some(step) = command.movement() {
            return self.step(step, cx);
        }
        match (command, cursor(cx)) {
            (Command::Debug, _) => self.open(aim(DebugTarget::Cursor), cx),
            (Command::OpenBuffers, _) => self.open(aim(DebugTarget::Buffers), cx),
            (Command::OpenPrinted, _) => self.open(aim(DebugTarget::Printed), cx),
            (Command::Again, _) => self.again(cx),
            (Command::Breakpoint | Command::BreakHere, Some((_, line))) => {
                breakpoints::toggle(line, cx)
            }
            (Command::Condition | Command::BreakIf, Some(spot)) => {
                let now = breakpoints::condition_at_cursor(cx).unwrap_or_default();
                let prompt = prompts::condition(spot, now);
                cx.ask(prompt);
            }
            (Command::ClearBreakpoints, _) => breakpoints::clear(cx),
            (Command::CursorDown, _) => move_cursor_by(1, cx),
            (Command::CursorUp, _) => move_cursor_by(-1, cx),
            (Command::NextLaunch, _) => self.step_launch(1),
            (Command::PreviousLaunch, _) => self.step_launch(-1),
            (Command::Writer, _) => self.find_writer(cx),
            (Command::Origin, _) => {
                if let Some(subject) = self.non_finite() {
                    self.go(Motion::Origin(subject), cx);
                    self.show(View::Values, cx);
                }
            }
            (Command::GoToPrint, _) => self.go_to_print(cx),
            (Command::Filter, _) => self.printed.next_filter(),
            _ => self.run_on_selection(command, cx),
        }
    }

    fn run_on_selection(&mut self, command: Command, cx: &mut Context) {
        let Some(selection) = &mut self.selection else {
            return;
        };
        match command {
            Command::NextThread => selection.step_thread(1),
            Command::PreviousThread => selection.step_thread(-1),
            Command::NextBlock => selection.step_block(1),
            Command::PreviousBlock => selection.step_block(-1),
            Command::Jump => cx.ask(prompts::destination(selection)),
            _ if self.view == View::Buffers => self.run_in_buffers(command, cx),
            _ => self.run_in_values(command, cx),
        }
    }

    fn run_in_values(&mut self, command: Command, cx: &mut Context) {
        let direction = match command {
            Command::BackHere | Command::BackContinue => Backward,
            _ => Forward,
        };
        let motion = match command {
            Command::Cancel => {
                self.values.abandon();
                return cx.effect(Effect::Cancel);
            }
            Command::Watch => return cx.ask(prompts::watch()),
            Command::Unwatch => return self.values.unwatch(),
            Command::Members => return self.values.toggle_members(),
            Command::Form => return self.values.next_form(),
            Command::NextArray => return self.values.step_row(1),
            Command::Caller => return self.pick(Target::Frame(self.values.frame + 1), cx),
            Command::Callee => return self.pick(Target::Frame(self.values.frame - 1), cx),
            Command::Return => self.values.history.pop().map(Motion::Return),
            Command::Here | Command::BackHere => {
                (self.line_at_cursor(cx)).map(|at| Motion::Run(direction, at))
            }
            Command::Continue | Command::BackContinue => self.current().map(|it| {
                let all = breakpoints::all(&it.recorded.code, cx);
                Motion::Continue(direction, all)
            }),
            _ => {
                (command.step()).map(|(direction, stride)| Motion::Go(Go::Step(direction, stride)))
            }
        };
        motion.into_iter().for_each(|it| self.go(it, cx));
    }

    fn run_in_buffers(&mut self, command: Command, cx: &mut Context) {
        let (Some(source), buffers) = (self.source(), &mut self.buffers) else {
            return;
        };
        match command {
            Command::Form => buffers.next_form(&source),
            Command::NextArray => buffers.next_buffer(&source),
            Command::Stage => buffers.next_stage(),
            Command::Closer => buffers.is_close ^= true,
            Command::NextFlaw => {
                let next = buffers.next_flaw(&source);
                next.into_iter()
                    .for_each(|it| buffers.select(&source.buffer().name, it));
            }
            Command::Layout => cx.ask(prompts::layout(&source)),
            Command::Save if buffers.form(&source) == Form::Image => {
                cx.ask(prompts::save(&source, "png"))
            }
            Command::Save => cx.ask(prompts::save(&source, "npy")),
            _ => {}
        }
    }

    fn step(&mut self, step: Move, cx: &mut Context) {
        let source = self.source();
        let Some(selection) = &mut self.selection else {
            return;
        };
        match (self.view, step) {
            (View::Buffers, _) => {
                let width = cx
                    .layout
                    .area(Pane::Debug)
                    .map_or(0, |it| it.width.saturating_sub(2));
                source
                    .into_iter()
                    .for_each(|it| self.buffers.step(step, &it, width));
            }
            (_, Move::Across(by)) => selection.step_thread(by),
            (View::Printed, _) => self.printed.step(step),
            (_, Move::Down(by)) if self.values.form == ValuesForm::Table => {
                self.values.step_row(by)
            }
            (_, Move::Down(by)) => {
                selection.step_thread(by * i64::from(self.values.across(selection)))
            }
            (_, Move::LeapAcross(by)) => selection.step_thread(by * 8),
            (_, Move::LeapDown(by)) => selection.step_thread(by * i64::from(WARP_SIZE)),
            (_, Move::First) => self.go(Motion::Go(Go::Start), cx),
            (_, Move::Last) => self.go(Motion::Go(Go::End), cx),
        }
    }

    pub(super) fn can_run(&self, command: Command, workspace: &Workspace) -> bool {
        use Command as C;
        let selection = match (command, &self.selection) {
            (C::Debug | C::OpenBuffers | C::OpenPrinted | C::Again, _) => {
                return workspace.buffers.active().is_some();
            }
            (C::Breakpoint | C::Condition, _) => return breakpoints::is_in_code(workspace),
            (C::ClearBreakpoints, _) => return breakpoints::exist(workspace),
            (_, None) => return false,
            (_, Some(selection)) => selection,
        };
        let (values, source) = (
            &self.values,
            self.source().filter(|_| self.view == View::Buffers),
        );
        let shown = values.shown.as_ref().filter(|_| self.view == View::Values);
        let has_values = shown.is_some();
        match command {
            C::Cancel => self.view == View::Values && values.is_searching(),
            C::BreakHere | C::BreakIf => has_values && breakpoints::is_in_code(workspace),
            C::Continue | C::BackContinue => has_values && breakpoints::exist(workspace),
            C::Here | C::BackHere | C::Watch => has_values,
            C::CursorDown | C::CursorUp => self.view == View::Values,
            C::Caller => shown.is_some_and(|it| values.frame + 1 < it.stop.stack.len()),
            C::Callee => has_values && values.frame > 0,
            C::Unwatch => has_values && values.selected_watch().is_some(),
            C::Members => {
                has_values
                    && values
                        .selected_column()
                        .is_some_and(|it| !it.members.is_empty())
            }
            C::Return => has_values && !values.history.is_empty(),
            C::Origin => self.non_finite().is_some(),
            C::Writer | C::Form => {
                source.is_some() || has_values && values.selected_column().is_some()
            }
            C::NextArray if has_values => values.form != ValuesForm::Table,
            C::NextArray => source.is_some() && selection.launch().buffers.len() > 1,
            C::Stage | C::Layout | C::Save => source.is_some(),
            C::Closer => source.is_some_and(|it| self.buffers.form(&it) != Form::Numbers),
            C::NextFlaw => source.is_some_and(|it| self.buffers.next_flaw(&it).is_some()),
            C::GoToPrint => self.view == View::Printed && self.printed.count() > 0,
            C::Filter => self.view == View::Printed,
            C::NextThread | C::PreviousThread => self.view != View::Buffers,
            C::NextBlock | C::PreviousBlock => {
                self.view != View::Buffers && selection.launch().shape.grid.count() > 1
            }
            C::NextLaunch | C::PreviousLaunch => self.traced.launches.len() > 1,
            _ => has_values || command.step().is_none(),
        }
    }
}

/// To the next line that is not blank.
fn move_cursor_by(by: isize, cx: &mut Context) {
    let Some(buffer) = cx.buffers.active_mut() else {
        return;
    };
    let lines = std::iter::successors(Some(buffer.cursor().line), |it| it.checked_add_signed(by));
    let lines = lines
        .skip(1)
        .take_while(|it| *it < buffer.document.line_count());
    let starts = |line| {
        Some(Position::new(
            line,
            buffer
                .document
                .line(line)
                .chars()
                .position(|it| !it.is_whitespace())?,
        ))
    };
    if let Some(position) = { lines }.find_map(starts) {
        buffer.set_cursor(position);
    }
}
