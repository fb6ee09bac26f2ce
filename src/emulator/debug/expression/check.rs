//! Gives an expression's syntax its types, or says what is wrong with it.

use super::names::{Meaning, Scope};
use super::{Checked, Expression, Form, Node, functions};
use crate::emulator::debug::types::{ADDRESS, Type};
use crate::geometry::Axis;
use crate::geometry::expr::{BinaryOp, Type as Number, UnaryOp, Value as Scalar};
use crate::geometry::source::syntax::{self, Form as Written, Syntax};

/// How many constants may be defined by each other in a row, and how many may be looked up in all.
const DEEPEST_CONSTANT: usize = 64;
const MOST_CONSTANTS: usize = 1000;

struct Checker<'a> {
    scope: Scope<'a>,
    depth: usize,
    constants: usize,
}

pub fn compile(text: &str, scope: Scope) -> Checked<Expression> {
    let check = |text: &str| {
        let (depth, constants) = (0, 0);
        Checker {
            scope,
            depth,
            constants,
        }
        .text(text)
    };
    // Few expressions have a macro, and finding those takes the whole source.
    check(text).or_else(|why| match scope.unit().sources.expand(text) {
        Some(expanded) if !expanded.split_whitespace().eq(text.split_whitespace()) => {
            check(&expanded)
        }
        _ => Err(why),
    })
}

impl Checker<'_> {
    fn text(&mut self, text: &str) -> Checked<Expression> {
        let syntax = syntax::parse(text)
            .map_err(|error| format!("{error}. Write a C expression, such as `i` or `a[i] > 0`"))?;
        self.check(&syntax)
    }

    fn check(&mut self, syntax: &Syntax) -> Checked<Expression> {
        match &syntax.form {
            Written::Number(value) => Ok(Expression::constant(*value)),
            Written::Text => character(syntax.text),
            Written::Name(name, _) => self.name(name),
            Written::Member(object, name) => self.member(object, name),
            Written::Call(callee, arguments) => self.call(callee, arguments),
            Written::Subscript(base, index) => {
                let (index, ty) = self.number(index)?;
                if ty.is_real() {
                    return Err(format!("the index in `{}` is not an integer", syntax.text));
                }
                self.element(base, index)
            }
            Written::Dereference(base) => self.element(base, Node::address(0)),
            Written::Address(object) => match self.check(object)? {
                Expression {
                    node,
                    ty,
                    form: Form::Stored(None),
                } => Ok(Expression::computed(node, ty.pointer())),
                _ => Err(format!("`{}` has no address", object.text)),
            },
            Written::Cast(name, operand) => {
                let ty = self.named_type(name)?;
                let operand = self.number(operand)?;
                self.convert(operand.0, ty)
            }
            Written::SizeOf(text) => {
                let named = self.scope.named_type(text);
                let ty = named.map_or_else(|| self.text(text).map(|it| it.ty), Ok)?;
                let bytes = self.scope.types().bytes(&ty);
                Ok(Expression::number(Node::address(bytes), ADDRESS))
            }
            &Written::Unary(op, ref operand) => match self.number(operand)? {
                (_, ty) if op == UnaryOp::Complement && ty.is_real() => {
                    Err("`~` takes an integer".into())
                }
                (node, ty) => Ok(Expression::number(
                    Node::Unary(op, node.into()),
                    op.result(ty),
                )),
            },
            Written::Binary(op, left, right) => self.binary(*op, left, right),
            Written::Conditional(test, then, otherwise) => {
                let (test, then, otherwise) = (
                    self.number(test)?.0,
                    self.value(then)?,
                    self.value(otherwise)?,
                );
                let ty = match (&then.0.ty, &otherwise.0.ty) {
                    (pointer @ Type::Pointer(_), _) | (_, pointer @ Type::Pointer(_)) => {
                        pointer.clone()
                    }
                    (a, b) if a == b => a.clone(),
                    _ => Type::Number(then.1.common(otherwise.1)),
                };
                let node = Node::Conditional(Box::new([test, then.0.node, otherwise.0.node]));
                self.convert(node, ty)
            }
            Written::Assign(None, target, value) => Err(format!(
                "an expression cannot change a value. To compare, write `{} == {}`",
                target.text, value.text
            )),
            Written::Assign(..) | Written::Step(..) | Written::StepAfter(..) => Err(format!(
                "`{}` would change a value, which an expression cannot. Use + or -",
                syntax.text
            )),
            Written::List(_) | Written::Launch(..) => Err("give one expression at a time".into()),
        }
    }

    fn name(&mut self, name: &str) -> Checked<Expression> {
        let (text, type_name) = match self.scope.look_up(name)? {
            Meaning::Known(found) => return Ok(found),
            Meaning::Text(text, type_name) => (text, type_name),
        };
        (self.depth, self.constants) = (self.depth + 1, self.constants + 1);
        if self.depth > DEEPEST_CONSTANT || self.constants > MOST_CONSTANTS {
            return Err(format!(
                "`{name}` is defined through too many other constants"
            ));
        }
        let found = self.text(&text);
        self.depth -= 1;
        let found = found.map_err(|_| {
            format!("`{name}` is `{text}`, which is not a value that can be worked out")
        })?;
        match self
            .scope
            .named_type(&type_name)
            .filter(|_| found.form == Form::Computed)
        {
            Some(ty) => self.convert(found.node, ty),
            None => Ok(found),
        }
    }

    fn named_type(&self, name: &str) -> Checked<Type> {
        (self.scope.named_type(name)).ok_or_else(|| {
            format!("`{name}` is no type that the kernel uses. Try one such as int or float*")
        })
    }

    /// An operand's value, and the type that it computes as. An array is its first element's address.
    fn value(&mut self, syntax: &Syntax) -> Checked<(Expression, Number)> {
        let (Expression { node, ty, form }, types) = (self.check(syntax)?, self.scope.types());
        let (node, ty) = match (form, ty) {
            (Form::Extent(_), _) => {
                return Err(format!("`{0}` needs an axis: try `{0}.x`", syntax.text));
            }
            (_, Type::Array(element, _)) => (node, Type::Pointer(element)),
            (Form::Stored(bits), ty) => (Node::Load(node.into(), ty.clone(), bits), ty),
            (Form::Computed, ty) => (node, ty),
        };
        let Some(number) = types.number(&ty) else {
            let why = format!(
                "`{}` has the type {}, which is not a number",
                syntax.text,
                types.name(&ty)
            );
            return Err(why + &self.members_of(&ty));
        };
        Ok((Expression::computed(node, ty), number))
    }

    fn number(&mut self, syntax: &Syntax) -> Checked<(Node, Number)> {
        self.value(syntax).map(|(it, number)| (it.node, number))
    }

    fn members_of(&self, ty: &Type) -> String {
        let &Type::Record(record) = ty else {
            return String::new();
        };
        let members = self.scope.types().records[record].members.iter();
        format!(
            ". Its members are {}",
            Vec::from_iter(members.map(|it| &*it.name)).join(", ")
        )
    }

    fn convert(&self, node: Node, ty: Type) -> Checked<Expression> {
        let types = self.scope.types();
        let number = types.number(&ty).ok_or_else(|| {
            format!(
                "a number cannot be made a {0}. To see memory as one, write *({0}*)p",
                types.name(&ty)
            )
        })?;
        let node = Node::Convert(number, node.into());
        let rounded: functions::Compute = match ty {
            Type::Half => {
                |it| Scalar::real(Number::Float, half::f16::from_f64(it[0].as_real()).into())
            }
            Type::BFloat => {
                |it| Scalar::real(Number::Float, half::bf16::from_f64(it[0].as_real()).into())
            }
            _ => return Ok(Expression::computed(node, ty)),
        };
        Ok(Expression::computed(Node::Call(rounded, vec![node]), ty))
    }

    fn member(&mut self, object: &Syntax, name: &str) -> Checked<Expression> {
        let (found, types, text) = (self.check(object)?, self.scope.types(), object.text);
        match (found.form, &found.ty) {
            (Form::Extent(builtin), _) => {
                let axis: Axis = name
                    .parse()
                    .map_err(|_| format!("`{text}` has x, y and z"))?;
                Ok(Expression::number(
                    Node::Builtin(builtin, axis),
                    Number::Unsigned,
                ))
            }
            (_, &Type::Record(record)) => {
                let member = types.records[record]
                    .members
                    .iter()
                    .rfind(|it| it.name == name);
                let lacks = || format!("`{text}` has no `{name}`{}", self.members_of(&found.ty));
                Ok(Scope::member(found.node.clone(), member.ok_or_else(lacks)?))
            }
            (_, Type::Pointer(target) | Type::Array(target, _))
                if matches!(**target, Type::Record(_)) =>
            {
                Err(format!("`{text}` holds an address: try `{text}[0].{name}`"))
            }
            (_, ty) => Err(format!(
                "`{text}` has the type {}, which has no members",
                types.name(ty)
            )),
        }
    }

    fn element(&mut self, base: &Syntax, index: Node) -> Checked<Expression> {
        let (mut found, types) = (self.check(base)?, self.scope.types());
        // A class that only wraps an array or a pointer, as `std::array` does.
        while let Type::Record(record) = found.ty
            && let [only] = &types.records[record].members[..]
        {
            found = Scope::member(found.node, only);
        }
        let (address, element, count) = match (found.form, found.ty) {
            (_, Type::Pointer(target)) if *target == Type::Void => {
                return Err(format!(
                    "`{0}` points to no type: try `((float*){0})[0]`",
                    base.text
                ));
            }
            (_, Type::Array(element, count)) => (found.node, element, count),
            (Form::Computed, Type::Pointer(element)) => (found.node, element, 0),
            (_, Type::Pointer(element)) => (
                Node::Load(found.node.into(), Type::Number(ADDRESS), None),
                element,
                0,
            ),
            (_, ty) => {
                let why = format!(
                    "`{}` is not an array or a pointer, so it has no elements",
                    base.text
                );
                return Err(why + &self.members_of(&ty));
            }
        };
        let node = Node::Element(Box::new([address, index]), types.bytes(&element), count);
        Ok(Expression::stored(node, *element))
    }

    fn binary(&mut self, op: BinaryOp, left: &Syntax, right: &Syntax) -> Checked<Expression> {
        use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Rem, Shl, Shr, Sub};
        let ((a, first), (b, second)) = (self.value(left)?, self.value(right)?);
        let has_real = first.is_real() || second.is_real();
        let size = |target: &Type| self.scope.types().bytes(target);
        let long = |node: Node| Node::Convert(Number::Long, node.into());
        let moved = |pointer: Expression, index: Node, bytes| {
            let node = Node::Element(Box::new([pointer.node, index]), bytes, 0);
            Ok(Expression::computed(node, pointer.ty))
        };
        match (op, &a.ty.clone(), &b.ty.clone()) {
            (Rem | Shl | Shr | BitAnd | BitOr | BitXor, ..) if has_real => Err(format!(
                "`{op}` takes integers. Convert with (int){}",
                if op == Rem { ", or call fmod" } else { "" }
            )),
            (Sub, Type::Pointer(target), Type::Pointer(_)) => {
                let bytes = Node::Binary(Sub, Box::new([long(a.node), long(b.node)]));
                let count = Node::Binary(Div, Box::new([bytes, long(Node::address(size(target)))]));
                Ok(Expression::number(count, Number::Long))
            }
            (Add, Type::Pointer(target), _) if !has_real => moved(a, b.node, size(target)),
            (Add, _, Type::Pointer(target)) if !has_real => moved(b, a.node, size(target)),
            (Sub, Type::Pointer(target), _) if !has_real => moved(
                a,
                Node::Unary(UnaryOp::Negate, long(b.node).into()),
                size(target),
            ),
            _ => {
                let node = Node::Binary(op, Box::new([a.node, b.node]));
                Ok(Expression::number(node, op.result(first, second)))
            }
        }
    }

    fn call(&mut self, callee: &Syntax, arguments: &[Syntax]) -> Checked<Expression> {
        let (name, template) = match &callee.form {
            Written::Name(name, template) => (*name, &template[..]),
            _ => (callee.text, &[][..]),
        };
        let cast = match template {
            [target] if name.ends_with("_cast") => Some(self.named_type(target)?),
            _ if name.starts_with("__float2half") => Some(Type::Half),
            _ => self.scope.named_type(name),
        };
        let refusal = || {
            format!(
                "`{name}` cannot be called here. Those that can are such as {}",
                functions::EXAMPLES
            )
        };
        if cast.is_none() && functions::find(name, Number::Int).is_none() {
            return Err(refusal());
        }
        let arguments = arguments.iter().map(|it| self.number(it));
        let mut arguments = arguments.collect::<Checked<Vec<_>>>()?;
        if let Some(ty) = cast.filter(|_| arguments.len() == 1) {
            return self.convert(arguments.remove(0).0, ty);
        }
        let common = arguments
            .iter()
            .fold(Number::Int, |all, it| all.common(it.1));
        let function = functions::find(name, common).ok_or_else(refusal)?;
        if arguments.len() != function.arity {
            let count = crate::words::counted(function.arity, "argument");
            return Err(format!("`{name}` takes {count}"));
        }
        let converted = arguments
            .into_iter()
            .map(|it| Node::Convert(function.argument, it.0.into()));
        Ok(Expression::number(
            Node::Call(function.compute, converted.collect()),
            function.result,
        ))
    }
}

fn character(text: &str) -> Checked<Expression> {
    let code = match text.as_bytes() {
        b"'\\n'" => b'\n',
        b"'\\t'" => b'\t',
        b"'\\0'" => 0,
        &[b'\'', code, b'\''] | &[b'\'', b'\\', code @ (b'\\' | b'\''), b'\''] => code,
        _ => {
            return Err(format!(
                "{text} is not a number. Compare one character, as in s[0] == 'a'"
            ));
        }
    };
    Ok(Expression::constant(Scalar::new(Number::Char, code.into())))
}
