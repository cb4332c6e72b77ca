//! The providers held, and the choice among their major versions.

use super::release::Release;
use super::resource::Resource;

/// Embeds a provider's files from `data/generated`: the resource types of these majors, and the data sources of those.
macro_rules! provider {
    ($name:literal, $($major:literal)+; $($data:literal)*) => {{
        static RESOURCES: [Release; [$($major),+].len()] = [$(release!($name, $major, ".tsv")),+];
        static DATA_SOURCES: [Release; <[u32]>::len(&[$($data),*])] = [$(release!($name, $data, ".data.tsv")),*];
        Provider { name: $name, releases: &RESOURCES, data_releases: &DATA_SOURCES }
    }};
}

macro_rules! release {
    ($provider:literal, $major:literal, $extension:literal) => {
        Release::new($major, include_str!(concat!("../../data/generated/", $provider, "-", $major, $extension)))
    };
}

static PROVIDERS: [Provider; 8] = [
    provider!("aws", 6 5 4; 6 5 4),
    provider!("azurerm", 4 3; 4 3),
    provider!("google", 7 6; 7 6),
    provider!("null", 3; 3),
    provider!("random", 3;),
    provider!("terraform", 1; 1),
    provider!("time", 0;),
    provider!("tls", 4; 4),
];

/// A provider whose resource types the catalogue holds.
pub struct Provider {
    name: &'static str,
    /// Newest first. Each older one holds only its differences from the one before it.
    releases: &'static [Release],
    /// The same for its data sources, if it has any.
    data_releases: &'static [Release],
}

/// Every provider held, sorted by name.
pub fn providers() -> &'static [Provider] {
    &PROVIDERS
}

/// The provider called `name`, such as `aws`. `google-beta` has the facts of `google`.
pub fn provider(name: &str) -> Option<&'static Provider> {
    let name = if name == "google-beta" { "google" } else { name };
    PROVIDERS.iter().find(|provider| provider.name == name)
}

/// The provider that the prefix of `kind` implies, whether or not it has that type.
pub fn provider_of(kind: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| kind.strip_prefix(provider.name).is_some_and(|rest| rest.starts_with('_')))
}

impl Provider {
    /// The name without a namespace, which is also the prefix of its resource types.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The major versions held, newest first.
    pub fn majors(&self) -> impl Iterator<Item = u32> + use<> {
        self.releases.iter().map(Release::major)
    }

    /// The releases that the facts were taken from, such as `6.46.0`, newest first.
    pub fn versions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.releases.iter().map(Release::version)
    }

    /// The release nearest to `major` among those that have the resource type `kind`, and its facts.
    pub(super) fn resource(&self, kind: &str, major: Option<u32>) -> Option<(&'static Release, &'static Resource)> {
        nearest(self.releases, kind, major)
    }

    pub(super) fn data_source(&self, kind: &str, major: Option<u32>) -> Option<&'static Resource> {
        nearest(self.data_releases, kind, major).map(|(_, facts)| facts)
    }

    /// Its resource types in any major version held, in no order and with repeats.
    pub fn kinds(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.releases.iter().flat_map(Release::kinds)
    }

    /// Its data sources in any major version held, in no order and with repeats.
    pub fn data_kinds(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.data_releases.iter().flat_map(Release::kinds)
    }
}

/// The release nearest to `major` among those that have `kind`, and its facts. The newer wins a tie.
fn nearest(
    releases: &'static [Release],
    kind: &str,
    major: Option<u32>,
) -> Option<(&'static Release, &'static Resource)> {
    let wanted = major.unwrap_or(u32::MAX);
    let mut nearest = None;
    let mut current = None;
    for release in releases {
        current = release.resource(kind, current);
        let distance = release.major().abs_diff(wanted);
        if nearest.is_some_and(|(least, _)| least <= distance) {
            break;
        }
        nearest = current.map(|resource| (distance, (release, resource))).or(nearest);
        if nearest.is_some() && release.major() <= wanted {
            break;
        }
    }
    nearest.map(|(_, found)| found)
}
