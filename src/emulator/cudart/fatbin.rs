//! Takes the PTX out of the container in which nvcc embeds device code.

use std::slice;

const MAGIC: u64 = 0xBA55_ED50;
const PTX: u64 = 1;

/// `__fatBinC_Wrapper_t`.
#[repr(C)]
pub struct Wrapper {
    magic: i32,
    version: i32,
    container: *const Header,
}

#[repr(C)]
struct Header {
    magic: u32,
    version: u16,
    header_size: u16,
    size: u64,
}

impl Wrapper {
    /// `None` if it holds only machine code or compressed PTX.
    pub fn ptx(&self) -> Option<&'static str> {
        // SAFETY: nvcc made the wrapper and its container, in a library that is never unloaded.
        let entries = unsafe {
            let header = &*self.container;
            if u64::from(header.magic) != MAGIC {
                return None;
            }
            let start = self.container.byte_add(header.header_size.into());
            slice::from_raw_parts(start.cast::<u8>(), header.size as usize)
        };
        first_ptx(entries)
    }
}

fn first_ptx(mut entries: &[u8]) -> Option<&str> {
    loop {
        let (kind, header, size) = (
            number(entries.get(..2)?),
            number(entries.get(4..8)?),
            number(entries.get(8..16)?),
        );
        let payload;
        (payload, entries) = entries
            .get(header.max(16) as usize..)?
            .split_at_checked(size as usize)?;
        if kind == PTX
            && let Ok(text) = str::from_utf8(payload)
        {
            return Some(text.trim_end_matches('\0'));
        }
    }
}

fn number(little_endian: &[u8]) -> u64 {
    let bytes = little_endian.iter().rev();
    bytes.fold(0, |number, &byte| number << 8 | u64::from(byte))
}
