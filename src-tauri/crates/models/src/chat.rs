//! OpenAI's Chat Completions API, including the deviations of compatible providers.

use footnote_domain::{Message, Reply, StopReason, ToolSpec};
use serde_json::{Map, Value, json};

use crate::{
    ModelRequest, Provider, StreamEvent, TokenCounts,
    json::{append_string, get_non_empty_str, iterate_array, parse_token_count, parse_tool_call},
    stream::{DecodeResult, StreamDecoder, StreamError},
};

// Fields with signed reasoning, which OpenRouter and Gemini require to be sent back unchanged.
const REASONING_DETAILS_FIELD: &str = "reasoning_details";
const SIGNATURE_FIELDS: &[&str] = &["extra_content", "thought_signature"];

pub fn build_request_body(provider: &Provider, model_id: &str, request: ModelRequest) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": request.system })];
    messages.extend(request.messages.iter().flat_map(encode_message));
    let mut body = json!({
        "model": model_id,
        "max_tokens": request.max_tokens,
        "stream": true,
        "stream_options": { "include_usage": true },
        "messages": messages,
    });
    if !request.tools.is_empty() {
        body["tools"] = encode_tools(request.tools);
        body["tool_choice"] = json!(if request.allow_tool_calls { "auto" } else { "none" });
    }
    // Only Anthropic's models need `cache_control`. The others cache prompts automatically.
    if provider.service.id == "openrouter" && model_id.starts_with("anthropic/") && request.should_cache_messages() {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    body
}

pub fn encode_tools(tools: &[ToolSpec]) -> Value {
    let encode_tool = |tool: &ToolSpec| {
        let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.schema });
        json!({ "type": "function", "function": function })
    };
    tools.iter().map(encode_tool).collect()
}

fn encode_message(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({ "role": "user", "content": text })],
        Message::Assistant(text) => vec![json!({ "role": "assistant", "content": text })],
        Message::Reply(reply) => reply.blocks.clone(),
        Message::Results(results) => results
            .iter()
            .map(|result| json!({ "role": "tool", "tool_call_id": result.id, "content": result.output }))
            .collect(),
    }
}

/// A tool call that is being assembled from deltas.
struct PartialCall {
    /// The `index` field of its deltas. Null if the provider sends none.
    stream_index: Value,
    /// The call in wire format, as it is sent back in the next request.
    json: Value,
}

#[derive(Default)]
pub struct ChatDecoder {
    text: String,
    thinking: String,
    partial_calls: Vec<PartialCall>,
    /// The values of `REASONING_DETAILS_FIELD` and `SIGNATURE_FIELDS`.
    passthrough_fields: Map<String, Value>,
    finish_reason: Option<String>,
}

impl ChatDecoder {
    /// Returns the JSON of the call that `delta` continues, or of a new call.
    fn find_or_insert_call(&mut self, delta: &Value) -> &mut Value {
        let stream_index = &delta["index"];
        let id = get_non_empty_str(&delta["id"]);
        let has_name = get_non_empty_str(&delta["function"]["name"]).is_some();
        let is_same_call = |call: &PartialCall| {
            call.stream_index == *stream_index
                && match id {
                    // Some servers give every call index 0, and distinguish calls by `id`.
                    Some(id) => call.json["id"] == id,
                    // With neither `id` nor `index`, a name starts a new call.
                    None => !stream_index.is_null() || !has_name,
                }
        };
        let call_index = self.partial_calls.iter().rposition(is_same_call).unwrap_or_else(|| {
            let json = json!({ "id": id, "type": "function", "function": { "name": "", "arguments": "" } });
            self.partial_calls.push(PartialCall { stream_index: stream_index.clone(), json });
            self.partial_calls.len() - 1
        });
        &mut self.partial_calls[call_index].json
    }

    fn add_call_delta(&mut self, delta: &Value) {
        let call = self.find_or_insert_call(delta);
        let (name, arguments) = (&delta["function"]["name"], &delta["function"]["arguments"]);
        // Some servers stream the name in fragments, and others repeat it in every delta.
        if call["function"]["name"] != *name {
            append_string(&mut call["function"]["name"], name);
        }
        if arguments.is_object() {
            call["function"]["arguments"] = json!(arguments.to_string());
        } else {
            append_string(&mut call["function"]["arguments"], arguments);
        }
        if let Some(signature) = delta.get("extra_content") {
            call["extra_content"] = signature.clone();
        }
    }

    /// Merges consecutive deltas with the same `index` and `type`, because the signature covers their concatenation.
    fn add_reasoning_delta(&mut self, delta: &Value) {
        let Value::Array(details) = self.passthrough_fields.entry(REASONING_DETAILS_FIELD).or_insert(json!([])) else {
            return;
        };
        if let Some(last_detail) = details.last_mut()
            && last_detail["index"] == delta["index"]
            && last_detail["type"] == delta["type"]
            && delta.get("data").is_none()
        {
            for field in ["text", "summary", "signature"] {
                // Mutable indexing would insert a null for an absent field.
                if delta[field].is_string() {
                    append_string(&mut last_detail[field], &delta[field]);
                }
            }
        } else if delta.is_object() {
            details.push(delta.clone());
        }
    }
}

impl StreamDecoder for ChatDecoder {
    fn decode_event(&mut self, event: Value) -> DecodeResult {
        let choice = &event["choices"][0];
        if let Some(error) = [&event["error"], &choice["error"]].into_iter().find(|error| !error.is_null()) {
            return Err(StreamError::Provider(json!({ "error": error })));
        }
        // A non-streaming response has `message` instead of `delta`.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        let mut events = Vec::new();
        if let Some(text) = get_non_empty_str(&delta["content"]) {
            self.text += text;
            events.push(StreamEvent::Text(text.into()));
        }
        self.thinking += delta["reasoning"].as_str().or(delta["reasoning_content"].as_str()).unwrap_or_default();
        for call_delta in iterate_array(&delta["tool_calls"]) {
            self.add_call_delta(call_delta);
        }
        for reasoning_delta in iterate_array(&delta[REASONING_DETAILS_FIELD]) {
            self.add_reasoning_delta(reasoning_delta);
        }
        for &field in SIGNATURE_FIELDS {
            if let Some(signature) = delta.get(field) {
                self.passthrough_fields.insert(field.into(), signature.clone());
            }
        }
        if let Some(finish_reason) = choice["finish_reason"].as_str() {
            self.finish_reason = Some(finish_reason.into());
        }
        if event["usage"].is_object() {
            events.push(StreamEvent::Usage(parse_usage(&event["usage"])));
        }
        Ok(events)
    }

    fn finish_stream(&mut self) -> DecodeResult {
        let Self { text, thinking, partial_calls, passthrough_fields, finish_reason } = std::mem::take(self);
        let stop_reason = match finish_reason.as_deref().ok_or(StreamError::Truncated)? {
            "length" => StopReason::Length,
            "error" => return Err(StreamError::Malformed),
            // Gemini appends its own reason, as in `content_filter: RECITATION`.
            reason if reason.starts_with("content_filter") => StopReason::Refused,
            reason if reason.starts_with("function_call_filter") => return Err(StreamError::Malformed),
            _ => StopReason::Finished,
        };
        let is_truncated = stop_reason == StopReason::Length;

        let mut calls = Vec::new();
        let mut wire_calls = Vec::new();
        for PartialCall { json: mut wire_call, .. } in partial_calls {
            let function = &wire_call["function"];
            // Empty arguments normally mean `{}`, but here the output limit may have cut them off.
            if is_truncated && function["arguments"] == "" {
                continue;
            }
            let call = match parse_tool_call(&wire_call["id"], &function["name"], &function["arguments"]) {
                Some(call) => call,
                None if is_truncated => continue,
                None => return Err(StreamError::Malformed),
            };
            wire_call["id"] = json!(call.id);
            wire_call["function"]["arguments"] = json!(call.input.to_string());
            wire_calls.push(wire_call);
            calls.push(call);
        }

        let mut message = Value::Object(passthrough_fields);
        message["role"] = json!("assistant");
        message["content"] = json!(text);
        if !wire_calls.is_empty() {
            message["tool_calls"] = wire_calls.into();
        }
        let mut events: Vec<StreamEvent> = calls.iter().cloned().map(StreamEvent::ToolCall).collect();
        events.push(StreamEvent::Done(Reply { text, thinking, calls, blocks: vec![message], stop_reason }));
        Ok(events)
    }
}

fn parse_usage(usage: &Value) -> TokenCounts {
    let prompt_tokens = parse_token_count(&usage["prompt_tokens"]);
    // Gemini counts thinking tokens in `total_tokens`, but not in `completion_tokens`.
    let non_prompt_tokens = parse_token_count(&usage["total_tokens"]).saturating_sub(prompt_tokens);
    TokenCounts {
        output: parse_token_count(&usage["completion_tokens"]).max(non_prompt_tokens),
        charged_usd: usage["cost"].as_f64(),
        ..TokenCounts::from_input_details(prompt_tokens, &usage["prompt_tokens_details"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::decode_test_events;

    fn build_call_delta(index: Option<u32>, id: &str, name: &str, arguments: &str) -> Value {
        json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments } })
    }

    fn build_events(call_deltas: &[Value], finish_reason: &str) -> Vec<Value> {
        let events = call_deltas.iter().map(|delta| json!({ "choices": [{ "delta": { "tool_calls": [delta] } }] }));
        events.chain([json!({ "choices": [{ "delta": {}, "finish_reason": finish_reason }] })]).collect()
    }

    #[test]
    fn separates_tool_calls_by_index_name_or_id() {
        let deltas_by_index = [
            build_call_delta(Some(1), "a", "fi", "{"),
            build_call_delta(Some(2), "b", "next", ""),
            build_call_delta(Some(1), "", "rst", "}"),
        ];
        let deltas_by_name = [
            build_call_delta(None, "", "first", "{"),
            build_call_delta(None, "", "", "}"),
            build_call_delta(None, "", "next", "{}"),
        ];
        let deltas_by_id = [
            build_call_delta(Some(1), "a", "first", "{"),
            build_call_delta(Some(1), "a", "first", "}"),
            build_call_delta(Some(1), "b", "next", "{}"),
        ];
        for deltas in [deltas_by_index, deltas_by_name, deltas_by_id] {
            let calls = decode_test_events::<ChatDecoder>(&build_events(&deltas, "stop")).unwrap().calls;
            assert_eq!(calls.iter().map(|call| &*call.name).collect::<Vec<_>>(), ["first", "next"]);
            assert_ne!(calls[0].id, calls[1].id);
        }
    }

    #[test]
    fn preserves_signature_on_its_tool_call() {
        let deltas = [json!({ "id": "a", "function": { "name": "t" } }), json!({ "extra_content": { "sign": "x" } })];
        let reply = decode_test_events::<ChatDecoder>(&build_events(&deltas, "stop")).unwrap();
        assert_eq!(reply.blocks[0]["tool_calls"][0]["extra_content"]["sign"], "x");
    }

    #[test]
    fn drops_truncated_call_and_rejects_truncated_stream() {
        let events = build_events(&[build_call_delta(Some(0), "a", "t", "{\"q\": \"un")], "length");
        assert_eq!(decode_test_events::<ChatDecoder>(&events).unwrap().calls, []);
        assert!(decode_test_events::<ChatDecoder>(&events[..1]).is_err());
    }
}
