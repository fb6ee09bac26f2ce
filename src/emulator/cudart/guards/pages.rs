//! Ranges of whole pages, each with what the host may do there.

use std::ffi::c_void;
use std::ops::Range;

use crate::emulator::checks::{Footprint, Touched, Use};
use crate::emulator::cudart::blocks;
use crate::emulator::cudart::imports::PAGE;
use crate::emulator::memory::Kind;

/// What the host may still do with a page. The stricter comes later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allowed {
    All,
    Reading,
    Nothing,
}

pub type Pages = Vec<(Allowed, Range<u64>)>;

/// Those that hold the footprint's bytes, where the host can see them.
pub fn pages_under(footprint: &Footprint) -> Pages {
    let visible = footprint
        .allocations()
        .filter(|it| it.allocation.kind.host_visible());
    merged(visible.flat_map(pages_of).collect())
}

pub fn common(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}

fn pages_of(touched: &Touched) -> Pages {
    let (allocation, page) = (&touched.allocation, *PAGE);
    let (start, end) = (allocation.address, allocation.address + allocation.size);
    // The ends of registered memory may share their pages with other data, and even with ours.
    let (least, most) = match allocation.kind {
        Kind::Registered if !blocks::is_alone(&(start..end)) => {
            (start.next_multiple_of(page), end - end % page)
        }
        _ => (0, u64::MAX),
    };
    let mut pages = Pages::new();
    for how in Use::ALL {
        let allowed = if how.writes() {
            Allowed::Nothing
        } else {
            Allowed::Reading
        };
        for bytes in touched.bytes(how).ranges() {
            let whole = least.max(bytes.start - bytes.start % page)
                ..most.min(bytes.end.next_multiple_of(page));
            extend(&mut pages, allowed, whole);
        }
    }
    pages
}

/// In order, the stricter last.
pub fn merged(mut pages: Pages) -> Pages {
    pages.sort_by_key(|(allowed, range)| (*allowed, range.start));
    pages
        .into_iter()
        .fold(Pages::new(), |mut all, (allowed, range)| {
            extend(&mut all, allowed, range);
            all
        })
}

fn extend(pages: &mut Pages, allowed: Allowed, more: Range<u64>) {
    match pages.last_mut() {
        _ if more.is_empty() => {}
        Some((same, last)) if *same == allowed && (last.start..=last.end).contains(&more.start) => {
            last.end = last.end.max(more.end)
        }
        _ => pages.push((allowed, more)),
    }
}

pub fn set(allowed: Allowed, pages: &Range<u64>) {
    if pages.is_empty() {
        return;
    }
    let protection = match allowed {
        Allowed::All => libc::PROT_READ | libc::PROT_WRITE,
        Allowed::Reading => libc::PROT_READ,
        Allowed::Nothing => libc::PROT_NONE,
    };
    let (start, length) = (
        pages.start as *mut c_void,
        (pages.end - pages.start) as usize,
    );
    // SAFETY: whole pages of memory that the program has lent to CUDA, or has had from it.
    unsafe { libc::mprotect(start, length, protection) };
}
