use warpdeck::geometry::{Dim3, Limits, Resources};

use super::shape;

fn check(grid: &str, block: &str, registers: u32, shared: u64, expected: &str) {
    let kernel = Resources {
        registers,
        ..Resources::default()
    };
    let checked = Limits::default().check_launch(shape(grid, block), &kernel, shared);
    assert_eq!(
        checked.err().map(|it| it.to_string()).unwrap_or_default(),
        expected
    );
}

#[test]
fn an_illegal_launch_names_its_limit() {
    check("2147483647,65535,65535", "1024", 64, 49152, "");
    check(
        "1",
        "3000",
        8,
        0,
        "3000 threads a block is over the limit of 1024",
    );
    check(
        "1",
        "32,33",
        8,
        0,
        "1056 threads a block is over the limit of 1024",
    );
    check(
        "1",
        "1,1,65",
        8,
        0,
        "blockDim.z = 65 is over the limit of 64",
    );
    check(
        "1,65536",
        "1",
        8,
        0,
        "gridDim.y = 65536 is over the limit of 65535",
    );
    check(
        "2147483648",
        "1",
        8,
        0,
        "gridDim.x = 2147483648 is over the limit of 2147483647",
    );
    check(
        "0",
        "1",
        8,
        0,
        "gridDim.x is 0, and a launch needs at least 1 block",
    );
    check(
        "1",
        "4,0",
        8,
        0,
        "blockDim.y is 0, and a block needs at least 1 thread",
    );
    check(
        "1",
        "1",
        8,
        49153,
        "49153 bytes of shared memory a block is over the limit of 49152",
    );
    check(
        "1",
        "1024",
        65,
        0,
        "1024 threads a block is over the limit of 896 at 65 registers each",
    );
}

#[test]
fn extents_are_read_as_people_type_them() {
    for text in ["4,2", " (4, 2) ", "4x2", "4,2,1"] {
        assert_eq!(text.parse(), Ok(Dim3::new(4, 2, 1)));
    }
    for text in ["", "-1", "1,2,3,4", "4294967296", "1.5"] {
        assert!(text.parse::<Dim3>().is_err(), "{text}");
    }
}
