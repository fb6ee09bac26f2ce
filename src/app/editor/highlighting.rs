//! Asking for the grammars of the files that are open.

use super::Effect;
use crate::app::Context;
use crate::text::{Grammars, Language};

/// A grammar loads beside the first frame that shows its language, which does not wait for it.
pub(super) fn want(grammars: &mut Grammars, cx: &mut Context) {
    let active = cx.buffers.active();
    let language = active.map(|buffer| Language::of(buffer.path.as_deref()));
    if let Some(language) = language.filter(|language| grammars.want(*language)) {
        cx.effect(Effect::LoadGrammar(language));
    }
}
