//! Givens rotations, plain and modified.

use super::level1::{change_pairs, vector};
use crate::emulator::cudart::error::Outcome;
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::number::Complex;
use crate::emulator::cudart::libraries::operand::Usage;
use crate::emulator::cudart::libraries::task::Task;

/// The modified rotation keeps its scales within this factor of 1, squared.
const GAMMA: f64 = 4096.0;

pub fn rotate(h: Id, n: i32, x: u64, incx: i32, y: u64, incy: i32, c: u64, s: u64) -> Outcome {
    let (mut task, ty) = (Task::new(h)?, call().prefix.factors());
    let (c, s) = (
        task.scalar("c", c, ty.real_part())?,
        task.scalar("s", s, ty)?,
    );
    let both = [
        task.update("x", x, vector(n, incx))?,
        task.update("y", y, vector(n, incy))?,
    ];
    task.submit(move || {
        let (c, s) = (c.get(), s.get());
        change_pairs(both, |x, y| [c * x + s * y, c * y - s.conj() * x]);
    })
}

pub fn make(h: Id, a: u64, b: u64, c: u64, s: u64) -> Outcome {
    let (mut task, ty) = (Task::new(h)?, call().prefix.elements());
    let (a, b) = (
        task.small("a", a, (ty, 1), Usage::Update)?,
        task.small("b", b, (ty, 1), Usage::Update)?,
    );
    let c = task.small("c", c, (ty.real_part(), 1), Usage::Write)?;
    let s = task.small("s", s, (ty, 1), Usage::Write)?;
    task.submit(move || {
        let (x, y) = (a.get(0, 0), b.get(0, 0));
        let length = x.norm().hypot(y.norm());
        // The result takes its sign from this one.
        let leader = if x != Complex::ZERO && (ty.is_complex || x.norm() > y.norm()) {
            x
        } else {
            y
        };
        let r = if length == 0.0 {
            x
        } else {
            leader / leader.norm() * length
        };
        let (cosine, sine) = match length {
            0.0 if ty.is_complex => (Complex::ZERO, Complex::ONE),
            0.0 => (Complex::ONE, Complex::ZERO),
            _ => (x / r, (y / r).conj()),
        };
        a.set(0, 0, r);
        c.set(0, 0, cosine);
        s.set(0, 0, sine);
        if !ty.is_complex {
            // One number from which both can be had again.
            b.set(
                0,
                0,
                match cosine {
                    _ if length == 0.0 || x.norm() > y.norm() => sine,
                    Complex::ZERO => Complex::ONE,
                    _ => cosine.inv(),
                },
            );
        }
    })
}

pub fn rotate_modified(h: Id, n: i32, x: u64, incx: i32, y: u64, incy: i32, param: u64) -> Outcome {
    let mut task = Task::new(h)?;
    let param = task.small("param", param, (call().prefix.elements(), 5), Usage::Read)?;
    // The flag says which of the others are read.
    task.narrow(std::iter::once(0..1), 0);
    let both = [
        task.update("x", x, vector(n, incx))?,
        task.update("y", y, vector(n, incy))?,
    ];
    task.submit(move || {
        let [flag, h11, h21, h12, h22] = std::array::from_fn(|it| param.get(it, 0).re);
        let [h11, h21, h12, h22] = match flag {
            -2.0 => return,
            0.0 => [1.0, h21, h12, 1.0],
            1.0 => [h11, -1.0, 1.0, h22],
            _ => [h11, h21, h12, h22],
        };
        change_pairs(both, |x, y| [h11 * x + h12 * y, h21 * x + h22 * y]);
    })
}

pub fn make_modified(h: Id, d1: u64, d2: u64, x1: u64, y1: u64, param: u64) -> Outcome {
    let (mut task, ty) = (Task::new(h)?, call().prefix.elements());
    let mut one = |role, address| task.small(role, address, (ty, 1), Usage::Update);
    let places = [one("d1", d1)?, one("d2", d2)?, one("x1", x1)?];
    let (y1, param) = (
        task.scalar("y1", y1, ty)?,
        task.small("param", param, (ty, 5), Usage::Write)?,
    );
    task.submit(move || {
        let (values, matrix) = modified(places.map(|it| it.get(0, 0).re), y1.get().re);
        places
            .iter()
            .zip(values)
            .for_each(|(place, it)| place.set(0, 0, it.into()));
        for (index, value) in matrix.into_iter().enumerate() {
            value.inspect(|&it| param.set(index, 0, it.into()));
        }
    })
}

/// The new `d1`, `d2` and `x1`, and the flag with those elements of the matrix that it does not imply.
fn modified([d1, d2, x1]: [f64; 3], y1: f64) -> ([f64; 3], [Option<f64>; 5]) {
    let (p1, p2) = (d1 * x1, d2 * y1);
    let (q1, q2) = (p1 * x1, p2 * y1);
    let (flag, mut rows, mut scales, mut x1) = match q1.abs() > q2.abs() {
        _ if d1 >= 0.0 && p2 == 0.0 => return ([d1, d2, x1], [Some(-2.0), None, None, None, None]),
        true if d1 >= 0.0 && q2 / q1 > -1.0 => {
            let u = 1.0 + q2 / q1;
            (
                0.0,
                [[1.0, p2 / p1], [-y1 / x1, 1.0]],
                [d1 / u, d2 / u],
                x1 * u,
            )
        }
        false if d1 >= 0.0 && q2 >= 0.0 => {
            let u = 1.0 + q1 / q2;
            (
                1.0,
                [[p1 / p2, 1.0], [-1.0, x1 / y1]],
                [d2 / u, d1 / u],
                y1 * u,
            )
        }
        _ => (-1.0, [[0.0; 2]; 2], [0.0; 2], 0.0),
    };
    let before = scales;
    for (index, scale) in scales.iter_mut().enumerate() {
        while scale.is_normal() && !(GAMMA.powi(-2).next_up()..GAMMA.powi(2)).contains(&scale.abs())
        {
            let by = if scale.abs() < 1.0 {
                GAMMA.recip()
            } else {
                GAMMA
            };
            (*scale, rows[index]) = (*scale / (by * by), rows[index].map(|it| it * by));
            x1 *= if index == 0 { by } else { 1.0 };
        }
    }
    let flag = if scales == before { flag } else { -1.0 };
    let [[h11, h12], [h21, h22]] = rows;
    let unless = |implied_by: f64, value| (flag != implied_by).then_some(value);
    let matrix = [
        Some(flag),
        unless(0.0, h11),
        unless(1.0, h21),
        unless(1.0, h12),
        unless(0.0, h22),
    ];
    ([scales[0], scales[1], x1], matrix)
}
