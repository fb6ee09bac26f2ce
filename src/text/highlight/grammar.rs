//! The grammars, and the parsing of one line with one. They are small, and each loads by itself.

use std::fmt;
use std::ops::Range;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{
    ParseState, Scope, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder,
};

use crate::text::{Language, TokenKind};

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
    pub(super) language: Language,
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
    pub fn load(language: Language) -> Self {
        const TESTED: &str = "the built-in grammar is valid";
        let source = match language {
            Language::Cuda => include_str!("cuda.sublime-syntax"),
            Language::Python => include_str!("python.sublime-syntax"),
            Language::CMake => include_str!("cmake.sublime-syntax"),
            Language::Make => include_str!("make.sublime-syntax"),
            Language::Shell => include_str!("shell.sublime-syntax"),
            Language::Toml => include_str!("toml.sublime-syntax"),
            Language::Markdown => include_str!("markdown.sublime-syntax"),
            Language::Ptx => include_str!("ptx.sublime-syntax"),
            Language::Other => "{scope: text.plain, contexts: {main: []}}",
        };
        let mut syntaxes = SyntaxSetBuilder::new();
        syntaxes.add(SyntaxDefinition::load_from_str(source, true, None).expect(TESTED));
        let grammar = Self {
            language,
            syntaxes: syntaxes.build(),
            kinds: KINDS.map(|(prefix, kind)| (Scope::new(prefix).expect(TESTED), kind)),
        };
        // Patterns compile on first use: let that be now, and not at a key.
        grammar.parse("a /* b */ \"c\" // d", &mut grammar.start());
        grammar
    }

    /// Whether a line may open a comment or a string that goes on in the next.
    pub(super) fn may_open(&self, line: &str) -> bool {
        let openers: &[&str] = match self.language {
            Language::Cuda if line.ends_with('\\') => &["\"", "/"],
            Language::Cuda | Language::Ptx => &["/*", "R\""],
            Language::Python | Language::Toml => &["\"\"\"", "'''"],
            Language::CMake => &["[[", "[="],
            Language::Shell => &["<<"],
            Language::Markdown => &["```", "~~~", "<!--"],
            Language::Make | Language::Other => &[],
        };
        openers.iter().any(|opener| line.contains(opener))
    }

    /// Whether a line may close one.
    pub(super) fn may_close(&self, line: &str) -> bool {
        match self.language {
            Language::Cuda | Language::Ptx => line.contains("*/") || line.contains('"'),
            Language::Shell | Language::CMake => true,
            _ => self.may_open(line) || line.contains("-->"),
        }
    }

    /// Whether what closes may look like what opens, so that only counting from the top tells.
    pub(super) fn has_twin_quotes(&self) -> bool {
        matches!(
            self.language,
            Language::Python | Language::Toml | Language::Markdown
        )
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
