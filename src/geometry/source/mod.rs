//! Reads the kernels and launches of a CUDA source file, without compiling it.
//!
//! The text is preprocessed and cut into statements, and a [`Reader`] steps through them
//! from `main`, keeping expressions where a run would keep values.

mod calls;
mod declarations;
mod expressions;
mod flow;
mod function;
mod launches;
pub mod literal;
mod preprocess;
mod reader;
pub mod syntax;
mod tensors;
pub mod types;

use std::fs;
use std::path::Path;

pub use preprocess::preprocess;
use reader::Reader;
pub use syntax::SyntaxError;

use super::expr::{Answers, Context, Evaluation, Expr, Fault, Moment, Value};
use super::launch::{Body, Launch, Lines};
use crate::cxx::stretch;

/// Larger files are not read.
pub const MAX_BYTES: usize = 4 << 20;

/// Gives the text of a header that is included by a quoted name.
pub type Headers<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: String,
    /// The line of its name, counted from 0.
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    kernels: Vec<Kernel>,
    launches: Vec<Launch>,
}

impl Outline {
    pub fn read(text: &str) -> Self {
        Self::read_with(text, &|_| None)
    }

    /// What a header defines counts as being on the line that includes it.
    pub fn read_with(text: &str, headers: Headers) -> Self {
        let outline = with_reader(text, headers, |reader| {
            reader.follow_program();
            Self {
                kernels: reader.kernels(),
                launches: std::mem::take(&mut reader.launches),
            }
        });
        outline.unwrap_or_default()
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// In the order that the program makes them. A kernel that the file never launches has one
    /// too, of unknown shape.
    pub fn launches(&self) -> &[Launch] {
        &self.launches
    }

    /// The launch on a line, or of the kernel around it, or else the nearest. A tie goes to
    /// `current`.
    pub fn launch_at(&self, line: usize, current: usize) -> Option<usize> {
        let distance =
            |lines: &Lines| lines.start().saturating_sub(line) + line.saturating_sub(*lines.end());
        (0..self.launches.len()).min_by_key(|&number| {
            let launch = &self.launches[number];
            let places = launch.statements.iter().chain(&launch.definition);
            (places.map(distance).min(), number != current)
        })
    }
}

/// The kernel of this name that is defined nearest to a line, with its parameters as unknowns.
pub fn kernel_body(
    text: &str,
    headers: Headers,
    name: &str,
    line: usize,
    template: &[&str],
) -> Option<Body> {
    with_reader(text, headers, |reader| {
        let named = (reader.functions.iter()).filter(|it| it.is_kernel && it.name == name);
        let kernel = named.min_by_key(|it| it.line.abs_diff(line))?.clone();
        Some(reader.read_kernel(&kernel, template, Vec::new()))
    })?
}

/// What [`kernel_body`] gives for each kernel with no template arguments, from one pass over the text.
pub fn kernel_bodies(text: &str, headers: Headers) -> Vec<(Kernel, Body)> {
    let bodies = with_reader(text, headers, |reader| {
        let start = (reader.slots.clone(), reader.serial, reader.statements_read);
        let (kernels, functions) = (reader.kernels(), reader.functions.clone());
        let bodies = functions.iter().filter(|it| it.is_kernel).map(|kernel| {
            (reader.slots, reader.serial, reader.statements_read) = start.clone();
            reader.read_kernel(kernel, &[], Vec::new())
        });
        kernels.into_iter().zip(bodies).collect()
    });
    bodies.unwrap_or_default()
}

/// None if the text is too large.
fn with_reader<T>(text: &str, headers: Headers, read: impl FnOnce(&mut Reader) -> T) -> Option<T> {
    (text.len() <= MAX_BYTES).then_some(())?;
    let text = preprocess(text, headers);
    let leaves = stretch::leaves(&text);
    let mut reader = Reader::default();
    reader.gather(stretch::Stretch::new(&text, &leaves));
    Some(read(&mut reader))
}

/// A source or a header, unless it is too large to be read.
pub fn file_text(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    let is_readable = metadata.is_file() && metadata.len() <= MAX_BYTES as u64;
    let bytes = is_readable.then(|| fs::read(path))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExpressionError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("{0}")]
    Fault(#[from] Fault),
    #[error("`{0}` is not integer arithmetic on numbers, names and the built-in indices")]
    Unsupported(String),
    #[error("`{0}` needs .x, .y or .z")]
    NoAxis(String),
    #[error("{0} is not a whole number")]
    Fraction(String),
    #[error("that overflows C's int: write 1L for 1")]
    Overflow,
}

/// An expression as a user types it. Any name that CUDA does not define is an unknown.
pub fn expression(text: &str) -> Result<Expr, ExpressionError> {
    let syntax = syntax::parse(text)?;
    let mut reader = Reader {
        kernel: Some(Default::default()),
        ..Reader::default()
    };
    let expr = reader.number(&syntax);
    reader.unfollowed.map_or(Ok(expr), Err)
}

/// A number as a user types it, such as `1000`, `1e6` or `1 << 20`.
pub fn whole_number(text: &str) -> Result<i128, ExpressionError> {
    match constant(text)? {
        Evaluation { wrapped: true, .. } => Err(ExpressionError::Overflow),
        Evaluation { value, .. } => match value? {
            value @ Value::Real(_, number) if number.fract() != 0.0 => {
                Err(ExpressionError::Fraction(value.to_string()))
            }
            value => Ok(value.integer()),
        },
    }
}

fn constant(text: &str) -> Result<Evaluation, ExpressionError> {
    let answers = Answers::new();
    Ok(Context::host(&answers).evaluate(&expression(text)?, Moment::default()))
}
