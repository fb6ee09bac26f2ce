//! Declarations: of functions, types and variables.

use std::rc::Rc;

use super::function::Function;
use super::reader::{Array, Operand, Pointer, Reader, Target, times, unknown_extent};
use super::syntax::{self, Form};
use super::tensors::is_measure;
use super::types;
use crate::cxx::declarators::{Declaration, Declarator};
use crate::cxx::is_name;
use crate::cxx::statements::{Item, items};
use crate::cxx::stretch::Stretch;
use crate::geometry::expr::{BinaryOp, Expr, Type};

/// Types within types are not looked into past this depth.
const MAX_NESTED_TYPES: usize = 16;

/// A name with its type, from a declaration or a list of parameters.
pub struct Declared<'a> {
    pub name: &'a str,
    /// The plain name of the type, without the declarator's own pointers and brackets.
    pub base: String,
    qualifiers: Vec<&'a str>,
    pub declarator: Declarator<'a>,
}

impl Declared<'_> {
    pub fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    pub fn arithmetic(&self) -> Option<Type> {
        types::arithmetic(&self.base).filter(|_| self.declarator.indirections() == 0)
    }

    /// Its value, where that is the same for every thread and the source does not give it.
    pub fn unknown(&self) -> Operand {
        if self.base == "dim3" {
            return Operand::Extent(unknown_extent(self.name));
        }
        Operand::Number(Expr::unknown(
            self.name,
            self.arithmetic().unwrap_or(Type::Int),
        ))
    }

    /// What it points to, if it is a pointer or an array.
    pub fn element(&self) -> Option<String> {
        let stars = self.declarator.indirections().checked_sub(1)?;
        Some(format!("{}{}", self.base, "*".repeat(stars)))
    }
}

impl<'a> Reader<'a> {
    /// The `N` of `float a[M][N]` or `float (*a)[N]`. Empty for any other declaration.
    pub fn row_of(&mut self, declared: &Declared<'a>) -> Vec<Expr> {
        let own = &declared.declarator;
        let sizes = match (own.pointers, own.is_bracketed) {
            (0, _) => own.sizes.get(1..).unwrap_or_default(),
            (1, true) => &own.sizes,
            _ => &[],
        };
        let size = |it: &Stretch<'a>| self.evaluate(*it).parts()[0].clone();
        sizes.iter().map(size).collect()
    }

    /// Takes in everything that is declared outside functions.
    pub fn gather(&mut self, file: Stretch<'a>) {
        self.gather_within(file, 0);
        self.globals = self.slots.len();
        self.frame.first_slot = self.globals;
    }

    /// Of a type's members, only functions and enumerations count.
    fn gather_within(&mut self, code: Stretch<'a>, depth: usize) {
        for item in items(code) {
            match item {
                Item::Simple(text) if depth == 0 || text.peek() == "enum" => {
                    _ = self.declaration(text)
                }
                Item::Simple(_) => {}
                Item::Definition(definition) => match Function::of(&definition) {
                    Some(function) => self.functions.push(Rc::new(function)),
                    None if self.enumeration(definition.whole) || depth == MAX_NESTED_TYPES => {}
                    None => self.gather_within(definition.body.inside(), depth + 1),
                },
            }
        }
    }

    /// One of the names that a declaration declares.
    pub fn declared(&self, declaration: &Declaration<'a>, place: usize) -> Declared<'a> {
        let declarator = declaration
            .declarators
            .get(place)
            .cloned()
            .unwrap_or_default();
        Declared {
            name: declarator.name.text(),
            base: self.resolve(&declaration.base),
            qualifiers: declaration.qualifiers.clone(),
            declarator,
        }
    }

    /// False if the statement is not a declaration.
    pub fn declaration(&mut self, mut text: Stretch<'a>) -> bool {
        if text.take("using").is_some() {
            let name = text.take_until("=").text();
            self.aliases
                .extend(is_name(name).then(|| (name, self.resolve(text.text()))));
            return true;
        }
        if self.enumeration(text) {
            return true;
        }
        let Some(declaration) = Declaration::of_statement(text) else {
            return false;
        };
        for place in 0..declaration.declarators.len() {
            let declared = self.declared(&declaration, place);
            if !declaration.is("typedef") {
                self.declare(&declared);
            } else if declared.declarator.indirections() == 0 {
                self.aliases.insert(declared.name, declared.base);
            }
        }
        true
    }

    /// False if the text does not define one.
    fn enumeration(&mut self, mut text: Stretch<'a>) -> bool {
        text.take("typedef");
        let body = text
            .take("enum")
            .and_then(|_| text.items().find(|it| it.peek() == "{"));
        let mut next = Expr::int(0);
        for mut enumerator in body.unwrap_or_default().inside().split(",") {
            let name = enumerator.take_until("=").text();
            let given = enumerator.filled().map(|it| self.evaluate(it));
            self.bind(
                name,
                Some(Type::Int),
                given.unwrap_or(Operand::Number(next)),
            );
            let value = self.at((self.slots.len() - 1, 0)).clone();
            next = Expr::binary(BinaryOp::Add, value, Expr::int(1));
        }
        body.is_some()
    }

    fn declare(&mut self, declared: &Declared<'a>) {
        let Declarator { parameters, .. } = declared.declarator;
        let is_value = declared.base == "dim3" || declared.arithmetic().is_some();
        // `dim3 grid(a, b);` has the form of a function's declaration.
        if let Some(arguments) = parameters
            && (!is_value || self.depth == 0 && declared.base != "dim3")
        {
            // An object's constructor may read or write what it is given.
            if self.depth > 0 && !arguments.inside().is_empty() {
                self.evaluate(arguments);
            }
            return;
        }
        let initializer = declared.declarator.value.or(parameters);
        let is_size = |it: Stretch| syntax::parse(it.text()).is_ok_and(|it| is_measure(&it));
        let may_be = |it: &Stretch| it.text().contains("size") || it.text().contains("numel");
        self.naming = (initializer.filter(may_be).is_some_and(is_size)).then_some(declared.name);
        let arguments = initializer.map(|it| self.initializer(it));
        self.naming = None;
        let bytes = self.bytes(declared, arguments.as_deref());
        let value = match (arguments, declared.element()) {
            (_, Some(element)) if !declared.declarator.sizes.is_empty() => {
                Some(self.array(declared, &element))
            }
            (arguments, None) if declared.base == "dim3" => {
                Some(construct_extent(arguments.unwrap_or_default()))
            }
            // Another thread or another kernel may have changed it.
            _ if declared.is("__shared__") || is_device_variable(declared) => {
                Some(Operand::Number(Expr::Opaque))
            }
            (arguments, _) => arguments.and_then(|all| all.into_iter().next()),
        };
        let value = value.map(|value| match value {
            Operand::Number(expr) => {
                let ty = declared.arithmetic().unwrap_or(expr.ty());
                Operand::Number(self.name_unknown(declared.name, ty, expr))
            }
            other => other,
        });
        if declared.is("__shared__")
            && !declared.is("extern")
            && let Some(body) = self.findings()
        {
            body.shared.extend(bytes.clone());
        }
        self.bind_declared(declared, value);
        if let Some(slot) = self.slots.last_mut() {
            slot.bytes = bytes;
        }
    }

    /// Brings a declared name into scope, with a value that is converted to its type.
    pub fn bind_declared(&mut self, declared: &Declared, value: Option<Operand>) {
        let ty = declared.arithmetic();
        let value = match (value, declared.element()) {
            (Some(Operand::Pointer(pointer)), _) => Operand::Pointer(pointer),
            (_, Some(element)) => Operand::Pointer(Pointer::new(Target::Untracked, &element)),
            (Some(value), _) if declared.base == "dim3" => Operand::Extent(value.into_extent()),
            (Some(value), _) => value,
            (None, _) if self.on_host() => declared.unknown(),
            (None, _) => Operand::Number(Expr::Opaque),
        };
        self.bind(declared.name, ty, value);
    }

    /// The arguments of `(a, b)` or `{a, b}`, or the one value after `=`.
    fn initializer(&mut self, text: Stretch<'a>) -> Vec<Operand> {
        match syntax::parse(text.text()) {
            Ok(syntax) => match &syntax.form {
                Form::List(items) => items.iter().map(|item| self.operand(item)).collect(),
                _ => vec![self.operand(&syntax)],
            },
            Err(_) => vec![self.evaluate(text)],
        }
    }

    fn array(&mut self, declared: &Declared<'a>, element: &str) -> Operand {
        let is_global = is_device_variable(declared) || declared.is("__constant__");
        let first = declared.declarator.sizes.first();
        let Some(&size) =
            first.filter(|it| is_global && !it.is_empty() && !declared.declarator.is_bracketed)
        else {
            return Operand::Pointer(Pointer::new(Target::Untracked, element));
        };
        let row = self.row_of(declared);
        if row.len() + 1 != declared.declarator.sizes.len() {
            return Operand::Pointer(Pointer::new(Target::Untracked, element));
        }
        let element = if row.is_empty() {
            element
        } else {
            &declared.base
        };
        let array = Array {
            name: declared.name.to_owned(),
            length: times(self.evaluate(size).parts()[0].clone(), &row),
            element_size: types::size(element),
            is_const: declared.is("__constant__"),
        };
        let pointer = Pointer::new(Target::Array(Rc::new(array)), element);
        Operand::Pointer(Pointer { row, ..pointer })
    }

    /// An array with empty brackets is as long as its list of values.
    fn bytes(&mut self, declared: &Declared<'a>, values: Option<&[Operand]>) -> Option<Expr> {
        let Declarator {
            sizes,
            pointers,
            value,
            ..
        } = &declared.declarator;
        let is_list = value.is_some_and(|it| it.peek() == "{");
        let mut bytes = self.size_of(&format!("{}{}", declared.base, "*".repeat(*pointers)));
        for size in sizes {
            let count = match size.filled() {
                Some(size) => self.evaluate(size).parts()[0].clone(),
                None if is_list && sizes.len() == 1 => Expr::int(values?.len().try_into().ok()?),
                None => return None,
            };
            bytes = Expr::binary(BinaryOp::Mul, bytes, count);
        }
        Some(bytes)
    }
}

fn is_device_variable(declared: &Declared) -> bool {
    let is_constant = declared.is("const") || declared.is("constexpr");
    (declared.is("__device__") || declared.is("__managed__"))
        && (!is_constant || declared.element().is_some())
}

/// `dim3(...)`
pub fn construct_extent(arguments: Vec<Operand>) -> Operand {
    if let [copied @ Operand::Extent(_)] = &arguments[..] {
        return copied.clone();
    }
    let axis = |axis: usize| {
        arguments
            .get(axis)
            .map_or(Expr::int(1), |it| it.parts()[0].clone())
    };
    Operand::Extent([0, 1, 2].map(axis))
}
