//! A value for each template argument, each part of the shape and each parameter.

use regex::{Regex, escape};

use super::reach::{Blocks, Reach, Size};
use super::rows::{Row, RowKind};
use crate::arrays::Element;
use crate::cxx;
use crate::geometry::expr::{Answers, Context};
use crate::geometry::launch::{Body, Launch, Mode};
use crate::geometry::source::{Headers, Outline};
use crate::geometry::{Axis, Dim3};
use crate::launch::headings::{Heading, Headings, Parameter};
use crate::launch::types::Type;

/// Whole numbers that are not the size of an array, by words in their names.
const SMALL: [(&str, i128); 7] = [
    ("radius|halo|^r$|pad", 2),
    (
        "channel|^(k|kernel|filter|mask|window)_?(size|width|w|h)$|ksize",
        3,
    ),
    ("iter|steps|repeat|rounds", 4),
    ("offset|start|begin|shift|^base", 0),
    (
        "stride|^step|^inc|dilation|seed|flag|mode|^val|^key|target|threshold",
        1,
    ),
    ("bins|buckets", 256),
    ("^ld[a-z]?$|pitch", 160),
];
/// Sides that any usual tile divides, and that no two products of are equal.
const SIDES: [i128; 3] = [64, 96, 160];
const MANY_SIDES: [i128; 4] = [4, 8, 16, 32];
/// Sizes with which formulas are tried.
const TRIALS: [[i128; 2]; 4] = [[608, 992], [1184, 736], [416, 1312], [928, 544]];
const MANY_TRIALS: [[i128; 2]; 7] = [
    [37, 53],
    [59, 41],
    [43, 67],
    [71, 47],
    [61, 79],
    [83, 73],
    [89, 97],
];

pub struct Guesser<'a> {
    heading: &'a Heading,
    all: &'a Headings,
    /// Each template parameter's name and argument.
    template: Vec<(String, String)>,
    /// The kernel with those, and no arguments.
    launch: Option<Launch>,
    /// What the source's own launch of it has, if that is plain.
    own_block: Option<Dim3>,
    rank: usize,
    /// The source, for its constants.
    text: &'a str,
    headers: Headers<'a>,
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(&format!("(?i-u){pattern}")).is_ok_and(|it| it.is_match(text))
}

fn captured<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    Some(Regex::new(pattern).ok()?.captures(text)?.get(1)?.as_str())
}

impl<'a> Guesser<'a> {
    pub fn new(
        text: &'a str,
        heading: &'a Heading,
        all: &'a Headings,
        headers: Headers<'a>,
    ) -> Self {
        let uses = |axis| matches(&format!(r"(thread|block)Idx\s*\.\s*{axis}"), &heading.body);
        let is_flat = !matches(r"threadIdx\s*\.\s*[yz]", &heading.body);
        let template = heading.template.iter().enumerate().map(|(index, it)| {
            let name = it.name.clone().unwrap_or(format!("<{}>", index + 1));
            let usual = match it.written.split(' ').next() {
                Some("typename" | "class") if matches("ind|idx", &name) => "int",
                Some("typename" | "class") => "float",
                Some("bool") => "true",
                _ if matches("block|threads", &name) && is_flat => "256",
                _ if matches("block|tile|^b[mnk]$|size|dim", &name) => "16",
                _ => "4",
            };
            (name, it.default.clone().unwrap_or(usual.into()))
        });
        let mut guesser = Self {
            heading,
            all,
            template: template.collect(),
            launch: None,
            own_block: None,
            rank: ["y", "z"].iter().rposition(uses).map_or(1, |last| last + 2),
            text,
            headers,
        };
        let launches = guesser.launches("1");
        let (ours, own) = launches
            .into_iter()
            .partition::<Vec<_>, _>(|it| guesser.is_ours(it));
        let none = Answers::new();
        let side = |expr| {
            u32::try_from(Context::host(&none).uniform(expr).ok()?)
                .ok()
                .filter(|it| *it > 0)
        };
        guesser.own_block = own.iter().find_map(|it| {
            Some(Dim3::new(
                side(&it.block[0])?,
                side(&it.block[1])?,
                side(&it.block[2])?,
            ))
        });
        guesser.launch = ours.into_iter().next();
        guesser
    }

    /// The source's launches of the kernel, and one of our own with this block.
    fn launches(&self, block: &str) -> Vec<Launch> {
        let arguments = Vec::from_iter(self.template.iter().map(|it| &*it.1)).join(", ");
        let arguments = if arguments.is_empty() {
            arguments
        } else {
            format!("<{arguments}>")
        };
        let name = &self.heading.name;
        let given = Vec::from_iter(
            self.heading
                .parameters
                .iter()
                .map(|it| it.name.as_deref().unwrap_or("0")),
        )
        .join(", ");
        let text = format!(
            "{}\nvoid warpdeck_guess() {{ {name}{arguments}<<<1, {block}>>>({given}); }}",
            self.text
        );
        let mut launches = Outline::read_with(&text, self.headers).launches().to_vec();
        launches.retain(|it| it.kernel == *name && !it.statements.is_empty());
        launches
    }

    fn is_ours(&self, launch: &Launch) -> bool {
        (launch.statements.iter()).any(|lines| *lines.start() >= self.text.split('\n').count())
    }

    /// The value of arithmetic on the source's constants and the template's arguments.
    fn constant(&self, arithmetic: &str) -> Option<u32> {
        let launches = self.launches(&self.instantiated(arithmetic));
        let ours = launches.iter().find(|it| self.is_ours(it))?;
        u32::try_from(
            Context::host(&Answers::new())
                .uniform(&ours.block[0])
                .ok()?,
        )
        .ok()
    }

    fn instantiated(&self, text: &str) -> String {
        let each = cxx::tokens(text).map(|token| {
            let argument = self.template.iter().find(|it| it.0 == token.text);
            let space = if token.spaced { " " } else { "" };
            format!("{space}{}", argument.map_or(token.text, |it| &it.1))
        });
        each.collect()
    }

    fn type_of(&self, parameter: &Parameter) -> (String, Option<Type>) {
        let name = self.instantiated(&parameter.type_name());
        let name = name
            .replace("__restrict__", "")
            .replace(" *", "*")
            .trim()
            .to_owned();
        let is_rows = name.contains('[') || name.contains("(*");
        let of = Type::named(&name).or(is_rows.then(|| Type::Pointer(Type::Unknown.into())));
        (name, of)
    }

    /// The whole-number parameters: the sizes with their values, and the rest.
    fn integers(&self) -> (Vec<(Size, i128)>, Vec<(String, i128)>) {
        let is_integer = |it: &&Parameter| matches!(self.type_of(it).1, Some(Type::Number(element)) if !element.is_real() && element.bytes() > 1);
        let names = self
            .heading
            .parameters
            .iter()
            .filter(is_integer)
            .filter_map(|it| it.name.clone());
        let (mut sizes, mut fixed) = (Vec::new(), Vec::new());
        for name in names {
            match SMALL.iter().find(|it| matches(it.0, &name)) {
                Some((_, value)) => fixed.push((name, *value)),
                None => sizes.push(name),
            }
        }
        let (count, is_line) = (
            sizes.len(),
            self.rank == 1 && !self.heading.body.contains("for"),
        );
        let each = sizes.into_iter().enumerate().map(|(index, name)| {
            let value = match count {
                1 if is_line
                    || self.rank == 1
                        && !matches(
                            &format!(r"\*\s*{0}\b|\b{0}\s*\*", escape(&name)),
                            &self.heading.body,
                        ) =>
                {
                    1024
                }
                ..=3 => SIDES[index],
                _ => MANY_SIDES[index.min(3)],
            };
            let trials = match count {
                ..=2 => TRIALS[index],
                3 => TRIALS[index].map(|it| it / 32 * 16),
                _ => MANY_TRIALS[index % MANY_TRIALS.len()],
            };
            (Size { name, trials }, value)
        });
        (each.collect(), fixed)
    }

    fn block(&self, reach: &mut Reach) -> Dim3 {
        let body = &self.heading.body;
        let uses = |axis: Axis| matches(&format!(r"threadIdx\s*\.\s*{axis}"), body);
        let usual = match (uses(Axis::Y), uses(Axis::Z)) {
            (_, true) => Dim3::new(8, 8, 4),
            (true, _) => Dim3::new(16, 16, 1),
            _ if !uses(Axis::X) && body.contains("blockIdx") => Dim3::ONE,
            _ => Dim3::line(256),
        };
        // No constant is mistaken for the size of this block.
        reach.block = Dim3::new(7, 7, 7);
        let shared = |axis: Axis| {
            let extents = captured(r"__shared__[^;\[]*\[([^;=,]*)\]", body)?;
            let extents = Vec::from_iter(extents.rsplit("]["));
            let is_tile = extents.len() == usual.rank()
                && !body.contains("blockDim.x)")
                && !body.contains("+= blockDim");
            let size = self.constant(extents.get(axis as usize).filter(|_| is_tile)?)?;
            // A tile's padding is no thread's.
            Some(1 << size.checked_ilog2()?).filter(|it| *it >= 64 || usual.rank() > 1)
        };
        let sides = Axis::ALL.map(|axis| match reach.step(axis) {
            _ if !uses(axis) => usual[axis],
            Some((step @ 2..=1024, true)) if step % 7 != 0 => step as u32,
            _ => shared(axis).unwrap_or(usual[axis]),
        });
        let guessed = Some(Dim3::from(sides)).filter(|it| it.count() <= 1024);
        let heading = self
            .text
            .lines()
            .skip(*self.heading.lines.start())
            .take(3)
            .collect::<String>();
        let bound =
            captured(r"__launch_bounds__\s*\(([^,)]*)", &heading).and_then(|it| self.constant(it));
        let block = self.own_block.or(guessed).unwrap_or(usual);
        bound
            .filter(|it| u64::from(*it) < block.count() && block.rank() == 1)
            .map_or(block, Dim3::line)
    }

    fn grid(&self, reach: &Reach) -> Vec<Blocks> {
        let mut unused = Vec::from_iter(reach.sizes.iter().filter(|it| !reach.uses(&it.name)));
        let each = Axis::ALL.into_iter().take(self.rank).map(|axis| {
            let is_used = matches(&format!(r"blockIdx\s*\.\s*{axis}"), &self.heading.body);
            let is_hidden = self.rank == 1 && !self.heading.body.contains("threadIdx");
            let number = |blocks: i128| Blocks {
                formula: blocks.to_string(),
                trials: [blocks; 2],
            };
            let by_threads = reach.step(axis).is_none_or(|(step, _)| {
                step > 1 && reach.sizes.iter().all(|it| step % it.trials[0] != 0)
            });
            let nearest = reach
                .sizes
                .iter()
                .rev()
                .nth(axis as usize)
                .or(reach.sizes.first());
            match reach.grid_by_guard(axis) {
                Some(blocks) => blocks,
                None if !is_used && !is_hidden => number(1),
                None => match unused.pop().or(nearest.filter(|_| by_threads)) {
                    Some(size) => reach.grid_for(axis, size),
                    None => number(4),
                },
            }
        });
        each.collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        let row = |name: &str, kind, type_name: &str, text: String| Row {
            name: name.into(),
            kind,
            type_name: type_name.into(),
            text,
        };
        let (sizes, fixed) = self.integers();
        let unread = Body::default();
        let mut reach = Reach {
            launch: self.launch.as_ref(),
            body: self.launch.as_ref().map_or(&unread, |it| &it.body),
            block: Dim3::ONE,
            sizes: sizes.iter().map(|it| it.0.clone()).collect(),
            fixed,
        };
        reach.block = self.block(&mut reach);
        let grid = self.grid(&reach);
        let templates = self.template.iter().zip(&self.heading.template);
        let mut rows =
            Vec::from_iter(templates.map(|((name, text), it)| {
                row(name, RowKind::Template, &it.type_name(), text.clone())
            }));
        let blocks = Vec::from_iter(grid.iter().map(|it| &*it.formula)).join(", ");
        let threads = Axis::ALL[..reach.block.rank()]
            .iter()
            .map(|axis| reach.block[*axis].to_string());
        rows.push(row("grid", RowKind::Extent, "blocks", blocks));
        rows.push(row(
            "block",
            RowKind::Extent,
            "threads",
            Vec::from_iter(threads).join(", "),
        ));
        if let Some(element) = captured(
            r"extern\s+__shared__\s+([^;\[]*?)\w+\s*\[",
            &self.heading.body,
        ) {
            let bytes = Type::named(&self.instantiated(element)).map_or(8, |it| it.bytes().max(4));
            let threads = ["block.x", "block.y", "block.z"][..reach.block.rank()].join(" * ");
            rows.push(row(
                "shared_bytes",
                RowKind::SharedBytes,
                "",
                format!("2 * {threads} * {bytes}"),
            ));
        }
        // For an array whose indices depend on data, or are not followed.
        let ample = match &reach.sizes[..] {
            [] => Axis::ALL[..self.rank]
                .iter()
                .map(|it| format!("grid.{it} * block.{it}"))
                .collect(),
            [one] if self.rank > 1 => vec![one.name.clone(); self.rank],
            all => Vec::from_iter(all.iter().map(|it| it.name.clone())),
        };
        let ample = ample.join(" * ");
        let is_input = |parameter: &Parameter| {
            let mut accesses = reach
                .body
                .accesses
                .iter()
                .filter(|it| Some(&it.array) == parameter.name.as_ref());
            let is_const = parameter
                .written
                .split('*')
                .next()
                .is_some_and(|it| it.contains("const"));
            is_const
                || accesses.clone().next().is_some() && accesses.all(|it| it.mode == Mode::Read)
        };
        let is_pointer = |it: &&Parameter| matches!(self.type_of(it).1, Some(Type::Pointer(_)));
        let has_input = self
            .heading
            .parameters
            .iter()
            .filter(is_pointer)
            .any(is_input);
        for (number, parameter) in (1..).zip(&self.heading.parameters) {
            let name = parameter.name.clone().unwrap_or(number.to_string());
            let (type_name, of) = self.type_of(parameter);
            let sized = sizes.iter().find(|it| it.0.name == name).map(|it| it.1);
            let whole = sized.or(reach.fixed.iter().find(|it| it.0 == name).map(|it| it.1));
            let is_read = reach
                .body
                .accesses
                .iter()
                .any(|it| it.array == name && it.mode == Mode::Read);
            let (kind, text) = match (&of, whole) {
                (Some(Type::Pointer(to)), _) => {
                    let bins = reach
                        .fixed
                        .iter()
                        .find(|it| it.1 == 256)
                        .map(|it| it.0.clone());
                    let is_counted = reach
                        .body
                        .accesses
                        .iter()
                        .any(|it| it.array == name && it.mode == Mode::Atomic);
                    let count = reach
                        .length(&name, &grid)
                        .or(is_counted.then(|| bins.unwrap_or("256".into())));
                    let count = count.unwrap_or_else(|| ample.clone());
                    let fill = if is_input(parameter) || is_read && !has_input {
                        "random"
                    } else {
                        "zeros"
                    };
                    (
                        RowKind::Pointer,
                        match **to {
                            Type::Unknown if type_name.contains("void") => {
                                format!("{{ {fill} = \"{count}\", type = \"float32\" }}")
                            }
                            Type::Pointer(_) => format!(
                                "[{}]",
                                vec![format!("{{ {fill} = \"{ample}\" }}"); 4].join(", ")
                            ),
                            _ => format!("{fill} {count}"),
                        },
                    )
                }
                (_, Some(whole)) => (RowKind::Value, whole.to_string()),
                _ => (RowKind::Value, self.value(parameter, 0)),
            };
            rows.push(row(&name, kind, &type_name, text));
        }
        rows
    }

    /// In TOML, for what is neither an array nor its size, and for a structure's fields.
    fn value(&self, parameter: &Parameter, depth: usize) -> String {
        let name = parameter.name.as_deref().unwrap_or_default();
        if let Some(count) =
            captured(r"\[(.+)\]$", &parameter.written).and_then(|it| self.constant(it))
        {
            let element = Parameter {
                written: parameter
                    .written
                    .split('[')
                    .next()
                    .unwrap_or_default()
                    .into(),
                ..parameter.clone()
            };
            return format!(
                "[{}]",
                vec![self.value(&element, depth); count.min(256) as usize].join(", ")
            );
        }
        let (type_name, of) = self.type_of(parameter);
        let is_it = |record: &&crate::launch::headings::Record| {
            cxx::tokens(&type_name).any(|it| it.text == record.name)
        };
        match (
            of,
            self.all.records.iter().find(is_it).filter(|_| depth < 4),
        ) {
            (Some(Type::Number(Element::Bool)), _) => "true".into(),
            (Some(Type::Number(element)), _) if element.is_real() => {
                let usual = [
                    ("eps", "1e-5"),
                    ("^dt$|^lr$|rate|step", "0.01"),
                    ("alpha|scale|factor|^a$", "2.0"),
                ];
                usual
                    .iter()
                    .find(|it| matches(it.0, name))
                    .map_or("1.0", |it| it.1)
                    .into()
            }
            (Some(Type::Number(element)), _) => {
                let small = SMALL.iter().find(|it| matches(it.0, name)).map(|it| it.1);
                small
                    .unwrap_or(SIDES[0])
                    .min(*element.limits().end())
                    .to_string()
            }
            (Some(Type::Pointer(_)), _) => format!("{{ random = {} }}", SIDES[0] * SIDES[0]),
            (Some(Type::Record(_, fields)), _) => {
                format!("[{}]", vec!["1"; fields.len()].join(", "))
            }
            (_, Some(record)) => {
                let each = record.fields.iter().map(|it| {
                    format!(
                        "{} = {}",
                        it.name.as_deref().unwrap_or_default(),
                        self.value(it, depth + 1)
                    )
                });
                format!("{{ {} }}", Vec::from_iter(each).join(", "))
            }
            _ => "0".into(),
        }
    }
}
