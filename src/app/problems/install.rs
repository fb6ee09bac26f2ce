//! The offer to install what a build found missing.

use super::builds::{PendingBuild, answer};
use super::{Effect, Event, Failure, Problems, Report, Verdict, View};
use crate::app::dialog::Choice;
use crate::app::{Context, Pane, Signal, Tools};
use crate::compile::Component;
use crate::compile::setup::{Plan, Progress};
use crate::settings::{Change, Layer};

pub struct Installing {
    pub component: Component,
    pub progress: Option<Progress>,
}

impl Installing {
    pub fn percent(&self) -> u64 {
        match self.progress {
            Some(Progress::Working { done_mb, total_mb }) => done_mb * 100 / total_mb.max(1),
            Some(Progress::Waiting) | None => 0,
        }
    }
}

pub(super) fn question(component: Component, plan: &Plan, yes: &str) -> Choice {
    let packages = match plan.release().filter(|_| component != Component::Cmake) {
        Some(release) => format!("NVIDIA's {release}"),
        None => "Kitware's own package".to_owned(),
    };
    let offer = match plan.remarks.is_empty() {
        true => "It is needed, and was not found. warpdeck can install it from".to_owned(),
        false => plan.remarks.join(" ") + " warpdeck can install",
    };
    let question = Choice::new(format!("Install {}?", component.title()))
        .text(format!("{offer} {packages} for you alone, with no root."))
        .text("")
        .text(format!("{}.", plan.cost()));
    let question = plan.module.iter().fold(question, |question, name| {
        let offer = format!(
            "The module {name} needs no download. \"Cluster\", among the commands, has others."
        );
        let chosen = Event::ModuleChosen(name.clone());
        question
            .text("")
            .text(offer)
            .answer('m', format!("Load {name}"), chosen)
    });
    question
        .answer('y', yes, Event::Accepted(component, plan.clone()))
        .dismiss('n', "Not now")
        .on_cancel(Event::Declined)
}

impl Problems {
    pub(super) fn offer(
        &mut self,
        component: Component,
        plan: &Plan,
        pending: PendingBuild,
        cx: &mut Context,
    ) {
        self.waiting = Some(pending);
        self.report = Some(Report::without_build(Verdict::Missing(component)));
        self.view = View::List;
        if self.installing.is_some() {
            return cx.layout.show(Pane::Problems);
        }
        cx.ask(question(component, plan, "Install and build"));
    }

    pub(super) fn install(&mut self, component: Component, plan: Plan, cx: &mut Context) {
        self.installing = Some(Installing {
            component,
            progress: None,
        });
        let environment = cx.environment().clone();
        cx.effect(Effect::Install(plan, environment));
        cx.layout.show(Pane::Problems);
    }

    pub(super) fn load_module(&mut self, name: String, cx: &mut Context) {
        cx.settings.modules.load.push(name);
        let change =
            Change::new(Layer::Project, "modules").set("load", cx.settings.modules.load.clone());
        cx.signal(Signal::SettingsChanged);
        cx.signal(Signal::ChangeSettings(change));
        (cx.tools, self.report) = (Tools::Loading, None);
        self.resume_waiting(cx);
    }

    pub(super) fn show_progress(&mut self, progress: Progress) {
        if let Some(installing) = &mut self.installing {
            installing.progress = Some(progress);
        }
    }

    pub(super) fn installed(&mut self, result: Result<(), Failure>, cx: &mut Context) {
        self.installing = None;
        match result {
            Ok(()) => {
                self.report = None;
                if self.waiting.is_none() {
                    cx.inform("Installed. Try again now.");
                }
                self.resume_waiting(cx);
            }
            Err(Failure::Other(why)) => {
                cx.error(format!("Not installed: {why}"));
                self.report = Some(Report::without_build(Verdict::Refused(why)));
            }
            Err(_) => cx.inform("Stopped. Nothing was installed."),
        }
        self.abandon_waiting(cx);
    }

    pub(super) fn abandon_waiting(&mut self, cx: &mut Context) {
        if let Some(pending) = self.waiting.take() {
            answer(pending.purpose, None, cx);
        }
    }
}
