//! A small bar chart over a trace's span.

use cirrosim_kernel::Time;

use super::sheet::{figure, length};

const WIDTH: usize = 64;
const HEIGHT: usize = 5;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(super) struct Plot {
    end: Time,
    bars: [f64; WIDTH],
}

impl Plot {
    pub(super) fn new(end: Time) -> Plot {
        Plot { end, bars: [0.0; WIDTH] }
    }

    /// Adds a level that holds for a while. Each bar gets its mean.
    pub(super) fn hold(&mut self, from: Time, to: Time, level: f64) {
        let (from, to) = (self.position(from), self.position(to));
        for (index, bar) in self.bars.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
            *bar += level * (to.min(index as f64 + 1.0) - from.max(index as f64));
        }
    }

    /// Adds an event. Each bar gets the events in a second.
    pub(super) fn count(&mut self, at: Time) {
        self.bars[(self.position(at) as usize).min(WIDTH - 1)] += WIDTH as f64 / self.end.seconds();
    }

    fn position(&self, time: Time) -> f64 {
        time.seconds() / self.end.seconds() * WIDTH as f64
    }

    /// Nothing if there is nothing to see.
    pub(super) fn lines(&self, title: &str) -> Vec<String> {
        let top = self.bars.into_iter().fold(0.0, f64::max);
        if self.end == Time::ZERO || top == 0.0 {
            return Vec::new();
        }
        // Prices often move within a narrow band, which would look flat from zero.
        let least = self.bars.into_iter().fold(top, f64::min);
        let floor = if least > top / 2.0 && figure(least) != figure(top) { least } else { 0.0 };
        let eighths = |bar: f64| {
            let height = ((bar - floor) / (top - floor) * (8 * HEIGHT) as f64).round() as usize;
            height.max(usize::from(bar > 0.0))
        };
        let mut lines =
            vec![format!("{:10}{title}, as the mean of each {}", "", length(Time(self.end.0 / WIDTH as i64)))];
        for row in (0..HEIGHT).rev() {
            let bars = self.bars.map(|bar| EIGHTHS[eighths(bar).saturating_sub(8 * row).min(8)]);
            let label = match row {
                0 => figure(floor),
                _ if row == HEIGHT - 1 => figure(top),
                _ => String::new(),
            };
            lines.push(format!("{label:>8} │{}", String::from_iter(bars)));
        }
        lines.push(format!("{:10}0{:>rest$}", "", length(self.end), rest = WIDTH - 1));
        lines
    }
}
