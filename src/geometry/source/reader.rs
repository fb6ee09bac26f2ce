//! The reader's state: what each name stands for, and what it takes to get where it is.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::function::Function;
use super::{ExpressionError, types};
use crate::geometry::Axis;
use crate::geometry::expr::{BinaryOp, Expr, Loop, Type, Unknown, UnknownKind, Variable};
use crate::geometry::launch::{Body, Launch, Lines, written_out};

#[derive(Clone, PartialEq)]
pub enum Operand {
    /// Also stands for objects, of which nothing is known.
    Number(Expr),
    Extent([Expr; 3]),
    Pointer(Pointer),
}

#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub target: Target,
    pub element: Rc<str>,
    /// In elements.
    pub offset: Expr,
    /// The extents of what it points to, if that is itself an array, outermost first.
    pub row: Vec<Expr>,
}

#[derive(Clone, PartialEq)]
pub enum Target {
    Untracked,
    /// Host code's view: this many bytes of device memory.
    Allocation(Expr),
    /// Host code's view: the data of this tensor, with the size of an element if that is known.
    Tensor(Rc<str>, Option<u32>),
    /// A kernel's view.
    Array(Rc<Array>),
}

/// What the code has said or asked of a tensor's shape.
#[derive(Default)]
pub struct Tensor {
    pub count: Option<Expr>,
    pub sizes: BTreeMap<i128, Expr>,
    pub rank: Option<i128>,
}

#[derive(PartialEq)]
pub struct Array {
    pub name: String,
    pub length: Expr,
    /// In bytes.
    pub element_size: Option<u32>,
    pub is_const: bool,
}

impl Operand {
    pub fn parts(&self) -> &[Expr] {
        match self {
            Self::Number(expr) | Self::Pointer(Pointer { offset: expr, .. }) => {
                std::slice::from_ref(expr)
            }
            Self::Extent(axes) => axes,
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Number(expr) | Self::Pointer(Pointer { offset: expr, .. }) => {
                std::slice::from_mut(expr)
            }
            Self::Extent(axes) => axes,
        }
    }

    pub fn into_extent(self) -> [Expr; 3] {
        match self {
            Self::Extent(axes) => axes,
            _ => [self.parts()[0].clone(), Expr::int(1), Expr::int(1)],
        }
    }
}

impl Pointer {
    pub fn new(target: Target, element: &str) -> Self {
        Self {
            target,
            element: element.into(),
            offset: Expr::int(0),
            row: Vec::new(),
        }
    }

    pub fn is_at_start(&self) -> bool {
        *written_out(&self.offset) == Expr::int(0)
    }
}

pub fn times(count: Expr, extents: &[Expr]) -> Expr {
    let product = |count, extent: &Expr| Expr::binary(BinaryOp::Mul, count, extent.clone());
    extents.iter().fold(count, product)
}

pub fn unknown_extent(name: &str) -> [Expr; 3] {
    let (name, kind) = (name.to_owned(), UnknownKind::Extent);
    let unknown = Unknown { name, kind };
    Axis::ALL.map(|axis| Expr::Unknown(unknown.clone(), axis))
}

/// A name in scope. Each part of its value is an [`Expr::Variable`].
#[derive(Clone)]
pub struct Slot {
    pub name: Rc<str>,
    pub value: Operand,
    /// Its `sizeof`, if it was declared.
    pub bytes: Option<Expr>,
}

/// A slot, and a part of its value.
pub type Place = (usize, usize);

/// A loop that is being followed round by round.
pub struct OpenLoop {
    pub counted: Arc<Loop>,
    /// Where its test on entry is among the conditions.
    pub entry: usize,
    /// Its test in the present round.
    pub test: Expr,
}

/// What belongs to one call of a function.
#[derive(Default)]
pub struct Frame {
    pub first_slot: usize,
    pub first_condition: usize,
    /// The condition and the value of each `return` so far.
    pub returns: Vec<(Expr, Operand)>,
    pub has_break: bool,
    pub has_continue: bool,
}

#[derive(Default)]
pub struct Reader<'a> {
    pub functions: Vec<Rc<Function<'a>>>,
    pub aliases: HashMap<&'a str, String>,
    pub slots: Vec<Slot>,
    pub globals: usize,
    pub frame: Frame,
    /// All of these hold where the reader is.
    pub conditions: Vec<Expr>,
    pub loops: Vec<OpenLoop>,
    /// The statement that is being read, and before it those of the calls that led there.
    pub statement: Option<Lines>,
    pub callers: Vec<Lines>,
    /// What has been found in the kernel that is being read. `None` in host code.
    pub kernel: Option<Body>,
    /// While set, a loop is being read only to see what it changes, and nothing is recorded.
    pub rehearsing: bool,
    pub launches: Vec<Launch>,
    pub shared_opt_ins: HashMap<String, Expr>,
    pub tensors: HashMap<String, Tensor>,
    /// The variable that is being declared as one size of a tensor.
    pub naming: Option<&'a str>,
    /// The first expression that had to be left opaque.
    pub unfollowed: Option<ExpressionError>,
    pub serial: usize,
    pub depth: usize,
    pub statements_read: usize,
}

impl<'a> Reader<'a> {
    pub fn on_host(&self) -> bool {
        self.kernel.is_none()
    }

    /// The kernel's findings, when they are being recorded.
    pub fn findings(&mut self) -> Option<&mut Body> {
        self.kernel.as_mut().filter(|_| !self.rehearsing)
    }

    /// A type's plain name, with aliases and template parameters replaced.
    pub fn resolve(&self, name: &str) -> String {
        let plain = types::plain(name);
        self.aliases.get(&*plain).cloned().unwrap_or(plain)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let visible = (0..self.globals).chain(self.frame.first_slot..self.slots.len());
        visible.rev().find(|&slot| *self.slots[slot].name == *name)
    }

    /// A value that the source does not give. In host code it is one number, and can be asked for.
    pub fn unknowable(&self, name: &str, ty: Type) -> Expr {
        if self.on_host() {
            Expr::unknown(name, ty)
        } else {
            Expr::Opaque
        }
    }

    pub fn variable(&mut self, name: &str, ty: Type, definition: Expr) -> Expr {
        // Cutting a launch by a real that differs between threads would go thread by thread.
        let definition = if ty.is_real() && definition.varies() {
            Expr::Opaque
        } else {
            definition
        };
        self.serial += 1;
        let variable = Variable::new(name, ty, definition, self.serial);
        let is_index = |part: &Expr| matches!(part, Expr::Builtin(..) | Expr::Round(_));
        if let Some(body) = self.findings()
            && variable.definition.depends_on(is_index)
        {
            body.variables.push(variable.clone());
        }
        Expr::Variable(variable)
    }

    /// Brings a name into scope. A number is converted to `ty`, if that is known.
    pub fn bind(&mut self, name: &str, ty: Option<Type>, mut value: Operand) {
        match &mut value {
            Operand::Number(expr) => {
                *expr = self.variable(name, ty.unwrap_or(expr.ty()), expr.clone());
            }
            Operand::Pointer(Pointer { offset, .. }) => {
                *offset = self.variable(&format!("{name}.offset"), Type::Long, offset.clone());
            }
            Operand::Extent(axes) => {
                for (expr, axis) in axes.iter_mut().zip(Axis::ALL) {
                    *expr = self.variable(&format!("{name}.{axis}"), Type::Unsigned, expr.clone());
                }
            }
        }
        let name = name.into();
        self.slots.push(Slot {
            name,
            value,
            bytes: None,
        });
    }

    pub fn at(&self, (slot, part): Place) -> &Expr {
        &self.slots[slot].value.parts()[part]
    }

    pub fn set(&mut self, place: Place, definition: Expr) {
        if let Expr::Variable(old) = self.at(place).clone() {
            let definition = self.name_unknown(&old.name, old.ty, definition);
            let new = self.variable(&old.name, old.ty, definition);
            self.slots[place.0].value.parts_mut()[place.1] = new;
        }
    }

    pub fn forget(&mut self, place: Place) {
        self.set(place, self.unknowable("", Type::Int));
    }

    pub fn forget_slot(&mut self, slot: usize) {
        for part in 0..self.slots[slot].value.parts().len() {
            self.forget((slot, part));
        }
    }

    /// `n = atoi(argv[1])` is better asked for as `n`.
    pub fn name_unknown(&self, name: &str, ty: Type, definition: Expr) -> Expr {
        if self.on_host() && is_nameless(&definition) {
            Expr::unknown(name, ty)
        } else {
            definition
        }
    }

    /// The places that no longer hold what they held in `before`.
    pub fn changes(&self, before: &[Slot]) -> Vec<Place> {
        let mut places = Vec::new();
        for (slot, (old, new)) in before.iter().zip(&self.slots).enumerate() {
            let parts = old.value.parts().iter().zip(new.value.parts()).enumerate();
            places.extend(
                parts
                    .filter(|(_, (a, b))| a != b)
                    .map(|(part, _)| (slot, part)),
            );
        }
        places
    }
}

fn is_nameless(definition: &Expr) -> bool {
    fn has_unknown(expr: &Expr) -> bool {
        matches!(expr, Expr::Unknown(..)) || expr.operands().iter().any(has_unknown)
    }
    let is_argc = |part: &Expr| matches!(part, Expr::Unknown(it, _) if it.name == "argc");
    match definition {
        Expr::Unknown(unknown, _) => unknown.kind != UnknownKind::Extent,
        Expr::Cast(_, inner) => is_nameless(inner),
        Expr::Conditional(parts) => has_unknown(&parts[0]) || parts[0].depends_on(is_argc),
        _ => false,
    }
}
