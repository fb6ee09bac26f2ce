//! Which keys a terminal passes on. Every binding works if its key does come: this only decides
//! which one the user is told to press.

use crossterm::event::{KeyCode, KeyModifiers};

use super::Key;
use crate::host::Environment;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumIter)]
pub enum Keyboard {
    #[default]
    Xterm,
    /// Terminal and iTerm2, where Option types accents and the F-keys need Fn.
    Mac,
    Putty,
    VsCode,
}

impl Keyboard {
    pub fn of(environment: &Environment) -> Self {
        let variable = |name| {
            let value = environment.get(name).and_then(|value| value.to_str());
            value.unwrap_or_default()
        };
        // ssh passes LC_TERMINAL on, and tmux leaves VS Code's own variables.
        match variable("TERM_PROGRAM") {
            "vscode" => Self::VsCode,
            "Apple_Terminal" | "iTerm.app" => Self::Mac,
            "tmux" if !variable("VSCODE_IPC_HOOK_CLI").is_empty() => Self::VsCode,
            _ if variable("LC_TERMINAL") == "iTerm2" => Self::Mac,
            _ if variable("TERM").starts_with("nsterm") => Self::Mac,
            _ if variable("TERM").starts_with("putty") => Self::Putty,
            _ => Self::Xterm,
        }
    }

    /// Whether `key` reaches a program, with the terminal's settings as they come.
    pub fn passes(self, key: Key) -> bool {
        use KeyCode::{Backspace, Char, Down, End, F, Home, Left, PageDown, PageUp, Right, Up};
        let has = |modifier| key.modifiers.contains(modifier);
        let (alt, control) = (has(KeyModifiers::ALT), has(KeyModifiers::CONTROL));
        let is_modified = control || has(KeyModifiers::SHIFT);
        match (self, key.code) {
            (Self::Mac, F(_)) => false,
            (Self::Mac, Char('b' | 'f') | Backspace) => true,
            (Self::Mac, _) => !alt,
            (Self::Putty, F(_) | Up | Down | Left | Right | Home | End | PageUp | PageDown) => {
                !is_modified
            }
            (Self::VsCode, F(1 | 3 | 5 | 6 | 11)) => false,
            (Self::VsCode, Char('p' | 'e' | 'f' | 'g' | 'j' | 'k' | 'q') | PageUp | PageDown) => {
                !control
            }
            _ => true,
        }
    }
}
