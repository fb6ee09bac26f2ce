//! A thread's arithmetic, in the program's own names and then in numbers.

use std::sync::Arc;

use super::{ESSENTIAL, side_role};
use crate::geometry::expr::{Context, Expr, Fault, Moment, Variable};
use crate::geometry::launch::Site;
use crate::geometry::layout::ArrayLayout;
use crate::theme::Role;
use crate::ui::notes::{Note, Piece};
use crate::ui::text;

#[derive(Clone, Copy)]
pub(in crate::ui) struct Working<'a> {
    pub context: Context<'a>,
    pub moment: Moment,
}

/// One assignment.
struct Step<'a> {
    rank: u8,
    name: &'a str,
    role: Role,
    formula: Option<&'a Expr>,
    numbers: Vec<Piece>,
}

impl Working<'_> {
    /// `3 × 16 + 11 = 59`. `result` is the formula after any conversion.
    pub fn numbers(self, formula: &Expr, result: &Expr) -> Vec<Piece> {
        let filled = formula.filled(self.context, self.moment);
        let evaluation = self.context.evaluate(result, self.moment);
        let mut pieces = match evaluation.value {
            Ok(value) if value.to_string() == filled => vec![(filled, Role::Strong)],
            Ok(value) => vec![(filled, Role::Text), (format!(" = {value}"), Role::Strong)],
            Err(fault @ (Fault::Opaque | Fault::Unknown(_))) => {
                vec![(filled, Role::Text), (format!("  {fault}"), Role::Muted)]
            }
            Err(fault) => vec![(filled, Role::Text), (format!("  ✗ {fault}"), Role::Error)],
        };
        if evaluation.wrapped {
            let warning = format!("  ▲ wrapped around ({})", result.ty());
            pieces.push((warning, Role::Warning));
        }
        pieces
    }

    /// The first test that stops the thread, such as `x < width, 61 < 60, is false`.
    pub fn idleness(self, site: &Site) -> Option<Vec<Piece>> {
        let mut conditions = site.conditions.iter();
        let (test, truth) = conditions.find_map(|it| self.context.obstacle(it, self.moment))?;
        let filled = test.filled(self.context, self.moment);
        Some(vec![
            ("░ idle: ".to_owned(), Role::Warning),
            (format!("{test}, "), Role::Text),
            (format!("{filled}, "), Role::Text),
            (format!("is {truth}"), Role::Warning),
        ])
    }

    /// The variables that a subscript and its tests use, and then the subscript itself.
    /// Each takes one row if all of them fit one, and else has its numbers under its formula.
    pub fn steps(
        self,
        variables: &[Arc<Variable>],
        site: Option<&Site>,
        layout: Option<&ArrayLayout>,
        width: u16,
    ) -> Vec<Note> {
        let is_used = |it: &&Arc<Variable>| match site {
            Some(site) if site.index != Expr::Opaque => site.uses(it),
            _ => !it.definition.is_in_loop(),
        };
        let side = |name: &str| {
            let mut sides = layout.iter().flat_map(|it| &it.sides);
            sides.position(|it| it.name.as_deref() == Some(name))
        };
        let (mut steps, mut aliases) = (Vec::<Step>::new(), Vec::new());
        for variable in variables.iter().filter(is_used) {
            let (name, formula) = (&*variable.name, &variable.definition);
            let own = Expr::Variable(variable.clone());
            let mut step = Step {
                rank: ESSENTIAL + 1,
                name,
                role: side(name).map_or(Role::Strong, |it| side_role(layout, it)),
                formula: Some(formula),
                numbers: self.numbers(formula, &own),
            };
            let is_main = side(name).is_some() || site.is_some_and(|it| it.index == own);
            step.rank += if is_main { 9 } else { 0 };
            match formula {
                Expr::Variable(other) if other.name == name => continue,
                // The formula of a loop's counter is the reader's own, and not the program's.
                _ if formula.counts_rounds() => {
                    let value = self.context.evaluate(&own, self.moment).value;
                    let value = value.map_or("?".to_owned(), |it| it.to_string());
                    let start = steps.iter().rfind(|it| it.name == name);
                    let start = start.and_then(|it| it.numbers.last());
                    if start.is_some_and(|it| it.0.trim_start_matches(" = ") == value) {
                        continue;
                    }
                    let when = (" in this round".to_owned(), Role::Muted);
                    (step.formula, step.numbers) = (None, vec![(value, Role::Strong), when]);
                }
                Expr::Builtin(..) | Expr::Variable(_) if !is_main => {
                    let value: String = step.numbers.into_iter().map(|it| it.0).collect();
                    aliases.push((format!("{name} = {formula} = {value}  "), Role::Muted));
                    continue;
                }
                _ => {}
            }
            steps.push(step);
        }
        if let Some(index) = site.map(|it| &it.index)
            && !matches!(index, Expr::Variable(_) | Expr::Literal(_) | Expr::Opaque)
        {
            steps.push(Step {
                rank: ESSENTIAL + 10,
                name: "index",
                role: Role::Strong,
                formula: Some(index),
                numbers: self.numbers(index, index),
            });
        }
        let is_wide = steps.iter().all(|it| {
            let pieces = it.in_one_row().into_iter();
            pieces.map(|it| text::width(&it.0)).sum::<usize>() <= usize::from(width)
        });
        let aliases = (!aliases.is_empty()).then(|| Note::new(50, aliases));
        let notes = steps.iter().flat_map(|it| it.notes(is_wide));
        aliases.into_iter().chain(notes).collect()
    }
}

impl Step<'_> {
    fn start(&self) -> Piece {
        (format!("{} = ", self.name), self.role)
    }

    fn in_one_row(&self) -> Vec<Piece> {
        let formula = self.formula.map(|it| (format!("{it} = "), Role::Text));
        let pieces = [self.start()].into_iter().chain(formula);
        pieces.chain(self.numbers.clone()).collect()
    }

    /// On two rows, the formula is the first to give way.
    fn notes(&self, is_wide: bool) -> Vec<Note> {
        let Some(formula) = self.formula.filter(|_| !is_wide) else {
            return vec![Note::new(self.rank, self.in_one_row())];
        };
        let numbers = [self.start()].into_iter().chain(self.numbers.clone());
        let formula = [self.start(), (formula.to_string(), Role::Text)];
        vec![
            Note::new(self.rank - 8, formula),
            Note::new(self.rank, numbers),
        ]
    }
}
