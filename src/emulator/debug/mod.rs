//! The debugger's engine: every thread's values at any point of a block, by running it again.
//!
//! `debugger` and `launches` are the parent's side, and the rest runs in a copy of the program as
//! it was before a launch. There `kernel` loads the code that keeps every variable in memory, and
//! `timeline` holds a block's `log` of lines and stores. `motion` moves along it, and `expression`
//! reads the `state` there. `search`, `writer` and `origin` each run blocks once more.

mod arithmetic;
mod calls;
mod debugger;
mod dwarf;
mod expression;
mod kernel;
mod launches;
mod lines;
mod log;
mod model;
mod motion;
mod origin;
mod reach;
mod replay;
mod search;
mod server;
mod sources;
mod state;
mod table;
mod taint;
mod timeline;
mod tracker;
mod types;
mod value;
mod wire;
mod writer;

pub use debugger::Debugger;
pub use launches::{Starter, Traced};
pub use lines::find_line;
pub use model::*;
pub(super) use server::serve;
pub use value::Value;
