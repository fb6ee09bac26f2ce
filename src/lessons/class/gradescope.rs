//! One student's marks as the `results.json` that Gradescope reads from an autograder.

use serde_json::{Value, json};

use super::{Mark, Row};
use crate::lessons::Status;

pub fn results(row: &Row, seed: u32) -> Value {
    let tests = (1..)
        .zip(&row.marks)
        .flat_map(|(number, mark)| tests(number, mark));
    json!({
        "score": row.points(),
        "output": row.notes.join("\n"),
        "extra_data": { "seed": seed },
        "tests": Vec::from_iter(tests),
    })
}

/// One for each case, or one for the exercise if it never came to cases.
fn tests(number: usize, mark: &Mark) -> Vec<Value> {
    let (exercise, worth) = (mark.exercise, &mark.exercise.points);
    let Some(verdict) = mark.verdict.filter(|it| !it.cases.is_empty()) else {
        let missing = || format!("{}.cu was not handed in.", exercise.name);
        let why = mark
            .verdict
            .map(|it| format!("{}. {}", it.status, it.explanation()));
        return vec![json!({
            "number": number.to_string(),
            "name": exercise.title,
            "score": mark.points(),
            "max_score": worth.total(),
            "status": "failed",
            "output": why.unwrap_or_else(missing),
        })];
    };
    let cases = (1..).zip(&verdict.cases).zip(worth.shares(verdict));
    Vec::from_iter(cases.map(|((place, case), (score, most))| {
        let output = format!("{}. {}", case.status, case.explanation);
        json!({
            "number": format!("{number}.{place}"),
            "name": format!("{}: {}", exercise.title, case.name),
            "score": score,
            "max_score": most,
            "status": if case.status == Status::Passed { "passed" } else { "failed" },
            "output": output.trim_end(),
        })
    }))
}
