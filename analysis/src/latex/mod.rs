//! LaTeX that compiles with plain pdfLaTeX, and stays inside the margins of `article`.
//!
//! Tables need only `booktabs`, and figures only `graphicx`. So a table is measured, wrapped and
//! split here, and not by further packages that a journal's class may lack or forbid.

mod entry;
mod table;
mod text;

pub(crate) use table::table;
pub(crate) use text::is_typeset;

/// LaTeX can hold only so many floats that wait for a page.
const FLOATS_IN_A_ROW: usize = 8;

pub(crate) fn paragraph(words: &str) -> String {
    format!("\\begin{{sloppypar}}\n{}\n\\end{{sloppypar}}\n", text::prose(words))
}

/// A float for each PDF, from its name and its caption.
pub(crate) fn figures(figures: &[(String, String)]) -> String {
    let float = |(name, caption): &(String, String)| {
        format!(
            "\\begin{{figure*}}\n\\centering\n\\includegraphics{{{name}.pdf}}\n\\caption{{{}}}\n\
             \\label{{fig:{name}}}\n\\end{{figure*}}\n",
            text::prose(caption)
        )
    };
    let needs = "% Needs \\usepackage{graphicx}, and this folder in \\graphicspath.\n";
    needs.to_owned() + &floats(&figures.iter().map(float).collect::<Vec<_>>())
}

fn floats(floats: &[String]) -> String {
    let runs: Vec<String> = floats.chunks(FLOATS_IN_A_ROW).map(|run| run.join("\n")).collect();
    runs.join("\\clearpage\n")
}
