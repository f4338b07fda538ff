//! Numbers and settings as a reader wants them.

use cirrosim_experiment::Interval;
use serde_json::{Map, Value};

/// `1 run`, `2,000 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    let noun = match noun.strip_suffix("cy") {
        _ if count == 1 => noun.into(),
        Some(stem) => format!("{stem}cies"),
        None => format!("{noun}s"),
    };
    format!("{} {noun}", fixed(count as f64, 0))
}

/// How many decimals show four significant digits of the largest of these.
pub(crate) fn decimals_for(values: impl IntoIterator<Item = f64>) -> usize {
    let largest = values.into_iter().map(f64::abs).fold(0.0, f64::max);
    let exponent = format!("{largest:e}").rsplit('e').next().and_then(|exponent| exponent.parse::<i32>().ok());
    if largest == 0.0 { 0 } else { (3 - exponent.unwrap_or(0)).clamp(0, 12) as usize }
}

/// With commas between the thousands.
pub fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (index, digit) in digits.char_indices() {
        if index > 0 && index < whole && (whole - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `0.5172 ± 0.0004`. The margin is rounded up, so that it never shows as less than it is.
pub(crate) fn with_margin(interval: &Interval, decimals: usize) -> String {
    let Some(mean) = interval.mean else { return "-".into() };
    let scale = (0..decimals).fold(1.0, |scale, _| scale * 10.0);
    let margin = interval.high.map(|high| format!(" ± {}", fixed(((high - mean) * scale).ceil() / scale, decimals)));
    fixed(mean, decimals) + &margin.unwrap_or_default()
}

/// A difference as a signed percentage of `whole`, where that means something.
pub(crate) fn percentage(difference: f64, whole: f64) -> Option<String> {
    (whole > 0.0).then(|| format!("{:+.1}%", 100.0 * difference / whole))
}

pub(crate) fn setting(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), String::from)
}

/// `jobs.0.deadline = 6h, slot = 1h`.
pub(crate) fn settings(settings: &Map<String, Value>) -> String {
    let pair = |(path, value): (&String, &Value)| {
        format!("{} = {}", path.strip_prefix("model.").unwrap_or(path), setting(value))
    };
    settings.iter().map(pair).collect::<Vec<_>>().join(", ")
}
