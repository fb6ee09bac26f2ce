//! The product of two matrices, and the solving of a triangular one: most of BLAS is one of these.

use super::matrix::Matrix;
use super::number::Complex;
use crate::arrays::Element;
use crate::emulator::cudart::runtime;

/// A product of fewer multiplications is not worth copying its factors, and one of these, a thread.
const SMALL: usize = 1 << 12;
const LARGE: usize = 1 << 23;

/// `beta * old`, but with a `beta` of zero the old value is not even read.
#[inline]
pub fn scaled(beta: Complex, old: impl FnOnce() -> Complex) -> Complex {
    if beta == Complex::ZERO {
        beta
    } else {
        times(beta, old())
    }
}

/// A real factor leaves an infinity as it is, where a complex product would make a NaN beside it.
#[inline]
pub fn times(a: Complex, b: Complex) -> Complex {
    if a.im == 0.0 && b.im == 0.0 {
        (a.re * b.re).into()
    } else {
        a * b
    }
}

/// `c = alpha * a * b + beta * c`, in the part of `c` that is stored.
pub fn multiply(alpha: Complex, [a, b]: [Matrix; 2], beta: Complex, c: Matrix) {
    let ([m, n], k) = (c.size(), a.size()[1]);
    let finish = |sum, row, column| times(alpha, sum) + scaled(beta, || c.get(row, column));
    if alpha == Complex::ZERO || m == 0 || n == 0 || k == 0 {
        return c.assign(|row, column| scaled(beta, || c.get(row, column)));
    }
    if in_place(alpha.re, [a, b, c], beta.re).is_some() {
        return;
    }
    if n == 1 || k == 1 || m * n * k < SMALL {
        for column in 0..n {
            let mut sums = vec![Complex::ZERO; m];
            for inner in b.rows_in(column) {
                let factor = b.get(inner, column);
                a.rows_in(inner)
                    .for_each(|row| sums[row] += times(a.get(row, inner), factor));
            }
            c.rows_in(column)
                .for_each(|row| c.set(row, column, finish(sums[row], row, column)));
        }
        return;
    }
    let ([a_re, a_im], [b_re, b_im]) = (planes(&a), planes(&b));
    let (mut re, mut im) = (vec![0.0; m * n], vec![0.0; m * n]);
    let add = |sign: f64, a: &[f64], b: &[f64], c: &mut [f64]| {
        if !a.is_empty() && !b.is_empty() {
            let of = |start: *const f64, rows: usize| (start.cast_mut().cast(), [1, rows as isize]);
            let operands = [of(a.as_ptr(), m), of(b.as_ptr(), k), of(c.as_mut_ptr(), m)];
            // SAFETY: the planes have these sizes.
            unsafe { spread(matrixmultiply::dgemm, [m, k, n], [sign, 1.0], operands) }
        }
    };
    add(1.0, &a_re, &b_re, &mut re);
    add(-1.0, &a_im, &b_im, &mut re);
    add(1.0, &a_re, &b_im, &mut im);
    add(1.0, &a_im, &b_re, &mut im);
    c.assign(|row, column| {
        finish(
            Complex::new(re[row + column * m], im[row + column * m]),
            row,
            column,
        )
    });
}

/// Its real and imaginary parts, by columns. A real matrix has none of the second.
fn planes(matrix: &Matrix) -> [Vec<f64>; 2] {
    let [rows, columns] = matrix.size();
    let all = || (0..columns).flat_map(|column| (0..rows).map(move |row| matrix.get(row, column)));
    let imaginary = matrix
        .ty
        .is_complex
        .then(|| all().map(|it| it.im).collect());
    [
        all().map(|it| it.re).collect(),
        imaginary.unwrap_or_default(),
    ]
}

/// None unless all three are whole, and of floats or of doubles.
fn in_place(alpha: f64, all @ [a, b, c]: [Matrix; 3], beta: f64) -> Option<()> {
    let operands = [a.strided()?, b.strided()?, c.strided()?];
    let size = [c.size()[0], a.size()[1], c.size()[1]];
    let suits = |(matrix, (start, _)): (&Matrix, &Strided)| {
        matrix.ty == c.ty && start.addr().is_multiple_of(c.ty.bytes())
    };
    all.iter().zip(&operands).all(suits).then_some(())?;
    // SAFETY: each was bound with its size.
    unsafe {
        match c.ty.part {
            Element::F32 => spread(
                matrixmultiply::sgemm,
                size,
                [alpha as f32, beta as f32],
                operands,
            ),
            Element::F64 => spread(matrixmultiply::dgemm, size, [alpha, beta], operands),
            _ => return None,
        }
    }
    Some(())
}

type Strided = (*mut u8, [isize; 2]);
type Gemm<T> = unsafe fn(
    usize,
    usize,
    usize,
    T,
    *const T,
    isize,
    isize,
    *const T,
    isize,
    isize,
    T,
    *mut T,
    isize,
    isize,
);

/// Shares the result's columns among the workers.
///
/// # Safety
/// The operands must be of `T`, and be `m × k`, `k × n` and `m × n`.
unsafe fn spread<T: Copy + Sync>(
    gemm: Gemm<T>,
    [m, k, n]: [usize; 3],
    [alpha, beta]: [T; 2],
    operands: [Strided; 3],
) {
    let [(a, a_steps), (b, b_steps), (c, c_steps)] =
        operands.map(|(start, steps)| (start.expose_provenance(), steps));
    let each = n.div_ceil(
        runtime()
            .workers
            .min((m * k).saturating_mul(n) / LARGE)
            .max(1),
    );
    let part = |first: usize| {
        let at = |start: usize, step: isize| {
            std::ptr::with_exposed_provenance_mut::<T>(start).wrapping_offset(first as isize * step)
        };
        let (a, b, c) = (at(a, 0), at(b, b_steps[1]), at(c, c_steps[1]));
        let ([a0, a1], [b0, b1], [c0, c1]) = (a_steps, b_steps, c_steps);
        // SAFETY: the caller's promise, and each part has columns of its own.
        unsafe {
            gemm(
                m,
                k,
                each.min(n - first),
                alpha,
                a,
                a0,
                a1,
                b,
                b0,
                b1,
                beta,
                c,
                c0,
                c1,
            )
        }
    };
    std::thread::scope(|scope| {
        for first in (each..n).step_by(each) {
            let started = std::thread::Builder::new().spawn_scoped(scope, move || part(first));
            started.map_or_else(|_| part(first), drop);
        }
        part(0);
    });
}

/// Replaces `x` with the solution of `a * solution = alpha * x`, where `a` is triangular.
pub fn solve(a: Matrix, alpha: Complex, x: Matrix) {
    let [n, count] = x.size();
    let row = |row| Vec::from_iter((0..count).map(|column| scaled(alpha, || x.get(row, column))));
    let mut rows: Vec<_> = (0..n).map(row).collect();
    for step in 0..n {
        let pivot = if a.is_lower() { step } else { n - 1 - step };
        let (mut solved, diagonal) = (std::mem::take(&mut rows[pivot]), a.get(pivot, pivot));
        solved
            .iter_mut()
            .for_each(|it| *it = divided(*it, diagonal));
        for row in a.rows_in(pivot).filter(|&it| it != pivot) {
            let factor = a.get(row, pivot);
            rows[row]
                .iter_mut()
                .zip(&solved)
                .for_each(|(it, known)| *it -= factor * known);
        }
        rows[pivot] = solved;
    }
    x.assign(|row, column| rows[row][column]);
}

/// A real divisor is not squared, which could overflow.
#[inline]
pub fn divided(a: Complex, by: Complex) -> Complex {
    if by.im == 0.0 { a / by.re } else { a.fdiv(by) }
}
