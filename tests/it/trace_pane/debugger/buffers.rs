//! The Buffers and Printed views.

use warpdeck::app::debug::contents::Layout;
use warpdeck::arrays::Element;

use super::{Debugged, open};

fn buffers(name: &str) -> Debugged {
    let mut ide = open(name, 80, 24);
    ide.press("<f9>d2");
    ide
}

#[test]
fn a_buffer_is_shown_before_after_and_as_their_difference() {
    let mut ide = buffers("softmax");
    ide.says("[weights] ")
        .says("float32 4×32")
        .says("∞ 1 infinite least 0.04979 greatest 20.0855");
    ide.press("e")
        .says("weights[69] went from unwritten to inf row 2, column 5");
    ide.press("d")
        .says("128 of 128 changed")
        .press("d")
        .says("? 128 unwritten");
    ide.press("ddaa")
        .says("[weights]")
        .press("a")
        .says("[scores]")
        .says("all 0");
    ide.press("ddjscores[5]\n")
        .says("scores[5] stays 2")
        .says("least -3 greatest 100");
    // No kernel wrote it.
    ide.press("w").says("[Buffers]").shows("host");
}

#[test]
fn images_and_signals_open_in_the_form_that_suits_them() {
    let mut ide = buffers("pictures");
    ide.says("uint8 64×96×3 m image");
    // The middle of the disc.
    let is_yellow =
        |cell: &ratatui::buffer::Cell| cell.bg == ratatui::style::Color::Rgb(250, 200, 20);
    assert!(ide.frame().cells.content.iter().any(is_yellow));
    ide.press("]jout[0]\n")
        .says("uint8 64×96 m image")
        .says("? 64 unwritten");
    ide.press("e").says("out[95] stays unwritten");
    ide.press("]").says("float32 4096 m plot").says("✗ 1 NaN");
    insta::assert_snapshot!("plot", ide.press("e<alt+z>").panes());
    for _ in 0..8 {
        ide.press("[m<alt+z>").draws_at_every_size();
        ide.press("<alt+z>]m\n").draws_at_every_size();
    }
}

#[test]
fn the_user_sets_the_type_and_the_shape() {
    let mut ide = buffers("scan");
    ide.press("rshort 4x8\n")
        .says("int16 4×8")
        .press("<down><right><right>");
    ide.says("((int16*)out)[10] went from unwritten to 5 row 1, column 2");
    ide.press("r9x9\n").shows("It holds only 32 of int16.");
    ide.press("<esc>r<backspace>\n").says("int32 16");

    let layout = Layout {
        element: Element::U8,
        count: 100,
        columns: None,
        channels: 1,
    };
    let changed = |text| layout.changed(text, 100).map(|it| it.to_string());
    assert_eq!(changed("Unsigned Char 5 × 6 × 3").unwrap(), "uint8 5×6×3");
    assert_eq!(changed("half *x7").unwrap(), "float16 *×7");
    for bad in [
        "0x4",
        "4x0",
        "2x2x5",
        "1x2x3x4",
        "real",
        "4x*",
        "99999999999999999999x2",
    ] {
        assert!(changed(bad).is_err(), "{bad}");
    }
}

#[test]
fn printed_lines_have_their_threads_and_lead_to_their_moments() {
    let mut ide = open("softmax", 80, 24);
    ide.press("<f9>")
        .shows("Kernels called printf 4 times. p shows");
    ide.press("]2jblock 2 thread 0\n<alt+z>")
        .shows("It printed \"row 2 sums to inf\"");
    ide.press("p")
        .says("block thread line ▸ 0 0 19 row 0 sums to")
        .says("4 calls of printf in all kernels");
    ide.press("ff")
        .says("▸ 2 0 19 row 2 sums to inf")
        .says("1 call of printf in block 2");
    ide.press("fft")
        .says("0 calls of printf in thread 1 of block 2")
        .draws_at_every_size();
    ide.press("f<end>\n")
        .is_at("if (threadIdx.x == 0) printf")
        .says("thread 0 of block 3")
        .says("row 3 in all");
}
