//! Asks the compiler for a kernel's symbol and types, by lines that are added to its source.
//!
//! They also instantiate a template. The answers are device variables, read back from the PTX.
//! `probe.cuh` writes a type as a list of numbers, which [`Answers`] reads.

use std::fmt::Write;

use crate::arrays::{Element, Number};
use crate::launch::entries::variables;
use crate::launch::file::LaunchFile;
use crate::launch::headings::Headings;
use crate::launch::types::{Field, Type};

/// C++ cannot list a structure's fields, so every structure is asked for each of so many names.
const MOST_FIELDS: usize = 160;

pub struct Probe {
    /// The namespaces to stand in.
    pub scope: Vec<String>,
    /// An expression for the kernel's address, after any declarations that it needs.
    pub kernel: (String, String),
    pub fields: Vec<String>,
    /// Each with its line.
    pub variables: Vec<(String, u32)>,
    pub constants: Vec<(String, u32)>,
}

pub struct Answers {
    pub symbol: String,
    pub parameters: Vec<Type>,
    pub variables: Vec<Type>,
    pub constants: Vec<Number>,
}

/// Those of the structures that `written` names come first, and of the structures within those.
pub fn field_names(headings: &Headings, written: &str) -> Vec<String> {
    let mut reached = String::from(written);
    let mut names = Vec::from(["x", "y", "z", "w"].map(String::from));
    let mut records = Vec::from_iter(&headings.records);
    while !records.is_empty() && names.len() < MOST_FIELDS {
        let nearest = records.iter().position(|it| reached.contains(&it.name));
        for field in &records.remove(nearest.unwrap_or(0)).fields {
            reached += &field.written;
            names.extend(field.name.clone().filter(|name| !names.contains(name)));
        }
    }
    names.truncate(MOST_FIELDS);
    names
}

impl Probe {
    /// A mistake in it is blamed on the launch file's line that caused it.
    pub fn text(&self, file: &LaunchFile) -> String {
        let path = file.path.as_os_str().as_encoded_bytes().iter();
        let path = Vec::from_iter(path.flat_map(|byte| match byte {
            b'"' | b'\\' | b'\n' => format!("\\{byte:03o}").into_bytes(),
            _ => vec![*byte],
        }));
        let at = |line| format!("\n#line {line} \"{}\"\n", String::from_utf8_lossy(&path));
        let here = at(file.kernel_line);
        let mut text = format!("\n{here}{}", include_str!("probe.cuh"));
        let mut all = String::new();
        for (number, name) in (1..).zip(&self.fields) {
            let _ = writeln!(
                text,
                "#ifndef {name}\nWARPDECK_FIELD({number}, {name})\n#endif"
            );
            let _ = write!(all, ", typename w_field<{number}, w_t, w_depth>::w_is");
        }
        text += &format!(
            "template <class w_t, int w_depth> struct w_fields : w_join<w_list<>{all}> {{}};\n}}\n"
        );
        text.extend(self.scope.iter().map(|it| format!("namespace {it} {{ ")));
        let (declarations, kernel) = &self.kernel;
        text += &format!(
            "{here}{declarations} extern \"C\" {{ __device__ auto warpdeck_kernel = {kernel}; }}\
             {here}typedef warpdeck_probe::w_join<\
             warpdeck_probe::w_parameters<decltype(warpdeck_kernel)>::w_is"
        );
        for (name, line) in &self.variables {
            text += &format!(
                "{}, warpdeck_probe::w_type<decltype({name}), 0>::w_is",
                at(*line)
            );
        }
        text += ">::w_is warpdeck_list; extern \"C\" { \
                 __device__ warpdeck_list warpdeck_types = warpdeck_list::w_make(); \
                 __device__ double warpdeck_constants[] = {";
        for (name, line) in &self.constants {
            text += &format!("{}(double)({name}),", at(*line));
        }
        text + "0, 0}; }" + &"}".repeat(self.scope.len()) + "\n"
    }

    pub fn answers(&self, ptx: &str) -> Option<Answers> {
        let answer = |name| variables(ptx).find(|it| it.symbol == name);
        let types = answer("warpdeck_types")?.initial_bytes();
        let words = &mut (types.as_chunks().0.iter()).map(|it| u32::from_le_bytes(*it).into());
        let count = words.next()?;
        let mut types = |count| (0..count).map(|_| self.read(words)).collect::<Option<_>>();
        let constants = answer("warpdeck_constants")?.initial_bytes();
        let constants = (constants.as_chunks().0.iter()).map(|it| match f64::from_le_bytes(*it) {
            real if real.fract() == 0.0 => Number::Whole(real as i128),
            real => Number::Real(real),
        });
        Some(Answers {
            symbol: answer("warpdeck_kernel")?.initial.into(),
            parameters: types(count)?,
            variables: types(self.variables.len() as u64)?,
            constants: constants.collect(),
        })
    }

    fn read(&self, words: &mut dyn Iterator<Item = u64>) -> Option<Type> {
        Some(match words.next()? {
            1 => {
                let (kind, bytes) = (words.next()?, words.next()?);
                let element = match kind {
                    0 => Some(Element::Bool),
                    1 | 2 => Element::integer(bytes as usize, kind == 1),
                    3 => Element::real(bytes as usize),
                    _ => Some(Element::Bf16),
                };
                element.map_or(Type::Opaque(bytes), Type::Number)
            }
            2 => Type::Pointer(self.read(words)?.into()),
            3 => {
                let count = words.next()?;
                Type::Array(self.read(words)?.into(), count)
            }
            4 => {
                let (bytes, mut fields) = (words.next()?, Vec::new());
                while let Some(index) = words.next()?.checked_sub(1) {
                    fields.push(Field {
                        name: self.fields.get(index as usize)?.clone(),
                        offset: words.next()?,
                        of: self.read(words)?,
                    });
                }
                fields.sort_by_key(|field| field.offset);
                Type::Record(bytes, fields)
            }
            _ => Type::Unknown,
        })
    }
}
