//! What the debugger is asked, and what it answers. All of it is plain data.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::value::Value;
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::Scalar;
use crate::geometry::{Dim3, Shape};

/// A program's device code, compiled with its debug tables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugCode {
    pub units: Vec<DebugUnit>,
}

/// One source file's part of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugUnit {
    pub ptx: String,
    /// The source and then its own headers, as they were compiled.
    pub files: Vec<(PathBuf, String)>,
    /// The macros that flags define, each as `NAME=VALUE` or `NAME`.
    pub defines: Vec<String>,
}

/// A point in a block's run, just before some of its threads start a line. It is the same for
/// whichever thread is selected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Moment {
    /// It is when this thread comes to this mark for the `hit`th time. No hit is the block's start.
    pub(super) thread: u32,
    pub(super) mark: u32,
    pub(super) hit: u32,
}

/// The selected thread, and where the debugger stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// As `trace::Launch::number`, from 0.
    pub launch: u64,
    /// Blocks and threads are numbered with x counting fastest.
    pub block: u64,
    pub thread: u32,
    pub moment: Moment,
}

impl Position {
    pub fn start(launch: u64, block: u64, thread: u32) -> Self {
        Self {
            launch,
            block,
            thread,
            moment: Moment::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    pub from: Position,
    pub go: Go,
    /// The call whose variables are wanted, as an index into [`Stop::stack`]. Past its end is the kernel.
    pub frame: usize,
    pub expressions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Go {
    Stay,
    /// To the thread's first line, or its last.
    Start,
    End,
    /// To where the thread is about to run a line for the `hit`th time, from 1, or else for the
    /// last time. If it never runs the line, the nearest thread or block that does is selected.
    Line {
        at: SourceLine,
        hit: u32,
    },
    Step(Direction, Stride),
    /// To the thread's `printf` with this number, from 0.
    Printed(u32),
    /// To the thread's fault. With none, as `Line` to the line of a finding, or else to the end.
    Finding(Option<SourceLine>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stride {
    Into,
    Over,
    Out,
    Barrier,
    Line(SourceLine),
    /// To the next that any thread hits, in other blocks and launches too. That thread is selected.
    Breakpoints(Vec<Breakpoint>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakpoint {
    pub at: SourceLine,
    pub condition: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub position: Position,
    pub reason: Reason,
    /// The line that is about to run.
    pub at: SourceLine,
    /// For each thread of the block, whether it is about to run that line. The others have no values.
    pub present: Vec<bool>,
    /// Which run of the line this is for the selected thread, from 1. It is 0 if that is not present.
    pub hit: u32,
    /// How often it runs the line in all, once the block has been run to its end.
    pub hits: Option<u32>,
    /// The user's own calls, the innermost first.
    pub stack: Vec<Call>,
    /// Those in scope in the chosen call: parameters, and then locals as they are declared.
    pub variables: Vec<Column>,
    /// One for each of the query's, or what is wrong with it.
    pub expressions: Vec<Result<Column, String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// It went where it was asked to.
    Arrived,
    Breakpoint,
    /// The thread has nothing earlier, or later, of the kind that was asked for.
    Start,
    End,
    /// The present threads stop here, part way through the line, for this reason.
    Fault(String),
    /// No thread hits a breakpoint in that direction, so it has stayed.
    NoHit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// With its template arguments, such as `sum<float>`.
    pub function: String,
    pub at: SourceLine,
}

/// A variable or an expression, for each thread of a block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub type_name: String,
    /// Expressions for what it holds or points to, such as `p.x` or `row[0]`.
    pub members: Vec<String>,
    pub(super) values: Vec<Value>,
    /// For each thread, an index into `values`. Neighbours with the same value share one.
    pub(super) indexes: Vec<Option<u16>>,
}

impl Column {
    pub(super) fn empty(name: &str, threads: usize) -> Self {
        Self {
            name: name.to_owned(),
            indexes: vec![None; threads],
            ..Self::default()
        }
    }

    /// None for a thread that is not there.
    pub fn get(&self, thread: usize) -> Option<&Value> {
        let index = (*self.indexes.get(thread)?)?;
        self.values.get(usize::from(index))
    }

    /// One for each thread of the block.
    pub fn each(&self) -> impl Iterator<Item = Option<&Value>> {
        (0..self.indexes.len()).map(|thread| self.get(thread))
    }

    pub fn is_uniform(&self) -> bool {
        self.values.windows(2).all(|pair| pair[0] == pair[1])
    }

    pub fn set(&mut self, thread: usize, value: Value) {
        if self.values.last() != Some(&value) {
            self.values.push(value);
        }
        if self.indexes.len() <= thread {
            self.indexes.resize(thread + 1, None);
        }
        self.indexes[thread] = Some(self.values.len() as u16 - 1);
    }
}

/// What "who wrote this?" and "where was it born?" are asked of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// A variable or an element, as the selected thread sees it.
    Expression {
        at: Position,
        frame: usize,
        text: String,
    },
    /// An element of a buffer.
    Element {
        launch: u64,
        side: Side,
        address: u64,
        scalar: Scalar,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Before,
    After,
}

/// One link of an answer to those questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Such as `expf(100) made inf at softmax.cu:12, in thread 3 of block 0`.
    pub text: String,
    /// Just before the line that did it. None if no kernel did.
    pub position: Option<Position>,
}

/// Expressions as each thread of a block sees them at one of its own runs of a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableQuery {
    pub at: SourceLine,
    /// None is the first that reaches the line.
    pub launch: Option<u64>,
    pub block: Dim3,
    pub hit: u32,
    pub expressions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub kernel: String,
    pub launch: u64,
    pub shape: Shape,
    pub columns: Vec<Column>,
    /// The most times that any thread of the block ran the line, counted no further than the hit.
    pub most_hits: u32,
    /// What stopped threads of the block before they got there.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum DebugError {
    /// It says what would do.
    #[error("{0}")]
    Refused(String),
    #[error("the copy of the program that replays this launch has ended: run it again")]
    Lost,
    #[error("the replay was cancelled")]
    Cancelled,
}
