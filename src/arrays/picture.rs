//! PNG, JPEG and PNM files.

use std::io::{self, Seek, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader};

use super::{Array, Element, Header, Number, invalid};

fn failed(error: ImageError) -> io::Error {
    invalid(error.to_string())
}

fn reader(path: &Path) -> io::Result<ImageReader<impl io::BufRead + Seek + use<>>> {
    ImageReader::new(super::open(path)?).with_guessed_format()
}

fn header_of(width: u32, height: u32, colour: ColorType) -> Header {
    let channels = colour.channel_count();
    let mut shape = vec![height.into(), width.into()];
    shape.extend((channels > 1).then_some(u64::from(channels)));
    let element = Element::integer((colour.bytes_per_pixel() / channels).into(), false);
    Header { element, shape }
}

pub fn header(path: &Path) -> io::Result<Header> {
    let decoder = reader(path)?.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    Ok(header_of(width, height, decoder.color_type()))
}

pub fn read(path: &Path, channels: Option<u8>) -> io::Result<Array> {
    let image = reader(path)?.decode().map_err(failed)?;
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    let image = match (channels, is_deep) {
        (None, _) => image,
        (Some(1), false) => image.into_luma8().into(),
        (Some(1), true) => image.into_luma16().into(),
        (Some(2), false) => image.into_luma_alpha8().into(),
        (Some(2), true) => image.into_luma_alpha16().into(),
        (Some(3), false) => image.into_rgb8().into(),
        (Some(3), true) => image.into_rgb16().into(),
        (Some(_), false) => image.into_rgba8().into(),
        (Some(_), true) => image.into_rgba16().into(),
    };
    Ok(Array {
        header: header_of(image.width(), image.height(), image.color()),
        bytes: image.into_bytes(),
    })
}

fn colour(channels: u64) -> io::Result<ColorType> {
    match channels {
        1 => Ok(ColorType::L8),
        2 => Ok(ColorType::La8),
        3 => Ok(ColorType::Rgb8),
        4 => Ok(ColorType::Rgba8),
        _ => Err(invalid("an image has 1 to 4 channels")),
    }
}

/// `pixels` has a byte for each channel of each pixel, row by row.
pub fn write_png(
    out: impl Write,
    width: u32,
    height: u32,
    channels: u8,
    pixels: &[u8],
) -> io::Result<()> {
    let colour = colour(channels.into())?;
    if pixels.len() as u64 != u64::from(width) * u64::from(height) * u64::from(channels) {
        return Err(invalid("the pixels do not fill the image"));
    }
    (PngEncoder::new(out).write_image(pixels, width, height, colour.into())).map_err(failed)
}

/// White is 1 in floating point, 65535 in 16 unsigned bits, and otherwise 255.
pub fn write(
    out: &mut (impl Write + Seek),
    path: &Path,
    header: &Header,
    bytes: &[u8],
) -> io::Result<()> {
    let (height, width, channels) = match header.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels] => (height, width, channels),
        _ => return Err(invalid("an image needs shape = [ROWS, COLUMNS]")),
    };
    let element = header.element.unwrap_or(Element::U8);
    let scale = match element {
        Element::U16 => 1.0 / 257.0,
        _ if element.is_real() || element == Element::Bool => 255.0,
        _ => 1.0,
    };
    let level = |it: Number| Number::Real((it.real() * scale).round().clamp(0.0, 255.0));
    let pixels = element.convert(bytes, Element::U8, level);
    let side = |extent| u32::try_from(extent).map_err(|_| invalid("it is too large for an image"));
    let format = ImageFormat::from_path(path).map_err(failed)?;
    let (width, height, colour) = (side(width)?, side(height)?, colour(channels)?);
    image::write_buffer_with_format(out, &pixels, width, height, colour, format).map_err(failed)
}
