//! No output of ours replaces a file that is not an earlier output.

use std::fs;

use super::{Lab, PROGRAM, check};

#[test]
fn only_an_earlier_output_is_replaced() {
    let lab = Lab::new();
    let home = &lab.home;
    let build = |to| home.output(&["build", "lab/src/main.cu", "-o", to]);
    let sweep = |to| home.output(&["sweep", "lab/src/main.cu", "--arg", "1,2", "--csv", to]);
    home.write("b.cu", PROGRAM);
    home.write("grades.csv", "student,status\nada,ok\n");
    home.write("tool", fs::read("/bin/true").unwrap());
    std::os::unix::fs::symlink("b.cu", home.path().join("link")).unwrap();
    home.write("times.csv", "");
    for _ in 0..2 {
        check(&build("program"), 0, "program");
        check(&sweep("times.csv"), 0, "");
    }
    for name in ["b.cu", "grades.csv", "tool", "link", "program", "times.csv"] {
        let before = fs::read(home.path().join(name)).unwrap();
        if name != "program" {
            check(&build(name), 2, "left as it is");
        }
        if name != "times.csv" {
            check(&sweep(name), 2, "left as it is");
        }
        assert!(
            fs::read(home.path().join(name)).unwrap() == before,
            "{name}"
        );
    }
}
