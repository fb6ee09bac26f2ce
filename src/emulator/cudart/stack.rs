//! Finds the line of the user's host code that led here.

use std::collections::HashMap;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use addr2line::Loader;

use super::runtime;
use crate::emulator::findings::{SourceLine, source, users_frames};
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

type Visit = extern "C" fn(*mut c_void, &mut Stack) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, stack: &mut Stack) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, exact: &mut c_int) -> usize;
}

impl Stack {
    pub fn here() -> Self {
        extern "C" fn visit(context: *mut c_void, stack: &mut Stack) -> c_int {
            let mut exact = 0;
            // SAFETY: the unwinder's own context.
            let address = unsafe { _Unwind_GetIPInfo(context, &mut exact) };
            // A return address is just past its call, and may be on the next line.
            stack.frames[stack.len] = address.saturating_sub((exact == 0).into());
            stack.len += 1;
            (stack.len == DEPTH).into()
        }
        let mut stack = Self {
            frames: [0; DEPTH],
            len: 0,
        };
        // SAFETY: `visit` gets the stack that is passed here, and stops the walk when it is full.
        unsafe { _Unwind_Backtrace(visit, &mut stack) };
        stack
    }

    /// The innermost line that is not in a header of the toolkit or the system.
    pub fn line(&self) -> Option<SourceLine> {
        let mut symbols = lock(&runtime().symbols);
        let frames = &self.frames[..self.len];
        frames.iter().find_map(|&address| symbols.line(address))
    }

    /// Whether that line calls `function` and throws the result away.
    pub fn discards(&self, function: &str) -> bool {
        let Some(line) = self.line() else {
            return false;
        };
        *lock(&runtime().symbols)
            .discards
            .entry((line, function.to_owned()))
            .or_insert_with_key(|(line, function)| source::discards(line, function))
    }
}

#[derive(Default)]
pub struct Symbols {
    /// The program's line tables, once they have been needed, if it has any.
    tables: Option<Option<Loader>>,
    lines: HashMap<usize, Option<SourceLine>>,
    discards: HashMap<(SourceLine, String), bool>,
}

impl Symbols {
    fn line(&mut self, address: usize) -> Option<SourceLine> {
        if let Some(known) = self.lines.get(&address) {
            return known.clone();
        }
        let line = self.look_up(address);
        self.lines.insert(address, line.clone());
        line
    }

    fn look_up(&mut self, address: usize) -> Option<SourceLine> {
        let (path, base) = object_at(address)?;
        if path != runtime().library {
            return None;
        }
        let tables = self.tables.get_or_insert_with(|| Loader::new(path).ok());
        let frames = users_frames(tables.as_ref()?, (address - base) as u64);
        frames.into_iter().next().map(|(_, line)| line)
    }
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
