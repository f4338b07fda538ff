use cirrosim_kernel::{Streams, Time};

#[test]
fn durations_read_as_people_write_them() {
    for text in [
        "90min",
        "1h 30min",
        "1h30m",
        "1.5h",
        " 1.5 Hours ",
        "1 hour, 30 minutes",
        "1 hr and 30 mins",
        "01:30:00",
        "5400",
    ] {
        assert_eq!(text.parse(), Ok(Time::MINUTE * 90), "{text}");
    }
    assert_eq!("0.2h".parse(), Ok(Time::MINUTE * 12));
}

#[test]
fn what_is_not_a_duration_is_refused() {
    for text in
        ["", "h", "-1h", "1h -5min", "1h 30", "1:30", "1,5h", "NaN", "inf", "3 fortnights", "0.1us", "99999999999999d"]
    {
        assert!(text.parse::<Time>().is_err(), "{text}");
    }
}

#[test]
fn a_printed_time_reads_back_exactly() {
    let mut random = Streams::new(1).stream();
    for bits in (1..60).cycle().take(5000) {
        let time = Time(random.below(1 << bits) as i64);
        assert_eq!(time.to_string().parse(), Ok(time), "{time}");
    }
}
