//! The types of a kernel's parameters, as far as a launch needs them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::arrays::Element;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Number(Element),
    Pointer(Box<Type>),
    Array(Box<Type>, u64),
    /// With its size. It may have more fields than are known.
    Record(u64, Vec<Field>),
    /// Only its size is known.
    Opaque(u64),
    /// What a `void*` points to.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub of: Type,
}

/// One number or pointer within a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Such as `.position.x`.
    pub path: String,
    pub offset: usize,
    pub element: Element,
    /// False for a pointer, and for a byte of no known field.
    pub is_number: bool,
}

impl Type {
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Number(element) => element.bytes() as u64,
            Self::Pointer(_) => 8,
            Self::Array(of, count) => of.bytes().saturating_mul(*count),
            Self::Record(bytes, _) | Self::Opaque(bytes) => *bytes,
            Self::Unknown => 1,
        }
    }

    /// A built-in or vector type, or a pointer, from its name in C++.
    pub fn named(name: &str) -> Option<Self> {
        let spaced = name.replace('*', " * ").replace("[]", " * ");
        let is_own = |word: &&str| {
            !["const", "volatile", "restrict", "__restrict", "struct"].contains(word)
                && !word.ends_with("__")
        };
        let words = Vec::from_iter(spaced.split_whitespace().filter(is_own));
        if let [pointee @ .., "*"] = &words[..] {
            let pointee = Self::named(&pointee.join(" ")).unwrap_or(Self::Unknown);
            return Some(Self::Pointer(pointee.into()));
        }
        let name = words.join(" ");
        let name = name.trim_start_matches("std::");
        element_named(name).map(Self::Number).or_else(|| {
            let (part, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
            let element = element_named(part)?;
            let lanes = ["x", "y", "z", "w"].get(..lanes.parse().ok()?)?;
            let size = element.bytes() as u64;
            let fields = (0..).zip(lanes).map(|(index, name)| Field {
                name: (*name).into(),
                offset: index * size,
                of: Self::Number(element),
            });
            Some(Self::Record(lanes.len() as u64 * size, fields.collect()))
        })
    }

    /// What it is an array of, through all its dimensions, and their extents.
    pub fn innermost(&self) -> (&Self, Vec<u64>) {
        let (mut of, mut extents) = (self, Vec::new());
        while let Self::Array(inner, count) = of {
            extents.push(*count);
            of = inner;
        }
        (of, extents)
    }

    /// In order, and covering all of it but its padding.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut known = Vec::new();
        self.add_leaves("", 0, &mut known);
        known.sort_by_key(|leaf| leaf.offset);
        let widest = known.iter().map(|it| it.element.bytes()).max().unwrap_or(1);
        let (mut leaves, mut end) = (Vec::new(), 0);
        let unknown = |gap: std::ops::Range<usize>, alignment: usize| {
            let is_padding = gap.len() < alignment;
            gap.filter(move |_| !is_padding).map(|offset| Leaf {
                path: match self.bytes() {
                    1 => String::new(),
                    _ => format!(" (byte {offset})"),
                },
                offset,
                element: Element::U8,
                is_number: false,
            })
        };
        // Of a union's members, the first stands for all.
        for leaf in known {
            if leaf.offset >= end {
                leaves.extend(unknown(end..leaf.offset, leaf.element.bytes()));
                end = leaf.offset + leaf.element.bytes();
                leaves.push(leaf);
            }
        }
        leaves.extend(unknown(end..self.bytes() as usize, widest));
        leaves
    }

    fn add_leaves(&self, path: &str, offset: u64, leaves: &mut Vec<Leaf>) {
        let leaf = |element, is_number| Leaf {
            path: path.into(),
            offset: offset as usize,
            element,
            is_number,
        };
        match self {
            Self::Number(element) => leaves.push(leaf(*element, true)),
            Self::Pointer(_) => leaves.push(leaf(Element::U64, false)),
            Self::Array(of, count) => (0..*count).for_each(|index| {
                let at = offset + index * of.bytes();
                of.add_leaves(&format!("{path}[{index}]"), at, leaves)
            }),
            Self::Record(_, fields) => fields.iter().for_each(|field| {
                let path = format!("{path}.{}", field.name);
                field.of.add_leaves(&path, offset + field.offset, leaves)
            }),
            Self::Opaque(_) | Self::Unknown => {}
        }
    }

    /// The one type of number that fills it, as `float` fills `float4`.
    pub fn element(&self) -> Option<Element> {
        let leaves = self.leaves();
        let element = leaves.first()?.element;
        let is_full = (leaves.len() * element.bytes()) as u64 == self.bytes();
        let is_alike = |leaf: &Leaf| leaf.is_number && leaf.element == element;
        (is_full && leaves.iter().all(is_alike)).then_some(element)
    }
}

fn element_named(name: &str) -> Option<Element> {
    const INTEGER: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];
    let has = |word| name.split(' ').any(|own| own == word);
    Some(match name {
        "bool" => Element::Bool,
        "float" => Element::F32,
        "double" => Element::F64,
        "half" | "__half" | "c10::Half" | "at::Half" => Element::F16,
        "nv_bfloat16" | "__nv_bfloat16" | "c10::BFloat16" | "at::BFloat16" => Element::Bf16,
        "uchar" => Element::U8,
        "ushort" => Element::U16,
        "uint" => Element::U32,
        "ulong" | "ulonglong" | "size_t" | "uintptr_t" => Element::U64,
        "longlong" | "ptrdiff_t" | "ssize_t" | "intptr_t" => Element::I64,
        _ if name.split(' ').all(|word| INTEGER.contains(&word)) => {
            let sizes = [("char", 1), ("short", 2), ("long", 8)];
            let bytes = sizes.into_iter().find(|it| has(it.0)).map_or(4, |it| it.1);
            Element::integer(bytes, !has("unsigned"))?
        }
        _ => name
            .strip_suffix("_t")
            .filter(|it| it.contains("int"))?
            .parse()
            .ok()?,
    })
}

/// As C++ would have it, where that is known.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(Element::Bool) => f.write_str("bool"),
            Self::Number(Element::I32) => f.write_str("int"),
            Self::Number(Element::F16) => f.write_str("half"),
            Self::Number(Element::Bf16) => f.write_str("nv_bfloat16"),
            Self::Number(Element::F32) => f.write_str("float"),
            Self::Number(Element::F64) => f.write_str("double"),
            Self::Number(integer) => write!(f, "{integer}_t"),
            Self::Pointer(to) => write!(f, "{to}*"),
            Self::Array(of, count) => write!(f, "{of}[{count}]"),
            Self::Record(bytes, _) => write!(f, "structure of {bytes} bytes"),
            Self::Opaque(bytes) => write!(f, "value of {bytes} bytes"),
            Self::Unknown => f.write_str("void"),
        }
    }
}
