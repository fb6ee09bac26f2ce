//! cuSPARSE: a matrix in CSR form, times a vector or a dense matrix.

use std::ffi::{CStr, c_char};

use super::handles::{self, Id, Objects};
use super::matrix::{Matrix, Op, Symmetry};
use super::number::{Complex, DataType, Prefix, TypeCode};
use super::product::{scaled, times};
use super::task::Task;
use super::{Call, Library, choice, hint, unsupported};
use crate::arrays::Element;
use crate::emulator::FindingKind;
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Code, Failure, Outcome};

pub fn find(name: &str) -> Option<usize> {
    match name {
        "cusparseGetErrorName" => return Some(status_name as *const () as usize),
        "cusparseGetErrorString" => return Some(status_text as *const () as usize),
        "cusparseGetMatIndexBase" => return Some(index_base as *const () as usize),
        _ => {}
    }
    functions! { name, Sparse "cusparse":
        [_] "Create" => handles::create,
        [_] "Destroy" => handles::destroy,
        [_] "GetVersion" => handles::version,
        [_] "SetStream" => handles::set_stream,
        [_] "GetStream" => handles::stream,
        [_] "SetPointerMode" => handles::set_pointer_mode,
        [_] "GetPointerMode" => handles::pointer_mode,
        [_] "CreateMatDescr" => create_general,
        [_] "DestroyMatDescr" => destroy_general,
        [_] "SetMatType" => hint,
        [_] "SetMatIndexBase" => set_index_base,
        [_] "CreateCsr" => create_csr,
        [_] "CreateConstCsr" => create_csr,
        [_] "CsrSetPointers" => set_pointers,
        [_] "SpMatSetValues" => set_sparse_values,
        [_] "SpMatGetSize" => sparse_size,
        [_] "DestroySpMat" => destroy_csr,
        [_] "CreateDnVec" => create_vector,
        [_] "CreateConstDnVec" => create_vector,
        [_] "CreateDnMat" => create_matrix,
        [_] "CreateConstDnMat" => create_matrix,
        [_] "DnVecSetValues" => set_values,
        [_] "DnMatSetValues" => set_values,
        [_] "DnVecGetValues" => values,
        [_] "DnMatGetValues" => values,
        [_] "DestroyDnVec" => destroy_dense,
        [_] "DestroyDnMat" => destroy_dense,
        [_] "SpMV_bufferSize" => room_for_vector,
        [_] "SpMM_bufferSize" => room_for_matrix,
        [_] "SpMV_preprocess" => hint,
        [_] "SpMM_preprocess" => hint,
        [_] "SpMV" => times_vector,
        [_] "SpMM" => times_matrix,
    }
}

/// Each status's name and description.
#[rustfmt::skip]
const TEXTS: [[&CStr; 2]; 12] = [
    [c"CUSPARSE_STATUS_SUCCESS", c"success"],
    [c"CUSPARSE_STATUS_NOT_INITIALIZED", c"initialization error"],
    [c"CUSPARSE_STATUS_ALLOC_FAILED", c"out of memory"],
    [c"CUSPARSE_STATUS_INVALID_VALUE", c"invalid value"],
    [c"CUSPARSE_STATUS_ARCH_MISMATCH", c"architecture mismatch"],
    [c"CUSPARSE_STATUS_MAPPING_ERROR", c"texture memory mapping error"],
    [c"CUSPARSE_STATUS_EXECUTION_FAILED", c"kernel launch failure"],
    [c"CUSPARSE_STATUS_INTERNAL_ERROR", c"internal error"],
    [c"CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED", c"matrix type not supported"],
    [c"CUSPARSE_STATUS_ZERO_PIVOT", c"zero pivot"],
    [c"CUSPARSE_STATUS_NOT_SUPPORTED", c"operation not supported"],
    [c"CUSPARSE_STATUS_INSUFFICIENT_RESOURCES", c"insufficient resources"],
];
const UNKNOWN: &CStr = c"unrecognized error code";

extern "C" fn status_name(status: u32) -> *const c_char {
    (TEXTS.get(status as usize).map_or(UNKNOWN, |it| it[0])).as_ptr()
}

extern "C" fn status_text(status: u32) -> *const c_char {
    (TEXTS.get(status as usize).map_or(UNKNOWN, |it| it[1])).as_ptr()
}

/// An address, and what is there.
type Array = (u64, Matrix);

#[derive(Clone, Copy)]
struct Csr {
    size: [usize; 2],
    offsets: Array,
    columns: Array,
    values: Array,
    /// The number of the first row and column.
    base: usize,
}

static SPARSE: Objects<Csr> = Objects::new("sparse matrix");
static DENSE: Objects<Array> = Objects::new("dense vector or matrix");
/// The index base of each `cusparseMatDescr_t`. Only functions that we lack read the rest.
static BASES: Objects<u32> = Objects::new("matrix descriptor");

fn create_general(out: Out<Id>) -> Outcome {
    out.set(BASES.add(0))
}

fn destroy_general(id: Id) -> Outcome {
    BASES.remove(id)
}

fn set_index_base(id: Id, base: u32) -> Outcome {
    let base = choice("index base", base, &[0, 1])?;
    BASES.change(id, |it| *it = base)
}

extern "C" fn index_base(id: Id) -> u32 {
    BASES.get(id).unwrap_or(0)
}

fn create_csr(
    out: Out<Id>,
    rows: i64,
    cols: i64,
    nnz: i64,
    offsets: u64,
    columns: u64,
    values: u64,
    offset_type: u32,
    column_type: u32,
    base: u32,
    ty: TypeCode,
) -> Outcome {
    let [rows, cols, nnz] = counts![rows, cols, nnz];
    if nnz > rows.saturating_mul(cols) {
        return Err(Failure::invalid(format!(
            "nnz is {nnz}, which is more than a matrix of {rows} × {cols} has"
        )));
    }
    let indexes = |code: u32, count| match code {
        2 => Matrix::vector(DataType::INT, count, 1),
        3 => Matrix::vector(DataType::real(Element::I64), count, 1),
        _ => unsupported("indexes that are not of 32 or 64 bits"),
    };
    out.set(SPARSE.add(Csr {
        size: [rows, cols],
        offsets: (offsets, indexes(offset_type, rows + 1)),
        columns: (columns, indexes(column_type, nnz)),
        values: (values, Matrix::vector(ty.decode(), nnz, 1)),
        base: choice("index base", base, &[0, 1])?,
    }))
}

fn set_pointers(id: Id, offsets: u64, columns: u64, values: u64) -> Outcome {
    SPARSE.change(id, |it| {
        (it.offsets.0, it.columns.0, it.values.0) = (offsets, columns, values)
    })
}

fn set_sparse_values(id: Id, values: u64) -> Outcome {
    SPARSE.change(id, |it| it.values.0 = values)
}

fn sparse_size(id: Id, rows: Out<usize>, columns: Out<usize>, stored: Out<usize>) -> Outcome {
    let Csr { size, values, .. } = SPARSE.get(id)?;
    (rows.set(size[0]).and(columns.set(size[1]))).and(stored.set(values.1.count()))
}

fn destroy_csr(id: Id) -> Outcome {
    SPARSE.remove(id)
}

fn create_vector(out: Out<Id>, size: i64, values: u64, ty: TypeCode) -> Outcome {
    out.set(DENSE.add((values, Matrix::vector(ty.decode(), counts![size][0], 1))))
}

fn create_matrix(
    out: Out<Id>,
    rows: i64,
    cols: i64,
    leading: i64,
    values: u64,
    ty: TypeCode,
    order: u32,
) -> Outcome {
    let order = choice("order", order.wrapping_sub(1), &[Op::NONE, Op::TRANSPOSE])?;
    let matrix = order.apply(Matrix::new(
        ty.decode(),
        order.undo(counts![rows, cols]),
        leading,
    ))?;
    matrix.check("the matrix")?;
    out.set(DENSE.add((values, matrix)))
}

fn set_values(id: Id, values: u64) -> Outcome {
    DENSE.change(id, |it| it.0 = values)
}

fn values(id: Id, out: Out<u64>) -> Outcome {
    out.set(DENSE.get(id)?.0)
}

fn destroy_dense(id: Id) -> Outcome {
    DENSE.remove(id)
}

fn room_for_vector(
    _: Id,
    _: Op,
    _: u64,
    _: Id,
    _: Id,
    _: u64,
    _: Id,
    _: u32,
    _: u32,
    out: Out<usize>,
) -> Outcome {
    out.set(size_of::<u64>())
}

fn room_for_matrix(
    _: Id,
    _: Op,
    _: Op,
    _: u64,
    _: Id,
    _: Id,
    _: u64,
    _: Id,
    _: u32,
    _: u32,
    out: Out<usize>,
) -> Outcome {
    out.set(size_of::<u64>())
}

fn times_vector(
    h: Id,
    op: Op,
    alpha: u64,
    a: Id,
    x: Id,
    beta: u64,
    y: Id,
    compute: TypeCode,
) -> Outcome {
    product(
        h,
        [op, Op::NONE],
        ([alpha, beta], compute),
        a,
        [("X", x), ("Y", y)],
    )
}

fn times_matrix(
    h: Id,
    op_a: Op,
    op_b: Op,
    alpha: u64,
    a: Id,
    b: Id,
    beta: u64,
    c: Id,
    compute: TypeCode,
) -> Outcome {
    product(
        h,
        [op_a, op_b],
        ([alpha, beta], compute),
        a,
        [("B", b), ("C", c)],
    )
}

fn product(
    h: Id,
    [op_a, op_b]: [Op; 2],
    (factors, compute): ([u64; 2], TypeCode),
    a: Id,
    [(b_role, b), (c_role, c)]: [(&'static str, Id); 2],
) -> Outcome {
    let (mut task, mut a, b, c) = (Task::new(h)?, SPARSE.get(a)?, DENSE.get(b)?, DENSE.get(c)?);
    let [is_transposed, is_conjugated] =
        choice("operation", op_a.0, &[[false; 2], [true, false], [true; 2]])?;
    let ([m, k], factor) = (op_a.undo(a.size), op_b.apply(b.1)?);
    let ([inner, n], [rows, columns]) = (factor.size(), c.1.size());
    if [m, k, n] != [rows, inner, columns] {
        let cause = format!(
            "the sizes do not agree: op(A) is {m} × {k}, {b_role} is {inner} × {n}, and {c_role} is {rows} × {columns}"
        );
        return Err(Failure::invalid(cause));
    }
    check_types(compute.decode(), [a.values.1.ty, b.1.ty, c.1.ty])?;
    let [alpha, beta] = task.factors(factors, compute.decode())?;
    for (role, array) in [
        ("csrRowOffsets", &mut a.offsets),
        ("csrColInd", &mut a.columns),
        ("csrValues", &mut a.values),
    ] {
        array.1 = task.read(role, array.0, array.1)?;
    }
    let (b, c) = (
        task.read(b_role, b.0, factor)?,
        task.bind(c_role, c.0, c.1, beta.usage())?,
    );
    let caller = task.caller();
    task.submit(move || {
        let mut sums = vec![Complex::ZERO; m * n];
        let added = a.each(|row, column, value| {
            let (to, from) = if is_transposed {
                (column, row)
            } else {
                (row, column)
            };
            let value = if is_conjugated { value.conj() } else { value };
            (0..n).for_each(|it| sums[to * n + it] += times(value, b.get(from, it)));
        });
        let (alpha, beta) = (alpha.get(), beta.get());
        match added {
            Ok(()) => c.assign(|row, column| {
                times(alpha, sums[row * n + column]) + scaled(beta, || c.get(row, column))
            }),
            Err(what) => _ = caller.fault(FindingKind::OutOfBounds, &what),
        }
    })
}

/// Refuses a mixture of types that cuSPARSE has no product for.
fn check_types(compute: DataType, [a, b, c]: [DataType; 3]) -> Outcome {
    use Element::{Bf16, F16, F32, F64, I8, I32};
    let is_known = match [compute.part, a.part, b.part, c.part] {
        _ if [b, c].iter().any(|it| it.is_complex != compute.is_complex) => false,
        _ if a.is_complex && !compute.is_complex => false,
        [F32, F16 | Bf16 | I8, _, F32]
        | [F32, F16, _, F16]
        | [F32, Bf16, _, Bf16]
        | [I32, I8, _, I32] => a == b,
        [F32, F32, F32, F32] | [F64, F32 | F64, F64, F64] => true,
        _ => false,
    };
    is_known.then_some(()).ok_or_else(|| {
        let [compute, a, b, c] = [compute, a, b, c].map(|it| it.element().name);
        Code::NOT_SUPPORTED.because(format!(
            "cuSPARSE has no product of {a} and {b} into {c} that is computed in {compute}"
        ))
    })
}

impl Csr {
    /// Visits each stored element, or says which index leads outside the matrix.
    fn each(&self, mut visit: impl FnMut(usize, usize, Complex)) -> Result<(), String> {
        let index = |(name, array): (&str, Matrix), place: usize, limit: usize| {
            let given = array.get(place, 0).re as i64;
            let inside = usize::try_from(given - self.base as i64)
                .ok()
                .filter(|&it| it < limit);
            let (first, last) = (self.base, (self.base + limit) as i64 - 1);
            inside.ok_or_else(|| {
                format!("{name}[{place}] is {given}, and must be from {first} to {last}.")
            })
        };
        let offset = |row| {
            index(
                ("csrRowOffsets", self.offsets.1),
                row,
                self.values.1.count() + 1,
            )
        };
        for row in 0..self.size[0] {
            for place in offset(row)?..offset(row + 1)? {
                visit(
                    row,
                    index(("csrColInd", self.columns.1), place, self.size[1])?,
                    self.values.1.get(place, 0),
                );
            }
        }
        Ok(())
    }
}
