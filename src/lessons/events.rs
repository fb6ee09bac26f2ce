//! Reads what `harness.cuh` wrote.

use anyhow::{Context, bail};

use super::budget::Budget;

#[derive(Debug, Default)]
pub struct Events {
    pub cases: Vec<Case>,
    /// The words of a CUDA error that ended the last case.
    pub error: Option<String>,
    /// Whether every case ran to its end.
    pub ended: bool,
}

#[derive(Debug, Default)]
pub struct Case {
    pub name: String,
    /// Whether an array was compared and found right.
    pub compared: bool,
    pub wrong: Option<Mismatch>,
    pub budgets: Vec<Budget>,
}

/// The first wrong element of an array.
#[derive(Debug)]
pub struct Mismatch {
    pub array: String,
    pub address: u64,
    pub index: u64,
    pub got: String,
    pub expected: String,
    pub count: u64,
    pub size: u64,
}

impl Events {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut events = Self::default();
        // A program that was killed may leave half a line.
        for line in text
            .split_inclusive('\n')
            .filter_map(|line| line.strip_suffix('\n'))
        {
            events.add(&line.split('\t').collect::<Vec<_>>())?;
        }
        Ok(events)
    }

    fn add(&mut self, fields: &[&str]) -> anyhow::Result<()> {
        match *fields {
            ["case", name] => self.cases.push(Case {
                name: name.to_owned(),
                ..Case::default()
            }),
            ["error", words] => self.error = Some(words.to_owned()),
            ["end"] => self.ended = true,
            _ => self
                .cases
                .last_mut()
                .context("it must call begin first")?
                .add(fields)?,
        }
        Ok(())
    }
}

impl Case {
    fn add(&mut self, fields: &[&str]) -> anyhow::Result<()> {
        match *fields {
            ["columns", ..] => {}
            ["right"] => self.compared = true,
            ["wrong", array, address, index, got, expected, count, size] => {
                self.wrong = Some(Mismatch {
                    array: array.to_owned(),
                    address: address.parse()?,
                    index: index.parse()?,
                    got: got.to_owned(),
                    expected: expected.to_owned(),
                    count: count.parse()?,
                    size: size.parse()?,
                });
            }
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
            _ => bail!("a name or an advice holds a tab or a line break"),
        }
        Ok(())
    }
}
