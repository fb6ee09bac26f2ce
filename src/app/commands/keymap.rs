//! Which keys run which commands: the table's defaults, changed by the settings.

use super::{Key, Scope, Spec, table};
use crate::app::{Command, Pane};
use crate::settings::{KeyBinding, SettingsProblem};

#[derive(Debug)]
struct Binding {
    key: Key,
    scope: Scope,
    command: Command,
}

#[derive(Debug)]
pub struct Keymap {
    bindings: Vec<Binding>,
}

impl Default for Keymap {
    fn default() -> Self {
        let of_row = |&(command, spec): &(Command, Spec)| {
            let keys = spec.keys.iter().filter_map(|key| key.parse().ok());
            keys.map(move |key| Binding {
                key,
                scope: spec.scope,
                command,
            })
        };
        Self {
            bindings: table().iter().flat_map(of_row).collect(),
        }
    }
}

impl Keymap {
    /// The default keys with the user's own on top, and what was wrong with any of those.
    pub fn with(custom: &[KeyBinding]) -> (Self, Vec<SettingsProblem>) {
        let mut keymap = Self::default();
        let problems = custom.iter().filter_map(|binding| {
            let message = keymap.rebind(binding).err()?;
            Some(SettingsProblem {
                place: binding.place.clone(),
                message,
            })
        });
        let problems = problems.collect();
        (keymap, problems)
    }

    fn rebind(&mut self, custom: &KeyBinding) -> Result<(), String> {
        let &(command, Spec { scope, .. }) = table()
            .iter()
            .find(|(_, spec)| spec.name == custom.command)
            .ok_or_else(|| {
                format!(
                    "there is no command \"{}\"; docs/keys.md lists them",
                    custom.command
                )
            })?;
        let keys = custom.keys.iter().map(|key| key.parse::<Key>());
        let keys: Vec<Key> = keys
            .collect::<Result<_, _>>()
            .map_err(|error| error.to_string())?;
        // A key moves to its new command from any other that could be reached at the same time.
        let overlaps = |other: Scope| other == scope || scope == Scope::Global;
        self.bindings.retain(|old| {
            old.command != command && !(keys.contains(&old.key) && overlaps(old.scope))
        });
        self.bindings.extend(keys.into_iter().map(|key| Binding {
            key,
            scope,
            command,
        }));
        Ok(())
    }

    /// The commands that `key` may mean while `focus` has the focus, the pane's own first.
    pub fn candidates(&self, key: Key, focus: Pane) -> impl Iterator<Item = Command> {
        [Scope::In(focus), Scope::Global]
            .into_iter()
            .flat_map(move |scope| {
                let bound = self
                    .bindings
                    .iter()
                    .filter(move |b| b.key == key && b.scope == scope);
                bound.map(|binding| binding.command)
            })
    }

    pub fn keys(&self, command: Command) -> impl Iterator<Item = Key> {
        let bound = self
            .bindings
            .iter()
            .filter(move |binding| binding.command == command);
        bound.map(|binding| binding.key)
    }

    /// Every key of a command, as the help and the palette list them.
    pub fn listed(&self, command: Command) -> String {
        let keys: Vec<String> = self.keys(command).map(|key| key.to_string()).collect();
        keys.join(", ")
    }

    /// How to tell the user to run a command: its first key, or its name in the palette.
    pub fn hint(&self, command: impl Into<Command>) -> String {
        let command = command.into();
        match self.keys(command).next() {
            Some(key) => key.to_string(),
            None => format!("\"{}\" in the palette", command.spec().title),
        }
    }
}
