//! Extracts the inline content of a Word paragraph: runs, fields, hyperlinks, note references and equations.

use std::collections::HashMap;

use footnote_domain::OmissionKind;
use roxmltree::Node;
use url::Url;

use super::{
    form_fields::format_form_field,
    numbering::format_number,
    styles::{Styles, get_paragraph_style_id},
};
use crate::{
    emphasis::{format_strikethrough, format_subscript, format_superscript, merge_strikethrough_runs},
    links::{PendingLinks, parse_hyperlink_field},
    nested::EMBEDDED_OBJECT_PLACEHOLDER,
    office::{
        drawing::{get_graphic_id, is_large_picture},
        math::format_math,
        package::Relationships,
        xml::NodeExt,
    },
    symbol_fonts::{decode_symbol_text, get_private_use_code},
};

const MIN_RISE_HALF_POINTS: i32 = 4;

/// Content that is written after the paragraph or table that refers to it.
pub enum DeferredContent<'a> {
    Note {
        label: String,
        note: Node<'a, 'a>,
    },
    TextBox(Node<'a, 'a>),
    /// A chart or a diagram.
    Graphic {
        relationship_id: &'a str,
    },
    Omission(OmissionKind),
}

/// A field, such as a cross-reference, consists of an instruction followed by its result. Only the result is visible.
#[derive(Default)]
struct Field {
    instruction: String,
    /// The offset of the result in the paragraph's text, or `None` until the instruction has ended.
    result_offset: Option<usize>,
    /// Whether the field is nested, at any depth, in the instruction of another.
    is_in_instruction: bool,
    /// Whether the value of a form field was written, which some programs repeat as the result.
    is_result_written: bool,
}

pub struct InlineExtractor<'a> {
    styles: &'a Styles<'a>,
    /// The style of the current paragraph. Looking it up scans the paragraph's children, so it is not done for each
    /// run.
    paragraph_style_id: Option<&'a str>,
    /// Keyed by the name of each part's root element.
    relationships_by_part: HashMap<&'a str, &'a Relationships>,
    /// Keyed by element name and ID. A note is removed at its first reference.
    notes: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
    /// Keyed by element name.
    note_counts: HashMap<&'a str, u32>,
    deferred_content: Vec<DeferredContent<'a>>,
    /// A stack, since fields can be nested.
    open_fields: Vec<Field>,
    pub links: PendingLinks,
}

impl<'a> InlineExtractor<'a> {
    /// `notes` are the `footnote` and `endnote` elements of the document.
    pub fn new(
        styles: &'a Styles<'a>,
        relationships_by_part: HashMap<&'a str, &'a Relationships>,
        notes: impl Iterator<Item = Node<'a, 'a>>,
    ) -> Self {
        Self {
            styles,
            paragraph_style_id: None,
            relationships_by_part,
            notes: notes.filter_map(|note| Some(((note.get_name(), note.get_attribute("id")?), note))).collect(),
            note_counts: HashMap::new(),
            deferred_content: Vec::new(),
            open_fields: Vec::new(),
            links: PendingLinks::default(),
        }
    }

    /// Returns the visible text of `paragraph`, and records the links, notes and text boxes in it.
    pub fn extract_text(&mut self, paragraph: Node<'a, 'a>) -> String {
        self.paragraph_style_id = get_paragraph_style_id(paragraph);
        let mut text = String::new();
        self.append_children(paragraph, &mut text);
        // An unterminated field would otherwise suppress the text of all later paragraphs.
        self.open_fields.clear();
        merge_strikethrough_runs(&text)
    }

    pub fn take_deferred_content(&mut self) -> Vec<DeferredContent<'a>> {
        std::mem::take(&mut self.deferred_content)
    }

    fn append_children(&mut self, parent: Node<'a, 'a>, text: &mut String) {
        for child in parent.children() {
            self.append_element(child, text);
        }
    }

    fn append_element(&mut self, node: Node<'a, 'a>, text: &mut String) {
        match node.get_name() {
            // Tracked deletions, properties and ruby annotations.
            "del" | "moveFrom" | "pPr" | "rPr" | "sdtPr" | "rt" => {}
            "r" => self.append_run(node, text),
            "t" if self.is_text_visible() => {
                let font_name =
                    node.parent().and_then(|run| self.styles.resolve_font_name(run, self.paragraph_style_id));
                text.push_str(&decode_symbol_text(font_name.unwrap_or_default(), node.text().unwrap_or_default()));
            }
            "tab" | "ptab" => text.push('\t'),
            "br" | "cr" => text.push('\n'),
            "noBreakHyphen" => text.push('-'),
            "sym" => text.extend(decode_symbol_element(node)),
            // Each alternative has the same content, for a different application version.
            "AlternateContent" => {
                if let Some(alternative) = node.first_element_child() {
                    self.append_children(alternative, text);
                }
            }
            "txbxContent" => self.deferred_content.push(DeferredContent::TextBox(node)),
            "footnoteReference" => self.append_note_reference(node, "footnote", "decimal", text),
            "endnoteReference" => self.append_note_reference(node, "endnote", "lowerRoman", text),
            "fldChar" | "instrText" => {
                self.update_fields(node, text);
                if let Some(value) = node.find_child("ffData").and_then(format_form_field)
                    && let Some(field) = self.open_fields.last_mut()
                {
                    text.push_str(value);
                    field.is_result_written = true;
                }
            }
            "hyperlink" => self.append_link(node, self.resolve_hyperlink(node), text),
            "fldSimple" => self.append_link(node, node.get_attribute("instr").and_then(parse_hyperlink_field), text),
            "oMath" | "oMathPara" => text.push_str(&format_math(node)),
            "object" => {
                text.push_str(EMBEDDED_OBJECT_PLACEHOLDER);
                self.deferred_content.push(DeferredContent::Omission(OmissionKind::EmbeddedObject));
            }
            "pic" if is_large_picture(node) => {
                self.deferred_content.push(DeferredContent::Omission(OmissionKind::Image))
            }
            _ if let Some(relationship_id) = get_graphic_id(node) => {
                self.deferred_content.push(DeferredContent::Graphic { relationship_id });
            }
            _ => self.append_children(node, text),
        }
    }

    fn resolve_run_property(&self, run: Node<'a, 'a>, name: &'static str) -> Option<&'a str> {
        self.styles.resolve_run_property(run, self.paragraph_style_id, name)
    }

    fn has_run_property(&self, run: Node<'a, 'a>, name: &'static str) -> bool {
        self.resolve_run_property(run, name).is_some()
    }

    fn append_run(&mut self, run: Node<'a, 'a>, text: &mut String) {
        if self.has_run_property(run, "vanish") {
            // A hidden run can still begin or end a field.
            for delimiter in run.find_children("fldChar") {
                self.update_fields(delimiter, text);
            }
            return;
        }
        let start_offset = text.len();
        self.append_children(run, text);
        if run.find_child("t").is_none() || text[start_offset..].trim().is_empty() {
            return;
        }
        let run_text = text.split_off(start_offset);
        let formatted_text = match self.resolve_run_property(run, "vertAlign") {
            Some("superscript") => format_superscript(&run_text),
            Some("subscript") => format_subscript(text, &run_text),
            _ if self.is_raised_after_digit(run, text) => format_superscript(&run_text),
            _ if self.has_run_property(run, "strike") || self.has_run_property(run, "dstrike") => {
                format_strikethrough(&run_text)
            }
            _ => run_text,
        };
        text.push_str(&formatted_text);
    }

    /// Converters also shift whole lines, so a raised run counts as a superscript only directly after a digit that is
    /// not raised.
    fn is_raised_after_digit(&self, run: Node<'a, 'a>, preceding_text: &str) -> bool {
        let get_position = |run| self.resolve_run_property(run, "position")?.parse::<i16>().ok().map(i32::from);
        preceding_text.ends_with(|character: char| character.is_ascii_digit())
            && get_position(run).is_some_and(|position| {
                position - run.prev_sibling_element().and_then(get_position).unwrap_or(0).max(0) >= MIN_RISE_HALF_POINTS
            })
    }

    fn append_link(&mut self, link: Node<'a, 'a>, url: Option<Url>, text: &mut String) {
        let start_offset = text.len();
        self.append_children(link, text);
        self.links.add_link(&text[start_offset..], url);
    }

    /// `note_kind` is the element name of the referenced note, and `number_format` is the `numFmt` of its label.
    fn append_note_reference(
        &mut self,
        reference: Node<'a, 'a>,
        note_kind: &'a str,
        number_format: &str,
        text: &mut String,
    ) {
        let Some(note) = reference.get_attribute("id").and_then(|id| self.notes.remove(&(note_kind, id))) else {
            return;
        };
        let note_count = self.note_counts.entry(note_kind).or_default();
        *note_count += 1;
        let label = format_number(*note_count, number_format);
        text.push_str(&format!(" [note {label}]"));
        self.deferred_content.push(DeferredContent::Note { label, note });
    }

    fn is_text_visible(&self) -> bool {
        !self.is_in_field_instruction() && !self.open_fields.last().is_some_and(|field| field.is_result_written)
    }

    fn is_in_field_instruction(&self) -> bool {
        self.open_fields.last().is_some_and(|field| field.is_in_instruction || field.result_offset.is_none())
    }

    /// Applies `node`, a `fldChar` or `instrText` element, to `open_fields`. `text` is the paragraph's text so far.
    fn update_fields(&mut self, node: Node<'a, 'a>, text: &str) {
        let is_in_instruction = self.is_in_field_instruction();
        match (node.get_attribute("fldCharType"), self.open_fields.last_mut()) {
            (Some("begin"), _) => self.open_fields.push(Field { is_in_instruction, ..Field::default() }),
            (Some("separate"), Some(field)) => field.result_offset = Some(text.len()),
            (Some(_), Some(field)) => {
                let result = field.result_offset.and_then(|offset| text.get(offset..)).unwrap_or_default();
                self.links.add_link(result, parse_hyperlink_field(&field.instruction));
                self.open_fields.pop();
            }
            (None, Some(field)) => field.instruction.push_str(node.text().unwrap_or_default()),
            (_, None) => {}
        }
    }

    fn resolve_hyperlink(&self, hyperlink: Node<'a, 'a>) -> Option<Url> {
        let relationships = self.relationships_by_part.get(hyperlink.document().root_element().get_name())?;
        relationships.get(hyperlink.get_attribute("id")?)?.target.parse().ok()
    }
}

/// `symbol` is a `sym` element, which names its own font.
fn decode_symbol_element<'a>(symbol: Node<'a, 'a>) -> Option<String> {
    let character = char::from_u32(u32::from_str_radix(symbol.get_attribute("char")?, 16).ok()?)?;
    let text =
        decode_symbol_text(symbol.get_attribute("font").unwrap_or_default(), &character.to_string()).into_owned();
    // In any other font, the private-use code stands for the character with that code.
    Some(text.chars().map(|character| get_private_use_code(character).map_or(character, char::from)).collect())
}
