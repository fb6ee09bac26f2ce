//! The palette and the help, both read from the command table.

use crate::app::commands::{Listing, Scope, table};
use crate::app::dialog::{Choice, Item, Picker};
use crate::app::{Command, Dock, Event, Workspace};
use crate::theme::Role;

pub fn palette(workspace: &Workspace, enabled: impl Fn(Command) -> bool) -> Picker {
    let here = Scope::In(workspace.layout.focused());
    let mut rows: Vec<_> = table()
        .iter()
        .filter(|(_, spec)| spec.listing != Listing::KeysOnly)
        .collect();
    rows.retain(|(command, _)| enabled(*command));
    rows.sort_by_key(|(_, spec)| match spec.listing {
        _ if spec.scope != Scope::Global && spec.scope != here => u16::MAX,
        Listing::Footer(_, rank) => (u8::MAX - rank).into(),
        Listing::Palette | Listing::KeysOnly => u16::MAX - 1,
    });
    let items = rows.into_iter().map(|&(command, spec)| {
        let label = match spec.scope {
            Scope::In(pane) if spec.scope != here && !spec.title.starts_with(pane.title()) => {
                format!("{}: {}", pane.title(), spec.title)
            }
            _ => spec.title.to_owned(),
        };
        Item::new(
            label,
            workspace.keymap.listed(command),
            Event::Command(command),
        )
    });
    Picker::new("Commands", items.collect())
}

/// Every command that has a key. Those of the focused pane come straight after the global ones,
/// or before them if it covers the screen.
pub fn help(workspace: &Workspace, enabled: impl Fn(Command) -> bool) -> Choice {
    let mut scopes: Vec<Scope> = Scope::all().collect();
    let focused = workspace.layout.focused();
    scopes.sort_by_key(|scope| match *scope {
        Scope::In(pane) if pane != focused => 3,
        Scope::In(pane) if pane.home() == Dock::Whole => 0,
        Scope::In(_) => 2,
        Scope::Global => 1,
    });
    let palette = workspace.keymap.hint(super::Command::Palette);
    let leader = workspace.keymap.hint(super::Command::Leader);
    let mut help = Choice::new("Help").text(format!(
        "{leader} opens a menu of letters. {palette} finds any command by its name."
    ));
    for scope in scopes {
        let mut rows: Vec<_> = table()
            .iter()
            .filter(|(_, spec)| spec.scope == scope)
            .collect();
        rows.retain(|(command, _)| workspace.keymap.ways(*command).next().is_some());
        rows.sort_by_key(|(command, spec)| match spec.listing {
            Listing::Footer(_, rank) if enabled(*command) => (0, u8::MAX - rank),
            Listing::Footer(..) | Listing::Palette => (1, 0),
            Listing::KeysOnly => (2, 0),
        });
        if !rows.is_empty() {
            help = help.text("").styled(Role::Accent, scope.heading());
        }
        for (command, spec) in rows {
            help = help.keyed(workspace.keymap.listed(*command), spec.title);
        }
    }
    help
}
