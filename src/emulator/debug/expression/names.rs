//! What a name means at one place in the code.

use super::{Checked, Expression, Form, Node};
use crate::emulator::debug::dwarf::Variable;
use crate::emulator::debug::kernel::{DebugKernel, Storage, Unit};
use crate::emulator::debug::types::{Member, Type, Types};
use crate::geometry::expr::{Builtin, Type as Number, Value as Scalar};
use crate::geometry::source::{literal, types};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub kernel: &'a DebugKernel,
    pub site: usize,
}

pub enum Meaning {
    Known(Expression),
    /// Another expression, with the name of the type that it is converted to.
    Text(String, String),
}

impl<'a> Scope<'a> {
    fn routine(self) -> usize {
        self.kernel.sites[self.site].routine
    }

    pub(super) fn unit(self) -> &'a Unit {
        self.kernel.unit(self.routine())
    }

    pub fn types(self) -> &'a Types {
        &self.unit().tables.types
    }

    fn line(self) -> u32 {
        let at = self.kernel.sites[self.site].role.at.as_ref();
        at.map_or(0, |it| it.line)
    }

    fn all_locals(self) -> &'a [Variable] {
        let function = self.kernel.function(self.routine());
        function.map_or(&[], |it| &it.variables)
    }

    /// A later one hides an earlier one of its name.
    fn locals(self) -> impl DoubleEndedIterator<Item = &'a Variable> {
        let (index, line) = (self.kernel.sites[self.site].index, self.line());
        let is_seen =
            move |it: &&Variable| it.is_parameter || it.scope.contains(&index) && it.line <= line;
        self.all_locals().iter().filter(is_seen)
    }

    /// The object of a method, or what a lambda has captured.
    fn members(self) -> Option<(Node, &'a [Member])> {
        let this = self.locals().find(|it| it.name == "this")?;
        let Type::Pointer(target) = &this.ty else {
            return None;
        };
        let &Type::Record(record) = &**target else {
            return None;
        };
        let address = Node::Load(self.variable(this).node.into(), this.ty.clone(), None);
        Some((address, &self.types().records[record].members))
    }

    /// Those of the variables in scope, with `this` replaced by its members.
    pub fn names(self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let members = self.members().into_iter().flat_map(|it| it.1);
        for name in (members.map(|it| &it.name)).chain(self.locals().map(|it| &it.name)) {
            names.retain(|it| it != name);
            names.extend((name != "this" && !name.starts_with("__")).then_some(&**name));
        }
        // It is declared in a function, but listed for the whole file.
        let lines = self.kernel.routines[self.routine()].lines.as_ref();
        let so_far = lines.map_or(0, |it| it.0.line)..=self.line();
        let dynamic = self.unit().tables.globals.iter().filter(|it| {
            matches!(it.ty, Type::Array(_, 0)) && self.kernel.storage(self.routine(), it).is_some()
        });
        let dynamic = Vec::from_iter(dynamic);
        let is_here = |it: &&Variable| {
            dynamic.len() == 1 && it.line <= self.line() || so_far.contains(&it.line)
        };
        for variable in dynamic.iter().copied().filter(is_here) {
            if !names.contains(&&*variable.name) {
                names.push(&variable.name);
            }
        }
        names
    }

    fn variable(self, variable: &Variable) -> Expression {
        let mut ty = variable.ty.clone();
        let address = match self.kernel.storage(self.routine(), variable) {
            Some(Storage::Frame(offset)) => Node::Frame(offset),
            Some(Storage::Fixed { address, bytes }) => {
                if let Type::Array(element, count @ 0) = &mut ty {
                    *count = bytes / self.types().bytes(element).max(1);
                }
                Node::address(address)
            }
            None if variable.storage.is_some() => Node::Missing("unused"),
            None => Node::Missing("not kept by this nvcc"),
        };
        Expression::stored(address, ty)
    }

    pub(super) fn member(object: Node, member: &Member) -> Expression {
        let mut found = Expression::stored(object.plus(member.offset), member.ty.clone());
        if member.bits.is_some() {
            found.form = Form::Stored(member.bits);
        }
        found
    }

    fn template_argument(self, name: &str) -> Option<String> {
        let (heading, _) = self.kernel.routines[self.routine()].lines.as_ref()?;
        let signature = self.kernel.signature(self.routine());
        (self.unit().sources).template_argument(heading, &signature, name)
    }

    pub(super) fn look_up(self, name: &str) -> Checked<Meaning> {
        let tables = &self.unit().tables;
        let local = || self.locals().rfind(|it| it.name == name);
        let member = || {
            let (object, members) = self.members()?;
            Some(Self::member(
                object,
                members.iter().rfind(|it| it.name == name)?,
            ))
        };
        if let Some(found) = local().map(|it| self.variable(it)).or_else(member) {
            return Ok(Meaning::Known(found));
        }
        if name.parse::<Builtin>().is_err()
            && let Some(argument) = self.template_argument(name)
        {
            return Ok(Meaning::Text(argument, String::new()));
        }
        let global = || {
            let named = || tables.globals.iter().filter(|it| it.name == name);
            let used = named().find(|it| self.kernel.storage(self.routine(), it).is_some());
            used.or_else(|| named().next()).map(|it| self.variable(it))
        };
        let builtin = || {
            let form = Form::Extent(name.parse().ok()?);
            let whole = Expression::computed(Node::Missing("three numbers"), Type::Void);
            Some(Expression { form, ..whole })
        };
        let enumerator = || {
            tables
                .types
                .enumerations
                .iter()
                .enumerate()
                .find_map(|(index, it)| {
                    let value = Scalar::new(it.number, it.values.iter().find(|it| it.0 == name)?.1);
                    Some(Expression::computed(
                        Node::Constant(value),
                        Type::Enumeration(index),
                    ))
                })
        };
        if let Some(found) = builtin().or_else(global).or_else(enumerator) {
            return Ok(Meaning::Known(found));
        }
        if let Some(it) = self.unit().sources.constant(name) {
            return Ok(Meaning::Text(it.value.clone(), it.type_name.clone()));
        }
        let constant = literal::named(name).or_else(|| library_constant(name));
        let constant = constant.map(|it| Meaning::Known(Expression::constant(it)));
        constant.ok_or_else(|| self.why_unknown(name))
    }

    fn why_unknown(self, name: &str) -> String {
        let (line, names) = (self.line(), self.names());
        let declared = self.all_locals().iter().filter(|it| it.name == name);
        let why = match declared
            .map(|it| it.line)
            .min_by_key(|it| it.abs_diff(line))
        {
            Some(later) if later > line => format!("`{name}` is not declared until line {later}"),
            Some(earlier) => {
                format!("`{name}`, from line {earlier}, is out of scope at line {line}")
            }
            None => format!("there is no `{name}` at line {line}"),
        };
        match names.is_empty() {
            true => format!("{why}. No variable is in scope: try threadIdx.x"),
            false => format!("{why}. In scope: {}", names.join(", ")),
        }
    }

    /// The type with this name, which may end in stars.
    pub(super) fn named_type(self, name: &str) -> Option<Type> {
        let name = name.trim();
        if let Some(target) = name.strip_suffix('*') {
            return self.named_type(target).map(Type::pointer);
        }
        let plain = types::plain(name);
        let known = |name: &str| {
            let own = || {
                self.unit()
                    .tables
                    .named_types
                    .get(name.rsplit(' ').next()?)
                    .cloned()
            };
            match name {
                "void" => Some(Type::Void),
                "half" | "__half" => Some(Type::Half),
                "nv_bfloat16" | "__nv_bfloat16" => Some(Type::BFloat),
                _ => types::arithmetic(name).map(Type::Number).or_else(own),
            }
        };
        match self.template_argument(&plain) {
            Some(argument) => known(&types::plain(&argument)),
            None => known(&plain),
        }
    }
}

/// From `<cmath>` and `<cfloat>`.
fn library_constant(name: &str) -> Option<Scalar> {
    let float = |number: f32| Scalar::real(Number::Float, number.into());
    let double = |number| Scalar::real(Number::Double, number);
    Some(match name {
        "INFINITY" | "inf" => float(f32::INFINITY),
        "NAN" | "nan" => float(f32::NAN),
        "FLT_MAX" => float(f32::MAX),
        "FLT_MIN" => float(f32::MIN_POSITIVE),
        "FLT_EPSILON" => float(f32::EPSILON),
        "DBL_MAX" => double(f64::MAX),
        "DBL_EPSILON" => double(f64::EPSILON),
        "M_PI" => double(std::f64::consts::PI),
        "NULL" | "nullptr" => Scalar::new(Number::Long, 0),
        _ => return None,
    })
}
