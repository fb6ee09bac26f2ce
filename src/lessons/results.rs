//! The numbers of a failed case.

use crate::geometry::ThreadId;

#[derive(Clone, Debug, Default)]
pub struct CaseArray {
    pub name: String,
    /// The width of a row, if the check gave one with `rows_of`.
    pub columns: Option<usize>,
    pub values: Vec<f64>,
}

/// By their bits, so that NaN equals itself.
impl PartialEq for CaseArray {
    fn eq(&self, other: &Self) -> bool {
        let bits = |it: &Self| Vec::from_iter(it.values.iter().map(|value| value.to_bits()));
        (&self.name, self.columns) == (&other.name, other.columns) && bits(self) == bits(other)
    }
}

impl Eq for CaseArray {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Results {
    /// As they were last uploaded before the comparison.
    pub inputs: Vec<CaseArray>,
    pub wanted: CaseArray,
    pub actual: CaseArray,
    /// In order. Never empty.
    pub wrong: Vec<usize>,
    /// Of the first wrong element.
    pub writer: Option<Writer>,
    /// The wrong elements that are known to have no writer, in order.
    pub unwritten: Vec<usize>,
    /// The check's, if the actual values are all those of a mistake that it knows.
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    /// Among the case's launches, from 0.
    pub launch: u64,
    pub thread: ThreadId,
}
