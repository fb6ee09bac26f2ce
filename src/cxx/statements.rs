//! Cuts code into statements. What a block holds is cut only when the block is read.

use super::declarators::awaits_name;
use super::stretch::Stretch;
use super::tokens::{is_name, is_number};

/// Statements that nest deeper with no braces, as in a long chain of `else if`, are cut short.
const MAX_NESTING: usize = 96;

pub enum Statement<'a> {
    Block(Stretch<'a>),
    /// A `case` with its statements, or a `catch`.
    Uncertain(Stretch<'a>),
    If(Branch<'a>),
    Switch(Stretch<'a>, Stretch<'a>),
    Loop(Repetition<'a>),
    Return(Option<Stretch<'a>>),
    Break,
    Continue,
    Goto,
    /// A declaration or an expression, without its semicolon.
    Simple(Stretch<'a>),
}

pub struct Branch<'a> {
    pub initializer: Stretch<'a>,
    pub condition: Stretch<'a>,
    pub then: Stretch<'a>,
    pub otherwise: Stretch<'a>,
}

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// `for` and `while`, after this initializer.
    Tested(Stretch<'a>),
    /// `do`
    Untested,
    /// `for (int x : all)`, with its variable.
    Range(Stretch<'a>),
}

#[derive(Clone, Copy)]
pub struct Repetition<'a> {
    pub entry: Entry<'a>,
    pub test: Stretch<'a>,
    pub body: Stretch<'a>,
    pub update: Stretch<'a>,
}

/// Each statement, with the text that it takes.
pub fn statements<'a>(mut rest: Stretch<'a>) -> impl Iterator<Item = (Stretch<'a>, Statement<'a>)> {
    std::iter::from_fn(move || {
        let whole = rest.filled()?;
        let statement = take(&mut rest, 0);
        Some((whole.before(rest), statement))
    })
}

fn take<'a>(rest: &mut Stretch<'a>, depth: usize) -> Statement<'a> {
    let whole = *rest;
    let first = rest.take_item();
    match first.peek() {
        "{" => Statement::Block(first.inside()),
        "if" => {
            rest.take("constexpr");
            let mut heading = take_heading(rest);
            let initializer = heading.has_item(";").then(|| heading.take_until(";"));
            let then = take_nested(rest, depth);
            let otherwise = rest.take("else").map(|_| take_nested(rest, depth));
            Statement::If(Branch {
                initializer: initializer.unwrap_or_default(),
                condition: heading,
                then,
                otherwise: otherwise.unwrap_or_default(),
            })
        }
        "for" | "while" | "do" => Statement::Loop(take_loop(first.peek(), rest, depth)),
        "switch" => Statement::Switch(take_heading(rest), take_nested(rest, depth)),
        "case" | "default" => {
            rest.take_until(":");
            let body = *rest;
            while !matches!(rest.peek(), "case" | "default" | "") {
                take_nested(rest, depth);
            }
            Statement::Uncertain(body.before(*rest))
        }
        "catch" => {
            take_heading(rest);
            Statement::Uncertain(take_nested(rest, depth))
        }
        "return" => Statement::Return(take_simple(rest).filled()),
        jump @ ("break" | "continue" | "goto") => {
            take_simple(rest);
            match jump {
                "break" => Statement::Break,
                "continue" => Statement::Continue,
                _ => Statement::Goto,
            }
        }
        "try" | "else" => Statement::Simple(Stretch::default()),
        label if is_name(label) && rest.take(":").is_some() => {
            Statement::Simple(Stretch::default())
        }
        _ => {
            *rest = whole;
            Statement::Simple(take_simple(rest))
        }
    }
}

fn take_heading<'a>(rest: &mut Stretch<'a>) -> Stretch<'a> {
    rest.take("(").unwrap_or_default().inside()
}

fn take_nested<'a>(rest: &mut Stretch<'a>, depth: usize) -> Stretch<'a> {
    let whole = *rest;
    if depth < MAX_NESTING {
        take(rest, depth + 1);
    } else {
        take_simple(rest);
    }
    whole.before(*rest)
}

fn take_loop<'a>(keyword: &str, rest: &mut Stretch<'a>, depth: usize) -> Repetition<'a> {
    let none = Stretch::default();
    if keyword == "do" {
        let body = take_nested(rest, depth);
        rest.take("while");
        let test = take_heading(rest);
        rest.take(";");
        return Repetition {
            entry: Entry::Untested,
            test,
            body,
            update: none,
        };
    }
    let (mut heading, body) = (take_heading(rest), take_nested(rest, depth));
    let (entry, test, update) = match keyword {
        "while" => (Entry::Tested(none), heading, none),
        _ if heading.has_item(";") => (
            Entry::Tested(heading.take_until(";")),
            heading.take_until(";"),
            heading,
        ),
        _ => (Entry::Range(heading.take_until(":")), none, none),
    };
    Repetition {
        entry,
        test,
        body,
        update,
    }
}

/// Up to a semicolon, or to the end of a line from which one is missing.
fn take_simple<'a>(rest: &mut Stretch<'a>) -> Stretch<'a> {
    let whole = *rest;
    while !matches!(rest.peek(), ";" | "") {
        let item = rest.take_item();
        let starts_a_line = rest.lines().start() > item.lines().end();
        if starts_a_line && is_name(rest.peek()) && may_end_statement(item) {
            break;
        }
    }
    let statement = whole.before(*rest);
    rest.take(";");
    statement
}

fn may_end_statement(item: Stretch) -> bool {
    match item.peek() {
        // A cast leads on to its operand.
        "(" => !is_cast(item.inside()),
        "[" | "{" | "++" | "--" => true,
        word => is_number(word) || is_name(word) && !awaits_name(word),
    }
}

fn is_cast(inside: Stretch) -> bool {
    let is_of_type = |item: Stretch| awaits_name(item.peek()) || item.peek() == "*";
    !inside.is_empty() && inside.items().all(is_of_type)
}

pub struct Definition<'a> {
    /// What is between the angle brackets.
    pub template: Stretch<'a>,
    pub heading: Stretch<'a>,
    pub body: Stretch<'a>,
    /// The heading and the body.
    pub whole: Stretch<'a>,
}

/// What stands outside functions.
pub enum Item<'a> {
    /// A function, or a type with its members.
    Definition(Definition<'a>),
    Simple(Stretch<'a>),
}

pub fn items<'a>(mut rest: Stretch<'a>) -> impl Iterator<Item = Item<'a>> {
    std::iter::from_fn(move || rest.filled().map(|_| take_outer(&mut rest)))
}

fn take_outer<'a>(rest: &mut Stretch<'a>) -> Item<'a> {
    let mut template = Stretch::default();
    while rest.take("template").is_some() {
        template = rest.take_angles().unwrap_or_default();
    }
    let (whole, mut last) = (*rest, "");
    let mut may_define = false;
    loop {
        let (heading, item) = (whole.before(*rest), rest.take_item());
        match item.peek() {
            "{" if may_define && item.text() != "{" => {
                let whole = whole.before(*rest);
                return Item::Definition(Definition {
                    template,
                    heading,
                    body: item,
                    whole,
                });
            }
            // The braces of a namespace stand alone.
            "{" if item.text() != "{" => {}
            ":" if matches!(last, "public" | "protected" | "private") => {
                return Item::Simple(Stretch::default());
            }
            "{" | "}" | ";" | "" => return Item::Simple(heading),
            "=" if last != "operator" => {
                take_simple(rest);
                return Item::Simple(whole.before(*rest).split(";").next().unwrap_or_default());
            }
            "(" | "struct" | "class" | "union" => may_define = true,
            _ => {}
        }
        last = item.peek();
    }
}
