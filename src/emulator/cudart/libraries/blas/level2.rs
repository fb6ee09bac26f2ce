//! Routines on a matrix and vectors.

use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Diagonal, Fill, Matrix, Op, Symmetry};
use crate::emulator::cudart::libraries::number::{Complex, DataType};
use crate::emulator::cudart::libraries::product::{multiply, solve};
use crate::emulator::cudart::libraries::task::Task;

/// An address and an increment.
type Vector = (u64, i32);

fn ty() -> DataType {
    call().prefix.elements()
}

pub fn vector(role: &str, count: usize, increment: i32) -> Result<Matrix, Failure> {
    match increment {
        0 => Err(Failure::invalid(format!("inc{role} is 0"))),
        _ => Ok(Matrix::vector(ty(), count, increment)),
    }
}

fn times_vector(
    h: Id,
    factors: [u64; 2],
    (a, matrix): (u64, Matrix),
    x: Vector,
    y: Vector,
) -> Outcome {
    let (mut task, [rows, columns]) = (Task::new(h)?, matrix.size());
    let [alpha, beta] = task.factors(factors, ty())?;
    let a = task.read("A", a, matrix)?;
    let of_x = match call().name.ends_with("gemv") {
        // Against its manual, it takes an increment of 0.
        true => Matrix::vector(ty(), columns, x.1),
        false => vector("x", columns, x.1)?,
    };
    let x = task.read("x", x.0, of_x)?;
    let y = task.bind(
        "y",
        y.0,
        vector("y", if columns == 0 { 0 } else { rows }, y.1)?,
        beta.usage(),
    )?;
    task.submit(move || multiply(alpha.get(), [a, x], beta.get(), y))
}

pub fn gemv(
    h: Id,
    op: Op,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
    beta: u64,
    y: u64,
    incy: i32,
) -> Outcome {
    // So cuBLAS does, though its manual calls a negative size an error.
    if m <= 0 || n <= 0 {
        return Task::new(h).map(drop);
    }
    let matrix = op.apply(Matrix::new(ty(), counts![m, n], lda))?;
    times_vector(h, [alpha, beta], (a, matrix), (x, incx), (y, incy))
}

pub fn gbmv(
    h: Id,
    op: Op,
    m: i32,
    n: i32,
    kl: i32,
    ku: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
    beta: u64,
    y: u64,
    incy: i32,
) -> Outcome {
    let matrix = op.apply(Matrix::band(ty(), counts![m, n], counts![kl, ku], lda))?;
    times_vector(h, [alpha, beta], (a, matrix), (x, incx), (y, incy))
}

/// The whole of which this triangle is stored.
pub fn mirrored(n: i32, fill: Fill, leading: i32) -> Result<Matrix, Failure> {
    Ok(Matrix::triangle(ty(), counts![n][0], fill, leading)?.mirrored(call().symmetry))
}

fn packed(n: i32, fill: Fill) -> Result<Matrix, Failure> {
    Ok(Matrix::packed(ty(), counts![n][0], fill)?.mirrored(call().symmetry))
}

pub fn symv(
    h: Id,
    fill: Fill,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
    beta: u64,
    y: u64,
    incy: i32,
) -> Outcome {
    times_vector(
        h,
        [alpha, beta],
        (a, mirrored(n, fill, lda)?),
        (x, incx),
        (y, incy),
    )
}

pub fn sbmv(
    h: Id,
    fill: Fill,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
    beta: u64,
    y: u64,
    incy: i32,
) -> Outcome {
    let matrix = Matrix::half_band(ty(), counts![n, k], fill, lda)?.mirrored(call().symmetry);
    times_vector(h, [alpha, beta], (a, matrix), (x, incx), (y, incy))
}

pub fn spmv(
    h: Id,
    fill: Fill,
    n: i32,
    alpha: u64,
    a: u64,
    x: u64,
    incx: i32,
    beta: u64,
    y: u64,
    incy: i32,
) -> Outcome {
    times_vector(
        h,
        [alpha, beta],
        (a, packed(n, fill)?),
        (x, incx),
        (y, incy),
    )
}

pub fn ger(
    h: Id,
    m: i32,
    n: i32,
    alpha: u64,
    x: u64,
    incx: i32,
    y: u64,
    incy: i32,
    a: u64,
    lda: i32,
) -> Outcome {
    let (mut task, [m, n]) = (Task::new(h)?, counts![m, n]);
    let alpha = task.scalar("alpha", alpha, ty())?;
    let x = task.read("x", x, vector("x", m, incx)?)?;
    let y = task
        .read("y", y, vector("y", n, incy)?)?
        .adjoint(call().symmetry);
    let a = task.update("A", a, Matrix::new(ty(), [m, n], lda))?;
    task.submit(move || multiply(alpha.get(), [x, y], Complex::ONE, a))
}

/// The type of a factor that must keep a matrix's symmetry.
pub fn keeping_type() -> DataType {
    match call().symmetry {
        Symmetry::Symmetric => ty(),
        Symmetry::Hermitian => ty().real_part(),
    }
}

/// With no `y`, the product is of `x` and its own adjoint.
pub fn add_product(
    alpha: Complex,
    (x, y): (Matrix, Option<Matrix>),
    beta: Complex,
    (c, symmetry): (Matrix, Symmetry),
) {
    multiply(alpha, [x, y.unwrap_or(x).adjoint(symmetry)], beta, c);
}

/// Adds `x * x'` to `beta * c` or, given `y`, `x * y'` and its mirror image.
pub fn add_outer(
    alpha: Complex,
    (x, y): (Matrix, Option<Matrix>),
    beta: Complex,
    (c, symmetry): (Matrix, Symmetry),
) {
    add_product(alpha, (x, y), beta, (c, symmetry));
    if let Some(y) = y {
        let alpha = if symmetry == Symmetry::Hermitian {
            alpha.conj()
        } else {
            alpha
        };
        multiply(alpha, [y, x.adjoint(symmetry)], Complex::ONE, c);
    }
}

fn update_rank(
    h: Id,
    alpha: u64,
    x: Vector,
    y: Option<Vector>,
    (a, matrix): (u64, Matrix),
) -> Outcome {
    let (mut task, n) = (Task::new(h)?, matrix.size()[0]);
    let alpha = task.scalar("alpha", alpha, y.map_or_else(keeping_type, |_| ty()))?;
    let x = task.read("x", x.0, vector("x", n, x.1)?)?;
    let y = y
        .map(|y| task.read("y", y.0, vector("y", n, y.1)?))
        .transpose()?;
    let a = (task.update("A", a, matrix)?, call().symmetry);
    task.submit(move || add_outer(alpha.get(), (x, y), Complex::ONE, a))
}

pub fn syr(h: Id, fill: Fill, n: i32, alpha: u64, x: u64, incx: i32, a: u64, lda: i32) -> Outcome {
    update_rank(h, alpha, (x, incx), None, (a, mirrored(n, fill, lda)?))
}

pub fn spr(h: Id, fill: Fill, n: i32, alpha: u64, x: u64, incx: i32, a: u64) -> Outcome {
    update_rank(h, alpha, (x, incx), None, (a, packed(n, fill)?))
}

pub fn syr2(
    h: Id,
    fill: Fill,
    n: i32,
    alpha: u64,
    x: u64,
    incx: i32,
    y: u64,
    incy: i32,
    a: u64,
    lda: i32,
) -> Outcome {
    update_rank(
        h,
        alpha,
        (x, incx),
        Some((y, incy)),
        (a, mirrored(n, fill, lda)?),
    )
}

pub fn spr2(
    h: Id,
    fill: Fill,
    n: i32,
    alpha: u64,
    x: u64,
    incx: i32,
    y: u64,
    incy: i32,
    a: u64,
) -> Outcome {
    update_rank(h, alpha, (x, incx), Some((y, incy)), (a, packed(n, fill)?))
}

/// What a triangular matrix does to a vector.
pub trait Action: 'static {
    fn apply(a: Matrix, x: Matrix);
}

pub struct Multiply;
pub struct Solve;

impl Action for Multiply {
    fn apply(a: Matrix, x: Matrix) {
        multiply(Complex::ONE, [a, x], Complex::ZERO, x);
    }
}

impl Action for Solve {
    fn apply(a: Matrix, x: Matrix) {
        solve(a, Complex::ONE, x);
    }
}

fn act<A: Action>(
    h: Id,
    (op, diagonal): (Op, Diagonal),
    (a, matrix): (u64, Matrix),
    x: Vector,
) -> Outcome {
    let mut task = Task::new(h)?;
    let a = task.read("A", a, op.apply(matrix.with(diagonal)?)?)?;
    let x = task.update("x", x.0, vector("x", a.size()[0], x.1)?)?;
    task.submit(move || A::apply(a, x))
}

pub fn whole_triangle<A: Action>(
    h: Id,
    fill: Fill,
    op: Op,
    diagonal: Diagonal,
    n: i32,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
) -> Outcome {
    act::<A>(
        h,
        (op, diagonal),
        (a, Matrix::triangle(ty(), counts![n][0], fill, lda)?),
        (x, incx),
    )
}

pub fn banded_triangle<A: Action>(
    h: Id,
    fill: Fill,
    op: Op,
    diagonal: Diagonal,
    n: i32,
    k: i32,
    a: u64,
    lda: i32,
    x: u64,
    incx: i32,
) -> Outcome {
    act::<A>(
        h,
        (op, diagonal),
        (a, Matrix::half_band(ty(), counts![n, k], fill, lda)?),
        (x, incx),
    )
}

pub fn packed_triangle<A: Action>(
    h: Id,
    fill: Fill,
    op: Op,
    diagonal: Diagonal,
    n: i32,
    a: u64,
    x: u64,
    incx: i32,
) -> Outcome {
    act::<A>(
        h,
        (op, diagonal),
        (a, Matrix::packed(ty(), counts![n][0], fill)?),
        (x, incx),
    )
}
