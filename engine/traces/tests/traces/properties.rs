use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn time_as(notation: usize, minute: i64) -> String {
    let time = jiff::Timestamp::from_second(1_705_104_000 + minute * 60).unwrap();
    match notation {
        0 => time.to_string(),
        1 => time.as_second().to_string(),
        2 => time.as_millisecond().to_string(),
        3 => time.strftime("%d.%m.%Y %H:%M").to_string(),
        4 => time.strftime("%d %b %Y %I:%M:%S %p").to_string(),
        _ => time.display_with_offset(jiff::tz::offset(-7)).to_string(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_price_history_reads_the_same_however_it_is_saved(
        rows in prop::collection::btree_map(0..100_000_i64, 1..50_000_u32, 1..40)
            .prop_flat_map(|rows| Just(Vec::from_iter(rows)).prop_shuffle()),
        notation in 0..6_usize,
        delimiter in prop::sample::select(vec![",", ";", "\t", " ", "|"]),
        order in Just(vec![0, 1, 2]).prop_shuffle(),
        [header, title, comma, quotes, twice] in any::<[bool; 5]>(),
    ) {
        let line = |cells: [String; 3]| {
            let quote = if quotes || comma && delimiter == "," { "\"" } else { "" };
            order.iter().map(|&at| format!("{quote}{}{quote}", cells[at])).collect::<Vec<_>>().join(delimiter) + "\r\n"
        };
        let mut content = String::from(if title { "Prices for 2024\r\n\r\n" } else { "" });
        content.extend(header.then(|| line(["Timestamp", "SpotPrice", "Zone"].map(String::from))));
        for &(minute, price) in &rows {
            let price = format!("{}{}{:04}", price / 10_000, if comma { ',' } else { '.' }, price % 10_000);
            content += &line([time_as(notation, minute), price, "us-east-1a".into()]).repeat(1 + usize::from(twice));
        }

        let sorted = BTreeMap::from_iter(rows);
        let first = *sorted.keys().next().unwrap();
        let step = |(minute, price): (&i64, &u32)| ((minute - first) as f64 * 60.0, f64::from(*price) / 1e4);
        let mut expected: Vec<_> = sorted.iter().map(step).collect();
        expected.dedup_by_key(|&mut (_, price)| price);
        prop_assert_eq!(prices(&content).map(|steps| pairs(&steps)), Ok(expected), "{}", content);
    }
}
