//! A launch as the source describes it: its shape, and what its kernel does with indices.

use std::sync::Arc;

use super::expr::{Answers, Context, Expr, Fault, Loop, Type, Unknown, Value, Variable};
use super::{Dim3, Shape};
pub use crate::cxx::stretch::Lines;

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    /// The calls that lead to the launch, then the launch itself. None, if the file has no launch
    /// of this kernel.
    pub statements: Vec<Lines>,
    /// Where the kernel is defined, if in this file.
    pub definition: Option<Lines>,
    pub grid: [Expr; 3],
    pub block: [Expr; 3],
    pub dynamic_shared: Expr,
    pub dynamic_shared_opt_in: Option<Expr>,
    pub body: Body,
}

/// A kernel, with a launch's arguments in place of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Its integer variables that differ between threads, in order.
    pub variables: Vec<Arc<Variable>>,
    /// Writes come first.
    pub accesses: Vec<Access>,
    /// The bytes of each `__shared__` declaration.
    pub shared: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Write,
    Atomic,
    Read,
}

/// All the writes, or all the reads, of one array in global memory.
#[derive(Clone, Debug)]
pub struct Access {
    pub array: String,
    pub mode: Mode,
    /// In elements.
    pub length: Expr,
    pub sites: Vec<Site>,
    pub lines: Vec<usize>,
}

/// One subscript, and what it takes for a thread to get there.
#[derive(Clone, Debug)]
pub struct Site {
    pub index: Expr,
    pub conditions: Vec<Expr>,
    /// The loops around it whose round matters, outermost first.
    pub loops: Vec<Arc<Loop>>,
}

impl Launch {
    pub fn shape(&self, answers: &Answers) -> Result<Shape, Fault> {
        let context = Context::host(answers);
        let extent = |axes: &[Expr; 3]| {
            let axis = |axis: usize| {
                let size = context.uniform(&axes[axis])?;
                Ok(Value::new(Type::Unsigned, size).integer() as u32)
            };
            Ok::<_, Fault>(Dim3::new(axis(0)?, axis(1)?, axis(2)?))
        };
        Ok(Shape {
            grid: extent(&self.grid)?,
            block: extent(&self.block)?,
        })
    }

    /// Everything that the shape and one access depend on and the source does not give.
    pub fn unknowns(&self, access: Option<&Access>) -> Vec<Unknown> {
        let shape = self.grid.iter().chain(&self.block);
        let sites = access.iter().flat_map(|access| &access.sites);
        let exprs = shape
            .chain(sites.flat_map(Site::expressions))
            .chain(access.map(|access| &access.length))
            .chain([&self.dynamic_shared]);
        let mut unknowns = Vec::new();
        for expr in exprs {
            expr.visit(&mut |part| match part {
                Expr::Unknown(unknown, _) if !unknowns.contains(unknown) => {
                    unknowns.push(unknown.clone());
                }
                _ => {}
            });
        }
        unknowns
    }
}

impl Site {
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.conditions.iter().chain([&self.index])
    }

    pub fn uses(&self, variable: &Variable) -> bool {
        let is_it = |part: &Expr| matches!(part, Expr::Variable(used) if **used == *variable);
        self.expressions().any(|expr| expr.depends_on(is_it))
    }
}

impl Access {
    /// The same, of an array whose length has become known.
    pub fn with_length(&self, length: u64) -> Self {
        Self {
            length: Expr::Literal(Value::new(Type::Long, length.into())),
            ..self.clone()
        }
    }
}

/// What an expression is, under its names and casts.
pub(super) fn written_out(expr: &Expr) -> &Expr {
    match expr {
        Expr::Variable(variable) => written_out(&variable.definition),
        Expr::Cast(_, inner) => written_out(inner),
        _ => expr,
    }
}
