//! Recognizes a question that asks Footnote to add a fact to the About me setting. Only the user's question is parsed,
//! so neither a model nor a page can add to About me.

use footnote_domain::normalize_whitespace;

const EXPLICIT_PREFIX: &str = "remember this:";
const IMPLICIT_PREFIXES: [&str; 2] = ["remember this", "remember that"];
const IMPLICIT_SUFFIX: &str = "remember this";
/// One of these separates an implicit request from its fact.
const SEPARATORS: [char; 5] = [' ', ':', ',', '-', '—'];
/// `IMPLICIT_SUFFIX` counts only after one of these, which excludes a phrase such as "how to remember this".
const CLAUSE_TERMINATORS: [char; 6] = ['.', ',', ';', '!', '-', '—'];
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

#[derive(Debug, PartialEq)]
pub enum RememberRequest {
    /// "Remember this: …". The fact is saved without approval, and the question is not researched.
    Explicit { fact: String },
    /// Any other wording. The fact needs the user's approval, and the question is researched as usual.
    Implicit { fact: String },
}

pub fn parse_remember_request(question: &str) -> Option<RememberRequest> {
    let text = normalize_whitespace(question);
    let request_text = strip_prefix_ignoring_case(&text, "please ").unwrap_or(&text);
    if let Some(fact) = strip_prefix_ignoring_case(request_text, EXPLICIT_PREFIX) {
        return Some(RememberRequest::Explicit { fact: fact.trim().into() });
    }
    if text.contains(QUESTION_MARKS) {
        return None;
    }
    let fact = strip_implicit_prefix(request_text).or_else(|| strip_implicit_suffix(&text))?.trim_matches(SEPARATORS);
    fact.contains(char::is_alphanumeric).then(|| RememberRequest::Implicit { fact: fact.into() })
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, remainder) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(remainder)
}

fn strip_implicit_prefix(text: &str) -> Option<&str> {
    let remainder = IMPLICIT_PREFIXES.into_iter().find_map(|prefix| strip_prefix_ignoring_case(text, prefix))?;
    remainder.strip_prefix(SEPARATORS)
}

fn strip_implicit_suffix(text: &str) -> Option<&str> {
    // ASCII case folding preserves byte offsets, so a length in `lowercase_text` is valid in `text`.
    let lowercase_text = text.to_ascii_lowercase();
    let leading_text = lowercase_text.trim_end_matches(['.', '!']).strip_suffix(IMPLICIT_SUFFIX)?;
    let leading_text = leading_text.trim_end().trim_end_matches("please").trim_end();
    leading_text.ends_with(CLAUSE_TERMINATORS).then(|| &text[..leading_text.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn treats_only_the_prefix_with_a_colon_as_explicit() {
        for question in ["Remember this: I use metric.", "please REMEMBER this:I use metric."] {
            let expected = RememberRequest::Explicit { fact: "I use metric.".into() };
            assert_eq!(parse_remember_request(question), Some(expected), "{question}");
        }
        for question in
            ["Remember that I use metric.", "Remember this, I use metric.", "I use metric. Please remember this!"]
        {
            let expected = RememberRequest::Implicit { fact: "I use metric.".into() };
            assert_eq!(parse_remember_request(question), Some(expected), "{question}");
        }
    }

    #[test]
    fn ignores_questions_and_incidental_phrases() {
        for question in [
            "Remember that report?",
            "Remember that Acme contract? Find its penalty clause.",
            "Remember thistles",
            "Remember that.",
            "How to remember this",
            "Remember thaté",
        ] {
            assert_eq!(parse_remember_request(question), None, "{question}");
        }
    }
}
