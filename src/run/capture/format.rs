//! The files that capturer.cpp writes.

use serde::Deserialize;

use crate::run::launches::format::Launch;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Saved(Box<Saved>),
    /// In bytes.
    TooLarge(u64),
    Trouble(String),
}

#[derive(Deserialize)]
pub struct Saved {
    pub symbol: String,
    /// The architecture that it was compiled for.
    #[serde(default)]
    pub sm: u32,
    #[serde(default)]
    pub is_cooperative: bool,
    pub launch: Launch,
    pub arguments: Vec<Vec<u8>>,
    pub variables: Vec<Variable>,
    /// Variables, tensors, and allocations in which no tensor is known.
    pub buffers: Vec<Range>,
    /// The allocations that the tensors were cut from, if they are within the limit.
    pub segments: Vec<Range>,
    /// Why the launch did not get to its end.
    pub failure: Option<String>,
}

#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub address: u64,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Range {
    pub address: u64,
    pub size: u64,
}
