//! Proxy auto-config (PAC), which the HTTP library does not read. Windows and macOS download and run the script.
//!
//! Discovery (WPAD) stays off, because any host on a public network can answer it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use proxy_watch::{
    ProxyMode, ProxyStep,
    pac::{PacPolicy, PacResolver},
};
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    task::block_in_place,
};
use url::{Origin, Url};

/// Short, because the script changes when the computer joins another network.
const ROUTE_TTL: Duration = Duration::from_secs(60);

/// Returns the routes to a URL in order of preference. It may block.
type RouteResolver = Box<dyn Fn(&Url) -> Vec<ProxyStep> + Send + Sync>;

pub(crate) struct ProxyAutoConfig {
    resolve_routes: RouteResolver,
    /// The proxy for each origin, and the time at which it was resolved.
    proxies: Mutex<HashMap<Origin, (Option<Url>, Instant)>>,
}

impl ProxyAutoConfig {
    pub(crate) fn from_system() -> Self {
        Self::new(Box::new(|url| resolve_system_routes(url).unwrap_or_default()))
    }

    pub(crate) fn new(resolve_routes: RouteResolver) -> Self {
        Self { resolve_routes, proxies: Mutex::default() }
    }

    /// `None` for a direct connection, which is also the fallback if the script fails, as in a browser. SOCKS proxies
    /// are skipped.
    pub(crate) fn find_proxy(&self, url: &Url) -> Option<Url> {
        let origin = url.origin();
        let mut proxies = self.proxies.lock();
        proxies.retain(|_, (_, resolved_at)| resolved_at.elapsed() < ROUTE_TTL);
        if let Some((proxy_url, _)) = proxies.get(&origin) {
            return proxy_url.clone();
        }
        drop(proxies);

        // The script gets no path or query, which can contain an API key.
        let origin_url = origin.ascii_serialization().parse().ok()?;
        let resolve_routes = || (self.resolve_routes)(&origin_url);
        let can_block = Handle::try_current().is_ok_and(|handle| handle.runtime_flavor() == RuntimeFlavor::MultiThread);
        let routes = if can_block { block_in_place(resolve_routes) } else { resolve_routes() };
        let is_supported =
            |route: &&ProxyStep| matches!(route, ProxyStep::Direct | ProxyStep::Http(_) | ProxyStep::Https(_));
        let proxy_url = routes.iter().find(is_supported).and_then(ProxyStep::to_url);
        self.proxies.lock().insert(origin, (proxy_url.clone(), Instant::now()));
        proxy_url
    }
}

fn resolve_system_routes(url: &Url) -> Result<Vec<ProxyStep>, proxy_watch::Error> {
    let config = proxy_watch::read()?;
    if !matches!(config.effective, ProxyMode::Pac { .. }) {
        return Ok(Vec::new());
    }
    PacResolver::new(PacPolicy::new()).with_system_native()?.resolve_config(&config, url, None)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proxy_watch::pac::parse_find_proxy_result;

    use super::*;

    #[test]
    fn selects_the_first_supported_route_of_the_script_result() {
        for (script_result, expected) in [
            ("PROXY proxy.example:3128; DIRECT", Some("http://proxy.example:3128/")),
            ("SOCKS5 socks.example:1080; HTTPS proxy.example:8443", Some("https://proxy.example:8443/")),
            ("DIRECT; PROXY proxy.example:3128", None),
        ] {
            let config = ProxyAutoConfig::new(Box::new(|_| parse_find_proxy_result(script_result).unwrap()));
            let proxy_url = config.find_proxy(&"https://a.example/".parse().unwrap());
            assert_eq!(proxy_url.as_ref().map(Url::as_str), expected, "{script_result}");
        }
    }

    #[test]
    fn resolves_each_origin_once_and_without_its_query() {
        let resolved_urls = Arc::new(Mutex::new(Vec::new()));
        let config = ProxyAutoConfig::new(Box::new({
            let resolved_urls = resolved_urls.clone();
            move |url| {
                resolved_urls.lock().push(url.to_string());
                Vec::new()
            }
        }));
        for url in ["https://a.example/search?api_key=secret", "https://a.example/other", "https://b.example/"] {
            assert_eq!(config.find_proxy(&url.parse().unwrap()), None);
        }
        assert_eq!(*resolved_urls.lock(), ["https://a.example/", "https://b.example/"]);
    }
}
