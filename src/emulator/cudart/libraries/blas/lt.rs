//! cuBLASLt's plain product: `D = alpha * A * B + beta * C`.

use crate::emulator::cudart::entry::{Entry, Handler, Out, required};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::handles::{self, Id, Objects, PointerMode};
use crate::emulator::cudart::libraries::matrix::{Matrix, Op, Symmetry};
use crate::emulator::cudart::libraries::number::{DataType, Prefix, TypeCode};
use crate::emulator::cudart::libraries::operand::Usage;
use crate::emulator::cudart::libraries::product::multiply;
use crate::emulator::cudart::libraries::task::Task;
use crate::emulator::cudart::libraries::{Call, Library, hint, unsupported};
use crate::emulator::cudart::streams::Handle;

pub fn find(name: &str) -> Option<usize> {
    functions! { name, Blas "cublasLt":
        [_] "Create" => handles::create,
        [_] "Destroy" => handles::destroy,
        [_] "MatmulDescCreate" => create_product,
        [_] "MatmulDescSetAttribute" => set_product,
        [_] "MatmulDescDestroy" => destroy_product,
        [_] "MatrixLayoutCreate" => create_layout,
        [_] "MatrixLayoutSetAttribute" => set_layout,
        [_] "MatrixLayoutDestroy" => destroy_layout,
        [_] "MatmulPreferenceCreate" => handles::create,
        [_] "MatmulPreferenceSetAttribute" => hint,
        [_] "MatmulPreferenceDestroy" => handles::destroy,
        [_] "MatmulAlgoGetHeuristic" => heuristic,
        [_] "Matmul" => matmul,
    }
}

#[derive(Clone, Copy)]
struct Product {
    factors: DataType,
    pointers: PointerMode,
    ops: [Op; 2],
}

#[derive(Clone, Copy)]
struct Layout {
    ty: DataType,
    size: [usize; 2],
    leading: i64,
    /// What turns its storage, taken by columns, into the matrix.
    order: Op,
    count: i32,
    stride: i64,
}

static PRODUCTS: Objects<Product> = Objects::new("matmul descriptor");
static LAYOUTS: Objects<Layout> = Objects::new("matrix layout");

fn create_product(out: Out<Id>, _compute: u32, factors: TypeCode) -> Outcome {
    out.set(PRODUCTS.add(Product {
        factors: factors.decode(),
        pointers: PointerMode::Host,
        ops: [Op::NONE; 2],
    }))
}

fn destroy_product(id: Id) -> Outcome {
    PRODUCTS.remove(id)
}

fn set_product(id: Id, attribute: u32, value: Option<&u32>) -> Outcome {
    let (mut product, &value) = (PRODUCTS.get(id)?, required(value)?);
    match (attribute, value) {
        (1, _) => product.factors = TypeCode(value).decode(),
        (2, 0 | 1) => product.pointers = PointerMode::decode(value)?,
        (3 | 4, _) => product.ops[attribute as usize - 3] = Op(value),
        // The compute type, and the default epilogue.
        (0, _) | (7, 1) => {}
        (7 | 8, _) => unsupported("an epilogue"),
        _ => unsupported(&format!("attribute {attribute}")),
    }
    PRODUCTS.change(id, |it| *it = product)
}

fn create_layout(out: Out<Id>, ty: TypeCode, rows: i64, columns: i64, leading: i64) -> Outcome {
    let (ty, size) = (ty.decode(), counts![rows, columns]);
    out.set(LAYOUTS.add(Layout {
        ty,
        size,
        leading,
        order: Op::NONE,
        count: 1,
        stride: 0,
    }))
}

fn destroy_layout(id: Id) -> Outcome {
    LAYOUTS.remove(id)
}

fn set_layout(id: Id, attribute: u32, value: *const u8, bytes: usize) -> Outcome {
    // SAFETY: the program says that there are so many bytes.
    let value = unsafe {
        match bytes {
            4 if !value.is_null() => value.cast::<i32>().read_unaligned().into(),
            8 if !value.is_null() => value.cast::<i64>().read_unaligned(),
            _ => {
                return Err(Failure::invalid(
                    "the value is null, or is not of 4 or 8 bytes",
                ));
            }
        }
    };
    let mut layout = LAYOUTS.get(id)?;
    match (attribute, value) {
        (0, _) => layout.ty = TypeCode(value as u32).decode(),
        (1, 0) => layout.order = Op::NONE,
        (1, 1) => layout.order = Op::TRANSPOSE,
        (2 | 3, _) => [layout.size[attribute as usize - 2]] = counts![value],
        (4, _) => layout.leading = value,
        (5, _) => layout.count = value as i32,
        (6, _) => layout.stride = value,
        _ => unsupported(&format!("attribute {attribute} set to {value}")),
    }
    LAYOUTS.change(id, |it| *it = layout)
}

/// `cublasLtMatmulHeuristicResult_t`: an algorithm, its workspace, a status and an estimate.
type Heuristic = [u64; 12];

fn heuristic(
    _: Id,
    _: Id,
    _: Id,
    _: Id,
    _: Id,
    _: Id,
    _: Id,
    wanted: i32,
    results: Out<Heuristic>,
    found: Out<i32>,
) -> Outcome {
    if wanted < 1 {
        return Err(Failure::invalid(format!(
            "{wanted} algorithms are asked for"
        )));
    }
    results.set(Heuristic::default())?;
    found.set(1)
}

fn matmul(
    _: Id,
    product: Id,
    alpha: u64,
    a: u64,
    of_a: Id,
    b: u64,
    of_b: Id,
    beta: u64,
    c: u64,
    of_c: Id,
    d: u64,
    of_d: Id,
    _algorithm: u64,
    _workspace: u64,
    _bytes: usize,
    stream: Handle,
) -> Outcome {
    let Product {
        factors,
        pointers,
        ops,
    } = PRODUCTS.get(product)?;
    let mut task = Task::in_stream(stream, pointers)?;
    let [alpha, beta] = task.factors([alpha, beta], factors)?;
    let (mut products, count) = (Vec::new(), LAYOUTS.get(of_d)?.count);
    for index in 0..i64::from(count) {
        let mut bind = |role, (address, id): (u64, Id), op: Op, usage| {
            let Layout {
                ty,
                size,
                leading,
                order,
                stride,
                ..
            } = LAYOUTS.get(id)?;
            let matrix = op.apply(order.apply(Matrix::new(ty, order.undo(size), leading))?)?;
            let address =
                address.wrapping_add_signed(stride.wrapping_mul(index * ty.bytes() as i64));
            task.bind(role, address, matrix, usage)
        };
        let (a, b) = (
            bind("A", (a, of_a), ops[0], Usage::Read)?,
            bind("B", (b, of_b), ops[1], Usage::Read)?,
        );
        let is_added = beta.usage() != Usage::Write;
        let c = is_added
            .then(|| bind("C", (c, of_c), Op::NONE, Usage::Read))
            .transpose()?;
        let d = bind("D", (d, of_d), Op::NONE, Usage::Write)?;
        let ([m, k], [inner, n], [rows, columns]) = (a.size(), b.size(), d.size());
        if [m, k, n] != [rows, inner, columns] || c.is_some_and(|c| c.size() != d.size()) {
            let cause = format!(
                "the sizes do not agree: op(A) is {m} × {k}, op(B) is {inner} × {n}, and C and D must be alike, with D {rows} × {columns}"
            );
            return Err(Failure::invalid(cause));
        }
        products.push(([a, b], c, d));
    }
    task.submit(move || {
        for (factors, c, d) in products.iter().copied() {
            c.inspect(|c| d.assign(|row, column| c.get(row, column)));
            multiply(alpha.get(), factors, beta.get(), d);
        }
    })
}
