//! Classifies IP addresses and host names as public or private, to prevent server-side request forgery (SSRF).
//! No function here performs I/O.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::LazyLock,
};

use ipnet::IpNet;
use url::{Host, Url};

/// From IANA's special-purpose address registries.
static RESERVED_NETWORKS: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
     192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
     2001::/23 2001:db8::/32 2002::/16 3fff::/20"
        .split_whitespace()
        .map(|network| network.parse().expect("RESERVED_NETWORKS is in CIDR notation"))
        .collect()
});

const PRIVATE_TOP_LEVEL_DOMAINS: &[&str] =
    &["local", "localhost", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa"];

pub fn is_public_ip(ip: IpAddr) -> bool {
    let ip = match ip {
        IpAddr::V6(ipv6) => match extract_embedded_ipv4(ipv6) {
            Some(ipv4) => IpAddr::V4(ipv4),
            None if is_global_unicast(ipv6) => ip,
            None => return false,
        },
        IpAddr::V4(_) => ip,
    };
    !RESERVED_NETWORKS.iter().any(|network| network.contains(&ip))
}

/// Returns the addresses of a DNS answer for `hostname` that a page may be fetched from, or `None` if it is private.
///
/// A proxy in fake-IP mode, such as Clash or sing-box, answers every query with an address in 198.18.0.0/15, and
/// forwards connections to it by name. It may add an IPv6 address, which is indistinguishable from a private one.
pub fn select_public_addresses(hostname: &str, mut addresses: Vec<SocketAddr>) -> Option<Vec<SocketAddr>> {
    let is_fake_ip =
        |address: &SocketAddr| matches!(address.ip(), IpAddr::V4(ip) if matches!(ip.octets(), [198, 18 | 19, ..]));
    if is_public_hostname(hostname) && addresses.iter().any(is_fake_ip) {
        let has_private_ipv4 =
            addresses.iter().any(|address| address.is_ipv4() && !is_fake_ip(address) && !is_public_ip(address.ip()));
        addresses.retain(is_fake_ip);
        return (!has_private_ipv4).then_some(addresses);
    }
    addresses.iter().all(|address| is_public_ip(address.ip())).then_some(addresses)
}

/// Whether `ip` is in 2000::/3.
fn is_global_unicast(ip: Ipv6Addr) -> bool {
    ip.segments()[0] >> 13 == 0b001
}

/// The IPv4 address within a NAT64 or IPv4-mapped address. IPv6-only networks reach every IPv4 site through NAT64, so
/// its prefix cannot be rejected outright.
fn extract_embedded_ipv4(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    match ip.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => Some(Ipv4Addr::from_bits(ip.to_bits() as u32)),
        _ => ip.to_ipv4_mapped(),
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        Some(Host::Domain(hostname)) => hostname == "localhost",
        None => false,
    }
}

pub fn is_public_hostname(hostname: &str) -> bool {
    hostname
        .trim_end_matches('.')
        .rsplit_once('.')
        .is_some_and(|(_, top_level_domain)| !PRIVATE_TOP_LEVEL_DOMAINS.contains(&top_level_domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_public_ip_literal(host: &str) -> bool {
        match Url::parse(&format!("http://{host}/")).unwrap().host().unwrap() {
            Host::Ipv4(ip) => is_public_ip(ip.into()),
            Host::Ipv6(ip) => is_public_ip(ip.into()),
            Host::Domain(hostname) => panic!("expected an IP literal, got the host name {hostname}"),
        }
    }

    #[test]
    fn rejects_private_ips_in_every_notation() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 017700000001 0 10.1.2.3 172.31.255.255 192.168.0.1 169.254.1.1 \
            100.64.0.1 224.0.0.1 255.255.255.255 [::] [::1] [fe80::1] [fc00::1] [ff02::1] [::ffff:10.0.0.1] \
            [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::] [2001::1] [2001:db8::1]";
        for host in hosts.split_whitespace() {
            assert!(!is_public_ip_literal(host), "{host}");
        }
    }

    #[test]
    fn accepts_ips_adjacent_to_private_ranges() {
        for host in "11.0.0.1 172.15.0.1 172.32.0.1 100.128.0.1 223.1.1.1 [2a00::1] [64:ff9b::b00:1]".split(' ') {
            assert!(is_public_ip_literal(host), "{host}");
        }
    }

    #[test]
    fn classifies_ipv4_mapped_address_like_its_ipv4_address() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let ip = Ipv4Addr::from_bits(rng.u32(..));
            assert_eq!(is_public_ip(ip.into()), is_public_ip(ip.to_ipv6_mapped().into()), "{ip}");
            assert!(!(is_public_ip(ip.into()) && (ip.is_private() || ip.is_loopback())), "{ip}");
        }
    }

    #[test]
    fn accepts_a_fake_ip_only_as_the_dns_answer_for_a_public_name() {
        let parse_addresses = |ips: &str| ips.split(' ').map(|ip| SocketAddr::new(ip.parse().unwrap(), 0)).collect();
        for (hostname, answer, expected) in [
            ("a.example", "198.18.0.182", Some("198.18.0.182")),
            ("a.example", "fdfe:dcba:9876::b4 198.19.0.1", Some("198.19.0.1")),
            ("a.example", "198.19.0.1 10.0.0.1", None),
            ("a.example", "11.0.0.1", Some("11.0.0.1")),
            ("a.example", "11.0.0.1 10.0.0.1", None),
            ("router.lan", "198.18.0.182", None),
        ] {
            let addresses = select_public_addresses(hostname, parse_addresses(answer));
            assert_eq!(addresses, expected.map(parse_addresses), "{hostname} {answer}");
        }
        assert!(!is_public_ip_literal("198.18.0.182"));
    }
}
