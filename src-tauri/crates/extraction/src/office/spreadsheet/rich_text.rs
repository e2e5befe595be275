//! Strings whose runs have different fonts. calamine joins the runs, which turns 10⁶ into 106 and 75 µg into 75 mg.

use std::{mem, rc::Rc};

use rustc_hash::FxHashMap;

use crate::{
    emphasis::merge_strikethrough_runs,
    office::{
        cell_format::Font,
        xml_stream::XmlEvent::{self, End, Start, Text},
    },
};

/// A run without a font has that of its cell.
#[derive(Default)]
pub struct RichText(pub Vec<(Option<Font>, String)>);

/// The shared strings that have runs, by their index.
pub type RichStrings = FxHashMap<u32, Rc<RichText>>;

impl RichText {
    pub fn format_runs(&self, cell_font: &Font) -> String {
        let texts = self.0.iter().map(|(font, text)| font.as_ref().unwrap_or(cell_font).format_text(text));
        merge_strikethrough_runs(&texts.collect::<String>())
    }
}

/// Collects the runs of a shared or inline string of an .xlsx file.
#[derive(Default)]
pub struct RichTextParser {
    rich_text: RichText,
    is_in_run: bool,
    is_in_text: bool,
}

impl RichTextParser {
    pub fn handle_event(&mut self, event: &XmlEvent) {
        match (event, self.rich_text.0.last_mut()) {
            (Start("r", _), _) => {
                self.is_in_run = true;
                self.rich_text.0.push((None, String::new()));
            }
            _ if !self.is_in_run => {}
            (End("r"), _) => self.is_in_run = false,
            (Start("t", _), _) => self.is_in_text = true,
            (End("t"), _) => self.is_in_text = false,
            (Text(text), Some((_, run_text))) if self.is_in_text => run_text.push_str(text),
            (Start("rPr", _), Some((font, _))) => *font = Some(Font::default()),
            (Start(name, attributes), Some((Some(font), _))) => match *name {
                "rFont" => font.name = attributes.get_value("val").unwrap_or_default().into(),
                "strike" => font.is_struck = !attributes.has_any_value("val", &["0", "false"]),
                "vertAlign" => font.is_superscript = attributes.has_any_value("val", &["superscript"]),
                _ => {}
            },
            _ => {}
        }
    }

    /// Returns `None` if there was no run since the previous call.
    pub fn take_rich_text(&mut self) -> Option<RichText> {
        let mut rich_text = mem::take(&mut self.rich_text);
        // Excel escapes a carriage return, which XML would normalize.
        rich_text.0.iter_mut().for_each(|(_, text)| *text = text.replace("_x000D_", ""));
        Some(rich_text).filter(|rich_text| !rich_text.0.is_empty())
    }
}
