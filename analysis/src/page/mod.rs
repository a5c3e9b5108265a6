//! A document of sections, and its form as one HTML file that needs no other.

mod files;

use crate::chart::{Chart, escape};
use crate::quantity::Quantity;
use crate::text_table::TextTable;
use crate::words::capital;
pub(crate) use files::Stems;

/// Even if a name were to slip through unescaped, the page could not load or send anything.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// The metrics that the reader can pick from. The first is shown.
    pub(crate) metrics: Vec<Quantity>,
    /// Those with no blocks are left out.
    pub(crate) sections: Vec<(&'static str, Vec<Block>)>,
}

pub(crate) enum Block {
    Heading(String),
    Text(String),
    /// Small print.
    Note(String),
    /// Short texts, each with its label.
    Facts(Vec<(&'static str, String)>),
    /// What a reader must not miss, with its heading. The first sentence stands out most.
    Callout(&'static str, Vec<String>),
    Findings(Vec<String>),
    Code(String),
    /// With the name of its file among the exported tables.
    Table(String, TextTable),
    Figures(Vec<Figure>),
    /// Shown while the reader has picked this metric.
    Picked(Quantity, Vec<Block>),
    /// One line, which opens when it is clicked or a link leads to `id`.
    Folded {
        id: String,
        name: String,
        gist: String,
        blocks: Vec<Block>,
    },
}

pub(crate) struct Figure {
    pub(crate) chart: Chart,
    /// One sentence on what the chart shows.
    pub(crate) reading: String,
}

impl Block {
    /// A large table, which the reader opens if it is wanted. `name` is its file's.
    pub(crate) fn folded_table(name: &str, summary: &str, table: TextTable) -> Self {
        Self::folded(&format!("table-{name}"), summary, vec![Self::Table(name.to_owned(), table)])
    }

    pub(crate) fn folded(id: &str, summary: &str, blocks: Vec<Self>) -> Self {
        Self::Folded { id: id.into(), name: summary.into(), gist: String::new(), blocks }
    }

    /// No block, if there are no figures.
    pub(crate) fn figures(figures: impl IntoIterator<Item = Figure>) -> Option<Self> {
        let figures: Vec<Figure> = figures.into_iter().collect();
        (!figures.is_empty()).then_some(Self::Figures(figures))
    }
}

impl Page {
    pub(crate) fn html(&self) -> String {
        let (title, subtitle) = (escape(&self.title), escape(&self.subtitle));
        let (mut links, mut sections) = (String::new(), String::new());
        for (name, blocks) in self.sections.iter().filter(|(_, blocks)| !blocks.is_empty()) {
            let id = name.to_lowercase().replace(' ', "-");
            links += &format!(r##"<a href="#{id}">{name}</a>"##);
            sections += &format!(
                "<section id=\"{id}\"><h2>{name}</h2>\n{}</section>\n",
                self.blocks(blocks)
            );
        }
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{subtitle}</p></header>
<nav>{picker}{links}</nav>
<main>
{sections}</main>
<script>{script}</script>
</body>
</html>
"#,
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            picker = self.picker(),
        )
    }

    fn picker(&self) -> String {
        if self.metrics.len() < 2 {
            return String::new();
        }
        let option = |metric: &Quantity| {
            format!(r#"<option value="{}">{}</option>"#, metric.name(), capital(metric.label()))
        };
        let options: String = self.metrics.iter().map(option).collect();
        format!(
            r#"<label>Metric <select id="metric" autocomplete="off">{options}</select></label>"#
        )
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        blocks.iter().map(|block| self.block(block) + "\n").collect()
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Heading(text) => format!("<h3>{}</h3>", escape(text)),
            Block::Text(text) => format!("<p>{}</p>", escape(text)),
            Block::Note(text) => format!(r#"<p class="note">{}</p>"#, escape(text)),
            Block::Facts(facts) => {
                let fact = |(label, text): &(_, String)| {
                    format!("<dt>{label}</dt><dd>{}</dd>", escape(text))
                };
                format!("<dl>{}</dl>", facts.iter().map(fact).collect::<String>())
            }
            Block::Callout(heading, sentences) => {
                let body: String =
                    sentences.iter().map(|it| format!("<p>{}</p>", wrappable(it))).collect();
                format!(r#"<div class="callout"><h3>{heading}</h3>{body}</div>"#)
            }
            Block::Code(text) => format!("<pre>{}</pre>", escape(text)),
            Block::Table(_, table) => table.html(),
            Block::Findings(findings) => {
                let items: String =
                    findings.iter().map(|text| format!("<li>{}</li>", wrappable(text))).collect();
                format!("<ul>{items}</ul>")
            }
            Block::Figures(figures) => {
                format!(
                    r#"<div class="figures">{}</div>"#,
                    figures.iter().map(Figure::html).collect::<String>()
                )
            }
            Block::Folded { id, name, gist, blocks } => format!(
                r#"<details><summary><b>{}</b> {}</summary><div id="{id}">{}</div></details>"#,
                escape(name),
                escape(gist),
                self.blocks(blocks)
            ),
            Block::Picked(metric, blocks) => {
                let hidden = if self.metrics.first() == Some(metric) { "" } else { " hidden" };
                format!(
                    r#"<div data-metric="{}"{hidden}>{}</div>"#,
                    escape(metric.name()),
                    self.blocks(blocks)
                )
            }
        }
    }
}

/// Escaped text, whose lines may also end between the settings of a name such as `x[a=1,b=2]`.
pub(crate) fn wrappable(text: &str) -> String {
    let mut html = String::new();
    for letter in escape(text).chars() {
        if html.ends_with(',') && letter.is_alphabetic() {
            html += "<wbr>";
        }
        html.push(letter);
    }
    html
}

impl Figure {
    fn html(&self) -> String {
        let (mut svg, reading) = (self.chart.svg(), wrappable(&self.reading));
        let mut class = "";
        if let Some(width) = self.chart.unusual_width() {
            class = r#" class="broad""#;
            svg = format!(r#"<div style="--width: {width:.0}px">{svg}</div>"#);
        }
        format!(
            "<figure{class}>{svg}<figcaption>{reading} <button>Download SVG</button></figcaption></figure>\n"
        )
    }
}
