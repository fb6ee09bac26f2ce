//! Loops over a set of warps, as code that can be called.

use iced_x86::{Code, Encoder, IcedError, Instruction, Register};

use super::allocate::allocate;
use super::arena::Arena;
use super::assembly::Assembly;
use super::masked::shortcuts;
use super::step::Step;
use crate::emulator::exec::rows::Buffer;
use crate::emulator::simd::Mask;

/// It has the warps that are yet to be done. A loop's body removes its own as its last step.
pub const WARPS: Register = Register::ESI;
const SAVED: [Register; 6] = {
    use Register::*;
    [RBX, RBP, R12, R13, R14, R15]
};

/// It is valid for as long as the arena that it was put in.
pub struct Routine {
    code: *const u8,
    frame: Buffer,
}

/// What calls a routine. It is valid for as long as that is, wherever that moves.
#[derive(Clone, Copy)]
pub struct Entry {
    code: *const u8,
    frame: *mut u64,
}

impl Routine {
    /// `bodies` has how many warps each does in a turn, from 1 up. The last has the whole frame.
    pub fn new(mut bodies: Vec<(u32, Assembly)>, arena: &mut Arena) -> Option<Self> {
        let can_run = bodies.iter().all(|(_, it)| it.can_run());
        let early = bodies.last_mut().filter(|_| can_run)?.1.take_invariants();
        let widest = &bodies.last()?.1;
        let constants = &widest.frame;
        let (code, entry, frame_bytes) = encode(&bodies, (widest, &early)).ok()?;
        let (code, frame) = (
            arena.add(&code, frame_bytes)?.wrapping_add(entry),
            Buffer::new(frame_bytes),
        );
        // SAFETY: the frame starts with them.
        unsafe { (frame.start::<u8>()).copy_from(constants.as_ptr(), constants.len()) };
        Some(Self { code, frame })
    }

    #[inline(always)]
    pub fn entry(&self) -> Entry {
        let (code, frame) = (self.code, self.frame.start());
        Entry { code, frame }
    }
}

impl Entry {
    #[inline(always)]
    pub fn arguments(self) -> *mut u64 {
        self.frame
    }

    /// Returns the warps that it has left undone.
    ///
    /// # Safety
    /// Its arena must be alive, and the arguments be what the bodies take them for, in each of these warps.
    #[inline(always)]
    pub unsafe fn run(self, warps: Mask) -> Mask {
        type Function = unsafe extern "C" fn(*mut u64, Mask) -> Mask;
        // SAFETY: `encode` made such a function, and the rest is the caller's promise.
        unsafe { std::mem::transmute::<*const u8, Function>(self.code)(self.frame, warps) }
    }
}

struct Writer {
    encoder: Encoder,
    end: u64,
}

impl Writer {
    fn put(&mut self, instruction: Instruction) -> Result<(), IcedError> {
        for shortcut in shortcuts(&instruction, self.end)?.into_iter().flatten() {
            self.put(shortcut)?;
        }
        self.end += self.encoder.encode(&instruction, self.end)? as u64;
        Ok(())
    }
}

/// Returns the code, its entry and the bytes of its frame. It is laid out from its end to its entry,
/// so that every jump is to a known place.
fn encode(
    bodies: &[(u32, Assembly)],
    early: (&Assembly, &[Step]),
) -> Result<(Vec<u8>, usize, usize), IcedError> {
    let (encoder, constant_bytes) = (Encoder::new(64), early.0.frame.len());
    let (early, mut frame_bytes) = allocate(early, constant_bytes)?;
    let mut to = Writer { encoder, end: 0 };
    to.put(Instruction::with2(
        Code::Mov_r32_rm32,
        Register::EAX,
        WARPS,
    )?)?;
    for &register in SAVED.iter().rev() {
        to.put(Instruction::with1(Code::Pop_r64, register)?)?;
    }
    to.put(Instruction::with(Code::VEX_Vzeroupper))?;
    to.put(Instruction::with(Code::Retnq))?;
    let mut next = 0;
    for (warps, body) in bodies {
        let (start, (instructions, bytes)) =
            (to.end, allocate((body, &body.steps), constant_bytes)?);
        to.put(Instruction::with2(
            Code::Popcnt_r32_rm32,
            Register::EAX,
            WARPS,
        )?)?;
        to.put(Instruction::with2(
            Code::Cmp_rm32_imm8,
            Register::EAX,
            *warps,
        )?)?;
        to.put(Instruction::with_branch(Code::Jb_rel32_64, next)?)?;
        instructions.into_iter().try_for_each(|it| to.put(it))?;
        to.put(Instruction::with_branch(Code::Jmp_rel32_64, start)?)?;
        (next, frame_bytes) = (start, frame_bytes.max(bytes));
    }
    let entry = to.end as usize;
    for register in SAVED {
        to.put(Instruction::with1(Code::Push_r64, register)?)?;
    }
    early.into_iter().try_for_each(|it| to.put(it))?;
    to.put(Instruction::with_branch(Code::Jmp_rel32_64, next)?)?;
    Ok((to.encoder.take_buffer(), entry, frame_bytes))
}
