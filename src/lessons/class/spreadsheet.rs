//! A gradebook as CSV that a spreadsheet opens as it is meant.

use std::sync::LazyLock;

use regex::Regex;

use super::Gradebook;

/// What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
    let month = format!("{month}(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?");
    let whole = format!(r"[\d\W]+|[\d.]+e[-+]?\d+|true|false|{month}\W*\d+|\d+\W*{month}");
    Regex::new(&format!(r"(?i)^\s*([-=+@＝＋－＠]|({whole})$)")).expect("it is a constant")
});

/// An apostrophe in front keeps it as it is. A plain number such as an id survives without one.
fn text(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    let survives = cell.parse::<u32>().is_ok_and(|it| it.to_string() == cell);
    match NOT_TEXT.is_match(&cell) && !survives {
        true => format!("'{cell}"),
        false => cell,
    }
}

pub fn csv(book: &Gradebook) -> anyhow::Result<Vec<u8>> {
    // Without the mark, Excel takes it for the machine's old encoding.
    let start = "\u{feff}".as_bytes().to_vec();
    let mut writer = csv::WriterBuilder::new();
    // A semicolon in a name parts cells in much of Europe.
    let mut writer = (writer.quote_style(csv::QuoteStyle::NonNumeric)).from_writer(start);
    let mut heading = Vec::from(["name", "id", "email", "points", "max_points"].map(String::from));
    for exercise in &book.exercises {
        heading.extend([
            text(&exercise.name),
            text(&format!("{} status", exercise.name)),
        ]);
    }
    heading.push("notes".to_owned());
    writer.write_record(heading)?;
    for row in &book.rows {
        let mut cells =
            Vec::from([&row.person.name, &row.person.id, &row.person.email].map(|it| text(it)));
        cells.extend([row.points().to_string(), book.most_points().to_string()]);
        for mark in &row.marks {
            cells.extend([mark.points().to_string(), mark.status()]);
        }
        cells.push(text(&row.notes.join(". ")));
        writer.write_record(cells)?;
    }
    Ok(writer.into_inner()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_spreadsheet_would_change_is_marked_as_text() {
        let changed = [
            "=1+1",
            " @x",
            "-x",
            "007",
            "1e5",
            "3-4",
            "MARCH1",
            "true",
            "123456789012",
        ];
        changed
            .iter()
            .for_each(|it| assert_eq!(text(it), format!("'{it}")));
        let kept = [
            "",
            "Zoë",
            "O'Neil, May",
            "4711",
            "mark1",
            "June",
            "a-b@c.edu",
        ];
        kept.iter().for_each(|it| assert_eq!(text(it), *it));
    }
}
