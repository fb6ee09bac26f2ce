//! Loops over a warp's lanes, compiled for each vector width and chosen at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

use std::mem::MaybeUninit;
use std::sync::Arc;

pub const LANES: usize = 32;
/// Memory is moved half a warp at a time, since blocks are often 16 wide.
pub const HALF: usize = LANES / 2;
pub const CACHE_LINE: usize = 64;

/// A set of a warp's lanes, or of a block's warps, with number 0 in the lowest bit.
pub type Mask = u32;

/// The numbers in a set, lowest first.
#[inline(always)]
pub fn lanes_of(mask: Mask) -> Members {
    Members(mask)
}

#[derive(Clone)]
pub struct Members(Mask);

impl Iterator for Members {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

#[inline(always)]
pub fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

/// A warp's worth of values. Unlike `array::from_fn`, this is always inlined.
#[inline(always)]
pub fn by_lane<W: Copy + Default>(value: impl Fn(usize) -> W) -> [W; LANES] {
    let (mut row, mut lane) = ([W::default(); LANES], 0);
    while lane < LANES {
        row[lane] = value(lane);
        lane += 1;
    }
    row
}

#[inline(always)]
pub fn joined(halves: [[u32; HALF]; 2]) -> [u32; LANES] {
    // SAFETY: two halves are a warp.
    unsafe { std::mem::transmute(halves) }
}

#[inline(always)]
pub fn halved(words: [u32; LANES]) -> [[u32; HALF]; 2] {
    // SAFETY: as above.
    unsafe { std::mem::transmute(words) }
}

#[inline(always)]
pub fn mask_where(test: impl Fn(usize) -> bool) -> Mask {
    Baseline::signs(by_lane(|lane| u32::from(test(lane)).wrapping_neg()))
}

/// Asks for the cache line at any address.
#[inline(always)]
pub fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Lets other threads see what this one has streamed.
#[inline]
pub fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// The vector instructions that loops may use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Vectors(Level);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Level {
    #[default]
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// The instructions that a region's code is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Avx2,
    Avx512,
}

impl Tier {
    /// How many narrow words a vector has.
    pub const fn lanes(self) -> usize {
        match self {
            Self::Avx2 => HALF / 2,
            Self::Avx512 => HALF,
        }
    }

    pub fn bytes(self) -> usize {
        4 * self.lanes()
    }

    /// The first for AVX2, and the second for AVX-512.
    pub fn pick<T>(self, narrower: T, wider: T) -> T {
        match self {
            Self::Avx2 => narrower,
            Self::Avx512 => wider,
        }
    }
}

impl Vectors {
    /// Those that this processor has, narrowest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut, reason = "only x86 has a choice")]
        let mut all = vec![Self(Level::Baseline)];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                all.push(Self(Level::Avx2));
                // Processors from before VBMI2 lower their clocks for 512 bits.
                if has!("avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512cd" "avx512vbmi" "avx512vbmi2")
                {
                    all.push(Self(Level::Avx512));
                }
            }
        }
        all
    }

    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self(Level::Baseline))
    }

    /// None where regions cannot be compiled to machine code.
    pub fn tier(self) -> Option<Tier> {
        match self.0 {
            Level::Baseline => None,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => Some(Tier::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => Some(Tier::Avx512),
        }
    }

    pub fn compile<A, L: Loop<A>>(self, body: L) -> Compiled<A> {
        macro_rules! entry {
            ($isa:ty $(, $features:literal)?) => {{
                $(#[target_feature(enable = $features)])?
                unsafe fn entry<A, L: Loop<A>>(body: *const (), arguments: &mut A) {
                    // SAFETY: `body` is the `L` that `Compiled` owns, and the rest is the caller's.
                    unsafe { (*body.cast::<L>()).run::<$isa>(arguments) }
                }
                entry::<A, L> as unsafe fn(*const (), &mut A)
            }};
        }
        let owner = Arc::new(body);
        Compiled {
            entry: match self.0 {
                Level::Baseline => entry!(Baseline),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2 => entry!(avx2::Avx2, "avx2,fma,bmi1,bmi2,lzcnt,popcnt"),
                #[cfg(target_arch = "x86_64")]
                Level::Avx512 => entry!(
                    avx512::Avx512,
                    "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx512vbmi,bmi1,bmi2,lzcnt,popcnt"
                ),
            },
            body: Arc::as_ptr(&owner).cast(),
            owner,
        }
    }
}

/// Work that is worth vectorising.
pub trait Loop<Arguments>: Send + Sync + 'static {
    /// Mark it `#[inline(always)]`, and any closure in it too.
    ///
    /// # Safety
    /// The arguments must be as their type describes.
    unsafe fn run<I: Isa>(&self, arguments: &mut Arguments);
}

/// A [`Loop`], compiled for one width.
pub struct Compiled<A> {
    entry: unsafe fn(*const (), &mut A),
    body: *const (),
    owner: Arc<dyn Send + Sync>,
}

// SAFETY: `body` points into `owner`, which is both.
unsafe impl<A> Send for Compiled<A> {}
// SAFETY: as above.
unsafe impl<A> Sync for Compiled<A> {}

impl<A> Clone for Compiled<A> {
    fn clone(&self) -> Self {
        let owner = Arc::clone(&self.owner);
        Self { owner, ..*self }
    }
}

impl<A> Compiled<A> {
    /// # Safety
    /// As for [`Loop::run`].
    #[inline(always)]
    pub unsafe fn run(&self, arguments: &mut A) {
        // SAFETY: a `Vectors` exists only for features that the processor has.
        unsafe { (self.entry)(self.body, arguments) }
    }
}

/// What the compiler does not vectorise well by itself.
pub trait Isa {
    /// Whether some lanes of a half can be loaded or stored as quickly as all.
    const HAS_MASKS: bool = false;
    /// Whether that holds for values of under a word too, and at no cost beside a plain move.
    const HAS_MASK_REGISTERS: bool = false;

    /// The lanes whose words are all ones. The others' are zero.
    fn signs(words: [u32; LANES]) -> Mask;

    /// The lanes whose words are this one.
    #[inline(always)]
    fn equal(words: &[u32; LANES], word: u32) -> Mask {
        Self::signs(by_lane(|lane| {
            u32::from(words[lane] == word).wrapping_neg()
        }))
    }

    /// The bits that are set in both, once the second's have been flipped.
    #[inline(always)]
    fn common(a: &[u32; LANES], b: &[u32; LANES], flip: u32) -> [u32; LANES] {
        by_lane(|lane| a[lane] & (b[lane] ^ flip))
    }

    /// The opposite of `signs`.
    #[inline(always)]
    fn spread(mask: Mask) -> [u32; LANES] {
        by_lane(|lane| u32::from(mask & 1 << lane != 0).wrapping_neg())
    }

    /// Each lane gets the value of the lane that the low five bits of its source name.
    #[inline(always)]
    fn permute(values: [u32; LANES], sources: [u32; LANES]) -> [u32; LANES] {
        by_lane(|lane| values[sources[lane] as usize % LANES])
    }

    /// For three tests, zero if every word passes: that it is the first plus its step, that it is the
    /// first, and that it is less than `reach`, a power of two, above the first.
    #[inline(always)]
    fn strides(words: &[u32; HALF], steps: &[u32; HALF], reach: u32) -> [u16; 3] {
        let (mut strays, mut moves) = (0, 0);
        // If the compiler can see the leader, it treats lane 0 apart, and badly.
        let leader = std::hint::black_box(words[0]);
        for (word, step) in words.iter().zip(steps) {
            strays |= word.wrapping_sub(leader) ^ step;
            moves |= word.wrapping_sub(leader);
        }
        [strays != 0, moves != 0, moves >= reach].map(u16::from)
    }

    /// Lists the mask's lanes, each plus `first`, at the start of `list`. Returns how many there are.
    #[inline(always)]
    fn pack(mask: u16, first: u32, list: &mut [MaybeUninit<u32>; HALF]) -> usize {
        let mut count = 0;
        for lane in lanes_of(mask.into()) {
            list[count % HALF].write(first + lane as u32);
            count += 1;
        }
        count
    }

    /// Reads the values of the mask's lanes, and touches no other byte.
    ///
    /// # Safety
    /// Those lanes' bytes must be readable.
    #[inline(always)]
    unsafe fn load_some<T: Copy>(from: *const T, values: &mut [T; HALF], mask: u16) {
        for lane in lanes_of(mask.into()) {
            // SAFETY: the caller's promise.
            values[lane] = unsafe { from.wrapping_add(lane).read_unaligned() };
        }
    }

    /// The one or two aligned bytes at each lane's source, of those in a mask. It may read the words between.
    ///
    /// # Safety
    /// The mask's bytes must be readable, and include each of those.
    #[inline(always)]
    unsafe fn pick_bytes(
        from: *const u8,
        _mask: u64,
        sources: [u32; HALF],
        count: usize,
    ) -> [u32; HALF] {
        sources.map(|source| {
            // SAFETY: the caller's promise.
            let byte = |it: usize| u32::from(unsafe { *from.add(source as usize + it) });
            (0..count).map(|it| byte(it) << (8 * it)).sum()
        })
    }

    /// As `store_some`, but past the caches where it can. [`finish_streaming`] must follow.
    ///
    /// # Safety
    /// The same.
    #[inline(always)]
    unsafe fn stream_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        // SAFETY: the caller's promise.
        unsafe { Self::store_some(to, values, mask) }
    }

    /// As `store_some`, but it may write the other lanes' bytes back as they are.
    ///
    /// # Safety
    /// Every lane's bytes must be writable, and in use by no other thread of the host.
    #[inline(always)]
    unsafe fn blend_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        // SAFETY: the caller's promise.
        unsafe { Self::store_some(to, values, mask) }
    }

    /// Writes the values of the mask's lanes, and touches no other byte.
    ///
    /// # Safety
    /// Those lanes' bytes must be writable.
    #[inline(always)]
    unsafe fn store_some<T: Copy>(to: *mut T, values: &[T; HALF], mask: u16) {
        // SAFETY: the caller's promise.
        unsafe {
            if mask == u16::MAX {
                return to.cast::<[T; HALF]>().write_unaligned(*values);
            }
            for lane in lanes_of(mask.into()) {
                // Hiding the values keeps the compiler from taking them apart for the case above too.
                let value = std::hint::black_box(values)[lane];
                to.wrapping_add(lane).write_unaligned(value);
            }
        }
    }
}

/// What every processor has.
pub struct Baseline;

impl Isa for Baseline {
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn signs(words: [u32; LANES]) -> Mask {
        use std::arch::x86_64::{__m128i, _mm_movemask_epi8, _mm_packs_epi16, _mm_packs_epi32};
        // SAFETY: every x86-64 has SSE2.
        unsafe {
            let [a, b, c, d, e, f, g, h] = std::mem::transmute::<[u32; LANES], [__m128i; 8]>(words);
            let low = _mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d));
            let high = _mm_packs_epi16(_mm_packs_epi32(e, f), _mm_packs_epi32(g, h));
            (_mm_movemask_epi8(low) | _mm_movemask_epi8(high) << 16) as Mask
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn signs(words: [u32; LANES]) -> Mask {
        (0..LANES).fold(0, |mask, lane| mask | words[lane] & 1 << lane)
    }
}

/// Lets a volatile access be at any address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);
