//! What an expression is worth in one thread.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    /// The bits of an `f32`, so that a NaN equals itself. A half or a bfloat16 is widened to one.
    Float(u32),
    Double(u64),
    /// With the enumerator's name.
    Named(i128, String),
    /// With what it points to, such as `&tile[3]`, where that has a name.
    Pointer(u64, Option<String>),
    Fields(Vec<(String, Value)>),
    /// The first elements, and how many there are in all.
    Elements(Vec<Value>, u64),
    /// Local or shared memory that nothing has written yet.
    Unwritten,
    /// Why it has no value, such as `out of bounds`.
    Unreadable(String),
}

impl Value {
    /// For shading. A truth is 0 or 1.
    pub fn number(&self) -> Option<f64> {
        Some(match *self {
            Self::Bool(truth) => truth.into(),
            Self::Integer(number) | Self::Named(number, _) => number as f64,
            Self::Float(bits) => f32::from_bits(bits).into(),
            Self::Double(bits) => f64::from_bits(bits),
            _ => return None,
        })
    }
}

fn real(number: f64, digits: &str, f: &mut fmt::Formatter) -> fmt::Result {
    f.write_str(match number.is_nan() {
        true => "nan",
        false => digits.trim_end_matches(".0"),
    })
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Integer(number) => write!(f, "{number}"),
            &Self::Float(bits) => {
                let number = f32::from_bits(bits);
                real(number.into(), &format!("{number:?}"), f)
            }
            &Self::Double(bits) => {
                let number = f64::from_bits(bits);
                real(number, &format!("{number:?}"), f)
            }
            Self::Named(_, text) | Self::Pointer(_, Some(text)) | Self::Unreadable(text) => {
                f.write_str(text)
            }
            Self::Pointer(0, None) => f.write_str("null"),
            Self::Pointer(address, None) => write!(f, "{address:#x}"),
            Self::Fields(fields) => {
                let each = fields.iter().map(|(name, value)| format!("{name}={value}"));
                write!(f, "{{{}}}", each.collect::<Vec<_>>().join(", "))
            }
            Self::Elements(first, count) => {
                let mut each: Vec<_> = first.iter().map(Self::to_string).collect();
                each.extend((*count > first.len() as u64).then(|| "...".to_owned()));
                write!(f, "[{}]", each.join(", "))
            }
            Self::Unwritten => f.write_str("unwritten"),
        }
    }
}
