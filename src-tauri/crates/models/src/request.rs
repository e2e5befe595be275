//! A provider-independent model request, and the estimate of its token count.

use footnote_domain::{Message, ToolSpec};

const BYTES_PER_TOKEN: usize = 3;
// Estimates of the tokens that providers add around each part of a request.
const MESSAGE_OVERHEAD_TOKENS: u32 = 10;
const TOOL_SPEC_OVERHEAD_TOKENS: u32 = 20;
const TOOL_CALL_OVERHEAD_TOKENS: u32 = 30;
const TOOL_RESULT_OVERHEAD_TOKENS: u32 = 30;
const REQUEST_OVERHEAD_TOKENS: u32 = 20;
/// Includes the provider's own instructions on tool use.
const REQUEST_WITH_TOOLS_OVERHEAD_TOKENS: u32 = 400;

const MIN_MESSAGES_FOR_PROMPT_CACHE: usize = 4;

#[derive(Clone, Copy)]
pub struct ModelRequest<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// `false` forces a final answer. `tools` are still sent, because thinking signatures cover them.
    pub allow_tool_calls: bool,
    /// The output token limit, including thinking tokens.
    pub max_tokens: u32,
}

impl ModelRequest<'_> {
    /// A deliberate overestimate, because cost limits are enforced with it.
    pub fn estimate_input_tokens(&self) -> u32 {
        let tool_tokens: u32 = self.tools.iter().map(estimate_tool_tokens).sum();
        let message_tokens: u32 = self.messages.iter().map(estimate_message_tokens).sum();
        let overhead_tokens =
            if self.tools.is_empty() { REQUEST_OVERHEAD_TOKENS } else { REQUEST_WITH_TOOLS_OVERHEAD_TOKENS };
        estimate_tokens(self.system) + tool_tokens + message_tokens + overhead_tokens
    }

    /// A prompt cache write costs extra, which only later calls recover. Most turns end after two calls, and
    /// none follows a forced final answer, whose `tool_choice` also invalidates the cached messages.
    pub(crate) fn should_cache_messages(&self) -> bool {
        self.allow_tool_calls && self.messages.len() >= MIN_MESSAGES_FOR_PROMPT_CACHE
    }
}

/// Counts one token per ASCII digit, and one per `BYTES_PER_TOKEN` other bytes.
pub fn estimate_tokens(text: &str) -> u32 {
    let digit_count = text.bytes().filter(u8::is_ascii_digit).count();
    (digit_count + (text.len() - digit_count).div_ceil(BYTES_PER_TOKEN)) as u32
}

fn estimate_tool_tokens(tool: &ToolSpec) -> u32 {
    estimate_tokens(&tool.description) + estimate_tokens(&tool.schema.to_string()) + TOOL_SPEC_OVERHEAD_TOKENS
}

fn estimate_message_tokens(message: &Message) -> u32 {
    match message {
        Message::User(text) | Message::Assistant(text) => estimate_tokens(text) + MESSAGE_OVERHEAD_TOKENS,
        Message::Reply(reply) => {
            let call_tokens: u32 = reply
                .calls
                .iter()
                .map(|call| estimate_tokens(&call.input.to_string()) + TOOL_CALL_OVERHEAD_TOKENS)
                .sum();
            let block_tokens: u32 = reply.blocks.iter().map(|block| estimate_tokens(&block.to_string())).sum();
            // Depending on the protocol, either `text` and `calls` or `blocks` are sent.
            (estimate_tokens(&reply.text) + call_tokens).max(block_tokens) + MESSAGE_OVERHEAD_TOKENS
        }
        Message::Results(results) => {
            results.iter().map(|result| estimate_tokens(&result.output) + TOOL_RESULT_OVERHEAD_TOKENS).sum()
        }
    }
}
