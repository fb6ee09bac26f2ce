//! Compares what a solution left with what is wanted.

use super::events::{Case, Comparison, Input, Step};
use super::{CaseArray, Results};

/// The first comparison of a case that failed.
pub struct Mismatch {
    /// Of the array, in the solution's run.
    pub address: u64,
    pub results: Results,
}

/// All but the actual values come from `answers`, which may be `case` itself.
pub fn mismatch(case: &Case, answers: &Case) -> Option<Mismatch> {
    let array = |name: &String, values: &[f64]| CaseArray {
        name: name.clone(),
        columns: answers.columns.get(name).copied(),
        values: values.to_vec(),
    };
    let (mut inputs, mut theirs) = (Vec::<&Input>::new(), case.comparisons());
    for step in &answers.steps {
        match step {
            Step::Task(_) => {}
            Step::Input(input) => match inputs.iter_mut().find(|it| it.name == input.name) {
                Some(earlier) => *earlier = input,
                None => inputs.push(input),
            },
            Step::Comparison(answer) => {
                let theirs = theirs.next()?;
                let mut actual = theirs.actual.clone();
                actual.resize(answer.wanted.len(), f64::NAN);
                let wrong = wrong_elements(&actual, answer);
                if !wrong.is_empty() {
                    let results = Results {
                        inputs: Vec::from_iter(inputs.iter().map(|it| array(&it.name, &it.values))),
                        wanted: array(&answer.name, &answer.wanted),
                        actual: array(&answer.name, &actual),
                        wrong,
                        writer: None,
                        unwritten: Vec::new(),
                    };
                    let address = theirs.address;
                    return Some(Mismatch { address, results });
                }
            }
        }
    }
    None
}

fn wrong_elements(actual: &[f64], answer: &Comparison) -> Vec<usize> {
    let is_right = |(got, wanted): (&f64, &f64)| {
        got == wanted || (got - wanted).abs() <= answer.tolerance * wanted.abs().max(1.0)
    };
    let pairs = actual.iter().zip(&answer.wanted).enumerate();
    Vec::from_iter(pairs.filter(|it| !is_right(it.1)).map(|it| it.0))
}

impl Mismatch {
    pub fn index(&self) -> usize {
        self.results.wrong[0]
    }

    pub fn actual(&self) -> String {
        written(self.results.actual.values[self.index()])
    }

    /// Such as `out[3] should be 5, but HOW. 2 of 8 elements are wrong.`
    pub fn sentence(&self, array: &str, how: &str) -> String {
        let Results { wanted, wrong, .. } = &self.results;
        let (index, size) = (self.index(), wanted.values.len());
        let wanted = written(wanted.values[index]);
        let first = format!("{array}[{index}] should be {wanted}, but {how}");
        match wrong.len() {
            1 => first,
            count => format!("{first} {count} of {size} elements are wrong."),
        }
    }
}

/// With the fewest digits that tell it from its neighbours.
fn written(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-5..1e15).contains(&value.abs());
    match (
        f64::from(value as f32) == value && value.fract() != 0.0,
        is_plain,
    ) {
        _ if value.is_nan() => "nan".to_owned(),
        (true, true) => (value as f32).to_string(),
        (false, true) => value.to_string(),
        (_, false) => format!("{value:.6e}"),
    }
}
