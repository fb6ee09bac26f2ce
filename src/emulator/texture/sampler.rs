//! Finds the texels that a read uses, and their weights, in the hardware's fixed-point arithmetic.

use super::{AddressMode, Filter, Geometry, Lookup, Method, Misuse, Point, Tap, Taps};
use super::{Texture, WHOLE, cube};

/// Where a coordinate falls: a texel, and how far towards the next in 256ths.
#[derive(Clone, Copy, Default)]
struct Between {
    texel: i32,
    fraction: i32,
}

/// A weight's share for a fraction, with halves rounded up.
#[inline(always)]
fn share(weight: i32, fraction: i32) -> i32 {
    (weight * fraction + WHOLE / 2) >> 8
}

/// The hardware's estimate of a vector's length.
fn length(vector: [f32; 3]) -> f32 {
    let mut sides = vector.map(f32::abs);
    sides.sort_by(f32::total_cmp);
    sides[2] + sides[1] * (11.0 / 32.0) + sides[0] / 4.0
}

impl AddressMode {
    /// None for the border.
    #[inline(always)]
    fn apply(self, texel: i32, size: u32) -> Option<u32> {
        let size = size.cast_signed();
        let inside = match self {
            _ if (0..size).contains(&texel) => texel,
            Self::Wrap => texel.rem_euclid(size),
            Self::Clamp => texel.clamp(0, size - 1),
            Self::Mirror => {
                let there_and_back = texel.rem_euclid(2 * size);
                there_and_back.min(2 * size - 1 - there_and_back)
            }
            Self::Border => return None,
        };
        Some(inside as u32)
    }
}

impl Texture {
    /// How a read is made, if the hardware gives anything but zeros or garbage for it.
    pub fn admit(&self, lookup: Lookup) -> Result<Lookup, Misuse> {
        use Geometry::{Line, Plane, Planes};
        let (texels, is_linear) = (self.levels[0].texels, self.is_linear);
        // To the hardware, a line is a plane of one row, and a plane is a stack of one.
        let stored = |it| {
            if matches!(it, Line | Plane) {
                Planes
            } else {
                it
            }
        };
        let is_index = (lookup.geometry, lookup.method) == (Line, Method::Fetch);
        if is_index != is_linear || stored(lookup.geometry) != stored(texels.geometry) {
            return Err(Misuse::Lookup {
                lookup,
                texels,
                is_linear,
            });
        }
        // The bits of a 32-bit channel mean the same however they are read.
        let wants_floats = lookup.wants_floats;
        if texels.format.bytes < 4 && wants_floats != self.gives_floats() {
            return Err(Misuse::Type {
                wants_floats,
                texels,
            });
        }
        Ok(Lookup {
            geometry: stored(lookup.geometry),
            ..lookup
        })
    }

    /// For a read that has been admitted, of a point with zeros for what its instruction lacks.
    #[inline(always)]
    pub fn find_taps(&self, lookup: Lookup, point: &Point, taps: &mut Taps) {
        taps.count = 0;
        let size = self.levels[0].texels.size;
        if lookup.method == Method::Fetch {
            let [x, y, z] = point.at;
            let texel = [
                x,
                y,
                if lookup.geometry.is_layered() {
                    point.layer
                } else {
                    z
                },
            ];
            let is_inside = texel.iter().zip(size).all(|(it, size)| *it < size);
            let tap = self.tap(0, is_inside.then_some(texel), WHOLE);
            return taps.push(Tap { bits: 0, ..tap });
        }
        let (mut at, mut layer) = (point.at.map(f32::from_bits), point.layer.min(size[2] - 1));
        if lookup.geometry.is_cube() {
            let (face, [x, y]) = cube::project(at);
            (at, layer) = ([x, y, 0.0], point.layer.min(size[2] / 6 - 1) * 6 + face);
        }
        let level = match self.levels.len() == 1 || matches!(lookup.method, Method::Gather(_)) {
            true => 0,
            false => self.level_of(lookup, point),
        };
        let (first, fraction) = ((level >> 8) as usize, level & (WHOLE - 1));
        let weights = [WHOLE - fraction, fraction];
        for (level, &weight) in (first..).zip(&weights[..1 + usize::from(fraction != 0)]) {
            self.taps_in(level, lookup, (at, layer), weight, taps);
        }
    }

    /// In 256ths.
    #[inline(never)]
    fn level_of(&self, lookup: Lookup, point: &Point) -> i32 {
        let (sampler, size) = (&self.sampler, self.levels[0].texels.size);
        let fixed = |level: f32| (level.clamp(-64.0, 64.0) * WHOLE as f32) as i32;
        let in_texels = |gradient: [f32; 3]| {
            let steps = match lookup.geometry.is_cube() {
                true => cube::project_step(point.at.map(f32::from_bits), gradient),
                false => gradient,
            };
            [0, 1, 2].map(|it| steps[it] * size[it] as f32)
        };
        let asked = match lookup.method {
            Method::AtLevel => fixed(point.level) + fixed(sampler.level_bias),
            Method::ByGradients => {
                let [a, b] = point.gradients.map(in_texels);
                let diagonal =
                    |sign: f32| [0, 1, 2].map(|it| (a[it] + sign * b[it]) * (11.0 / 16.0));
                let longest = [a, b, diagonal(1.0), diagonal(-1.0)]
                    .map(length)
                    .into_iter();
                fixed(longest.fold(0.0, f32::max).log2() + 0.5 / WHOLE as f32)
                    + fixed(sampler.level_bias)
            }
            _ => 0,
        };
        let [least, most] = sampler.level_range.map(fixed);
        let level = asked
            .max(least)
            .min(most)
            .clamp(0, (self.levels.len() as i32 - 1) * WHOLE);
        match sampler.level_filter {
            Filter::Point => (level + WHOLE / 2) & -WHOLE,
            Filter::Linear => level,
        }
    }

    /// A coordinate in 512ths of a texel, rounded down.
    #[inline(always)]
    fn fixed(&self, mut coordinate: f32, size: u32) -> i64 {
        const FAR: f32 = (1 << 24) as f32;
        let (is_normalized, magnitude) = (self.sampler.is_normalized, coordinate.abs());
        if !(f32::MIN_POSITIVE..if is_normalized { 4.0 } else { FAR }).contains(&magnitude) {
            coordinate = match is_normalized {
                _ if !coordinate.is_normal() && !coordinate.is_infinite() => 0.0,
                // Every mode gives the same there.
                true => {
                    (f64::from(magnitude.min(FAR)) % 2.0 + 2.0).copysign(coordinate.into()) as f32
                }
                false => FAR.copysign(coordinate),
            };
        }
        let scaled = coordinate * (1 << self.precision) as f32;
        // `floor` is a call on the oldest processors.
        let whole = scaled as i64 - i64::from((scaled as i64 as f32) > scaled);
        (whole * if is_normalized { size.into() } else { 1 }) >> (self.precision - 9)
    }

    #[inline(always)]
    fn taps_in(
        &self,
        level: usize,
        lookup: Lookup,
        (at, layer): ([f32; 3], u32),
        weight: i32,
        taps: &mut Taps,
    ) {
        let (size, axes) = (self.levels[level].texels.size, lookup.geometry.axes());
        let fixed = |axis: usize| self.fixed(at[axis], size[axis]);
        let is_gather = matches!(lookup.method, Method::Gather(_));
        if self.sampler.filter == Filter::Point && !is_gather {
            let along = |axis| (fixed(axis) >> 9) as i32;
            let texel = [
                along(0),
                if axes > 1 { along(1) } else { 0 },
                if axes > 2 { along(2) } else { layer as i32 },
            ];
            return taps.push(self.tap(level, self.resolve(size, texel), weight));
        }
        let crosses_edges = lookup.geometry.is_cube() && self.sampler.is_seamless;
        let along = |axis: usize| {
            let mut place = ((fixed(axis) + 1) >> 1) - i64::from(WHOLE / 2);
            if self.sampler.modes[axis] == AddressMode::Clamp && !is_gather && !crosses_edges {
                place = place.clamp(0, i64::from(size[axis] - 1) << 8);
            }
            Between {
                texel: (place >> 8) as i32,
                fraction: place as i32 & (WHOLE - 1),
            }
        };
        let exactly = |texel| Between { texel, fraction: 0 };
        let x = along(0);
        let y = if axes > 1 { along(1) } else { exactly(0) };
        let z = if axes > 2 {
            along(2)
        } else {
            exactly(layer as i32)
        };
        if is_gather {
            for [dx, dy] in [[0, 1], [1, 1], [1, 0], [0, 0]] {
                let texel = self.resolve(size, [x.texel + dx, y.texel + dy, z.texel]);
                taps.push(self.tap(level, texel, WHOLE));
            }
            return;
        }
        // The weight is divided along z, x and y in turn, and rounded each time.
        let far = weight - share(weight, WHOLE - z.fraction);
        for (dz, &weight) in (0..).zip(&[weight - far, far][..1 + usize::from(z.fraction != 0)]) {
            let right = share(weight, x.fraction);
            let (first, last) = (
                share(weight - right, WHOLE - y.fraction),
                share(right, y.fraction),
            );
            let mut weights = [first, right - last, weight - right - first, last];
            let places = [0, 1, 2, 3].map(|it| [x.texel + it % 2, y.texel + it / 2, z.texel + dz]);
            let around = crosses_edges.then(|| cube::around(places, size[0] as i32, &mut weights));
            for corner in 0..4 {
                if corner % 2 == 1 && x.fraction == 0 || corner / 2 == 1 && y.fraction == 0 {
                    continue;
                }
                let texel = match around {
                    Some(texels) => Some(texels[corner]),
                    None => self.resolve(size, places[corner]),
                };
                taps.push(Tap {
                    starts_square: corner == 0,
                    ..self.tap(level, texel, weights[corner])
                });
            }
        }
    }

    /// The texel that stands for one that may be outside. None for the border.
    #[inline(always)]
    fn resolve(&self, size: [u32; 3], [x, y, z]: [i32; 3]) -> Option<[u32; 3]> {
        let modes = self.sampler.modes;
        Some([
            modes[0].apply(x, size[0])?,
            modes[1].apply(y, size[1])?,
            modes[2].apply(z, size[2])?,
        ])
    }

    #[inline(always)]
    fn tap(&self, level: usize, texel: Option<[u32; 3]>, weight: i32) -> Tap {
        let own = &self.levels[level];
        let size = u64::from(own.texels.format.size());
        Tap {
            address: texel.map_or(Tap::BORDER, |[x, y, z]| {
                own.address_of(u64::from(x) * size, y, z)
            }),
            level: level as u8,
            starts_square: true,
            weight,
            bits: self.border,
        }
    }
}
