//! What the Grid pane reads of a long file.

use warpdeck::cxx::excerpt;
use warpdeck::geometry::expr::Answers;
use warpdeck::geometry::source::Outline;
use warpdeck::text::Document;

#[test]
fn a_kernel_comes_with_its_launch_its_helpers_and_its_constants_from_far_away() {
    let filler = |name: &str| -> String {
        let kernel = |n| {
            format!(
                "template <int N>\n__global__ void {name}{n}(int *a)\n{{\n    a[N] = {n};\n}}\n\n"
            )
        };
        (0..2500).map(kernel).collect()
    };
    let source = [
        "const int N = 640;\n__device__ int index() { return blockIdx.x * blockDim.x + threadIdx.x; }\n",
        "/*\nA note (in prose\n*/\nvoid unused() {\n#define THREADS 64\n}\n",
        &filler("before"),
        "__global__ void fill(int *a) {\n    a[index()] = 1;\n}\n",
        &filler("after"),
        "void launch(int *a, int n) {\n    fill<<<n / THREADS, THREADS>>>(a);\n}\n",
        "int main() {\n    int *a;\n    launch(a, N);\n}",
    ]
    .concat();
    let line = source
        .lines()
        .position(|it| it.contains("void fill"))
        .unwrap();
    let read = excerpt::around(Document::new(&source).text(), line);
    assert!(source.len() > excerpt::WHOLE_BYTES && read.len() < source.len() / 5);
    assert_eq!(read.lines().count(), source.lines().count());
    let outline = Outline::read(&read);
    let launch = &outline.launches()[outline.launch_at(line, 0).unwrap()];
    let shape = launch.shape(&Answers::new()).unwrap();
    assert_eq!(
        (&*launch.kernel, shape.grid.x, shape.block.x),
        ("fill", 10, 64)
    );
    let index = &launch.body.accesses[0].sites[0].index;
    assert!(format!("{index:?}").contains("Builtin"));
}
