//! Tests of e-mail, saved pages and e-books.

use crate::{FileKind, test_support::*};

const MAIL_HEADERS: &str = "From: =?iso-8859-1?q?Ren=E9?= <rene@mill.example>\nTo: ada@mill.example\nSubject: Quote\n\
    Date: Wed, 4 Mar 2026 10:00:00 +0100\nMIME-Version: 1.0\n";

/// Each of `parts` has its headers, an empty line and its body.
fn create_multipart(subtype: &str, parts: &[&str]) -> String {
    let body: String = parts.iter().map(|part| format!("--{subtype}\n{part}\n")).collect();
    format!("Content-Type: multipart/{subtype}; boundary={subtype}\n\n{body}--{subtype}--\n")
}

fn encode_utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn reads_headers_html_body_and_attachments_of_mail() {
    let alternatives = [
        "Content-Type: text/plain\n\nWheel 12",
        "Content-Type: text/html; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n\n\
         <p hidden>Unseen</p><table><tr><td>Wheel<td>=8012</table>",
    ];
    let parts = [
        &create_multipart("alternative", &alternatives),
        "Content-Type: text/csv\nContent-Disposition: attachment; filename=\"costs #1.csv\"\n\nItem;Cost\nStone;9",
        "Content-Type: image/png; name=scan.png\nContent-Disposition: attachment\nContent-Transfer-Encoding: base64\n\n\
         iVBORw0KGgoAAAANSUhEUg==",
        "Content-Type: message/rfc822\n\nSubject: Earlier\n\nIt was 10.",
        "Content-Type: application/octet-stream; name=terms.rtf\n\n{\\rtf1 Pay in 30 days.}",
    ];
    let message = format!("{MAIL_HEADERS}{}", create_multipart("mixed", &parts));
    let expected = "Quote\nFrom: René <rene@mill.example>\nTo: ada@mill.example\nDate: 2026-03-04 10:00:00+01:00\n\
        Wheel | €12\nAttachment 1: costs #1.csv\nItem | Cost\nStone | 9\nAttachment 2: scan.png\n\
        Attachment 3\nEarlier\nIt was 10.\nAttachment 4: terms.rtf\nPay in 30 days.\n";
    for body in [
        message.replace('\n', "\r\n").into_bytes(),
        message.replace('\n', "\r").into_bytes(),
        encode_utf16(&format!("\u{feff}{message}")),
        message.into(),
    ] {
        let document = read_file(&body).unwrap();
        assert_eq!(document.text, expected);
        assert_eq!(list_omissions(&document), ["attachment 2 was not read"]);
        assert_eq!(document.metadata.published, "2026-03-04".parse().ok());
    }
}

#[test]
fn reports_attachments_past_the_limits() {
    let attachment = "Content-Disposition: attachment; filename=a.txt\n\nRye";
    let document =
        read_file(format!("{MAIL_HEADERS}{}", create_multipart("mixed", &[attachment; 202])).as_bytes()).unwrap();
    assert_eq!(document.text.matches("Rye").count(), 200);
    assert_eq!(list_omissions(&document), ["attachments 201, 202 were not read"]);

    let nested = "Subject: Again\nContent-Type: message/rfc822\n\n".repeat(20) + "Subject: Last\n\nOats";
    let document = read_file(nested.as_bytes()).unwrap();
    assert_eq!(document.text.matches("Again").count(), 9);
    assert!(!document.omissions.is_empty());
}

#[test]
fn reports_truncated_mail() {
    let message = format!("{MAIL_HEADERS}{}", create_multipart("mixed", &["\nRye costs 1200."]));
    let document = read_file(message.split("00.").next().unwrap().as_bytes()).unwrap();
    assert_eq!(list_omissions(&document), ["damaged content was not read"]);
}

#[test]
fn reads_saved_page_with_its_style_sheets_and_base_url() {
    let parts = [
        "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\nContent-Location: https://mill.example/a/\n\n\
         <meta charset=3Dwindows-1252><p>The wheel costs =8012, says \
         <a href=3Dplan>the plan</a> of the mi=\nll.<p class=3Dold>It was 10.",
        "Content-Type: text/css\nContent-Location: cid:css\n\n.old { display: none }",
    ];
    let document = read_file(format!("From: <Saved>\n{}", create_multipart("related", &parts)).as_bytes()).unwrap();
    assert_eq!(document.text, "The wheel costs €12, says the plan of the mill.\n");
    assert_eq!(document.links[0].url.as_str(), "https://mill.example/a/plan");
}

#[test]
fn reads_outlook_message_with_ansi_strings_and_nested_message() {
    let create_entry = |id: u16, value: u64| [&[3, 0][..], &id.to_le_bytes(), &[0; 4], &value.to_le_bytes()].concat();
    let properties = [vec![0; 32], create_entry(0x3FFD, 1251), create_entry(0x0039, 134_170_920_000_000_000)].concat();
    let nested_path = "__attach_version1.0_#00000001/__substg1.0_3701000D";
    let document = read_file(&create_compound_file(&[
        ("__properties_version1.0", &properties),
        ("__substg1.0_0037001E", b"\xf0\xee\xe6\xfc"),
        ("__substg1.0_0C1A001F", &encode_utf16("Ada")),
        ("__substg1.0_0C1F001F", &encode_utf16("/O=MILL/CN=ADA")),
        ("__substg1.0_10090102", b"\0\0\0\0\0\0\0\0MELA\0\0\0\0{\\rtf1 See below.}"),
        ("__recip_version1.0_#00000000/__substg1.0_39FE001F", &encode_utf16("bo@mill.example")),
        ("__recip_version1.0_#00000000/__properties_version1.0", &[vec![0; 8], create_entry(0x0C15, 2)].concat()),
        ("__attach_version1.0_#00000000/__substg1.0_3707001F", &encode_utf16("costs.csv")),
        ("__attach_version1.0_#00000000/__substg1.0_37010102", b"Item,Cost\nStone,9"),
        (&format!("{nested_path}/__properties_version1.0"), &[0; 24]),
        (&format!("{nested_path}/__substg1.0_1000001F"), &encode_utf16("It was 10.\r\n")),
    ]));
    let expected = "рожь\nFrom: Ada\nCc: bo@mill.example\nDate: 2026-03-04 10:00:00Z\nSee below.\n\
        Attachment 1: costs.csv\nItem | Cost\nStone | 9\nAttachment 2\nIt was 10.\n";
    assert_eq!(document.unwrap().text, expected);
}

#[test]
fn reads_epub_in_spine_order_unless_it_is_encrypted() {
    let create_item = |name| format!("<item id='{name}' href='{name}%20a.xhtml' media-type='application/xhtml+xml'/>");
    let package = format!(
        "<package version='3.0' xmlns:dc='http://purl.org/dc/elements/1.1/'><metadata><dc:title>Mill</dc:title></metadata>\
         <manifest>{}<item id='css' href='book.css' media-type='text/css'/></manifest>\
         <spine><itemref idref='two'/><itemref idref='lost'/><itemref idref='one'/></spine></package>",
        ["one", "two", "lost"].map(create_item).concat()
    );
    let mut parts = vec![
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            "<container><rootfiles><rootfile full-path='b/p.opf' \
             media-type='application/oebps-package+xml'/></rootfiles></container>",
        ),
        ("b/p.opf", &package),
        ("b/one a.xhtml", "<html><head><title/></head><body><p>Rye<sup/>12</p></body></html>"),
        ("b/two a.xhtml", "<html><head><link href='book.css'/></head><h1>Café<i class='x'>9</i></h1></html>"),
        ("b/book.css", ".x { display: none }"),
    ];
    let document = read_file(&create_zip(&parts)).unwrap();
    assert_eq!(
        (document.text.replace(' ', "").as_str(), document.metadata.title.as_deref()),
        ("Café\nRye12\n", Some("Mill"))
    );
    assert_eq!(list_omissions(&document), ["damaged content in chapter 2 was not read"]);

    parts.push(("META-INF/encryption.xml", "<CipherReference URI='b/one%20a.xhtml'/>"));
    assert_eq!(read_file(&create_zip(&parts)), Err(FileKind::ProtectedEbook.into()));
}
