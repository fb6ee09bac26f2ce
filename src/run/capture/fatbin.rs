//! The PTX and the machine code in a fat binary, compressed or not.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

pub struct Entry<'a> {
    header: &'a [u8],
    payload: &'a [u8],
}

/// None if it is not a fat binary.
pub fn entries(image: &[u8]) -> Option<Vec<Entry<'_>>> {
    image.starts_with(&MAGIC).then_some(())?;
    let mut rest = image.get(number(image, 6, 2)? as usize..)?;
    Some(Vec::from_iter(std::iter::from_fn(|| {
        let (header, after) = rest.split_at_checked(number(rest, 4, 4)?.max(16) as usize)?;
        let payload;
        (payload, rest) = after.split_at_checked(number(header, 8, 8)? as usize)?;
        Some(Entry { header, payload })
    })))
}

impl Entry<'_> {
    pub fn is_ptx(&self) -> bool {
        number(self.header, 0, 2) == Some(1)
    }

    pub fn sm(&self) -> u32 {
        number(self.header, 28, 4).unwrap_or_default() as u32
    }

    /// The file that was compiled, if it was with line tables.
    pub fn source(&self) -> Option<&Path> {
        let name = self.header.get(number(self.header, 32, 4)? as usize..)?;
        let name = name.get(..number(self.header, 36, 4)? as usize)?;
        Some(OsStr::from_bytes(name.trim_ascii_end()).as_ref())
    }

    pub fn contents(&self) -> Option<Vec<u8>> {
        let flags = number(self.header, 40, 8)?;
        if flags & (LZ4 | ZSTD) == 0 {
            return Some(self.payload.to_owned());
        }
        let packed = self.payload.get(..number(self.header, 16, 4)? as usize)?;
        if flags & LZ4 != 0 {
            return lz4_flex::block::decompress(packed, number(self.header, 56, 4)? as usize).ok();
        }
        let mut contents = Vec::new();
        let mut decoder = ruzstd::decoding::StreamingDecoder::new(packed).ok()?;
        decoder.read_to_end(&mut contents).ok()?;
        Some(contents)
    }
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let little_endian = bytes.get(at..at + size)?.iter().rev();
    Some(little_endian.fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
