//! The providers held, and the choice among their major versions.

use super::release::Release;
use super::resource::Resource;

/// Embeds one major version's file from `data/generated`.
macro_rules! release {
    ($provider:literal, $major:literal) => {
        Release::new($major, include_str!(concat!("../../data/generated/", $provider, "-", $major, ".tsv")))
    };
}

static AWS: [Release; 3] = [release!("aws", 6), release!("aws", 5), release!("aws", 4)];
static AZURERM: [Release; 2] = [release!("azurerm", 4), release!("azurerm", 3)];
static GOOGLE: [Release; 2] = [release!("google", 7), release!("google", 6)];
static NULL: [Release; 1] = [release!("null", 3)];
static RANDOM: [Release; 1] = [release!("random", 3)];
static TERRAFORM: [Release; 1] = [release!("terraform", 1)];
static TIME: [Release; 1] = [release!("time", 0)];
static TLS: [Release; 1] = [release!("tls", 4)];

static PROVIDERS: [Provider; 8] = [
    Provider { name: "aws", releases: &AWS },
    Provider { name: "azurerm", releases: &AZURERM },
    Provider { name: "google", releases: &GOOGLE },
    Provider { name: "null", releases: &NULL },
    Provider { name: "random", releases: &RANDOM },
    Provider { name: "terraform", releases: &TERRAFORM },
    Provider { name: "time", releases: &TIME },
    Provider { name: "tls", releases: &TLS },
];

/// A provider whose resource types the catalogue holds.
pub struct Provider {
    name: &'static str,
    /// Newest first. Each older one holds only its differences from the one before it.
    releases: &'static [Release],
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
    provider(kind.split_once('_')?.0)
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

    /// The release nearest to `major` among those that have `kind`, and its facts. The newer wins a tie.
    pub(super) fn nearest(&self, kind: &str, major: Option<u32>) -> Option<(&'static Release, &'static Resource)> {
        let wanted = major.unwrap_or(u32::MAX);
        let mut nearest = None;
        let mut current = None;
        for release in self.releases {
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

    pub(super) fn kinds(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.releases.iter().flat_map(Release::kinds)
    }
}
