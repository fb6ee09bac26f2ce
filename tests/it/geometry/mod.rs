mod bodies;
mod expressions;
mod layout;
mod limits;
mod occupancy;
mod ownership;
mod source;

use std::fs::{self, File};
use std::process::Command;

/// Compiles C++ for the host, and gives what it prints for `input`.
fn run_on_host(source: &str, flags: &[&str], input: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("main.cpp"), source).unwrap();
    fs::write(path("input"), input).unwrap();
    let mut compiler = Command::new("g++");
    compiler
        .current_dir(&folder)
        .args(["-std=c++17", "-w", "-fwrapv", "main.cpp"]);
    let built = compiler.args(flags).output().unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let input = File::open(path("input")).unwrap();
    let ran = Command::new(path("a.out")).stdin(input).output().unwrap();
    assert!(ran.status.success(), "{}", ran.status);
    String::from_utf8(ran.stdout).unwrap()
}

fn shape(grid: &str, block: &str) -> warpdeck::geometry::Shape {
    warpdeck::geometry::Shape {
        grid: grid.parse().unwrap(),
        block: block.parse().unwrap(),
    }
}

/// Random C over the built-in indices, leaning on what is easy to get wrong.
fn random_expression(rng: &mut fastrand::Rng, depth: u32) -> String {
    const LEAVES: &str = "threadIdx.x threadIdx.y threadIdx.z blockIdx.x blockIdx.y blockDim.x \
        gridDim.y (int)threadIdx.x (int)blockIdx.x 1 2 3 7 8 31 4u 5L -3 010 0x80000000 \
        2147483647 4294967295 0xffffffffffffffff";
    const OPERATORS: &str = "+ + - - * * / % << >> & | ^ < <= > >= == != && ||";
    const PREFIXES: &str = "- ~ ! (int) (unsigned) (long) (size_t) (short) (char) (bool)";
    let pick = |rng: &mut fastrand::Rng, words: &'static str| {
        rng.choice(words.split_whitespace().collect::<Vec<_>>())
            .unwrap()
    };
    if depth == 0 {
        return pick(rng, LEAVES).to_owned();
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        random_expression(rng, depth)
    });
    match rng.u32(..10) {
        0 => format!("{}({a})", pick(rng, PREFIXES)),
        1 => format!("({a} ? {b} : {c})"),
        2..5 => format!("({a} {} {b})", pick(rng, OPERATORS)),
        _ => format!("{a} {} {b}", pick(rng, OPERATORS)),
    }
}
