//! The limits on one attachment.

use footnote_domain::AttachmentLimit;

/// Counts entries of every kind under one root, which bounds the time spent if a whole disk is attached.
pub const MAX_DIRECTORY_ENTRIES: usize = 200_000;
pub const MAX_FILE_BYTES: u64 = 200_000_000;
pub const MAX_PASTED_BYTES: usize = 5_000_000;

pub const ENTRY_LIMIT: AttachmentLimit = AttachmentLimit::Files { max_count: MAX_DIRECTORY_ENTRIES };

#[derive(Clone, Copy)]
pub struct LibraryLimits {
    pub max_documents: usize,
    pub max_total_file_bytes: u64,
    pub max_text_bytes: usize,
}

impl LibraryLimits {
    pub const ON_DISK: Self =
        Self { max_documents: 50_000, max_total_file_bytes: 100_000_000_000, max_text_bytes: 4_000_000_000 };
    /// A private conversation holds all of its text in memory.
    pub const IN_MEMORY: Self = Self { max_text_bytes: 250_000_000, ..Self::ON_DISK };

    pub fn get_text_limit(&self) -> AttachmentLimit {
        AttachmentLimit::TextSize { max_bytes: self.max_text_bytes }
    }
}

/// The number and total size of the documents accepted so far.
pub struct DocumentQuota {
    limits: LibraryLimits,
    document_count: usize,
    total_bytes: u64,
}

impl DocumentQuota {
    pub fn new(limits: LibraryLimits) -> Self {
        Self { limits, document_count: 0, total_bytes: 0 }
    }

    /// Counts a document of `size_bytes`, or returns the limit that it would exceed.
    pub fn add_document(&mut self, size_bytes: u64) -> Result<(), AttachmentLimit> {
        let LibraryLimits { max_documents, max_total_file_bytes, .. } = self.limits;
        if self.document_count >= max_documents {
            return Err(AttachmentLimit::Documents { max_count: max_documents });
        }
        if self.total_bytes.saturating_add(size_bytes) > max_total_file_bytes {
            return Err(AttachmentLimit::TotalFileSize { max_bytes: max_total_file_bytes });
        }
        self.document_count += 1;
        self.total_bytes += size_bytes;
        Ok(())
    }
}
