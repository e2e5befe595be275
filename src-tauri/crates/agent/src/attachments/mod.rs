//! The user's attachments as one turn sees them: the files of their libraries, pasted text and the user guide.

mod attached_document;
mod attachment_set;
mod loader;
mod log_state;

pub use attached_document::AttachedDocument;
pub use attachment_set::AttachmentSet;
pub use loader::AttachmentLoader;
pub use log_state::USER_GUIDE;
