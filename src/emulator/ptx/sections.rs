//! Assembles the DWARF sections that `nvcc -G` writes as lists of numbers and names.

use std::collections::HashMap;

use super::lexer::{Lexer, Parsed, Token};

/// An address with this bit is a variable's name. One without is an instruction of a function.
const NAMED: u64 = 1 << 63;

#[derive(Debug, Default)]
pub struct DebugSections {
    sections: HashMap<String, Vec<u8>>,
    labels: HashMap<String, u64>,
    functions: Vec<String>,
    variables: Vec<String>,
}

/// What an address in the sections stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    /// A function's name, and an index into its body.
    Instruction(&'a str, usize),
    Variable(&'a str),
}

impl DebugSections {
    /// Such as `.debug_info`. One that is missing is empty.
    pub fn section(&self, name: &str) -> &[u8] {
        let found = self.sections.get(name.trim_start_matches('.'));
        found.map_or(&[], Vec::as_slice)
    }

    pub fn target(&self, address: u64) -> Option<Target<'_>> {
        if address & NAMED != 0 {
            let name = self.variables.get((address ^ NAMED) as usize)?;
            return Some(Target::Variable(name));
        }
        let name = self
            .functions
            .get((address >> 32).checked_sub(1)? as usize)?;
        Some(Target::Instruction(name, address as u32 as usize))
    }

    pub(super) fn add_function<'a>(
        &mut self,
        name: &str,
        labels: impl Iterator<Item = (&'a str, usize)>,
    ) {
        self.functions.push(name.to_owned());
        let start = (self.functions.len() as u64) << 32;
        let addresses = labels.map(|(label, index)| (label.to_owned(), start + index as u64));
        self.labels.extend(addresses);
    }

    /// Parses from `.section`. The sections follow the functions whose labels they name.
    pub(super) fn parse(&mut self, lexer: &mut Lexer) -> Parsed<()> {
        lexer.advance();
        let Token::Directive(name) = lexer.token else {
            return Err(lexer.error("a section's name"));
        };
        lexer.advance();
        lexer.expect("{")?;
        let mut bytes = Vec::new();
        while !lexer.eat(b'}') {
            let size = match lexer.advance() {
                Token::Directive("b8") => 1,
                Token::Directive("b16") => 2,
                Token::Directive("b32") => 4,
                Token::Directive("b64") => 8,
                Token::Word(label) if lexer.eat(b':') => {
                    self.labels.insert(label.to_owned(), bytes.len() as u64);
                    continue;
                }
                _ => return Err(lexer.error("a section's data before this")),
            };
            loop {
                bytes.extend(&self.value(lexer)?.to_le_bytes()[..size]);
                if !lexer.eat(b',') {
                    break;
                }
            }
        }
        self.sections.insert(name.to_owned(), bytes);
        Ok(())
    }

    fn value(&mut self, lexer: &mut Lexer) -> Parsed<u64> {
        let base = match lexer.token {
            // The start of another section.
            Token::Directive(_) => 0,
            Token::Word(name) => self.labels.get(name).copied().unwrap_or_else(|| {
                self.variables.push(name.to_owned());
                NAMED + self.variables.len() as u64 - 1
            }),
            _ => return lexer.integer::<i64>().map(i64::cast_unsigned),
        };
        lexer.advance();
        Ok(base.wrapping_add_signed(lexer.addend()?))
    }
}
