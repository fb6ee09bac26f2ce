//! The `cusolverDnX` forms, which are given their types and sizes of 64 bits. Each calls its classic twin.

use super::{linear, orthogonal};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::handles::Id;
use crate::emulator::cudart::libraries::matrix::{Fill, Op};
use crate::emulator::cudart::libraries::number::{Prefix, TypeCode};
use crate::emulator::cudart::libraries::{Call, call, unsupported};

/// Goes on as the function of this type's prefix, with these sizes. `others` must be of its precision.
fn classic<const N: usize>(
    ty: TypeCode,
    others: &[TypeCode],
    sizes: [i64; N],
) -> Result<[i32; N], Failure> {
    let prefixes = [Prefix::S, Prefix::D, Prefix::C, Prefix::Z];
    let prefix = prefixes.into_iter().find(|it| it.elements() == ty.decode());
    let prefix = prefix.filter(|_| others.iter().all(|it| it.decode().part == ty.decode().part));
    let prefix =
        prefix.ok_or_else(|| Failure::invalid("its types must all be floats, or all doubles"))?;
    Call { prefix, ..call() }.begin();
    Ok(sizes.map(|it| {
        it.try_into()
            .unwrap_or_else(|_| unsupported("a size of more than 32 bits"))
    }))
}

pub fn getrf(
    h: Id,
    _params: Id,
    m: i64,
    n: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    pivots: u64,
    compute: TypeCode,
    work: u64,
    _: usize,
    _on_host: u64,
    _: usize,
    info: u64,
) -> Outcome {
    let [m, n, lda] = classic(ty, &[compute], [m, n, lda])?;
    linear::getrf(h, m, n, a, lda, work, pivots, info)
}

pub fn getrs(
    h: Id,
    _params: Id,
    op: Op,
    n: i64,
    count: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    pivots: u64,
    of_b: TypeCode,
    b: u64,
    ldb: i64,
    info: u64,
) -> Outcome {
    let [n, count, lda, ldb] = classic(ty, &[of_b], [n, count, lda, ldb])?;
    linear::getrs(h, op, n, count, a, lda, pivots, b, ldb, info)
}

pub fn potrf(
    h: Id,
    _params: Id,
    fill: Fill,
    n: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    compute: TypeCode,
    work: u64,
    _: usize,
    _on_host: u64,
    _: usize,
    info: u64,
) -> Outcome {
    let [n, lda] = classic(ty, &[compute], [n, lda])?;
    linear::potrf(h, fill, n, a, lda, work, 0, info)
}

pub fn potrs(
    h: Id,
    _params: Id,
    fill: Fill,
    n: i64,
    count: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    of_b: TypeCode,
    b: u64,
    ldb: i64,
    info: u64,
) -> Outcome {
    let [n, count, lda, ldb] = classic(ty, &[of_b], [n, count, lda, ldb])?;
    linear::potrs(h, fill, n, count, a, lda, b, ldb, info)
}

pub fn geqrf(
    h: Id,
    _params: Id,
    m: i64,
    n: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    of_tau: TypeCode,
    tau: u64,
    compute: TypeCode,
    work: u64,
    _: usize,
    _on_host: u64,
    _: usize,
    info: u64,
) -> Outcome {
    let [m, n, lda] = classic(ty, &[of_tau, compute], [m, n, lda])?;
    orthogonal::geqrf(h, m, n, a, lda, tau, work, 0, info)
}

pub fn syevd(
    h: Id,
    _params: Id,
    job: u32,
    fill: Fill,
    n: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    of_w: TypeCode,
    w: u64,
    compute: TypeCode,
    work: u64,
    _: usize,
    _on_host: u64,
    _: usize,
    info: u64,
) -> Outcome {
    let [n, lda] = classic(ty, &[of_w, compute], [n, lda])?;
    orthogonal::syevd(h, job, fill, n, a, lda, w, work, 0, info)
}

pub fn gesvd(
    h: Id,
    _params: Id,
    job_u: u8,
    job_vt: u8,
    m: i64,
    n: i64,
    ty: TypeCode,
    a: u64,
    lda: i64,
    of_s: TypeCode,
    s: u64,
    of_u: TypeCode,
    u: u64,
    ldu: i64,
    of_vt: TypeCode,
    vt: u64,
    ldvt: i64,
    compute: TypeCode,
    work: u64,
    _: usize,
    _on_host: u64,
    _: usize,
    info: u64,
) -> Outcome {
    let [m, n, lda, ldu, ldvt] =
        classic(ty, &[of_s, of_u, of_vt, compute], [m, n, lda, ldu, ldvt])?;
    orthogonal::gesvd(
        h, job_u, job_vt, m, n, a, lda, s, u, ldu, vt, ldvt, work, 0, 0, info,
    )
}
