//! Maps the recognizer's output classes to characters.

use std::{fs, path::Path};

use rten::Model;

use crate::model::{DICTIONARY_FILE, OcrError};

/// The CTC blank, which separates repeated characters.
pub const BLANK_CLASS: usize = 0;
const METADATA_KEY: &str = "character";
const YAML_KEY: &str = "character_dict:";

/// Returns the character of each class: a placeholder for the blank, the model's list, and the space.
pub fn load_dictionary(directory: &Path, recognizer: &Model) -> Result<Vec<char>, OcrError> {
    let build_error = |cause| OcrError::LoadFailed { file_name: DICTIONARY_FILE, cause };
    let characters: Option<Vec<char>> = match recognizer.metadata().get(METADATA_KEY) {
        Some(list) => list.lines().map(|line| line.parse().ok()).collect(),
        None => {
            let yaml = fs::read_to_string(directory.join(DICTIONARY_FILE));
            parse_character_list(&yaml.map_err(|error| build_error(error.to_string()))?)
        }
    };
    let characters = characters.ok_or_else(|| build_error(format!("{YAML_KEY} is not a list of characters")))?;
    Ok([&['\0'], &characters[..], &[' ']].concat())
}

/// Reads the block sequence under [`YAML_KEY`]. Each item is one character, plain or in single quotes.
fn parse_character_list(yaml: &str) -> Option<Vec<char>> {
    let (_, sequence) = yaml.split_once(YAML_KEY)?;
    let items = sequence.lines().skip(1).map_while(|line| line.trim_ascii_start().strip_prefix("- "));
    items.map(|item| item.strip_circumfix('\'', '\'').unwrap_or(item).replace("''", "'").parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_plain_and_quoted_characters() {
        let yaml =
            "PostProcess:\n  character_dict:\n  - '!'\n  - ''''\n  - \\\n  - '-'\n  - \u{3000}\n  - 渡\nOther: 1\n";
        assert_eq!(parse_character_list(yaml).unwrap(), ['!', '\'', '\\', '-', '\u{3000}', '渡']);
        assert_eq!(parse_character_list("character_dict:\n  - ab\n"), None);
        assert_eq!(parse_character_list("<html>"), None);
    }
}
