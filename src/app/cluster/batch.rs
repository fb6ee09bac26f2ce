//! The list of batch jobs. The scheduler is asked when it is opened, and not otherwise.

use super::{Effect, Event, ask_early, fill};
use crate::app::Context;
use crate::app::dialog::{Choice, Item, Picker};
use crate::host::scheduler::batch::BatchJob;

const TITLE: &str = "Batch jobs";

pub fn list(cx: &mut Context) {
    ask_early(Picker::new(TITLE, Vec::new()), cx);
    let environment = cx.environment().clone();
    cx.effect(Effect::ListJobs(environment));
}

pub fn listed(jobs: Vec<BatchJob>, cx: &mut Context) {
    let item = |job: BatchJob| {
        let state = job.state();
        let detail = format!(
            "{}, {}",
            state.split(':').next().unwrap_or_default(),
            job.age_text()
        );
        Item::new(job.command.clone(), detail, Event::JobChosen(job))
    };
    let empty = "None. \"Submit as a batch job\", among the commands, starts one.";
    fill(
        TITLE,
        jobs.into_iter().map(item).collect(),
        empty.to_owned(),
        cx,
    );
}

pub fn choose(job: BatchJob, cx: &mut Context) {
    let choice = Choice::new(job.name.clone())
        .text(job.command.clone())
        .text(format!("Submitted {}; {}.", job.age_text(), job.state()));
    let choice = match job.silence() {
        Some(silence) => choice.text(silence),
        None => choice.answer('o', "Open its output", Event::OpenOutput(job.output())),
    };
    let choice = match job.is_over() {
        true => choice.answer('d', "Delete it", Event::Confirmed(Effect::RemoveJob(job))),
        false => choice.answer(
            'c',
            "Cancel the job",
            Event::Confirmed(Effect::CancelJob(job, cx.environment().clone())),
        ),
    };
    cx.ask(choice);
}
