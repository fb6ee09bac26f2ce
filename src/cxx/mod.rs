//! Reading C++ without a compiler: the one lexer, and statements.

pub mod declarators;
pub mod excerpt;
mod includes;
mod lexer;
mod nested;
pub mod slips;
pub mod statements;
pub mod stretch;
mod tokens;

pub use includes::included_names;
pub use lexer::{Kind, Lexeme, lexemes};
pub use nested::has_nested_launch;
pub use tokens::{Token, is_name, is_number, tokens, without};
