//! The session process: one loop that owns the state, runs its effects and paces its frames.

mod arrivals;
mod host;
mod lane;
mod link;
mod rehearsal;
mod server;
mod stoppable;
mod timers;
mod viewer;
mod workers;

pub use host::Host;
pub use lane::Lane;
pub use rehearsal::rehearse;
pub use server::start_session;
pub use workers::{Workers, examine};
