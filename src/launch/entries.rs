//! The kernels and variables that a PTX text declares. It need not be PTX that the emulator can run.

use std::sync::LazyLock;

use regex::Regex;

use super::types::Type;
use crate::arrays::Element;
use crate::emulator::findings::{SourceLine, demangle, parameter_types};

macro_rules! regex {
    ($pattern:literal) => {
        LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"))
    };
}

pub struct Entry<'a> {
    pub symbol: &'a str,
    /// As far as its name and its declaration tell.
    pub parameters: Vec<Type>,
}

pub struct Variable<'a> {
    pub symbol: &'a str,
    pub bytes: u64,
    /// What follows its `=`.
    pub initial: &'a str,
}

pub fn entries(ptx: &str) -> Vec<Entry<'_>> {
    static ENTRY: LazyLock<Regex> = regex!(r"\.entry\s+([[:word:]$]+)\s*(?:\(([^)]*)\))?");
    let mut entries = Vec::<Entry>::new();
    for found in ENTRY.captures_iter(ptx) {
        let symbol = found.get(1).map_or("", |it| it.as_str());
        let declared = found.get(2).map_or("", |it| it.as_str()).split(".param ");
        let mut parameters = Vec::from_iter(declared.skip(1).map(declared_type));
        let names = parameter_types(symbol).filter(|it| it.len() == parameters.len());
        for (known, name) in parameters.iter_mut().zip(names.unwrap_or_default()) {
            if let Some(named) = Type::named(&name).filter(|it| it.bytes() == known.bytes()) {
                *known = named;
            }
        }
        if entries.iter().all(|it| it.symbol != symbol) {
            entries.push(Entry { symbol, parameters });
        }
    }
    entries
}

pub fn variables(ptx: &str) -> impl Iterator<Item = Variable<'_>> {
    static VARIABLE: LazyLock<Regex> = regex!(
        r"(?m)^[.a-z ]*\.(?:global|const) [^=;\[]*?([[:word:]$]+)(?:\[[0-9]*\])*\s*(?:=([^;]*))?;"
    );
    VARIABLE.captures_iter(ptx).filter_map(|found| {
        Some(Variable {
            symbol: found.get(1)?.as_str(),
            bytes: declared_type(found[0].split('=').next()?).bytes(),
            initial: found.get(2).map_or("", |it| it.as_str().trim()),
        })
    })
}

impl Variable<'_> {
    /// Its first value, if that is a list of bytes.
    pub fn initial_bytes(&self) -> Vec<u8> {
        let items = self.initial.trim_matches(['{', '}']).split(',');
        let mut bytes = Vec::from_iter(items.filter_map(|it| it.trim().parse().ok()));
        bytes.resize(self.bytes as usize, 0);
        bytes
    }
}

/// Of a declaration such as `.align 8 .b8 name[24]`. An integer's register may hold anything.
fn declared_type(declaration: &str) -> Type {
    static KIND: LazyLock<Regex> = regex!(r"\.([busf])([0-9]+)\s[^\[]*(?:\[([0-9]+)\])?");
    let Some(found) = KIND.captures(declaration) else {
        return Type::Unknown;
    };
    let number = |index| found.get(index)?.as_str().parse::<u64>().ok();
    let bytes = (number(2).unwrap_or(8) / 8).saturating_mul(number(3).unwrap_or(1));
    match Element::real(bytes as usize) {
        Some(element) if &found[1] == "f" && number(3).is_none() => Type::Number(element),
        _ => Type::Opaque(bytes),
    }
}

/// What a source would call the symbol, with its template arguments, and then its parameters.
pub fn source_name(symbol: &str) -> (String, String) {
    let whole = demangle(symbol).replace("(anonymous namespace)::", "");
    let whole = whole.strip_prefix("void ").unwrap_or(&whole);
    let (name, parameters) = split_parameters(whole);
    (name.into(), parameters.into())
}

/// Parts `f<T>(int)` before its last parentheses.
pub fn split_parameters(signature: &str) -> (&str, &str) {
    let mut depth = 0;
    let opening = signature.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    });
    let opening = opening.filter(|_| signature.ends_with(')'));
    signature.split_at(opening.unwrap_or(signature.len()))
}

/// Where its line table says that a kernel's definition starts.
pub fn definition(ptx: &str, symbol: &str) -> Option<SourceLine> {
    let symbol = regex::escape(symbol);
    let start =
        format!(r"\.entry\s+{symbol}\s*\([^)]*\)[^;{{]*\{{[^}}]*?\.loc\s+([0-9]+)\s+([0-9]+)");
    let (_, [file, line]) = Regex::new(&start).ok()?.captures(ptx)?.extract();
    let named = Regex::new(&format!(r#"\.file\s+{file}\s+"([^"]+)""#)).ok()?;
    Some(SourceLine {
        file: named.captures(ptx)?[1].into(),
        line: line.parse().ok()?,
    })
}

/// The files that its line table names.
pub fn files(ptx: &str) -> impl Iterator<Item = &str> {
    static FILE: LazyLock<Regex> = regex!(r#"(?m)^\s*\.file\s+[0-9]+\s+"([^"]+)""#);
    (FILE.captures_iter(ptx)).filter_map(|found| Some(found.get(1)?.as_str()))
}
