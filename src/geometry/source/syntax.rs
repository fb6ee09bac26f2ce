//! Parses one C++ expression, or says what is wrong with it.

use super::{literal, types};
use crate::cxx::{Token, is_name, is_number, tokens};
use crate::geometry::expr::{BinaryOp, UnaryOp, Value};

const MAX_TOKENS: usize = 500;
const MAX_DEPTH: usize = 48;

#[derive(Debug)]
pub struct Syntax<'a> {
    pub text: &'a str,
    pub form: Form<'a>,
}

type Child<'a> = Box<Syntax<'a>>;

#[derive(Debug)]
pub enum Form<'a> {
    Number(Value),
    Text,
    /// Without its namespaces, and with the text of each template argument.
    Name(&'a str, Vec<&'a str>),
    /// A member function's name has its template arguments.
    Member(Child<'a>, &'a str),
    Call(Child<'a>, Vec<Syntax<'a>>),
    /// The kernel, what is between the chevrons, and the arguments.
    Launch(Child<'a>, Vec<Syntax<'a>>, Vec<Syntax<'a>>),
    Subscript(Child<'a>, Child<'a>),
    Dereference(Child<'a>),
    Address(Child<'a>),
    Cast(&'a str, Child<'a>),
    SizeOf(&'a str),
    Unary(UnaryOp, Child<'a>),
    Binary(BinaryOp, Child<'a>, Child<'a>),
    Conditional(Child<'a>, Child<'a>, Child<'a>),
    Assign(Option<BinaryOp>, Child<'a>, Child<'a>),
    /// `++x` or `--x`.
    Step(BinaryOp, Child<'a>),
    /// `x++` or `x--`.
    StepAfter(BinaryOp, Child<'a>),
    /// `a, b` or `{a, b}`.
    List(Vec<Syntax<'a>>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("expected {expected} at the end")]
    Ended { expected: String },
    #[error("expected {expected}, not `{found}`")]
    Unexpected { expected: String, found: String },
    #[error("`{0}` is not a number that C can hold")]
    Number(String),
    #[error("the expression is too long: the limit is {MAX_TOKENS} tokens, {MAX_DEPTH} deep")]
    TooLong,
}

type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(text: &str) -> Parsed<Syntax<'_>> {
    let words = tokens(text).filter(|token| token.text != "\n");
    let tokens: Vec<_> = words.take(MAX_TOKENS + 1).collect();
    if tokens.len() > MAX_TOKENS {
        return Err(SyntaxError::TooLong);
    }
    let mut parser = Parser {
        text,
        tokens,
        next: 0,
        depth: 0,
    };
    let syntax = parser.sequence()?;
    match parser.peek(0) {
        "" => Ok(syntax),
        _ => Err(parser.expected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        let token = self.tokens.get(self.next + ahead);
        token.map_or("", |token| token.text)
    }

    fn take(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next += 1;
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        let found = self.eat(text).then_some(());
        found.ok_or_else(|| self.expected(&format!("`{text}`")))
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let (expected, found) = (what.to_owned(), self.peek(0).to_owned());
        if found.is_empty() {
            SyntaxError::Ended { expected }
        } else {
            SyntaxError::Unexpected { expected, found }
        }
    }

    fn text_of(&self, tokens: std::ops::Range<usize>) -> &'a str {
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let ends = tokens.first().zip(tokens.last());
        ends.map_or("", |(first, last)| {
            &self.text[first.offset..last.offset + last.text.len()]
        })
    }

    fn finish(&self, start: usize, form: Form<'a>) -> Syntax<'a> {
        let text = self.text_of(start..self.next);
        Syntax { text, form }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed<Syntax<'a>>) -> Parsed<Child<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::TooLong);
        }
        self.depth += 1;
        let syntax = rule(self);
        self.depth -= 1;
        syntax.map(Box::new)
    }

    fn sequence(&mut self) -> Parsed<Syntax<'a>> {
        let start = self.next;
        let mut items = vec![self.assignment()?];
        while self.eat(",") {
            items.push(self.assignment()?);
        }
        Ok(match <[_; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) => self.finish(start, Form::List(items)),
        })
    }

    fn list(&mut self, close: &str) -> Parsed<Vec<Syntax<'a>>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(*self.nested(Self::assignment)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn assignment(&mut self) -> Parsed<Syntax<'a>> {
        let start = self.next;
        let left = self.binary(0)?;
        let form = if self.eat("?") {
            let then = self.nested(Self::sequence)?;
            self.expect(":")?;
            Form::Conditional(left.into(), then, self.nested(Self::assignment)?)
        } else if let Some(op) = self.peek(0).strip_suffix('=') {
            self.take();
            Form::Assign(op.parse().ok(), left.into(), self.nested(Self::assignment)?)
        } else {
            return Ok(left);
        };
        Ok(self.finish(start, form))
    }

    fn binary(&mut self, above: u8) -> Parsed<Syntax<'a>> {
        let start = self.next;
        let mut left = self.prefix()?;
        while let Ok(op) = self.peek(0).parse::<BinaryOp>()
            && let Some(precedence) = op.precedence().filter(|&own| own > above)
        {
            self.take();
            let right = self.binary(precedence)?;
            left = self.finish(start, Form::Binary(op, left.into(), right.into()));
        }
        Ok(left)
    }

    fn prefix(&mut self) -> Parsed<Syntax<'a>> {
        let start = self.next;
        if let Some(name) = self.cast() {
            let operand = self.nested(Self::prefix)?;
            return Ok(self.finish(start, Form::Cast(name, operand)));
        }
        let form: fn(Child<'a>) -> Form<'a> = match self.peek(0) {
            "-" => |it| Form::Unary(UnaryOp::Negate, it),
            "!" => |it| Form::Unary(UnaryOp::Not, it),
            "~" => |it| Form::Unary(UnaryOp::Complement, it),
            "+" => |it| it.form,
            "*" => Form::Dereference,
            "&" => Form::Address,
            "++" => |it| Form::Step(BinaryOp::Add, it),
            "--" => |it| Form::Step(BinaryOp::Sub, it),
            _ => return self.postfix(),
        };
        self.take();
        let operand = self.nested(Self::prefix)?;
        Ok(self.finish(start, form(operand)))
    }

    /// Takes `(type)`, if that is what comes next, and gives the type.
    fn cast(&mut self) -> Option<&'a str> {
        (self.peek(0) == "(").then_some(())?;
        let close = self.skip_while(1, |word| is_name(word) || word == "::");
        let mut close = self.skip_while(close, |word| word == "*");
        // `(float (*)[N])`, a pointer to rows.
        if [0, 1, 2, 3].map(|far| self.peek(close + far)) == ["(", "*", ")", "["] {
            close += 3;
            while self.peek(close) == "[" {
                close = self.skip_while(close, |word| !matches!(word, "]" | "")) + 1;
            }
        }
        (close > 1 && self.peek(close) == ")").then_some(())?;
        let (name, after) = (
            self.text_of(self.next + 1..self.next + close),
            self.peek(close + 1),
        );
        let is_type =
            name.ends_with(['*', ']']) || types::arithmetic(&types::plain(name)).is_some();
        (is_type || is_name(after) || is_number(after) || after == "(").then(|| {
            self.next += close + 1;
            name
        })
    }

    fn skip_while(&self, mut ahead: usize, wanted: impl Fn(&str) -> bool) -> usize {
        while wanted(self.peek(ahead)) {
            ahead += 1;
        }
        ahead
    }

    fn postfix(&mut self) -> Parsed<Syntax<'a>> {
        let start = self.next;
        let mut left = self.primary()?;
        loop {
            let is_named = matches!(left.form, Form::Name(..));
            let form = match self.take() {
                "(" => Form::Call(left.into(), self.list(")")?),
                "{" if is_named => Form::Call(left.into(), self.list("}")?),
                "[" => {
                    let index = self.nested(Self::sequence)?;
                    self.expect("]")?;
                    Form::Subscript(left.into(), index)
                }
                "<<<" => {
                    let configuration = self.list(">>>")?;
                    self.expect("(")?;
                    Form::Launch(left.into(), configuration, self.list(")")?)
                }
                "." => Form::Member(left.into(), self.member()?),
                "->" => {
                    let (text, form) = (left.text, Form::Dereference(left.into()));
                    Form::Member(Syntax { text, form }.into(), self.name()?)
                }
                "++" => Form::StepAfter(BinaryOp::Add, left.into()),
                "--" => Form::StepAfter(BinaryOp::Sub, left.into()),
                _ => {
                    self.next -= 1;
                    return Ok(left);
                }
            };
            left = self.finish(start, form);
        }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if is_name(self.peek(0)) {
            Ok(self.take())
        } else {
            Err(self.expected("a name"))
        }
    }

    fn member(&mut self) -> Parsed<&'a str> {
        self.eat("template");
        let start = self.next;
        self.name()?;
        self.template_arguments();
        Ok(self.text_of(start..self.next))
    }

    fn primary(&mut self) -> Parsed<Syntax<'a>> {
        let (start, word) = (self.next, self.peek(0));
        let form = if self.eat("(") {
            let inner = self.nested(Self::sequence)?;
            self.expect(")")?;
            return Ok(*inner);
        } else if self.eat("{") {
            Form::List(self.list("}")?)
        } else if self.eat("sizeof") {
            self.size_of()?
        } else if is_number(word) {
            let value = literal::number(self.take());
            Form::Number(value.ok_or_else(|| SyntaxError::Number(word.to_owned()))?)
        } else if is_quoted(word) {
            self.next += self.skip_while(0, is_quoted);
            Form::Text
        } else if is_name(word) || self.eat("::") {
            let mut name = self.name()?;
            while self.eat("::") {
                name = self.name()?;
            }
            Form::Name(name, self.template_arguments())
        } else {
            return Err(self.expected("a number or a name"));
        };
        Ok(self.finish(start, form))
    }

    fn size_of(&mut self) -> Parsed<Form<'a>> {
        if !self.eat("(") {
            return Ok(Form::SizeOf(self.prefix()?.text));
        }
        let start = self.next;
        self.next += self.skip_while(0, |word| !matches!(word, "(" | ")" | ""));
        let name = self.text_of(start..self.next);
        self.expect(")")?;
        Ok(Form::SizeOf(name))
    }

    /// Takes `<a, b>` if a call or a launch follows it. Otherwise the `<` is a comparison.
    fn template_arguments(&mut self) -> Vec<&'a str> {
        let is_plain = |word: &str| {
            is_name(word) || is_number(word) || matches!(word, "," | "*" | "/" | "+" | "-" | "::")
        };
        if self.peek(0) != "<" {
            return Vec::new();
        }
        let close = self.skip_while(1, is_plain);
        if self.peek(close) != ">" || !matches!(self.peek(close + 1), "(" | "<<<") {
            return Vec::new();
        }
        let inside = self.text_of(self.next + 1..self.next + close);
        self.next += close + 1;
        inside.split_terminator(',').map(str::trim).collect()
    }
}

fn is_quoted(word: &str) -> bool {
    word.len() > 1 && word.ends_with(['"', '\''])
}
