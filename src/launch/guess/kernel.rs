//! The kernel that a launch is guessed for, with its template's arguments.

use regex::Regex;

use crate::cxx;
use crate::geometry::Dim3;
use crate::geometry::expr::{Answers, Context};
use crate::geometry::launch::Launch;
use crate::geometry::source::{Headers, Outline};
use crate::launch::headings::{Heading, Headings};

pub struct Guesser<'a> {
    pub heading: &'a Heading,
    pub all: &'a Headings,
    /// Each template parameter's name and argument.
    pub template: Vec<(String, String)>,
    /// The kernel with those, and no arguments.
    pub launch: Option<Launch>,
    /// What the source's own launch of it has, if that is plain.
    pub own_block: Option<Dim3>,
    pub rank: usize,
    /// The source, for its constants.
    pub text: &'a str,
    headers: Headers<'a>,
}

pub fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(&format!("(?i){pattern}")).is_ok_and(|it| it.is_match(text))
}

pub fn captured<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    Some(Regex::new(pattern).ok()?.captures(text)?.get(1)?.as_str())
}

impl<'a> Guesser<'a> {
    pub fn new(
        text: &'a str,
        heading: &'a Heading,
        all: &'a Headings,
        headers: Headers<'a>,
    ) -> Self {
        let uses = |axis| matches(&format!(r"(thread|block)Idx\s*\.\s*{axis}"), &heading.body);
        let is_flat = !matches(r"threadIdx\s*\.\s*[yz]", &heading.body);
        let template = heading.template.iter().enumerate().map(|(index, it)| {
            let name = it.name.clone().unwrap_or(format!("<{}>", index + 1));
            let usual = match it.written.split(' ').next() {
                Some("typename" | "class") if matches("ind|idx", &name) => "int",
                Some("typename" | "class") => "float",
                Some("bool") => "true",
                _ if matches("block|threads", &name) && is_flat => "256",
                _ if matches("block|tile|^b[mnk]$|size|dim", &name) => "16",
                _ => "4",
            };
            (name, it.default.clone().unwrap_or(usual.into()))
        });
        let mut guesser = Self {
            heading,
            all,
            template: template.collect(),
            launch: None,
            own_block: None,
            rank: ["y", "z"].iter().rposition(uses).map_or(1, |last| last + 2),
            text,
            headers,
        };
        let launches = guesser.launches("1");
        let (ours, own) = launches
            .into_iter()
            .partition::<Vec<_>, _>(|it| guesser.is_ours(it));
        let none = Answers::new();
        let side = |expr| {
            u32::try_from(Context::host(&none).uniform(expr).ok()?)
                .ok()
                .filter(|it| *it > 0)
        };
        guesser.own_block = own.iter().find_map(|it| {
            Some(Dim3::new(
                side(&it.block[0])?,
                side(&it.block[1])?,
                side(&it.block[2])?,
            ))
        });
        guesser.launch = ours.into_iter().next();
        guesser
    }

    /// The source's launches of the kernel, and one of our own with this block.
    fn launches(&self, block: &str) -> Vec<Launch> {
        let arguments = Vec::from_iter(self.template.iter().map(|it| &*it.1)).join(", ");
        let arguments = if arguments.is_empty() {
            arguments
        } else {
            format!("<{arguments}>")
        };
        let name = &self.heading.name;
        let given = Vec::from_iter(
            self.heading
                .parameters
                .iter()
                .map(|it| it.name.as_deref().unwrap_or("0")),
        )
        .join(", ");
        let text = format!(
            "{}\nvoid warpdeck_guess() {{ {name}{arguments}<<<1, {block}>>>({given}); }}",
            self.text
        );
        let mut launches = Outline::read_with(&text, self.headers).launches().to_vec();
        launches.retain(|it| it.kernel == *name && !it.statements.is_empty());
        launches
    }

    fn is_ours(&self, launch: &Launch) -> bool {
        (launch.statements.iter()).any(|lines| *lines.start() >= self.text.split('\n').count())
    }

    /// The value of arithmetic on the source's constants and the template's arguments.
    pub fn constant(&self, arithmetic: &str) -> Option<u32> {
        let launches = self.launches(&self.instantiated(arithmetic));
        let ours = launches.iter().find(|it| self.is_ours(it))?;
        u32::try_from(
            Context::host(&Answers::new())
                .uniform(&ours.block[0])
                .ok()?,
        )
        .ok()
    }

    pub fn instantiated(&self, text: &str) -> String {
        let each = cxx::tokens(text).map(|token| {
            let argument = self.template.iter().find(|it| it.0 == token.text);
            let space = if token.spaced { " " } else { "" };
            format!("{space}{}", argument.map_or(token.text, |it| &it.1))
        });
        each.collect()
    }
}
