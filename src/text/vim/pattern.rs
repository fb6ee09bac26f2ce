//! Vim's patterns, translated for the regular expression crate.

use std::iter::Peekable;
use std::ops::Range;
use std::str::Chars;

use fancy_regex::{Regex, RegexBuilder};

/// Which characters are special with no backslash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Magic {
    VeryNo,
    No,
    Yes,
    Very,
}

/// What a group of the translation stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Numbered,
    Start,
    End,
}

#[derive(Debug)]
pub(super) struct Pattern {
    pub source: String,
    /// Whether a match may take in a line break.
    pub spans_lines: bool,
    /// `\%V`: it matches only inside the last selection.
    pub in_selection: bool,
    regex: Regex,
    groups: Vec<Group>,
}

#[derive(Clone, Debug)]
pub(super) struct Found {
    pub bytes: Range<usize>,
    /// `\1` to `\9`.
    pub groups: Vec<String>,
}

impl Pattern {
    /// `replacement` is what `~` stands for.
    pub fn new(source: &str, ignore_case: bool, replacement: &str) -> Result<Self, String> {
        let mut translator = Translator {
            rest: source.chars().peekable(),
            out: String::new(),
            magic: Magic::Yes,
            groups: Vec::new(),
            open: Vec::new(),
            atom: None,
            ignore_case,
            spans_lines: false,
            in_selection: false,
            replacement,
        };
        while translator.item()? {}
        let flags = if translator.ignore_case { "mi" } else { "m" };
        let regex = RegexBuilder::new(&format!("(?{flags}){}", translator.out)).build();
        Ok(Self {
            source: source.into(),
            spans_lines: translator.spans_lines,
            in_selection: translator.in_selection,
            regex: regex
                .map_err(|_| format!("{source} is not a pattern that can be used here."))?,
            groups: translator.groups,
        })
    }

    /// The first match from a byte on.
    pub fn find(&self, text: &str, from: usize) -> Option<Found> {
        if self.groups.is_empty() {
            let bytes = self.regex.find_from_pos(text, from).ok()??.range();
            let groups = Vec::new();
            return Some(Found { bytes, groups });
        }
        let captures = self.regex.captures_from_pos(text, from).ok()??;
        let (mut bytes, mut groups) = (captures.get(0)?.range(), Vec::new());
        for (group, found) in self.groups.iter().zip(captures.iter().skip(1)) {
            match (group, found) {
                (Group::Numbered, _) => groups.push(found.map_or("", |it| it.as_str()).into()),
                (Group::Start, Some(found)) => bytes.start = found.start(),
                (Group::End, Some(found)) => bytes.end = found.start(),
                _ => {}
            }
        }
        bytes.end = bytes.end.max(bytes.start);
        Some(Found { bytes, groups })
    }
}

/// Whether a pattern has a capital that is not part of an escape, for `smartcase`.
pub(super) fn has_capital(source: &str) -> bool {
    let mut rest = source.chars();
    while let Some(next) = rest.next() {
        match next {
            '\\' => drop(rest.next()),
            _ if next.is_uppercase() => return true,
            _ => {}
        }
    }
    false
}

/// Splits `pattern/rest` at the delimiter, which a backslash or a collection may hide.
pub(super) fn split(text: &str, delimiter: char) -> (String, Option<&str>) {
    let (mut pattern, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        match next {
            _ if next == delimiter => return (pattern, Some(rest.as_str())),
            '\\' => match rest.next() {
                Some('?') if delimiter == '?' => pattern.push('?'),
                escaped => pattern.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' => {
                let length = collection_length(rest.as_str()).unwrap_or(0);
                let (collection, after) = rest.as_str().split_at(length);
                pattern.extend(["[", collection]);
                rest = after.chars();
            }
            _ => pattern.push(next),
        }
    }
    (pattern, None)
}

/// The bytes after a `[`, up to and with the `]` that ends the collection.
fn collection_length(text: &str) -> Option<usize> {
    let mut at = usize::from(text.starts_with('^'));
    at += usize::from(text[at..].starts_with(']'));
    loop {
        at += match text.as_bytes()[at..] {
            [] => return None,
            [b']', ..] => return Some(at + 1),
            [b'\\', _, ..] => 2,
            [b'[', b':', ..] => text[at..].find(":]").map_or(1, |end| end + 2),
            _ => 1,
        };
    }
}

/// The members of the class that a letter names.
fn class(letter: char) -> Option<&'static str> {
    Some(match letter.to_ascii_lowercase() {
        's' => r" \t",
        'd' => "0-9",
        'w' => "0-9A-Za-z_",
        'a' => "A-Za-z",
        'l' => "a-z",
        'u' => "A-Z",
        'x' => "0-9A-Fa-f",
        'o' => "0-7",
        'h' => "A-Za-z_",
        _ => return None,
    })
}

fn control(letter: char) -> Option<char> {
    let index = "etrbn".find(letter)?;
    Some(['\x1b', '\t', '\r', '\x08', '\n'][index])
}

fn literal(character: char) -> String {
    match character.is_ascii_alphanumeric() || !character.is_ascii() {
        true => character.into(),
        false => format!(r"\x{:02x}", character as u8),
    }
}

struct Translator<'a> {
    rest: Peekable<Chars<'a>>,
    out: String,
    magic: Magic,
    groups: Vec<Group>,
    /// Where each group that is still open starts in `out`.
    open: Vec<usize>,
    /// Where the last atom starts in `out`. Nothing, at the start of a branch.
    atom: Option<usize>,
    ignore_case: bool,
    spans_lines: bool,
    in_selection: bool,
    replacement: &'a str,
}

impl Translator<'_> {
    /// The next character, and whether it has its special meaning.
    fn token(rest: &mut Peekable<Chars>, magic: Magic) -> Option<(char, bool)> {
        let escaped = rest.next_if_eq(&'\\').is_some();
        let Some(next) = rest.next() else {
            return escaped.then_some(('\\', false));
        };
        let special_from = match next {
            '^' | '$' => Magic::No,
            '.' | '*' | '[' | '~' => Magic::Yes,
            '(' | ')' | '|' | '+' | '?' | '=' | '{' | '@' | '<' | '>' | '%' | '&' => Magic::Very,
            _ => {
                return Some((
                    next,
                    escaped && (next.is_ascii_alphanumeric() || next == '_'),
                ));
            }
        };
        let is_anchor = special_from == Magic::No && magic == Magic::VeryNo;
        Some((
            next,
            if is_anchor {
                escaped
            } else {
                (magic >= special_from) != escaped
            },
        ))
    }

    fn push(&mut self, atom: &str) {
        self.atom = Some(self.out.len());
        self.out += atom;
    }

    fn takes(&mut self, wanted: char) -> bool {
        self.rest.next_if_eq(&wanted).is_some()
    }

    fn open_group(&mut self, opening: &str) {
        self.open.push(self.out.len());
        self.out += opening;
        self.atom = None;
    }

    /// Translates one item. Returns whether there was one.
    fn item(&mut self) -> Result<bool, String> {
        let Some((next, is_special)) = Self::token(&mut self.rest, self.magic) else {
            return match self.open.is_empty() {
                true => Ok(false),
                false => Err("The pattern has a \\( with no \\).".into()),
            };
        };
        let ends_branch = || match Self::token(&mut self.rest.clone(), self.magic) {
            Some((following, is_special)) => is_special && "|)&ncC".contains(following),
            None => true,
        };
        let is_anchor = self.magic == Magic::Very || self.magic == Magic::VeryNo;
        match next {
            _ if !is_special => self.push(&literal(next)),
            '^' if is_anchor || self.atom.is_none() || self.out.ends_with(r"\n") => self.out += "^",
            '$' if is_anchor || ends_branch() => self.push("$"),
            '*' if self.atom.is_none() => self.push(r"\*"),
            '.' => self.push("."),
            '*' | '+' | '?' | '=' | '{' | '@' => self.quantify(next)?,
            '[' => self.collection(false),
            '~' => self.push(&format!(
                "(?:{})",
                self.replacement.chars().map(literal).collect::<String>()
            )),
            '(' => {
                self.groups.push(Group::Numbered);
                self.open_group("(");
            }
            ')' => {
                self.atom = Some(
                    self.open
                        .pop()
                        .ok_or("The pattern has a \\) with no \\(.")?,
                );
                self.out += ")";
            }
            '|' => (self.out, self.atom) = (std::mem::take(&mut self.out) + "|", None),
            '<' => self.push(r"\b(?=\w)"),
            '>' => self.push(r"\b(?<=\w)"),
            '%' if self.takes('(') => self.open_group("(?:"),
            '%' if self.takes('V') => self.in_selection = true,
            '%' if self.takes('^') => self.anchor_to_file(r"\A"),
            '%' if self.takes('$') => self.anchor_to_file(r"(?=\n\z)"),
            'z' if self.takes('s') => self.mark(Group::Start),
            'z' if self.takes('e') => self.mark(Group::End),
            '1'..='9' => {
                let numbered = (1..)
                    .zip(&self.groups)
                    .filter(|(_, it)| **it == Group::Numbered);
                let index = numbered
                    .map(|(index, _)| index)
                    .nth(next as usize - '1' as usize);
                self.push(&format!(
                    r"(?:\{})",
                    index.ok_or("The pattern has no such group.")?
                ));
            }
            'c' | 'C' => self.ignore_case = next == 'c',
            'v' => self.magic = Magic::Very,
            'm' => self.magic = Magic::Yes,
            'M' => self.magic = Magic::No,
            'V' => self.magic = Magic::VeryNo,
            'n' => {
                self.spans_lines = true;
                self.push(r"\n");
            }
            '_' => {
                self.spans_lines = true;
                match self.rest.next() {
                    Some('.') => self.push("(?s:.)"),
                    Some(anchor @ ('^' | '$')) => self.push(&anchor.to_string()),
                    Some('[') => self.collection(true),
                    letter => self.class(letter.unwrap_or('_'), true)?,
                }
            }
            '^' | '$' => self.push(&literal(next)),
            _ => self.class(next, false)?,
        }
        Ok(true)
    }

    fn anchor_to_file(&mut self, anchor: &str) {
        self.spans_lines = true;
        self.push(anchor);
    }

    fn mark(&mut self, group: Group) {
        self.groups.push(group);
        self.out += "()";
    }

    fn class(&mut self, letter: char, with_break: bool) -> Result<(), String> {
        let line_break = if with_break == letter.is_lowercase() {
            r"\n"
        } else {
            ""
        };
        let atom = match (letter, class(letter), control(letter)) {
            ('a'..='z', Some(members), _) => format!("(?-i:[{members}{line_break}])"),
            (_, Some(members), _) => format!("(?-i:[^{members}{line_break}])"),
            (_, _, Some(character)) => literal(character),
            ('k' | 'i', ..) => format!(r"[\w{line_break}]"),
            ('K' | 'I', ..) => r"[^\W0-9]".into(),
            ('f', ..) => r"[\w/.+,#$%~=-]".into(),
            ('p', ..) => ".".into(),
            ('%' | '&' | 'z' | '_', ..) => {
                return Err(format!("This use of \\{letter} is not supported."));
            }
            _ => literal(letter),
        };
        self.push(&atom);
        Ok(())
    }

    fn collection(&mut self, with_break: bool) {
        let rest: String = self.rest.clone().collect();
        let Some(length) = collection_length(&rest) else {
            return self.push(r"\[");
        };
        self.rest.nth(rest[..length].chars().count() - 1);
        let inverted = rest.starts_with('^');
        let mut members = rest[usize::from(inverted)..length - 1].chars();
        let mut set = String::new();
        while let Some(next) = members.next() {
            let after = members.as_str();
            match (next, after.chars().next()) {
                ('[', Some(':')) if after.contains(":]") => {
                    let (name, after) = after.split_once(":]").unwrap_or_default();
                    set += &format!("[{name}:]");
                    members = after.chars();
                }
                ('\\', Some(escaped))
                    if control(escaped).is_some() || "\\]^-".contains(escaped) =>
                {
                    self.spans_lines |= escaped == 'n';
                    set += &literal(control(escaped).unwrap_or(escaped));
                    members.next();
                }
                ('-', Some(_)) if !set.is_empty() => set.push('-'),
                _ => set += &literal(next),
            }
        }
        let line_break = if with_break != inverted { r"\n" } else { "" };
        self.push(&format!(
            "[{}{set}{line_break}]",
            if inverted { "^" } else { "" }
        ));
    }

    fn quantify(&mut self, sign: char) -> Result<(), String> {
        let start = self
            .atom
            .ok_or_else(|| format!("In the pattern, {sign} follows nothing."))?;
        let (before, after) = match sign {
            '=' => ("(?:", ")?".into()),
            '{' => ("(?:", format!("){}", self.bounds()?)),
            '@' => match (self.takes('<'), self.rest.next()) {
                (false, Some('=')) => ("(?=", ")".into()),
                (false, Some('!')) => ("(?!", ")".into()),
                (false, Some('>')) => ("(?>", ")".into()),
                (true, Some('=')) => ("(?<=", ")".into()),
                (true, Some('!')) => ("(?<!", ")".into()),
                _ => return Err("This use of \\@ is not supported.".into()),
            },
            _ => ("(?:", format!("){sign}")),
        };
        self.out.insert_str(start, before);
        self.out += &after;
        Ok(())
    }

    /// What follows `\{`.
    fn bounds(&mut self) -> Result<String, String> {
        let lazy = if self.takes('-') { "?" } else { "" };
        let inside =
            std::iter::from_fn(|| self.rest.next_if(|it| it.is_ascii_digit() || *it == ','));
        let inside: String = inside.collect();
        self.takes('\\');
        if !self.takes('}') {
            return Err("The pattern has a \\{ with no }.".into());
        }
        let (least, most) = inside.split_once(',').unwrap_or((&inside, &inside));
        let least = if least.is_empty() { "0" } else { least };
        Ok(format!("{{{least},{most}}}{lazy}"))
    }
}
