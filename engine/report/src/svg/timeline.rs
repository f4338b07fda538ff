//! One job under each policy, below the price that it met.

use cirrosim_models::spot::Timeline;

use super::axes::Frame;
use super::canvas::{Align, move_to, path_through};
use super::scale::Scale;
use super::text::{shorten, width};
use super::{Canvas, DARK, FAINT_INK, INK, Key, LEADING, LIGHT, MIDDLE, Pen};
use crate::words::{decimals_for, fixed};

const OUTAGE: &str = "#f6dfc3";
const REVOCATION: &str = "m-3.5-3.5l7 7m0-7l-7 7";
const CHECKPOINT: &str = "m0-3.5l3 3.5-3 3.5-3-3.5z";

pub(crate) struct Lane<'a> {
    pub(crate) label: String,
    pub(crate) pen: Pen,
    pub(crate) job: &'a Timeline,
}

/// Lanes whose jobs were released at different times met different prices, so each such group has its own.
pub(crate) fn draw(lanes: &[Lane]) -> Canvas {
    let mut canvas = Canvas::new();
    let any = |has: fn(&Timeline) -> bool| lanes.iter().any(|lane| has(lane.job));
    let legend = [
        (true, Key::Patch(LIGHT), "waiting"),
        (true, Key::Patch(MIDDLE), "on spot"),
        (true, Key::Patch(DARK), "on demand"),
        (any(|job| !job.revocations.is_empty()), Key::Sign(REVOCATION), "revocation"),
        (any(|job| !job.checkpoints.is_empty()), Key::Sign(CHECKPOINT), "checkpoint"),
        (any(|job| !job.outages.is_empty()), Key::Patch(OUTAGE), "no spot VM on offer"),
    ];
    canvas.legend(
        &legend.into_iter().filter(|entry| entry.0).map(|(_, key, name)| (key, name.into())).collect::<Vec<_>>(),
    );

    let jobs = || lanes.iter().map(|lane| lane.job);
    let last = jobs().map(|job| job.end.max(job.deadline)).fold(0.0, f64::max);
    let (per_hour, unit) = if last < 1.0 { (60.0, "min") } else { (1.0, "h") };
    let time = Scale::linear(&[0.0, last * per_hour], 7, false);
    let prices = jobs().flat_map(|job| job.prices.iter().map(|point| point[1]).chain([job.on_demand_price]));
    let mut prices: Vec<f64> = prices.collect();
    // A spike of a hundredfold would flatten the prices that matter.
    let least = prices.iter().copied().fold(f64::INFINITY, f64::min);
    let price = if least > 0.0 && prices.iter().any(|&price| price > 20.0 * least) {
        Scale::log(&prices).padded(0.06)
    } else {
        prices.push(0.0);
        Scale::linear(&prices, 3, true)
    };
    let decimals = decimals_for(jobs().map(|job| job.cost)).max(2);
    for (index, lane) in lanes.iter().enumerate() {
        if lanes[..index].iter().any(|earlier| earlier.job.release == lane.job.release) {
            continue;
        }
        canvas.bottom += if index > 0 { 2.0 * LEADING } else { LEADING };
        let frame = canvas.vertical_axis(&price, "Price ($/h)", 110.0);
        let x = |hours: f64| time.place(hours * per_hour, frame.left, frame.right);
        market(&mut canvas, lane.job, frame, &x, &|value| price.place(value, frame.bottom, frame.top));
        canvas.bottom += 6.0;
        for lane in lanes.iter().filter(|other| other.job.release == lane.job.release) {
            draw_lane(&mut canvas, lane, frame, &x, decimals);
        }
        let frame = Frame { bottom: canvas.bottom + 4.0, ..frame };
        canvas.horizontal_axis(frame, &frame.ticks(&time), &format!("Time since the job's release ({unit})"));
    }
    canvas
}

fn market(canvas: &mut Canvas, job: &Timeline, frame: Frame, x: &dyn Fn(f64) -> f64, y: &dyn Fn(f64) -> f64) {
    for &[from, to] in &job.outages {
        canvas.rectangle((x(from), frame.top), (x(to), frame.bottom), OUTAGE, 0.85);
    }
    let (deadline, on_demand) = (x(job.deadline), y(job.on_demand_price));
    canvas.stroke(&path_through(&[(frame.left, on_demand), (deadline, on_demand)]), FAINT_INK, 1.2, true);
    let ends = job.prices.iter().skip(1).map(|point| point[0]).chain([job.deadline]);
    let steps = job.prices.iter().zip(ends).flat_map(|(&[from, price], to)| [(x(from), y(price)), (x(to), y(price))]);
    canvas.stroke(&path_through(&steps.collect::<Vec<_>>()), INK, 1.4, false);

    let above = frame.top - 11.0;
    let mut left = frame.left;
    for (name, colour, dashed) in [("spot price", INK, false), ("on-demand price", FAINT_INK, true)] {
        canvas.stroke(&path_through(&[(left, above), (left + 21.0, above)]), colour, 1.3, dashed);
        canvas.text((left + 26.0, above), Align::Left, INK, name);
        left += width(name) + 38.0;
    }
    canvas.rule((deadline, frame.top), (deadline, frame.bottom), FAINT_INK);
    if deadline - width("deadline") >= left {
        canvas.text((deadline, above), Align::Right, FAINT_INK, "deadline");
    } else {
        canvas.text((deadline + 4.0, frame.top + 9.0), Align::Left, FAINT_INK, "deadline");
    }
}

fn draw_lane(canvas: &mut Canvas, lane: &Lane, frame: Frame, x: &dyn Fn(f64) -> f64, decimals: usize) {
    let (job, y) = (lane.job, canvas.bottom + 10.0);
    let cost = format!("{}${}", if job.end > job.deadline { "late, " } else { "" }, fixed(job.cost, decimals));
    canvas.markers(lane.pen, &[(frame.left + 4.0, y)]);
    let label = shorten(&lane.label, frame.right - frame.left - width(&cost) - 24.0);
    canvas.text((frame.left + 13.0, y), Align::Left, INK, &label);
    canvas.text((frame.right, y), Align::Right, INK, &cost);

    let (top, middle, bottom) = (y + 9.0, y + 16.0, y + 23.0);
    canvas.rectangle((x(0.0), top + 4.0), (x(job.end), bottom - 4.0), LIGHT, 1.0);
    for lease in &job.leases {
        // A VM that lived for an instant still shows.
        let (from, to) = (x(lease.from), x(lease.to).max(x(lease.from) + 0.7));
        canvas.rectangle((from, top), (to, bottom), if lease.spot { MIDDLE } else { DARK }, 1.0);
    }
    canvas.rule((x(job.deadline), top - 1.0), (x(job.deadline), bottom + 1.0), FAINT_INK);
    let signs = |times: &[f64], shape: &str| {
        let mut places: Vec<f64> = times.iter().map(|&time| x(time)).collect();
        places.dedup_by(|later, earlier| *later - *earlier < 2.0);
        places.into_iter().map(|x| move_to((x, middle)) + shape).collect::<String>()
    };
    if !job.checkpoints.is_empty() {
        canvas.add(&format!(r##"<path d="{}" fill="#fff" stroke="{INK}"/>"##, signs(&job.checkpoints, CHECKPOINT)));
    }
    let revocations = signs(&job.revocations, REVOCATION);
    canvas.stroke(&revocations, "#fff", 3.6, false);
    canvas.stroke(&revocations, INK, 1.6, false);
    canvas.bottom = bottom + 2.0;
}
