//! Launch files that are right, and results that are wrong.

use serde_json::Value;

use super::{floats, home, run_says, says, write_launch};

#[test]
fn structures_vectors_variables_aliases_and_macros_reach_the_kernel() {
    let home = home();
    for (name, verdict) in [
        ("structures", "particles, rounded, moved are as expected"),
        ("shared", "whole is as expected"),
        (
            "product",
            "tiled<<<(4,4), (16,16)>>> ran, and c is as expected",
        ),
    ] {
        says(
            &home,
            &["check", &format!("{name}.launch.toml")],
            0,
            &[verdict, "no findings"],
        );
    }
    let wrong = home
        .read("structures.launch.toml")
        .replace("-1, -8]", "-1, -9]");
    home.write("x.launch.toml", wrong);
    run_says(
        &home,
        1,
        &["particles[1].mass is -8.0, and it should be -9.0"],
    );
    let words = ["sweep", "product.launch.toml", "-DTILE=8,24", "--", "n=32"];
    says(&home, &words, 0, &["TILE=8   runs"]);
}

#[test]
fn an_overload_is_chosen_by_its_arguments_or_its_signature() {
    let home = home();
    for (kernel, arguments) in [
        ("fill", "out = { zeros = 2, expect = [7, 7] }; value = 7"),
        (
            "fill",
            "step = 0.5; out = { zeros = 2, expect = [1, 1.5] }; start = 1",
        ),
        (
            "fill<short>",
            "out = { zeros = 2, expect = [-3, -3] }; from = [-3]",
        ),
        (
            "fill(int*, int)",
            "1 = { zeros = 2, expect = [7, 7] }; 2 = 7",
        ),
    ] {
        write_launch(&home, kernel, 2, arguments);
        run_says(&home, 0, &["out is as expected"]);
    }
    write_launch(
        &home,
        "double_int",
        1,
        "anything = { values = [5], expect = [20] }",
    );
    run_says(&home, 0, &["anything is as expected"]);
}

#[test]
fn a_wrong_element_is_named_with_the_thread_and_the_line_that_wrote_it() {
    let home = home();
    home.write("want.npy", floats(&[0., 2., 4., 6., 8., 10.5, 12., 14.]));
    let launch = |more: &str| {
        let out = format!("out = {{ zeros = 8, expect = \"want.npy\", save = \"got.npy\"{more} }}");
        write_launch(
            &home,
            "scale<float>",
            4,
            &format!("in = {{ range = 8 }}; {out}; factor = 2; n = 8"),
        );
    };
    launch(", shape = [2, 4]");
    let message = "kernels.cuh:12: error: out[1][1] (element 5) is 10.0, and want.npy has 10.5. It was written \
                   by thread (1,0,0) of block (1,0,0). 1 of 8 elements differs.";
    run_says(&home, 1, &[message]);
    let saved = warpdeck::arrays::Array::read(&home.path().join("got.npy"), None).unwrap();
    assert_eq!(
        (saved.header.shape, &saved.bytes[20..24]),
        (vec![2, 4], &10f32.to_le_bytes()[..])
    );
    launch(", tolerance = 0.05");
    run_says(&home, 0, &["out is as expected"]);
    let unwritten =
        "x.launch.toml:8: error: out[7] is 0.0, and want.npy has 14.0. No thread wrote it.";
    says(
        &home,
        &["run", "x.launch.toml", "--", "n=7"],
        1,
        &[unwritten],
    );
}

#[test]
fn small_numbers_are_not_all_equal() {
    let home = home();
    let arguments =
        "in = [1e-9, 2e-9]; out = { zeros = 2, expect = [2e-9, 5e-9] }; factor = 2; n = 2";
    write_launch(&home, "scale<float>", 1, arguments);
    run_says(&home, 1, &["out[1] is 4e-9"]);
}

#[test]
fn findings_and_traces_name_the_users_lines_and_parameters() {
    let home = home();
    let arguments = "in = { random = 60 }; out = { zeros = 64 }; factor = 2; n = 64";
    write_launch(&home, "scale<double>", 32, arguments);
    let past =
        "kernels.cuh:12: error: thread (28,0,0) of block (1,0,0) read in[60]; in has 60 elements";
    says(&home, &["check", "x.launch.toml"], 1, &[past]);
    let refused = "x.launch.toml:3: error: scale never ran: 2000 threads a block";
    says(
        &home,
        &["run", "x.launch.toml", "--", "block=2000"],
        1,
        &[refused],
    );
    let traced = home.output(&["trace", "x.launch.toml", "--json", "--", "n=60"]);
    let document: Value = serde_json::from_slice(&traced.stdout).unwrap();
    assert_eq!(document["launches"][0]["kernel"], "scale", "{document:#}");
}

#[test]
fn random_numbers_follow_their_seed_and_their_bounds() {
    let home = home();
    let numbers = |more: &str| {
        let input = format!("in = {{ random = 64, min = -3, max = 3{more} }}");
        let arguments =
            format!("{input}; out = {{ zeros = 64, save = \"got.bin\" }}; factor = 1; n = 64");
        write_launch(&home, "scale<signed char>", 32, &arguments);
        run_says(&home, 0, &[]);
        let bytes = std::fs::read(home.path().join("got.bin")).unwrap();
        Vec::from_iter(bytes.into_iter().map(u8::cast_signed))
    };
    let first = numbers(", seed = 0");
    // SplitMix64's first output for seed 0 is 0xE220A8397B1DCDAF.
    assert_eq!(i128::from(first[0]), -3 + 0xE220_A839_7B1D_CDAF % 7);
    assert_eq!(
        (first.iter().min(), first.iter().max()),
        (Some(&-3), Some(&3))
    );
    assert_ne!(first, numbers(", seed = 1"));
    assert_eq!(numbers(""), numbers(""));
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let home = home();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let source = home.read("kernels.cuh") + "int main() { return 3; } // and no last line end";
    home.write("my $work/l'été 1.cu", windows(&source));
    home.write("my $work/in put.NPY", floats(&[1., 2.]));
    let launch = "version = 1\nsource = \"../l'été 1.cu\"\nkernel = ' scale< float > '\n\tgrid = 1\n\
                  block = [2, 1, 1]\n\n[arguments]\nfactor = 3\nn = \"in.count\"\nin.file = '../in put.NPY'\n\
                  [arguments.out]\nzeros = 2.0\nexpect = [3, 6]";
    home.write("my $work/tests/A b.Launch.TOML", windows(launch));
    says(
        &home,
        &["run", "my $work/tests/A b.Launch.TOML"],
        0,
        &["out is as expected"],
    );
}

#[test]
fn ptx_needs_no_compiler_and_takes_its_arguments_in_order() {
    let home = home().with("PATH", "/nowhere");
    let ptx = ".version 8.0\n.target sm_90\n.address_size 64\n\
               .visible .entry put(.param .u64 .ptr .global .align 1 put_0, .param .b32 put_1) {\n\
               .reg .b32 %r<3>; .reg .b64 %rd<4>;\n\
               ld.param.u64 %rd1, [put_0]; ld.param.b32 %r1, [put_1]; mov.u32 %r2, %tid.x;\n\
               mul.wide.u32 %rd2, %r2, 4; add.s64 %rd3, %rd1, %rd2; st.global.b32 [%rd3], %r1; ret;\n}\n";
    home.write("put.ptx", ptx);
    let launch = "version = 1\nptx = \"put.ptx\"\nkernel = \"put\"\ngrid = 1\nblock = 2\n[arguments]\n\
                  out = { zeros = 2, type = \"f32\", expect = [0.5, 0.5] }\nvalue = 0.5\n";
    home.write("x.launch.toml", launch);
    run_says(&home, 0, &["out is as expected"]);
    let past =
        "x.launch.toml:3: error: thread (2,0,0) of block (0,0,0) wrote out[2]; out has 2 elements";
    says(
        &home,
        &["run", "x.launch.toml", "--", "block=3"],
        1,
        &[past],
    );
}
