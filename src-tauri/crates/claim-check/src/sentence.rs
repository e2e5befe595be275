//! Parses a sentence or a table row into its content words and numbers, and determines which words are negated.

use footnote_domain::{PeriodKind, Span};
use footnote_text::{
    NumberRole, NumericValue, TextLocale, Token, TokenKind, Unit, WordClass, parse_numbers_in_tokens, tokenize,
};

use crate::terms::{PERCENT_TERM, Term, hash_month, hash_number, hash_stem, hash_term};

/// Smaller scale words, such as "dozen", are not table scales.
const MIN_TABLE_SCALE: f64 = 1e3;
/// "not only" and "no doubt" negate nothing.
const NEGATION_IDIOM_WORDS: &[&str] = &["only", "just", "more", "less", "fewer", "later", "doubt", "until"];
/// Negators that start a clause, so that the words before them remain affirmed.
const CLAUSE_OPENING_NEGATORS: &[&str] = &["except", "excluding", "without"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WordKind {
    Common,
    /// Capitalized where any noun would be, such as at the start of a sentence.
    PossibleName,
    Name,
    Period(PeriodKind),
    /// The number in a name or a date.
    Label,
    Amount,
    Direction {
        is_increase: bool,
    },
}

/// A content word or a number.
#[derive(Debug, Clone)]
pub struct Word {
    pub span: Span,
    pub term: Term,
    pub kind: WordKind,
    /// Whether its clause has a negator.
    pub is_negated: bool,
    /// Its column in a table row, and otherwise 0.
    pub cell_index: usize,
}

impl Word {
    /// Whether it identifies the subject or the time, so that replacing it makes the sentence about something else.
    pub fn is_identifying(&self) -> bool {
        matches!(self.kind, WordKind::Name | WordKind::Period(_) | WordKind::Label)
    }

    pub fn can_be_name(&self) -> bool {
        matches!(self.kind, WordKind::Name | WordKind::PossibleName)
    }

    pub fn is_amount(&self) -> bool {
        self.kind == WordKind::Amount
    }

    pub fn is_in_scope_of(&self, number: &NumericValue) -> bool {
        number.scope.contains(&self.span.start)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Sentence {
    /// In text order, with an entry for each of `numbers`.
    pub words: Vec<Word>,
    pub numbers: Vec<NumericValue>,
    /// The cell index of each negator, such as "not" or "never".
    pub negator_cells: Vec<usize>,
    /// The multiplier of a scale word without a number, as in the note "in thousands".
    pub table_scale: Option<f64>,
    pub cell_count: usize,
}

impl Sentence {
    pub fn new(text: &str, locale: TextLocale) -> Self {
        let tokens = tokenize(text);
        let numbers = parse_numbers_in_tokens(text, &tokens, locale);
        let mut parser = SentenceParser {
            text,
            tokens: &tokens,
            locale,
            sentence: Self { cell_count: 1, ..Self::default() },
            clause_start_index: 0,
            is_clause_negated: false,
        };
        let mut token_index = 0;
        for number in &numbers {
            (token_index..number.token_range.start).for_each(|index| parser.add_token(index));
            parser.add_number(number);
            token_index = number.token_range.end;
        }
        (token_index..tokens.len()).for_each(|index| parser.add_token(index));
        parser.end_clause();
        Self { numbers, ..parser.sentence }
    }

    pub fn contains_term(&self, term: Term) -> bool {
        self.words.iter().any(|word| word.term == term)
    }

    pub fn has_negator(&self) -> bool {
        !self.negator_cells.is_empty()
    }

    pub fn iter_amounts(&self) -> impl Iterator<Item = &NumericValue> {
        self.numbers.iter().filter(|number| number.is_amount())
    }

    /// Turns the amounts that start before `end_offset` into labels, which identify a subject and are not checked.
    pub fn convert_amounts_to_labels(&mut self, end_offset: usize) {
        for number in self.numbers.iter_mut().filter(|number| number.is_amount() && number.span.start < end_offset) {
            number.role = NumberRole::Label;
        }
        for word in self.words.iter_mut().filter(|word| word.is_amount() && word.span.start < end_offset) {
            word.kind = WordKind::Label;
        }
    }

    /// Returns the index in `words` of the entry for `number`.
    pub fn find_word_index(&self, number: &NumericValue) -> usize {
        self.words.partition_point(|word| word.span.start < number.span.start)
    }

    pub fn find_word(&self, number: &NumericValue) -> &Word {
        &self.words[self.find_word_index(number)]
    }
}

struct SentenceParser<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    locale: TextLocale,
    sentence: Sentence,
    /// The index in `sentence.words` at which the current clause starts.
    clause_start_index: usize,
    is_clause_negated: bool,
}

impl SentenceParser<'_> {
    /// Processes a token that is not part of a number.
    fn add_token(&mut self, index: usize) {
        let token = &self.tokens[index];
        let is_negator = self.is_negator(index);
        // A negation continues over "or" and a colon.
        let is_boundary = token.is_clause_boundary() && !token.is_any_of(&["or", ":"]);
        if is_boundary || (is_negator && token.is_any_of(CLAUSE_OPENING_NEGATORS)) {
            self.end_clause();
        }
        if is_negator {
            self.is_clause_negated = true;
            self.sentence.negator_cells.push(self.sentence.cell_count - 1);
        } else if token.is_any_of(&["|"]) && !self.text[..token.span.start].ends_with('\\') {
            self.sentence.cell_count += 1;
        } else if let Some(scale) = self.parse_scale_note(index) {
            self.sentence.table_scale.get_or_insert(scale);
        } else if let Some((term, kind)) = self.parse_word(index) {
            self.push_word(token.span.clone(), term, kind);
        }
    }

    /// Returns the multiplier of a note such as "in millions", "(bn)" or "$m" that ends at `index`.
    fn parse_scale_note(&self, index: usize) -> Option<f64> {
        let previous_token = self.tokens[..index].last()?;
        let follows_currency = matches!(previous_token.class, WordClass::Unit(Unit::Currency(_)));
        let is_note = follows_currency || previous_token.is_any_of(&["in", "en", "(", ",", "|"]);
        match (self.tokens[index].class, &*self.tokens[index].normalized) {
            (WordClass::Scale(scale), _) if is_note && scale >= MIN_TABLE_SCALE => Some(scale),
            (_, "k") if follows_currency => Some(1e3),
            (_, "m") if follows_currency => Some(1e6),
            (_, "b") if follows_currency => Some(1e9),
            _ => None,
        }
    }

    fn add_number(&mut self, number: &NumericValue) {
        let number_tokens = &self.tokens[number.token_range.clone()];
        let previous_token = self.tokens[..number.token_range.start].last();
        let next_token = self.tokens.get(number.token_range.end);
        let is_quarter =
            previous_token.is_some_and(|token| token.is_any_of(&["q"]) && token.is_adjacent_to(&number_tokens[0]));
        let has_ordinal_suffix = next_token
            .is_some_and(|token| token.is_any_of(&["st", "nd", "rd", "th"]) && token.span.start == number.span.end);
        let is_hyphen = |token: &Token| token.is_any_of(&["-"]);
        let is_iso_date_month = number.span.len() == 2
            && previous_token.is_some_and(is_hyphen)
            && next_token.is_some_and(is_hyphen)
            && self.sentence.words.last().is_some_and(|word| word.kind == WordKind::Period(PeriodKind::Year));

        if number_tokens.last().is_some_and(|token| token.is_any_of(&["000"])) {
            self.sentence.table_scale.get_or_insert(MIN_TABLE_SCALE);
        }
        let is_short_fiscal_year =
            number.span.len() == 2 && previous_token.is_some_and(|token| token.is_any_of(&["fy"]));

        let value_term =
            if number.unscaled_value.is_nan() { number.spelling_hash } else { hash_number(number.get_value()) };
        let (term, kind) = match number.role {
            _ if is_iso_date_month => (hash_month(number.unscaled_value as u8), WordKind::Period(PeriodKind::Month)),
            _ if is_short_fiscal_year => {
                (hash_number(2000.0 + number.unscaled_value), WordKind::Period(PeriodKind::Year))
            }
            NumberRole::Label if is_quarter || has_ordinal_suffix => {
                (value_term, WordKind::Period(PeriodKind::Ordinal))
            }
            NumberRole::Label => (value_term, WordKind::Label),
            NumberRole::Year => (value_term, WordKind::Period(PeriodKind::Year)),
            NumberRole::Amount | NumberRole::SpelledAmount => (value_term, WordKind::Amount),
        };
        self.push_word(number.span.clone(), term, kind);
        // This gives "Q3" the same terms as "third quarter".
        if is_quarter {
            self.push_word(number.span.clone(), hash_stem("quarter"), WordKind::Common);
        }
    }

    fn push_word(&mut self, span: Span, term: Term, kind: WordKind) {
        let cell_index = self.sentence.cell_count - 1;
        self.sentence.words.push(Word { span, term, kind, is_negated: false, cell_index });
    }

    /// Marks the current clause's words if it has a negator, and starts a new clause.
    fn end_clause(&mut self) {
        let start_index = std::mem::replace(&mut self.clause_start_index, self.sentence.words.len());
        let is_negated = std::mem::take(&mut self.is_clause_negated);
        self.sentence.words[start_index..].iter_mut().for_each(|word| word.is_negated = is_negated);
    }

    fn is_negator(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        if token.class != WordClass::Negator {
            return false;
        }
        let Some(next_token) = self.tokens.get(index + 1) else { return true };
        // "No. 1", and the "No," that starts a reply.
        let is_abbreviation_or_interjection =
            token.is_any_of(&["no"]) && next_token.is_any_of(&[".", ","]) && index + 2 < self.tokens.len();
        let is_hyphenated = next_token.is_any_of(&["-"]) && token.is_adjacent_to(next_token);
        !(next_token.is_any_of(NEGATION_IDIOM_WORDS) || is_abbreviation_or_interjection || is_hyphenated)
    }

    /// Returns the term and kind of the token at `index`, or `None` if it is not a content word.
    fn parse_word(&self, index: usize) -> Option<(Term, WordKind)> {
        let token = &self.tokens[index];
        match (token.kind, token.class) {
            // Scripts without word boundaries are compared by character bigrams.
            (TokenKind::UnspacedChar, _) => {
                let next_token = self.tokens.get(index + 1).filter(|next| next.kind == TokenKind::UnspacedChar)?;
                Some((hash_term((&token.normalized, &next_token.normalized)), WordKind::Common))
            }
            (TokenKind::Letters, WordClass::Month(month)) if token.is_capitalized => {
                Some((hash_month(month), WordKind::Period(PeriodKind::Month)))
            }
            (TokenKind::Letters, WordClass::Ordinal(ordinal)) => {
                Some((hash_number(ordinal.into()), WordKind::Period(PeriodKind::Ordinal)))
            }
            (TokenKind::Letters, WordClass::Direction { is_increase }) => {
                Some((hash_term(("direction", is_increase)), WordKind::Direction { is_increase }))
            }
            (_, WordClass::Unit(Unit::Percent)) => Some((PERCENT_TERM, WordKind::Common)),
            (TokenKind::Letters, _) if token.is_any_of(&["fy"]) => Some((hash_stem("fiscal"), WordKind::Common)),
            (TokenKind::Letters, WordClass::Content | WordClass::Unit(_) | WordClass::FunctionWord) => {
                let kind = self.classify_capitalization(index);
                let is_content_word = if token.normalized.chars().nth(1).is_none() {
                    kind == WordKind::Name && self.is_letter_label(index)
                } else {
                    token.class != WordClass::FunctionWord && !self.is_number_suffix(index)
                };
                is_content_word.then(|| (hash_stem(&self.text[token.span.clone()]), kind))
            }
            _ => None,
        }
    }

    fn classify_capitalization(&self, index: usize) -> WordKind {
        if !self.tokens[index].is_capitalized {
            return WordKind::Common;
        }
        let is_opening_punctuation = |token: &Token| token.is_any_of(&["\"", "“", "(", "-", "*", "•"]);
        let previous_token = self.tokens[..index].iter().rfind(|token| !is_opening_punctuation(token));
        let is_first_word = previous_token.is_none_or(|token| token.is_any_of(&[":", "|", "—", "–"]));
        if is_first_word || self.locale.capitalizes_nouns { WordKind::PossibleName } else { WordKind::Name }
    }

    /// Whether the capital letter at `index` is a label, as in "Plan A", and not the pronoun "I", an initial, or the
    /// prefix of a number.
    fn is_letter_label(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let next_token = self.tokens.get(index + 1);
        let follows_word = self.tokens[..index].last().is_some_and(|previous| previous.kind == TokenKind::Letters);
        let is_number_prefix =
            next_token.is_some_and(|next| next.kind == TokenKind::Digits && token.is_adjacent_to(next));
        let is_initial = next_token.is_some_and(|next| next.is_any_of(&["."])) && index + 2 < self.tokens.len();
        follows_word && !token.is_any_of(&["i"]) && !is_number_prefix && !is_initial
    }

    fn is_number_suffix(&self, index: usize) -> bool {
        let previous_token = self.tokens[..index].last();
        previous_token
            .is_some_and(|previous| previous.kind == TokenKind::Digits && previous.is_adjacent_to(&self.tokens[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_words(text: &str, predicate: impl Fn(&Word) -> bool) -> Vec<&str> {
        let words = Sentence::new(text, TextLocale::ENGLISH).words;
        words.into_iter().filter(predicate).map(|word| &text[word.span]).collect()
    }

    #[test]
    fn limits_negation_to_its_clause() {
        let collect_negated_words = |text| collect_words(text, |word| word.is_negated);
        assert_eq!(
            collect_negated_words("It does not cover implants or braces, but crowns"),
            ["cover", "implants", "braces"]
        );
        assert_eq!(collect_negated_words("Braces: no"), ["Braces"]);
        assert!(collect_negated_words("It not only covers braces").is_empty());
    }

    #[test]
    fn identifies_names_labels_and_periods() {
        let words = collect_words("Prices of Plan A for the Boeing 747 rose in May 2024", Word::is_identifying);
        assert_eq!(words, ["Plan", "A", "Boeing", "747", "May", "2024"]);
    }
}
