//! A session is the process that holds the buffers and jobs. A client is the thin process that
//! holds a terminal. This module is the client, and what the two agree on.

pub mod classroom;
pub mod client;
pub mod decode;
pub mod protocol;
pub mod registry;
pub mod screen;
pub mod terminal;
mod tty;
