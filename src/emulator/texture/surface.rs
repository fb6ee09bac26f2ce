//! Where a surface's bytes are, and what becomes of an access outside it.

use super::{Geometry, Level, Misuse};

/// `cudaSurfaceBoundaryMode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Boundary {
    Zero,
    Clamp,
    Trap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SurfaceAccess {
    pub geometry: Geometry,
    pub boundary: Boundary,
    /// In bytes.
    pub size: u32,
}

impl SurfaceAccess {
    /// The address for x in bytes, y, and z or the layer. None if nothing is to be accessed.
    #[inline]
    pub fn locate(&self, surface: &Level, at: [i32; 3]) -> Result<Option<u64>, Misuse> {
        let (texels, size) = (surface.texels, self.size);
        let own = match texels.geometry {
            // A cube's faces are layers to a surface.
            Geometry::Cube | Geometry::Cubes => Geometry::Planes,
            other => other,
        };
        if own != self.geometry && (own, self.geometry) != (Geometry::Plane, Geometry::Planes) {
            let used_as = self.geometry;
            return Err(Misuse::Geometry { used_as, texels });
        }
        if at[0].cast_unsigned() & (size - 1) != 0 {
            return Err(Misuse::Misaligned { x: at[0], size });
        }
        // A layer has 16 bits, and no sign.
        let layer = if self.geometry.is_layered() {
            at[2] & 0xffff
        } else {
            at[2]
        };
        let wanted = [at[0], at[1], layer];
        let row = texels.row_bytes() as u32 & !(size - 1);
        let last = [
            row.wrapping_sub(size),
            texels.size[1] - 1,
            texels.size[2] - 1,
        ];
        let nearest = [0, 1, 2].map(|it| wanted[it].min(last[it].cast_signed()).max(0));
        match self.boundary {
            _ if nearest == wanted && row > 0 => {}
            Boundary::Trap => return Err(Misuse::Outside { at, texels }),
            Boundary::Clamp if row > 0 => {}
            _ => return Ok(None),
        }
        let [x, y, z] = nearest.map(i32::cast_unsigned);
        Ok(Some(surface.address_of(x.into(), y, z)))
    }
}
