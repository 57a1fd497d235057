//! Numbers as people read them.

use olo_sim::statistics::Interval;

/// Rounds to `digits` significant digits, but keeps whole numbers below ten million whole.
///
/// ```
/// use olo_report::number::significant;
///
/// assert_eq!(significant(0.98512, 3), "0.985");
/// assert_eq!(significant(2.0, 3), "2.00");
/// assert_eq!(significant(3080.4, 3), "3080");
/// assert_eq!(significant(1.2345e-7, 3), "1.23e-7");
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let decimals = digits.clamp(1, 17) - 1;
    let scientific = format!("{value:.decimals$e}");
    match exponent(&scientific) {
        Some(exponent @ -4..=6) => {
            format!("{value:.*}", decimals.saturating_add_signed(-exponent))
        }
        _ => scientific,
    }
}

/// At most six significant digits and no trailing zeros, as suits a number that a user typed.
///
/// ```
/// use olo_report::number::short;
///
/// assert_eq!([short(0.05), short(1000.0), short(1e8), short(1.0 / 3.0)], ["0.05", "1000", "1e8", "0.333333"]);
/// ```
pub fn short(value: f64) -> String {
    let text = significant(value, 6);
    let (mantissa, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    if mantissa.contains('.') {
        format!("{}{power}", mantissa.trim_end_matches('0').trim_end_matches('.'))
    } else {
        text
    }
}

/// The shortest text that reads back as the same number.
pub fn exact(value: f64) -> String {
    let text = format!("{value:?}");
    text.strip_suffix(".0").map(str::to_owned).unwrap_or(text)
}

/// A value and its uncertainty. The value has as many digits as the error leaves meaningful.
///
/// ```
/// use olo_report::number::with_error;
///
/// assert_eq!(with_error(1.4312, 0.0123), "1.431 ± 0.012");
/// assert_eq!(with_error(1431.2, 12.3), "1431 ± 12");
/// assert_eq!(with_error(1.4312, 0.0), "1.431");
/// ```
pub fn with_error(value: f64, error: f64) -> String {
    // An error this small is rounding, not chance.
    let matters = error > 1e-9 * value.abs();
    let Some(of_error) = exponent(&format!("{error:.1e}")).filter(|_| matters) else {
        return significant(value, 4);
    };
    let last_digit = libm::exp10((of_error - 1) as f64).max(f64::MIN_POSITIVE);
    let value = (value / last_digit).round() * last_digit;
    let of_value = exponent(&format!("{value:.12e}")).unwrap_or(of_error);
    let digits = (of_value - of_error + 2).clamp(1, 6).unsigned_abs();
    format!("{} ± {}", significant(value, digits), significant(error, 2))
}

/// A value with half the width of its interval.
pub(crate) fn estimate(value: f64, interval: Option<Interval>) -> String {
    with_error(value, interval.map_or(0.0, |interval| interval.high / 2.0 - interval.low / 2.0))
}

/// So many decimals, and no sign on zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
}

/// With the minus sign of print, for a figure.
pub(crate) fn with_minus(number: &str) -> String {
    number.replace('-', "−")
}

/// The power of ten in a number's scientific form; none for NaN and the infinities.
fn exponent(scientific: &str) -> Option<isize> {
    scientific.split_once('e')?.1.parse().ok()
}
