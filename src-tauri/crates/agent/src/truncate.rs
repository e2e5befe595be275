//! Shortens a list of texts to a shared byte limit.

use itertools::Itertools;

/// Joins `texts` with blank lines, in about `max_bytes`. Only the longest texts are truncated, all to the same length.
pub fn truncate_evenly(texts: &[String], max_bytes: usize) -> String {
    let max_text_bytes = compute_length_limit(texts, max_bytes);
    texts.iter().map(|text| truncate_text(text, max_text_bytes)).join("\n\n")
}

/// Returns the largest per-text length with which the total does not exceed `max_bytes`.
fn compute_length_limit(texts: &[String], max_bytes: usize) -> usize {
    let mut remaining_bytes = max_bytes;
    for (index, length) in texts.iter().map(String::len).sorted_unstable().enumerate() {
        let equal_share = remaining_bytes / (texts.len() - index);
        if length > equal_share {
            return equal_share;
        }
        remaining_bytes -= length;
    }
    usize::MAX
}

/// Drops a partial ASCII word at the cut, so that a truncated number is not read as a different number.
pub fn truncate_text(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.into();
    }
    let prefix = &text[..text.floor_char_boundary(max_bytes)];
    format!("{} …", prefix.trim_end_matches(|character: char| character.is_ascii() && !character.is_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncates_only_the_longest_text_and_never_inside_a_number() {
        let texts = ["short".into(), "the total is 1234567 units".into()];
        assert_eq!(truncate_evenly(&texts, 22), "short\n\nthe total is  …");
        assert_eq!(truncate_evenly(&texts, 31), texts.join("\n\n"));
    }

    #[test]
    fn keeps_a_prefix_of_each_text_within_the_limit() {
        let mut rng = fastrand::Rng::with_seed(3);
        let words = ["ferry ", "1234 ", "größe ", "日本語"];
        for _ in 0..500 {
            let texts: Vec<String> = (0..rng.usize(1..6))
                .map(|_| (0..rng.usize(1..30)).map(|_| words[rng.usize(..words.len())]).collect())
                .collect();
            let max_bytes = rng.usize(..400);
            let output = truncate_evenly(&texts, max_bytes);
            let prefixes = output.split("\n\n").map(|text| text.trim_suffix(" …")).collect_vec();
            assert!(texts.iter().zip_eq(&prefixes).all(|(text, prefix)| text.starts_with(prefix)), "{output:?}");
            assert!(prefixes.concat().len() <= max_bytes, "{output:?} exceeds {max_bytes} bytes");
        }
    }
}
