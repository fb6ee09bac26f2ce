//! The real binary at 80×24, with no key that the screen has not offered.

use warpdeck::arrays::{Array, Element};

use super::source;
use crate::support::pty::{Home, Pty};
use crate::support::toolkit::path_with_nvcc;

fn start(name: &str) -> (Home, Pty) {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home.write("main.cu", source(name));
    let mut pty = home.open(&["main.cu"]);
    pty.wait_for("main.cu");
    (home, pty)
}

/// Waits for a key and its label, and presses the key.
#[track_caller]
fn follow(pty: &mut Pty, offer: &str) {
    let key = match offer.split(' ').next().unwrap() {
        named if named.len() > 1 => format!("<{}>", named.to_lowercase()),
        letter => letter.to_owned(),
    };
    pty.wait_for(offer).keys(&key);
}

/// However many spaces stand between them.
#[track_caller]
fn wait_for_words(pty: &mut Pty, words: &str) {
    pty.wait_until(|pty| {
        Vec::from_iter(pty.screen().split_whitespace())
            .join(" ")
            .contains(words)
    });
}

#[test]
fn a_new_user_finds_the_off_by_one_in_a_scan() {
    let (_home, mut pty) = start("scan");
    follow(&mut pty, "F9 ");
    follow(&mut pty, "d Debug");
    pty.wait_for("Before line 6");
    follow(&mut pty, "Tab View");
    wait_for_words(&mut pty, "0 1 1 2 3 4 5 6 7");
    pty.keys("<right>")
        .wait_for("out[1] went from unwritten to 1");
    follow(&mut pty, "w Who wrote");
    pty.wait_for("Before line 16")
        .wait_for("thread 1 of block 0");
    for _ in 0..5 {
        follow(&mut pty, ", up");
    }
    pty.wait_for("Before line 11, run 4 of 4").keys("HHH");
    pty.wait_for("Before line 11, run 1 of 4");
    // Thread 1 has a neighbour at this offset, and does not add it.
    wait_for_words(&mut pty, "t > offset no no yes");
    pty.wait_for("t = 1, offset = 1");
}

#[test]
fn a_new_user_finds_the_source_of_a_nan_in_a_softmax() {
    let (_home, mut pty) = start("softmax");
    follow(&mut pty, "F9 ");
    pty.wait_for("Launch 2 leaves a NaN in out[69]")
        .keys("<down>");
    follow(&mut pty, "d Debug");
    pty.wait_for("✗ 1 NaN");
    follow(&mut pty, "f Find");
    pty.wait_for("Before line 5 in weight")
        .wait_for("thread 5 of block 2")
        .wait_for("score = 100");
}

#[test]
fn a_large_buffer_is_saved_whole_and_never_over_a_file() {
    let (home, mut pty) = start("pictures");
    // Enough that the buffers are read from copies of the process.
    pty.keys("<alt+a>")
        .wait_for("rguments")
        .keys("300032\n<f9>")
        .wait_for("wave<<<1172");
    pty.keys("2d")
        .wait_for("greatest 250")
        .keys("x\n")
        .wait_for("Saved rgb-after.png");
    let image = Array::read(&home.path().join("rgb-after.png"), None).unwrap();
    assert_eq!(image.header.shape, [64, 96, 3]);
    assert_eq!(image.bytes[3 * (96 * 2 + 5)..][..3], [5, 4, 160]);

    pty.keys("]]")
        .wait_for("✗ 1 NaN")
        .keys("x\n")
        .wait_for("Saved signal-after.npy");
    let signal = Array::read(&home.path().join("signal-after.npy"), None).unwrap();
    assert_eq!(
        (signal.header.element, &signal.header.shape[..]),
        (Some(Element::F32), &[300032][..])
    );
    let numbers = signal
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|it| f32::from_le_bytes(*it));
    assert_eq!({ numbers }.position(f32::is_nan), Some(100010));

    home.write("mine.npy", "mine");
    pty.keys("xmine.npy\n")
        .wait_for("it exists, so choose another name");
    assert_eq!(home.read("mine.npy"), "mine");
}

#[test]
fn a_failed_exercise_shows_what_it_printed_and_its_values() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let solution = include_str!("../../../../samples/course/solutions/map.cu");
    let wrong = solution.replace(
        "in[i] * in[i];",
        "in[i] * in[i] + (i == 5);\nprintf(\"I am %d\\n\", i);",
    );
    home.write("cuda-course/map.cu", format!("#include <cstdio>\n{wrong}"));
    let mut pty = home.open(&["learn", "map"]);
    pty.wait_for("(i == 5)")
        .keys("<f2>")
        .wait_for("It printed: I am 0")
        .keys("p")
        .wait_for("▣ out[5]")
        .keys("<alt+6>");
    follow(&mut pty, "p Printed");
    pty.wait_for("I am 0")
        .keys("ffff")
        .wait_for("1 call of printf in thread 5");
    follow(&mut pty, "Enter Go there");
    pty.wait_for("i = 5");
}

#[test]
fn a_launch_file_gives_its_shapes_and_a_step_opens_a_header() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write(
        "twice.cuh",
        "__device__ float twice(float v) {\n  if (v > 2) return v + v;\n  return 0;\n}\n",
    );
    let kernel = "__global__ void scale(float* all) {\r\n\tall[threadIdx.x] = twice(all[threadIdx.x]);\r\n}\r\n";
    home.write("my scale.cu", format!("#include \"twice.cuh\"\r\n{kernel}"));
    let launch =
        "version = 1\nsource = \"my scale.cu\"\nkernel = \"scale\"\ngrid = [1]\nblock = [12]\n";
    home.write(
        "scale.launch.toml",
        format!("{launch}[arguments]\nall = {{ range = 12, shape = [4, 3] }}\n"),
    );
    let mut pty = home.open(&["scale.launch.toml"]);
    pty.wait_for("range = 12")
        .keys("<alt+shift+j>")
        .wait_for("Before line 3");
    pty.keys("2")
        .wait_for("float32 4×3")
        .keys("1s")
        .wait_for("Before twice.cuh:2");
    wait_for_words(&mut pty, "v > 2 no no no yes");
    pty.keys("<alt+1>x").wait_for("▲ old");
}
