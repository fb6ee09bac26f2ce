//! Who is in the class, from a list of names or a table that a course's site exports.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::Person;
use super::naming::PARTICIPANT;
use crate::text::storage;
use crate::toml_file;
use crate::words::with_line_feeds;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Name,
    First,
    Last,
    Id,
    Email,
}

pub struct Roster {
    pub members: Vec<Member>,
}

pub struct Member {
    pub person: Person,
    pub line: u64,
    /// Both in the form of [`key`].
    ids: Vec<String>,
    names: Vec<String>,
}

/// Without case, accents, spaces, punctuation or leading zeros, which sites and spreadsheets drop.
fn key(text: &str) -> String {
    let plain = text.chars().map(nucleo_matcher::chars::normalize);
    let plain = plain
        .flat_map(char::to_lowercase)
        .filter(|it| it.is_alphanumeric());
    plain.skip_while(|it| *it == '0').collect()
}

/// A program that took the ids for numbers writes `12.0`.
fn whole(id: &str) -> &str {
    let digits = id.strip_suffix(".0");
    digits.filter(|it| it.parse::<u64>().is_ok()).unwrap_or(id)
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match &*key(heading) {
            "name" | "names" | "student" | "students" | "studentname" | "fullname" => Self::Name,
            "firstname" | "first" | "givenname" => Self::First,
            "lastname" | "last" | "surname" | "familyname" => Self::Last,
            "id" | "sid" | "studentid" | "studentnumber" | "userid" | "sisuserid" | "idnumber"
            | "identifier" | "username" | "login" | "sisloginid" | "netid" => Self::Id,
            "email" | "emailaddress" | "mail" => Self::Email,
            _ => return None,
        })
    }
}

type Table = Vec<(u64, Vec<String>)>;

/// The rows that hold something, each with its line.
fn table(text: &str, delimiter: u8) -> Table {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(|record| {
        // A record's position is before any empty lines that lead up to it.
        let (line, byte) = record
            .position()
            .map_or((1, 0), |it| (it.line(), it.byte()));
        let empty = text
            .bytes()
            .skip(byte as usize)
            .take_while(|it| *it == b'\n');
        (
            line + empty.count() as u64,
            Vec::from_iter(record.iter().map(cell)),
        )
    });
    rows.filter(|it| it.1.iter().any(|cell| !cell.is_empty()))
        .collect()
}

/// A line break is kept, since it shows a quote that was never closed.
fn cell(text: &str) -> String {
    let text = text.trim().replace(['\u{200b}', '\u{feff}'], "");
    let quoted = text
        .trim_start_matches('=')
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'));
    let words = quoted
        .unwrap_or(&text)
        .split(|it: char| it.is_whitespace() && it != '\n');
    Vec::from_iter(words.filter(|it| !it.is_empty())).join(" ")
}

impl Roster {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let read = || {
            let loaded = storage::load(file, None).map_err(|why| match why {
                storage::LoadError::Binary => anyhow::anyhow!("{why}. Save it as CSV UTF-8"),
                why => why.into(),
            })?;
            if let Some(flaw) = loaded.flaw {
                bail!("{flaw}. Save it as CSV UTF-8");
            }
            Self::parse(&with_line_feeds(&toml_file::plain(&loaded.text)))
        };
        read().with_context(|| format!("cannot read the roster {}", file.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let known = |row: &[String]| row.iter().filter_map(|it| Column::headed(it)).count();
        // The heading is the first of the rows that name the most columns.
        let headed = [b',', b';', b'\t'].into_iter().flat_map(|delimiter| {
            let rows = table(text, delimiter);
            let best = (0..rows.len()).rev().max_by_key(|it| known(&rows[*it].1));
            best.map(|at| rows[at..].to_vec())
        });
        let headed = headed
            .rev()
            .max_by_key(|rows| (known(&rows[0].1), rows[0].1.len()));
        let (heading, rows) = match headed.filter(|rows| known(&rows[0].1) > 0) {
            Some(mut rows) => (rows.remove(0).1, rows),
            None => (vec!["name".to_owned()], names_alone(text)?),
        };
        let columns = Vec::from_iter(heading.iter().map(|it| Column::headed(it)));
        let mut members = Vec::<Member>::new();
        for (line, mut row) in rows.into_iter().filter(|it| it.1 != heading) {
            if columns.len() == 1 {
                row.retain(|it| !it.is_empty());
                row = vec![row.join(", ")];
            }
            let Some(member) = Member::of(line, &columns, &row)? else {
                continue;
            };
            if let Some(same) = members.iter().find(|it| it.person == member.person) {
                let name = &member.person.name;
                bail!(
                    "lines {} and {line} are both {name}. Remove one, or give each an id",
                    same.line
                );
            }
            members.push(member);
        }
        ensure!(!members.is_empty(), "it lists nobody");
        Ok(Self { members })
    }

    /// The place of the member that a hand-in's person is. An id or an address tells namesakes apart.
    pub fn find(&self, person: &Person) -> anyhow::Result<Option<usize>> {
        let having = |list: fn(&Member) -> &[String], texts: &[&String]| {
            let keys = Vec::from_iter(texts.iter().map(|it| key(it)).filter(|it| !it.is_empty()));
            let has = |at: &usize| list(&self.members[*at]).iter().any(|it| keys.contains(it));
            Vec::from_iter((0..self.members.len()).filter(has))
        };
        let mut by_id = having(|it| &it.ids, &[&person.id, &person.email, &person.name]);
        let by_name = having(|it| &it.names, &[&person.name]);
        // Moodle writes a group's number in the same place, so there a name must agree too.
        if person.id.starts_with(PARTICIPANT) {
            let is_anonymous = |it: &Person| it.name == it.id;
            by_id.retain(|it| by_name.contains(it) || is_anonymous(&self.members[*it].person));
        }
        let by_both = Vec::from_iter(by_id.iter().copied().filter(|it| by_name.contains(it)));
        let fitting = if by_both.is_empty() {
            [by_id, by_name].concat()
        } else {
            by_both
        };
        match fitting[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [one, other, ..] => bail!(
                "the hand-in of {} fits both line {} and line {} of the roster. Add a column of \
                 ids{}, or rename the hand-in to an id",
                person.name,
                self.members[one].line,
                self.members[other].line,
                if person.id.is_empty() {
                    String::new()
                } else {
                    format!(" (this one's is {})", person.id)
                },
            ),
        }
    }
}

/// With no heading, each line is a name, such as `Doe, Jane`.
fn names_alone(text: &str) -> anyhow::Result<Table> {
    let rows = table(text, b',');
    for (line, row) in &rows {
        let filled = Vec::from_iter(row.iter().filter(|it| !it.is_empty()));
        let is_no_name = |it: &&String| it.contains(|c: char| c.is_ascii_digit() || c == '@');
        ensure!(
            filled.len() <= 2
                && !filled[0].contains(';')
                && (filled.len() == 1 || !filled.iter().any(is_no_name)),
            "line {line} has several columns, and no row heads them. Add one such as name,id,email"
        );
    }
    Ok(rows)
}

impl Member {
    fn of(line: u64, columns: &[Option<Column>], row: &[String]) -> anyhow::Result<Option<Self>> {
        ensure!(
            row.iter().skip(columns.len()).all(String::is_empty),
            "line {line} has more columns than the heading. Put quotes around a name with a comma"
        );
        let all = |wanted| {
            let cells = columns
                .iter()
                .zip(row)
                .filter(move |it| *it.0 == Some(wanted));
            cells.map(|it| it.1.as_str()).filter(|it| !it.is_empty())
        };
        let is_broken = columns
            .iter()
            .zip(row)
            .any(|it| it.0.is_some() && it.1.contains('\n'));
        ensure!(
            !is_broken,
            "line {line} has a line break inside a cell. Is a quote missing?"
        );
        let one = |wanted| all(wanted).next().unwrap_or_default();
        let joined = format!("{} {}", one(Column::First), one(Column::Last));
        let (id, email) = (whole(one(Column::Id)), one(Column::Email));
        let names = [one(Column::Name), joined.trim(), id, email].into_iter();
        // Canvas has such a row under its heading.
        let Some(name) = names
            .clone()
            .find(|it| !it.is_empty())
            .filter(|it| key(it) != "pointspossible")
        else {
            return Ok(None);
        };
        // Sites put the family name first or last, and it may be of several words.
        let words = Vec::from_iter(name.split([' ', ',']));
        let turned = (0..words.len()).map(|at| [&words[at..], &words[..at]].concat().concat());
        let login = email.split('@').next().unwrap_or_default().to_owned();
        Ok(Some(Self {
            ids: all(Column::Id)
                .map(whole)
                .chain(all(Column::Email))
                .map(key)
                .collect(),
            names: turned.chain([login]).map(|it| key(&it)).collect(),
            person: Person {
                name: name.to_owned(),
                id: id.to_owned(),
                email: email.to_owned(),
            },
            line,
        }))
    }
}
