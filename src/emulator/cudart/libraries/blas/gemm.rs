//! The general product: alone or in batches, of one type or of several.

use super::batches::Batch;
use crate::arrays::Element;
use crate::emulator::cudart::error::{Code, Outcome};
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Matrix, Op};
use crate::emulator::cudart::libraries::number::{DataType, TypeCode};
use crate::emulator::cudart::libraries::product::multiply;
use crate::emulator::cudart::libraries::task::Task;
use crate::emulator::cudart::libraries::{call, unsupported};

/// `cublasComputeType_t`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Compute(u32);

impl Compute {
    /// The type of `alpha` and `beta`, given that of the result.
    fn factors(self, result: TypeCode) -> DataType {
        let part = match self.0 {
            64 | 65 => Element::F16,
            68 | 69 | 74 | 75 | 77 | 78 => Element::F32,
            70 | 71 => Element::F64,
            72 | 73 => Element::I32,
            other => unsupported(&format!("the compute type {other}")),
        };
        DataType {
            part,
            ..result.decode()
        }
    }
}

const ONE: Batch = Batch::Strided([0; 3], 1);
const ROLES: [&str; 3] = ["A", "B", "C"];

/// Refuses a mixture of types that cuBLAS has no product for.
fn check_types(factors: DataType, [a, b, c]: [DataType; 3]) -> Outcome {
    use Element::{Bf16, F16, F32, I8, I32};
    let is_known = match [factors, a, c].map(|it| it.part) {
        _ if a != b || a.is_complex != c.is_complex => false,
        [F32, F16 | Bf16 | I8, F32] | [F32, F16, F16] | [F32, Bf16, Bf16] | [I32, I8, I32] => true,
        [factors, a, c] => factors == a && a == c && a != I32,
    };
    is_known.then_some(()).ok_or_else(|| {
        let [factors, a, b, c] = [factors, a, b, c].map(|it| it.element().name);
        Code::NOT_SUPPORTED.because(format!(
            "cuBLAS has no product of {a} and {b} into {c} that is computed in {factors}"
        ))
    })
}

/// An address, a type and a leading dimension.
type Given = (u64, DataType, i32);

fn product(
    h: Id,
    ops: [Op; 2],
    [m, n, k]: [i32; 3],
    (factors, ty): ([u64; 2], DataType),
    [a, b, c]: [Given; 3],
    batch: Batch,
) -> Outcome {
    let (mut task, [m, n, k]) = (Task::new(h)?, counts![m, n, k]);
    check_types(ty, [a.1, b.1, c.1])?;
    if ty == DataType::INT && (a.2 % 4 != 0 || b.2 % 4 != 0) {
        return Err(Code::NOT_SUPPORTED.because(format!(
            "lda and ldb are {} and {}, and in a product of integers must be multiples of 4",
            a.2, b.2
        )));
    }
    let [alpha, beta] = task.factors(factors, ty)?;
    let given = |(address, ty, leading): Given, op, size| {
        Matrix::after(op, ty, size, leading).map(|it| (address, it))
    };
    let all @ [(_, a), (_, b), (_, c)] = [
        given(a, ops[0], [m, k])?,
        given(b, ops[1], [k, n])?,
        given(c, Op::NONE, [m, n])?,
    ];
    all.iter()
        .zip(ROLES)
        .try_for_each(|(it, role)| it.1.check(role))?;
    if m == 0 || n == 0 {
        return Ok(());
    }
    let mut products = Vec::new();
    for [at_a, at_b, at_c] in batch.addresses(&task, ["Aarray", "Barray", "Carray"], all)? {
        let factors = [task.read("A", at_a, a)?, task.read("B", at_b, b)?];
        products.push((factors, task.bind("C", at_c, c, beta.usage())?));
    }
    task.submit(move || {
        products
            .iter()
            .for_each(|&(factors, c)| multiply(alpha.get(), factors, beta.get(), c))
    })
}

fn of_one_type(
    h: Id,
    ops: [Op; 2],
    size: [i32; 3],
    factors: [u64; 2],
    all: [(u64, i32); 3],
    batch: Batch,
) -> Outcome {
    let ty = call().prefix.elements();
    product(
        h,
        ops,
        size,
        (factors, ty),
        all.map(|(address, leading)| (address, ty, leading)),
        batch,
    )
}

pub fn plain(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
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
    of_one_type(
        h,
        [op_a, op_b],
        [m, n, k],
        [alpha, beta],
        [(a, lda), (b, ldb), (c, ldc)],
        ONE,
    )
}

pub fn batched(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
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
    count: i32,
) -> Outcome {
    let all = [(a, lda), (b, ldb), (c, ldc)];
    of_one_type(
        h,
        [op_a, op_b],
        [m, n, k],
        [alpha, beta],
        all,
        Batch::Listed(count),
    )
}

pub fn strided(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    lda: i32,
    stride_a: i64,
    b: u64,
    ldb: i32,
    stride_b: i64,
    beta: u64,
    c: u64,
    ldc: i32,
    stride_c: i64,
    count: i32,
) -> Outcome {
    let (all, batch) = (
        [(a, lda), (b, ldb), (c, ldc)],
        Batch::Strided([stride_a, stride_b, stride_c], count),
    );
    of_one_type(h, [op_a, op_b], [m, n, k], [alpha, beta], all, batch)
}

fn decoded(all: [(u64, TypeCode, i32); 3]) -> [Given; 3] {
    all.map(|(address, ty, leading)| (address, ty.decode(), leading))
}

pub fn mixed_in_floats(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    ta: TypeCode,
    lda: i32,
    b: u64,
    tb: TypeCode,
    ldb: i32,
    beta: u64,
    c: u64,
    tc: TypeCode,
    ldc: i32,
) -> Outcome {
    let (factors, all) = (
        ([alpha, beta], call().prefix.elements()),
        [(a, ta, lda), (b, tb, ldb), (c, tc, ldc)],
    );
    product(h, [op_a, op_b], [m, n, k], factors, decoded(all), ONE)
}

pub fn mixed(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    ta: TypeCode,
    lda: i32,
    b: u64,
    tb: TypeCode,
    ldb: i32,
    beta: u64,
    c: u64,
    tc: TypeCode,
    ldc: i32,
    compute: Compute,
) -> Outcome {
    let (factors, all) = (
        ([alpha, beta], compute.factors(tc)),
        [(a, ta, lda), (b, tb, ldb), (c, tc, ldc)],
    );
    product(h, [op_a, op_b], [m, n, k], factors, decoded(all), ONE)
}

pub fn mixed_batched(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    ta: TypeCode,
    lda: i32,
    b: u64,
    tb: TypeCode,
    ldb: i32,
    beta: u64,
    c: u64,
    tc: TypeCode,
    ldc: i32,
    count: i32,
    compute: Compute,
) -> Outcome {
    let (factors, all) = (
        ([alpha, beta], compute.factors(tc)),
        [(a, ta, lda), (b, tb, ldb), (c, tc, ldc)],
    );
    product(
        h,
        [op_a, op_b],
        [m, n, k],
        factors,
        decoded(all),
        Batch::Listed(count),
    )
}

pub fn mixed_strided(
    h: Id,
    op_a: Op,
    op_b: Op,
    m: i32,
    n: i32,
    k: i32,
    alpha: u64,
    a: u64,
    ta: TypeCode,
    lda: i32,
    stride_a: i64,
    b: u64,
    tb: TypeCode,
    ldb: i32,
    stride_b: i64,
    beta: u64,
    c: u64,
    tc: TypeCode,
    ldc: i32,
    stride_c: i64,
    count: i32,
    compute: Compute,
) -> Outcome {
    let (factors, all) = (
        ([alpha, beta], compute.factors(tc)),
        [(a, ta, lda), (b, tb, ldb), (c, tc, ldc)],
    );
    product(
        h,
        [op_a, op_b],
        [m, n, k],
        factors,
        decoded(all),
        Batch::Strided([stride_a, stride_b, stride_c], count),
    )
}
