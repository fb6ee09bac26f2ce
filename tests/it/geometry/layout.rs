//! The matrix that is read out of a subscript.

use warpdeck::geometry::expr::{Answers, Context};
use warpdeck::geometry::layout::{ArrayLayout, Length};
use warpdeck::geometry::source::Outline;

use super::shape;

/// Of a 20×12 problem under 24×12×2 threads: each side's name, extent and axis, and the channels.
fn layout(body: &str, length: u64) -> String {
    let source = format!(
        "__device__ int at(int r, int c, int n) {{ return r * n + c; }}
        __device__ float cube[2][12][20];
        __global__ void k(float* a, int w, int h, int pitch, float m[12][20], float (*p)[20]) {{
          int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
          int z = threadIdx.z, tx = threadIdx.x, ty = threadIdx.y;
          {body}
        }}
        int main() {{ k<<<1, 1>>>(0, 20, 12, 32); }}"
    );
    let outline = Outline::read(&source);
    let (shape, answers) = (shape("3,3", "8,4,2"), &Answers::new());
    let access = &outline.launches()[0].body.accesses[0];
    let Some(layout) = ArrayLayout::of(access, Context { shape, answers }, Length::Known(length))
    else {
        return "none".to_owned();
    };
    for element in 0..i128::from(length) {
        let spot = layout.spot(element).unwrap();
        assert_eq!(
            layout.element(spot),
            element - element % i128::from(layout.channels)
        );
    }
    let sides = layout.sides.iter().filter(|it| it.stride > 0).map(|side| {
        let padding = (side.padding > 0).then(|| format!("+{}", side.padding));
        let axis = side.axis.map(|it| format!("@{it}"));
        let name = side.name.as_deref().unwrap_or("_");
        let (padding, axis) = (padding.unwrap_or_default(), axis.unwrap_or_default());
        format!("{name}:{}{padding}{axis}", side.used())
    });
    let channels = (layout.channels > 1).then(|| format!("×{}", layout.channels));
    sides.chain(channels).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_way_of_writing_an_index_gives_its_matrix() {
    let cases = [
        ("a[y * w + x] = 0;", 240, "x:20@x y:12@y"),
        ("*(a + x + w * y) = 0;", 240, "x:20@x y:12@y"),
        ("a[at(y, x, w)] = 0;", 240, "c:20@x r:12@y"),
        ("a[(y << 5) + x] = 0;", 384, "x:32@x y:12@y"),
        (
            "a[x + y * blockDim.x * gridDim.x] = 0;",
            288,
            "x:24@x y:12@y",
        ),
        ("int i = x, j = y; a[i * h + j] = 0;", 240, "j:12@y i:20@x"),
        (
            "int row = x, col = y; a[row * h + col] = 0;",
            240,
            "col:12@y row:20@x",
        ),
        (
            "int row = y, col = x; a[col * h + row] = 0;",
            240,
            "col:20@x row:12@y",
        ),
        (
            "int p = (y * w + x) * 3; a[p] = a[p + 1] = a[p + 2] = 0;",
            720,
            "x:20@x y:12@y ×3",
        ),
        ("a[3 * y * w + 3 * x + 2] = 0;", 720, "x:20@x y:12@y ×3"),
        ("a[y * w * 4 + x * 4] = 0;", 960, "x:20@x y:12@y ×4"),
        ("a[(y * w + x) * 2 + z] = 0;", 480, "x:20@x y:12@y ×2"),
        (
            "if (x < w && y < h) a[y * pitch + x] = 0;",
            384,
            "x:20+12@x y:12@y",
        ),
        (
            "if (x < w) ((float*)((char*)a + y * pitch * 4))[x] = 0;",
            384,
            "x:20+12@x y:12@y",
        ),
        (
            "if (x < h && y < w) a[y * w + x] = 0;",
            240,
            "x:20@x y:12@y",
        ),
        ("a[(z * h + y) * w + x] = 0;", 480, "x:20@x y:12@y z:2@z"),
        ("a[z * w * h + y * w + x] = 0;", 480, "x:20@x y:12@y z:2@z"),
        ("a[(2 * y) * w + 2 * x] = 0;", 240, "_:20 _:12"),
        ("a[y * w + (w - 1 - x)] = 0;", 240, "_:20 y:12"),
        ("a[(y + 1) * w + x + 1] = 0;", 280, "x:20 y:14"),
        (
            "a[min(y, h - 1) * w + min(x, w - 1)] = 0;",
            240,
            "_:20 _:12",
        ),
        (
            "for (int k = 0; k < w; k++) a[y * w + k] = 0;",
            240,
            "k:20 y:12@y",
        ),
        (
            "for (int k = 0; k < h; k++) a[k * w + x] = 0;",
            240,
            "x:20@x k:12",
        ),
        (
            "for (int t = 0; t < 3; t++) a[y * w + t * 8 + tx] = 0;",
            240,
            "_:20 y:12@y",
        ),
        (
            "a[(blockIdx.x * 8 + ty) * h + blockIdx.y * 4 + tx] = 0;",
            240,
            "_:12 _:20",
        ),
        ("m[y][x] = 0;", 240, "x:20@x y:12@y"),
        ("float* line = p[x]; line[y] = 0;", 240, "x:12@x y:20@y"),
        ("cube[z][y][x] = 0;", 480, "x:20@x y:12@y z:2@z"),
        (
            "for (int k = 0; k < 2; k++) a[(k * h + y) * w + x] = 0;",
            480,
            "x:20@x y:12@y k:2",
        ),
        (
            "for (int k = 0; k < 2; k++) a[(y + k * 6) * w + x] = 0;",
            240,
            "x:20@x y:12",
        ),
        (
            "int row = blockIdx.x; a[row * pitch * 2 + tx] = 0;",
            192,
            "tx:64 row:3",
        ),
        (
            "int row = blockIdx.x; for (int c = tx; c < w; c += blockDim.x) a[row * w + c] = 0;",
            60,
            "c:20 row:3",
        ),
        ("a[blockIdx.x * 8 + tx] = 0;", 24, "none"),
        ("a[x] = 0;", 240, "none"),
        (
            "a[blockIdx.x * 32 + ty * blockDim.x + tx] = 0;",
            240,
            "none",
        ),
        (
            "for (int i = x; i < 240; i += blockDim.x * gridDim.x) a[i] = 0;",
            240,
            "none",
        ),
        ("a[(int)a[y] * w + x] = 0;", 240, "none"),
    ];
    let wrong = cases.iter().filter_map(|(body, length, wanted)| {
        let found = layout(body, *length);
        (found != *wanted).then(|| format!("{body}  gives {found}, not {wanted}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}
