//! Extracts the title, author, site, date and bibliographic data of a page from meta tags, JSON-LD and its markup.

use footnote_domain::{Author, Metadata, Publication, WorkKind, find_doi, normalize_whitespace};
use footnote_text::{contains_word, normalize_word, parse_byline};
use itertools::Itertools;
use jiff::{civil::Date, fmt::strtime::BrokenDownTime};
use scraper::Html;
use serde_json::Value;
use url::Url;

use super::{
    flat_dom::{FlatDom, Node, ROOT},
    head::{Head, as_value_list},
};

/// The suffixes of the schema.org types that describe the page itself, in order of preference.
const CREATIVE_WORK_TYPES: &[&str] = &["Article", "Posting", "Report", "Recipe", "Review", "Page"];
const MAX_FIELD_CHARS: usize = 300;
const MAX_NAME_BYTES: usize = 120;
/// The limit on the names in [`Metadata::author`].
const MAX_BYLINE_AUTHORS: usize = 12;
/// The limit on [`Publication::authors`].
const MAX_PUBLICATION_AUTHORS: usize = 100;
/// The limit on the entities that are searched for an author or a publisher.
const MAX_SEARCHED_ENTITIES: usize = 12;
const MAX_HEADLINE_NODES: usize = 60;
/// A shorter name of a site matches a part of a title by coincidence.
const MIN_SITE_NAME_BYTES: usize = 3;

pub fn extract_metadata(head: &Head, dom: &FlatDom, url: &Url) -> Metadata {
    let site = extract_site_name(head);
    Metadata {
        title: extract_title(head, dom, site.as_deref(), url),
        author: extract_author(head, dom),
        published: extract_publication_date(head, dom),
        publication: Publication {
            organization_names: list_organizations(head, site.as_deref()),
            ..extract_publication(head)
        },
        site,
    }
}

fn extract_site_name(head: &Head) -> Option<String> {
    let find_publisher_name = || {
        let publishers = head.find_entities(CREATIVE_WORK_TYPES).map(|work| &work["publisher"]);
        let candidates = publishers.chain(head.find_entities(&["WebSite"]));
        candidates.take(MAX_SEARCHED_ENTITIES).find_map(|publisher| resolve_name(publisher, head))
    };
    find_meta_field(head, &["og:site_name", "citation_journal_title"])
        .or_else(find_publisher_name)
        .or_else(|| find_meta_field(head, &["application-name"]))
        // A template's variable that was not filled in.
        .filter(|name| !name.contains('{'))
}

fn extract_publication(head: &Head) -> Publication {
    let list_names =
        |names| head.get_meta_values(names).filter_map(normalize_name).unique().take(MAX_PUBLICATION_AUTHORS);
    let mut authors = list_names(&["citation_author", "bepress_citation_author"]).collect_vec();
    if authors.is_empty() {
        // A single creator can be a whole byline.
        authors.extend(list_names(&["dc.creator", "dcterms.creator"]));
        authors.truncate(if authors.len() > 1 { authors.len() } else { 0 });
    }
    let is_preprint = find_meta_field(head, &["citation_arxiv_id"]).is_some();
    let institution =
        find_meta_field(head, &["citation_dissertation_institution", "citation_technical_report_institution"]);
    let mut identifiers = head.get_meta_values(&["citation_doi", "prism.doi", "bepress_citation_doi", "dc.identifier"]);
    let first_page = find_meta_field(head, &["citation_firstpage", "prism.startingpage"]);
    let last_page = find_meta_field(head, &["citation_lastpage", "prism.endingpage"]);
    let date = find_meta_field(
        head,
        &["citation_publication_date", "citation_date", "citation_year", "prism.publicationdate"],
    );
    Publication {
        authors,
        is_preprint,
        kind: classify_work(head),
        publisher: institution.or_else(|| find_meta_field(head, &["citation_publisher"])),
        year: date.as_deref().and_then(parse_year),
        doi: identifiers.find_map(find_doi).and_then(normalize_field),
        journal: find_meta_field(
            head,
            &[
                "citation_inbook_title",
                "citation_conference_title",
                "citation_book_title",
                "citation_journal_title",
                "prism.publicationname",
            ],
        ),
        volume: find_meta_field(head, &["citation_volume", "prism.volume"]),
        issue: find_meta_field(head, &["citation_issue", "prism.number"]),
        pages: match (first_page, last_page) {
            (Some(first_page), Some(last_page)) => Some(format!("{first_page}-{last_page}")),
            (first_page, last_page) => first_page.or(last_page),
        },
        ..Publication::default()
    }
}

fn parse_year(date: &str) -> Option<i16> {
    date.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4)?.parse().ok()
}

fn classify_work(head: &Head) -> Option<WorkKind> {
    const KINDS_BY_META_NAME: [(&[&str], WorkKind); 4] = [
        (&["citation_conference_title"], WorkKind::ConferencePaper),
        (&["citation_inbook_title", "citation_book_title"], WorkKind::Chapter),
        (&["citation_dissertation_institution"], WorkKind::Thesis),
        (&["citation_technical_report_institution"], WorkKind::Report),
    ];
    let declared_kind = KINDS_BY_META_NAME.into_iter().find(|(names, _)| find_meta_field(head, names).is_some());
    declared_kind.map(|(_, kind)| kind).or_else(|| head.find_entities(&["Report"]).next().map(|_| WorkKind::Report))
}

/// Returns the author names that JSON-LD declares as organizations, and `site`, which can be its own author.
fn list_organizations(head: &Head, site: Option<&str>) -> Vec<String> {
    let is_organization = |author: &&Value| {
        let is_definition = |entity: &&Value| author.get("@id").is_some_and(|id| entity["@id"] == *id);
        let entity = head.entities.iter().find(is_definition).unwrap_or(author);
        let type_names = as_value_list(&entity["@type"]).iter().filter_map(Value::as_str).collect_vec();
        !type_names.contains(&"Person")
            && type_names.iter().any(|name| name.ends_with("Organization") || *name == "Corporation")
    };
    // The author of a home page or an index is the site's owner.
    let is_site_page = head.get_meta_values(&["og:type"]).any(|name| name == "website")
        && head.find_entities(&["Article", "Posting"]).next().is_none();
    let works = find_page_entities(head).take(MAX_SEARCHED_ENTITIES);
    let authors = works.flat_map(|work| as_value_list(&work["author"]).iter().take(MAX_BYLINE_AUTHORS));
    authors
        .filter(is_organization)
        .filter_map(|author| resolve_name(author, head))
        .chain(site.map(String::from))
        .chain(find_meta_field(head, &["author"]).filter(|_| is_site_page))
        .unique()
        .collect()
}

/// Yields the entities that describe the page. On the page of a product, a review is a customer's.
fn find_page_entities<'a>(head: &'a Head) -> impl Iterator<Item = &'a Value> {
    let has_customer_reviews = head.find_entities(&["Product", "ProductGroup"]).next().is_some()
        || head.find_entities(&["Review"]).nth(1).is_some();
    head.find_entities(CREATIVE_WORK_TYPES).filter(move |work| !(has_customer_reviews && work["@type"] == "Review"))
}

/// The first non-empty value of the meta tags with these `names`.
fn find_meta_field(head: &Head, names: &'static [&'static str]) -> Option<String> {
    head.get_meta_values(names).find_map(normalize_field)
}

/// Truncates `text`, decodes its character references and normalizes its whitespace. Returns `None` if it is blank.
fn normalize_field(text: &str) -> Option<String> {
    let mut text: String = text.trim().chars().take(MAX_FIELD_CHARS).collect();
    // JSON-LD strings are often escaped as if they were HTML.
    if text.contains('&') {
        text = Html::parse_fragment(&text.replace('<', "&lt;")).root_element().text().collect();
    }
    Some(normalize_whitespace(&text)).filter(|text| !text.is_empty())
}

/// The text of each small element that satisfies `predicate`.
fn find_element_texts(dom: &FlatDom, predicate: impl Fn(&Node) -> bool) -> impl Iterator<Item = String> {
    let elements = dom.iter_subtree(ROOT).filter(move |&index| predicate(&dom[index]));
    elements.filter_map(|index| normalize_field(&dom.collect_short_text(index)))
}

fn extract_title(head: &Head, dom: &FlatDom, site: Option<&str>, url: &Url) -> Option<String> {
    let is_not_site_name = |text: &String| Some(text.as_str()) != site;
    // Some pages put a description in `headline`, so it must also occur in <title>.
    let headlines = head
        .find_entities(CREATIVE_WORK_TYPES)
        .filter_map(|work| work["headline"].as_str())
        .filter(|headline| head.title.as_ref().is_none_or(|title| title.contains(headline)));
    let candidates = head
        .get_meta_values(&["citation_title", "og:title"])
        .chain(headlines)
        .chain(head.get_meta_values(&["twitter:title"]))
        .chain(head.title.as_deref());
    let heading = find_element_texts(dom, |node| node.tag == "h1").find(is_not_site_name);
    match candidates.filter_map(normalize_field).find(is_not_site_name) {
        Some(title) => Some(strip_site_suffix(&title, site, url, heading.as_deref()).to_owned()),
        None => heading.or(site.map(str::to_owned)),
    }
}

/// Strips a suffix such as ` | Coast Post` if it names `site` or the host of `url`, or if the remainder is `heading`.
fn strip_site_suffix<'a>(title: &'a str, site: Option<&str>, url: &Url, heading: Option<&str>) -> &'a str {
    let to_key = |text: &str| normalize_word(text).replace(|character: char| !character.is_alphanumeric(), "");
    let host = url.host_str().unwrap_or_default().trim_prefix("www.");
    let site_keys = site.into_iter().chain([host]).chain(host.rsplit('.').skip(1).take(1)).map(to_key);
    let site_keys = site_keys.filter(|key| key.len() >= MIN_SITE_NAME_BYTES).collect_vec();
    let splits = [" | ", " │ ", " » ", " › ", " :: ", " · ", " - ", " – ", " — "].into_iter().flat_map(|separator| {
        title
            .match_indices(separator)
            .map(move |(offset, _)| (&title[..offset], separator, &title[offset + separator.len()..]))
    });
    let site_splits = splits.filter(|&(prefix, separator, suffix)| {
        let suffix_key = to_key(suffix);
        // A dash also introduces subtitles, which can start with the site's name.
        let allows_slogan = !separator.contains(['-', '–', '—']);
        heading == Some(prefix)
            || site_keys.iter().any(|key| *key == suffix_key || (allows_slogan && suffix_key.starts_with(key)))
    });
    site_splits.map(|(prefix, ..)| prefix).min_by_key(|prefix| prefix.len()).unwrap_or(title)
}

/// `value` is a JSON-LD string, an entity with a `name`, or an `@id` reference to such an entity.
fn resolve_name(value: &Value, head: &Head) -> Option<String> {
    let find_referenced_name = || {
        let id = value.get("@id")?;
        head.entities.iter().find(|entity| entity["@id"] == *id)?["name"].as_str()
    };
    value.as_str().or(value["name"].as_str()).or_else(find_referenced_name).and_then(normalize_name)
}

/// Strips a leading "By". Returns `None` for a URL, an account, a job title or an overlong text.
fn normalize_name(text: &str) -> Option<String> {
    let name = normalize_field(text)?;
    if name.contains("://") || name.len() > MAX_NAME_BYTES || parse_byline(&name, &[]).is_empty() {
        return None;
    }
    Some(name.strip_prefix("By ").or(name.strip_prefix("by ")).unwrap_or(&name).to_owned())
}

fn join_names(names: impl Iterator<Item = String>) -> Option<String> {
    Some(names.unique().join("; ")).filter(|text| !text.is_empty())
}

fn extract_author(head: &Head, dom: &FlatDom) -> Option<String> {
    const AUTHOR_META_NAMES: &[&str] = &["author", "article:author", "dc.creator", "dcterms.creator", "parsely-author"];
    let join_entity_authors = |work: &Value| {
        let authors = as_value_list(&work["author"]).iter().take(MAX_BYLINE_AUTHORS);
        join_names(authors.filter_map(|author| resolve_name(author, head)))
    };
    join_names(head.get_meta_values(&["citation_author"]).take(MAX_BYLINE_AUTHORS).filter_map(normalize_name))
        .or_else(|| find_page_entities(head).take(MAX_SEARCHED_ENTITIES).find_map(join_entity_authors))
        .or_else(|| head.get_meta_values(AUTHOR_META_NAMES).find_map(normalize_name))
        .or_else(|| find_byline(dom))
        .or_else(|| list_headline_texts(dom).find_map(|text| parse_labeled_byline(&text)))
}

fn find_byline(dom: &FlatDom) -> Option<String> {
    let is_byline = |node: &Node| {
        node.get_attribute("rel") == Some("author")
            || node.get_attribute("itemprop") == Some("author")
            || node.class == "author"
    };
    // An element with digits contains a date or a score in addition to the name, and a dash signs a comment.
    find_element_texts(dom, is_byline)
        .filter(|text| !text.contains(char::is_numeric) && !text.starts_with(['–', '—']))
        .find_map(|text| normalize_name(&text))
}

fn extract_publication_date(head: &Head, dom: &FlatDom) -> Option<Date> {
    let specific_meta_dates =
        head.get_meta_values(&["citation_publication_date", "citation_date", "article:published_time"]);
    let json_ld_dates = find_page_entities(head).filter_map(|work| work["datePublished"].as_str());
    let generic_meta_dates = head.get_meta_values(&[
        "datepublished",
        "dcterms.issued",
        "dc.date.issued",
        "dc.date",
        "pubdate",
        "publishdate",
        "date",
    ]);
    let iter_nodes = || dom.iter_subtree(ROOT).map(|index| &dom[index]);
    let element_dates = iter_nodes()
        .filter(|node| is_publication_date(node))
        .filter_map(|node| node.get_attribute("datetime").or(node.get_attribute("content")));
    // Any other <time> counts only shortly after the headline. A later one belongs to a comment or another article.
    let headline_dates = iter_nodes()
        .skip_while(|node| node.tag != "h1")
        .take_while(|node| node.inline_stats.prose_bytes < 300)
        .take(150)
        .filter(|node| node.tag == "time" && !is_modification_date(node))
        .filter_map(|node| node.get_attribute("datetime"));
    specific_meta_dates
        .chain(json_ld_dates)
        .chain(generic_meta_dates)
        .chain(element_dates)
        .chain(headline_dates)
        .find_map(parse_date)
        .or_else(|| find_headline_date(dom))
}

/// Yields the text of each short element between the headline and the first paragraph.
fn list_headline_texts(dom: &FlatDom) -> impl Iterator<Item = String> {
    let indexes = dom.iter_subtree(ROOT).skip_while(|&index| dom[index].tag != "h1").skip(1).take(MAX_HEADLINE_NODES);
    let indexes = indexes.take_while(|&index| dom[index].inline_stats.prose_bytes < 300);
    let is_candidate = |node: &Node| !node.tag.is_empty() && !is_modification_date(node);
    indexes
        .filter(move |&index| is_candidate(&dom[index]))
        .filter_map(|index| normalize_field(&collect_separated_text(dom, index)))
}

/// Returns the text of a small element with a `|` at each line break, so that a name does not run into the next line.
fn collect_separated_text(dom: &FlatDom, root: usize) -> String {
    if dom.collect_short_text(root).is_empty() {
        return String::new();
    }
    let nodes = dom.iter_subtree(root).skip(1).map(|index| &dom[index]);
    nodes.map(|node| if node.is_block || node.tag == "br" { "|" } else { node.text }).join(" ")
}

/// Accepts "By Ann Lee" in several languages, if it names only persons.
fn parse_labeled_byline(text: &str) -> Option<String> {
    let (label, names) = text.split_once(' ')?;
    let authors = parse_byline(names, &[]);
    let is_byline = contains_word("by von par por door", label.to_lowercase().trim_end_matches(':'))
        && !authors.is_empty()
        && authors.iter().all(|author| matches!(author, Author::Person { .. }));
    is_byline.then(|| authors.iter().map(Author::format_full_name).join("; "))
}

/// Returns the date that stands alone below the headline. Several dates belong to a list of other pages.
fn find_headline_date(dom: &FlatDom) -> Option<Date> {
    let texts = list_headline_texts(dom).collect_vec();
    let dates = texts.iter().filter_map(|text| footnote_text::parse_date(text, None));
    let date =
        dates.filter_map(|date| Date::new(date.year, date.month?, date.day?).ok()).unique().exactly_one().ok()?;
    let mentions_update =
        |text: &String| ["updated", "aktualisiert"].iter().any(|word| text.to_lowercase().contains(word));
    (!texts.iter().any(mentions_update)).then_some(date)
}

fn is_publication_date(node: &Node) -> bool {
    node.get_attribute("itemprop") == Some("datePublished")
        || node.get_attribute("pubdate").is_some()
        || node.class.contains("publish")
}

fn is_modification_date(node: &Node) -> bool {
    node.class.contains("update") || node.get_attribute("itemprop") == Some("dateModified")
}

/// Ambiguous formats such as `03/04/2025` are not parsed.
fn parse_date(text: &str) -> Option<Date> {
    const DATE_FORMATS: [&str; 8] =
        ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%a, %d %b %Y", "%Y%m%d"];
    const UNIX_EPOCH: Date = Date::constant(1970, 1, 1);
    let text = text.trim();
    // A Unix timestamp in seconds or milliseconds would parse as a date in the 1700s.
    if matches!(text.len(), 10 | 13) && text.parse::<u64>().is_ok() {
        return None;
    }
    DATE_FORMATS.iter().find_map(|format| {
        let (time, _) = BrokenDownTime::parse_prefix(format, text).ok()?;
        time.to_date().ok().filter(|date| (1450..2200).contains(&date.year()) && *date != UNIX_EPOCH)
    })
}
