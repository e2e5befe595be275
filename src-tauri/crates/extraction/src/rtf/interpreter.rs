//! Applies control words to the formatting state, and routes text to its destination.

use std::mem;

use footnote_domain::{Document, OmissionKind, PartKind, normalize_whitespace};

use super::{
    fonts::{Fonts, find_encoding},
    lexer::{Lexer, Token},
    table::CellDefinition,
    writer::DocumentWriter,
};
use crate::{
    ExtractError,
    emphasis::{format_checkbox, format_strikethrough, format_subscript, format_superscript},
    html,
    links::parse_hyperlink_field,
    nested::{EMBEDDED_OBJECT_PLACEHOLDER, LOCAL_BASE_URL},
};

/// A lower picture is taken to be a logo or an icon. This is 4 cm.
const MIN_REPORTED_PICTURE_TWIPS: i32 = 2268;
const BODY_TEXT_OUTLINE_LEVEL: i32 = 9;
const MAC_ROMAN_CODE_PAGE: i32 = 10000;
/// The `\ffres` of a form field that has its default value.
const DEFAULT_FORM_RESULT: i32 = 25;
const CHECKBOX_FIELD_TYPE: i32 = 1;

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    /// Text and control words are ignored, in nested groups too.
    Skipped,
    /// Text is ignored, but nested groups can have content.
    Container,
    FontTable,
    HtmlTag,
    /// The text is collected, and used when the group ends.
    Captured(Capture),
}

#[derive(Clone, Copy, PartialEq)]
enum Capture {
    Title,
    Author,
    Footnote,
    ListLabel,
    FieldInstruction,
    ListEntry,
}

#[derive(Clone, Copy, Default)]
struct CharacterFormat {
    font_id: Option<i32>,
    is_hidden: bool,
    is_deleted: bool,
    is_struck: bool,
    /// Positive for superscript and negative for subscript.
    baseline_shift: i8,
}

/// The state that a group inherits, and that its end restores.
#[derive(Clone, Copy, Default)]
struct GroupState {
    destination: Destination,
    format: CharacterFormat,
    /// How many characters follow `\u` for readers without Unicode.
    fallback_length: usize,
    is_heading: bool,
    is_in_table: bool,
    /// Set for the RTF rendering of encapsulated HTML, which is not part of that HTML.
    is_rtf_only: bool,
}

#[derive(Default)]
struct Field {
    /// The length of `Interpreter::outer_states` within the field's group.
    depth: usize,
    instruction: String,
    /// The offset in the paragraph at which the result starts.
    result_offset: usize,
    form_type: i32,
    form_result: Option<i32>,
    default_form_result: i32,
    list_entries: Vec<String>,
}

#[derive(Default)]
struct Interpreter {
    writer: DocumentWriter,
    fonts: Fonts,
    state: GroupState,
    outer_states: Vec<GroupState>,
    /// For each open capturing group, its depth, its purpose and its text so far.
    captures: Vec<(usize, Capture, String)>,
    fields: Vec<Field>,
    /// Undecoded text. A multibyte character or a surrogate pair spans several tokens.
    pending_bytes: Vec<u8>,
    pending_code_units: Vec<u16>,
    remaining_fallback_length: usize,
    /// Whether the previous token was `\*`, which marks an unknown destination as one to skip.
    is_after_asterisk: bool,
    next_cell: CellDefinition,
    /// Scripts and text editors write unescaped UTF-8, whatever code page the file declares.
    is_utf8: bool,
    /// `Some` if the file encapsulates HTML.
    html: Option<String>,
}

pub fn read_rtf(body: &[u8]) -> Result<Document, ExtractError> {
    let mut interpreter = Interpreter { is_utf8: str::from_utf8(body).is_ok(), ..Interpreter::default() };
    interpreter.state.fallback_length = 1;
    for token in Lexer(body).skip_while(|token| *token != Token::GroupStart) {
        interpreter.handle_token(token)?;
        if interpreter.outer_states.is_empty() {
            break;
        }
    }
    interpreter.flush_text();
    let mut document = match interpreter.html {
        Some(markup) => html::extract_fragment(&markup, &LOCAL_BASE_URL)?,
        None => interpreter.writer.finish_document()?,
    };
    if !interpreter.outer_states.is_empty() {
        document.add_omission(OmissionKind::DamagedPart, None);
    }
    Ok(document)
}

impl Interpreter {
    fn handle_token(&mut self, token: Token) -> Result<(), ExtractError> {
        match token {
            Token::GroupStart => {
                self.flush_text();
                self.outer_states.push(self.state);
            }
            Token::GroupEnd => self.end_group(),
            _ if self.state.destination == Destination::Skipped => {}
            Token::Text(bytes) if self.is_utf8 && !bytes.is_ascii() => {
                let fallback_length = self.remaining_fallback_length;
                self.flush_text();
                self.write_text(&String::from_utf8_lossy(bytes).chars().skip(fallback_length).collect::<String>());
            }
            Token::Text(bytes) => self.buffer_bytes(bytes),
            Token::EscapedByte(byte) => self.buffer_bytes(&[byte]),
            Token::Control("*", _) => self.is_after_asterisk = true,
            Token::Control("u", Some(code_unit)) => {
                if !self.pending_bytes.is_empty() {
                    self.flush_text();
                }
                self.pending_code_units.push(code_unit as u16);
                self.remaining_fallback_length = self.state.fallback_length;
            }
            Token::Control("uc", length) => self.state.fallback_length = length.unwrap_or(1).max(0) as usize,
            Token::Control(name, parameter) => {
                let is_fallback = self.remaining_fallback_length > 0
                    && get_special_character(name).is_some_and(|text| !text.is_ascii());
                self.flush_text();
                let is_after_asterisk = mem::take(&mut self.is_after_asterisk);
                match self.start_destination(name) {
                    Some(destination) => self.state.destination = destination,
                    None if is_after_asterisk => self.state.destination = Destination::Skipped,
                    None if is_fallback => {}
                    None => self.apply_control_word(name, parameter)?,
                }
            }
        }
        Ok(())
    }

    fn buffer_bytes(&mut self, bytes: &[u8]) {
        let skipped_length = self.remaining_fallback_length.min(bytes.len());
        self.remaining_fallback_length -= skipped_length;
        if self.state.destination != Destination::Container {
            self.pending_bytes.extend(&bytes[skipped_length..]);
        }
    }

    /// Code units always precede bytes, because a code unit flushes any pending bytes.
    fn flush_text(&mut self) {
        self.remaining_fallback_length = 0;
        if self.pending_bytes.is_empty() && self.pending_code_units.is_empty() {
            return;
        }
        let font_id = self.state.format.font_id;
        let (code_units, bytes) = (mem::take(&mut self.pending_code_units), mem::take(&mut self.pending_bytes));
        if self.state.destination == Destination::FontTable {
            self.fonts.append_name(font_id.unwrap_or(0), &String::from_utf8_lossy(&bytes));
        } else {
            self.write_text(
                &(self.fonts.decode_code_units(font_id, &code_units) + &self.fonts.decode_bytes(font_id, &bytes)),
            );
        }
    }

    fn write_text(&mut self, text: &str) {
        let GroupState { destination, format, is_rtf_only, .. } = self.state;
        let output = match (destination, &mut self.html, self.captures.last_mut()) {
            (Destination::Body | Destination::HtmlTag, Some(markup), _) => {
                return markup.push_str(if is_rtf_only && destination == Destination::Body { "" } else { text });
            }
            _ if format.is_hidden || format.is_deleted => return,
            (Destination::Body, ..) => &mut self.writer.paragraph,
            (Destination::Captured(_), _, Some((.., captured_text))) => captured_text,
            _ => return,
        };
        let formatted_text = match format.baseline_shift {
            _ if format.is_struck => format_strikethrough(text),
            1.. => format_superscript(text),
            ..0 => format_subscript(output, text),
            0 => text.into(),
        };
        output.push_str(&formatted_text);
    }

    /// Returns `None` unless `name` is a known destination.
    fn start_destination(&mut self, name: &str) -> Option<Destination> {
        let capture = match name {
            "fonttbl" => return Some(Destination::FontTable),
            "htmltag" => return Some(Destination::HtmlTag),
            "shptxt" => return Some(Destination::Body),
            "info" | "pict" | "shppict" | "shpinst" | "formfield" => return Some(Destination::Container),
            "object" | "mmath" => {
                self.write_text(EMBEDDED_OBJECT_PLACEHOLDER);
                self.writer.document.add_omission(OmissionKind::EmbeddedObject, None);
                return Some(Destination::Skipped);
            }
            "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr" | "footerf"
            | "colortbl" | "stylesheet" | "nonshppict" | "nonesttables" | "shprslt" | "sp" | "xe" | "tc"
            | "annotation" => {
                return Some(Destination::Skipped);
            }
            "title" => Capture::Title,
            "author" => Capture::Author,
            "footnote" => {
                self.state.format.baseline_shift = 0;
                Capture::Footnote
            }
            "listtext" | "pntext" => Capture::ListLabel,
            "fldinst" => Capture::FieldInstruction,
            "ffl" => Capture::ListEntry,
            _ => return None,
        };
        self.captures.push((self.outer_states.len(), capture, String::new()));
        Some(Destination::Captured(capture))
    }

    fn end_group(&mut self) {
        self.flush_text();
        let depth = self.outer_states.len();
        self.state = self.outer_states.pop().unwrap_or_default();
        while let Some((_, capture, text)) = self.captures.pop_if(|(capture_depth, ..)| *capture_depth >= depth) {
            self.finish_capture(capture, normalize_whitespace(&text));
        }
        while let Some(field) = self.fields.pop_if(|field| field.depth >= depth) {
            self.finish_field(field);
        }
    }

    fn finish_capture(&mut self, capture: Capture, text: String) {
        let metadata = &mut self.writer.document.metadata;
        match (capture, self.fields.last_mut()) {
            (Capture::ListEntry, Some(field)) => field.list_entries.push(text),
            _ if text.is_empty() => {}
            (Capture::Title, _) => metadata.title = Some(text),
            (Capture::Author, _) => metadata.author = Some(text),
            (Capture::Footnote, _) => self.writer.add_note(&text),
            (Capture::FieldInstruction, Some(field)) => field.instruction = text,
            (Capture::ListLabel, _) => {
                self.writer.is_list_item = true;
                // The letter "o" is Word's second-level bullet.
                if text.contains(char::is_alphanumeric) && text != "o" {
                    self.write_text(&(text + " "));
                }
            }
            _ => {}
        }
    }

    fn finish_field(&mut self, field: Field) {
        let result = self.writer.paragraph.get(field.result_offset..).unwrap_or_default();
        if let Some(url) = parse_hyperlink_field(&field.instruction) {
            return self.writer.links.add_link(result, Some(url));
        }
        if !result.trim_start().is_empty() {
            return;
        }
        let form_result = field.form_result.unwrap_or(field.default_form_result);
        if field.form_type == CHECKBOX_FIELD_TYPE {
            self.write_text(format_checkbox(form_result != 0));
        } else if let Some(entry) = field.list_entries.get(form_result as usize) {
            self.write_text(entry);
        } else if matches!(field.instruction.as_str(), "FORMCHECKBOX" | "FORMDROPDOWN") {
            // LibreOffice saves a check box without its state.
            self.writer.document.add_omission(OmissionKind::FormChoices, None);
        }
    }

    fn apply_control_word(&mut self, name: &str, parameter: Option<i32>) -> Result<(), ExtractError> {
        let (is_on, value) = (parameter != Some(0), parameter.unwrap_or(0));
        let is_structural = self.state.destination == Destination::Body && self.html.is_none();
        let GroupState { format, is_heading, is_in_table, .. } = &mut self.state;
        match name {
            "plain" => *format = CharacterFormat::default(),
            "f" => format.font_id = parameter,
            "v" => format.is_hidden = is_on,
            "deleted" => format.is_deleted = is_on,
            "strike" | "striked" => format.is_struck = is_on,
            "super" | "up" => format.baseline_shift = is_on.into(),
            "sub" | "dn" => format.baseline_shift = -i8::from(is_on),
            "nosupersub" => format.baseline_shift = 0,
            "pard" => (*is_heading, *is_in_table) = (false, false),
            "outlinelevel" => *is_heading = value < BODY_TEXT_OUTLINE_LEVEL,
            "intbl" => *is_in_table = true,
            "par" | "sect" if is_structural => {
                self.writer.finish_paragraph(
                    if *is_heading { PartKind::Heading } else { PartKind::Paragraph },
                    *is_in_table,
                )?;
            }
            "cell" if is_structural => self.writer.finish_cell()?,
            "row" if is_structural => self.writer.finish_row(),
            "trowd" => self.writer.cell_definitions.clear(),
            "clmrg" => self.next_cell.is_merged_left = true,
            "clvmrg" => self.next_cell.is_merged_up = true,
            "cellx" => self
                .writer
                .cell_definitions
                .push(CellDefinition { right_edge: value, ..mem::take(&mut self.next_cell) }),
            "deff" => self.fonts.default_id = value,
            "mac" => self.fonts.default_encoding = find_encoding(MAC_ROMAN_CODE_PAGE),
            "ansicpg" => self.fonts.default_encoding = find_encoding(value),
            "fcharset" => self.fonts.set_charset(format.font_id.unwrap_or(0), value),
            "cpg" => self.fonts.set_code_page(format.font_id.unwrap_or(0), value),
            "fromhtml" => self.html = Some(String::new()),
            "htmlrtf" => self.state.is_rtf_only = is_on,
            "pichgoal" if value >= MIN_REPORTED_PICTURE_TWIPS => {
                self.writer.document.add_omission(OmissionKind::Image, None)
            }
            "field" => {
                let (depth, result_offset) = (self.outer_states.len(), self.writer.paragraph.len());
                self.fields.push(Field { depth, result_offset, ..Field::default() });
            }
            "fftype" if let Some(field) = self.fields.last_mut() => field.form_type = value,
            "ffdefres" if let Some(field) = self.fields.last_mut() => field.default_form_result = value,
            "ffres" if let Some(field) = self.fields.last_mut() => {
                field.form_result = parameter.filter(|result| *result != DEFAULT_FORM_RESULT)
            }
            _ if let Some(text) = get_special_character(name) => self.write_text(text),
            _ => {}
        }
        Ok(())
    }
}

fn get_special_character(control_word: &str) -> Option<&'static str> {
    Some(match control_word {
        "par" | "line" | "page" | "column" | "cell" => "\n",
        "tab" | "~" | "emspace" | "enspace" | "qmspace" => " ",
        "nestcell" => ", ",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}
