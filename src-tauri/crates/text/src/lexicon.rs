//! Assigns a class to each word that number parsing or claim matching treats specially. The lists are mostly English,
//! with the most frequent words of other languages. Their entries are normalized and separated by spaces.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{
    stop_words::STOP_WORDS,
    units::{CURRENCIES, MEASURES, PERCENT_SPELLINGS, Unit},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WordClass {
    /// Any token that is not in the lexicon.
    Content,
    /// A stop word, or another word that a paraphrase can add or omit.
    FunctionWord,
    /// Ends a clause.
    Conjunction,
    Negator,
    /// A number word from "two" to "ninety".
    Cardinal(f64),
    /// A multiplier such as "million".
    Scale(f64),
    Ordinal(u8),
    /// January is 1.
    Month(u8),
    Unit(Unit),
    /// A word for an increase, or for a decrease or a negative value.
    Direction {
        is_increase: bool,
    },
}

/// Auxiliaries, pronouns, prepositions and discourse markers. Unlike stop words, these can be search terms ("US",
/// "states").
const FUNCTION_WORDS: &str = "been being having he she his her him they their them these those whom whose also s then \
    there into about after before during would could may might must should shall such other some any each both more \
    most very so if we our your us per over under up out than around roughly approximately nearly almost only just \
    still already all one here additionally furthermore moreover overall according meanwhile therefore thus currently \
    yes source sources says said say states stated notes noted among between through within since until upon via like \
    well several various own same less fewer least";
const NON_ENGLISH_FUNCTION_WORDS: &str = "der die das den dem des ein eine einer im am mit von zu auf fur ist sind hat \
    wurde le la les un une du de au aux en est sont dans pour par sur el los las una del al es por para con il di da \
    che het een van";
const CONJUNCTIONS: &str = "and or but while whereas although though however yet which because versus vs against \
    compared und oder aber sondern wahrend et ou mais y pero mientras ma maar";
const NEGATORS: &str = "not no never none neither nor cannot without nothing nobody except excluding exclude excludes \
    excluded exclusion exclusions lack lacks lacked unable failed fails denied denies refused nicht kein keine keinen \
    keiner nie ohne pas aucun aucune jamais sans nunca ningun ninguna sin nao nem sem non senza niet geen inte ikke \
    не нет без 不 没 未 无 ✗ ✘ ❌";
const INCREASE_WORDS: &str = "rise rises rose risen rising increase increases increased increasing grow grows grew \
    grown growing growth climbed jumped surged gained raised raises higher";
const DECREASE_WORDS: &str = "fall falls fell fallen falling decrease decreases decreased decreasing decline declines \
    declined declining drop drops dropped shrank plunged reduced reduces lowered lowers lower down minus negative \
    deficit loss losses lost";
const SCALES: &[(f64, &str)] = &[
    (12.0, "dozen"),
    (1e2, "hundred 百"),
    (1e3, "thousand thousands tausend tsd mille mil mila тыс тысяч 千 천"),
    (1e4, "万 萬 만"),
    (1e5, "lakh lakhs"),
    (1e6, "million millions mn mln mio mill millionen millon millones milhao milhoes milioni milione miljoen млн"),
    (1e7, "crore crores"),
    (1e8, "亿 億 억"),
    (
        1e9,
        "billion billions bn bln mrd md mds mld milliarde milliarden milliard milliards miliardi miliardo miljard \
        bilhao bilhoes млрд",
    ),
    (1e12, "trillion trillions tn trn billionen billones трлн 兆 조"),
];
const CARDINALS_FROM_TWO: &str = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS_FROM_TWENTY: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";
/// Commas separate the spellings of one month.
const MONTHS: &str = "january,jan february,feb march,mar april,apr may june,jun july,jul august,aug september,sep,sept \
    october,oct november,nov december,dec";
/// These have no class, because several are also English words or names. They count only beside a day or a year.
const NON_ENGLISH_MONTHS: &str = "januar,janvier,enero februar,fevrier,febrero marz,märz,mars,marzo avril,abril \
    mai,mayo juni,juin,junio juli,juillet,julio aout,agosto septembre,septiembre oktober,octobre,octubre \
    novembre,noviembre dezember,decembre,diciembre";

/// For a word in several lists, the last insertion takes precedence: "and" is a conjunction and "may" is a month.
static WORD_CLASSES: LazyLock<FxHashMap<&str, WordClass>> = LazyLock::new(|| {
    let mut classes = FxHashMap::default();
    let mut insert_words =
        |words: &'static str, class| classes.extend(words.split([' ', ',']).map(|word| (word, class)));
    let get_canonical_name = |spellings: &'static str| spellings.split(' ').next().unwrap_or(spellings);

    for words in [STOP_WORDS, FUNCTION_WORDS, NON_ENGLISH_FUNCTION_WORDS] {
        insert_words(words, WordClass::FunctionWord);
    }
    insert_words(CONJUNCTIONS, WordClass::Conjunction);
    insert_words(NEGATORS, WordClass::Negator);
    insert_words(PERCENT_SPELLINGS, WordClass::Unit(Unit::Percent));
    insert_words(INCREASE_WORDS, WordClass::Direction { is_increase: true });
    insert_words(DECREASE_WORDS, WordClass::Direction { is_increase: false });
    for (scale, words) in SCALES {
        insert_words(words, WordClass::Scale(*scale));
    }
    for spellings in CURRENCIES {
        insert_words(spellings, WordClass::Unit(Unit::Currency(get_canonical_name(spellings))));
    }
    for spellings in MEASURES {
        insert_words(spellings, WordClass::Unit(Unit::Measure(get_canonical_name(spellings))));
    }
    for (value, word) in (2..).zip(CARDINALS_FROM_TWO.split(' ')) {
        insert_words(word, WordClass::Cardinal(f64::from(value)));
    }
    for (tens_digit, word) in (2..).zip(TENS_FROM_TWENTY.split(' ')) {
        insert_words(word, WordClass::Cardinal(f64::from(tens_digit) * 10.0));
    }
    for (ordinal, word) in (1..).zip(ORDINALS.split(' ')) {
        insert_words(word, WordClass::Ordinal(ordinal));
    }
    for (month, spellings) in (1..).zip(MONTHS.split(' ')) {
        insert_words(spellings, WordClass::Month(month));
    }
    classes
});

pub fn classify_word(normalized_word: &str) -> WordClass {
    WORD_CLASSES.get(normalized_word).copied().unwrap_or(WordClass::Content)
}

/// Whether `word` is one of the space-separated `words`.
pub fn contains_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|entry| entry == word)
}

pub fn is_non_english_month(lowercase_word: &str) -> bool {
    NON_ENGLISH_MONTHS.split([' ', ',']).any(|month| month == lowercase_word)
}

/// January is 1.
pub fn find_month_number(normalized_word: &str) -> Option<u8> {
    let mut months = [MONTHS, NON_ENGLISH_MONTHS].into_iter().flat_map(|names| (1..=12).zip(names.split(' ')));
    months.find(|(_, spellings)| spellings.split(',').any(|word| word == normalized_word)).map(|(number, _)| number)
}

pub fn is_non_english_function_word(word: &str) -> bool {
    NON_ENGLISH_FUNCTION_WORDS.split(' ').any(|function_word| word.eq_ignore_ascii_case(function_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_specific_class_to_function_word() {
        assert_eq!(classify_word("the"), WordClass::FunctionWord);
        assert_eq!(classify_word("and"), WordClass::Conjunction);
        assert_eq!(classify_word("may"), WordClass::Month(5));
        assert_eq!(classify_word("ferry"), WordClass::Content);
    }

    #[test]
    fn maps_unit_spellings_to_canonical_name() {
        assert_eq!(classify_word("kilometers"), WordClass::Unit(Unit::Measure("km")));
        assert_eq!(classify_word("euros"), WordClass::Unit(Unit::Currency("€")));
    }
}
