//! NumPy's `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::{Array, Element, Header, invalid};

/// A file whose header has been read.
pub struct Opened {
    pub header: Header,
    npy: NpyHeader,
    data: BufReader<File>,
}

pub fn open(path: &Path) -> io::Result<Opened> {
    let mut data = super::open(path)?;
    let npy = NpyHeader::from_reader(&mut data)
        .map_err(|cause| invalid(format!("it is not what numpy.save writes ({cause})")))?;
    let (element, parts) = element(&npy.dtype())?;
    let shape = npy.shape().iter().copied().chain(parts).collect();
    let header = Header { element, shape };
    let left = (data.get_ref().metadata()?.len()).saturating_sub(data.stream_position()?);
    if left < header.bytes() {
        let needed = header.bytes();
        return Err(invalid(format!(
            "it is cut short, with {left} of its {needed} bytes of data"
        )));
    }
    Ok(Opened { header, npy, data })
}

/// With how many of them make one of NumPy's items, if that is no plain number.
fn element(dtype: &DType) -> io::Result<(Option<Element>, Option<u64>)> {
    let refused = || invalid(format!("it holds {}, and not numbers", dtype.descr()));
    let size = dtype.num_bytes().ok_or_else(refused)?;
    let kind = match dtype {
        DType::Plain(plain) => plain.type_char(),
        _ => TypeChar::RawData,
    };
    let (element, parts) = match kind {
        TypeChar::Bool => (Some(Element::Bool), None),
        TypeChar::Int | TypeChar::Uint => (Element::integer(size, kind == TypeChar::Int), None),
        TypeChar::Float => (Element::real(size), None),
        TypeChar::Complex => (Element::real(size / 2), Some(2)),
        TypeChar::RawData | TypeChar::ByteStr => return Ok((None, Some(size as u64))),
        _ => (None, None),
    };
    Ok((Some(element.ok_or_else(refused)?), parts))
}

impl Opened {
    pub fn read(mut self) -> io::Result<Array> {
        let mut bytes = vec![0; self.header.bytes() as usize];
        self.data.read_exact(&mut bytes)?;
        let dtype = self.npy.dtype();
        let item = dtype.num_bytes().unwrap_or(1).max(1);
        if dtype.descr().contains('>') {
            (bytes.chunks_exact_mut(item)).for_each(|item| make_little_endian(&dtype, item));
        }
        if self.npy.order() == Order::Fortran {
            bytes = in_row_order(&bytes, item, self.npy.shape(), self.npy.strides());
        }
        let header = self.header;
        Ok(Array { header, bytes })
    }
}

fn make_little_endian(dtype: &DType, mut item: &mut [u8]) {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match dtype {
        DType::Plain(plain) if plain.endianness() != Endianness::Big => {}
        DType::Plain(plain) if plain.type_char() == TypeChar::Complex => {
            (item.chunks_exact_mut(item.len() / 2)).for_each(<[u8]>::reverse);
        }
        DType::Plain(_) => item.reverse(),
        DType::Array(_, inner) => (item.chunks_exact_mut(size(inner).max(1)))
            .for_each(|part| make_little_endian(inner, part)),
        DType::Record(fields) => {
            for field in fields {
                let own;
                (own, item) = item.split_at_mut(size(&field.dtype));
                make_little_endian(&field.dtype, own);
            }
        }
    }
}

fn in_row_order(bytes: &[u8], item: usize, shape: &[u64], strides: &[u64]) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(bytes.len());
    for mut index in 0..(bytes.len() / item) as u64 {
        let mut from = 0;
        for (extent, stride) in shape.iter().zip(strides).rev() {
            from += index % extent * stride;
            index /= extent;
        }
        ordered.extend(&bytes[from as usize * item..][..item]);
    }
    ordered
}

/// `data` gives the numbers, little-endian. NumPy has no bfloat16, so that becomes float32.
pub fn write_npy(
    mut out: impl Write,
    element: Element,
    shape: &[u64],
    mut data: impl Read,
) -> io::Result<()> {
    const PIECE: u64 = 1 << 16;
    let stored = match element {
        Element::Bf16 => Element::F32,
        other => other,
    };
    let kind = match stored {
        Element::Bool => 'b',
        _ if stored.is_real() => 'f',
        _ if stored.is_signed() => 'i',
        _ => 'u',
    };
    let order = if stored.bytes() == 1 { '|' } else { '<' };
    let name = format!("{order}{kind}{}", stored.bytes());
    WriteOptions::new_header_only()
        .dtype(DType::Plain(name.parse().map_err(io::Error::other)?))
        .shape(shape)
        .writer(&mut out)
        .write_header_only()?;
    if stored == element {
        return io::copy(&mut data, &mut out).map(drop);
    }
    let mut piece = Vec::new();
    while data.by_ref().take(PIECE).read_to_end(&mut piece)? > 0 {
        out.write_all(&element.convert(&piece, stored, |same| same))?;
        piece.clear();
    }
    Ok(())
}
