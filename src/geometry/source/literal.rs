//! C's number literals, with the types that their forms give them.

use crate::geometry::expr::{Type, Value};

pub fn number(text: &str) -> Option<Value> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    if !text.starts_with("0x") && text.contains(['.', 'e']) {
        let ty = if text.ends_with('f') {
            Type::Float
        } else {
            Type::Double
        };
        let number = text.trim_end_matches(['f', 'l']).parse().ok()?;
        return Some(Value::real(ty, number));
    }
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let number = u64::from_str_radix(digits, radix).ok()?.into();
    let (unsigned, long) = (suffix.contains('u'), suffix.contains('l'));
    let candidates = [
        (Type::Int, !unsigned && !long),
        (Type::Unsigned, !long && (unsigned || radix != 10)),
        (Type::Long, !unsigned),
        (Type::UnsignedLong, true),
    ];
    let fits = |(ty, allowed): &(Type, bool)| *allowed && ty.holds(number);
    let (ty, _) = candidates.into_iter().find(fits)?;
    Some(Value::new(ty, number))
}

/// The limits from `<climits>` and the like that index arithmetic uses.
pub fn named(name: &str) -> Option<Value> {
    Some(match name {
        "true" => true.into(),
        "false" => false.into(),
        "warpSize" => Value::new(Type::Int, 32),
        "INT_MAX" => Value::new(Type::Int, i32::MAX.into()),
        "INT_MIN" => Value::new(Type::Int, i32::MIN.into()),
        "UINT_MAX" => Value::new(Type::Unsigned, u32::MAX.into()),
        _ => return None,
    })
}
