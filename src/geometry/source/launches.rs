//! Records launches, and what their kernels do with arrays.

use std::mem;
use std::rc::Rc;

use super::Kernel;
use super::declarations::Declared;
use super::function::Function;
use super::reader::{Array, Operand, Pointer, Reader, Target, unknown_extent};
use super::syntax::{Form, Syntax};

use super::types;
use crate::geometry::expr::{BinaryOp, Expr, Type};
use crate::geometry::launch::{Access, Body, Launch, Mode, Site, written_out};

const MAX_LAUNCHES: usize = 1024;

impl<'a> Reader<'a> {
    pub fn kernels(&self) -> Vec<Kernel> {
        let kernels = self.functions.iter().filter(|it| it.is_kernel);
        let describe = |it: &Rc<Function>| Kernel {
            name: it.name.to_owned(),
            line: it.line,
        };
        kernels.map(describe).collect()
    }

    /// Reads `main`, then each function with a launch that was not reached from it, and last each
    /// kernel that was never launched. Callers tend to come below what they call.
    pub fn follow_program(&mut self) {
        let mut roots = self.functions.clone();
        roots.reverse();
        roots.sort_by_key(|it| (it.name != "main", it.is_kernel));
        let globals = self.slots.clone();
        for function in roots {
            let may_launch = function.name == "main" || function.body.has_token("<<<");
            if function.was_read.get() || self.launches.len() == MAX_LAUNCHES {
                continue;
            } else if function.is_kernel {
                let shape = ["grid", "block"].map(|name| Operand::Extent(unknown_extent(name)));
                self.add_launch(
                    function.name,
                    Some(&function),
                    &[],
                    shape.into(),
                    Vec::new(),
                );
            } else if may_launch {
                self.enter(&function, &[], Vec::new(), |_, _, value| value);
            }
            self.slots.clone_from(&globals);
            self.tensors.clear();
        }
    }

    pub fn launch(&mut self, kernel: &Syntax, configuration: &[Syntax], arguments: &[Syntax]) {
        let configuration = configuration.iter().map(|it| self.operand(it)).collect();
        let arguments: Vec<_> = arguments.iter().map(|it| self.operand(it)).collect();
        let (name, template) = match &kernel.form {
            Form::Name(name, template) => (*name, &template[..]),
            _ => (kernel.text, &[][..]),
        };
        if self.on_host() && !self.rehearsing {
            let function = self.function(name, arguments.len());
            self.add_launch(
                name,
                function.as_deref(),
                template,
                configuration,
                arguments,
            );
        }
    }

    fn add_launch(
        &mut self,
        name: &str,
        function: Option<&Function<'a>>,
        template: &[&str],
        configuration: Vec<Operand>,
        arguments: Vec<Operand>,
    ) {
        let mut configuration = configuration.into_iter().map(Operand::into_extent);
        let (Some(grid), Some(block)) = (configuration.next(), configuration.next()) else {
            return;
        };
        if self.launches.len() == MAX_LAUNCHES {
            return;
        }
        let body = function.map(|it| self.read_kernel(it, template, arguments));
        self.launches.push(Launch {
            kernel: name.to_owned(),
            statements: self
                .callers
                .iter()
                .chain(&self.statement)
                .cloned()
                .collect(),
            definition: function.map(|it| it.lines.clone()),
            grid,
            block,
            dynamic_shared: configuration
                .next()
                .map_or(Expr::int(0), |[bytes, ..]| bytes),
            dynamic_shared_opt_in: self.shared_opt_ins.get(name).cloned(),
            body: body.unwrap_or_default(),
        });
    }

    pub fn read_kernel(
        &mut self,
        kernel: &Function<'a>,
        template: &[&str],
        arguments: Vec<Operand>,
    ) -> Body {
        let host = (
            mem::take(&mut self.conditions),
            mem::take(&mut self.callers),
        );
        self.kernel = Some(Body::default());
        self.enter(kernel, template, arguments, Self::kernel_argument);
        (self.conditions, self.callers) = host;
        let mut body = self.kernel.take().unwrap_or_default();
        body.accesses.sort_by_key(|access| access.mode);
        body
    }

    /// A kernel knows an array by its parameter's name.
    fn kernel_argument(
        &mut self,
        parameter: &Declared<'a>,
        value: Option<Operand>,
    ) -> Option<Operand> {
        let Some(element) = parameter.element() else {
            return value.or_else(|| Some(parameter.unknown()));
        };
        let row = self.row_of(parameter);
        let element = if row.is_empty() {
            element
        } else {
            parameter.base.clone()
        };
        let known = match &value {
            Some(Operand::Pointer(pointer)) if pointer.is_at_start() => {
                self.length(pointer, &element)
            }
            _ => None,
        };
        let unknown = || Expr::unknown(&format!("length of {}", parameter.name), Type::Long);
        let array = Array {
            name: parameter.name.to_owned(),
            length: known.unwrap_or_else(unknown),
            element_size: types::size(&element),
            is_const: parameter.is("const"),
        };
        let target = Target::Array(Rc::new(array));
        let pointer = Pointer::new(target, &element);
        Some(Operand::Pointer(Pointer { row, ..pointer }))
    }

    fn length(&self, pointer: &Pointer, element: &str) -> Option<Expr> {
        let bytes = match &pointer.target {
            Target::Untracked => return None,
            Target::Array(array) => return Some(array.length.clone()),
            Target::Allocation(bytes) => bytes,
            Target::Tensor(name, its_own) => {
                let count = self.elements(name)?;
                return Some(match its_own.zip(types::size(element)) {
                    Some((from, to)) if from != to => {
                        let bytes = Expr::binary(BinaryOp::Mul, count, Expr::int(from.into()));
                        Expr::binary(BinaryOp::Div, bytes, Expr::int(to.into()))
                    }
                    _ => count,
                });
            }
        };
        let element = types::size(element).map_or(&*pointer.element, |_| element);
        let size = self.size_of(element);
        match (&size, written_out(bytes)) {
            (Expr::Literal(_), _) => Some(Expr::binary(BinaryOp::Div, bytes.clone(), size)),
            // The size of a structure is not known, but it cancels out of `n * sizeof(S)`.
            (_, Expr::Binary(BinaryOp::Mul, factors)) => {
                let place = factors.iter().position(|factor| *factor == size)?;
                Some(factors[1 - place].clone())
            }
            _ => None,
        }
    }

    /// Notes that the thread reaches the element that `pointer` points to.
    pub fn record(&mut self, pointer: &Pointer, mode: Mode) {
        let Target::Array(array) = &pointer.target else {
            return;
        };
        let mode = if array.is_const { Mode::Read } else { mode };
        let site = self.site(match types::size(&pointer.element) == array.element_size {
            true => pointer.offset.clone().bounded(),
            false => Expr::Opaque,
        });
        let line = self.statement.as_ref().map(|lines| *lines.start());
        let Some(Body { accesses, .. }) = self.findings() else {
            return;
        };
        let known = accesses
            .iter()
            .position(|it| it.array == array.name && it.mode == mode);
        let place = known.unwrap_or_else(|| {
            accesses.push(Access {
                array: array.name.clone(),
                mode,
                length: array.length.clone(),
                sites: Vec::new(),
                lines: Vec::new(),
            });
            accesses.len() - 1
        });
        accesses[place].lines.extend(line);
        add_site(&mut accesses[place].sites, site);
    }

    /// A loop whose round makes no difference only has to be entered: `sum[i] += ...` in every
    /// round is still one thread owning one element.
    fn site(&self, index: Expr) -> Site {
        let mut site = Site {
            index,
            conditions: self.conditions.clone(),
            loops: Vec::new(),
        };
        for open in self.loops.iter().rev() {
            let is_round = |part: &Expr| matches!(part, Expr::Round(it) if *it == open.counted);
            if site.expressions().any(|expr| expr.depends_on(is_round)) {
                site.conditions[open.entry] = open.test.clone();
                site.loops.insert(0, open.counted.clone());
            }
        }
        site
    }
}

/// The same subscript in two statements is one visit, by the threads that get to either.
fn add_site(sites: &mut Vec<Site>, new: Site) {
    let same = |site: &&mut Site| site.index == new.index && site.loops == new.loops;
    match sites.iter_mut().find(same) {
        None => sites.push(new),
        Some(site) if new.conditions.starts_with(&site.conditions) => {}
        Some(site) => {
            let pairs = site.conditions.iter().zip(&new.conditions);
            let shared = pairs.take_while(|(a, b)| a == b).count();
            let (one, other) = (site.conditions.split_off(shared), &new.conditions[shared..]);
            let are_opposites =
                matches!((&one[..], other), ([a], [b]) if a.clone().negation() == *b);
            if !other.is_empty() && !are_opposites {
                let either = Expr::binary(BinaryOp::Or, Expr::all(&one), Expr::all(other));
                site.conditions.push(either.bounded());
            }
        }
    }
}
