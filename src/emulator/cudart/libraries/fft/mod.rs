//! cuFFT.

mod signals;
mod transform;

use std::sync::Arc;

use signals::{Layout, Signals};
use transform::{Direction, KINDS, Transform, positive};

use super::handles::{Id, Objects, PointerMode};
use super::matrix::{Matrix, Symmetry};
use super::number::{Prefix, TypeCode};
use super::operand::Usage;
use super::task::Task;
use super::{Call, Library, call, hint, unsupported};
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
        [_] "MakePlanMany64" => plan_wide,
        [_] "XtMakePlanMany" => plan_by_types,
        [_] "Estimate1d" => estimate_1d,
        [_] "Estimate2d" => estimate_2d,
        [_] "Estimate3d" => estimate_3d,
        [_] "EstimateMany" => estimate_many,
        [_] "GetSize1d" => size_1d,
        [_] "GetSize2d" => size_2d,
        [_] "GetSize3d" => size_3d,
        [_] "GetSizeMany" => size_many,
        [_] "GetSize" => work_size,
        [_] "SetAutoAllocation" => hint,
        [_] "SetWorkArea" => hint,
        [_] "SetStream" => set_stream,
        [_] "GetVersion" => device::version,
        [_] "XtExec" => execute,
        [_] "ExecC2C" => execute,
        [_] "ExecZ2Z" => execute,
        [_] "ExecR2C" => execute,
        [_] "ExecD2Z" => execute,
        [_] "ExecC2R" => execute,
        [_] "ExecZ2D" => execute,
    }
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

/// No transform needs a work area here.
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

/// The functions that differ in what becomes of a transform: a plan, or only the size of its work area.
macro_rules! planners {
    ($($plan:ident, $size:ident, $estimate:ident($($name:ident: $type:ty),*) => $transform:expr;)*) => {$(
        fn $plan<T: Target>(target: T, $($name: $type,)* work: Out<usize>) -> Outcome {
            target.take($transform?, work)
        }

        fn $size(plan: i32, $(_: $type,)* work: Out<usize>) -> Outcome {
            work_size(plan, work)
        }

        fn $estimate($(_: $type,)* work: Out<usize>) -> Outcome {
            work.set(0)
        }
    )*};
}

planners! {
    plan_1d, size_1d, estimate_1d(n: i32, kind: u32, batch: i32)
        => Transform::new(&[n.into()], kind, batch.into());
    plan_2d, size_2d, estimate_2d(nx: i32, ny: i32, kind: u32)
        => Transform::new(&[nx, ny].map(i64::from), kind, 1);
    plan_3d, size_3d, estimate_3d(nx: i32, ny: i32, nz: i32, kind: u32)
        => Transform::new(&[nx, ny, nz].map(i64::from), kind, 1);
    plan_many, size_many, estimate_many(
        rank: i32, n: *const i32, inembed: *const i32, istride: i32, idist: i32,
        onembed: *const i32, ostride: i32, odist: i32, kind: u32, batch: i32
    ) => many((rank, n), [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch);
}

/// Each side is the sizes of its holder, its stride and its distance.
fn many<N: Copy + Into<i64>>(
    (rank, n): (i32, *const N),
    sides: [(*const N, N, N); 2],
    kind: u32,
    batch: N,
) -> Result<Transform, Failure> {
    if !(1..=3).contains(&rank) || n.is_null() {
        return Err(Failure::invalid(format!(
            "the rank is {rank}, and there must be 1 to 3 sizes"
        )));
    }
    let each = |array: *const N| {
        // SAFETY: the program says that each array has this many.
        let given = unsafe { std::slice::from_raw_parts(array, rank as usize) };
        Vec::from_iter(given.iter().map(|&it| it.into()))
    };
    let mut transform = Transform::new(&each(n), kind, batch.into())?;
    if sides.iter().all(|(holder, ..)| !holder.is_null()) {
        let step = |what, given: N| {
            positive(what, given.into()).map_err(|it| it.with_code(Code::INVALID_VALUE))
        };
        let [input, output] = sides.map(|(holder, stride, distance)| {
            // The outermost size of the holder plays no part.
            let inner =
                (each(holder).into_iter().skip(1)).map(|it| positive("an embedding size", it));
            Ok::<_, Failure>(Layout {
                holder: std::iter::once(Ok(1))
                    .chain(inner)
                    .collect::<Result<_, _>>()?,
                stride: step("a stride", stride)?,
                distance: step("the distance between signals", distance)?,
            })
        });
        transform.layouts = Some([input?, output?]);
    }
    Ok(transform)
}

fn plan_wide(
    plan: i32,
    rank: i32,
    n: *const i64,
    inembed: *const i64,
    istride: i64,
    idist: i64,
    onembed: *const i64,
    ostride: i64,
    odist: i64,
    kind: u32,
    batch: i64,
    work: Out<usize>,
) -> Outcome {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    plan.take(many((rank, n), sides, kind, batch)?, work)
}

fn plan_by_types(
    plan: i32,
    rank: i32,
    n: *const i64,
    inembed: *const i64,
    istride: i64,
    idist: i64,
    input: TypeCode,
    onembed: *const i64,
    ostride: i64,
    odist: i64,
    output: TypeCode,
    batch: i64,
    work: Out<usize>,
) -> Outcome {
    let types = [input, output].map(TypeCode::decode);
    let kind = KINDS.iter().find(|it| it.2 == types).map(|it| it.0);
    let kind = kind.unwrap_or_else(|| unsupported("these types"));
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    plan.take(many((rank, n), sides, kind, batch)?, work)
}

/// Only a transform between complex sides is given `direction`.
fn execute(plan: i32, input: u64, output: u64, direction: i32) -> Outcome {
    let Plan { stream, transform } = PLANS.get(id(plan))?;
    let transform = transform
        .ok_or_else(|| Code::INVALID_HANDLE.because("the plan was created, but never made"))?;
    let ((name, types), spectrum) = (transform.kind, transform.spectrum());
    if ![name, "XtExec"].iter().any(|it| call().name.ends_with(it)) {
        return Err(Failure::invalid(format!("the plan is for CUFFT_{name}")));
    }
    let direction = match direction {
        1 => Direction::Inverse,
        _ if transform.is_complex() && direction != -1 => {
            return Err(Failure::invalid(format!(
                "the direction is {direction}, and must be CUFFT_FORWARD or CUFFT_INVERSE"
            )));
        }
        _ => Direction::Forward,
    };
    let mut task = Task::in_stream(stream, PointerMode::Host)?;
    let mut bind = |which: usize, role, address: u64, usage| {
        let alignment = 2 * types[which].part.bytes() as u64;
        if !address.is_multiple_of(alignment) {
            return Err(Failure::invalid(format!(
                "{role} must start at a multiple of {alignment} bytes, as a complex number does"
            )));
        }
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
        let signals = Signals {
            array,
            layout,
            size,
        };
        task.narrow(signals.stretches(transform.batch), signals.row_length());
        Ok::<_, Failure>(signals)
    };
    let sides = [
        bind(0, "idata", input, Usage::Read)?,
        bind(1, "odata", output, Usage::Write)?,
    ];
    task.submit(move || transform.run(&sides, direction))
}
