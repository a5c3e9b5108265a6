//! A packed table is the same table, and what we do not read is refused under its own name.

use std::io::Write;

use bakeoff_data::ReadErrorKind;

use crate::{
    CLEAN, assert_refused, assert_same, assert_says, dataset, options, read_with, try_read, zipped,
};

const XLSX: &[u8] = include_bytes!("fixtures/people.xlsx");
const XZ: &[u8] = include_bytes!("fixtures/people.csv.xz");

fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).expect("room for it");
    encoder.finish().expect("a whole stream")
}

fn bzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(content).expect("room for it");
    encoder.finish().expect("a whole stream")
}

#[test]
fn every_packing_gives_the_table_and_a_cut_one_gives_no_part_of_it() {
    let clean = CLEAN.as_bytes();
    let (top, bottom) = clean.split_at(40);
    for packed in [
        gzipped(clean),
        [gzipped(top), gzipped(bottom)].concat(),
        [bzipped(top), bzipped(bottom)].concat(),
        XZ.to_vec(),
        zstd::encode_all(clean, 1).unwrap(),
        zipped(&[("people", clean)]),
        zipped(&[("people.xlsx", XLSX)]),
        zipped(&[("people.csv.gz", &gzipped(clean))]),
    ] {
        assert_same(&dataset(&packed), &dataset(CLEAN));
        let error = try_read(&packed[..packed.len() - 12], options!()).unwrap_err();
        assert_eq!(error.kind(), ReadErrorKind::Malformed, "{error}");
    }
}

#[test]
fn a_zip_archive_must_hold_one_table() {
    let clean = CLEAN.as_bytes();
    let beside = [("README.md", &b"Who left"[..]), ("__MACOSX/._a.csv", b"\0"), ("d/a.csv", clean)];
    let (found, summary) = read_with(zipped(&beside), options!());
    assert_same(&found, &dataset(CLEAN));
    assert_says(&summary, "from \"d/a.csv\" in the archive");
    let two = zipped(&[("train.csv", clean), ("test.csv", clean)]);
    assert_refused(two, options!(), &["several files", "\"train.csv\", \"test.csv\""]);
    let deep = (0..4).fold(clean.to_vec(), |inner, _| gzipped(&inner));
    assert_refused(deep, options!(), &["packed more than 3 times"]);
}

#[test]
fn other_formats_are_named() {
    let tar = [&b"a.csv"[..], &[0; 252], b"ustar\x0000", &[0; 247], CLEAN.as_bytes()].concat();
    for (content, name) in [
        (gzipped(&tar), "a tar archive"),
        (tar, "a tar archive"),
        (zipped(&[("mimetype", b""), ("content.xml", b"")]), "(ods)"),
        (b"1,3 1:0.5 2:1\n2 1:0.25\n".to_vec(), "multi-label LIBSVM"),
        (b"2 1:0.25\n1,3 1:0.5 2:1\n".to_vec(), "multi-label LIBSVM"),
        (b"{\"a\":5,\"y\":\"no\"}\n{\"a\":8,\"y\":\"yes\"}\n".to_vec(), "JSON Lines"),
        (b"{\"a\": NaN, \"y\": 0}\n".to_vec(), "JSON Lines"),
        (b"[\n  [1, 0],\n  [2, 1]\n]".to_vec(), "JSON"),
        (b"<!DOCTYPE html>\n<p>Sign in, please".to_vec(), "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS"),
    ] {
        let error = try_read(content, options!()).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
        assert_eq!(error.kind(), ReadErrorKind::Unsupported);
    }
    assert_eq!(dataset("[1],{b},y\n5,1,a\n6,2,b\n").columns[0].name, "[1]");
}
