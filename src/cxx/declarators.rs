//! Parses a declaration, and tells it from an expression, without knowing which names are types.

use super::stretch::Stretch;
use super::tokens::is_name;

/// These are followed by a group that says nothing of the type.
const ATTRIBUTES: [&str; 8] = [
    "__align__",
    "__attribute__",
    "__cluster_dims__",
    "__declspec",
    "__launch_bounds__",
    "__maxnreg__",
    "__builtin_align__",
    "alignas",
];
const TYPE_KEYWORDS: [&str; 3] = ["class", "struct", "union"];
const QUALIFIERS: [&str; 15] = [
    "const",
    "constexpr",
    "enum",
    "extern",
    "friend",
    "inline",
    "mutable",
    "register",
    "restrict",
    "static",
    "thread_local",
    "typedef",
    "typename",
    "volatile",
    "\"C\"",
];
const BUILT_IN: [&str; 11] = [
    "auto", "bool", "char", "double", "float", "int", "long", "short", "signed", "unsigned", "void",
];
/// These may stand before a name that is not being declared.
const OPERATORS: [&str; 8] = [
    "and", "asm", "delete", "new", "not", "or", "sizeof", "throw",
];

#[derive(Default)]
pub struct Declaration<'a> {
    /// Such as `const` and `__shared__`.
    pub qualifiers: Vec<&'a str>,
    /// Without the qualifiers, and without any declarator's pointers and brackets.
    pub base: String,
    /// There is at least one. A parameter's may have no name.
    pub declarators: Vec<Declarator<'a>>,
}

#[derive(Clone, Default)]
pub struct Declarator<'a> {
    pub name: Stretch<'a>,
    pub pointers: usize,
    /// What is between each pair of brackets.
    pub sizes: Vec<Stretch<'a>>,
    /// As in `(*rows)[4]`, where the brackets are those of what it points to.
    pub is_bracketed: bool,
    pub is_reference: bool,
    /// A function's parameters or an object's arguments, with their parentheses.
    pub parameters: Option<Stretch<'a>>,
    pub value: Option<Stretch<'a>>,
}

/// Whether a declaration must go on after this word.
pub fn awaits_name(word: &str) -> bool {
    is_qualifier(word) || BUILT_IN.contains(&word)
}

fn is_qualifier(word: &str) -> bool {
    let is_cudas = word.starts_with("__") && (word.ends_with("__") || word == "__restrict");
    is_cudas || QUALIFIERS.contains(&word) || TYPE_KEYWORDS.contains(&word)
}

impl<'a> Declaration<'a> {
    /// None if the statement is an expression.
    pub fn of_statement(text: Stretch<'a>) -> Option<Self> {
        let declaration = Self::of_parameter(text)?;
        (!declaration.declarators[0].name.is_empty()).then_some(declaration)
    }

    pub fn of_parameter(mut rest: Stretch<'a>) -> Option<Self> {
        let mut declaration = Self::default();
        declaration.take_type(&mut rest)?;
        let first = Declarator::of(rest.take_until(","))?;
        let others = rest.split(",").map_while(Declarator::of);
        declaration.declarators = std::iter::once(first).chain(others).collect();
        Some(declaration)
    }

    pub fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    /// Of several names in a row, as after a macro that we have not seen, the last is the declarator.
    fn take_type(&mut self, rest: &mut Stretch<'a>) -> Option<()> {
        let mut words = Vec::new();
        loop {
            let (word, mut after) = (rest.peek(), *rest);
            if skip_attribute(&mut after) {
            } else if OPERATORS.contains(&word) {
                return None;
            } else if is_qualifier(word) {
                self.qualifiers.push(after.take_item().peek());
            } else if word == "{" && TYPE_KEYWORDS.iter().any(|it| self.is(it)) {
                after.take_item();
                words.extend(words.is_empty().then_some("{...}"));
            } else if BUILT_IN.contains(&word) {
                words.push(after.take_item().text());
            } else if take_name(&mut after).is_some() && (words.is_empty() || has_name_next(after))
            {
                if word == "decltype" {
                    after.take("(");
                }
                words.push(rest.before(after).text());
            } else {
                self.base = words.join(" ");
                return (!words.is_empty()).then_some(());
            }
            *rest = after;
        }
    }
}

fn has_name_next(mut rest: Stretch) -> bool {
    skip_attribute(&mut rest);
    is_name(rest.peek())
}

fn skip_attribute(rest: &mut Stretch) -> bool {
    if ATTRIBUTES.contains(&rest.peek()) && rest.peek_second() == "(" {
        rest.take_item();
        return rest.take("(").is_some();
    }
    rest.text().starts_with("[[") && rest.take("[").is_some()
}

/// Takes `a::b<c>::d`, and gives its last name.
fn take_name<'a>(rest: &mut Stretch<'a>) -> Option<Stretch<'a>> {
    rest.take("::");
    loop {
        let name = is_name(rest.peek()).then(|| rest.take_item())?;
        rest.take_angles();
        if rest.take("::").is_none() {
            return Some(name);
        }
    }
}

impl<'a> Declarator<'a> {
    fn of(mut rest: Stretch<'a>) -> Option<Self> {
        let mut parts = Self::default();
        parts.take_core(&mut rest);
        // `(*rows)[4]`, unlike the `(*p)` of a call, has more after it.
        if parts.name.is_empty() && rest.peek() == "(" {
            let mut inner = rest.take_item().inside();
            (matches!(inner.peek(), "*" | "&") && matches!(rest.peek(), "[" | "(")).then_some(())?;
            parts.take_core(&mut inner);
            parts.is_bracketed = true;
        }
        while !rest.is_empty() {
            if skip_attribute(&mut rest) {
                continue;
            }
            let item = rest.take_item();
            match item.peek() {
                "[" => parts.sizes.push(item.inside()),
                "{" => parts.value = Some(item),
                "=" => parts.value = std::mem::take(&mut rest).filled(),
                "(" if parts.parameters.is_none() => parts.parameters = Some(item),
                // What follows a function's parameters, such as `const`, changes nothing here.
                _ if parts.parameters.is_some() => break,
                _ => return None,
            }
        }
        Some(parts)
    }

    fn take_core(&mut self, rest: &mut Stretch<'a>) {
        loop {
            match rest.peek() {
                _ if skip_attribute(rest) => continue,
                "*" => self.pointers += 1,
                "&" | "&&" => self.is_reference = true,
                word if word == "..." || is_qualifier(word) => {}
                _ => break,
            }
            rest.take_item();
        }
        self.name = take_name(rest).unwrap_or_default();
    }

    pub fn indirections(&self) -> usize {
        self.pointers + self.sizes.len()
    }
}
