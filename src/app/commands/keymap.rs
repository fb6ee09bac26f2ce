//! Which keys run which commands: the table's defaults, changed by the settings.

use std::collections::HashMap;

use super::menu::{GROUPS, LETTERS};
use super::sequence::{Sequence, Stroke, Trie};
use super::{Key, Keyboard, Scope, Spec, named, table};
use crate::app::{Command, Pane};
use crate::settings::{KeyBinding, SettingsProblem};

const LEADER: &str = "leader";

struct Binding {
    keys: Sequence,
    command: Command,
}

#[derive(Debug)]
pub struct Keymap {
    trie: Trie<Command>,
    bound: HashMap<Command, Vec<Sequence>>,
    is_customised: bool,
    pub keyboard: Keyboard,
    /// Says which keys Vim has taken, while its keys are on. The user is told of others.
    pub is_taken: fn(Key) -> bool,
}

/// The keys that may follow an unfinished sequence.
#[derive(Clone, Debug)]
pub struct Continuations {
    pub title: String,
    pub entries: Vec<Continuation>,
}

#[derive(Clone, Debug)]
pub struct Continuation {
    pub key: Key,
    pub label: &'static str,
    pub is_enabled: bool,
    pub next: Next,
}

#[derive(Clone, Debug)]
pub enum Next {
    Command(Command),
    More(Continuations),
}

impl Default for Keymap {
    fn default() -> Self {
        Self::with(&[]).0
    }
}

impl Keymap {
    /// The default keys with the user's own on top, and what was wrong with any of those.
    pub fn with(custom: &[KeyBinding]) -> (Self, Vec<SettingsProblem>) {
        let mut bindings = defaults();
        // The leader goes first, since its old key is free only once it has moved.
        let (leaders, others) = custom
            .iter()
            .partition::<Vec<_>, _>(|binding| binding.command == LEADER);
        let problems = leaders.into_iter().chain(others).filter_map(|binding| {
            Some(SettingsProblem {
                message: rebind(&mut bindings, binding).err()?,
                place: binding.place.clone(),
            })
        });
        let problems = problems.collect();
        let mut keymap = Self {
            trie: Trie::default(),
            bound: HashMap::default(),
            is_customised: !custom.is_empty(),
            keyboard: Keyboard::default(),
            is_taken: |_| false,
        };
        for Binding { keys, command } in bindings {
            keymap.trie.insert(&keys.0, command);
            keymap.bound.entry(command).or_default().push(keys);
        }
        (keymap, problems)
    }

    /// Puts these keys in place of the user's earlier ones, and returns what was wrong with any.
    pub fn customise(&mut self, custom: &[KeyBinding]) -> Vec<SettingsProblem> {
        if custom.is_empty() && !self.is_customised {
            return Vec::new();
        }
        let (keymap, problems) = Self::with(custom);
        *self = Self {
            keyboard: self.keyboard,
            is_taken: self.is_taken,
            ..keymap
        };
        problems
    }

    /// The commands that `key` may mean while `focus` has the focus, the pane's own first.
    pub fn candidates(&self, key: Key, focus: Pane) -> impl Iterator<Item = Command> {
        let node = self.trie.after(Stroke::Key(key));
        let bound = node.map_or(&[][..], |node| &node.values);
        [Scope::In(focus), Scope::Global]
            .into_iter()
            .flat_map(move |scope| bound.iter().filter(move |it| it.spec().scope == scope))
            .copied()
    }

    /// What may follow `first`, if any sequence starts with it.
    pub fn continuations(
        &self,
        first: Stroke,
        enabled: &dyn Fn(Command) -> bool,
    ) -> Option<Continuations> {
        let node = self.trie.after(first)?;
        let title = self.key_of(first)?.to_string();
        (!node.branches.is_empty()).then(|| self.below(node, title, first, enabled))
    }

    fn below(
        &self,
        node: &Trie<Command>,
        title: String,
        reached_by: Stroke,
        enabled: &dyn Fn(Command) -> bool,
    ) -> Continuations {
        let entry = |(stroke, branch): &(Stroke, Trie<Command>)| {
            let key = self.key_of(*stroke)?;
            let mut commands = branch.values.iter().copied();
            let usable = commands.clone().find(|command| enabled(*command));
            let (label, is_enabled, next) = match usable.or(commands.next()) {
                // Another pane's own keys would only be in the way.
                Some(command) if usable.is_none() && is_of_a_side_pane(command) => return None,
                Some(command) => (label(command), usable.is_some(), Next::Command(command)),
                None => {
                    let group = GROUPS.iter().find(|(letter, _)| {
                        reached_by == Stroke::Leader && key.typed() == Some(*letter)
                    });
                    let label = group.map_or("More", |(_, label)| label);
                    let title = format!("{title} {key}");
                    let more = self.below(branch, title, *stroke, enabled);
                    (label, true, Next::More(more))
                }
            };
            Some(Continuation {
                key,
                label,
                is_enabled,
                next,
            })
        };
        let mut entries: Vec<_> = node.branches.iter().filter_map(entry).collect();
        entries.sort_by_key(|entry| matches!(entry.next, Next::More(_)));
        Continuations { title, entries }
    }

    fn sequences(&self, command: Command) -> impl Iterator<Item = &Sequence> {
        self.bound.get(&command).into_iter().flatten()
    }

    /// The single keys that run a command, those that this terminal passes on first.
    pub fn keys(&self, command: Command) -> impl Iterator<Item = Key> {
        [true, false].into_iter().flat_map(move |passes| {
            let keys = self.sequences(command).filter_map(Sequence::single);
            keys.filter(move |key| self.keyboard.passes(*key) == passes)
        })
    }

    pub fn leader(&self) -> Option<Key> {
        self.keys(named(LEADER)?).next()
    }

    fn key_of(&self, stroke: Stroke) -> Option<Key> {
        match stroke {
            Stroke::Leader => self.leader(),
            Stroke::Key(key) => Some(key),
        }
    }

    /// Each way to run a command, as the keys to press.
    pub fn ways(&self, command: Command) -> impl Iterator<Item = Vec<Key>> {
        self.sequences(command)
            .filter_map(|keys| keys.0.iter().map(|it| self.key_of(*it)).collect())
    }

    /// The ways whose keys this terminal passes on.
    pub fn usable_ways(&self, command: Command) -> impl Iterator<Item = Vec<Key>> {
        let is_in_editor = matches!(
            command.spec().scope,
            Scope::Global | Scope::In(Pane::Editor)
        );
        self.ways(command)
            .filter(|keys| keys.iter().all(|key| self.keyboard.passes(*key)))
            .filter(move |keys| !(is_in_editor && (self.is_taken)(keys[0])))
    }

    /// Every key of a command, as the help and the palette list them.
    pub fn listed(&self, command: Command) -> String {
        let ways: Vec<String> = self.ways(command).map(|keys| spell(&keys)).collect();
        ways.join(", ")
    }

    /// How to tell the user to run a command: its first keys that work, or its name in the palette.
    pub fn hint(&self, command: impl Into<Command>) -> String {
        let command = command.into();
        match self.usable_ways(command).chain(self.ways(command)).next() {
            Some(keys) => spell(&keys),
            None => format!("\"{}\" in the palette", command.spec().title),
        }
    }

    /// As `hint`, for where only the leader is heard.
    pub fn menu_hint(&self, command: impl Into<Command>) -> String {
        let command = command.into();
        let found = self.ways(command).find(|keys| keys.len() > 1);
        found.map_or_else(|| self.hint(command), |keys| spell(&keys))
    }
}

fn is_of_a_side_pane(command: Command) -> bool {
    ![Scope::Global, Scope::In(Pane::Editor)].contains(&command.spec().scope)
}

fn spell(keys: &[Key]) -> String {
    let keys: Vec<String> = keys.iter().map(Key::to_string).collect();
    keys.join(" ")
}

fn label(command: Command) -> &'static str {
    let Spec { name, title, .. } = command.spec();
    let row = LETTERS.iter().find(|(_, own, _)| own == name);
    row.map_or(title, |(.., label)| label)
}

fn defaults() -> Vec<Binding> {
    let direct = table().iter().flat_map(|&(command, spec)| {
        let keys = spec.keys.iter().filter_map(|keys| keys.parse().ok());
        keys.map(move |keys| Binding { keys, command })
    });
    let in_menu = LETTERS.iter().filter_map(|(letters, name, _)| {
        Some(Binding {
            keys: format!("{LEADER} {letters}").parse().ok()?,
            command: named(name)?,
        })
    });
    direct.chain(in_menu).collect()
}

fn rebind(bindings: &mut Vec<Binding>, custom: &KeyBinding) -> Result<(), String> {
    let name = &custom.command;
    let command = named(name)
        .ok_or_else(|| format!("there is no command \"{name}\"; docs/keys.md lists them"))?;
    let wanted = custom.keys.iter().map(|keys| keys.parse());
    let wanted: Vec<Sequence> = wanted
        .collect::<Result<_, _>>()
        .map_err(|error| format!("{error}"))?;
    let is_taken = |old: &Binding| wanted.iter().any(|keys| keys.overlaps(&old.keys));
    let is_leader = |old: &&Binding| old.command.spec().name == LEADER;
    // The leader is the only way out of the shell.
    if name == LEADER {
        let suits = |keys: &Sequence| keys.single().is_some_and(|key| key.typed().is_none());
        if wanted.is_empty() || !wanted.iter().all(suits) {
            return Err("the leader needs a single key that types nothing, like \"ctrl+g\"".into());
        }
    } else if bindings.iter().filter(is_leader).all(is_taken) {
        return Err("that is the leader's key; give \"leader\" another first".into());
    }
    // A key moves to its new command from any other that could be reached at the same time.
    let scope = command.spec().scope;
    let competes = |old: &Binding| {
        scope == Scope::Global || old.command.spec().scope == scope || old.keys.is_in_menu()
    };
    let keeps_letter = !wanted.is_empty() && !wanted.iter().any(Sequence::is_in_menu);
    bindings.retain(|old| match old.command == command {
        true => keeps_letter && old.keys.is_in_menu(),
        false => !(is_taken(old) && competes(old)),
    });
    let kept = bindings.iter().position(|old| old.command == command);
    let at = kept.unwrap_or(bindings.len());
    let new = wanted.into_iter().map(|keys| Binding { keys, command });
    bindings.splice(at..at, new);
    Ok(())
}
