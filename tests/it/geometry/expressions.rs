use warpdeck::geometry::expr::{Answers, Context, Evaluation, Expr, Moment};
use warpdeck::geometry::{Dim3, ThreadId, source};

use super::{random_expression, run_on_host, shape};

/// For thread (231,1,0) of block (3,2,0).
fn evaluate(expr: &Expr) -> (String, Evaluation) {
    let context = Context {
        shape: shape("4,5", "256,2"),
        answers: &Answers::new(),
    };
    let (block, thread) = (Dim3::new(3, 2, 0), Dim3::new(231, 1, 0));
    let moment = Moment {
        thread: ThreadId { block, thread },
        ..Moment::default()
    };
    (expr.filled(context, moment), context.evaluate(expr, moment))
}

fn check(text: &str, expected: &str) {
    let shown = match source::expression(text).map(|expr| evaluate(&expr)) {
        Ok((filled, Evaluation { value, wrapped })) => match value {
            Ok(value) => format!(
                "{filled} = {value}{}",
                if wrapped { " wrapped" } else { "" }
            ),
            Err(fault) => format!("{filled}: {fault}"),
        },
        Err(error) => error.to_string(),
    };
    assert_eq!(shown, expected);
}

#[test]
fn numbers_are_filled_in() {
    check("blockIdx.x*blockDim.x+threadIdx.x", "3 × 256 + 231 = 999");
    check(
        "((blockIdx.x + 1)) * (2 - (1 - warpSize))",
        "(3 + 1) × (2 - (1 - 32)) = 132",
    );
    check(
        "min(threadIdx.x, 7) + (int)ceil(1000 / 256.0)",
        "min(231, 7) + (int)ceil(1000 / 256.0) = 11",
    );
}

#[test]
fn built_ins_are_unsigned_and_arithmetic_wraps() {
    check("threadIdx.z - 1", "0 - 1 = 4294967295 wrapped");
    check("(int)threadIdx.z - 1", "(int)0 - 1 = -1");
    check("-1 < threadIdx.x", "-1 < 231 = false wrapped");
    check("-7 / 2 + -7 % 2", "-7 / 2 + -7 % 2 = -4");
    check("(size_t)blockIdx.x << 32", "(size_t)3 << 32 = 12884901888");
    check(
        "(-2147483647 - 1) / -1",
        "(-2147483647 - 1) / -1 = -2147483648 wrapped",
    );
}

#[test]
fn what_has_no_value_says_why() {
    check("5 / threadIdx.z", "5 / 0: division by zero");
    check("threadIdx.z && 5 % threadIdx.z", "0 && 5 % 0 = false");
    check(
        "1 << 32",
        "1 << 32: a shift by a negative count, or by the type's width or more",
    );
    check("pitch * blockIdx.y", "pitch × 2: pitch has no value yet");
}

#[test]
fn a_mistyped_expression_says_what_is_wrong() {
    check("", "expected a number or a name at the end");
    check("(1 + 2", "expected `)` at the end");
    check("3 × 4", "expected an operator, not `×`");
    check("1; f()", "expected an operator, not `;`");
    check(
        "99999999999999999999",
        "`99999999999999999999` is not a number that C can hold",
    );
    check("threadIdx + 1", "`threadIdx` needs .x, .y or .z");
    check(
        "blockIdx.w",
        "`blockIdx.w` is not integer arithmetic on numbers, names and the built-in indices",
    );
    for text in ["(".repeat(400), "1+".repeat(100_000), "-".repeat(401)] {
        check(
            &text,
            "the expression is too long: the limit is 500 tokens, 48 deep",
        );
    }
}

#[test]
fn random_expressions_have_the_values_that_a_compiler_gives() {
    let mut rng = fastrand::Rng::with_seed(2);
    let texts = (0..1500).map(|_| random_expression(&mut rng, 4));
    let evaluated = texts.filter_map(|text| {
        let expr = source::expression(&text).unwrap();
        let value = evaluate(&expr).1.value.ok()?;
        let reread = source::expression(&expr.to_string()).unwrap();
        assert_eq!(
            evaluate(&reread).1.value,
            Ok(value),
            "{text} was written as {expr}"
        );
        Some((text, value.integer()))
    });
    let cases: Vec<_> = evaluated.collect();
    let calls: String = cases
        .iter()
        .map(|(text, _)| format!("show({text});\n"))
        .collect();
    let program = format!(
        "#include <cstdio>
        struct {{ unsigned x, y, z; }} threadIdx{{231, 1}}, blockIdx{{3, 2}}, blockDim{{256, 2}}, gridDim{{4, 5}};
        template <class T> void show(T it) {{ printf(it < 0 ? \"%ld\\n\" : \"%lu\\n\", (long)it); }}
        int main() {{ {calls} }}"
    );
    let output = run_on_host(&program, &[], "");
    assert!(output.lines().count() == cases.len() && cases.len() > 1200);
    for ((text, ours), theirs) in cases.iter().zip(output.lines()) {
        assert_eq!(ours.to_string(), theirs, "{text}");
    }
}
