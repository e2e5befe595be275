//! Tests of RTF extraction.

use footnote_domain::{OmissionKind, PartKind::*};

use super::read_rtf;

const HEADER: &str = r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial Cyr;}
{\f2\fcharset2{\*\panose 0505}Symbol;}{\f3\fcharset128 Mincho;}{\f4\fcharset2 Wingdings;}}{\colortbl;\red0;}";

fn extract_text(body: &str) -> String {
    read_rtf(format!("{HEADER}{body}}}").as_bytes()).unwrap().text
}

#[test]
fn decodes_code_pages_unicode_and_symbol_fonts() {
    for (body, expected) in [
        (r"caf\'e9 \'8012 \{a\}", "café €12 {a}"),
        (r"{\f1 \'f0\'ee\'e6\'fc} {\f3 \'95\\\'8e\'86}", "рожь 表紙"),
        (r"\u8364?5 \u8722\'3f2 {\uc0\u233 t\u233} {\uc2\u-10179??\u-8704??}!", "€5 −2 été 😀!"),
        (r"75 {\f2 m}g {\f4\u-3844\'fc}", "75 µg ✓"),
        (r"{\f4\u251\'fb}", "✗"),
        (r"naïve \'e9", "naïve é"),
        (r"a\~b\emdash c\-d", "a b—cd"),
    ] {
        assert_eq!(extract_text(body).trim_end(), expected);
    }
}

#[test]
fn keeps_meaningful_formatting_and_omits_invisible_text() {
    let body = r"{\header Page\par}{\*\unknown x}10{\super 6} {\strike 90}{\deleted 80}{\v no} 40{\pict\bin3 }}}}.";
    assert_eq!(extract_text(body), "10⁶ ~~90~~ 40.\n");
}

#[test]
fn reads_headings_lists_notes_links_and_metadata() {
    let body = r#"{\info{\title Mill}{\author Ada}{\operator Bo}}\pard\outlinelevel0 Wheel\par
\pard{\listtext 4.2\tab}Oak{\super\chftn{\*\footnote\pard\chftn Dry.\par}}\par
{\listtext\f2\'b7\tab}{\field{\*\fldinst{HYPERLINK "https://mill.example/a"}}{\fldrslt Ash}}\par"#;
    let document = read_rtf(format!("{HEADER}{body}}}").as_bytes()).unwrap();
    assert_eq!(document.text, "Wheel\n4.2 Oak [note 1]\nNote 1: Dry.\nAsh\n");
    let kinds: Vec<_> = document.parts.iter().map(|part| part.kind).collect();
    assert_eq!(kinds, [Heading, ListItem, Paragraph, ListItem]);
    assert_eq!(&document.text[document.links[0].span.clone()], "Ash");
    assert_eq!((document.metadata.title.unwrap(), document.metadata.author.unwrap()), ("Mill".into(), "Ada".into()));
}

#[test]
fn reads_form_fields() {
    let create_field = |data: &str| format!(r"{{\field{{\*\fldinst FORM{{\*\formfield{{{data}}}}}}}{{\fldrslt}}}}");
    let fields = [r"\fftype1\ffres25\ffdefres0", r"\fftype1\ffres1", r"\fftype2\ffres1{\*\ffl West}{\*\ffl East}"];
    assert_eq!(extract_text(&fields.map(create_field).join(" ")), "☐ ☒ East\n");
}

#[test]
fn aligns_cells_by_their_edges() {
    let body = r"\trowd\clvmgf\cellx1000\cellx3000\pard\intbl Mill\cell Tonnes\cell\row
\trowd\clvmrg\cellx1010\cellx2000\cellx3000\cell Rye\cell Oats\cell\row
\pard\intbl Vik\par west\cell\cell 7\cell\trowd\cellx1000\cellx2000\cellx3000\row\pard End\par";
    assert_eq!(extract_text(body), "Mill | Tonnes | Tonnes\nMill | Rye | Oats\nVik west |  | 7\nEnd\n");
}

#[test]
fn recovers_encapsulated_html() {
    let body = r"\fromhtml1{\*\htmltag96 <table><tr><td>}\htmlrtf{\b x\htmlrtf0 Caf\'e9{\*\htmltag0 <td>}12\htmlrtf\cell}
\htmlrtf0{\*\htmltag104 </table>}";
    assert_eq!(extract_text(body), "Café | 12\n");
}

#[test]
fn reports_embedded_object_and_truncation() {
    let document = read_rtf(br"{\rtf1 Let {\object{\*\objdata 00}{\result x}} hold").unwrap();
    assert_eq!(document.text, "Let [embedded object] hold\n");
    let kinds: Vec<_> = document.omissions.iter().map(|omission| omission.kind).collect();
    assert_eq!(kinds, [OmissionKind::DamagedPart, OmissionKind::EmbeddedObject]);
}

#[test]
fn keeps_spans_valid_for_random_token_sequences() {
    let fragments = r"{ { } é 12 \ \' \'e9 \u-5 \uc9 \bin7 \bin-1 \par \cell \row \trowd \intbl \pard \cellx-9 \cellx2147483647
        \clmrg \clvmrg \footnote \field \fldinst \ffl \ffres-3 \fftype1 \listtext \* \f2 \f3 \super \strike \shptxt \fonttbl";
    let fragments: Vec<_> = fragments.split_whitespace().collect();
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..3000 {
        let body: String = (0..rng.usize(..60)).flat_map(|_| [fragments[rng.usize(..fragments.len())], " "]).collect();
        let document = read_rtf(format!("{HEADER}{body}").as_bytes()).unwrap();
        assert!(document.parts.iter().all(|part| document.text.get(part.span.clone()).is_some()), "{body}");
    }
}
