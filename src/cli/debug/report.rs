//! A block's values as JSON, or as a table with a row for each thread.

use serde_json::{Map, Number, Value as Json, json};

use crate::emulator::debug::{Table, TableQuery, Value};

/// Stands for a thread that does not get there.
const ABSENT: &str = "-";

pub fn document(table: &Table, query: &TableQuery) -> Json {
    let values = table.columns.iter().map(|column| {
        let entries = column.each().map(|it| it.map_or(Json::Null, entry));
        (column.name.clone(), entries.collect())
    });
    let types = (table.columns.iter()).map(|it| (it.name.clone(), it.type_name.as_str().into()));
    json!({
        "kernel": table.kernel,
        "launch": table.launch + 1,
        "block": query.block,
        "block_dim": table.shape.block,
        "values": Map::from_iter(values),
        "types": Map::from_iter(types),
        "fault": table.fault,
    })
}

fn entry(value: &Value) -> Json {
    let number = match value {
        &Value::Bool(truth) => return truth.into(),
        &Value::Integer(number) | &Value::Named(number, _) => Number::from_i128(number),
        &Value::Pointer(address, _) => Some(address.into()),
        Value::Fields(fields) => {
            return Map::from_iter(fields.iter().map(|(name, it)| (name.clone(), entry(it))))
                .into();
        }
        Value::Elements(elements, _) => return elements.iter().map(entry).collect(),
        other => other.number().and_then(Number::from_f64),
    };
    number.map_or_else(|| value.to_string().into(), Json::Number)
}

pub fn text(table: &Table, query: &TableQuery) -> String {
    let (shape, columns) = (table.shape, &table.columns);
    let hit = (query.hit > 1).then(|| format!(", hit {}", query.hit));
    let mut text = format!(
        "{}, launch {}, block {}, before {}{}\n\n",
        table.kernel,
        table.launch + 1,
        query.block.label(shape.grid.rank()),
        query.at,
        hit.unwrap_or_default()
    );
    let cells = |thread: usize| {
        let each = columns
            .iter()
            .map(|it| it.get(thread).map_or(ABSENT.into(), Value::to_string));
        (thread, each.collect::<Vec<_>>())
    };
    let threads = Vec::from_iter((0..shape.block.count() as usize).map(cells));
    let label = |thread: usize| shape.block.at(thread as u64).label(shape.block.rank());
    let heading = ["thread".to_owned()]
        .into_iter()
        .chain(columns.iter().map(|it| it.name.clone()));
    let mut rows = vec![Vec::from_iter(heading)];
    // Neighbours with the same values share a row.
    for alike in threads.chunk_by(|a, b| a.1 == b.1) {
        let who = match alike {
            [first, .., last] => format!("{} to {}", label(first.0), label(last.0)),
            _ => label(alike[0].0),
        };
        rows.push([vec![who], alike[0].1.clone()].concat());
    }
    let width = |place: usize| {
        rows.iter()
            .map(|it| it[place].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths = Vec::from_iter((0..=columns.len()).map(width));
    for row in &rows {
        let padded = row.iter().zip(&widths).map(|(cell, &width)| match width {
            ..=24 => format!("{cell:>width$}"),
            _ => cell.to_owned() + &" ".repeat(width - cell.chars().count()),
        });
        text += padded.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    if threads
        .iter()
        .any(|(thread, _)| columns[0].get(*thread).is_none())
    {
        text += &format!("\n{ABSENT} marks a thread that does not get there.\n");
    }
    text
}
