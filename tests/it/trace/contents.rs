//! What a trace keeps of memory and of `printf`, and the shapes that it infers.

use warpdeck::emulator::trace::{Kept, Matrix, Pieces, When};

use super::{OPTIONS, Traced, trace_file};

fn traced(scene: &str) -> Traced {
    trace_file("trace/contents.cu", scene, OPTIONS, |_| {})
}

#[test]
fn memory_is_kept_from_each_side_of_a_launch_whatever_the_program_does_next() {
    for (scene, count) in [("small", 1024), ("large", 1 << 18)] {
        let Traced {
            tracing, launches, ..
        } = traced(scene);
        // Every second one of the first six.
        let floats = |launch: usize, buffer: usize, when| {
            let pieces = Pieces {
                start: 4,
                length: 4,
                stride: 8,
                count: 3,
            };
            let bytes = tracing
                .read(&launches[launch].buffers[buffer], when, pieces)
                .unwrap();
            Vec::from_iter(bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)))
        };
        assert_eq!(floats(0, 0, When::After), [1.0, 3.0, 5.0]);
        assert_eq!(floats(0, 1, When::Before), [0.0; 3]);
        assert_eq!(floats(0, 1, When::After), [2.0, 6.0, 10.0]);
        assert_eq!(floats(1, 0, When::Before), [2.0, 6.0, 10.0]);
        assert_eq!(floats(1, 0, When::After), [4.0, 12.0, 10.0]);

        let contents = |launch: usize, buffer: usize| &launches[launch].buffers[buffer].contents;
        assert_eq!(
            matches!(contents(0, 0).kept, Kept::Frozen(_)),
            scene == "large"
        );
        let from = |element: u64| Vec::from_iter(Some(4 * element..4 * count));
        assert_eq!(contents(0, 0).unwritten, [from(count / 2), from(count / 2)]);
        assert_eq!(contents(0, 1).unwritten, [from(0), from(count - 24)]);
        assert_eq!(contents(1, 0).unwritten[0], from(count - 24));
    }
}

#[test]
fn each_printed_line_has_its_thread_and_its_line() {
    let Traced {
        launches, printed, ..
    } = traced("talk");
    let (launch, calls) = (&launches[0], &launches[0].printed.calls);
    let places = calls
        .iter()
        .map(|it| (it.thread, launch.lines[it.line].at.as_ref().unwrap().line));
    assert_eq!(
        Vec::from_iter(places.skip(5)),
        [(65, 13), (97, 13), (65, 13), (97, 13), (64, 14)]
    );
    assert_eq!(String::from_iter(calls.iter().map(|it| &*it.text)), printed);
}

#[test]
fn endless_output_is_counted_and_only_its_start_is_kept() {
    let printed = &traced("chatter").launches[0].printed;
    assert_eq!(printed.total, 4 * (2 * 2000 + 1));
    assert!((100..4000).contains(&printed.calls.len()));
    assert_eq!(printed.calls[0].text, "round 0 of thread 1\n");
}

#[test]
fn a_matrix_that_is_not_square_gets_its_own_width() {
    let launches = traced("matrices").launches;
    let widths = launches.iter().map(|launch| {
        let each = launch.buffers.iter().enumerate().map(|(index, buffer)| {
            match Matrix::infer(launch, index) {
                None => format!("{} flat", buffer.name),
                Some(Matrix { width, channels }) => {
                    format!("{} {}x{channels}", buffer.name, width / channels)
                }
            }
        });
        Vec::from_iter(each).join(", ")
    });
    assert_eq!(
        Vec::from_iter(widths),
        [
            "a 16x1, b 48x1, c 48x1",
            "in 40x1, sums flat",
            "rows 100x1",
            "out 24x1",
            "in 20x1, out 8x1",
            "rgb 24x3, out 24x1"
        ]
    );
}
