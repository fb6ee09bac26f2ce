//! The editor pane: keys and mouse in, text and screen out.

mod completion;
mod find;
mod jumps;
mod keys;
mod mouse;
mod random;
mod splits;
mod view;
mod wrap;

use warpdeck::text::{Document, Editing};

use crate::support::ide::Ide;

/// A zoomed editor of 60 by 11 cells, above its footer. The code starts at column [`GUTTER`].
fn editor(text: &str) -> Ide {
    let mut ide = Ide::new(60, 12).with_file("add.cu", text);
    ide.keys("<alt+z>");
    ide
}

const GUTTER: u16 = 5;

fn document(ide: &mut Ide) -> &mut Document {
    &mut ide.state.workspace.buffers.active_mut().unwrap().document
}

/// The active buffer's text, with its cursors and selections marked.
fn marks(ide: &mut Ide) -> String {
    crate::text::marks(&editing(ide))
}

fn editing(ide: &mut Ide) -> Editing<'_> {
    ide.state.workspace.buffers.active_mut().unwrap().edit()
}

fn numbered(lines: usize) -> String {
    (1..=lines).map(|n| format!("line_{n};\n")).collect()
}
