//! The `calculate` tool: evaluates an arithmetic expression or a unit conversion.

use footnote_calculator::evaluate_expression;
use footnote_domain::{Activity, StepSummary, ToolDetails};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, blocking::run_blocking};

#[derive(Deserialize, JsonSchema)]
pub struct Calculate {
    expression: String,
}

impl Tool for Calculate {
    const NAME: &str = "calculate";
    const DESCRIPTION: &str = include_str!("../../prompts/calculate.txt");

    fn summarize_call(&self) -> StepSummary {
        StepSummary::Calculate { expression: self.expression.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        agent.sink.report_activity(Activity::Calculating);
        let expression = self.expression.trim().to_owned();
        let value = run_blocking(move || evaluate_expression(&self.expression)).await?.map_err(|cause| {
            ToolError::new(cause.into(), "Correct the expression, or tell the user why there is no result.")
        })?;
        Ok(ToolOutput::new(format!("{expression} = {value}"), ToolDetails::Calculation { expression, value }))
    }
}
