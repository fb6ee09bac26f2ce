//! Numbers, pointers and structures, as the bytes that a kernel gets.

use super::{Binder, numbers};
use crate::arrays::{Element, Number};
use crate::launch::Mistake;
use crate::launch::file::{Data, Table, Value};
use crate::launch::setup::{Packed, Pointer};
use crate::launch::types::{Field, Type};
use crate::words::counted;

/// The type of a number for which only the size is known: `2` is an integer, and `2.0` is not.
pub fn fitting(number: Number, bytes: u64) -> Option<Element> {
    match number {
        Number::Real(_) => Element::real(bytes as usize),
        Number::Whole(whole) => Element::integer(bytes as usize, true)
            .filter(|signed| signed.limits().contains(&whole))
            .or(Element::integer(bytes as usize, false)),
    }
}

impl Binder<'_> {
    /// Writes `value` as a `of`, at the offset `at` of `packed`.
    pub(super) fn pack(
        &mut self,
        name: &str,
        of: &Type,
        value: &Value,
        packed: &mut Packed,
        at: usize,
    ) -> Result<(), Mistake> {
        let has_field =
            |key: &str| matches!(of, Type::Record(_, all) if all.iter().any(|it| it.name == key));
        match (of, &value.data) {
            (_, Data::Table(table))
                if table.get("bytes").is_some_and(|it| it.text().is_some())
                    && !has_field("bytes") =>
            {
                self.pack_bytes(name, of, value, table, packed, at)
            }
            (Type::Pointer(to), _) => self.pack_pointer(name, to, value, packed, at),
            (Type::Opaque(8), Data::Table(_)) => {
                self.pack_pointer(name, &Type::Unknown, value, packed, at)
            }
            (Type::Opaque(8), Data::Text(text)) if numbers::is_null(text) => Ok(()),
            (Type::Number(_), Data::Table(_) | Data::List(_)) => {
                Err(self.wrong(name, value, format!("it is one {of}, so give a number")))
            }
            (Type::Number(element), _) => {
                self.pack_number(name, *element, value, &mut packed.bytes[at..])
            }
            (Type::Array(inner, count), Data::List(items)) if items.len() as u64 == *count => {
                (items.iter().enumerate()).try_for_each(|(index, item)| {
                    let at = at + index * inner.bytes() as usize;
                    self.pack(&format!("{name}[{index}]"), inner, item, packed, at)
                })
            }
            (Type::Array(_, count), _) => Err(self.wrong(
                name,
                value,
                format!("give a list of {}", counted(count, "value")),
            )),
            (Type::Record(_, fields), _) if !fields.is_empty() => {
                for (field, item) in self.fields(name, fields, value)? {
                    let (name, at) = (format!("{name}.{}", field.name), at + field.offset as usize);
                    self.pack(&name, &field.of, item, packed, at)?;
                }
                Ok(())
            }
            // A functor with no members.
            (Type::Record(1, _), Data::Table(table)) if table.0.is_empty() => Ok(()),
            _ => {
                let number = numbers::number(self.plan, value).ok();
                let number = number.filter(|_| matches!(of, Type::Opaque(_)));
                match number.and_then(|number| fitting(number, of.bytes())) {
                    Some(element) => {
                        self.pack_number(name, element, value, &mut packed.bytes[at..])
                    }
                    None => {
                        let why = format!(
                            "it is a {of} with no known fields: give {{ bytes = \"HEX\" }}"
                        );
                        Err(self.wrong(name, value, why))
                    }
                }
            }
        }
    }

    fn pack_number(
        &self,
        name: &str,
        element: Element,
        value: &Value,
        bytes: &mut [u8],
    ) -> Result<(), Mistake> {
        let number = match element.is_real() {
            true => numbers::number(self.plan, value),
            false => numbers::whole(self.plan, value, element.limits()).map(Number::Whole),
        };
        let of = Type::Number(element);
        let number = number
            .map_err(|why| self.wrong(name, value, format!("its type is {of}, and {why}")))?;
        element.put(number, bytes);
        if number.real().is_finite() && element.get(bytes).real().is_infinite() {
            return Err(self.wrong(name, value, format!("{number} is too large for a {of}")));
        }
        Ok(())
    }

    /// Each field with its value, from a table or from a list in their order.
    fn fields<'v, 'f>(
        &self,
        name: &str,
        fields: &'f [Field],
        value: &'v Value,
    ) -> Result<Vec<(&'f Field, &'v Value)>, Mistake> {
        let all = Vec::from_iter(fields.iter().map(|it| &*it.name)).join(", ");
        let given = match &value.data {
            Data::List(items) if items.len() == fields.len() => fields.iter().zip(items).collect(),
            Data::Table(table) => {
                let each = table.0.iter().map(|(key, item)| {
                    let unknown =
                        || self.wrong(name, item, format!("it has no field {key}, only {all}"));
                    Ok((
                        fields
                            .iter()
                            .find(|it| it.name == *key)
                            .ok_or_else(unknown)?,
                        item,
                    ))
                });
                each.collect::<Result<Vec<_>, _>>()?
            }
            _ => {
                let why =
                    format!("it is a structure, so give a table or a list of its fields: {all}");
                return Err(self.wrong(name, value, why));
            }
        };
        // One member of a union will do.
        let is_given = |field: &Field| given.iter().any(|it| it.0.offset == field.offset);
        match fields.iter().find(|field| !is_given(field)) {
            Some(field) => {
                Err(self.wrong(name, value, format!("its field {} is missing", field.name)))
            }
            None => Ok(given),
        }
    }

    fn pack_pointer(
        &mut self,
        name: &str,
        to: &Type,
        value: &Value,
        packed: &mut Packed,
        at: usize,
    ) -> Result<(), Mistake> {
        let (buffer, offset) = match &value.data {
            Data::Text(text) if numbers::is_null(text) => return Ok(()),
            Data::Table(table) if table.get("buffer").is_some() => {
                self.alias(name, to, value, table)?
            }
            Data::Table(_) | Data::List(_) => {
                self.buffer(name, to, value, None)?;
                (name.to_owned(), 0)
            }
            _ => {
                let why = format!(
                    "it is a pointer ({to}*), so give {{ zeros = COUNT }}, random, range, \
                     {{ file = \"NAME.npy\" }} or \"null\""
                );
                return Err(self.wrong(name, value, why));
            }
        };
        packed.pointers.push(Pointer { at, buffer, offset });
        Ok(())
    }

    fn alias(
        &mut self,
        name: &str,
        to: &Type,
        value: &Value,
        table: &Table,
    ) -> Result<(String, i64), Mistake> {
        let target = table.get("buffer").and_then(Value::text);
        let stray = table.stray(&["buffer", "offset", "offset_bytes"]);
        let Some(target) = target.filter(|_| stray.is_none()) else {
            let why = "write { buffer = \"NAME\" }, which may also have an offset or offset_bytes";
            return Err(self.wrong(name, value, why));
        };
        if table.get("offset").is_some() && *to == Type::Unknown {
            return Err(self.wrong(name, value, "its type is not known, so give offset_bytes"));
        }
        let part = |key| {
            table
                .get(key)
                .map_or(Ok(0), |it| self.whole(name, it, 1 << 40))
        };
        let offset =
            (part("offset")?.saturating_mul(to.bytes())).min(1 << 60) + part("offset_bytes")?;
        self.aliases
            .push((name.into(), value.line, target.into(), offset as i64));
        Ok((target.into(), offset as i64))
    }

    fn pack_bytes(
        &self,
        name: &str,
        of: &Type,
        value: &Value,
        table: &Table,
        packed: &mut Packed,
        at: usize,
    ) -> Result<(), Mistake> {
        self.refuse_strays(name, table, &["bytes", "relocate"])?;
        let digits = table.get("bytes").and_then(Value::text).unwrap_or_default();
        let digits = digits.chars().filter(|it| !it.is_whitespace());
        let digits: Option<Vec<u32>> = digits.map(|it| it.to_digit(16)).collect();
        let Some(digits) = digits.filter(|it| it.len() as u64 == 2 * of.bytes()) else {
            let why = format!(
                "it has {}, so give two hexadecimal digits for each",
                counted(of.bytes(), "byte")
            );
            return Err(self.wrong(name, value, why));
        };
        for (byte, pair) in packed.bytes[at..].iter_mut().zip(digits.chunks(2)) {
            *byte = (pair[0] * 16 + pair[1]) as u8;
        }
        if self.flag(name, table, "relocate")? {
            packed.relocated.push(at..at + of.bytes() as usize);
        }
        Ok(())
    }

    pub(super) fn flag(&self, name: &str, table: &Table, key: &str) -> Result<bool, Mistake> {
        table.get(key).map_or(Ok(false), |value| match value.data {
            Data::Flag(flag) => Ok(flag),
            _ => Err(self.wrong(name, value, format!("{key} is true or false"))),
        })
    }

    pub(super) fn refuse_strays(
        &self,
        name: &str,
        table: &Table,
        known: &[&str],
    ) -> Result<(), Mistake> {
        table.stray(known).map_or(Ok(()), |(key, value)| {
            let why = format!("{key} has no meaning here. These do: {}", known.join(", "));
            Err(self.wrong(name, value, why))
        })
    }
}
