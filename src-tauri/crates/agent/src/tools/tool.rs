//! The trait that every tool implements, and the JSON Schema derived from it.

use footnote_domain::{StepSummary, ToolSpec};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::output::{ToolError, ToolOutput};
use crate::{agent_context::AgentContext, turn_context::TurnContext};

/// Implemented by a tool's argument type. Doc comments on that type and on its fields are sent to the model.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;

    /// A tool is offered only where it is usable, because its description costs input tokens on every call.
    fn is_available(_: &TurnContext) -> bool {
        true
    }

    /// Describes the call for the trace.
    fn summarize_call(&self) -> StepSummary;

    fn execute_call(self, agent: &AgentContext) -> impl Future<Output = Result<ToolOutput, ToolError>> + Send;
}

pub fn build_tool_spec<T: Tool>() -> ToolSpec {
    let settings = SchemaSettings::default().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let generator = settings.with_transform(RecursiveTransform(minimize_schema)).into_generator();
    let schema = generator.into_root_schema_for::<T>().to_value();
    ToolSpec { name: T::NAME.into(), description: T::DESCRIPTION.trim().into(), schema }
}

/// Removes what only costs input tokens, including `null` types: `required` already says which arguments are optional.
fn minimize_schema(schema: &mut Schema) {
    for keyword in ["title", "format", "default", "minimum"] {
        schema.remove(keyword);
    }
    if let Some(Value::Array(variants)) = schema.get_mut("enum") {
        variants.retain(|variant| !variant.is_null());
    }
    if let Some(types) = schema.get_mut("type").filter(|types| types.is_array()) {
        *types = types[0].take();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::web_search::WebSearch;

    #[test]
    fn derives_a_minimal_schema_from_the_argument_type() {
        let schema = build_tool_spec::<WebSearch>().schema;
        assert_eq!(schema["required"], json!(["query"]));
        assert_eq!(
            schema["properties"]["recency"],
            json!({ "type": "string", "enum": ["day", "week", "month", "year"] })
        );
    }
}
