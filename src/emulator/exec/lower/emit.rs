//! Makes an op from a function of one lane's values.
//!
//! The typed forms compute all 32 lanes in a loop that vectorises, and so suit what is cheap and
//! cannot fail. `lanewise` calls a function for each active lane, and is compiled only once.

use super::{Decoded, Decoder};
use crate::emulator::exec::code::{Action, vectorised};
use crate::emulator::exec::registers::{
    Mask, Predicate, Reg, Slot, Value, blend, by_lane, lanes_of, mask_where,
};
use crate::emulator::ptx::Type;

pub(super) fn unary_action<A: Value, R: Value>(
    result: Reg<R>,
    a: Reg<A>,
    compute: impl Fn(A) -> R + Send + Sync + 'static,
) -> Action {
    vectorised(
        #[inline(always)]
        move |lanes, _, mask| {
            let a = lanes.registers.row(a);
            let values = by_lane(
                #[inline(always)]
                |lane| compute(A::from_word(a[lane])).to_word(),
            );
            lanes.registers.write(result, mask, values);
            Ok(())
        },
    )
}

impl Decoder<'_, '_, '_> {
    pub fn map1<A: Value, R: Value>(
        &mut self,
        result: Reg<R>,
        a: Reg<A>,
        compute: impl Fn(A) -> R + Send + Sync + 'static,
    ) {
        self.emit(unary_action(result, a, compute));
    }

    pub fn map2<A: Value, B: Value, R: Value>(
        &mut self,
        result: Reg<R>,
        (a, b): (Reg<A>, Reg<B>),
        compute: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) {
        self.emit(vectorised(
            #[inline(always)]
            move |lanes, _, mask| {
                let (a, b) = (lanes.registers.row(a), lanes.registers.row(b));
                let values = by_lane(
                    #[inline(always)]
                    |lane| compute(A::from_word(a[lane]), B::from_word(b[lane])).to_word(),
                );
                lanes.registers.write(result, mask, values);
                Ok(())
            },
        ));
    }

    /// `d = compute(a)`
    pub fn unary<A: Value, R: Value>(
        &mut self,
        compute: impl Fn(A) -> R + Send + Sync + 'static,
    ) -> Decoded {
        self.require(self.operands().len() == 2)?;
        let (a, result) = (self.input(1)?, self.output()?);
        self.map1(result, a, compute);
        Ok(())
    }

    /// `d = compute(a, b)`
    pub fn binary<A: Value, B: Value, R: Value>(
        &mut self,
        compute: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Decoded {
        self.require(self.operands().len() == 3)?;
        let (inputs, result) = ((self.input(1)?, self.input(2)?), self.output()?);
        self.map2(result, inputs, compute);
        Ok(())
    }

    /// `d = compute(a, b, c)`
    pub fn ternary<A: Value, C: Value>(
        &mut self,
        compute: impl Fn(A, A, C) -> C + Send + Sync + 'static,
    ) -> Decoded {
        let inputs = (self.input(1)?, self.input(2)?, self.input(3)?);
        let result = self.output()?;
        self.map3(result, inputs, compute);
        Ok(())
    }

    pub fn map3<A: Value, C: Value>(
        &mut self,
        result: Reg<C>,
        (a, b, c): (Reg<A>, Reg<A>, Reg<C>),
        compute: impl Fn(A, A, C) -> C + Send + Sync + 'static,
    ) {
        self.emit(vectorised(
            #[inline(always)]
            move |lanes, _, mask| {
                let registers = &lanes.registers;
                let (a, b, c) = (registers.row(a), registers.row(b), registers.row(c));
                let values = by_lane(
                    #[inline(always)]
                    |lane| {
                        let (a, b) = (A::from_word(a[lane]), A::from_word(b[lane]));
                        compute(a, b, C::from_word(c[lane])).to_word()
                    },
                );
                lanes.registers.write(result, mask, values);
                Ok(())
            },
        ));
    }

    pub fn compare<A: Value>(
        &mut self,
        result: Predicate,
        [a, b]: [Slot; 2],
        holds: impl Fn(A, A) -> bool + Send + Sync + 'static,
    ) {
        let (a, b) = (Reg::<A>::new(a), Reg::<A>::new(b));
        self.emit(vectorised(
            #[inline(always)]
            move |lanes, _, mask| {
                let (a, b) = (lanes.registers.row(a), lanes.registers.row(b));
                let truth = mask_where(|lane| holds(A::from_word(a[lane]), A::from_word(b[lane])));
                lanes.registers.assign(result, mask, truth);
                Ok(())
            },
        ));
    }

    pub fn select<A: Value>(&mut self, result: Slot, test: Predicate, [chosen, other]: [Slot; 2]) {
        let [result, chosen, other] = [result, chosen, other].map(Reg::<A>::new);
        self.emit(vectorised(
            #[inline(always)]
            move |lanes, _, mask| {
                let registers = &mut lanes.registers;
                let values = blend(
                    registers.test(test),
                    registers.row(chosen),
                    registers.row(other),
                );
                registers.write(result, mask, values);
                Ok(())
            },
        ));
    }

    pub fn map_predicates(
        &mut self,
        result: Predicate,
        [a, b]: [Predicate; 2],
        combine: impl Fn(Mask, Mask) -> Mask + Send + Sync + 'static,
    ) {
        self.emit(Box::new(move |lanes, _, mask| {
            let truth = combine(lanes.registers.test(a), lanes.registers.test(b));
            lanes.registers.assign(result, mask, truth);
            Ok(())
        }));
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
            sources.push((self.adjusted(operand, ty.width())?, ty));
        }
        let result = match output {
            Type::F32 => self.adjusted_output(output.width())?,
            _ => self.destination(self.operand(0)?, output)?,
        };
        let compute = move |values: &[u64; 4]| compute(std::array::from_fn(|index| values[index]));
        self.map_lanes(result, sources, Box::new(compute));
        Ok(())
    }

    pub fn map_lanes(&mut self, result: Slot, sources: Vec<(Slot, Type)>, compute: LaneFunction) {
        self.emit(Box::new(move |lanes, _, mask| {
            let mut values = [0; 4];
            for lane in lanes_of(mask) {
                for (value, &(slot, ty)) in values.iter_mut().zip(&sources) {
                    *value = ty.extend(lanes.registers.get(slot, lane));
                }
                lanes.registers.set(result, lane, compute(&values));
            }
            Ok(())
        }));
    }
}

type LaneFunction = Box<dyn Fn(&[u64; 4]) -> u64 + Send + Sync>;
