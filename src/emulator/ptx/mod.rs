//! Reads PTX text into modules whose names are resolved and whose instructions keep their lines.
//!
//! The parser knows the shape of an instruction, and no opcode but the one that it spells out as a
//! loop. One that the machine lacks therefore costs nothing until a thread reaches it.

mod body;
mod bulk;
mod declarations;
mod lexer;
mod location;
mod sections;
mod syntax;
mod variables;
mod volatile;

pub use declarations::parse;
pub use location::{Location, is_library_header};
pub(super) use location::{Position, SourceMap};
pub(super) use sections::{DebugSections, Target};
pub use syntax::Module;
pub(super) use syntax::{
    Function, Initializer, Instruction, Linkage, Operand, StateSpace, Type, Variable, Width,
};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the PTX: expected {expected}, found `{found}`")]
pub struct ParseError {
    pub line: usize,
    pub expected: &'static str,
    pub found: String,
}
