//! Registers.

use super::key::{self, Key};
use super::state::Register;
use super::{Engine, Extent, Outcome, Request, Vim};

/// `"+` and `"*` are one register.
const CLIPBOARD: char = '+';

impl Register {
    /// Text that ends in a newline is whole lines.
    pub fn from_text(text: &str) -> Self {
        let (extent, text) = match text.strip_suffix('\n') {
            Some(lines) => (Extent::Lines, lines),
            None => (Extent::Characters, text),
        };
        Self {
            extent,
            lines: text.split('\n').map(String::from).collect(),
            width: 0,
        }
    }

    pub fn text(&self) -> String {
        let ending = if self.extent == Extent::Lines {
            "\n"
        } else {
            ""
        };
        self.lines.join("\n") + ending
    }

    fn append(&mut self, more: Self) {
        let mut lines = more.lines.into_iter();
        if more.extent == Extent::Lines {
            self.extent = Extent::Lines;
        }
        if let (Extent::Characters, Some(last)) = (self.extent, self.lines.last_mut()) {
            last.extend(lines.next());
        }
        self.lines.extend(lines);
    }
}

impl Vim {
    /// Tells what the editor's clipboard holds, for `"+`.
    pub fn offer_clipboard(&mut self, text: &str) {
        let registers = &mut self.memory.registers;
        if !text.is_empty() && registers.get(&CLIPBOARD).is_none_or(|it| it.text() != text) {
            registers.insert(CLIPBOARD, Register::from_text(text));
            if self.options.clipboard {
                self.memory.unnamed = Some(CLIPBOARD);
            }
        }
    }
}

impl Engine<'_> {
    pub(super) fn is_writable(register: Option<char>) -> bool {
        register.is_none_or(|name| !"/:.%".contains(name))
    }

    pub(super) fn register(&mut self, name: Option<char>) -> Outcome<Register> {
        let (name, memory) = (name.unwrap_or('"'), &self.vim.memory);
        let stored = |name| memory.registers.get(&name).cloned();
        let found = match name {
            '"' => stored(memory.unnamed.unwrap_or('0')),
            '*' => stored(CLIPBOARD),
            '_' => Some(Register::from_text("")),
            '%' => Some(Register::from_text(self.name)),
            '/' => memory
                .pattern
                .as_ref()
                .map(|it| Register::from_text(&it.source)),
            ':' => memory.commands.last().map(|it| Register::from_text(it)),
            '.' => Some(Register::from_text(&typed_text(&memory.inserted))),
            _ => stored(name.to_ascii_lowercase()),
        };
        found.map_or_else(|| self.complain(format!("Register {name} is empty.")), Ok)
    }

    /// Writes a register, or adds to it where the name is a capital.
    pub(super) fn store(&mut self, name: char, text: Register) {
        let own = match name {
            '"' => '0',
            '*' => CLIPBOARD,
            _ => name.to_ascii_lowercase(),
        };
        let registers = &mut self.vim.memory.registers;
        match registers.get_mut(&own) {
            Some(old) if name.is_uppercase() => old.append(text),
            _ => drop(registers.insert(own, text)),
        }
        self.vim.memory.unnamed = Some(own);
    }

    pub(super) fn store_yank(&mut self, name: Option<char>, text: Register) {
        if name != Some('_') {
            self.share(name, &text);
            self.store(name.unwrap_or('0'), text);
        }
    }

    pub(super) fn store_deletion(&mut self, name: Option<char>, text: Register, is_jump: bool) {
        if name == Some('_') {
            return;
        }
        self.share(name, &text);
        let is_small = text.extent != Extent::Lines && text.lines.len() == 1;
        if let Some(name) = name {
            self.store(name, text.clone());
        }
        if !is_small || is_jump {
            let registers = &mut self.vim.memory.registers;
            for (from, to) in ('1'..='8').rev().zip(('2'..='9').rev()) {
                match registers.remove(&from) {
                    Some(older) => registers.insert(to, older),
                    None => registers.remove(&to),
                };
            }
            registers.insert('1', text.clone());
            if !name.is_some_and(char::is_uppercase) {
                self.vim.memory.unnamed = Some('1');
            }
        }
        if is_small && name.is_none() {
            self.store('-', text);
        }
    }

    fn share(&mut self, name: Option<char>, text: &Register) {
        if name.map_or(self.vim.options.clipboard, |name| "+*".contains(name)) {
            self.requests.retain(|it| !matches!(it, Request::Copy(_)));
            self.requests.push(Request::Copy(text.text()));
            self.vim.memory.registers.insert(CLIPBOARD, text.clone());
        }
    }

    pub(super) fn list_registers(&mut self) {
        let row = |(name, it): (&char, &Register)| {
            format!("\"{name}  {}", key::spell(it.text().chars().take(200)))
        };
        let rows = self.vim.memory.registers.iter().map(row).collect();
        self.requests.push(Request::List("Registers", rows));
    }
}

/// The text that some keys of Insert mode leave.
fn typed_text(keys: &[Key]) -> String {
    let mut text = String::new();
    for &typed in keys {
        match typed {
            key::BACKSPACE | key::CTRL_H => drop(text.pop()),
            key::ENTER | key::PASTED_BREAK => text.push('\n'),
            key::TAB | key::CTRL_J => text.push(typed),
            _ if typed.is_control() || key::is_special(typed) => {}
            _ => text.push(typed),
        }
    }
    text
}
