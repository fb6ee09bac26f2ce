//! Gives each value of a launch file the type of its parameter. Every mistake names what it is in.

mod buffers;
mod files;
mod numbers;
mod values;

pub use numbers::{is_null, names_in, number_in};

use super::Mistake;
use super::file::{Data, Value};
use super::plan::Plan;
use super::setup::{Argument, Buffer, Expected, Packed, Setup};
use super::types::Type;
use crate::geometry::{Dim3, Shape};

struct Binder<'a> {
    plan: &'a Plan,
    /// A reference gives results, and is itself expected nothing of.
    role: Role,
    buffers: Vec<Buffer>,
    /// Each pointer to a buffer by name: who has it, its line, the name and the offset in bytes.
    aliases: Vec<(String, u32, String, i64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Subject,
    Reference,
}

impl Setup {
    /// Reads the headers of the plan's array files, and none of their data.
    pub fn of(plan: &Plan) -> Result<Self, Mistake> {
        let mut setup = Binder::new(plan, Role::Subject).setup()?;
        for buffer in &mut setup.buffers {
            let (bytes, name, line) = (buffer.bytes(), &buffer.name, buffer.line);
            let Some(Expected::Reference {
                plan: index,
                buffer: place,
            }) = &mut buffer.expect
            else {
                continue;
            };
            let other = &plan.references[*index].1;
            let (kernel, buffers) = (other.kernel(), Self::of_reference(other)?.buffers);
            let wrong = |why| plan.file.mistake(line, format!("{name}: {why}"));
            let found = buffers.iter().position(|it| it.name == *name);
            *place = found.ok_or_else(|| wrong(format!("{kernel} has no buffer of that name")))?;
            let theirs = &buffers[*place];
            if (theirs.bytes(), theirs.element.element()) != (bytes, buffer.element.element()) {
                let (count, of) = (theirs.count(), &theirs.element);
                return Err(wrong(format!(
                    "that of {kernel} is {count} × {of}, so they cannot agree"
                )));
            }
        }
        Ok(setup)
    }

    /// As [`Self::of`], with no expectations and nothing to save.
    pub fn of_reference(plan: &Plan) -> Result<Self, Mistake> {
        Binder::new(plan, Role::Reference).setup()
    }
}

impl<'a> Binder<'a> {
    fn new(plan: &'a Plan, role: Role) -> Self {
        Self {
            plan,
            role,
            buffers: Vec::new(),
            aliases: Vec::new(),
        }
    }

    fn wrong(&self, name: &str, value: &Value, why: impl std::fmt::Display) -> Mistake {
        self.plan.file.mistake(value.line, format!("{name}: {why}"))
    }

    fn whole(&self, name: &str, value: &Value, most: u64) -> Result<u64, Mistake> {
        let whole = numbers::whole(self.plan, value, 0..=most.into());
        whole
            .map(|it| it as u64)
            .map_err(|why| self.wrong(name, value, why))
    }

    fn setup(mut self) -> Result<Setup, Mistake> {
        let file = &self.plan.file;
        let arguments = self.arguments()?;
        for (name, value) in &file.buffers.0 {
            self.buffer(name, &Type::Unknown, value, None)?;
        }
        for (name, value) in &file.variables.0 {
            // The compiler drops a static variable that nothing uses.
            if let Some((Some(symbol), of)) = self.plan.variables.get(name) {
                self.variable(name, symbol, of, value)?;
            }
        }
        for (name, line, target, offset) in &self.aliases {
            let why = match self.buffers.iter().find(|it| it.name == *target) {
                None => format!("there is no buffer {target}"),
                Some(buffer) if (0..=buffer.bytes() as i64).contains(offset) => continue,
                Some(buffer) => format!(
                    "byte {offset} is outside the {} of {target}",
                    buffer.bytes()
                ),
            };
            return Err(file.mistake(*line, format!("{name}: {why}")));
        }
        self.refuse_overwriting()?;
        let shared = file.shared_bytes.as_ref();
        let shared = shared.map(|it| self.whole("shared_bytes", it, u32::MAX.into()));
        Ok(Setup {
            shape: Shape {
                block: self.extent("block", &file.block)?,
                grid: self.extent("grid", &file.grid)?,
            },
            shared_bytes: shared.transpose()?.unwrap_or(0) as u32,
            is_cooperative: file.is_cooperative,
            arguments,
            buffers: self.buffers,
        })
    }

    fn extent(&self, name: &str, value: &Value) -> Result<Dim3, Mistake> {
        if !(1..=3).contains(&value.items().len()) {
            return Err(self.wrong(name, value, "give one to three numbers, as in [16, 16]"));
        }
        let mut axes = [1; 3];
        for (axis, item) in axes.iter_mut().zip(value.items()) {
            let size = numbers::whole(self.plan, item, 1..=u32::MAX.into());
            *axis = size.map_err(|why| self.wrong(name, item, why))? as u32;
        }
        Ok(axes.into())
    }

    /// The file's entry for each parameter: by its name, by its number from 1 or, for a kernel
    /// that has no names, in the order of the file.
    fn matched(&self) -> Result<Vec<&'a (String, Value)>, Mistake> {
        let Plan {
            file, parameters, ..
        } = self.plan;
        let (given, kernel) = (&file.arguments.0, self.plan.kernel());
        let label = |index: usize| {
            parameters[index]
                .name
                .clone()
                .unwrap_or((index + 1).to_string())
        };
        let place = |key: &str| {
            let named = parameters
                .iter()
                .position(|it| it.name.as_deref() == Some(key));
            let number = key.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
            named.or(number.filter(|it| *it < parameters.len()))
        };
        let has_no_names = parameters.iter().all(|it| it.name.is_none());
        let is_lenient = self.role == Role::Reference && given.len() == parameters.len();
        let is_in_order =
            (has_no_names || is_lenient) && given.iter().any(|it| place(&it.0).is_none());
        let mut matched = vec![None; parameters.len()];
        for (index, entry @ (key, value)) in given.iter().enumerate() {
            let place = if is_in_order { Some(index) } else { place(key) };
            match place.and_then(|place| matched.get_mut(place)) {
                Some(slot @ None) => *slot = Some(entry),
                Some(Some(_)) => {
                    return Err(self.wrong(key, value, "that parameter is given twice"));
                }
                // A reference may need less than the kernel that it checks.
                None if self.role == Role::Reference => {}
                None if has_no_names => {
                    let why = format!("{kernel} takes only {}", parameters.len());
                    return Err(self.wrong(key, value, why));
                }
                None => {
                    let all = Vec::from_iter((0..parameters.len()).map(label)).join(", ");
                    let why = format!("{kernel} has no such parameter, only {all}");
                    return Err(self.wrong(key, value, why));
                }
            }
        }
        let each = matched.into_iter().enumerate().map(|(index, entry)| {
            entry.ok_or_else(|| {
                let (name, of) = (label(index), &parameters[index].of);
                let example = match of {
                    Type::Pointer(_) => "{ zeros = COUNT }",
                    Type::Record(..) => "{ FIELD = VALUE, ... }",
                    _ => "NUMBER",
                };
                let message = format!(
                    "{kernel} needs the argument {name} ({of}): add {name} = {example} under [arguments]"
                );
                file.mistake(file.kernel_line, message)
            })
        });
        each.collect()
    }

    fn arguments(&mut self) -> Result<Vec<Argument>, Mistake> {
        let mut arguments = Vec::new();
        for (parameter, (key, value)) in self.plan.parameters.iter().zip(self.matched()?) {
            let name = match (key.parse::<usize>(), &parameter.name) {
                (Ok(_), Some(name)) => name.clone(),
                (Ok(number), None) => format!("argument{number}"),
                (Err(_), _) => key.clone(),
            };
            let mut packed = Packed::default();
            packed.bytes.resize(parameter.of.bytes() as usize, 0);
            self.pack(&name, &parameter.of, value, &mut packed, 0)?;
            let target = packed.pointers.first().map(|it| &it.buffer);
            let target = self.buffers.iter().find(|it| Some(&it.name) == target);
            let type_name = match (&parameter.of, &value.data) {
                (Type::Opaque(8), _) if !packed.pointers.is_empty() => {
                    match target.map(|it| &it.element) {
                        Some(number @ Type::Number(_)) => format!("{number}*"),
                        _ => "void*".into(),
                    }
                }
                (Type::Opaque(bytes), Data::Number(number)) => {
                    let element = values::fitting(*number, *bytes);
                    element
                        .map(|it| Type::Number(it).to_string())
                        .unwrap_or_default()
                }
                (Type::Opaque(_) | Type::Record(..), _) => "Bytes".into(),
                (known, _) => known.to_string(),
            };
            arguments.push(Argument {
                name,
                type_name,
                value: packed,
            });
        }
        Ok(arguments)
    }
}
