//! Writes a picture as inline DrawingML.

use crate::{markup::escape_markup, report::Figure};

const EMUS_PER_TWIP: u64 = 635;
const DRAWING_NAMESPACE: &str = "http://schemas.openxmlformats.org/drawingml/2006";

/// The relationship id of the picture at `figure_index`, and the stem of its file name.
pub fn format_picture_id(figure_index: usize) -> String {
    format!("figure{figure_index}")
}

/// Returns a run with `figure`, scaled to fit a square of `max_size_twips`.
pub fn render_picture(figure: &Figure, figure_index: usize, max_size_twips: usize) -> String {
    let longer_side_px = u64::from(figure.width_px.max(figure.height_px).max(1));
    let to_emus = |length_px: u32| max_size_twips as u64 * EMUS_PER_TWIP * u64::from(length_px) / longer_side_px;
    let extent = format!(r#"cx="{}" cy="{}""#, to_emus(figure.width_px), to_emus(figure.height_px));
    let picture_id = format_picture_id(figure_index);
    let identity =
        format!(r#"id="{}" name="{picture_id}" descr="{}""#, figure_index + 1, escape_markup(&figure.description));
    format!(
        r#"<w:r><w:drawing><wp:inline xmlns:wp="{DRAWING_NAMESPACE}/wordprocessingDrawing">
<wp:extent {extent}/><wp:docPr {identity}/>
<a:graphic xmlns:a="{DRAWING_NAMESPACE}/main"><a:graphicData uri="{DRAWING_NAMESPACE}/picture">
<pic:pic xmlns:pic="{DRAWING_NAMESPACE}/picture"><pic:nvPicPr><pic:cNvPr {identity}/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="{picture_id}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"#
    )
}
