//! The memory behind a pointer or a variable: what fills it, and what is expected of it.

use super::{Binder, Role, numbers};
use crate::arrays::{Element, Format, Header, Number};
use crate::launch::file::{Data, Table, Value};
use crate::launch::setup::{ArrayFile, Buffer, Expected, Fill, Packed};
use crate::launch::types::Type;
use crate::launch::{Mistake, is_launch_file};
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
        let count = || self.whole(name, amount, 1 << 40).map(|count| vec![count]);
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

    fn number(&self, name: &str, value: &Value) -> Result<Number, Mistake> {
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

    fn listed(&mut self, buffer: &Buffer, list: &Value) -> Result<Packed, Mistake> {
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

    /// Checks that a file holds the buffer's type, and gives its shape in the buffer's elements.
    fn file(
        &self,
        buffer: &Buffer,
        table: &Table,
        value: &Value,
    ) -> Result<(Vec<u64>, ArrayFile), Mistake> {
        let wrong = |why| self.wrong(&buffer.name, value, why);
        let name = value
            .text()
            .ok_or_else(|| wrong("give a file's name in quotes".into()))?;
        let path = self.plan.file.beside(name);
        let mut header =
            Header::read(&path).map_err(|cause| wrong(format!("cannot read {name}: {cause}")))?;
        let (of, mut channels) = (&buffer.element, None);
        let own = of.element();
        let parts = of.bytes() / own.map_or(1, |it| it.bytes() as u64);
        if Format::of(&path) == Some(Format::Image) {
            let own = own.ok_or_else(|| wrong(format!("an image cannot fill a {of}")))?;
            let asked = table
                .get("channels")
                .map(|it| self.whole(&buffer.name, it, 4))
                .transpose()?;
            channels = asked
                .or((2..=4).contains(&parts).then_some(parts))
                .filter(|it| *it > 0);
            if let Some(channels) = channels {
                header.shape.truncate(2);
                header.shape.extend((channels > 1).then_some(channels));
            }
            header.element = Some(own);
        }
        let is_byte = |it: Element| it.bytes() == 1;
        let units = match (header.element, own) {
            (None, _)
                if header.shape.len() > 1
                    && header.shape.last() != Some(&of.bytes())
                    && of.bytes() > 1 =>
            {
                let size = header.shape.last().copied().unwrap_or_default();
                return Err(wrong(format!(
                    "{name} has items of {size} bytes, and the kernel's have {}",
                    of.bytes()
                )));
            }
            (None, _) | (Some(Element::U8), None) => of.bytes(),
            (Some(held), Some(own)) if held == own || is_byte(held) && is_byte(own) => parts,
            (Some(Element::F32 | Element::U16), Some(Element::Bf16)) => parts,
            (Some(held), None)
                if !matches!(of, Type::Record(_, fields) if !fields.is_empty())
                    && of.bytes().is_multiple_of(held.bytes() as u64) =>
            {
                of.bytes() / held.bytes() as u64
            }
            (Some(held), Some(own)) => {
                let fit = if own == Element::Bf16 {
                    Element::F32
                } else {
                    own
                };
                return Err(wrong(format!(
                    "{name} holds {held}, and the kernel takes {own}. Save it with .astype(\"{fit}\")"
                )));
            }
            (Some(held), None) => {
                return Err(wrong(format!(
                    "{name} holds {held}, and the kernel takes a {of}. Save it as records"
                )));
            }
        };
        let (count, mut shape) = (header.count(), header.shape);
        if !count.is_multiple_of(units.max(1)) {
            return Err(wrong(format!(
                "the length of {name}, {count}, is not a multiple of the {units} in an element"
            )));
        }
        if units > 1 && shape.pop() != Some(units) || shape.is_empty() {
            shape = vec![count / units.max(1)];
        }
        let channels = channels.map(|it| it as u8);
        Ok((shape, ArrayFile { path, channels }))
    }

    /// `expect`, `tolerance` and `save`.
    fn results(&mut self, buffer: &mut Buffer, table: &Table) -> Result<(), Mistake> {
        let name = &buffer.name.clone();
        if let Some(value) = table.get("expect") {
            let (count, expected) = match &value.data {
                Data::Table(_) => (buffer.count(), self.reference(name, value)?),
                Data::Text(text) if is_launch_file(text.as_ref()) => {
                    (buffer.count(), self.reference(name, value)?)
                }
                Data::Text(_) => {
                    let (shape, file) = self.file(buffer, table, value)?;
                    let count = shape.iter().product();
                    if count == buffer.count() && buffer.shape.len() < 2 {
                        buffer.shape = shape;
                    } else if count == buffer.count()
                        && shape.len() == buffer.shape.len()
                        && shape != buffer.shape
                    {
                        let why = format!(
                            "its shape is {:?}, and that of what is expected is {shape:?}",
                            buffer.shape
                        );
                        return Err(self.wrong(name, value, why));
                    }
                    (count, Expected::File(file))
                }
                _ => (
                    value.items().len() as u64,
                    Expected::Values(self.listed(buffer, value)?),
                ),
            };
            if count != buffer.count() {
                let (has, what) = (
                    counted(buffer.count(), "element"),
                    value.text().unwrap_or("expect"),
                );
                return Err(self.wrong(
                    name,
                    value,
                    format!("it has {has}, and {what} has {count}"),
                ));
            }
            buffer.expect = Some(expected);
        }
        if let Some(value) = table.get("tolerance") {
            let tolerance = Some(self.number(name, value)?.real()).filter(|it| *it >= 0.0);
            buffer.tolerance =
                Some(tolerance.ok_or_else(|| self.wrong(name, value, "tolerance is 0 or more"))?);
        }
        if let Some(value) = table.get("save") {
            let path = self.plan.file.beside(value.text().unwrap_or_default());
            let is_read = |key| {
                table
                    .get(key)
                    .and_then(Value::text)
                    .is_some_and(|it| self.plan.file.beside(it) == path)
            };
            let why = match Format::of(&path) {
                None => "save takes a name that ends in .npy, .png or .bin",
                _ if is_read("file") || is_read("expect") => {
                    "save would overwrite a file that it reads"
                }
                Some(Format::Image)
                    if !(2..=3).contains(&buffer.header().shape.len())
                        || buffer.shape.len() < 2 =>
                {
                    "to be saved as an image it needs shape = [ROWS, COLUMNS]"
                }
                _ => "",
            };
            if !why.is_empty() {
                return Err(self.wrong(name, value, why));
            }
            buffer.save = Some(path);
        }
        Ok(())
    }

    fn reference(&self, name: &str, value: &Value) -> Result<Expected, Mistake> {
        let plan = self
            .plan
            .references
            .iter()
            .position(|it| it.0 == value.line);
        let plan = plan
            .ok_or_else(|| self.wrong(name, value, "only the file can name a kernel to expect"))?;
        Ok(Expected::Reference { plan, buffer: 0 })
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
