//! What the debug tables leave out, read from the source: macros, constants and template parameters.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::lines::is_same_file;
use crate::cxx::{Token, is_name, tokens};
use crate::emulator::findings::SourceLine;
use crate::geometry::source::preprocess;
use crate::words::with_line_feeds;

/// Stands between the program and an expression that is preprocessed after it.
const DIVIDER: &str = "__warpdeck_expression";

#[derive(Default)]
pub struct Sources {
    /// The source, and then its headers.
    files: Vec<(PathBuf, String)>,
    /// The flags' macros, as directives.
    defines: String,
    constants: OnceLock<HashMap<String, Option<Constant>>>,
}

#[derive(Clone, PartialEq)]
pub struct Constant {
    pub type_name: String,
    pub value: String,
}

impl Sources {
    pub fn new(files: Vec<(PathBuf, String)>, defines: &[String]) -> Self {
        let directive = |define: &str| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            format!("#define {name} {value}\n")
        };
        let defines = defines.iter().map(String::as_str);
        let files = files
            .into_iter()
            .map(|(path, text)| (path, with_line_feeds(&text)));
        Self {
            files: files.collect(),
            defines: defines.map(directive).collect(),
            constants: OnceLock::new(),
        }
    }

    fn preprocessed(&self, ending: &str) -> String {
        let header = |name: &str| {
            let name = Path::new(name);
            let ending: PathBuf = name
                .iter()
                .skip_while(|it| *it == ".." || *it == ".")
                .collect();
            let found = self.files.iter().find(|it| it.0.ends_with(&ending));
            found.map(|it| it.1.clone())
        };
        let source = self.files.first().map_or("", |it| &it.1);
        preprocess(&format!("{}{source}\n{ending}", self.defines), &header)
    }

    /// With its macros expanded, but for those that [`Self::constant`] knows.
    pub fn expand(&self, expression: &str) -> Option<String> {
        let text = self.preprocessed(&format!(";{DIVIDER} {expression}\n"));
        Some(text.rsplit_once(DIVIDER)?.1.trim().to_owned())
    }

    /// One that is declared outside any function. A name with two values has none.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        let all = self
            .constants
            .get_or_init(|| constants(&self.preprocessed("")));
        all.get(name)?.as_ref()
    }

    /// The argument for a parameter of a template around this heading. `signature` has them all.
    pub fn template_argument(
        &self,
        heading: &SourceLine,
        signature: &str,
        name: &str,
    ) -> Option<String> {
        let given = code(signature.contains('<').then_some(signature)?);
        let file = self
            .files
            .iter()
            .find(|it| is_same_file(&it.0, &heading.file));
        let all = code(&file?.1);
        let before = all.partition_point(|it| it.line < heading.line as usize);
        for start in (0..before).rev().filter(|&it| all[it].text == "template") {
            let parameters = list(&all[start + 1..]);
            let is_it = |parameter: &&[Token]| {
                let declarator = parameter.iter().take_while(|it| it.text != "=");
                declarator.last().is_some_and(|it| it.text == name)
            };
            let Some(place) = parameters.iter().position(is_it) else {
                continue;
            };
            let length: usize = parameters.iter().map(|it| it.len() + 1).sum();
            let head = all.get(start + 2 + length..).unwrap_or_default().windows(2);
            // A name with a `<` after it is another template's, or a specialisation's.
            let declared = head.take_while(|it| !matches!(it[0].text, "{" | ";"));
            let declared = declared.filter(|it| {
                is_name(it[0].text) && matches!(it[1].text, "(" | "{" | ":" | "final")
            });
            for word in declared.map(|it| it[0].text) {
                if let Some(at) = given
                    .windows(2)
                    .position(|it| it[0].text == word && it[1].text == "<")
                {
                    return list(&given[at + 1..]).get(place).map(|it| joined(it));
                }
            }
        }
        None
    }
}

fn code(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|it| it.text != "\n").collect()
}

fn joined(words: &[Token]) -> String {
    Vec::from_iter(words.iter().map(|it| it.text)).join(" ")
}

/// The items of a leading `<a, b>`.
fn list<'a>(words: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let (mut items, mut start, mut depth) = (Vec::new(), 1, 0);
    for (place, word) in words.iter().enumerate() {
        depth += match word.text {
            "<" | "(" => 1,
            ">" | ")" => -1,
            ">>" => -2,
            ">>>" => -3,
            _ => 0,
        };
        if place > 0 && (depth <= 0 || depth == 1 && word.text == ",") {
            items.push(&words[start..place]);
            start = place + 1;
        }
        if depth <= 0 {
            break;
        }
    }
    items
}

fn constants(text: &str) -> HashMap<String, Option<Constant>> {
    let (words, mut found) = (code(text), HashMap::<_, Option<Constant>>::new());
    let mut define = |name: &str, type_name: &str, value: String| {
        let type_name = type_name.to_owned();
        let constant = Some(Constant { type_name, value });
        let known = found
            .entry(name.to_owned())
            .or_insert_with(|| constant.clone());
        known.take_if(|it| Some(&*it) != constant.as_ref());
    };
    let (mut start, mut next) = (0, 0);
    while let Some(word) = words.get(next) {
        let head = &words[start..next];
        let has = |text| head.iter().any(|it| it.text == text);
        next += 1;
        match word.text {
            "{" if has("enum") => {
                let end = next + words[next..].iter().take_while(|it| it.text != "}").count();
                let mut implied = "0".to_owned();
                for item in items(&words[next..end]) {
                    if let [name, rest @ ..] = item {
                        let value = rest.get(1..).filter(|it| !it.is_empty()).map(joined);
                        define(name.text, "", value.unwrap_or(implied));
                        implied = format!("{} + 1", name.text);
                    }
                }
                next = end;
            }
            // A function's body, or an array's elements.
            "{" if has(")") || has("=") => {
                let mut depth = 1;
                while depth > 0 && next < words.len() {
                    depth +=
                        i32::from(words[next].text == "{") - i32::from(words[next].text == "}");
                    next += 1;
                }
            }
            ";" if has("const") || has("constexpr") => {
                let equals = head.iter().position(|it| it.text == "=").unwrap_or(0);
                let (ty, declarators) = head.split_at(equals.saturating_sub(1));
                for item in items(declarators) {
                    if let [name, equals, value @ ..] = item
                        && is_name(name.text)
                        && equals.text == "="
                    {
                        define(name.text, &joined(ty), joined(value));
                    }
                }
            }
            "{" | "}" | ";" => {}
            _ => continue,
        }
        start = next;
    }
    found
}

/// Splits at the commas that are in no parentheses.
fn items<'a>(words: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    let mut depth = 0;
    words.split(move |word| {
        depth += i32::from(word.text == "(") - i32::from(word.text == ")");
        depth == 0 && word.text == ","
    })
}
