//! A function's definition, in its parts.

use std::cell::Cell;

use crate::cxx::declarators::Declaration;
use crate::cxx::statements::Definition;
use crate::cxx::stretch::{Lines, Stretch};

pub struct Function<'a> {
    pub name: &'a str,
    pub line: usize,
    pub lines: Lines,
    pub is_kernel: bool,
    pub body: Stretch<'a>,
    pub heading: Declaration<'a>,
    pub parameters: Vec<Stretch<'a>>,
    pub template: Stretch<'a>,
    pub was_read: Cell<bool>,
}

impl<'a> Function<'a> {
    pub fn of(definition: &Definition<'a>) -> Option<Self> {
        let heading = Declaration::of_statement(definition.heading)?;
        let declarator = &heading.declarators[0];
        Some(Self {
            name: declarator.name.text(),
            line: *declarator.name.lines().start(),
            lines: definition.whole.lines(),
            is_kernel: heading.is("__global__"),
            body: definition.body,
            parameters: declarator.parameters?.inside().split(",").collect(),
            template: definition.template,
            was_read: Cell::new(false),
            heading,
        })
    }
}
