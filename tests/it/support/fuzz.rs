//! Seeded damage to valid inputs. `WARPDECK_STRESS=N` makes each run N times as long, and
//! `WARPDECK_SEED` gives it other inputs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const AWKWARD: [&[u8]; 16] = [
    b"0",
    b"-1",
    b"4294967295",
    b"18446744073709551616",
    b"\xff\xff\xff\xff\x0f",
    b"\n",
    b"\"",
    b"(",
    b")",
    b"{",
    b"[",
    b":",
    b"\x1b[",
    "漢".as_bytes(),
    b"\t",
    b"\0",
];

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |value| value.parse().unwrap())
}

pub fn rounds(quick: u64) -> u64 {
    quick * setting("WARPDECK_STRESS")
}

pub fn generator() -> Rng {
    Rng::with_seed(setting("WARPDECK_SEED"))
}

pub fn damage(rng: &mut Rng, valid: &[u8]) -> Vec<u8> {
    let mut bytes = valid.to_vec();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..12)).min(bytes.len());
        let elsewhere = &valid[rng.usize(..valid.len())..];
        let replacement = match rng.u8(..5) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 => elsewhere[..elsewhere.len().min(rng.usize(..40))].to_vec(),
            _ => rng.choice(AWKWARD).unwrap().to_vec(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Feeds damaged copies of `valid` to `accepts`, which must not panic, and must accept the
/// originals: otherwise the damage would never get past its first check.
#[track_caller]
pub fn check(valid: &[impl AsRef<[u8]>], quick: u64, mut accepts: impl FnMut(&[u8]) -> bool) {
    assert!(
        valid.iter().all(|input| accepts(input.as_ref())),
        "a valid input was refused"
    );
    let mut rng = generator();
    for _ in 0..rounds(quick) {
        let original = valid[rng.usize(..valid.len())].as_ref();
        let input = damage(&mut rng, original);
        assert!(
            catch_unwind(AssertUnwindSafe(|| accepts(&input))).is_ok(),
            "it panicked on \"{}\"",
            input.escape_ascii()
        );
    }
}
