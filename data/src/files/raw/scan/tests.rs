//! Holds the scan to the plain parser.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::*;
use crate::files::numbers::Decimal;
use crate::files::raw::numeral::{Text, parse};

/// Whether the scan takes `cell`, which must then agree with the plain parser.
fn is_scanned(cell: &str, neighbour: &str) -> bool {
    let padding = neighbour.repeat(40);
    let (text, start, mut scan) = (format!("{padding}{cell}{padding}"), padding.len(), Scan::new());
    let (unread, _) = scan.read(text.as_bytes(), &[(start..start + cell.len()).into()]);
    let scanned = (unread == 0).then(|| (f64::from_bits(scan.cells[0].0), scan.written[0]));
    for (value, written) in scanned.into_iter().chain(parse(cell, start)) {
        match written.text() {
            Text::Short(own) => assert_eq!(own, cell),
            Text::At { start, length } => assert_eq!(&text[start..][..length], cell),
        }
        let marks = written.marks();
        assert_eq!(marks.is_empty(), !cell.contains(['.', ',']), "{cell}");
        for mark in [Decimal::Point, Decimal::Comma] {
            let expected = mark.parse(cell).map(f64::to_bits);
            if marks.has(mark.other()) {
                assert_eq!(marks.may_group(), expected.is_some(), "{cell}");
            } else {
                assert_eq!(Some(value.to_bits()), expected, "{cell}");
            }
        }
    }
    scanned.is_some()
}

#[test]
fn numbers_as_programs_write_them_are_scanned_to_the_nearest_value() {
    let (mut random, mut missed) = (ChaCha8Rng::seed_from_u64(1), 0);
    for case in 0..20_000 {
        let x = random.next_u64() as i64 as f64 / 10_f64.powi(13 + case % 9);
        let (places, whole) = (case as usize % 13, random.next_u64() >> (case % 64));
        let fixed = format!("{x:.places$}");
        let scientific = format!("{:.18}e-{:02}", x % 10.0, case % 9);
        for cell in [x.to_string(), fixed.replace('.', ","), fixed, scientific, whole.to_string()] {
            missed += usize::from(!is_scanned(&cell, "7"));
        }
    }
    assert!(missed < 2_000, "{missed}");
}

#[test]
fn nothing_else_is_taken_for_a_numeral() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let alphabet: Vec<_> = "000123456789012345..,,-+eE /:é".chars().collect();
    for case in 0..100_000 {
        let mut pick = |_| alphabet[random.next_u32() as usize % alphabet.len()];
        let cell: String = (0..case % 13).map(&mut pick).collect();
        is_scanned(&cell, &pick(0).to_string());
    }
    for cell in ["9007199254740993", "18446744073709551616", "-.e-05", "+.e+00", "1e999", "-"] {
        assert!(!is_scanned(cell, "1"), "{cell}");
    }
}
