//! Arrays of numbers, and the `.npy` and image files that hold them.

mod element;
mod npy;
mod picture;

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

pub use element::{Element, Number};
pub use npy::write_npy;
pub use picture::write_png;

/// What a file's ending says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    /// PNG, JPEG or PNM.
    Image,
    /// Memory as it is, of no stated type.
    Raw,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "npy" => Some(Self::Npy),
            "png" | "jpg" | "jpeg" | "pbm" | "pgm" | "ppm" | "pnm" => Some(Self::Image),
            "bin" | "raw" => Some(Self::Raw),
            _ => None,
        }
    }
}

/// What a file says of its array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// None for records and other bytes of no numeric type. The last extent then counts bytes.
    pub element: Option<Element>,
    pub shape: Vec<u64>,
}

impl Header {
    /// Replaces the file in one step, with one that its owner alone can read.
    pub fn save(&self, bytes: &[u8], path: &Path) -> io::Result<()> {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
        let mut draft = tempfile::NamedTempFile::new_in(folder.unwrap_or(".".as_ref()))?;
        let mut out = io::BufWriter::new(draft.as_file_mut());
        let element = self.element.unwrap_or(Element::U8);
        match format_of(path)? {
            Format::Npy => write_npy(&mut out, element, &self.shape, bytes),
            Format::Image => picture::write(&mut out, path, self, bytes),
            Format::Raw => out.write_all(bytes),
        }?;
        out.flush()?;
        drop(out);
        Ok(draft.persist(path).map(drop)?)
    }

    pub fn count(&self) -> u64 {
        (self.shape.iter()).fold(1, |count, extent| count.saturating_mul(*extent))
    }

    pub fn bytes(&self) -> u64 {
        let each = self.element.map_or(1, Element::bytes);
        self.count().saturating_mul(each as u64)
    }

    /// Reads no more of the file than it must, and fails if the file is cut short.
    pub fn read(path: &Path) -> io::Result<Self> {
        match format_of(path)? {
            Format::Npy => Ok(npy::open(path)?.header),
            Format::Image => picture::header(path),
            Format::Raw => Ok(Self {
                element: None,
                shape: vec![open(path)?.get_ref().metadata()?.len()],
            }),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub header: Header,
    /// Little-endian, with the last axis running fastest.
    pub bytes: Vec<u8>,
}

impl Array {
    /// An image is rows, columns and, unless it is grey, channels. It gets `channels`, if given.
    pub fn read(path: &Path, channels: Option<u8>) -> io::Result<Self> {
        match format_of(path)? {
            Format::Npy => npy::open(path)?.read(),
            Format::Image => picture::read(path, channels),
            Format::Raw => Ok(Self {
                header: Header::read(path)?,
                bytes: std::fs::read(path)?,
            }),
        }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        self.header.save(&self.bytes, path)
    }
}

fn format_of(path: &Path) -> io::Result<Format> {
    Format::of(path).ok_or_else(|| {
        invalid("its name must end in .npy, .png, .jpg, .pgm, .ppm or, for plain bytes, .bin")
    })
}

/// A pipe would keep the caller waiting.
fn open(path: &Path) -> io::Result<BufReader<File>> {
    match path.metadata()?.is_file() {
        true => File::open(path).map(BufReader::new),
        false => Err(invalid("it is not a file")),
    }
}

fn invalid(why: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.into())
}
