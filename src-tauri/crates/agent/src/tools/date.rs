//! The `date` tool: weekdays, date arithmetic and time zone conversion.

use footnote_calculator::dates::{add_business_days, add_days, convert_time_zone, format_date, parse_date};
use footnote_domain::{StepSummary, ToolCallError, ToolDetails};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::agent_context::AgentContext;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    DayOfWeek,
    DaysBetween,
    AddDays,
    AddBusinessDays,
    ConvertTime,
}

#[derive(Deserialize, JsonSchema)]
pub struct CalculateDate {
    operation: Operation,
    date: String,
    other: Option<String>,
    days: Option<i64>,
}

impl Tool for CalculateDate {
    const NAME: &str = "date";
    const DESCRIPTION: &str = include_str!("../../prompts/date.txt");

    fn summarize_call(&self) -> StepSummary {
        StepSummary::CalculateDate { date: self.date.clone() }
    }

    async fn execute_call(self, _: &AgentContext) -> Result<ToolOutput, ToolError> {
        self.evaluate_operation().map_err(|cause| ToolError::new(cause, "Correct it, or ask the user."))
    }
}

impl CalculateDate {
    fn evaluate_operation(&self) -> Result<ToolOutput, ToolCallError> {
        let require_other = || self.other.as_deref().ok_or(ToolCallError::MissingArgument { name: "other".into() });
        let require_days = || self.days.ok_or(ToolCallError::MissingArgument { name: "days".into() });
        let (expression, value) = match self.operation {
            Operation::DayOfWeek => return Ok(ToolOutput::from_text(format_date(parse_date(&self.date)?))),
            Operation::DaysBetween => {
                let start_date = parse_date(&self.date)?;
                let end_date = parse_date(require_other()?)?;
                let expression = format!("from {} to {}", format_date(start_date), format_date(end_date));
                (expression, format!("{} days", (end_date - start_date).get_days()))
            }
            Operation::AddDays => {
                let start_date = parse_date(&self.date)?;
                let days = require_days()?;
                (format!("{} plus {days} days", format_date(start_date)), format_date(add_days(start_date, days)?))
            }
            Operation::AddBusinessDays => {
                let start_date = parse_date(&self.date)?;
                let days = require_days()?;
                let end_date = add_business_days(start_date, days)?;
                (format!("{} plus {days} weekdays", format_date(start_date)), format_date(end_date))
            }
            Operation::ConvertTime => {
                let conversion = convert_time_zone(&self.date, require_other()?)?;
                (conversion.from, conversion.to)
            }
        };
        Ok(ToolOutput::new(format!("{expression} = {value}"), ToolDetails::DateCalculation { expression, value }))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn evaluate_input(input: Value) -> Result<ToolOutput, ToolCallError> {
        serde_json::from_value::<CalculateDate>(input).unwrap().evaluate_operation()
    }

    #[test]
    fn returns_both_sides_of_the_equation_as_details() {
        let output =
            evaluate_input(json!({ "operation": "add_business_days", "date": "2025-01-03", "days": 1 })).unwrap();
        let (expression, value) = ("2025-01-03 (Friday) plus 1 weekdays".into(), "2025-01-06 (Monday)".into());
        assert_eq!(output.text, format!("{expression} = {value}"));
        assert_eq!(output.details, Some(ToolDetails::DateCalculation { expression, value }));
    }

    #[test]
    fn names_the_missing_argument() {
        let result = evaluate_input(json!({ "operation": "days_between", "date": "2025-01-03" }));
        assert_eq!(result, Err(ToolCallError::MissingArgument { name: "other".into() }));
    }
}
