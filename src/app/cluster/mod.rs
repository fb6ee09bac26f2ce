//! Modules and schedulers: the form that chooses them, a held allocation, and batch jobs.

mod batch;
mod form;
mod hold;

use super::commands::commands;
use super::dialog::{Dialog, Item, Picker};
use super::workspace::{Holding, Tools};
use super::{Context, Feature, Location, Signal, StatusItem, Workspace};
use crate::host::Environment;
use crate::host::modules::Family;
use crate::host::scheduler::batch::BatchJob;
use crate::host::scheduler::{Allocation, JobRequest, QueueState, Scheduler};
use crate::theme::Role;
pub use form::{Offer, Row};
pub use hold::HoldId;

commands! {
    Form => "cluster", "Cluster: where programs run, and with which modules", Global, ["alt+u"], Palette;
    CudaModule => "cuda_module", "Choose the CUDA module", Global, [], Palette;
    GccModule => "gcc_module", "Choose the gcc module", Global, [], Palette;
    Hold => "hold", "Hold a GPU across runs", Global, [], Palette;
    Release => "release", "Release the held GPU", Global, [], Palette;
    Jobs => "jobs", "Batch jobs: open their output, or cancel them", Global, [], Palette;
}

#[derive(Debug)]
pub enum Event {
    ModulesLoaded(Loading, Result<Environment, String>),
    Edit(Row),
    Offered(Row, Result<Vec<Offer>, String>),
    Entered(Row, String),
    HoldWaits(HoldId, QueueState),
    HoldGranted(HoldId, Allocation),
    /// With the scheduler's refusal, if that is why.
    HoldEnded(HoldId, Option<String>),
    HoldIdle,
    JobsListed(Vec<BatchJob>),
    JobChosen(BatchJob),
    OpenOutput(std::path::PathBuf),
    Confirmed(Effect),
    Done(Result<String, String>),
}

/// Modules, and the environment that they are loaded into.
pub type Loading = (Vec<String>, Environment);

#[derive(Debug, PartialEq)]
pub enum Effect {
    LoadModules(Loading),
    ListModules(Family, Environment),
    ListPartitions(Scheduler, Environment),
    Hold(HoldId, JobRequest, Environment),
    Release,
    ListJobs(Environment),
    CancelJob(BatchJob, Environment),
    RemoveJob(BatchJob),
}

#[derive(Default)]
pub struct Cluster {
    /// What was last asked for, if any module is wanted.
    loading: Option<Loading>,
    holder: hold::Holder,
}

impl Cluster {
    fn load_modules(&mut self, cx: &mut Context) {
        let names = &cx.settings.modules.load;
        let wanted = (!names.is_empty()).then(|| (names.clone(), cx.login.environment.clone()));
        if wanted == self.loading {
            return;
        }
        self.loading.clone_from(&wanted);
        match wanted {
            Some(wanted) => {
                cx.tools = Tools::Loading;
                cx.effect(Effect::LoadModules(wanted));
            }
            None => settle(Tools::Login, cx),
        }
    }
}

fn settle(tools: Tools, cx: &mut Context) {
    cx.tools = tools;
    cx.signal(Signal::ToolsReady);
}

impl Feature for Cluster {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Form => form::show(None, cx),
            Command::CudaModule => form::edit(Row::Module(Family::Cuda), cx),
            Command::GccModule => form::edit(Row::Module(Family::Gcc), cx),
            Command::Hold => self.holder.request(cx),
            Command::Release => self.holder.release("The held GPU is released.", cx),
            Command::Jobs => batch::list(cx),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Hold => workspace.holding == Holding::Nothing,
            Command::Release => workspace.holding != Holding::Nothing,
            Command::Form | Command::CudaModule | Command::GccModule | Command::Jobs => true,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::ModulesLoaded(loading, _) if Some(&loading) != self.loading.as_ref() => {}
            Event::ModulesLoaded(_, Ok(environment)) => settle(Tools::WithModules(environment), cx),
            Event::ModulesLoaded(_, Err(why)) => {
                let key = cx.keymap.hint(Command::Form);
                cx.error(format!(
                    "Going on with no modules; {key} picks others. {why}"
                ));
                settle(Tools::Login, cx);
            }
            Event::Edit(row) => form::edit(row, cx),
            Event::Offered(row, choices) => form::offer(row, choices, cx),
            Event::Entered(row, text) => form::enter(row, &text, cx),
            Event::HoldWaits(id, state) => self.holder.waits(id, state, cx),
            Event::HoldGranted(id, allocation) => self.holder.granted(id, allocation, cx),
            Event::HoldEnded(id, refusal) => self.holder.ended(id, refusal, cx),
            Event::HoldIdle => self.holder.idled(cx),
            Event::JobsListed(jobs) => batch::listed(jobs, cx),
            Event::JobChosen(job) => batch::choose(job, cx),
            Event::OpenOutput(path) => cx.signal(Signal::Open(Location {
                path,
                position: None,
            })),
            Event::Confirmed(effect) => cx.effect(effect),
            Event::Done(Ok(what)) => cx.inform(what),
            Event::Done(Err(why)) => cx.error(why),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Attached(_) | Signal::SettingsChanged => {
                self.load_modules(cx);
                self.holder.compare(cx);
            }
            Signal::JobStarted => self.holder.busy(cx),
            Signal::JobEnded => self.holder.rest(cx),
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let loading = matches!(workspace.tools, Tools::Loading)
            .then(|| StatusItem::new("loading modules", Role::Muted, 60));
        let place = match &workspace.holding {
            Holding::Waiting(_) => Some(StatusItem::new("hold: queued", Role::Warning, 86)),
            Holding::Granted(allocation) => Some(StatusItem::new(
                format!("holding job {}", allocation.id),
                Role::Accent,
                86,
            )),
            Holding::Nothing => workspace
                .scheduler()
                .map(|scheduler| StatusItem::new(scheduler.to_string(), Role::Muted, 40)),
        };
        loading.into_iter().chain(place).collect()
    }
}

/// Opens a picker at once, whose items follow. Keys must not land in a dialog that opens late.
fn ask_early(mut picker: Picker, cx: &mut Context) {
    "Asking…".clone_into(&mut picker.empty);
    cx.ask(picker);
}

fn fill(title: &str, items: Vec<Item>, empty: String, cx: &mut Context) {
    if let Some(Dialog::Picker(picker)) = cx.dialogs.front_mut()
        && picker.title == title
    {
        picker.set_items(items);
        picker.empty = empty;
    }
}
