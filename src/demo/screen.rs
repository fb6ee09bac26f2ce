//! What a step shows beside the code, key by key.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::Replacement;
use crate::geometry::Dim3;

macro_rules! keywords {
    ($($(#[$about:meta])* $name:ident { $($(#[$own:meta])* $word:ident),* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$own])* $word),* }
    )*};
}

keywords! {
    /// What stands beside the code.
    View {
        /// Nothing.
        Code,
        Problems, Output, Streams, Grid, Gpus,
        Launches, Threads, Data, Coalescing, #[serde(alias = "shared")] Banks, Time, Layout,
        Values, Buffers, Printed
    }
    Run {
        /// Wherever the settings say.
        Program,
        Cpu, Check
    }
    Level { Grid, Block, Warp, Thread, Data }
    Colour { Block, Warp, Thread }
    Form { Numbers, Heat, Plot, Image }
    Stage { Before, After, Difference }
}

impl View {
    /// Whether the Trace pane draws it.
    pub fn is_picture(self) -> bool {
        use View::{Banks, Coalescing, Data, Launches, Layout, Threads, Time};
        [Launches, Threads, Data, Coalescing, Banks, Time, Layout].contains(&self)
    }

    pub fn is_debuggers(self) -> bool {
        matches!(self, Self::Values | Self::Buffers | Self::Printed)
    }

    pub fn needs_trace(self) -> bool {
        self.is_picture() || self.is_debuggers()
    }

    fn has_launch(self) -> bool {
        self.needs_trace() || self == Self::Grid
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Launch {
    /// From 1.
    Number(NonZeroU32),
    Kernel(String),
}

impl Launch {
    /// The launch with this number, from 0.
    pub fn at(index: u64) -> Self {
        Self::Number(NonZeroU32::MIN.saturating_add(index.try_into().unwrap_or(u32::MAX)))
    }

    /// What `versus` calls the launch as it was before the last edit.
    pub fn before() -> Self {
        Self::Kernel("before".to_owned())
    }
}

impl std::fmt::Display for Launch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "launch {number}"),
            Self::Kernel(name) => write!(f, "launch of {name}"),
        }
    }
}

impl TryFrom<Value> for Launch {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = bare(&value);
        match text.parse() {
            Ok(number) => Ok(Self::Number(number)),
            _ if text.eq_ignore_ascii_case("before") => Ok(Self::before()),
            _ if value.is_str() && text.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                Ok(Self::Kernel(text))
            }
            _ => Err("a launch is its number, from 1, or its kernel's name"),
        }
    }
}

impl From<Launch> for Value {
    fn from(launch: Launch) -> Self {
        match launch {
            Launch::Number(number) => number.get().into(),
            Launch::Kernel(name) => name.into(),
        }
    }
}

/// One to three numbers, x first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Axes(Vec<u32>);

impl Axes {
    /// The axes of `at` that `extent` has.
    pub fn of(at: Dim3, extent: Dim3) -> Self {
        Self(<[u32; 3]>::from(at)[..extent.rank()].to_vec())
    }

    fn filled(&self, missing: u32) -> Dim3 {
        std::array::from_fn(|axis| self.0.get(axis).copied().unwrap_or(missing)).into()
    }

    pub fn extent(&self) -> Dim3 {
        self.filled(1)
    }

    /// As a place in `extent`. One number counts through all of it.
    pub fn within(&self, extent: Dim3) -> Option<Dim3> {
        match self.0[..] {
            [number] => (u64::from(number) < extent.count()).then(|| extent.at(number.into())),
            _ => Some(self.filled(0)).filter(|at| extent.clamp(*at) == *at),
        }
    }
}

impl TryFrom<Value> for Axes {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = match &value {
            Value::Array(items) => Vec::from_iter(items.iter().map(bare)).join(","),
            other => bare(other),
        };
        let parts = text.trim_matches(['(', ')']).split([',', 'x', '×']);
        let axes: Option<Vec<u32>> = parts.map(|it| it.trim().parse().ok()).collect();
        (axes.filter(|it| it.len() <= 3).map(Self))
            .ok_or("give one to three whole numbers, such as 5 or [2, 1]")
    }
}

impl From<Axes> for Value {
    fn from(Axes(axes): Axes) -> Self {
        match axes[..] {
            [only] => only.into(),
            _ => axes.into(),
        }
    }
}

/// A value without its quotes.
pub(super) fn bare(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), |it| it.trim().to_owned())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "give one in quotes, or a list of them")]
pub enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    pub fn of(mut texts: Vec<String>) -> Option<Self> {
        match texts.len() {
            0 | 1 => texts.pop().map(Self::One),
            _ => Some(Self::Several(texts)),
        }
    }

    pub fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an edit has two texts, called old and new")]
pub(super) enum Edits {
    Several(Vec<Replacement>),
    One(Replacement),
}

/// Takes each key with its type, and the views that it means something to.
macro_rules! screen {
    ($($(#[$about:meta])* $key:ident: $type:ty, $fits:expr;)*) => {
        /// Whatever is None is as the view opens.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Screen { $($(#[$about])* pub $key: Option<$type>),* }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct WrittenStep {
            pub source: Option<PathBuf>,
            pub lines: Option<Value>,
            #[serde(default)]
            pub caption: String,
            pub edit: Option<Edits>,
            pub arguments: Option<String>,
            $($key: Option<$type>),*
        }

        impl WrittenStep {
            pub fn screen(&self) -> Screen {
                Screen { $($key: self.$key.clone()),* }
            }
        }

        impl Screen {
            pub(super) fn or(self, other: Self) -> Self {
                Self { $($key: self.$key.or(other.$key)),* }
            }

            /// The first key that its view has no use for.
            pub(super) fn idle_key(&self) -> Option<&'static str> {
                let fits = |test: fn(View) -> bool| test(self.view.unwrap_or(View::Code));
                $(if self.$key.is_some() && !fits($fits) {
                    return Some(stringify!($key));
                })*
                None
            }

            pub(super) fn keys(&self) -> Vec<(&'static str, Value)> {
                let all = [$((stringify!($key), Value::try_from(&self.$key).ok())),*];
                all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
            }
        }
    };
}

screen! {
    view: View, |_| true;
    run: Run, |it| !it.needs_trace();
    /// The pane has the whole screen.
    zoom: bool, |_| true;
    launch: Launch, View::has_launch;
    versus: Launch, View::is_picture;
    block: Axes, View::has_launch;
    thread: Axes, View::has_launch;
    buffer: String, |it| it.is_picture() || matches!(it, View::Buffers | View::Grid);
    element: i64, |it| it.is_picture() || matches!(it, View::Buffers | View::Grid);
    /// The step in time, the run of the line, or the round of the loop.
    moment: NonZeroU32, |it| matches!(it, View::Time | View::Values | View::Grid);
    request: NonZeroU32, |it| matches!(it, View::Coalescing | View::Banks);
    whole_kernel: bool, View::is_picture;
    closer: bool, |it| it.is_picture() || it == View::Buffers;
    colour: Colour, View::is_picture;
    width: u64, View::is_picture;
    expression: Texts, |it| it == View::Values;
    row: String, |it| it == View::Values;
    form: Form, |it| matches!(it, View::Values | View::Buffers);
    stage: Stage, |it| it == View::Buffers;
    shape: String, |it| it == View::Buffers;
    level: Level, |it| it == View::Grid;
    grid_size: Axes, |it| it == View::Grid;
    block_size: Axes, |it| it == View::Grid;
}

impl Screen {
    pub fn is_versus_before(&self) -> bool {
        self.versus == Some(Launch::before())
    }

    /// Its streams are those of a run.
    pub fn run_needed(&self) -> Option<Run> {
        (self.run).or((self.view == Some(View::Streams)).then_some(Run::Cpu))
    }
}
