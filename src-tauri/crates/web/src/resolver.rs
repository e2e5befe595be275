//! DNS pinning and the per-host connection limit for page fetches.

use std::{collections::HashMap, net::SocketAddr, sync::Arc};

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::{net::lookup_host, sync::Semaphore};

const MAX_CONNECTIONS_PER_HOST: usize = 6;

struct PinnedHost {
    addresses: Vec<SocketAddr>,
    connection_permits: Arc<Semaphore>,
}

/// Resolves each host to the IP addresses that passed validation. This prevents DNS rebinding, where a name resolves to
/// a public address for the validation and to a private one for the request.
#[derive(Default)]
pub(crate) struct PinnedResolver {
    hosts: Mutex<HashMap<String, PinnedHost>>,
}

impl PinnedResolver {
    /// Pins `host` to `addresses`, and returns the semaphore that limits concurrent connections to it.
    pub(crate) fn pin_host(&self, host: String, addresses: Vec<SocketAddr>) -> Arc<Semaphore> {
        let mut hosts = self.hosts.lock();
        let pinned_host = hosts.entry(host).or_insert_with(|| PinnedHost {
            addresses: Vec::new(),
            connection_permits: Arc::new(Semaphore::new(MAX_CONNECTIONS_PER_HOST)),
        });
        pinned_host.addresses = addresses;
        pinned_host.connection_permits.clone()
    }
}

impl Resolve for PinnedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let pinned_addresses = self.hosts.lock().get(name.as_str()).map(|host| host.addresses.clone());
        Box::pin(async move {
            let addresses = match pinned_addresses {
                Some(addresses) => addresses,
                // Every page's host is pinned before its request, so `name` is the system proxy.
                None => lookup_host((name.as_str(), 0)).await?.collect(),
            };
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
