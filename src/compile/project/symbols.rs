//! What a source defines and what it only declares, read from its text without a compiler.

use std::collections::BTreeSet;

use crate::cxx::{Kind, lexemes};

/// The only signs that tell a declaration's shape.
const SIGNS: [&str; 8] = ["(", ")", "{", "}", "[", ";", "=", ","];
/// Words that a bracket follows, and that are not the name of what is declared.
const ATTRIBUTES: [&str; 7] = [
    "__launch_bounds__",
    "__attribute__",
    "__align__",
    "alignas",
    "decltype",
    "static_assert",
    "operator",
];

#[derive(Debug, Default)]
pub struct Symbols {
    pub defined: BTreeSet<String>,
    pub declared: BTreeSet<String>,
    /// Of the declared, those that device code uses.
    pub on_device: BTreeSet<String>,
}

impl Symbols {
    pub fn has_main(&self) -> bool {
        self.defined.contains("main")
    }

    pub fn read(&mut self, text: &[u8]) {
        let mut tokens = lexemes(text)
            .filter(|it| !it.in_directive)
            .filter_map(|it| {
                let token = str::from_utf8(&text[it.span]).ok()?;
                (it.kind == Kind::Name || SIGNS.contains(&token)).then_some(token)
            });
        let mut statement = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                ";" | "}" => self.note(&std::mem::take(&mut statement), false),
                "{" if opens_scope(&statement) => statement.clear(),
                "{" => {
                    self.note(&std::mem::take(&mut statement), true);
                    skip_to(&mut tokens, "{", "}");
                }
                "(" => {
                    skip_to(&mut tokens, "(", ")");
                    match statement.last() {
                        Some(last) if ATTRIBUTES.contains(last) => drop(statement.pop()),
                        _ => statement.push(token),
                    }
                }
                _ => statement.push(token),
            }
        }
    }

    fn note(&mut self, statement: &[&str], has_body: bool) {
        let has = |word| statement.contains(&word);
        if has("typedef") || has("using") {
            return;
        }
        let first_sign = statement.iter().position(|it| ["(", "=", "["].contains(it));
        let is_function = match statement.iter().position(|token| *token == "(") {
            // A template's parameters may have defaults.
            Some(bracket) => (Some(bracket) == first_sign || has("template")).then_some(bracket),
            None => None,
        };
        let end = is_function.or(first_sign).unwrap_or(statement.len());
        let Some(name) = statement[..end].last().map(|name| name.to_string()) else {
            return;
        };
        if is_function.is_some() && !has_body || is_function.is_none() && has("extern") {
            if ["__device__", "__constant__", "__managed__"]
                .into_iter()
                .any(has)
            {
                self.on_device.insert(name.clone());
            }
            if !has("__shared__") {
                self.declared.insert(name);
            }
        } else {
            self.defined.insert(name);
        }
    }
}

/// Whether declarations follow the brace, as in a namespace or a class, and not code.
fn opens_scope(statement: &[&str]) -> bool {
    let is_scope = |word: &&str| ["namespace", "class", "struct"].contains(word);
    statement == ["extern"]
        || statement.iter().any(is_scope) && !statement.contains(&"(") && !statement.contains(&"=")
}

fn skip_to<'a>(tokens: &mut impl Iterator<Item = &'a str>, open: &str, close: &str) {
    let mut depth = 1;
    tokens.find(|token| {
        depth += i32::from(*token == open) - i32::from(*token == close);
        depth == 0
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: [&str; 3]) {
        let mut symbols = Symbols::default();
        symbols.read(text.as_bytes());
        let sets = [symbols.defined, symbols.declared, symbols.on_device];
        assert_eq!(sets.map(|set| Vec::from_iter(set).join(" ")), expected);
    }

    #[test]
    fn definitions_are_told_from_declarations() {
        check(
            "int main(int n) { f(n); { g(); } } void f(int);",
            ["main", "f", ""],
        );
        check(
            "// int main() {}\r\n/* { */ char s[] = \"main() {\";",
            ["s", "", ""],
        );
        check(
            "#define A \\\r\n int main() {\nextern \"C\" { int f(); }",
            ["", "f", ""],
        );
        check(
            "namespace n { __global__ void __launch_bounds__(32) k() {} }",
            ["k", "", ""],
        );
        check(
            "struct S { S(); int get() const; }; int S::get() const {}",
            ["get", "S get", ""],
        );
        check(
            "__device__ int f(); extern __constant__ int c[4];",
            ["", "c f", "c f"],
        );
        check("extern __shared__ int s[]; int x = f(1);", ["x", "", ""]);
    }
}
