//! The Layout view, on kernels that lay their arrays out in different ways.

use super::{open_text, source, traced};

#[test]
fn each_kernel_gets_its_own_names_and_what_its_thread_really_did() {
    let mut ide = traced("layouts", 80, 24);
    ide.press("<alt+z>\n").says("[6 Layout]");
    let launches = [
        [
            "x → col 6 rows of 10",
            "index = row * cols + col = 2 × 10 + 5 = 25",
            "wrote m[25]",
        ],
        [
            "m j → 6 rows of 10",
            "index = j + k * i = 2 + 10 × 5 = 52",
            "wrote m[52]",
        ],
        [
            "10 columns of 6",
            "at = col * rows + row = 5 × 6 + 2 = 32",
            "wrote m[32]",
        ],
        [
            "6 rows of 10 × 3",
            "(py * w + px) * 3 = (2 × 10 + 5) × 3 = 75",
            "image[75] = 0, 1 of 3",
        ],
        [
            "╌ padding",
            "index = line.offset + x = 32 + 5 = 37",
            "wrote image[37]",
        ],
        [
            "out x → 24 rows of 24",
            "index = (y + j) * n + x",
            "wrote out[13]",
        ],
        [
            "3 layers of 6 rows of 10",
            "z: 4 threads on 3 layers, 1 over",
            "wrote v[25]",
        ],
        ["The length of a row is inferred", "column →", "wrote m[35]"],
        [
            "· not written",
            "x: 8 threads on 10 columns, 2 short",
            "28 elements untouched",
        ],
        ["✗ off the edge", "▲ written twice", "26 out of range"],
    ];
    let mut screens = Vec::new();
    for words in launches {
        ide.press("<home><right><right><right><right><right><down><down>");
        for text in words {
            ide.says(text);
        }
        screens.push(ide.panes());
        ide.press("]");
    }
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn an_idle_thread_names_the_test_that_stops_it_and_a_stray_one_shows_where_it_lands() {
    let mut ide = traced("layouts", 80, 24);
    ide.press("6<end>")
        .says("idle: row < rows, 7 < 6, is false");
    ide.press("]<end>").says("idle: i >= n, 7 >= 6, is true");
    ide.draws_at_every_size();
    ide.press("0<end>6<home><shift+right><shift+right><right><right>")
        .says("wrote m[10]")
        .says("◆");
    ide.press("<end>").says("✗ wrote m[81], out of range");
}

#[test]
fn a_source_that_says_other_than_the_run_is_not_shown() {
    // Only the compiler knows this macro.
    let text = source("layouts").replace(
        "m[row * cols + col] = 1;",
        "\n#ifdef __GNUC_PATCHLEVEL__\n m[col * rows + row] = 1;\n#else\n m[row * cols + col] = 1;\n#endif",
    );
    let mut ide = open_text("disguised", &text, 80, 24);
    ide.press("<f9>6<right>")
        .says("wrote m[6]")
        .says("inferred");
    ide.lacks("index =");
}
