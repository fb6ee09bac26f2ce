//! The memory behind a pointer or a variable: what fills it, and what is expected of it.

use super::{Binder, Role, numbers};
use crate::arrays::{Format, Header, Number};
use crate::launch::Mistake;
use crate::launch::file::{Table, Value};
use crate::launch::setup::{Buffer, Fill, Packed};
use crate::launch::types::Type;
use crate::words::counted;

const LIMIT_GB: u64 = 64;
/// Each way to fill a buffer, and the keys that go with it.
const FILLS: [(&str, &[&str]); 5] = [
    ("zeros", &[]),
    ("range", &["start", "step"]),
    ("random", &["seed", "min", "max"]),
    ("file", &[]),
    ("values", &[]),
];
const OTHER_KEYS: [&str; 8] = [
    "shape",
    "type",
    "expect",
    "tolerance",
    "save",
    "channels",
    "address",
    "relocate",
];

/// A variable's symbol and its size in bytes.
type Variable<'a> = (&'a str, u64);

impl Binder<'_> {
    pub(super) fn variable(
        &mut self,
        name: &str,
        symbol: &str,
        of: &Type,
        value: &Value,
    ) -> Result<(), Mistake> {
        let (element, extents) = of.innermost();
        let is_own = |table: &Table| match of {
            // Otherwise the table is of what it points to.
            Type::Pointer(_) => table.get("address").is_some(),
            Type::Record(_, fields) => !table
                .keys()
                .all(|key| key == "bytes" || fields.iter().any(|it| it.name == key)),
            _ => table.get("bytes").is_none(),
        };
        if value.table().is_some_and(is_own) {
            self.buffer(name, element, value, Some((symbol, of.bytes())))?;
            if let Some(buffer) = self.buffers.last_mut().filter(|it| it.element == *element) {
                buffer.shape = extents;
            }
            return Ok(());
        }
        let is_untyped = *element == Type::Unknown;
        let of = &if is_untyped {
            Type::Opaque(of.bytes())
        } else {
            of.clone()
        };
        let mut packed = Packed::default();
        packed.bytes.resize(of.bytes() as usize, 0);
        self.pack(name, of, value, &mut packed, 0)?;
        let name = match self.buffers.iter().any(|it| it.name == name) {
            true => format!("&{name}"),
            false => name.into(),
        };
        self.buffers.push(Buffer {
            variable: Some(symbol.into()),
            shape: extents,
            ..plain(&name, value, element, Fill::Values(packed))
        });
        Ok(())
    }

    pub(super) fn buffer(
        &mut self,
        name: &str,
        to: &Type,
        value: &Value,
        variable: Option<Variable>,
    ) -> Result<(), Mistake> {
        if self.buffers.iter().any(|it| it.name == name) {
            return Err(self.wrong(name, value, "another buffer has that name"));
        }
        let listed = Table(vec![("values".into(), value.clone())]);
        let table = value.table().unwrap_or(&listed);
        let fills = Vec::from_iter(
            FILLS
                .iter()
                .filter_map(|it| Some((it.0, it.1, table.get(it.0)?))),
        );
        let (how, keys, amount) = match fills[..] {
            [fill] => fill,
            [] if variable.is_some() => ("", &[][..], value),
            _ => {
                return Err(self.wrong(
                    name,
                    value,
                    "give one of zeros, range, random, file and values",
                ));
            }
        };
        self.refuse_strays(name, table, &[&[how], keys, &OTHER_KEYS].concat())?;
        let mut buffer = plain(name, value, &self.element(name, to, table)?, Fill::Initial);
        if buffer.element == Type::Unknown && variable.is_none() && how != "file" {
            let why = "the type that it points to is not known: add type = \"float32\" or another";
            return Err(self.wrong(name, value, why));
        }
        // An allocator may have rounded a captured buffer up.
        let length = || {
            Header::read(&self.plan.file.beside(amount.text()?))
                .ok()
                .map(|it| it.bytes())
        };
        let is_raw = amount
            .text()
            .is_some_and(|it| Format::of(it.as_ref()) == Some(Format::Raw));
        if is_raw
            && self.plan.file.ptx.is_some()
            && length().is_some_and(|it| !it.is_multiple_of(buffer.element.bytes().max(1)))
        {
            buffer.element = Type::Unknown;
        }
        let optional = |key| table.get(key).map(|it| self.number(name, it)).transpose();
        let count = || {
            let extents = amount
                .items()
                .iter()
                .map(|it| self.whole(name, it, 1 << 40));
            extents.collect::<Result<Vec<_>, _>>()
        };
        (buffer.shape, buffer.fill) = match how {
            "zeros" => (count()?, Fill::Zeros),
            "range" => {
                let start = optional("start")?.unwrap_or(Number::Whole(0));
                let step = optional("step")?.unwrap_or(Number::Whole(1));
                (count()?, Fill::Range { start, step })
            }
            "random" => {
                // Without one, each buffer has numbers of its own, and the same on every run.
                let named = name
                    .bytes()
                    .fold(0u64, |seed, byte| seed.wrapping_mul(257) ^ u64::from(byte));
                let seed = table
                    .get("seed")
                    .map_or(Ok(named), |it| self.whole(name, it, u64::MAX))?;
                let (low, high) = (optional("min")?, optional("max")?);
                if high.is_some_and(|high| high.real() < low.map_or(0.0, Number::real)) {
                    return Err(self.wrong(name, value, "max is less than min"));
                }
                (count()?, Fill::Random { seed, low, high })
            }
            "file" => self
                .file(&buffer, table, amount)
                .map(|(shape, file)| (shape, Fill::File(file)))?,
            "values" => {
                let packed = self.listed(&buffer, amount)?;
                (vec![amount.items().len() as u64], Fill::Values(packed))
            }
            _ => (
                vec![variable.map_or(0, |it| it.1) / buffer.element.bytes().max(1)],
                Fill::Initial,
            ),
        };
        if matches!(how, "range" | "random")
            && !buffer.element.leaves().iter().any(|it| it.is_number)
        {
            let why = format!(
                "its elements ({}) hold no known numbers: give values or a file",
                buffer.element
            );
            return Err(self.wrong(name, value, why));
        }
        self.size(&mut buffer, table, value, variable)?;
        buffer.is_relocated = self.flag(name, table, "relocate")?;
        buffer.address = table
            .get("address")
            .map(|it| self.whole(name, it, 1 << 62))
            .transpose()?;
        if self.role == Role::Subject {
            self.results(&mut buffer, table)?;
        }
        self.buffers.push(buffer);
        Ok(())
    }

    pub(super) fn number(&self, name: &str, value: &Value) -> Result<Number, Mistake> {
        numbers::number(self.plan, value).map_err(|why| self.wrong(name, value, why))
    }

    /// The kernel's own word comes first, then `type`, then a file's.
    fn element(&self, name: &str, to: &Type, table: &Table) -> Result<Type, Mistake> {
        let Some(value) = table.get("type") else {
            let files = ["file", "expect"].map(|key| table.get(key).and_then(Value::text));
            let mut files = files.into_iter().flatten().filter(|_| *to == Type::Unknown);
            let found = files.find_map(|it| Header::read(&self.plan.file.beside(it)).ok()?.element);
            return Ok(found.map_or_else(|| to.clone(), Type::Number));
        };
        let text = value.text().unwrap_or_default();
        let given = text
            .parse()
            .ok()
            .map(Type::Number)
            .or_else(|| Type::named(text));
        let unknown = "type is one of bool, int8 to int64, uint8 to uint64, float16, bfloat16, float32 and float64";
        let given = given.ok_or_else(|| self.wrong(name, value, unknown))?;
        match to.element() {
            Some(own) if Some(own) == given.element() => Ok(to.clone()),
            // Bytes and opaque memory are often cast.
            Some(own) if own.bytes() > 1 => Err(self.wrong(
                name,
                value,
                format!("the kernel takes {own}, and not {text}"),
            )),
            None if matches!(to, Type::Record(_, fields) if !fields.is_empty()) => Ok(to.clone()),
            _ => Ok(given),
        }
    }

    pub(super) fn listed(&mut self, buffer: &Buffer, list: &Value) -> Result<Packed, Mistake> {
        let (mut packed, size) = (Packed::default(), buffer.element.bytes() as usize);
        packed.bytes.resize(size * list.items().len(), 0);
        for (index, item) in list.items().iter().enumerate() {
            let name = format!("{}[{index}]", buffer.name);
            self.pack(&name, &buffer.element, item, &mut packed, index * size)?;
        }
        Ok(packed)
    }

    /// Applies any `shape`, and checks the size against that, a variable's and the limit.
    fn size(
        &self,
        buffer: &mut Buffer,
        table: &Table,
        value: &Value,
        variable: Option<Variable>,
    ) -> Result<(), Mistake> {
        let (name, count) = (&buffer.name.clone(), buffer.count());
        let has = match &buffer.fill {
            Fill::File(file) => format!(
                "{} has",
                file.path.file_name().unwrap_or_default().display()
            ),
            _ => "it is given".into(),
        };
        let has = format!("{has} {}", counted(count, "element"));
        if let Some(shape) = table.get("shape") {
            let extents = shape.items().iter().map(|it| self.whole(name, it, 1 << 40));
            buffer.shape = extents.collect::<Result<_, _>>()?;
            if buffer.count() != count {
                let why = format!(
                    "{has}, and the shape {:?} needs {}",
                    buffer.shape,
                    buffer.count()
                );
                return Err(self.wrong(name, shape, why));
            }
        }
        if let Some((symbol, bytes)) = variable {
            buffer.variable = Some(symbol.into());
            if buffer.bytes() != bytes {
                let holds = bytes / buffer.element.bytes().max(1);
                return Err(self.wrong(
                    name,
                    value,
                    format!("{has}, and the variable holds {holds}"),
                ));
            }
        }
        match buffer.bytes() > LIMIT_GB << 30 {
            true => Err(self.wrong(
                name,
                value,
                format!("{has}, which is over the limit of {LIMIT_GB} GB"),
            )),
            false => Ok(()),
        }
    }
}

fn plain(name: &str, value: &Value, element: &Type, fill: Fill) -> Buffer {
    Buffer {
        name: name.into(),
        line: value.line,
        element: element.clone(),
        shape: Vec::new(),
        fill,
        variable: None,
        address: None,
        is_relocated: false,
        expect: None,
        tolerance: None,
        save: None,
    }
}
