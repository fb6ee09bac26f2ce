//! Times, sizes and rates, to three figures. Sizes are decimal, as GB/s is.

fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = match value {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

pub fn time(nanoseconds: u64) -> String {
    scaled(nanoseconds as f64, &["ns", "µs", "ms", "s"])
}

pub fn size(bytes: u64) -> String {
    scaled(bytes as f64, &["B", "kB", "MB", "GB", "TB", "PB"])
}

pub fn gigabytes_a_second(bytes: u64, nanoseconds: u64) -> Option<f64> {
    (bytes > 0 && nanoseconds > 0).then(|| bytes as f64 / nanoseconds as f64)
}

pub fn rate(gigabytes_a_second: f64) -> String {
    let decimals = match gigabytes_a_second {
        ..0.1 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{gigabytes_a_second:.decimals$} GB/s")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_across_a_change_of_unit() {
        let times = [0, 999, 1000, 9_996, 999_499, 999_500, 7_200_000_000_000].map(time);
        let expected = [
            "0 ns", "999 ns", "1.00 µs", "10.0 µs", "999 µs", "1.00 ms", "7200 s",
        ];
        assert_eq!(times, expected);
        assert_eq!(
            gigabytes_a_second(4000, 1600).map(rate).unwrap(),
            "2.50 GB/s"
        );
        assert_eq!(gigabytes_a_second(4000, 0), None);
    }
}
