//! Holds the splitter to the `csv` crate.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

/// The trimmed cells of each record that holds anything.
fn plain_twin(text: &str, dialect: Dialect) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(dialect.separator)
        .quoting(dialect.quote.is_some())
        .quote(dialect.quote.unwrap_or(b'"'))
        .comment(dialect.comment)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let unquoted = |cell: &str| {
        let quote = char::from(dialect.quote?);
        Some(trim(cell.strip_prefix(' ')?).strip_prefix(quote)?.strip_suffix(quote)?.to_owned())
    };
    let cells = |record: csv::StringRecord| {
        let cells = record.iter().filter(|cell| dialect.separator != b' ' || !cell.is_empty());
        cells
            .map(|cell| trim(&unquoted(cell).unwrap_or(cell.to_owned())).to_owned())
            .collect::<Vec<_>>()
    };
    reader.into_records().flatten().map(cells).filter(|it| !it.concat().is_empty()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_split_as_the_csv_crate_splits_it(
        text in "\u{feff}?[\n\",' #a1é]{0,200}",
        separator in select(&b", \"#"[..]),
        quote in select(&[Some(b'"'), Some(b'\''), None][..]),
        comment in select(&[Some(b'#'), None][..]),
    ) {
        let dialect = Dialect { separator, quote, comment };
        let (mut records, mut places) = (Records::new(&text, 0, dialect), Vec::new());
        let mut found = Vec::new();
        while let Some(record) = records.read(&mut places) {
            prop_assert_eq!(record.line, 1 + text[..record.source.start].matches('\n').count());
            let cells = record.cells(&text, &std::mem::take(&mut places));
            found.push(cells.iter().map(|cell| trim(cell).to_owned()).collect::<Vec<_>>());
        }
        found.retain(|cells| !cells.concat().is_empty());
        prop_assert_eq!(found, plain_twin(&text, dialect));
    }
}
