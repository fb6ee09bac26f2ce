//! A launch with no file behind it: a shape, an index and an array to try things on.

use super::expr::Type;
use super::launch::Launch;
use super::source::{self, ExpressionError, Outline};
use super::{Axis, Dim3, Shape};

/// How a thread finds its element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// Blocks one after another, and threads one after another in each, whatever their ranks.
    Linear,
    RowMajor,
    ColumnMajor,
    GridStride,
    /// Made by [`Indexing::typed`].
    Typed(String),
}

impl Indexing {
    pub fn typed(text: &str) -> Result<Self, ExpressionError> {
        // A whole line copied from a kernel is welcome too.
        let text = text.trim().trim_end_matches(';');
        let is_declaration = |(left, right): &(&str, &str)| {
            left.chars()
                .all(|it| it.is_alphanumeric() || " _".contains(it))
                && !right.starts_with('=')
        };
        let text = text
            .split_once('=')
            .filter(is_declaration)
            .map_or(text, |(_, right)| right);
        if source::expression(text)?.ty().is_real() {
            return Err(ExpressionError::Unsupported(text.trim().to_owned()));
        }
        Ok(Self::Typed(text.trim().to_owned()))
    }

    /// Whether the array is a matrix of `width` by `height`, and not a line of `n`.
    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::RowMajor | Self::ColumnMajor)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Playground {
    pub shape: Shape,
    pub indexing: Indexing,
    /// The array's length, `n`.
    pub length: u64,
    /// The length of a row, where the array is a matrix.
    pub width: Option<u32>,
    /// Whether the kernel tests its index before it uses it.
    pub guarded: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BadSize {
    #[error("the array must have from 1 to {0} elements")]
    Length(i64),
    #[error("{0} elements do not make whole rows of {1}")]
    Rows(i128, u32),
}

pub struct Preset {
    /// As the command line spells it.
    pub name: String,
    pub title: String,
    pub playground: Playground,
}

impl Default for Playground {
    fn default() -> Self {
        Self::new(Dim3::line(4), Dim3::line(64), Indexing::Linear, 240)
    }
}

impl Playground {
    fn new(grid: Dim3, block: Dim3, indexing: Indexing, length: u64) -> Self {
        Self {
            shape: Shape { grid, block },
            width: indexing.is_matrix().then_some(20),
            indexing,
            length,
            guarded: true,
        }
    }

    /// With one element for each thread.
    pub fn covering(shape: Shape) -> Self {
        let length = shape.threads().clamp(1, i64::MAX as u128) as u64;
        Self::new(shape.grid, shape.block, Indexing::Linear, length)
    }

    pub fn with_size(self, length: i128, width: Option<u32>) -> Result<Self, BadSize> {
        let most = if width.is_some() {
            i32::MAX.into()
        } else {
            i64::MAX
        };
        if !(1..=most.into()).contains(&length) {
            return Err(BadSize::Length(most));
        }
        match width {
            Some(width) if length.checked_rem(width.into()) != Some(0) => {
                Err(BadSize::Rows(length, width))
            }
            _ => Ok(Self {
                length: length as u64,
                width,
                ..self
            }),
        }
    }

    /// A grid-stride loop's own test is its guard.
    pub fn has_guard(&self) -> bool {
        self.indexing != Indexing::GridStride
    }

    pub fn presets() -> Vec<Preset> {
        let grids = [Dim3::line(4), Dim3::new(3, 2, 1), Dim3::new(2, 2, 2)];
        let blocks = [Dim3::line(64), Dim3::new(8, 8, 1), Dim3::new(4, 4, 4)];
        let linear = |(grid, block): (Dim3, Dim3)| Preset {
            name: format!("{}d-{}d", grid.rank(), block.rank()),
            title: format!("{}D grid of {}D blocks", grid.rank(), block.rank()),
            playground: Self::new(grid, block, Indexing::Linear, grid.count() * 64 - 16),
        };
        let pairs = grids
            .into_iter()
            .flat_map(|grid| blocks.map(|block| (grid, block)));
        let others = [
            (
                "row-major",
                "a matrix, row by row",
                grids[1],
                blocks[1],
                Indexing::RowMajor,
            ),
            (
                "column-major",
                "a matrix, column by column",
                grids[1],
                blocks[1],
                Indexing::ColumnMajor,
            ),
            (
                "grid-stride",
                "a loop over the array",
                Dim3::line(2),
                Dim3::line(32),
                Indexing::GridStride,
            ),
        ];
        let other = |(name, title, grid, block, indexing): (&str, &str, _, _, _)| Preset {
            name: name.to_owned(),
            title: title.to_owned(),
            playground: Self::new(grid, block, indexing, 240),
        };
        pairs.map(linear).chain(others.map(other)).collect()
    }

    /// The matrix's width and height, or the length and 1.
    pub fn size(&self) -> (u64, u64) {
        match self.width.map(u64::from) {
            Some(width) => (width, self.length.div_ceil(width.max(1))),
            None => (self.length, 1),
        }
    }

    /// The playground is read by the same code as a user's file.
    pub fn launch(&self) -> Option<Launch> {
        Outline::read(&self.program()).launches().first().cloned()
    }

    fn program(&self) -> String {
        let ty = if Type::Int.holds(self.length.into()) {
            Type::Int
        } else {
            Type::Long
        };
        let (length, (width, height)) = (self.length, self.size());
        let (sides, values) = match self.width {
            Some(_) => (", int width, int height", format!(", {width}, {height}")),
            None => ("", String::new()),
        };
        let (Shape { grid, block }, body) = (self.shape, self.body(ty));
        format!(
            "__global__ void playground(char *a, {ty} n{sides}) {{ {body} }}
            int main() {{
                char *a;
                cudaMalloc(&a, {length});
                playground<<<dim3{grid}, dim3{block}>>>(a, {length}{values});
            }}"
        )
    }

    fn body(&self, ty: Type) -> String {
        let store = |guard| match self.guarded {
            true => format!("if ({guard}) a[i] = 0;"),
            false => "a[i] = 0;".to_owned(),
        };
        let matrix = |index| {
            let store = store("row < height && col < width");
            format!(
                "int col = blockIdx.x * blockDim.x + threadIdx.x;
                int row = blockIdx.y * blockDim.y + threadIdx.y;
                int i = {index}; {store}"
            )
        };
        match &self.indexing {
            Indexing::Linear => self.linear(ty) + &store("i < n"),
            Indexing::RowMajor => matrix("row * width + col"),
            Indexing::ColumnMajor => matrix("col * height + row"),
            Indexing::GridStride => format!(
                "{} {ty} stride = {} * {}; for (; i < n; i += stride) a[i] = 0;",
                self.linear(ty),
                widened(ty, &product("gridDim", self.shape.grid)),
                product("blockDim", self.shape.block),
            ),
            Indexing::Typed(text) => {
                let is_wide = source::expression(text).is_ok_and(|it| it.ty() >= Type::Long);
                let ty = if is_wide { Type::Long } else { ty };
                format!("{ty} i = {text}\n; {}", store("i < n"))
            }
        }
    }

    /// Declares `i`, with a name for the block's and the thread's number where that takes a sum.
    fn linear(&self, ty: Type) -> String {
        let Shape { grid, block } = self.shape;
        let mut code = String::new();
        let mut number = |name: &str, ty: Type, extent: Dim3, index: &str, size: &str| {
            let row = match extent.rank() {
                1 => return format!("{index}.x"),
                2 => widened(ty, &format!("{index}.y")),
                _ => format!(
                    "({} * {size}.y + {index}.y)",
                    widened(ty, &format!("{index}.z"))
                ),
            };
            code += &format!("{ty} {name} = {row} * {size}.x + {index}.x;");
            name.to_owned()
        };
        let first = widened(ty, &number("block", ty, grid, "blockIdx", "gridDim"));
        let thread = number("thread", Type::Int, block, "threadIdx", "blockDim");
        format!(
            "{code} {ty} i = {first} * {} + {thread};",
            product("blockDim", block)
        )
    }
}

fn product(name: &str, extent: Dim3) -> String {
    let axes = Axis::ALL[..extent.rank()].iter();
    let factors: Vec<_> = axes.map(|axis| format!("{name}.{axis}")).collect();
    factors.join(" * ")
}

fn widened(ty: Type, operand: &str) -> String {
    match ty {
        Type::Int => operand.to_owned(),
        _ => format!("({ty}){operand}"),
    }
}
