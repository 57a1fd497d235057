use olo_stream::{Checkpoint, Options, Stream, Task};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Row, TASKS, csv, drifting, finish, start};

const STORED: [(Task, &str); 2] = [
    (Task::Regression, include_str!("stored/regression-1.json")),
    (Task::Classification, include_str!("stored/classification-1.json")),
];

/// Feature 3 is 0 at first, so its index appears late.
fn libsvm(rows: &[Row], first: usize) -> String {
    let line = |(t, (x, y)): (usize, &Row)| {
        let late = if first + t > 150 { format!(" 3:{}", x[2]) } else { String::new() };
        format!("{y} 1:{} 2:{}{late}\n", x[0], x[1])
    };
    rows.iter().enumerate().map(line).collect()
}

#[test]
fn a_saved_model_continues_bit_for_bit() {
    let formats: [fn(&[Row], usize) -> String; 2] = [|rows, _| csv(rows), libsvm];
    for (task, format) in TASKS.into_iter().flat_map(|task| formats.map(|format| (task, format))) {
        let rows = drifting(task, 300);
        let mut options = Options::for_target("y");
        options.task = Some(task);
        let all = format(&rows, 0);
        let mut whole = Stream::new(all.as_bytes(), &options).unwrap();
        let expected = finish(&mut whole);

        for cut in [1, 3, 5, 14, 15, 100, 299] {
            let (today, tomorrow) = (format(&rows[..cut], 0), format(&rows[cut..], cut));
            let mut first = Stream::new(today.as_bytes(), &options).unwrap();
            finish(&mut first);
            let saved = serde_json::to_string(&first.checkpoint()).unwrap();
            let loaded = serde_json::from_str(&saved).unwrap();
            let mut second =
                Stream::resume(loaded, tomorrow.as_bytes(), &Options::default()).unwrap();
            assert_eq!(finish(&mut second), expected[cut..], "{task} cut at {cut}");
            let [a, b] = [&whole, &second].map(|s| serde_json::to_string(&s.checkpoint()).unwrap());
            assert_eq!(a, b);
        }
    }
}

/// The stored files hold the state after 100 of these rows.
#[test]
fn a_model_of_format_1_still_opens_and_goes_on_as_it_did() {
    for (task, stored) in STORED {
        let rows = drifting(task, 120);
        let (loaded, tomorrow) = (serde_json::from_str(stored).unwrap(), csv(&rows[100..]));
        let mut stream = Stream::resume(loaded, tomorrow.as_bytes(), &Options::default()).unwrap();
        assert_eq!(finish(&mut stream), finish(&mut start(&csv(&rows)))[100..]);
    }
}

#[test]
fn a_damaged_model_is_refused_or_gives_finite_predictions() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut refused, mut ran) = (0, 0);
    for case in 0..1500 {
        let (task, stored) = STORED[case % 2];
        let mut pieces: Vec<&str> = stored.trim().split(',').collect();
        let at = random.random_range(0..pieces.len());
        let number_from = pieces[at].rfind([':', '[']).map_or(0, |index| index + 1);
        let replacement = ["-1", "0", "1e308", "-1e308", "18446744073709551615"][case % 5];
        let changed = format!("{}{replacement}", &pieces[at][..number_from]);
        match case % 3 {
            0 => _ = pieces.remove(at),
            _ => pieces[at] = &changed,
        }
        let Ok(loaded) = serde_json::from_str::<Checkpoint>(&pieces.join(",")) else {
            refused += 1;
            continue;
        };
        let table = csv(&drifting(task, 5));
        let Ok(mut stream) = Stream::resume(loaded, table.as_bytes(), &Options::default()) else {
            continue;
        };
        while let Ok(Some(prediction)) = stream.step() {
            assert!(prediction.is_finite());
            ran += 1;
        }
    }
    assert!(refused > 300 && ran > 300, "{refused} refused, {ran} rows run");
}
