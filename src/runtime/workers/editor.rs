//! Runs the editor feature's effects.

use super::{Host, Worker};
use crate::app::editor::{Effect, Event};
use crate::geometry::source::Outline;
use crate::text::Grammar;

#[derive(Default)]
pub struct Editor {}

impl Worker for Editor {
    type Effect = Effect;

    fn perform(&mut self, effect: Effect, host: &Host) {
        host.spawn(move |_| match effect {
            Effect::LoadGrammar(language) => Event::GrammarLoaded(Grammar::load(language).into()),
            Effect::ListKernels(source) => {
                let outline = Outline::read(&source.to_string());
                let kernels = outline.kernels().iter();
                Event::KernelsListed(kernels.map(|it| (it.name.clone(), it.line)).collect())
            }
        });
    }
}
