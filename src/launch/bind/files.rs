//! The files that a buffer comes from, is checked against and is saved in.

use super::Binder;
use crate::arrays::{Element, Format, Header};
use crate::launch::file::{Data, Table, Value};
use crate::launch::setup::{ArrayFile, Buffer, Expected, Fill};
use crate::launch::types::Type;
use crate::launch::{Mistake, is_launch_file};
use crate::words::counted;

impl Binder<'_> {
    /// The next run would have other inputs, or expect its own mistake.
    pub(super) fn refuse_overwriting(&self) -> Result<(), Mistake> {
        let reads = |buffer: &Buffer, path: &std::path::Path| {
            matches!(&buffer.fill, Fill::File(file) if file.path == path)
                || matches!(&buffer.expect, Some(Expected::File(file)) if file.path == path)
        };
        let is_read = |path: &std::path::PathBuf| self.buffers.iter().any(|it| reads(it, path));
        let found = self.buffers.iter().find(|it| it.save.iter().any(is_read));
        found.map_or(Ok(()), |Buffer { name, line, .. }| {
            let message = format!("{name}: save would overwrite a file that the launch reads");
            Err(self.plan.file.mistake(*line, message))
        })
    }

    /// Checks that a file holds the buffer's type, and gives its shape in the buffer's elements.
    pub(super) fn file(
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
    pub(super) fn results(&mut self, buffer: &mut Buffer, table: &Table) -> Result<(), Mistake> {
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
            let why = match Format::of(&path) {
                None => "save takes a name that ends in .npy, .png or .bin",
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
