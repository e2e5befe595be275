//! Parses author names and bylines. A name is a person's only if it has the shape of one. Any other is kept whole, so
//! that no citation style inverts or abbreviates it.

use footnote_domain::{Author, normalize_whitespace};

use crate::{lexicon::contains_word, normalize::normalize_word};

/// A name that contains one of these words is an organization's.
const ORGANIZATION_WORDS: &str = "the of for and at in on team news press desk office university universite \
    universidad universitat college school academy institute institut instituto laboratory laboratories lab labs \
    research organization organisation association agency authority bureau commission committee consortium \
    collaboration group inc ltd llc gmbh corp company board center centre clinic hospital bank foundation fund trust \
    council department ministry government corporation society union federation league alliance network service \
    services systems solutions technologies partners media online digital magazine magazin journal times daily \
    review international national global nations library museum project program programme survey report health \
    science sciences engineering studio studios blog radio redaktion";
/// German compounds end in their head noun.
const ORGANIZATION_SUFFIXES: [&str; 9] =
    ["verband", "verein", "zeitung", "nachrichten", "stiftung", "ministerium", "gesellschaft", "fraktion", "blatt"];
/// A part of a byline that contains one of these is a job title or an account, and names nobody.
const ROLE_WORDS: &str = "correspondent reporter reporters writer writers editor editors columnist contributor staff \
    agencies author admin administrator webmaster anonymous unknown guest user owner";
const NAME_PREFIXES: &str = "by by: dr dr. prof prof. professor mr. mrs. ms.";
/// Generational and academic suffixes, without periods.
const NAME_SUFFIXES: &str = "Jr Sr II III PhD MD MS MSc MPH MBA RD RDN RN CPA CFA CFP Esq";
const PARTICLES: &str = "van von der den de del della di da do dos das du la le ter ten al el bin ibn zu y";
/// Those that are rarely a middle name.
const CAPITALIZED_PARTICLES: &str = "Van Von De Del Della La";
const LIST_CONJUNCTIONS: [&str; 4] = [" and ", " & ", " und ", " et "];
/// Excluding initials and particles.
const MAX_NAME_WORDS: usize = 4;
const MAX_JOINED_INITIALS: usize = 2;

/// Accepts the forms "Ann Lee and Bo Ek", "Ann Lee, Staff Writer" and "Lee, Ann; Ek, Bo". Each author occurs once.
/// A name among `organization_names` is never split.
pub fn parse_byline(byline: &str, organization_names: &[String]) -> Vec<Author> {
    let mut authors = Vec::new();
    for text in byline.split(';').map(str::trim) {
        let is_organization = organization_names.iter().any(|name| name == text);
        let parsed_authors =
            if is_organization { vec![Author::Organization { name: text.into() }] } else { parse_name_list(text) };
        for author in parsed_authors {
            if !authors.contains(&author) {
                authors.push(author);
            }
        }
    }
    authors
}

/// Parts that follow a person's full name and are not one themselves are taken for job titles and affiliations.
fn parse_name_list(text: &str) -> Vec<Author> {
    let is_person = |name: &str| matches!(parse_author(name), Some(Author::Person { .. }));
    let mut authors = Vec::new();
    for part in text.split([',', '|']).map(str::trim).filter(|part| !part.is_empty() && !is_name_suffix(part)) {
        let names = split_at_conjunctions(part);
        let starts_with_particle = authors.is_empty() && part.split(' ').next().is_some_and(is_particle);
        if starts_with_particle || !is_person(&names[0]) {
            break;
        }
        authors.extend(names.iter().filter_map(|name| parse_author(name)));
    }
    if !authors.is_empty() {
        return authors;
    }
    let first_part = text.split(',').next().unwrap_or_default();
    let has_job_title = text[first_part.len()..].split([' ', ',']).any(is_role_word);
    Vec::from_iter(parse_author(if has_job_title { first_part } else { text }))
}

/// Returns at least one element.
fn split_at_conjunctions(text: &str) -> Vec<String> {
    let separated_text = LIST_CONJUNCTIONS.iter().fold(format!(" {text}"), |text, word| text.replace(word, "\n"));
    separated_text.trim().split('\n').map(|name| name.trim().into()).collect()
}

/// Parses one name, such as "Ann Lee", "Lee, Ann" or "Lee AB". Returns `None` for a job title, an account or an address.
pub fn parse_author(name: &str) -> Option<Author> {
    let normalized_name = normalize_whitespace(name);
    let mut words: Vec<&str> = normalized_name.split(' ').take_while(|word| !word.starts_with('@')).collect();
    let prefix_count = words.iter().take_while(|word| contains_word(NAME_PREFIXES, &word.to_lowercase())).count();
    words.drain(..prefix_count);
    // The letters of "Lee MD" are initials.
    while words.len() > 2 && words.last().is_some_and(|word| is_name_suffix(word)) {
        words.pop();
    }
    let name = words.join(" ");
    let name = name.trim_matches([',', ' ']);
    let is_address = !name.contains(' ') && (name.contains(['@', '/', '_']) || name.matches('.').count() > 1);
    if !name.contains(char::is_alphabetic) || is_address || words.iter().any(|word| is_role_word(word)) {
        return None;
    }
    Some(parse_person(name).unwrap_or_else(|| Author::Organization { name: name.into() }))
}

fn parse_person(name: &str) -> Option<Author> {
    if let Some((family_name, given_name)) = name.split_once(',') {
        let family_words: Vec<&str> = family_name.split_whitespace().collect();
        let given_words: Vec<&str> = given_name.split_whitespace().collect();
        // "Bank" and "Press" are family names too.
        let is_family_name =
            has_person_shape(&family_words) || matches!(family_words[..], [word] if is_name_word(word));
        let given_name = expand_initials(&given_words).unwrap_or_else(|| given_name.trim().into());
        let is_person = is_family_name && has_person_shape(&given_name.split(' ').collect::<Vec<_>>());
        return is_person.then(|| Author::from_person_name(family_name, &given_name));
    }
    let words: Vec<&str> = name.split(' ').collect();
    let (last_word, first_words) = words.split_last()?;
    if !has_person_shape(first_words) {
        return None;
    }
    if let Some(initials) = expand_initials(&[last_word]) {
        // "Lee AB" is the form of PubMed, and "Ann Lee UK" is not.
        let has_one_family_name = first_words.iter().filter(|word| !is_particle(word)).count() == 1;
        return has_one_family_name.then(|| Author::from_person_name(&first_words.join(" "), &initials));
    }
    if !has_person_shape(&words) || !is_name_word(last_word) || is_particle(words[0]) {
        return None;
    }
    // The family name starts at a particle such as "van" or "de", or else at the last word.
    let is_inner_particle =
        |&index: &usize| is_particle(words[index]) || contains_word(CAPITALIZED_PARTICLES, words[index]);
    let particle_index = (1..words.len() - 1).find(is_inner_particle);
    let (given_words, family_words) = words.split_at(particle_index.unwrap_or(words.len() - 1));
    Some(Author::from_person_name(&family_words.join(" "), &given_words.join(" ")))
}

fn has_person_shape(words: &[&str]) -> bool {
    let is_name_part =
        |word: &&str| is_particle(word) || is_initial(word) || (is_name_word(word) && !is_organization_word(word));
    !words.is_empty()
        && words.iter().all(is_name_part)
        && words.iter().filter(|word| is_name_word(word)).count() <= MAX_NAME_WORDS
}

/// Returns "J. A." for the single word "JA".
fn expand_initials(words: &[&str]) -> Option<String> {
    let [word] = words else { return None };
    let is_initials = word.chars().count() <= MAX_JOINED_INITIALS && word.chars().all(char::is_uppercase);
    is_initials.then(|| word.chars().map(|letter| format!("{letter}.")).collect::<Vec<_>>().join(" "))
}

/// Matches "Lee", "O’Neill", "d’Arcy" and "Ming-Wei".
fn is_name_word(word: &str) -> bool {
    let is_name_character = |character: char| character.is_alphabetic() || "-‐'’".contains(character);
    let stem = word.trim_prefix("d’").trim_prefix("d'").trim_prefix("al-");
    stem.starts_with(char::is_uppercase) && stem.contains(char::is_lowercase) && word.chars().all(is_name_character)
}

/// Matches "J", "J.", "J.A." and "J.-P.".
fn is_initial(word: &str) -> bool {
    let mut letters = word.split(['.', '-']).filter(|letter| !letter.is_empty());
    word.starts_with(char::is_uppercase)
        && letters.all(|letter| letter.chars().count() == 1 && letter.starts_with(char::is_alphabetic))
}

fn is_particle(word: &str) -> bool {
    contains_word(PARTICLES, word)
}

fn is_name_suffix(word: &str) -> bool {
    contains_word(NAME_SUFFIXES, &word.replace(['.', ','], ""))
}

fn is_role_word(word: &str) -> bool {
    contains_word(ROLE_WORDS, &word.trim_matches(|character: char| !character.is_alphabetic()).to_lowercase())
}

fn is_organization_word(word: &str) -> bool {
    let word = normalize_word(word);
    contains_word(ORGANIZATION_WORDS, &word) || ORGANIZATION_SUFFIXES.iter().any(|suffix| word.ends_with(suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a person as `family/given` and an organization in braces.
    fn format_byline(byline: &str) -> String {
        let format_author = |author| match author {
            Author::Person { family_name, given_name } => format!("{family_name}/{given_name}"),
            Author::Organization { name } => format!("{{{name}}}"),
        };
        parse_byline(byline, &["Green Harbour".into()]).into_iter().map(format_author).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn splits_byline_into_family_and_given_names() {
        for (byline, expected) in [
            ("Ann Lee and Bo van Ek", "Lee/Ann; van Ek/Bo"),
            ("Lee, Ann; Ek, Bo; Ann Lee", "Lee/Ann; Ek/Bo"),
            ("By Dr. Ann Lee, Bo Ek, and J.-P. O’Neill", "Lee/Ann; Ek/Bo; O’Neill/J.-P."),
            ("Ann Lee, PhD; Bo Ek Jr.", "Lee/Ann; Ek/Bo"),
            ("Ann Van Lee @annlee", "Van Lee/Ann"),
            ("van der Berg, Anna Maria", "van der Berg/Anna Maria"),
            ("Smith JA; Ek, BO; Press, William H.", "Smith/J. A.; Ek/B. O.; Press/William H."),
        ] {
            assert_eq!(format_byline(byline), expected, "{byline}");
        }
    }

    #[test]
    fn makes_no_person_of_job_title_or_affiliation() {
        for (byline, expected) in [
            ("Ann Lee, Political Correspondent", "Lee/Ann"),
            ("Ann Lee, Coast.example", "Lee/Ann"),
            ("ANN LEE, Staff Writer", "{ANN LEE}"),
            ("Ann B.", "{Ann B.}"),
            ("Political Correspondent", ""),
            ("ann@coast.example; admin; ;", ""),
        ] {
            assert_eq!(format_byline(byline), expected, "{byline}");
        }
    }

    #[test]
    fn keeps_organization_name_whole() {
        for name in [
            "Harbour Research Center",
            "Ministry of Ports and Ferries",
            "University of Skerry, Northport",
            "Ferries, Inc.",
            "Green Harbour",
            "Deutscher Hafenverband",
            "OECD",
            "李明",
        ] {
            assert_eq!(format_byline(name), format!("{{{name}}}"));
        }
    }
}
