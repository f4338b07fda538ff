//! The elements of the page. Whatever takes text escapes it.

use crate::figures::Figure;
use crate::study::Study;
use crate::svg::escape;

const LONGEST_NAME: usize = 80;
/// A label up to this long is not broken at its hyphens. It still fits a phone.
const LONGEST_UNBROKEN: usize = 20;

pub(crate) struct Page {
    pub(crate) html: String,
    /// The file name and the SVG of every chart.
    pub(crate) charts: Vec<(String, String)>,
    /// Off if a label holds a backtick, since the pairs could not be told.
    marks_labels: bool,
}

impl Page {
    pub(super) fn new(study: &Study) -> Page {
        Page { html: String::new(), charts: Vec::new(), marks_labels: study.labels().all(|label| !label.contains('`')) }
    }

    /// Takes markup, not text.
    pub(super) fn add(&mut self, markup: &str) {
        self.html += markup;
        self.html.push('\n');
    }

    /// What stands between backticks becomes code.
    pub(super) fn prose(&self, text: &str) -> String {
        if !self.marks_labels || !text.matches('`').count().is_multiple_of(2) {
            return escape(text);
        }
        let part = |(index, part): (usize, &str)| match index % 2 {
            0 => escape(part),
            _ if part.len() > LONGEST_UNBROKEN => format!("<code class=\"long\">{}</code>", escape(part)),
            _ => format!("<code>{}</code>", escape(part)),
        };
        text.split('`').enumerate().map(part).collect()
    }

    pub(super) fn paragraph(&mut self, class: &'static str, text: &str) {
        if !text.is_empty() {
            self.add(&format!("<p class=\"{class}\">{}</p>", self.prose(text)));
        }
    }

    pub(super) fn heading(&mut self, level: u8, text: &str) {
        self.add(&format!("<h{level}>{}</h{level}>", escape(text)));
    }

    /// A part that the reader opens.
    pub(super) fn folded(&mut self, summary: &str, content: impl FnOnce(&mut Page)) {
        self.add(&format!("<details><summary>{}</summary>", escape(summary)));
        content(self);
        self.add("</details>");
    }

    /// The entries are markup. The first row is the header, and the columns in `words` are set to the left.
    pub(super) fn table(&mut self, words: &[usize], rows: impl IntoIterator<Item = Vec<String>>) {
        self.add("<div class=\"table\" tabindex=\"0\"><table><thead>");
        for (index, row) in rows.into_iter().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            let entry = |(column, entry): (usize, &String)| {
                format!("<{tag}{}>{entry}</{tag}>", if words.contains(&column) { " class=\"words\"" } else { "" })
            };
            let end = if index == 0 { "</thead><tbody>" } else { "" };
            self.add(&format!("<tr>{}</tr>{end}", row.iter().enumerate().map(entry).collect::<String>()));
        }
        self.add("</tbody></table></div>");
    }

    /// Figures side by side. Their files' names start with `prefix`, and `context` says which cells they show.
    pub(super) fn figures(&mut self, prefix: &str, context: &str, figures: impl IntoIterator<Item = Figure>) {
        self.add("<div class=\"figures\">");
        for Figure { name, title, caption, canvas } in figures {
            let name = self.free_name(&format!("{prefix} {name}"));
            let description = if context.is_empty() { caption.clone() } else { format!("{context}. {caption}") };
            let svg = canvas.finish(&title, &description.replace('`', ""));
            let (title, caption) = (escape(&title), self.prose(&caption));
            let link = format!("<a href=\"charts/{name}\">SVG</a>");
            self.add(&format!(
                "<figure><figcaption><b>{title}</b> {link}</figcaption>\n{svg}<p>{caption}</p></figure>"
            ));
            self.charts.push((name, svg));
        }
        self.add("</div>");
    }

    /// Only small ASCII letters, digits and hyphens, which every file system and LaTeX take.
    fn free_name(&self, words: &str) -> String {
        let words = words.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(LONGEST_NAME).collect();
        let (stem, mut copies) = (stem.trim_end_matches('-'), 1);
        let mut name = format!("{stem}.svg");
        while self.charts.iter().any(|(taken, _)| *taken == name) {
            copies += 1;
            name = format!("{stem}-{copies}.svg");
        }
        name
    }
}

/// Some text after the marker that stands for a policy in the charts.
pub(super) fn marked(study: &Study, label: &str, text: &str) -> String {
    let marker = study.pen(label).markers(["M0 0".to_string()]);
    format!("<svg class=\"key\" viewBox=\"-5 -5 10 10\" aria-hidden=\"true\">{marker}</svg>{}", escape(text))
}

pub(super) fn texts<T: AsRef<str>>(row: impl IntoIterator<Item = T>) -> Vec<String> {
    row.into_iter().map(|text| escape(text.as_ref())).collect()
}

/// The start of a text that may be of any length.
pub(super) fn excerpt(text: &str) -> String {
    text.char_indices().nth(400).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
