//! Converts a reference to an item of the Citation Style Language (CSL), which hayagriva and Zotero read.

use footnote_domain::{Author, WorkKind};
use serde_json::{Value, json};

use crate::reference::Reference;

impl Reference<'_> {
    /// Returns a CSL-JSON item whose `id` is the source number.
    pub(crate) fn to_csl_json(&self) -> Value {
        let record = &self.record;
        let (item_type, genre) = match record.kind {
            WorkKind::Article => ("article-journal", ""),
            WorkKind::Preprint => ("article", "Preprint"),
            WorkKind::ConferencePaper => ("paper-conference", ""),
            WorkKind::Chapter => ("chapter", ""),
            WorkKind::Book => ("book", ""),
            WorkKind::Report => ("report", ""),
            WorkKind::Thesis => ("thesis", "Thesis"),
            WorkKind::WebPage => ("webpage", ""),
            WorkKind::Document => ("document", ""),
        };
        let authors: Vec<Value> = record.authors.iter().map(to_csl_name).collect();
        let date_parts = [record.year, record.month.map(i16::from), record.day.map(i16::from)];
        let date_parts: Vec<i16> = date_parts.into_iter().map_while(|part| part).collect();
        let mut item = json!({
            "id": self.source.number.to_string(),
            "type": item_type,
            "genre": genre,
            "title": self.format_title(),
            "author": (!authors.is_empty()).then_some(authors),
            "container-title": record.container_title,
            "publisher": record.publisher,
            "issued": record.year.map(|_| json!({ "date-parts": [date_parts] })),
            "accessed": self.get_access_date().map(|date| json!({ "date-parts": [[date.year(), date.month(), date.day()]] })),
            "volume": record.volume,
            "issue": record.issue,
            "page": record.pages,
            "DOI": record.doi,
            "URL": record.url,
        });
        item.as_object_mut()
            .expect("`item` is a JSON object literal")
            .retain(|_, value| !value.is_null() && value != "");
        item
    }

    /// Restores in `formatted_text` the words of this reference's titles that have a capital after their first letter,
    /// such as "CO2" and "iPhone". hayagriva's title case lowers those capitals.
    pub(crate) fn restore_case(&self, formatted_text: &str) -> String {
        if formatted_text.contains("://") {
            return formatted_text.into();
        }
        let is_boundary = |character: char| !character.is_alphanumeric();
        let title = self.format_title();
        let words: Vec<&str> =
            [&title, &self.record.container_title].iter().flat_map(|text| text.split(is_boundary)).collect();
        let restore_word = |piece: &str| {
            let word = piece.trim_end_matches(is_boundary);
            let lowercase_word = word.to_lowercase();
            let mut spellings = words.iter().filter(|original| original.to_lowercase() == lowercase_word);
            // A title can contain both "US" and "us".
            match spellings.next().filter(|&first| spellings.all(|other| other == first)) {
                Some(original) if original.chars().skip(1).any(char::is_uppercase) => piece.replacen(word, original, 1),
                _ => piece.into(),
            }
        };
        formatted_text.split_inclusive(is_boundary).map(restore_word).collect()
    }
}

fn to_csl_name(author: &Author) -> Value {
    match author {
        Author::Person { family_name, given_name } if given_name.is_empty() => json!({ "literal": family_name }),
        Author::Person { family_name, given_name } => json!({ "family": family_name, "given": given_name }),
        Author::Organization { name } => json!({ "literal": name }),
    }
}
