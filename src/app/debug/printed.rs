//! The Printed view: the calls of `printf`, as far as they are the selection's.

use std::sync::Arc;

use super::{Move, Selection};
use crate::app::traced::Recorded;
use crate::emulator::trace::Print;
use crate::geometry::WARP_SIZE;

const PAGE: isize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Launch,
    Block,
    Warp,
    Thread,
}

#[derive(Default)]
pub struct Printed {
    pub filter: Filter,
    /// An index into `rows`.
    pub selected: usize,
    /// Each is an index into `launches`, and one into that launch's calls.
    rows: Vec<(u32, u32)>,
    launches: Vec<Arc<Recorded>>,
    /// What the rows were listed for.
    listed: Option<(Filter, Selection, usize)>,
    /// The calls that the cap on memory left out, of the launches that pass the filter.
    pub dropped: u64,
}

impl Filter {
    fn passes(self, thread: u64, selection: &Selection) -> bool {
        let each = u64::from(selection.threads());
        let (is_in_block, thread) = (thread / each == selection.block, (thread % each) as u32);
        match self {
            Self::All | Self::Launch => true,
            Self::Block => is_in_block,
            Self::Warp => is_in_block && thread / WARP_SIZE == selection.thread / WARP_SIZE,
            Self::Thread => is_in_block && thread == selection.thread,
        }
    }
}

impl Printed {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, row: usize) -> Option<(&Arc<Recorded>, &Print)> {
        let &(launch, call) = self.rows.get(row)?;
        let recorded = &self.launches[launch as usize];
        Some((recorded, &recorded.launch.printed.calls[call as usize]))
    }

    pub fn has_several_launches(&self) -> bool {
        self.rows.first().map(|it| it.0) != self.rows.last().map(|it| it.0)
    }

    /// The selected row stays, or else the next takes its place.
    pub(super) fn list(&mut self, launches: &[Arc<Recorded>], selection: &Selection) {
        let wanted = Some((self.filter, selection.clone(), launches.len()));
        if self.listed == wanted {
            return;
        }
        let was = self.rows.get(self.selected).copied().unwrap_or_default();
        (self.listed, self.launches, self.dropped) = (wanted, launches.to_vec(), 0);
        self.rows.clear();
        for (index, recorded) in (0..).zip(launches) {
            if self.filter == Filter::All || Arc::ptr_eq(recorded, &selection.recorded) {
                let printed = &recorded.launch.printed;
                let calls = (0..).zip(&printed.calls);
                let own = calls.filter(|it| self.filter.passes(it.1.thread, selection));
                self.rows.extend(own.map(|(call, _)| (index, call)));
                self.dropped += printed.total - printed.calls.len() as u64;
            }
        }
        let next = self.rows.partition_point(|it| *it < was);
        self.selected = next.min(self.rows.len().saturating_sub(1));
    }

    pub(super) fn next_filter(&mut self) {
        self.filter = match self.filter {
            Filter::All => Filter::Launch,
            Filter::Launch => Filter::Block,
            Filter::Block => Filter::Warp,
            Filter::Warp => Filter::Thread,
            Filter::Thread => Filter::All,
        };
    }

    pub(super) fn step(&mut self, step: Move) {
        let by = match step {
            Move::Down(by) => by as isize,
            Move::LeapDown(by) => by as isize * PAGE,
            Move::First => isize::MIN,
            Move::Last => isize::MAX,
            Move::Across(_) | Move::LeapAcross(_) => 0,
        };
        let last = self.rows.len().saturating_sub(1);
        self.selected = self.selected.saturating_add_signed(by).min(last);
    }

    /// Who printed the selected row, and how many calls that thread had made before.
    pub(super) fn author(&self) -> Option<(Selection, u32)> {
        let (recorded, call) = self.row(self.selected)?;
        let earlier = &recorded.launch.printed.calls[..self.rows[self.selected].1 as usize];
        let own = earlier.iter().filter(|it| it.thread == call.thread).count();
        Some((
            Selection::new(recorded, recorded.launch.thread(call.thread)),
            own as u32,
        ))
    }
}
