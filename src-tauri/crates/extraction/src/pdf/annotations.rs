//! Adds the annotations of a page to its drawing: the values of form fields, typed notes and strikeouts.

use std::iter;

use footnote_domain::OmissionKind;
use hayro_interpret::{
    RectExt, TransformExt,
    hayro_syntax::{
        object::{self, Array, Dict, Name, Number, Object},
        page::Page,
    },
    kurbo::{Affine, Point, Rect},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    canvas::{Drawing, PageGlyph, split_cluster},
    glyph::{Glyph, TEXT_CENTER_HEIGHT_EM},
    normalize::decode_text_string,
    scripts::contains_right_to_left,
};

/// Each field is compared with every glyph of its page.
const MAX_FIELDS_PER_PAGE: usize = 2_000;
const MAX_CHECK_BOX_SIZE_PT: f64 = 18.0;
const MAX_FIELD_DEPTH: usize = 32;
/// The `Hidden` and `NoView` annotation flags.
const HIDDEN_FLAGS: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FLAG: u32 = 1 << 13;
const PUSH_BUTTON_FLAG: u32 = 1 << 16;
const COMBO_BOX_FLAG: u32 = 1 << 17;
/// The field has a separate box for each character.
const COMB_FLAG: u32 = 1 << 24;

/// The metrics of a value that is laid out here because its field has no usable appearance.
const VALUE_FONT_SIZE_PT: f64 = 10.0;
const VALUE_CHARACTER_WIDTH_PT: f64 = 5.0;
const VALUE_INSET_PT: f64 = 2.0;

/// A form field, a note that was typed on the page, or a drawn mark.
struct Field {
    bounds: Rect,
    value: String,
    /// Whether the text of the appearance stream takes precedence over `value`, since it shows the value as formatted.
    is_appearance_preferred: bool,
}

#[derive(Default)]
pub struct Annotations {
    fields: Vec<Field>,
    strikeout_rules: Vec<Rect>,
    /// Whether any annotation is more than a link.
    pub has_appearances: bool,
    pub omissions: Vec<OmissionKind>,
}

impl Annotations {
    pub fn from_page(page: &Page) -> Self {
        let mut annotations = Self::default();
        let Some(dictionaries) = page.raw().get::<Array>(b"Annots") else { return annotations };
        let transform = page.initial_transform(true).to_kurbo();
        let form = page.xref().get::<Dict>(page.xref().root_id()).and_then(|root| root.get::<Dict>(b"AcroForm"));
        let are_appearances_stale = form.and_then(|form| form.get(b"NeedAppearances")).unwrap_or(false);
        for annotation in dictionaries.filter_iter::<Dict>() {
            let Some(subtype) = annotation.get::<Name>(b"Subtype").filter(|name| name.as_str() != "Link") else {
                continue;
            };
            let Some(rect) = annotation.get::<object::Rect>(b"Rect") else { continue };
            if annotation.get::<u32>(b"F").unwrap_or(0) & HIDDEN_FLAGS != 0 {
                continue;
            }
            annotations.has_appearances = true;
            let bounds = transform.transform_rect_bbox(rect.to_kurbo());
            match subtype.as_str() {
                "Widget" => annotations.fields.extend(read_field(&annotation, bounds, are_appearances_stale)),
                "FreeText" => {
                    let value = annotation.get(b"Contents").and_then(decode_text_object).unwrap_or_default();
                    annotations.fields.push(Field { bounds, value, is_appearance_preferred: true });
                }
                "StrikeOut" => annotations.strikeout_rules.extend(read_strikeout_rules(&annotation, bounds, transform)),
                "FileAttachment" => annotations.omissions.push(OmissionKind::Attachment),
                "RichMedia" | "3D" | "Movie" | "Sound" => annotations.omissions.push(OmissionKind::EmbeddedObject),
                _ => {}
            }
        }
        annotations.fields.truncate(MAX_FIELDS_PER_PAGE);
        annotations
    }

    /// The bounds and the value of each filled field that a renderer does not draw, because its appearance is missing or
    /// stale. `glyphs` are all that it draws.
    pub fn list_undrawn_values(self, glyphs: &[PageGlyph]) -> Vec<(Rect, String)> {
        let is_undrawn = |field: &Field| {
            let field_glyphs = glyphs.iter().filter(|glyph| field.bounds.contains(glyph.get_center()));
            let drawn_text: String = field_glyphs.map(|glyph| glyph.glyph.character).collect();
            let [drawn_text, value] = [&drawn_text, &field.value].map(|text| text.replace(char::is_whitespace, ""));
            match &value[..] {
                "" | "☐" => false,
                _ if field.is_appearance_preferred || value == "☒" => drawn_text.is_empty(),
                _ => !drawn_text.contains(&value),
            }
        };
        self.fields.into_iter().filter(is_undrawn).map(|field| (field.bounds, field.value)).collect()
    }

    /// Adds each of `marks` as a field, unless a field at its position has the value already.
    pub fn add_marks(&mut self, mut marks: Vec<(Rect, char)>) {
        marks.retain(|(bounds, _)| !self.fields.iter().any(|field| field.bounds.contains(bounds.center())));
        let to_field =
            |(bounds, mark): (Rect, char)| Field { bounds, value: mark.into(), is_appearance_preferred: false };
        self.fields.extend(marks.into_iter().map(to_field));
    }
}

/// A widget inherits the entries of the fields above it.
fn get_inherited<'a, T: TryFrom<Object<'a>>>(widget: &Dict<'a>, key: &[u8]) -> Option<T> {
    let fields = iter::successors(Some(widget.clone()), |field| field.get::<Dict>(b"Parent"));
    fields.take(MAX_FIELD_DEPTH).find_map(|field| field.get::<Object>(key))?.try_into().ok()
}

fn decode_text_object(object: Object) -> Option<String> {
    match object {
        Object::String(text) => Some(decode_text_string(text.as_bytes())),
        Object::Name(name) => Some(name.as_str().into()),
        Object::Stream(stream) => Some(decode_text_string(&stream.decoded_data().ok()?)),
        _ => None,
    }
}

/// Returns `None` for a push button and a signature, whose appearances are ordinary text.
fn read_field(widget: &Dict, bounds: Rect, is_appearance_stale: bool) -> Option<Field> {
    let flags = get_inherited::<Number>(widget, b"Ff").map_or(0, |flags| flags.as_i64() as u32);
    let (value, is_appearance_usable) = match get_inherited::<Name>(widget, b"FT")?.as_str() {
        "Btn" if flags & PUSH_BUTTON_FLAG == 0 => (if is_checked(widget) { "☒" } else { "☐" }.into(), false),
        "Tx" if flags & PASSWORD_FLAG != 0 => (String::new(), false),
        "Tx" => (get_inherited(widget, b"V").and_then(decode_text_object).unwrap_or_default(), flags & COMB_FLAG == 0),
        // The appearance of a list box shows the options that are not selected too.
        "Ch" => (read_selected_options(widget), flags & COMBO_BOX_FLAG != 0),
        _ => return None,
    };
    let is_appearance_preferred = is_appearance_usable && (!is_appearance_stale || value.is_empty());
    Some(Field { bounds, value, is_appearance_preferred })
}

/// The buttons of a radio group share one value, which names the appearance of the selected button.
fn is_checked(widget: &Dict) -> bool {
    let appearances = widget.get::<Dict>(b"AP").and_then(|appearances| appearances.get::<Dict>(b"N"));
    let state = widget.get::<Name>(b"AS").or_else(|| {
        let value = get_inherited::<Name>(widget, b"V")?;
        appearances.is_none_or(|appearances| appearances.contains_key(&value)).then_some(value)
    });
    state.is_some_and(|state| !matches!(state.as_str(), "Off" | ""))
}

/// An option is either its label, or a pair of an export value and a label.
fn read_selected_options(widget: &Dict) -> String {
    let decode_array = |array: Array| array.filter_iter::<Object>().filter_map(decode_text_object).collect_vec();
    let values = match get_inherited::<Object>(widget, b"V") {
        Some(Object::Array(values)) => decode_array(values),
        value => value.and_then(decode_text_object).into_iter().collect(),
    };
    let options = get_inherited::<Array>(widget, b"Opt");
    let pairs = options.iter().flat_map(|options| options.filter_iter::<Array>()).map(decode_array);
    let labels: FxHashMap<_, _> = pairs.filter_map(|pair| pair.into_iter().collect_tuple()).collect();
    values.iter().map(|value| labels.get(value).unwrap_or(value)).join(", ")
}

/// Returns the center line of each marked quadrilateral.
fn read_strikeout_rules(annotation: &Dict, bounds: Rect, transform: Affine) -> Vec<Rect> {
    let coordinates = annotation.get::<Vec<f64>>(b"QuadPoints").unwrap_or_default();
    let mut quadrilaterals = Vec::new();
    for &[x1, y1, x2, y2, x3, y3, x4, y4] in coordinates.as_chunks().0 {
        let rect = Rect::from_points((x1, y1), (x2, y2)).union(Rect::from_points((x3, y3), (x4, y4)));
        quadrilaterals.push(transform.transform_rect_bbox(rect));
    }
    if quadrilaterals.is_empty() {
        quadrilaterals.push(bounds);
    }
    quadrilaterals.iter().map(|rect| Rect { y0: rect.center().y, y1: rect.center().y, ..*rect }).collect()
}

/// Adds `appearances`, which is the drawing of `annotations`, to `drawing`. The value of a field is inserted next to
/// its label in drawing order, which determines the reading order. The borders of fields are not ruling lines.
pub fn merge_annotations(drawing: &mut Drawing, mut appearances: Drawing, annotations: Annotations) {
    let Annotations { fields, strikeout_rules, .. } = annotations;
    let is_field_border = |rule: &Rect| fields.iter().any(|field| field.bounds.inflate(1.0, 1.0).contains_rect(*rule));
    appearances.rules.retain(|rule| !is_field_border(rule));
    // A box that the page draws around a single character would connect to the grid of a table.
    drawing.rules.retain(|rule| rule.size().max_side() > MAX_CHECK_BOX_SIZE_PT || !is_field_border(rule));
    drawing.rules.extend(appearances.rules.into_iter().chain(strikeout_rules));
    drawing.images.extend(appearances.images);
    if !fields.is_empty() {
        insert_values(&mut drawing.glyphs, &mut appearances.glyphs, &fields);
    }
    drawing.glyphs.append(&mut appearances.glyphs);
}

/// Removes the glyphs of `fields` from `appearance_glyphs`.
fn insert_values(page_glyphs: &mut Vec<PageGlyph>, appearance_glyphs: &mut Vec<PageGlyph>, fields: &[Field]) {
    let mut insertions = Vec::new();
    for field in fields {
        let is_in_field = |glyph: &PageGlyph| field.bounds.contains(glyph.get_center());
        let mut glyphs = appearance_glyphs.extract_if(.., |glyph| is_in_field(glyph)).collect_vec();

        let neighbor_index = find_nearest_glyph(page_glyphs, field.bounds);
        let neighbor = neighbor_index.map(|index| &page_glyphs[index]);
        if !field.is_appearance_preferred || glyphs.iter().all(|glyph| glyph.glyph.character.is_whitespace()) {
            glyphs = lay_out_value(field, neighbor);
        }
        // Some producers draw a value both on the page and in its field.
        let collect_text = |glyphs: &mut dyn Iterator<Item = &PageGlyph>| -> String {
            glyphs.map(|glyph| glyph.glyph.character).filter(|character| !character.is_whitespace()).collect()
        };
        let page_text = collect_text(&mut page_glyphs.iter().filter(|glyph| is_in_field(glyph)));
        if page_text == collect_text(&mut glyphs.iter()) {
            continue;
        }
        let is_after_neighbor = neighbor
            .is_some_and(|glyph| glyph.get_center().x < field.bounds.x0 || glyph.get_center().y < field.bounds.y0);
        insertions.push((neighbor_index.unwrap_or(0) + usize::from(is_after_neighbor), field.bounds, glyphs));
    }

    // The placeholders under a value, such as an empty box or a row of underscores, are not part of it.
    let filled_bounds = insertions.iter().filter(|(.., glyphs)| !glyphs.is_empty()).map(|(_, bounds, _)| *bounds);
    let filled_bounds = filled_bounds.collect_vec();
    let is_placeholder = |glyph: &PageGlyph| {
        matches!(glyph.glyph.character, '_' | '☐' | '□' | '○' | '❑')
            && filled_bounds.iter().any(|bounds| bounds.contains(glyph.get_center()))
    };
    insertions.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.x0.total_cmp(&b.1.x0)));
    let values = insertions.iter().flat_map(|(index, _, glyphs)| glyphs.iter().map(|glyph| (*index, *glyph)));
    let kept_glyphs = page_glyphs.iter().copied().enumerate().filter(|(_, glyph)| !is_placeholder(glyph));
    let merged_glyphs = values.merge_by(kept_glyphs, |value, page_glyph| value.0 <= page_glyph.0);
    *page_glyphs = merged_glyphs.map(|(_, glyph)| glyph).collect();
}

/// Returns the index of the glyph that is nearest to `bounds` on its left, or else on its right, or else above it.
fn find_nearest_glyph(glyphs: &[PageGlyph], bounds: Rect) -> Option<usize> {
    let distances = glyphs.iter().enumerate().filter_map(|(index, glyph)| {
        let Point { x, y } = glyph.get_center();
        let (direction_rank, distance) = match (bounds.y0..bounds.y1).contains(&y) {
            true if x < bounds.x0 => (0, bounds.x0 - x),
            true => (1, x - bounds.x0),
            // The end of the line above, so that the value does not interrupt it.
            false if y < bounds.y0 => (2, (bounds.y0 - y).round() - x / bounds.x1.max(x)),
            false => return None,
        };
        Some((direction_rank, distance, index))
    });
    distances.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., index)| index)
}

/// Lays out the value of `field` as one line, on the baseline of `neighbor` if that is beside the field.
fn lay_out_value(field: &Field, neighbor: Option<&PageGlyph>) -> Vec<PageGlyph> {
    let Field { bounds, value, .. } = field;
    let is_beside = |glyph: &&PageGlyph| glyph.angle_degrees == 0 && glyph.get_center().y >= bounds.y0;
    let font_size = VALUE_FONT_SIZE_PT;
    let baseline = bounds.center().y + TEXT_CENTER_HEIGHT_EM * font_size;
    let style = neighbor.filter(is_beside).map_or(Glyph { baseline, font_size, ..Glyph::default() }, |n| n.glyph);

    let mut glyphs = Vec::new();
    let words = value.split_whitespace().collect_vec();
    let character_count: usize = words.iter().map(|word| word.chars().count() + 1).sum();
    let available_width = (bounds.width() - VALUE_INSET_PT).max(1.0);
    let character_width = VALUE_CHARACTER_WIDTH_PT.min(available_width / character_count as f64);
    // A value that is squeezed into its field still needs a gap at each space.
    let font_size = style.font_size.min(character_width / VALUE_CHARACTER_WIDTH_PT * 2.0 * VALUE_FONT_SIZE_PT);
    let mut left = bounds.x0 + VALUE_INSET_PT;
    let is_reversed = contains_right_to_left(value);
    for index in 0..words.len() {
        let word = words[if is_reversed { words.len() - 1 - index } else { index }];
        let right = left + character_width * word.chars().count() as f64;
        let glyph = Glyph { left, right, font_size, ..style };
        glyphs.extend(split_cluster(word, PageGlyph { glyph, angle_degrees: 0, is_visible: true }));
        left = right + character_width;
    }
    glyphs
}
