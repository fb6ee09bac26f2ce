//! What a stretch of source is, whatever colour a theme gives it.

/// The class of a highlighted span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumIter, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum TokenKind {
    #[default]
    Plain,
    Comment,
    Keyword,
    Type,
    /// `__global__`, `__shared__` and the like.
    Qualifier,
    /// `threadIdx`, `__syncthreads` and the like.
    Builtin,
    /// `cudaMalloc` and the rest of the runtime and its libraries.
    RuntimeCall,
    Function,
    Number,
    String,
    Preprocessor,
    Operator,
    /// `<<<` and `>>>`.
    Launch,
}
