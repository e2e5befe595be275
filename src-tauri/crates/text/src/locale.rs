//! Detects the language and the decimal separator of a text.

use whichlang::{Lang, detect_language};

use crate::{
    lexicon::{contains_word, is_non_english_function_word},
    stop_words::is_stop_word,
};

const SAMPLE_BYTES: usize = 6000;
const MIN_QUESTION_WORDS: usize = 4;
/// Frequent English words that are rare in other languages.
const ENGLISH_WORDS: &str = "the and with from which that";
const DECIMAL_COMMA_LANGUAGES: [Lang; 10] =
    [Lang::Deu, Lang::Fra, Lang::Ita, Lang::Nld, Lang::Por, Lang::Rus, Lang::Spa, Lang::Swe, Lang::Tur, Lang::Vie];

/// The conventions of a text that affect how its sentences are parsed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TextLocale {
    pub language: Lang,
    pub decimal_separator: char,
    /// If true, as in German, a capitalized word is not necessarily a proper noun.
    pub capitalizes_nouns: bool,
}

impl TextLocale {
    pub const ENGLISH: Self = Self { language: Lang::Eng, decimal_separator: '.', capitalizes_nouns: false };

    /// Detects the locale from the middle of `text`, because the start of a page is often in the language of the site's
    /// navigation.
    pub fn from_text(text: &str) -> Self {
        let sample_start = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
        let sample = &text[sample_start..text.floor_char_boundary(sample_start + SAMPLE_BYTES)];

        // `detect_language` is unreliable on tables and short texts, so English is the default.
        let english_count = sample.split_whitespace().filter(|word| contains_word(ENGLISH_WORDS, word)).count();
        let foreign_count =
            sample.chars().filter(|character| character.is_alphabetic() && !character.is_ascii()).count()
                + sample.split(' ').filter(|word| is_non_english_function_word(word)).count();
        let language = if foreign_count > 2 * english_count { detect_language(sample) } else { Lang::Eng };

        let point_count = count_decimal_separators(sample, '.');
        let comma_count = count_decimal_separators(sample, ',');
        let uses_decimal_comma = if point_count == comma_count {
            DECIMAL_COMMA_LANGUAGES.contains(&language)
        } else {
            comma_count > point_count
        };
        Self {
            language,
            decimal_separator: if uses_decimal_comma { ',' } else { '.' },
            capitalizes_nouns: language == Lang::Deu,
        }
    }

    /// Returns the locale for one cell of a table. The language alone never makes a comma a decimal
    /// separator there, because a few foreign names can mislead its detection and turn 12,325 into 12.325.
    pub fn resolve_cell_locale(self, cell: &str, has_decimal_commas: bool) -> Self {
        let uses_comma = has_decimal_commas || (self.decimal_separator == ',' && !cell.contains(','));
        Self { decimal_separator: if uses_comma { ',' } else { '.' }, ..self }
    }

    /// Whether more numbers in `text` must have a decimal comma than a decimal point.
    pub fn has_decimal_commas(text: &str) -> bool {
        count_decimal_separators(text, ',') > count_decimal_separators(text, '.')
    }

    pub fn is_english(self) -> bool {
        self.language == Lang::Eng
    }
}

/// Returns the ISO 639-1 code of a search query that is clearly not English: it is mostly in a non-Latin script, or it
/// is a question of several words without an English stop word. A few keywords in Latin script are too little evidence.
pub fn detect_query_language(query: &str) -> Option<&'static str> {
    let letters = query.chars().filter(|character| character.is_alphabetic());
    let (latin_letters, other_letters): (Vec<char>, Vec<char>) = letters.partition(|letter| is_latin_letter(*letter));
    let words = || query.split_whitespace();
    let is_foreign_question =
        query.trim_end().ends_with('?') && words().count() >= MIN_QUESTION_WORDS && !words().any(is_stop_word);
    let language = if other_letters.len() > latin_letters.len() {
        detect_language(query)
    } else if is_foreign_question {
        TextLocale::from_text(query).language
    } else {
        return None;
    };
    Some(match language {
        Lang::Eng => return None,
        Lang::Cmn => "zh",
        Lang::Jpn => "ja",
        Lang::Por => "pt",
        Lang::Spa => "es",
        Lang::Swe => "sv",
        Lang::Tur => "tr",
        Lang::Ara | Lang::Deu | Lang::Fra | Lang::Hin | Lang::Ita | Lang::Kor | Lang::Nld | Lang::Rus | Lang::Vie => {
            &language.three_letter_code()[..2]
        }
    })
}

fn is_latin_letter(letter: char) -> bool {
    matches!(letter, ..'\u{250}' | '\u{1e00}'..='\u{1eff}')
}

/// Counts the numbers in which `separator` cannot be a group separator, because at most two digits follow it.
fn count_decimal_separators(text: &str, separator: char) -> usize {
    text.split(|character: char| !character.is_ascii_digit() && character != '.' && character != ',')
        .filter_map(|number| number.trim_matches(['.', ',']).split_once(separator))
        .filter(|(_, fraction)| fraction.len() <= 2)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_to_english() {
        assert_eq!(TextLocale::from_text("Port | 1,204"), TextLocale::ENGLISH);
        assert_eq!(TextLocale::from_text("Nestlé and the Café | Zone EUR | 9,467"), TextLocale::ENGLISH);
    }

    #[test]
    fn infers_decimal_separator_from_numbers_before_language() {
        let german_text = "Der Umsatz des Unternehmens ist im dritten Quartal gestiegen";
        let locale = TextLocale::from_text(german_text);
        assert_eq!(locale, TextLocale { language: Lang::Deu, decimal_separator: ',', capitalizes_nouns: true });
        assert_eq!(TextLocale::from_text(&format!("{german_text}, um 2.5%")).decimal_separator, '.');
        assert_eq!(TextLocale::from_text("Port | 1,5").decimal_separator, ',');
    }

    #[test]
    fn detects_a_query_language_only_on_clear_evidence() {
        for (query, expected) in [
            ("Warum verfärben sich die Blätter im Herbst?", Some("de")),
            ("Pourquoi les feuilles changent-elles de couleur ?", Some("fr")),
            ("Почему листья желтеют", Some("ru")),
            ("北京的人口是多少", Some("zh")),
            ("Who founded Nestlé?", None),
            ("Los Angeles population", None),
            ("Le Mans winners?", None),
            ("Tokyo 東京 population", None),
        ] {
            assert_eq!(detect_query_language(query), expected, "{query}");
        }
    }
}
