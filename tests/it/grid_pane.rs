use std::fs;
use std::time::Duration;

use crossterm::event::MouseEventKind;
use warpdeck::app::grid::{Effect, Event};
use warpdeck::app::{self, Signal};
use warpdeck::compile::{Arch, BuildRequest, KernelUsage, Target};
use warpdeck::geometry::ownership::Effort;
use warpdeck::geometry::source::Outline;
use warpdeck::geometry::{Dim3, Shape};
use warpdeck::host::{Cancel, Environment};

use crate::support::ide::Ide;
use crate::support::toolkit::builder;

const ADD: &str = "__global__ void add(float *a, const float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += b[i / 2];
}
int main() {
  int n = 1000;
  float *a, *b;
  cudaMalloc(&a, n * sizeof(float));
  cudaMalloc(&b, n * sizeof(float));
  add<<<(n + 255) / 256, 256>>>(a, b, n);
  add<<<n / 256, 256>>>(a, b, n);
}
";

/// Does what the worker would, and gives how many jobs there were.
fn work(ide: &mut Ide) -> usize {
    let effects = std::mem::take(&mut ide.effects).into_iter();
    let events = effects.filter_map(|effect| match effect {
        app::Effect::Grid(Effect::Read(buffer, text, ..)) => Some(Event::Read(
            (buffer, text.revision),
            Outline::read(&text.to_string()),
        )),
        app::Effect::Grid(Effect::Count(scene, subject, shape)) => Some(Event::Counted(
            scene,
            subject.ownership(shape, Effort::Thorough)?.into(),
        )),
        _ => None,
    });
    events.map(|event| ide.send(event).effects.len()).count()
}

fn open(source: &str, width: u16, height: u16) -> Ide {
    let mut ide = Ide::new(width, height).with_file("add.cu", source);
    work(ide.keys("<alt+4>"));
    ide
}

fn playground(width: u16, height: u16) -> Ide {
    let mut ide = Ide::new(width, height);
    ide.keys("<alt+4><alt+z>");
    ide
}

/// The pane alone, with its row of tabs.
fn pane(ide: &Ide) -> String {
    let area = ide.state.workspace.layout.area(app::Pane::Grid).unwrap();
    let screen = ide.screen();
    let rows = screen
        .lines()
        .skip(usize::from(area.y) - 1)
        .take(usize::from(area.height) + 1);
    let rows = rows.map(|row| row.chars().skip(area.x.into()).collect::<String>() + "\n");
    rows.collect::<String>().trim_end().to_owned()
}

/// Every level, one under another.
fn check(name: &str, mut ide: Ide) {
    let levels = ["", "\n", "\n", "\n", "d"].map(|keys| pane(ide.keys(keys)));
    insta::assert_snapshot!(name, levels.join("\n\n"));
}

#[test]
fn every_level_at_every_usual_size() {
    check("beside_the_editor", open(ADD, 135, 20));
    check("under_the_editor", open(ADD, 80, 19));
    let mut zoomed = playground(160, 50);
    zoomed.keys("prow-major\n");
    check("zoomed_matrix", zoomed);
    let mut zoomed = playground(80, 24);
    zoomed.keys("p3d-3d\n");
    check("zoomed_3d", zoomed);
}

#[test]
fn draws_at_every_size() {
    for keys in [
        "p3d-3d\nc",
        "prow-major\ntg2147483647,65535,9\n",
        "g2147483647\ntn1000\n",
        "b3000\n",
    ] {
        let mut ide = playground(80, 24);
        ide.keys(keys);
        for level in ["", "\n", "\n", "\n", "d"] {
            ide.keys(level).draws_at_every_size();
        }
    }
}

#[test]
fn follows_the_cursor_and_the_text() {
    let mut ide = open(ADD, 120, 40);
    ide.shows("add<<<4, 256>>>")
        .shows("i = 3 × 256 + 231 = 999")
        .shows("24 threads idle");
    ide.keys("a")
        .shows("b: 500 not read")
        .keys("<esc><ctrl+end><up><up>")
        .pass(std::time::Duration::from_millis(150));
    ide.shows("add<<<3, 256>>>").shows("▲ 232 missed");
    ide.keys("<home>n *= 2;");
    assert_eq!(work(&mut ide), 0, "nothing is read between keys");
    work(ide.pass(Duration::from_secs(1)));
    ide.shows("add<<<7, 256>>>").shows("✗ 792 out of range");
}

#[test]
fn a_hidden_pane_reads_nothing() {
    let mut ide = open(ADD, 120, 40);
    assert_eq!(work(ide.keys("<alt+w> ").pass(Duration::from_secs(1))), 0);
    assert_eq!(work(ide.keys("<alt+4>")), 1);
}

#[test]
fn asks_for_a_value_that_the_source_does_not_give() {
    let mut ide = open(&ADD.replace("1000", "atoi(getenv(\"N\"))"), 120, 40);
    ide.shows("What is n?")
        .keys("\n3000000000\n")
        .shows("cannot hold 3000000000");
    ide.keys("<esc>v1 << 10\n")
        .shows("add<<<4, 256>>>")
        .shows("given n = 1024");
    ide.keys("v2000\n").shows("add<<<8, 256>>>");
}

#[test]
fn keys_and_clicks_select_and_zoom() {
    let mut ide = playground(120, 40);
    ide.keys("p3d-3d\n<home><ctrl+right><pagedown><pagedown><pagedown><pagedown>")
        .shows("blockIdx (1,0,1)");
    ide.keys("\n<home><down><pagedown><pagedown>")
        .shows("threadIdx (0,1,2)")
        .shows("warp 1  lane 4");
    ide.keys("\n")
        .shows("[Warp]")
        .click_on("358")
        .shows("lane 6");
    ide.click_on("358]")
        .shows("[Thread]")
        .shows("thread = (2 × 4 + 1) × 4 + 2 = 38");
    ide.click_on("Data")
        .mouse(MouseEventKind::ScrollUp, 5, 5)
        .shows("a[326] is written by");
    ide.keys("j7\n")
        .shows("blockIdx (0,0,0)  threadIdx (3,1,0)");
}

#[test]
fn a_grid_is_drawn_on_its_image_and_the_arrows_go_thread_by_thread() {
    let sample = |name| warpdeck::samples::find(name).unwrap().source;
    let mut ide = open(sample("image_2d"), 80, 24);
    ide.shows("x: 64 threads on 60 columns, 4 over")
        .shows("y: 24 threads on 19 rows, 5 over")
        .keys("<right>")
        .shows("idle: x < width, 60 < 60, is false")
        .keys("<ctrl+left><ctrl+up>")
        .shows("index = 10 × 60 + 44 = 644");
    let mut screens = vec![pane(&ide), pane(ide.keys("<alt+z>")), pane(ide.keys("c"))];
    ide.click_on("643").shows("writes image[643]");
    let mut volume = open(sample("indexing_3d"), 80, 24);
    screens.extend([pane(&volume), pane(volume.keys("<alt+z>"))]);
    volume
        .keys("<pagedown>")
        .shows("idle: z < depth, 6 < 6, is false");
    insta::assert_snapshot!(screens.join("\n\n"));
}

#[test]
fn a_flat_grid_has_its_matrix_and_a_pitch_is_no_mistake() {
    let mut ide = open(include_str!("../data/views/loops.cu"), 80, 24);
    ide.keys("<alt+z>d").shows("7 rows of 13");
    ide.keys("<backspace>l").shows("□ the same thread");
    ide.keys("lllll").shows("╌ padding").shows("30 rows of 76");
    ide.resize(120, 40)
        .shows("2280 written once")
        .lacks("missed");
}

#[test]
fn an_overhang_of_a_few_rows_shows_on_a_large_image() {
    let mut ide = playground(80, 24);
    ide.keys("prow-major\nn1920,1080\nb16,16\ng120,68\n")
        .shows("y: 1088 threads on 1080 rows, 8 over")
        .shows("1080 ░░░░░░░░");
}

#[test]
fn the_playground_shows_each_kind_of_mistake() {
    let mut ide = playground(120, 40);
    ide.shows("✓ all 240 written once")
        .keys("t")
        .shows("✗ 16 out of range");
    ide.keys("e").shows("✗ writes a[240]: out of range");
    ide.keys("ithreadIdx.x +\n")
        .shows("expected a number or a name");
    ide.keys("<esc>ithreadIdx.x - 1\n")
        .shows("▲ 177 missed")
        .shows("▲ 63 owned twice");
    ide.keys("j-1\n")
        .shows("0 - 1 = -1")
        .shows("wrapped around");
    ide.keys("in / threadIdx.x\n").shows("division by zero");
    ide.keys("ipitch * threadIdx.x\n")
        .shows("Value of pitch")
        .keys("3\n")
        .shows("given pitch = 3");
}

#[test]
fn keys_change_the_shape_and_an_illegal_one_names_its_limit() {
    let mut ide = playground(120, 40);
    ide.keys("xy")
        .shows("<<<(5,2), 64>>>")
        .keys("\n****")
        .shows("<<<(5,2), 1024>>>");
    ide.keys("<shift+right>")
        .shows("1025 threads a block is over the limit of 1024");
    ide.keys("X")
        .shows("occupancy")
        .keys("g1,70000\n")
        .shows("gridDim.y = 70000 is over");
}

#[test]
fn a_grid_stride_loop_is_stepped_round_by_round() {
    let mut ide = playground(120, 40);
    ide.keys("pgrid-stride\n\n<home><right>")
        .shows("writes a[33], 1 of its 4 elements");
    ide.keys("..")
        .shows("i = 33 + 2 × 64 = 161")
        .keys("...")
        .shows("writes a[225]");
}

#[test]
fn the_largest_grid_needs_no_worker_and_an_irregular_one_gets_it() {
    let mut ide = playground(120, 40);
    ide.keys("g2147483647\nn137438953408\n<end>")
        .shows("✓ all 137,438,953,408 written once");
    assert_eq!(work(ide.shows("blockIdx 2147483646")), 0);
    ide.keys("g64\nn4096\ni(blockIdx.x * 64 + threadIdx.x) ^ 5\n")
        .shows("too irregular");
    assert_eq!(work(&mut ide), 1);
    ide.shows("✓ all 4096 written once");
}

#[test]
fn another_feature_can_hand_over_a_shape() {
    let mut ide = open(ADD, 135, 40);
    let (grid, block) = (Dim3::line(2), Dim3::line(64));
    ide.send(Signal::ShowLaunch("add".into(), Shape { grid, block }));
    ide.shows("add<<<2, 64>>>")
        .shows("872 missed")
        .keys("f")
        .shows("add<<<4, 256>>>");
    ide.send(Signal::ShowLaunch(
        "elsewhere".into(),
        Shape { grid, block },
    ));
    ide.shows("playground<<<2, 64>>>");
}

#[test]
fn occupancy_takes_its_figures_from_a_real_build() {
    let source = "namespace n { template <int N> __global__ void k(float *a) {
          __shared__ float s[N];
          s[threadIdx.x] = a[0]; __syncthreads(); a[threadIdx.x] = s[N - 1 - threadIdx.x];
        } }
        extern \"C\" __global__ void f() {}
        int main() { n::k<10000><<<1, 64>>>(0); }";
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("add.cu"), source).unwrap();
    let request = BuildRequest::new(home.path().join("add.cu"), Target::Gpu(Arch::Sm(90)));
    let build = builder(home.path())
        .build(&request, &Cancel::default())
        .unwrap();
    let mut kernels = KernelUsage::read(&build.log);
    kernels.sort_by_key(|it| it.resources.static_shared);
    let figures = kernels
        .iter()
        .map(|it| (&*it.name, it.resources.static_shared));
    assert_eq!(figures.collect::<Vec<_>>(), [("f", 0), ("k", 40000)]);

    let built = format!("{} registers as built", kernels[1].resources.registers);
    let mut ide = open(source, 160, 50);
    ide.keys("<alt+z>")
        .shows("32 registers assumed")
        .shows("≈16%, limited by shared memory");
    ide.send(Signal::KernelsBuilt("/project/add.cu".into(), kernels))
        .shows(&built);
}

#[test]
fn the_worker_reads_headers_beside_the_file() {
    let home = tempfile::tempdir().unwrap();
    let source = format!("#include \"my sizes.h\"\n{}", ADD.replace("1000", "SIZE"));
    fs::write(home.path().join("add.cu"), source).unwrap();
    fs::write(
        home.path().join("my sizes.h"),
        "\u{feff}#define SIZE 2000\r\n",
    )
    .unwrap();
    let mut ide = Ide::new(120, 40).live(home.path(), Environment::default(), &["add.cu"]);
    ide.wait_for("add<<<8, 256>>>");
}

#[test]
fn no_sample_is_drawn_with_a_false_alarm() {
    let samples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/samples")).unwrap();
    let paths = samples.map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension() == Some("cu".as_ref())) {
        let mut ide = open(&fs::read_to_string(&path).unwrap(), 120, 40);
        for keys in ["", "a", "a", "l", "a", "l"] {
            work(ide.keys(keys));
            assert!(!pane(&ide).contains("▲ "), "{path:?}:\n{}", pane(&ide));
            ide.lacks(": ✗").lacks("✗ writes").lacks("✗ reads");
        }
    }
}

#[test]
fn a_hidden_pane_drops_its_mark_once_the_source_is_edited() {
    let mut ide = Ide::new(80, 24).with_file(
        "a.cu",
        "__global__ void k() {}\nint main() { k<<<1, 2000>>>(); }\n",
    );
    work(ide.keys("<alt+4>"));
    assert!(ide.keys("<alt+2><alt+1>").screen().contains("Grid ✗"));
    assert!(!ide.keys("x").screen().contains("Grid ✗"));
}
