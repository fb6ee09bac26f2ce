//! Getting along on a shared machine: pinning a GPU, and ending one's own stray processes.

use super::Event;
use crate::app::dialog::{Choice, Item, Picker};
use crate::app::{Context, Signal};
use crate::gpu::{Gpu, Process, Snapshot, figure};
use crate::settings::{Change, Layer};

pub(super) fn toggle_pin(uuid: String, cx: &mut Context) {
    let change = Change::new(Layer::User, "gpu");
    let pin = Some(uuid).filter(|uuid| cx.settings.gpu.pin.as_ref() != Some(uuid));
    cx.inform(if pin.is_some() {
        "Programs now run on this GPU."
    } else {
        "Programs now run on the freest GPU."
    });
    cx.signal(Signal::ChangeSettings(match pin.clone() {
        Some(uuid) => change.set("pin", uuid),
        None => change.unset("pin"),
    }));
    cx.settings.gpu.pin = pin;
    cx.signal(Signal::SettingsChanged);
}

pub(super) fn own_processes(snapshot: &Snapshot) -> impl Iterator<Item = (&Gpu, &Process)> {
    let all = snapshot
        .gpus
        .iter()
        .flat_map(|gpu| gpu.processes().iter().map(move |process| (gpu, process)));
    all.filter(|(_, process)| process.is_yours())
}

pub(super) fn process_picker(snapshot: &Snapshot) -> Picker {
    let items = own_processes(snapshot).map(|(gpu, process)| {
        let name = format!("{} (PID {})", process.user_and_command().1, process.pid);
        let detail = format!("{} on GPU {}", figure(process.memory, ""), gpu.index);
        Item::new(
            name.clone(),
            detail,
            Event::ProcessPicked(process.pid, name),
        )
    });
    Picker::new("End one of your processes", items.collect())
}

pub(super) fn confirmation(pid: u32, name: &str) -> Choice {
    Choice::new(format!("End {name}?"))
        .text("Whatever it has not saved is lost.")
        .answer('y', "End it", Event::EndConfirmed(pid))
        .dismiss('n', "Leave it")
}
