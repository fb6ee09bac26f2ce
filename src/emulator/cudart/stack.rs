//! Finds the line of the user's host code that led here.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::runtime;
use crate::emulator::findings::{Fate, Locals, SourceLine, Tables, bare_name};
use crate::locks::lock;

/// Enough to climb out of Thrust.
const DEPTH: usize = 64;

/// Code addresses, innermost first. Cheap to take; lines are looked up only when they are needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Stack {
    frames: [usize; DEPTH],
    len: usize,
}

thread_local! {
    /// Where the `<<< >>>` stands that is about to launch.
    pub static CHEVRONS: Cell<Option<Stack>> = const { Cell::new(None) };
}

/// Takes each frame's address and stack pointer, and says whether to go on.
type Visitor<'a> = &'a mut dyn FnMut(usize, usize) -> bool;
type Visit = extern "C" fn(*mut c_void, *mut c_void) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, visitor: *mut c_void) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, exact: &mut c_int) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
}

fn walk(mut visitor: Visitor) {
    extern "C" fn visit(context: *mut c_void, visitor: *mut c_void) -> c_int {
        let mut exact = 0;
        // SAFETY: the unwinder's own context, and the visitor that `walk` passes.
        unsafe {
            // A return address is just past its call, and may be on the next line.
            let address =
                _Unwind_GetIPInfo(context, &mut exact).saturating_sub((exact == 0).into());
            (!(*visitor.cast::<Visitor>())(address, _Unwind_GetCFA(context))).into()
        }
    }
    // SAFETY: the visitor outlives the walk.
    unsafe { _Unwind_Backtrace(visit, (&raw mut visitor).cast()) };
}

impl Stack {
    pub fn here() -> Self {
        let mut stack = Self {
            frames: [0; DEPTH],
            len: 0,
        };
        walk(&mut |address, _| {
            stack.frames[stack.len] = address;
            stack.len += 1;
            stack.len < DEPTH
        });
        stack
    }

    /// As `here`, but a launch is at its `<<< >>>` and not in the kernel's stub.
    pub fn of_call() -> Self {
        CHEVRONS.get().unwrap_or_else(Self::here)
    }

    /// The innermost line that is not in a header of the toolkit or the system.
    pub fn line(&self) -> Option<SourceLine> {
        let mut symbols = lock(&runtime().symbols);
        let frames = &self.frames[..self.len];
        let own = || frames.iter().find_map(|&address| symbols.line(address));
        runtime().site.clone().or_else(own)
    }

    /// " at file.cu:7", or nothing.
    pub fn at(&self) -> String {
        self.line()
            .map(|it| format!(" at {it}"))
            .unwrap_or_default()
    }

    /// The user's functions, innermost first, each with its line.
    pub fn functions(&self) -> Vec<(String, SourceLine)> {
        let (tables, program) = (&mut lock(&runtime().symbols).tables, &runtime().library);
        let own = self.frames[..self.len]
            .iter()
            .filter_map(|&it| in_program(it));
        own.flat_map(|it| tables.users_functions(program, it))
            .collect()
    }

    /// What becomes of the result of this call of `function`.
    pub fn fate(&self, function: &str) -> Fate {
        let Symbols { tables, fates, .. } = &mut *lock(&runtime().symbols);
        *fates.entry(*self).or_insert_with(|| {
            let frames = self.frames[..self.len].iter().map(|&it| in_program(it));
            let own = frames
                .skip_while(Option::is_none)
                .map_while(|it| Some((runtime().library.clone(), it?)));
            Fate::of_call(&Vec::from_iter(own), function, tables).unwrap_or(Fate::Used)
        })
    }
}

#[derive(Default)]
pub struct Symbols {
    pub tables: Tables,
    locals: Locals,
    lines: HashMap<usize, Option<SourceLine>>,
    fates: HashMap<Stack, Fate>,
}

impl Symbols {
    fn line(&mut self, address: usize) -> Option<SourceLine> {
        let look_up = || {
            let found = (self.tables).users_functions(&runtime().library, in_program(address)?);
            found.into_iter().next().map(|(_, line)| line)
        };
        self.lines.entry(address).or_insert_with(look_up).clone()
    }
}

/// A variable of the host's.
pub struct Variable {
    pub name: String,
    pub addresses: std::ops::Range<u64>,
}

/// The local variable of one of this thread's callers that holds the address.
pub fn local_at(address: u64) -> Option<Variable> {
    let (mut callee, mut holder) = (None, None);
    walk(&mut |code, stack_pointer| {
        // A frame ends where its caller's stack pointer stands.
        if address < stack_pointer as u64 {
            holder = callee.map(|code| (code, stack_pointer as u64));
            return false;
        }
        callee = Some(code);
        true
    });
    let (code, base) = holder?;
    let code = in_program(code)?;
    let Symbols { tables, locals, .. } = &mut *lock(&runtime().symbols);
    let all = locals
        .at(&tables.binary(&runtime().library)?.image, code)
        .map(|local| {
            let start = base.wrapping_add_signed(local.offset);
            Variable {
                name: local.name.clone(),
                addresses: start..start + local.size,
            }
        });
    // Variables whose lives do not overlap may share a place.
    all.filter(|it| it.addresses.contains(&address))
        .max_by_key(|it| it.addresses.end)
}

/// The program's global or static variable that holds the address.
pub fn global_at(address: u64) -> Option<Variable> {
    let own = in_program(address as usize)?;
    let tables = &mut lock(&runtime().symbols).tables;
    let symbol = tables.binary(&runtime().library)?.variable_at(own)?;
    let base = address - own;
    Some(Variable {
        name: match symbol.name.starts_with("_ZTV") {
            true => CLASS_TABLE.into(),
            false => bare_name(&symbol.name),
        },
        addresses: base + symbol.addresses.start..base + symbol.addresses.end,
    })
}

pub const CLASS_TABLE: &str = "a table of virtual functions";

/// The address as the program's file has it, if it lies there.
pub fn in_program(address: usize) -> Option<u64> {
    let (path, base) = object_at(address)?;
    (path == runtime().library).then(|| (address - base) as u64)
}

/// The loaded file that holds `address`, and where it is loaded.
pub fn object_at(address: usize) -> Option<(&'static Path, usize)> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address and fills `info` on success. We unload no library.
    unsafe {
        if libc::dladdr(address as *const c_void, info.as_mut_ptr()) == 0 {
            return None;
        }
        let info = info.assume_init();
        let name = CStr::from_ptr(info.dli_fname).to_bytes();
        Some((Path::new(OsStr::from_bytes(name)), info.dli_fbase as usize))
    }
}

/// Some address in the program, if it is among the callers.
pub fn program_address() -> Option<usize> {
    let stack = Stack::here();
    let mut frames = stack.frames[..stack.len].iter().copied();
    frames.find(|&it| in_program(it).is_some())
}
