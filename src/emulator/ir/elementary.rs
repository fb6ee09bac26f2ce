//! `2^x`, its inverse and `1 / sqrt(x)`, in steps that vectorise and that give the same on every host.
//!
//! Each is good to about eleven digits before its last rounding, and so nearly always correctly rounded.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

/// `terms[0] + terms[1] * x + ...`
#[inline(always)]
fn polynomial<const N: usize>(terms: [f64; N], x: f64) -> f64 {
    let (mut sum, mut index) = (terms[N - 1], N - 1);
    while index > 0 {
        index -= 1;
        sum = sum.mul_add(x, terms[index]);
    }
    sum
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    const TERMS: [f64; 10] = {
        let (mut terms, mut n) = ([1.0; 10], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] * LN_2 / n as f64;
            n += 1;
        }
        terms
    };
    // Adding this rounds to a whole number, which the sum has in its low bits.
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    // Past these the result is 0 or infinite. A NaN stays one.
    let x = x.clamp(-160.0, 160.0);
    let shifted = x + SHIFTER;
    let power = f64::from_bits(u64::from(shifted.to_bits().wrapping_add(1023)) << 52);
    (polynomial(TERMS, (x - (shifted - SHIFTER)).into()) * power) as f32
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    const TERMS: [f64; 7] = {
        let (mut terms, mut n) = ([0.0; 7], 0);
        while n < terms.len() {
            terms[n] = 2.0 / LN_2 / (2 * n + 1) as f64;
            n += 1;
        }
        terms
    };
    // A whole number added to this is its low bits.
    const WHOLE: f64 = 1.0 / f64::EPSILON;
    // Split off a power of two that leaves between the square roots of a half and of two.
    let bits = f64::from(x).to_bits();
    // It is biased, since AVX2 cannot shift wide signed words.
    let biased = bits.wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let rest = f64::from_bits(bits.wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    let power = f64::from_bits(biased | WHOLE.to_bits()) - (WHOLE + 1023.0);
    let ratio = (rest - 1.0) / (rest + 1.0);
    let result = polynomial(TERMS, ratio * ratio).mul_add(ratio, power) as f32;
    let at_edge = if x == 0.0 {
        f32::NEG_INFINITY
    } else if x > 0.0 {
        x
    } else {
        f32::NAN
    };
    // Whether it is positive and finite, in a form that AVX2 has.
    if x.to_bits().wrapping_sub(1) < f32::MAX.to_bits() {
        result
    } else {
        at_edge
    }
}

/// A step of Halley's method, whose residual is nearly exact, is quicker than a root of doubles.
#[inline(always)]
pub fn inverse_root(x: f32) -> f32 {
    let guess = x.sqrt().recip();
    let root = x * guess;
    let rest = (-x.mul_add(guess, -root)).mul_add(guess, (-root).mul_add(guess, 1.0));
    let better = (guess * rest).mul_add(rest.mul_add(0.375, 0.5), guess);
    // As at 0 and at infinity, where the guess is right.
    if better.is_nan() { guess } else { better }
}

#[cfg(test)]
mod tests {
    #[test]
    fn all_are_nearly_always_correctly_rounded() {
        let inputs = (0..=u32::MAX).step_by(40_009).map(f32::from_bits);
        let edges = [
            0.0,
            -0.0,
            1.0,
            128.0,
            -149.0,
            f32::INFINITY,
            f32::NEG_INFINITY,
        ];
        let mut inexact = 0;
        for x in inputs.chain(edges) {
            let wide = f64::from(x);
            for (ours, exact) in [
                (super::exp2(x), wide.exp2()),
                (super::log2(x), wide.log2()),
                (super::inverse_root(x), wide.sqrt().recip()),
            ] {
                if !(ours.is_nan() && exact.is_nan()) {
                    let apart = ours.to_bits().abs_diff((exact as f32).to_bits());
                    assert!(apart <= 1, "{x} gives {ours}, not {exact}");
                    inexact += apart;
                }
            }
        }
        assert!(inexact < 5, "{inexact}");
    }
}
