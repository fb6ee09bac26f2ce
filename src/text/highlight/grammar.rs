//! The CUDA grammar, and the parsing of one line with it.

use std::fmt;
use std::ops::Range;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{
    ParseState, Scope, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder,
};

use crate::text::TokenKind;

/// The first prefix that fits a scope gives its kind.
const KINDS: [(&str, TokenKind); 12] = [
    ("comment", TokenKind::Comment),
    ("string", TokenKind::String),
    ("constant", TokenKind::Number),
    ("meta.preprocessor", TokenKind::Preprocessor),
    ("keyword.operator.launch", TokenKind::Launch),
    ("keyword.operator", TokenKind::Operator),
    ("keyword", TokenKind::Keyword),
    ("storage.modifier", TokenKind::Qualifier),
    ("storage.type", TokenKind::Type),
    ("variable.language", TokenKind::Builtin),
    ("support.function", TokenKind::RuntimeCall),
    ("entity.name.function", TokenKind::Function),
];

/// Bytes of a line, and what they are. Plain text has no span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub kind: TokenKind,
}

/// What the parser carries from one line to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct State {
    parser: ParseState,
    scopes: ScopeStack,
}

impl State {
    /// Whether a comment or a string is open.
    pub fn is_inside(&self) -> bool {
        self.scopes.len() > 1
    }
}

pub struct Grammar {
    syntaxes: SyntaxSet,
    kinds: [(Scope, TokenKind); KINDS.len()],
}

impl fmt::Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Grammar")
    }
}

impl Grammar {
    /// Takes milliseconds, so it belongs off the path to the first frame.
    pub fn load() -> Self {
        const TESTED: &str = "the built-in grammar is valid";
        let source = include_str!("cuda.sublime-syntax");
        let mut syntaxes = SyntaxSetBuilder::new();
        syntaxes.add(SyntaxDefinition::load_from_str(source, true, None).expect(TESTED));
        let grammar = Self {
            syntaxes: syntaxes.build(),
            kinds: KINDS.map(|(prefix, kind)| (Scope::new(prefix).expect(TESTED), kind)),
        };
        // Patterns compile on first use: let that be now, and not at a key.
        grammar.parse("a /* b */ \"c\" // d", &mut grammar.start());
        grammar
    }

    pub(super) fn start(&self) -> State {
        State {
            parser: ParseState::new(&self.syntaxes.syntaxes()[0]),
            scopes: ScopeStack::new(),
        }
    }

    /// A line on which the parser gives up stays plain.
    pub(super) fn parse(&self, line: &str, state: &mut State) -> Vec<Span> {
        let line = format!("{line}\n");
        let steps = state.parser.parse_line(&line, &self.syntaxes);
        let steps = steps.unwrap_or_default();
        let mut spans: Vec<Span> = Vec::new();
        for (bytes, step) in ScopeRangeIterator::new(&steps, &line) {
            let kind = state
                .scopes
                .apply(step)
                .ok()
                .and_then(|()| self.kind(state));
            match (kind.filter(|_| !bytes.is_empty()), spans.last_mut()) {
                (Some(kind), Some(last)) if last.kind == kind && last.bytes.end == bytes.start => {
                    last.bytes.end = bytes.end;
                }
                (Some(kind), _) => spans.push(Span { bytes, kind }),
                (None, _) => {}
            }
        }
        spans
    }

    fn kind(&self, state: &State) -> Option<TokenKind> {
        let scope = *state.scopes.as_slice().last()?;
        let mut kinds = self.kinds.iter();
        kinds.find_map(|(prefix, kind)| prefix.is_prefix_of(scope).then_some(*kind))
    }
}
