//! How a feature, or the user, names a place for the debugger.

use crate::app::picture::Which;
use crate::emulator::trace::Launch;
use crate::geometry::source::whole_number;
use crate::geometry::{Dim3, Shape, ThreadId};

/// Whatever is None stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugFocus {
    pub launch: Option<Which>,
    pub thread: Option<ThreadId>,
    pub target: DebugTarget,
    /// Expressions to watch from now on.
    pub watches: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DebugTarget {
    /// The values at the editor's cursor.
    #[default]
    Cursor,
    /// The thread's first line.
    Start,
    /// The thread's fault, or else its run of a line with a finding, or of the cursor's.
    Finding,
    /// The line that wrote an element, given as a parameter's name and an index.
    Writer(String, u64),
    /// That element, in its buffer.
    Element(String, u64),
    Buffers,
    Printed,
    /// Whatever the pane was showing.
    Same,
}

/// `block 3,1 thread 5`, or either half. One number counts through all of them, x first.
pub fn thread_named(text: &str, shape: Shape, now: ThreadId) -> Result<ThreadId, String> {
    let text = text.to_lowercase();
    let (block, thread) = text.split_once("thread").unwrap_or((&text, ""));
    let place = |text: &str, extent: Dim3, now: Dim3, noun: &str| {
        let text = text.trim_matches([' ', ',']);
        let at = match whole_number(text).ok().and_then(|it| it.try_into().ok()) {
            _ if text.is_empty() => Some(now),
            Some(linear) => (linear < extent.count()).then(|| extent.at(linear)),
            None => Dim3::parse(text, 0)
                .ok()
                .filter(|at| extent.clamp(*at) == *at),
        };
        let last = extent.at(extent.count() - 1).label(extent.rank());
        at.ok_or_else(|| format!("The {noun}s go from 0 to {last}."))
    };
    let block = block.trim().trim_start_matches("block");
    Ok(ThreadId {
        block: place(block, shape.grid, now.block, "block")?,
        thread: place(thread, shape.block, now.thread, "thread")?,
    })
}

/// `out[130]`, as a parameter's name and an index. None if the text has no such form.
pub fn element_named(text: &str, launch: &Launch) -> Result<Option<(String, u64)>, String> {
    let Some((name, index)) = text
        .trim()
        .strip_suffix(']')
        .and_then(|it| it.split_once('['))
    else {
        return Ok(None);
    };
    let name = name.trim();
    let (buffer, first) = (launch.element_named(name, 0))
        .ok_or_else(|| format!("This launch has no buffer called {name}."))?;
    let count = launch.buffers[buffer].elements() - first;
    match whole_number(index.trim())
        .ok()
        .and_then(|it| it.try_into().ok())
    {
        Some(index) if index < count => Ok(Some((name.to_owned(), index))),
        _ => Err(format!("{name} has {count} elements, from 0.")),
    }
}
