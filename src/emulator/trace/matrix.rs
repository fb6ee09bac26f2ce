//! Guesses whether a buffer is a matrix or an image, and how wide.

use super::{Launch, Place, Scalar, Step};
use crate::geometry::WARP_SIZE;

/// Parameters with these words in their names are likelier to be a row's width than its height.
const WIDTH_WORDS: [&str; 6] = ["width", "col", "pitch", "stride", "nx", "dim"];
const WIDTH_NAMES: [&str; 4] = ["w", "d", "ld", "lda"];
/// Grey, RGB and RGBA.
const CHANNELS: [u64; 3] = [1, 3, 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// The elements in a row.
    pub width: u64,
    /// The elements in a pixel.
    pub channels: u64,
}

/// How far apart, in elements, accesses to one buffer are.
struct Strides {
    /// Between neighbouring threads along x, and along y.
    threads: [Option<u64>; 2],
    /// Between one thread's accesses at one line.
    turn: Option<u64>,
    /// Between the first threads of the first two blocks.
    blocks: Option<u64>,
}

impl Matrix {
    pub fn infer(launch: &Launch, buffer: usize) -> Option<Self> {
        let own = &launch.buffers[buffer];
        let (rows, channels) = match own.extents[..] {
            [] | [_] => return Self::guess(launch, buffer),
            [rows, _, channels @ 1..=4] => (rows, channels),
            [ref outer @ .., _] => (outer.iter().product(), 1),
        };
        let width = own.elements().checked_div(rows)?;
        (width >= channels).then_some(Self { width, channels })
    }

    /// A stride that the arguments bear out is the best evidence, and then their names.
    fn guess(launch: &Launch, buffer: usize) -> Option<Self> {
        let (elements, shape) = (launch.buffers[buffer].elements(), launch.shape);
        let divides = |width: u64| width > 1 && width < elements && elements.is_multiple_of(width);
        let is_flat = shape.block.rank().max(shape.grid.rank()) == 1;
        let strides = Strides::of(launch, buffer);
        let [along_x, along_y] = strides.threads;
        let sizes = sizes(launch);
        let plain = |width| Self { width, channels: 1 };

        // Those in which one argument is the width and one the height, the likeliest first.
        let is_bytes = launch.buffers[buffer].element.scalar == Scalar::Unsigned(1);
        let mut whole = Vec::new();
        for channels in CHANNELS {
            let is_plausible = channels == 1 || is_bytes || along_x == Some(channels);
            for &(is_named, size) in sizes.iter().filter(|_| is_plausible) {
                let width = size.saturating_mul(channels);
                if size > 1 && divides(width) && sizes.iter().any(|it| it.1 == elements / width) {
                    whole.push((is_named, Self { width, channels }));
                }
            }
        }
        let whole_at = |stride: Option<u64>| {
            let found = whole.iter().find(|it| Some(it.1.width) == stride);
            found.map(|it| it.1)
        };
        // A loop that strides by the block or the grid says little of rows.
        let launched = [
            shape.block.count(),
            shape.block.count() * shape.grid.count(),
        ];
        let turn = strides.turn.filter(|it| !launched.contains(it));
        let pixel_stride = along_x.filter(|it| !whole.iter().any(|(_, own)| own.channels == *it));
        let apart = pixel_stride.max(along_y).filter(|it| divides(*it));
        let is_given = |width: &u64| sizes.iter().any(|it| it.1 == *width);
        let multiple = || {
            let mut all = whole.iter().map(|it| it.1);
            all.find(|it| apart.is_some_and(|apart| apart.is_multiple_of(it.width)))
        };
        let named = || whole.iter().find(|it| it.0).map(|it| it.1);
        let by_arguments = whole_at(apart)
            .or_else(|| apart.filter(is_given).map(plain))
            .or_else(|| whole_at(turn))
            .or_else(multiple)
            .or_else(named)
            .or_else(|| whole_at(strides.turn))
            .or_else(|| whole_at(strides.blocks))
            .or_else(|| whole.first().map(|it| it.1));

        let by_strides = || {
            let width = apart.or(turn.filter(|it| divides(*it)))?;
            let is_pixel = |it: &u64| CHANNELS.contains(it) && *it < width && width % it == 0;
            let channels = along_x.filter(is_pixel).unwrap_or(1);
            Some(Self { width, channels })
        };
        let by_one_argument = || sizes.iter().map(|it| it.1).find(|it| divides(*it));
        let square = || Some(elements.isqrt()).filter(|it| divides(*it) && it * it == elements);
        // A block to a row, where only the row's length is passed.
        let row_of_block = (strides.blocks)
            .filter(|it| divides(*it) && is_given(it) && elements / it == shape.grid.count());
        by_arguments.or_else(|| match is_flat {
            true => row_of_block.map(plain),
            false => by_strides().or_else(|| by_one_argument().or_else(square).map(plain)),
        })
    }
}

/// The integer arguments, with whether each is named as a width is. The likeliest width is first.
fn sizes(launch: &Launch) -> Vec<(bool, u64)> {
    let is_named = |name: String| {
        WIDTH_NAMES.contains(&&*name) || WIDTH_WORDS.iter().any(|it| name.contains(it))
    };
    let arguments = launch.arguments.iter().rev();
    let mut sizes: Vec<(bool, u64)> = arguments
        .filter_map(|it| {
            Some((
                is_named(it.name.to_lowercase()),
                it.integer?.try_into().ok()?,
            ))
        })
        .collect();
    sizes.sort_by_key(|it| !it.0);
    sizes
}

impl Strides {
    fn of(launch: &Launch, buffer: usize) -> Self {
        // The line and the element of each access that a thread of a block made.
        let touched = |block: u64, thread: u32| {
            let steps = launch.block(block).map_or(&[][..], |it| &it.steps);
            let own = move |step: &Step| {
                let (access, lane) = (step.access()?, thread % WARP_SIZE);
                let is_own = step.warp == thread / WARP_SIZE && access.lanes >> lane & 1 == 1;
                let element = launch.buffers[buffer].element_at(access.addresses[lane as usize]);
                (is_own && access.place == Place::Global(Some(buffer)))
                    .then_some((step.line, element))
            };
            steps.iter().filter_map(own)
        };
        let first = touched(0, 0).next();
        let from_first = |other: Option<(usize, i64)>| Some(first?.1.abs_diff(other?.1));
        let beside = |thread| from_first(touched(0, thread).next());
        let again =
            touched(0, 0).find(|it| first.is_some_and(|own| it.0 == own.0 && it.1 != own.1));
        let block = launch.shape.block;
        Self {
            threads: [beside(1), (block.y > 1).then(|| beside(block.x)).flatten()],
            turn: from_first(again),
            blocks: from_first(touched(1, 0).next()),
        }
    }
}
