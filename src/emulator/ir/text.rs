//! Prints the typed form. With `{:#}`, each result also says how it varies.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::passes::{Shape, Variation, Variations};
use super::{
    Callee, Instruction, Invariant, Kernel, Nans, Operation, Ordering, Register, Routine, Stop,
};
use crate::emulator::ptx::Width;

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let letter = match self.width {
            Width::Predicate => 'p',
            Width::Narrow => 'r',
            Width::Wide => 'd',
        };
        write!(f, "{letter}{}", self.index)
    }
}

impl Display for Invariant {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let axis = |axis: usize| ['x', 'y', 'z'][axis];
        match *self {
            Self::Constant(value @ ..0x1_0000) => write!(f, "{value}"),
            Self::Constant(value) => write!(f, "{value:#x}"),
            Self::Argument { offset, .. } => write!(f, "%argument+{offset}"),
            Self::Frame(offset) => write!(f, "%frame+{offset}"),
            Self::Thread(it) => write!(f, "%tid.{}", axis(it)),
            Self::BlockSize(it) => write!(f, "%ntid.{}", axis(it)),
            Self::Block(it) => write!(f, "%ctaid.{}", axis(it)),
            Self::GridSize(it) => write!(f, "%nctaid.{}", axis(it)),
            other => write!(f, "%{}", lowercase(other)),
        }
    }
}

impl Display for Variation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let shape = match self.shape {
            Shape::Uniform => "uniform",
            Shape::Patterned => "patterned",
            Shape::Varying => "varying",
        };
        let by_block = if self.by_block { ", by block" } else { "" };
        let by_data = if self.by_data { ", by data" } else { "" };
        write!(f, "{shape}{by_block}{by_data}")
    }
}

fn lowercase(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        (self.routines.iter()).try_for_each(|routine| self.write_routine(routine, f))
    }
}

impl Kernel {
    fn write_routine(&self, routine: &Routine, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}:", routine.name)?;
        let invariants: HashMap<_, _> = routine.invariants.iter().copied().collect();
        let variations = f.alternate().then(|| Variations::of(routine));
        let name = |it: &Register| {
            invariants
                .get(it)
                .map_or(it.to_string(), |it| it.to_string())
        };
        let blocks = routine.blocks.iter().enumerate();
        let blocks = blocks.map(|(number, block)| (format!("b{number}"), &block.instructions));
        let prologue = (!routine.prologue.is_empty()).then(|| ("once".into(), &routine.prologue));
        for (label, instructions) in prologue.into_iter().chain(blocks) {
            writeln!(f, "{label}:")?;
            for instruction in instructions {
                write!(f, "  ")?;
                if let Some(guard) = instruction.guard {
                    let not = if guard.is_negated { "!" } else { "" };
                    write!(f, "@{not}{} ", name(&guard.register))?;
                }
                let list = |all: &[Register]| all.iter().map(name).collect::<Vec<_>>().join(", ");
                if !instruction.results.is_empty() {
                    write!(f, "{} = ", list(&instruction.results))?;
                }
                let text = format!("{} {}", self.verb(instruction), list(&instruction.inputs));
                write!(f, "{}", text.trim_end())?;
                if let (Some(all), Some(&result)) = (&variations, instruction.results.first()) {
                    write!(f, "  ; {}", all.get(result))?;
                }
                if let Some(location) = &self.sites[instruction.site].location {
                    write!(f, "  ; line {}", location.line)?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }

    fn verb(&self, instruction: &Instruction) -> String {
        let own = &*self.sites[instruction.site].name;
        match &instruction.operation {
            Operation::Copy => "copy".into(),
            Operation::Compute(it) if let Nans::Relaxed = it.nans => format!("{own}.anynan"),
            Operation::Compute(function) => function.name.unwrap_or(own).into(),
            Operation::Transfer(it) => {
                let mut parts = vec![lowercase(it.kind), lowercase(it.addressing)];
                parts.extend((it.ordering != Ordering::Weak).then(|| lowercase(it.ordering)));
                format!(
                    "{}.{}{:+}",
                    parts.join("."),
                    lowercase(it.element),
                    it.offset
                )
            }
            Operation::Query(query) => format!("query.{}", lowercase(query)),
            Operation::Locate(_) => format!("locate.{own}"),
            Operation::Vote => "vote".into(),
            Operation::Collective(_) => format!("collective.{own}"),
            Operation::WholeWarp(_) => format!("whole_warp.{own}"),
            Operation::Meet(_) => format!("meet.{own}"),
            Operation::Call(call) => match call.callee {
                Callee::Routine(routine) => format!("call {}", self.routines[routine].name),
                Callee::Pointer => "call".into(),
                Callee::Driver(function) => format!("call.{}", lowercase(function)),
            },
            Operation::Jump(target) => format!("jump b{target}"),
            Operation::Switch(targets) => {
                let targets: Vec<_> = targets.iter().map(|it| format!("b{it}")).collect();
                format!("switch [{}]", targets.join(", "))
            }
            Operation::Return => "return".into(),
            Operation::Exit => "exit".into(),
            Operation::Stop(Stop::Unsupported(name)) => format!("unsupported {name}"),
            Operation::Fence(..)
            | Operation::Sample(_)
            | Operation::Sleep
            | Operation::Copies(_)
            | Operation::Alloca(_)
            | Operation::Barrier { .. }
            | Operation::Stop(Stop::Trap) => own.into(),
        }
    }
}
