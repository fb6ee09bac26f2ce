//! Carrying out what the Vim engine asks of the editor.

use super::{Effect, Event, OPENING, ShellCommand};
use crate::app::commands::named;
use crate::app::dialog::Choice;
use crate::app::editor::{self, Command, Editor};
use crate::app::workspace::Attention;
use crate::app::{Buffer, BufferId, Context, Pane, Signal};
use crate::text::printable;
use crate::text::vim::{ExRequest, Request, Verb, Way, key};

/// The most lines of a command's output that are shown.
const MOST_LINES: usize = 2000;

/// Runs another feature's command, by its name in the table.
fn run(name: &str, cx: &mut Context) {
    cx.send(crate::app::Event::Command(match named(name) {
        Some(command) => command,
        None => return,
    }));
}

fn run_by_way(way: Way, [forward, backward]: [&str; 2], cx: &mut Context) {
    run(
        if way == Way::Forward {
            forward
        } else {
            backward
        },
        cx,
    );
}

fn bring_up(cx: &mut Context, is_wanted: impl Fn(&Buffer) -> bool) -> Option<BufferId> {
    let id = cx.buffers.iter().find(|buffer| is_wanted(buffer))?.id;
    cx.buffers.activate(id);
    cx.signal(Signal::BroughtUp(id));
    Some(id)
}

fn list<'a>(title: &str, rows: impl Iterator<Item = &'a str>) -> Choice {
    let rows = rows.map(|row| printable(&row.replace('\t', "    ")));
    rows.fold(Choice::new(printable(title)), Choice::text)
        .dismiss('q', "Close")
}

fn ex(verb: Verb, force: bool, argument: String) -> Signal {
    Signal::Ex(ExRequest {
        verb,
        force,
        argument,
    })
}

impl Editor {
    pub(super) fn carry_out(&mut self, request: Request, cx: &mut Context) {
        match request {
            Request::Inform(text) => cx.inform(text),
            Request::Complain(text) => cx.warn(text),
            Request::List(title, rows) => cx.ask(list(title, rows.iter().map(String::as_str))),
            Request::Copy(text) => cx.copy(text),
            Request::Show(file) => drop(bring_up(cx, |it| it.id.number() == file.0)),
            Request::AlternateFile => {
                let other = cx.buffers.iter().nth(1).map(|it| it.id);
                bring_up(cx, |it| Some(it.id) == other);
            }
            Request::Window(key) => self.window_key(key, cx),
            Request::Definition => run("go_to_definition", cx),
            Request::Explain => run("explain", cx),
            Request::Leader => run("leader", cx),
            Request::Suspend => run("suspend", cx),
            Request::Change(way) => run_by_way(way, ["next_change", "previous_change"], cx),
            Request::Problem(way) => run_by_way(way, ["next_problem", "previous_problem"], cx),
            Request::NextFile(way) => run_by_way(way, ["next_file", "previous_file"], cx),
            Request::Ex(request) => self.ex(request, cx),
            Request::Shell(text) => self.start_shell(text, None, cx),
            Request::Filter { command, input } => self.start_shell(command, Some(input), cx),
        }
    }

    fn window_key(&mut self, key: key::Key, cx: &mut Context) {
        // Ctrl may still be held.
        let letter = if key < ' ' {
            (key as u8 + b'`') as char
        } else {
            key
        };
        let command = match letter {
            's' | 'S' => Command::SplitDown,
            'v' => Command::SplitRight,
            'w' | 'p' if !cx.buffers.splits().are_many() => return run("next_pane", cx),
            'w' => Command::NextSplit,
            'W' | 'p' => Command::PreviousSplit,
            'h' | key::LEFT | key::BACKSPACE => Command::FocusLeft,
            'j' | key::DOWN => Command::FocusDown,
            'k' | key::UP => Command::FocusUp,
            'l' | key::RIGHT => Command::FocusRight,
            'c' => Command::CloseSplit,
            'o' => Command::OnlySplit,
            '>' => Command::SplitWider,
            '<' => Command::SplitNarrower,
            '+' => Command::SplitTaller,
            '-' => Command::SplitShorter,
            '=' => Command::EvenSplits,
            'q' => {
                let (verb, argument) = (Verb::Quit, String::new());
                return self.ex(
                    ExRequest {
                        verb,
                        force: false,
                        argument,
                    },
                    cx,
                );
            }
            _ => return,
        };
        cx.send(command);
    }

    /// What is about files is passed on to their feature.
    fn ex(
        &mut self,
        ExRequest {
            verb,
            force,
            argument,
        }: ExRequest,
        cx: &mut Context,
    ) {
        let is_split = cx.buffers.splits().are_many();
        match verb {
            Verb::Split | Verb::SplitBeside => {
                cx.send(if verb == Verb::Split {
                    Command::SplitDown
                } else {
                    Command::SplitRight
                });
                if !argument.is_empty() {
                    self.edit_file(false, argument, cx);
                }
            }
            Verb::Edit if argument == "#" => self.carry_out(Request::AlternateFile, cx),
            Verb::Edit if !argument.is_empty() => self.edit_file(force, argument, cx),
            Verb::Quit if is_split => cx.send(Command::CloseSplit),
            Verb::WriteQuit | Verb::Exit if is_split => {
                let verb = if verb == Verb::Exit {
                    Verb::Update
                } else {
                    Verb::Write
                };
                cx.signal(ex(verb, force, argument));
                cx.send(Command::CloseSplit);
            }
            Verb::Close => cx.send(Command::CloseSplit),
            Verb::Only => cx.send(Command::OnlySplit),
            Verb::Buffer if argument == "#" => self.carry_out(Request::AlternateFile, cx),
            Verb::Buffer if !argument.is_empty() => {
                let is_named = |it: &Buffer| match argument.parse::<u32>() {
                    Ok(number) => it.id.number() == number,
                    Err(_) => it.name().contains(&argument),
                };
                if bring_up(cx, is_named).is_none() {
                    cx.warn(format!("No open file is called {argument}."));
                }
            }
            Verb::Buffer | Verb::Buffers => run("switch_file", cx),
            Verb::NewFile => run("new_file", cx),
            Verb::Make => run("build", cx),
            Verb::Terminal => run("shell", cx),
            Verb::Help => run("help", cx),
            Verb::Set => match argument.as_str() {
                "nu" | "number" | "nonu" | "nonumber" | "wrap" | "nowrap" => {
                    let settings = &mut cx.settings.editor;
                    let flag = if argument.ends_with("wrap") {
                        &mut settings.wrap
                    } else {
                        &mut settings.line_numbers
                    };
                    *flag = !argument.starts_with("no");
                    cx.signal(Signal::SettingsChanged);
                }
                _ => cx.warn(format!("{argument} is not an option here.")),
            },
            _ => cx.signal(ex(verb, force, argument)),
        }
    }

    fn edit_file(&mut self, force: bool, name: String, cx: &mut Context) {
        self.vim.is_opening = true;
        cx.after(OPENING.0, OPENING.1, Event::Opened);
        cx.signal(ex(Verb::Edit, force, name));
    }

    fn start_shell(&mut self, text: String, input: Option<String>, cx: &mut Context) {
        let input = input.zip(cx.buffers.active());
        let command = ShellCommand {
            text,
            input: input.map(|(input, it)| (input, it.id, it.document.revision())),
            folder: cx.folder.clone(),
            environment: cx.environment().clone(),
        };
        (self.vim.is_running_shell, self.vim.awaits_shell) = (true, true);
        cx.effect(editor::Effect::Vim(Effect::Run(command.into())));
    }

    pub(super) fn shell_ended(
        &mut self,
        command: ShellCommand,
        output: Result<String, String>,
        cx: &mut Context,
    ) {
        self.vim.is_running_shell = false;
        let Some((_, id, revision)) = command.input else {
            let (Ok(printed) | Err(printed)) = &output;
            return match (printed.lines().count(), output.is_ok()) {
                (0, _) => cx.inform(format!("{} printed nothing.", command.text)),
                (1, true) => cx.inform(printed.trim_end()),
                (1, false) => cx.warn(printed.trim_end()),
                (count, _) => {
                    if self.vim.awaits_shell && cx.layout.focused() == Pane::Editor {
                        cx.attention = Attention::Waiting;
                    }
                    let last = printed.lines().skip(count.saturating_sub(MOST_LINES));
                    cx.ask_as_requested(list(&format!(":!{}", command.text), last));
                }
            };
        };
        let is_unchanged = cx
            .buffers
            .active()
            .is_some_and(|it| (it.id, it.document.revision()) == (id, revision));
        let output = output.and_then(|text| {
            is_unchanged
                .then_some(text)
                .ok_or("The text changed meanwhile.".into())
        });
        if let Err(why) = &output {
            cx.warn(format!(
                "The text is as it was. {}",
                why.lines().take(3).collect::<Vec<_>>().join(" ")
            ));
        }
        self.drive(cx, |engine| engine.filter_ended(output.ok().as_deref()));
    }
}
