//! Words for a race within a family of launches.

use std::fmt;

use crate::emulator::checks::{DeviceStream, FamilyRace, Lapse, Relation, Use};
use crate::emulator::cudart::origins::describe;
use crate::emulator::cudart::{self, runtime};
use crate::emulator::exec::coordinates;
use crate::emulator::findings::{SourceLine, users_line, who};
use crate::emulator::streams::Operation;
use crate::emulator::{Finding, FindingKind};

/// A member, and where it was launched.
#[derive(Clone)]
pub struct Name {
    operation: Operation,
    at: Option<SourceLine>,
}

impl Name {
    pub fn new(operation: Operation, at: Option<SourceLine>) -> Self {
        Self { operation, at }
    }

    fn finding(&self, at: Option<SourceLine>, message: String) -> Finding {
        let finding = Finding::new(FindingKind::Race, at, message);
        match self.operation {
            Operation::Launch(..) => finding.in_kernel(&self.operation.to_string()),
            _ => finding,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.operation.subject())?;
        self.at.as_ref().map_or(Ok(()), |at| write!(out, " ({at})"))
    }
}

fn verb(how: Use) -> &'static str {
    if how.writes() { "wrote" } else { "read" }
}

pub fn report(own: &Name, race: &FamilyRace<Name>) {
    let FamilyRace { address, other, .. } = race;
    let place = match runtime().memory.nearest(*address) {
        Some(it) => format!(
            "byte {} of {}",
            address.wrapping_sub(it.address),
            describe(&it)
        ),
        None => format!("address {address:#x}"),
    };
    let (ours, theirs) = (verb(race.ours), verb(race.theirs));
    cudart::report(match (&race.relation, &other.operation) {
        (
            Relation::Ancestor {
                block,
                thread,
                location,
                lapse,
            },
            Operation::Launch(_, shape),
        ) => {
            let block = coordinates(*block, shape.grid.into());
            let thread = coordinates((*thread).into(), shape.block.into());
            let advice = match lapse {
                Lapse::Later if race.theirs.writes() => {
                    "A child is sure to see only what was done before its launch."
                }
                Lapse::Later => {
                    "A parent cannot wait for its children. Use their results in a kernel that is \
                     launched into cudaStreamTailLaunch."
                }
                Lapse::OtherThread => {
                    "Another thread made the launch, with no __syncthreads() before it."
                }
                Lapse::OtherBlock => {
                    "Another block made the launch. Only one into cudaStreamTailLaunch waits for all blocks."
                }
            };
            let message = format!(
                "{} {theirs} {place}, and {own}, which {} launched, {ours} it, in no fixed order: a race. {advice}",
                who(block, thread),
                other.operation,
            );
            let at = users_line(location.as_ref()).or_else(|| own.at.clone());
            other.finding(at, message).by(block, thread)
        }
        (relation, _) => {
            let cause = match relation {
                Relation::Streams([DeviceStream::Block(_), DeviceStream::Block(_)]) => {
                    "They come from two blocks, and each block has a default stream of its own."
                }
                Relation::Streams([DeviceStream::Apart(_), _] | [_, DeviceStream::Apart(_)]) => {
                    "Only a tail launch waits for work in cudaStreamFireAndForget."
                }
                _ => "They come from two streams of one kernel, with no event between them.",
            };
            let subject = own.operation.subject();
            let message = format!(
                "{subject} {ours} {place}, and {other} {theirs} it, in no fixed order: a race. {cause}"
            );
            own.finding(own.at.clone(), message)
        }
    });
}
