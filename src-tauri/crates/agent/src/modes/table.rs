//! Table mode: the answer is a table with columns that the user confirms, and a citation in every cell.

use footnote_domain::{
    Activity, AgentLabel, AgentNotice, AppError, Block, CallPurpose, Inline, Reply, Status, UserInputRequest,
    collect_inline_citations, to_plain_text,
};
use serde::Deserialize;

use super::{
    finish::finish_answer,
    setup::{request_proposal, start_agent_loop},
    structured::{MAX_REPORTED_VIOLATIONS, request_corrections},
};
use crate::{agent_context::AgentContext, outcome::TurnOutcome};

const COLUMNS_PROMPT: &str = include_str!("../../prompts/columns.txt");
const TABLE_PROMPT: &str = include_str!("../../prompts/table.txt");

#[derive(Deserialize)]
struct ColumnProposal {
    columns: Vec<String>,
}

pub async fn run_table_mode(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    let proposed_columns = propose_columns(agent).await?;
    let build_request = |columns| UserInputRequest::Columns { columns };
    let Some(columns) = agent.turn.confirm_list(proposed_columns, build_request).await else {
        return Ok(TurnOutcome::without_answer(Status::Stopped, None));
    };

    let mut agent_loop = start_agent_loop(agent, &TABLE_PROMPT.replace("{columns}", &format!("{columns:?}"))).await;
    let reply = agent_loop.run_until_answer().await?;
    let validate_draft = |_: &Reply| validate_table(&agent.parse_draft(), &columns);
    let (reply, validation_result) = request_corrections(&mut agent_loop, reply, validate_draft).await?;
    if validation_result.is_err() {
        agent.sink.record_notice(AgentNotice::InvalidTable);
    }
    finish_answer(agent, agent_loop, reply).await
}

async fn propose_columns(agent: &AgentContext) -> Result<Vec<String>, AppError> {
    agent.sink.report_activity(Activity::ChoosingColumns);
    Ok(match request_proposal(agent, CallPurpose::ProposeColumns, COLUMNS_PROMPT, "").await? {
        Some(ColumnProposal { columns }) if !columns.is_empty() => columns,
        _ => vec![AgentLabel::NameColumn.to_string(), AgentLabel::DetailsColumn.to_string()],
    })
}

/// Checks the headers of the first table in `answer`, and that each cell after the first column has a citation unless
/// it has no letter or digit. The error text is for the model.
fn validate_table(answer: &[Block], columns: &[String]) -> Result<(), String> {
    let table = answer.iter().find_map(|block| match block {
        Block::Table { rows, .. } => rows.split_first(),
        _ => None,
    });
    let Some((_, body_rows)) = table.filter(|(header_row, _)| has_columns(header_row, columns)) else {
        return Err(format!("it needs a table with exactly the columns {columns:?}."));
    };
    let uncited_cells: Vec<String> = body_rows
        .iter()
        .flat_map(|row| row.iter().skip(1))
        .filter(|cell| collect_inline_citations(cell).is_empty())
        .map(|cell| to_plain_text(cell))
        .filter(|text| text.contains(char::is_alphanumeric))
        .take(MAX_REPORTED_VIOLATIONS)
        .collect();
    if uncited_cells.is_empty() {
        Ok(())
    } else {
        Err(format!("these cells have no source number: {uncited_cells:?}."))
    }
}

fn has_columns(header_row: &[Vec<Inline>], columns: &[String]) -> bool {
    let headers = header_row.iter().map(|cell| to_plain_text(cell).trim().to_lowercase());
    headers.eq(columns.iter().map(|column| column.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requires_the_confirmed_columns_and_a_citation_in_each_data_cell() {
        let columns = ["Name".into(), "Price".into()];
        let validate_cells = |header: &str, price_cell: Vec<Inline>| {
            let build_cell = |text: &str| vec![Inline::from_text(text)];
            let rows = vec![vec![build_cell("name"), build_cell(header)], vec![build_cell("Ferry"), price_cell]];
            validate_table(&[Block::Table { align: Vec::new(), rows }], &columns)
        };
        let price = Inline::from_text("42");
        assert_eq!(validate_cells("PRICE", vec![price.clone(), Inline::Citation { source_number: 1 }]), Ok(()));
        assert_eq!(validate_cells("Price", vec![Inline::from_text("–")]), Ok(()));
        assert_eq!(validate_cells("Price", vec![price]).unwrap_err(), "these cells have no source number: [\"42\"].");
        assert!(validate_cells("Cost", Vec::new()).unwrap_err().contains("exactly the columns"));
    }
}
