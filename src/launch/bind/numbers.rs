//! The arithmetic that a launch file may have in place of a number, as in `"(n + 255) / 256"`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::arrays::{Header, Number};
use crate::cxx::stretch::{Stretch, leaves};
use crate::geometry::source::whole_number;
use crate::launch::file::{Data, LaunchFile, Value};
use crate::launch::plan::Plan;

/// How many values may be defined by way of each other.
const DEPTH: usize = 8;
/// Arithmetic is not written out past this many bytes.
const LONGEST: usize = 10_000;
/// The keys whose text is not arithmetic.
const TEXTS: [&str; 9] = [
    "address", "buffer", "bytes", "expect", "file", "kernel", "save", "source", "type",
];
/// The arithmetic has these itself.
const BUILT_IN: [&str; 5] = ["ceil_div", "min", "max", "true", "false"];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u:\b)(?:sizeof\s*\([^()\n]*\)|[A-Za-z_](?:[[:word:]]|::|\.[A-Za-z_])*)";
    Regex::new(pattern).expect("a valid pattern")
});

/// The names in the file's arithmetic that only the source can define, each with its line.
pub fn names_in(file: &LaunchFile) -> Vec<(String, u32)> {
    let mut names = Vec::<(String, u32)>::new();
    let mut add = |key: &str, value: &Value| {
        let text = value
            .text()
            .filter(|it| !TEXTS.contains(&key) && !is_null(it));
        for name in NAME
            .find_iter(text.unwrap_or_default())
            .map(|it| it.as_str())
        {
            let first = name.split('.').next().unwrap_or(name);
            let is_own = BUILT_IN.contains(&name) || file.values().any(|it| it.0 == first);
            if !is_own && !name.contains('.') && names.iter().all(|it| it.0 != name) {
                names.push((name.into(), value.line));
            }
        }
    };
    file.values()
        .for_each(|(_, value)| value.walk("", &mut add));
    names
}

pub fn is_null(text: &str) -> bool {
    ["null", "nullptr", "NULL"].contains(&text)
}

pub fn number(plan: &Plan, value: &Value) -> Result<Number, String> {
    let known = Known {
        file: &plan.file,
        constants: Some(&plan.constants),
    };
    evaluate(known, value, 0)
}

/// From the file alone, with no compiler and no arrays to ask.
pub fn number_in(file: &LaunchFile, value: &Value) -> Option<Number> {
    let known = Known {
        file,
        constants: None,
    };
    evaluate(known, value, 0).ok()
}

/// What arithmetic can name.
#[derive(Clone, Copy)]
struct Known<'a> {
    file: &'a LaunchFile,
    /// None where nothing may be read from the disk either.
    constants: Option<&'a BTreeMap<String, Number>>,
}

/// One that is whole, and in `range`.
pub fn whole(
    plan: &Plan,
    value: &Value,
    range: std::ops::RangeInclusive<i128>,
) -> Result<i128, String> {
    match number(plan, value)? {
        Number::Real(real) if real.fract() != 0.0 => Err(format!("{real} is not a whole number")),
        number if range.contains(&number.whole()) => Ok(number.whole()),
        number => Err(format!(
            "{number} is not from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

fn evaluate(known: Known, value: &Value, depth: usize) -> Result<Number, String> {
    let text = match &value.data {
        Data::Number(number) => return Ok(*number),
        Data::Flag(flag) => return Ok(Number::Whole((*flag).into())),
        Data::Text(_) if depth > DEPTH => return Err("it is defined by way of itself".into()),
        Data::Text(text) => text.trim(),
        Data::List(_) => return Err("a number is needed, and this is a list".into()),
        Data::Table(_) => return Err("a number is needed, and this is a table".into()),
    };
    // The arithmetic is of whole numbers alone.
    if let Some(real) = text.parse().ok().filter(|_| text.contains('.')) {
        return Ok(Number::Real(real));
    }
    let (mut filled, mut copied) = (String::new(), 0);
    for name in NAME.find_iter(text) {
        let number = match named(known, name.as_str(), depth)? {
            Some(number) if name.len() == text.len() => return Ok(number),
            Some(Number::Whole(whole)) => format!("({whole}L)"),
            Some(real) => format!("({real})"),
            None => name.as_str().into(),
        };
        filled += &(text[copied..name.start()].to_owned() + &number);
        copied = name.end();
    }
    let whole = whole_number(&rounded_up(filled + &text[copied..]));
    whole
        .map(Number::Whole)
        .map_err(|why| format!("\"{text}\": {why}"))
}

/// Writes out each `ceil_div(a, b)`.
fn rounded_up(mut text: String) -> String {
    while let Some(at) = text.rfind("ceil_div") {
        let rest = &text[at + "ceil_div".len()..];
        let leaves = leaves(rest);
        let group = Stretch::new(rest, &leaves).take("(").unwrap_or_default();
        let parts = Vec::from_iter(group.inside().split(",").map(Stretch::text));
        let Some([a, b]) = parts.as_array().filter(|_| text.len() < LONGEST) else {
            break;
        };
        let after = &rest.trim_start()[group.text().len()..];
        text = format!("{}((({a}) + ({b}) - 1) / ({b})){after}", &text[..at]);
    }
    text
}

/// None for a word of the arithmetic's own.
fn named(known: Known, name: &str, depth: usize) -> Result<Option<Number>, String> {
    if let Some(constant) = known.constants.and_then(|it| it.get(name)) {
        return Ok(Some(*constant));
    }
    if BUILT_IN.contains(&name) || name.starts_with("sizeof") {
        return Ok(None);
    }
    let unknown = || format!("{name} is not a number that the launch file has");
    let mut parts = name.split('.');
    let first = parts.next().unwrap_or_default();
    let found = known.file.values().filter(|it| it.0 == first).last();
    let mut value = found.ok_or_else(unknown)?.1;
    for part in parts {
        let table = value.table();
        value = match (table.and_then(|it| it.get(part)), table) {
            (Some(field), _) => field,
            (None, Some(table)) => {
                let file = table
                    .get("file")
                    .and_then(Value::text)
                    .filter(|_| known.constants.is_some())
                    .ok_or_else(unknown)?;
                let header = Header::read(&known.file.beside(file));
                let header = header.map_err(|cause| format!("cannot read {file}: {cause}"))?;
                let extent = match part {
                    "count" => Some(header.count()),
                    "rows" => header.shape.first().copied(),
                    "columns" => header.shape.get(1).copied(),
                    _ => None,
                };
                return Ok(Some(Number::Whole(extent.ok_or_else(unknown)?.into())));
            }
            (None, None) => {
                let axis = ["x", "y", "z", "w"].iter().position(|it| *it == part);
                match value.items().get(axis.ok_or_else(unknown)?) {
                    Some(item) => item,
                    None => return Ok(Some(Number::Whole(1))),
                }
            }
        };
    }
    evaluate(known, value, depth + 1).map(Some)
}
