//! Declarations: of functions, types and variables.

use std::rc::Rc;

use tree_sitter::Node;

use super::calls::Function;
use super::reader::{Array, Operand, Pointer, Reader, Target, unknown_extent};
use super::syntax::{self, Form};
use super::tree::{Declarator, children, field, fields};
use super::types;
use crate::geometry::expr::{BinaryOp, Expr, Type};

/// A name with its type, from a declaration or a list of parameters.
pub struct Declared<'a> {
    pub name: &'a str,
    /// The plain name of the type, without the declarator's own pointers and brackets.
    pub base: String,
    /// Everything before the declarator.
    specifiers: &'a str,
    pub declarator: Declarator<'a>,
}

impl Declared<'_> {
    pub fn is(&self, qualifier: &str) -> bool {
        self.specifiers.split_whitespace().any(|it| it == qualifier)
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
    /// Takes in everything that is declared outside functions.
    pub fn gather(&mut self, root: Node<'a>) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "function_definition" => {
                    let function = Function::of(node, self);
                    self.functions.extend(function.map(Rc::new));
                }
                "declaration" | "type_definition" | "alias_declaration" | "enum_specifier" => {
                    self.declaration(node);
                }
                _ => pending.extend(children(node).into_iter().rev()),
            }
        }
        self.globals = self.slots.len();
        self.frame.first_slot = self.globals;
    }

    pub fn declared(&self, owner: Node<'a>, declarator: Option<Node<'a>>) -> Declared<'a> {
        let first = field(owner, "declarator").map_or(owner.end_byte(), |it| it.start_byte());
        let declarator = Declarator::of(declarator);
        Declared {
            name: declarator.name.map_or("", |name| self.text_of(name)),
            base: self.resolve(field(owner, "type").map_or("", |it| self.text_of(it))),
            specifiers: self.text.get(owner.start_byte()..first).unwrap_or_default(),
            declarator,
        }
    }

    pub fn declaration(&mut self, node: Node<'a>) {
        match node.kind() {
            "enum_specifier" => return self.enumeration(node),
            "alias_declaration" => return self.alias(field(node, "name"), field(node, "type")),
            _ => {}
        }
        for declarator in fields(node, "declarator") {
            let declared = self.declared(node, Some(declarator));
            if node.kind() == "declaration" {
                self.declare(&declared, field(node, "value"));
            } else if declared.declarator.indirections() == 0 {
                self.aliases.insert(declared.name, declared.base);
            }
        }
    }

    fn alias(&mut self, name: Option<Node>, meaning: Option<Node>) {
        if let Some((name, meaning)) = name.zip(meaning) {
            let meaning = self.resolve(self.text_of(meaning));
            self.aliases.insert(self.text_of(name), meaning);
        }
    }

    fn enumeration(&mut self, node: Node<'a>) {
        let mut next = Expr::int(0);
        for enumerator in field(node, "body").map(children).unwrap_or_default() {
            let name = field(enumerator, "name").map_or("", |it| self.text_of(it));
            let given = field(enumerator, "value").map(|it| self.evaluate(it));
            self.bind(
                name,
                Some(Type::Int),
                given.unwrap_or(Operand::Number(next)),
            );
            let value = self.at((self.slots.len() - 1, 0)).clone();
            next = Expr::binary(BinaryOp::Add, value, Expr::int(1));
        }
    }

    fn declare(&mut self, declared: &Declared<'a>, value: Option<Node<'a>>) {
        let Declarator { parameters, .. } = declared.declarator;
        let is_value = declared.base == "dim3" || declared.arithmetic().is_some();
        // `dim3 grid(a, b);` has the form of a function's declaration.
        if parameters.is_some() && (!is_value || self.depth == 0 && declared.base != "dim3") {
            return;
        }
        let initializer = declared.declarator.value.or(value).or(parameters);
        let arguments = initializer.map(|it| self.initializer(it));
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
    fn initializer(&mut self, node: Node<'a>) -> Vec<Operand> {
        match syntax::parse(self.text_of(node)) {
            Ok(syntax) => match &syntax.form {
                Form::List(items) => items.iter().map(|item| self.operand(item)).collect(),
                _ => vec![self.operand(&syntax)],
            },
            Err(_) => vec![self.evaluate(node)],
        }
    }

    fn array(&mut self, declared: &Declared<'a>, element: &str) -> Operand {
        let is_global = is_device_variable(declared) || declared.is("__constant__");
        let target = match declared.declarator.sizes[..] {
            [Some(size)] if is_global => Target::Array(Rc::new(Array {
                name: declared.name.to_owned(),
                length: self.evaluate(size).parts()[0].clone(),
                is_const: declared.is("__constant__"),
            })),
            _ => Target::Untracked,
        };
        Operand::Pointer(Pointer::new(target, element))
    }

    /// An array with empty brackets is as long as its list of values.
    fn bytes(&mut self, declared: &Declared<'a>, values: Option<&[Operand]>) -> Option<Expr> {
        let Declarator {
            sizes,
            pointers,
            value,
            ..
        } = &declared.declarator;
        let is_list = value.is_some_and(|it| it.kind() == "initializer_list");
        let mut bytes = self.size_of(&format!("{}{}", declared.base, "*".repeat(*pointers)));
        for size in sizes {
            let count = match size {
                Some(size) => self.evaluate(*size).parts()[0].clone(),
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
