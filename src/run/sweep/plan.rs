//! What a sweep varies, and the variants that makes.

use std::ffi::OsString;
use std::num::NonZeroU32;

use crate::compile::Define;

pub const MOST_VARIANTS: usize = 256;
/// Stands for the swept value among the program's arguments.
const PLACEHOLDER: &str = "{}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    Macro(String),
    Argument,
}

impl Parameter {
    pub fn name(&self) -> &str {
        match self {
            Self::Macro(name) => name,
            Self::Argument => "argument",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub knob: Parameter,
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPlan {
    #[error("there is nothing to sweep: give several values, as in BLOCK=64,128,256")]
    NothingVaries,
    #[error("a value of {0} is empty")]
    Empty(String),
    #[error("write out every value of {0}: `...` could mean more than one series")]
    Ellipsis(String),
    #[error("{0} is given twice")]
    Twice(String),
    #[error("a sweep has at most {MOST_VARIANTS} variants")]
    TooMany,
    #[error("{0}")]
    Syntax(String),
}

impl Axis {
    /// Commas inside brackets or quotes are part of a value, as in `dim3(8,8),dim3(16,16)`.
    pub fn new(knob: Parameter, list: &str) -> Result<Self, BadPlan> {
        let (mut depth, mut quoted) = (0u32, false);
        let separates = |character| {
            match character {
                '"' => quoted = !quoted,
                '(' | '[' | '{' if !quoted => depth += 1,
                ')' | ']' | '}' if !quoted => depth = depth.saturating_sub(1),
                _ => {}
            }
            character == ',' && depth == 0 && !quoted
        };
        let values: Vec<_> = list
            .split(separates)
            .map(|it| it.trim().to_owned())
            .collect();
        if values.iter().any(|value| value == "..." || value == "…") {
            return Err(BadPlan::Ellipsis(knob.name().to_owned()));
        }
        if values.len() > 1 && values.iter().any(String::is_empty) {
            return Err(BadPlan::Empty(knob.name().to_owned()));
        }
        Ok(Self { knob, values })
    }

    pub fn of_macro(define: &Define) -> Result<Self, BadPlan> {
        Self::new(Parameter::Macro(define.name.clone()), &define.value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    axes: Vec<Axis>,
    /// Runs of each variant that are not counted.
    pub warm_ups: u32,
    pub repeats: NonZeroU32,
    /// The kernel that is timed, if not all of them together.
    pub kernel: Option<String>,
}

/// A value for each axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant(pub Vec<String>);

impl Plan {
    pub const WARM_UPS: u32 = 1;
    pub const REPEATS: NonZeroU32 = NonZeroU32::new(5).expect("not zero");

    pub fn new(axes: Vec<Axis>) -> Result<Self, BadPlan> {
        for (index, axis) in axes.iter().enumerate() {
            if axes[..index].iter().any(|other| other.knob == axis.knob) {
                return Err(BadPlan::Twice(axis.knob.name().to_owned()));
            }
        }
        match (axes.iter()).fold(1usize, |count, axis| {
            count.saturating_mul(axis.values.len())
        }) {
            ..=1 => Err(BadPlan::NothingVaries),
            2..=MOST_VARIANTS => Ok(Self {
                axes,
                warm_ups: Self::WARM_UPS,
                repeats: Self::REPEATS,
                kernel: None,
            }),
            _ => Err(BadPlan::TooMany),
        }
    }

    /// From words such as `BLOCK=64,128`. One with no name lists the program's argument.
    pub fn parse(text: &str) -> Result<Self, BadPlan> {
        let words = shlex::split(&text.replace(", ", ","));
        let words = words.ok_or(BadPlan::Syntax("a quote is not closed".to_owned()))?;
        let axis = |word: &String| match word.trim_start_matches("-D") {
            list if !list.contains('=') => Axis::new(Parameter::Argument, list),
            define => Axis::of_macro(&define.parse().map_err(BadPlan::Syntax)?),
        };
        let axes = words.iter().filter(|word| *word != "-D").map(axis);
        Self::new(axes.collect::<Result<_, _>>()?)
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// Every combination, with the last axis changing fastest.
    pub fn variants(&self) -> Vec<Variant> {
        (self.axes.iter()).fold(vec![Variant(Vec::new())], |variants, axis| {
            let longer = variants.iter().flat_map(|Variant(start)| {
                (axis.values.iter())
                    .map(|value| Variant([start, std::slice::from_ref(value)].concat()))
            });
            longer.collect()
        })
    }

    fn settings<'a>(
        &'a self,
        variant: &'a Variant,
    ) -> impl Iterator<Item = (&'a Axis, &'a String)> {
        self.axes.iter().zip(&variant.0)
    }

    /// Such as `BLOCK=64`, for what varies.
    pub fn label(&self, variant: &Variant) -> String {
        let varied = self
            .settings(variant)
            .filter(|(axis, _)| axis.values.len() > 1);
        let words = varied.map(|(axis, value)| match &axis.knob {
            Parameter::Macro(name) => format!("{name}={value}"),
            Parameter::Argument => value.clone(),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn defines(&self, variant: &Variant) -> Vec<Define> {
        let define = |(axis, value): (&Axis, &String)| match &axis.knob {
            Parameter::Macro(name) => Some(Define {
                name: name.clone(),
                value: value.clone(),
            }),
            Parameter::Argument => None,
        };
        self.settings(variant).filter_map(define).collect()
    }

    /// The swept argument takes the place of each `{}`, or else comes last.
    pub(super) fn arguments(&self, variant: &Variant, given: &[OsString]) -> Vec<OsString> {
        let mut arguments = given.to_vec();
        let swept = self
            .settings(variant)
            .find(|(axis, _)| axis.knob == Parameter::Argument);
        if let Some((_, value)) = swept {
            let mut placed = false;
            for argument in &mut arguments {
                if let Some(text) = argument.to_str().filter(|it| it.contains(PLACEHOLDER)) {
                    (*argument, placed) = (text.replace(PLACEHOLDER, value).into(), true);
                }
            }
            arguments.extend((!placed).then(|| value.into()));
        }
        arguments
    }
}
