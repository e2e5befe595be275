//! Decodes a Messages API stream. Content blocks are kept as JSON, so that unknown block types are sent back unchanged.

use std::collections::BTreeMap;

use footnote_domain::{Reply, StopReason, ToolCall};
use serde_json::{Map, Value, json};

use crate::{
    StreamEvent, TokenCounts,
    json::{append_string, iterate_array, parse_token_count},
    stream::{DecodeResult, StreamDecoder, StreamError},
};

/// A content block between its `content_block_start` and `content_block_stop`.
struct PartialBlock {
    fields: Map<String, Value>,
    input_json: String,
}

#[derive(Default)]
pub struct AnthropicDecoder {
    /// Keyed by the `index` field of their events.
    partial_blocks: BTreeMap<u64, PartialBlock>,
    blocks: Vec<Value>,
    calls: Vec<ToolCall>,
    text: String,
    tokens: TokenCounts,
    stop_reason: String,
    has_malformed_call: bool,
}

impl StreamDecoder for AnthropicDecoder {
    fn decode_response(&mut self, message: Value) -> DecodeResult {
        let mut events = self.decode_event(json!({ "type": "message_start", "message": message }))?;
        events.push(self.finish_reply()?);
        Ok(events)
    }

    fn decode_event(&mut self, mut event: Value) -> DecodeResult {
        let index = event["index"].as_u64().unwrap_or_default();
        let mut events = Vec::new();
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => {
                let message = &event["message"];
                for block in iterate_array(&message["content"]) {
                    events.extend(self.start_block(0, block.clone()));
                    events.extend(self.finish_block(0));
                }
                self.update_stop_reason(&message["stop_reason"]);
                events.push(self.update_usage(&message["usage"]));
            }
            "content_block_start" => events.extend(self.start_block(index, event["content_block"].take())),
            "content_block_delta" => events.extend(self.apply_delta(index, &event["delta"])),
            "content_block_stop" => events.extend(self.finish_block(index)),
            "message_delta" => {
                self.update_stop_reason(&event["delta"]["stop_reason"]);
                events.push(self.update_usage(&event["usage"]));
            }
            "message_stop" => events.push(self.finish_reply()?),
            "error" => return Err(StreamError::Provider(event)),
            _ => {}
        }
        Ok(events)
    }
}

impl AnthropicDecoder {
    fn start_block(&mut self, index: u64, block: Value) -> Option<StreamEvent> {
        let Value::Object(fields) = block else { return None };
        let text_event = fields.get("text").and_then(Value::as_str).and_then(|text| self.append_text(text));
        self.partial_blocks.insert(index, PartialBlock { fields, input_json: String::new() });
        text_event
    }

    fn apply_delta(&mut self, index: u64, delta: &Value) -> Option<StreamEvent> {
        let block = self.partial_blocks.get_mut(&index)?;
        let field = match delta["type"].as_str()? {
            "text_delta" => "text",
            "thinking_delta" => "thinking",
            "signature_delta" => "signature",
            "input_json_delta" => {
                block.input_json.push_str(delta["partial_json"].as_str()?);
                return None;
            }
            "citations_delta" => {
                match block.fields.entry("citations").or_insert(Value::Null) {
                    Value::Array(citations) => citations.push(delta["citation"].clone()),
                    placeholder => *placeholder = json!([delta["citation"]]),
                }
                return None;
            }
            _ => return None,
        };
        let delta_text = delta[field].as_str()?;
        append_string(block.fields.entry(field).or_insert(Value::Null), &delta[field]);
        if field == "text" { self.append_text(delta_text) } else { None }
    }

    fn append_text(&mut self, text: &str) -> Option<StreamEvent> {
        self.text.push_str(text);
        (!text.is_empty()).then(|| StreamEvent::Text(text.to_owned()))
    }

    /// Returns an event if the block is a complete tool call.
    fn finish_block(&mut self, index: u64) -> Option<StreamEvent> {
        let PartialBlock { fields, input_json } = self.partial_blocks.remove(&index)?;
        let mut block = Value::Object(fields);
        if !input_json.is_empty() {
            // `max_tokens` can truncate the input, and a truncated call must not be executed.
            let Ok(input @ Value::Object(_)) = serde_json::from_str(&input_json) else {
                self.has_malformed_call = true;
                return None;
            };
            block["input"] = input;
        }
        // The API emits blank text blocks, but rejects them in a request.
        if block["type"] == "text" && block["text"].as_str().is_none_or(|text| text.trim().is_empty()) {
            return None;
        }
        let call = (block["type"] == "tool_use").then(|| ToolCall {
            id: block["id"].as_str().unwrap_or_default().into(),
            name: block["name"].as_str().unwrap_or_default().into(),
            input: block["input"].clone(),
        });
        self.blocks.push(block);
        self.calls.extend(call.clone());
        call.map(StreamEvent::ToolCall)
    }

    fn update_stop_reason(&mut self, stop_reason: &Value) {
        if let Some(stop_reason) = stop_reason.as_str() {
            self.stop_reason = stop_reason.into();
        }
    }

    /// The counts in `usage` are cumulative, and an event may omit any of them.
    fn update_usage(&mut self, usage: &Value) -> StreamEvent {
        for (field, count) in [
            ("input_tokens", &mut self.tokens.input),
            ("cache_creation_input_tokens", &mut self.tokens.cache_write),
            ("cache_read_input_tokens", &mut self.tokens.cache_read),
            ("output_tokens", &mut self.tokens.output),
        ] {
            if usage[field].is_u64() {
                *count = parse_token_count(&usage[field]);
            }
        }
        StreamEvent::Usage(self.tokens)
    }

    fn finish_reply(&mut self) -> Result<StreamEvent, StreamError> {
        let Self { partial_blocks, blocks, calls, text, stop_reason, has_malformed_call, .. } = std::mem::take(self);
        let stop_reason = match stop_reason.as_str() {
            "max_tokens" | "model_context_window_exceeded" => StopReason::Length,
            "refusal" => StopReason::Refused,
            "schema_enforcement_failed" => return Err(StreamError::Malformed),
            _ if has_malformed_call || !partial_blocks.is_empty() => return Err(StreamError::Malformed),
            _ => StopReason::Finished,
        };
        let thinking = blocks.iter().filter_map(|block| block["thinking"].as_str()).collect();
        Ok(StreamEvent::Done(Reply { text, thinking, calls, blocks, stop_reason }))
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::{AppError, ModelError};
    use futures_util::{FutureExt, StreamExt, stream};

    use super::*;
    use crate::stream::{decode_frames, parse_sse_frames};

    #[derive(Debug, PartialEq)]
    struct DecodedStream {
        /// The events before `result`.
        events: Vec<StreamEvent>,
        result: Result<Reply, AppError>,
    }

    fn build_block_events(index: u32, block: Value, deltas: &[Value]) -> Vec<Value> {
        let mut events = vec![json!({ "type": "content_block_start", "index": index, "content_block": block })];
        for delta in deltas {
            events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        }
        events.push(json!({ "type": "content_block_stop", "index": index }));
        events
    }

    fn build_text_events(index: u32, text: &str) -> Vec<Value> {
        let delta = json!({ "type": "text_delta", "text": text });
        build_block_events(index, json!({ "type": "text", "text": "" }), &[delta])
    }

    fn build_call_events(index: u32, fragments: &[&str]) -> Vec<Value> {
        let block = json!({ "type": "tool_use", "id": format!("c{index}"), "name": "t", "input": {} });
        let deltas: Vec<_> =
            fragments.iter().map(|fragment| json!({ "type": "input_json_delta", "partial_json": fragment })).collect();
        build_block_events(index, block, &deltas)
    }

    fn encode_sse_body(block_events: &[Vec<Value>], stop_reason: &str) -> Vec<u8> {
        let usage = json!({ "input_tokens": 7, "cache_read_input_tokens": 90, "output_tokens": 1 });
        let mut events =
            vec![json!({ "type": "message_start", "message": { "usage": usage } }), json!({ "type": "unknown_event" })];
        events.extend(block_events.concat());
        events.push(json!({
            "type": "message_delta",
            "delta": { "stop_reason": stop_reason },
            "usage": { "output_tokens": 12 },
        }));
        events.push(json!({ "type": "message_stop" }));
        events.iter().flat_map(|event| format!("event: x\ndata: {event}  \n\n").into_bytes()).collect()
    }

    fn build_body_with_every_block_type() -> Vec<u8> {
        let signature_delta = json!({ "type": "signature_delta", "signature": "sig" });
        let block_events = [
            build_text_events(0, "\n"),
            build_block_events(1, json!({ "type": "thinking", "thinking": "" }), &[signature_delta]),
            build_block_events(2, json!({ "type": "redacted_thinking", "data": "x" }), &[]),
            build_text_events(3, "Færge 渡轮"),
            build_call_events(4, &["{\"a\"", ":1}"]),
            build_call_events(5, &[""]),
        ];
        encode_sse_body(&block_events, "tool_use")
    }

    fn decode_in_chunks(body: &[u8], chunk_bytes: usize) -> DecodedStream {
        let chunks: Vec<_> = body.chunks(chunk_bytes).map(|chunk| Ok::<_, ()>(chunk.to_vec())).collect();
        let output = decode_frames::<AnthropicDecoder>("A", parse_sse_frames(stream::iter(chunks)));
        let mut events = Vec::new();
        for item in output.collect::<Vec<_>>().now_or_never().unwrap() {
            match item {
                Ok(StreamEvent::Done(reply)) => return DecodedStream { events, result: Ok(reply) },
                Ok(event) => events.push(event),
                Err(error) => return DecodedStream { events, result: Err(error.cause) },
            }
        }
        panic!("the stream ended without `Done` or an error");
    }

    fn decode_body(body: &[u8]) -> DecodedStream {
        decode_in_chunks(body, usize::MAX)
    }

    #[test]
    fn decodes_every_block_type() {
        let DecodedStream { events, result } = decode_body(&build_body_with_every_block_type());
        let reply = result.unwrap();
        assert_eq!(reply.text, "\nFærge 渡轮");
        assert_eq!(reply.blocks[0], json!({ "type": "thinking", "thinking": "", "signature": "sig" }));
        assert_eq!(reply.blocks[1], json!({ "type": "redacted_thinking", "data": "x" }));
        assert_eq!(reply.calls.iter().map(|call| &call.input).collect::<Vec<_>>(), [&json!({ "a": 1 }), &json!({})]);
        let expected_tokens = TokenCounts { input: 7, cache_read: 90, output: 12, ..TokenCounts::default() };
        assert_eq!(events.last(), Some(&StreamEvent::Usage(expected_tokens)));
    }

    #[test]
    fn decodes_identically_at_every_chunk_size() {
        let body = build_body_with_every_block_type();
        for chunk_bytes in 1..40 {
            assert_eq!(decode_in_chunks(&body, chunk_bytes), decode_body(&body), "chunks of {chunk_bytes} bytes");
        }
    }

    #[test]
    fn rejects_stream_truncated_at_any_offset() {
        let body = build_body_with_every_block_type();
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let offset = rng.usize(..body.len());
            assert!(decode_body(&body[..offset]).result.is_err(), "truncated at byte {offset}");
        }
    }

    #[test]
    fn drops_call_truncated_by_max_tokens() {
        let body = encode_sse_body(&[build_call_events(0, &["{\"a\": \"unfini"])], "max_tokens");
        let DecodedStream { events, result } = decode_body(&body);
        assert!(!events.iter().any(|event| matches!(event, StreamEvent::ToolCall(_))));
        let reply = result.unwrap();
        assert_eq!(reply.stop_reason, StopReason::Length);
        assert_eq!(reply.calls, []);
    }

    #[test]
    fn ends_stream_at_error_event() {
        let error_event = json!({ "type": "error", "error": { "type": "overloaded_error" } });
        let result = decode_body(&encode_sse_body(&[vec![error_event]], "end_turn")).result;
        assert_eq!(result, Err(ModelError::Overloaded { provider: "A".into() }.into()));
    }
}
