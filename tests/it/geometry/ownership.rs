//! Ownership is worked out without running threads, so these tests run every thread and compare.

use std::collections::{BTreeMap, HashSet};

use warpdeck::geometry::expr::{Answers, Context, Fault, Moment};
use warpdeck::geometry::launch::Launch;
use warpdeck::geometry::ownership::{Activity, Cover, Effort, Ownership, Uncertainty};
use warpdeck::geometry::playground::{Indexing, Playground};
use warpdeck::geometry::source::Outline;
use warpdeck::geometry::{Shape, ThreadId};

use super::{random_expression, run_on_host, shape};

const LENGTH: i128 = 150;

fn launch(body: &str, Shape { grid, block }: Shape, length: i128) -> Launch {
    let program = format!(
        "__global__ void k(int *a, int n) {{ {body} }}
        int main() {{ int *a; cudaMalloc(&a, {length}L * 4); k<<<dim3{grid}, dim3{block}>>>(a, {length}); }}"
    );
    Outline::read(&program).launches()[0].clone()
}

fn own(launch: &Launch, effort: Effort) -> Ownership {
    let answers = &Answers::new();
    let shape = launch.shape(answers).unwrap();
    Ownership::of(&launch.body.accesses[0], Context { shape, answers }, effort)
}

/// Missed, owned twice, out of range, and idle threads.
fn totals(ownership: &Ownership) -> [u128; 4] {
    let coverage = ownership.coverage().unwrap();
    let [missed, twice] = [Cover::Missed, Cover::Several].map(|cover| coverage.count(cover));
    [
        missed,
        twice,
        ownership.out_of_range(),
        ownership.idle_threads().unwrap(),
    ]
}

fn threads(shape: Shape) -> impl Iterator<Item = ThreadId> {
    (0..shape.threads() as u64).map(move |number| ThreadId {
        block: shape.grid.at(number / shape.block.count()),
        thread: shape.block.at(number % shape.block.count()),
    })
}

/// `truth` holds each visit that running every thread made.
fn check(body: &str, shape: Shape, truth: &[(ThreadId, i128)]) {
    let ownership = own(&launch(body, shape, LENGTH), Effort::Thorough);
    assert_eq!(
        (ownership.doubt(), ownership.is_assumed()),
        (None, false),
        "{body}"
    );
    let mut owners: BTreeMap<_, Vec<_>> = (0..LENGTH).map(|element| (element, vec![])).collect();
    for &(thread, element) in truth {
        owners.entry(element).or_default().push(thread);
    }
    for (&element, expected) in &owners {
        let visits = ownership
            .window(element..element + 1)
            .visits(element, usize::MAX);
        let found: Vec<_> = visits.found.iter().map(|it| it.moment.thread).collect();
        let is_same = found.len() == expected.len() && expected.iter().all(|it| found.contains(it));
        assert!(
            is_same && !visits.doubtful,
            "{body}: a[{element}] is {expected:?}, not {found:?}"
        );
    }
    let outside: Vec<_> = truth
        .iter()
        .filter(|(_, it)| !(0..LENGTH).contains(it))
        .collect();
    let busy: HashSet<_> = truth.iter().map(|(thread, _)| *thread).collect();
    let counts = || owners.range(0..LENGTH).map(|(_, threads)| threads.len());
    let expected = [
        counts().filter(|&count| count == 0).count(),
        counts().filter(|&count| count > 1).count(),
        outside.len(),
        shape.threads() as usize - busy.len(),
    ];
    assert_eq!(
        totals(&ownership),
        expected.map(|count| count as u128),
        "{body}"
    );
    for id in threads(shape) {
        let expected = match busy.contains(&id) {
            _ if outside.iter().any(|(thread, _)| *thread == id) => Activity::OutOfRange,
            true => Activity::Busy,
            false => Activity::Idle,
        };
        assert_eq!(
            ownership.threads(id.block)[shape.block.linear(id.thread) as usize],
            expected
        );
        let visits = truth.iter().filter(|(thread, _)| *thread == id).count();
        assert_eq!(ownership.of_thread(id).count(), visits as u128, "{body}");
    }
}

const KERNELS: [&str; 24] = [
    "a[I] = 0;",
    "int i = I; if (i < n) a[i] = 0;",
    "int i = I; if (i >= n || i % 3 == 0) return; a[n - 1 - i] = 0;",
    "a[threadIdx.x] = 0;",
    "a[blockIdx.x + threadIdx.x] = 0;",
    "int i = I; i -= 2; if (i < n) a[i] = 0;",
    "unsigned i = I - 2; if (i < n) a[i] = 0;",
    "int i = I; if (i & 1) a[i / 2] = 0; else a[i / 2 + 75] = 0;",
    "int i = I; if (i > 5) { if (i > 20) return; i *= 2; } else i += 100; a[i] = 0;",
    "int i = I * 2; a[i] = 0; if (i + 1 < n) a[i + 1] = 0;",
    "if (threadIdx.x == 0 && threadIdx.y == 0) *(a + blockIdx.x) = 0;",
    "int x = I, y = blockIdx.y * blockDim.y + threadIdx.y; if (x < 15 && y < 10) a[y * 15 + x] = 0;",
    "int x = I, y = blockIdx.y * blockDim.y + threadIdx.y; auto row = a + y * 15; row[x] = 0;",
    "for (int i = I; i < n; i += blockDim.x * gridDim.x) a[i] = 0;",
    "for (size_t i = I; i <= n; i += blockDim.x) a[i] = 0;",
    "int i = I; while (n > i) { a[i] = 0; i = i + blockDim.x * gridDim.x; }",
    "for (int i = n - 1 - I; i >= 0; i -= 64) a[i] = 0;",
    "int i = I * 3; for (int k = 0; k < 3; k++) { if (i + k >= n) continue; a[i + k] = 0; }",
    "for (int y = blockIdx.x; y < 10; y += gridDim.x) for (int x = threadIdx.x; x < 15; x += 4) a[y * 15 + x] = 0;",
    "for (int j = 0; j < threadIdx.x; ++j) a[blockIdx.x * 30 + j] = 0;",
    "a += blockIdx.x * 40; for (int k = 0; k < 5; k++, a += 8) a[threadIdx.x] = 0;",
    "int i = I; a[i < 9 ? i * i : min(i, 30)] = 0;",
    "int i = I; a[(i % 8) * 8 + (i >> 3)] = 0;",
    "unsigned char i = I * 9; a[i++] = 0; a[++i] = 0;",
];

#[test]
fn kernels_own_what_they_write_when_compiled_and_run() {
    let bodies = KERNELS.map(|body| body.replace(" I", " @").replace("[I", "[@"));
    let bodies = bodies.map(|body| body.replace('@', "(blockIdx.x * blockDim.x + threadIdx.x)"));
    let kernels: String = bodies
        .iter()
        .map(|it| format!("[](Array a, int n) {{ {it} }},"))
        .collect();
    let program = format!(
        "#define KERNELS {kernels}\n{}",
        include_str!("../../data/every_thread.cpp")
    );
    for shape in [shape("5", "33"), shape("2", "7"), shape("3,2", "6,4,2")] {
        let sizes = [shape.grid, shape.block].map(|it| format!("{} {} {}", it.x, it.y, it.z));
        let output = run_on_host(&program, &[], &format!("{} {LENGTH}", sizes.join(" ")));
        let ids: Vec<_> = threads(shape).collect();
        assert_eq!(output.lines().count(), bodies.len());
        for (body, line) in bodies.iter().zip(output.lines()) {
            let visits = line
                .split_whitespace()
                .flat_map(|visit| visit.split_once(':'));
            let visit =
                |(id, at): (&str, &str)| (ids[id.parse::<usize>().unwrap()], at.parse().unwrap());
            check(body, shape, &visits.map(visit).collect::<Vec<_>>());
        }
    }
}

#[test]
fn boxes_of_threads_agree_with_single_threads_on_random_indices() {
    let (mut rng, shape, mut checked) = (fastrand::Rng::with_seed(3), shape("3,2", "7,2,2"), 0);
    let answers = &Answers::new();
    for _ in 0..400 {
        let body = format!("a[{}] = 0;", random_expression(&mut rng, 4));
        let launch = launch(&body, shape, LENGTH);
        let visit = |thread| {
            let moment = Moment {
                thread,
                ..Moment::default()
            };
            let index = &launch.body.accesses[0].sites[0].index;
            let value = Context { shape, answers }.evaluate(index, moment).value;
            value.map(|value| (thread, value.integer()))
        };
        match threads(shape).map(visit).collect::<Result<Vec<_>, _>>() {
            Ok(truth) => {
                check(&body, shape, &truth);
                checked += 1;
            }
            Err(_) => assert!(own(&launch, Effort::Thorough).doubt().is_some(), "{body}"),
        }
    }
    assert!(checked > 300);
}

#[test]
fn the_largest_grid_is_counted_exactly_with_the_least_effort() {
    let shape = shape("2147483647", "256");
    let all = shape.threads();
    let quick = |body: &str, length| totals(&own(&launch(body, shape, length), Effort::Quick));
    let wide = "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;";
    assert_eq!(
        quick(&format!("{wide} a[i] = 0;"), all as i128 + 5),
        [5, 0, 0, 0]
    );
    assert_eq!(
        quick(&format!("{wide} if (i < n) a[i] = 0;"), 1000),
        [0, 0, 0, all - 1000]
    );
    // An `int` goes round 128 times, and is negative for half of each, less the one block short.
    let narrow = "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] = 0;";
    let negative = (128 << 31) - 256;
    assert_eq!(
        quick(narrow, 1000),
        [0, 1000, negative, all - negative - 128_000]
    );
}

#[test]
fn a_thread_that_adds_to_its_element_in_a_loop_owns_it_once() {
    let body = "int i = threadIdx.x; a[i] = 0; for (int k = 0; k < n; k++) a[i] += k;";
    assert_eq!(
        totals(&own(&launch(body, shape("1", "64"), 64), Effort::Quick)),
        [0; 4]
    );
}

#[test]
fn what_cannot_be_known_is_not_claimed() {
    let ownership = |body| own(&launch(body, shape("100000", "256"), LENGTH), Effort::Quick);
    let doubts = [
        ("a[a[threadIdx.x]] = 0;", Uncertainty::Fault(Fault::Opaque)),
        (
            "for (int s = 1; s < n; s *= 2) a[s] = 0;",
            Uncertainty::Fault(Fault::Opaque),
        ),
        ("elsewhere(a);", Uncertainty::Fault(Fault::Opaque)),
        (
            "((char *)a)[threadIdx.x] = 0;",
            Uncertainty::Fault(Fault::Opaque),
        ),
        (
            "a[n / threadIdx.x] = 0;",
            Uncertainty::Fault(Fault::DivisionByZero),
        ),
        (
            "for (unsigned i = n; i >= 0; i--) a[i] = 0;",
            Uncertainty::Fault(Fault::EndlessLoop),
        ),
        ("a[blockIdx.x * blockIdx.x] = 0;", Uncertainty::TooIrregular),
    ];
    for (body, doubt) in doubts {
        let ownership = ownership(body);
        assert_eq!(ownership.doubt(), Some(&doubt), "{body}");
        assert!(ownership.coverage().is_none() && ownership.idle_threads().is_none());
        assert!(ownership.window(0..LENGTH).visits(LENGTH - 3, 2).doubtful);
    }
    assert!(ownership("if (a[0] > 0) a[threadIdx.x] = 0;").is_assumed());
    assert!(ownership("for (int i = 0; i < n; i++) { if (i == 3) break; a[i] = 0; }").is_assumed());
}

#[test]
fn every_preset_gives_each_element_one_owner() {
    let presets = Playground::presets();
    assert_eq!(presets.len(), 12);
    for preset in presets {
        let ownership = own(&preset.playground.launch().unwrap(), Effort::Quick);
        assert_eq!(totals(&ownership)[..3], [0; 3], "{}", preset.name);
    }
}

#[test]
fn the_playground_takes_a_line_copied_from_a_kernel() {
    let typed = Indexing::typed("int i = threadIdx.x == 1;");
    assert_eq!(typed, Ok(Indexing::Typed("threadIdx.x == 1".into())));
    assert!(Indexing::typed("n == 1").is_ok() && Indexing::typed("threadIdx.x * 0.5").is_err());
}
