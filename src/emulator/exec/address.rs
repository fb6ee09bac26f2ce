//! Turns an address in any space into host bytes, or into the reason why it has none.

use super::context::{Context, Lanes};
use super::registers::{LANES, Mask, lanes_of, mask_where};
use super::shared::{ARRAY_SHIFT, SharedArray};
use super::{AccessKind, FaultKind, MemoryFault, Problem, Region, Space};
use crate::emulator::memory::{Allocation, BadAccess, Kind, Span};

/// Where each space starts among generic addresses. Each has 4 GiB.
pub const SHARED_BASE: u64 = 0x1000 << 32;
pub const LOCAL_BASE: u64 = 0x1001 << 32;
pub const PARAM_BASE: u64 = 0x1002 << 32;
pub const FUNCTION_BASE: u64 = 0x1100 << 32;

pub const RECENT_SPANS: usize = 32;

/// How an instruction's address is read. Global and constant addresses are generic ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    Generic,
    Shared,
    Local,
}

/// The stacks of a warp's threads, one after another.
#[derive(Default)]
pub struct LocalMemory {
    bytes: Vec<u8>,
    stride: usize,
}

impl LocalMemory {
    pub fn reserve(&mut self, bytes_each: u32) {
        if bytes_each as usize <= self.stride {
            return;
        }
        let stride = (bytes_each as usize)
            .max(2 * self.stride)
            .next_multiple_of(16);
        let mut bytes = vec![0; stride * LANES];
        for lane in 0..LANES {
            bytes[lane * stride..][..self.stride].copy_from_slice(self.stack(lane));
        }
        *self = Self { bytes, stride };
    }

    pub fn stack(&mut self, lane: usize) -> &mut [u8] {
        &mut self.bytes[lane * self.stride..][..self.stride]
    }
}

/// Addresses whose bytes lie together on the host.
#[derive(Clone, Copy)]
pub struct Window {
    pub base: u64,
    pub len: u64,
    pub host: *mut u8,
    /// How far apart the lanes' copies are. Only local memory has copies.
    pub lane_stride: usize,
    pub space: Space,
}

impl Window {
    fn new(space: Space, base: u64, len: u64, host: *mut u8) -> Self {
        Self {
            base,
            len,
            host,
            lane_stride: 0,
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

    /// Valid for as many bytes as the window [`holds`](Self::holds) at that offset.
    #[inline(always)]
    pub fn pointer(&self, lane: usize, offset: u64) -> *mut u8 {
        let lane_start = self.host.wrapping_add(lane * self.lane_stride);
        lane_start.wrapping_add(offset as usize)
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
        lanes: &mut Lanes,
    ) -> Option<Window> {
        match addressing {
            Addressing::Shared => self.shared_window(0, address),
            Addressing::Local => Some(local_window(0, lanes)),
            Addressing::Generic => {
                let recent = self.recent[usize::from(hint) % RECENT_SPANS].window;
                if address.wrapping_sub(recent.base) < recent.len {
                    return Some(recent);
                }
                self.look_up(hint, address, lanes)
            }
        }
    }

    #[inline(always)]
    fn shared_array(&self, address: u64) -> Option<&SharedArray> {
        let number = address as u32 >> ARRAY_SHIFT;
        self.grid.shared.get((number as usize).wrapping_sub(1))
    }

    #[inline(always)]
    fn shared_window(&self, base: u64, address: u64) -> Option<Window> {
        let array = self.shared_array(address)?;
        let host = self.shared.wrapping_add(array.offset as usize);
        let base = base + u64::from(array.address);
        Some(Window::new(Space::Shared, base, array.size.into(), host))
    }

    fn look_up(&mut self, hint: u8, address: u64, lanes: &mut Lanes) -> Option<Window> {
        let launch = self.grid.launch;
        match address & !0xffff_ffff {
            SHARED_BASE => self.shared_window(SHARED_BASE, address),
            LOCAL_BASE => Some(local_window(LOCAL_BASE, lanes)),
            PARAM_BASE => {
                let (len, host) = (launch.params.len() as u64, launch.params.as_ptr());
                Some(Window::new(Space::Param, PARAM_BASE, len, host.cast_mut()))
            }
            _ => {
                let span = launch.memory.span(address, 1).ok()?.whole();
                let found = span.allocation();
                let window = Window::new(space_of(found), found.address, found.size, span.as_ptr());
                let span = Some(span);
                self.recent[usize::from(hint) % RECENT_SPANS] = Recent { window, span };
                Some(window)
            }
        }
    }

    /// Forgets recent allocations if any allocation has been freed since they were found.
    pub fn forget_freed(&mut self) {
        let generation = self.grid.launch.memory.generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.recent.fill_with(Recent::default);
        }
    }

    /// The host bytes for one lane's access. They stay valid until the next look-up.
    #[inline(always)]
    pub fn locate(
        &mut self,
        request: Request,
        lane: usize,
        lanes: &mut Lanes,
    ) -> Result<(*mut u8, Space), FaultKind> {
        let (address, size) = (request.address, u64::from(request.size));
        match self.window(request.addressing, request.hint, address, lanes) {
            Some(window)
                if window.holds(address, size)
                    && address & (size - 1) == 0
                    && window.allows(request.kind) =>
            {
                Ok((window.pointer(lane, address - window.base), window.space))
            }
            window => Err(self.explain(request, window)),
        }
    }

    #[cold]
    fn explain(&self, request: Request, window: Option<Window>) -> FaultKind {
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

    /// Writes each shared address's offset in the block's memory, and returns the lanes that had one.
    pub fn shared_offsets(
        &self,
        addressing: Addressing,
        addresses: &[u64; LANES],
        offsets: &mut [u64; LANES],
    ) -> Mask {
        let generic = addressing == Addressing::Generic;
        let shared = mask_where(|lane| !generic || addresses[lane] >> 32 == SHARED_BASE >> 32);
        for lane in lanes_of(shared) {
            if let Some(array) = self.shared_array(addresses[lane]) {
                let within = (addresses[lane] as u32).wrapping_sub(array.address);
                offsets[lane] = within.wrapping_add(array.offset).into();
            }
        }
        shared
    }
}

#[inline(always)]
fn local_window(base: u64, lanes: &mut Lanes) -> Window {
    let local = &mut lanes.local;
    let len = local.stride.min(lanes.frame.end as usize) as u64;
    Window {
        lane_stride: local.stride,
        ..Window::new(Space::Local, base, len, local.bytes.as_mut_ptr())
    }
}
