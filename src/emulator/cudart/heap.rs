//! Under a check, knows the size of each block that the program has from `malloc` or `new`.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once};
use std::{fs, thread};

use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};

use super::{runtime, stack};

/// A signal handler or a forked child may find the lock held for good.
const MOST_TRIES: usize = 100_000;

/// The size of each block, by its start.
static BLOCKS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
static HAS_LOST_TRACK: AtomicBool = AtomicBool::new(false);

fn blocks() -> Option<MutexGuard<'static, BTreeMap<u64, u64>>> {
    for _ in (0..MOST_TRIES).take_while(|_| !HAS_LOST_TRACK.load(Relaxed)) {
        match BLOCKS.try_lock() {
            Ok(blocks) => return Some(blocks),
            Err(_) => thread::yield_now(),
        }
    }
    HAS_LOST_TRACK.store(true, Relaxed);
    None
}

pub fn block_at(address: u64) -> Option<Range<u64>> {
    let (&start, &size) = blocks()?.range(..=address).next_back()?;
    Some(start..start + size).filter(|block| block.contains(&address))
}

fn add(block: *mut c_void, size: usize) -> *mut c_void {
    if let Some(mut blocks) = blocks().filter(|_| !block.is_null()) {
        let (start, end) = (block as u64, block as u64 + size as u64);
        // Another library may have freed what was here.
        while let Some((&old, &length)) = blocks.range(..end).next_back()
            && (old + length > start || old == start)
        {
            blocks.remove(&old);
        }
        blocks.insert(start, size as u64);
    }
    block
}

fn remove(block: *mut c_void) {
    blocks().map(|mut blocks| blocks.remove(&(block as u64)));
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: the caller's own call, passed on.
    add(unsafe { libc::malloc(size) }, size)
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: as above.
    add(
        unsafe { libc::calloc(count, size) },
        count.saturating_mul(size),
    )
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    remove(block);
    // SAFETY: as above.
    add(unsafe { libc::realloc(block, size) }, size)
}

unsafe extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    // SAFETY: as above.
    add(unsafe { libc::memalign(alignment, size) }, size)
}

unsafe extern "C" fn posix_memalign(out: *mut *mut c_void, alignment: usize, size: usize) -> c_int {
    // SAFETY: as above.
    unsafe {
        let error = libc::posix_memalign(out, alignment, size);
        if error == 0 {
            add(*out, size);
        }
        error
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    remove(block);
    // SAFETY: as above.
    unsafe { libc::free(block) }
}

/// Starts to watch, once the program is loaded. `new` and `delete` call `malloc` and `free`.
pub fn watch() {
    static STARTED: Once = Once::new();
    if runtime().checks.is_some() {
        STARTED.call_once(|| {
            let mut inside = Vec::from_iter(stack::program_address());
            if let Ok(maps) = fs::read_to_string("/proc/self/maps") {
                let is_runtime = |line: &&str| {
                    ["/libstdc++.so", "/libc.so", "/libc-2"]
                        .iter()
                        .any(|it| line.contains(it))
                };
                let starts = maps
                    .lines()
                    .filter(is_runtime)
                    .filter_map(|it| it.split_once('-'));
                inside
                    .extend(starts.filter_map(|(start, _)| usize::from_str_radix(start, 16).ok()));
            }
            let mut files = Vec::from_iter(inside.into_iter().filter_map(stack::object_at));
            files.dedup();
            for (path, base) in files {
                let image = fs::read(path).unwrap_or_default();
                // SAFETY: that is where this file is loaded.
                if unsafe { redirect(&image, base) }.is_none() {
                    HAS_LOST_TRACK.store(true, Relaxed);
                }
            }
        });
    }
}

/// # Safety
/// `image` must be loaded at `base`.
unsafe fn redirect(image: &[u8], base: usize) -> Option<()> {
    let file = object::File::parse(image).ok()?;
    let symbols = file.dynamic_symbol_table()?;
    for (offset, relocation) in file.dynamic_relocations()? {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            continue;
        };
        let ours = match symbols.symbol_by_index(index).ok()?.name().ok()? {
            "malloc" => malloc as *const (),
            "calloc" => calloc as _,
            "realloc" => realloc as _,
            "aligned_alloc" => aligned_alloc as _,
            "posix_memalign" => posix_memalign as _,
            "free" => free as _,
            _ => continue,
        };
        let slot = base + offset as usize;
        // SAFETY: the slot is the loaded file's, and is for the address of a function of this type.
        unsafe {
            let page = slot - slot % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let access = libc::PROT_READ | libc::PROT_WRITE;
            (libc::mprotect(page as *mut c_void, 1, access) == 0).then_some(())?;
            (slot as *mut *const ()).write(ours);
        }
    }
    Some(())
}
