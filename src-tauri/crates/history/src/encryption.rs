//! Encryption of sled values with one key for each namespace.
//!
//! sled keeps removed and replaced values on disk. Destroying a namespace's key makes those unreadable without
//! rewriting the database. The key is stored in plain text, so this does not protect a conversation that exists.

use chacha20poly1305::{
    XChaCha20Poly1305,
    aead::{Aead, KeyInit, Payload},
};
use serde::de::IgnoredAny;

const KEY_BYTES: usize = 32;
const NONCE_BYTES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EncryptionKey([u8; KEY_BYTES]);

/// Converts a value as sled stores it to its JSON.
pub trait ValueDecoder {
    /// `None` if `stored_value` is corrupt or was encrypted with another key.
    fn decode_stored_value(&self, sled_key: &[u8], stored_value: &[u8]) -> Option<Vec<u8>>;
}

/// The decoder for a format 1 database, whose values are not encrypted.
pub struct Unencrypted;

impl ValueDecoder for Unencrypted {
    fn decode_stored_value(&self, _sled_key: &[u8], stored_value: &[u8]) -> Option<Vec<u8>> {
        // A format 2 database is read this way too if the version file is lost, and its ciphertext is not JSON.
        serde_json::from_slice::<IgnoredAny>(stored_value).is_ok().then(|| stored_value.into())
    }
}

impl ValueDecoder for EncryptionKey {
    fn decode_stored_value(&self, sled_key: &[u8], stored_value: &[u8]) -> Option<Vec<u8>> {
        let (nonce, ciphertext) = stored_value.split_first_chunk::<NONCE_BYTES>()?;
        self.create_cipher().decrypt(&(*nonce).into(), Payload { msg: ciphertext, aad: sled_key }).ok()
    }
}

impl EncryptionKey {
    pub fn generate_random() -> Self {
        Self(generate_random_bytes())
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        let mut bytes = [0; KEY_BYTES];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        Some(Self(bytes))
    }

    pub fn to_hex(self) -> String {
        hex::encode(self.0)
    }

    /// Returns a random nonce followed by the ciphertext, which decrypts only under the same `sled_key`.
    pub fn encrypt_value(&self, sled_key: &[u8], value: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = generate_random_bytes();
        let ciphertext = self.create_cipher().encrypt(&nonce.into(), Payload { msg: value, aad: sled_key });
        [&nonce[..], &ciphertext.expect("a record is shorter than the cipher's limit of 256 GB")].concat()
    }

    fn create_cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }
}

fn generate_random_bytes<const LENGTH: usize>() -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).expect("the operating system provides random numbers");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decrypts_only_with_the_same_encryption_key_and_sled_key() {
        let key = EncryptionKey::generate_random();
        let stored_value = key.encrypt_value(b"log/a/1", b"quince");
        let parsed_key = EncryptionKey::from_hex(&key.to_hex()).unwrap();
        assert_eq!(parsed_key.decode_stored_value(b"log/a/1", &stored_value).unwrap(), b"quince");
        assert_eq!(key.decode_stored_value(b"log/a/2", &stored_value), None);
        assert_eq!(EncryptionKey::generate_random().decode_stored_value(b"log/a/1", &stored_value), None);
    }
}
