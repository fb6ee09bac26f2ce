//! Whether a buffer holds what is expected.

use super::setup::Buffer;
use super::types::Leaf;
use crate::arrays::{Element, Number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// For an integer, the largest difference. Otherwise a share of the expected value, or of 1 if
    /// that is more.
    Given(f64),
    /// Integers are equal, and other numbers differ only as the order of a sum can make them.
    Rounding,
}

/// The first number in which two arrays differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `out[3][7].x`.
    pub place: String,
    /// In bytes.
    pub offset: u64,
    pub got: String,
    pub expected: String,
    /// How many elements differ.
    pub count: u64,
}

fn rounding(element: Element) -> f64 {
    match element {
        Element::Bf16 => 1.6e-2,
        Element::F16 => 2e-3,
        Element::F32 => 1e-5,
        _ => 1e-12,
    }
}

impl Difference {
    /// Both hold all of `buffer`. A NaN equals a NaN.
    pub fn find(
        buffer: &Buffer,
        got: &[u8],
        expected: &[u8],
        tolerance: Tolerance,
    ) -> Option<Self> {
        if got == expected {
            return None;
        }
        let (leaves, size) = (
            buffer.element.leaves(),
            buffer.element.bytes().max(1) as usize,
        );
        let value = |leaf: &Leaf, item: &[u8]| leaf.element.get(&item[leaf.offset..]);
        // A sum that cancels is as exact as its terms, which are about as large as its neighbours.
        let typical = |leaf: &Leaf| {
            let all = expected
                .chunks_exact(size)
                .map(|item| value(leaf, item).real().abs());
            let mut all = Vec::from_iter(
                all.filter(|it| it.is_normal())
                    .step_by(expected.len() / size / 4096 + 1),
            );
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied().unwrap_or(0.0)
        };
        let bounds = Vec::from_iter(leaves.iter().map(|leaf| match tolerance {
            _ if !leaf.is_number && buffer.element.bytes() > 1 => (0.0, 0.0),
            Tolerance::Given(share) => (share, 1.0),
            Tolerance::Rounding if leaf.element.is_real() => {
                (rounding(leaf.element), typical(leaf))
            }
            Tolerance::Rounding => (0.0, 0.0),
        }));
        let agrees =
            |got: Number, expected: Number, (share, floor): (f64, f64)| match (got, expected) {
                (Number::Whole(got), Number::Whole(expected)) => {
                    got.abs_diff(expected) as f64 <= share
                }
                _ => {
                    let (got, expected) = (got.real(), expected.real());
                    got == expected
                        || got.is_nan() && expected.is_nan()
                        || expected.is_finite()
                            && (got - expected).abs() <= share * expected.abs().max(floor)
                }
            };
        let items = got
            .chunks_exact(size)
            .zip(expected.chunks_exact(size))
            .enumerate();
        let mut wrong = items
            .filter(|(_, (got, expected))| got != expected)
            .filter_map(|(index, (got, expected))| {
                let mut all = leaves.iter().zip(&bounds);
                let (leaf, _) = all.find(|(leaf, bound)| {
                    !agrees(value(leaf, got), value(leaf, expected), **bound)
                })?;
                Some((index, leaf, got, expected))
            });
        let (index, leaf, got, expected) = wrong.next()?;
        let flat = match buffer.shape.len() {
            ..2 => String::new(),
            _ => format!(" (element {index})"),
        };
        Some(Self {
            place: buffer.element_name(index as u64) + &leaf.path + &flat,
            offset: (index * size + leaf.offset) as u64,
            got: leaf.element.show(&got[leaf.offset..]),
            expected: leaf.element.show(&expected[leaf.offset..]),
            count: 1 + wrong.count() as u64,
        })
    }
}
