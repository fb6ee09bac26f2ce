//! The types of a kernel's variables.

use crate::geometry::expr::Type as Number;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Number(Number),
    Half,
    BFloat,
    /// `__int128`, which can be shown but not computed with.
    Wide {
        is_signed: bool,
    },
    Pointer(Box<Type>),
    Reference(Box<Type>),
    /// With no count, if its declaration gives none.
    Array(Box<Type>, u64),
    /// Indexes into [`Types`].
    Record(usize),
    Enumeration(usize),
}

#[derive(Default)]
pub struct Types {
    pub records: Vec<Record>,
    pub enumerations: Vec<Enumeration>,
}

#[derive(Clone, Default)]
pub struct Record {
    pub name: String,
    pub bytes: u64,
    /// With those of its bases and of its unnamed unions.
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<Bits>,
}

/// A bit field's part of its member's bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bits {
    pub shift: u32,
    pub count: u32,
}

pub struct Enumeration {
    pub name: String,
    pub number: Number,
    pub values: Vec<(String, i128)>,
}

/// What a pointer is, as a number.
pub const ADDRESS: Number = Number::UnsignedLong;

impl Type {
    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }
}

impl Types {
    pub fn bytes(&self, ty: &Type) -> u64 {
        match ty {
            Type::Void => 1,
            Type::Number(number) => number.bytes().into(),
            Type::Half | Type::BFloat => 2,
            Type::Wide { .. } => 16,
            Type::Pointer(_) | Type::Reference(_) => 8,
            Type::Array(element, count) => self.bytes(element).saturating_mul(*count),
            &Type::Record(index) => self.records[index].bytes,
            &Type::Enumeration(index) => self.enumerations[index].number.bytes().into(),
        }
    }

    /// The type that it computes as.
    pub fn number(&self, ty: &Type) -> Option<Number> {
        match *ty {
            Type::Number(number) => Some(number),
            Type::Half | Type::BFloat => Some(Number::Float),
            Type::Pointer(_) | Type::Reference(_) => Some(ADDRESS),
            Type::Enumeration(index) => Some(self.enumerations[index].number),
            _ => None,
        }
    }

    pub fn name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Number(number) => number.to_string(),
            Type::Half => "half".into(),
            Type::BFloat => "bfloat16".into(),
            Type::Wide { is_signed: true } => "__int128".into(),
            Type::Wide { is_signed: false } => "unsigned __int128".into(),
            Type::Pointer(target) => self.name(target) + "*",
            Type::Reference(target) => self.name(target) + "&",
            Type::Array(element, count) => {
                let mut name = self.name(element);
                let at = name.find('[').unwrap_or(name.len());
                name.insert_str(at, &format!("[{count}]"));
                name
            }
            &Type::Record(index) => self.records[index].name.clone(),
            &Type::Enumeration(index) => self.enumerations[index].name.clone(),
        }
    }
}
