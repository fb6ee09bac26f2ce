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

#[test]
fn threads_that_do_not_stand_one_on_each_element() {
    let mut ide = traced("loops", 80, 24);
    let mut screens = Vec::new();
    let mut next = |keys: &str, words: &[&str]| {
        ide.press(keys);
        for text in words {
            ide.says(text);
        }
        screens.push(ide.panes());
    };
    next(
        "<alt+z>6<right><down><down><down>",
        &["row = i / w = 40 / 13 = 3", "thread 8 of block 1"],
    );
    next(
        "]<home><right>",
        &["□ the same thread", "wrote m[1] = 1, 1 of 4 times"],
    );
    next(
        "R",
        &["r = 4 in this round", "c = 9 in this round", "wrote m[61]"],
    );
    next("]<home><down>", &["row = blockIdx.x = 1", "wrote m[13]"]);
    next(
        "]<home>rr",
        &[
            "40 layers of 12 rows of 20",
            "z = 2 in this round",
            "wrote u[480]",
        ],
    );
    // The matrix stays at the layer that this idle thread's neighbours write.
    next("]<end>", &["idle: x < nx - 1", "z = 38 "]);
    next(
        "]<home><right><down>",
        &["░ overhang", "row 1, column 1: 1 × 13 + 1 = 14", "inferred"],
    );
    next(
        "]<home><down>",
        &["index = y * pitch / 4 + x = 1 × 512 / 4 + 0 = 128"],
    );
    insta::assert_snapshot!(screens.join("\n"));
}
