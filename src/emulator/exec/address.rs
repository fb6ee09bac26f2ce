//! Turns an address in any space into host bytes, or into the reason why it has none.

use super::context::Context;
use super::window::{OwnMemory, RECENT, Recent, Request, Window};
use super::{AccessKind, FaultKind, MemoryFault, Problem, Region, SharedArray, Space};
use crate::emulator::ir::{ARRAY_SHIFT, Addressing, LOCAL_BASE, PARAM_BASE, SHARED_BASE};
use crate::emulator::memory::{Allocation, BadAccess, Kind};

fn space_of(allocation: &Allocation) -> Space {
    match allocation.kind {
        Kind::Constant => Space::Constant,
        _ => Space::Global,
    }
}

impl Context<'_> {
    /// The window to check an address against. It may not hold it.
    #[inline(always)]
    pub fn window(&mut self, request: Request, memory: &mut OwnMemory) -> Option<Window> {
        let address = request.address;
        match request.addressing {
            Addressing::Shared => self.shared_window(0, address, memory),
            Addressing::Local => Some(local_window(0, memory)),
            Addressing::Generic => {
                let writes = usize::from(request.kind != AccessKind::Load);
                let mut recent = self.recent.windows.iter();
                match recent.find(|(it, _)| address.wrapping_sub(it.base) < it.len) {
                    Some(&(window, uses)) if uses[writes] => Some(window),
                    known => self.look_up(request, known.map(|it| it.0), memory),
                }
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
    fn look_up(
        &mut self,
        request: Request,
        known: Option<Window>,
        memory: &mut OwnMemory,
    ) -> Option<Window> {
        let (launch, address) = (self.grid.launch, request.address);
        match address & !0xffff_ffff {
            SHARED_BASE => self.shared_window(SHARED_BASE, address, memory),
            LOCAL_BASE => Some(local_window(LOCAL_BASE, memory)),
            PARAM_BASE => {
                let (len, host) = (launch.params.len() as u64, launch.params.as_ptr());
                Some(Window::new(Space::Param, PARAM_BASE, len, host.cast_mut()))
            }
            _ => {
                let window = known.or_else(|| self.remember(address))?;
                let writes = request.kind != AccessKind::Load;
                self.recent.windows[window.recent].1[usize::from(writes)] = true;
                let span = &self.recent.spans[window.recent];
                if writes {
                    span.note_write();
                }
                if let Some(meter) = launch.meter {
                    meter.touch(span.allocation(), writes);
                }
                Some(window)
            }
        }
    }

    fn remember(&mut self, address: u64) -> Option<Window> {
        let memory = self.grid.launch.memory;
        let span = memory.span(address, 1).ok();
        let span = span.filter(|it| memory.reaches(it.allocation()))?.whole();
        let (found, recent) = (span.allocation(), &mut self.recent);
        let mut window = Window::new(space_of(found), found.address, found.size, span.as_ptr());
        window.recent = recent.spans.len();
        if window.recent < RECENT {
            recent.windows.push((window, [false; 2]));
            recent.spans.push(span);
        } else {
            recent.replaced += 1;
            window.recent = recent.replaced % RECENT;
            recent.windows[window.recent] = (window, [false; 2]);
            recent.spans[window.recent] = span;
            recent.fetched[window.recent] = 0;
            self.space.epoch += 1;
        }
        Some(window)
    }

    /// A block is about to have a turn.
    #[inline]
    pub fn enter(&mut self, memory: &mut OwnMemory) {
        let own = [memory.shared.as_ptr(), memory.local.start()];
        self.space.epoch += u64::from(std::mem::replace(&mut self.own, own) != own);
        self.forget_freed();
    }

    /// The epoch in which what is known of a window holds. No epoch is 0.
    #[inline(always)]
    pub fn epoch_of(&self, window: &Window) -> u64 {
        match window.space {
            Space::Local if !self.grid.code.has_fixed_frame => 0,
            _ => self.space.epoch,
        }
    }

    /// Forgets recent allocations if any allocation has been freed since they were found.
    #[inline]
    pub fn forget_freed(&mut self) {
        let generation = self.grid.launch.memory.generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.recent = Recent::default();
            self.space.epoch += 1;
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
        match self.window(request, memory) {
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
                let memory = self.grid.launch.memory;
                let (problem, found) = match memory.span(address, size.into()) {
                    Err(BadAccess::Null) => (Problem::Null, None),
                    Err(BadAccess::HostPointer) => (Problem::HostPointer, None),
                    Err(BadAccess::Freed(found)) => (Problem::Freed, Some(found)),
                    Err(BadAccess::OutOfBounds(found)) => (Problem::OutOfBounds, found),
                    Ok(span) if !memory.reaches(span.allocation()) => (
                        Problem::OtherDevice(memory.device()),
                        Some(span.allocation().clone()),
                    ),
                    Ok(_) => (Problem::OutOfBounds, None),
                };
                let space = found.as_ref().map_or(Space::Global, space_of);
                (problem, space, found.map(Region::from))
            }
        };
        FaultKind::Memory(Box::new(MemoryFault {
            problem,
            access: request.kind,
            space,
            address,
            size,
            region,
        }))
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
    Window {
        copies: local.copies,
        pitch: local.pitch as u32,
        ..Window::new(Space::Local, base, memory.frame.end.into(), local.start())
    }
}
