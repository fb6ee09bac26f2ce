//! cuRAND's host API. A seed gives the GPU's own numbers, in the GPU's order.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock, Mutex};

use super::handles::{Id, Objects, PointerMode};
use super::matrix::Symmetry;
use super::number::{DataType, Prefix};
use super::operand::Usage;
use super::task::Task;
use super::{Call, Library, unsupported};
use crate::arrays::Element;
use crate::emulator::cudart::device;
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Code, Outcome};
use crate::emulator::cudart::streams::Handle;
use crate::locks::lock;

/// How many subsequences each generator deals its numbers from.
const XORWOW_THREADS: u64 = 4096;
const PHILOX_THREADS: u64 = 65536;
/// XORWOW's subsequences are 2 to this power apart.
const XORWOW_SPACING: usize = 67;
const WEYL_STEP: u32 = 362_437;

pub fn find(name: &str) -> Option<usize> {
    functions! { name, Random "curand":
        [_] "CreateGenerator" => create_on_device,
        [_] "CreateGeneratorHost" => create_on_host,
        [_] "DestroyGenerator" => destroy,
        [_] "GetVersion" => device::version,
        [_] "SetStream" => set_stream,
        [_] "SetPseudoRandomGeneratorSeed" => set_seed,
        [_] "SetGeneratorOffset" => set_offset,
        [_] "SetGeneratorOrdering" => set_ordering,
        [_] "GenerateSeeds" => prepare,
        [_] "Generate" => integers,
        [_] "GenerateLongLong" => long_integers,
        [_] "GenerateUniform" => uniform,
        [_] "GenerateUniformDouble" => uniform_doubles,
        [_] "GenerateNormal" => normal,
        [_] "GenerateNormalDouble" => normal_doubles,
        [_] "GenerateLogNormal" => log_normal,
        [_] "GenerateLogNormalDouble" => log_normal_doubles,
    }
}

type Bits = [u32; 5];

/// A linear map of XORWOW's bits: what each one alone becomes.
struct Jump(Vec<Bits>);

impl Jump {
    fn apply(&self, bits: Bits) -> Bits {
        let set = (self.0.iter().enumerate())
            .filter(|(index, _)| bits[index / 32] >> (index % 32) & 1 == 1);
        set.fold([0; 5], |sum, (_, it)| {
            std::array::from_fn(|word| sum[word] ^ it[word])
        })
    }
}

/// By 1, 2, 4 and so on steps.
static JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let alone = |bit: usize| std::array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32));
    let one = Jump((0..160).map(|bit| shifted(alone(bit))).collect());
    let twice = |jump: &Jump| Some(Jump(jump.0.iter().map(|&it| jump.apply(it)).collect()));
    std::iter::successors(Some(one), twice)
        .take(XORWOW_SPACING + 1)
        .collect()
});

fn shifted([a, b, c, d, e]: Bits) -> Bits {
    let mixed = a ^ a >> 2;
    [b, c, d, e, e ^ e << 4 ^ mixed ^ mixed << 1]
}

#[derive(Clone, Copy)]
struct Xorwow {
    bits: Bits,
    weyl: u32,
}

impl Xorwow {
    /// Each thread's state once `position` words have been dealt.
    fn threads(seed: u64, position: u64) -> Vec<Self> {
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let bits = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        let steps = position / XORWOW_THREADS;
        let powers = (0..64).filter(|it| steps >> it & 1 == 1);
        let bits = powers.fold(bits, |bits, it| JUMPS[it].apply(bits));
        let weyl = low
            .wrapping_add(high)
            .wrapping_add(6_615_241)
            .wrapping_add(WEYL_STEP.wrapping_mul(steps as u32));
        let all = std::iter::successors(Some(bits), |&it| Some(JUMPS[XORWOW_SPACING].apply(it)));
        let mut all: Vec<_> = all
            .take(XORWOW_THREADS as usize)
            .map(|bits| Self { bits, weyl })
            .collect();
        for thread in &mut all[..(position % XORWOW_THREADS) as usize] {
            thread.draw();
        }
        all
    }

    fn draw(&mut self) -> u32 {
        (self.bits, self.weyl) = (shifted(self.bits), self.weyl.wrapping_add(WEYL_STEP));
        self.bits[4].wrapping_add(self.weyl)
    }
}

/// Philox 4×32 with ten rounds.
fn philox(seed: u64, thread: u64, counter: u64) -> [u32; 4] {
    let halves = |it: u64| [it as u32, (it >> 32) as u32];
    let ([mut a, mut b], [mut c, mut d], mut key) = (halves(counter), halves(thread), halves(seed));
    for _ in 0..10 {
        let ([low_a, high_a], [low_c, high_c]) = (
            halves(u64::from(a) * 0xd251_1f53),
            halves(u64::from(c) * 0xcd9e_8d57),
        );
        [a, b, c, d] = [high_c ^ b ^ key[0], low_c, high_a ^ d ^ key[1], low_a];
        key = [
            key[0].wrapping_add(0x9e37_79b9),
            key[1].wrapping_add(0xbb67_ae85),
        ];
    }
    [a, b, c, d]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Xorwow,
    Philox,
}

#[derive(Clone)]
struct Generator {
    family: Family,
    /// Where its results go.
    place: PointerMode,
    stream: Handle,
    seed: u64,
    /// Where it was last put, and where it is. XORWOW counts a pair of normals as one.
    offset: u64,
    position: u64,
    threads: Arc<Mutex<Threads>>,
}

/// Made by the first task that needs them. They go on with each task, and so with each launch of a graph.
#[derive(Default)]
struct Threads {
    xorwow: Vec<Xorwow>,
    /// The counter of each one's next block.
    philox: Vec<u64>,
}

static GENERATORS: Objects<Generator> = Objects::new("generator");

fn create(out: Out<Id>, kind: u32, place: PointerMode) -> Outcome {
    let family = match kind {
        100 | 101 => Family::Xorwow,
        161 => Family::Philox,
        121 | 141 | 142 | 200..=204 => {
            unsupported("a generator other than the default, XORWOW and Philox")
        }
        _ => return Err(Code::NOT_SUPPORTED.because(format!("{kind} is no curandRngType_t"))),
    };
    let (stream, threads) = (Handle::DEFAULT, Arc::default());
    out.set(GENERATORS.add(Generator {
        family,
        place,
        stream,
        seed: 0,
        offset: 0,
        position: 0,
        threads,
    }))
}

fn create_on_device(out: Out<Id>, kind: u32) -> Outcome {
    create(out, kind, PointerMode::Device)
}

fn create_on_host(out: Out<Id>, kind: u32) -> Outcome {
    create(out, kind, PointerMode::Host)
}

fn destroy(id: Id) -> Outcome {
    GENERATORS.remove(id)
}

fn prepare(id: Id) -> Outcome {
    GENERATORS.get(id).map(drop)
}

fn set_stream(id: Id, stream: Handle) -> Outcome {
    GENERATORS.change(id, |it| it.stream = stream)
}

fn set_seed(id: Id, seed: u64) -> Outcome {
    GENERATORS.change(id, |it| {
        // cuRAND then goes on from an offset in which four of Philox's numbers count as one.
        if it.family == Family::Philox {
            it.position = it
                .offset
                .wrapping_add((it.position / 4).wrapping_sub(it.offset / 4));
        }
        (it.seed, it.offset, it.threads) = (seed, it.position, Arc::default());
    })
}

fn set_offset(id: Id, offset: u64) -> Outcome {
    GENERATORS.change(id, |it| {
        (it.offset, it.position, it.threads) = (offset, offset, Arc::default())
    })
}

fn set_ordering(id: Id, ordering: u32) -> Outcome {
    match ordering {
        // The best, which is the default, and the legacy one.
        100 | 101 | 103 => prepare(id),
        102 | 104 => unsupported("an ordering other than the default"),
        _ => Err(Code::INVALID_VALUE
            .because(format!("{ordering} is no ordering of pseudorandom numbers"))),
    }
}

/// Makes one value, or a pair, from as many words as they have.
type Recipe = dyn Fn(&[u32]) -> [f64; 2] + Send + Sync;

fn generate(
    id: Id,
    (output, count): (u64, usize),
    (element, together): (Element, usize),
    recipe: Box<Recipe>,
) -> Outcome {
    let Generator {
        family,
        place,
        stream,
        seed,
        offset,
        position,
        threads,
    } = GENERATORS.get(id)?;
    if family == Family::Xorwow && !count.is_multiple_of(together) {
        return Err(Code::INVALID_CONFIGURATION
            .because(format!("normal numbers come in pairs, and {count} is odd")));
    }
    let (mut task, ty) = (Task::in_stream(stream, place)?, DataType::real(element));
    let output = task.small("outputPtr", output, (ty, count), Usage::Write)?;
    let dealt = if family == Family::Xorwow {
        count / together
    } else {
        count
    };
    GENERATORS.change(id, |it| it.position = position.wrapping_add(dealt as u64))?;
    let words = element.bytes() / 4;
    let draws = words * together;
    task.submit(move || match family {
        Family::Xorwow => {
            let threads = &mut lock(&threads).xorwow;
            if threads.is_empty() {
                *threads = Xorwow::threads(seed, position);
            }
            for item in 0..dealt {
                let thread =
                    &mut threads[(position.wrapping_add(item as u64) % XORWOW_THREADS) as usize];
                let values = recipe(&std::array::from_fn::<_, 4, _>(|it| {
                    if it < draws { thread.draw() } else { 0 }
                }));
                (0..together).for_each(|it| output.set(item * together + it, 0, values[it].into()));
            }
        }
        // Each thread gives four values in its turn.
        Family::Philox => {
            let (counters, turn) = (&mut lock(&threads).philox, position / 4);
            if counters.is_empty() {
                // The turns that the offset skips take one block each, whatever the values' width.
                let skipped =
                    |it| offset / 4 / PHILOX_THREADS + u64::from(it < offset / 4 % PHILOX_THREADS);
                counters.extend((0..PHILOX_THREADS).map(skipped));
            }
            let thread = |turns: u64| (turn + turns) % PHILOX_THREADS;
            output.assign(|index, _| {
                let place = position % 4 + index as u64;
                let (thread, rounds) = (thread(place / 4), place / 4 / PHILOX_THREADS);
                let first = (place % 4) as usize / together * draws;
                let counter = counters[thread as usize] + rounds * words as u64;
                let block = philox(seed, thread, counter + first as u64 / 4);
                recipe(&block[first % 4..])[place as usize % together].into()
            });
            for turns in 0..(position % 4 + count as u64) / 4 {
                counters[thread(turns) as usize] += words as u64;
            }
        }
    })
}

/// Above 0 and at most 1.
fn unit_float(word: u32) -> f32 {
    (word as f32).mul_add(2f32.powi(-32), 2f32.powi(-33))
}

fn unit_double(words: &[u32]) -> f64 {
    ((u64::from(words[0]) ^ u64::from(words[1]) << 21) as f64)
        .mul_add(2f64.powi(-53), 2f64.powi(-54))
}

fn box_muller([size, turn]: [f64; 2], mean: f64, deviation: f64) -> [f64; 2] {
    let (sine, cosine) = (turn * TAU).sin_cos();
    [sine, cosine].map(|it| (-2.0 * size.ln()).sqrt() * it * deviation + mean)
}

fn floats(words: &[u32], mean: f32, deviation: f32) -> [f64; 2] {
    box_muller(
        [words[0], words[1]].map(|it| unit_float(it).into()),
        mean.into(),
        deviation.into(),
    )
}

fn doubles(words: &[u32], mean: f64, deviation: f64) -> [f64; 2] {
    box_muller(
        [unit_double(words), unit_double(&words[2..])],
        mean,
        deviation,
    )
}

fn integers(id: Id, output: u64, count: usize) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::U32, 1),
        Box::new(|it| [it[0].into(); 2]),
    )
}

fn long_integers(id: Id) -> Outcome {
    prepare(id)?;
    Err(Code::NOT_SUPPORTED
        .because("only the quasirandom generators of 64 bits give such integers"))
}

fn uniform(id: Id, output: u64, count: usize) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F32, 1),
        Box::new(|it| [unit_float(it[0]).into(); 2]),
    )
}

fn uniform_doubles(id: Id, output: u64, count: usize) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F64, 1),
        Box::new(|it| [unit_double(it); 2]),
    )
}

fn normal(id: Id, output: u64, count: usize, mean: f32, deviation: f32) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F32, 2),
        Box::new(move |it| floats(it, mean, deviation)),
    )
}

fn normal_doubles(id: Id, output: u64, count: usize, mean: f64, deviation: f64) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F64, 2),
        Box::new(move |it| doubles(it, mean, deviation)),
    )
}

fn log_normal(id: Id, output: u64, count: usize, mean: f32, deviation: f32) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F32, 2),
        Box::new(move |it| floats(it, mean, deviation).map(f64::exp)),
    )
}

fn log_normal_doubles(id: Id, output: u64, count: usize, mean: f64, deviation: f64) -> Outcome {
    generate(
        id,
        (output, count),
        (Element::F64, 2),
        Box::new(move |it| doubles(it, mean, deviation).map(f64::exp)),
    )
}
