//! A capture's memory: what each region is called, what it holds, and who points into it.

use super::kernel::Kernel;
use super::quoted;
use crate::arrays::{Element, Number};
use crate::emulator::capture::{Capture, Region};
use crate::launch::entries::source_name;
use crate::launch::types::Type;

pub struct Regions<'a> {
    /// In the order of their addresses.
    all: Vec<Named<'a>>,
    /// For each argument that is a pointer, its region and its offset there.
    pointers: Vec<Option<(usize, u64)>>,
    /// Whether any address stands elsewhere than in such an argument.
    needs_addresses: bool,
    folder: &'a str,
}

struct Named<'a> {
    region: &'a Region,
    name: String,
    /// The argument under which it is written out.
    host: Option<usize>,
    element: Option<Element>,
    /// Whether the kernel's own types say so.
    is_declared: bool,
    is_relocated: bool,
    is_expected: bool,
}

/// None if TOML has no number that gives these bytes.
pub fn toml_number(element: Element, bytes: &[u8]) -> Option<String> {
    match element.get(bytes) {
        Number::Whole(whole @ (0 | 1)) if element == Element::Bool => {
            Some((whole == 1).to_string())
        }
        Number::Whole(whole) if element != Element::Bool => {
            Some(i64::try_from(whole).ok()?.to_string())
        }
        Number::Real(real) if !real.is_nan() => {
            let shown = element.show(bytes);
            let mut back = [0; 8];
            element.put(Number::Real(shown.parse().ok()?), &mut back);
            (back[..element.bytes()] == bytes[..element.bytes()]).then_some(shown)
        }
        _ => None,
    }
}

impl<'a> Regions<'a> {
    pub fn new(capture: &'a Capture, kernel: &Kernel, folder: &'a str) -> Self {
        let mut regions = Self {
            all: capture.regions.iter().map(Named::plain).collect(),
            pointers: Vec::new(),
            needs_addresses: false,
            folder,
        };
        regions.all.sort_by_key(|it| it.region.address);
        for (parameter, bytes) in kernel.parameters.iter().zip(&capture.arguments) {
            let may_point = match parameter.of {
                Type::Pointer(_) => true,
                Type::Opaque(8) => kernel.source.is_none(),
                _ => false,
            };
            let word = bytes[..].try_into().ok().filter(|_| may_point);
            let pointer = word.and_then(|word| regions.find(u64::from_le_bytes(word)));
            regions.needs_addresses |= pointer.is_none() && regions.has_addresses(bytes);
            regions.pointers.push(pointer);
        }
        for index in 0..regions.all.len() {
            regions.describe(index, capture, kernel);
        }
        regions
    }

    fn find(&self, address: u64) -> Option<(usize, u64)> {
        let index = self
            .all
            .partition_point(|it| it.region.address <= address)
            .checked_sub(1)?;
        let region = self.all[index].region;
        let offset = address - region.address;
        (offset <= region.before.len() as u64).then_some((index, offset))
    }

    pub fn has_addresses(&self, bytes: &[u8]) -> bool {
        (bytes.as_chunks().0.iter()).any(|word| self.find(u64::from_le_bytes(*word)).is_some())
    }

    fn describe(&mut self, index: usize, capture: &Capture, kernel: &Kernel) {
        let region = self.all[index].region;
        let is_user = |argument: &usize| self.pointers[*argument].is_some_and(|it| it.0 == index);
        let users = Vec::from_iter((0..self.pointers.len()).filter(is_user));
        let pointee = |argument: &usize| match &kernel.parameters[*argument].of {
            Type::Pointer(to) => (**to).clone(),
            _ => Type::Unknown,
        };
        let fits = |bytes: usize| region.before.len().is_multiple_of(bytes);
        let shared = users.first().map(pointee);
        let shared = shared.filter(|first| {
            users.iter().all(|it| pointee(it) == *first) && fits(first.bytes() as usize)
        });
        let host = users
            .iter()
            .find(|it| self.pointers[**it] == Some((index, 0)));
        let host = host
            .filter(|_| shared.is_some() && region.variable.is_none())
            .copied();
        let declared = shared
            .and_then(|it| it.element())
            .filter(|_| region.variable.is_none());
        // What a source declares must not be contradicted by a guess.
        let may_guess = kernel.source.is_none() || host.is_none() && region.variable.is_none();
        let hinted = region.element.filter(|it| may_guess && fits(it.bytes()));
        let element = declared.or(hinted);
        let contents = || std::iter::once(&region.before).chain(&region.after);
        let is_relocated = element.is_none_or(|it| it.bytes() == 8 && !it.is_real())
            && contents().any(|it| self.has_addresses(it));
        let guessed =
            || (may_guess && !is_relocated).then(|| likely_element(region, &capture.ptx))?;
        let is_written = users.iter().any(|it| !kernel.parameters[*it].is_read_only);
        let name = match (&region.variable, host) {
            (Some(symbol), _) => Some(source_name(symbol).0)
                .filter(|path| {
                    path.chars()
                        .all(|c| c.is_alphanumeric() || "_:".contains(c))
                })
                .unwrap_or_else(|| symbol.clone()),
            (None, Some(host)) => match &kernel.parameters[host].key {
                number if number.parse::<u32>().is_ok() => format!("argument{number}"),
                name => name.clone(),
            },
            (None, None) => format!("memory_{}", index + 1),
        };
        self.needs_addresses |= is_relocated;
        self.all[index] = Named {
            region,
            name,
            host,
            element: element.or_else(guessed),
            is_declared: declared.is_some() && host.is_some(),
            is_relocated,
            is_expected: region
                .after
                .as_ref()
                .is_some_and(|after| is_written || *after != region.before),
        };
    }

    /// What to write for an argument, if it is a pointer.
    pub fn pointer(&self, argument: usize) -> Option<String> {
        let (index, offset) = (*self.pointers.get(argument)?)?;
        let (named, name) = (&self.all[index], quoted(&self.all[index].name));
        Some(match offset {
            _ if named.host == Some(argument) => self.table(named),
            0 => format!("{{ buffer = {name} }}"),
            _ => format!("{{ buffer = {name}, offset_bytes = {offset} }}"),
        })
    }

    fn table(&self, named: &Named) -> String {
        let path = |name: String| quoted(&format!("{}/{name}", self.folder));
        let (region, after) = (named.region, named.after());
        let mut keys = vec![format!("file = {}", path(named.file_name("")))];
        let element = named
            .element
            .filter(|_| !named.is_declared || named.element == Some(Element::Bf16));
        keys.extend(element.map(|it| format!("type = \"{it}\"")));
        keys.extend(
            after
                .filter(|_| named.is_expected)
                .map(|it| format!("expect = {}", path(it))),
        );
        if self.needs_addresses || region.variable.is_some() {
            keys.push(format!("address = {:#x}", region.address));
        }
        keys.extend(named.is_relocated.then(|| "relocate = true".into()));
        format!("{{ {} }}", keys.join(", "))
    }

    fn entries(&self, is_wanted: impl Fn(&Named) -> bool) -> Vec<(String, String)> {
        let wanted = self.all.iter().filter(|it| is_wanted(it));
        wanted.map(|it| (it.name.clone(), self.table(it))).collect()
    }

    pub fn buffers(&self) -> Vec<(String, String)> {
        self.entries(|it| it.host.is_none() && it.region.variable.is_none())
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        self.entries(|it| it.region.variable.is_some())
    }

    /// The name, type and bytes of each file that the tables name.
    pub fn files(&self) -> impl Iterator<Item = (String, Option<Element>, &[u8])> {
        self.all.iter().flat_map(|named| {
            let before = (named.file_name(""), &named.region.before);
            let after = named
                .after()
                .filter(|it| named.is_expected && *it != before.0);
            let files = [before]
                .into_iter()
                .chain(after.zip(named.region.after.as_ref()));
            files.map(|(name, bytes)| (name, named.stored_element(), &bytes[..]))
        })
    }
}

impl<'a> Named<'a> {
    fn plain(region: &'a Region) -> Self {
        Self {
            region,
            name: String::new(),
            host: None,
            element: None,
            is_declared: false,
            is_relocated: false,
            is_expected: false,
        }
    }

    /// NumPy has no bfloat16, and widening it could change the bits of a NaN.
    fn stored_element(&self) -> Option<Element> {
        self.element.map(|it| {
            if it == Element::Bf16 {
                Element::U16
            } else {
                it
            }
        })
    }

    fn file_name(&self, suffix: &str) -> String {
        let name = self
            .name
            .replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        format!("{name}{suffix}.{}", self.element.map_or("bin", |_| "npy"))
    }

    fn after(&self) -> Option<String> {
        let after = self.region.after.as_ref()?;
        Some(self.file_name(if *after == self.region.before {
            ""
        } else {
            ".after"
        }))
    }
}

/// Float32, if the kernel has no other reals and the results look like some. A GPU's and the CPU's
/// may then differ in their last bits. Small integers would be denormal.
fn likely_element(region: &Region, ptx: &str) -> Option<Element> {
    let is_single = ptx.contains(".f32") && !["f16", ".f64"].iter().any(|it| ptx.contains(it));
    let (words, rest) = region.after.as_ref().unwrap_or(&region.before).as_chunks();
    let reals = words
        .iter()
        .map(|it| f32::from_le_bytes(*it).abs())
        .filter(|it| *it != 0.0);
    let (likely, all) = reals.fold((0, 0), |(likely, all), real| {
        (likely + u64::from((1e-15..1e15).contains(&real)), all + 1)
    });
    (is_single && rest.is_empty() && all > 0 && likely * 10 >= all * 9).then_some(Element::F32)
}
