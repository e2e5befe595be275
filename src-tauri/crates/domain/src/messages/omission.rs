//! The description of what is missing from a document's extracted text.

use std::{collections::BTreeSet, mem};

use crate::{Omission, OmissionKind, OmissionLocation};

/// With more locations, their count is shown instead of their numbers.
const MAX_LISTED_LOCATIONS: usize = 8;

/// Returns one phrase for each kind of omission and of location, such as "charts on slides 2, 5 were not read".
pub fn format_omissions(omissions: &BTreeSet<Omission>) -> Vec<String> {
    let get_group_key = |omission: &Omission| (omission.kind, omission.location.as_ref().map(mem::discriminant));
    let omissions: Vec<Omission> = omissions.iter().copied().collect();
    omissions.chunk_by(|left, right| get_group_key(left) == get_group_key(right)).map(format_group).collect()
}

/// `group` is not empty, and its elements differ only in the number of their location.
fn format_group(group: &[Omission]) -> String {
    let locations: Vec<_> = group.iter().filter_map(|omission| omission.location).map(describe_location).collect();
    let numbers: Vec<String> = locations.iter().map(|(_, _, number)| number.to_string()).collect();
    let (preposition, parts) = match locations[..] {
        [] => ("", String::new()),
        [(preposition, noun, number)] => (preposition, format!(" {noun} {number}")),
        [(preposition, noun, _), ..] if locations.len() > MAX_LISTED_LOCATIONS => {
            (preposition, format!(" {} {noun}s", locations.len()))
        }
        [(preposition, noun, _), ..] => (preposition, format!(" {noun}s {}", numbers.join(", "))),
    };
    let location = format!("{preposition}{parts}");
    match group[0].kind {
        OmissionKind::PaywalledText => "partial: the rest is behind a paywall".into(),
        OmissionKind::DamagedPart => format!("damaged content{location} was not read"),
        OmissionKind::UndecodableText => format!("some characters{location} could not be read"),
        OmissionKind::HiddenSheets => format!("hidden sheets{location} were left out"),
        OmissionKind::HiddenRows => format!("hidden rows{location} were left out"),
        OmissionKind::HiddenColumns => format!("hidden columns{location} were left out"),
        OmissionKind::HiddenSlides => format!("hidden slides{location} were left out"),
        OmissionKind::UncalculatedFormulas => format!("formulas{location} have no saved result and read as blank"),
        OmissionKind::FormChoices => format!("check boxes and drop-down lists{location} were not read"),
        OmissionKind::Attachment if matches!(group[0].location, Some(OmissionLocation::Attachment(_))) => {
            format!("{} {} not read", parts.trim_start(), if group.len() == 1 { "was" } else { "were" })
        }
        OmissionKind::Attachment => format!("attached files{location} were not read"),
        OmissionKind::EmbeddedObject => format!("embedded objects{location} were not read"),
        OmissionKind::Chart => format!("charts{location} were not read"),
        OmissionKind::Image => format!("pictures{location} were not read"),
    }
}

/// Returns the preposition with a leading space, the noun and the number.
fn describe_location(location: OmissionLocation) -> (&'static str, &'static str, u32) {
    match location {
        OmissionLocation::Page(number) => (" on", "page", number),
        OmissionLocation::Slide(number) => (" on", "slide", number),
        OmissionLocation::Sheet(number) => (" on", "sheet", number),
        OmissionLocation::Chapter(number) => (" in", "chapter", number),
        OmissionLocation::Attachment(number) => (" in", "attachment", number),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Document;

    #[test]
    fn groups_locations_by_kind() {
        let mut document = Document::default();
        for number in [5, 2, 5] {
            document.add_omission(OmissionKind::EmbeddedObject, Some(OmissionLocation::Slide(number)));
        }
        for number in 1..=20 {
            document.add_omission(OmissionKind::Image, Some(OmissionLocation::Page(number)));
        }
        document.add_omission(OmissionKind::Attachment, Some(OmissionLocation::Attachment(2)));
        document.add_omission(OmissionKind::HiddenSheets, None);
        let expected = [
            "hidden sheets were left out",
            "attachment 2 was not read",
            "embedded objects on slides 2, 5 were not read",
            "pictures on 20 pages were not read",
        ];
        assert_eq!(format_omissions(&document.omissions), expected);
    }
}
