//! QR, symmetric eigenvalues and singular values.

use super::factors::{self, Dense, Factor, apply_q, completed, dense, store};
use super::{general, solver_task};
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Diagonal, Fill, Matrix, Op, Side, Symmetry};
use crate::emulator::cudart::libraries::number::Complex;
use crate::emulator::cudart::libraries::task::Task;
use crate::emulator::cudart::libraries::{choice, unsupported};

/// Iterations for each row, after which an eigenvalue or a singular value is given up on.
const PATIENCE: usize = 300;

pub fn geqrf(
    h: Id,
    m: i32,
    n: i32,
    a: u64,
    lda: i32,
    tau: u64,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let matrix = general(m, n, lda)?;
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let a = task.update("A", a, matrix)?;
    let tau = task.write("TAU", tau, Matrix::vector(a.ty, m.min(n) as usize, 1))?;
    task.submit(move || {
        let mut factors = dense(&a);
        let taus = factors::qr(&mut factors);
        store(&factors, &a);
        tau.assign(|index, _| taus[index]);
        info.set(0, 0, Complex::ZERO);
    })
}

pub fn orgqr(
    h: Id,
    m: i32,
    n: i32,
    k: i32,
    a: u64,
    lda: i32,
    tau: u64,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let (matrix, [m, n, k]) = (general(m, n, lda)?, counts![m, n, k]);
    if n > m || k > n {
        return Err(Failure::invalid(format!(
            "m, n and k are {m}, {n} and {k}, and must not rise"
        )));
    }
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let vectors = Matrix::new(matrix.ty, [m, k], lda).part(Fill::LOWER)?;
    task.read("A", a, vectors.with(Diagonal::UNIT)?)?;
    let a = task.write("A", a, matrix)?;
    let tau = task.read("tau", tau, Matrix::vector(a.ty, k, 1))?;
    task.submit(move || {
        let mut q = Dense::identity(m, n);
        apply_q(
            (&dense(&a), &Vec::from_iter(tau.items())),
            Factor::Q,
            &mut q,
        );
        store(&q, &a);
        info.set(0, 0, Complex::ZERO);
    })
}

pub fn ormqr(
    h: Id,
    side: Side,
    op: Op,
    m: i32,
    n: i32,
    k: i32,
    a: u64,
    lda: i32,
    tau: u64,
    c: u64,
    ldc: i32,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let (order, is_left) = side.pick((m, true), (n, false))?;
    let (vectors, matrix) = (general(order, k, lda)?, general(m, n, ldc)?);
    if k > order {
        return Err(Failure::invalid(format!(
            "k is {k}, and Q is only {order} × {order}"
        )));
    }
    // From the right, it is the adjoint of the opposite from the left.
    let is_plain = choice("operation", op.0, &[true, false, false])?;
    let factor = if is_plain == is_left {
        Factor::Q
    } else {
        Factor::Adjoint
    };
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let (a, c) = (task.read("A", a, vectors)?, task.update("C", c, matrix)?);
    let tau = task.read("tau", tau, Matrix::vector(a.ty, k as usize, 1))?;
    task.submit(move || {
        let turned = |it: Dense| if is_left { it } else { it.adjoint() };
        let mut product = turned(dense(&c));
        apply_q(
            (&dense(&a), &Vec::from_iter(tau.items())),
            factor,
            &mut product,
        );
        store(&turned(product), &c);
        info.set(0, 0, Complex::ZERO);
    })
}

pub fn syevd(
    h: Id,
    job: u32,
    fill: Fill,
    n: i32,
    a: u64,
    lda: i32,
    w: u64,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let (matrix, wants_vectors) = (
        general(n, n, lda)?,
        choice("cusolverEigMode_t", job, &[false, true])?,
    );
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let (triangle, n) = (task.update("A", a, matrix.part(fill)?)?, n as usize);
    let whole = triangle.mirrored(Symmetry::Hermitian);
    let vectors = wants_vectors
        .then(|| task.write("A", a, matrix))
        .transpose()?;
    let w = task.write("W", w, Matrix::vector(matrix.ty.real_part(), n, 1))?;
    task.submit(move || {
        let found = (n > 0)
            .then(|| dense(&whole).try_symmetric_eigen(f64::EPSILON, PATIENCE * n))
            .flatten();
        info.set(0, 0, f64::from(found.is_none() && n > 0).into());
        let Some(found) = found else { return };
        let mut rising = Vec::from_iter(0..n);
        rising.sort_by(|&a, &b| found.eigenvalues[a].total_cmp(&found.eigenvalues[b]));
        w.assign(|index, _| found.eigenvalues[rising[index]].into());
        if let Some(vectors) = vectors {
            vectors.assign(|row, column| found.eigenvectors[(row, rising[column])]);
        }
    })
}

/// How many singular vectors a letter asks for, of all and of the fewest.
fn wanted(job: u8, [all, fewest]: [i32; 2]) -> Result<Option<i32>, Failure> {
    match job {
        b'A' => Ok(Some(all)),
        b'S' => Ok(Some(fewest)),
        b'N' => Ok(None),
        b'O' => unsupported("vectors that overwrite A"),
        _ => Err(Failure::invalid(
            "jobu and jobvt must each be 'A', 'S', 'O' or 'N'",
        )),
    }
}

pub fn gesvd(
    h: Id,
    job_u: u8,
    job_vt: u8,
    m: i32,
    n: i32,
    a: u64,
    lda: i32,
    s: u64,
    u: u64,
    ldu: i32,
    vt: u64,
    ldvt: i32,
    work: u64,
    _room: i32,
    _rwork: u64,
    info: u64,
) -> Outcome {
    let matrix = general(m, n, lda)?;
    if m < n {
        return Err(Code::INVALID_VALUE.because(format!(
            "A is {m} × {n}, and must have at least as many rows as columns"
        )));
    }
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let a = task.update("A", a, matrix)?;
    let s = task.write("S", s, Matrix::vector(a.ty.real_part(), n as usize, 1))?;
    let u = wanted(job_u, [m, n])?
        .map(|count| task.write("U", u, general(m, count, ldu)?))
        .transpose()?;
    let vt = wanted(job_vt, [n, n])?
        .map(|count| task.write("VT", vt, general(count, n, ldvt)?))
        .transpose()?;
    decompose((task, info), a, s, u, vt.map(Right::Adjoint))
}

/// The Jacobi form takes any shape, and gives V itself.
pub fn gesvdj(
    h: Id,
    job: u32,
    economy: i32,
    m: i32,
    n: i32,
    a: u64,
    lda: i32,
    s: u64,
    u: u64,
    ldu: i32,
    v: u64,
    ldv: i32,
    work: u64,
    _room: i32,
    info: u64,
) -> Outcome {
    let (matrix, wants_vectors) = (
        general(m, n, lda)?,
        choice("cusolverEigMode_t", job, &[false, true])?,
    );
    let (mut task, info) = solver_task(h, Some(work), info)?;
    let a = task.update("A", a, matrix)?;
    let s = task.write(
        "S",
        s,
        Matrix::vector(a.ty.real_part(), m.min(n) as usize, 1),
    )?;
    let mut vectors = |role, address, rows: i32, leading| {
        let columns = if economy == 0 { rows } else { m.min(n) };
        (wants_vectors.then(|| task.write(role, address, general(rows, columns, leading)?)))
            .transpose()
    };
    let (u, v) = (vectors("U", u, m, ldu)?, vectors("V", v, n, ldv)?);
    decompose((task, info), a, s, u, v.map(Right::Plain))
}

/// The place of the right singular vectors.
#[derive(Clone, Copy)]
enum Right {
    Plain(Matrix),
    /// Of a matrix that is no wider than tall.
    Adjoint(Matrix),
}

fn decompose(
    (task, info): (Task, Matrix),
    a: Matrix,
    s: Matrix,
    u: Option<Matrix>,
    v: Option<Right>,
) -> Outcome {
    let store_columns = |thin: Dense, to: Matrix| match to.size()[1] > thin.ncols() {
        true => store(&completed(&thin), &to),
        false => store(&thin, &to),
    };
    task.submit(move || {
        let count = a.size()[0].min(a.size()[1]);
        let whole = Some(dense(&a)).filter(|it| count > 0 && it.iter().all(|it| it.is_finite()));
        let found = whole
            .and_then(|it| it.try_svd(u.is_some(), v.is_some(), f64::EPSILON, PATIENCE * count));
        info.set(0, 0, f64::from(found.is_none() && count > 0).into());
        let Some(found) = found else { return };
        s.assign(|index, _| found.singular_values[index].into());
        if let Some((thin, to)) = found.u.zip(u) {
            store_columns(thin, to);
        }
        match found.v_t.zip(v) {
            Some((rows, Right::Adjoint(to))) => store(&rows, &to),
            Some((rows, Right::Plain(to))) => store_columns(rows.adjoint(), to),
            None => {}
        }
    })
}
