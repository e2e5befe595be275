//! The answer's Markdown while it is streamed and repaired, and the follow-up questions on its last line.

/// Starts the last line of a reply when the model suggests follow-up questions, which are separated by `|`.
const FOLLOW_UP_PREFIX: &str = "NEXT:";
const MAX_FOLLOW_UPS: usize = 3;
const MAX_FOLLOW_UP_BYTES: usize = 199;

#[derive(Default)]
pub struct Draft {
    /// The text of the current reply so far.
    pub streamed_text: String,
    /// The longest text of the replies that have broken off since the last complete one.
    pub interrupted_text: String,
    /// A complete answer, which remains the result if its repair fails.
    pub accepted_answer: Option<String>,
}

impl Draft {
    pub fn get_text(&self) -> &str {
        let unfinished_text = if self.streamed_text.is_empty() { &self.interrupted_text } else { &self.streamed_text };
        self.accepted_answer.as_ref().unwrap_or(unfinished_text)
    }

    /// Call it when a reply fails. The text remains the draft until another reply replaces it.
    pub fn keep_interrupted_text(&mut self) {
        let text = std::mem::take(&mut self.streamed_text);
        if text.trim().len() > self.interrupted_text.trim().len() {
            self.interrupted_text = text;
        }
    }
}

/// Splits `reply` into the answer and the text after [`FOLLOW_UP_PREFIX`].
fn split_follow_up_line(reply: &str) -> Option<(&str, &str)> {
    let (answer, last_line) = reply.trim_end().rsplit_once('\n')?;
    Some((answer, last_line.trim_start_matches('*').strip_prefix(FOLLOW_UP_PREFIX)?))
}

pub fn strip_follow_ups(reply: &str) -> &str {
    split_follow_up_line(reply).map_or(reply, |(answer, _)| answer)
}

pub fn parse_follow_ups(reply: &str) -> Vec<String> {
    let Some((_, line)) = split_follow_up_line(reply) else { return Vec::new() };
    line.split('|')
        .map(|question| question.trim_matches(['*', ' ']))
        .filter(|question| (1..=MAX_FOLLOW_UP_BYTES).contains(&question.len()))
        .take(MAX_FOLLOW_UPS)
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separates_follow_ups_from_the_answer() {
        let reply = "It sails at 9.\n**NEXT:** How much? | | Where from? | How long? | Any more?\n";
        assert_eq!(strip_follow_ups(reply), "It sails at 9.");
        assert_eq!(parse_follow_ups(reply), ["How much?", "Where from?", "How long?"]);
    }

    #[test]
    fn ignores_the_prefix_unless_it_starts_the_last_of_several_lines() {
        for reply in ["NEXT: only line", "Intro\nNEXT: middle\nEnd", "Intro\nThe NEXT: inline"] {
            assert_eq!(strip_follow_ups(reply), reply);
            assert!(parse_follow_ups(reply).is_empty());
        }
    }
}
