//! "Test connections" and `footnote-cli doctor`: probes the keychain, the data directory, the proxy, and each model and
//! search engine of the settings.
//!
//! A probe sends only a constant, so it needs no consent and is not part of any conversation's egress log. It uses the
//! same clients as a turn, and therefore the same host allowlist, proxy and keys.

mod cost_ledger;
mod local_probes;
mod probe;
mod proxy;
mod run;
mod service_probes;

pub use run::run_doctor;
