//! Every mistake in a launch file is told at its line, with the parameter that it is in.

use super::{floats, home, npy, run_says, write_launch};

const RIGHT: &str = "in = { range = 4 }; out = { zeros = 4 }; factor = 2; n = 4";

#[test]
fn a_wrong_argument_is_named() {
    let home = home();
    home.write("doubles.npy", npy("'<f8'", 'C', "(1,)", &[0; 8]));
    home.write("three.npy", floats(&[0.; 3]));
    home.write("short.npy", npy("'<f4'", 'C', "(4,)", &[0; 9]));
    home.write("words.npy", npy("'<U1'", 'C', "(1,)", &[0; 4]));
    home.write("text.npy", "1, 2, 3, 4");
    for (from, to, message) in [
        (
            "; n = 4",
            "",
            ":3: error: scale needs the argument n (int): add n = NUMBER",
        ),
        (
            "factor",
            "Factor",
            ":9: error: Factor: scale has no such parameter, only in, out, factor, n",
        ),
        (
            "n = 4",
            "n = 4; 4 = 4",
            ":11: error: 4: that parameter is given twice",
        ),
        (
            "n = 4",
            "n = 4.5",
            ":10: error: n: its type is int, and 4.5 is not a whole number",
        ),
        (
            "n = 4",
            "n = 3000000000",
            "n: its type is int, and 3000000000 is not from -2147483648 to",
        ),
        (
            "n = 4",
            "n = \"n + 1\"",
            "n: its type is int, and it is defined by way of itself",
        ),
        (
            "n = 4",
            "n = \"many\"",
            ":10: error: n: identifier \"many\" is undefined",
        ),
        (
            "n = 4",
            "n = { zeros = 4 }",
            "n: it is one int, so give a number",
        ),
        (
            "factor = 2",
            "factor = 1e99",
            "factor: 1e99 is too large for a float",
        ),
        (
            "{ range = 4 }",
            "4",
            ":7: error: in: it is a pointer (float*), so give",
        ),
        (
            "range = 4",
            "range = 4, zeros = 4",
            "in: give one of zeros, range, random, file and values",
        ),
        ("range = 4", "range = -4", "in: -4 is not from 0 to"),
        (
            "range = 4",
            "range = 1e12",
            "in: it is given 1000000000000 elements, which is over the limit",
        ),
        (
            "range = 4",
            "range = 4, sed = 1",
            "in: sed has no meaning here",
        ),
        (
            "range = 4",
            "range = 4, type = \"int\"",
            "in: the kernel takes float32, and not int",
        ),
        ("range = 4", "buffer = \"ou\"", "in: there is no buffer ou"),
        (
            "range = 4",
            "buffer = \"out\", offset = 5",
            "in: byte 20 is outside the 16 of out",
        ),
        (
            "range = 4",
            "file = \"doubles.npy\"",
            "in: doubles.npy holds float64, and the kernel takes float32",
        ),
        (
            "range = 4",
            "file = \"three.npy\", shape = [2, 2]",
            "in: three.npy has 3 elements, and the shape [2, 2] needs 4",
        ),
        (
            "range = 4",
            "file = \"three.npy\"",
            "read in[3]; in has 3 elements",
        ),
        (
            "range = 4",
            "file = \"short.npy\"",
            "in: cannot read short.npy: it is cut short, with 9 of its 16 bytes",
        ),
        (
            "range = 4",
            "file = \"words.npy\"",
            "in: cannot read words.npy: it holds '<U1', and not numbers",
        ),
        (
            "range = 4",
            "file = \"text.npy\"",
            "in: cannot read text.npy: it is not what numpy.save writes",
        ),
        (
            "range = 4",
            "file = \"gone.npy\"",
            "in: cannot read gone.npy: No such file",
        ),
        (
            "zeros = 4",
            "zeros = 4, expect = \"three.npy\"",
            ":8: error: out: it has 4 elements, and three.npy has 3",
        ),
        (
            "zeros = 4",
            "zeros = 1, expect = \"doubles.npy\"",
            "out: doubles.npy holds float64",
        ),
        (
            "zeros = 4",
            "zeros = 3, expect = \"three.npy\", save = \"three.npy\"",
            "out: save would overwrite a file that the launch reads",
        ),
        (
            "{ range = 4 }; out = { zeros = 4",
            "{ file = \"three.npy\" }; out = { zeros = 4, save = \"three.npy\"",
            "out: save would overwrite",
        ),
        (
            "zeros = 4",
            "zeros = 4, save = \"out.png\"",
            "out: to be saved as an image it needs shape",
        ),
        ("zeros = 4 }", "zeros = 4", ":9: error: this is not TOML"),
    ] {
        write_launch(&home, "scale<float>", 2, &RIGHT.replace(from, to));
        run_says(&home, 1, &[message]);
    }
}

#[test]
fn a_wrong_field_is_named() {
    let home = home();
    for (from, to, message) in [
        (", is_on = true", "", "step: its field is_on is missing"),
        (
            "is_on",
            "on",
            "step: it has no field on, only weights, shift, skip, mode, is_on",
        ),
        (
            "skip = [0, 7]",
            "skip = [0]",
            "step.skip: give a list of 2 values",
        ),
        (
            "kind = 2",
            "kind = 40000",
            "particles[0].kind: its type is int16_t",
        ),
        (
            "[100, 200]",
            "{ zeros = 3 }",
            "gains: it is given 3 elements, and the variable holds 2",
        ),
    ] {
        home.write(
            "x.launch.toml",
            home.read("structures.launch.toml").replace(from, to),
        );
        run_says(&home, 1, &[message]);
    }
}

#[test]
fn a_wrong_kernel_or_heading_is_explained_and_no_added_code_shows() {
    let home = home();
    for (kernel, message) in [
        (
            "scales",
            "kernels.cuh has no kernel scales, only scale, products::naive",
        ),
        (
            "scale",
            "scale is a template. Give its arguments: scale<typename T>",
        ),
        (
            "scale<real>",
            "kernel scale<real>: identifier \"real\" is undefined",
        ),
        ("scale<float, 2>", "scale<float, 2> is no one kernel"),
        ("scale<Step>", "kernels.cuh:12"),
    ] {
        write_launch(&home, kernel, 2, RIGHT);
        let said = run_says(&home, 1, &[message]);
        assert!(
            !said.contains("warpdeck_") && !said.contains("w_"),
            "{said}"
        );
    }
    write_launch(&home, "scale<float>", 2, RIGHT);
    let right = home.read("x.launch.toml");
    for (from, to, message) in [
        (
            "version = 1",
            "version = 2",
            ":1: error: this warpdeck reads launch files of version = 1",
        ),
        (
            "[arguments]",
            "",
            ":7: error: in is not a key of a launch file",
        ),
        (
            "\"kernels.cuh\"",
            "“kernels.cuh”",
            "a plain character in place of “",
        ),
        ("grid = [2]", "", "grid is missing"),
        (
            "grid = [2]",
            "grid = [0]",
            ":4: error: grid: 0 is not from 1 to",
        ),
        ("kernels.cuh", "gone.cu", ":2: error: cannot read"),
        (
            "grid",
            "flags = [\"-ccbin=./mine\"]\ngrid",
            "flags: -ccbin=./mine is not taken here",
        ),
    ] {
        home.write("x.launch.toml", right.replace(from, to));
        run_says(&home, 1, &[message]);
    }
}
