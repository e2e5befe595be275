//! Assembles the parts of a Word document and zips them.

use std::io::{Cursor, Write};

use footnote_domain::{Inline, OpenWarning};
use itertools::Itertools;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    body::{format_direction, render_body, render_paragraph},
    drawing::format_picture_id,
    runs::{FIELD_END, RunStyle, render_field_start, render_inlines},
    zotero::list_preference_properties,
};
use crate::{direction::detect_inlines_rtl, markup::escape_markup, report::Report};

const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const PACKAGE_SCHEMA: &str = "http://schemas.openxmlformats.org/package/2006";
const OFFICE_SCHEMA: &str = "http://schemas.openxmlformats.org/officeDocument/2006";
const WORD_NAMESPACE: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const CONTENT_TYPE_PREFIX: &str = "application/vnd.openxmlformats-";
/// The format id that every custom property has.
const CUSTOM_PROPERTY_FORMAT_ID: &str = "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}";

const STYLES: &str = include_str!("styles.xml");
/// Without the compatibility setting, Word opens the file in the mode of Word 2007.
const SETTINGS: &str = r#"<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr><w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;
const FOOTNOTE_SEPARATORS: &str = r#"<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote><w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>"#;
const FOOTNOTE_NUMBER_RUN: &str = r#"<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteRef/></w:r>"#;

pub fn build_package(report: &Report) -> Vec<u8> {
    let body = render_body(report);
    let page_number = render_field_start("PAGE") + &RunStyle::default().render_text("1") + FIELD_END;
    let footnotes = (1..).zip(&report.footnotes).map(|(number, content)| render_footnote(report, number, content));
    // Each part that the document refers to: its name, which is also its type, its root element and its content.
    let related_parts = [
        ("styles", "styles", render_styles()),
        ("settings", "settings", SETTINGS.into()),
        ("numbering", "numbering", body.numbering_xml),
        ("footnotes", "footnotes", FOOTNOTE_SEPARATORS.to_owned() + &footnotes.collect::<String>()),
        ("comments", "comments", report.warnings.iter().enumerate().map(render_comment).collect()),
        ("footer", "ftr", render_paragraph("Footer", "", &page_number)),
    ];
    let part_names = related_parts.each_ref().map(|(name, ..)| *name);
    let picture_ids = (0..report.figures.len()).map(format_picture_id).collect_vec();

    let mut xml_parts = vec![
        ("[Content_Types].xml".into(), render_content_types(&part_names)),
        ("_rels/.rels".into(), render_package_relationships()),
        ("docProps/core.xml".into(), render_core_properties(report)),
        ("docProps/custom.xml".into(), render_custom_properties(report)),
        ("word/document.xml".into(), render_word_part("document", &format!("<w:body>{}</w:body>", body.xml))),
        ("word/_rels/document.xml.rels".into(), render_document_relationships(&part_names, &picture_ids)),
    ];
    xml_parts.extend(related_parts.map(|(name, root, xml)| (format!("word/{name}.xml"), render_word_part(root, &xml))));
    let xml_files = xml_parts.into_iter().map(|(path, xml)| (path, (XML_DECLARATION.to_owned() + &xml).into_bytes()));
    let pictures = picture_ids
        .iter()
        .zip(&report.figures)
        .map(|(id, figure)| (format!("word/media/{id}.png"), figure.png.clone()));
    write_zip(xml_files.chain(pictures)).expect("writing to an in-memory buffer cannot fail")
}

fn write_zip(files: impl Iterator<Item = (String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(path, SimpleFileOptions::default())?;
        writer.write_all(&bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}

fn render_word_part(root_tag: &str, content: &str) -> String {
    format!(
        r#"<w:{root_tag} xmlns:w="{WORD_NAMESPACE}" xmlns:r="{OFFICE_SCHEMA}/relationships" xmlns:m="{OFFICE_SCHEMA}/math">{content}</w:{root_tag}>"#
    )
}

fn render_styles() -> String {
    const HEADING_SIZES_HALF_POINTS: [u8; 6] = [28, 24, 22, 22, 22, 22];
    let render_heading_style = |(outline_level, size): (usize, u8)| {
        let level = outline_level + 1;
        format!(
            r#"<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
<w:pPr><w:keepNext/><w:spacing w:before="280" w:after="100"/><w:outlineLvl w:val="{outline_level}"/></w:pPr>
<w:rPr><w:b/><w:bCs/><w:sz w:val="{size}"/><w:szCs w:val="{size}"/></w:rPr></w:style>"#
        )
    };
    STYLES.to_owned() + &HEADING_SIZES_HALF_POINTS.into_iter().enumerate().map(render_heading_style).join("")
}

fn render_footnote(report: &Report, number: usize, content: &[Inline]) -> String {
    let is_rtl = detect_inlines_rtl(content).unwrap_or_default();
    let style = RunStyle { is_rtl_paragraph: is_rtl, ..RunStyle::default() };
    let runs = [FOOTNOTE_NUMBER_RUN, &style.render_text(" "), &render_inlines(report, content, style)].concat();
    format!(
        r#"<w:footnote w:id="{number}">{}</w:footnote>"#,
        render_paragraph("FootnoteText", format_direction(is_rtl), &runs)
    )
}

fn render_comment((index, warning): (usize, &OpenWarning)) -> String {
    let paragraph = render_paragraph("Normal", "", &RunStyle::default().render_text(&warning.to_string()));
    format!(r#"<w:comment w:id="{index}" w:author="Footnote" w:initials="F">{paragraph}</w:comment>"#)
}

fn render_content_types(part_names: &[&str]) -> String {
    let word_types =
        part_names.iter().map(|name| (format!("word/{name}"), format!("officedocument.wordprocessingml.{name}")));
    let other_types = [
        ("word/document", "officedocument.wordprocessingml.document.main"),
        ("docProps/core", "package.core-properties"),
        ("docProps/custom", "officedocument.custom-properties"),
    ];
    let overrides = word_types
        .chain(other_types.map(|(path, content_type)| (path.into(), content_type.into())))
        .map(|(path, content_type)| {
            format!(r#"<Override PartName="/{path}.xml" ContentType="{CONTENT_TYPE_PREFIX}{content_type}+xml"/>"#)
        })
        .join("");
    format!(
        r#"<Types xmlns="{PACKAGE_SCHEMA}/content-types"><Default Extension="rels" ContentType="{CONTENT_TYPE_PREFIX}package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>{overrides}</Types>"#
    )
}

/// Each of `relationships` is an id, the URL of a type and a target path.
fn render_relationships<'a>(relationships: impl IntoIterator<Item = (&'a str, String, String)>) -> String {
    let format_relationship =
        |(id, type_url, target)| format!(r#"<Relationship Id="{id}" Type="{type_url}" Target="{target}"/>"#);
    let content = relationships.into_iter().map(format_relationship).join("");
    format!(r#"<Relationships xmlns="{PACKAGE_SCHEMA}/relationships">{content}</Relationships>"#)
}

fn render_package_relationships() -> String {
    render_relationships([
        ("document", format!("{OFFICE_SCHEMA}/relationships/officeDocument"), "word/document.xml".into()),
        ("core", format!("{PACKAGE_SCHEMA}/relationships/metadata/core-properties"), "docProps/core.xml".into()),
        ("custom", format!("{OFFICE_SCHEMA}/relationships/custom-properties"), "docProps/custom.xml".into()),
    ])
}

fn render_document_relationships(part_names: &[&str], picture_ids: &[String]) -> String {
    let parts =
        part_names.iter().map(|name| (*name, format!("{OFFICE_SCHEMA}/relationships/{name}"), format!("{name}.xml")));
    let pictures = picture_ids
        .iter()
        .map(|id| (id.as_str(), format!("{OFFICE_SCHEMA}/relationships/image"), format!("media/{id}.png")));
    render_relationships(parts.chain(pictures))
}

fn render_core_properties(report: &Report) -> String {
    format!(
        r#"<cp:coreProperties xmlns:cp="{PACKAGE_SCHEMA}/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{}</dc:title></cp:coreProperties>"#,
        escape_markup(&report.title)
    )
}

fn render_custom_properties(report: &Report) -> String {
    let properties = report.bibliography.iter().flat_map(|bibliography| list_preference_properties(bibliography.style));
    // The ids 0 and 1 are reserved.
    let format_property = |(id, (name, value)): (u32, (String, String))| {
        format!(
            r#"<property fmtid="{CUSTOM_PROPERTY_FORMAT_ID}" pid="{id}" name="{name}"><vt:lpwstr>{}</vt:lpwstr></property>"#,
            escape_markup(&value)
        )
    };
    let content = (2..).zip(properties).map(format_property).join("");
    format!(
        r#"<Properties xmlns="{OFFICE_SCHEMA}/custom-properties" xmlns:vt="{OFFICE_SCHEMA}/docPropsVTypes">{content}</Properties>"#
    )
}
