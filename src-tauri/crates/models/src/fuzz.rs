//! Fuzzes the stream decoders: any sequence of JSON events must end in a reply or an error, never a panic.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    anthropic::AnthropicDecoder, chat::ChatDecoder, ollama::OllamaDecoder, responses::ResponsesDecoder,
    stream::decode_test_events,
};

const FIELD_NAMES: &str = "type index delta choices message content tool_calls function name arguments id usage error \
    item response done finish_reason reasoning_details text content_block partial_json stop_reason call_id \
    output_tokens";
const FIELD_VALUES: &str = "message_start content_block_start content_block_delta content_block_stop message_delta \
    message_stop tool_use input_json_delta text_delta response.output_item.done response.completed function_call \
    length {}";
const MAX_DEPTH: u32 = 4;
const DEFAULT_ROUND_COUNT: u32 = 60;

struct JsonGenerator {
    rng: Rng,
    field_names: Vec<&'static str>,
    strings: Vec<&'static str>,
}

impl JsonGenerator {
    fn new(seed: u64) -> Self {
        let field_names: Vec<_> = FIELD_NAMES.split(' ').collect();
        let strings = field_names.iter().copied().chain(FIELD_VALUES.split(' ')).collect();
        Self { rng: Rng::with_seed(seed), field_names, strings }
    }

    fn generate_value(&mut self, depth: u32) -> Value {
        let is_leaf = depth == MAX_DEPTH;
        match self.rng.u32(..if is_leaf { 4 } else { 9 }) {
            0 => self.rng.choice([Value::Null, json!(true), json!(0), json!(-1), json!(u64::MAX)]).unwrap(),
            1..4 => json!(self.rng.choice(&self.strings)),
            4 => (0..self.rng.usize(..3)).map(|_| self.generate_value(depth + 1)).collect(),
            _ => {
                let field_count = self.rng.usize(..self.field_names.len() >> depth.min(2));
                (0..field_count)
                    .map(|_| (*self.rng.choice(&self.field_names).unwrap(), self.generate_value(depth + 1)))
                    .collect()
            }
        }
    }
}

#[test]
fn decodes_random_events_to_reply_or_error() {
    let decoders = [
        decode_test_events::<AnthropicDecoder>,
        decode_test_events::<ChatDecoder>,
        decode_test_events::<OllamaDecoder>,
        decode_test_events::<ResponsesDecoder>,
    ];
    let round_count = std::env::var("FUZZ_ROUNDS").map_or(DEFAULT_ROUND_COUNT, |text| text.parse().unwrap());
    let mut generator = JsonGenerator::new(8);
    let mut reply_count = 0;
    for _ in 0..round_count {
        let mut events: Vec<Value> = (0..8).map(|_| generator.generate_value(0)).collect();
        // A top-level `error` would end the stream before the remaining events are decoded.
        for event in events.iter_mut().filter_map(Value::as_object_mut) {
            event.remove("error");
        }
        events.push(json!({ "type": "message_stop", "done": true, "choices": [{ "finish_reason": "stop" }] }));
        reply_count += decoders.iter().filter(|decode_events| decode_events(&events).is_ok()).count();
    }
    assert!(reply_count > 0);
}
