//! Calls: of the file's own functions, which are read in place, and of CUDA's.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use super::declarations::{Declared, construct_extent};
use super::function::Function;
use super::reader::{Frame, Operand, Pointer, Reader, Target};
use super::syntax::{self, Form, Syntax};
use super::types;
use crate::cxx::declarators::Declaration;
use crate::cxx::stretch::Stretch;
use crate::geometry::expr::{BinaryOp, Expr, UnaryOp};
use crate::geometry::launch::Mode;

const MAX_CALL_DEPTH: usize = 6;
/// In bytes, as in the emulator. The true figure is the GPU's own.
const PITCH_ALIGNMENT: i128 = 512;

impl<'a> Reader<'a> {
    /// Of several overloads, the first that takes as many arguments as are given.
    pub fn function(&self, name: &str, arguments: usize) -> Option<Rc<Function<'a>>> {
        let named = self.functions.iter().filter(|it| it.name == name);
        let able = named.filter(|it| it.parameters.len() >= arguments);
        able.min_by_key(|it| it.parameters.len()).cloned()
    }

    pub fn call(&mut self, callee: &Syntax, arguments: &[Syntax], text: &str) -> Operand {
        if let Some(value) = self.tensor_call(callee, arguments) {
            return value;
        }
        let Form::Name(name, template) = &callee.form else {
            self.operand(callee);
            return self.call_unknown("", arguments, text);
        };
        let own = self.function(name, arguments.len());
        match own.filter(|_| self.callers.len() < MAX_CALL_DEPTH) {
            Some(function) => self.call_own(&function, template, arguments, text),
            None => self
                .call_known(name, template, arguments)
                .unwrap_or_else(|| self.call_unknown(name, arguments, text)),
        }
    }

    fn call_own(
        &mut self,
        function: &Function<'a>,
        template: &[&str],
        arguments: &[Syntax],
        text: &str,
    ) -> Operand {
        let values = arguments.iter().map(|it| self.operand(it)).collect();
        let returned = self.enter(function, template, values, |_, _, value| value);
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let declared = self.parameter(*parameter);
            if declared.declarator.is_reference && !declared.is("const") {
                self.hand_over(argument);
            }
        }
        let ty = self.declared(&function.heading, 0).arithmetic();
        match (returned, ty) {
            (Some(Operand::Number(value)), Some(ty)) => {
                Operand::Number(self.variable(text, ty, value))
            }
            (Some(value), _) => value,
            (None, _) => self.opaque(text),
        }
    }

    /// An argument that the function may assign to.
    pub fn hand_over(&mut self, argument: &Syntax) {
        match self.place(argument) {
            Some((slot, _)) if matches!(self.slots[slot].value, Operand::Pointer(_)) => {}
            Some((slot, _)) => self.forget_slot(slot),
            None => self.touch(argument, Mode::Write),
        }
    }

    /// Reads a function's body, and gives what it returns. `pass` may change each argument.
    pub fn enter(
        &mut self,
        function: &Function<'a>,
        template: &[&str],
        arguments: Vec<Operand>,
        pass: impl Fn(&mut Self, &Declared<'a>, Option<Operand>) -> Option<Operand>,
    ) -> Option<Operand> {
        function.was_read.set(true);
        let template: Vec<_> = template
            .iter()
            .map(|it| self.template_argument(it))
            .collect();
        let frame = Frame {
            first_slot: self.slots.len(),
            first_condition: self.conditions.len(),
            ..Frame::default()
        };
        let (outer, aliases) = (mem::replace(&mut self.frame, frame), self.aliases.clone());
        let callers = self.callers.len();
        self.callers.extend(self.statement.clone());
        self.instantiate(function, template);
        let mut arguments = arguments.into_iter();
        for &parameter in &function.parameters {
            let declared = self.parameter(parameter);
            let value = arguments.next().or_else(|| self.default_value(&declared));
            let value = pass(self, &declared, value);
            self.bind_declared(&declared, value);
        }
        self.run(function.body);
        self.callers.truncate(callers);
        self.aliases = aliases;
        let frame = mem::replace(&mut self.frame, outer);
        self.slots.truncate(frame.first_slot);
        self.conditions.truncate(frame.first_condition);
        let mut returns = frame.returns.into_iter().rev();
        let (_, last) = returns.next()?;
        Some(returns.fold(last, |later, (condition, value)| {
            let mut chosen = self.choose(&condition, value, &later);
            for part in chosen.parts_mut() {
                *part = part.clone().bounded();
            }
            chosen
        }))
    }

    fn parameter(&self, text: Stretch<'a>) -> Declared<'a> {
        self.declared(&Declaration::of_parameter(text).unwrap_or_default(), 0)
    }

    fn default_value(&mut self, parameter: &Declared<'a>) -> Option<Operand> {
        parameter.declarator.value.map(|value| self.evaluate(value))
    }

    /// Its meaning as a type and as a value, since only the parameter says which it is.
    fn template_argument(&mut self, text: &str) -> (String, Option<Operand>) {
        let value = syntax::parse(text).ok().map(|it| self.operand(&it));
        (self.resolve(text), value)
    }

    fn instantiate(&mut self, function: &Function<'a>, arguments: Vec<(String, Option<Operand>)>) {
        let mut arguments = arguments.into_iter();
        for parameter in function.template.split(",") {
            let (ty, value) = arguments.next().unzip();
            if !matches!(parameter.peek(), "typename" | "class") {
                let declared = self.parameter(parameter);
                let value = value.flatten().or_else(|| self.default_value(&declared));
                self.bind_declared(&declared, Some(value.unwrap_or_else(|| declared.unknown())));
            } else if let Some(ty) = ty {
                self.aliases.insert(parameter.peek_second(), ty);
            }
        }
    }

    fn call_known(
        &mut self,
        name: &str,
        template: &[&str],
        arguments: &[Syntax],
    ) -> Option<Operand> {
        let number = |expr| Some(Operand::Number(expr));
        match (name, template, arguments) {
            ("dim3", ..) => {
                return Some(construct_extent(
                    arguments.iter().map(|it| self.operand(it)).collect(),
                ));
            }
            (_, [ty], [operand]) if name.ends_with("_cast") => return Some(self.cast(ty, operand)),
            (_, _, [operand]) if types::arithmetic(&self.resolve(name)).is_some() => {
                return Some(self.cast(name, operand));
            }
            (_, _, [operand]) if let Ok(op) = name.parse::<UnaryOp>() => {
                return number(Expr::Unary(op, Arc::new(self.number(operand))));
            }
            ("ceil_div" | "ATenCeilDiv", _, [a, b]) => {
                return number(rounded_up(self.number(a), self.number(b)));
            }
            (_, _, [a, b]) if let Some(op) = operator(name) => {
                return number(Expr::binary(op, self.number(a), self.number(b)));
            }
            (
                "cudaMalloc" | "cudaMallocManaged" | "cudaMallocHost" | "cudaMallocAsync"
                | "cudaHostAlloc",
                _,
                [pointer, bytes, ..],
            ) => {
                let bytes = self.number(bytes);
                self.allocate(pointer, bytes);
            }
            ("cudaMallocPitch", _, [pointer, pitch, width, height]) => {
                let unit = Expr::int(PITCH_ALIGNMENT);
                let units = rounded_up(self.number(width), unit.clone());
                let place = self.place(bare(pitch))?;
                self.set(place, Expr::binary(BinaryOp::Mul, units, unit));
                let bytes =
                    Expr::binary(BinaryOp::Mul, self.at(place).clone(), self.number(height));
                self.allocate(pointer, bytes);
            }
            ("cudaFuncSetAttribute", _, [kernel, attribute, bytes])
                if attribute.text == "cudaFuncAttributeMaxDynamicSharedMemorySize" =>
            {
                let Form::Name(kernel, _) = bare(kernel).form else {
                    return None;
                };
                let bytes = self.number(bytes);
                self.shared_opt_ins.insert(kernel.to_owned(), bytes);
            }
            ("swap", ..) => arguments.iter().for_each(|it| self.hand_over(it)),
            _ => return None,
        }
        Some(self.opaque(name))
    }

    fn allocate(&mut self, pointer: &Syntax, bytes: Expr) {
        if let Some(place) = self.place(bare(pointer))
            && let Operand::Pointer(pointer) = &mut self.slots[place.0].value
        {
            pointer.target = Target::Allocation(bytes);
            self.set(place, Expr::int(0));
        }
    }

    fn call_unknown(&mut self, name: &str, arguments: &[Syntax], text: &str) -> Operand {
        for argument in arguments {
            let Operand::Pointer(pointer) = self.operand(argument) else {
                continue;
            };
            let anywhere = Pointer {
                offset: Expr::Opaque,
                ..pointer.clone()
            };
            match name {
                _ if name.starts_with("atomic") => self.record(&pointer, Mode::Atomic),
                _ if name.starts_with("__ld") => self.record(&pointer, Mode::Read),
                _ if name.starts_with("__st") => self.record(&pointer, Mode::Write),
                "printf" => {}
                _ => self.record(&anywhere, Mode::Write),
            }
        }
        self.opaque(text)
    }
}

fn rounded_up(dividend: Expr, divisor: Expr) -> Expr {
    let sum = Expr::binary(BinaryOp::Add, dividend, divisor.clone());
    let less_one = Expr::binary(BinaryOp::Sub, sum, Expr::int(1));
    Expr::binary(BinaryOp::Div, less_one, divisor)
}

fn operator(function: &str) -> Option<BinaryOp> {
    match function {
        "min" | "umin" | "MIN" => Some(BinaryOp::Min),
        "max" | "umax" | "MAX" => Some(BinaryOp::Max),
        "__mul24" | "__umul24" => Some(BinaryOp::Mul),
        _ => None,
    }
}

/// The `p` of `(void **)&p`.
fn bare<'s, 't>(syntax: &'s Syntax<'t>) -> &'s Syntax<'t> {
    match &syntax.form {
        Form::Cast(_, inner) | Form::Address(inner) => bare(inner),
        Form::Call(callee, arguments) if callee.text.contains("_cast") => {
            arguments.first().map_or(syntax, bare)
        }
        _ => syntax,
    }
}
