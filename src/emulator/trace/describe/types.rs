//! From the name of a type to what its values look like.

use crate::emulator::findings::{source::Declarations, type_size};
use crate::emulator::trace::{ElementType, Scalar};

/// Words of a declaration that say nothing of the values.
const QUALIFIERS: &str = "const volatile static extern struct restrict __restrict __restrict__ \
                          __shared__ __device__ __constant__ __managed__";

/// `float` for `const volatile float`, and `float*` for `float * __restrict__`.
pub fn plain(type_name: &str) -> String {
    let spaced = type_name.replace('*', " * ");
    let is_own = |word: &&str| {
        !QUALIFIERS.split(' ').any(|it| it == *word) && !word.starts_with("__align__")
    };
    let words: Vec<_> = spaced.split_whitespace().filter(is_own).collect();
    words.join(" ").replace(" *", "*")
}

/// A built-in or vector type.
pub fn built_in(type_name: &str) -> Option<ElementType> {
    let name = plain(type_name);
    let bytes = type_size(&name)? as u32;
    let lanes = (name.chars().last()?.to_digit(5)).filter(|&lanes| lanes > 0);
    let size = (bytes / lanes.unwrap_or(1)) as u8;
    let scalar = match name.trim_start_matches("std::") {
        _ if name.ends_with('*') => Scalar::Bits(8),
        _ if name.contains("bfloat") => Scalar::BFloat,
        _ if ["float", "double", "half"]
            .iter()
            .any(|it| name.contains(it)) =>
        {
            Scalar::Float(size)
        }
        it if it.starts_with('u') || it == "bool" || it == "size_t" => Scalar::Unsigned(size),
        _ => Scalar::Signed(size),
    };
    Some(ElementType {
        name,
        bytes,
        scalar,
    })
}

/// That, or a structure of the source's whose fields are all built in.
pub fn known(type_name: &str, source: Option<&Declarations>) -> Option<ElementType> {
    built_in(type_name).or_else(|| {
        let name = plain(type_name);
        let (mut bytes, mut align, mut common) = (0u32, 1, None);
        for field in source?.fields(&name)? {
            let element = built_in(&field.element)?;
            // A vector of two or four is aligned to its size.
            let own = 1 << element.bytes.trailing_zeros().min(4);
            let mut counts = field.extents.iter().map(|extent| source?.constant(extent));
            let size = counts.try_fold(element.bytes, |size, it| size.checked_mul(it?))?;
            bytes = bytes.next_multiple_of(own).checked_add(size)?;
            align = align.max(own);
            let is_alike = common.is_none_or(|it| it == element.scalar);
            common = Some(if is_alike {
                element.scalar
            } else {
                Scalar::Bits(align.min(4) as u8)
            });
        }
        let bytes = Some(bytes.next_multiple_of(align)).filter(|&it| it > 0)?;
        Some(ElementType {
            name,
            bytes,
            scalar: common?,
        })
    })
}

/// Memory of a type whose size is not known, cut into pieces of one scalar each.
pub fn parts(type_name: Option<&str>, scalar: Scalar) -> ElementType {
    let bytes = scalar.bytes() as u32;
    let name = match type_name.map(plain).filter(|it| it != "void") {
        Some(whole) => format!("{bytes}-byte part of {whole}"),
        None => format!("{bytes}-byte word"),
    };
    ElementType {
        name,
        bytes,
        scalar,
    }
}
