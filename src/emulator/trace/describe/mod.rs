//! What is known of a kernel before it runs, such as the names and types of its parameters and arrays.

mod statements;
mod types;
mod unrolling;

pub use unrolling::Unrolling;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::emulator::estimate::MachineCode;
use crate::emulator::exec::{self, Access, Param};
use crate::emulator::findings::source::{self, Declarations, Declared};
use crate::emulator::findings::{
    SourceLine, bare_name, demangle, parameter_name, parameter_types, users_line,
};
use crate::emulator::memory::Allocation;
use crate::emulator::trace::{Argument, Buffer, ElementType, Merges, Pointee, Scalar, SharedArray};

/// The largest extent that is tried for a name whose value the source does not give.
const LARGEST_GUESS: u32 = 1024;

/// What is the same for every launch of a kernel with the same dynamic shared memory.
pub struct Description {
    pub kernel: String,
    pub signature: String,
    pub defined_at: Option<SourceLine>,
    pub parameters: Vec<Parameter>,
    pub shared: Vec<SharedArray>,
    pub merges: Merges,
    pub unrolling: Unrolling,
    /// Made for the first estimate.
    pub machine_code: OnceLock<Arc<MachineCode>>,
    source: Option<Declarations>,
}

pub struct Parameter {
    pub name: String,
    /// With templates and typedefs resolved.
    type_name: String,
    /// As the source has it, with the name.
    written: String,
    place: Param,
}

impl Parameter {
    fn bytes<'a>(&self, params: &'a [u8]) -> &'a [u8] {
        &params[self.place.offset..][..self.place.size]
    }

    /// `float` for `const float*`, and for a pointer to rows of them.
    fn pointee(&self) -> Option<&str> {
        let (pointee, _) = self.type_name.rsplit_once('*')?;
        (!self.type_name.ends_with('>')).then(|| pointee.trim_end_matches([' ', '(']))
    }

    /// Its value, if it may be a pointer.
    pub fn address(&self, params: &[u8]) -> Option<u64> {
        let bytes = self.bytes(params).try_into().ok()?;
        let is_number = self.pointee().is_none() && types::built_in(&self.type_name).is_some();
        (!is_number).then(|| u64::from_le_bytes(bytes))
    }

    pub fn argument(&self, params: &[u8], buffers: &[Buffer]) -> Argument {
        let bytes = self.bytes(params);
        let pointee = self.address(params).and_then(|address| {
            let holds = |it: &Buffer| address.wrapping_sub(it.address) < it.bytes;
            let buffer = buffers.iter().position(holds)?;
            let offset = address - buffers[buffer].address;
            Some(Pointee { buffer, offset })
        });
        let scalar = types::built_in(&self.type_name).map(|it| it.scalar);
        let value = match (pointee, scalar) {
            (Some(Pointee { buffer, offset }), _) => {
                let Buffer { bytes, element, .. } = &buffers[buffer];
                format!(
                    "{} × {}",
                    (bytes - offset) / u64::from(element.bytes),
                    element.name
                )
            }
            _ if self.pointee().is_some() && self.address(params) == Some(0) => "null".into(),
            _ if self.type_name == "bool" => (bytes != [0]).to_string(),
            (None, Some(scalar)) => scalar.show(bytes),
            (None, None) if bytes.len() == 4 => Scalar::Bits(4).show(bytes),
            (None, None) => format!("{} bytes", bytes.len()),
        };
        let is_integer = matches!(scalar, Some(Scalar::Signed(_) | Scalar::Unsigned(_)));
        Argument {
            name: self.name.clone(),
            type_name: self.type_name.clone(),
            integer: value.parse().ok().filter(|_| is_integer),
            value,
            pointee,
        }
    }
}

impl Description {
    pub fn of(launch: &exec::Launch) -> Self {
        let mangled = launch.kernel.name();
        let defined_at = users_line(launch.kernel.location().as_ref());
        let form = launch.kernel.lower();
        let mut description = Self {
            kernel: bare_name(mangled),
            signature: demangle(mangled),
            parameters: parameters(launch.kernel, defined_at.as_ref()),
            source: defined_at.as_ref().and_then(Declarations::around),
            shared: Vec::new(),
            merges: Merges::of(&form),
            unrolling: Unrolling::default(),
            machine_code: OnceLock::new(),
            defined_at,
        };
        let arrays = launch.shared_arrays();
        description.shared = arrays
            .iter()
            .map(|it| description.shared_array(it))
            .collect();
        description.shared.sort_by_key(|array| array.offset);
        let sizes = description.element_sizes();
        description.unrolling = Unrolling::of(&form, |name| sizes.get(name).copied());
        description
    }

    /// By the name of each shared variable, and of each parameter that is a pointer.
    fn element_sizes(&self) -> HashMap<String, u32> {
        let pointers = (self.parameters.iter())
            .filter_map(|it| Some((it.name.clone(), self.resolve(it.pointee()?)?.bytes)));
        let shared = (self.shared.iter()).map(|it| (it.name.clone(), it.element.bytes));
        pointers.chain(shared).collect()
    }

    /// The first parameter that points into an allocation, and its value.
    pub fn pointer_into(
        &self,
        allocation: &Allocation,
        params: &[u8],
    ) -> Option<(&Parameter, u64)> {
        let mut pointers = self
            .parameters
            .iter()
            .filter_map(|it| Some((it, it.address(params)?)));
        pointers.find(|&(_, address)| allocation.distance(address) == 0)
    }

    /// Where no type is known, an access to the allocation gives a size.
    pub fn element(
        &self,
        allocation: &Allocation,
        params: &[u8],
        access: Option<&Access>,
    ) -> ElementType {
        let pointer = self.pointer_into(allocation, params);
        let declared = || self.declared(allocation.name.as_deref()?);
        let type_name = (pointer.and_then(|(it, _)| it.pointee()).map(str::to_owned))
            .or_else(|| Some(declared()?.element));
        let known = type_name.as_deref().and_then(|it| self.resolve(it));
        known.unwrap_or_else(|| {
            let scalar = access.map_or(Scalar::Bits(4), |access| {
                let size = (access.size as usize / access.elements) as u8;
                if access.is_float {
                    Scalar::Float(size)
                } else {
                    Scalar::Bits(size)
                }
            });
            types::parts(type_name.as_deref(), scalar)
        })
    }

    fn declared(&self, mangled: &str) -> Option<Declared> {
        self.source.as_ref()?.variable(&bare_name(mangled))
    }

    /// A template's `T`, or a typedef, is known by a parameter that is declared with it.
    fn resolve(&self, type_name: &str) -> Option<ElementType> {
        let name = types::plain(type_name);
        types::known(&name, self.source.as_ref()).or_else(|| {
            let is_of_it =
                |it: &&Parameter| types::plain(&it.written).split([' ', '*']).next() == Some(&name);
            let like = self.parameters.iter().find(is_of_it)?;
            types::known(
                like.pointee().unwrap_or(&like.type_name),
                self.source.as_ref(),
            )
        })
    }

    fn shared_array(&self, array: &exec::SharedArray) -> SharedArray {
        let declared = array.name.as_deref().and_then(|name| self.declared(name));
        let type_name = declared.as_ref().map(|it| it.element.as_str());
        let element = (type_name.and_then(|it| self.resolve(it)))
            .unwrap_or_else(|| types::parts(type_name, Scalar::Bits(4)));
        let count = array.size.div_ceil(element.bytes);
        let dimensions = declared.and_then(|it| self.dimensions(&it.extents, count));
        SharedArray {
            name: (array.name.as_deref()).map_or("the toolkit's own".into(), bare_name),
            offset: array.offset,
            bytes: array.size,
            dimensions: dimensions.unwrap_or_else(|| vec![count]),
            element,
        }
    }

    /// They must multiply to `count`, which also fixes a name from `-D` or a template.
    fn dimensions(&self, extents: &[String], count: u32) -> Option<Vec<u32>> {
        let source = self.source.as_ref().filter(|_| extents.len() != 1)?;
        let product = |all: &[u32]| all.iter().fold(1u32, |sum, &it| sum.saturating_mul(it));
        let given: Option<Vec<_>> = extents.iter().map(|it| source.constant(it)).collect();
        given.filter(|all| product(all) == count).or_else(|| {
            let mut guesses =
                (1..=LARGEST_GUESS).map_while(|value| source::with_sole_name(extents, value));
            let enough = guesses.find(|all| product(all) >= count);
            enough.filter(|all| product(all) == count)
        })
    }
}

fn parameters(kernel: &exec::Kernel, defined_at: Option<&SourceLine>) -> Vec<Parameter> {
    let places = kernel.params();
    let fits = |all: &Vec<String>| all.len() == places.len();
    let written = source::parameters(defined_at, &bare_name(kernel.name()), places.len())
        .unwrap_or_else(|| vec![String::new(); places.len()]);
    let resolved = parameter_types(kernel.name()).filter(fits);
    let each = places.iter().zip(written).enumerate();
    each.map(|(index, (&place, written))| {
        let name = parameter_name(&written);
        // A handle is a number to the compiler, and a pointer to the pictures.
        let object = ["cudaTextureObject_t", "cudaSurfaceObject_t"].into_iter();
        let object =
            { object }.find(|it| written.contains(it) && !written.contains(['*', '[', '&']));
        let type_name = match &resolved {
            _ if let Some(object) = object => object,
            Some(types) => types[index].trim(),
            None => written
                .trim()
                .trim_end_matches(name.unwrap_or_default())
                .trim(),
        };
        Parameter {
            name: name.map_or_else(|| format!("argument {}", index + 1), str::to_owned),
            // A demangler writes `float const*`.
            type_name: match type_name.split_once(" const*") {
                Some((pointee, rest)) if !pointee.contains(['*', '<']) => {
                    format!("const {pointee}*{rest}")
                }
                _ => type_name.to_owned(),
            },
            written,
            place,
        }
    })
    .collect()
}
