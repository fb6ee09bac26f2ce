//! The Debug pane: values, buffers and printed lines.

mod buffers;
mod heat;
mod numbers;
mod page;
mod plot;
mod printed;
mod table;
mod values;

use page::Page;
use ratatui::layout::{Margin, Rect};
use strum::IntoEnumIterator;

use super::trace::words;
use super::{Canvas, Header};
use crate::app::Workspace;
use crate::app::debug::{Command, Debugger, View};
use crate::app::layout::split_rows;
use crate::app::trace::Command as Tracing;
use crate::app::traced::Status;
use crate::theme::Role;

pub fn draw(debugger: &Debugger, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Some(selection) = &debugger.selection else {
        return canvas.hint(area, &why_empty(debugger, workspace));
    };
    let page = Page {
        debugger,
        workspace,
        selection,
    };
    let (top, body) = split_rows(area.inner(Margin::new(1, 0)), 1);
    let tabs = View::iter().map(|view| (view.to_string(), view == debugger.view, view.command()));
    let rest = page::draw_choices(tabs, top, canvas);
    match debugger.view {
        View::Values => page.values(rest, body, canvas),
        View::Buffers => page.buffers(rest, body, canvas),
        View::Printed => page.printed(rest, body, canvas),
    }
}

pub fn header(debugger: &Debugger, workspace: &Workspace) -> Header {
    let badge = match debugger.traced.status {
        Status::Building => Some(("building…", Role::Accent)),
        Status::Running => Some(("running…", Role::Accent)),
        _ if debugger.selection.is_none() => None,
        Status::Failed(_) => Some(("✗ old", Role::Error)),
        _ => debugger
            .is_old(workspace)
            .then_some(("▲ old", Role::Warning)),
    };
    let name = debugger.selection.iter().flat_map(|it| {
        let number = (format!("#{}", it.launch().number + 1), Role::Muted);
        let number = Some(number).filter(|_| debugger.traced.launches.len() > 1);
        number
            .into_iter()
            .chain([(words::launch(it.launch()), Role::Strong)])
    });
    Header {
        badge: badge.map(|(text, role)| (text.to_owned(), role)),
        detail: name.collect(),
    }
}

fn why_empty(debugger: &Debugger, workspace: &Workspace) -> String {
    let (start, stop) = (
        workspace.keymap.hint(Command::Again),
        workspace.keymap.hint(Tracing::Stop),
    );
    match &debugger.traced.status {
        Status::Idle => format!(
            "Press {start} here to run the program on the CPU, and see every thread's values."
        ),
        Status::Building => format!("Building for the CPU. {stop} stops it."),
        Status::Running => format!("Running on the CPU. {stop} stops it, and keeps what it did."),
        Status::Failed(why) => format!("There is nothing to debug: {why}. {start} tries again."),
        Status::Over(printed) => {
            format!("The program launched no kernel. {start} runs it again.\n\n{printed}")
        }
    }
}
