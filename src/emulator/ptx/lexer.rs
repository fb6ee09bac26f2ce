//! Splits PTX into tokens, one ahead of the parser.

use super::{Operand, ParseError};
use crate::words::line_number;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, or an opcode with its modifiers.
    Word(&'a str),
    /// `.name`, without its dot.
    Directive(&'a str),
    Number(&'a str),
    /// A string, without its quotes and with its escapes.
    Text(&'a str),
    Mark(u8),
    End,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    pub token: Token<'a>,
}

pub type Parsed<T> = Result<T, ParseError>;

fn is_name(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'%' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self {
            text,
            start: 0,
            end: 0,
            token: Token::End,
        };
        lexer.advance();
        lexer
    }

    /// Moves on, and returns the token that was current.
    pub fn advance(&mut self) -> Token<'a> {
        self.skip_blanks();
        self.start = self.end;
        let next = self.scan();
        std::mem::replace(&mut self.token, next)
    }

    fn byte(&self, ahead: usize) -> u8 {
        let (bytes, at) = (self.text.as_bytes(), self.end + ahead);
        if at < bytes.len() { bytes[at] } else { 0 }
    }

    fn skip_past(&mut self, closer: &str) {
        let found = self.text[self.end..].find(closer);
        self.end = found.map_or(self.text.len(), |at| self.end + at + closer.len());
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.byte(0) {
                1..=b' ' => self.end += 1,
                b'/' if self.byte(1) == b'/' => self.skip_past("\n"),
                b'/' if self.byte(1) == b'*' => self.skip_past("*/"),
                _ => return,
            }
        }
    }

    fn scan(&mut self) -> Token<'a> {
        let first = self.byte(0);
        if first == 0 {
            return Token::End;
        }
        self.end += 1;
        match first {
            b'"' => self.scan_text(),
            b'.' => {
                while is_name(self.byte(0)) {
                    self.end += 1;
                }
                Token::Directive(&self.text[self.start + 1..self.end])
            }
            b'0'..=b'9' => Token::Number(self.scan_number()),
            _ if is_name(first) => Token::Word(self.scan_word()),
            _ => Token::Mark(first),
        }
    }

    fn scan_word(&mut self) -> &'a str {
        loop {
            match self.byte(0) {
                b':' if self.byte(1) == b':' => self.end += 2,
                byte if byte == b'.' || is_name(byte) => self.end += 1,
                _ => return &self.text[self.start..self.end],
            }
        }
    }

    fn scan_number(&mut self) -> &'a str {
        let digits = self.scan_word();
        let in_exponent = digits.contains('.') && digits.ends_with(['e', 'E']);
        if in_exponent && matches!(self.byte(0), b'+' | b'-') {
            self.end += 1;
            return self.scan_word();
        }
        digits
    }

    fn scan_text(&mut self) -> Token<'a> {
        while !matches!(self.byte(0), b'"' | 0) {
            self.end += 1 + usize::from(self.byte(0) == b'\\' && self.byte(1) != 0);
        }
        let text = &self.text[self.start + 1..self.end];
        self.end += usize::from(self.byte(0) == b'"');
        Token::Text(text)
    }

    pub fn error(&self, expected: &'static str) -> ParseError {
        ParseError {
            line: line_number(self.text, self.start),
            expected,
            found: self.text[self.start..self.end].to_owned(),
        }
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.token == Token::Mark(mark);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, mark: &'static str) -> Parsed<()> {
        let found = self.eat(mark.as_bytes()[0]);
        found.then_some(()).ok_or_else(|| self.error(mark))
    }

    /// Takes the current token if it is a directive that names a `T`.
    pub fn directive<T: std::str::FromStr>(&mut self) -> Option<T> {
        let Token::Directive(name) = self.token else {
            return None;
        };
        let value = name.parse().ok()?;
        self.advance();
        Some(value)
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let Token::Word(word) = self.token else {
            return Err(self.error("a name"));
        };
        self.advance();
        Ok(word)
    }

    /// A number of any kind, with its sign.
    pub fn literal(&mut self) -> Parsed<Operand> {
        let negative = self.eat(b'-');
        let value = match self.token {
            Token::Number(digits) => number(digits),
            _ => None,
        };
        let value = value.ok_or_else(|| self.error("a number"))?;
        self.advance();
        Ok(match value {
            Operand::Integer(value) if negative => Operand::Integer(value.wrapping_neg()),
            Operand::Single(bits) if negative => Operand::Single(bits ^ 1 << 31),
            Operand::Double(bits) if negative => Operand::Double(bits ^ 1 << 63),
            value => value,
        })
    }

    pub fn integer<T: TryFrom<i64>>(&mut self) -> Parsed<T> {
        let before = self.clone();
        match self.literal()? {
            Operand::Integer(value) => T::try_from(value as i64).ok(),
            _ => None,
        }
        .ok_or_else(|| before.error("an integer in range"))
    }

    /// The sum of any `+4` and `-4` that follow.
    pub fn addend(&mut self) -> Parsed<i64> {
        let mut sum = 0i64;
        while self.eat(b'+') || self.token == Token::Mark(b'-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    /// Items between commas, up to and including `closer`.
    pub fn list<T>(
        &mut self,
        closer: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(closer.as_bytes()[0]) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if !self.eat(b',') {
                return self.expect(closer).map(|()| items);
            }
        }
    }

    pub fn skip_statement(&mut self) {
        while !matches!(self.advance(), Token::Mark(b';') | Token::End) {}
    }

    /// Skips the raw text from the current token to just past `closer`.
    pub fn skip_text(&mut self, closer: &str) {
        self.end = self.start;
        self.skip_past(closer);
        self.advance();
    }
}

fn number(digits: &str) -> Option<Operand> {
    let radix = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => radix(&digits[2..], 16).map(Operand::Integer),
        [b'0', b'b' | b'B', ..] => radix(&digits[2..], 2).map(Operand::Integer),
        [b'0', b'f' | b'F', ..] => radix(&digits[2..], 16).map(|bits| Operand::Single(bits as u32)),
        [b'0', b'd' | b'D', ..] => radix(&digits[2..], 16).map(Operand::Double),
        _ if digits.contains(['.', 'e', 'E']) => {
            Some(Operand::Double(digits.parse::<f64>().ok()?.to_bits()))
        }
        [b'0', ..] => radix(digits, 8).map(Operand::Integer),
        _ => radix(digits, 10).map(Operand::Integer),
    }
}

/// Undoes the escapes of a string, in which bytes past ASCII are octal.
pub fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
