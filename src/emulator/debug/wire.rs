//! What passes between the debugger and a copy of the program that has one of its launches.

use serde::{Deserialize, Serialize};

use super::model::{
    Breakpoint, Cause, DebugCode, DebugError, Direction, Position, Query, Stop, Table, TableQuery,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::Scalar;

/// The first message.
#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub number: u64,
    pub code: DebugCode,
    pub company: Company,
    /// The most that a block's log may take.
    pub log_bytes: u64,
}

/// The blocks that must run before one that is replayed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Company {
    /// The launch's trace shows that no block sees what another wrote.
    None,
    Earlier,
}

/// Each abandons any question that is being answered.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Its answer has the same number.
    Ask(u64, Question),
    /// Lets go of the log, since another launch is being looked at.
    Rest,
    Nothing,
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    Stop(Query),
    /// Whether the kernel has code for any of these.
    HasLines(Vec<SourceLine>),
    /// The launch's first hit, or its last.
    Hit(Vec<Breakpoint>, Direction),
    Table(TableQuery),
    /// The cell that an expression names, in this frame.
    Cell(Position, usize, String),
    /// The cell of an element.
    Element(u64, Scalar),
    Writer(Inquiry),
    Origin(Inquiry),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Stop(Box<Stop>),
    HasLines(bool),
    Hit(Option<Position>),
    Table(Table),
    Cell(Cell),
    History(History),
}

pub type Reply = (u64, Result<Answer, DebugError>);

/// Some bytes of memory, and what they hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    /// Such as `out[3]`.
    pub name: String,
    /// A generic one.
    pub address: u64,
    pub bytes: u32,
    pub scalar: Option<Scalar>,
    /// Whose it is, in local memory.
    pub thread: u32,
    /// What an expression found in it, if that is a number.
    pub value: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Inquiry {
    pub cell: Cell,
    pub until: Until,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Until {
    Start,
    Moment(Position),
    /// With what a later launch found in the cell, if that is why this one is asked.
    End(Option<Vec<u8>>),
}

#[derive(Serialize, Deserialize)]
pub struct History {
    /// What this launch did, the earliest first.
    pub causes: Vec<Cause>,
    /// If the story begins before this launch: in which cell, and what that held at its start.
    pub earlier: Option<(Cell, Vec<u8>)>,
}
