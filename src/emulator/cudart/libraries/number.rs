//! The types of a library's elements, each read and written as a complex double.

use super::unsupported;
use crate::arrays::{Element, Number};
use crate::emulator::trace::{ElementType, Scalar};

pub type Complex = rustfft::num_complex::Complex64;

/// The letters that give a function's types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    H,
    S,
    D,
    C,
    Z,
    /// Complex vectors, with a real result or a real factor.
    Sc,
    Dz,
    Cs,
    Zd,
    /// An index into a vector.
    Is,
    Id,
    Ic,
    Iz,
}

impl Prefix {
    pub fn elements(self) -> DataType {
        match self {
            Self::H => DataType::real(Element::F16),
            Self::S | Self::Is => DataType::real(Element::F32),
            Self::D | Self::Id => DataType::real(Element::F64),
            Self::C | Self::Sc | Self::Cs | Self::Ic => DataType::complex(Element::F32),
            Self::Z | Self::Dz | Self::Zd | Self::Iz => DataType::complex(Element::F64),
        }
    }

    pub fn factors(self) -> DataType {
        match self {
            Self::Cs | Self::Zd => self.elements().real_part(),
            _ => self.elements(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DataType {
    pub part: Element,
    pub is_complex: bool,
}

/// `cudaDataType`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct TypeCode(pub u32);

impl TypeCode {
    pub fn decode(self) -> DataType {
        match self.0 {
            0 => DataType::real(Element::F32),
            1 => DataType::real(Element::F64),
            2 => DataType::real(Element::F16),
            3 => DataType::real(Element::I8),
            4 => DataType::complex(Element::F32),
            5 => DataType::complex(Element::F64),
            10 => DataType::INT,
            14 => DataType::real(Element::Bf16),
            other => unsupported(&format!("the cudaDataType {other}")),
        }
    }
}

impl DataType {
    pub const INT: Self = Self::real(Element::I32);

    pub const fn real(part: Element) -> Self {
        let is_complex = false;
        Self { part, is_complex }
    }

    pub const fn complex(part: Element) -> Self {
        let is_complex = true;
        Self { part, is_complex }
    }

    /// As a trace has it.
    pub fn element(self) -> ElementType {
        let size = self.part.bytes() as u8;
        let (name, scalar) = match (self.part, self.is_complex) {
            (Element::F32, true) => ("cuComplex", Scalar::Float(size)),
            (_, true) => ("cuDoubleComplex", Scalar::Float(size)),
            (Element::F16, _) => ("half", Scalar::Float(size)),
            (Element::F32, _) => ("float", Scalar::Float(size)),
            (Element::F64, _) => ("double", Scalar::Float(size)),
            (Element::Bf16, _) => ("bfloat16", Scalar::BFloat),
            (Element::U32, _) => ("unsigned", Scalar::Unsigned(size)),
            (Element::I8, _) => ("int8_t", Scalar::Signed(size)),
            (Element::I64, _) => ("int64_t", Scalar::Signed(size)),
            _ => ("int", Scalar::Signed(size)),
        };
        ElementType {
            name: name.into(),
            bytes: self.bytes() as u32,
            scalar,
        }
    }

    pub fn show(self, value: Complex) -> String {
        let mut bytes = vec![0; self.bytes()];
        // SAFETY: these are an element's bytes.
        unsafe { self.write(bytes.as_mut_ptr(), value) };
        self.element().scalar.show(&bytes)
    }

    pub fn real_part(self) -> Self {
        Self::real(self.part)
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.part.bytes() << u8::from(self.is_complex)
    }

    /// # Safety
    /// An element's bytes must be readable there.
    #[inline]
    pub unsafe fn read(self, from: *const u8) -> Complex {
        // SAFETY: the caller's promise.
        let part = |index: usize| unsafe {
            match self.part {
                Element::F32 => from.cast::<f32>().add(index).read_unaligned().into(),
                Element::F64 => from.cast::<f64>().add(index).read_unaligned(),
                rare => rare
                    .get(std::slice::from_raw_parts(from, rare.bytes()))
                    .real(),
            }
        };
        Complex::new(part(0), if self.is_complex { part(1) } else { 0.0 })
    }

    /// # Safety
    /// An element's bytes must be writable there.
    #[inline]
    pub unsafe fn write(self, to: *mut u8, value: Complex) {
        // SAFETY: the caller's promise.
        let part = |index: usize, value: f64| unsafe {
            match self.part {
                Element::F32 => to.cast::<f32>().add(index).write_unaligned(value as f32),
                Element::F64 => to.cast::<f64>().add(index).write_unaligned(value),
                rare => rare.put(
                    Number::Real(value),
                    std::slice::from_raw_parts_mut(to, rare.bytes()),
                ),
            }
        };
        part(0, value.re);
        if self.is_complex {
            part(1, value.im);
        }
    }
}
