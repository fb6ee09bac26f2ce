//! Reading a `:` line, and the commands that are not about lines of text.

use super::address::{self, Addresses};
use super::command::Spacing;
use super::state::{Destination, Input, Region};
use super::{Engine, ExRequest, Outcome, Place, Request, Verb, Way, line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Name {
    Substitute,
    Global,
    Vglobal,
    Normal,
    Shell,
    Read,
    Delete,
    Yank,
    Put,
    Move,
    Copy,
    Join,
    Shift(Way),
    Sort,
    Retab,
    Mark,
    Print,
    Travel(Way),
    NoHighlight,
    Set,
    Registers,
    Marks,
    Silent,
    NextFile(Way),
    Problem(Way),
    Editor(Verb),
}

/// Each name, and how many of its letters are enough.
const NAMES: &[(&str, usize, Name)] = {
    use Name::*;
    use Verb as V;
    use Way::{Backward, Forward};
    &[
        ("substitute", 1, Substitute),
        ("&", 1, Substitute),
        ("global", 1, Global),
        ("vglobal", 1, Vglobal),
        ("normal", 4, Normal),
        ("!", 1, Shell),
        ("read", 1, Read),
        ("delete", 1, Delete),
        ("yank", 1, Yank),
        ("put", 2, Put),
        ("move", 1, Move),
        ("copy", 2, Copy),
        ("t", 1, Copy),
        ("join", 1, Join),
        (">", 1, Shift(Forward)),
        ("<", 1, Shift(Backward)),
        ("sort", 3, Sort),
        ("retab", 3, Retab),
        ("mark", 2, Mark),
        ("k", 1, Mark),
        ("print", 1, Print),
        ("undo", 1, Travel(Backward)),
        ("redo", 3, Travel(Forward)),
        ("nohlsearch", 3, NoHighlight),
        ("set", 2, Set),
        ("setlocal", 4, Set),
        ("registers", 3, Registers),
        ("marks", 5, Marks),
        ("silent", 3, Silent),
        ("bnext", 2, NextFile(Forward)),
        ("next", 1, NextFile(Forward)),
        ("bprevious", 2, NextFile(Backward)),
        ("previous", 4, NextFile(Backward)),
        ("cnext", 2, Problem(Forward)),
        ("cprevious", 2, Problem(Backward)),
        ("write", 1, Editor(V::Write)),
        ("update", 2, Editor(V::Update)),
        ("wall", 2, Editor(V::WriteAll)),
        ("saveas", 3, Editor(V::SaveAs)),
        ("wq", 2, Editor(V::WriteQuit)),
        ("xit", 1, Editor(V::Exit)),
        ("wqall", 3, Editor(V::WriteQuitAll)),
        ("xall", 2, Editor(V::WriteQuitAll)),
        ("quit", 1, Editor(V::Quit)),
        ("qall", 2, Editor(V::QuitAll)),
        ("edit", 1, Editor(V::Edit)),
        ("tabedit", 4, Editor(V::Edit)),
        ("enew", 3, Editor(V::NewFile)),
        ("split", 2, Editor(V::Split)),
        ("vsplit", 2, Editor(V::SplitBeside)),
        ("close", 3, Editor(V::Close)),
        ("only", 2, Editor(V::Only)),
        ("buffer", 1, Editor(V::Buffer)),
        ("buffers", 7, Editor(V::Buffers)),
        ("ls", 2, Editor(V::Buffers)),
        ("bdelete", 2, Editor(V::DeleteBuffer)),
        ("make", 3, Editor(V::Make)),
        ("terminal", 3, Editor(V::Terminal)),
        ("help", 1, Editor(V::Help)),
    ]
};

/// Splits an argument from the commands that follow it after a `|`.
fn until_bar(text: &str) -> (&str, &str) {
    let mut bars = text.match_indices('|').map(|(at, _)| at);
    match bars.find(|&at| !line::is_escaped(text, at)) {
        Some(at) => (text[..at].trim(), &text[at + 1..]),
        None => (text.trim(), ""),
    }
}

impl Engine<'_> {
    pub(super) fn ex(&mut self, mut rest: &str) -> Outcome {
        while !rest.is_empty() && matches!(self.vim.input, Input::Command) {
            self.spend(1)?;

            rest = self.ex_command(rest.trim_start_matches([':', ' ', '\t']))?;
            self.keep_on_text();
        }
        Ok(())
    }

    /// Obeys the first command of a line, and returns the others.
    fn ex_command<'t>(&mut self, mut rest: &'t str) -> Outcome<&'t str> {
        let mut range = self.addresses(&mut rest)?;
        let letters = rest.len()
            - rest
                .trim_start_matches(|it: char| it.is_ascii_alphabetic())
                .len();
        // `:k` needs no space before its mark.
        let letters = if letters == 2 && rest.starts_with('k') {
            1
        } else {
            letters
        };
        let (word, mut rest) = rest.split_at(if letters > 0 {
            letters
        } else {
            line::next(rest, 0)
        });
        if matches!(word, "" | "|") {
            if range.given > 0 {
                self.go_to_line(range.last.max(1) - 1);
            }
            return Ok(rest);
        }
        let fits = |(full, least, _): &&(&str, usize, Name)| {
            word.len() >= *least && full.starts_with(word)
        };
        let Some(&(.., name)) = NAMES.iter().find(fits) else {
            return self.complain(format!("There is no command :{word}."));
        };
        let force = !matches!(name, Name::Substitute | Name::Shell)
            && address::sign(&mut rest, "!").is_some();
        if range.first.max(range.last) > self.line_count() {
            return self.complain("The range is outside the file.");
        }
        if range.first > range.last {
            return self.complain("The range is backwards.");
        }
        if range.given == 0
            && matches!(
                name,
                Name::Global | Name::Vglobal | Name::Sort | Name::Retab
            )
        {
            (range.first, range.last) = (1, self.line_count());
        }
        match name {
            Name::Substitute => return self.substitute(range, rest, word == "&"),
            Name::Global | Name::Vglobal => {
                self.global(range.lines(), rest, name == Name::Global && !force)?
            }
            Name::Normal => self.normal(range, rest.trim_start())?,
            Name::Shell => self.shell(
                rest,
                (range.given > 0).then(|| Destination::Replace(range.lines())),
            )?,
            Name::Read if force || rest.trim_start().starts_with('!') => {
                let command = rest.trim_start().trim_start_matches('!');
                self.shell(command, Some(Destination::Below(range.last)))?;
            }
            Name::Read => {
                let quoted = rest.trim().replace('\'', r"'\''");
                self.run_shell(
                    format!("cat -- '{quoted}'"),
                    Some(Destination::Below(range.last)),
                );
            }
            Name::Silent => {
                let (heard, outcome) = (self.requests.len(), self.ex(rest));
                let said = self
                    .requests
                    .split_off(heard.min(self.requests.len()))
                    .into_iter();
                let is_heard = |it: &Request| match it {
                    Request::Inform(_) => false,
                    Request::Complain(_) => !force,
                    _ => true,
                };
                self.requests.extend(said.filter(is_heard));
                outcome.or_else(|failed| force.then_some(()).ok_or(failed))?;
            }
            _ => {
                let (argument, others) = until_bar(rest);
                self.plain_command(name, range, force, argument)?;
                return Ok(others);
            }
        }
        Ok("")
    }

    /// A command whose argument ends at a `|`.
    fn plain_command(
        &mut self,
        name: Name,
        mut range: Addresses,
        force: bool,
        mut rest: &str,
    ) -> Outcome {
        let register = match name {
            Name::Delete | Name::Yank | Name::Put => {
                let name = rest
                    .chars()
                    .next()
                    .filter(|it| name == Name::Put || !it.is_ascii_digit());
                rest = rest[name.map_or(0, char::len_utf8)..].trim_start();
                name
            }
            _ => None,
        };
        let mut levels = 1;
        if matches!(
            name,
            Name::Delete | Name::Yank | Name::Join | Name::Shift(_)
        ) {
            while matches!(name, Name::Shift(_)) && address::sign(&mut rest, "<>").is_some() {
                levels += 1;
            }
            rest = rest.trim_start();
            self.take_count(&mut range, &mut rest)?;
            if !rest.is_empty() || !Self::is_writable(register) {
                return self.complain(format!("The command cannot end with {rest}."));
            }
        }
        let lines = range.lines();
        match name {
            Name::Delete | Name::Shift(_) => {
                self.mark_jump();
                self.go_to_line(lines.start);
                let mut region = Region::of_lines(lines.clone());
                region.start = self.cursor;
                match name {
                    Name::Shift(way) => {
                        let last = self.line(lines.end - 1);
                        self.shift(&region, way, levels)?;
                        self.cursor.line = lines.end - 1;
                        if last != self.own_line() {
                            self.cursor.byte = line::margin(&self.own_line());
                        }
                    }
                    _ => self.delete(&region, register),
                }
            }
            Name::Yank => self.yank(&Region::of_lines(lines), register),
            Name::Put => {
                self.cursor.line = lines.end - 1;
                self.put_below(range.last.saturating_sub(force.into()), register)?;
            }
            Name::Move | Name::Copy => match self.address(&mut rest)? {
                Some(below) if below <= self.line_count() && name == Name::Move => {
                    self.move_lines(lines, below)?
                }
                Some(below) if below <= self.line_count() => self.copy_lines(lines, below),
                _ => return self.complain("That needs the line to go below."),
            },
            Name::Join => {
                self.cursor.line = lines.start;
                let count = if range.given < 2 { 2 } else { lines.len() };
                if count > 1 && lines.start + count <= self.line_count() {
                    self.join(
                        count,
                        if force {
                            Spacing::AsItIs
                        } else {
                            Spacing::OneSpace
                        },
                    );
                    self.go_to_text();
                }
            }
            Name::Sort => self.sort(lines, rest, force)?,
            Name::Retab => self.retab(lines),
            Name::Mark => {
                self.set_mark(rest.parse().unwrap_or(' '), Place::new(lines.end - 1, 0))?
            }
            Name::Print => self.print(lines),
            Name::Travel(way) => drop(self.travel(way, 1)),
            Name::NoHighlight => self.vim.memory.highlighting = false,
            Name::Set => {
                for word in rest.split_whitespace() {
                    if !self.vim.options.set(word) {
                        self.ask_editor(Verb::Set, false, word);
                    }
                }
            }
            Name::Registers => self.list_registers(),
            Name::Marks => {
                let row = |(name, at): (&char, &Place)| {
                    format!("{name} {:>6}  {}", at.line + 1, self.line(at.line).trim())
                };
                let rows = self.local.marks.iter().map(row).collect();
                self.requests.push(Request::List("Marks", rows));
            }
            Name::NextFile(way) => self.requests.push(Request::NextFile(way)),
            Name::Problem(way) => self.requests.push(Request::Problem(way)),
            Name::Editor(Verb::Write)
                if range.given > 0 && lines.len() < self.line_count()
                    || rest.starts_with(['!', '>']) =>
            {
                return self.complain("Only a whole file can be written, and only to a file.");
            }
            Name::Editor(verb) => self.ask_editor(verb, force, rest),
            _ => {}
        }
        Ok(())
    }

    /// A count after a command makes its range so many lines, from the last on.
    pub(super) fn take_count(&mut self, range: &mut Addresses, rest: &mut &str) -> Outcome {
        match address::number(rest) {
            Some(0) => return self.complain("A count must be more than 0."),
            Some(count) => {
                (range.first, range.given) = (range.last.max(1), range.given + 1);
                range.last = self.line_count().min(range.first + count - 1);
            }
            None => {}
        }
        Ok(())
    }

    fn ask_editor(&mut self, verb: Verb, force: bool, argument: &str) {
        let argument = self.expand(argument, None).replace("\\ ", " ");
        self.requests.push(Request::Ex(ExRequest {
            verb,
            force,
            argument,
        }));
    }

    /// Puts the file's name for `%`, with Vim's `:r`, `:h` and `:t`. For the shell it is quoted.
    fn expand(&self, text: &str, quote: Option<fn(&str) -> String>) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('%') {
            rest = after;
            if let Some(before) = before.strip_suffix('\\') {
                expanded.extend([before, "%"]);
                continue;
            }
            let mut path = std::path::PathBuf::from(self.name);
            while let Some((":r" | ":h" | ":t", after)) = rest.split_at_checked(2) {
                path = match &rest[..2] {
                    ":r" => path.with_extension(""),
                    ":t" => path.file_name().unwrap_or_default().into(),
                    _ => path
                        .parent()
                        .filter(|it| *it != "")
                        .unwrap_or(".".as_ref())
                        .into(),
                };
                rest = after;
            }
            let path = path.to_string_lossy();
            expanded.extend([
                before,
                &quote.map_or_else(|| path.to_string(), |quote| quote(&path)),
            ]);
        }
        expanded + rest
    }

    fn shell(&mut self, command: &str, destination: Option<Destination>) -> Outcome {
        let quote = |name: &str| shlex::try_quote(name).unwrap_or_default().into_owned();
        let command = match (
            command.trim().strip_prefix('!'),
            &self.vim.memory.shell_command,
        ) {
            (Some(more), Some(last)) => format!("{last}{more}"),
            _ => self.expand(command.trim(), Some(quote)),
        };
        if command.is_empty() || self.depth > 0 || self.visiting.is_some() {
            return self.complain(":! needs a command, and cannot run inside :g or :normal.");
        }
        self.vim.memory.shell_command = Some(command.clone());
        self.run_shell(command, destination);
        Ok(())
    }

    fn run_shell(&mut self, command: String, destination: Option<Destination>) {
        let Some(destination) = destination else {
            return self.requests.push(Request::Shell(command));
        };
        let input = match &destination {
            Destination::Replace(lines) => self.lines(lines.clone()).join("\n") + "\n",
            Destination::Below(_) => String::new(),
        };
        self.vim.input = Input::Shell(destination);
        self.requests.push(Request::Filter { command, input });
    }
}
