//! Builds one line of output: collapses whitespace, inserts strikethrough markers and records the spans of links.

use footnote_domain::Span;

use crate::emphasis::STRIKETHROUGH_MARKER;

#[derive(Default)]
pub struct LineBuilder<'a> {
    pub text: String,
    /// The span of each link in `text`, and its unresolved `href`.
    pub links: Vec<(Span, &'a str)>,
    /// For a table cell, the offsets in `text` at which its lines end.
    pub line_ends: Vec<usize>,
    pub has_pending_space: bool,
    /// Whether the text that is pushed next is struck through.
    pub should_strike_through: bool,
    /// Whether `text` has an opening strikethrough marker without a closing one.
    is_strikethrough_open: bool,
}

impl<'a> LineBuilder<'a> {
    /// The space is written only if there is text before and after it.
    pub fn push_space(&mut self) {
        self.has_pending_space = true;
    }

    /// Writes a line break as a space, and records its offset.
    pub fn push_line_break(&mut self) {
        self.push_space();
        if self.line_ends.last().copied().unwrap_or(0) < self.text.len() {
            self.line_ends.push(self.text.len());
        }
    }

    pub fn iter_lines(&self) -> impl Iterator<Item = &str> {
        let starts = [0].into_iter().chain(self.line_ends.iter().copied());
        starts.zip(&self.line_ends).map(|(start, &end)| self.text[start..end].trim())
    }

    pub fn close_strikethrough(&mut self) {
        if self.is_strikethrough_open {
            self.text += STRIKETHROUGH_MARKER;
            self.is_strikethrough_open = false;
        }
    }

    pub fn push_text(&mut self, text: &str, href: Option<&'a str>, should_preserve_whitespace: bool) {
        let mut start = None;
        for c in text.chars().filter(|c| !is_invisible(*c)) {
            if should_preserve_whitespace && matches!(c, ' ' | '\t' | '\n' | '\u{a0}') {
                self.text.push(if c == '\u{a0}' { ' ' } else { c });
            } else if c.is_whitespace() || c.is_control() {
                self.push_space();
            } else {
                self.write_pending_separators();
                start.get_or_insert(self.text.len());
                self.text.push(c);
            }
        }
        let (Some(start), Some(href)) = (start, href) else { return };
        let end = self.text.trim_end().len();
        match self.links.last_mut() {
            // Pointer equality means that the text belongs to the same <a> element.
            Some((span, previous_href)) if std::ptr::eq(*previous_href, href) => span.end = end,
            _ => self.links.push((start..end, href)),
        }
    }

    /// Writes the space and the markers that precede a visible character. The space stays outside the markers.
    fn write_pending_separators(&mut self) {
        if !self.should_strike_through {
            self.close_strikethrough();
        }
        if self.has_pending_space && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.has_pending_space = false;
        if self.should_strike_through && !self.is_strikethrough_open {
            self.text += STRIKETHROUGH_MARKER;
            self.is_strikethrough_open = true;
        }
    }
}

/// Soft hyphens and zero-width spaces would split words, and Unicode tag characters can encode hidden text.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
