//! A demo as a web page.

use crate::support::pty::Home;
use crate::support::toolkit;

const SOURCE: &str = "#include <cstdio>\n// </pre><script>alert(1)</script>\n\
                      __global__ void fill(int* out) { out[threadIdx.x] = 7; }\n\
                      int main() {\n  int* out;\n  cudaMalloc(&out, 128);\n  fill<<<1, 32>>>(out);\n  cudaFree(out);\n  \
                      printf(\"<b>%d</b>\\n\", 6 * 7);\n}\n";
const DEMO: &str = "title = \"</title><i>\"\n\
                    [[step]]\nsource = \"a.cu\"\nview = \"output\"\ncaption = \"<img src=x> & more\"\n\
                    [[step]]\nlines = 3\nview = \"values\"\nexpression = \"threadIdx.x + 900\"\n\
                    edit = { old = \"= 7;\", new = \"= 8;\" }\n";

fn export(home: &Home, page: &str) -> std::process::Output {
    let mut warpdeck = toolkit::warpdeck(home.path());
    (warpdeck
        .args(["demo", "demo.toml", "--export", page])
        .output())
    .unwrap()
}

#[test]
fn the_page_has_every_screen_and_users_text_stays_text() {
    let home = Home::new();
    home.write("a.cu", SOURCE);
    home.write("demo.toml", DEMO);
    let output = export(&home, "page.html");
    assert!(output.status.success(), "{output:?}");
    let page = home.read("page.html");
    let steps = Vec::from_iter(page.split("<section").skip(1));
    assert_eq!(steps.len(), 2);
    assert!(steps[0].contains("&lt;img src=x&gt; &amp; more"));
    assert!(steps[0].contains("&lt;b&gt;42&lt;/b&gt;") && steps[0].contains("] = 7;"));
    assert!(steps[1].contains("901") && steps[1].contains("] = 8;"));
    // Cells of one colour are one text, so this keyword is alone only if it is highlighted.
    assert!(steps[0].contains(">__global__<"));
    assert_eq!(page.matches("<script").count(), 1);
    let home_path = home.path().to_str().unwrap();
    for text in ["<i>", "<img", "https:", "src=\"", home_path] {
        assert!(!page.contains(text), "{text}");
    }
    assert_eq!(home.read("a.cu"), SOURCE);
    assert!(!home.path().join(".local/state").exists());

    assert!(export(&home, "page.html").status.success());
    assert_eq!(export(&home, "a.cu").status.code(), Some(2));
    assert_eq!(home.read("a.cu"), SOURCE);
}

#[test]
fn a_step_with_no_picture_is_named_and_no_page_is_written() {
    let home = Home::new();
    home.write("a.cu", "int main() { return x; }\n");
    home.write(
        "demo.toml",
        "[[step]]\nsource = 'a.cu'\n[[step]]\nview = 'data'\n",
    );
    let output = export(&home, "page.html");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("step 2: there is no trace"), "{said}");
    assert!(!home.path().join("page.html").exists());
}

#[test]
fn the_ide_exports_the_demo_that_it_presents() {
    let home = Home::new();
    home.write("a.cu", "int lesson;\n");
    home.write("demo.toml", "[[step]]\nsource = 'a.cu'\ncaption = 'Only'\n");
    let mut instructor = home.open(&["demo", "demo.toml"]);
    instructor
        .wait_for("1/1")
        .palette("Demo: export")
        .wait_for("Export the demo to");
    instructor
        .keys("\n")
        .wait_for("Exported the demo to demo.html");
    assert!(home.read("demo.html").contains("<span>Only</span>"));
}
