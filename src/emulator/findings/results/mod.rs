//! Whether a program uses what a call returns, on a GPU and on the CPU.
//!
//! The compiled code decides, so macros, headers and build flags have all had their say.

mod flow;

use std::path::Path;

use super::tables::{Frame, Tables, is_users};
use super::{SourceLine, bare_name, source};
use flow::{Flow, Follower};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Or the author has declined it with a cast to void.
    Used,
    /// By a statement that plainly does no more than call.
    Discarded,
    /// On the way: in a macro, a function or a variable.
    Lost,
}

impl Fate {
    /// By the text of the line alone, where the machine code cannot be read.
    pub fn of_line(at: &SourceLine, function: &str) -> Self {
        match source::discards(at, function) {
            true => Self::Discarded,
            false => Self::Used,
        }
    }

    /// Of a call of `function` with this stack, innermost first. None with no line of the user's.
    pub fn of_call(stack: &[Frame], function: &str, tables: &mut Tables) -> Option<Self> {
        let mut is_librarys = false;
        for (index, (file, address)) in stack.iter().enumerate() {
            for (_, at) in tables.functions(file, *address) {
                if !is_users(&at.file) {
                    is_librarys |= !passes_results_on(&at.file);
                    continue;
                }
                let by_text = Self::of_line(&at, function);
                return Some(match is_dropped(&stack[index..], tables) {
                    // A library such as Thrust sees to the errors of its own calls.
                    _ if is_librarys => Self::Used,
                    None => by_text,
                    Some(false) => Self::Used,
                    Some(true) if by_text == Self::Discarded => by_text,
                    Some(true) => Self::Lost,
                });
            }
        }
        None
    }

    /// For `cudaGetLastError`: whether the error that it returned counts as seen. A bare call is
    /// how a program clears an error that it expects, but after a launch it is an unfinished check.
    pub fn settles(self, is_launch: bool) -> bool {
        self == Self::Used || self == Self::Discarded && !is_launch
    }
}

/// The runtime's C++ overloads return what its C functions do.
fn passes_results_on(header: &Path) -> bool {
    let name = header.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with("cuda_runtime")
}

/// A destructor, or the body of a `std::thread`. Their callers may be out of sight.
fn is_void(symbol: &str) -> bool {
    let name = bare_name(symbol);
    name.starts_with('~') || name == "_M_run"
}

/// Follows the result up the stack for as long as it is returned.
fn is_dropped(stack: &[Frame], tables: &mut Tables) -> Option<bool> {
    for (file, address) in stack {
        if tables.functions(file, *address).is_empty() {
            // The C++ library calls a program only to start a thread.
            let name = file.file_name().unwrap_or_default();
            return Some(name.to_string_lossy().starts_with("libstdc++"));
        }
        let lines = tables.users_functions(file, *address);
        let binary = tables.binary(file)?;
        let mut follower = Follower::new(binary);
        let flow = follower.after_call(address + 1)?;
        let is_kept = |(_, at): &(String, SourceLine)| {
            source::casts_to_void(at) || follower.has_stored && source::fills_aggregate(at)
        };
        match flow {
            _ if lines.iter().any(is_kept) => break,
            Flow::Used => break,
            Flow::Dropped => return Some(true),
            Flow::Returned if is_void(&binary.function_at(*address)?.name) => return Some(true),
            Flow::Returned => {}
        }
    }
    Some(false)
}
