//! The names of C's and CUDA's types.

use crate::geometry::expr::Type;

/// Words of a declaration that do not change what the type holds.
const QUALIFIERS: [&str; 8] = [
    "const",
    "constexpr",
    "volatile",
    "static",
    "struct",
    "typename",
    "std",
    "__restrict__",
];

/// The type's own words, joined by single spaces.
pub fn plain(name: &str) -> String {
    let words = name.split([' ', '\n', ':']);
    let own = words.filter(|word| !word.is_empty() && !QUALIFIERS.contains(word));
    own.collect::<Vec<_>>().join(" ")
}

/// For a [`plain`] name.
pub fn arithmetic(name: &str) -> Option<Type> {
    let has = |word| name.split(' ').any(|own| own == word);
    let sign = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    Some(match name {
        _ if name.contains(['*', '<']) => return None,
        "bool" => Type::Bool,
        "float" => Type::Float,
        "double" => Type::Double,
        "int8_t" => Type::Char,
        "uint8_t" | "uchar" => Type::UnsignedChar,
        "int16_t" => Type::Short,
        "uint16_t" | "ushort" => Type::UnsignedShort,
        "int32_t" => Type::Int,
        "uint32_t" | "uint" => Type::Unsigned,
        "int64_t" | "ptrdiff_t" | "ssize_t" | "intptr_t" => Type::Long,
        "uint64_t" | "size_t" | "ulong" | "ulonglong" | "uintptr_t" => Type::UnsignedLong,
        "longlong" => Type::Long,
        _ if has("double") => return None,
        _ if has("char") => sign(Type::Char, Type::UnsignedChar),
        _ if has("short") => sign(Type::Short, Type::UnsignedShort),
        _ if has("long") => sign(Type::Long, Type::UnsignedLong),
        _ if has("int") || has("signed") || has("unsigned") => sign(Type::Int, Type::Unsigned),
        _ => return None,
    })
}

/// `sizeof`, for a [`plain`] name.
pub fn size(name: &str) -> Option<u32> {
    let vector = || {
        let (element, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
        Some(size(element.trim_end_matches(char::is_numeric))? * lanes.parse::<u32>().ok()?)
    };
    match name {
        _ if name.ends_with('*') => Some(8),
        "half" | "__half" | "__nv_bfloat16" | "nv_bfloat16" => Some(2),
        "cuComplex" | "cuFloatComplex" | "cufftComplex" => Some(8),
        "cuDoubleComplex" | "cufftDoubleComplex" => Some(16),
        _ => arithmetic(name).map(Type::bytes).or_else(vector),
    }
}
