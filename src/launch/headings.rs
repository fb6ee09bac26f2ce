//! What only the source knows of a kernel: its scope, and the names of its parameters.

use crate::cxx::declarators::Declaration;
use crate::cxx::statements::{Definition, Item, items};
use crate::cxx::stretch::{Lines, Stretch, leaves};
use crate::cxx::{self, is_name};

/// Words before parentheses that do not name the function.
const ATTRIBUTES: [&str; 7] = [
    "__attribute__",
    "__cluster_dims__",
    "__launch_bounds__",
    "__maxnreg__",
    "decltype",
    "noexcept",
    "requires",
];

/// A function that the source defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Its named namespaces, outermost first.
    pub scope: Vec<String>,
    pub name: String,
    pub is_kernel: bool,
    /// Of the whole definition, from 0.
    pub lines: Lines,
    pub template: Vec<Parameter>,
    pub parameters: Vec<Parameter>,
    /// With its braces, and without comments.
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Option<String>,
    /// The declaration, without any default.
    pub written: String,
    pub default: Option<String>,
}

/// A structure, class or union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Parameter>,
}

#[derive(Clone, Debug, Default)]
pub struct Headings {
    pub functions: Vec<Heading>,
    pub records: Vec<Record>,
}

impl Parameter {
    fn of(mut text: Stretch) -> Self {
        let declared = text.take_until("=");
        let is_type = matches!(declared.peek(), "typename" | "class") && !declared.has_item("::");
        let name = match is_type {
            true => declared.items().skip(1).last().map(Stretch::text),
            false => Declaration::of_parameter(declared).map(|it| it.declarators[0].name.text()),
        };
        let squeezed = |text: Stretch| Vec::from_iter(text.text().split_whitespace()).join(" ");
        Self {
            name: name.filter(|it| is_name(it)).map(str::to_owned),
            written: squeezed(declared),
            default: text.filled().map(squeezed),
        }
    }

    /// The declaration without its name.
    pub fn type_name(&self) -> String {
        let is_it = |token: &cxx::Token| Some(token.text) == self.name.as_deref();
        let Some(name) = cxx::tokens(&self.written).filter(is_it).last() else {
            return self.written.clone();
        };
        let after = &self.written[name.offset + name.text.len()..];
        format!("{}{after}", self.written[..name.offset].trim_end())
    }
}

impl Heading {
    fn of(definition: &Definition, scopes: &[(usize, Vec<String>)]) -> Option<Self> {
        let (mut rest, mut template, mut found) = (definition.heading, definition.template, None);
        while !rest.is_empty() {
            let word = rest.take_item().peek();
            let angles = is_name(word).then(|| rest.take_angles()).flatten();
            if word == "template" {
                template = angles.unwrap_or_default();
            } else if is_name(word) && rest.peek() == "(" && !ATTRIBUTES.contains(&word) {
                // A specialization has the names of its template.
                found = angles.is_none().then_some((word, rest.take_item()));
            }
        }
        let (name, parameters) = found?;
        let parameters = parameters.inside().split(",");
        let lines = definition.whole.lines();
        let scope = scopes.iter().rfind(|it| it.0 <= *lines.start());
        Some(Self {
            scope: scope.map(|it| it.1.clone()).unwrap_or_default(),
            name: name.into(),
            is_kernel: definition.heading.has_token("__global__"),
            lines,
            template: template.split(",").map(Parameter::of).collect(),
            parameters: (parameters.filter(|it| it.text() != "void"))
                .map(Parameter::of)
                .collect(),
            body: definition.body.text().into(),
        })
    }

    /// Such as `ns::scale`.
    pub fn path(&self) -> String {
        let scope = self.scope.iter().map(|it| format!("{it}::"));
        scope.chain([self.name.clone()]).collect()
    }

    pub fn names(&self) -> Vec<Option<String>> {
        self.parameters.iter().map(|it| it.name.clone()).collect()
    }
}

impl Headings {
    pub fn of(text: &str) -> Self {
        let mut headings = Self::default();
        headings.add(text);
        headings
    }

    pub fn add(&mut self, text: &str) {
        let text = cxx::without(text, |it| it.in_directive || it.kind == cxx::Kind::Comment);
        let (leaves, scopes) = (leaves(&text), scopes(&text));
        let mut all = items(Stretch::new(&text, &leaves)).peekable();
        while let Some(item) = all.next() {
            let Item::Definition(definition) = item else {
                continue;
            };
            let alias = match all.peek() {
                Some(Item::Simple(alias)) if definition.heading.has_item("typedef") => alias.peek(),
                _ => "",
            };
            if !self.add_record(&definition, alias) {
                self.functions.extend(Heading::of(&definition, &scopes));
            }
        }
    }

    /// False if it is none.
    fn add_record(&mut self, definition: &Definition, alias: &str) -> bool {
        let mut heading = definition.heading;
        let words = Vec::from_iter(heading.take_until(":").items().map(Stretch::peek));
        let is_record = words
            .iter()
            .any(|it| ["struct", "class", "union"].contains(it));
        if !is_record || words.last() == Some(&"(") && !words.contains(&"__align__") {
            return false;
        }
        let mut fields = Vec::new();
        for item in items(definition.body.inside()) {
            match item {
                Item::Definition(inner) => drop(self.add_record(&inner, "")),
                Item::Simple(statement) => fields.extend(fields_of(statement)),
            }
        }
        let names = words.last().copied().into_iter().chain([alias]);
        self.records
            .extend(names.filter(|it| !it.is_empty()).map(|name| Record {
                name: name.into(),
                fields: fields.clone(),
            }));
        true
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Heading> {
        self.functions.iter().filter(|it| it.is_kernel)
    }

    /// Those that a name such as `ns::scale` may mean.
    pub fn named(&self, path: &str) -> Vec<&Heading> {
        let path = path.trim_start_matches("::");
        let all = |is_it: &dyn Fn(&Heading) -> bool| {
            Vec::from_iter(self.functions.iter().filter(|it| is_it(it)))
        };
        let is_near = |it: &Heading| format!("::{}", it.path()).ends_with(&format!("::{path}"));
        let tried = [
            all(&|it| it.is_kernel && it.path() == path),
            all(&|it| it.is_kernel && is_near(it)),
            // A macro may stand for `__global__`.
            all(&is_near),
        ];
        tried
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }
}

fn fields_of(statement: Stretch) -> Vec<Parameter> {
    let is_data = |it: &Declaration| {
        !["static", "typedef", "friend", "enum"]
            .iter()
            .any(|word| it.is(word))
            && !["using", "operator"]
                .iter()
                .any(|word| statement.has_item(word))
    };
    let Some(declaration) = Declaration::of_statement(statement).filter(is_data) else {
        return Vec::new();
    };
    let constant = if declaration.is("const") {
        "const "
    } else {
        ""
    };
    let data = (declaration.declarators.iter())
        .filter(|it| it.parameters.is_none() && is_name(it.name.text()));
    let each = data.map(|it| {
        let (name, stars) = (it.name.text(), "*".repeat(it.pointers));
        let sizes: String = it
            .sizes
            .iter()
            .map(|it| format!("[{}]", it.text()))
            .collect();
        Parameter {
            name: Some(name.into()),
            written: format!("{constant}{}{stars} {name}{sizes}", declaration.base),
            default: it.value.map(|it| it.text().into()),
        }
    });
    each.collect()
}

/// The namespaces that are open from each line on at which they change.
fn scopes(text: &str) -> Vec<(usize, Vec<String>)> {
    let (mut open, mut heading, mut changes) = (Vec::<Vec<String>>::new(), None, Vec::new());
    for token in cxx::tokens(text) {
        let line = match token.text {
            "{" => {
                open.push(heading.take().unwrap_or_default());
                open.last().filter(|it| !it.is_empty()).map(|_| token.line)
            }
            "}" => open
                .pop()
                .filter(|it| !it.is_empty())
                .map(|_| token.line + 1),
            "namespace" => heading.replace(Vec::new()).and(None),
            ";" => heading.take().and(None),
            word => {
                let names = heading.iter_mut().filter(|_| is_name(word));
                names.for_each(|names: &mut Vec<String>| names.push(word.into()));
                None
            }
        };
        changes.extend(line.map(|line| (line, open.concat())));
    }
    changes
}
