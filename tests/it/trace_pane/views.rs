//! What each view says, against what the kernels plainly do.

use std::time::Duration;

use super::traced;

#[test]
fn launches_are_listed_with_their_shapes_and_arguments() {
    let mut ide = traced("flawed", 80, 24);
    ide.says("early<<<1, 96>>>(out, n = 40)")
        .press("<down><down>");
    ide.says("(image, height = 12, width = 20)");
    assert!(ide.cursor_line().contains("void scale"));
}

#[test]
fn threads_are_told_apart_by_what_they_did_at_the_line() {
    let mut ide = traced("flawed", 160, 50);
    ide.at("sum += out")
        .press("1")
        .says("40 ran it 1 to 4 times × 56 had left");
    ide.says("12341234 ×××××××× ×××××××× ××××××××");
    ide.at("out[t] = sum")
        .says("■ 20 ran it ○ 20 masked off × 56 had left")
        .says("2 of 3 warps diverged");
    ide.press("<right>")
        .says("It waited while others of its warp ran the line.");
    ide.press("w")
        .says("Whole kernel")
        .says("Warp 0, line by line");
}

#[test]
fn an_unrolled_loop_counts_every_round() {
    let mut ide = traced("reduction", 160, 50);
    ide.at("if (t < half)")
        .press("1")
        .says("128 ran it 1 to 8 times")
        .says("▣7665555 44444444 33333333 33333333");
}

#[test]
fn the_cursor_and_the_picture_follow_each_other_through_edits() {
    let mut ide = traced("transpose", 160, 50);
    ide.press("3")
        .at("out[out_y * n")
        .says("Warp 0 writes out[]")
        .says("Coalesced: 4 sectors");
    ide.shows("transpose_tiled<<<");
    ide.press("<esc><ctrl+home>\n\n<alt+6>")
        .at("out[x * n + y] = in")
        .says("32 sectors, where 4 would do");
    ide.says("128 of 1024 bytes used").shows("▲ old");
    ide.at("out[out_y * n").press(",");
    assert!(
        ide.cursor_line()
            .contains("tile[threadIdx.y][threadIdx.x] = in")
    );
}

#[test]
fn lines_carry_notes_and_the_cursors_line_the_cure() {
    let mut ide = traced("flawed", 160, 50);
    ide.shows("› 32-way bank conflict")
        .shows("of 32 lanes active")
        .lacks("take turns");
    ide.press("<esc>")
        .at("tile[threadIdx.x][0] =")
        .shows("take turns");
    ide.keys("<end> // slow").shows("› 32-way bank conflict");
    ide.keys("<home>x").lacks("› 32-way bank conflict");
    ide.keys("<backspace>").shows("› 32-way bank conflict");
}

#[test]
fn an_element_names_its_threads_and_a_thread_its_values() {
    let mut ide = traced("transpose", 160, 50);
    ide.press("2jout[130]\n")
        .says("out[130] row 1, column 2 written by thread (1,2) of block (0,0)");
    ide.says("read in[257] = 257, wrote out[130] = 257");
    ide.press("jblock 1,0 thread 0,0\n").says("▣ out[4096]");
    ide.press("m64\n")
        .says("out 256×64 float")
        .press("m<backspace>\n")
        .says("out 16,384 float");
    ide.press("jout[16384]\n").shows("out has 16384 elements");
}

#[test]
fn flawed_elements_stand_out() {
    let mut ide = traced("flawed", 160, 50);
    ide.press("2")
        .says("· out: 44 elements untouched")
        .press("e")
        .says("out[1] no thread touched it");
    ide.press("]")
        .says("▲ out: 16 elements written by several threads")
        .says("by 2 threads of this block");
    ide.press("]").says("image 12×20 float");
    ide.press("]")
        .says("✗ last: 14 out of range, first last[50] by thread 18 of block 1");
    ide.press("e").says("◆ thread 18 of block 1");
}

#[test]
fn one_flawed_element_shows_however_many_share_its_cell() {
    let mut ide = super::open("transpose", 80, 24);
    ide.at("if (x < n && y < n) out[x")
        .keys("if (x != 77 || y != 99)");
    ide.press("<f9>").at("// Transpose").press("2");
    let screen = ide.panes();
    let rows = screen
        .lines()
        .map(|it| it.chars().take(46).collect::<String>());
    let marks = rows
        .filter(|it| it.contains('□'))
        .map(|it| it.matches('·').count());
    assert_eq!(marks.sum::<usize>(), 2, "one in each buffer:\n{screen}");
}

#[test]
fn banks_show_conflicts_and_broadcasts() {
    let mut ide = traced("flawed", 160, 50);
    ide.at("tile[threadIdx.x][0] =")
        .press("4")
        .says("32-way bank conflict: 32 passes, not 1");
    ide.press("<right><right>")
        .says("lane 2 wrote tile[2][0] = 2, in bank 0");
    ide.press(".")
        .says("No bank conflict")
        .says("Broadcast: 32 lanes read one word");
    ide.press("[").says("This kernel uses no shared memory.");
}

#[test]
fn time_steps_through_a_reduction_and_back() {
    let mut ide = traced("reduction", 160, 50);
    ide.press("5<down>").says("Barrier: 256 of 256 threads");
    ide.press("<right>")
        .says("128 of 256 threads take this step")
        .says("partial[128] = 8")
        .says("wrote partial[0] = 8");
    assert!(ide.cursor_line().starts_with("if (t < half)"));
    let there = ide.panes();
    // Block 0 sums i % 10 for i below 256.
    ide.press("<end><up><left>")
        .says("1 of 256 threads")
        .says("wrote partial[0] = 1140");
    ide.press("<home><down><right>");
    assert_eq!(ide.panes(), there);
}

#[test]
fn playing_goes_to_the_end_and_stops() {
    let mut ide = traced("reduction", 160, 50);
    ide.press("5 ").pass(Duration::from_millis(1300));
    ide.says("step 3/").pass(Duration::from_secs(60));
    assert!(!ide.state.features.trace.is_playing);
    let end = ide.panes();
    assert_eq!(ide.press("<end>").panes(), end);
}

#[test]
fn two_launches_stand_side_by_side() {
    let mut ide = traced("transpose", 120, 40);
    ide.press("v").says("their sectors 16,384 2048 8× fewer");
    ide.press("3")
        .says("32 sectors, where 4 would do")
        .says("Coalesced: 4 sectors");
    ide.press("o")
        .says("▸ transpose_tiled")
        .press("v")
        .lacks("32 sectors, where");
}

#[test]
fn cells_are_larger_while_presenting() {
    let mut ide = traced("flawed", 80, 24);
    ide.at("out[t] = sum").press("1<alt+z>").shows("▣○■○■○■○");
    ide.state.workspace.presenting = true;
    ide.shows("▣ ○ ■ ○ ■ ○");
}

#[test]
fn any_keys_in_any_order_draw() {
    let keys = "0 1 2 3 4 5 6 \n - . , w r R t T b B ] [ e a c o <left> <right> <up> <down> <pageup> <pagedown> <home> <end> <shift+right> <alt+z> v\n<alt+6>";
    let (keys, mut random) = (
        keys.split(' ').collect::<Vec<_>>(),
        fastrand::Rng::with_seed(4),
    );
    let mut ide = traced("flawed", 100, 20);
    for _ in 0..300 {
        ide.press(random.choice(&keys).unwrap()).says("Layout");
        if random.u8(..8) == 0 {
            ide.click(random.u16(62..100), random.u16(2..7))
                .keys("<alt+6>");
        }
        ide.resize(100, random.u16(8..24));
    }
}

#[test]
fn merged_reads_are_one_wide_request_and_each_is_a_run() {
    let mut ide = traced("merged", 80, 24);
    ide.at("sum += row").press("4").says("request 1 of 1");
    ide.says("No bank conflict: 16-byte")
        .says("The compiler merges");
    ide.press("1").says("32 ran it 4 times");
    ide.at("= in[")
        .press("3")
        .says("2 cache lines of 128 bytes");
}
