//! Short remarks on a line's counts, each with the usual cure.

use serde::Serialize;

use super::{Line, Traffic};

/// Less waste than this is not worth a beginner's attention.
const WASTE: f64 = 1.2;
/// Nor is a line with this many lanes active on average.
const BUSY_LANES: f64 = 28.0;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    pub topic: Topic,
    /// A few words, to stand beside the line.
    pub text: String,
    /// One sentence.
    pub cure: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Coalescing,
    BankConflict,
    Divergence,
}

impl Line {
    /// What is slow about this line, the dearest kind first. Most lines have none.
    pub fn notes(&self) -> Vec<Note> {
        let global = most_wasteful([self.global_loads, self.global_stores]);
        let shared = most_wasteful([self.shared_loads, self.shared_stores]);
        let notes = [
            global.map(coalescing),
            shared.map(conflict),
            self.divergence(),
        ];
        notes.into_iter().flatten().collect()
    }

    fn divergence(&self) -> Option<Note> {
        let active = self.active_lanes as f64 / self.executions as f64;
        // A bounds guard leaves one warp partly idle, after others that are full.
        let is_only_the_last = self.divergent == 1 && self.executions > 1;
        let is_exact = self.executions == 1 || self.active_lanes == self.executions;
        let average = if is_exact { "" } else { " on average" };
        (self.divergent > 0 && !is_only_the_last && active < BUSY_LANES).then(|| Note {
            topic: Topic::Divergence,
            text: format!("{active:.0} of 32 lanes active{average}"),
            cure: "Some lanes wait while the rest run this line: that is right for a bounds \
                   guard, but elsewhere let neighbouring threads take the same branch.",
        })
    }
}

fn most_wasteful(kinds: [Traffic; 2]) -> Option<Traffic> {
    let waste = |it: &Traffic| it.transactions as f64 / it.ideal as f64;
    let wasteful = kinds
        .into_iter()
        .filter(|it| it.requests > 0 && waste(it) >= WASTE);
    wasteful.max_by(|a, b| waste(a).total_cmp(&waste(b)))
}

fn coalescing(traffic: Traffic) -> Note {
    let each = |total: u64| (total as f64 / traffic.requests as f64 * 10.0).round() / 10.0;
    let (sectors, ideal) = (each(traffic.transactions), each(traffic.ideal));
    Note {
        topic: Topic::Coalescing,
        text: format!("{sectors} sectors a request, {ideal} would do"),
        cure: match traffic.worst - traffic.worst_ideal {
            ..=1 if traffic.worst_ideal > 1 => {
                "The warp's elements straddle one more sector than they fill: start each warp on \
                 a multiple of 32 bytes if you can, though this costs little."
            }
            _ => {
                "Memory moves in 32-byte sectors: let threadIdx.x step through neighbouring \
                 elements, or stage the data in shared memory."
            }
        },
    }
}

fn conflict(traffic: Traffic) -> Note {
    let ways = traffic.worst.div_ceil(traffic.worst_ideal);
    let always = traffic.transactions >= traffic.ideal * u64::from(ways);
    Note {
        topic: Topic::BankConflict,
        text: format!(
            "{}{ways}-way bank conflict",
            if always { "" } else { "up to " }
        ),
        cure: "Lanes that want different words of one bank take turns: pad each row by one \
               element, or let neighbouring threads use neighbouring elements.",
    }
}
