//! How a batch's matrices are found, and the batches that are not of the general product.

use super::level2::vector;
use super::level3::{general, on_the_left, triangle};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Diagonal, Fill, Matrix, Op, Side};
use crate::emulator::cudart::libraries::product::{multiply, solve};
use crate::emulator::cudart::libraries::task::Task;

/// How a batch's matrices are found from the pointer that is given.
#[derive(Clone, Copy)]
pub enum Batch {
    /// So many elements apart.
    Strided([i64; 3], i32),
    /// It leads to an array of pointers on the device.
    Listed(i32),
}

impl Batch {
    /// The addresses of each product's three matrices. `lists` are the names of their arrays.
    pub fn addresses(
        self,
        task: &Task,
        lists: [&'static str; 3],
        all: [(u64, Matrix); 3],
    ) -> Result<Vec<[u64; 3]>, Failure> {
        let (Self::Strided(_, batch_count) | Self::Listed(batch_count)) = self;
        let [count] = counts![batch_count];
        let of = |which: usize| match (self, all[which]) {
            (Self::Listed(_), (address, _)) => task.addresses(lists[which], address, count),
            (Self::Strided(strides, _), (address, matrix)) => {
                let step = strides[which].wrapping_mul(matrix.ty.bytes() as i64);
                Ok((0..count as i64)
                    .map(|it| address.wrapping_add_signed(step.wrapping_mul(it)))
                    .collect())
            }
        };
        let (a, b, c) = (of(0)?, of(1)?, of(2)?);
        Ok((0..count).map(|it| [a[it], b[it], c[it]]).collect())
    }
}

/// Each operand is an address, and its leading dimension or its increment.
fn times_vectors(
    h: Id,
    op: Op,
    [m, n]: [i32; 2],
    factors: [u64; 2],
    [a, x, y]: [(u64, i32); 3],
    batch: Batch,
) -> Outcome {
    let (mut task, matrix) = (Task::new(h)?, op.apply(general(m, n, a.1)?)?);
    let ([alpha, beta], [rows, columns]) = (task.factors(factors, matrix.ty)?, matrix.size());
    let all @ [(_, a), (_, x), (_, y)] = [
        (a.0, matrix),
        (x.0, vector("x", columns, x.1)?),
        (y.0, vector("y", rows, y.1)?),
    ];
    let mut products = Vec::new();
    for [at_a, at_x, at_y] in batch.addresses(&task, ["Aarray", "xarray", "yarray"], all)? {
        let factors = [task.read("A", at_a, a)?, task.read("x", at_x, x)?];
        products.push((factors, task.bind("y", at_y, y, beta.usage())?));
    }
    task.submit(move || {
        (products.iter()).for_each(|&(factors, y)| multiply(alpha.get(), factors, beta.get(), y))
    })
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
    count: i32,
) -> Outcome {
    let all = [(a, lda), (x, incx), (y, incy)];
    times_vectors(h, op, [m, n], [alpha, beta], all, Batch::Listed(count))
}

pub fn gemv_strided(
    h: Id,
    op: Op,
    m: i32,
    n: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    stride_a: i64,
    x: u64,
    incx: i32,
    stride_x: i64,
    beta: u64,
    y: u64,
    incy: i32,
    stride_y: i64,
    count: i32,
) -> Outcome {
    let all = [(a, lda), (x, incx), (y, incy)];
    let batch = Batch::Strided([stride_a, stride_x, stride_y], count);
    times_vectors(h, op, [m, n], [alpha, beta], all, batch)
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
    batch_count: i32,
) -> Outcome {
    let (mut task, [count]) = (Task::new(h)?, counts![batch_count]);
    let alpha = task.scalar("alpha", alpha, call().prefix.elements())?;
    let (of_a, of_b) = (
        triangle(side.pick(m, n)?, (fill, op, diagonal), lda)?,
        general(m, n, ldb)?,
    );
    let (all_a, all_b) = (
        task.addresses("Aarray", a, count)?,
        task.addresses("Barray", b, count)?,
    );
    let mut systems = Vec::new();
    for (a, b) in all_a.into_iter().zip(all_b) {
        systems.push(on_the_left(
            side,
            [task.read("A", a, of_a)?, task.update("B", b, of_b)?],
        )?);
    }
    task.submit(move || systems.iter().for_each(|&[a, b]| solve(a, alpha.get(), b)))
}
