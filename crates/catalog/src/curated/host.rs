//! Arguments that claim a public host name: DNS records, domain mappings and CDN aliases.

use std::sync::LazyLock;

use super::table::{Row, Table};

static CLAIMS: LazyLock<Table<HostClaim>> =
    LazyLock::new(|| Table::new(include_str!("../../data/curated/hosts.txt"), HostClaim::read));

/// An argument that claims a host name, or a list of them.
#[derive(Debug)]
pub struct HostClaim {
    /// The argument's dotted path.
    pub attribute: &'static str,
    /// The argument holding a domain that the name is always relative to, `@` being that domain itself.
    pub domain: Option<&'static str>,
    /// The argument that refers to a record's zone by id or resource name. The zone may be private, and a name that
    /// does not end in its domain is relative to it.
    pub zone: Option<&'static str>,
    /// The argument that holds a DNS record's type.
    pub record_type: Option<&'static str>,
}

/// The arguments by which `kind` claims host names.
pub fn host_claims(kind: &str) -> &'static [HostClaim] {
    CLAIMS.get(kind)
}

impl HostClaim {
    fn read(row: &Row) -> Self {
        Self {
            attribute: row.words[0],
            domain: row.option("domain"),
            zone: row.option("zone"),
            record_type: row.option("type"),
        }
    }
}
