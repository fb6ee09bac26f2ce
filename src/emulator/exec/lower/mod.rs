//! Lowers a kernel, and every function that it can call, from PTX to [`Code`].

mod allocator;
mod decoder;
mod emit;
mod layout;
mod operands;

use std::collections::HashMap;
use std::ops::Range;

use super::code::{Code, Control, Effect, Op, Routine, Site};
use super::frames::MAX_STACK_BYTES;
use super::program::{ItemId, Param, Symbol, Symbols};
use crate::emulator::ptx::{Function, Operand, StateSpace};
use allocator::Allocator;
pub use decoder::{Decoded, Decoder, Unsupported};
use layout::Layout;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Copies of invariant values are left out, and arithmetic on them moves to the prologue.
    Speed,
    /// Every instruction keeps an op, so that an observer sees each line run.
    Observation,
}

/// What all the functions of one kernel share while they are lowered.
struct Unit<'a> {
    symbols: &'a Symbols,
    arguments: &'a [Param],
    purpose: Purpose,
    code: Code,
    /// The function of each routine. Those past `code.routines` are still to be lowered.
    functions: Vec<ItemId>,
    has_pointer_targets: bool,
    shared_addresses: HashMap<ItemId, u32>,
}

/// One function while it is lowered.
struct Scope<'a> {
    module: usize,
    function: &'a Function,
    registers: Allocator,
    /// Where each local or parameter variable lies in the frame.
    frame: Vec<Range<u32>>,
    shared_addresses: HashMap<usize, u32>,
}

pub fn kernel(symbols: &Symbols, id: ItemId, arguments: &[Param], purpose: Purpose) -> Code {
    let mut unit = Unit {
        symbols,
        arguments,
        purpose,
        code: Code::default(),
        functions: vec![id],
        has_pointer_targets: false,
        shared_addresses: HashMap::new(),
    };
    while let Some(&next) = unit.functions.get(unit.code.routines.len()) {
        let routine = unit.lower(next);
        unit.code.routines.push(routine);
    }
    unit.code
}

impl Unit<'_> {
    fn routine_for(&mut self, id: ItemId) -> usize {
        let known = self.code.routines_by_address.entry(id.function_address());
        *known.or_insert_with(|| {
            self.functions.push(id);
            self.functions.len() - 1
        })
    }

    /// Takes in each function that a pointer could name, whichever kernel made the pointer.
    fn include_pointer_targets(&mut self) {
        let symbols = self.symbols;
        for (number, module) in symbols.modules.iter().enumerate() {
            let in_tables = module
                .variables
                .iter()
                .flat_map(|variable| &variable.addresses);
            let mut names: Vec<&str> = in_tables.map(|part| part.symbol.as_str()).collect();
            for instruction in module.functions.iter().flat_map(|function| &function.body) {
                if let [_, Operand::Symbol(name)] = &instruction.operands[..]
                    && instruction.opcode() != "call"
                {
                    names.push(name);
                }
            }
            for name in names {
                if let Some(&Symbol::Function(id)) = symbols.find(number, name)
                    && !symbols.function(id).is_kernel
                {
                    self.routine_for(id);
                }
            }
        }
    }

    fn lower(&mut self, id: ItemId) -> Routine {
        let function = self.symbols.function(id);
        let layout = Layout::new(&function.body);
        let (frame, frame_align) = lay_out_frame(function);
        let mut scope = Scope {
            module: id.module,
            function,
            registers: Allocator::new(function, &layout),
            frame,
            shared_addresses: HashMap::new(),
        };
        let entry = self.code.ops.len();
        self.lower_blocks(&mut scope, &layout);
        let (results, params) = scope.frame.split_at(function.result_count);
        let (registers, invariants) = scope.registers.finish();
        Routine {
            entry,
            registers,
            invariants,
            frame_bytes: scope.frame.last().map_or(0, |last| last.end),
            frame_align,
            params: params[..function.param_count].to_vec(),
            results: results.to_vec(),
        }
    }

    fn lower_blocks(&mut self, scope: &mut Scope, layout: &Layout) {
        let entry = self.code.ops.len();
        let mut starts = vec![0; layout.blocks.len()];
        for (place, &number) in layout.order.iter().enumerate() {
            let block = &layout.blocks[number];
            starts[number] = self.code.ops.len();
            for index in block.instructions.clone() {
                decoder::lower_instruction(self, scope, index, &block.targets);
            }
            if let Some(next) = block.next
                && layout.order.get(place + 1) != Some(&next)
            {
                self.push_jump(next);
            }
        }
        // Until now a branch has named a block.
        for op in &mut self.code.ops[entry..] {
            match &mut op.effect {
                Effect::Branch(target) => *target = starts[*target],
                Effect::Control(control) => {
                    if let Control::Switch { targets, .. } = &mut **control {
                        targets
                            .iter_mut()
                            .for_each(|target| *target = starts[*target]);
                    }
                }
                Effect::Run(_) | Effect::SyncThreads => {}
            }
        }
    }

    fn push_jump(&mut self, block: usize) {
        let location = self
            .code
            .sites
            .last()
            .and_then(|site| site.location.clone());
        self.code.ops.push(Op {
            guard: None,
            effect: Effect::Branch(block),
        });
        self.code.sites.push(Site {
            location,
            ..Site::default()
        });
    }
}

/// Each variable's bytes of the frame, which are none if it lives elsewhere, and their alignment.
fn lay_out_frame(function: &Function) -> (Vec<Range<u32>>, u32) {
    let (mut end, mut align) = (0u32, 16);
    let ranges = function
        .variables
        .iter()
        .enumerate()
        .map(|(index, variable)| {
            let is_argument = function.is_kernel && index < function.param_count;
            if is_argument || !matches!(variable.space, StateSpace::Local | StateSpace::Param) {
                return end..end;
            }
            align = align.max(variable.align);
            let start = end.next_multiple_of(variable.align);
            // Past the limit a variable is cut short, and what is missing of it is out of bounds.
            end = start
                + variable
                    .size
                    .min(MAX_STACK_BYTES.saturating_sub(start).into()) as u32;
            start..end
        });
    (ranges.collect(), align)
}
