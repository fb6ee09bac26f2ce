use std::time::Duration;

use crossterm::event::MouseButton::Left;
use crossterm::event::MouseEventKind::{Down, Drag, ScrollDown, ScrollRight, Up};
use warpdeck::app::Input;
use warpdeck::app::editor::{COMMANDS, Event};
use warpdeck::text::{Annotation, AnnotationKind, Grammar, Layer};

use super::{document, editor};

const TYPED: [&str; 12] = [
    "cuda", "a", " ", "{", "}", "(", "/*", "$", "漢", "e\u{301}", "\n", "<esc>",
];
const STEPS: usize = 1000;

#[test]
fn any_input_draws_and_is_undone() {
    let original = "__global__ void f(int* a) {\r\n\ta[0] = 1; // 漢字\u{1b}\r}\n".repeat(4);
    let mut ide = editor(&original);
    ide.send(Event::GrammarLoaded(Box::new(Grammar::load(
        warpdeck::text::Language::Cuda,
    ))));
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..STEPS {
        let (x, y) = (random.u16(1..40), random.u16(1..12));
        match random.u8(0..16) {
            0..7 => ide.send(random.choice(COMMANDS).unwrap().0),
            7..11 => ide.keys(random.choice(TYPED).unwrap()),
            11 | 12 => {
                let kinds = [Down(Left), Drag(Left), Up(Left), ScrollDown, ScrollRight];
                // Above the footer, whose buttons belong to other features.
                let rows = ide.state.workspace.layout.size().height - 1;
                ide.mouse(random.choice(kinds).unwrap(), x - 1, y % rows)
            }
            13 => ide.resize(x, y + 1).pass(Duration::from_secs(1)),
            14 => ide.input(Input::Paste("x\r\t\u{200b}".into())),
            _ => {
                let annotation = Annotation {
                    line: y.into(),
                    column: Some(x.into()),
                    kind: AnnotationKind::Error,
                    message: "a message that is long enough to wrap".into(),
                };
                let document = document(&mut ide);
                document.annotate(Layer("test"), document.revision(), vec![annotation]);
                &mut ide
            }
        };
        ide.frame();
        ide.state.workspace.dialogs.clear();
    }
    assert_ne!(ide.text(), original);
    while document(&mut ide).undo() {}
    assert_eq!(ide.text(), original);
}
