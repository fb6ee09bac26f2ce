//! The Trace pane's commands.

use strum::IntoEnumIterator;

use super::scene::Move;
use super::{Paint, Request, Scene, Scope as Extent, Trace, View, Which, Zoom, questions};
use crate::app::commands::commands;
use crate::app::traced::{DebugFocus, DebugTarget};
use crate::app::{Context, Feature, Pane, Signal, Workspace};

commands! {
    Trace => "trace", "Trace: run on the CPU, and draw what the threads did", Global, ["f9", "alt+t"], Footer("Trace", 68);
    Stop => "stop_trace", "Stop tracing, and keep the launches so far", Global, ["shift+f9", "alt+shift+t"], Footer("Stop trace", 89);
    Show => "show_trace", "Show Trace: what the threads did", Global, ["alt+6"], Palette;
    Open => "trace_open", "Trace: open this launch, or look closer at the data", In(Pane::Trace), ["enter", "+"], Footer("Open", 88);
    Back => "trace_back", "Trace: back out, to whole buffers and then the launches", In(Pane::Trace), ["backspace", "-"], Footer("Back", 58);
    NextView => "trace_next_view", "Trace: the next view", In(Pane::Trace), ["tab"], Footer("View", 87);
    PreviousView => "trace_previous_view", "Trace: the view before", In(Pane::Trace), ["shift+tab"], KeysOnly;
    Launches => "trace_launches", "Trace: list the launches", In(Pane::Trace), ["0", "l"], Palette;
    Threads => "trace_threads", "Trace: Threads, who ran this line", In(Pane::Trace), ["1"], Palette;
    Data => "trace_data", "Trace: Data, who touched which element", In(Pane::Trace), ["2"], Palette;
    Coalescing => "trace_coalescing", "Trace: Coalescing, lanes against sectors", In(Pane::Trace), ["3"], Palette;
    Shared => "trace_shared", "Trace: Shared memory, lanes against banks", In(Pane::Trace), ["4"], Palette;
    Time => "trace_time", "Trace: Time, step through a block", In(Pane::Trace), ["5"], Palette;
    Layout => "trace_layout", "Trace: Layout, the grid on its matrix", In(Pane::Trace), ["6"], Palette;
    Debug => "trace_debug", "Trace: debug this thread, with its values", In(Pane::Trace), ["d"], Footer("Debug", 89);
    Printed => "trace_printed", "Trace: what the kernels printed", In(Pane::Trace), ["p"], Footer("Printed", 89);
    Play => "trace_play", "Trace: play the block's steps, or pause", In(Pane::Trace), ["space"], Footer("Play", 88);
    NextLine => "trace_next_line", "Trace: the kernel's next line", In(Pane::Trace), ["."], Footer("Line", 86);
    PreviousLine => "trace_previous_line", "Trace: the line before", In(Pane::Trace), [","], KeysOnly;
    Whole => "trace_whole_kernel", "Trace: the whole kernel, or the line at the cursor", In(Pane::Trace), ["w"], Footer("Kernel", 72);
    NextRequest => "trace_next_request", "Trace: the warp's next request; in Layout, the thread's next element", In(Pane::Trace), ["r"], Footer("Request", 83);
    PreviousRequest => "trace_previous_request", "Trace: the request, or element, before", In(Pane::Trace), ["R"], KeysOnly;
    NextThread => "trace_next_thread", "Trace: the next thread", In(Pane::Trace), ["t"], Footer("Thread", 66);
    PreviousThread => "trace_previous_thread", "Trace: the thread before", In(Pane::Trace), ["T"], KeysOnly;
    NextBlock => "trace_next_block", "Trace: the next block", In(Pane::Trace), ["b"], Footer("Block", 74);
    PreviousBlock => "trace_previous_block", "Trace: the block before", In(Pane::Trace), ["B"], KeysOnly;
    NextLaunch => "trace_next_launch", "Trace: the next launch", In(Pane::Trace), ["]"], Footer("Launch", 62);
    PreviousLaunch => "trace_previous_launch", "Trace: the launch before", In(Pane::Trace), ["["], KeysOnly;
    Jump => "trace_jump", "Trace: go to a block, thread or element by number", In(Pane::Trace), ["j"], Footer("Go to", 60);
    NextFlaw => "trace_next_flaw", "Trace: the next flawed element, or the worst request", In(Pane::Trace), ["e"], Footer("Flaw", 70);
    NextBuffer => "trace_next_buffer", "Trace: the next buffer", In(Pane::Trace), ["a"], Footer("Array", 84);
    Colour => "trace_colour", "Trace: colour the data by block, warp or thread", In(Pane::Trace), ["c"], Footer("Colour", 82);
    Width => "trace_row_width", "Trace: set the buffer's row width", In(Pane::Trace), ["m"], Footer("Matrix", 71);
    Compare => "trace_compare", "Trace: compare with another launch or with before the edit, or stop comparing", In(Pane::Trace), ["v"], Footer("Versus", 73);
    OtherSide => "trace_other_side", "Trace: go to the other launch of the two", In(Pane::Trace), ["o"], Footer("Other", 83);
    Export => "trace_export", "Trace: export this view as SVG or text", In(Pane::Trace), ["x"], Footer("Export", 54);
    Live => "trace_live", "Trace: live, follow each edit", In(Pane::Trace), ["L"], Footer("Live", 56);
    StopAfter => "trace_stop_after", "Trace again, and stop the program after a launch", In(Pane::Trace), ["s"], Palette;
    Input => "trace_input", "Trace again, with other input for the program", In(Pane::Trace), ["i"], Palette;
    Left => "trace_left", "Trace: the thread, element or step before", In(Pane::Trace), ["left"], KeysOnly;
    Right => "trace_right", "Trace: the next thread, element or step", In(Pane::Trace), ["right"], KeysOnly;
    Up => "trace_up", "Trace: the launch, warp, row or barrier before", In(Pane::Trace), ["up"], KeysOnly;
    Down => "trace_down", "Trace: the next launch, warp, row or barrier", In(Pane::Trace), ["down"], KeysOnly;
    FarLeft => "trace_far_left", "Trace: further left", In(Pane::Trace), ["shift+left"], KeysOnly;
    FarRight => "trace_far_right", "Trace: further right", In(Pane::Trace), ["shift+right"], KeysOnly;
    FarUp => "trace_far_up", "Trace: further up", In(Pane::Trace), ["pageup", "shift+up"], KeysOnly;
    FarDown => "trace_far_down", "Trace: further down", In(Pane::Trace), ["pagedown", "shift+down"], KeysOnly;
    First => "trace_first", "Trace: the first", In(Pane::Trace), ["home"], KeysOnly;
    Last => "trace_last", "Trace: the last", In(Pane::Trace), ["end"], KeysOnly;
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

    fn view(self, scene: &Scene) -> Option<View> {
        let along = |by: usize| View::iter().cycle().nth(scene.view as usize + by);
        match self {
            Self::NextView => along(1),
            Self::PreviousView => along(View::iter().len() - 1),
            Self::Open if scene.view == View::Launches => match scene.subject.launch().shape.rank()
            {
                1 => Some(View::Threads),
                _ => Some(View::Layout),
            },
            Self::Back if !scene.view.draws_buffers() || scene.zoom == Zoom::Whole => {
                Some(View::Launches)
            }
            _ => View::iter().find(|view| view.command() == self),
        }
    }
}

impl View {
    fn draws_buffers(self) -> bool {
        matches!(self, Self::Data | Self::Layout)
    }

    /// The command that shows it.
    pub fn command(self) -> Command {
        match self {
            Self::Launches => Command::Launches,
            Self::Threads => Command::Threads,
            Self::Data => Command::Data,
            Self::Coalescing => Command::Coalescing,
            Self::Shared => Command::Shared,
            Self::Time => Command::Time,
            Self::Layout => Command::Layout,
        }
    }
}

impl Trace {
    pub(super) fn run(&mut self, command: Command, cx: &mut Context) {
        if command != Command::Play {
            self.is_playing = false;
        }
        match command {
            Command::Trace if cx.is_in_exercise() => self.begin(Request::default(), cx),
            Command::Trace => {
                self.begin(Request::default(), cx);
                // While it is live, the user means to go on typing.
                if !self.live.is_on {
                    cx.layout.focus(Pane::Trace);
                }
            }
            Command::Stop => self.stop(cx),
            Command::Show => cx.layout.focus(Pane::Trace),
            Command::Live => self.toggle_live(cx),
            Command::StopAfter => cx.ask(questions::last_launch(self.scene.as_ref())),
            Command::Input => {
                let prompt = questions::input(self.typed_input(cx));
                cx.ask(prompt);
            }
            Command::Play => self.toggle_play(cx),
            Command::NextLaunch => self.step_launch(Move::Down(1), cx),
            Command::PreviousLaunch => self.step_launch(Move::Down(-1), cx),
            Command::Compare => self.toggle_comparison(cx),
            _ => self.run_in_scene(command, cx),
        }
    }

    fn run_in_scene(&mut self, command: Command, cx: &mut Context) {
        let Some(scene) = &mut self.scene else { return };
        if let Some(view) = command.view(scene) {
            return scene.open(view);
        }
        match (command, command.movement()) {
            (_, Some(step)) if scene.view == View::Launches => self.step_launch(step, cx),
            (_, Some(step)) => {
                scene.step(step);
                scene.move_cursor_in_time(cx);
            }
            (Command::NextLine, _) => scene.go_to_line(scene.neighbouring_line(1), cx),
            (Command::PreviousLine, _) => scene.go_to_line(scene.neighbouring_line(-1), cx),
            (Command::OtherSide, _) => {
                if let Some(compared) = &mut scene.compared {
                    std::mem::swap(compared, &mut scene.subject);
                    scene.move_cursor(cx);
                }
            }
            (Command::Debug | Command::Printed, _) => {
                cx.signal(Signal::DebugWanted(scene.debug_focus(command)))
            }
            (Command::Jump, _) => cx.ask(questions::destination(&scene.subject)),
            (Command::Width, _) => cx.ask(questions::row_width(&scene.subject)),
            (Command::Export, _) => cx.ask(questions::export(scene)),
            _ => scene.adjust(command),
        }
    }

    pub(super) fn can_run(&self, command: Command, workspace: &Workspace) -> bool {
        let scene = match (command, &self.scene) {
            (Command::Trace | Command::Live | Command::StopAfter | Command::Input, _) => {
                return workspace.buffers.active().is_some();
            }
            (Command::Stop, _) => return self.is_busy(),
            (Command::Show, _) => return true,
            (_, None) => return false,
            (_, Some(scene)) => scene,
        };
        let (view, launch) = (scene.view, scene.subject.launch());
        let has_data = view.draws_buffers() && !launch.buffers.is_empty();
        match command {
            Command::Open => view == View::Launches || has_data && scene.zoom == Zoom::Whole,
            Command::Back | Command::Jump | Command::NextThread => view != View::Launches,
            Command::Play => view == View::Time && scene.subject.analysis().is_some(),
            Command::NextLine | Command::Whole => {
                !matches!(view, View::Launches | View::Time | View::Layout)
            }
            Command::NextRequest | Command::PreviousRequest => {
                view.memory().is_some() || view == View::Layout && has_data
            }
            Command::NextBlock => view != View::Launches && launch.shape.grid.count() > 1,
            Command::NextFlaw if has_data => scene.subject.next_flaw().is_some(),
            Command::NextFlaw => view.memory().is_some(),
            Command::NextBuffer | Command::Width => has_data,
            Command::Colour => has_data && view == View::Data,
            Command::NextLaunch => self.launches.len() > 1,
            Command::Compare => {
                self.launches.len() > 1
                    || scene.compared.is_some()
                    || self.live.before(&scene.subject.recorded).is_some()
            }
            Command::OtherSide => scene.compared.is_some(),
            Command::Printed => self.launches.iter().any(|it| it.launch.printed.total > 0),
            _ => true,
        }
    }
}

impl Scene {
    pub(super) fn open(&mut self, view: View) {
        self.view = view;
        self.subjects_mut().for_each(|it| it.request = None);
        if view == View::Time {
            self.subject.seek_line();
        }
    }

    /// The selection, for the debugger. From the Data view that is an element, and from the list any NaN.
    fn debug_focus(&self, command: Command) -> DebugFocus {
        let subject = &self.subject;
        let element = match self.view {
            View::Data => subject.selected_buffer().map(|it| (it, subject.element)),
            View::Launches => subject.recorded.new_nan(),
            _ => None,
        };
        DebugFocus {
            launch: Some(Which::Number(subject.launch().number)),
            thread: Some(subject.id()),
            target: match element {
                _ if command == Command::Printed => DebugTarget::Printed,
                Some((it, element)) => {
                    DebugTarget::Element(it.name.clone(), element.saturating_sub(it.origin))
                }
                None if subject.launch().is_library_call() => DebugTarget::Buffers,
                None => DebugTarget::Cursor,
            },
            watches: Vec::new(),
        }
    }

    fn adjust(&mut self, command: Command) {
        let subject = &mut self.subject;
        match (command, self.view.memory()) {
            (Command::Open, _) => self.zoom = Zoom::Close,
            (Command::Back, _) => self.zoom = Zoom::Whole,
            (Command::Whole, _) if self.scope == Extent::Line => self.scope = Extent::Kernel,
            (Command::Whole, _) => self.scope = Extent::Line,
            (Command::NextRequest, Some(memory)) => self.step_request(memory, 1),
            (Command::PreviousRequest, Some(memory)) => self.step_request(memory, -1),
            (Command::NextRequest, None) => subject.step_own_element(1),
            (Command::PreviousRequest, None) => subject.step_own_element(-1),
            (Command::NextThread, _) => self.step_thread(1),
            (Command::PreviousThread, _) => self.step_thread(-1),
            (Command::NextBlock, _) => self.step_block(1),
            (Command::PreviousBlock, _) => self.step_block(-1),
            (Command::NextFlaw, Some(memory)) => self.go_to_worst(memory),
            (Command::NextFlaw, None) => subject.go_to_flaw(),
            (Command::NextBuffer, _) => {
                let next = (subject.buffer + 1) % subject.launch().buffers.len();
                match (subject.follow_thread(next), self.view) {
                    (true, _) => {}
                    (false, View::Layout) => (subject.buffer, subject.element) = (next, 0),
                    (false, _) => subject.pick_element(next, 0),
                }
            }
            (Command::Colour, _) => {
                self.paint = match self.paint {
                    Paint::Block => Paint::Warp,
                    Paint::Warp => Paint::Thread,
                    Paint::Thread => Paint::Block,
                }
            }
            _ => {}
        }
    }
}
