//! Reads the log that `harness.cuh` and the emulator write together.

use std::collections::HashMap;

use anyhow::{Context, bail};

use super::budget::Budget;
use crate::emulator::grading::{TASK, Task};

#[derive(Debug, Default)]
pub struct Events {
    /// Those that began.
    pub cases: Vec<Case>,
    /// Of all that the check came to, skipped or not.
    pub names: Vec<String>,
    /// The words of a CUDA error that ended the last case.
    pub error: Option<String>,
    /// Whether the check ran to its end.
    pub ended: bool,
}

#[derive(Debug, Default)]
pub struct Case {
    pub name: String,
    pub steps: Vec<Step>,
    pub budgets: Vec<Budget>,
    pub mistakes: Vec<Mistake>,
    /// By the array's name.
    pub columns: HashMap<String, usize>,
    /// What the stand-ins for host functions were given.
    pub given: Vec<String>,
    /// Whether one of them was given the check's own memory.
    pub shares_memory: bool,
}

/// An input or a comparison follows the task that is its copy.
#[derive(Debug)]
pub enum Step {
    Task(Task),
    Input(Input),
    Comparison(Comparison),
}

#[derive(Debug)]
pub struct Input {
    pub name: String,
    /// By `test.input`, and not by the check's own `upload`.
    pub is_drawn: bool,
    pub is_pinned: bool,
    pub values: Vec<f64>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub name: String,
    pub address: u64,
    pub tolerance: f64,
    pub actual: Vec<f64>,
    pub wanted: Vec<f64>,
}

/// What a typical wrong solution leaves in an array.
#[derive(Debug)]
pub struct Mistake {
    pub array: String,
    pub advice: String,
    pub values: Vec<f64>,
}

impl Events {
    /// A program that was killed may leave half an event.
    pub fn parse(mut log: &[u8]) -> anyhow::Result<Self> {
        let mut events = Self::default();
        while let Some(end) = log.iter().position(|it| *it == b'\n') {
            let line = String::from_utf8_lossy(&log[..end]);
            let (fields, length) = line.rsplit_once('\t').unwrap_or_default();
            let length = length.parse().ok().context(BROKEN_LINE)?;
            let Some((bytes, rest)) = log[end + 1..].split_at_checked(length) else {
                break;
            };
            events.add(&Vec::from_iter(fields.split('\t')), bytes)?;
            log = rest;
        }
        Ok(events)
    }

    fn add(&mut self, fields: &[&str], bytes: &[u8]) -> anyhow::Result<()> {
        match (fields, self.cases.last_mut()) {
            (["case", name], _) => {
                self.names.push((*name).to_owned());
                self.cases.push(Case {
                    name: (*name).to_owned(),
                    ..Case::default()
                });
            }
            (["skipped", name], _) => self.names.push((*name).to_owned()),
            (["error", words], _) => self.error = Some((*words).to_owned()),
            (["end"], _) => self.ended = true,
            (_, Some(case)) => case.add(fields, bytes)?,
            (["compare" | "at_most" | "at_least", ..], None) => bail!("it must call begin first"),
            (_, None) => {}
        }
        Ok(())
    }
}

const BROKEN_LINE: &str = "a name or an advice holds a tab or a line break";

fn numbers(bytes: &[u8]) -> Vec<f64> {
    Vec::from_iter(bytes.as_chunks().0.iter().map(|it| f64::from_ne_bytes(*it)))
}

impl Case {
    fn add(&mut self, fields: &[&str], bytes: &[u8]) -> anyhow::Result<()> {
        match *fields {
            [TASK] => (self.steps).push(Step::Task(Task::from_bytes(bytes).context(BROKEN_LINE)?)),
            ["input", name, origin, home, size] => {
                let length = size.parse::<usize>()?.saturating_mul(size_of::<f64>());
                let (values, bytes) = bytes.split_at_checked(length).context(BROKEN_LINE)?;
                self.steps.push(Step::Input(Input {
                    name: name.to_owned(),
                    is_drawn: origin == "drawn",
                    is_pinned: home == "pinned",
                    values: numbers(values),
                    bytes: bytes.to_vec(),
                }));
            }
            ["compare", name, address, tolerance] => {
                let (actual, wanted) = bytes.split_at(bytes.len() / 2);
                self.steps.push(Step::Comparison(Comparison {
                    name: name.to_owned(),
                    address: address.parse()?,
                    tolerance: tolerance.parse()?,
                    actual: numbers(actual),
                    wanted: numbers(wanted),
                }));
            }
            ["columns", name, width] => {
                let width = width.parse().ok().filter(|it| *it > 0);
                self.columns.extend(width.map(|it| (name.to_owned(), it)));
            }
            ["mistake", array, advice] => self.mistakes.push(Mistake {
                array: array.to_owned(),
                advice: advice.to_owned(),
                values: numbers(bytes),
            }),
            ["given", value] => self.given.push(value.to_owned()),
            ["shared"] => self.shares_memory = true,
            [bound @ ("at_most" | "at_least"), measure, limit, advice] => {
                self.budgets.push(Budget {
                    bound: bound.parse()?,
                    measure: measure
                        .parse()
                        .ok()
                        .with_context(|| format!("there is no measure {measure}"))?,
                    limit: limit.parse().context("a budget cannot be negative")?,
                    advice: advice.to_owned(),
                })
            }
            _ => bail!(BROKEN_LINE),
        }
        Ok(())
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.steps.iter().filter_map(|step| match step {
            Step::Task(task) => Some(task),
            _ => None,
        })
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.steps.iter().filter_map(|step| match step {
            Step::Input(input) => Some(input),
            _ => None,
        })
    }

    pub fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.steps.iter().filter_map(|step| match step {
            Step::Comparison(comparison) => Some(comparison),
            _ => None,
        })
    }
}
