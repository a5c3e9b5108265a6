//! Hidden sheets, merged cells and formulas, in workbooks that are written here.

use crate::{
    assert_refused, assert_same, assert_says, column, dataset, names, options, read_with, text,
    zipped,
};

/// A sheet's XML. In `rows`, `|` parts the cells, `'` makes one text, and `=` begins a formula,
/// with its result after a second `=`.
fn sheet(rows: &str, merged: &[&str]) -> String {
    let mut xml = text("<worksheet><sheetData>");
    for (row, number) in rows.lines().zip(1..) {
        xml += &format!("<row r=\"{number}\">");
        for (cell, letter) in row.split('|').zip('A'..).filter(|(cell, _)| !cell.is_empty()) {
            let content = match cell.strip_prefix('=').and_then(|rest| rest.split_once('=')) {
                Some((formula, result)) => format!("><f>{formula}</f><v>{result}</v>"),
                None if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                None => {
                    format!(" t=\"inlineStr\"><is><t>{}</t></is>", cell.trim_start_matches('\''))
                }
            };
            xml += &format!("<c r=\"{letter}{number}\"{content}</c>");
        }
        xml += "</row>";
    }
    let regions: String =
        merged.iter().map(|cells| format!("<mergeCell ref=\"{cells}\"/>")).collect();
    format!("{xml}</sheetData><mergeCells>{regions}</mergeCells></worksheet>")
}

/// Each sheet is named by its state.
fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"{TYPES}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut list, mut relations, mut parts) = (String::new(), String::new(), Vec::new());
    for (state, xml) in sheets {
        list += &format!("<sheet name=\"{state}\" state=\"{state}\" r:id=\"{state}\"/>");
        relations += &relation(state, "worksheet", &format!("worksheets/{state}.xml"));
        parts.push((format!("xl/worksheets/{state}.xml"), xml.clone()));
    }
    let root = relation("book", "officeDocument", "xl/workbook.xml");
    parts.extend([
        (text("_rels/.rels"), format!("<Relationships>{root}</Relationships>")),
        (text("xl/_rels/workbook.xml.rels"), format!("<Relationships>{relations}</Relationships>")),
        (
            text("xl/workbook.xml"),
            format!("<workbook xmlns:r=\"{TYPES}\"><sheets>{list}</sheets></workbook>"),
        ),
    ]);
    zipped(&parts.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

fn of_one_sheet(rows: &str, merged: &[&str]) -> Vec<u8> {
    workbook(&[("visible", sheet(rows, merged))])
}

#[test]
fn a_hidden_sheet_is_read_only_by_name() {
    let hidden = ("hidden", sheet("old|y\n1|a\n2|b\n3|a", &[]));
    let file = workbook(&[hidden.clone(), ("visible", sheet("new|y\n1|a\n2|b", &[]))]);
    assert_eq!(names(&dataset(&file)), ["new"]);
    assert_eq!(names(&read_with(&file, options!(sheet: text("hidden"))).0), ["old"]);
    let notes = ("visible", sheet("See the other sheet", &[]));
    assert_refused(workbook(&[hidden, notes]), options!(), &["no visible sheet", "\"hidden\""]);
}

#[test]
fn a_merged_value_belongs_to_all_its_cells_but_a_title_stays_a_title() {
    let rows = "Survey\nu|v|w|y\n1|2|3|no\n4|5\n6|7|8|yes\n9|1|2\nSource: our own";
    let file = of_one_sheet(rows, &["D5:D6", "A1:D1", "D3:D4", "B4:C4", "A7:D7"]);
    let (found, summary) = read_with(file, options!());
    assert_same(&found, &dataset("u,v,w,y\n1,2,3,no\n4,5,5,no\n6,7,8,yes\n9,1,2,yes\n"));
    assert_says(&summary, "3 merged cells filled");
}

#[test]
fn a_sheet_takes_the_options_for_what_surrounds_a_table() {
    let file = of_one_sheet("Staff|2024\nx|y\n1|a\n% moved|b\n2|b", &[]);
    let (found, _) = read_with(file, options!(skip: 1, comment: text("%")));
    assert_same(&found, &dataset("x,y\n1,a\n2,b\n"));
}

#[test]
fn numbers_typed_as_text_are_numbers_and_only_they_have_a_decimal_mark() {
    let file = of_one_sheet("x|y\n1.234|a\n'2,5|b\n0.5|a\n'1.000|b", &[]);
    for options in [options!(), options!(decimal: text(","))] {
        assert_eq!(column(&read_with(&file, options).0, 0), [1.234, 2.5, 0.5, 1000.0]);
    }
}

#[test]
fn formulas_without_results_are_named() {
    let never = of_one_sheet("x|double|y\n1|=A2*2=|a\n2|=A3*2=|b", &[]);
    assert_refused(&never, options!(), &["row 2, column 2 (\"double\")", "never calculated"]);
    assert_eq!(names(&read_with(&never, options!(drop: [text("double")])).0), ["x"]);

    let (found, summary) = read_with(of_one_sheet("x|y\n=1+1=2|a\n=1+2=|b", &[]), options!());
    assert_eq!(format!("{:?}", column(&found, 0)), "[2.0, NaN]");
    assert_says(&summary, "row 3, column 1 (\"x\"): read 1 formula as missing");

    let zeros = of_one_sheet(&format!("x|y\n{}", "=1+1=0|a\n=1+2=0|b\n".repeat(5)), &[]);
    assert_says(&read_with(zeros, options!()).1, "every formula has the result 0");
}
