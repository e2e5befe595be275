//! Ollama's native API. Its OpenAI-compatible API cannot set the context window, and silently truncates the prompt.

use footnote_domain::{Message, Reply, StopReason, ToolCall};
use serde_json::{Value, json};

use crate::{
    ModelRequest, StreamEvent, TokenCounts,
    chat::encode_tools,
    json::{iterate_array, parse_token_count, parse_tool_call},
    stream::{DecodeResult, StreamDecoder, StreamError},
};

/// Whether `model_id` runs on Ollama's servers. Ollama lists such models together with the local ones.
pub fn is_cloud_model(model_id: &str) -> bool {
    model_id.ends_with("-cloud") || model_id.ends_with(":cloud")
}

pub fn build_request_body(model_id: &str, context_tokens: u32, request: ModelRequest) -> Value {
    json!({
        "model": model_id,
        "messages": encode_messages(request),
        // Ollama has no `tool_choice`, so calls are disabled by omitting the tools.
        "tools": encode_tools(if request.allow_tool_calls { request.tools } else { &[] }),
        "options": { "num_ctx": context_tokens, "num_predict": request.max_tokens },
        "truncate": false,
        "stream": true,
    })
}

fn encode_messages(request: ModelRequest) -> Vec<Value> {
    let mut messages = vec![json!({ "role": "system", "content": request.system })];
    // Ollama identifies a result by tool name, which is looked up in the calls of the preceding reply.
    let mut previous_calls: &[ToolCall] = &[];
    for message in request.messages {
        match message {
            Message::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Message::Assistant(text) => messages.push(json!({ "role": "assistant", "content": text })),
            Message::Reply(reply) => {
                previous_calls = &reply.calls;
                messages.push(json!({
                    "role": "assistant",
                    "content": reply.text,
                    "thinking": reply.thinking,
                    "tool_calls": reply.calls.iter().map(encode_call).collect::<Value>(),
                }));
            }
            Message::Results(results) => {
                for result in results {
                    let tool_name = previous_calls.iter().find(|call| call.id == result.id).map(|call| &call.name);
                    messages.push(json!({ "role": "tool", "tool_name": tool_name, "content": result.output }));
                }
            }
        }
    }
    messages
}

fn encode_call(call: &ToolCall) -> Value {
    json!({ "function": { "name": call.name, "arguments": call.input } })
}

#[derive(Default)]
pub struct OllamaDecoder {
    text: String,
    thinking: String,
    calls: Vec<ToolCall>,
}

impl StreamDecoder for OllamaDecoder {
    fn decode_event(&mut self, event: Value) -> DecodeResult {
        if event.get("error").is_some() {
            return Err(StreamError::Provider(event));
        }
        let message = &event["message"];
        let text_delta = message["content"].as_str().unwrap_or_default();
        self.text += text_delta;
        self.thinking += message["thinking"].as_str().unwrap_or_default();

        let mut events = vec![StreamEvent::Text(text_delta.into())];
        for wire_call in iterate_array(&message["tool_calls"]) {
            let function = &wire_call["function"];
            let call = parse_tool_call(&Value::Null, &function["name"], &function["arguments"])
                .ok_or(StreamError::Malformed)?;
            self.calls.push(call.clone());
            events.push(StreamEvent::ToolCall(call));
        }
        if event["done"] == true {
            let Self { text, thinking, calls } = std::mem::take(self);
            let stop_reason = if event["done_reason"] == "length" { StopReason::Length } else { StopReason::Finished };
            events.push(StreamEvent::Usage(TokenCounts {
                input: parse_token_count(&event["prompt_eval_count"]),
                output: parse_token_count(&event["eval_count"]),
                ..TokenCounts::default()
            }));
            events.push(StreamEvent::Done(Reply { text, thinking, calls, blocks: Vec::new(), stop_reason }));
        }
        Ok(events)
    }
}
