//! The bytes that a buffer starts with, or should end with.

use std::io;

use super::setup::{ArrayFile, Buffer};
use crate::arrays::{Array, Element, Format, Number};

/// Random integers stay below this, so that they can index a small table and their sums fit.
const RANDOM_INTEGERS: i128 = 100;

/// `next` gives each number in turn. Pointers and padding are left zero.
fn generated(buffer: &Buffer, mut next: impl FnMut(Element) -> Number) -> Vec<u8> {
    let mut leaves = buffer.element.leaves();
    leaves.retain(|leaf| leaf.is_number);
    let mut bytes = vec![0; buffer.bytes() as usize];
    for item in bytes.chunks_exact_mut(buffer.element.bytes().max(1) as usize) {
        for leaf in &leaves {
            leaf.element
                .put(next(leaf.element), &mut item[leaf.offset..]);
        }
    }
    bytes
}

pub fn range(buffer: &Buffer, start: Number, step: Number) -> Vec<u8> {
    let mut index = -1i128;
    generated(buffer, |_| {
        index += 1;
        match (start, step) {
            (Number::Whole(start), Number::Whole(step)) => {
                Number::Whole(start.wrapping_add(index.wrapping_mul(step)))
            }
            _ => Number::Real(start.real() + index as f64 * step.real()),
        }
    })
}

/// SplitMix64, written out so that a seed means the same numbers in every release.
pub fn random(buffer: &Buffer, seed: u64, low: Option<Number>, high: Option<Number>) -> Vec<u8> {
    let mut state = seed;
    generated(buffer, |element| {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        let bits = bits ^ bits >> 31;
        if element.is_real() {
            let low = low.map_or(0.0, Number::real);
            let high = high.map_or(low.max(0.0) + 1.0, Number::real);
            return Number::Real(low + (bits >> 40) as f64 / f64::from(1 << 24) * (high - low));
        }
        let (least, most) = element.limits().into_inner();
        let low = low.map_or(0, Number::whole).clamp(least, most);
        let usual = match element {
            Element::U8 => most,
            _ => low.max(0) + RANDOM_INTEGERS - 1,
        };
        let high = high.map_or(usual, Number::whole).clamp(low, most);
        Number::Whole(low + i128::from(bits) % (high - low + 1))
    })
}

/// In the buffer's type. In floating point, an image's white is 1.
pub fn of_file(buffer: &Buffer, file: &ArrayFile) -> io::Result<Vec<u8>> {
    let array = Array::read(&file.path, file.channels)?;
    let is_image = Format::of(&file.path) == Some(Format::Image);
    let bytes = match array.header.element.zip(buffer.element.element()) {
        Some((from, to)) if is_image && from != to => {
            let white = *from.limits().end() as f64;
            from.convert(&array.bytes, to, |level| match to.bytes() {
                _ if to.is_real() => Number::Real(level.real() / white),
                1 => Number::Real((level.real() * 255.0 / white).round()),
                _ => level,
            })
        }
        Some((Element::F32, Element::Bf16)) => {
            Element::F32.convert(&array.bytes, Element::Bf16, |same| same)
        }
        _ => array.bytes,
    };
    match bytes.len() as u64 == buffer.bytes() {
        true => Ok(bytes),
        false => Err(io::Error::other("its length has changed")),
    }
}
