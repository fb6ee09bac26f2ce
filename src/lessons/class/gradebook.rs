//! A row of marks for each student.

use std::collections::BTreeMap;

use anyhow::bail;

use super::{HandIn, Person, Roster, Submission};
use crate::lessons::{Exercise, Pack, Points, Verdict};

const MOST_NAMED: usize = 3;

/// A student, and the place of their hand-in if they made one.
pub struct Seat {
    pub person: Person,
    pub hand_in: Option<usize>,
    pub is_stranger: bool,
}

pub struct Gradebook<'a> {
    pub exercises: Vec<&'a Exercise>,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub person: Person,
    /// One for each exercise.
    pub marks: Vec<Mark<'a>>,
    pub notes: Vec<String>,
    has_hand_in: bool,
}

pub struct Mark<'a> {
    pub exercise: &'a Exercise,
    /// None if it was not handed in.
    pub verdict: Option<&'a Verdict>,
}

/// The roster's members in its order, and then whoever else handed in.
pub fn seat(hand_ins: &[HandIn], roster: Option<&Roster>) -> anyhow::Result<Vec<Seat>> {
    let members = roster.map_or(&[][..], |it| &it.members);
    let mut seats = Vec::from_iter(members.iter().map(|member| Seat {
        person: member.person.clone(),
        hand_in: None,
        is_stranger: false,
    }));
    for (place, hand_in) in hand_ins.iter().enumerate() {
        let nobody = hand_in.people.is_empty().then(Person::default);
        for person in hand_in.people.iter().chain(&nobody) {
            let Some(found) = roster.map_or(Ok(None), |it| it.find(person))? else {
                seats.push(Seat {
                    person: person.clone(),
                    hand_in: Some(place),
                    is_stranger: roster.is_some(),
                });
                continue;
            };
            if let Some(other) = seats[found].hand_in.replace(place) {
                bail!(
                    "the hand-ins of {} and of {} both fit line {} of the roster. Remove one, or \
                     list both students with their ids",
                    hand_ins[other].student().unwrap_or_default(),
                    person.name,
                    members[found].line
                );
            }
        }
    }
    Ok(seats)
}

impl<'a> Gradebook<'a> {
    /// With no exercises in `only`, all of the pack's count.
    pub fn new(
        (pack, only): (&'a Pack, &[usize]),
        hand_ins: &[HandIn],
        seats: Vec<Seat>,
        graded: &[(&Submission, &'a Verdict)],
    ) -> Self {
        let due = (0..pack.exercises.len()).filter(|it| only.is_empty() || only.contains(it));
        let row = |seat: Seat| {
            let mark = |exercise: usize| {
                let is_it = |it: &Submission| {
                    it.counts && Some(it.hand_in) == seat.hand_in && it.exercise == exercise
                };
                Mark {
                    exercise: &pack.exercises[exercise],
                    verdict: graded.iter().find(|it| is_it(it.0)).map(|it| it.1),
                }
            };
            let mut notes = match seat.hand_in {
                Some(place) => hand_ins[place].notes.clone(),
                None => vec!["nothing handed in".to_owned()],
            };
            notes.extend(seat.is_stranger.then(|| "not on the roster".to_owned()));
            Row {
                marks: due.clone().map(mark).collect(),
                has_hand_in: seat.hand_in.is_some(),
                person: seat.person,
                notes,
            }
        };
        Self {
            rows: seats.into_iter().map(row).collect(),
            exercises: due.map(|it| &pack.exercises[it]).collect(),
        }
    }

    /// How many of the exercises nobody handed in.
    pub fn untouched(&self) -> usize {
        let is_untouched = |at: &usize| self.rows.iter().all(|it| it.marks[*at].verdict.is_none());
        (0..self.exercises.len()).filter(is_untouched).count()
    }

    pub fn most_points(&self) -> Points {
        self.exercises.iter().map(|it| it.points.total()).sum()
    }
}

impl Row<'_> {
    pub fn points(&self) -> Points {
        self.marks.iter().map(Mark::points).sum()
    }

    /// Such as `race: scan; missing: map, guard; late`.
    pub fn remarks(&self) -> String {
        let mut failed = BTreeMap::<_, Vec<&str>>::new();
        for mark in self.marks.iter().filter(|_| self.has_hand_in) {
            if !mark.verdict.is_some_and(Verdict::is_pass) {
                let names = failed.entry((mark.verdict.is_none(), mark.status()));
                names.or_default().push(&mark.exercise.name);
            }
        }
        let failed = failed.iter().map(|((_, status), names)| match names.len() {
            ..=MOST_NAMED => format!("{status}: {}", names.join(", ")),
            count => format!("{status}: {count} exercises"),
        });
        Vec::from_iter(failed.chain(self.notes.iter().cloned())).join("; ")
    }
}

impl Mark<'_> {
    pub fn points(&self) -> Points {
        let earned = self.verdict.map(|it| self.exercise.points.earned(it));
        earned.unwrap_or_default()
    }

    /// As the JSON has it.
    pub fn status(&self) -> String {
        let status = self.verdict.map(|it| serde_json::json!(it.status));
        (status
            .as_ref()
            .and_then(|it| it.as_str())
            .unwrap_or("missing"))
        .to_owned()
    }
}
