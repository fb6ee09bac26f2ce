//! Points a loaded file's calls of other libraries' functions at ours.

use std::ffi::c_void;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};

// SAFETY: it takes no pointers.
pub static PAGE: LazyLock<u64> =
    LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64);

/// `ours` is given each function's name and present address, and may answer with another address.
///
/// # Safety
/// The file must be loaded at `base`, and each answer be a function of its name's type.
pub unsafe fn redirect(
    path: &Path,
    base: usize,
    mut ours: impl FnMut(&str, usize) -> Option<usize>,
) -> Option<()> {
    let image = fs::read(path).ok()?;
    let file = object::File::parse(&*image).ok()?;
    let symbols = file.dynamic_symbol_table()?;
    for (offset, relocation) in file.dynamic_relocations()? {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            continue;
        };
        let name = symbols.symbol_by_index(index).ok()?.name().ok()?;
        let slot = (base + offset as usize) as *mut usize;
        // SAFETY: the slot is the loaded file's, and is for the address of that symbol.
        unsafe {
            if let Some(address) = ours(name, slot.read_unaligned()) {
                let page = slot.map_addr(|it| it - it % *PAGE as usize);
                let access = libc::PROT_READ | libc::PROT_WRITE;
                (libc::mprotect(page.cast::<c_void>(), 1, access) == 0).then_some(())?;
                slot.write_unaligned(address);
            }
        }
    }
    Some(())
}
