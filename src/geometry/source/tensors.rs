//! PyTorch's tensors: their sizes, and the pointers to their data.
//!
//! To the reader a tensor is an unknown like any other object. Its sizes are kept by that
//! unknown's name.

use std::collections::BTreeMap;

use super::reader::{Operand, Pointer, Reader, Target, Tensor};
use super::syntax::{Form, Syntax};
use super::types;
use crate::geometry::expr::{BinaryOp, Expr, Type, UnaryOp};
use crate::geometry::launch::written_out;

const MAKERS: [&str; 6] = ["empty", "zeros", "ones", "full", "rand", "randn"];
/// These give a tensor of the same shape.
const COPIES: [&str; 7] = [
    "contiguous",
    "clone",
    "to",
    "cuda",
    "detach",
    "zero_",
    "fill_",
];
const POINTERS: [&str; 3] = ["data_ptr", "const_data_ptr", "mutable_data_ptr"];

impl Reader<'_> {
    /// The value of a call, if it is one of PyTorch's.
    pub fn tensor_call(&mut self, callee: &Syntax, arguments: &[Syntax]) -> Option<Operand> {
        match (&callee.form, arguments.first()) {
            _ if !self.on_host() => None,
            (Form::Member(object, method), _) => self.method(object, method, arguments),
            (Form::Name(name, _), Some(first)) => match name.strip_suffix("_like") {
                Some(maker) if MAKERS.contains(&maker) => Some(self.same_tensor(first)),
                None if MAKERS.contains(name) && callee.text.contains("::") => {
                    Some(self.new_tensor(first))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn method(&mut self, object: &Syntax, method: &str, arguments: &[Syntax]) -> Option<Operand> {
        let (method, element) = method.split_once('<').unwrap_or((method, "void>"));
        let (method, element) = (method.trim(), self.resolve(element.trim_end_matches('>')));
        let is_maker = method
            .strip_prefix("new_")
            .is_some_and(|it| MAKERS.contains(&it));
        match (method, arguments) {
            ("numel", []) => {
                let name = self.tensor(object);
                let count = self.elements(&name).unwrap_or_else(|| {
                    let count = self.measure(&format!("{}.numel()", object.text));
                    self.tensors.entry(name).or_default().count = Some(count.clone());
                    count
                });
                Some(self.named(count))
            }
            ("size", [axis]) => self.size(object, axis),
            (_, []) if POINTERS.contains(&method) || method == "data" && element != "void" => {
                let target = Target::Tensor(self.tensor(object).into(), types::size(&element));
                Some(Operand::Pointer(Pointer::new(target, &element)))
            }
            _ if COPIES.contains(&method) => Some(self.same_tensor(object)),
            (_, [sizes, ..]) if is_maker || matches!(method, "view" | "reshape") => {
                Some(self.new_tensor(sizes))
            }
            _ => None,
        }
    }

    /// `x.size(axis)`, or `x.sizes()[axis]`.
    pub fn size(&mut self, object: &Syntax, axis: &Syntax) -> Option<Operand> {
        let number = |syntax: &Syntax| match &syntax.form {
            Form::Number(value) => Some(value.integer()),
            _ => None,
        };
        let axis = match &axis.form {
            Form::Unary(UnaryOp::Negate, inner) => -number(inner)?,
            _ => number(axis)?,
        };
        let name = self.tensor(object);
        let known = self.tensors.entry(name.clone()).or_default();
        let axis = known.rank.filter(|_| axis < 0).map_or(axis, |it| it + axis);
        let size = known.sizes.get(&axis).cloned().unwrap_or_else(|| {
            let size = self.measure(&format!("{}.size({axis})", object.text));
            let sizes = &mut self.tensors.entry(name).or_default().sizes;
            sizes.insert(axis, size.clone());
            size
        });
        Some(self.named(size))
    }

    /// How many elements it has. Code that asks for several sizes, from the first on, is taken to
    /// ask for all.
    pub fn elements(&self, name: &str) -> Option<Expr> {
        let Tensor { count, sizes, rank } = self.tensors.get(name)?;
        let is_whole = sizes.keys().copied().eq(0..sizes.len() as i128);
        let sizes = sizes.values().cloned();
        let sizes = (is_whole && (rank.is_some() || sizes.len() > 1)).then_some(sizes);
        let product = |a, b| Expr::binary(BinaryOp::Mul, a, b);
        count.clone().or_else(|| sizes?.reduce(product))
    }

    fn tensor(&mut self, object: &Syntax) -> String {
        let naming = self.naming.take();
        let operand = self.operand(object);
        self.naming = naming;
        match written_out(&operand.parts()[0]) {
            Expr::Unknown(unknown, _) => unknown.name.clone(),
            _ => object.text.to_owned(),
        }
    }

    /// An unknown size. After `int n = x.numel()` it is asked for as `n`.
    fn measure(&mut self, text: &str) -> Expr {
        Expr::unknown(self.naming.take().unwrap_or(text), Type::Long)
    }

    /// A variable that is given this value keeps it, and does not become an unknown of its own.
    fn named(&mut self, value: Expr) -> Operand {
        let name = match &value {
            Expr::Variable(_) | Expr::Literal(_) => return Operand::Number(value),
            Expr::Unknown(unknown, _) => unknown.name.clone(),
            _ => "numel".to_owned(),
        };
        Operand::Number(self.variable(&name, Type::Long, value))
    }

    fn same_tensor(&mut self, object: &Syntax) -> Operand {
        let name = self.tensor(object);
        self.named(Expr::unknown(&name, Type::Long))
    }

    fn new_tensor(&mut self, sizes: &Syntax) -> Operand {
        if let Some(object) = sizes_of(sizes) {
            return self.same_tensor(object);
        }
        self.serial += 1;
        let name = format!("tensor {}", self.serial);
        // A size of -1 is left for PyTorch to work out.
        if let Form::List(items) = &sizes.form
            && !items.iter().any(|it| it.text == "-1")
        {
            let long = |expr| Expr::Cast(Type::Long, std::sync::Arc::new(expr));
            let items = items.iter().map(|it| long(self.number(it)));
            let sizes = BTreeMap::from_iter((0..).zip(items));
            let (rank, count) = (Some(sizes.len() as i128), None);
            self.tensors
                .insert(name.clone(), Tensor { count, sizes, rank });
        }
        self.named(Expr::unknown(&name, Type::Long))
    }
}

/// The `x` of `x.sizes()`.
pub fn sizes_of<'s, 't>(syntax: &'s Syntax<'t>) -> Option<&'s Syntax<'t>> {
    match &syntax.form {
        Form::Call(callee, _) if let Form::Member(object, "sizes") = &callee.form => Some(object),
        _ => None,
    }
}

/// Whether an expression is one size of a tensor and nothing more.
pub fn is_measure(syntax: &Syntax) -> bool {
    match &syntax.form {
        Form::Cast(_, inner) => is_measure(inner),
        Form::Subscript(sizes, _) => sizes_of(sizes).is_some(),
        Form::Call(callee, arguments) => match (&callee.form, &arguments[..]) {
            (Form::Member(_, method), _) => matches!(*method, "numel" | "size"),
            (Form::Name(name, _), [inner]) => name.ends_with("_cast") && is_measure(inner),
            _ => false,
        },
        _ => false,
    }
}
