//! Opens the places that the shell or the program has printed.

use crate::app::dialog::{Item, Picker};
use crate::app::{Context, Location, Pane, Signal};
use crate::host::links::Link;
use crate::text::Position;

pub(super) fn ask_for(cx: &mut Context) {
    let is_shown = |pane| cx.layout.area(pane).is_some();
    let pane = match cx.layout.focused() {
        Pane::Output => Pane::Output,
        _ if is_shown(Pane::Shell) => Pane::Shell,
        _ => Pane::Output,
    };
    cx.signal(Signal::LinksWanted(pane));
}

pub(super) fn offer(links: &[Link], cx: &mut Context) {
    let item = |link: &Link| {
        let label = format!("{}:{}", cx.shorten(&link.path).display(), link.line);
        Item::new(label, &link.context, open(link))
    };
    match links {
        [] => cx.inform("The output names no line of a file that exists, such as add.cu:12."),
        [only] => cx.signal(open(only)),
        _ => {
            let picker = Picker::new("Open, the newest first", links.iter().map(item).collect());
            cx.ask_as_requested(picker);
        }
    }
}

fn open(link: &Link) -> Signal {
    let [line, column] = [link.line, link.column.unwrap_or(1)].map(|it| it.saturating_sub(1));
    Signal::Open(Location {
        path: link.path.clone(),
        position: Some(Position::new(line, column)),
    })
}
