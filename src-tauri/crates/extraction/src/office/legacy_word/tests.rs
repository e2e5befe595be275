use crate::test_support::{create_compound_file, read_file};

const TEXT_OFFSET: u32 = 0x400;
const CHARACTER_PAGE_NUMBER: u32 = 3;
const PARAGRAPH_PAGE_NUMBER: u32 = 4;

fn encode_u32s(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Creates a file with one Windows-1252 piece, as Word saves Western text. `runs` are pairs of a text and a property
/// list, and font 1 is Symbol.
fn create_doc_file(runs: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut document = vec![0; 0xA00];
    let mut write_bytes = |offset: usize, bytes: &[u8]| document[offset..][..bytes.len()].copy_from_slice(bytes);
    let mut offsets = vec![TEXT_OFFSET];
    let mut list_offset = 0x1F8;
    for (index, (text, properties)) in runs.iter().enumerate() {
        write_bytes(offsets[index] as usize, text);
        offsets.push(offsets[index] + text.len() as u32);
        if !properties.is_empty() {
            list_offset -= 8;
            write_bytes(0x600 + 4 * (runs.len() + 1) + index, &[(list_offset / 2) as u8]);
            write_bytes(0x600 + list_offset, &[&[properties.len() as u8], *properties].concat());
        }
    }
    let end_offset = offsets[runs.len()];
    write_bytes(0x600, &encode_u32s(&offsets));
    write_bytes(0x7FF, &[runs.len() as u8]);
    write_bytes(0x800, &encode_u32s(&[TEXT_OFFSET, end_offset]));
    write_bytes(0x9FF, &[1]);
    write_bytes(0, b"\xEC\xA5\xC1\0\0\0\x09\x04");
    for (offset, value) in [(0x20, 14), (0x3E, 22), (0x4C, end_offset - TEXT_OFFSET), (0x98, 93)] {
        write_bytes(offset, &value.to_le_bytes());
    }

    let create_font = |name: &str| {
        let name_bytes: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
        [&[39 + name_bytes.len() as u8][..], &[0; 39], &name_bytes].concat()
    };
    let piece_table = [encode_u32s(&[16, 0, end_offset - TEXT_OFFSET]), vec![0; 2], encode_u32s(&[0x4000_0800])];
    let mut table = vec![0; 4];
    for (field_offset, structure) in [
        (0xFA, encode_u32s(&[TEXT_OFFSET, end_offset, CHARACTER_PAGE_NUMBER])),
        (0x102, encode_u32s(&[TEXT_OFFSET, end_offset, PARAGRAPH_PAGE_NUMBER])),
        (0x112, [encode_u32s(&[2]), create_font("Arial"), create_font("Symbol")].concat()),
        (0x1A2, [&[2][..], &piece_table.concat(), &[0; 2]].concat()),
    ] {
        write_bytes(field_offset, &encode_u32s(&[table.len() as u32, structure.len() as u32]));
        table.extend(structure);
    }
    create_compound_file(&[("WordDocument", &document), ("0Table", &table)])
}

#[test]
fn decodes_symbols_in_single_byte_text_and_keeps_later_formatting() {
    let (symbol_font, inserted_symbol, strikethrough) = (b"\x4F\x4A\x01\0", b"\x09\x6A\x01\0\xA3\xF0", b"\x37\x08\x01");
    let body = create_doc_file(&[
        (b"Pay \x809 for ", b""),
        (b"(", inserted_symbol),
        (b"75 ", b""),
        (b"m", symbol_font),
        (b"g, not ", b""),
        (b"80", strikethrough),
        (b".\r", b""),
    ]);
    assert_eq!(read_file(&body).unwrap().text, "Pay €9 for ≤75 µg, not ~~80~~.\n");
}

#[test]
fn applies_formatting_of_page_with_many_runs() {
    let (deleted, superscript) = (b"\0\x08\x01", b"\x48\x2A\x01");
    let mut runs: Vec<(&[u8], &[u8])> = vec![(b"5", deleted), (b"6", b"")];
    runs.extend([(&b"."[..], &b""[..]); 70]);
    runs.extend([(&b"10"[..], &b""[..]), (b"4", superscript), (b"\r", b"")]);
    assert_eq!(read_file(&create_doc_file(&runs)).unwrap().text, format!("6{}10⁴\n", ".".repeat(70)));
}

/// LibreOffice converted the fixture from a .docx file.
#[test]
fn reads_symbol_fonts_and_form_fields() {
    let document = read_file(include_bytes!("../../../tests/files/form.doc")).unwrap();
    let expected = "Dose: 75 µg, 5 kΩ, ≤ 3.\nSmoker: ☐ Insured: ☒\nPlan: Gold plus\nDrug | Dose\nFolate | 400 µg\n";
    assert_eq!(document.text, expected);
    assert!(document.omissions.is_empty());
}
