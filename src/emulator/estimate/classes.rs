//! What ptxas makes of a PTX instruction: how many machine instructions, and how long they take.

use super::work::Pipes;
use crate::emulator::ir::MatrixLayout;

/// How many times more ptxas unrolls a loop that nvcc has unrolled.
pub const UNROLLING: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub pipes: Pipes,
    /// Until its result can be used. That of a load is apart from this.
    pub cycles: f64,
    pub float_operations: f64,
    pub double_operations: f64,
    /// Whether it closes a loop that ptxas unrolls.
    pub is_unrolled: bool,
    /// Whether it tests for a rare case, so that nothing later can start before it ends.
    pub branches: bool,
}

/// `[float, integer, double, special]`, which are all issued.
fn mix([float, integer, double, special]: [f64; 4], cycles: f64) -> Cost {
    let pipes = Pipes {
        issued: float + integer + double + special,
        float,
        integer,
        double,
        special,
        ..Pipes::default()
    };
    Cost {
        pipes,
        cycles,
        ..Cost::default()
    }
}

fn issued(count: f64, cycles: f64) -> Cost {
    let mut cost = mix([0.; 4], cycles);
    cost.pipes.issued = count;
    cost
}

/// `name` is the opcode with its modifiers. `has_constant` is whether its last input is one.
pub fn cost(name: &str, has_constant: bool) -> Cost {
    let opcode = name.split('.').next().unwrap_or_default();
    let has = |modifier: &str| name.split('.').any(|it| it == modifier);
    if has("mma") {
        return product(name, has("f64"));
    }
    let is_double = has("f64");
    let is_real = is_double
        || ["f32", "f16", "f16x2", "bf16", "bf16x2"]
            .into_iter()
            .any(has);
    let is_wide = ["s64", "u64", "b64"].into_iter().any(has);
    let is_quick = has("approx") || has("full");
    let mut cost = match opcode {
        "mov" | "cvta" | "ret" | "exit" => issued(0., 0.),
        "ld" | "st" if has("param") => issued(0., 0.),
        "ld" | "ldu" | "st" | "atom" | "red" | "cp" | "bra" | "brx" => issued(1., 0.),
        "tex" | "tld4" | "suld" | "sust" | "ldmatrix" | "stmatrix" => issued(1., 0.),
        "wmma" => issued(4., 0.),
        "call" => issued(4., 40.),
        "membar" | "fence" if has("cta") => issued(1., 30.),
        "membar" | "fence" => issued(2., 600.),
        "bar" | "barrier" if has("warp") => issued(1., 2.),
        "bar" | "barrier" => {
            let mut cost = issued(1., 0.);
            cost.pipes.barriers = 1.;
            cost
        }
        "shfl" | "match" | "redux" => {
            let mut cost = issued(1., 25.);
            cost.pipes.shuffles = 1.;
            cost
        }
        "cvt" => conversion(name, is_real, is_double),
        "div" if is_double => mix([4., 6., 12., 2.], 125.),
        "rcp" | "sqrt" | "rsqrt" if is_double && !has("ftz") => mix([4., 6., 12., 2.], 95.),
        "div" if is_real && is_quick => mix([3., 0., 0., 1.], 36.),
        "div" if is_real => mix([8., 5., 0., 2.], 58.),
        "rcp" | "sqrt" if !is_quick => mix([6., 3., 0., 1.], 54.),
        "rcp" | "sqrt" | "rsqrt" | "ex2" | "lg2" if !has("ftz") => mix([2., 1., 0., 1.], 36.),
        "rcp" | "sqrt" | "rsqrt" | "ex2" | "lg2" | "tanh" => mix([0., 0., 0., 1.], 19.),
        "sin" | "cos" => mix([1., 0., 0., 1.], 23.),
        "div" | "rem" if has_constant && is_wide => mix([6., 8., 0., 0.], 40.),
        "div" | "rem" if has_constant => mix([2., 3., 0., 0.], 20.),
        "div" | "rem" if is_wide => mix([45., 60., 0., 3.], 320.),
        "div" | "rem" => mix([8., 12., 0., 2.], 105.),
        "popc" | "clz" | "bfind" | "brev" => mix([0., 0., 0., 1.], 18.),
        // These become modifiers of the instruction that uses them.
        "neg" | "abs" if is_real => issued(0., 0.),
        "selp" if is_double || is_wide => mix([0., 2., 0., 0.], 5.),
        _ if is_double => mix([0., 0., 1., 0.], 8.),
        "add" | "sub" | "mul" | "fma" | "mad" if is_real => mix([1., 0., 0., 0.], 4.),
        // Mostly the scaling of an index, which joins the addition that follows.
        "mul" | "shl" if has_constant && (has("wide") || is_wide) => issued(0., 0.),
        "mul" | "mad" if is_wide => mix([3., 2., 0., 0.], 14.),
        "add" | "sub" if is_wide => mix([0.5, 1., 0., 0.], 6.),
        "setp" => mix([0., 1., 0., 0.], 6.),
        _ if has("pred") => mix([0., 0.3, 0., 0.], 2.),
        _ if is_wide => mix([0., 2., 0., 0.], 6.),
        // ptxas shares these out between two units, and joins many in pairs.
        "add" | "sub" | "shl" => mix([0.3, 0.45, 0., 0.], 4.),
        _ => mix([0., 1., 0., 0.], 4.5),
    };
    cost.branches = is_real && !is_quick && ["div", "rcp", "sqrt"].contains(&opcode);
    let operations = match opcode {
        "fma" | "mad" => 2.,
        "add" | "sub" | "mul" | "div" => 1.,
        _ => 0.,
    };
    match is_double {
        true => cost.double_operations = operations,
        false if is_real => cost.float_operations = operations,
        false => {}
    }
    cost
}

fn product(name: &str, is_double: bool) -> Cost {
    let matrices = MatrixLayout::of_instruction(name).unwrap_or_default();
    let [a, b, ..] = &matrices[..] else {
        return Cost::default();
    };
    let (count, mut cost) = ((a.rows * a.columns * b.columns) as f64, issued(2., 28.));
    match a.per_register {
        _ if is_double => cost.pipes.double = count / 32.,
        1 => cost.pipes.tensor = 2.7 * count,
        2 => cost.pipes.tensor = count,
        _ => cost.pipes.tensor = 0.65 * count,
    }
    cost
}

fn conversion(name: &str, is_real: bool, is_double: bool) -> Cost {
    let is_from_word = name.ends_with(".f32.s32") || name.ends_with(".f32.u32");
    match () {
        () if !is_real => mix([0., 0.3, 0., 0.], 2.),
        () if is_double => mix([0., 0., 0., 1.], 19.),
        () if is_from_word || name.contains("f16") || name.contains(".sat") => {
            mix([0., 1., 0., 0.], 6.)
        }
        () => mix([0., 0., 0., 1.], 19.),
    }
}
