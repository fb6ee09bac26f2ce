//! Comparisons and selections.

use std::num::FpCategory;

use super::bits::combine_predicates;
use super::{with_float, with_integer, with_word};
use crate::emulator::ir::float::Format;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Law, Nans, Predicate, Register, Sign};
use crate::emulator::ptx::{Operand, Type, Width};

/// Every comparison is one of these, perhaps with its inputs swapped or its result negated.
#[derive(Clone, Copy)]
enum Relation {
    Equal,
    Less,
    AtMost,
    Apart,
    Unordered,
}

#[derive(Clone, Copy)]
struct Comparison {
    relation: Relation,
    swaps: bool,
    negates: bool,
}

impl std::str::FromStr for Comparison {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let (relation, swaps, negates) = match name {
            "eq" => (Relation::Equal, false, false),
            "ne" => (Relation::Apart, false, false),
            "lt" | "lo" => (Relation::Less, false, false),
            "le" | "ls" => (Relation::AtMost, false, false),
            "gt" | "hi" => (Relation::Less, true, false),
            "ge" | "hs" => (Relation::AtMost, true, false),
            "equ" => (Relation::Apart, false, true),
            "neu" => (Relation::Equal, false, true),
            "ltu" => (Relation::AtMost, true, true),
            "leu" => (Relation::Less, true, true),
            "gtu" => (Relation::AtMost, false, true),
            "geu" => (Relation::Less, false, true),
            "nan" => (Relation::Unordered, false, false),
            "num" => (Relation::Unordered, false, true),
            _ => return Err(()),
        };
        Ok(Self {
            relation,
            swaps,
            negates,
        })
    }
}

impl Comparison {
    fn emit(self, d: &mut Decoder, ty: Type, result: Predicate, [a, b]: [Register; 2]) {
        let [a, b] = if self.swaps { [b, a] } else { [a, b] };
        let result = result.negated_if(self.negates);
        if !ty.is_integer() {
            with_float!(ty, T => match self.relation {
                Relation::Equal => d.compare(result, [a, b], |a: T, b| a == b),
                Relation::Less => d.compare(result, [a, b], |a: T, b| a < b),
                Relation::AtMost => d.compare(result, [a, b], |a: T, b| a <= b),
                Relation::Apart => d.compare(result, [a, b], |a: T, b| (a < b) | (b < a)),
                Relation::Unordered => d.compare(result, [a, b], |a: T, b| a.is_nan() | b.is_nan()),
            });
            return d.treats(Nans::Alike);
        }
        let negates = matches!(self.relation, Relation::AtMost | Relation::Apart);
        let (result, inputs) = (
            result.negated_if(negates),
            if negates { [b, a] } else { [a, b] },
        );
        match self.relation {
            Relation::Less | Relation::AtMost => {
                with_integer!(ty, T => d.compare(result, inputs, |a: T, b| a < b));
                d.obeys(Law::Order(Sign::of(ty)));
            }
            _ => {
                with_word!(ty, T => d.compare(result, inputs, |a: T, b| a == b));
                d.obeys(Law::Equality);
            }
        }
    }
}

/// The outcome of comparing an instruction's two inputs: for each half, if they are packed.
fn compare(d: &mut Decoder, ty: Type, into: Option<Predicate>) -> Decoded<Vec<Predicate>> {
    let comparison: Comparison = d.required()?;
    let flushes = d.flag("ftz");
    d.flush_inputs = flushes && ty == Type::F32;
    d.extend_inputs = ty.is_integer().then_some(ty);
    let inputs = [
        d.adjusted(d.operand(1)?, ty.width())?,
        d.adjusted(d.operand(2)?, ty.width())?,
    ];
    let half = Format::of(ty).filter(|format| matches!(*format, Format::HALF | Format::BFLOAT));
    let count = if half.is_some() { ty.bits() / 16 } else { 1 };
    let outcomes = (0..count).map(|part| {
        let inputs = inputs.map(|input| match half {
            Some(format) => {
                let single = d.temporary::<f32>();
                d.map1(single, Reg::new(input), move |bits: u32| {
                    let bits = u64::from(bits >> (16 * part) & 0xffff);
                    format.widen(if flushes { format.flush(bits) } else { bits }) as f32
                });
                single.register()
            }
            None => input,
        });
        let result = into.unwrap_or_else(|| Predicate::new(d.scratch(Width::Predicate)));
        comparison.emit(d, ty, result, inputs);
        result
    });
    Ok(outcomes.collect())
}

/// Combines each outcome with the instruction's third input, if it has one, into a new predicate.
fn combine(d: &mut Decoder, outcomes: Vec<Predicate>) -> Decoded<Vec<Predicate>> {
    let Some(operation) = d.one_of(&["and", "or", "xor"]) else {
        return Ok(outcomes);
    };
    let other = d.predicate(3)?;
    let combined = outcomes.into_iter().map(|outcome| {
        let result = Predicate::new(d.scratch(Width::Predicate));
        combine_predicates(d, operation, result, [outcome, other]);
        result
    });
    Ok(combined.collect())
}

pub fn set_predicate(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let results = match d.operand(0)? {
        Operand::List(both) => &both[..],
        result if d.operands().len() == 3 => {
            let result = d.predicate_destination(result)?;
            return compare(d, ty, Some(result)).map(drop);
        }
        result => std::slice::from_ref(result),
    };
    let mut outcomes = compare(d, ty, None)?;
    // The second result is the upper half's outcome, or else the opposite of the first.
    outcomes.push(outcomes[0].negated());
    outcomes.truncate(results.len());
    for (result, outcome) in results.iter().zip(combine(d, outcomes)?) {
        let result = d.predicate_destination(result)?;
        d.copy_predicate(result, outcome);
    }
    Ok(())
}

pub fn set(d: &mut Decoder) -> Decoded {
    let (output, ty): (Type, Type) = (d.required()?, d.required()?);
    let outcomes = compare(d, ty, None)?;
    let outcomes = combine(d, outcomes)?;
    let all_ones = if outcomes.len() == 2 {
        0xffff
    } else {
        u32::MAX
    };
    let truth = Format::of(output).map_or(all_ones, |format| format.one() as u32);
    let mut halves = [d.constant(0u32); 2];
    for (index, outcome) in outcomes.into_iter().enumerate() {
        let choices = [
            d.constant(truth << (16 * index)).register(),
            d.constant(0u32).register(),
        ];
        halves[index] = d.temporary();
        d.select(halves[index].register(), outcome, choices);
    }
    let result = d.output()?;
    d.map2(result, halves.into(), |low: u32, high: u32| low | high);
    Ok(())
}

pub fn select(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let choices = [
        d.source(d.operand(1)?, ty.width())?,
        d.source(d.operand(2)?, ty.width())?,
    ];
    let test = if d.opcode() == "selp" {
        d.predicate(3)?
    } else {
        let (test_type, test) = (d.required()?, Predicate::new(d.scratch(Width::Predicate)));
        d.flush_inputs = d.flag("ftz");
        let inputs = [d.constant(0u32).register(), d.input::<u32>(3)?.register()];
        let at_most = Comparison {
            relation: Relation::AtMost,
            swaps: false,
            negates: false,
        };
        at_most.emit(d, test_type, test, inputs);
        test
    };
    d.require(ty != Type::Pred)?;
    let result = d.destination(d.operand(0)?, ty)?;
    d.select(result, test, choices);
    Ok(())
}

pub fn classify(d: &mut Decoder) -> Decoded {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let ty: Type = d.required()?;
    let classes = [
        "finite",
        "infinite",
        "number",
        "notanumber",
        "normal",
        "subnormal",
    ];
    let wanted: &[FpCategory] = match d.one_of(&classes).ok_or(Unsupported::Instruction)? {
        "finite" => &[Zero, Subnormal, Normal],
        "infinite" => &[Infinite],
        "number" => &[Zero, Subnormal, Normal, Infinite],
        "notanumber" => &[Nan],
        "normal" => &[Zero, Normal],
        _ => &[Subnormal],
    };
    d.lanewise(Type::Pred, [ty], move |[bits]| {
        wanted
            .contains(&with_float!(ty, T => T::from_bits(bits as _).classify()))
            .into()
    })
}
