//! Who wrote an element, and where a NaN was born.

use warpdeck::emulator::debug::{Cause, Go, Side, Subject};
use warpdeck::emulator::trace::Scalar;

use super::{GO_ON, Session, line};

impl Session {
    fn expression(&self, text: &str) -> Subject {
        let (at, frame, text) = (self.at, self.frame, text.to_owned());
        Subject::Expression { at, frame, text }
    }

    /// A float of one of a launch's buffers.
    fn element(&self, (launch, side): (usize, Side), buffer: usize, index: u64) -> Subject {
        Subject::Element {
            launch: launch as u64,
            side,
            address: self.launches[launch].buffers[buffer].address + 4 * index,
            scalar: Scalar::Float(4),
        }
    }

    /// Its launch, block and thread, and the line and the hit at which it lands.
    #[track_caller]
    fn landing(&mut self, cause: &Cause) -> (u64, u64, u32, u32, u32) {
        let (back, at) = (self.at, cause.position.expect(&cause.text));
        self.at = at;
        let stop = self.go(Go::Stay);
        self.at = back;
        (at.launch, at.block, at.thread, stop.at.line, stop.hit)
    }

    #[track_caller]
    fn writer(&mut self, subject: Subject) -> Cause {
        self.debugger.writer(&subject, &GO_ON).unwrap()
    }

    #[track_caller]
    fn origin(&mut self, subject: Subject) -> Vec<Cause> {
        self.debugger.origin(&subject, &GO_ON).unwrap()
    }
}

#[test]
fn a_writer_in_the_block_is_found_in_each_kind_of_memory() {
    let mut session = Session::of("steps");
    session.visit((1, 1, 3), "odd", 1);
    let cause = session.writer(session.expression("seen[7 - threadIdx.x]"));
    assert_eq!(session.landing(&cause), (1, 1, 4, line("share").line, 1));
    assert!(
        cause
            .text
            .starts_with("seen[4] = 29 was written at scenes.cu:"),
        "{}",
        cause.text
    );
    let cause = session.writer(session.expression("sum"));
    assert_eq!(session.landing(&cause), (1, 1, 3, line("one-line").line, 3));
    let cause = session.writer(session.expression("n"));
    assert_eq!(cause.text, "n is an argument of the launch");

    // It is written after a call has returned, by the line that made the call.
    session.visit((1, 0, 1), "end", 1);
    let cause = session.writer(session.expression("out[0]"));
    assert_eq!(session.landing(&cause), (1, 0, 1, line("call").line, 1));
    session.visit((1, 0, 1), "zero", 1);
    let cause = session.writer(session.expression("seen[2]"));
    assert_eq!(cause.text, "nothing has written seen[2] yet");
}

#[test]
fn a_writer_is_found_in_earlier_launches_whether_or_not_they_were_kept() {
    let mut session = Session::of("history");
    assert!(!session.launches[8].replayable && !session.launches[12].replayable);
    session.visit((12, 0, 3), "old", 1);
    assert_eq!(session.value("data[0]"), "10");
    let cause = session.writer(session.expression("data[3]"));
    assert_eq!(session.landing(&cause), (8, 0, 3, line("bump").line, 1));
    let cause = session.writer(session.element((2, Side::After), 0, 13));
    assert_eq!(session.landing(&cause), (0, 1, 5, line("fill").line, 1));
    let cause = session.writer(session.element((2, Side::Before), 0, 6));
    assert!(
        cause.position.is_none() && cause.text.contains("host"),
        "{cause:?}"
    );
    let cause = session.writer(session.element((2, Side::Before), 0, 100));
    assert!(
        cause.text.starts_with("no kernel wrote data[100]"),
        "{cause:?}"
    );
}

#[test]
fn a_nan_leads_back_to_the_overflow_that_began_it() {
    let mut session = Session::of("softmax");
    // The sum has it from an atomic, that from the launch before, and that from a shuffle.
    for subject in [
        session.element((2, Side::After), 1, 0),
        session.element((1, Side::After), 1, 7),
    ] {
        let causes = session.origin(subject);
        let deeds = Vec::from_iter(
            causes
                .iter()
                .map(|it| it.text.split(" at ").next().unwrap()),
        );
        assert_eq!(deeds, ["expf(98) made inf", "inf / inf made nan"]);
        assert_eq!(session.landing(&causes[0]), (1, 0, 7, line("exp").line, 1));
        assert_eq!(
            session.landing(&causes[1]),
            (1, 0, 7, line("divide").line, 1)
        );
    }
    session.visit((1, 0, 2), "divide", 1);
    let causes = session.origin(session.expression("sum"));
    assert_eq!(session.landing(&causes[0]), (1, 0, 7, line("exp").line, 1));
    let refusal = session
        .debugger
        .origin(&session.expression("in[1]"), &GO_ON);
    assert!(
        refusal
            .unwrap_err()
            .to_string()
            .starts_with("in[1] is 14. Only a NaN")
    );

    session.visit((2, 0, 0), "add", 1);
    let causes = session.origin(session.expression("gap"));
    assert!(
        causes[0].text.starts_with("-inf - -inf made nan"),
        "{causes:?}"
    );
    assert_eq!(session.landing(&causes[1]).3, line("lowest").line);
}

#[test]
fn a_nan_is_followed_through_a_tensor_core_to_its_own_row() {
    let mut session = Session::of("tensor_cores");
    for (index, thread, lines) in [
        (2 * 16 + 9, 9, &["row2"][..]),
        (5 * 16 + 12, 4, &["row5"]),
        (5 * 16 + 3, 4, &["row5", "product"]),
    ] {
        let causes = session.origin(session.element((0, Side::After), 0, index));
        let landings = Vec::from_iter(causes.iter().map(|it| session.landing(it)));
        let wanted = lines.iter().map(|it| line(it).line);
        assert!(landings.iter().map(|it| it.3).eq(wanted), "{causes:?}");
        assert_eq!(landings[0].2, thread);
    }
}

#[test]
fn launches_are_reached_again_in_any_order() {
    let mut session = Session::of("history");
    for launch in [7, 10, 5, 7, 12, 10] {
        session.visit((launch, 0, 0), "old", 1);
        let bumps = launch - 1 - u64::from(launch > 8);
        assert_eq!(session.value("data[0]"), bumps.to_string());
    }
}
