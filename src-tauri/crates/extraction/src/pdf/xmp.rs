//! Reads the bibliographic data that publishers embed in a PDF's XMP stream, in the PRISM vocabulary.

use footnote_domain::{Publication, find_doi, normalize_whitespace};
use hayro_interpret::hayro_syntax::{
    Pdf,
    object::{Dict, Stream},
};
use roxmltree::{Document, Node};

const PRISM_NAMESPACE_PREFIX: &str = "http://prismstandard.org/namespaces/";
const MAX_XMP_BYTES: usize = 1 << 20;

/// Returns an empty publication if there is no valid stream.
pub fn read_xmp_publication(pdf: &Pdf) -> Publication {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id());
    let stream = catalog.and_then(|catalog| catalog.get::<Stream>(b"Metadata"));
    let bytes = stream.as_ref().and_then(|stream| stream.decoded().ok()).filter(|bytes| bytes.len() <= MAX_XMP_BYTES);
    bytes.and_then(|bytes| parse_xmp(&String::from_utf8_lossy(&bytes))).unwrap_or_default()
}

fn parse_xmp(xml: &str) -> Option<Publication> {
    let tree = Document::parse(xml.trim_end_matches(['\0', ' ', '\n'])).ok()?;
    let is_prism = |namespace: Option<&str>| namespace.is_some_and(|uri| uri.starts_with(PRISM_NAMESPACE_PREFIX));
    // RDF allows a property to be an element or an attribute.
    let find_property = |name: &str| {
        let value = tree.descendants().find_map(|node| {
            if node.tag_name().name() == name && is_prism(node.tag_name().namespace()) {
                return node.text();
            }
            let attribute =
                node.attributes().find(|attribute| attribute.name() == name && is_prism(attribute.namespace()));
            attribute.map(|attribute| attribute.value())
        });
        value.map(normalize_whitespace).filter(|text| !text.is_empty())
    };
    let doi = find_property("doi").and_then(|text| find_doi(&text).map(String::from));
    let journal = find_property("publicationName");
    // Outside a publisher's record, the creator is only a copy of the information dictionary's author.
    let is_publisher_record = doi.is_some() || journal.is_some();
    let creator = tree.descendants().find(|node| is_publisher_record && node.tag_name().name() == "creator");
    let author_nodes = creator.into_iter().flat_map(|node| node.descendants()).filter(Node::is_text);
    let authors = author_nodes.filter_map(|node| node.text()).map(normalize_whitespace);
    let date = find_property("coverDate").or_else(|| find_property("publicationDate"));
    Some(Publication {
        authors: authors.filter(|name| !name.is_empty()).collect(),
        year: date.and_then(|date| date.get(..4)?.parse().ok()),
        doi,
        journal,
        volume: find_property("volume"),
        issue: find_property("number"),
        pages: find_property("pageRange"),
        ..Publication::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_properties_from_elements_and_attributes() {
        let xml = "<d xmlns:p='http://prismstandard.org/namespaces/basic/3.0/' p:doi='10.5555/ol.45'>\
            <p:coverDate>2026-03-01</p:coverDate><creator><Seq> <li>Ann Lee</li> <li>Bo Ek</li> </Seq></creator></d>";
        let publication = parse_xmp(xml).unwrap();
        assert_eq!((publication.doi.as_deref(), publication.year), (Some("10.5555/ol.45"), Some(2026)));
        assert_eq!(publication.authors, ["Ann Lee", "Bo Ek"]);
        assert_eq!(parse_xmp("<d><creator>ann</creator></d>"), Some(Publication::default()));
    }
}
