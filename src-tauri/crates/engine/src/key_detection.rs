//! Finds API keys in text that the user entered, so that a pasted key is neither sent nor stored.

use footnote_domain::{ApiKeyMatch, EngineError, Service};
use itertools::Itertools;

use crate::{Result, service_catalog::find_service_by_key};

/// The minimum length of a key after its prefix. The shortest real one, Brave's, has 28 characters.
const MIN_KEY_BODY_BYTES: usize = 16;
/// About 45% of the adjacent pairs in a random key are transitions, and few of those in a name or a URL slug.
const MIN_TRANSITION_COUNT: usize = 4;

/// Returns the first token of `text` that has the prefix and the shape of a service's key.
pub fn find_api_key(text: &str) -> Option<ApiKeyMatch> {
    find_key_token(text).map(|(service, key)| ApiKeyMatch { service_id: service.id, key: key.into() })
}

/// Fails with `EngineError::KeyInQuestion` if `text` contains an API key.
pub fn reject_api_key(text: &str) -> Result<()> {
    match find_key_token(text) {
        Some((service, _)) => Err(EngineError::KeyInQuestion { service_name: service.name.into() }.into()),
        None => Ok(()),
    }
}

fn find_key_token(text: &str) -> Option<(&'static Service, &str)> {
    let is_key_character = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    // A prefix can contain a separator, as `AQ.` does, so each token is matched with the one that follows it.
    let mut tokens = text.split(|character| !is_key_character(character));
    tokens.find_map(|token| {
        let token = token.trim_start_matches(['-', '_']);
        let start_offset = text.substr_range(token)?.start;
        let token_with_separator = &text[start_offset..text.ceil_char_boundary(start_offset + token.len() + 1)];
        let (service, prefix) = find_service_by_key(token_with_separator)?;
        let body = text[start_offset + prefix.len()..].split(|character| !is_key_character(character)).next()?;
        has_key_shape(prefix, body).then(|| (service, &text[start_offset..][..prefix.len() + body.len()]))
    })
}

/// A prefix without a hyphen, such as `BSA`, also starts ordinary names, so its `body` must look random.
fn has_key_shape(prefix: &str, body: &str) -> bool {
    if body.len() < MIN_KEY_BODY_BYTES {
        return false;
    }
    if prefix.contains('-') {
        return body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    }
    body.bytes().tuple_windows().filter(|&(left, right)| is_transition(left, right)).count() >= MIN_TRANSITION_COUNT
}

/// Whether adjacent characters change from lowercase to uppercase, or between a letter and a digit.
fn is_transition(left: u8, right: u8) -> bool {
    (left.is_ascii_lowercase() && right.is_ascii_uppercase())
        || (left.is_ascii_alphabetic() && right.is_ascii_digit())
        || (left.is_ascii_digit() && right.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_kind_of_key_alone_and_inside_a_question() {
        for (expected_service_id, prefix) in [
            ("anthropic", "sk-ant-api03-"),
            ("openai", "sk-proj-"),
            ("openrouter", "sk-or-v1-"),
            ("openai", "sk-svcacct-"),
            ("openai", "sk-n0tArealT3BlbkFJ"),
            ("gemini", "AIza"),
            ("gemini", "AQ.Ab8"),
            ("brave", "BSA"),
            ("tavily", "tvly-dev-"),
        ] {
            let key = format!("{prefix}n0tA_real-Key7q2Zx9LmW4vTb8c");
            for text in [key.clone(), format!("Why is “{key}” refused?"), format!("export KEY={key}.\nrun")] {
                let key_match = find_api_key(&text).expect("the text contains a key");
                assert_eq!((key_match.service_id, &key_match.key), (expected_service_id, &key));
            }
        }
    }

    #[test]
    fn ignores_prefixes_placeholders_and_names() {
        for text in [
            "Do keys start with sk-ant-api03?",
            "Is sk-proj-xxxxxxxxxxxxxxxxxxxxxxxx the format?",
            "Summarize https://a.test/BSA-AML-Examination-Manual-2024-v2.pdf",
            "See the FAQ.n0tA_real-Key7q2Zx9LmW4vTb8c and AQ.documentation-for-beginners",
            "Whose key is sk-n0tA_real-Key7q2Zx9LmW4vTb8c?",
            "Find BSAComplianceRequirements2024",
            "What is a risk-or-reward-analysis-for-2024-projects?",
        ] {
            assert_eq!(reject_api_key(text), Ok(()), "{text}");
        }
    }
}
