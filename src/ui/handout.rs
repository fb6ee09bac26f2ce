//! A demo's screens as one web page, which needs no other file and no network.

use std::fmt::Write;

use ratatui::buffer::Buffer;

use super::svg;
use crate::app::State;
use crate::words::counted;

/// Marks a page as ours, which a later export may replace.
pub const SIGNATURE: &str = "<meta name=\"generator\" content=\"warpdeck demo\">";
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub struct Slide {
    caption: String,
    cells: Buffer,
    /// The name and the text of the source on screen.
    source: Option<(String, String)>,
}

impl Slide {
    /// The panes, without the footer.
    pub fn of(state: &State, caption: String) -> Self {
        let workspace = &state.workspace;
        let mut cells = super::render(state).cells;
        cells.resize(workspace.layout.above_footer());
        let buffer = workspace.buffers.active();
        Self {
            caption,
            cells,
            source: buffer.map(|it| (it.name(), it.document.text().to_string())),
        }
    }
}

pub fn page(title: &str, slides: &[Slide]) -> String {
    let (title, count) = (svg::escaped(title), slides.len());
    let mut steps = String::new();
    for (number, slide) in (1..).zip(slides) {
        let (caption, picture) = (svg::escaped(&slide.caption), svg::picture(&slide.cells));
        let source = slide.source.iter().map(|(name, text)| {
            let (name, text) = (svg::escaped(name), svg::escaped(text));
            format!("<details><summary>All of {name} at this step</summary><pre>\n{text}</pre></details>")
        });
        let source = String::from_iter(source);
        write!(
            steps,
            "<section id=\"step-{number}\">\n<p><b>{number}/{count}</b> <span>{caption}</span></p>\n\
             {picture}{source}\n</section>\n"
        )
        .ok();
    }
    format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n{SIGNATURE}\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>\n\
         <header><h1>{title}</h1><nav hidden aria-label=\"{}\">\
         <button id=\"back\">← Back</button><select id=\"go\" aria-label=\"Step\"></select>\
         <button id=\"next\">Next →</button></nav></header>\n\
         <main>\n{steps}</main>\n<script>\n{}</script>\n</body>\n</html>\n",
        include_str!("handout.css"),
        counted(count, "step"),
        include_str!("handout.js"),
    )
}
