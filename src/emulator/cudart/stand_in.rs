//! Gives the dynamic loader a library that defines chosen names at chosen addresses.
//!
//! The names are known only once the program is built (`-rdc` makes one up for each file), so our
//! binary cannot export them. The library holds a symbol table and no code.

use std::fs;
use std::path::Path;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use object::elf;

const FILE_HEADER: u64 = 64;
const SEGMENT_HEADER: u64 = 56;
const SEGMENTS: u64 = 3;
const DYNAMIC: u64 = FILE_HEADER + SEGMENTS * SEGMENT_HEADER;
const DYNAMIC_SIZE: u64 = 6 * 16;
const SYMBOLS: u64 = DYNAMIC + DYNAMIC_SIZE;
const SYMBOL_SIZE: u64 = 24;
/// A multiple of the page size on every machine.
const ALIGNMENT: u64 = 1 << 16;
/// The first symbol. Like the others it starts out as the address of the table.
const ANCHOR: &str = "warpdeck_symbol_table";

/// `program` is the image of a library for this machine.
pub fn load(program: &[u8], bindings: &[(&str, usize)], folder: &Path) -> anyhow::Result<()> {
    let mut names = vec![ANCHOR];
    names.extend(bindings.iter().map(|(name, _)| name));
    let path = folder.join("runtime.so");
    fs::write(&path, image(program, &names))?;

    // SAFETY: the library has no code, and the anchor is the start of its writable symbol table,
    // which has a null entry, the anchor, and then an entry for each binding.
    unsafe {
        let library = Library::open(Some(&path), RTLD_NOW | RTLD_GLOBAL)?;
        let table = *library.get::<*mut libc::Elf64_Sym>(ANCHOR.as_bytes())?;
        // The loader adds the base to every value, even to an absolute one before glibc 2.28.
        let base = table as u64 - SYMBOLS;
        for (index, (_, address)) in bindings.iter().enumerate() {
            (*table.add(2 + index)).st_value = (*address as u64).wrapping_sub(base);
        }
        library.into_raw();
    }
    Ok(())
}

fn image(program: &[u8], names: &[&str]) -> Vec<u8> {
    let count = names.len() as u64 + 1;
    let hash = SYMBOLS + count * SYMBOL_SIZE;
    let strings = hash + (3 + count) * 4;
    let strings_size = 1 + names.iter().map(|name| name.len() as u64 + 1).sum::<u64>();

    let mut out = Image::default();
    out.file_header(program);
    out.segment(elf::PT_LOAD, 0, strings + strings_size, ALIGNMENT);
    out.segment(elf::PT_DYNAMIC, DYNAMIC, DYNAMIC_SIZE, 8);
    out.segment(elf::PT_GNU_STACK, 0, 0, 16);
    for (tag, value) in [
        (elf::DT_HASH, hash),
        (elf::DT_SYMTAB, SYMBOLS),
        (elf::DT_SYMENT, SYMBOL_SIZE),
        (elf::DT_STRTAB, strings),
        (elf::DT_STRSZ, strings_size),
        (elf::DT_NULL, 0),
    ] {
        out.put(8, &[tag.into(), value]);
    }
    out.symbols(names);
    // One hash bucket, whose chain runs from the last symbol down to the first.
    out.put(4, &[1, count, count - 1, 0]);
    out.put(4, &Vec::from_iter(0..count - 1));
    out.0.extend(format!("\0{}\0", names.join("\0")).bytes());
    out.0
}

/// A 64-bit little-endian ELF file, as on every machine that CUDA supports.
#[derive(Default)]
struct Image(Vec<u8>);

impl Image {
    fn put(&mut self, width: usize, values: &[u64]) {
        for value in values {
            self.0.extend(&value.to_le_bytes()[..width]);
        }
    }

    fn file_header(&mut self, program: &[u8]) {
        self.0.extend(program.iter().take(24)); // Identity, type, machine and version.
        self.put(8, &[0, FILE_HEADER, 0]); // Entry point, segments, sections.
        self.put(4, &[0]);
        self.put(2, &[FILE_HEADER, SEGMENT_HEADER, SEGMENTS, 0, 0, 0]);
    }

    fn segment(&mut self, kind: u32, start: u64, size: u64, alignment: u64) {
        self.put(4, &[kind.into(), (elf::PF_R | elf::PF_W).into()]);
        self.put(8, &[start, start, start, size, size, alignment]);
    }

    fn symbols(&mut self, names: &[&str]) {
        self.put(8, &[0; 3]);
        let mut name_at = 1;
        for name in names {
            self.put(4, &[name_at]);
            self.put(1, &[(elf::STB_GLOBAL << 4 | elf::STT_FUNC).into(), 0]);
            self.put(2, &[1]); // Any section but "undefined".
            self.put(8, &[SYMBOLS, 0]);
            name_at += name.len() as u64 + 1;
        }
    }
}
