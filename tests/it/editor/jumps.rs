use warpdeck::text::Position;

use super::{editor, numbered};

const BACK: &str = "<ctrl+alt+left>";
const FORWARD: &str = "<ctrl+alt+right>";

#[test]
fn back_and_forward_go_through_lines_searches_and_files() {
    let mut ide = editor(&numbered(100));
    ide.keys(BACK).shows("No jump led here");
    ide.keys("<down><ctrl+g>50:3\n<ctrl+f>line_80<esc>");
    let mut ide = ide.with_file("other.cu", "other");
    ide.keys(BACK).shows("80:8").keys(BACK).shows("50:3");
    ide.keys(BACK).shows("2:1").keys(FORWARD).shows("50:3");
    assert_eq!(ide.keys(FORWARD).keys(FORWARD).text(), "other");
    ide.keys(FORWARD).shows("nothing further");
}

#[test]
fn a_place_follows_its_text_and_goes_with_its_file() {
    let mut ide = editor(&numbered(100));
    ide.keys("<ctrl+g>50\n<ctrl+home>\n\n")
        .keys(BACK)
        .shows("52:1");
    let mut ide = ide.with_file("other.cu", "other");
    let buffers = &mut ide.state.workspace.buffers;
    let [other, first] = [0, 1].map(|n| buffers.iter().nth(n).unwrap().id);
    buffers.jump_to(first, Position::new(9, 0));
    buffers.close(other);
    ide.keys(BACK).shows("52:1");
}
