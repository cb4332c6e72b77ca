//! Texts whose form says which object they mean: ARNs, endpoints, image names and resource paths.
//!
//! An unknown part of a text is written `*`.

use infralint_catalog::Role;

use crate::Referent;

/// Hosts whose first label is an object's name.
const ENDPOINTS: &[(&str, Role)] = &[
    (".azurecr.io", Role::Registry),
    (".cache.amazonaws.com", Role::Cache),
    (".core.windows.net", Role::Bucket),
    (".database.azure.com", Role::Database),
    (".database.windows.net", Role::Database),
    (".documents.azure.com", Role::Database),
    (".rds.amazonaws.com", Role::Database),
    (".redis.cache.windows.net", Role::Cache),
    (".redshift.amazonaws.com", Role::Database),
    (".search.windows.net", Role::DataStore),
    (".servicebus.windows.net", Role::Queue),
    (".storage.googleapis.com", Role::Bucket),
    (".vault.azure.net", Role::Secret),
];

/// The segments that precede an object's name in Google's and Azure's paths.
const COLLECTIONS: &[(&str, Role)] = &[
    ("buckets", Role::Bucket),
    ("databaseAccounts", Role::Database),
    ("datasets", Role::Table),
    ("dnsZones", Role::DnsZone),
    ("flexibleServers", Role::Database),
    ("managedZones", Role::DnsZone),
    ("networks", Role::Network),
    ("privateDnsZones", Role::DnsZone),
    ("queues", Role::Queue),
    ("registries", Role::Registry),
    ("repositories", Role::Registry),
    ("servers", Role::Database),
    ("storageAccounts", Role::Bucket),
    ("subscriptions", Role::Queue),
    ("vaults", Role::Secret),
    ("virtualNetworks", Role::Network),
];

/// What a text says about the object that it means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Locator<'a> {
    pub(crate) name: &'a str,
    pub(crate) referent: Referent,
    pub(crate) account: Option<&'a str>,
    pub(crate) region: Option<&'a str>,
    pub(crate) vault: Option<&'a str>,
}

/// The locators in a text, which may be a whole script or connection string.
pub(crate) fn find(text: &str) -> Vec<Locator<'_>> {
    let setting = |name: &str| text.split_once(name)?.1.split([';', ')']).next();
    let mut found = Vec::new();
    if text.starts_with("@Microsoft.KeyVault(") {
        found.extend(setting("VaultName=").into_iter().flat_map(|vault| in_vault(vault, setting("SecretName="))));
    }
    if text.contains("DefaultEndpointsProtocol=") {
        found.extend(setting("AccountName=").map(|account| Locator::object(account, Role::Bucket)));
    }
    for word in words_with_separators(text) {
        match word.strip_prefix("arn:") {
            Some(rest) => found.extend(arn(rest)),
            None => found.extend(address(word)),
        }
    }
    found.retain(|locator| !locator.name.is_empty() && !locator.name.contains('*'));
    found
}

/// The words with two or more of `:`, `/` and `.`, as every form has. The rest of a long document is only skimmed.
fn words_with_separators(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let ends_word = |byte: &u8| {
        matches!(byte, 0..=b' ' | b'"' | b'\'' | b'\\' | b',' | b';' | b'=' | b'(' | b')' | b'[' | b']' | b'?')
    };
    let words = std::iter::from_fn(move || {
        let first = end + memchr::memchr3(b':', b'/', b'.', &bytes[end..])?;
        let start = bytes[..first].iter().rposition(ends_word).map_or(0, |at| at + 1);
        end = bytes[first..].iter().position(ends_word).map_or(bytes.len(), |length| first + length);
        let has_second = bytes[first + 1..end].iter().any(|byte| matches!(byte, b':' | b'/' | b'.'));
        Some(has_second.then(|| &text[start..end]))
    });
    words.flatten()
}

impl<'a> Locator<'a> {
    fn object(name: &'a str, role: Role) -> Self {
        Self { name, referent: Referent::Object(role), account: None, region: None, vault: None }
    }

    fn secret(name: &'a str) -> Self {
        Self { referent: Referent::Secret, ..Self::object(name, Role::Secret) }
    }

    fn within(self, account: &'a str, region: &'a str) -> Self {
        let stated = |part: &'a str| Some(part).filter(|part| !part.is_empty());
        Self { account: stated(account), region: stated(region), ..self }
    }
}

fn arn(rest: &str) -> Option<Locator<'_>> {
    let [_partition, service, region, account, resource] = rest.splitn(5, ':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let segment = |index| resource.split([':', '/']).nth(index);
    let locator = match service {
        "s3" => Locator::object(segment(0)?, Role::Bucket),
        "sqs" => Locator::object(resource, Role::Queue),
        "kinesis" => Locator::object(segment(1)?, Role::Queue),
        "dynamodb" | "rds" | "redshift" => Locator::object(segment(1)?, Role::Database),
        "elasticache" => Locator::object(segment(1)?, Role::Cache),
        "es" => Locator::object(segment(1)?, Role::DataStore),
        "ecr" => Locator::object(resource.strip_prefix("repository/")?, Role::Registry),
        "secretsmanager" => Locator::secret(without_random_suffix(resource.split(':').nth(1)?)),
        _ => return None,
    };
    Some(locator.within(account, region))
}

/// Secrets Manager ends an ARN with six random characters, which policies match with wildcards. Six lower-case
/// letters are far more likely to be a word of the name.
fn without_random_suffix(name: &str) -> &str {
    let is_random = |suffix: &str| {
        let is_word = suffix.bytes().all(|byte| byte.is_ascii_lowercase());
        suffix.is_empty() || suffix == "*" || suffix.len() == 6 && !is_word
    };
    name.rsplit_once('-').filter(|(_, suffix)| is_random(suffix)).map_or(name.trim_end_matches('*'), |(stem, _)| stem)
}

fn address(word: &str) -> Vec<Locator<'_>> {
    let (scheme, rest) = word.split_once("://").unwrap_or(("", word));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default().trim_start_matches("tcp:");
    let host = host.split(':').next().unwrap_or_default();
    let (label, domain) = host.split_once('.').unwrap_or((host, ""));
    let segment = |index| path.split('/').nth(index).unwrap_or_default();
    let is_aws = host.ends_with(".amazonaws.com");

    let locator = if matches!(scheme, "s3" | "s3a" | "gs") {
        Locator::object(host, Role::Bucket)
    } else if domain == "vault.azure.net" {
        return in_vault(label, (segment(0) == "secrets").then(|| segment(1))).collect();
    } else if let Some((_, role)) = ENDPOINTS.iter().find(|(suffix, _)| host.ends_with(suffix)) {
        Locator::object(label, *role)
    } else if let Some(region) = domain.strip_prefix("dkr.ecr.").filter(|_| is_aws) {
        let repository = path.split([':', '@']).next().unwrap_or_default();
        Locator::object(repository, Role::Registry).within(label, region.trim_end_matches(".amazonaws.com"))
    } else if is_aws && label == "sqs" {
        Locator::object(segment(1), Role::Queue).within(segment(0), domain.trim_end_matches(".amazonaws.com"))
    } else if is_aws && label == "s3" || host == "storage.googleapis.com" {
        Locator::object(segment(0), Role::Bucket)
    } else if let Some((bucket, _)) = host.rsplit_once(".s3").filter(|_| is_aws) {
        Locator::object(bucket, Role::Bucket)
    } else if domain == "pkg.dev" {
        Locator::object(segment(1), Role::Registry).within(segment(0), "")
    } else {
        return resource_path(rest).or_else(|| sql_connection(word)).into_iter().collect();
    };
    vec![locator]
}

fn in_vault<'a>(vault: &'a str, secret: Option<&'a str>) -> impl Iterator<Item = Locator<'a>> {
    let secret = secret.filter(|_| !vault.contains('*'));
    let secret = secret.map(|name| Locator { vault: Some(vault), ..Locator::secret(name) });
    std::iter::once(Locator::object(vault, Role::Secret)).chain(secret)
}

/// `projects/PROJECT/…/secrets/NAME` or `/subscriptions/ID/…/storageAccounts/NAME`.
fn resource_path(path: &str) -> Option<Locator<'_>> {
    let mut segments = path.split('/').skip_while(|segment| !matches!(*segment, "projects" | "subscriptions"));
    let account = segments.nth(1)?;
    let segments: Vec<&str> = segments.collect();
    let locator = segments.windows(2).find_map(|pair| {
        let role = COLLECTIONS.iter().find(|(collection, _)| collection.eq_ignore_ascii_case(pair[0]));
        let object = role.map(|(_, role)| Locator::object(pair[1], *role));
        object.or_else(|| (pair[0] == "secrets").then(|| Locator::secret(pair[1])))
    })?;
    Some(locator.within(account, ""))
}

/// Cloud SQL's `PROJECT:REGION:INSTANCE`, alone or as the name of a socket.
fn sql_connection(word: &str) -> Option<Locator<'_>> {
    let [project, region, name] = word.trim_start_matches("/cloudsql/").splitn(4, ':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_region = region.contains('-') && region.ends_with(|last: char| last.is_ascii_digit());
    is_region.then(|| Locator::object(name, Role::Database).within(project, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> String {
        let described = |Locator { name, referent, account, vault, .. }| {
            let sort = if let Referent::Object(role) = referent { role.noun() } else { "value" };
            format!("{sort} {name} {}", account.or(vault).unwrap_or("-"))
        };
        find(text).into_iter().map(described).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn each_cloud_has_its_forms() {
        for (text, expected) in [
            ("arn:aws:s3:::media/uploads/*", "bucket media -"),
            ("arn:aws:dynamodb:eu-west-1:111:table/orders/index/*", "database orders 111"),
            ("arn:aws:secretsmanager:eu-west-1:111:secret:app/db-Ab12Cd:password::", "value app/db 111"),
            ("arn:aws:secretsmanager:*:*:secret:app-secret", "value app-secret *"),
            ("aws s3 sync s3://media/a . && curl https://a.b.s3.amazonaws.com/x", "bucket media -, bucket a.b -"),
            ("111.dkr.ecr.eu-west-1.amazonaws.com/team/api:1.2", "registry team/api 111"),
            ("https://sqs.eu-west-1.amazonaws.com/111/jobs", "queue jobs 111"),
            ("postgres://app:pw@orders.c1.eu-west-1.rds.amazonaws.com:5432/app", "database orders -"),
            ("us-docker.pkg.dev/shop/images/api", "registry images shop"),
            ("projects/shop/secrets/token/versions/latest", "value token shop"),
            ("/cloudsql/shop:us-east1:ledger", "database ledger shop"),
            ("Server=tcp:orders.database.windows.net,1433;Database=app", "database orders -"),
            ("DefaultEndpointsProtocol=https;AccountName=files;AccountKey=*", "bucket files -"),
            ("@Microsoft.KeyVault(VaultName=kv;SecretName=token)", "secret kv -, value token kv"),
            ("@Microsoft.KeyVault(SecretUri=https://kv.vault.azure.net/secrets/token/)", "secret kv -, value token kv"),
            ("/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/hub", "network hub s"),
        ] {
            assert_eq!(found(text), expected, "{text}");
        }
    }

    #[test]
    fn patterns_and_other_texts_locate_nothing() {
        for text in
            ["arn:aws:s3:::media-*", "arn:aws:iam::111:role/app", "arn:", "12:30:00", "https://acme.io/a", "é/:"]
        {
            assert_eq!(found(text), "", "{text}");
        }
    }
}
