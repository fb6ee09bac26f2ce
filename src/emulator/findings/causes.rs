//! Advice about a bad access. Each piece needs evidence, and with none the facts stand alone.

use std::sync::LazyLock;

use regex::Regex;

use super::names::type_size;
use super::scene::{Parameter, Scene};
use super::{SourceLine, source};
use crate::cxx::tokens;
use crate::emulator::exec::{MemoryFault, Region, Space};
use crate::emulator::memory::{Allocation, is_array_handle, is_device_address};
use crate::geometry::{Limits, Shape, Violation, WARP_SIZE};
use crate::words::counted;

const WRAP: i64 = 1 << 32;
/// How far below zero an unsigned index is believed to have gone.
const UNDERFLOW: i64 = 1 << 20;
/// How far past a pointer an address is believed to have come from it.
const REACH: u64 = 1 << 30;

/// A sentence to add if the launch is illegal, and its grid would do for a block.
pub fn swapped_launch(limits: &Limits, shape: Shape) -> Option<&'static str> {
    let (grid, block) = (shape.block, shape.grid);
    let is_too_large = matches!(
        limits.check_shape(shape),
        Err(Violation::Threads { .. } | Violation::Block { .. })
    );
    // `<<<1, 3000>>>` wants more blocks, and not blocks of one thread.
    let is_swapped = is_too_large
        && block.count() >= WARP_SIZE.into()
        && limits.check_shape(Shape { grid, block }).is_ok();
    is_swapped.then_some(
        "The two numbers would be legal the other way round: a launch is <<<blocks, threads>>>.",
    )
}

impl Scene {
    /// The pointer and its allocation, if the address is what an index gives once it has wrapped.
    pub(super) fn wrapped_index(&self, address: u64) -> Option<(Allocation, &Parameter, String)> {
        let host = self.host?;
        self.pointers().find_map(|pointer| {
            let allocation = host.allocation(pointer.value)?;
            let room = (allocation.address + allocation.size - pointer.value).cast_signed();
            let offset = address.wrapping_sub(pointer.value).cast_signed();
            let advice = [pointer.element_size()?, 1].into_iter().find_map(|unit| {
                let unit = unit.cast_signed();
                let index = Some(offset / unit).filter(|_| offset % unit == 0)?;
                if (-WRAP / 2..-UNDERFLOW).contains(&index) && index + WRAP <= room / unit {
                    let meant = index + WRAP;
                    return Some(format!(
                        "The index overflowed an int: {meant} wraps round to {index}. Compute it in size_t."
                    ));
                }
                let below = WRAP - index;
                ((1..UNDERFLOW).contains(&below) && room / unit < WRAP - UNDERFLOW).then(|| {
                    format!("That is -{below} as an unsigned int: the index went below 0.")
                })
            })?;
            Some((allocation, pointer, advice))
        })
    }

    pub(super) fn overrun_cause(
        &self,
        bad: &MemoryFault,
        at: Option<&SourceLine>,
    ) -> Option<String> {
        let region = bad.region.as_ref()?;
        if bad.space == Space::Shared && region.size == 0 {
            return Some("Its size in bytes must be the third value in <<< >>>.".into());
        }
        let element = self.element(region, bad.address, at);
        let code =
            (self.heading.as_ref().zip(at)).and_then(|(from, to)| source::body_up_to(from, to));
        let code = code.as_deref();
        let offset = bad.address.checked_sub(region.address)?;
        if let Some(pitch) = region
            .allocation
            .as_ref()
            .and_then(|it| self.host?.pitch(it))
        {
            return Some(self.pitch_cause(region, offset, pitch, bad.size.into(), code));
        }
        let (index, count) = element.index_and_count()?;
        (element.type_name.as_deref())
            .and_then(|it| self.count_for_bytes(bad, region, it))
            .or_else(|| self.guard_cause(&element.buffer, index, count, code?))
    }

    /// The allocation has as many bytes as it should have elements.
    fn count_for_bytes(&self, bad: &MemoryFault, region: &Region, element: &str) -> Option<String> {
        let (bytes, size) = (region.size, type_size(element).filter(|size| *size > 1)?);
        let (what, sized_at) = match &region.allocation {
            Some(allocation) => ("allocation", (self.origin)(allocation)?),
            None if bad.space == Space::Shared && self.dynamic_shared == bytes => {
                ("launch's shared memory", self.launched_at.clone()?)
            }
            None => return None,
        };
        if bad.address - region.address >= bytes * size || source::may_use_sizeof(&sized_at) {
            return None;
        }
        let named = self.counts().find(|(_, value)| *value == bytes);
        let (block, all) = self.threads()?;
        let count = match named {
            Some((name, _)) => format!("{name} is {bytes}"),
            None if region.allocation.is_none() && (block..block * 2).contains(&bytes) => {
                format!("a block has {block} threads")
            }
            None if (bytes..bytes + block).contains(&all) => {
                format!("the launch has {all} threads")
            }
            None => return None,
        };
        Some(format!(
            "The {what} has {bytes} bytes and {count}. Is `* sizeof({element})` missing at {sized_at}?"
        ))
    }

    fn pitch_cause(
        &self,
        region: &Region,
        offset: u64,
        pitch: u64,
        size: u64,
        code: Option<&str>,
    ) -> String {
        let rows = region.size / pitch;
        let counts_bytes = |code: &str| {
            ["char", "int8_t", "byte", "sizeof", "/", ">>"]
                .iter()
                .any(|it| code.contains(it))
        };
        let given = self.integers().find(|it| it.value == pitch).filter(|_| {
            size > 1
                && offset % (pitch * size) < pitch
                && offset / (pitch * size) < rows
                && code.is_some_and(|code| !counts_bytes(code))
        });
        match given {
            Some(Parameter { name, .. }) => format!(
                "That row starts at {} times the pitch in elements, but {name} counts bytes. \
                 Add it to a char pointer.",
                offset / (pitch * size)
            ),
            None => format!(
                "At its pitch of {pitch} bytes that is in row {}, and it has {}.",
                offset / pitch,
                counted(rows, "row")
            ),
        }
    }

    /// `code` is the kernel up to the end of the access's line.
    fn guard_cause(&self, buffer: &str, index: u64, count: u64, code: &str) -> Option<String> {
        static TEST: LazyLock<Regex> = regex!(r"(?-u:\b)(?:if|for|while|min|assert)\s*\(|[?%]");
        let (_, all) = self.threads()?;
        let is_spare_thread = all > count && index < all;
        if !TEST.is_match(code) && code.contains("threadIdx") {
            return is_spare_thread.then(|| {
                format!(
                    "The launch has {all} threads, and nothing tests the index. Is a bounds check missing?"
                )
            });
        }
        // A test tells something only if it is of the very variable that is the index.
        let words = Vec::from_iter(tokens(code).map(|it| it.text));
        let line = words.split(|it| *it == "\n").rfind(|it| !it.is_empty())?;
        let mut accesses = line.windows(4).filter(|it| it[..2] == [buffer, "["]);
        let variable = accesses.next().filter(|it| it[3] == "]")?[2];
        accesses
            .all(|it| it[2..] == [variable, "]"])
            .then_some(())?;
        let is_sign = |word: &str| matches!(word, "<" | "<=" | ">" | ">=");
        let is_tested =
            |pair: &[&str]| pair.contains(&variable) && pair.iter().any(|it| is_sign(it));
        let sets_from_thread = |statement: &&[&str]| {
            statement.windows(2).any(|it| it == [variable, "="]) && statement.contains(&"threadIdx")
        };
        let setting = words.split(|it| *it == ";").find(sets_from_thread);
        let is_clamped = |it: &[&str]| it.iter().any(|it| matches!(*it, "%" | "&" | "min" | "?"));
        if !words.windows(2).any(is_tested) && setting.is_some_and(|it| !is_clamped(it)) {
            return Some(format!(
                "Nothing tests {variable}. Is a bounds check missing?"
            ));
        }
        let mut tests = words
            .windows(4)
            .filter(|it| it[0] == variable && is_sign(it[1]));
        tests.find_map(|test| {
            let (sign, name) = (test[1], test[2]);
            let is_whole = matches!(test[3], ")" | ";" | "&&" | "||" | "?");
            let limit = self.integers().find(|it| is_whole && it.name == name)?.value;
            match sign {
                "<=" | ">" if index == count && limit == count => Some(format!(
                    "{name} is {limit}, and the test `{sign} {name}` lets an index of {limit} through."
                )),
                "<" | ">=" if index < limit => {
                    Some(format!("The kernel tests {variable} against {name}, which is {limit}."))
                }
                _ => None,
            }
        })
    }

    fn threads(&self) -> Option<(u64, u64)> {
        let Shape { grid, block } = self.shape?;
        Some((block.count(), block.count().saturating_mul(grid.count())))
    }

    /// Each integer parameter, then each product of two.
    fn counts(&self) -> impl Iterator<Item = (String, u64)> {
        let products = self.integers().enumerate().flat_map(|(index, a)| {
            let others = self.integers().skip(index);
            others.map(|b| {
                (
                    format!("{} * {}", a.name, b.name),
                    a.value.saturating_mul(b.value),
                )
            })
        });
        (self.integers().map(|it| (it.name.clone(), it.value))).chain(products)
    }

    /// Where the kernel got a pointer to host memory, if it was not simply given one.
    pub(super) fn host_pointer_cause(&self, address: u64) -> Option<String> {
        let host = self.host?;
        if let Some(name) = host.variable(address) {
            return Some(format!(
                "This is the host's address of {name}. Use cudaGetSymbolAddress, or name {name} in the kernel."
            ));
        }
        if is_array_handle(address) {
            return Some("It is a cudaArray_t, which a kernel can reach only through a texture or a surface.".into());
        }
        if host.is_class_table(address) {
            return Some("The object was made on the host, so its virtual functions are the host's. Construct it in a kernel.".into());
        }
        let distance = |word: u64| {
            address
                .checked_sub(word)
                .filter(|it| *it < REACH && !is_device_address(word))
        };
        let nearest = |bytes: &[u8]| {
            let words = bytes.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it));
            words.filter_map(distance).min()
        };
        let clues = self.parameters.iter().flat_map(|it| {
            let name = &it.name;
            let direct = nearest(&it.bytes).map(|distance| {
                let words = format!("{name} was passed by value, and a pointer in it is the host's.");
                (distance, it.pointee.is_none().then_some(words))
            });
            let held = it.pointee.as_ref().and_then(|_| host.allocation(it.value));
            let held = held.and_then(|it| nearest(&host.contents(&it))).map(|distance| {
                let words = format!(
                    "{name} is on the device, but the pointers in it are the host's. What they point \
                     to needs its own cudaMalloc and copy."
                );
                (distance, Some(words))
            });
            direct.into_iter().chain(held)
        });
        clues.min()?.1
    }
}
