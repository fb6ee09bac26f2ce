//! cuBLASLt's product: `D = activation(alpha * A * B + beta * C + bias)`.

use crate::arrays::Element;
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::libraries::handles::{self, Id, Objects, PointerMode};
use crate::emulator::cudart::libraries::matrix::{Matrix, Op, Symmetry};
use crate::emulator::cudart::libraries::number::{Complex, DataType, Prefix, TypeCode};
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
    activation: Option<Activation>,
    adds_bias: bool,
    bias: u64,
}

#[derive(Clone, Copy)]
enum Activation {
    Relu,
    Gelu,
}

impl Activation {
    fn of(self, x: f64) -> f64 {
        match self {
            Self::Relu => x.max(0.0),
            Self::Gelu => {
                let scale = std::f64::consts::FRAC_2_PI.sqrt();
                x / 2.0 * (1.0 + (scale * (x + 0.044715 * x.powi(3))).tanh())
            }
        }
    }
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
        activation: None,
        adds_bias: false,
        bias: 0,
    }))
}

fn destroy_product(id: Id) -> Outcome {
    PRODUCTS.remove(id)
}

fn attribute_value(value: *const u8, bytes: usize) -> Result<i64, Failure> {
    // SAFETY: the program says that there are so many bytes.
    unsafe {
        match bytes {
            4 if !value.is_null() => Ok(value.cast::<i32>().read_unaligned().into()),
            8 if !value.is_null() => Ok(value.cast::<i64>().read_unaligned()),
            _ => Err(Failure::invalid(
                "the value is null, or is not of 4 or 8 bytes",
            )),
        }
    }
}

fn set_product(id: Id, attribute: u32, value: *const u8, bytes: usize) -> Outcome {
    let (mut product, value) = (PRODUCTS.get(id)?, attribute_value(value, bytes)?);
    match (attribute, value) {
        (1, _) => product.factors = TypeCode(value as u32).decode(),
        (2, 0 | 1) => product.pointers = PointerMode::decode(value as u32)?,
        (3 | 4, _) => product.ops[attribute as usize - 3] = Op(value as u32),
        (7, 1 | 2 | 4 | 6 | 32 | 36) => {
            product.adds_bias = value & 4 != 0;
            product.activation = match value & !4 {
                2 => Some(Activation::Relu),
                32 => Some(Activation::Gelu),
                _ => None,
            };
        }
        (7, _) => unsupported("an epilogue other than a bias, ReLU and GELU"),
        (8, _) => product.bias = value as u64,
        // The compute type, and the bias's type, which can only be D's.
        (0 | 26, _) => {}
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
    let (mut layout, value) = (LAYOUTS.get(id)?, attribute_value(value, bytes)?);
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
        activation,
        adds_bias,
        bias,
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
        let bias = adds_bias.then(|| task.read("bias", bias, Matrix::vector(d.ty, m, 1)));
        products.push(([a, b], c, bias.transpose()?, d));
    }
    task.submit(move || {
        let (alpha, beta) = (alpha.get(), beta.get());
        for (factors, c, bias, d) in products.iter().copied() {
            let old = |row, column| c.map_or(Complex::ZERO, |it| it.get(row, column));
            if bias.is_none() && activation.is_none() {
                c.inspect(|_| d.assign(old));
                multiply(alpha, factors, beta, d);
                continue;
            }
            // The sums are rounded to D's type only after the epilogue.
            let [m, n] = d.size();
            let mut sums = vec![0f64; m * n];
            let wide = Matrix::new(DataType::real(Element::F64), [m, n], m as i64);
            // SAFETY: `sums` has this size, and outlives the matrix.
            let wide = unsafe { wide.at(sums.as_mut_ptr().cast()) };
            wide.assign(old);
            multiply(alpha, factors, beta, wide);
            d.assign(|row, column| {
                let sum = wide.get(row, column).re + bias.map_or(0.0, |it| it.get(row, 0).re);
                activation.map_or(sum, |it| it.of(sum)).into()
            });
        }
    })
}
