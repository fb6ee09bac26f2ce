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
        let (mut steps, mut aliases, mut counters) = (Vec::new(), Vec::new(), Vec::new());
        for variable in variables.iter().filter(is_used) {
            let (name, formula) = (&variable.name, &variable.definition);
            let numbers = self.numbers(formula, &Expr::Variable(variable.clone()));
            let is_index = site.is_some_and(|it| it.index == Expr::Variable(variable.clone()));
            match (formula, side(name)) {
                (Expr::Variable(other), _) if other.name == *name => {}
                // The formula of a loop's counter is the reader's own, and not the program's.
                _ if formula.counts_rounds() => {
                    let own = Expr::Variable(variable.clone());
                    let value = self.context.evaluate(&own, self.moment).value;
                    let value = value.map_or("?".to_owned(), |it| it.to_string());
                    counters.push((format!("{name} = {value} in this round  "), Role::Text));
                }
                (_, Some(side)) => steps.push((
                    ESSENTIAL + 10,
                    &**name,
                    side_role(layout, side),
                    formula,
                    numbers,
                )),
                (Expr::Builtin(..) | Expr::Variable(_), None) if !is_index => {
                    let value: String = numbers.into_iter().map(|it| it.0).collect();
                    aliases.push((format!("{name} = {formula} = {value}  "), Role::Muted));
                }
                _ => {
                    let rank = ESSENTIAL + if is_index { 10 } else { 1 };
                    steps.push((rank, &**name, Role::Strong, formula, numbers));
                }
            }
        }
        if let Some(index) = site.map(|it| &it.index)
            && !matches!(index, Expr::Variable(_) | Expr::Literal(_) | Expr::Opaque)
        {
            let numbers = self.numbers(index, index);
            steps.push((ESSENTIAL + 10, "index", Role::Strong, index, numbers));
        }
        let widths = steps.iter().map(|(_, name, _, formula, numbers)| {
            let numbers = numbers.iter().map(|it| text::width(&it.0)).sum::<usize>();
            text::width(&format!("{name} = {formula} = ")) + numbers
        });
        let is_wide = widths.max().unwrap_or(0) <= usize::from(width);
        let brief = [(50, aliases), (ESSENTIAL - 5, counters)].into_iter();
        let brief = brief.filter(|it| !it.1.is_empty());
        let mut notes: Vec<_> = brief
            .map(|(rank, pieces)| Note::new(rank, pieces))
            .collect();
        for (rank, name, role, formula, numbers) in steps {
            let start = [
                (format!("{name} = "), role),
                (formula.to_string(), Role::Text),
            ];
            if is_wide {
                let sign = (" = ".to_owned(), Role::Text);
                let pieces = start.into_iter().chain([sign]).chain(numbers);
                notes.push(Note::new(rank, pieces));
            } else {
                let again = [(format!("{name} = "), role)].into_iter().chain(numbers);
                notes.extend([Note::new(rank - 8, start), Note::new(rank, again)]);
            }
        }
        notes
    }
}
