//! E-mail (.eml and .msg) with its attachments, and web pages that are saved in the same MIME format (.mhtml).

mod compressed_rtf;
mod mime_message;
mod outlook;
mod writer;

pub use mime_message::read_mime_message;
pub use outlook::read_outlook_message;
pub use writer::AttachmentParser;
