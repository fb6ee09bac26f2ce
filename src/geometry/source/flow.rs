//! Statements: branches, loops and jumps.

use std::mem;
use std::sync::Arc;

use super::reader::{OpenLoop, Operand, Place, Reader, Slot};
use super::syntax::{self, Form};
use crate::cxx::declarators::Declaration;
use crate::cxx::statements::{Branch, Entry, Repetition, Statement, statements};
use crate::cxx::stretch::Stretch;
use crate::geometry::expr::{BinaryOp, Expr, Loop, MAX_LOOPS, Type, UnaryOp, Value};

const MAX_DEPTH: usize = 96;
const MAX_STATEMENTS: usize = 200_000;
/// Among the conditions, marks code that a jump has left behind.
const NEVER: Expr = Expr::Literal(Value::Integer(Type::Bool, 0));

/// A variable that a loop moves by the same amount in every round.
struct Stride {
    place: Place,
    start: Expr,
    op: BinaryOp,
    step: Expr,
}

/// What one round of a loop does.
struct LoopRound {
    changed: Vec<Place>,
    strides: Vec<Stride>,
    leaves_early: bool,
}

impl<'a> Reader<'a> {
    pub fn run(&mut self, code: Stretch<'a>) {
        for (text, statement) in statements(code) {
            self.statements_read += 1;
            if self.depth >= MAX_DEPTH || self.statements_read > MAX_STATEMENTS {
                return;
            }
            self.depth += 1;
            let outer = self.statement.replace(text.lines());
            self.run_one(statement);
            self.statement = outer;
            self.depth -= 1;
        }
    }

    fn run_one(&mut self, statement: Statement<'a>) {
        match statement {
            Statement::Simple(text) if text.is_empty() || self.declaration(text) => {}
            Statement::Simple(text) => drop(self.evaluate(text)),
            Statement::Block(code) => self.scoped(|reader| reader.run(code)),
            Statement::Uncertain(code) => self.uncertain(|reader| reader.run(code)),
            Statement::If(branch) => self.scoped(|reader| reader.branch(branch)),
            Statement::Switch(subject, cases) => {
                self.run(subject);
                self.run(cases);
            }
            Statement::Loop(parts) => self.scoped(|reader| reader.repeat(parts)),
            Statement::Return(value) => self.leave(value),
            Statement::Break => {
                self.frame.has_break = true;
                self.conditions.push(NEVER);
            }
            Statement::Continue => {
                self.frame.has_continue = true;
                self.conditions.push(NEVER);
            }
            Statement::Goto => self.conditions.push(Expr::Opaque),
        }
    }

    fn scoped(&mut self, read: impl FnOnce(&mut Self)) {
        let outer = self.slots.len();
        read(self);
        self.slots.truncate(outer);
    }

    /// Reads code that may or may not run.
    pub fn uncertain(&mut self, read: impl FnOnce(&mut Self)) {
        self.enclosed(|reader| {
            reader.conditions.push(Expr::Opaque);
            read(reader);
        });
    }

    /// Reads code, and then forgets the values that it assigned and the conditions that it set.
    fn enclosed(&mut self, read: impl FnOnce(&mut Self)) {
        let before = self.slots.clone();
        let (conditions, returns) = (self.conditions.len(), self.frame.returns.len());
        self.scoped(read);
        self.conditions.truncate(conditions);
        self.forget_all(&self.changes(&before));
        if self.frame.returns.len() > returns {
            self.conditions.push(Expr::Opaque);
        }
    }

    fn forget_all(&mut self, places: &[Place]) {
        for &place in places {
            // Host code swaps buffers of one size far more often than it walks through one.
            if !(self.on_host() && matches!(self.slots[place.0].value, Operand::Pointer(_))) {
                self.forget(place);
            }
        }
    }

    fn leave(&mut self, value: Option<Stretch<'a>>) {
        let value = value.map_or(Operand::Number(Expr::Opaque), |it| self.evaluate(it));
        let condition = Expr::all(&self.conditions[self.frame.first_condition..]);
        self.frame.returns.push((condition, value));
        self.conditions.push(NEVER);
    }

    fn branch(&mut self, branch: Branch<'a>) {
        self.run(branch.initializer);
        let condition = match self.evaluate(branch.condition) {
            Operand::Number(condition) => condition,
            _ => self.unknowable("", Type::Bool),
        };
        let opposite = condition.clone().negation();
        let before = self.slots.clone();
        let then = self.arm(&condition, branch.then);
        let taken = mem::replace(&mut self.slots, before);
        let otherwise = self.arm(&opposite, branch.otherwise);
        // A rehearsal has to see what is assigned just before a `break`.
        match (then.contains(&NEVER), otherwise.contains(&NEVER)) {
            (true, false) if !self.rehearsing => {}
            (false, true) if !self.rehearsing => self.slots = taken,
            _ => self.merge(&condition, taken),
        }
        self.rejoin([(condition, then), (opposite, otherwise)]);
    }

    /// Reads one arm of an `if`, and gives what it takes to get to the arm's end.
    fn arm(&mut self, condition: &Expr, code: Stretch<'a>) -> Vec<Expr> {
        self.conditions.push(condition.clone());
        let inner = self.conditions.len();
        self.scoped(|reader| reader.run(code));
        let needed = self.conditions.split_off(inner);
        self.conditions.pop();
        needed
    }

    fn rejoin(&mut self, arms: [(Expr, Vec<Expr>); 2]) {
        if arms.iter().all(|(_, needed)| needed.is_empty()) {
            return;
        }
        let open = arms
            .into_iter()
            .filter(|(_, needed)| !needed.contains(&NEVER));
        let ways: Vec<_> = open
            .map(|(entry, needed)| [vec![entry], needed].concat())
            .collect();
        match &ways[..] {
            [one, other] => {
                let either = Expr::binary(BinaryOp::Or, Expr::all(one), Expr::all(other));
                self.conditions.push(either.bounded());
            }
            [only] => self.conditions.extend_from_slice(only),
            _ => self.conditions.push(NEVER),
        }
    }

    fn merge(&mut self, condition: &Expr, taken: Vec<Slot>) {
        for place @ (slot, part) in self.changes(&taken) {
            let chosen = self.choose(
                condition,
                taken[slot].value.clone(),
                &self.slots[slot].value,
            );
            if let (Operand::Pointer(old), Operand::Pointer(new)) =
                (&mut self.slots[slot].value, &chosen)
            {
                old.target = new.target.clone();
            }
            self.set(place, chosen.parts()[part].clone());
        }
    }

    fn repeat(&mut self, parts: Repetition<'a>) {
        match parts.entry {
            Entry::Tested(initializer) => self.run(initializer),
            Entry::Untested => {}
            Entry::Range(variable) => {
                let declaration = Declaration::of_statement(variable).unwrap_or_default();
                self.bind_declared(&self.declared(&declaration, 0), None);
            }
        }
        let jumps = (
            mem::take(&mut self.frame.has_break),
            mem::take(&mut self.frame.has_continue),
        );
        if self.rehearsing {
            self.uncertain(|reader| drop(reader.round(parts)));
        } else {
            let rehearsal = self.rehearse(parts);
            let is_tested = matches!(parts.entry, Entry::Tested(_));
            let outer = self.loops.len();
            self.enclosed(|reader| {
                reader.forget_all(&rehearsal.changed);
                let is_counted = is_tested && reader.count(parts.test, &rehearsal.strides);
                if !is_counted || rehearsal.leaves_early {
                    reader.conditions.push(Expr::Opaque);
                }
                reader.run(parts.body);
            });
            self.loops.truncate(outer);
        }
        (self.frame.has_break, self.frame.has_continue) = jumps;
    }

    /// Reads one round, and gives the places that changed before the loop's update.
    fn round(&mut self, parts: Repetition<'a>) -> Vec<Place> {
        let before = self.slots.clone();
        self.run(parts.test);
        self.scoped(|reader| reader.run(parts.body));
        let changed = self.changes(&before);
        self.run(parts.update);
        changed
    }

    fn rehearse(&mut self, parts: Repetition<'a>) -> LoopRound {
        let (before, serial) = (self.slots.clone(), self.serial);
        let (conditions, returns) = (self.conditions.len(), self.frame.returns.len());
        self.rehearsing = true;
        let in_body = self.round(parts);
        self.rehearsing = false;
        let changed = self.changes(&before);
        let ends: Vec<_> = changed
            .iter()
            .map(|&place| self.at(place).clone())
            .collect();
        self.slots = before;
        self.conditions.truncate(conditions);
        let leaves_early = self.frame.has_break || self.frame.returns.len() > returns;
        self.frame.returns.truncate(returns);

        let starts: Vec<_> = changed
            .iter()
            .map(|&place| self.at(place).clone())
            .collect();
        let stride = |(&place, end): (&Place, &Expr)| {
            let (op, step) = stride(self.at(place), end)?;
            let skippable = self.frame.has_continue && in_body.contains(&place);
            (!skippable && !mentions(step, &starts, serial)).then(|| Stride {
                place,
                start: self.at(place).clone(),
                op,
                step: step.clone(),
            })
        };
        LoopRound {
            strides: changed.iter().zip(&ends).filter_map(stride).collect(),
            changed,
            leaves_early,
        }
    }

    /// Opens a loop whose test compares one of `strides` with a bound. False for any other loop.
    fn count(&mut self, test: Stretch<'a>, strides: &[Stride]) -> bool {
        let Some((counter, test, bound)) = self.comparison(test, strides) else {
            return false;
        };
        let step = Expr::Cast(Type::Long, Arc::new(counter.step.clone()));
        let counted = Arc::new(Loop {
            depth: self.loops.len(),
            start: counter.start.clone(),
            test,
            bound: bound.clone(),
            step: match counter.op {
                BinaryOp::Add => step,
                _ => Expr::Unary(UnaryOp::Negate, Arc::new(step)),
            },
        });
        for Stride {
            place,
            start,
            op,
            step,
        } in strides
        {
            let round = Expr::Round(counted.clone());
            let moved = if *step == Expr::int(1) {
                round
            } else {
                Expr::binary(BinaryOp::Mul, round, step.clone())
            };
            self.set(*place, Expr::binary(*op, start.clone(), moved));
        }
        self.loops.push(OpenLoop {
            counted,
            entry: self.conditions.len(),
            test: Expr::binary(test, self.at(counter.place).clone(), bound.clone()),
        });
        self.conditions
            .push(Expr::binary(test, counter.start.clone(), bound));
        true
    }

    fn comparison<'s>(
        &mut self,
        test: Stretch<'a>,
        strides: &'s [Stride],
    ) -> Option<(&'s Stride, BinaryOp, Expr)> {
        use BinaryOp::{Ge, Gt, Le, Lt};
        (!self.on_host() && self.loops.len() < MAX_LOOPS).then_some(())?;
        let Form::Binary(op, left, right) = syntax::parse(test.text()).ok()?.form else {
            return None;
        };
        let mirrors = [(Lt, Gt), (Le, Ge), (Gt, Lt), (Ge, Le)];
        let (_, mirrored) = mirrors.into_iter().find(|(own, _)| *own == op)?;
        let counter = |side| {
            let place = self.place(side)?;
            let is_number = matches!(self.slots[place.0].value, Operand::Number(_));
            strides.iter().find(|it| it.place == place && is_number)
        };
        let (counter, op, bound) = match counter(&left) {
            Some(counter) => (counter, op, &right),
            None => (counter(&right)?, mirrored, &left),
        };
        Some((counter, op, self.number(bound)))
    }
}

/// How `end` follows from `start`, if that is by adding or subtracting something.
fn stride<'e>(start: &Expr, end: &'e Expr) -> Option<(BinaryOp, &'e Expr)> {
    let Expr::Variable(end) = end else {
        return None;
    };
    match &end.definition {
        _ if end.ty.is_real() || end.ty == Type::Bool => None,
        Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), terms) if terms[0] == *start => {
            Some((*op, &terms[1]))
        }
        Expr::Binary(BinaryOp::Add, terms) if terms[1] == *start => {
            Some((BinaryOp::Add, &terms[0]))
        }
        _ => None,
    }
}

/// Whether `expr` uses one of `variables`, itself or through a variable newer than `serial`.
fn mentions(expr: &Expr, variables: &[Expr], serial: usize) -> bool {
    match expr {
        Expr::Variable(it) if it.serial > serial => mentions(&it.definition, variables, serial),
        Expr::Variable(_) => variables.contains(expr),
        _ => expr
            .operands()
            .iter()
            .any(|it| mentions(it, variables, serial)),
    }
}
