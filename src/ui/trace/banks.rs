//! The Shared view: a warp's lanes against the 32 banks, with a row for each pass that they take.

use ratatui::layout::Rect;

use super::request::{Columns, RequestView, action, letter};
use super::sheet::{Picture, Sheet, note, put};
use crate::app::trace::{BlockAnalysis, LoggedAccess, Memory};
use crate::emulator::trace::{Access, BANK_BYTES, BANKS, Lanes, Operation, each_lane};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::Note;

const BROADCAST: &str = "◆";

/// The lanes that each bank serves in one pass.
type Pass = [Lanes; BANKS as usize];

fn bank(address: u64) -> usize {
    (address / BANK_BYTES % BANKS) as usize
}

fn passes(access: &Access) -> Vec<Pass> {
    let request = access.request();
    let (served_in, count) = request.schedule();
    let mut passes = vec![Pass::default(); count as usize];
    for lane in each_lane(access.lanes) {
        for byte in (0..request.size).step_by(BANK_BYTES as usize) {
            let bank = bank(request.addresses[lane].wrapping_add(byte).into());
            passes[usize::from(served_in[lane])][bank] |= 1 << lane;
        }
    }
    passes
}

impl<'a> Picture<'a> {
    pub fn banks(self, analysis: &'a BlockAnalysis) -> Sheet<'a> {
        let headed = match self.request(Memory::Shared) {
            Ok(headed) => headed,
            Err(sheet) => return sheet,
        };
        let (request, passes) = (headed.0, passes(headed.0.access));
        let (served_in, _) = request.access.request().schedule();
        let own = request.access.addresses[self.subject.lane()];
        let view = RequestView {
            memory: Memory::Shared,
            groups: served_in.map(usize::from),
            verdict: verdict(request.access, &passes),
            own_place: format!("in bank {}", bank(own)),
            key: "A bank serves one word in each pass.",
            drawing: Box::new(move |area, canvas| {
                self.draw_passes(&request, &passes, area, canvas)
            }),
        };
        let in_arrays = move |area: Rect, canvas: &mut Canvas| match area.height {
            ..6 => 0,
            _ => self.draw_arrays(analysis, request.moment, &[request], area, canvas),
        };
        let mut sheet = self.request_sheet(headed, view);
        sheet.extras.push(Box::new(in_arrays));
        sheet
    }

    fn draw_passes(
        self,
        request: &LoggedAccess,
        passes: &[Pass],
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let columns = Columns::across(area);
        columns.draw_ruler("bank", area, canvas);
        let body = put(&[], area, canvas);
        let is_cut = passes.len() > usize::from(body.height);
        let shown = passes
            .len()
            .min(body.height.saturating_sub(is_cut.into()).into());
        for ((number, pass), y) in passes.iter().enumerate().take(shown).zip(body.y..) {
            columns.label(area, y, &format!("pass {}", letter(number)), canvas);
            for (bank, &lanes) in pass.iter().enumerate() {
                let text = match (lanes.count_ones(), columns.has_numbers()) {
                    (0, _) => "·".to_owned(),
                    (1, true) => lanes.trailing_zeros().to_string(),
                    (1, false) => if self.is_own(lanes) { "▣" } else { "■" }.to_owned(),
                    (count, true) => format!("{BROADCAST}{count}"),
                    (_, false) => BROADCAST.to_owned(),
                };
                let style = match lanes {
                    0 => canvas.style(Role::Border),
                    _ => self.group_style(lanes, number, canvas),
                };
                columns.write(bank, y, &text, style, canvas);
                self.pick_lane(request, lanes, columns.cell(bank, y), canvas);
            }
        }
        if is_cut {
            let more = format!("↓ {} more passes", passes.len() - shown);
            canvas.text(
                columns.cell(0, 0).x,
                area.bottom().saturating_sub(1),
                &more,
                canvas.style(Role::Warning),
            );
        }
        1 + shown as u16 + u16::from(is_cut)
    }
}

fn verdict(access: &Access, passes: &[Pass]) -> Vec<Note> {
    let (cost, size) = (Memory::Shared.cost(access), access.request().size);
    let (taken, ideal) = (cost.worst, cost.worst_ideal);
    let verdict = match taken {
        _ if taken > ideal => {
            let (ways, text) = (
                taken.div_ceil(ideal),
                format!("{taken} passes, not {ideal}"),
            );
            Note::new(
                90,
                [
                    (format!("▲ {ways}-way bank conflict: "), Role::Warning),
                    (text, Role::Warning),
                ],
            )
        }
        1 => note(
            90,
            "✓ No bank conflict: one pass serves every lane.",
            Role::Success,
        ),
        _ => note(
            90,
            format!("✓ No bank conflict: {size}-byte accesses need {taken} passes."),
            Role::Success,
        ),
    };
    let sharing = passes.iter().flatten().map(|it| it.count_ones()).max();
    let sharing = sharing.filter(|it| *it > 1).map(|lanes| {
        let text = match access.operation {
            Operation::Load => format!("Broadcast: {lanes} lanes read one word, at no cost."),
            Operation::Store => format!("{lanes} lanes write to one word, in one pass."),
            Operation::Atomic => format!("{lanes} lanes update one word, and take turns."),
        };
        note(85, format!("{BROADCAST} {text}"), Role::Text)
    });
    let merging = (size > access.size).then(|| {
        let verb = action(access.operation);
        let text = format!("The compiler merges neighbouring {verb}: {size} bytes a lane.");
        note(87, text, Role::Text)
    });
    [Some(verdict), merging, sharing]
        .into_iter()
        .flatten()
        .collect()
}
