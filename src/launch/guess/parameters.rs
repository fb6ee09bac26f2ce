//! A value for each of a kernel's parameters, and the rows of its form.

use regex::escape;

use super::kernel::{Guesser, captured, matches};
use super::reach::{Blocks, Reach, Size};
use super::rows::{Row, RowKind};
use crate::arrays::Element;
use crate::cxx;
use crate::geometry::launch::{Body, Mode};
use crate::geometry::{Axis, Dim3};
use crate::launch::headings::{Parameter, Record};
use crate::launch::types::Type;

const BINS: i128 = 256;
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
    ("bins|buckets", BINS),
    ("^ld[a-z]?$|pitch", 160),
];
/// Sides that any usual tile divides, and that no two products of are equal.
const SIDES: [i128; 3] = [64, 96, 160];
const MANY_SIDES: [i128; 4] = [4, 8, 16, 32];
/// Sizes with which formulas are tried.
const TRIALS: [[i128; 2]; 4] = [[608, 992], [1184, 736], [416, 1312], [928, 544]];
const LINE_TRIALS: [i128; 2] = [18_592, 39_776];
const MANY_TRIALS: [[i128; 2]; 7] = [
    [37, 53],
    [59, 41],
    [43, 67],
    [71, 47],
    [61, 79],
    [83, 73],
    [89, 97],
];

type Valued<T> = Vec<(T, i128)>;

impl Guesser<'_> {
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
    fn integers(&self) -> (Valued<Size>, Valued<String>) {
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
                1 if self.rank == 1 => LINE_TRIALS,
                ..=2 => TRIALS[index],
                3 => TRIALS[index].map(|it| it / 32 * 16),
                _ => MANY_TRIALS[index % MANY_TRIALS.len()],
            };
            (Size { name, trials }, value)
        });
        (each.collect(), fixed)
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
        for (number, parameter) in (1..).zip(&self.heading.parameters) {
            let name = parameter.name.clone().unwrap_or(number.to_string());
            let (type_name, of) = self.type_of(parameter);
            let sized = sizes.iter().find(|it| it.0.name == name).map(|it| it.1);
            let whole = sized.or(reach.fixed.iter().find(|it| it.0 == name).map(|it| it.1));
            let (kind, text) = match (&of, whole) {
                (Some(Type::Pointer(to)), _) => {
                    (RowKind::Pointer, self.array(parameter, to, &reach, &grid))
                }
                // One block has a thread for each element.
                (_, Some(_))
                    if sizes.len() == 1
                        && sized.is_some()
                        && self.is_one_block()
                        && reach.block.count() > 1 =>
                {
                    (RowKind::Value, reach.block.x.to_string())
                }
                (_, Some(whole)) => (RowKind::Value, whole.to_string()),
                _ => (RowKind::Value, self.value(parameter, 0)),
            };
            rows.push(row(&name, kind, &type_name, text));
        }
        rows
    }

    /// What fills the array behind a pointer, and how much of it.
    fn array(&self, parameter: &Parameter, to: &Type, reach: &Reach, grid: &[Blocks]) -> String {
        let modes = |parameter: &Parameter| {
            let own = (reach.body.accesses.iter())
                .filter(|it| Some(&it.array) == parameter.name.as_ref());
            Vec::from_iter(own.map(|it| it.mode))
        };
        let is_input = |parameter: &Parameter| {
            let is_const =
                (parameter.written.split('*').next()).is_some_and(|it| it.contains("const"));
            matches!(self.type_of(parameter).1, Some(Type::Pointer(_)))
                && (is_const || modes(parameter) == [Mode::Read])
        };
        let (name, own) = (
            parameter.name.as_deref().unwrap_or_default(),
            modes(parameter),
        );
        let is_updated = own.contains(&Mode::Read)
            || matches(
                &format!(r"\b{}\s*\[[^;=]*\]\s*[*/]=", escape(name)),
                &self.heading.body,
            );
        let is_random =
            is_input(parameter) || is_updated && !self.heading.parameters.iter().any(is_input);
        let fill = if is_random { "random" } else { "zeros" };
        // For an array whose indices depend on data, or are not followed.
        let ample = match &reach.sizes[..] {
            [] => Axis::ALL[..self.rank]
                .iter()
                .map(|it| format!("grid.{it} * block.{it}"))
                .collect(),
            [one] if self.rank == 1 && matches!(to, Type::Number(_)) => {
                vec![one.name.clone(), "32".into()]
            }
            [one] => vec![one.name.clone(); self.rank],
            all => Vec::from_iter(all.iter().map(|it| it.name.clone())),
        };
        let ample = ample.join(" * ");
        let bins = reach.fixed.iter().find(|it| it.1 == BINS);
        let bins = bins.map_or(BINS.to_string(), |it| it.0.clone());
        let count = reach
            .length(name, grid)
            .or(own.contains(&Mode::Atomic).then_some(bins));
        let count = count.unwrap_or_else(|| ample.clone());
        // Its numbers may choose among a histogram's few bins.
        let counted = reach
            .body
            .accesses
            .iter()
            .filter(|it| it.mode == Mode::Atomic);
        let few = counted
            .filter_map(|it| reach.length(&it.array, grid)?.parse::<i128>().ok())
            .find(|it| (2..BINS).contains(it));
        match (to, few) {
            (Type::Number(element), Some(bins)) if is_random && !element.is_real() => {
                format!("{{ random = \"{count}\", max = {} }}", bins - 1)
            }
            (Type::Unknown, _) if parameter.written.contains("void") => {
                format!("{{ {fill} = \"{count}\", type = \"float32\" }}")
            }
            (Type::Pointer(_), _) => format!(
                "[{}]",
                vec![format!("{{ {fill} = \"{ample}\" }}"); 4].join(", ")
            ),
            _ => format!("{fill} {count}"),
        }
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
        let is_it = |record: &&Record| cxx::tokens(&type_name).any(|it| it.text == record.name);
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
