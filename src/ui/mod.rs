//! Views: state in, cells out. A view changes nothing, and draws at any size.

mod canvas;
mod chrome;
mod dialog;
pub mod echo;
mod footer;
pub mod handout;
mod lattice;
mod menu;
mod notes;
pub mod scene;
mod sheet;
pub mod svg;
pub mod text;
mod tour;

mod array_layout;
mod assembly;
pub mod compare;
mod debug;
mod doctor;
mod editor;
mod follow;
mod fragments;
mod gpus;
pub mod grid;
pub mod launches;
mod learn;
mod output;
mod present;
mod problems;
pub mod profile;
mod search;
mod shell;
mod start;
pub mod sweep;
pub mod trace;
mod tree;

use ratatui::layout::Rect;

pub use canvas::{Canvas, Frame};
pub use chrome::Header;
pub use sheet::Sheet;

use crate::app::{Pane, State, workbench};

pub fn render(state: &State) -> Frame {
    let workspace = &state.workspace;
    let mut canvas = Canvas::new(workspace.layout.size(), &workspace.theme);
    let chrome = chrome::Chrome {
        layout: &workspace.layout,
        title: &|pane| pane.title().to_owned(),
        header: &|pane| header(pane, state),
        on_click: |pane| workbench::Event::Focus(pane).into(),
    };
    for slot in workspace.layout.slots() {
        chrome.draw(&slot, &mut canvas);
        let cursor = canvas.cursor;
        if !slot.body.is_empty() {
            canvas.clipped(slot.body, |canvas| {
                draw_pane(slot.pane, state, slot.body, canvas)
            });
        }
        if slot.pane != workspace.layout.focused() {
            canvas.cursor = cursor;
        }
    }
    let caption = state.features.present.caption().unwrap_or_default();
    present::draw_caption(&caption, workspace.layout.caption(), &mut canvas);
    footer::draw(state, &mut canvas);
    if let Some(dialog) = workspace.dialogs.front() {
        canvas.cursor = None;
        canvas.forget_clicks();
        dialog::draw(dialog, workspace.layout.above_footer(), &mut canvas);
    }
    if let Some(pressed) = &state.features.present.pressed {
        present::draw_pressed(pressed, workspace.layout.above_footer(), &mut canvas);
    }
    canvas.finish()
}

fn draw_pane(pane: Pane, state: &State, area: Rect, canvas: &mut Canvas) {
    let State {
        features,
        workspace,
        ..
    } = state;
    match pane {
        Pane::Editor if workspace.buffers.active().is_none() => {
            start::draw(&features.files, workspace, area, canvas)
        }
        Pane::Editor => {
            let spotlight = features.present.spotlight(workspace);
            editor::draw(&features.editor, spotlight, workspace, canvas)
        }
        Pane::Class => follow::draw(&features.follow, workspace, area, canvas),
        Pane::Problems
            if features.workbench.is_first_start
                && workspace.layout.has_editor()
                && features.problems.is_blank() =>
        {
            tour::draw(workspace, area, canvas)
        }
        Pane::Problems => problems::draw(&features.problems, workspace, area, canvas),
        Pane::Assembly => assembly::draw(&features.assembly, workspace, area, canvas),
        Pane::Fragments => fragments::draw(&features.assembly, workspace, area, canvas),
        Pane::Files => tree::draw(&features.tree, workspace, area, canvas),
        Pane::Search => search::draw(&features.search, workspace, area, canvas),
        Pane::Output => output::draw(&features.output, workspace, area, canvas),
        Pane::Grid => grid::draw(&features.grid, workspace, area, canvas),
        Pane::Launches => launches::draw(&features.launches, workspace, area, canvas),
        Pane::Profile => profile::draw(&features.profile, workspace, area, canvas),
        Pane::Compare => compare::draw(&features.compare, workspace, area, canvas),
        Pane::Sweep => sweep::draw(&features.sweep, workspace, area, canvas),
        Pane::Shell => shell::draw(&features.shell, area, canvas),
        Pane::Doctor => doctor::draw(&features.doctor, area, canvas),
        Pane::Trace => trace::draw(&features.trace, workspace, area, canvas),
        Pane::Debug => debug::draw(&features.debug, workspace, area, canvas),
        Pane::Learn => learn::draw(&features.learn, workspace, area, canvas),
        Pane::Gpus => gpus::draw(&features.gpus, workspace, area, canvas),
    }
}

fn header(pane: Pane, state: &State) -> Header {
    let State {
        features,
        workspace,
        ..
    } = state;
    match pane {
        Pane::Editor | Pane::Class => Header::default(),
        Pane::Problems => problems::header(&features.problems, workspace),
        Pane::Assembly => assembly::header(&features.assembly, workspace),
        Pane::Fragments => fragments::header(&features.assembly, workspace),
        Pane::Files => Header::default(),
        Pane::Search => search::header(&features.search),
        Pane::Output => output::header(&features.output, workspace),
        Pane::Grid => grid::header(&features.grid, workspace),
        Pane::Launches => launches::header(&features.launches),
        Pane::Profile => profile::header(&features.profile, workspace),
        Pane::Compare => compare::header(&features.compare),
        Pane::Sweep => sweep::header(&features.sweep),
        Pane::Shell => shell::header(&features.shell),
        Pane::Doctor => Header::default(),
        Pane::Trace => trace::header(&features.trace, workspace),
        Pane::Debug => debug::header(&features.debug, workspace),
        Pane::Learn => learn::header(&features.learn),
        Pane::Gpus => gpus::header(&features.gpus, workspace),
    }
}
