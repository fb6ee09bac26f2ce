//! Routines on vectors. A count below 1 means that there is nothing to do.

use crate::emulator::cudart::error::Outcome;
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::Matrix;
use crate::emulator::cudart::libraries::number::{Complex, DataType, TypeCode};
use crate::emulator::cudart::libraries::operand::Usage;
use crate::emulator::cudart::libraries::product::times;
use crate::emulator::cudart::libraries::task::Task;

/// An address, and the vector that is there.
type Given = (u64, Matrix);

pub fn vector(n: i32, increment: i32) -> Matrix {
    Matrix::vector(call().prefix.elements(), n.max(0) as usize, increment)
}

/// A routine on one vector takes it to be empty unless its increment is above 0.
fn sole_vector(n: i32, increment: i32) -> Matrix {
    vector(if increment > 0 { n } else { 0 }, increment)
}

fn reduce(
    h: Id,
    (x, vector): Given,
    (result, ty): (u64, DataType),
    of: fn(Matrix) -> f64,
) -> Outcome {
    let mut task = Task::new(h)?;
    let x = task.read("x", x, vector)?;
    let result = task.small("result", result, (ty, 1), Usage::Write)?;
    task.submit(move || result.set(0, 0, of(x).into()))
}

/// From 1, the first element whose size no other's beats.
fn best(x: Matrix, beats: fn(&f64, &f64) -> bool) -> f64 {
    let sizes = x.items().map(|it| it.l1_norm()).zip(1..);
    let best = sizes.reduce(|best, it| if beats(&it.0, &best.0) { it } else { best });
    best.map_or(0, |it| it.1).into()
}

pub fn greatest(h: Id, n: i32, x: u64, incx: i32, result: u64) -> Outcome {
    reduce(h, (x, sole_vector(n, incx)), (result, DataType::INT), |x| {
        best(x, f64::gt)
    })
}

pub fn least(h: Id, n: i32, x: u64, incx: i32, result: u64) -> Outcome {
    reduce(h, (x, sole_vector(n, incx)), (result, DataType::INT), |x| {
        best(x, f64::lt)
    })
}

pub fn sum(h: Id, n: i32, x: u64, incx: i32, result: u64) -> Outcome {
    let vector = sole_vector(n, incx);
    reduce(h, (x, vector), (result, vector.ty.real_part()), |x| {
        x.items().fold(0.0, |sum, it| sum + it.l1_norm())
    })
}

pub fn norm(h: Id, n: i32, x: u64, incx: i32, result: u64) -> Outcome {
    let vector = sole_vector(n, incx);
    norm_of(h, (x, vector), (result, vector.ty.real_part()))
}

pub fn norm_typed(
    h: Id,
    n: i32,
    x: u64,
    of_x: TypeCode,
    incx: i32,
    result: u64,
    ty: TypeCode,
) -> Outcome {
    norm_of(
        h,
        (x, sole_vector(n, incx).of(of_x.decode())),
        (result, ty.decode()),
    )
}

fn norm_of(h: Id, x: Given, result: (u64, DataType)) -> Outcome {
    reduce(h, x, result, |x| {
        // Scaled, so that no square overflows.
        let scale = x
            .items()
            .fold(f64::MIN_POSITIVE, |most, it| most.max(it.l1_norm()))
            .min(f64::MAX);
        scale
            * x.items()
                .fold(0.0, |sum, it| sum + (it / scale).norm_sqr())
                .sqrt()
    })
}

pub fn axpy(h: Id, n: i32, alpha: u64, x: u64, incx: i32, y: u64, incy: i32) -> Outcome {
    add_multiple(
        h,
        (alpha, call().prefix.factors()),
        (x, vector(n, incx)),
        (y, vector(n, incy)),
    )
}

pub fn axpy_typed(
    h: Id,
    n: i32,
    alpha: u64,
    ty: TypeCode,
    x: u64,
    of_x: TypeCode,
    incx: i32,
    y: u64,
    of_y: TypeCode,
    incy: i32,
) -> Outcome {
    let [ty, of_x, of_y] = [ty, of_x, of_y].map(TypeCode::decode);
    add_multiple(
        h,
        (alpha, ty),
        (x, vector(n, incx).of(of_x)),
        (y, vector(n, incy).of(of_y)),
    )
}

fn add_multiple(h: Id, (alpha, ty): (u64, DataType), x: Given, y: Given) -> Outcome {
    let mut task = Task::new(h)?;
    let alpha = task.scalar("alpha", alpha, ty)?;
    let (x, y) = (task.read("x", x.0, x.1)?, task.update("y", y.0, y.1)?);
    task.submit(move || {
        let alpha = alpha.get();
        y.assign(|it, _| times(alpha, x.get(it, 0)) + y.get(it, 0));
    })
}

pub fn scale(h: Id, n: i32, alpha: u64, x: u64, incx: i32) -> Outcome {
    scale_by(
        h,
        (alpha, call().prefix.factors()),
        (x, sole_vector(n, incx)),
    )
}

pub fn scale_typed(
    h: Id,
    n: i32,
    alpha: u64,
    ty: TypeCode,
    x: u64,
    of_x: TypeCode,
    incx: i32,
) -> Outcome {
    scale_by(
        h,
        (alpha, ty.decode()),
        (x, sole_vector(n, incx).of(of_x.decode())),
    )
}

fn scale_by(h: Id, (alpha, ty): (u64, DataType), x: Given) -> Outcome {
    let mut task = Task::new(h)?;
    let (alpha, x) = (
        task.scalar("alpha", alpha, ty)?,
        task.update("x", x.0, x.1)?,
    );
    task.submit(move || {
        let alpha = alpha.get();
        x.assign(|it, _| times(alpha, x.get(it, 0)));
    })
}

pub fn copy(h: Id, n: i32, x: u64, incx: i32, y: u64, incy: i32) -> Outcome {
    let mut task = Task::new(h)?;
    let (x, y) = (
        task.read("x", x, vector(n, incx))?,
        task.write("y", y, vector(n, incy))?,
    );
    task.submit(move || y.assign(|it, _| x.get(it, 0)))
}

/// Replaces each pair of elements with what `change` makes of it.
pub fn change_pairs([x, y]: [Matrix; 2], change: impl Fn(Complex, Complex) -> [Complex; 2]) {
    for index in 0..x.count() {
        let [new_x, new_y] = change(x.get(index, 0), y.get(index, 0));
        x.set(index, 0, new_x);
        y.set(index, 0, new_y);
    }
}

pub fn swap(h: Id, n: i32, x: u64, incx: i32, y: u64, incy: i32) -> Outcome {
    let mut task = Task::new(h)?;
    let both = [
        task.update("x", x, vector(n, incx))?,
        task.update("y", y, vector(n, incy))?,
    ];
    task.submit(move || change_pairs(both, |x, y| [y, x]))
}

pub fn dot(h: Id, n: i32, x: u64, incx: i32, y: u64, incy: i32, result: u64) -> Outcome {
    dot_of(
        h,
        (x, vector(n, incx)),
        (y, vector(n, incy)),
        (result, call().prefix.elements()),
    )
}

pub fn dot_typed(
    h: Id,
    n: i32,
    x: u64,
    of_x: TypeCode,
    incx: i32,
    y: u64,
    of_y: TypeCode,
    incy: i32,
    result: u64,
    ty: TypeCode,
) -> Outcome {
    let [ty, of_x, of_y] = [ty, of_x, of_y].map(TypeCode::decode);
    dot_of(
        h,
        (x, vector(n, incx).of(of_x)),
        (y, vector(n, incy).of(of_y)),
        (result, ty),
    )
}

fn dot_of(h: Id, x: Given, y: Given, (result, ty): (u64, DataType)) -> Outcome {
    let mut task = Task::new(h)?;
    let x = task.read("x", x.0, x.1)?.adjoint(call().symmetry);
    let y = task.read("y", y.0, y.1)?;
    let result = task.small("result", result, (ty, 1), Usage::Write)?;
    task.submit(move || {
        result.set(
            0,
            0,
            (0..y.count())
                .map(|it| times(x.get(0, it), y.get(it, 0)))
                .sum(),
        )
    })
}
