//! A pure function of one thread's values, written once and compiled for scalars, rows and a stencil.

use std::marker::PhantomData;
use std::sync::Arc;

use super::stencil::Stencil;
use super::value::{Row, Value};
use crate::emulator::ptx::{Type, Width};
use crate::emulator::simd::{Compiled, Isa, LANES, Loop, Mask, Vectors, by_lane, lanes_of};

#[derive(Clone)]
pub struct Function {
    pub rows: Compiled<Operands>,
    pub scalar: Arc<dyn Fn(u64, u64, u64, u64) -> u64 + Send + Sync>,
    pub law: Law,
    /// The widths of its result and of each input.
    pub signature: Arc<[Width]>,
    /// For a step that only adapts an operand. The others go by their PTX instruction's name.
    pub name: Option<&'static str>,
    pub stencil: Option<Stencil>,
    pub nans: Nans,
}

/// What a function makes of the bits of a NaN.
#[derive(Clone)]
pub enum Nans {
    /// They may decide its result.
    Seen,
    /// It gives a NaN back as it is.
    Kept,
    /// To it one NaN is like another.
    Alike,
    /// The same, and the only NaN that it gives is the GPU's. The other function is quicker, and gives any.
    Canonical(Arc<Function>),
    /// It is such another function.
    Relaxed,
}

/// What a loop over rows works on. Each row has the warps in `warps`, and its function's width.
pub struct Operands {
    /// It may be the words of an input of the same width.
    pub result: *mut u8,
    /// Those that the function lacks are any valid row.
    pub inputs: [*const Row; 4],
    pub warps: Mask,
    /// For each warp, the lanes that need a result. The others may get anything.
    pub lanes: *const [Mask; LANES],
}

/// What is known of a function. By it a base plus a pattern can go through one of integers whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Law {
    Unknown,
    Add,
    Subtract,
    /// Adding to its one input adds a multiple of that to the result.
    Linear,
    /// `a * b`, or `a * b + c`. With a sign, the factors are first extended to 64 bits.
    Multiply(Option<Sign>),
    /// The upper half of a signed product of 32 bits, from which nvcc makes a quotient.
    UpperProduct,
    ShiftLeft,
    ShiftRight(Sign),
    Divide(Sign),
    Remainder(Sign),
    Truncate,
    Extend(Sign),
    /// Each bit of the result follows from that bit of the two inputs.
    Bitwise,
    /// The lesser of two inputs, or the greater.
    Extreme(Sign),
    /// Whether one input is less than the other, or the opposite.
    Order(Sign),
    /// Whether two inputs are equal, or the opposite.
    Equality,
    /// The second input if the first is true, and else the third.
    Select,
    /// An `f32`, clamped to between 0 and 1.
    Saturate,
    /// `a * b + c` of `f32`s, rounded down.
    FusedDown,
    /// Of two `f32`s. A number beats a NaN.
    Least,
    Greatest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub fn of(ty: Type) -> Self {
        match ty.is_signed() {
            true => Self::Signed,
            false => Self::Unsigned,
        }
    }
}

impl Function {
    /// It is run on idle lanes too, so it should be cheap, and must take any input.
    pub fn vectorised<A: Value, B: Value, C: Value, D: Value, R: Value>(
        vectors: Vectors,
        arity: usize,
        compute: impl Fn(A, B, C, D) -> R + Copy + Send + Sync + 'static,
    ) -> Self {
        let scalar = move |a, b, c, d| {
            let (a, b) = (A::from_scalar(a), B::from_scalar(b));
            compute(a, b, C::from_scalar(c), D::from_scalar(d)).to_scalar()
        };
        Self {
            rows: vectors.compile(Map(compute, PhantomData)),
            scalar: Arc::new(scalar),
            law: Law::Unknown,
            signature: [R::WIDTH, A::WIDTH, B::WIDTH, C::WIDTH, D::WIDTH][..=arity].into(),
            name: None,
            stencil: Stencil::of_values(vectors, compute),
            nans: Nans::Seen,
        }
    }

    /// A function of predicates, which works on a warp's masks at once.
    pub fn logical(
        vectors: Vectors,
        arity: usize,
        combine: impl Fn(Mask, Mask, Mask) -> Mask + Copy + Send + Sync + 'static,
    ) -> Self {
        let scalar = move |a, b, c, _| (combine(a as Mask, b as Mask, c as Mask) & 1).into();
        Self {
            rows: vectors.compile(Logic(combine, arity)),
            scalar: Arc::new(scalar),
            law: Law::Unknown,
            signature: vec![Width::Predicate; arity + 1].into(),
            name: None,
            stencil: Stencil::of_masks(vectors, combine),
            nans: Nans::Seen,
        }
    }

    /// A function that is called for each active lane, with each input extended from its type.
    pub fn lanewise(
        vectors: Vectors,
        (result, inputs): (Width, &[Type]),
        compute: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Self {
        let widths = inputs.iter().map(|ty| ty.width());
        let signature = [result].into_iter().chain(widths).collect();
        let (compute, types) = (Arc::new(compute), inputs.to_vec());
        let (shared, kept) = (
            Arc::clone(&compute),
            [1, u32::MAX.into(), u64::MAX][result as usize],
        );
        let each = Box::new(
            move |[a, b, c, d]: &[WarpValues; 4], lanes, results: &mut WarpValues| {
                for lane in lanes_of(lanes) {
                    results[lane] = shared([a[lane], b[lane], c[lane], d[lane]]) & kept;
                }
            },
        );
        Self {
            rows: vectors.compile(EachLane {
                result,
                inputs: types.clone(),
                each,
            }),
            scalar: Arc::new(move |a, b, c, d| {
                let mut values = [a, b, c, d];
                for (value, ty) in values.iter_mut().zip(&types) {
                    *value = ty.extend(*value);
                }
                compute(values) & kept
            }),
            law: Law::Unknown,
            signature,
            name: None,
            stencil: None,
            nans: Nans::Seen,
        }
    }

    pub fn select(vectors: Vectors, width: Width) -> Self {
        fn of<W: Value>(vectors: Vectors) -> Function {
            Function::vectorised(vectors, 3, |test, a: W, b: W, ()| if test { a } else { b })
        }
        Self {
            law: Law::Select,
            ..match width {
                Width::Predicate => Self::logical(vectors, 3, |test, a, b| test & a | !test & b),
                Width::Narrow => of::<u32>(vectors),
                Width::Wide => of::<u64>(vectors),
            }
        }
    }

    pub fn truncate(vectors: Vectors) -> Self {
        Self {
            law: Law::Truncate,
            name: Some("truncate"),
            ..Self::vectorised(vectors, 1, |a: u64, (), (), ()| a as u32)
        }
    }

    pub fn identity(vectors: Vectors, width: Width) -> Self {
        match width {
            Width::Predicate => Self::logical(vectors, 1, |a, _, _| a),
            Width::Narrow => Self::vectorised(vectors, 1, |a: u32, (), (), ()| a),
            Width::Wide => Self::vectorised(vectors, 1, |a: u64, (), (), ()| a),
        }
    }
}

struct Map<F, Signature>(F, PhantomData<Signature>);

impl<F, A: Value, B: Value, C: Value, D: Value, R: Value> Loop<Operands> for Map<F, (A, B, C, D, R)>
where
    F: Fn(A, B, C, D) -> R + Copy + Send + Sync + 'static,
{
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, operands: &mut Operands) {
        let (compute, result, [a, b, c, d]) = (self.0, operands.result, operands.inputs);
        // SAFETY: the rows are as `Operands` says, and a warp is read whole before it is written.
        unsafe {
            let (a, b, c, d) = (*a, *b, *c, *d);
            for warp in lanes_of(operands.warps) {
                let (a, b) = (A::warp::<I>(a, warp), B::warp::<I>(b, warp));
                let (c, d) = (C::warp::<I>(c, warp), D::warp::<I>(d, warp));
                let words = by_lane(
                    #[inline(always)]
                    |lane| {
                        let (a, b) = (A::lane(&a, lane), B::lane(&b, lane));
                        compute(a, b, C::lane(&c, lane), D::lane(&d, lane)).to_word()
                    },
                );
                R::store::<I>(result, warp, words);
            }
        }
    }
}

struct Logic<F>(F, usize);

impl<F: Fn(Mask, Mask, Mask) -> Mask + Copy + Send + Sync + 'static> Loop<Operands> for Logic<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, operands: &mut Operands) {
        let (combine, result) = (self.0, operands.result.cast::<Mask>());
        // SAFETY: the rows are as `Operands` says.
        unsafe {
            let masks = |input: usize| {
                (*operands.inputs[input.min(self.1 - 1)])
                    .words
                    .cast::<Mask>()
            };
            let (a, b, c) = (masks(0), masks(1), masks(2));
            for warp in lanes_of(operands.warps) {
                *result.add(warp) = combine(*a.add(warp), *b.add(warp), *c.add(warp));
            }
        }
    }
}

type WarpValues = [u64; LANES];
/// Fills some lanes of a warp's results from its inputs.
type EachOf = dyn Fn(&[WarpValues; 4], Mask, &mut WarpValues) + Send + Sync;

struct EachLane {
    result: Width,
    inputs: Vec<Type>,
    each: Box<EachOf>,
}

impl Loop<Operands> for EachLane {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, operands: &mut Operands) {
        let (result, mut values, mut results) = (operands.result, [[0; LANES]; 4], [0; LANES]);
        // SAFETY: the rows are as `Operands` says.
        unsafe {
            for warp in lanes_of(operands.warps) {
                for ((values, &ty), row) in values.iter_mut().zip(&self.inputs).zip(operands.inputs)
                {
                    let raw = match ty.width() {
                        Width::Predicate => scalars::<I, bool>(*row, warp),
                        Width::Narrow => scalars::<I, u32>(*row, warp),
                        Width::Wide => scalars::<I, u64>(*row, warp),
                    };
                    *values = by_lane(|lane| ty.extend(raw[lane]));
                }
                (self.each)(&values, (*operands.lanes)[warp], &mut results);
                match self.result {
                    Width::Predicate => {
                        bool::store::<I>(result, warp, by_lane(|it| (results[it] != 0).to_word()));
                    }
                    Width::Narrow => {
                        u32::store::<I>(result, warp, by_lane(|it| results[it] as u32))
                    }
                    Width::Wide => u64::store::<I>(result, warp, results),
                }
            }
        }
    }
}

/// # Safety
/// The row must be of the type's width, and have this warp.
#[inline(always)]
unsafe fn scalars<I: Isa, T: Value>(row: Row, warp: usize) -> WarpValues {
    // SAFETY: the caller's promise.
    let words = unsafe { T::warp::<I>(row, warp) };
    by_lane(|lane| T::lane(&words, lane).to_scalar())
}
