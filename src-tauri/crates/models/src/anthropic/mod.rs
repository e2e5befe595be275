//! Anthropic's Messages API. This module encodes the request; `decoder` decodes the response.

mod decoder;

pub use decoder::AnthropicDecoder;
use footnote_domain::{Message, ToolResult, ToolSpec};
use serde_json::{Value, json};

use crate::ModelRequest;

pub const API_VERSION: &str = "2026-10-21";

pub fn build_request_body(model_id: &str, request: ModelRequest) -> Value {
    let mut body = json!({
        "model": model_id,
        "max_tokens": request.max_tokens,
        "stream": true,
        // This cache breakpoint covers the tools too. Neither they nor the system prompt change within a day.
        "system": [{ "type": "text", "text": request.system, "cache_control": { "type": "ephemeral" } }],
        "messages": request.messages.iter().map(encode_message).collect::<Value>(),
    });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(encode_tool).collect();
    }
    if request.should_cache_messages() {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    if !request.allow_tool_calls && !request.tools.is_empty() {
        body["tool_choice"] = json!({ "type": "none" });
    }
    body
}

fn encode_tool(tool: &ToolSpec) -> Value {
    json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema })
}

fn encode_message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({ "role": "user", "content": text }),
        Message::Assistant(text) => json!({ "role": "assistant", "content": text }),
        Message::Reply(reply) => json!({ "role": "assistant", "content": reply.blocks }),
        Message::Results(results) => {
            json!({ "role": "user", "content": results.iter().map(encode_tool_result).collect::<Value>() })
        }
    }
}

fn encode_tool_result(result: &ToolResult) -> Value {
    json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.output, "is_error": result.is_error })
}
