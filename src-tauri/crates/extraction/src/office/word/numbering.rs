//! Computes the labels of numbered paragraphs. A .docx file stores only numbering definitions, and Word derives the
//! labels during layout.

use std::collections::{HashMap, HashSet};

use roman_numerals_rs::RomanNumeral;
use roxmltree::Node;

use crate::office::xml::NodeExt;

const LEVEL_COUNT: usize = 9;
const ALPHABET_LENGTH: u32 = 26;
/// After "z" the labels are "aa", "bb" and so on, up to 30 repetitions.
const MAX_LETTER_NUMBER: u32 = 30 * ALPHABET_LENGTH;
const MAX_ROMAN_NUMBER: u32 = 3999;

pub struct Numbering<'a> {
    /// The `num` elements, keyed by `numId`.
    lists: HashMap<&'a str, Node<'a, 'a>>,
    /// The `abstractNum` elements, keyed by `abstractNumId`.
    definitions: HashMap<&'a str, Node<'a, 'a>>,
    /// The current number of each level. Keyed by `abstractNumId`, because lists with the same definition share them.
    counters: HashMap<&'a str, [Option<u32>; LEVEL_COUNT]>,
    /// The list IDs and levels that have had an item.
    started_levels: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn new(root: Node<'a, 'a>) -> Self {
        let mut definitions = root.index_children("abstractNum", "abstractNumId");
        // A definition may only link to a list style, whose levels are in another definition.
        for definition in definitions.values_mut() {
            if let Some(style_id) = definition.get_property(&["numStyleLink"]) {
                let mut candidates = root.find_children("abstractNum");
                let linked_definition = candidates.find(|node| node.get_property(&["styleLink"]) == Some(style_id));
                *definition = linked_definition.unwrap_or(*definition);
            }
        }
        let lists = root.index_children("num", "numId");
        Self { lists, definitions, counters: HashMap::new(), started_levels: HashSet::new() }
    }

    /// Increments the counter of `level` and returns the item's label, which is empty for a bullet. Returns `None` if
    /// the list or the level is not defined.
    pub fn generate_label(&mut self, list_id: &'a str, level: usize) -> Option<String> {
        let level = level.min(LEVEL_COUNT - 1);
        let instance = *self.lists.get(list_id)?;
        let definition = *self.definitions.get(instance.get_property(&["abstractNumId"])?)?;
        let list = List { instance, definition };

        let counters = self.counters.entry(definition.get_attribute("abstractNumId")?).or_default();
        let is_first_item = self.started_levels.insert((list_id, level));
        if is_first_item && list.get_start_override(level).is_some() {
            counters[level] = None;
        }
        counters[level] = Some(counters[level].map_or(list.get_start(level), |number| number.saturating_add(1)));
        counters[level + 1..].fill(None);

        let level_definition = list.find_level(level)?;
        if level_definition.get_property(&["numFmt"]) == Some("bullet") {
            return Some(String::new());
        }
        // Legal numbering shows every level as a decimal number.
        let is_legal_numbering = level_definition.find_child("isLgl").is_some();
        // In the template, "%1" is the number of level 0, "%2" that of level 1, and so on.
        let mut label = level_definition.get_property(&["lvlText"]).unwrap_or_default().to_owned();
        for (counter_level, counter) in counters[..=level].iter_mut().enumerate() {
            let number = *counter.get_or_insert(list.get_start(counter_level));
            let number_format = if is_legal_numbering { "decimal" } else { list.get_number_format(counter_level) };
            label = label.replace(&format!("%{}", counter_level + 1), &format_number(number, number_format));
        }
        Some(label)
    }
}

/// A `num` element with its `abstractNum`. The former can override the levels of the latter.
struct List<'a> {
    instance: Node<'a, 'a>,
    definition: Node<'a, 'a>,
}

impl<'a> List<'a> {
    fn find_override(&self, level: usize) -> Option<Node<'a, 'a>> {
        find_child_for_level(self.instance, "lvlOverride", level)
    }

    fn find_level(&self, level: usize) -> Option<Node<'a, 'a>> {
        let overriding_level = self.find_override(level).and_then(|level_override| level_override.find_child("lvl"));
        overriding_level.or_else(|| find_child_for_level(self.definition, "lvl", level))
    }

    fn get_start_override(&self, level: usize) -> Option<u32> {
        self.find_override(level)?.find_child("startOverride")?.parse_u32_attribute("val")
    }

    fn get_start(&self, level: usize) -> u32 {
        self.get_start_override(level)
            .or_else(|| self.find_level(level)?.find_child("start")?.parse_u32_attribute("val"))
            .unwrap_or(1)
    }

    fn get_number_format(&self, level: usize) -> &'a str {
        self.find_level(level).and_then(|node| node.get_property(&["numFmt"])).unwrap_or("decimal")
    }
}

fn find_child_for_level<'a>(parent: Node<'a, 'a>, name: &'static str, level: usize) -> Option<Node<'a, 'a>> {
    parent.find_children(name).find(|child| child.parse_u32_attribute("ilvl") == Some(level as u32))
}

/// `number_format` is a `numFmt` value. An unsupported format, or a `number` outside its range, yields a decimal.
pub fn format_number(number: u32, number_format: &str) -> String {
    match (number_format, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("lowerLetter", 1..=MAX_LETTER_NUMBER) => {
            let letter = char::from(b'a' + ((number - 1) % ALPHABET_LENGTH) as u8);
            letter.to_string().repeat(number.div_ceil(ALPHABET_LENGTH) as usize)
        }
        ("upperLetter", _) => format_number(number, "lowerLetter").to_uppercase(),
        ("lowerRoman", 1..=MAX_ROMAN_NUMBER) => {
            RomanNumeral::new(number as u16).expect("`number` is in 1..=MAX_ROMAN_NUMBER").to_lowercase()
        }
        ("upperRoman", _) => format_number(number, "lowerRoman").to_uppercase(),
        _ => number.to_string(),
    }
}
