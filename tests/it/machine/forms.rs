//! Expands `forms.txt` into one small kernel, with its operands, for each opcode form.

use std::collections::BTreeMap;

use super::operands::{Kind, mix};

pub const BLOCK: usize = 64;
pub const HEADER: &str = ".version 8.1\n.target sm_90\n.address_size 64\n";

/// How far an approximation may be from the hardware's: either of the two is enough.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub last_places: u64,
    pub absolute: f64,
}

pub struct Form {
    pub text: String,
    pub tolerance: Option<Tolerance>,
    /// The text with a register for each operand.
    instructions: String,
    operands: BTreeMap<char, Kind>,
}

pub fn all() -> Vec<Form> {
    let table = std::fs::read_to_string(super::data("forms.txt")).unwrap();
    let (mut lists, mut forms) = (BTreeMap::new(), Vec::new());
    for line in table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.split_once(" = ") {
            Some((name, list)) => drop(lists.insert(name, list)),
            None => expand(line, &lists, &mut forms),
        }
    }
    forms
}

fn expand(line: &str, lists: &BTreeMap<&str, &str>, forms: &mut Vec<Form>) {
    if let Some((before, rest)) = line.split_once('(') {
        let (choices, after) = rest.split_once(')').unwrap();
        for choice in choices.split('|') {
            expand(&format!("{before}{choice}{after}"), lists, forms);
        }
    } else if let Some(at) = line.find('$') {
        for choice in lists[&line[at + 1..at + 2]].split(' ') {
            expand(&line.replace(&line[at..at + 2], choice), lists, forms);
        }
    } else {
        forms.push(Form::new(line));
    }
}

impl Form {
    fn new(line: &str) -> Self {
        let (text, tolerance) = line.split_once(" ~ ").unwrap_or((line, ""));
        let mut pieces = text.split(':');
        let (mut instructions, mut operands) = (pieces.next().unwrap().to_owned(), BTreeMap::new());
        for piece in pieces {
            let rest = piece.trim_start_matches(char::is_alphanumeric);
            let name = instructions.pop().unwrap();
            operands.insert(name, Kind::named(&piece[..piece.len() - rest.len()]));
            instructions += &format!("%{name}{rest}");
        }
        Self {
            text: text.to_owned(),
            tolerance: tolerance
                .split_once(' ')
                .map(|(last_places, absolute)| Tolerance {
                    last_places: last_places.parse().unwrap(),
                    absolute: absolute.parse().unwrap(),
                }),
            instructions,
            operands,
        }
    }

    fn kinds(&self, names: &str) -> Vec<Kind> {
        names
            .chars()
            .filter_map(|name| self.operands.get(&name).copied())
            .collect()
    }

    pub fn results(&self) -> Vec<Kind> {
        self.kinds("de")
    }

    /// Four words for each thread. The first threads get every combination of the commonest edges.
    pub fn inputs(&self) -> Vec<u64> {
        let kinds = self.kinds("abcf");
        let (threads, edges) = [(64, 1), (256, 96), (832, 24), (832, 8), (512, 4)][kinds.len()];
        let mut words = vec![0; threads * 4];
        for (thread, words) in words.chunks_mut(4).enumerate() {
            let (mut rest, mut previous) = (thread, 0);
            let has_edges = thread < usize::pow(edges, kinds.len() as u32);
            for (index, kind) in kinds.iter().enumerate() {
                let edge = has_edges.then(|| kind.edge(rest % edges)).flatten();
                let seed = mix((thread * 4 + index) as u64);
                words[index] = edge.unwrap_or_else(|| kind.random(thread, seed, previous));
                (rest, previous) = (rest / edges, words[index]);
            }
        }
        words
    }

    /// A kernel that loads the inputs, runs the form, and stores two words of results a thread.
    pub fn kernel(&self, name: &str) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        for (&name, kind) in &self.operands {
            let ty = kind
                .register_bits()
                .map_or("pred".to_owned(), |bits| format!("b{bits}"));
            before += &format!(".reg .{ty} %{name};\n");
            match ("abcf".find(name), "de".find(name), kind.register_bits()) {
                (Some(at), _, Some(_)) => {
                    before += &format!("ld.global.{ty} %{name}, [%in+{}];\n", at * 8)
                }
                (Some(at), _, None) => {
                    before += &format!(
                        "ld.global.b32 %t, [%in+{}]; setp.ne.b32 %{name}, %t, 0;\n",
                        at * 8
                    );
                }
                (_, Some(at), Some(_)) => {
                    after += &format!("st.global.{ty} [%out+{}], %{name};\n", at * 8)
                }
                (_, at, _) => {
                    let offset = at.unwrap() * 8;
                    after += &format!(
                        "selp.b32 %t, 1, 0, %{name}; st.global.b32 [%out+{offset}], %t;\n"
                    );
                }
            }
        }
        let instructions = &self.instructions;
        let extras = EXTRAS
            .iter()
            .filter(|(name, _)| instructions.contains(name));
        let extras: String = extras.map(|(_, definition)| *definition).collect();
        format!(
            ".visible .entry {name}(.param .u64 inputs, .param .u64 results) {{
            .reg .b32 %t, %i; .reg .b64 %in, %out;
            mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mad.lo.u32 %i, %i, {BLOCK}, %t;
            ld.param.u64 %in, [inputs]; mad.wide.u32 %in, %i, 32, %in;
            ld.param.u64 %out, [results]; mad.wide.u32 %out, %i, 16, %out;
            {extras}{before}{instructions};\n{after}}}\n"
        )
    }
}

/// Registers that only some forms use. A thread's global bytes are those of its inputs.
const EXTRAS: [(&str, &str); 4] = [
    ("%global", ".reg .b64 %global; mov.b64 %global, %in;\n"),
    ("%generic", ".reg .b64 %generic;\n"),
    (
        "%shared",
        ".shared .align 16 .b8 cells[1024]; .reg .b64 %shared;
        mov.u64 %shared, cells; mad.wide.u32 %shared, %t, 16, %shared;\n",
    ),
    (
        "%half",
        ".reg .b32 %half; and.b32 %half, %t, 16; shl.b32 %half, 0xffff, %half;\n",
    ),
];
