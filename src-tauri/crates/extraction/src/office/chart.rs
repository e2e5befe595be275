//! Converts a DrawingML chart to tables, from the values that its part caches.

use std::collections::BTreeMap;

use calamine::Data;
use footnote_domain::{Document, PartKind, normalize_whitespace};
use itertools::Itertools;
use roxmltree::Node;

use super::{
    cell_format::{CellFormat, FormattedCell},
    xml::NodeExt,
};
use crate::{ExtractError, grid::Grid};

/// Keyed by point index.
type Points = BTreeMap<u32, FormattedCell>;

struct Series {
    name: String,
    /// The category labels or x values.
    categories: Points,
    values: Points,
}

/// `root` is the `chartSpace` element. Series with the same categories share a table. The document has no parts if the
/// chart caches no values.
pub fn read_chart<'a>(root: Node<'a, 'a>) -> Result<Document, ExtractError> {
    let is_1904_epoch = root.is_toggle_on(&["date1904"]);
    let elements = root.descendants().filter(|node| node.get_name() == "ser");
    let series: Vec<Series> = elements.flat_map(|element| read_series(element, is_1904_epoch)).collect();
    // The titles of the axes state the units.
    let titles = root.descendants().filter(|node| node.get_name() == "title").map(extract_label);
    let caption = titles.filter(|title| !title.is_empty()).join("; ");

    let mut document = Document::default();
    for group in series.chunk_by(|left, right| left.categories == right.categories) {
        document.push_part(PartKind::TableCaption, format!("Chart: {caption}").trim_end_matches([':', ' ']));
        let mut grid = Grid::default();
        grid.mark_header_row(0);
        let value_columns = group.iter().map(|series| (series.name.as_str(), &series.values));
        for (column, (name, points)) in (0..).zip([("", &group[0].categories)].into_iter().chain(value_columns)) {
            grid.add_cell(0, column, name)?;
            for (index, (text, stored_value)) in points {
                grid.add_formatted_cell(index.saturating_add(1), column, text, stored_value.clone())?;
            }
        }
        grid.write_single_table(&mut document)?;
    }
    Ok(document)
}

/// A bubble chart's series yields a second one for the sizes.
fn read_series<'a>(element: Node<'a, 'a>, is_1904_epoch: bool) -> impl Iterator<Item = Series> {
    let read_child = move |name| element.find_child(name).map_or_default(|source| read_points(source, is_1904_epoch));
    let name = element.find_child("tx").map_or_default(extract_label);
    let categories = read_child(if element.find_child("cat").is_some() { "cat" } else { "xVal" });
    [("val", ""), ("yVal", ""), ("bubbleSize", " (size)")]
        .into_iter()
        .map(move |(child_name, suffix)| Series {
            name: format!("{name}{suffix}"),
            categories: categories.clone(),
            values: read_child(child_name),
        })
        .filter(|series| !series.values.is_empty())
}

fn read_points<'a>(source: Node<'a, 'a>, is_1904_epoch: bool) -> Points {
    let Some(cache) =
        source.descendants().find(|node| node.get_name().ends_with("Cache") || node.get_name().ends_with("Lit"))
    else {
        return Points::new();
    };
    let is_numeric = cache.get_name().starts_with("num");
    let format = CellFormat::new(0, cache.find_child("formatCode").and_then(|code| code.text()), is_1904_epoch);
    let read_level = |level: Node<'a, 'a>| -> Points {
        let parse_point = |point: Node<'a, 'a>| {
            let text = point.find_child("v")?.text()?;
            let value = text.parse().ok().filter(|_| is_numeric).map_or_else(|| Data::String(text.into()), Data::Float);
            Some((point.parse_u32_attribute("idx")?, format.format_cell(value)))
        };
        level.find_children("pt").filter_map(parse_point).collect()
    };
    // Multi-level categories list the innermost level first. An outer label applies until the next one.
    let mut levels = cache.find_children("lvl").map(read_level);
    let mut points = levels.next().unwrap_or_else(|| read_level(cache));
    for outer_points in levels {
        for (index, (text, _)) in &mut points {
            if let Some((_, (outer_text, _))) = outer_points.range(..=index).next_back() {
                *text = format!("{outer_text} {text}");
            }
        }
    }
    points
}

/// `label` holds either rich text or the cached value of a cell.
fn extract_label<'a>(label: Node<'a, 'a>) -> String {
    let texts = label.descendants().flat_map(|node| match node.get_name() {
        "t" => ["", node.text().unwrap_or_default()],
        "v" => [" ", node.text().unwrap_or_default()],
        "p" | "br" => [" ", ""],
        _ => ["", ""],
    });
    normalize_whitespace(&texts.collect::<String>())
}
