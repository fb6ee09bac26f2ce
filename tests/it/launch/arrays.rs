//! Arrays and images, however they were saved.

use warpdeck::arrays::{Array, Element, write_png};

use super::{home, npy, run_says, write_launch};

#[test]
fn fortran_order_and_either_byte_order_are_read_rightly() {
    let home = home();
    let read = |bytes: Vec<u8>| Array::read(&home.write("a.npy", bytes), None).unwrap();
    let rows = Vec::from_iter((0..24i16).flat_map(i16::to_le_bytes));
    // In Fortran's order, the first of the indices [2][3][4] runs fastest.
    let columns = (0..24i16).map(|at| at % 2 * 12 + at / 2 % 3 * 4 + at / 6);
    for (descr, bytes) in [
        ("'<i2'", i16::to_le_bytes as fn(i16) -> _),
        ("'>i2'", i16::to_be_bytes),
    ] {
        let array = read(npy(
            descr,
            'F',
            "(2, 3, 4)",
            &Vec::from_iter(columns.clone().flat_map(bytes)),
        ));
        assert_eq!(
            (array.header.element, &array.bytes),
            (Some(Element::I16), &rows)
        );
    }
    let complex = read(npy(
        "'>c8'",
        'C',
        "()",
        &[1f32.to_be_bytes(), 2f32.to_be_bytes()].concat(),
    ));
    assert_eq!(
        complex.bytes,
        [1f32.to_le_bytes(), 2f32.to_le_bytes()].concat()
    );
    let records = read(npy(
        "[('a', '>u2'), ('b', '<u2')]",
        'C',
        "(1,)",
        &[1, 2, 3, 4],
    ));
    assert_eq!(
        (records.header.element, records.bytes),
        (None, vec![2, 1, 3, 4])
    );
}

#[test]
fn an_image_goes_in_as_pixels_and_comes_out_as_a_picture() {
    let home = home();
    let (mut png, pixels) = (Vec::new(), [30, 60, 90, 255, 0, 0, 3, 255, 9, 9, 9, 0]);
    write_png(&mut png, 3, 1, 4, &pixels).unwrap();
    home.write("in.png", png);
    home.write("want.pgm", b"P5 3 1 255\n\x3c\x01\x09");
    let arguments = "colour = { file = \"in.png\" }; width = \"colour.columns\"; height = \"colour.rows\"; \
                     out = { zeros = \"width * height\", expect = \"want.pgm\", save = \"got.png\" }";
    write_launch(&home, "grey", 2, arguments);
    run_says(&home, 0, &["out is as expected"]);
    let saved = Array::read(&home.path().join("got.png"), None).unwrap();
    assert_eq!(
        (saved.header.shape, saved.bytes),
        (vec![1, 3], vec![60, 1, 9])
    );
    let arguments = "in = { file = \"want.pgm\" }; out = { zeros = 3, expect = [60, 1, 9] }; factor = 255; n = 3";
    write_launch(&home, "scale<float>", 2, arguments);
    run_says(&home, 0, &["out is as expected"]);
}
