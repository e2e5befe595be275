//! Renders a page of a PDF or an image file for display, and locates highlighted text on it.

mod alignment;
mod child;
mod highlights;
mod page_image;
#[cfg(test)]
mod tests;

pub use self::{
    child::{render_page_image, serve_renderer_if_child},
    page_image::has_page_images,
};
