//! Random tables come back exactly from every text format, and damaged files never panic.

use bakeoff_data::Dataset;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{assert_same, dataset, options, read_with, text, try_read};

/// A number, a category, and whether the row is of the second class.
type Row = (f64, String, bool);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let number = prop_oneof![Just(0.0), -1e4..1e4, prop::num::f64::NORMAL];
    let row = (number, "k[a-cé ,;'\"%{}\\\\]{0,5}z", any::<bool>());
    vec(row, 4..20).prop_map(|mut rows| {
        (rows[0].0, rows[0].2, rows[1].2) = (0.5, false, true);
        rows
    })
}

fn lines(rows: &[Row], line: impl Fn(f64, &str, u8) -> String) -> String {
    rows.iter().map(|(number, word, class)| line(*number, word, (*class).into()) + "\n").collect()
}

fn csv(rows: &[Row], separator: char, decimal: &str) -> String {
    let body = lines(rows, |number, word, class| {
        let number = format!("{number:?}").replace('.', decimal);
        format!("\"{number}\"{separator}\"{}\"{separator}{class}", word.replace('"', "\"\""))
    });
    format!("x1{separator}x2{separator}label\n{body}")
}

fn arff(rows: &[Row], is_sparse: bool) -> String {
    let body = lines(rows, |number, word, class| {
        let word = word.replace('\\', "\\\\").replace('\'', "\\'");
        match (is_sparse, number == 0.0) {
            (false, _) => format!("{number:?}, '{word}',{class}"),
            (true, false) => format!("{{0 {number:?},1 '{word}', 2 {class}}}"),
            (true, true) => format!("{{1 '{word}', 2 {class}}}"),
        }
    });
    format!(
        "@relation r\n@attribute x1 real\n@attribute x2 string\n@attribute label {{0,1}}\n@data\n{body}"
    )
}

fn libsvm(rows: &[Row]) -> String {
    lines(rows, |number, _, class| match number == 0.0 {
        true => class.to_string(),
        false => format!("{class} 1:{number:?}"),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_format_gives_back_the_table(
        rows in rows(),
        separator in select(&[',', ';', '\t', '|'][..]),
        decimal in select(&[".", ","][..]),
    ) {
        let found = dataset(csv(&rows, separator, decimal));
        let words = found.columns[1].categories.as_ref().unwrap();
        prop_assert_eq!(found.labels.len(), rows.len());
        for (row, (number, word, class)) in rows.iter().enumerate() {
            prop_assert_eq!(found.features[[row, 0]], *number);
            prop_assert!(words[found.features[[row, 1]] as usize].split(' ').eq(word.split_whitespace()));
            prop_assert_eq!(found.classes[found.labels[row] as usize] == "1", *class);
        }
        assert_same(&dataset(arff(&rows, false)), &found);
        assert_same(&dataset(arff(&rows, true)), &found);
        assert_same(&dataset(libsvm(&rows)), &read_with(arff(&rows, true), options!(drop: [text("x2")])).0);
    }

    #[test]
    fn damaged_text_gives_a_message_or_a_sound_data_set(
        rows in rows(),
        edits in vec((any::<Index>(), 0..4usize, "[\n\r\t ,;:.'\"{}%#?@\\\\0-9é−-]{0,3}"), 1..5),
    ) {
        for file in [csv(&rows, ';', ","), arff(&rows, false), arff(&rows, true), libsvm(&rows)] {
            let mut chars: Vec<char> = file.chars().collect();
            for (place, removed, inserted) in &edits {
                let start = place.index(chars.len() + 1);
                chars.splice(start..chars.len().min(start + removed), inserted.chars());
            }
            if let Ok((found, _)) = try_read(String::from_iter(chars), options!()) {
                prop_assert!(found.classes.len() >= 2);
                prop_assert!(Dataset::from_bytes(&found.to_bytes()).is_ok());
            }
        }
    }

    #[test]
    fn damaged_parquet_gives_a_message_or_a_sound_data_set(place: Index, byte: u8) {
        let mut file = include_bytes!("fixtures/people.parquet").to_vec();
        *place.get_mut(&mut file) = byte;
        if let Ok((found, _)) = try_read(file, options!(drop: [text("1")])) {
            prop_assert!(Dataset::from_bytes(&found.to_bytes()).is_ok());
        }
    }
}
