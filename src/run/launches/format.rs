//! The files that recorder.cpp writes.

use std::path::PathBuf;

use serde::Deserialize;

use super::Kind;
use crate::geometry::Shape;

pub const VERSION: u32 = 1;

/// Innermost first: a loaded file, and an address in it.
pub type Stack = Vec<(PathBuf, u64)>;

/// A line of the log.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// Sites are numbered from 0, in the order of their lines.
    Site(Stack),
    Work(Work),
}

#[derive(Deserialize)]
pub struct Work {
    pub kind: Kind,
    pub symbol: String,
    pub start: u64,
    pub end: u64,
    pub device: u32,
    pub stream: u32,
    pub bytes: u64,
    pub launch: Option<Launch>,
    pub site: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Launch {
    pub shape: Shape,
    pub shared: u64,
}

#[derive(Deserialize)]
pub struct Summary {
    pub version: u32,
    pub ended: bool,
    /// Why recording failed, or nothing.
    pub trouble: String,
    pub dropped: u64,
    pub first: u64,
    pub last: u64,
    pub totals: Vec<Total>,
    pub failures: Vec<Failure>,
}

#[derive(Deserialize)]
pub struct Total {
    pub kind: Kind,
    pub symbol: String,
    pub count: u64,
    pub nanoseconds: u64,
    pub bytes: u64,
}

#[derive(Deserialize)]
pub struct Failure {
    pub function: String,
    pub code: i32,
    pub count: u64,
    /// How often cudaGetLastError or cudaPeekAtLastError returned it.
    pub fetched: u64,
    pub launch: Option<Launch>,
    pub symbol: Option<String>,
    pub bytes: Option<u64>,
    pub stack: Stack,
    pub fetched_at: Stack,
}
