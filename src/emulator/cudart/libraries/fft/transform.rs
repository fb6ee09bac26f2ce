//! A transform's sizes, where its elements lie, and the arithmetic.

use std::ops::Range;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};

use crate::arrays::Element;
use crate::emulator::cudart::error::{Code, Failure};
use crate::emulator::cudart::libraries::matrix::Matrix;
use crate::emulator::cudart::libraries::number::{Complex, DataType};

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

/// Where a batch's elements lie on one side.
#[derive(Clone)]
pub struct Layout {
    /// The sizes of the array that holds a signal.
    pub holder: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

impl Layout {
    pub fn packed(holder: Vec<usize>) -> Self {
        Self {
            stride: 1,
            distance: holder.iter().product(),
            holder,
        }
    }

    /// Where each row of a signal of this size starts.
    pub fn rows(&self, size: &[usize], signal: usize) -> impl Iterator<Item = usize> {
        let outer = size.len() - 1;
        let start = move |mut row: usize| {
            let (mut index, mut step) = (0, self.holder[outer]);
            for axis in (0..outer).rev() {
                (index, row) = (index + row % size[axis] * step, row / size[axis]);
                step *= self.holder[axis].max(1);
            }
            signal * self.distance + index * self.stride
        };
        (0..size[..outer].iter().product()).map(start)
    }
}

/// The transform along the last axis.
#[derive(Clone)]
pub enum Innermost {
    Complex,
    FromReal(Arc<dyn RealToComplex<f64>>),
    ToReal(Arc<dyn ComplexToReal<f64>>),
}

#[derive(Clone)]
pub struct Transform {
    pub kind: (&'static str, [DataType; 2]),
    pub size: Vec<usize>,
    pub batch: usize,
    pub layouts: Option<[Layout; 2]>,
    pub innermost: Innermost,
    /// Forward and inverse, for each axis that is complex on both sides.
    axes: Vec<[Arc<dyn Fft<f64>>; 2]>,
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
        let (_, name, types) =
            known.ok_or_else(|| Failure::invalid(format!("{kind:#x} is no cufftType")))?;
        let size: Vec<_> = size
            .iter()
            .map(|&it| positive("a size", it))
            .collect::<Result<_, _>>()?;
        let (last, mut planner) = (size[size.len() - 1], FftPlanner::new());
        let (innermost, complex_axes) = match types.map(|it| it.is_complex) {
            [false, _] => (
                Innermost::FromReal(RealFftPlanner::new().plan_fft_forward(last)),
                size.len() - 1,
            ),
            [_, false] => (
                Innermost::ToReal(RealFftPlanner::new().plan_fft_inverse(last)),
                size.len() - 1,
            ),
            _ => (Innermost::Complex, size.len()),
        };
        let axes = size[..complex_axes]
            .iter()
            .map(|&it| [planner.plan_fft_forward(it), planner.plan_fft_inverse(it)]);
        Ok(Self {
            kind: (name, types),
            axes: axes.collect(),
            size,
            batch: positive("the batch", batch)?,
            layouts: None,
            innermost,
        })
    }

    /// A signal's size with so many elements along the last axis.
    pub fn with_last(&self, last: usize) -> Vec<usize> {
        [&self.size[..self.size.len() - 1], &[last]].concat()
    }

    /// The size of the complex side.
    pub fn spectrum(&self) -> Vec<usize> {
        match self.innermost {
            Innermost::Complex => self.size.clone(),
            _ => self.with_last(self.size[self.size.len() - 1] / 2 + 1),
        }
    }

    fn along_axes(&self, data: &mut [Complex], direction: usize) {
        let spectrum = self.spectrum();
        for (axis, fft) in self.axes.iter().map(|it| &it[direction]).enumerate() {
            let apart: usize = spectrum[axis + 1..].iter().product();
            if apart == 1 {
                fft.process(data);
                continue;
            }
            let length = spectrum[axis];
            for slab in data.chunks_mut(length * apart) {
                let place = |index: usize| index % length * apart + index / length;
                let mut turned: Vec<_> = (0..slab.len()).map(|it| slab[place(it)]).collect();
                fft.process(&mut turned);
                turned
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, it)| slab[place(index)] = it);
            }
        }
    }

    /// `direction` is 0 for forward, and counts only between complex sides.
    pub fn run(&self, mut data: Vec<Complex>, direction: usize) -> Vec<Complex> {
        match &self.innermost {
            Innermost::Complex => self.along_axes(&mut data, direction),
            Innermost::FromReal(fft) => {
                let mut reals: Vec<_> = data.into_iter().map(|it| it.re).collect();
                data = vec![Complex::ZERO; self.spectrum().iter().product()];
                for (from, to) in reals
                    .chunks_mut(fft.len())
                    .zip(data.chunks_mut(fft.complex_len()))
                {
                    fft.process(from, to).expect("the lengths are the plan's");
                }
                self.along_axes(&mut data, 0);
            }
            Innermost::ToReal(fft) => {
                self.along_axes(&mut data, 1);
                let mut reals = vec![0.0; self.size.iter().product()];
                for (from, to) in data
                    .chunks_mut(fft.complex_len())
                    .zip(reals.chunks_mut(fft.len()))
                {
                    // It objects to imaginary parts that no real signal has, and leaves them out.
                    fft.process(from, to).ok();
                }
                data = reals.into_iter().map(Complex::from).collect();
            }
        }
        data
    }
}

/// One side of a transform.
pub struct Signals {
    pub array: Matrix,
    pub layout: Layout,
    pub size: Vec<usize>,
}

impl Signals {
    /// The elements from one row to the next, where there are several.
    pub fn row_length(&self) -> usize {
        match self.layout.holder[..] {
            [_, .., last] => last * self.layout.stride,
            _ => self.layout.distance,
        }
    }

    /// The runs of elements that a batch of so many signals takes up.
    pub fn stretches(&self, batch: usize) -> impl Iterator<Item = Range<usize>> {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        let (count, each) = if stride == 1 {
            (1, length)
        } else {
            (length, 1)
        };
        let rows = (0..batch).flat_map(|signal| self.layout.rows(&self.size, signal));
        rows.flat_map(move |row| {
            (0..count).map(move |it| row + it * stride..row + it * stride + each)
        })
    }

    pub fn places(&self, signal: usize) -> impl Iterator<Item = usize> {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        (self.layout.rows(&self.size, signal))
            .flat_map(move |start| (0..length).map(move |it| start + it * stride))
    }
}
