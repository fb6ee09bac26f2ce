//! Factorisations in the forms that LAPACK leaves them in, which programs read.

use nalgebra::DMatrix;

use crate::emulator::cudart::libraries::matrix::Matrix;
use crate::emulator::cudart::libraries::number::Complex;
use crate::emulator::cudart::libraries::product::divided;

pub type Dense = DMatrix<Complex>;

pub fn dense(matrix: &Matrix) -> Dense {
    let [rows, columns] = matrix.size();
    Dense::from_fn(rows, columns, |row, column| matrix.get(row, column))
}

pub fn store(dense: &Dense, to: &Matrix) {
    to.assign(|row, column| dense[(row, column)]);
}

/// Column `step` from its diagonal down, and each later one from the same row.
fn from_diagonal(
    a: &mut Dense,
    step: usize,
) -> (&mut [Complex], impl Iterator<Item = &mut [Complex]>) {
    let rows = a.nrows();
    let (own, later) = a.as_mut_slice()[step * rows..].split_at_mut(rows);
    (
        &mut own[step..],
        later.chunks_mut(rows).map(move |it| &mut it[step..]),
    )
}

fn subtract(from: &mut [Complex], factor: Complex, other: &[Complex]) {
    from.iter_mut()
        .zip(other)
        .for_each(|(it, other)| *it -= factor * other);
}

/// What a pivot is chosen by.
pub type Size = fn(&Complex) -> f64;

/// With no `size`, no rows are swapped. Returns the row that each was swapped with, and from 1 the first zero pivot, or 0.
pub fn lu(a: &mut Dense, size: Option<Size>) -> (Vec<usize>, usize) {
    let (mut pivots, mut singular) = (Vec::new(), 0);
    for step in 0..a.nrows().min(a.ncols()) {
        let size = |row: usize| size.map_or(0.0, |size| size(&a[(row, step)]));
        let pivot = (step..a.nrows()).fold(
            step,
            |best, it| if size(it) > size(best) { it } else { best },
        );
        pivots.push(pivot);
        a.swap_rows(step, pivot);
        let (own, later) = from_diagonal(a, step);
        let diagonal = own[0];
        if diagonal == Complex::ZERO {
            singular = if singular == 0 { step + 1 } else { singular };
            continue;
        }
        own[1..]
            .iter_mut()
            .for_each(|it| *it = divided(*it, diagonal));
        for column in later {
            let factor = column[0];
            subtract(&mut column[1..], factor, &own[1..]);
        }
    }
    (pivots, singular)
}

/// Leaves the lower factor in the lower triangle. Returns from 1 the first minor that is not positive, or 0.
pub fn cholesky(a: &mut Dense) -> usize {
    for step in 0..a.nrows() {
        let (own, later) = from_diagonal(a, step);
        if own[0].re <= 0.0 || own[0].re.is_nan() {
            return step + 1;
        }
        let root = own[0].re.sqrt();
        own.iter_mut().for_each(|it| *it /= root);
        for (below, column) in (1..).zip(later) {
            subtract(&mut column[below..], own[below].conj(), &own[below..]);
        }
    }
    0
}

/// Multiplies a column by `1 - tau * v * v'`, where `v` is 1 and then `tail`.
fn reflect(column: &mut [Complex], tau: Complex, tail: &[Complex]) {
    let along = column[0]
        + tail
            .iter()
            .zip(&column[1..])
            .map(|(v, it)| v.conj() * it)
            .sum::<Complex>();
    column[0] -= tau * along;
    subtract(&mut column[1..], tau * along, tail);
}

/// Leaves R, and below it the reflections' vectors. Returns their factors.
pub fn qr(a: &mut Dense) -> Vec<Complex> {
    let count = a.nrows().min(a.ncols());
    let reflection = |step| {
        let (own, later) = from_diagonal(a, step);
        let (first, rest) = (
            own[0],
            own[1..]
                .iter()
                .fold(0.0, |length, it| it.norm().hypot(length)),
        );
        if rest == 0.0 && first.im == 0.0 {
            return Complex::ZERO;
        }
        let beta = -first.norm().hypot(rest).copysign(first.re);
        own[0] = beta.into();
        own[1..]
            .iter_mut()
            .for_each(|it| *it = divided(*it, first - beta));
        let tau = (beta - first) / beta;
        later.for_each(|column| reflect(column, tau.conj(), &own[1..]));
        tau
    };
    (0..count).map(reflection).collect()
}

/// Which of Q and its adjoint multiplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    Q,
    Adjoint,
}

/// Multiplies `c` from the left by the reflections that `qr` left.
pub fn apply_q((vectors, taus): (&Dense, &[Complex]), factor: Factor, c: &mut Dense) {
    let rows = c.nrows();
    for turn in 0..taus.len() {
        let (step, tau) = match factor {
            Factor::Q => (taus.len() - 1 - turn, taus[taus.len() - 1 - turn]),
            Factor::Adjoint => (turn, taus[turn].conj()),
        };
        let tail = &vectors.as_slice()[step * rows..][step + 1..rows];
        c.as_mut_slice()
            .chunks_mut(rows)
            .for_each(|column| reflect(&mut column[step..], tau, tail));
    }
}

/// These orthonormal columns, and then others that make a square of them.
pub fn completed(columns: &Dense) -> Dense {
    let (mut vectors, mut all) = (
        columns.clone(),
        Dense::identity(columns.nrows(), columns.nrows()),
    );
    let taus = qr(&mut vectors);
    apply_q((&vectors, &taus), Factor::Q, &mut all);
    all.columns_mut(0, columns.ncols()).copy_from(columns);
    all
}
