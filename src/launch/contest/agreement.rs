//! Whether two launches leave the same results.

use serde::{Deserialize, Serialize};

use crate::launch::devices::Device;
use crate::launch::loaded::Loaded;
use crate::launch::setup::{Buffer, Setup};
use crate::launch::verify::{Difference, Tolerance};
use crate::words::counted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    pub outputs: Vec<Output>,
    /// Buffers that the two launches start with other contents in, and that neither changes.
    pub unequal_inputs: Vec<String>,
    /// For each launch, the bytes of all its buffers.
    pub bytes: [u64; 2],
}

/// A buffer that either launch changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub verdict: Verdict,
    /// What completes a sentence that starts with its name.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Identical,
    /// Within the tolerance.
    Close,
    Different,
    NotCompared,
}

/// One launch's side of a buffer.
struct Held<'a> {
    buffer: &'a Buffer,
    is_changed: bool,
    after: Vec<u8>,
}

impl<'a> Held<'a> {
    fn of<D: Device>(loaded: &mut Loaded<'a, D>, index: usize) -> anyhow::Result<Self> {
        let after = loaded.read(index)?.bytes;
        Ok(Self {
            buffer: &loaded.setup.buffers[index],
            is_changed: loaded.first_contents(index)? != after,
            after,
        })
    }
}

fn is_result(buffer: &Buffer) -> bool {
    buffer.expect.is_some() || buffer.save.is_some()
}

impl Agreement {
    /// Both have been launched once.
    pub(super) fn of<A: Device, B: Device>(
        a: &mut Loaded<A>,
        b: &mut Loaded<B>,
    ) -> anyhow::Result<Self> {
        let setups = [a.setup, b.setup];
        let mut agreement = Self {
            bytes: setups.map(|it| it.buffers.iter().map(Buffer::bytes).sum()),
            ..Self::default()
        };
        let names_results = setups.iter().flat_map(|it| &it.buffers).any(is_result);
        for (first, second) in pairs(setups) {
            let first = first.map(|it| Held::of(a, it)).transpose()?;
            let second = second.map(|it| Held::of(b, it)).transpose()?;
            let (name, (verdict, detail)) = match (&first, &second) {
                (Some(a), Some(b)) if a.is_changed || b.is_changed => {
                    let is_scratch = names_results && !is_result(a.buffer) && !is_result(b.buffer);
                    (&a.buffer.name, judge(a, b, is_scratch))
                }
                (Some(a), Some(b)) => {
                    (agreement.unequal_inputs)
                        .extend((a.after != b.after).then(|| a.buffer.name.clone()));
                    continue;
                }
                (Some(only), None) | (None, Some(only)) if only.is_changed => {
                    let whose = if first.is_some() { "A" } else { "B" };
                    (
                        &only.buffer.name,
                        (Verdict::NotCompared, format!("is only {whose}'s")),
                    )
                }
                _ => continue,
            };
            let name = name.clone();
            agreement.outputs.push(Output {
                name,
                verdict,
                detail,
            });
        }
        Ok(agreement)
    }

    /// None if there was nothing to compare.
    pub fn agrees(&self) -> Option<bool> {
        let compared = self
            .outputs
            .iter()
            .filter(|it| it.verdict != Verdict::NotCompared);
        compared
            .map(|it| it.verdict != Verdict::Different)
            .reduce(|a, b| a && b)
    }
}

/// By name, and the rest by their order.
fn pairs([a, b]: [&Setup; 2]) -> Vec<(Option<usize>, Option<usize>)> {
    let named =
        |setup: &Setup, buffer: &Buffer| setup.buffers.iter().position(|it| it.name == buffer.name);
    let mut others = (0..b.buffers.len()).filter(|&it| named(a, &b.buffers[it]).is_none());
    let partner = |(index, buffer)| (Some(index), named(b, buffer).or_else(|| others.next()));
    let mut pairs: Vec<_> = a.buffers.iter().enumerate().map(partner).collect();
    pairs.extend(others.map(|it| (None, Some(it))));
    pairs
}

fn judge(a: &Held, b: &Held, is_scratch: bool) -> (Verdict, String) {
    let only = match (a.is_changed, b.is_changed) {
        (true, false) => Some("A"),
        (false, true) => Some("B"),
        _ => None,
    };
    if let Some(whose) = only.filter(|_| is_scratch) {
        return (Verdict::NotCompared, format!("is changed only by {whose}"));
    }
    let (first, second) = (a.buffer.header(), b.buffer.header());
    if first.element != second.element {
        return (Verdict::NotCompared, "has another type in B".into());
    }
    if a.after.len() != b.after.len() {
        let (first, second) = (counted(first.count(), "element"), second.count());
        return (
            Verdict::NotCompared,
            format!("has {first} in A, and {second} in B"),
        );
    }
    let tolerance = a.buffer.tolerance.or(b.buffer.tolerance);
    let tolerance = tolerance.map_or(Tolerance::Rounding, Tolerance::Given);
    match Difference::find(a.buffer, &b.after, &a.after, tolerance) {
        None if a.after == b.after => (Verdict::Identical, "is identical".into()),
        None if tolerance == Tolerance::Rounding => {
            (Verdict::Close, "differs only by rounding".into())
        }
        None => (Verdict::Close, "is within its tolerance".into()),
        Some(Difference {
            place,
            got,
            expected,
            count,
            ..
        }) => {
            let all = counted(a.buffer.count(), "element");
            let only = only
                .map(|it| format!(". Only {it} changes it"))
                .unwrap_or_default();
            let detail = format!(
                "differs in {count} of {all}: {place} is {expected} in A, and {got} in B{only}"
            );
            (Verdict::Different, detail)
        }
    }
}
