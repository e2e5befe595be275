//! Renders references as RIS, the import format of Zotero, EndNote and Mendeley.

use footnote_domain::{Author, WorkKind, normalize_whitespace};

use crate::reference::Reference;

pub fn render_ris(references: &[Reference]) -> String {
    references.iter().map(render_record).collect()
}

fn render_record(reference: &Reference) -> String {
    let record = &reference.record;
    let record_type = match record.kind {
        WorkKind::Article => "JOUR",
        WorkKind::Preprint => "UNPB",
        WorkKind::ConferencePaper => "CPAPER",
        WorkKind::Chapter => "CHAP",
        WorkKind::Book => "BOOK",
        // Zotero imports the generic type `GEN` as a journal article.
        WorkKind::Report | WorkKind::Document => "RPRT",
        WorkKind::Thesis => "THES",
        WorkKind::WebPage => "ELEC",
    };
    let (first_page, last_page) = record.pages.split_once(['-', '–']).unwrap_or((&record.pages, ""));
    let year = record.year.map_or_default(|year| year.to_string());
    let day = record.day.map_or_default(|day| format!("{day:02}"));
    let mut fields = vec![("TY", record_type.into()), ("TI", reference.format_title())];
    fields.extend(record.authors.iter().map(|author| ("AU", format_author(author))));
    fields.extend([
        ("T2", record.container_title.clone()),
        ("PB", record.publisher.clone()),
        ("M3", if record.kind == WorkKind::Preprint { "Preprint".into() } else { String::new() }),
        ("PY", year.clone()),
        ("DA", record.month.map_or_default(|month| format!("{year}/{month:02}/{day}"))),
        ("VL", record.volume.clone()),
        ("IS", record.issue.clone()),
        ("SP", first_page.into()),
        ("EP", last_page.into()),
        ("DO", record.doi.clone()),
        ("UR", record.url.clone()),
        ("Y2", reference.get_access_date().map_or_default(|date| date.strftime("%Y/%m/%d").to_string())),
    ]);
    let present_fields = fields.iter().filter(|(_, value)| !value.is_empty());
    present_fields.map(|(tag, value)| format_field(tag, value)).collect::<String>() + &format_field("ER", "") + "\r\n"
}

/// Importers divide a name at its first comma, so an organization's only comma is its last character.
fn format_author(author: &Author) -> String {
    match author {
        Author::Person { family_name, given_name } => format!("{family_name}, {given_name}"),
        Author::Organization { name } => format!("{},", name.replace(',', " ").trim()),
    }
}

fn format_field(tag: &str, value: &str) -> String {
    format!("{tag}  - {}\r\n", normalize_whitespace(value))
}
