//! C expressions over a thread's variables.
//!
//! `names` and `check` make a typed tree, once for a place in the code. `evaluate` works it out for
//! one thread, and `view` reads that thread's memory.

mod check;
mod evaluate;
mod functions;
mod names;
mod view;

pub use check::compile;
pub use names::Scope;
pub use view::{Labels, View};

use super::types::{Bits, Type};
use crate::geometry::Axis;
use crate::geometry::expr::{BinaryOp, Builtin, Type as Number, UnaryOp, Value as Scalar};

#[derive(Clone)]
pub struct Expression {
    node: Node,
    pub ty: Type,
    form: Form,
}

/// What an expression's node gives.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Its value.
    Computed,
    /// Its address, with the bits that it has there if it is a bit field.
    Stored(Option<Bits>),
    /// Nothing: it is all three axes of `threadIdx` or one of its kin.
    Extent(Builtin),
}

#[derive(Clone)]
enum Node {
    Constant(Scalar),
    Builtin(Builtin, Axis),
    /// The address so far into the call's frame.
    Frame(u64),
    Load(Box<Node>, Type, Option<Bits>),
    /// An address, and an index of elements of so many bytes. The count is 0 unless it is known.
    Element(Box<[Node; 2]>, u64, u64),
    Convert(Number, Box<Node>),
    Unary(UnaryOp, Box<Node>),
    Binary(BinaryOp, Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Call(functions::Compute, Vec<Node>),
    /// It has no value, for this reason.
    Missing(&'static str),
}

/// What is wrong with an expression, and what would do.
type Checked<T> = Result<T, String>;

impl Expression {
    fn computed(node: Node, ty: Type) -> Self {
        let form = Form::Computed;
        Self { node, ty, form }
    }

    fn number(node: Node, ty: Number) -> Self {
        Self::computed(node, Type::Number(ty))
    }

    fn constant(value: Scalar) -> Self {
        Self::number(Node::Constant(value), value.ty())
    }

    /// What is at an address. A reference stands for what it refers to.
    fn stored(address: Node, ty: Type) -> Self {
        match ty {
            Type::Reference(target) => {
                let pointer = Type::Pointer(target.clone());
                Self::stored(Node::Load(address.into(), pointer, None), *target)
            }
            ty => Self {
                node: address,
                ty,
                form: Form::Stored(None),
            },
        }
    }
}

impl Node {
    fn address(address: u64) -> Self {
        Self::Constant(Scalar::new(super::types::ADDRESS, address.into()))
    }

    fn plus(self, offset: u64) -> Self {
        match self {
            Self::Frame(start) => Self::Frame(start + offset),
            other => Self::Binary(BinaryOp::Add, Box::new([other, Self::address(offset)])),
        }
    }
}
