//! Applies the row order and the charts that the window shows to an export.

use footnote_domain::{ChartImage, ExportError, TableView, Turn, collect_tables, collect_tables_mut};
use footnote_export::{Figure, decode_chart_image};
use itertools::Itertools;

use crate::{
    Result,
    files::{ExportFile, build_file_name},
};

/// Reorders the rows of the tables in `turns`. The views of other turns are ignored.
pub fn apply_row_orders(turns: &mut [Turn], table_views: &[TableView]) -> Result<()> {
    for view in table_views {
        let Some(turn) = turns.iter_mut().find(|turn| turn.index == view.turn_index) else { continue };
        let rows = collect_tables_mut(&mut turn.answer).into_iter().nth(view.table_index as usize);
        let body = rows.and_then(|rows| rows.get_mut(1..));
        let body = body.filter(|body| view.row_order.iter().copied().sorted().eq(0..body.len() as u32));
        let body = body.ok_or(ExportError::TableChanged { table_number: view.table_index.saturating_add(1) })?;
        let sorted_rows = view.row_order.iter().map(|&index| body[index as usize].clone()).collect_vec();
        body.clone_from_slice(&sorted_rows);
    }
    Ok(())
}

/// Returns the charts of the tables in `turns`, for a report of exactly those turns.
pub fn collect_figures(turns: &[Turn], table_views: &[TableView]) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    let mut earlier_table_count = 0;
    for turn in turns {
        for view in table_views.iter().filter(|view| view.turn_index == turn.index) {
            for chart in &view.charts {
                figures.push(decode_chart_image(chart, earlier_table_count + view.table_index as usize)?);
            }
        }
        earlier_table_count += collect_tables(&turn.answer).len();
    }
    Ok(figures)
}

pub fn build_chart_file(image: &ChartImage) -> Result<ExportFile> {
    let extension = "png";
    Ok(ExportFile {
        file_name: build_file_name(&image.title, extension),
        extension,
        bytes: decode_chart_image(image, 0)?.png,
        warnings: Vec::new(),
    })
}
