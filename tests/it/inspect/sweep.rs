//! Sweeps with real builds and the real recorder.

use std::fs;

use warpdeck::run::sweep::{BadPlan, Plan, Results, Stage, VariantState};

use super::{DRIVER, GPU, Machine};

#[test]
fn a_variant_that_fails_is_marked_and_cannot_win() {
    let machine = Machine::new();
    let swept = machine.run("sweep add.cu -D BLOCK=32,256,2048,oops --repeats 2 --csv out.csv");
    swept
        .check(0, "Fastest: BLOCK=256.")
        .check(0, "✗ BLOCK=2048  failed: 2048 threads a block");
    assert!(!swept.stdout.contains("using this GPU"));
    let expected = "BLOCK,status,median_ns,min_ns,max_ns,runs,failure\n\
        32,ok,3240,3240,3240,2,\n256,best,1000,1000,1000,2,\n\
        2048,failed,,,,0,2048 threads a block is over this GPU's limit of 1024\n\
        oops,failed,,,,0,\"it does not build: identifier \"\"oops\"\" is undefined\"\n";
    assert_eq!(
        fs::read_to_string(machine.home.path().join("out.csv")).unwrap(),
        expected
    );

    machine
        .gpus
        .describe(&format!("{DRIVER}{GPU} pid=1 held=500"));
    let swept = machine.run("sweep add.cu -D BLOCK=256 --arg 0,512 -- {}");
    swept
        .check(0, "Another process was using this GPU")
        .check(0, "✗ 0    failed: gridDim.x is 0");
    machine
        .run("sweep add.cu -D BLOCK=32,256 -k sub")
        .check(1, "it did not launch sub");
}

#[test]
fn a_macro_that_would_change_nothing_is_refused() {
    let machine = Machine::new();
    machine
        .run("sweep add.cu -D BLOK=1,2")
        .check(2, "the source never uses BLOK");
    fs::write(
        machine.home.path().join("fixed.cu"),
        "#define BLOCK 3\nint main() {}",
    )
    .unwrap();
    machine
        .run("sweep fixed.cu -D BLOCK=1,2")
        .check(2, "#ifndef BLOCK");
}

#[test]
fn the_cpu_says_which_variants_run_and_names_no_winner() {
    let home = tempfile::tempdir().unwrap();
    let mut command = crate::support::toolkit::warpdeck(home.path());
    let output = command
        .arg("sweep")
        .arg(super::data("gpu/add.cu"))
        .args(["--on", "cpu", "--arg", "64,0", "--csv", "-"])
        .output()
        .unwrap();
    let csv = String::from_utf8(output.stdout).unwrap();
    assert!(csv.contains("\n64,emulated,,,,0,\n0,failed,"), "{csv}");
}

#[test]
fn plans_are_read_as_people_type_them() {
    let labels = |text: &str| {
        Plan::parse(text).map(|plan| {
            plan.variants()
                .iter()
                .map(|it| plan.label(it))
                .collect::<Vec<_>>()
                .join("|")
        })
    };
    assert_eq!(
        labels("-D A=1, 2 -DB=x 7,8").unwrap(),
        "A=1 7|A=1 8|A=2 7|A=2 8"
    );
    assert_eq!(
        labels("B=dim3(8,8),dim3(4,2)").unwrap(),
        "B=dim3(8,8)|B=dim3(4,2)"
    );
    assert_eq!(labels("A=1"), Err(BadPlan::NothingVaries));
    assert_eq!(labels("A=1,,2"), Err(BadPlan::Empty("A".into())));
    assert_eq!(
        labels("A=32,64,...,512"),
        Err(BadPlan::Ellipsis("A".into()))
    );
    assert_eq!(labels("A=1,2 A=3"), Err(BadPlan::Twice("A".into())));
    let wide: String = (0..70).map(|number| format!("M{number}=1,2 ")).collect();
    assert_eq!(labels(&wide), Err(BadPlan::TooMany));
}

#[test]
fn the_csv_keeps_text_as_text_and_the_median_is_the_middle() {
    let mut results = Results::new(Plan::parse("A=-1,=SUM(A1),-1+2").unwrap(), false);
    let standings = [
        VariantState::Timed(vec![9, 1, 3, 5]),
        VariantState::Timed(vec![8]),
        VariantState::Failed("@x\n\"y\"".into()),
    ];
    for (row, standing) in results.rows.iter_mut().zip(standings) {
        row.standing = standing;
    }
    assert_eq!(results.winner(), None);
    results.stage = Stage::Done;
    assert_eq!(results.rivals(), [&results.rows[1]]);
    let mut csv = Vec::new();
    results.write_csv(&mut csv).unwrap();
    let rows = "-1,best,4,1,9,4,\n'=SUM(A1),ok,8,8,8,1,\n'-1+2,failed,,,,0,\"'@x\n\"\"y\"\"\"\n";
    assert_eq!(
        String::from_utf8(csv).unwrap().split_once('\n').unwrap().1,
        rows
    );
}
