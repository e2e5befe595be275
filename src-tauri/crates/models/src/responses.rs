//! OpenAI's Responses API, which its current models require for tool calls.

use footnote_domain::{Message, Reply, StopReason, ToolCall, ToolSpec};
use serde_json::{Value, json};

use crate::{
    ModelRequest, StreamEvent, TokenCounts,
    json::{iterate_array, parse_token_count, parse_tool_call},
    stream::{DecodeResult, StreamDecoder, StreamError},
};

pub fn build_request_body(model_id: &str, request: ModelRequest) -> Value {
    json!({
        "model": model_id,
        "instructions": request.system,
        "input": request.messages.iter().flat_map(encode_message).collect::<Value>(),
        "tools": request.tools.iter().map(encode_tool).collect::<Value>(),
        "tool_choice": if request.allow_tool_calls { "auto" } else { "none" },
        "max_output_tokens": request.max_tokens,
        // OpenAI stores nothing, so the encrypted reasoning must be sent back with each request.
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "stream": true,
    })
}

fn encode_tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.schema,
        "strict": false,
    })
}

fn encode_message(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({ "role": "user", "content": text })],
        Message::Assistant(text) => vec![json!({ "role": "assistant", "content": text })],
        Message::Reply(reply) => reply.blocks.clone(),
        Message::Results(results) => results
            .iter()
            .map(|result| json!({ "type": "function_call_output", "call_id": result.id, "output": result.output }))
            .collect(),
    }
}

#[derive(Default)]
pub struct ResponsesDecoder {
    output_items: Vec<Value>,
    calls: Vec<ToolCall>,
    has_malformed_call: bool,
}

impl ResponsesDecoder {
    /// Returns an event if `item` is a complete tool call.
    fn add_output_item(&mut self, item: Value) -> Option<StreamEvent> {
        if item["type"] != "function_call" {
            self.output_items.push(item);
            return None;
        }
        match parse_tool_call(&item["call_id"], &item["name"], &item["arguments"]) {
            Some(call) if item["status"] != "incomplete" => {
                self.output_items.push(item);
                self.calls.push(call.clone());
                Some(StreamEvent::ToolCall(call))
            }
            _ => {
                self.has_malformed_call = true;
                None
            }
        }
    }

    /// Concatenates `item[array_field][*][text_field]` over all output items.
    fn collect_text(&self, array_field: &str, text_field: &str) -> String {
        self.output_items
            .iter()
            .flat_map(|item| iterate_array(&item[array_field]))
            .filter_map(|part| part[text_field].as_str())
            .collect()
    }

    fn finish_reply(&mut self, response: &Value) -> DecodeResult {
        if response["status"] == "failed" {
            return Err(StreamError::Provider(response.clone()));
        }
        let has_refusal = !self.collect_text("content", "refusal").is_empty();
        let stop_reason = match response["incomplete_details"]["reason"].as_str() {
            _ if has_refusal => StopReason::Refused,
            Some("content_filter") => StopReason::Refused,
            Some(_) => StopReason::Length,
            None if self.has_malformed_call => return Err(StreamError::Malformed),
            None => StopReason::Finished,
        };
        let text = self.collect_text("content", "text");
        let thinking = self.collect_text("summary", "text");
        let Self { output_items, calls, .. } = std::mem::take(self);
        let reply = Reply { text, thinking, calls, blocks: output_items, stop_reason };
        Ok(vec![StreamEvent::Usage(parse_usage(&response["usage"])), StreamEvent::Done(reply)])
    }
}

fn parse_usage(usage: &Value) -> TokenCounts {
    TokenCounts {
        output: parse_token_count(&usage["output_tokens"]),
        ..TokenCounts::from_input_details(parse_token_count(&usage["input_tokens"]), &usage["input_tokens_details"])
    }
}

impl StreamDecoder for ResponsesDecoder {
    fn decode_event(&mut self, mut event: Value) -> DecodeResult {
        match event["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" => {
                Ok(Vec::from_iter(event["delta"].as_str().map(|text| StreamEvent::Text(text.into()))))
            }
            "response.output_item.done" => Ok(Vec::from_iter(self.add_output_item(event["item"].take()))),
            "response.completed" | "response.incomplete" | "response.failed" => self.finish_reply(&event["response"]),
            "error" => Err(StreamError::Provider(event)),
            _ => Ok(Vec::new()),
        }
    }

    fn decode_response(&mut self, response: Value) -> DecodeResult {
        let call_events: Vec<StreamEvent> =
            iterate_array(&response["output"]).filter_map(|item| self.add_output_item(item.clone())).collect();
        let mut events = vec![StreamEvent::Text(self.collect_text("content", "text"))];
        events.extend(call_events);
        events.extend(self.finish_reply(&response)?);
        Ok(events)
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::ModelError;

    use super::*;
    use crate::stream::decode_test_events;

    #[test]
    fn rejects_reply_with_malformed_tool_call() {
        let item = json!({ "type": "function_call", "call_id": "a", "name": "t", "arguments": "{\"q\"" });
        let events =
            [json!({ "type": "response.output_item.done", "item": item }), json!({ "type": "response.completed" })];
        let error = decode_test_events::<ResponsesDecoder>(&events).unwrap_err();
        assert_eq!(error.cause, ModelError::MalformedReply.into());
    }
}
