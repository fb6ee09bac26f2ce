//! The PTX in a fat binary, compressed or not.

use std::io::Read;

const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
const PTX: u64 = 1;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

pub fn is_fatbin(image: &[u8]) -> bool {
    image.starts_with(&MAGIC)
}

/// Each with the architecture that it is for.
pub fn ptx_in(image: &[u8]) -> Vec<(u32, Vec<u8>)> {
    let mut rest = number(image, 6, 2).and_then(|at| image.get(at as usize..));
    let entries = std::iter::from_fn(|| {
        let (header, after) = rest?.split_at_checked(number(rest?, 4, 4)?.max(16) as usize)?;
        let (payload, after) = after.split_at_checked(number(header, 8, 8)? as usize)?;
        rest = Some(after);
        Some((header, payload))
    });
    entries
        .filter(|(header, _)| number(header, 0, 2) == Some(PTX))
        .filter_map(|(header, payload)| {
            Some((number(header, 28, 4)? as u32, text(header, payload)?))
        })
        .collect()
}

fn text(header: &[u8], payload: &[u8]) -> Option<Vec<u8>> {
    let flags = number(header, 40, 8)?;
    if flags & (LZ4 | ZSTD) == 0 {
        return Some(payload.to_owned());
    }
    let packed = payload.get(..number(header, 16, 4)? as usize)?;
    if flags & LZ4 != 0 {
        return lz4_flex::block::decompress(packed, number(header, 56, 4)? as usize).ok();
    }
    let mut text = Vec::new();
    let mut decoder = ruzstd::decoding::StreamingDecoder::new(packed).ok()?;
    decoder.read_to_end(&mut text).ok()?;
    Some(text)
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let little_endian = bytes.get(at..at + size)?.iter().rev();
    Some(little_endian.fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
