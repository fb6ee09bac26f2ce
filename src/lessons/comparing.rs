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
                        advice: advice(&actual, answer, answers),
                    };
                    let address = theirs.address;
                    return Some(Mismatch { address, results });
                }
            }
        }
    }
    None
}

fn is_near(got: f64, wanted: f64, tolerance: f64) -> bool {
    got == wanted || (got - wanted).abs() <= tolerance * wanted.abs().max(1.0)
}

fn wrong_elements(actual: &[f64], answer: &Comparison) -> Vec<usize> {
    let is_wrong = |it: &usize| !is_near(actual[*it], answer.wanted[*it], answer.tolerance);
    Vec::from_iter((0..actual.len()).filter(is_wrong))
}

fn advice(actual: &[f64], answer: &Comparison, case: &Case) -> Option<String> {
    let agree = |(got, made): (&f64, &f64)| {
        is_near(*got, *made, answer.tolerance) || got.is_nan() && made.is_nan()
    };
    let mut known = case.mistakes.iter().filter(|it| it.array == answer.name);
    let made = known.find(|it| actual.iter().zip(&it.values).all(agree));
    made.map(|it| it.advice.clone())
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
        let count =
            (wrong.len() > 1).then(|| format!("{} of {size} elements are wrong.", wrong.len()));
        let rest = count.into_iter().chain(self.results.advice.clone());
        Vec::from_iter([first].into_iter().chain(rest)).join(" ")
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
