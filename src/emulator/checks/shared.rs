//! What is remembered of one block's shared memory.

use super::evidence::{Evidence, Spot};
use super::history::{History, Moment, Record, RecordBudget, WarpAccess};
use super::order::Clocks;
use super::piece::{LINE, each_piece};
use crate::emulator::exec::{AccessKind, LANES, Mask, lanes_of};
use crate::emulator::observing::WarpRequest;

const MOST_PUT_OFF: usize = 2048;

/// A read that cannot have raced with anything yet.
struct DeferredRead {
    deed: WarpAccess,
    size: u32,
    lanes: Mask,
    offsets: [u32; LANES],
}

#[derive(Default)]
pub struct SharedShadow {
    written: Vec<bool>,
    /// Whether all of them were at the last barrier.
    all_written: bool,
    lines: Vec<History>,
    /// Changes at each barrier of the whole block, before which nothing can race any more.
    era: u64,
    /// Many eras hold only reads. They go into `lines` only if a write follows.
    put_off: Vec<DeferredRead>,
    has_writes: bool,
}

impl SharedShadow {
    pub fn start(&mut self, bytes: usize) {
        self.all_written = false;
        self.written.clear();
        self.written.resize(bytes, false);
        (self.lines).resize_with(bytes.div_ceil(LINE as usize), History::default);
        self.new_era();
    }

    pub fn block_barrier(&mut self) {
        if self.has_writes && !self.all_written {
            let is_full = |bytes: &[bool]| bytes.iter().fold(true, |all, it| all & it);
            self.all_written = self.written.chunks(LINE as usize).all(is_full);
        }
        self.new_era();
    }

    fn new_era(&mut self) {
        self.era += 1;
        self.put_off.clear();
        self.has_writes = false;
    }

    pub fn access(
        &mut self,
        deed: WarpAccess,
        access: &WarpRequest,
        (clocks, room): (&Clocks, &RecordBudget),
        evidence: &mut Evidence,
    ) {
        if access.kind != AccessKind::Store && !self.all_written {
            self.look_for_unwritten(deed, access, evidence);
        }
        self.has_writes |= access.kind != AccessKind::Load;
        if !self.has_writes && self.put_off.len() < MOST_PUT_OFF {
            return self.put_off.push(DeferredRead {
                deed,
                size: access.size,
                lanes: access.lanes,
                offsets: std::array::from_fn(|lane| access.addresses[lane] as u32),
            });
        }
        let era = self.era;
        let moment = Moment { era, clocks, room };
        for read in self.put_off.drain(..) {
            let request = (AccessKind::Load, read.size, read.lanes);
            each_piece(request, &read.offsets.map(u64::from), |piece| {
                let history = &mut self.lines[(piece.address / LINE) as usize];
                history.add(Record::new(read.deed, piece, 0), &moment, drop);
            });
        }
        each_piece(
            (access.kind, access.size, access.lanes),
            &access.addresses,
            |piece| {
                if access.kind != AccessKind::Load && !self.all_written {
                    let length = piece.lanes * piece.size as usize;
                    self.written[piece.address as usize..][..length].fill(true);
                }
                let record = Record::new(deed, piece, piece.fingerprint(access));
                let history = &mut self.lines[(piece.address / LINE) as usize];
                history.add(record, &moment, |seen| {
                    evidence.sighted(seen, None, piece.address)
                });
            },
        );
    }

    fn look_for_unwritten(&self, deed: WarpAccess, access: &WarpRequest, evidence: &mut Evidence) {
        let at = |lane: usize| access.addresses[lane] as usize;
        let is_unwritten = |&lane: &usize| {
            !self.written[at(lane)]
                && !self.written[at(lane)..][..access.size as usize].contains(&true)
        };
        if let Some(lane) = lanes_of(access.lanes).find(is_unwritten) {
            evidence.unwritten(deed, lane, || Spot::new(None, access.addresses[lane]));
        }
    }
}
