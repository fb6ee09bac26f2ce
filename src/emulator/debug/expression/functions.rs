//! The functions that an expression may call.

use crate::geometry::expr::{Type as Number, Value as Scalar};

/// Its arguments have been converted to one type.
pub type Compute = fn(&[Scalar]) -> Scalar;

pub struct Function {
    pub arity: usize,
    pub argument: Number,
    pub result: Number,
    pub compute: Compute,
}

pub const EXAMPLES: &str = "isnan, isinf, isfinite, abs, min, max, sqrt, exp, log, pow and __popc";

macro_rules! real {
    (|$a:ident| $body:expr) => {
        (1, |it| {
            let $a = it[0].as_real();
            Scalar::real(it[0].ty(), $body)
        })
    };
    (|$a:ident, $b:ident| $body:expr) => {
        (2, |it| {
            let ($a, $b) = (it[0].as_real(), it[1].as_real());
            Scalar::real(it[0].ty(), $body)
        })
    };
}

fn of_reals(name: &str) -> Option<(usize, Compute)> {
    Some(match name {
        "abs" | "fabs" => real!(|a| a.abs()),
        "sqrt" => real!(|a| a.sqrt()),
        "rsqrt" => real!(|a| a.sqrt().recip()),
        "exp" => real!(|a| a.exp()),
        "exp2" => real!(|a| a.exp2()),
        "log" => real!(|a| a.ln()),
        "log2" => real!(|a| a.log2()),
        "log10" => real!(|a| a.log10()),
        "sin" => real!(|a| a.sin()),
        "cos" => real!(|a| a.cos()),
        "tan" => real!(|a| a.tan()),
        "tanh" => real!(|a| a.tanh()),
        "floor" => real!(|a| a.floor()),
        "ceil" => real!(|a| a.ceil()),
        "round" => real!(|a| a.round()),
        "trunc" => real!(|a| a.trunc()),
        "pow" => real!(|a, b| a.powf(b)),
        "fmod" => real!(|a, b| a % b),
        "atan2" => real!(|a, b| a.atan2(b)),
        "min" | "fmin" => real!(|a, b| a.min(b)),
        "max" | "fmax" => real!(|a, b| a.max(b)),
        _ => return None,
    })
}

/// `common` is the type that its arguments have in common.
pub fn find(name: &str, common: Number) -> Option<Function> {
    let function = |argument, result, (arity, compute): (usize, Compute)| {
        Some(Function {
            arity,
            argument,
            result,
            compute,
        })
    };
    let test = |compute| function(Number::Double, Number::Bool, (1, compute));
    let whole = |arity, compute| function(common, common, (arity, compute));
    let bits = |argument, result, compute| function(argument, result, (1, compute));
    match name.trim_start_matches("__") {
        "isnan" | "isnanf" | "hisnan" => test(|it| it[0].as_real().is_nan().into()),
        "isinf" | "isinff" | "hisinf" => test(|it| it[0].as_real().is_infinite().into()),
        "isfinite" => test(|it| it[0].as_real().is_finite().into()),
        "signbit" => test(|it| it[0].as_real().is_sign_negative().into()),
        "half2float" | "bfloat162float" => bits(Number::Float, Number::Float, |it| it[0]),
        "popc" => bits(Number::Unsigned, Number::Int, |it| {
            Scalar::new(Number::Int, it[0].integer().count_ones().into())
        }),
        "float_as_int" => bits(Number::Float, Number::Int, |it| {
            Scalar::new(Number::Int, (it[0].as_real() as f32).to_bits().into())
        }),
        "int_as_float" | "uint_as_float" => bits(Number::Unsigned, Number::Float, |it| {
            Scalar::real(Number::Float, f32::from_bits(it[0].integer() as u32).into())
        }),
        "abs" if !common.is_real() => whole(1, |it| Scalar::new(it[0].ty(), it[0].integer().abs())),
        "min" if !common.is_real() => {
            whole(2, |it| it[usize::from(it[1].integer() < it[0].integer())])
        }
        "max" if !common.is_real() => {
            whole(2, |it| it[usize::from(it[1].integer() > it[0].integer())])
        }
        name => match name.strip_suffix('f').and_then(of_reals) {
            Some(single) => function(Number::Float, Number::Float, single),
            None if common.is_real() => function(common, common, of_reals(name)?),
            None => function(Number::Double, Number::Double, of_reals(name)?),
        },
    }
}
