//! [`ConsentFiles`]: the stored grants. Each is one file in its attachment's object directory, so it is removed, along
//! with the attachment's name, when the last conversation with that attachment is deleted.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use footnote_domain::{ConsentGrant, ContentHash};
use footnote_platform::remove_file;

use crate::store::{ObjectStore, default_if_not_found};

const FILE_NAME_PREFIX: &str = "consent-";

pub struct ConsentFiles {
    objects: Arc<ObjectStore>,
}

impl ConsentFiles {
    pub fn new(objects: Arc<ObjectStore>) -> Self {
        Self { objects }
    }

    fn get_grant_path(&self, attachment_id: ContentHash, host: &str) -> PathBuf {
        let host_hash = ContentHash::from_parts(&[host.as_bytes()]);
        self.objects.get_object_directory(attachment_id).join(format!("{FILE_NAME_PREFIX}{host_hash}.json"))
    }

    /// A file that cannot be read or parsed is no grant.
    pub fn has_grant(&self, attachment_id: ContentHash, host: &str) -> bool {
        read_grant(&self.get_grant_path(attachment_id, host)).is_some()
    }

    /// Fails with `ErrorKind::NotFound` if no conversation references the attachment.
    pub fn save_grant(&self, grant: &ConsentGrant) -> io::Result<()> {
        self.objects.mark_object(grant.attachment_id)?;
        fs::write(self.get_grant_path(grant.attachment_id, &grant.host), serde_json::to_vec(grant)?)
    }

    /// Succeeds if there is no such grant. Needs no free disk space.
    pub fn remove_grant(&self, attachment_id: ContentHash, host: &str) -> io::Result<()> {
        default_if_not_found(remove_file(self.get_grant_path(attachment_id, host)))
    }

    pub fn list_grants(&self) -> Vec<ConsentGrant> {
        let entries = self.objects.list_marked_directories().flat_map(fs::read_dir).flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(FILE_NAME_PREFIX))
            .filter_map(|entry| read_grant(&entry.path()))
            .collect()
    }
}

fn read_grant(path: &Path) -> Option<ConsentGrant> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_store(directory: &Path) -> (ConsentFiles, ConsentGrant) {
        let attachment_id = ContentHash::from_parts(&[b"lease"]);
        let objects = Arc::new(ObjectStore::new(directory.into()));
        objects.add_reference("conversation", attachment_id).unwrap();
        let grant = ConsentGrant { attachment_name: "lease.txt".into(), attachment_id, host: "model.test".into() };
        let store = ConsentFiles::new(objects);
        store.save_grant(&grant).unwrap();
        (store, grant)
    }

    #[test]
    fn limits_a_grant_to_one_attachment_and_one_host() {
        let directory = tempfile::tempdir().unwrap();
        let (store, grant) = create_store(directory.path());
        assert!(store.has_grant(grant.attachment_id, "model.test"));
        assert!(!store.has_grant(grant.attachment_id, "model.test:8080"));
        assert!(!store.has_grant(ContentHash::from_parts(&[b"will"]), "model.test"));
        assert_eq!(store.list_grants(), std::slice::from_ref(&grant));

        store.remove_grant(grant.attachment_id, &grant.host).unwrap();
        assert!(!store.has_grant(grant.attachment_id, &grant.host));
    }

    #[test]
    fn removes_a_grant_with_the_last_reference_to_its_attachment() {
        let directory = tempfile::tempdir().unwrap();
        let (store, grant) = create_store(directory.path());
        store.objects.release_owner("conversation").unwrap();
        assert_eq!(store.list_grants(), []);
        assert_eq!(store.save_grant(&grant).unwrap_err().kind(), io::ErrorKind::NotFound);
        assert_eq!(store.objects.list_marked_directories().count(), 0);
    }

    #[test]
    fn ignores_a_truncated_grant_file() {
        let directory = tempfile::tempdir().unwrap();
        let (store, grant) = create_store(directory.path());
        fs::write(store.get_grant_path(grant.attachment_id, &grant.host), "{\"attach").unwrap();
        assert!(!store.has_grant(grant.attachment_id, &grant.host));
    }
}
