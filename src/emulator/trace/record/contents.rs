//! Keeps what memory held on each side of a launch.
//!
//! A small program's memory is copied. For a large one the process is forked on each side, which
//! copies only the pages that the program changes afterwards, and the forks answer reads.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use super::forks::{detach, in_a_fork};
use super::unwritten;
use crate::emulator::memory::{Memory, Span};
use crate::emulator::trace::{Buffer, Contents, Kept, Pieces, wire};

/// With more memory than this in use, forking is quicker than copying.
const MOST_COPIED: u64 = 1 << 20;
/// How many launches of a kernel are forked for.
const FORKS_PER_KERNEL: u64 = 4;

pub struct Keeper {
    /// Those that no fork has taken, with their numbers.
    sockets: Vec<(usize, UnixStream)>,
    forks_by_kernel: HashMap<String, u64>,
    /// How much more memory the forks may pin. The first two may pin any amount.
    pinned_left: u64,
    /// Whether two sockets wait for the launch that the user chose.
    has_chosen: bool,
}

/// Memory as a launch found it, by the address of each allocation.
pub struct Before {
    allocations: HashMap<u64, Found>,
    socket: Option<usize>,
    room: u64,
}

struct Found {
    span: Span,
    unwritten: Vec<Range<u64>>,
    copy: Option<Arc<[u8]>>,
}

fn spans(memory: &Memory) -> impl Iterator<Item = Span> {
    let live = memory.live().into_iter();
    live.filter_map(|it| memory.span(it.address, it.size).ok())
}

fn bytes(span: &Span) -> &[u8] {
    // SAFETY: the span is a whole allocation, which it keeps alive, and no kernel of ours is running.
    unsafe { std::slice::from_raw_parts(span.as_ptr(), span.allocation().size as usize) }
}

impl Keeper {
    pub fn new(sockets: Vec<UnixStream>, pinned_left: u64, has_chosen: bool) -> Self {
        Self {
            sockets: sockets.into_iter().enumerate().collect(),
            forks_by_kernel: HashMap::new(),
            pinned_left,
            has_chosen,
        }
    }

    /// `room` is the most that copies may take.
    pub fn begin(
        &mut self,
        (kernel, memory): (&str, &Memory),
        room: u64,
        is_chosen: bool,
    ) -> Before {
        let (used, is_first) = (memory.used(), self.forks_by_kernel.is_empty());
        let is_copied = used <= MOST_COPIED.min(room / 2);
        let found = |span: Span| {
            let found = Found {
                unwritten: unwritten::now(&span),
                copy: is_copied.then(|| bytes(&span).into()),
                span,
            };
            (found.span.allocation().address, found)
        };
        let allocations = spans(memory).map(found).collect();
        let mut socket = None;
        let deserves_forks = self.forks_by_kernel.get(kernel) < Some(&FORKS_PER_KERNEL)
            && (is_first || used <= self.pinned_left)
            && self.sockets.len() >= 2 + 2 * usize::from(self.has_chosen);
        if !is_copied && (deserves_forks || is_chosen) {
            *self.forks_by_kernel.entry(kernel.to_owned()).or_default() += 1;
            self.pinned_left = self.pinned_left.saturating_sub(used);
            socket = self.freeze(memory);
        }
        Before {
            allocations,
            socket,
            room,
        }
    }

    /// Fills in the contents of a launch's buffers.
    pub fn end(&mut self, before: Before, memory: &Memory, buffers: &mut [Buffer]) {
        let sockets = (before.socket).and_then(|first| Some([first, self.freeze(memory)?]));
        let most_ranges =
            before.room as usize / (2 * size_of::<Range<u64>>() * buffers.len().max(1));
        let fitting =
            |ranges: &[Range<u64>]| ranges[..ranges.len().min(most_ranges.max(1))].to_vec();
        for buffer in buffers {
            let Some(found) = before.allocations.get(&buffer.address) else {
                continue;
            };
            let now = bytes(&found.span);
            let kept = match &found.copy {
                Some(copy) => Kept::Copied {
                    before: Arc::clone(copy),
                    after: (**copy != *now).then(|| now.into()),
                },
                None => sockets.map_or(Kept::Nothing, Kept::Frozen),
            };
            let left = unwritten::after_launch(&found.span, &found.unwritten, buffer);
            buffer.contents = Contents {
                kept,
                unwritten: [fitting(&found.unwritten), fitting(&left)],
            };
        }
    }

    /// Gives the number of the fork's socket. The fork ends when the parent closes that.
    fn freeze(&mut self, memory: &Memory) -> Option<usize> {
        let (number, socket) = self.sockets.pop()?;
        let spans: Vec<Span> = spans(memory).collect();
        in_a_fork(|| serve(&socket, &spans)).map(|_| number)
    }
}

/// A request is an allocation's address and some pieces of it, and the answer is their bare bytes.
fn serve(mut socket: &UnixStream, spans: &[Span]) {
    detach(socket.as_raw_fd());
    while let Some((address, pieces)) = wire::receive::<(u64, Pieces)>(socket) {
        let span = spans.iter().find(|it| it.allocation().address == address);
        let answer = pieces.gather(span.map_or(&[], bytes));
        if socket.write_all(&answer).is_err() {
            return;
        }
    }
}
