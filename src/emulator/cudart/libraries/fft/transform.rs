//! A transform's sizes, and its arithmetic in the precision of its elements.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftNum, FftPlanner};

use super::signals::{Layout, Signals};
use crate::arrays::Element;
use crate::emulator::cudart::error::{Code, Failure};
use crate::emulator::cudart::libraries::number::DataType;

/// Along an outer axis, so many neighbouring lines are gathered at once, to use whole cache lines.
const LINES_AT_ONCE: usize = 16;

/// `cufftType`'s values, each with its name and the types of its input and its output.
pub const KINDS: [(u32, &str, [DataType; 2]); 6] = {
    let [r, d] = [DataType::real(Element::F32), DataType::real(Element::F64)];
    let [c, z] = [
        DataType::complex(Element::F32),
        DataType::complex(Element::F64),
    ];
    [
        (0x29, "C2C", [c, c]),
        (0x2a, "R2C", [r, c]),
        (0x2c, "C2R", [c, r]),
        (0x69, "Z2Z", [z, z]),
        (0x6a, "D2Z", [d, z]),
        (0x6c, "Z2D", [z, d]),
    ]
};

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Inverse,
}

pub struct Transform {
    pub kind: (&'static str, [DataType; 2]),
    pub size: Vec<usize>,
    pub batch: usize,
    pub layouts: Option<[Layout; 2]>,
    steps: Precision,
}

enum Precision {
    Single(Steps<f32>),
    Double(Steps<f64>),
}

struct Steps<T: FftNum> {
    innermost: Innermost<T>,
    /// By [`Direction`], for each axis that is complex on both sides.
    axes: Vec<[Arc<dyn Fft<T>>; 2]>,
}

/// The transform along the last axis.
enum Innermost<T> {
    Complex,
    FromReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

pub fn positive(what: &str, value: i64) -> Result<usize, Failure> {
    let refusal = || Code::INVALID_CONFIGURATION.because(format!("{what} is {value}"));
    usize::try_from(value)
        .ok()
        .filter(|&it| it > 0)
        .ok_or_else(refusal)
}

impl Transform {
    pub fn new(size: &[i64], kind: u32, batch: i64) -> Result<Self, Failure> {
        let known = KINDS.into_iter().find(|it| it.0 == kind);
        let (_, name, types) = known
            .ok_or_else(|| Code::NOT_SUPPORTED.because(format!("{kind:#x} is no cufftType")))?;
        let size: Vec<_> = size
            .iter()
            .map(|&it| positive("a size", it))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            kind: (name, types),
            batch: positive("the batch", batch)?,
            layouts: None,
            steps: match types[0].part {
                Element::F32 => Precision::Single(Steps::new(&size, types)),
                _ => Precision::Double(Steps::new(&size, types)),
            },
            size,
        })
    }

    pub fn is_complex(&self) -> bool {
        self.kind.1.iter().all(|it| it.is_complex)
    }

    /// A signal's size with so many elements along the last axis.
    pub fn with_last(&self, last: usize) -> Vec<usize> {
        [&self.size[..self.size.len() - 1], &[last]].concat()
    }

    /// The size of the complex side.
    pub fn spectrum(&self) -> Vec<usize> {
        match self.is_complex() {
            true => self.size.clone(),
            false => self.with_last(self.size[self.size.len() - 1] / 2 + 1),
        }
    }

    /// `direction` counts only between complex sides.
    pub fn run(&self, sides: &[Signals; 2], direction: Direction) {
        match &self.steps {
            Precision::Single(steps) => steps.run(self, sides, direction),
            Precision::Double(steps) => steps.run(self, sides, direction),
        }
    }

    fn each_signal<A: Copy, B: Copy>(
        &self,
        [from, to]: &[Signals; 2],
        mut change: impl FnMut(Vec<A>) -> Vec<B>,
    ) {
        // In place, one signal's result may lie where another's input does.
        let may_overlap = from.array.start() == to.array.start() && self.layouts.is_some();
        let early = (0..self.batch)
            .filter(|_| may_overlap)
            .map(|it| from.read(it));
        let mut early = Vec::from_iter(early).into_iter();
        for index in 0..self.batch {
            to.write(
                index,
                &change(early.next().unwrap_or_else(|| from.read(index))),
            );
        }
    }
}

impl<T: FftNum> Steps<T> {
    fn new(size: &[usize], types: [DataType; 2]) -> Self {
        let (outer, last) = (&size[..size.len() - 1], size[size.len() - 1]);
        let (mut planner, mut of_reals) = (FftPlanner::new(), RealFftPlanner::new());
        let (innermost, axes) = match types.map(|it| it.is_complex) {
            [false, _] => (Innermost::FromReal(of_reals.plan_fft_forward(last)), outer),
            [_, false] => (Innermost::ToReal(of_reals.plan_fft_inverse(last)), outer),
            _ => (Innermost::Complex, size),
        };
        let both = |&it: &usize| [planner.plan_fft_forward(it), planner.plan_fft_inverse(it)];
        let axes = axes.iter().map(both).collect();
        Self { innermost, axes }
    }

    fn run(&self, transform: &Transform, sides: &[Signals; 2], direction: Direction) {
        let spectrum = transform.spectrum();
        match &self.innermost {
            Innermost::Complex => transform.each_signal(sides, |mut data| {
                self.along_axes(&mut data, &spectrum, direction);
                data
            }),
            Innermost::FromReal(fft) => transform.each_signal(sides, |mut reals| {
                let mut data = vec![Complex::zero(); spectrum.iter().product()];
                for (from, to) in
                    (reals.chunks_mut(fft.len())).zip(data.chunks_mut(fft.complex_len()))
                {
                    fft.process(from, to).expect("the lengths are the plan's");
                }
                self.along_axes(&mut data, &spectrum, Direction::Forward);
                data
            }),
            Innermost::ToReal(fft) => transform.each_signal(sides, |mut data| {
                self.along_axes(&mut data, &spectrum, Direction::Inverse);
                let mut reals = vec![T::zero(); transform.size.iter().product()];
                for (from, to) in
                    (data.chunks_mut(fft.complex_len())).zip(reals.chunks_mut(fft.len()))
                {
                    // It objects to imaginary parts that no real signal has, and leaves them out.
                    fft.process(from, to).ok();
                }
                reals
            }),
        }
    }

    fn along_axes(&self, data: &mut [Complex<T>], size: &[usize], direction: Direction) {
        for (axis, both) in self.axes.iter().enumerate() {
            let (fft, length) = (&both[direction as usize], size[axis]);
            let apart: usize = size[axis + 1..].iter().product();
            if apart == 1 {
                fft.process(data);
                continue;
            }
            let mut lines = vec![Complex::zero(); length * apart.min(LINES_AT_ONCE)];
            for slab in data.chunks_mut(length * apart) {
                for first in (0..apart).step_by(LINES_AT_ONCE) {
                    let count = (apart - first).min(LINES_AT_ONCE);
                    for (step, row) in slab.chunks(apart).enumerate() {
                        (0..count).for_each(|it| lines[it * length + step] = row[first + it]);
                    }
                    fft.process(&mut lines[..count * length]);
                    for (step, row) in slab.chunks_mut(apart).enumerate() {
                        (0..count).for_each(|it| row[first + it] = lines[it * length + step]);
                    }
                }
            }
        }
    }
}
