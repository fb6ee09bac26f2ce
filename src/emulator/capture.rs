//! One launch as it was found in a running program, on a GPU or in the emulator.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::findings::{bare_name, demangle};
use super::ptx::{self, Operand};
use crate::arrays::Element;
use crate::geometry::Shape;
use crate::words::counted;

/// The memory that a capture holds unless the user agrees to more.
pub const LIMIT_MB: u64 = 256;

/// Which launch to take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    /// Its name, with or without its scope and template arguments, or its symbol.
    pub kernel: String,
    /// Among the launches of that kernel, from 1.
    pub nth: u64,
    /// On the sum of the regions' sizes.
    pub limit_bytes: u64,
}

impl Wanted {
    pub fn names(&self, symbol: &str) -> bool {
        is_name_of(&self.kernel, symbol)
    }

    /// Words for a [`Taken::Missed`].
    pub fn why_missed(&self, launches: u64, kernels: &[String]) -> String {
        let kernel = bare_name(&self.kernel);
        match (launches, kernels) {
            (0, []) => "the program ended before it launched any kernel".into(),
            (0, _) => {
                let (some, more) = kernels.split_at(kernels.len().min(20));
                let more = if more.is_empty() { "" } else { " and more" };
                format!(
                    "the program never launched {}, only {}{more}",
                    self.kernel,
                    some.join(", ")
                )
            }
            _ => format!(
                "the program ended after {} of {kernel}",
                counted(launches, "run")
            ),
        }
    }
}

/// Such as `0.3 MB`, rounded up.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(100_000) as f64 / 10.0)
}

/// Whether a user may mean `symbol` by `name`.
pub fn is_name_of(name: &str, symbol: &str) -> bool {
    let squeezed = |text: &str| text.replace(' ', "");
    let (wanted, signature) = (
        squeezed(name),
        demangle(symbol).replace("(anonymous namespace)::", ""),
    );
    let whole = squeezed(signature.strip_prefix("void ").unwrap_or(&signature));
    let is_whole_name = |(at, _): (usize, &str)| {
        let (before, after) = (&whole[..at], &whole[at + wanted.len()..]);
        let is_outermost = before.matches('<').count() == before.matches('>').count()
            && before.matches('(').count() == before.matches(')').count();
        (before.is_empty() || before.ends_with("::") && is_outermost)
            && (after.is_empty() || after.starts_with(['<', '(']))
    };
    [symbol, &bare_name(symbol)].contains(&name) || whole.match_indices(&wanted).any(is_whole_name)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Taken {
    Whole(Box<Capture>),
    /// It is past the limit, and nothing was copied.
    TooLarge {
        bytes: u64,
    },
    /// The program ended first, after so many launches of that kernel. `kernels` names all that ran.
    Missed {
        launches: u64,
        kernels: Vec<String>,
    },
}

/// The regions' bytes follow the rest as they are, which spares a copy of them at each end.
impl Taken {
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let regions = match self {
            Self::Whole(capture) => &capture.regions[..],
            _ => &[],
        };
        let sizes = Vec::from_iter(
            regions
                .iter()
                .map(|it| (it.before.len(), it.after.is_some())),
        );
        let head = postcard::to_stdvec(&(self, sizes)).map_err(io::Error::other)?;
        let mut out = BufWriter::new(File::create(path)?);
        out.write_all(&head.len().to_ne_bytes())?;
        let contents = (regions.iter()).flat_map(|it| [&it.before].into_iter().chain(&it.after));
        for bytes in [&head].into_iter().chain(contents) {
            out.write_all(bytes)?;
        }
        out.flush()
    }

    /// None unless all of it was saved.
    pub fn read(path: &Path) -> Option<Self> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let mut next = |size: usize| {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size).ok()?;
            let read = (&mut file).take(size as u64).read_to_end(&mut bytes).ok()?;
            (read == size).then_some(bytes)
        };
        let head = usize::from_ne_bytes(next(size_of::<usize>())?.try_into().ok()?);
        let (mut taken, sizes): (Self, Vec<(usize, bool)>) =
            postcard::from_bytes(&next(head)?).ok()?;
        if let Self::Whole(capture) = &mut taken {
            for (region, (size, has_after)) in capture.regions.iter_mut().zip(sizes) {
                region.before = next(size)?;
                if has_after {
                    region.after = Some(next(size)?);
                }
            }
        }
        Some(taken)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// The kernel's name in the PTX.
    pub symbol: String,
    /// Empty if the program had only machine code.
    pub ptx: String,
    pub source: Source,
    /// Of the first parameters, where no C++ gives them.
    pub names: Vec<String>,
    /// Flags that it was compiled with, and that its project does not give.
    pub flags: Vec<String>,
    pub shape: Shape,
    pub shared_bytes: u32,
    pub is_cooperative: bool,
    /// The bytes of each. Pointers are known by the regions that they point into.
    pub arguments: Vec<Vec<u8>>,
    /// They do not overlap.
    pub regions: Vec<Region>,
    /// The allocations that an allocator cut some of those regions from.
    pub segments: Vec<Region>,
}

/// What a kernel can be compiled from again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The PTX's line table is asked.
    #[default]
    Unknown,
    /// It may be a Python file, with the kernel in a string.
    File(PathBuf),
    /// The program made it up as it ran.
    Text(String),
    None,
}

impl Capture {
    /// Whether its kernel, or a function that that names, reads a texture or uses a surface.
    pub fn uses_texels(&self) -> bool {
        const OPCODES: [&str; 4] = ["tex", "tld4", "suld", "sust"];
        let may = OPCODES
            .iter()
            .any(|it| self.ptx.contains(&format!("{it}.")));
        let Some(module) = may.then(|| ptx::parse(&self.ptx).ok()).flatten() else {
            return false;
        };
        let (mut unseen, mut names) = (Vec::from_iter(&module.functions), vec![&self.symbol]);
        while let Some(name) = names.pop() {
            let functions = unseen.extract_if(.., |it| it.name == *name);
            for instruction in functions.flat_map(|it| &it.body) {
                if OPCODES.contains(&instruction.opcode()) {
                    return true;
                }
                for operand in &instruction.operands {
                    if let Operand::Symbol(name) = operand {
                        names.push(name);
                    }
                }
            }
        }
        false
    }

    pub fn drop_unused_variables(&mut self) {
        let is_used = |name: &String| may_use(&self.ptx, &self.symbol, name);
        self.regions.retain(|it| it.variable.iter().all(is_used));
    }

    /// Puts the segments in place of what was cut from them, and says whether there were any.
    pub fn widen(&mut self) -> bool {
        let segments = std::mem::take(&mut self.segments);
        let span = |it: &Region| it.address..it.address + it.before.len() as u64;
        let is_inside = |it: &Region| segments.iter().any(|all| span(all).contains(&it.address));
        self.regions.retain(|it| !is_inside(it));
        let has_any = !segments.is_empty();
        self.regions.extend(segments);
        has_any
    }
}

/// Memory that the launch can reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub address: u64,
    /// The symbol of the `__device__` or `__constant__` variable that it is.
    pub variable: Option<String>,
    /// Its type, if known. The kernel's signature comes before this.
    pub element: Option<Element>,
    #[serde(skip)]
    pub before: Vec<u8>,
    /// None if the launch did not get to its end.
    #[serde(skip)]
    pub after: Option<Vec<u8>>,
}

/// Whether a kernel, or a function that it might call, names a variable of its PTX.
pub fn may_use(ptx: &str, kernel: &str, variable: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let (mut is_other_kernel, mut mentions) = (false, 0);
    for line in ptx.lines() {
        let words = || line.split(|c| !is_name(c));
        if line.contains(".entry ") {
            is_other_kernel = !words().any(|word| word == kernel);
        } else if line.starts_with('}') || line.starts_with(';') {
            is_other_kernel = false;
        } else if !is_other_kernel && line.contains(variable) && !line.contains("//") {
            mentions += words().filter(|word| *word == variable).count();
        }
    }
    // The first is its declaration.
    mentions > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_named_with_as_much_detail_as_the_user_likes() {
        let names = |kernel: &str| {
            let wanted = Wanted {
                kernel: kernel.into(),
                nth: 1,
                limit_bytes: 0,
            };
            wanted.names("_ZN2ns3sumIfLi4EEEvPT_")
        };
        for right in ["sum", "ns::sum", "sum<float,4>", "ns::sum<float, 4>"] {
            assert!(names(right), "{right}");
        }
        for wrong in ["um", "su", "ns", "float", "sum<int, 4>", "other::sum"] {
            assert!(!names(wrong), "{wrong}");
        }
    }
}
