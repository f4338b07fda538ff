//! Sorts what a market shows into a few classes: bands of prices, and one class for "not on offer".

use std::collections::BTreeMap;

const MOST_BANDS: usize = 7;
/// Bands are unions of bins, of which this many span a doubling of the price.
const BINS_PER_DOUBLING: f64 = 8.0;

/// Prices that are treated as one. Like all prices here, they are shares of the on-demand price.
#[derive(Clone, Copy)]
struct Band {
    count: f64,
    sum: f64,
    top_bin: i32,
}

impl Band {
    fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// The variance that merging would hide (Ward, 1963). Roots keep rare spikes from taking all the bands.
    fn distance(&self, next: &Band) -> f64 {
        if (self.top_bin <= 0) != (next.top_bin <= 0) {
            return f64::INFINITY;
        }
        let gap = next.mean().sqrt().sqrt() - self.mean().sqrt().sqrt();
        gap * gap * self.count * next.count / (self.count + next.count)
    }
}

pub(super) struct Classes {
    /// Each class's mean price, rising. The last class is "not on offer", at an infinite price.
    pub(super) prices: Vec<f64>,
    /// The highest price of each class. One of them is the on-demand price.
    pub(super) tops: Vec<f64>,
}

impl Classes {
    pub(super) fn new(prices: impl Iterator<Item = f64>) -> Classes {
        let mut bins = BTreeMap::new();
        let mut last = (f64::NAN, 0);
        for price in prices.filter(|price| price.is_finite()) {
            if price != last.0 {
                last = (price, (libm::log2(price).max(-16.0) * BINS_PER_DOUBLING).ceil() as i32);
            }
            let band = bins.entry(last.1).or_insert(Band { count: 0.0, sum: 0.0, top_bin: last.1 });
            (band.count, band.sum) = (band.count + 1.0, band.sum + price);
        }
        let mut bands: Vec<Band> = bins.into_values().collect();
        if bands.first().is_none_or(|band| band.top_bin > 0) {
            // Spot has never been worth having, but it may be one day.
            bands.insert(0, Band { count: 1.0, sum: 0.5, top_bin: 0 });
        }
        while bands.len() > MOST_BANDS {
            let distance = |at: usize| bands[at - 1].distance(&bands[at]);
            let at = (1..bands.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(1);
            let (upper, lower) = (bands.remove(at), &mut bands[at - 1]);
            *lower = Band { count: lower.count + upper.count, sum: lower.sum + upper.sum, ..upper };
        }
        let cheap = bands.iter().filter(|band| band.top_bin <= 0).count();
        bands[cheap - 1].top_bin = 0;
        let top = |band: &Band| libm::exp2(f64::from(band.top_bin) / BINS_PER_DOUBLING);
        Classes {
            prices: bands.iter().map(Band::mean).chain([f64::INFINITY]).collect(),
            tops: bands.iter().map(top).chain([f64::INFINITY]).collect(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.tops.len()
    }

    /// A price above all that were seen is as good as no offer.
    pub(super) fn of(&self, price: f64) -> usize {
        self.tops.iter().take_while(|&&top| top < price).count()
    }

    /// Whether spot is on offer for no more than the on-demand price.
    pub(super) fn is_cheap(&self, class: usize) -> bool {
        self.tops[class] <= 1.0
    }
}
