//! Lines of styled text. All text passes through here, so none from an input can steer the terminal.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ALERT: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();

/// Sentences are hard to read when wider than this.
const PROSE_WIDTH: usize = 100;
const NARROWEST: usize = 30;

/// Spells out control characters, and those that reorder text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

pub struct Page {
    text: String,
    /// `None` for a file or a pipe, where names are kept whole.
    pub(super) width: Option<usize>,
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        Self { text: String::new(), width: width.map(|width| width.max(NARROWEST)) }
    }

    /// The text with its colour codes, which the output stream strips where they are not wanted.
    pub fn finish(self) -> String {
        self.text
    }

    pub(super) fn line<'t>(&mut self, spans: impl IntoIterator<Item = (Style, &'t str)>) {
        for (style, text) in spans {
            // Writing to a string cannot fail.
            let _ = write!(self.text, "{style}{}{style:#}", printable(text));
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// SystemDS's five lines, with their tabs. They hold only numbers.
    pub(super) fn counters(&mut self, counters: hotseam_trace::codegen::CodegenSnapshot) {
        self.text += &counters.to_string();
    }

    /// An empty line, unless the page is empty or ends in one.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.gap();
        self.paragraph(BOLD, "", text);
    }

    /// Wraps `text` after `lead`, with later lines indented as far. Words stay whole, so flags can be copied.
    pub(super) fn paragraph(&mut self, style: Style, lead: &str, text: &str) {
        let width = self.width.unwrap_or(PROSE_WIDTH).min(PROSE_WIDTH).saturating_sub(lead.width());
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let indent = " ".repeat(lead.width());
        for (index, line) in textwrap::wrap(&printable(text), options).iter().enumerate() {
            self.line([(PLAIN, if index == 0 { lead } else { &indent }), (style, line)]);
        }
    }
}
