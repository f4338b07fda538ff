use cirrosim_traces::read_availability;

use crate::*;

fn availability(content: &str) -> Result<Steps, Error> {
    read(read_availability, content, &Options::default())
}

#[test]
fn each_json_sample_lasts_one_gap() {
    let content = r#"{"data": [0, 0, 16, 3], "prices": [1.5, 2, 2, 2],
        "metadata": {"gap_seconds": 600, "start_time": "2025-10-04T02:00:00+02:00"}}"#;
    let steps = availability(content).unwrap();
    assert_eq!(pairs(&steps), [(0.0, 0.0), (1200.0, 16.0), (1800.0, 3.0)]);
    assert_eq!((steps.end, steps.origin.unwrap().to_string()), (seconds(2400.0), "2025-10-04T00:00:00Z".into()));
    assert_eq!(pairs(&prices(content).unwrap()), [(0.0, 1.5), (600.0, 2.0)]);
}

#[test]
fn samples_are_never_taken_for_prices_and_never_skipped() {
    assert_refused(prices(r#"{"metadata": {"gap_seconds": 60}, "data": [0, 1]}"#), &["no samples under `prices`"]);
    assert_refused(availability(r#"{"metadata": {"gap_seconds": 60}, "data": [0, null]}"#), &["sample 2"]);
    assert_refused(availability(r#"{"metadata": {"gap_seconds": 0}, "data": [0, 1]}"#), &["gap_seconds"]);
    assert_refused(availability(r#"{"gap_seconds": 1, "data": [0], "data": [1]}"#), &["\"data\" is repeated"]);
}

#[test]
fn a_table_holds_counts_or_words() {
    for [off, on] in [["0", "1"], ["FALSE", "True"], ["no", "yes"], ["0.0", "1.0"]] {
        let steps = availability(&format!("date,state\n2024-01-01,{off}\n2024-01-02,{on}\n")).unwrap();
        assert_eq!(pairs(&steps), [(0.0, 0.0), (86_400.0, 1.0)]);
    }
    assert_refused(availability("2024-01-01,0.25\n2024-01-02,0.5\n"), &["not a count of instances"]);
}

#[test]
fn zero_means_available_inverts_flags_but_not_counts() {
    let options = Options { zero_means_available: true, ..Options::default() };
    let inverted = |data| read(read_availability, format!(r#"{{"gap_seconds": 1, "data": {data}}}"#), &options);
    assert_eq!(inverted("[0, 1, 0]").unwrap().values, [1.0, 0.0, 1.0]);
    assert_refused(inverted("[0, 16]"), &["holds 16", "zero_means_available"]);
}
