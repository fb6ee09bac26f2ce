//! Routines on matrices, but for the general product.
//!
//! A routine with its special matrix on the right is the same on the left of the transposes.

use super::level2::{add_outer, add_product, keeping_type, mirrored};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Diagonal, Fill, Matrix, Op, Side, Symmetry};
use crate::emulator::cudart::libraries::number::Complex;
use crate::emulator::cudart::libraries::operand::Usage;
use crate::emulator::cudart::libraries::product::{multiply, scaled, solve, times};
use crate::emulator::cudart::libraries::task::Task;

pub fn general(m: i32, n: i32, leading: i32) -> Result<Matrix, Failure> {
    Ok(Matrix::new(
        call().prefix.elements(),
        counts![m, n],
        leading,
    ))
}

pub fn on_the_left<const N: usize>(side: Side, all: [Matrix; N]) -> Result<[Matrix; N], Failure> {
    side.pick(all, all.map(Matrix::transposed))
}

pub fn symm(
    h: Id,
    side: Side,
    fill: Fill,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    beta: u64,
    c: u64,
    ldc: i32,
) -> Outcome {
    let mut task = Task::new(h)?;
    let [alpha, beta] = task.factors([alpha, beta], call().prefix.elements())?;
    let a = task.read("A", a, mirrored(side.pick(m, n)?, fill, lda)?)?;
    let b = task.read("B", b, general(m, n, ldb)?)?;
    let [a, b, c] = on_the_left(
        side,
        [a, b, task.bind("C", c, general(m, n, ldc)?, beta.usage())?],
    )?;
    task.submit(move || multiply(alpha.get(), [a, b], beta.get(), c))
}

/// Each matrix is an address and a leading dimension.
fn update_rank(
    h: Id,
    (fill, op): (Fill, Op),
    [n, k]: [i32; 2],
    [alpha, beta]: [u64; 2],
    a: (u64, i32),
    b: Option<(u64, i32)>,
    c: (u64, i32),
    add: impl Fn(Complex, (Matrix, Option<Matrix>), Complex, (Matrix, Symmetry)) + Send + Sync + 'static,
) -> Outcome {
    let (mut task, ty, size) = (Task::new(h)?, call().prefix.elements(), counts![n, k]);
    let alpha = task.scalar("alpha", alpha, b.map_or_else(keeping_type, |_| ty))?;
    let beta = task.scalar("beta", beta, keeping_type())?;
    let a = task.read("A", a.0, Matrix::after(op, ty, size, a.1)?)?;
    let b = b
        .map(|b| task.read("B", b.0, Matrix::after(op, ty, size, b.1)?))
        .transpose()?;
    let c = (
        task.bind("C", c.0, mirrored(n, fill, c.1)?, beta.usage())?,
        call().symmetry,
    );
    task.submit(move || add(alpha.get(), (a, b), beta.get(), c))
}

pub fn syrk(
    h: Id,
    fill: Fill,
    op: Op,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    beta: u64,
    c: u64,
    ldc: i32,
) -> Outcome {
    update_rank(
        h,
        (fill, op),
        [n, k],
        [alpha, beta],
        (a, lda),
        None,
        (c, ldc),
        add_outer,
    )
}

pub fn syr2k(
    h: Id,
    fill: Fill,
    op: Op,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    beta: u64,
    c: u64,
    ldc: i32,
) -> Outcome {
    update_rank(
        h,
        (fill, op),
        [n, k],
        [alpha, beta],
        (a, lda),
        Some((b, ldb)),
        (c, ldc),
        add_outer,
    )
}

/// One triangle of a product that is known to have the symmetry.
pub fn syrkx(
    h: Id,
    fill: Fill,
    op: Op,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    beta: u64,
    c: u64,
    ldc: i32,
) -> Outcome {
    update_rank(
        h,
        (fill, op),
        [n, k],
        [alpha, beta],
        (a, lda),
        Some((b, ldb)),
        (c, ldc),
        add_product,
    )
}

pub fn triangle(
    order: i32,
    (fill, op, diagonal): (Fill, Op, Diagonal),
    leading: i32,
) -> Result<Matrix, Failure> {
    let stored = Matrix::triangle(call().prefix.elements(), counts![order][0], fill, leading)?;
    op.apply(stored.with(diagonal)?)
}

pub fn trmm(
    h: Id,
    side: Side,
    fill: Fill,
    op: Op,
    diagonal: Diagonal,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    c: u64,
    ldc: i32,
) -> Outcome {
    let mut task = Task::new(h)?;
    let alpha = task.scalar("alpha", alpha, call().prefix.elements())?;
    let a = task.read(
        "A",
        a,
        triangle(side.pick(m, n)?, (fill, op, diagonal), lda)?,
    )?;
    let b = task.read("B", b, general(m, n, ldb)?)?;
    let [a, b, c] = on_the_left(side, [a, b, task.write("C", c, general(m, n, ldc)?)?])?;
    task.submit(move || multiply(alpha.get(), [a, b], Complex::ZERO, c))
}

pub fn trsm(
    h: Id,
    side: Side,
    fill: Fill,
    op: Op,
    diagonal: Diagonal,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
) -> Outcome {
    let mut task = Task::new(h)?;
    let alpha = task.scalar("alpha", alpha, call().prefix.elements())?;
    let a = task.read(
        "A",
        a,
        triangle(side.pick(m, n)?, (fill, op, diagonal), lda)?,
    )?;
    let [a, b] = on_the_left(side, [a, task.update("B", b, general(m, n, ldb)?)?])?;
    task.submit(move || solve(a, alpha.get(), b))
}

pub fn geam(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    beta: u64,
    b: u64,
    ldb: i32,
    c: u64,
    ldc: i32,
) -> Outcome {
    let (mut task, ty, size) = (Task::new(h)?, call().prefix.elements(), counts![m, n]);
    let [alpha, beta] = task.factors([alpha, beta], ty)?;
    let mut term = |role, usage, (address, op, leading): (u64, Op, i32)| {
        let matrix = Matrix::after(op, ty, size, leading)?;
        match usage {
            // With a factor of zero it need not be there at all.
            Usage::Write => Ok(Matrix::new(ty, [0, 0], 1)),
            _ if address == c && (op.0, leading) != (Op::NONE.0, ldc) => {
                Err(Failure::invalid(format!(
                    "C is also {role}, which must then be untransposed and have C's leading dimension"
                )))
            }
            _ => task.read(role, address, matrix),
        }
    };
    let (a, b) = (
        term("A", alpha.usage(), (a, op_a, lda))?,
        term("B", beta.usage(), (b, op_b, ldb))?,
    );
    let c = task.write("C", c, general(m, n, ldc)?)?;
    task.submit(move || {
        let (alpha, beta) = (alpha.get(), beta.get());
        c.assign(|row, column| {
            scaled(alpha, || a.get(row, column)) + scaled(beta, || b.get(row, column))
        });
    })
}

pub fn dgmm(
    h: Id,
    side: Side,
    m: i32,
    n: i32,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
    c: u64,
    ldc: i32,
) -> Outcome {
    let mut task = Task::new(h)?;
    let a = task.read("A", a, general(m, n, lda)?)?;
    let [a, c] = on_the_left(side, [a, task.write("C", c, general(m, n, ldc)?)?])?;
    let x = task.read("x", x, Matrix::vector(a.ty, a.size()[0], incx))?;
    task.submit(move || c.assign(|row, column| times(x.get(row, 0), a.get(row, column))))
}
