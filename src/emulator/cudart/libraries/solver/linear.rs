//! LU and Cholesky, and the solving of systems with them.

use super::factors::{self, Dense, Size, dense, store};
use super::{general, solver_task};
use crate::arrays::Element;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Diagonal, Fill, Matrix, Op, Symmetry};
use crate::emulator::cudart::libraries::number::{Complex, DataType};
use crate::emulator::cudart::libraries::product::solve;
use crate::emulator::cudart::libraries::task::Task;

fn ints(count: usize) -> Matrix {
    Matrix::vector(DataType::INT, count, 1)
}

/// The forms that are given their types have pivots of 64 bits.
fn pivot_array(count: usize) -> Matrix {
    match call().name.starts_with("cusolverDnX") {
        true => Matrix::vector(DataType::real(Element::I64), count, 1),
        false => ints(count),
    }
}

fn whole(value: usize) -> Complex {
    (value as f64).into()
}

/// Returns what `info` should say. With no `pivots`, no rows are swapped.
fn factor(a: Matrix, pivots: Option<Matrix>, size: Size) -> Complex {
    let mut factors = dense(&a);
    let (swaps, singular) = factors::lu(&mut factors, pivots.map(|_| size));
    store(&factors, &a);
    pivots.inspect(|it| it.assign(|index, _| whole(swaps[index] + 1)));
    whole(singular)
}

pub fn getrf(
    h: Id,
    m: i32,
    n: i32,
    a: u64,
    lda: i32,
    work: u64,
    pivots: u64,
    info: u64,
) -> Outcome {
    let matrix = general(m, n, lda)?;
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let (a, count) = (task.update("A", a, matrix)?, m.min(n) as usize);
    let pivots = (pivots != 0)
        .then(|| task.write("devIpiv", pivots, pivot_array(count)))
        .transpose()?;
    task.submit(move || info.set(0, 0, factor(a, pivots, Complex::l1_norm)))
}

/// The two triangles that `getrf` left.
fn triangles(a: Matrix) -> Result<[Matrix; 2], Failure> {
    Ok([
        a.part(Fill::LOWER)?.with(Diagonal::UNIT)?,
        a.part(Fill::UPPER)?,
    ])
}

/// Those whose product is the matrix after the operation.
fn triangles_after(op: Op, a: Matrix) -> Result<[Matrix; 2], Failure> {
    let [lower, upper] = triangles(a)?;
    Ok(match op.0 {
        0 => [lower, upper],
        _ => [op.apply(upper)?, op.apply(lower)?],
    })
}

fn swap_rows(b: Matrix, swaps: impl Iterator<Item = (usize, Complex)>) {
    for (row, other) in swaps.map(|(row, other)| (row, (other.re as usize).saturating_sub(1))) {
        for column in 0..b.size()[1] {
            let (ours, theirs) = (b.get(row, column), b.get(other, column));
            b.set(row, column, theirs);
            b.set(other, column, ours);
        }
    }
}

/// Solves with the two triangles, in this order, and undoes the swaps where they belong.
fn solve_factored([first, second]: [Matrix; 2], (pivots, op): (Option<Matrix>, Op), b: Matrix) {
    let swaps = Vec::from_iter(pivots.into_iter().flat_map(Matrix::items).enumerate());
    let is_plain = op.0 == Op::NONE.0;
    swap_rows(b, swaps.iter().copied().filter(|_| is_plain));
    solve(first, Complex::ONE, b);
    solve(second, Complex::ONE, b);
    swap_rows(b, swaps.into_iter().rev().filter(|_| !is_plain));
}

pub fn getrs(
    h: Id,
    op: Op,
    n: i32,
    count: i32,
    a: u64,
    lda: i32,
    pivots: u64,
    b: u64,
    ldb: i32,
    info: u64,
) -> Outcome {
    let (matrix, sides) = (general(n, n, lda)?, general(n, count, ldb)?);
    let (mut task, info) = solver_task(h, None, info)?;
    let both = triangles_after(op, task.read("A", a, matrix)?)?;
    let pivots = (pivots != 0)
        .then(|| task.read("devIpiv", pivots, pivot_array(n as usize)))
        .transpose()?;
    let b = task.update("B", b, sides)?;
    task.submit(move || {
        solve_factored(both, (pivots, op), b);
        info.set(0, 0, Complex::ZERO);
    })
}

/// cuBLAS's, which unlike cuSOLVER's chooses a complex pivot by its modulus.
pub fn getrf_batched(
    h: Id,
    n: i32,
    all: u64,
    lda: i32,
    pivots: u64,
    infos: u64,
    count: i32,
) -> Outcome {
    let (mut task, matrix, [n, count]) = (Task::new(h)?, general(n, n, lda)?, counts![n, count]);
    let mut each = Vec::new();
    for (index, address) in (0..).zip(task.addresses("Aarray", all, count)?) {
        let own = pivots.wrapping_add(index * n as u64 * 4);
        let own = (pivots != 0)
            .then(|| task.write("PivotArray", own, ints(n)))
            .transpose()?;
        each.push((task.update("A", address, matrix)?, own));
    }
    let infos = task.write("infoArray", infos, ints(count))?;
    task.submit(move || {
        infos.assign(|index, _| factor(each[index].0, each[index].1, |it| it.norm()))
    })
}

pub fn getrs_batched(
    h: Id,
    op: Op,
    n: i32,
    sides: i32,
    all: u64,
    lda: i32,
    pivots: u64,
    results: u64,
    ldb: i32,
    info: Out<i32>,
    count: i32,
) -> Outcome {
    let (mut task, [of_a, of_b]) = (
        Task::new(h)?,
        [general(n, n, lda)?, general(n, sides, ldb)?],
    );
    let ([n, count], mut each) = (counts![n, count], Vec::new());
    let (all, results) = (
        task.addresses("Aarray", all, count)?,
        task.addresses("Barray", results, count)?,
    );
    for (index, (a, b)) in (0..).zip(all.into_iter().zip(results)) {
        let own = pivots.wrapping_add(index * n as u64 * 4);
        let own = (pivots != 0)
            .then(|| task.read("devIpiv", own, ints(n)))
            .transpose()?;
        let both = triangles_after(op, task.read("A", a, of_a)?)?;
        each.push((both, own, task.update("B", b, of_b)?));
    }
    info.set(0)?;
    task.submit(move || {
        (each.iter()).for_each(|&(both, pivots, b)| solve_factored(both, (pivots, op), b))
    })
}

pub fn getri_batched(
    h: Id,
    n: i32,
    all: u64,
    lda: i32,
    pivots: u64,
    results: u64,
    ldc: i32,
    infos: u64,
    count: i32,
) -> Outcome {
    let (mut task, [of_a, of_c]) = (Task::new(h)?, [general(n, n, lda)?, general(n, n, ldc)?]);
    let ([n, count], mut each) = (counts![n, count], Vec::new());
    let addresses = task
        .addresses("Aarray", all, count)?
        .into_iter()
        .zip(task.addresses("Carray", results, count)?);
    for (index, (a, c)) in (0..).zip(addresses) {
        let own = pivots.wrapping_add(index * n as u64 * 4);
        let own = (pivots != 0)
            .then(|| task.read("PivotArray", own, ints(n)))
            .transpose()?;
        each.push((
            triangles(task.read("A", a, of_a)?)?,
            own,
            task.write("C", c, of_c)?,
        ));
    }
    let infos = task.write("infoArray", infos, ints(count))?;
    task.submit(move || {
        infos.assign(|index, _| {
            let (both, pivots, c) = each[index];
            c.assign(|row, column| whole((row == column).into()));
            solve_factored(both, (pivots, Op::NONE), c);
            whole(
                (0..n)
                    .position(|it| both[1].get(it, it) == Complex::ZERO)
                    .map_or(0, |it| it + 1),
            )
        });
    })
}

/// The lower Cholesky factor, wherever it is stored.
fn lower(stored: Matrix) -> Matrix {
    if stored.is_lower() {
        stored
    } else {
        stored.adjoint(Symmetry::Hermitian)
    }
}

pub fn potrf(
    h: Id,
    fill: Fill,
    n: i32,
    a: u64,
    lda: i32,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let matrix = general(n, n, lda)?.part(fill)?;
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let a = task.update("A", a, matrix)?;
    task.submit(move || {
        let mut factor = dense(&lower(a));
        info.set(0, 0, whole(factors::cholesky(&mut factor)));
        store(
            &if a.is_lower() {
                factor
            } else {
                factor.adjoint()
            },
            &a,
        );
    })
}

/// The inverse, from the factor that `potrf` left.
pub fn potri(
    h: Id,
    fill: Fill,
    n: i32,
    a: u64,
    lda: i32,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let matrix = general(n, n, lda)?.part(fill)?;
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let (a, n) = (task.update("A", a, matrix)?, n as usize);
    task.submit(move || {
        let inverse = dense(&lower(a)).solve_lower_triangular(&Dense::identity(n, n));
        let zero = (0..n).position(|it| a.get(it, it) == Complex::ZERO);
        info.set(0, 0, whole(zero.map_or(0, |it| it + 1)));
        inverse.inspect(|it| store(&it.ad_mul(it), &a));
    })
}

pub fn potrs(
    h: Id,
    fill: Fill,
    n: i32,
    count: i32,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    info: u64,
) -> Outcome {
    let (matrix, sides) = (general(n, n, lda)?.part(fill)?, general(n, count, ldb)?);
    let (mut task, info) = solver_task(h, None, info)?;
    let (a, b) = (
        lower(task.read("A", a, matrix)?),
        task.update("B", b, sides)?,
    );
    task.submit(move || {
        solve_factored([a, a.adjoint(Symmetry::Hermitian)], (None, Op::NONE), b);
        info.set(0, 0, Complex::ZERO);
    })
}
