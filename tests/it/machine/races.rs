//! The checker's verdict on random kernels is that of comparing every pair of accesses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use warpdeck::emulator::checks::{Checks, Footprint, Overlap, Use};
use warpdeck::emulator::exec::{Launch, Options};
use warpdeck::emulator::findings::Scene;
use warpdeck::emulator::{Finding, FindingKind, ptx};

use super::Machine;

const BYTES: u32 = 16384;

/// Thread `t` of block `b` uses element `(t ^ flip) / share * step + b * pitch + first`.
struct Access {
    is_shared: bool,
    is_store: bool,
    size: u32,
    formula: [u32; 5],
    /// Only threads with these bits of their number clear run it.
    guard: u32,
}

enum Step {
    Access(Access),
    Barrier,
    /// Each group of so many lanes meets.
    Meet(u32),
}

impl Access {
    fn offset(&self, block: u32, thread: u32) -> u32 {
        let [flip, share, step, pitch, first] = self.formula;
        ((thread ^ flip) / share * step + block * pitch + first) * self.size
    }
}

fn steps(rng: &mut Rng, threads: u32) -> Vec<Step> {
    let (size, step) = ([1, 4, 4, 8][rng.usize(..4)], rng.u32(1..4));
    let usual = [0, 1, step, threads * step, rng.u32(..600)];
    // Without barriers and shared memory, small blocks are heard in gangs.
    let is_bare = rng.u32(..3) == 0;
    let one = |_| match rng.u32(..8) {
        0 | 1 if !is_bare => Step::Barrier,
        2 => Step::Meet(4 << rng.u32(..4)),
        _ => {
            let (mut formula, is_shared) = (usual, rng.bool() && !is_bare);
            match rng.u32(..9) {
                0 | 1 => formula[0] = 1 << rng.u32(..6),
                2 => formula[1] = 1 << rng.u32(..6),
                3 => formula[2] = rng.u32(..4),
                4 => formula[4] += rng.u32(..3) * [1, threads][rng.usize(..2)],
                _ => {}
            }
            formula[3] *= u32::from(!is_shared);
            Step::Access(Access {
                is_shared,
                is_store: rng.bool(),
                size: if rng.u32(..12) == 0 { 2 } else { size },
                formula,
                guard: [0, 0, 0, 1, 6, 48][rng.usize(..6)],
            })
        }
    };
    (0..7).map(one).collect()
}

/// Each thread stores bytes that no other does.
fn kernel(steps: &[Step]) -> String {
    let each = (1..).zip(steps).map(|(line, step)| {
        let code = match step {
            Step::Barrier => "bar.sync 0;".into(),
            Step::Meet(lanes) => format!(
                "and.b32 %i, %t, {}; shl.b32 %i, {}, %i; bar.warp.sync %i;",
                32 - lanes,
                u32::MAX >> (32 - lanes)
            ),
            Step::Access(it) => {
                let ([flip, share, step, pitch, first], size) = (it.formula, it.size);
                let (space, base) = [("global", "%data"), ("shared", "%tile")][usize::from(it.is_shared)];
                let start = if it.is_shared { "mov.u64 %tile, tile;" } else { "" };
 let [stored, loaded] = if size == 8 { ["%v", "%w"] } else { ["%u", "%i"] };
                let access = match it.is_store {
                    true => format!("st.{space}.u{} [%a], {stored}", 8 * size),
                    false => format!("ld.{space}.u{} {loaded}, [%a]", 8 * size),
                };
                format!(
                    "{start} xor.b32 %i, %t, {flip}; div.u32 %i, %i, {share}; mad.lo.u32 %i, %i, {step}, {first};
                    mad.lo.u32 %i, %b, {pitch}, %i; mad.wide.u32 %a, %i, {size}, {base};
                    and.b32 %i, %t, {}; setp.eq.u32 %p, %i, 0; @%p {access};",
                    it.guard
                )
            }
        };
        format!(".loc 1 {line} 0\n{code}\n")
    });
    let has_tile = steps
        .iter()
        .any(|it| matches!(it, Step::Access(it) if it.is_shared));
    let tile = format!(".shared .align 8 .b8 tile[{BYTES}];").repeat(has_tile.into());
    format!(
        ".version 8.0
        .entry random(.param .u64 data) {{
        .reg .b32 %t, %b, %i, %u; .reg .b64 %data, %tile, %a, %v, %w; .reg .pred %p;
        {tile}
        ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
        mad.lo.u32 %u, %b, 64, %t; mul.lo.u32 %u, %u, 0x01010101; mov.b64 %v, {{%u, %u}};
        {} ret; }}
        .file 1 \"/random.cu\"",
        each.collect::<String>()
    )
}

/// By space and byte, each step, block and thread that uses it, and whether it stores.
type Uses = BTreeMap<(bool, u32), Vec<(usize, u32, u32, bool)>>;

fn uses(steps: &[Step], [blocks, threads]: [u32; 2]) -> Uses {
    let mut uses = Uses::new();
    for (number, step) in steps.iter().enumerate() {
        let Step::Access(it) = step else { continue };
        for (block, thread) in (0..blocks * threads).map(|it| (it / threads, it % threads)) {
            for byte in (0..it.size).filter(|_| thread & it.guard == 0) {
                let users = uses.entry((it.is_shared, it.offset(block, thread) + byte));
                users
                    .or_default()
                    .push((number, block, thread, it.is_store));
            }
        }
    }
    uses
}

/// The later line of each pair that races.
fn racing_lines(steps: &[Step], uses: &Uses) -> BTreeSet<u32> {
    let mut lines = BTreeSet::new();
    for (&(is_shared, _), users) in uses {
        for (a, b) in (0..users.len()).flat_map(|b| (0..b).map(move |a| (users[a], users[b]))) {
            let joins = |step: &Step| match step {
                Step::Meet(lanes) => a.2 / lanes == b.2 / lanes,
                step => matches!(step, Step::Barrier),
            };
            let is_safe = match a.1 == b.1 {
                true => a.2 == b.2 || steps[a.0..b.0].iter().any(joins),
                false => is_shared,
            };
            lines.extend(((a.3 || b.3) && !is_safe).then_some(b.0 as u32 + 1));
        }
    }
    lines
}

fn check(text: &str, shape: [u32; 2], optimise: bool) -> (Vec<Finding>, Footprint) {
    let options = Options {
        optimise,
        ..Options::default()
    };
    let machine = Machine::with(&[Arc::new(ptx::parse(text).unwrap())], options);
    let data = machine.allocate(BYTES.into());
    machine.launch("random", shape, &[data], |launch| {
        let launch = Launch {
            dynamic_shared: 0,
            ..launch
        };
        let checks = Checks::default();
        let open = checks.open(&launch, Overlap::Possible);
        let mut checkers = vec![open.checker()];
        assert!(launch.run_observed(&mut checkers).is_empty(), "{text}");
        let footprint = open.footprint(&mut checkers);
        let scene = Scene::new(launch.kernel, launch.params, None, |_| None);
        (open.findings(checkers, || &scene), footprint)
    })
}

fn screen(text: &str, shape: [u32; 2]) -> Option<Footprint> {
    let machine = Machine::with(&[Arc::new(ptx::parse(text).unwrap())], Options::default());
    let data = machine.allocate(BYTES.into());
    machine.launch("random", shape, &[data], |launch| {
        let launch = Launch {
            dynamic_shared: 0,
            ..launch
        };
        let scene = Scene::new(launch.kernel, launch.params, None, |_| None);
        let screened = Checks::default().screen(&launch, (2, Overlap::Possible), || &scene);
        screened.map(|it| it.footprint)
    })
}

#[test]
fn a_screening_passes_a_long_histogram_only_if_its_bins_are_cleared_and_waited_for() {
    // Only the first turn of the loop counts in the upper bins.
    let histogram = |cleared: u32, wait: &str| {
        format!(
            ".version 8.0
            .entry random(.param .u64 data) {{
            .reg .b32 %t, %turn, %bin, %count; .reg .b64 %tile, %own, %a; .reg .pred %p; .shared .align 4 .b8 tile[2048];
            mov.u32 %t, %tid.x; mov.u64 %tile, tile; mad.wide.u32 %own, %t, 4, %tile; mov.u32 %turn, 0;
            st.shared.u32 [%own], 0; st.shared.u32 [%own+{cleared}], 0; bar.sync 0;
            AGAIN: mad.lo.s32 %bin, %t, 0x9e3779b1, %turn; mul.lo.s32 %bin, %bin, %bin; shr.u32 %bin, %bin, 24;
            setp.eq.u32 %p, %turn, 0; @%p add.s32 %bin, %bin, 256; mad.wide.u32 %a, %bin, 4, %tile; red.shared.add.u32 [%a], 1;
            add.s32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 1200; @%p bra AGAIN;
            {wait} ld.shared.u32 %count, [%own+1024]; ret; }}"
        )
    };
    let passes = |cleared, wait| screen(&histogram(cleared, wait), [1, 256]).is_some();
    assert!(passes(1024, "bar.sync 0;"));
    assert!(!passes(1024, ""));
    assert!(!passes(0, "exit;"));
}

#[test]
fn a_screening_passes_just_the_random_kernels_that_are_clean() {
    let (mut passed, mut doubted) = (0, 0);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let shape = [rng.u32(1..6), [32, 64][rng.usize(..2)]];
        let mut steps = steps(&mut rng, shape[1]);
        // It takes only kernels that load nothing that they store.
        let mut has_store = false;
        steps.retain(|step| match step {
            Step::Access(it) if it.is_shared => it.is_store || seed % 4 == 0,
            Step::Access(it) => {
                it.is_store && (!std::mem::replace(&mut has_store, true) || seed % 3 == 0)
            }
            _ => true,
        });
        let text = kernel(&steps);
        let (findings, exact) = check(&text, shape, true);
        let screened = screen(&text, shape);
        let stores_twice = (uses(&steps, shape).iter()).any(|(at, users)| !at.0 && users.len() > 1);
        assert_eq!(
            screened.is_some(),
            findings.is_empty() && !stores_twice,
            "seed {seed}:\n{text}"
        );
        match screened {
            Some(screened) => {
                assert!(screened == exact, "seed {seed}:\n{text}");
                passed += 1;
            }
            None => doubted += 1,
        }
    }
    assert!(passed > 60 && doubted > 60, "{passed} {doubted}");
}

#[test]
fn random_kernels_get_exact_verdicts_and_footprints_with_the_passes_on_and_off() {
    let mut racy = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let shape = [rng.u32(1..5), [32, 64][rng.usize(..2)]];
        let steps = steps(&mut rng, shape[1]);
        let (text, uses) = (kernel(&steps), uses(&steps, shape));
        let (findings, footprint) = check(&text, shape, true);
        let places = |all: &[Finding]| Vec::from_iter(all.iter().map(|it| (it.kind, it.line)));
        let (plain, plain_footprint) = check(&text, shape, false);
        let lines = racing_lines(&steps, &uses);
        // What else a race between blocks leads to depends on their order, which gangs change.
        let is_ganged = shape[0] > 1 && !text.contains("bar.sync") && !text.contains(".shared");
        if lines.is_empty() || !is_ganged {
            assert_eq!(places(&findings), places(&plain), "seed {seed}:\n{text}");
        }
        assert!(footprint == plain_footprint, "seed {seed}:\n{text}");

        for findings in [&findings, &plain] {
            let races = findings.iter().filter(|it| it.kind == FindingKind::Race);
            let found = BTreeSet::from_iter(races.filter_map(|it| it.line));
            let is_right = found.is_subset(&lines) && found.is_empty() == lines.is_empty();
            assert!(is_right, "seed {seed}: {found:?} {lines:?}\n{text}");
        }
        racy += usize::from(!lines.is_empty());

        for how in [Use::Read, Use::Write] {
            let global = uses
                .iter()
                .filter(|(at, users)| !at.0 && users.iter().any(|it| it.3 == how.writes()));
            let noted = footprint.allocations().flat_map(|it| {
                (it.bytes(how).ranges().flatten()).map(|address| address - it.allocation.address)
            });
            assert!(
                noted.eq(global.map(|(at, _)| u64::from(at.1))),
                "seed {seed}:\n{text}"
            );
        }
        for touched in footprint.allocations() {
            let (allocation, start) = (&touched.allocation, rng.u32(..5000));
            let address = |offset: u32| allocation.address + u64::from(offset);
            let (range, how) = (
                address(start)..address(start + 700),
                [Use::Read, Use::Write][rng.usize(..2)],
            );
            let mut inside = uses.range((false, start)..(false, start + 700));
            let first = inside.find(|(_, users)| how.writes() || users.iter().any(|it| it.3));
            let copy = Footprint::default().with(allocation, how, [range.clone()]);
            let conflict = footprint.first_conflict(&copy);
            assert_eq!(
                conflict.map(|it| it.address),
                first.map(|(at, _)| address(at.1)),
                "seed {seed}"
            );
            assert_eq!(
                conflict,
                footprint.first_conflict_in(allocation.id, range, how),
                "seed {seed}"
            );
        }
    }
    assert!((60..240).contains(&racy), "{racy}");
}
