//! How a kernel's grid and arrays depend on its sizes.
//!
//! Its guards and indices are evaluated for two sets of sizes. A formula is a product of sizes
//! that fits both.

use crate::geometry::expr::{Answer, Answers, Context, Expr, Fault, Moment};
use crate::geometry::launch::{Access, Body, Launch, Mode, Site};
use crate::geometry::ownership::{Effort, Ownership};
use crate::geometry::{Axis, Dim3, Shape, ThreadId};

/// No guard is looked for past this many blocks.
const MOST_BLOCKS: u32 = 1 << 24;
const MOST_FACTORS: usize = 4;

/// A whole-number parameter, with its value in each of the two trials.
#[derive(Clone)]
pub struct Size {
    pub name: String,
    pub trials: [i128; 2],
}

/// Sizes multiplied together.
#[derive(Clone)]
struct Product {
    names: Vec<String>,
    trials: [i128; 2],
}

/// The number of blocks along an axis.
#[derive(Clone)]
pub struct Blocks {
    pub formula: String,
    pub trials: [i128; 2],
}

pub struct Reach<'a> {
    /// None if the kernel could not be read, and then the body is empty.
    pub launch: Option<&'a Launch>,
    pub body: &'a Body,
    pub block: Dim3,
    pub sizes: Vec<Size>,
    /// The other whole numbers.
    pub fixed: Vec<(String, i128)>,
}

fn products(sizes: &[Size]) -> Vec<Product> {
    let one = Product {
        names: Vec::new(),
        trials: [1; 2],
    };
    let mut all = vec![one];
    for size in sizes.iter().take(12) {
        for index in 0..all.len() {
            let mut next = all[index].clone();
            // A cube's side is the most that one size is repeated.
            for _ in 0..3.min(MOST_FACTORS - next.names.len()) {
                next.names.push(size.name.clone());
                next.trials = [0, 1].map(|trial| next.trials[trial] * size.trials[trial]);
                all.push(next.clone());
            }
        }
    }
    all.sort_by_key(|it| it.names.len());
    all
}

impl Reach<'_> {
    fn answers(&self, trial: usize) -> Answers {
        let sizes = self
            .sizes
            .iter()
            .map(|it| (it.name.clone(), it.trials[trial]));
        let all = sizes.chain(self.fixed.iter().cloned());
        all.map(|(name, value)| (name, Answer::Number(value)))
            .collect()
    }

    /// For a thread that is `blocks` and `threads` along one axis of a grid with no end.
    fn value(
        &self,
        expr: &Expr,
        answers: &Answers,
        axis: Axis,
        [blocks, threads]: [u32; 2],
    ) -> Result<i128, Fault> {
        let (mut grid, mut thread) = (Dim3::ONE, ThreadId::default());
        // Along the other axes it stands clear of a stencil's border.
        thread.thread = self.block.clamp(Dim3::new(3, 3, 3));
        (grid[axis], thread.block[axis], thread.thread[axis]) = (blocks + 1, blocks, threads);
        let shape = Shape {
            grid,
            block: self.block,
        };
        let evaluation = Context { shape, answers }.evaluate(expr, Moment::of(thread));
        match evaluation.wrapped {
            true => Ok(0),
            false => evaluation.value.map(|it| it.integer()),
        }
    }

    /// How far its first index that follows the axis moves from block to block, and whether it
    /// moves by one from thread to thread too.
    pub fn step(&self, axis: Axis) -> Option<(i128, bool)> {
        let answers = self.answers(0);
        let variables = self.body.variables.iter().map(|it| &it.definition);
        let indices = self.sites().map(|it| &it.1.index);
        let mut steps = variables.chain(indices).filter_map(|expr| {
            let at = |place| self.value(expr, &answers, axis, place).ok();
            let (origin, next) = (at([0, 0])?, at([1, 0])?);
            (next > origin).then_some((next - origin, at([0, 1])? - origin == 1))
        });
        let first = steps.next()?;
        Some(
            steps
                .find(|it| {
                    !first.1 && *it == (first.0.max(2), true)
                        || first == (1, false) && it.1 && it.0 <= 1024 && self.is_constant(it.0)
                })
                .unwrap_or(first),
        )
    }

    fn is_constant(&self, value: i128) -> bool {
        self.sizes.iter().all(|it| value % it.trials[0] != 0)
    }

    fn sites(&self) -> impl Iterator<Item = (&Access, &Site)> {
        let accesses = self.body.accesses.iter();
        accesses.flat_map(|access| access.sites.iter().map(move |site| (access, site)))
    }

    /// The blocks along an axis that get past the guards. A write's guard counts before a read's.
    fn guarded(&self, axis: Axis, trial: usize) -> Option<i128> {
        let answers = self.answers(trial);
        let bound = |site: &Site| {
            let holds = |it: &&Expr, block| self.value(it, &answers, axis, [block, 0]) != Ok(0);
            // Another axis's guard may refuse its first thread, as at a stencil's border.
            let own = site
                .conditions
                .iter()
                .filter(|it| (0..3).any(|block| holds(it, block)));
            let own = Vec::from_iter(own);
            let passes = |block| own.iter().all(|it| holds(it, block));
            let mut low = (0..3).rev().find(|block| passes(*block))?;
            let mut high = std::iter::successors(Some(4), |it| Some(it * 2))
                .take_while(|it| *it <= MOST_BLOCKS)
                .find(|it| !passes(*it))?;
            while high - low > 1 {
                let middle = low.midpoint(high);
                *if passes(middle) { &mut low } else { &mut high } = middle;
            }
            Some(i128::from(high))
        };
        let most = |is_read| {
            let sites = self
                .sites()
                .filter(|it| (it.0.mode == Mode::Read) == is_read);
            sites
                .filter_map(|it| bound(it.1))
                .filter(|blocks| *blocks > 1)
                .max()
        };
        most(false).or_else(|| most(true))
    }

    fn blocks(&self, axis: Axis, product: &Product, each: i128) -> Blocks {
        let total = product.names.join(" * ");
        let formula = match each {
            1 => total,
            _ if each == i128::from(self.block[axis]) => {
                format!("ceil_div({total}, block.{axis})")
            }
            _ => format!("ceil_div({total}, {each})"),
        };
        Blocks {
            formula,
            trials: product.trials.map(|it| (it + each - 1) / each),
        }
    }

    /// What a guard asks for.
    pub fn grid_by_guard(&self, axis: Axis) -> Option<Blocks> {
        let wanted = [self.guarded(axis, 0)?, self.guarded(axis, 1)?];
        let side = i128::from(self.block[axis]);
        let step = self.step(axis).map(|it| it.0);
        let per_block = [side, 1, 2 * side, 4 * side, 8 * side, (side / 32).max(1)];
        let all = products(&self.sizes);
        let candidates = all.iter().skip(1).flat_map(|product| {
            (per_block.into_iter().chain(step)).map(move |each| self.blocks(axis, product, each))
        });
        // A guard such as `i < n - 1` may want one block less.
        let miss = |it: &Blocks| {
            (0..2)
                .map(|trial| (it.trials[trial] - wanted[trial]).abs())
                .max()
        };
        candidates.filter(|it| miss(it) <= Some(1)).min_by_key(miss)
    }

    /// Enough blocks for `size`, where no guard says.
    pub fn grid_for(&self, axis: Axis, size: &Size) -> Blocks {
        let product = Product {
            names: vec![size.name.clone()],
            trials: size.trials,
        };
        let step = self
            .step(axis)
            .map(|it| it.0)
            .filter(|it| self.is_constant(*it));
        self.blocks(axis, &product, step.unwrap_or(1))
    }

    /// Whether an index or a guard depends on this parameter.
    pub fn uses(&self, name: &str) -> bool {
        let mut accesses = self.body.accesses.iter();
        let unknowns = |access| {
            self.launch
                .iter()
                .flat_map(move |it| it.unknowns(Some(access)))
        };
        accesses.any(|it| unknowns(it).any(|it| it.name == name))
    }

    /// The fewest elements that cover what the grid reaches of an array. None if that is not known.
    pub fn length(&self, array: &str, grid: &[Blocks]) -> Option<String> {
        let reached = |trial| {
            let (answers, mut extent) = (&self.answers(trial), Dim3::ONE);
            for (axis, blocks) in Axis::ALL.into_iter().zip(grid) {
                extent[axis] = u32::try_from(blocks.trials[trial]).ok()?;
            }
            let shape = Shape {
                grid: extent,
                block: self.block,
            };
            let accesses = self.body.accesses.iter().filter(|it| it.array == array);
            let each = accesses.map(|access| {
                let ownership = Ownership::of(access, Context { shape, answers }, Effort::Thorough);
                ownership.doubt().is_none().then(|| ownership.extent())
            });
            each.collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        let wanted = [reached(0)?, reached(1)?];
        if wanted[0] == wanted[1] {
            return Some(wanted[0].max(1).to_string());
        }
        let mut factors = self.sizes.clone();
        factors.extend(Axis::ALL.iter().zip(grid).map(|(axis, blocks)| Size {
            name: format!("grid.{axis}"),
            trials: blocks.trials,
        }));
        let small = self
            .fixed
            .iter()
            .filter(|it| it.1 > 1)
            .map(|(name, value)| (name.clone(), *value));
        let sides = Axis::ALL.map(|axis| (format!("block.{axis}"), self.block[axis].into()));
        let numbers = [2, 3, 4, 8].map(|it| (it.to_string(), it));
        let multiples = [(String::new(), 1)]
            .into_iter()
            .chain(small)
            .chain(sides)
            .chain(numbers);
        let multiples = Vec::from_iter(multiples);
        let candidates = products(&factors).into_iter().skip(1).flat_map(|product| {
            multiples.iter().filter_map(move |(name, times)| {
                let over = [0, 1].map(|trial| product.trials[trial] * times - wanted[trial]);
                let names = product
                    .names
                    .iter()
                    .chain(Some(name).filter(|it| !it.is_empty()));
                let formula = Vec::from_iter(names.map(String::as_str)).join(" * ");
                match over {
                    [short @ -64..0, same] if short == same => {
                        Some((0, format!("{formula} + {}", -short)))
                    }
                    [a, b] if a.min(b) >= 0 => Some((
                        (over[0] * 50 / wanted[0].max(1)).max(over[1] * 50 / wanted[1].max(1)),
                        formula,
                    )),
                    _ => None,
                }
            })
        });
        // Up to 2% over is as good as exact, so that the plainest formula wins.
        let plainest = |it: &(i128, String)| (it.0, it.1.contains("grid."), it.1.contains('+'));
        Some(candidates.min_by_key(plainest)?.1)
    }
}
