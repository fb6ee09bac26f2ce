//! Makes an instruction from a function of one thread's values.
//!
//! The typed forms compute every lane in a loop that vectorises, and so suit what is cheap and
//! cannot fail. `lanewise` calls a function for each active lane.

use super::{Decoded, Decoder};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Function, Law, Nans, Operation, Predicate, Register, Value};
use crate::emulator::ptx::Type;
use crate::emulator::simd::Mask;

/// What a function must be to be compiled into loops.
pub trait Pure: Copy + Send + Sync + 'static {}
impl<F: Copy + Send + Sync + 'static> Pure for F {}

impl Decoder<'_, '_, '_> {
    pub fn compute(&mut self, function: Function, result: Register, inputs: &[Register]) {
        self.emit(Operation::Compute(function), &[result], inputs);
    }

    /// States what is known of the function that was just emitted.
    pub fn obeys(&mut self, law: Law) {
        if let Some(Operation::Compute(function)) = self.latest() {
            function.law = law;
        }
    }

    /// States what the function that was just emitted makes of NaNs.
    pub fn treats(&mut self, nans: Nans) {
        if let Some(Operation::Compute(function)) = self.latest() {
            function.nans = nans;
        }
    }

    /// A step that only adapts an operand.
    pub(super) fn adapter<A: Value, R: Value>(
        &self,
        (name, law): (&'static str, Law),
        compute: impl Fn(A) -> R + Pure,
    ) -> Operation {
        let compute = move |a, (), (), ()| compute(a);
        Operation::Compute(Function {
            law,
            name: Some(name),
            ..Function::vectorised(self.vectors(), 1, compute)
        })
    }

    pub fn map1<A: Value, R: Value>(
        &mut self,
        result: Reg<R>,
        a: Reg<A>,
        compute: impl Fn(A) -> R + Pure,
    ) {
        let function = Function::vectorised(
            self.vectors(),
            1,
            #[inline(always)]
            move |a, (), (), ()| compute(a),
        );
        self.compute(function, result.register(), &[a.register()]);
    }

    pub fn map2<A: Value, B: Value, R: Value>(
        &mut self,
        result: Reg<R>,
        (a, b): (Reg<A>, Reg<B>),
        compute: impl Fn(A, B) -> R + Pure,
    ) {
        let function = Function::vectorised(
            self.vectors(),
            2,
            #[inline(always)]
            move |a, b, (), ()| compute(a, b),
        );
        self.compute(function, result.register(), &[a.register(), b.register()]);
    }

    pub fn map3<A: Value, C: Value>(
        &mut self,
        result: Reg<C>,
        (a, b, c): (Reg<A>, Reg<A>, Reg<C>),
        compute: impl Fn(A, A, C) -> C + Pure,
    ) {
        let function = Function::vectorised(
            self.vectors(),
            3,
            #[inline(always)]
            move |a, b, c, ()| compute(a, b, c),
        );
        let inputs = [a.register(), b.register(), c.register()];
        self.compute(function, result.register(), &inputs);
    }

    /// `d = compute(a)`
    pub fn unary<A: Value, R: Value>(&mut self, compute: impl Fn(A) -> R + Pure) -> Decoded {
        self.require(self.operands().len() == 2)?;
        let (a, result) = (self.input(1)?, self.output()?);
        self.map1(result, a, compute);
        Ok(())
    }

    /// `d = compute(a, b)`
    pub fn binary<A: Value, B: Value, R: Value>(
        &mut self,
        compute: impl Fn(A, B) -> R + Pure,
    ) -> Decoded {
        self.require(self.operands().len() == 3)?;
        let (inputs, result) = ((self.input(1)?, self.input(2)?), self.output()?);
        self.map2(result, inputs, compute);
        Ok(())
    }

    /// `d = compute(a, b, c)`
    pub fn ternary<A: Value, C: Value>(
        &mut self,
        compute: impl Fn(A, A, C) -> C + Pure,
    ) -> Decoded {
        let inputs = (self.input(1)?, self.input(2)?, self.input(3)?);
        let result = self.output()?;
        self.map3(result, inputs, compute);
        Ok(())
    }

    /// `d = compute(a, b, c, e)`
    pub fn quaternary<A: Value, C: Value>(
        &mut self,
        compute: impl Fn(A, A, C, C) -> A + Pure,
    ) -> Decoded {
        let [a, b] = [self.input::<A>(1)?, self.input(2)?].map(Reg::register);
        let [c, e] = [self.input::<C>(3)?, self.input(4)?].map(Reg::register);
        let (function, result) = (
            Function::vectorised(self.vectors(), 4, compute),
            self.output::<A>()?,
        );
        self.compute(function, result.register(), &[a, b, c, e]);
        Ok(())
    }

    pub fn compare<A: Value>(
        &mut self,
        result: Predicate,
        [a, b]: [Register; 2],
        holds: impl Fn(A, A) -> bool + Pure,
    ) {
        let (inputs, truth) = ((Reg::new(a), Reg::new(b)), Reg::new(result.register));
        match result.is_negated {
            false => self.map2(truth, inputs, holds),
            true => self.map2(truth, inputs, move |a, b| !holds(a, b)),
        }
    }

    pub fn select(&mut self, result: Register, test: Predicate, [a, b]: [Register; 2]) {
        let [a, b] = if test.is_negated { [b, a] } else { [a, b] };
        let function = Function::select(self.vectors(), result.width);
        self.compute(function, result, &[test.register, a, b]);
    }

    pub fn map_predicates(
        &mut self,
        result: Predicate,
        [a, b]: [Predicate; 2],
        combine: impl Fn(Mask, Mask) -> Mask + Pure,
    ) {
        let flips = [result, a, b].map(Predicate::flip);
        let flipped = move |a, b, _| flips[0] ^ combine(a ^ flips[1], b ^ flips[2]);
        let function = match flips {
            [0, 0, 0] => Function::logical(self.vectors(), 2, move |a, b, _| combine(a, b)),
            _ => Function::logical(self.vectors(), 2, flipped),
        };
        self.compute(function, result.register, &[a.register, b.register]);
    }

    pub fn copy_predicate(&mut self, result: Predicate, source: Predicate) {
        match result.is_negated == source.is_negated {
            true => self.emit(Operation::Copy, &[result.register], &[source.register]),
            false => self.map_predicates(result, [source; 2], |a, _| a),
        }
    }

    /// `d = compute(inputs)`, each input extended to 64 bits from its type.
    pub fn lanewise<const N: usize>(
        &mut self,
        output: Type,
        inputs: [Type; N],
        compute: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Decoded {
        self.require(self.operands().len() > N)?;
        let mut sources = Vec::new();
        for (operand, ty) in self.operands()[1..].iter().zip(inputs) {
            sources.push(self.adjusted(operand, ty.width())?);
        }
        let result = match output {
            Type::F32 => self.adjusted_output(output.width())?,
            _ => self.destination(self.operand(0)?, output)?,
        };
        let compute = move |values: [u64; 4]| compute(std::array::from_fn(|index| values[index]));
        let function = Function::lanewise(self.vectors(), (result.width, &inputs), compute);
        self.compute(function, result, &sources);
        Ok(())
    }
}
