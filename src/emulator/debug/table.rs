//! Expressions as each thread of a block sees them at one of its own runs of a line.

use std::collections::BTreeMap;

use super::expression::{Expression, Labels, Scope, View, compile};
use super::kernel::{FAULT, Mark};
use super::model::{Column, DebugError, Direction, Table, TableQuery};
use super::replay::Replay;
use super::timeline::Timeline;
use super::value::Value;
use crate::emulator::findings::bare_name;
use crate::geometry::Dim3;

/// How many numbers of a value's arrays are read.
const MOST_ELEMENTS: usize = 4096;

/// A line of a template has code in each of its instances, and each has its own types.
type BySite = BTreeMap<usize, Result<Expression, String>>;

pub fn table(
    replay: &Replay,
    labels: &Labels,
    room: usize,
    query: &TableQuery,
) -> Result<Table, DebugError> {
    let (kernel, block) = (&replay.kernel, block_number(replay, query.block)?);
    let mark = kernel.mark_at(&query.at).ok_or(DebugError::Lost)?;
    let (mut columns, mut compiled) = (Vec::new(), Vec::new());
    for text in &query.expressions {
        let (column, by_site) = prepare(replay, mark, text)?;
        columns.push(column);
        compiled.push(by_site);
    }
    let (mut left, mut most_hits, mut fault) = (replay.threads(), 0, None);
    Timeline::start(replay, block, room)?.scan(0, Direction::Forward, |_, halt, state| {
        let (hits, frame) = (|thread| state.hits(mark, thread), halt.frames[0]);
        if halt.mark == FAULT && halt.lanes.threads().any(|it| hits(it) < query.hit) {
            fault = fault.take().or(halt.fault.clone());
        }
        let scope = Scope {
            kernel,
            site: frame.site,
        };
        let view = View {
            replay,
            state,
            types: scope.types(),
            labels,
            block,
            frame_start: frame.start,
        };
        for thread in halt.lanes.threads().filter(|_| halt.mark == mark) {
            most_hits = hits(thread).clamp(most_hits, query.hit);
            if hits(thread) == query.hit {
                left -= 1;
                for (column, by_site) in columns.iter_mut().zip(&compiled) {
                    column.set(
                        thread,
                        match &by_site[&frame.site] {
                            Ok(expression) => expression.value(&view, thread, MOST_ELEMENTS),
                            Err(_) => Value::Unreadable("not in scope".into()),
                        },
                    );
                }
            }
        }
        Ok((left == 0).then_some(()))
    })?;
    Ok(Table {
        kernel: bare_name(replay.launch.kernel.name()),
        launch: replay.number,
        shape: replay.shape(),
        columns,
        most_hits,
        fault,
    })
}

fn block_number(replay: &Replay, block: Dim3) -> Result<u64, DebugError> {
    let grid = replay.shape().grid;
    if grid.clamp(block) == block {
        return Ok(grid.linear(block));
    }
    let rank = grid
        .rank()
        .max(Dim3::new(1, block.y.saturating_add(1), block.z.saturating_add(1)).rank());
    let written = |it: Dim3| it.label(rank).replace(['(', ')'], "");
    Err(DebugError::Refused(format!(
        "launch {} of {} has no block {}: its blocks go from {} to {}",
        replay.number + 1,
        bare_name(replay.launch.kernel.name()),
        written(block),
        written(Dim3::ZERO),
        written(grid.at(grid.count() - 1))
    )))
}

/// Refuses an expression that is sound at none of the line's sites.
fn prepare(replay: &Replay, mark: Mark, text: &str) -> Result<(Column, BySite), DebugError> {
    let kernel = &replay.kernel;
    let sites = (0..kernel.sites.len()).filter(|&it| kernel.sites[it].mark == Some(mark));
    let by_site: BySite = sites
        .map(|site| (site, compile(text, Scope { kernel, site })))
        .collect();
    let mut column = Column::empty(text, replay.threads());
    match by_site.iter().min_by_key(|it| it.1.is_err()) {
        Some((&site, Ok(sound))) => {
            column.type_name = sound.type_name(Scope { kernel, site }.types())
        }
        Some((_, Err(why))) => {
            return Err(DebugError::Refused(format!("cannot show `{text}`: {why}")));
        }
        None => return Err(DebugError::Lost),
    }
    Ok((column, by_site))
}
