//! Reads `NAME.launch.toml`. What a value means waits for the type of its parameter.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml_edit::{Document, Item, TableLike};

use super::Mistake;
use crate::arrays::Number;
use crate::compile::Overlays;
use crate::toml_file;
use crate::words::with_line_feeds;

pub const VERSION: i128 = 1;
const LIMIT_MB: u64 = 16;
const KEYS: [&str; 13] = [
    "version",
    "source",
    "ptx",
    "kernel",
    "symbol",
    "flags",
    "grid",
    "block",
    "shared_bytes",
    "cooperative",
    "arguments",
    "buffers",
    "variables",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchFile {
    pub path: PathBuf,
    pub source: Option<PathBuf>,
    /// It serves where there is no source.
    pub ptx: Option<PathBuf>,
    pub code_line: u32,
    /// As C++ names it, with its parameters' types if it is overloaded.
    pub kernel: String,
    pub kernel_line: u32,
    /// Its name in `ptx`.
    pub symbol: Option<String>,
    pub flags: Vec<String>,
    pub grid: Value,
    pub block: Value,
    pub shared_bytes: Option<Value>,
    pub is_cooperative: bool,
    pub arguments: Table,
    /// Memory that only pointers inside other memory lead to, or that several arguments share.
    pub buffers: Table,
    pub variables: Table,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub line: u32,
    pub data: Data,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Data {
    Number(Number),
    Flag(bool),
    Text(String),
    List(Vec<Value>),
    Table(Table),
}

/// In the order of the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table(pub Vec<(String, Value)>);

impl Table {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|it| it.0 == key).map(|it| &it.1)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| it.0.as_str())
    }

    pub fn stray(&self, known: &[&str]) -> Option<&(String, Value)> {
        self.0.iter().find(|it| !known.contains(&it.0.as_str()))
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.data {
            Data::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The items of a list, or else itself.
    pub fn items(&self) -> &[Self] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Calls `visit` for this value and each one inside it, with the key that it stands under.
    pub fn walk<'a>(&'a self, key: &'a str, visit: &mut impl FnMut(&'a str, &'a Self)) {
        visit(key, self);
        match &self.data {
            Data::List(items) => items.iter().for_each(|item| item.walk(key, visit)),
            Data::Table(table) => table.0.iter().for_each(|it| it.1.walk(&it.0, visit)),
            _ => {}
        }
    }

    /// As it is typed on a command line or in a form. What is not TOML is text, such as `n * 2`.
    pub fn typed(text: &str, line: u32) -> Self {
        let parsed = text.trim().parse::<toml_edit::Value>();
        let data = parsed.map(|it| Lines(vec![0; line as usize - 1]).value(&it, line).data);
        let data = data.unwrap_or_else(|_| Data::Text(text.trim().into()));
        Self { line, data }
    }
}

/// Where each line but the first starts.
struct Lines(Vec<usize>);

impl Lines {
    fn of(&self, span: Option<Range<usize>>, otherwise: u32) -> u32 {
        let line = |span: Range<usize>| self.0.partition_point(|at| *at <= span.start) as u32 + 1;
        span.map_or(otherwise, line)
    }

    fn table(&self, table: &dyn TableLike, line: u32) -> Table {
        let each = table.iter().map(|(key, item)| {
            let line = self.of(table.key(key).and_then(|key| key.span()), line);
            (key.to_owned(), self.item(item, line))
        });
        Table(each.collect())
    }

    fn item(&self, item: &Item, line: u32) -> Value {
        let nested = |table: &toml_edit::Table| Value {
            line: self.of(table.span(), line),
            data: Data::Table(self.table(table, line)),
        };
        let data = match item {
            Item::Value(value) => return self.value(value, line),
            Item::Table(table) => nested(table).data,
            Item::ArrayOfTables(tables) => Data::List(tables.iter().map(nested).collect()),
            Item::None => Data::Table(Table::default()),
        };
        Value { line, data }
    }

    fn value(&self, value: &toml_edit::Value, line: u32) -> Value {
        use toml_edit::Value as Toml;
        let line = self.of(value.span(), line);
        let data = match value {
            Toml::String(text) => Data::Text(text.value().clone()),
            Toml::Integer(whole) => Data::Number(Number::Whole((*whole.value()).into())),
            Toml::Float(real) => Data::Number(Number::Real(*real.value())),
            Toml::Boolean(flag) => Data::Flag(*flag.value()),
            Toml::Datetime(date) => Data::Text(date.value().to_string()),
            Toml::Array(items) => Data::List(items.iter().map(|it| self.value(it, line)).collect()),
            Toml::InlineTable(table) => Data::Table(self.table(table, line)),
        };
        Value { line, data }
    }
}

/// A file's unsaved text if it has any, with plain line ends and no byte order mark.
pub fn text_of(path: &Path, overlays: &Overlays, limit_mb: u64) -> std::io::Result<String> {
    let saved = || match path.metadata()? {
        it if !it.is_file() => Err(std::io::Error::other("it is not a file")),
        it if it.len() > limit_mb * 1_000_000 => {
            Err(std::io::Error::other(format!("it is over {limit_mb} MB")))
        }
        _ => Ok(encoding_rs::UTF_8
            .decode(&std::fs::read(path)?)
            .0
            .into_owned()),
    };
    let text = (overlays.get(path)).map_or_else(saved, |text| Ok(text.to_string()))?;
    Ok(with_line_feeds(text.trim_start_matches('\u{feff}')))
}

impl LaunchFile {
    pub fn read(path: &Path, overlays: &Overlays) -> Result<Self, Mistake> {
        let text = text_of(path, overlays, LIMIT_MB).map_err(|cause| Mistake {
            file: path.to_owned(),
            line: 1,
            message: format!("cannot read it: {cause}"),
        })?;
        Self::parse(path, &text)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, Mistake> {
        let wrong = |line, message: String| Mistake {
            file: path.to_owned(),
            line,
            message,
        };
        let text = &*toml_file::plain(text);
        let lines = Lines(text.match_indices('\n').map(|(at, _)| at + 1).collect());
        let document = Document::parse(text).map_err(|error| {
            let why = toml_file::mistake(text, error.span(), error.message());
            wrong(
                why.line as u32,
                format!("this is not TOML: {}", why.message),
            )
        })?;
        let top = lines.table(document.as_table(), 1);
        let needed = |key: &str, example: &str| {
            let missing = || {
                wrong(
                    1,
                    format!("{key} is missing: add {key} = {example} at the top"),
                )
            };
            top.get(key).ok_or_else(missing)
        };
        let version = needed("version", "1")?;
        let is_quoted = version.text().is_some_and(|it| it.parse() == Ok(VERSION));
        if version.data != Data::Number(Number::Whole(VERSION)) && !is_quoted {
            let message = "this warpdeck reads launch files of version = 1, and this is another";
            return Err(wrong(version.line, message.into()));
        }
        if let Some((key, value)) = top.stray(&KEYS) {
            let message = format!(
                "{key} is not a key of a launch file. An argument goes under [arguments], and \
                 the keys here are {}",
                KEYS[..10].join(", ")
            );
            return Err(wrong(value.line, message));
        }
        let text = |key: &str, value: &Value| {
            let unquoted = || wrong(value.line, format!("{key} takes text in quotes"));
            value.text().map(str::to_owned).ok_or_else(unquoted)
        };
        let optional = |key| top.get(key).map(|it| text(key, it)).transpose();
        let table = |key| match top.get(key) {
            None => Ok(Table::default()),
            Some(value) => (value.table().cloned())
                .ok_or_else(|| wrong(value.line, format!("write [{key}], and then NAME = VALUE"))),
        };
        let code = (top.get("source").or(top.get("ptx")))
            .map_or_else(|| needed("source", "\"kernel.cu\""), Ok)?;
        let kernel = needed("kernel", "\"NAME\"")?;
        let flags = top.get("flags").map(Value::items).unwrap_or_default();
        let is_cooperative = match top.get("cooperative") {
            None => false,
            Some(value) => match value.data {
                Data::Flag(flag) => flag,
                _ => return Err(wrong(value.line, "cooperative is true or false".into())),
            },
        };
        Ok(Self {
            path: path.to_owned(),
            source: optional("source")?.map(|name| beside(path, &name)),
            ptx: optional("ptx")?.map(|name| beside(path, &name)),
            code_line: code.line,
            kernel: text("kernel", kernel)?.trim().replace('\n', " "),
            kernel_line: kernel.line,
            symbol: optional("symbol")?,
            flags: (flags.iter().map(|it| text("flags", it))).collect::<Result<_, _>>()?,
            grid: needed("grid", "[4]")?.clone(),
            block: needed("block", "[256]")?.clone(),
            shared_bytes: top.get("shared_bytes").cloned(),
            is_cooperative,
            arguments: table("arguments")?,
            buffers: table("buffers")?,
            variables: table("variables")?,
        })
    }

    /// The path that the file means by `name`.
    pub fn beside(&self, name: &str) -> PathBuf {
        beside(&self.path, name)
    }

    pub fn mistake(&self, line: u32, message: impl Into<String>) -> Mistake {
        Mistake {
            file: self.path.clone(),
            line,
            message: message.into(),
        }
    }

    /// Every value that the launch is made of, under its name.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let shape = [("grid", &self.grid), ("block", &self.block)];
        let shared = self.shared_bytes.iter().map(|it| ("shared_bytes", it));
        let named = [&self.arguments, &self.buffers, &self.variables].map(|it| &it.0);
        let named = named.into_iter().flatten().map(|it| (&*it.0, &it.1));
        shape.into_iter().chain(shared).chain(named)
    }

    /// Takes `NAME=VALUE` from a command line, for an argument, a variable or the shape.
    pub fn change(&mut self, setting: &str) -> Result<(), Mistake> {
        let (name, text) = setting.split_once('=').unwrap_or_default();
        let unknown = self.mistake(
            self.kernel_line,
            format!(
                "`{setting}` is not NAME=VALUE for grid, block, shared_bytes or one of: {}",
                Vec::from_iter(self.arguments.keys()).join(", ")
            ),
        );
        let mut named = self.arguments.0.iter_mut().chain(&mut self.variables.0);
        let place = match (name, named.find(|it| it.0 == name)) {
            (_, Some((_, value))) => value,
            ("grid", _) => &mut self.grid,
            ("block", _) => &mut self.block,
            ("shared_bytes", _) => self.shared_bytes.insert(self.block.clone()),
            _ => return Err(unknown),
        };
        *place = Value::typed(text, place.line);
        Ok(())
    }
}

fn beside(file: &Path, name: &str) -> PathBuf {
    let path = file.parent().unwrap_or(file).join(name);
    // An editor's unsaved text is found by a path with no `..` in it.
    let folder = path.parent().filter(|_| name.contains("./"));
    let tidy = folder.and_then(|it| Some(it.canonicalize().ok()?.join(path.file_name()?)));
    tidy.unwrap_or(path)
}
