//! The probe of the proxy. It sends nothing itself, and derives its result from the requests of the other probes.

use footnote_domain::{AppError, ErrorCode, ProbeFinding, ProbeKind, ProbeName, ProbeStatus, WebError};
use footnote_web::is_loopback;
use url::Url;

use super::probe::Probe;

/// `find_proxy` returns the `host:port` of the proxy for a URL. The duration is that of the deciding request.
pub fn derive_proxy_probe(service_probes: &[Probe], find_proxy: impl Fn(&Url) -> Option<String>) -> Probe {
    let remote_probes: Vec<(&Probe, Option<String>)> = service_probes
        .iter()
        .filter(|probe| was_request_attempted(probe))
        .filter_map(|probe| probe.base_url.as_ref().filter(|url| !is_loopback(url)).map(|url| (probe, find_proxy(url))))
        .collect();
    let proxied_probes = remote_probes.iter().filter_map(|(probe, proxy)| Some((*probe, proxy.clone()?)));
    // Any reply shows that the proxy works. Without one, the proxy's own error is the most specific.
    let deciding_probe = proxied_probes
        .min_by_key(|(probe, _)| (!has_reply(probe), get_error_code(probe) != Some(ErrorCode::Proxy), probe.duration));
    let is_offline = !remote_probes.is_empty() && remote_probes.iter().all(|(probe, _)| is_unreachable(probe));
    let duration = deciding_probe.as_ref().and_then(|(probe, _)| probe.duration);
    let finding = match deciding_probe {
        Some((probe, proxy)) if has_reply(probe) => ProbeFinding::ProxyWorks { proxy },
        Some((probe, _)) if get_error_code(probe) == Some(ErrorCode::Proxy) => probe.finding.clone(),
        Some((_, proxy)) => ProbeFinding::ProxyUnconfirmed { proxy },
        None if is_offline => ProbeFinding::NoProxyAndOffline,
        None => ProbeFinding::NoProxy,
    };
    Probe { duration, ..Probe::new(ProbeKind::Proxy, ProbeName::Proxy, finding) }
}

fn was_request_attempted(probe: &Probe) -> bool {
    let is_refused_locally = matches!(
        probe.finding,
        ProbeFinding::Error(
            AppError::Engine(_)
                | AppError::Web(
                    WebError::HostNotAllowed { .. } | WebError::MissingSearchKey { .. } | WebError::MalformedKey
                )
        )
    );
    probe.get_status() != ProbeStatus::Skipped && !is_refused_locally
}

fn get_error_code(probe: &Probe) -> Option<ErrorCode> {
    if let ProbeFinding::Error(error) = &probe.finding { Some(error.get_code()) } else { None }
}

fn is_unreachable(probe: &Probe) -> bool {
    get_error_code(probe) == Some(ErrorCode::Offline) || matches!(probe.finding, ProbeFinding::TimedOut { .. })
}

/// An error response of the service counts as a reply.
fn has_reply(probe: &Probe) -> bool {
    !is_unreachable(probe) && !matches!(get_error_code(probe), Some(ErrorCode::Proxy | ErrorCode::Certificate))
}

#[cfg(test)]
mod tests {
    use footnote_domain::ConnectionFailure;

    use super::*;

    const PROXY: &str = "proxy.test:8080";

    fn derive_finding(proxy: Option<&str>, errors: &[&WebError]) -> ProbeFinding {
        let build_probe = |error: &&WebError| Probe {
            base_url: "https://engine.test".parse().ok(),
            ..Probe::new(ProbeKind::SearchEngine, ProbeName::Proxy, ProbeFinding::Error((*error).clone().into()))
        };
        derive_proxy_probe(&Vec::from_iter(errors.iter().map(build_probe)), |_| proxy.map(String::from)).finding
    }

    #[test]
    fn derives_the_state_of_the_proxy_from_the_requests_that_were_sent() {
        let unreachable = WebError::ServiceUnreachable { service: "A".into(), cause: ConnectionFailure::Timeout };
        let proxy_error = WebError::ProxyFailed { proxy: PROXY.into(), cause: ConnectionFailure::Unknown };
        let rejected_key = WebError::InvalidSearchKey { engine: "A".into() };
        let not_allowed = WebError::HostNotAllowed { host: "engine.test".into() };
        for (proxy, errors, expected_finding) in [
            (None, [&unreachable, &rejected_key], ProbeFinding::NoProxy),
            (None, [&not_allowed, &not_allowed], ProbeFinding::NoProxy),
            (None, [&unreachable, &not_allowed], ProbeFinding::NoProxyAndOffline),
            (Some(PROXY), [&proxy_error, &rejected_key], ProbeFinding::ProxyWorks { proxy: PROXY.into() }),
            (Some(PROXY), [&unreachable, &proxy_error], ProbeFinding::Error(proxy_error.clone().into())),
            (Some(PROXY), [&unreachable, &not_allowed], ProbeFinding::ProxyUnconfirmed { proxy: PROXY.into() }),
        ] {
            assert_eq!(derive_finding(proxy, &errors), expected_finding, "{proxy:?} {errors:?}");
        }
    }
}
