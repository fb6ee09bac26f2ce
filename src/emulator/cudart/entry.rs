//! Turns a Rust function that returns an `Outcome` into a C function that returns a status.

use std::cell::Cell;
use std::mem;

use super::capturing;
use super::error::{self, Failure, Outcome};

/// A function of the runtime, as a type, so that each gets a wrapper of its own.
pub trait Entry {
    const NAME: &str;
    /// Whether it fails once a kernel has faulted.
    const USES_DEVICE: bool;
    /// Whether the caller was compiled with a default stream for each host thread.
    const IS_PER_THREAD: bool;

    /// Runs it, and gives what the program gets back.
    fn call(function: impl FnOnce() -> Outcome) -> i32 {
        let allowed = if Self::USES_DEVICE {
            error::check_call().and_then(|()| capturing::permit(Self::NAME))
        } else {
            Ok(())
        };
        match allowed.and_then(|()| function()) {
            Ok(()) => 0,
            Err(failure) => error::fail(Self::NAME, failure).0,
        }
    }
}

thread_local! {
    static IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// As [`Entry::IS_PER_THREAD`], of the call under way.
pub fn is_per_thread() -> bool {
    IS_PER_THREAD.get()
}

pub trait Handler<Arguments> {
    /// The address of the C function.
    fn wrap<E: Entry>(self) -> usize;
}

/// Implements `Handler` for functions of these arguments, and of each shorter list.
macro_rules! handlers {
    () => { handlers!(@one); };
    ($first:ident: $first_type:ident $($argument:ident: $type:ident)*) => {
        handlers!(@one $first: $first_type $($argument: $type)*);
        handlers!($($argument: $type)*);
    };
    (@one $($argument:ident: $type:ident)*) => {
        impl<F: Fn($($type),*) -> Outcome + Copy, $($type),*> Handler<($($type,)*)> for F {
            fn wrap<E: Entry>(self) -> usize {
                extern "C" fn wrapper<E: Entry, F: Fn($($type),*) -> Outcome, $($type),*>(
                    $($argument: $type),*
                ) -> i32 {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: a function item has no bytes, and `wrap` was given one of this type.
                    let function: F = unsafe { mem::zeroed() };
                    IS_PER_THREAD.set(E::IS_PER_THREAD);
                    E::call(|| function($($argument),*))
                }
                wrapper::<E, F, $($type),*> as *const () as usize
            }
        }
    };
}

handlers!(a: A b: B c: C d: D g: G h: H i: I j: J k: K l: L m: M n: N o: O p: P q: Q r: R s: S t: T u: U v: V w: W x: X y: Y);

/// Where the program wants a result. Only a C caller can make one.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(&self, value: T) -> Outcome {
        if self.0.is_null() {
            return Err(Failure::invalid("the pointer for its result is null"));
        }
        // SAFETY: the caller's promise. If it is broken, the crash is reported at the caller's line.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// For a result that the program may decline with a null pointer.
    pub fn offer(&self, value: T) {
        self.set(value).ok();
    }

    /// The bytes of the result that `call` sets.
    pub fn bytes(call: impl FnOnce(Self) -> Outcome) -> Result<Vec<u8>, Failure> {
        let mut bytes = vec![0; size_of::<T>()];
        call(Self(bytes.as_mut_ptr().cast())).map(|()| bytes)
    }

    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }
}

/// A structure that the program passes by address.
pub fn required<T>(argument: Option<&T>) -> Result<&T, Failure> {
    argument.ok_or_else(|| Failure::invalid("the pointer to its parameters is null"))
}
