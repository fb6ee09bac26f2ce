//! How a command is started and cancelled.
