//! How a kernel's subscripts lay an array out: as a matrix, an image with channels, or a volume.
//!
//! The index is multiplied out, and the strides by which neighbouring threads move along x, y and z
//! give the sides. Names decide only which side is drawn across.

mod terms;

use terms::{Guard, Source, Sum, Term, axis_of, guards};

use super::expr::{Builtin, Context, Expr};
use super::launch::{Access, Site};
use super::{Axis, Shape};

/// An innermost side that is no longer than this, under two others, is a pixel's channels.
pub const MOST_CHANNELS: i128 = 4;

/// A place across, down and deep.
pub type Spot = [u64; 3];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Side {
    /// The program's variable that runs along it.
    pub name: Option<String>,
    /// In elements.
    pub stride: u64,
    pub extent: u64,
    /// How much of the extent is at its end only to pad each row to a pitch.
    pub padding: u64,
    /// False where the extent is only as far as threads reach.
    pub is_known: bool,
    /// The axis of the grid that gives it one thread for each place, in order from 0.
    pub axis: Option<Axis>,
    /// How far apart neighbouring blocks are along it.
    pub tile: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayLayout {
    /// Across, down and deep.
    pub sides: [Side; 3],
    /// The elements in a pixel.
    pub channels: u64,
}

/// How much of an array there is.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    Known(u64),
    /// Just past the last element that is reached.
    Reached(u64),
}

impl Side {
    fn new(stride: u64, extent: u64) -> Self {
        Self {
            stride,
            extent,
            is_known: true,
            ..Self::default()
        }
    }

    /// Its extent without the padding.
    pub fn used(&self) -> u64 {
        self.extent - self.padding
    }
}

impl ArrayLayout {
    /// Rows of `width` elements, with nothing known of the code.
    pub fn of_rows(width: u64, channels: u64, length: u64) -> Self {
        let (width, channels) = (width.max(1), channels.clamp(1, width.max(1)));
        Self {
            sides: [
                Side::new(channels, width.div_ceil(channels)),
                Side::new(width, length.div_ceil(width).max(1)),
                Side::new(0, 1),
            ],
            channels,
        }
    }

    /// None if no subscript has the form of a matrix's.
    pub fn of(access: &Access, context: Context, length: Length) -> Option<Self> {
        let sums = access.sites.iter().map(|it| Sum::of(&it.index, context));
        let sums: Vec<_> = sums.collect();
        let (site, sum, strides) = (access.sites.iter().zip(&sums))
            .find_map(|(site, sum)| Some((site, sum.as_ref()?, strides(sum.as_ref()?)?)))?;
        let (Length::Known(elements) | Length::Reached(elements)) = length;
        (strides[1] <= elements.into()).then_some(())?;
        let mut sides = [0, 1, 2].map(|side| {
            let Some(&stride) = strides.get(side) else {
                return Side::new(0, 1);
            };
            let outer = strides.get(side + 1);
            let end = outer.map_or(elements, |it| *it as u64);
            let follows = |sum: &Option<Sum>| {
                let sum = sum.as_ref()?;
                let axis = axis_of(&along(sum, &strides, side), stride, context.shape);
                axis.filter(|_| (0..strides[0]).contains(&sum.constant))
            };
            let mut blocks = along(sum, &strides, side).into_iter();
            let block = blocks.find(|it| matches!(it.source, Source::Block(_)));
            Side {
                name: name(sum, &strides, side),
                is_known: outer.is_some() || matches!(length, Length::Known(_)),
                axis: (sums.iter().map(follows))
                    .reduce(|a, b| a.filter(|_| a == b))
                    .flatten(),
                tile: block.and_then(|it| (it.stride / stride).try_into().ok()),
                ..Side::new(stride as u64, end.div_ceil(stride as u64).max(1))
            }
        });
        heed_guards(&mut sides, site, &along(sum, &strides, 1), context);
        if is_column_major(&sides) {
            sides.swap(0, 1);
        }
        let channels = strides[0] as u64;
        Some(Self { sides, channels })
    }

    /// The first channel's element.
    pub fn element(&self, spot: Spot) -> i128 {
        let parts = spot.into_iter().zip(&self.sides);
        parts
            .map(|(at, side)| i128::from(at) * i128::from(side.stride))
            .sum()
    }

    /// None for an element outside it.
    pub fn spot(&self, element: i128) -> Option<Spot> {
        let number = u64::try_from(element).ok()?;
        let spot = (self.sides.each_ref())
            .map(|side| number.checked_div(side.stride).unwrap_or(0) % side.extent);
        (element - self.element(spot) < self.channels.into()).then_some(spot)
    }

    /// How many of its elements only pad the rows.
    pub fn padding(&self) -> u128 {
        let count = |length: fn(&Side) -> u64| {
            let lengths = self.sides.iter().map(|it| u128::from(length(it)));
            lengths.fold(self.channels.into(), u128::saturating_mul)
        };
        count(|it| it.extent) - count(Side::used)
    }

    pub fn is_column_major(&self) -> bool {
        self.sides[0].stride > self.sides[1].stride
    }

    /// Whether the grid lies on it as it is drawn, a thread on each place: x across and y down.
    pub fn lies_under(&self, shape: Shape) -> bool {
        self.sides.iter().zip(Axis::ALL).all(|(side, axis)| {
            side.axis == Some(axis) || side.stride == 0 && shape.threads_along(axis) == 1
        })
    }
}

/// Of a pixel, a row and perhaps a layer. Each is a multiple of the one before.
fn strides(sum: &Sum) -> Option<Vec<i128>> {
    let finest = |source| {
        let own = sum.terms.iter().filter(|it| it.source == source);
        own.min_by_key(|it| it.stride.abs())
    };
    let of_axis = |axis| finest(Source::Thread(axis)).or_else(|| finest(Source::Block(axis)));
    let of_source = |source| sum.terms.iter().filter(move |it| it.source == source);
    let threads = Axis::ALL.into_iter().filter_map(of_axis);
    let mut movers = by_stride(threads.chain(of_source(Source::Other)));
    if let [only] = movers[..] {
        // A loop that stays within its block's share, or strides by the grid, makes no rows.
        let blocks = sum.terms.iter();
        let blocks = blocks.filter(|it| matches!(it.source, Source::Block(_)));
        let share = blocks.map(|it| it.stride.abs()).max().unwrap_or(0);
        let rounds = of_source(Source::Round).filter(|it| {
            !it.is_scaled_by(Builtin::BlockDim)
                && (it.stride.abs() >= share || it.stride.abs() < only.stride.abs())
        });
        let round = rounds.min_by_key(|it| (it.stride == only.stride, it.stride.abs()));
        movers = by_stride(block_row(sum, only).or(round).into_iter().chain([only]));
    } else if let [_, row] = movers[..] {
        movers.extend(layer_loop(sum, row));
    }
    let (inner, outer) = movers.split_first()?;
    // `threadIdx.y * blockDim.x` numbers a block's threads, and says nothing of the array.
    let numbers_threads = |it: &&Term| match it.source {
        Source::Block(_) => it.is_scaled_by(Builtin::BlockDim),
        _ => it.is_scaled_by(Builtin::BlockDim) && !it.is_scaled_by(Builtin::GridDim),
    };
    if outer.first().is_none_or(numbers_threads) {
        return None;
    }
    let mut strides: Vec<_> = outer.iter().map(|it| span(it, inner, sum)).collect();
    let pixel = inner.stride.abs();
    match strides[..] {
        [channels, _, ..] if pixel == 1 && channels <= MOST_CHANNELS => {}
        [row, ..] if row == outer[0].stride.abs() && is_pixel(inner, outer[0]) => {
            strides.insert(0, pixel)
        }
        _ => strides.insert(0, 1),
    }
    let nested = strides.windows(2);
    let nested = nested.take_while(|it| it[0] < it[1] && it[1] % it[0] == 0);
    strides.truncate((nested.count() + 1).min(3));
    strides.retain(|it| u64::try_from(*it).is_ok());
    (strides.len() > 1).then_some(strides)
}

/// The `row` of `row = blockIdx.x`. Only its name tells it from a block's share of a list.
fn block_row<'s, 'a>(sum: &'s Sum<'a>, inner: &Term) -> Option<&'s Term<'a>> {
    let is_row = |&(number, term): &(usize, &Term)| {
        matches!(term.source, Source::Block(_))
            && term.stride > inner.stride
            && sum
                .name_of(number)
                .is_some_and(|it| it.text.to_lowercase().contains("row"))
    };
    sum.terms.iter().enumerate().find(is_row).map(|it| it.1)
}

/// The `z` of a loop that takes a 2-D grid through a volume, a layer at a time.
fn layer_loop<'s, 'a>(sum: &'s Sum<'a>, row: &Term) -> Option<&'s Term<'a>> {
    let blocks = sum
        .terms
        .iter()
        .filter(|it| matches!(it.source, Source::Block(_)));
    let share = blocks.map(|it| it.stride.abs()).max().unwrap_or(0);
    let is_layer = |&(number, term): &(usize, &Term)| {
        term.source == Source::Round
            && term.stride > row.stride.abs()
            && term.stride >= share
            && term
                .factors
                .iter()
                .all(|it| !matches!(it.0, Expr::Literal(_)))
            && !term.is_scaled_by(Builtin::BlockDim)
            && sum
                .name_of(number)
                .is_some_and(|it| it.stride == term.stride)
    };
    sum.terms.iter().enumerate().find(is_layer).map(|it| it.1)
}

fn by_stride<'s, 'a>(terms: impl Iterator<Item = &'s Term<'a>>) -> Vec<&'s Term<'a>> {
    let mut terms: Vec<_> = terms.filter(|it| it.stride != 0).collect();
    terms.sort_by_key(|it| it.stride.abs());
    terms.dedup_by_key(|it| it.stride.abs());
    terms
}

/// Whether both are multiplied by the step of the inner one, as in `(y * width + x) * 3`.
fn is_pixel(inner: &Term, outer: &Term) -> bool {
    let has_it = |term: &Term| term.factors.iter().any(|it| it.1 == inner.stride);
    has_it(inner) && has_it(outer) && outer.factors.len() > 1
}

/// The stride of the side that a term runs along. In `2 * y * width` that is `width`.
fn span(term: &Term, inner: &Term, sum: &Sum) -> i128 {
    let stride = term.stride.abs();
    let [.., (_, outer), (step, by)] = term.factors[..] else {
        return stride;
    };
    if by < 2 || by >= outer || stride % by != 0 {
        return stride;
    }
    let mut finer = sum.terms.iter().filter(|it| it.stride.abs() == stride / by);
    let has_finer = finer.clone().any(|it| it.source == Source::Round);
    let is_volume = finer.any(|it| it.source != Source::Round);
    let is_channels = inner.stride == by && (3..=MOST_CHANNELS).contains(&by);
    let is_step = matches!(step, Expr::Literal(_)) || inner.stride == by;
    match !is_volume && (has_finer || is_step && !is_channels) {
        true => stride / by,
        false => stride,
    }
}

/// The terms that move along one side.
fn along<'s, 'a>(sum: &'s Sum<'a>, strides: &[i128], side: usize) -> Vec<&'s Term<'a>> {
    let terms = sum.terms.iter();
    terms
        .filter(|it| side_of(it, strides) == Some(side))
        .collect()
}

/// A block's step along a row may be a whole row long, when one block covers the row.
fn side_of(term: &Term, strides: &[i128]) -> Option<usize> {
    let stride = match (term.source, term.factors.last()) {
        (Source::Block(_), Some(&(factor, by))) if by > 0 && is_block_size(factor) => {
            term.stride / by
        }
        _ => term.stride,
    };
    strides.iter().rposition(|it| stride % it == 0)
}

fn is_block_size(factor: &Expr) -> bool {
    factor.depends_on(|part| matches!(part, Expr::Builtin(Builtin::BlockDim, _)))
}

fn name(sum: &Sum, strides: &[i128], side: usize) -> Option<String> {
    let count = along(sum, strides, side).len();
    let names = sum.names.iter().filter(|name| {
        let own = &sum.terms[name.terms.clone()];
        name.stride == strides[side]
            && !name.text.contains(['(', '.'])
            && own.iter().all(|it| side_of(it, strides) == Some(side))
            && (own.len() == count || own.len() > 1)
    });
    let widest = names.min_by_key(|it| count - it.terms.len());
    widest.map(|it| it.text.clone())
}

/// A guard gives the height of an array of unknown length, and tells a pitch from a width.
fn heed_guards(sides: &mut [Side; 3], site: &Site, rows: &[&Term], context: Context) {
    let conditions = site.conditions.iter();
    let all: Vec<_> = conditions
        .flat_map(|it| guards(it, true, context))
        .collect();
    let is_stride = |bound: &Expr| {
        let mut factors = rows.iter().flat_map(|it| &it.factors);
        factors.any(|it| it.0 == bound)
    };
    // With the sizes mixed up, the columns that are left out are a mistake and no padding.
    let is_own_size = |guard: &Guard| {
        let mut others = all.iter().filter(|it| it.axis != guard.axis);
        matches!(guard.bound, Expr::Variable(_))
            && others.all(|it| it.bound != guard.bound && !is_stride(it.bound))
    };
    for (number, side) in sides.iter_mut().enumerate() {
        let own = all.iter().filter(|it| Some(it.axis) == side.axis);
        let Some(guard) = own.min_by_key(|it| it.limit) else {
            continue;
        };
        match u64::try_from(guard.limit) {
            Ok(limit @ 1..) if !side.is_known => {
                (side.extent, side.is_known) = (limit.max(side.extent), true);
            }
            Ok(limit @ 1..) if number == 0 && is_own_size(guard) => {
                side.padding = side.extent.saturating_sub(limit);
            }
            _ => {}
        }
    }
}

/// Whether the program calls the side with the longer stride its columns.
fn is_column_major([inner, outer, _]: &[Side; 3]) -> bool {
    let is_called = |side: &Side, word: &str, letters: [&str; 3]| {
        let name = side.name.as_deref().unwrap_or_default().to_lowercase();
        name.contains(word) || letters.contains(&&*name)
    };
    is_called(outer, "col", ["x", "ix", "c"]) && is_called(inner, "row", ["y", "iy", "r"])
}
