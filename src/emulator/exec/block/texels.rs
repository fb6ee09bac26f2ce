//! Reads through textures, and the addresses of surfaces.
//!
//! An observer hears a texture read as one load for each texel that has a part in the result.

use std::sync::Arc;

use super::Block;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::observer::Access;
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::registers::Slot;
use crate::emulator::exec::window::{Request, Window};
use crate::emulator::exec::{FaultKind, ObjectFault};
use crate::emulator::ir::{AccessKind, Addressing, Instruction, Ordering, Row, Scope};
use crate::emulator::ptx::Width;
use crate::emulator::simd::LANES;
use crate::emulator::texture::{Format, Lookup, Method, Misuse, Number, Object, ObjectKind};
use crate::emulator::texture::{Point, SurfaceAccess, Tap, Taps, Texture};

/// Offsets have 32 bits, so texels are heard together only within a stretch of this many bytes.
const STRETCH: u64 = 1 << 30;

/// The same tap of several threads, in one level.
struct Heard {
    /// The number of the tap, and of its level.
    key: (usize, u8),
    base: u64,
    lanes: Lanes,
    offsets: Vec<i32>,
    texels: Vec<u128>,
}

fn load_of(address: u64, size: u32) -> Request {
    Request {
        addressing: Addressing::Generic,
        kind: AccessKind::Load,
        address,
        size,
    }
}

/// # Safety
/// `size` bytes, which is a power of two up to 16, must be readable.
#[inline(always)]
unsafe fn read(bytes: *const u8, size: u32) -> u128 {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            4 => bytes.cast::<u32>().read_unaligned().into(),
            1 => bytes.read().into(),
            16 => bytes.cast::<u128>().read_unaligned(),
            8 => bytes.cast::<u64>().read_unaligned().into(),
            _ => bytes.cast::<u16>().read_unaligned().into(),
        }
    }
}

impl Block {
    /// Calls `visit` with each object that the running threads name, and those threads.
    fn by_object(
        &mut self,
        (instruction, kind): (&Instruction, ObjectKind),
        cx: &mut Context,
        mut visit: impl FnMut(&mut Self, &mut Context, Arc<Object>, &Lanes) -> Vec<(usize, Stopped)>,
    ) {
        let (handles, mut rest) = (*self.registers.of(instruction.inputs[0]), self.path.lanes);
        let mut stopped = Vec::new();
        while !rest.is_empty() {
            let (handle, mut lanes) = (handles.get(rest.lowest()), rest);
            if !handles.is_uniform() {
                lanes = Lanes::default();
                let same = rest.threads().filter(|&it| handles.get(it) == handle);
                same.for_each(|it| lanes.insert(it));
            }
            rest.remove(&lanes);
            match cx.grid.launch.memory.objects().get(handle) {
                Ok(object) => stopped.extend(visit(self, cx, object, &lanes)),
                Err(misuse) => stopped.extend(everyone(&lanes, &misuse)),
            }
        }
        stopped.sort_by_key(|it| it.0);
        for (thread, why) in stopped {
            let handle = handles.get(thread);
            self.trap(thread, |_| match why {
                Stopped::Misuse(misuse) => FaultKind::Object(ObjectFault {
                    kind,
                    handle,
                    misuse,
                }),
                Stopped::Refused(request, window) => cx.explain(request, window),
                Stopped::Unsupported(name) => FaultKind::Unsupported { name },
            });
        }
    }

    pub(super) fn sample(&mut self, lookup: Lookup, instruction: &Instruction, cx: &mut Context) {
        self.by_object(
            (instruction, ObjectKind::Texture),
            cx,
            |block, cx, object, lanes| {
                let Object::Texture(texture) = &*object else {
                    return everyone(lanes, &Misuse::OtherKind);
                };
                if let Some(name) = texture.lacks(lookup) {
                    let stop = |thread| (thread, Stopped::Unsupported(name.to_owned()));
                    return lanes.threads().map(stop).collect();
                }
                match texture.admit(lookup) {
                    Ok(lookup) => block.read_texture((texture, lookup), instruction, lanes, cx),
                    Err(misuse) => everyone(lanes, &misuse),
                }
            },
        );
        for (index, result) in instruction.results.iter().enumerate() {
            let words = cx.space.results[index].start();
            self.write_row(result.index, Row { base: 0, words }, cx);
        }
    }

    /// Leaves the results in the spare rows.
    fn read_texture(
        &mut self,
        (texture, lookup): (&Texture, Lookup),
        instruction: &Instruction,
        lanes: &Lanes,
        cx: &mut Context,
    ) -> Vec<(usize, Stopped)> {
        let (format, threads) = (
            texture.levels[0].texels.format,
            cx.space.gang.warps() * LANES,
        );
        let inputs = Vec::from_iter(
            instruction.inputs[1..]
                .iter()
                .map(|&it| self.registers.of(it).row),
        );
        let results = cx.space.results.each_ref().map(|it| it.start::<u32>());
        let (size, is_observed) = (format.size(), cx.observer.is_some());
        let (mut stopped, mut heard) = (Vec::new(), Vec::new());
        let (mut taps, mut window) = (Taps::default(), Window::NONE);
        'threads: for thread in lanes.threads() {
            // SAFETY: the form was verified, and every row has every thread.
            let input = |index: usize| unsafe { inputs[index].get(Width::Narrow, thread) } as u32;
            let mut point = Point {
                at: [input(0), input(1), input(2)],
                layer: input(3),
                ..Point::default()
            };
            match lookup.method {
                Method::AtLevel => point.level = f32::from_bits(input(4)),
                Method::ByGradients => {
                    point.gradients =
                        [[4, 5, 6], [7, 8, 9]].map(|it| it.map(input).map(f32::from_bits));
                }
                _ => {}
            }
            texture.find_taps(lookup, &point, &mut taps);
            let taps = taps.as_mut_slice();
            for (number, tap) in taps
                .iter_mut()
                .enumerate()
                .filter(|it| it.1.address != Tap::BORDER)
            {
                if !window.holds(tap.address, size.into()) {
                    let request = load_of(tap.address, size);
                    match cx.locate(request, &mut self.memory) {
                        Ok(found) => window = found,
                        Err(found) => {
                            stopped.push((thread, Stopped::Refused(request, found)));
                            window = Window::NONE;
                            continue 'threads;
                        }
                    }
                }
                // SAFETY: the window holds these bytes.
                tap.bits =
                    unsafe { read(window.host.add((tap.address - window.base) as usize), size) };
                if is_observed {
                    Heard::add(&mut heard, (number, tap), (thread, threads));
                }
            }
            for (row, value) in results.into_iter().zip(texture.blend(lookup, taps)) {
                // SAFETY: the spare rows have every thread.
                unsafe { *row.add(thread) = value };
            }
        }
        heard.iter().for_each(|it| self.tell_texels(it, format, cx));
        stopped
    }

    fn tell_texels(&mut self, heard: &Heard, format: Format, cx: &mut Context) {
        let first = heard.base + heard.offsets[heard.lanes.lowest()] as u64;
        let Ok(window) = cx.locate(load_of(first, format.size()), &mut self.memory) else {
            return;
        };
        let channel =
            |it| Vec::from_iter(heard.texels.iter().map(|&bits| format.channel(bits, it)));
        let channels = Vec::from_iter((0..format.channels.into()).map(channel));
        let slots = [0, 1, 2, 3].map(|it| Slot {
            row: Row {
                base: 0,
                words: channels[it % channels.len()].as_ptr().cast(),
            },
            own: std::ptr::null_mut(),
            pattern: PatternId::NONE,
            width: Width::Narrow,
        });
        let (at, access) = (
            self.here(cx),
            Access {
                kind: AccessKind::Load,
                space: window.space,
                allocation: cx.recent.allocation(&window),
                lanes: &heard.lanes,
                base: heard.base,
                offsets: &heard.offsets,
                pattern: None,
                size: format.size(),
                elements: channels.len(),
                is_float: format.number == Number::Float,
                ordering: Ordering::Weak,
                scope: Scope::default(),
                earlier: None,
                values: slots.each_ref(),
                updated: &[],
            },
        );
        if let Some(observer) = &mut cx.observer {
            observer.access(at, &access);
        }
    }

    pub(super) fn locate(
        &mut self,
        access: SurfaceAccess,
        instruction: &Instruction,
        cx: &mut Context,
    ) {
        let (addresses, mut inside) = (cx.space.results[1].start::<u64>(), Lanes::default());
        self.by_object(
            (instruction, ObjectKind::Surface),
            cx,
            |block, _, object, lanes| {
                let Object::Surface(surface) = &*object else {
                    return everyone(lanes, &Misuse::OtherKind);
                };
                let slots = [1, 2, 3].map(|it| block.registers.of(instruction.inputs[it]));
                let mut stopped = Vec::new();
                for thread in lanes.threads() {
                    match access.locate(surface, slots.map(|it| it.get(thread) as i32)) {
                        Ok(Some(address)) if address & u64::from(access.size - 1) != 0 => {
                            let (size, row) = (access.size, surface.pitch);
                            let name =
                                format!("{size} bytes at a time from a surface with rows of {row}");
                            stopped.push((thread, Stopped::Unsupported(name)));
                        }
                        Ok(Some(address)) => {
                            // SAFETY: the spare row is wide, and has every thread.
                            unsafe { *addresses.add(thread) = address };
                            inside.insert(thread);
                        }
                        Ok(None) => {}
                        Err(misuse) => stopped.push((thread, Stopped::Misuse(misuse))),
                    }
                }
                stopped
            },
        );
        let rows = [
            addresses.cast_const().cast(),
            inside.masks().as_ptr().cast(),
        ];
        for (result, words) in instruction.results.iter().zip(rows) {
            self.write_row(result.index, Row { base: 0, words }, cx);
        }
    }
}

/// Why a thread stops.
enum Stopped {
    Misuse(Misuse),
    Refused(Request, Option<Window>),
    Unsupported(String),
}

fn everyone(lanes: &Lanes, misuse: &Misuse) -> Vec<(usize, Stopped)> {
    let stop = |thread| (thread, Stopped::Misuse(misuse.clone()));
    lanes.threads().map(stop).collect()
}

impl Heard {
    #[inline]
    fn add(all: &mut Vec<Self>, (number, tap): (usize, &Tap), (thread, threads): (usize, usize)) {
        let (key, base) = ((number, tap.level), tap.address & !(STRETCH - 1));
        let known = all.iter().position(|it| (it.key, it.base) == (key, base));
        let index = known.unwrap_or_else(|| {
            all.push(Self {
                key,
                base,
                lanes: Lanes::default(),
                offsets: vec![0; threads],
                texels: vec![0; threads],
            });
            all.len() - 1
        });
        let heard = &mut all[index];
        heard.lanes.insert(thread);
        (heard.offsets[thread], heard.texels[thread]) = ((tap.address - base) as i32, tap.bits);
    }
}
