//! A launch in the short words of a form, and the launch file that they stand for.

use std::path::PathBuf;

use crate::arrays::{Format, Number};
use crate::cxx::stretch::{Stretch, leaves};
use crate::launch::bind::{is_null, number_in};
use crate::launch::capture::{key, quoted};
use crate::launch::file::{LaunchFile, VERSION, Value};

const FILLS: [&str; 3] = ["zeros", "random", "range"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// Of the launch file.
    pub path: PathBuf,
    /// The name of the source, which is beside it.
    pub source: String,
    /// With its scope.
    pub kernel: String,
    /// The types of its parameters, if only they tell it from another.
    pub signature: Option<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub name: String,
    pub kind: RowKind,
    pub type_name: String,
    /// Such as `random rows * columns`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Template,
    /// The grid or the block.
    Extent,
    SharedBytes,
    Pointer,
    Value,
}

impl RowKind {
    /// What may be typed.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Template => "A template argument, in C++",
            Self::Extent => "One to three sizes, with commas. Arithmetic can name the other rows",
            Self::SharedBytes => "The bytes of extern __shared__ memory in a block",
            Self::Pointer => {
                "zeros COUNT, random COUNT, range COUNT, a .npy or image file, or null"
            }
            Self::Value => "A number, arithmetic, [1, 2] for a vector, or { field = 1 }",
        }
    }
}

/// A number as it is, and anything else as arithmetic.
fn number(text: &str) -> String {
    let plain = text.trim_end_matches(['f', 'F']);
    let is_real = plain.contains(['.', 'e']) && !plain.contains('x');
    match (text.parse::<toml_edit::Value>(), plain.parse::<f64>()) {
        (Ok(value), _) if !value.is_datetime() => text.into(),
        (_, Ok(real)) if is_real => format!("{real:?}"),
        _ => quoted(text),
    }
}

impl Row {
    /// The arithmetic in it.
    fn amounts(&self) -> Vec<&str> {
        let text = self.text.trim();
        match self.kind {
            RowKind::Template => Vec::new(),
            RowKind::Extent => {
                let leaves = leaves(text);
                let ends = Stretch::new(text, &leaves)
                    .split(",")
                    .map(|it| it.text().len());
                let mut rest = text;
                let take = |length| {
                    let part;
                    (part, rest) = rest
                        .trim_start_matches([',', ' '])
                        .split_at_checked(length)?;
                    Some(part)
                };
                ends.map_while(take).collect()
            }
            RowKind::Pointer => Vec::from_iter(self.fill().map(|it| it.1)),
            RowKind::SharedBytes | RowKind::Value => vec![text],
        }
    }

    fn fill(&self) -> Option<(&'static str, &str)> {
        let (word, count) = self.text.trim().split_once([' ', '='])?;
        let fill = FILLS.into_iter().find(|it| it.eq_ignore_ascii_case(word))?;
        Some((fill, count.trim_start_matches([' ', '='])))
    }

    /// Its value in the file, or what is wrong with it.
    fn toml(&self) -> Result<String, String> {
        let text = self.text.trim();
        if text.is_empty() {
            return Err(format!("{} needs a value", self.name));
        }
        if text.starts_with(['{', '[', '"']) && self.kind != RowKind::Template {
            let parsed = text.parse::<toml_edit::Value>();
            return parsed
                .map(|_| text.into())
                .map_err(|why| format!("{}: {}", self.name, why.message()));
        }
        Ok(match (self.kind, self.fill()) {
            (RowKind::Template, _) => text.into(),
            (RowKind::Extent, _) => match Vec::from_iter(self.amounts().into_iter().map(number)) {
                axes if axes.len() <= 3 => format!("[{}]", axes.join(", ")),
                _ => return Err(format!("{} has at most three sizes", self.name)),
            },
            (RowKind::Pointer, Some((fill, count))) => format!("{{ {fill} = {} }}", number(count)),
            (RowKind::Pointer, None) if is_null(text) => quoted("null"),
            (RowKind::Pointer, None) if Format::of(text.as_ref()).is_some() => {
                format!("{{ file = {} }}", quoted(text))
            }
            (RowKind::Pointer, None) => {
                return Err(format!("{}: give {}", self.name, self.kind.hint()));
            }
            (RowKind::SharedBytes | RowKind::Value, _) => number(text),
        })
    }
}

impl Draft {
    /// The launch file's text, or the row that is wrong and why.
    pub fn to_toml(&self) -> Result<String, (usize, String)> {
        let (mut template, mut shape, mut arguments) = (Vec::new(), String::new(), String::new());
        for (index, row) in self.rows.iter().enumerate() {
            let value = row.toml().map_err(|why| (index, why))?;
            let line = format!("{} = {value}\n", key(&row.name));
            match row.kind {
                RowKind::Template => template.push(value),
                RowKind::Extent | RowKind::SharedBytes => shape += &line,
                RowKind::Pointer | RowKind::Value => arguments += &line,
            }
        }
        let template = Some(format!("<{}>", template.join(", "))).filter(|_| !template.is_empty());
        let kernel = [
            Some(&self.kernel),
            template.as_ref(),
            self.signature.as_ref(),
        ];
        let kernel: String = kernel.into_iter().flatten().map(String::as_str).collect();
        Ok(format!(
            "version = {VERSION}\nsource = {}\nkernel = {}\n{shape}\n\
             # To check or keep a result, add expect = \"want.npy\" or save = \"got.npy\" to its buffer.\n\
             [arguments]\n{arguments}",
            quoted(&self.source),
            quoted(&kernel),
        ))
    }

    /// What each row's arithmetic comes to, where it has any and needs no file or compiler.
    pub fn results(&self) -> Vec<Option<String>> {
        let file = self
            .to_toml()
            .ok()
            .and_then(|it| LaunchFile::parse(&self.path, &it).ok());
        let result = |row: &Row| {
            let amounts = row.amounts();
            let each = amounts
                .iter()
                .map(|it| number_in(file.as_ref()?, &Value::typed(it, 1)));
            let numbers = each.collect::<Option<Vec<Number>>>()?;
            let shown = Vec::from_iter(numbers.iter().map(Number::to_string));
            let is_plain = amounts
                .iter()
                .all(|it| it.parse::<f64>().is_ok() || it.parse::<bool>().is_ok());
            (!is_plain).then(|| shown.join(", "))
        };
        self.rows.iter().map(result).collect()
    }
}
