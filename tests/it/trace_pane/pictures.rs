//! Each view as a whole: the snapshots, and the pictures in the docs.

use ratatui::layout::Size;
use warpdeck::folders::Folders;
use warpdeck::theme::{self, ColourDepth};
use warpdeck::ui::{svg, trace};

use super::{Traced, folder, traced};

/// A name, a sample, the line for the cursor, and the keys that lead to the picture.
const TOUR: [(&str, &str, &str, &str); 9] = [
    ("launches", "transpose", "// Transpose", ""),
    ("threads", "reduction", "if (t < half)", "1"),
    (
        "data",
        "transpose",
        "void transpose_naive",
        "2jblock 2,1 thread 8,16\n",
    ),
    ("coalescing", "transpose", "out[x * n + y] = in", "3"),
    ("shared", "unpadded", "out[out_y * n", "4"),
    (
        "time-reduction",
        "reduction",
        "// Reduction",
        "5<down><down><down><down><right>",
    ),
    (
        "time-matmul",
        "matmul",
        "// Tiled",
        "5jblock 2,2 thread 5,3\n<down><down><down><right>",
    ),
    (
        "layout",
        "image_2d",
        "// A 2D image",
        "6jblock 2,1 thread 11,4\n",
    ),
    ("versus", "transpose", "// Transpose", "3v"),
];

fn check_picture(name: &str, ide: &Traced) {
    let theme = theme::load(
        theme::DEFAULT,
        ColourDepth::True,
        &Folders::under(&folder()),
    )
    .unwrap();
    let scene = ide.state.features.trace.scene.as_ref().unwrap();
    let size = match name {
        "time-matmul" => Size::new(136, 46),
        "launches" | "data" | "layout" => Size::new(88, 28),
        _ => Size::new(108, 34),
    };
    let picture = svg::picture(&trace::export(scene, size, &theme));
    crate::support::generated::check(&format!("docs/pictures/{name}.svg"), &picture);
}

#[test]
fn each_view_matches_its_snapshots_and_its_picture_in_the_docs() {
    for (name, sample, line, keys) in TOUR {
        let mut ide = traced(sample, 160, 50);
        ide.press("<alt+2><alt+w><alt+5><alt+w><alt+6>")
            .at(line)
            .press(keys);
        insta::assert_snapshot!(format!("{name}-160x50"), ide.panes());
        insta::assert_snapshot!(format!("{name}-80x24"), ide.resize(80, 24).panes());
        check_picture(name, &ide);
        ide.draws_at_every_size();
        ide.state.workspace.presenting = true;
        ide.keys("<alt+z>\n").shows("Coalescing");
    }
}
