use std::fmt::Write;

use warpdeck::geometry::{Limiter, Limits, Occupancy, Resources};
use warpdeck::gpu::Version;

use super::run_on_host;
use crate::support::toolkit::toolkit;

#[test]
fn agrees_with_an_h200() {
    let mut rows = include_str!("../../data/occupancy/h200.tsv").lines();
    let numbers = |row: &str| -> Vec<i64> { row.split('\t').flat_map(str::parse).collect() };
    let block_sizes = numbers(rows.next().unwrap());
    let (limits, mut checked) = (Limits::default(), 0);
    for row in rows.map(numbers) {
        let kernel = Resources {
            registers: row[0] as u32,
            static_shared: row[1] as u32,
            barriers: row[2] as u32,
            dynamic_shared_opt_in: row[3].try_into().ok(),
        };
        assert_eq!(limits.max_block_threads(kernel.registers), row[4] as u32);
        for (&threads, &blocks) in block_sizes.iter().zip(&row[6..]) {
            let ours = Occupancy::of(&limits, &kernel, threads as u32, row[5] as u64);
            assert_eq!(
                i64::from(ours.blocks),
                blocks,
                "{threads} threads of {row:?}"
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 3213);
}

fn random_case(rng: &mut fastrand::Rng, limits: &Limits) -> (Resources, u32, u32) {
    let mut scaled = |most: u32| rng.u32(..=most) >> rng.u32(..6);
    let static_shared = scaled(limits.shared_per_block);
    // An opt-in that lowers the limit is the one case where the header and a real GPU differ.
    let raised = scaled(limits.shared_per_block_opt_in - limits.shared_per_block);
    let opt_in = limits.shared_per_block - static_shared + raised;
    let kernel = Resources {
        registers: scaled(255),
        static_shared,
        barriers: scaled(16),
        dynamic_shared_opt_in: (scaled(8) > 1).then_some(opt_in),
    };
    (
        kernel,
        1 + scaled(1100),
        scaled(limits.shared_per_sm) >> scaled(31),
    )
}

#[test]
fn agrees_with_the_toolkits_calculator_on_every_architecture() {
    let (mut rng, mut input, mut cases) = (fastrand::Rng::with_seed(1), String::new(), Vec::new());
    let is_older = toolkit().version() < Some(Version::new(13, 5));
    for limits in Limits::all().flat_map(|limits| std::iter::repeat_n(limits, 2000)) {
        let (mut kernel, threads, dynamic) = random_case(&mut rng, &limits);
        // CUDA 13.0's calculator gives sm_103 twice the barriers that 13.5's does.
        if limits.capability.sm() == 103 && is_older {
            kernel.barriers = 0;
        }
        let figures = [
            limits.capability.major,
            limits.capability.minor,
            limits.threads_per_block,
            limits.threads_per_sm,
            limits.registers_per_block,
            limits.registers_per_sm,
            limits.shared_per_block,
            limits.shared_per_sm,
            limits.shared_per_block_opt_in,
            limits.shared_reserved_per_block,
            kernel.registers,
            kernel.static_shared,
            kernel.barriers,
            (kernel.dynamic_shared_opt_in)
                .unwrap_or(limits.shared_per_block - kernel.static_shared),
            threads,
            dynamic,
        ];
        figures
            .iter()
            .for_each(|figure| write!(input, "{figure} ").unwrap());
        cases.push((limits, kernel, threads, dynamic));
    }
    let include = format!("-I{}", toolkit().include_folder().display());
    let calculator = include_str!("../../data/occupancy/calculator.cpp");
    let output = run_on_host(calculator, &[&include], &input);
    assert_eq!(output.lines().count(), cases.len());
    for (case @ (limits, kernel, threads, dynamic), line) in cases.iter().zip(output.lines()) {
        let Some((blocks, factors)) = line.split_once(' ') else {
            assert!(
                limits.capability.major >= 10,
                "only an older toolkit may not know {case:?}"
            );
            continue;
        };
        let ours = Occupancy::of(limits, kernel, *threads, (*dynamic).into());
        assert_eq!(ours.blocks.to_string(), blocks, "{case:?}");
        let factor = match ours.limiter {
            Limiter::Warps => 1,
            Limiter::Registers => 2,
            Limiter::SharedMemory => 4,
            Limiter::Blocks => 8,
            Limiter::Barriers => 16,
        };
        assert_ne!(
            factors.parse::<u32>().unwrap() & factor,
            0,
            "{ours:?} for {case:?}"
        );
    }
}
