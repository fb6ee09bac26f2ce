//! Turns an address in any space into host bytes, or into the reason why it has none.

use std::ops::Range;

use super::code::RECENT_SPANS;
use super::context::{Context, Workspace};
use super::pattern::PatternId;
use super::{AccessKind, FaultKind, MemoryFault, Problem, Region, SharedArray, Space};
use crate::emulator::ir::{ARRAY_SHIFT, Addressing, LOCAL_BASE, PARAM_BASE, SHARED_BASE};
use crate::emulator::memory::{Allocation, BadAccess, Kind, Span};

/// The memory that belongs to one block.
#[derive(Default)]
pub struct OwnMemory {
    pub shared: Vec<u8>,
    pub local: LocalMemory,
    /// The running function's bytes of each thread's local memory.
    pub frame: Range<u32>,
}

/// The stacks of a block's threads, one after another.
#[derive(Default)]
pub struct LocalMemory {
    bytes: Vec<u8>,
    stride: usize,
    copies: PatternId,
}

impl LocalMemory {
    pub fn reserve(&mut self, bytes_each: u32, space: &mut Workspace) {
        if bytes_each as usize <= self.stride {
            return;
        }
        // An odd number of 16 bytes spreads the stacks over the cache.
        let stride = (bytes_each as usize)
            .max(self.stride * 5 / 4)
            .next_multiple_of(32)
            + 16;
        let mut bytes = vec![0; stride * space.gang.threads()];
        for thread in 0..space.gang.threads() {
            bytes[thread * stride..][..self.stride].copy_from_slice(self.stack(thread));
        }
        let copies = space.patterns.of(|thread| (thread * stride) as i32);
        *self = Self {
            bytes,
            stride,
            copies,
        };
    }

    #[inline]
    pub fn stack(&mut self, thread: usize) -> &mut [u8] {
        &mut self.bytes[thread * self.stride..][..self.stride]
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }
}

/// Addresses whose bytes lie together on the host.
#[derive(Clone, Copy)]
pub struct Window {
    pub base: u64,
    pub len: u64,
    host: *mut u8,
    /// Where each thread's own copy is, for local memory and a gang's shared memory.
    pub copies: PatternId,
    pub space: Space,
}

impl Window {
    fn new(space: Space, base: u64, len: u64, host: *mut u8) -> Self {
        Self {
            base,
            len,
            host,
            copies: PatternId::UNIFORM,
            space,
        }
    }

    #[inline(always)]
    pub fn allows(&self, kind: AccessKind) -> bool {
        kind == AccessKind::Load || !matches!(self.space, Space::Constant | Space::Param)
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, size: u64) -> bool {
        size <= self.len && address.wrapping_sub(self.base) <= self.len - size
    }

    /// Valid for as many bytes as the window [`holds`](Self::holds) at that address.
    #[inline(always)]
    pub fn pointer(&self, address: u64) -> *mut u8 {
        (self.host).wrapping_add(address.wrapping_sub(self.base) as usize)
    }

    /// An address as observers know it.
    #[inline]
    pub fn as_heard(&self, address: u64, memory: &OwnMemory) -> u64 {
        match self.space {
            Space::Shared => {
                (self.pointer(address).addr()).wrapping_sub(memory.shared.as_ptr().addr()) as u64
            }
            _ => address,
        }
    }
}

/// An allocation that was used lately, kept alive while its window is in use.
pub struct Recent {
    window: Window,
    span: Option<Span>,
}

impl Default for Recent {
    fn default() -> Self {
        Self {
            window: Window::new(Space::Global, 0, 0, std::ptr::null_mut()),
            span: None,
        }
    }
}

impl Recent {
    pub fn allocation(&self) -> Option<&Allocation> {
        self.span.as_ref().map(Span::allocation)
    }
}

fn space_of(allocation: &Allocation) -> Space {
    match allocation.kind {
        Kind::Constant => Space::Constant,
        _ => Space::Global,
    }
}

/// One thread's access.
#[derive(Clone, Copy)]
pub struct Request {
    pub addressing: Addressing,
    pub hint: u8,
    pub kind: AccessKind,
    pub address: u64,
    /// A power of two.
    pub size: u32,
}

impl Context<'_> {
    /// The window to check an address against. It may not hold it.
    #[inline(always)]
    pub fn window(
        &mut self,
        addressing: Addressing,
        hint: u8,
        address: u64,
        memory: &mut OwnMemory,
    ) -> Option<Window> {
        match addressing {
            Addressing::Shared => self.shared_window(0, address, memory),
            Addressing::Local => Some(local_window(0, memory)),
            Addressing::Generic => {
                let recent = self.recent[usize::from(hint) % RECENT_SPANS].window;
                if address.wrapping_sub(recent.base) < recent.len {
                    return Some(recent);
                }
                self.look_up(hint, address, memory)
            }
        }
    }

    #[inline(always)]
    fn shared_array(&self, address: u64) -> Option<&SharedArray> {
        let number = address as u32 >> ARRAY_SHIFT;
        self.grid.shared.get((number as usize).wrapping_sub(1))
    }

    #[inline(always)]
    fn shared_window(&self, base: u64, address: u64, memory: &mut OwnMemory) -> Option<Window> {
        let array = self.shared_array(address)?;
        let host = (memory.shared.as_mut_ptr()).wrapping_add(array.offset as usize);
        let base = base + u64::from(array.address);
        Some(Window {
            copies: self.shared_copies,
            ..Window::new(Space::Shared, base, array.size.into(), host)
        })
    }

    #[inline(never)]
    fn look_up(&mut self, hint: u8, address: u64, memory: &mut OwnMemory) -> Option<Window> {
        let launch = self.grid.launch;
        match address & !0xffff_ffff {
            SHARED_BASE => self.shared_window(SHARED_BASE, address, memory),
            LOCAL_BASE => Some(local_window(LOCAL_BASE, memory)),
            PARAM_BASE => {
                let (len, host) = (launch.params.len() as u64, launch.params.as_ptr());
                Some(Window::new(Space::Param, PARAM_BASE, len, host.cast_mut()))
            }
            _ => {
                let span = launch.memory.span(address, 1).ok()?.whole();
                let found = span.allocation();
                let window = Window::new(space_of(found), found.address, found.size, span.as_ptr());
                if let Some(meter) = launch.meter {
                    meter.touch(found, hint % 2 == 1);
                }
                let span = Some(span);
                self.recent[usize::from(hint) % RECENT_SPANS] = Recent { window, span };
                Some(window)
            }
        }
    }

    /// Forgets recent allocations if any allocation has been freed since they were found.
    #[inline]
    pub fn forget_freed(&mut self) {
        let generation = self.grid.launch.memory.generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.recent.fill_with(Recent::default);
        }
    }

    /// The window that allows an access, valid until the next look-up, or else the one that does not.
    #[inline(always)]
    pub fn locate(
        &mut self,
        request: Request,
        memory: &mut OwnMemory,
    ) -> Result<Window, Option<Window>> {
        let (address, size) = (request.address, u64::from(request.size));
        match self.window(request.addressing, request.hint, address, memory) {
            Some(window)
                if window.holds(address, size)
                    && address & (size - 1) == 0
                    && window.allows(request.kind) =>
            {
                Ok(window)
            }
            window => Err(window),
        }
    }

    #[cold]
    pub fn explain(&self, request: Request, window: Option<Window>) -> FaultKind {
        let Request { address, size, .. } = request;
        let in_shared =
            request.addressing == Addressing::Shared || address >> 32 == SHARED_BASE >> 32;
        let (problem, space, region) = match window {
            Some(window) => {
                let inside = window.holds(address, 1);
                let problem = if inside && address % u64::from(size) != 0 {
                    Problem::Misaligned
                } else if window.holds(address, size.into()) {
                    Problem::ReadOnly
                } else {
                    Problem::OutOfBounds
                };
                (problem, window.space, self.region(window, address))
            }
            None if in_shared => (Problem::OutOfBounds, Space::Shared, None),
            None => {
                let (problem, found) = match self.grid.launch.memory.span(address, size.into()) {
                    Err(BadAccess::Null) => (Problem::Null, None),
                    Err(BadAccess::HostPointer) => (Problem::HostPointer, None),
                    Err(BadAccess::Freed(found)) => (Problem::Freed, Some(found)),
                    Err(BadAccess::OutOfBounds(found)) => (Problem::OutOfBounds, found),
                    Ok(_) => (Problem::OutOfBounds, None),
                };
                let space = found.as_ref().map_or(Space::Global, space_of);
                (problem, space, found.map(Region::from))
            }
        };
        FaultKind::Memory(MemoryFault {
            problem,
            access: request.kind,
            space,
            address,
            size,
            region,
        })
    }

    fn region(&self, window: Window, address: u64) -> Option<Region> {
        let name = match window.space {
            Space::Global | Space::Constant => {
                return self.grid.launch.memory.nearest(address).map(Region::from);
            }
            Space::Shared => self.shared_array(address)?.name.clone(),
            Space::Local | Space::Param => None,
        };
        Some(Region {
            name,
            address: window.base,
            size: window.len,
            allocation: None,
        })
    }
}

#[inline(always)]
fn local_window(base: u64, memory: &mut OwnMemory) -> Window {
    let local = &mut memory.local;
    let len = local.stride.min(memory.frame.end as usize) as u64;
    Window {
        copies: local.copies,
        ..Window::new(Space::Local, base, len, local.bytes.as_mut_ptr())
    }
}
