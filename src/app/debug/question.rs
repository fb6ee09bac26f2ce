//! What the Values view asks of the engine at once, and the rows that it gets.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::reading;
use crate::app::traced::Code;
use crate::emulator::debug::{
    Column, DebugError, Debugger, Go, Position, Query, Reason, Stop, Stride, Subject, Value,
};

/// How deep structures and arrays can be opened.
const DEEPEST: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QuestionId(pub(super) u32);

#[derive(Debug)]
pub struct Question {
    pub(super) search: Search,
    pub(super) frame: usize,
    pub(super) watches: Vec<String>,
    /// The rows whose members are listed.
    pub(super) opened: BTreeSet<String>,
    /// As it was traced, and as it is now for the files that were not open then.
    pub(super) code: [Arc<Code>; 2],
}

#[derive(Debug)]
pub(super) enum Search {
    /// The first that arrives is taken, and else the last.
    Attempts(Vec<Attempt>),
    Writer(Subject),
    Origin(Subject),
}

#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub from: Position,
    pub go: Go,
    /// What to tell the user if it is the one taken.
    pub remark: Option<&'static str>,
}

#[derive(Debug)]
pub struct Answer {
    /// None if there is nowhere to go.
    pub place: Option<(Stop, Vec<Row>)>,
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Watch,
    /// A part of the line that is about to run.
    OfLine,
    Variable,
    /// With how many rows it is inside.
    Member(usize),
}

#[derive(Debug)]
pub struct Row {
    pub name: String,
    pub kind: RowKind,
    /// Or what is wrong with the expression.
    pub column: Result<Column, String>,
}

type Ask<'a> = &'a mut dyn FnMut(&Query) -> Result<Stop, DebugError>;

impl Attempt {
    pub fn new(from: Position, go: Go) -> Self {
        Self {
            from,
            go,
            remark: None,
        }
    }

    pub(super) fn saying(self, remark: &'static str) -> Self {
        Self {
            remark: Some(remark),
            ..self
        }
    }

    fn has_arrived(&self, stop: &Stop) -> bool {
        match &self.go {
            Go::Step(_, Stride::Line(_)) => stop.reason == Reason::Arrived,
            Go::Line { .. } => stop.position.block == self.from.block,
            _ => stop.reason != Reason::NoHit,
        }
    }
}

impl Question {
    pub fn answer(&self, engine: &mut Debugger, cancel: &AtomicBool) -> Result<Answer, DebugError> {
        let causes = match &self.search {
            Search::Attempts(attempts) => {
                return self.follow(attempts, &mut |it| engine.ask(it, cancel));
            }
            Search::Writer(subject) => vec![engine.writer(subject, cancel)?],
            Search::Origin(subject) => engine.origin(subject, cancel)?,
        };
        let there = causes
            .first()
            .and_then(|it| Some(Attempt::new(it.position?, Go::Stay)));
        let answer = self.follow(there.as_slice(), &mut |it| engine.ask(it, cancel))?;
        let remarks = causes.into_iter().map(|it| it.text).collect();
        Ok(Answer { remarks, ..answer })
    }

    fn follow(&self, attempts: &[Attempt], ask: Ask) -> Result<Answer, DebugError> {
        for (number, attempt) in (1..).zip(attempts) {
            let is_last = number == attempts.len();
            let stop = match ask(&self.query(attempt.from, attempt.go.clone(), Vec::new())) {
                Ok(stop) if is_last || attempt.has_arrived(&stop) => stop,
                Ok(_) => continue,
                // A bad condition is worth hearing of. A line with no code has a fallback.
                Err(DebugError::Refused(_))
                    if !is_last && !matches!(attempt.go, Go::Step(_, Stride::Breakpoints(_))) =>
                {
                    continue;
                }
                Err(error) => return Err(error),
            };
            let rows = self.rows(&stop, ask)?;
            return Ok(Answer {
                place: Some((stop, rows)),
                remarks: Vec::from_iter(attempt.remark.map(str::to_owned)),
            });
        }
        Ok(Answer {
            place: None,
            remarks: Vec::new(),
        })
    }

    fn query(&self, from: Position, go: Go, expressions: Vec<String>) -> Query {
        Query {
            from,
            go,
            frame: self.frame,
            expressions,
        }
    }

    /// The user's expressions, the line's, and then the variables, the latest first.
    fn rows(&self, stop: &Stop, ask: Ask) -> Result<Vec<Row>, DebugError> {
        let mut evaluate = |names: Vec<String>| match names.is_empty() {
            true => Ok(Vec::new()),
            false => ask(&self.query(stop.position, Go::Stay, names.clone()))
                .map(|it| names.into_iter().zip(it.expressions).collect()),
        };
        let at = stop.stack.get(self.frame).map_or(&stop.at, |it| &it.at);
        let mut names = self.watches.clone();
        let of_line = reading::expressions(
            &self
                .code
                .iter()
                .find_map(|it| it.text(at))
                .unwrap_or_default(),
        );
        let is_variable = |name: &String| stop.variables.iter().any(|it| it.name == *name);
        names.extend(
            of_line
                .into_iter()
                .filter(|it| !self.watches.contains(it) && !is_variable(it)),
        );
        let mut rows = Vec::new();
        for (name, column) in evaluate(names)? {
            let kind = match self.watches.contains(&name) {
                true => RowKind::Watch,
                false => RowKind::OfLine,
            };
            rows.extend((kind == RowKind::Watch || column.is_ok()).then_some(Row {
                name,
                kind,
                column,
            }));
        }
        let variables = stop.variables.iter().rev();
        for column in variables.filter(|it| !self.watches.contains(&it.name)) {
            // An inner variable hides an outer one of the same name.
            if rows.iter().all(|it| it.name != column.name) {
                let (name, column) = (column.name.clone(), Ok(column.clone()));
                rows.push(Row {
                    name,
                    kind: RowKind::Variable,
                    column,
                });
            }
        }
        // A variable that has yet to be given a value is of least interest.
        rows.sort_by_key(|it| {
            it.kind == RowKind::Variable && it.column.as_ref().is_ok_and(is_unwritten)
        });
        let mut next = 0;
        while let Some(row) = rows.get(next) {
            next += 1;
            let depth = row.depth() + 1;
            if let (Ok(column), true) = (
                &row.column,
                self.opened.contains(&row.name) && depth <= DEEPEST,
            ) {
                let mut members = column.members.clone();
                members.retain(|name| rows.iter().all(|it| it.name != *name));
                let member = |(name, column)| Row {
                    name,
                    kind: RowKind::Member(depth),
                    column,
                };
                rows.splice(next..next, evaluate(members)?.into_iter().map(member));
            }
        }
        Ok(rows)
    }
}

fn is_unwritten(column: &Column) -> bool {
    column.each().flatten().all(|it| *it == Value::Unwritten)
}

impl Row {
    pub fn depth(&self) -> usize {
        match self.kind {
            RowKind::Member(depth) => depth,
            _ => 0,
        }
    }
}
