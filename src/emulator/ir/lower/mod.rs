//! Lowers a kernel, and every function that it can call, from PTX to the typed form.

mod decoder;
mod emit;
mod layout;
mod operands;

use std::collections::HashMap;
use std::ops::Range;

use super::{Invariant, ItemId, Kernel, MAX_STACK_BYTES, Param, Register, Routine};
use super::{RuntimeFunction, Symbol, Symbols};
use crate::emulator::ptx::{Function, Operand, StateSpace, Width};
use crate::emulator::simd::Vectors;
pub use decoder::{Decoded, Decoder, Unsupported};
pub use emit::Pure;

/// Turns one instruction into the typed form.
pub type Lowering = fn(&mut Decoder) -> Decoded;

/// What all the functions of one kernel share while they are lowered.
struct Unit<'a> {
    symbols: &'a Symbols,
    arguments: &'a [Param],
    opcodes: Lowering,
    kernel: Kernel,
    /// The function of each routine. Those past `kernel.routines` are still to be lowered.
    functions: Vec<ItemId>,
    has_pointer_targets: bool,
    shared_addresses: HashMap<ItemId, u32>,
}

/// One function while it is lowered.
struct Scope<'a> {
    module: usize,
    function: &'a Function,
    /// Its first registers are the PTX's own, with the same numbers.
    routine: Routine,
    invariants: HashMap<(Width, Invariant), Register>,
    /// The flag of `add.cc` and its kin.
    carry: Option<Register>,
    /// Where each local or parameter variable lies in the frame.
    frame: Vec<Range<u32>>,
    shared_addresses: HashMap<usize, u32>,
}

pub fn lower(
    symbols: &Symbols,
    id: ItemId,
    arguments: &[Param],
    vectors: Vectors,
    opcodes: Lowering,
) -> Kernel {
    let mut unit = Unit {
        symbols,
        arguments,
        opcodes,
        kernel: Kernel {
            vectors,
            ..Kernel::default()
        },
        functions: vec![id],
        has_pointer_targets: false,
        shared_addresses: HashMap::new(),
    };
    while let Some(&next) = unit.functions.get(unit.kernel.routines.len()) {
        let routine = unit.lower(next);
        unit.kernel.routines.push(routine);
    }
    if unit
        .kernel
        .runtime_calls()
        .any(RuntimeFunction::takes_buffer)
    {
        unit.reserve_launch_buffer();
    }
    unit.kernel
}

impl Unit<'_> {
    /// It is in the kernel's own frame, since a function that asks for it may return it.
    fn reserve_launch_buffer(&mut self) {
        let functions = self.symbols.modules.iter().flat_map(|it| &it.functions);
        let sizes = functions.filter(|it| it.is_kernel).map(|kernel| {
            let params = kernel.variables[..kernel.param_count].iter();
            params.fold(0u64, |end, it| {
                end.next_multiple_of(it.align.into()) + it.size
            })
        });
        let size = sizes.max().unwrap_or(0).clamp(16, MAX_STACK_BYTES.into()) as u32;
        let frame = &mut self.kernel.routines[0].frame_bytes;
        let start = frame.next_multiple_of(64);
        *frame = start + size.next_multiple_of(16);
        self.kernel.launch_buffer = start..*frame;
    }

    fn routine_for(&mut self, id: ItemId) -> usize {
        let known = self.kernel.routines_by_address.entry(id.function_address());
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
        let (frame, frame_align) = lay_out_frame(function);
        let (results, params) = frame.split_at(function.result_count);
        let routine = Routine {
            name: function.name.clone(),
            registers: function.registers.clone(),
            frame_bytes: frame.last().map_or(0, |last| last.end),
            frame_align,
            params: params[..function.param_count].to_vec(),
            results: results.to_vec(),
            variables: frame.clone(),
            ..Routine::default()
        };
        // ptxas lays them out in the order that they are declared.
        let variables = function.variables.iter().enumerate();
        let shared = variables.filter(|(_, it)| it.space == StateSpace::Shared);
        let shared_addresses = shared
            .map(|(index, it)| (index, self.kernel.shared.add(&it.name, it.size, it.align)))
            .collect();
        let mut scope = Scope {
            module: id.module,
            function,
            routine,
            invariants: HashMap::new(),
            carry: None,
            frame,
            shared_addresses,
        };
        let first_site = self.kernel.sites.len();
        let body = (function.body.iter())
            .map(|instruction| decoder::lower_instruction(self, &mut scope, instruction));
        let blocks = layout::arrange(body.collect(), first_site);
        Routine {
            blocks,
            ..scope.routine
        }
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
