//! The faces of a cubemap, which lie in the order +x, -x, +y, -y, +z, -z.

/// For each face: the axes along which its x and its y run, each with its sign.
const FACES: [[(usize, i8); 2]; 6] = [
    [(2, -1), (1, -1)],
    [(2, 1), (1, -1)],
    [(0, 1), (2, 1)],
    [(0, 1), (2, -1)],
    [(0, 1), (1, -1)],
    [(0, -1), (1, -1)],
];

fn longest_axis(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    if z >= x && z >= y {
        2
    } else {
        usize::from(y >= x)
    }
}

/// How far the place on its face moves, when a direction moves by a small step.
pub fn project_step(direction: [f32; 3], step: [f32; 3]) -> [f32; 3] {
    let axis = longest_axis(direction);
    let along = |(it, _): (usize, i8)| {
        (step[it] - direction[it] * step[axis] / direction[axis]) * 0.5 / direction[axis]
    };
    let [x, y] = FACES[2 * axis].map(along);
    [x, y, 0.0]
}

/// The face that a direction points at, and where on it, from 0 to 1.
pub fn project(direction: [f32; 3]) -> (u32, [f32; 2]) {
    let axis = longest_axis(direction);
    let face = 2 * axis + usize::from(direction[axis].is_sign_negative());
    let scale = 0.5 / direction[axis].abs().max(f32::MIN_POSITIVE);
    let along = |(axis, sign): (usize, i8)| {
        // The sum is cut to 23 bits, where a float's would be rounded.
        const UNIT: f32 = (1 << 23) as f32;
        (direction[axis] * f32::from(sign) * scale * UNIT).floor() / UNIT + 0.5
    };
    (face as u32, FACES[face].map(along))
}

/// The texels for a square of places, by rows, that may lie over an edge. One that is past a
/// corner does not exist, and the others share its weight.
pub fn around(places: [[i32; 3]; 4], size: i32, weights: &mut [i32; 4]) -> [[u32; 3]; 4] {
    std::array::from_fn(|corner| {
        let [x, y, z] = places[corner];
        let (face, near) = (z as u32 % 6, [x, y].map(|it| it.clamp(-1, size)));
        let (next, [x, y]) = neighbour(face, near, size).unwrap_or_else(|| {
            let lost = std::mem::take(&mut weights[corner]);
            let third = (lost + 1) / 3;
            for (other, more) in [(1, third), (2, third), (3, lost - 2 * third)] {
                weights[corner ^ other] += more;
            }
            (face, near.map(|it| it.clamp(0, size - 1)))
        });
        [x as u32, y as u32, z as u32 - face + next]
    })
}

/// The face and the texel for one that may lie a step past an edge. None is past a corner.
fn neighbour(face: u32, texel: [i32; 2], size: i32) -> Option<(u32, [i32; 2])> {
    let is_outside = texel.map(|it| !(0..size).contains(&it));
    let Some(over) = is_outside.iter().position(|&it| it) else {
        return Some((face, texel));
    };
    if is_outside == [true; 2] {
        return None;
    }
    // In half texels from the cube's centre, with the step folded round the edge.
    let (face, mut place) = (face as usize, [0; 3]);
    place[face / 2] = if face % 2 == 0 { size - 1 } else { 1 - size };
    for ((axis, sign), at) in FACES[face].into_iter().zip(texel) {
        place[axis] = (2 * at + 1 - size) * i32::from(sign);
    }
    let axis = FACES[face][over].0;
    let next = 2 * axis + usize::from(place[axis] < 0);
    let along = |(axis, sign): (usize, i8)| (place[axis] * i32::from(sign) + size - 1) / 2;
    Some((next as u32, FACES[next].map(along)))
}
