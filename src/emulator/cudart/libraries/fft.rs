//! cuFFT.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};

use super::handles::{Id, Objects, PointerMode};
use super::matrix::{Matrix, Symmetry};
use super::number::{Complex, DataType, Prefix};
use super::task::{Task, Usage};
use super::{Call, Library, call, hint};
use crate::arrays::Element;
use crate::emulator::cudart::device;
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::streams::Handle;

pub fn find(name: &str) -> Option<usize> {
    functions! { name, Fft "cufft":
        [_] "Create" => create,
        [_] "Destroy" => destroy,
        [_] "Plan1d" => plan_1d::<Out<i32>>,
        [_] "Plan2d" => plan_2d::<Out<i32>>,
        [_] "Plan3d" => plan_3d::<Out<i32>>,
        [_] "PlanMany" => plan_many::<Out<i32>>,
        [_] "MakePlan1d" => plan_1d::<i32>,
        [_] "MakePlan2d" => plan_2d::<i32>,
        [_] "MakePlan3d" => plan_3d::<i32>,
        [_] "MakePlanMany" => plan_many::<i32>,
        [_] "GetSize" => work_size,
        [_] "SetAutoAllocation" => hint,
        [_] "SetWorkArea" => hint,
        [_] "SetStream" => set_stream,
        [_] "GetVersion" => device::version,
        [_] "ExecC2C" => execute,
        [_] "ExecZ2Z" => execute,
        [_] "ExecR2C" => execute,
        [_] "ExecD2Z" => execute,
        [_] "ExecC2R" => execute,
        [_] "ExecZ2D" => execute,
    }
}

/// `cufftType`'s values, each with its name and the types of its input and its output.
const KINDS: [(u32, &str, [DataType; 2]); 6] = {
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
struct Layout {
    /// The sizes of the array that holds a signal.
    holder: Vec<usize>,
    stride: usize,
    distance: usize,
}

impl Layout {
    fn packed(holder: Vec<usize>) -> Self {
        Self {
            stride: 1,
            distance: holder.iter().product(),
            holder,
        }
    }

    /// Where each row of a signal of this size starts.
    fn rows(&self, size: &[usize], signal: usize) -> impl Iterator<Item = usize> {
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
enum Innermost {
    Complex,
    FromReal(Arc<dyn RealToComplex<f64>>),
    ToReal(Arc<dyn ComplexToReal<f64>>),
}

#[derive(Clone)]
struct Transform {
    kind: (&'static str, [DataType; 2]),
    size: Vec<usize>,
    batch: usize,
    layouts: Option<[Layout; 2]>,
    innermost: Innermost,
    /// Forward and inverse, for each axis that is complex on both sides.
    axes: Vec<[Arc<dyn Fft<f64>>; 2]>,
}

#[derive(Clone)]
struct Plan {
    stream: Handle,
    transform: Option<Arc<Transform>>,
}

static PLANS: Objects<Plan> = Objects::new("plan");

fn id(plan: i32) -> Id {
    Id(plan as u64)
}

fn create(out: Out<i32>) -> Outcome {
    out.set(
        PLANS
            .add(Plan {
                stream: Handle::DEFAULT,
                transform: None,
            })
            .0 as i32,
    )
}

fn destroy(plan: i32) -> Outcome {
    PLANS.remove(id(plan))
}

fn set_stream(plan: i32, stream: Handle) -> Outcome {
    PLANS.change(id(plan), |it| it.stream = stream)
}

fn work_size(plan: i32, out: Out<usize>) -> Outcome {
    PLANS.get(id(plan)).and_then(|_| out.set(0))
}

/// A new plan's place, or a plan that is there. Only for that is the last argument, `work`, given.
trait Target {
    fn take(self, transform: Transform, work: Out<usize>) -> Outcome;
}

impl Target for Out<i32> {
    fn take(self, transform: Transform, _: Out<usize>) -> Outcome {
        self.set(
            PLANS
                .add(Plan {
                    stream: Handle::DEFAULT,
                    transform: Some(transform.into()),
                })
                .0 as i32,
        )
    }
}

impl Target for i32 {
    fn take(self, transform: Transform, work: Out<usize>) -> Outcome {
        work.offer(0);
        PLANS.change(id(self), |it| it.transform = Some(transform.into()))
    }
}

fn positive(what: &str, value: i32) -> Result<usize, Failure> {
    let refusal = || Code::INVALID_CONFIGURATION.because(format!("{what} is {value}"));
    usize::try_from(value)
        .ok()
        .filter(|&it| it > 0)
        .ok_or_else(refusal)
}

impl Transform {
    fn new(size: &[i32], kind: u32, batch: i32) -> Result<Self, Failure> {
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
    fn with_last(&self, last: usize) -> Vec<usize> {
        [&self.size[..self.size.len() - 1], &[last]].concat()
    }

    /// The size of the complex side.
    fn spectrum(&self) -> Vec<usize> {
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
    fn run(&self, mut data: Vec<Complex>, direction: usize) -> Vec<Complex> {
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

fn plan_1d<T: Target>(target: T, n: i32, kind: u32, batch: i32, work: Out<usize>) -> Outcome {
    target.take(Transform::new(&[n], kind, batch)?, work)
}

fn plan_2d<T: Target>(target: T, nx: i32, ny: i32, kind: u32, work: Out<usize>) -> Outcome {
    target.take(Transform::new(&[nx, ny], kind, 1)?, work)
}

fn plan_3d<T: Target>(
    target: T,
    nx: i32,
    ny: i32,
    nz: i32,
    kind: u32,
    work: Out<usize>,
) -> Outcome {
    target.take(Transform::new(&[nx, ny, nz], kind, 1)?, work)
}

fn plan_many<T: Target>(
    target: T,
    rank: i32,
    n: *const i32,
    inembed: *const i32,
    istride: i32,
    idist: i32,
    onembed: *const i32,
    ostride: i32,
    odist: i32,
    kind: u32,
    batch: i32,
    work: Out<usize>,
) -> Outcome {
    if !(1..=3).contains(&rank) || n.is_null() {
        return Err(Failure::invalid(format!(
            "the rank is {rank}, and there must be 1 to 3 sizes"
        )));
    }
    // SAFETY: the program says that each array has this many.
    let each = |array: *const i32| unsafe { std::slice::from_raw_parts(array, rank as usize) };
    let mut transform = Transform::new(each(n), kind, batch)?;
    if !inembed.is_null() && !onembed.is_null() {
        let layout = |holder: *const i32, stride: i32, distance: i32| {
            // The outermost size of the holder plays no part.
            let inner = each(holder)[1..]
                .iter()
                .map(|&it| positive("an embedding size", it));
            let holder: Vec<_> = std::iter::once(Ok(1))
                .chain(inner)
                .collect::<Result<_, _>>()?;
            Ok::<_, Failure>(Layout {
                holder,
                stride: positive("a stride", stride)?,
                distance: counts![distance][0],
            })
        };
        transform.layouts = Some([
            layout(inembed, istride, idist)?,
            layout(onembed, ostride, odist)?,
        ]);
    }
    target.take(transform, work)
}

/// Only a transform between complex sides is given `direction`.
fn execute(plan: i32, input: u64, output: u64, direction: i32) -> Outcome {
    let Plan { stream, transform } = PLANS.get(id(plan))?;
    let transform = transform
        .ok_or_else(|| Code::INVALID_HANDLE.because("the plan was created, but never made"))?;
    let ((name, types), spectrum) = (transform.kind, transform.spectrum());
    if !call().name.ends_with(name) {
        return Err(Failure::invalid(format!("the plan is for CUFFT_{name}")));
    }
    let direction = match (&transform.innermost, direction) {
        (Innermost::Complex, 1) => 1,
        (Innermost::Complex, _) if direction != -1 => {
            return Err(Failure::invalid(format!(
                "the direction is {direction}, and must be CUFFT_FORWARD or CUFFT_INVERSE"
            )));
        }
        _ => 0,
    };
    let mut task = Task::in_stream(stream, PointerMode::Host)?;
    let mut bind = |which: usize, role, address, usage| {
        let size = if types[which].is_complex {
            spectrum.clone()
        } else {
            transform.size.clone()
        };
        let layout = match &transform.layouts {
            Some(layouts) => layouts[which].clone(),
            // In place, each real row is padded to the length of its spectrum.
            None if input == output && !types[which].is_complex => {
                Layout::packed(transform.with_last(2 * spectrum[spectrum.len() - 1]))
            }
            None => Layout::packed(size.clone()),
        };
        let (last_row, length) = (
            layout.rows(&size, transform.batch - 1).last(),
            size[size.len() - 1],
        );
        let count = last_row.unwrap_or(0) + (length - 1) * layout.stride + 1;
        let array = task.bind(role, address, Matrix::vector(types[which], count, 1), usage)?;
        if count != transform.batch * size.iter().product::<usize>() {
            task.allow_gaps();
        }
        Ok::<_, Failure>(Signals {
            array,
            layout,
            size,
        })
    };
    let (from, to) = (
        bind(0, "idata", input, Usage::Read)?,
        bind(1, "odata", output, Usage::Write)?,
    );
    task.submit(move || {
        let signal = |it| Vec::from_iter(from.places(it).map(|place| from.array.get(place, 0)));
        // In place, one signal's result may lie where another's input does.
        let mut early = Vec::from_iter(
            (0..transform.batch)
                .filter(|_| input == output && transform.layouts.is_some())
                .map(signal),
        )
        .into_iter();
        for index in 0..transform.batch {
            let result = transform.run(early.next().unwrap_or_else(|| signal(index)), direction);
            to.places(index)
                .zip(result)
                .for_each(|(place, value)| to.array.set(place, 0, value));
        }
    })
}

/// One side of a transform.
struct Signals {
    array: Matrix,
    layout: Layout,
    size: Vec<usize>,
}

impl Signals {
    fn places(&self, signal: usize) -> impl Iterator<Item = usize> {
        let (length, stride) = (self.size[self.size.len() - 1], self.layout.stride);
        (self.layout.rows(&self.size, signal))
            .flat_map(move |start| (0..length).map(move |it| start + it * stride))
    }
}
