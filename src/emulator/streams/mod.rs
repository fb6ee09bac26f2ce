//! Streams: queues of tasks that own their data, in the order that CUDA promises and no more.
//!
//! `queues` holds that order, and `device` runs each task as late as it allows. So a program that
//! lacks a wait sees what it would see on a GPU, and sees it every time. `history` finds tasks that
//! use the same bytes with no order between them, and `schedule` is what the Launches pane shows.

mod clock;
mod device;
mod history;
mod queues;
mod schedule;

pub use clock::{Clock, StreamId};
pub use device::{Device, Task, Traits, Waits};
pub use history::{History, Race};
pub use queues::{Blocking, Goal, Mark};
pub use schedule::{ChildStream, Descent, Entry, Lane, Operation, Schedule};
