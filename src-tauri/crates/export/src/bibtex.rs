//! Renders references as BibTeX.

use biblatex::{Chunk, Entry, EntryType, Spanned};
use footnote_domain::{Author, WorkKind};

use crate::reference::Reference;

/// How many letters of the author's name or the title a citation key starts with.
const MAX_KEY_PREFIX_CHARS: usize = 16;

pub fn render_bibtex(references: &[Reference]) -> String {
    let entries = references.iter().filter_map(|reference| build_entry(reference).to_bibtex_string().ok());
    // pdfLaTeX has no glyphs for these substitutes, and the library would escape the commands.
    entries.map(|entry| entry.replace('∖', "\\textbackslash{}").replace('∼', "\\textasciitilde{}") + "\n\n").collect()
}

fn build_entry(reference: &Reference) -> Entry {
    let record = &reference.record;
    let (entry_type, container_field, publisher_field) = match record.kind {
        WorkKind::Article => (EntryType::Article, "journal", "publisher"),
        WorkKind::ConferencePaper => (EntryType::InProceedings, "booktitle", "publisher"),
        WorkKind::Chapter => (EntryType::InCollection, "booktitle", "publisher"),
        WorkKind::Book => (EntryType::Book, "series", "publisher"),
        WorkKind::Report => (EntryType::TechReport, "series", "institution"),
        WorkKind::Thesis => (EntryType::PhdThesis, "series", "school"),
        WorkKind::Preprint => (EntryType::Misc, "series", "howpublished"),
        WorkKind::WebPage | WorkKind::Document => (EntryType::Misc, "howpublished", "publisher"),
    };
    let mut entry = Entry::new(build_citation_key(reference), entry_type);
    entry.set("title", vec![create_verbatim_chunk(&reference.format_title())]);
    if !record.authors.is_empty() {
        entry.set("author", build_author_chunks(&record.authors));
    }
    let optional_fields = [
        (container_field, record.container_title.clone()),
        (publisher_field, record.publisher.clone()),
        ("note", if record.kind == WorkKind::Preprint { "Preprint".into() } else { String::new() }),
        ("year", record.year.map_or_default(|year| year.to_string())),
        ("month", record.month.map_or_default(|month| month.to_string())),
        ("volume", record.volume.clone()),
        ("number", record.issue.clone()),
        ("pages", record.pages.replace("--", "-").replace(['-', '–'], "--")),
        ("doi", record.doi.clone()),
        ("url", percent_encode_tex_characters(&record.url)),
        ("urldate", reference.get_access_date().map_or_default(|date| date.to_string())),
    ];
    for (name, value) in optional_fields.iter().filter(|(_, value)| !value.is_empty()) {
        entry.set(name, vec![create_normal_chunk(value)]);
    }
    entry
}

/// Returns a key such as "lee2024-3". The source number makes it unique.
fn build_citation_key(reference: &Reference) -> String {
    let name = match reference.record.authors.first() {
        Some(Author::Person { family_name: name, .. } | Author::Organization { name }) => name,
        None => &reference.record.title,
    };
    let name = footnote_text::normalize_word(name);
    let prefix: String = name.chars().filter(char::is_ascii_alphabetic).take(MAX_KEY_PREFIX_CHARS).collect();
    let year = reference.record.year.map_or_default(|year| year.to_string());
    format!("{}{year}-{}", if prefix.is_empty() { "source" } else { &prefix }, reference.source.number)
}

fn build_author_chunks(authors: &[Author]) -> Vec<Spanned<Chunk>> {
    let mut chunks = Vec::new();
    for author in authors {
        if !chunks.is_empty() {
            chunks.push(create_normal_chunk(" and "));
        }
        chunks.push(match author {
            Author::Person { family_name, given_name } => create_normal_chunk(&format!("{family_name}, {given_name}")),
            Author::Organization { name } => create_verbatim_chunk(name),
        });
    }
    chunks
}

fn create_normal_chunk(text: &str) -> Spanned<Chunk> {
    Spanned::zero(Chunk::Normal(replace_tex_characters(text)))
}

/// A verbatim chunk is written in braces, which preserve a title's capitalization and an organization's word order.
fn create_verbatim_chunk(text: &str) -> Spanned<Chunk> {
    Spanned::zero(Chunk::Verbatim(replace_tex_characters(text)))
}

/// Substitutes similar characters for those that cannot be escaped: BibTeX counts escaped braces too, and TeX
/// interprets `\\`, `\~` and `\^` as commands.
fn replace_tex_characters(text: &str) -> String {
    text.replace('{', "(").replace('}', ")").replace('\\', "∖").replace('~', "∼").replace('^', "ˆ")
}

/// Encodes the characters that [`replace_tex_characters`] would change, so that `url` stays valid.
fn percent_encode_tex_characters(url: &str) -> String {
    url.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C").replace('~', "%7E").replace('^', "%5E")
}
