//! Summarizes the earlier turns of a long conversation, to keep them within a share of the context window.

use footnote_domain::{Activity, CallPurpose, Event, Message};
use footnote_models::estimate_tokens;

use crate::{
    auxiliary_call::{AuxiliaryRequest, request_completion},
    context::build_history,
    model_client::ModelClient,
    truncate::truncate_evenly,
};

const SUMMARY_PROMPT: &str = include_str!("../prompts/summarize.txt");
/// A longer history is too expensive to send with every call, even if it fits the context window.
const MAX_HISTORY_TOKENS: u32 = 24_000;
const MAX_SUMMARY_BYTES: u32 = 3000;
const BYTES_PER_WORD: usize = 8;
/// The size of the summarizer's input, in bytes per token of the history limit.
const INPUT_BYTES_PER_HISTORY_TOKEN: usize = 6;
const MESSAGES_PER_TURN: usize = 2;

/// Records a `TurnsSummarized` event if the turns before `turn_index` exceed `max_tokens`. If the model call fails,
/// the truncated transcript is used as the summary.
pub async fn summarize_history(client: &ModelClient, turn_index: u32, max_tokens: u32) {
    let max_tokens = max_tokens.min(MAX_HISTORY_TOKENS);
    let mut transcript: Vec<String> =
        client.sink.read_log(build_history).iter().map(Message::to_transcript_line).collect();
    if estimate_total_tokens(&transcript) <= max_tokens {
        return;
    }
    // Verbatim turns get only a third of the limit, so that the next summary is not needed soon.
    let verbatim_turn_count = count_recent_turns(&transcript, max_tokens / 3);
    transcript.truncate(transcript.len() - MESSAGES_PER_TURN * verbatim_turn_count);

    client.sink.report_activity(Activity::SummarizingHistory);
    let max_summary_bytes = max_tokens.min(MAX_SUMMARY_BYTES) as usize;
    let system_prompt = SUMMARY_PROMPT.replace("{words}", &(max_summary_bytes / BYTES_PER_WORD).to_string());
    let request = AuxiliaryRequest {
        turn_index,
        purpose: CallPurpose::SummarizeHistory,
        system_prompt: system_prompt.trim(),
        prompt: truncate_evenly(&transcript, max_tokens as usize * INPUT_BYTES_PER_HISTORY_TOKEN),
    };
    let text = match request_completion(client, request).await {
        Ok(summary) if !summary.trim().is_empty() => truncate_evenly(&[summary], max_summary_bytes),
        _ => truncate_evenly(&transcript, max_summary_bytes),
    };
    client.sink.record_event(Event::TurnsSummarized { turn_count: turn_index - verbatim_turn_count as u32, text });
}

fn estimate_total_tokens(lines: &[String]) -> u32 {
    lines.iter().map(|line| estimate_tokens(line)).sum()
}

/// Counts the turns at the end of `transcript` that together fit in `max_tokens`.
fn count_recent_turns(transcript: &[String], max_tokens: u32) -> usize {
    let mut token_count = 0;
    let recent_turns = transcript.rchunks(MESSAGES_PER_TURN).take_while(|turn_lines| {
        token_count += estimate_total_tokens(turn_lines);
        token_count <= max_tokens
    });
    recent_turns.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_whole_turns_from_the_end() {
        // Each digit is estimated as one token.
        let transcript = ["1", "1", "1111", "1111", "11", "11"].map(String::from);
        assert_eq!([3, 4, 11, 12, 14].map(|max_tokens| count_recent_turns(&transcript, max_tokens)), [0, 1, 1, 2, 3]);
    }
}
