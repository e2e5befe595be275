//! Tool calls encoded as text, for models that lack native tool calls or that write them as text regardless.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use footnote_domain::{Message, Reply, ToolCall};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::{EventStream, ModelRequest, StreamEvent, json::parse_tool_call};

const CALL_TAGS: &[&str] = &["<tool_use>", "<tool_call>", "[TOOL_CALLS]"];
/// A reply that starts with one of these may be a tool call without a tag.
const UNTAGGED_CALL_PREFIXES: &[&str] = &["{\"name\"", "```json\n{\"name\""];
const THINKING_START_TAG: &str = "<think>";
const THINKING_END_TAG: &str = "</think>";
/// This many trailing bytes of streamed text are buffered, because they may be the start of a tag.
const LOOKAHEAD_BYTES: usize = 16;
const TOOL_INSTRUCTIONS: &str = r#"To use a tool, write this and stop; the result follows:
<tool_use>{"name": "TOOL", "arguments": {...}}</tool_use>
To answer, write the answer with no such tag. The tools:"#;

/// The system prompt of `request`, followed by a description of its tools if calls are allowed.
pub fn build_system_prompt(request: ModelRequest) -> String {
    if !request.allow_tool_calls {
        return request.system.into();
    }
    let tool_list: String = request
        .tools
        .iter()
        .map(|tool| format!("\n- {}: {} Arguments: {}", tool.name, tool.description, tool.schema["properties"]))
        .collect();
    format!("{}\n\n{TOOL_INSTRUCTIONS}{tool_list}", request.system)
}

/// Converts the tool calls and tool results in `messages` to tagged text.
pub fn convert_messages(messages: &[Message]) -> Vec<Message> {
    let mut text_messages: Vec<Message> = Vec::new();
    for message in messages {
        let text_message = match message {
            Message::Reply(reply) => {
                Message::Assistant(reply.text.clone() + &reply.calls.iter().map(format_call).collect::<String>())
            }
            Message::Results(results) => Message::User(
                results.iter().map(|result| format!("<tool_result>\n{}\n</tool_result>\n", result.output)).collect(),
            ),
            Message::User(_) | Message::Assistant(_) => message.clone(),
        };
        // The chat templates of many small models reject consecutive messages with the same role.
        match (text_messages.last_mut(), text_message) {
            (Some(Message::User(previous_text)), Message::User(text)) => previous_text.extend(["\n\n", &text]),
            (_, text_message) => text_messages.push(text_message),
        }
    }
    text_messages
}

fn format_call(call: &ToolCall) -> String {
    format!("<tool_use>{}</tool_use>", json!({ "name": call.name, "arguments": call.input }))
}

/// The consecutive parts of a reply's text. Each may be empty.
struct ReplySections<'a> {
    thinking: &'a str,
    answer: &'a str,
    /// From the first tool call to the end.
    call_text: &'a str,
}

fn split_sections(text: &str) -> ReplySections<'_> {
    let (thinking, body) = match text.trim_start().strip_prefix(THINKING_START_TAG) {
        Some(remainder) => remainder.split_once(THINKING_END_TAG).unwrap_or((remainder, "")),
        None => ("", text),
    };
    let body = body.trim_start();
    let (answer, call_text) = body.split_at(find_first_call(body).unwrap_or(body.len()));
    ReplySections { thinking, answer, call_text }
}

/// The byte offset in `text` at which the first tool call starts.
fn find_first_call(text: &str) -> Option<usize> {
    if UNTAGGED_CALL_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
        return Some(0);
    }
    CALL_TAGS
        .iter()
        .flat_map(|tag| text.match_indices(tag))
        .filter(|(offset, tag)| !is_prose_continuation(&text[offset + tag.len()..]))
        .map(|(offset, _)| offset)
        .min()
}

/// Whether `text_after_tag` continues a sentence, which means that the answer only mentions the tag.
fn is_prose_continuation(text_after_tag: &str) -> bool {
    let text = text_after_tag.strip_prefix('`').unwrap_or(text_after_tag);
    text.starts_with([',', '.', ')'])
        || text.strip_prefix(' ').is_some_and(|word| word.starts_with(char::is_alphabetic))
}

fn parse_calls(mut text: &str) -> Vec<ToolCall> {
    let mut calls = Vec::new();
    while let Some(start) = text.find('{') {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        // A truncated call fails to parse, so it is never executed.
        let Some(Ok(object)) = values.next() else { break };
        if let Some(arguments) = ["arguments", "input", "parameters"].iter().find_map(|field| object.get(field)) {
            calls.extend(parse_tool_call(&Value::Null, &object["name"], arguments));
        }
        text = &text[start + values.byte_offset()..];
    }
    calls
}

/// Removes thinking and tool calls from the text of `events`, and emits those calls as `StreamEvent::ToolCall`. Sets
/// `uses_text_tools` if there is such a call. An untagged call must name one of `tool_names`.
pub fn extract_text_calls(
    events: EventStream,
    tool_names: Vec<String>,
    uses_text_tools: Arc<AtomicBool>,
) -> EventStream {
    let mut extractor = CallExtractor { tool_names, uses_text_tools, received_text: String::new(), emitted_bytes: 0 };
    let convert_event = move |event| match event {
        Ok(StreamEvent::Text(delta)) => extractor.add_text_delta(&delta).into_iter().map(Ok).collect(),
        Ok(StreamEvent::Done(reply)) => extractor.finish_reply(reply).into_iter().map(Ok).collect(),
        _ => vec![event],
    };
    events.map(convert_event).flat_map(stream::iter).boxed()
}

struct CallExtractor {
    tool_names: Vec<String>,
    uses_text_tools: Arc<AtomicBool>,
    received_text: String,
    /// The length of the prefix of the answer section that has been emitted.
    emitted_bytes: usize,
}

impl CallExtractor {
    fn add_text_delta(&mut self, delta: &str) -> Option<StreamEvent> {
        self.received_text += delta;
        let answer = split_sections(&self.received_text).answer;
        let start = self.emitted_bytes;
        let end = answer.floor_char_boundary(answer.len().saturating_sub(LOOKAHEAD_BYTES)).max(start);
        self.emitted_bytes = end;
        answer.get(start..end).and_then(build_text_event)
    }

    fn finish_reply(&self, mut reply: Reply) -> Vec<StreamEvent> {
        let raw_text = std::mem::take(&mut reply.text);
        let sections = split_sections(&raw_text);
        let is_untagged = sections.call_text.starts_with(['{', '`']);
        let mut calls = parse_calls(sections.call_text);
        if is_untagged {
            calls.retain(|call| self.tool_names.contains(&call.name));
        }
        self.uses_text_tools.fetch_or(!calls.is_empty(), Relaxed);
        // Untagged JSON that is not a tool call is the answer.
        let answer = if is_untagged && calls.is_empty() { sections.call_text } else { sections.answer };

        let mut events = Vec::from_iter(answer.get(self.emitted_bytes..).and_then(build_text_event));
        events.extend(calls.iter().cloned().map(StreamEvent::ToolCall));
        reply.text = answer.into();
        reply.thinking += sections.thinking;
        reply.calls.extend(calls);
        events.push(StreamEvent::Done(reply));
        events
    }
}

fn build_text_event(text: &str) -> Option<StreamEvent> {
    (!text.is_empty()).then(|| StreamEvent::Text(text.into()))
}

#[cfg(test)]
mod tests {
    use footnote_domain::StopReason;
    use futures_util::FutureExt;

    use super::*;

    /// Streams `text` in chunks of `chunk_chars` characters. Returns the emitted text and the called tools' names.
    fn extract_from_chunks(text: &str, chunk_chars: usize) -> (String, Vec<String>) {
        let characters: Vec<char> = text.chars().collect();
        let mut events: Vec<_> =
            characters.chunks(chunk_chars).map(|chunk| StreamEvent::Text(chunk.iter().collect())).collect();
        events.push(StreamEvent::Done(Reply {
            text: text.into(),
            thinking: String::new(),
            calls: Vec::new(),
            blocks: Vec::new(),
            stop_reason: StopReason::Finished,
        }));
        let output = extract_text_calls(stream::iter(events).map(Ok).boxed(), vec!["a".into()], Arc::default());

        let mut emitted_text = String::new();
        let mut tool_names = Vec::new();
        for event in output.collect::<Vec<_>>().now_or_never().unwrap() {
            match event.unwrap() {
                StreamEvent::Text(delta) => emitted_text += &delta,
                StreamEvent::ToolCall(call) => tool_names.push(call.name),
                _ => {}
            }
        }
        (emitted_text, tool_names)
    }

    #[test]
    fn strips_tags_from_text_at_every_chunk_size() {
        let call = r#"{"name": "a", "arguments": {"q": "}"}}"#;
        for (text, expected_text, expected_call_count) in [
            (format!("Ég leita. <tool_use>{call}</tool_use><tool_call>{call}"), "Ég leita. ", 2),
            (format!("```json\n{call}\n```"), "", 1),
            (format!("<tool_use>{}", &call[..30]), "", 0),
            ("<think>Hm, <tool_use> perhaps.</think>\nIt is a < b.".into(), "It is a < b.", 0),
            (
                "It wraps calls in `<tool_call>` tags, and more.".into(),
                "It wraps calls in `<tool_call>` tags, and more.",
                0,
            ),
            (r#"{"name": "Pump", "input": {}}"#.into(), r#"{"name": "Pump", "input": {}}"#, 0),
            (r#"{"name": "Ann Lee", "age": 41}"#.into(), r#"{"name": "Ann Lee", "age": 41}"#, 0),
        ] {
            let expected = (expected_text.to_owned(), vec!["a".to_owned(); expected_call_count]);
            for chunk_chars in 1..30 {
                assert_eq!(extract_from_chunks(&text, chunk_chars), expected, "{text} in chunks of {chunk_chars}");
            }
        }
    }
}
