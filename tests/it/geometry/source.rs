use warpdeck::geometry::expr::{Answer, Answers, Context};
use warpdeck::geometry::launch::Launch;
use warpdeck::geometry::source::{Kernel, Outline};

const ADD: &str = "__global__ void add(float *a, const float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += b[i];
}
";

/// The shape and the first array's length, or the names that have to be asked for.
fn describe(launch: &Launch) -> String {
    let (answers, access) = (Answers::new(), launch.body.accesses.first());
    let length = access.and_then(|it| Context::host(&answers).uniform(&it.length).ok());
    let shape = launch
        .shape(&answers)
        .map(|it| it.to_string())
        .unwrap_or_default();
    let asked = launch
        .unknowns(access)
        .into_iter()
        .map(|it| format!(" {}?", it.name));
    let length = length.map(|it| format!(" [{it}]")).unwrap_or_default();
    format!(
        "{}{shape}{length}{}",
        launch.kernel,
        asked.collect::<String>()
    )
}

/// `main` has `float *a` of 1000 elements, and `add` is defined above `top`.
fn check(top: &str, main: &str, expected: &str) {
    let text = format!(
        "{ADD}{top}\nint main(int argc, char **argv) {{\nfloat *a; cudaMalloc((void **)&a, 1000 * sizeof(float));\n{main}\n}}\n"
    );
    let as_saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    for text in [text, as_saved_on_windows] {
        let outline = Outline::read(&text);
        let launched = outline
            .launches()
            .iter()
            .filter(|it| !it.statements.is_empty());
        assert_eq!(
            launched.map(describe).collect::<Vec<_>>().join("; "),
            expected,
            "{main}"
        );
    }
}

#[test]
fn constants_and_rounding_up() {
    let four = "add<<<4, 256>>> [1000]";
    check(
        "",
        "int n = 1000, b = 256; add<<<(n + b - 1) / b, b>>>(a, a, n);",
        four,
    );
    check(
        "constexpr int B = 1 << 8; const size_t N = 1'000;",
        "add<<<(N - 1) / B + 1, B>>>(a, a, N);",
        four,
    );
    check(
        "enum { A = 255, B };",
        "add<<<ceil(1000 / (float)B), B, 0, 0>>>(a, a, 1);",
        four,
    );
    check(
        "",
        "int g = 1000 / 256; if (1000 % 256) g++; add<<<g, 256>>>(a, a, 1); // 块",
        four,
    );
    check(
        "int up(int a, int b) { if (a % b) return a / b + 1; return a / b; }",
        "add<<<up(1000, 256), 256>>>(a, a, 1);",
        four,
    );
    check(
        "using idx = unsigned char;",
        "add<<<static_cast<idx>(260), std::min(256, 512)>>>(a, a, 1);",
        four,
    );
    check(
        "",
        "int g = 4; { int g = 9; } /* add<<<1, 1>>>(); */ add<<<g, 256>>>(a, a, 1);",
        four,
    );
}

#[test]
fn macros_expand_as_text() {
    let up = "#define UP(a, b) \\\n (((a) + (b) - 1) / (b))\n#define B 256\n";
    check(
        up,
        "add<<<UP(UP(2000, 2), B), B>>>(a, a, 1);",
        "add<<<4, 256>>> [1000]",
    );
    check(
        "#define N 1 << 3\n",
        "add<<<N + 1, 1>>>(a, a, 1);",
        "add<<<16, 1>>> [1000]",
    );
    let chosen = "#define V 2\n#if V > 2 || defined(W)\n#define B 1\n#elif V\n#define B 2\n#else\n#define B 3\n#endif\n";
    check(
        chosen,
        "add<<<1, B>>>(a, a, 1);\n#undef B\n#define B 5\nadd<<<1, B>>>(a, a, 1);",
        "add<<<1, 2>>> [1000]; add<<<1, 5>>> [1000]",
    );
    let go = "#define GO(k, ...) do { a##k<<<2, 3>>>(__VA_ARGS__); puts(#k); } while (0)\n";
    check(go, "GO(dd, a, a, 1);", "add<<<2, 3>>> [1000]");
    check(
        "#define X X + Y\n#define Y X\n",
        "add<<<X, 1>>>(a, a, 1);",
        "add [1000] X?",
    );
}

#[test]
fn dim3_in_all_its_forms() {
    for declarations in [
        "dim3 b(16, 8); dim3 g((40 + b.x - 1) / b.x, 2);",
        "int x = 3, y = 2; dim3 g(x, y), b{16, 8};",
        "dim3 g, b = {16, 8, 1}; g.x = 3; g.y = 1; g.y *= 2;",
        "auto g = dim3(3, 2); dim3 b = 16; b.y = 8;",
        "dim3 b(1), g(3, 2, 1); b = dim3(16, 8);",
    ] {
        check(
            "",
            &format!("{declarations} add<<<g, b>>>(a, a, 1);"),
            "add<<<(3,2), (16,8)>>> [1000]",
        );
    }
}

#[test]
fn templates_and_helper_functions() {
    let top = "template <typename T, int B = 32> __global__ void __launch_bounds__(B) fill(T *a) { a[B] = 0; }
        template <int B> void go(float *p, int n) { fill<double, B><<<n / B, B>>>((double *)p); }";
    check(
        top,
        "go<64>(a, 640); go<128>(a, 640);",
        "fill<<<10, 64>>> [500]; fill<<<5, 128>>> [500]",
    );
    check(
        "namespace n { extern \"C\" __global__ void k() {} }",
        "auto f = [&] { n::k<<<1, 2>>>(); };",
        "k<<<1, 2>>>",
    );
    let structure = "struct P { float x, y; }; __global__ void k(P *p) { p[threadIdx.x].x = 0; }";
    check(
        structure,
        "P *p; cudaMallocManaged(&p, sizeof(P) * 7); k<<<1, 7>>>(p);",
        "k<<<1, 7>>> [7]",
    );
}

#[test]
fn the_size_of_a_variable_gives_a_length() {
    for (declared, bytes) in [
        ("const int N = 64; float host[N];", "sizeof host"),
        ("float host[8][8];", "sizeof(host)"),
        ("double host[] = {1, 2, 3, 4};", "8 * sizeof(host)"),
        ("float x;", "sizeof x * 64"),
        ("", "64 * sizeof *d"),
        ("", "64 * sizeof(d[0])"),
        ("", "32 * sizeof(d)"),
    ] {
        let main =
            format!("float *d; {declared} cudaMalloc(&d, {bytes}); add<<<1, 64>>>(d, d, 64);");
        check("", &main, "add<<<1, 64>>> [64]");
    }
}

#[test]
fn declarations_are_told_from_expressions() {
    let (launch, expected) = ("add<<<n, 2>>>(a, a, n);", "add<<<3, 2>>> [1000]");
    for (top, main) in [
        ("", "static const unsigned long long m = 1, *p = &m, n{3};"),
        (
            "",
            "std::map<int, std::vector<int>> all, more; std::size_t n(3);",
        ),
        (
            "",
            "int n = 1, m = 3; n *= m; std::sort(x, y); ::f<int>(x); delete x;",
        ),
        (
            "",
            "[[maybe_unused]] alignas(8) int n = 3; float (*rows)[4] = 0;",
        ),
        (
            "",
            "struct { int n; } s; using Count = short; Count n = 65539;",
        ),
        ("typedef enum { two = 2, n } Small;", ""),
        (
            "struct Sizes { public: enum { n = 3 }; int f() const { return 1; } };",
            "",
        ),
        (
            "namespace a::b { extern \"C\" { constexpr int n = 3; } }",
            "",
        ),
        (
            "template <class T, int N = 3>\nAPI static inline T\nf(T = 0) { return N; }",
            "int n = f<int>();",
        ),
        (
            "",
            "int n = 0; if (int m = 3; m > 2) n = m; else if (m) n = 1;",
        ),
        (
            "",
            "int n = 3; again: try { f(); } catch (...) { int n = 4; } do { g(); } while (h());",
        ),
        (
            "",
            "int n = 3; for (auto& n : all) n++; switch (x) { case 1: { int n = 5; } break; default: ; }",
        ),
    ] {
        check(top, &format!("{main}\n{launch}"), expected);
    }
}

#[test]
fn a_line_that_is_half_typed_hides_no_other() {
    for typed in ["fo", "int m = 1", "f(a)", "g(a, [", "if (n) {", "a[0"] {
        let top = format!("void broken() {{\n{typed}\n}}");
        let main = format!("{{\n{typed}\n}}\nadd<<<3, 2>>>(a, a, 6);");
        check(&top, &main, "add<<<3, 2>>> [1000]");
    }
    check(
        "",
        "int n = 3\nadd<<<n, 2>>>(a, a, n);",
        "add<<<3, 2>>> [1000]",
    );
}

#[test]
fn what_cannot_be_followed_is_not_guessed() {
    check(
        "",
        "int n = 3; n = *new int{4}; add<<<n, 2>>>(a, a, 6);",
        "add [1000] n?",
    );
    check(
        "struct P { float x, y; }; __global__ void k(P *p) { p[threadIdx.x].x = 0; }",
        "k<<<1, 7>>>((P *)a);",
        "k<<<1, 7>>> length of p?",
    );
}

#[test]
fn what_the_source_does_not_give_is_named() {
    let launch = "add<<<(n + 255) / 256, 256>>>(a, a, n);";
    for source_of_n in [
        "int n = atoi(argv[1]);",
        "int n = argc > 1 ? atoi(argv[1]) : 5;",
        "int n = 5; if (argc > 1) n = 6;",
        "int n = 5; scanf(\"%d\", &n);",
        "int n = 5; std::cin >> n;",
        "int n = 5; read(n);",
        "int n = 5; switch (argc) { case 2: n = 6; break; }",
        "for (int n = 1; n < 99; n *= 2)",
        "",
    ] {
        check(
            "void read(int &to) { to = 9; }",
            &format!("{source_of_n} {launch}"),
            "add [1000] n?",
        );
    }
    check(
        "",
        "add<<<p.multiProcessorCount * 4, 32>>>(a, a, 1);",
        "add [1000] p.multiProcessorCount?",
    );
    check(
        "",
        "add<<<1, 32>>>(a + 5, a, 1);",
        "add<<<1, 32>>> length of a?",
    );
}

#[test]
fn a_kernel_that_is_never_launched_asks_for_its_shape() {
    let outline = Outline::read(ADD);
    let launch = &outline.launches()[0];
    assert_eq!(describe(launch), "add grid? block? n? length of a?");
    let answers = Answers::from([
        ("grid".into(), Answer::Extent("4,2".parse().unwrap())),
        ("block".into(), Answer::Number(64)),
    ]);
    assert_eq!(
        launch.shape(&answers).unwrap().to_string(),
        "<<<(4,2), 64>>>"
    );
}

#[test]
fn kernels_keep_their_lines_and_the_cursor_picks_a_launch() {
    let text = format!(
        "#include \"sizes.h\"\n/* two\nlines */\n{ADD}__global__ void\nother() {{}}\nint main() {{\n\
        add<<<1, B>>>(0, 0, 0);\nother<<<2, B>>>();\nadd<<<3,\nB>>>(0, 0, 0);\n}}"
    );
    let outline = Outline::read_with(&text, &|name| {
        (name == "sizes.h").then(|| "\n\n#define B 64".into())
    });
    let kernel = |name: &str, line| Kernel {
        name: name.into(),
        line,
    };
    assert_eq!(outline.kernels(), [kernel("add", 3), kernel("other", 8)]);
    assert_eq!(describe(&outline.launches()[1]), "other<<<2, 64>>>");
    let picks = [(4, 1), (4, 2), (8, 0), (10, 2), (13, 0), (99, 0)];
    let picked = picks.map(|(line, current)| outline.launch_at(line, current).unwrap());
    assert_eq!(picked, [0, 2, 1, 0, 2, 2]);
}

#[test]
fn a_kernels_own_variables_are_listed() {
    let text = "#define TILE 16\n__device__ int lane() { return threadIdx.x % 32; }
        __global__ void k(int *a) { int n = 4, x = blockIdx.x * TILE + lane(); float f = x; a[x] = f; }";
    let outline = Outline::read(text);
    let variables = outline.launches()[0].body.variables.iter();
    let shown: Vec<_> = variables
        .map(|it| format!("{} = {}", it.name, it.definition))
        .collect();
    assert_eq!(
        shown,
        [
            "lane() = threadIdx.x % 32",
            "x = blockIdx.x * TILE + lane()"
        ]
    );
}

#[test]
fn a_file_that_is_being_typed_is_read_as_far_as_it_goes() {
    let text = format!(
        "#define B (2 * 128)\n{ADD}int main() {{ dim3 g(4); for (;;) add<<<g, B>>>(a, b, sizeof(é)); }}"
    );
    for (end, _) in text.char_indices() {
        let outline = Outline::read(&text[..end]);
        assert!(
            end < ADD.len() + 20 || outline.kernels().len() == 1,
            "{}",
            &text[..end]
        );
    }
    let deep = format!(
        "__global__ void k(int *a) {{ int i = threadIdx.x; {} a[i] = 0; {} }}",
        "i += i;".repeat(2000),
        "{".repeat(3000) + &"}".repeat(3000)
    );
    assert_eq!(Outline::read(&deep).launches()[0].body.accesses.len(), 1);
    for (opener, closer) in [
        ("if (x) ", ""),
        ("if (x) ; else ", ""),
        ("case 1: { ", "}"),
        ("f([] { ", "});"),
        ("struct S { ", "};"),
        ("a<", ""),
    ] {
        let nest = opener.repeat(3000) + &closer.repeat(3000);
        let text = format!("{nest};\n__global__ void k() {{ {nest}; }}");
        assert_eq!(Outline::read(&text).kernels().len(), 1, "{opener}");
    }
}

/// `host` is the body of an extension's function of the tensors `x` and `w`.
fn check_extension(host: &str, answers: &[(&str, i128)], expected: &str) {
    let text = format!(
        "#include <torch/extension.h>\n{ADD}\
         template <class T> __global__ void wide(T *a) {{ a[threadIdx.x] = a[0]; }}\n\
         torch::Tensor f(const torch::Tensor& x, at::Tensor w) {{\n{host}\n}}\n\
         PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def(\"f\", &f); }}"
    );
    let outline = Outline::read(&text);
    let launch = &outline.launches()[0];
    let access = launch.body.accesses.iter().find(|it| it.array == "a");
    let mut asked = Vec::from_iter(launch.unknowns(access).into_iter().map(|it| it.name));
    asked.sort();
    assert_eq!(
        asked,
        Vec::from_iter(answers.iter().map(|it| it.0)),
        "{host}"
    );
    let answer = |&(name, value): &(&str, i128)| (name.to_owned(), Answer::Number(value));
    let answers = Answers::from_iter(answers.iter().map(answer));
    let length = Context::host(&answers).uniform(&access.unwrap().length);
    let shape = launch.shape(&answers).unwrap();
    assert_eq!(format!("{shape} [{}]", length.unwrap()), expected, "{host}");
}

#[test]
fn tensors_give_their_sizes_to_shapes_and_arrays() {
    check_extension(
        "auto y = torch::empty_like(x); const int n = x.numel();
         add<<<(n + 255) / 256, 256>>>(y.data_ptr<float>(), x.contiguous().data_ptr<float>(), n);",
        &[("n", 1000)],
        "<<<4, 256>>> [1000]",
    );
    check_extension(
        "add<<<(x.numel() + 63) / 64, 64, 0, at::cuda::getCurrentCUDAStream()>>>(
           (float*)x.data_ptr(), w.const_data_ptr<float>(), x.numel());",
        &[("x.numel()", 100)],
        "<<<2, 64>>> [100]",
    );
    check_extension(
        "int rows = x.size(0), k = x.sizes()[1]; auto columns = static_cast<int>(w.size(1));
         auto y = torch::zeros({rows, columns}, x.options());
         add<<<y.size(0), y.size(-1)>>>(y.mutable_data_ptr<float>(), x.data_ptr<float>(), y.numel());",
        &[("columns", 7), ("rows", 3)],
        "<<<3, 7>>> [21]",
    );
    check_extension(
        "AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), \"f\", ([&] {
           wide<scalar_t><<<x.size(0), x.size(1)>>>(x.template data_ptr<scalar_t>());
         }));",
        &[("x.size(0)", 5), ("x.size(1)", 32)],
        "<<<5, 32>>> [160]",
    );
    check_extension(
        "int n = x.numel(); wide<float4><<<1, n / 4>>>(reinterpret_cast<float4*>(x.data_ptr<float>()));",
        &[("n", 64)],
        "<<<1, 16>>> [16]",
    );
}
