//! How a resource identifies its real object: by name, by import id and by `id`.

use std::sync::LazyLock;

use super::table::{Row, Table};

static NAMES: LazyLock<Table<Naming>> =
    LazyLock::new(|| Table::new(include_str!("../../data/curated/names.txt"), Naming::read));
static IMPORT_IDS: LazyLock<Table<Vec<&str>>> =
    LazyLock::new(|| Table::new(include_str!("../../data/curated/import_ids.txt"), |row| row.words.clone()));
static IDS: LazyLock<Table<&str>> =
    LazyLock::new(|| Table::new(include_str!("../../data/curated/ids.txt"), |row| row.words[0]));

/// The argument that names a real object, and where that name must be unique.
///
/// Two resources mean one object when their `namespace`, name and `parents` are equal, within one `scope`.
#[derive(Debug)]
pub struct Naming {
    /// The argument that holds the name.
    pub attribute: &'static str,
    /// How far the name must be unique.
    pub scope: Scope,
    /// Arguments that narrow the scope, such as `resource_group_name`, `location` or `cluster`. Some may be unset.
    pub parents: Vec<&'static str>,
    /// Equal for types that draw on one pool of names, such as Linux and Windows web apps. Otherwise the type itself.
    pub namespace: &'static str,
}

/// How far a name must be unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Among all customers of the cloud.
    Global,
    /// In one account, project or subscription.
    Account,
    /// In one region of one account or project.
    Region,
}

/// How `kind` names its real object, if a second object of that name cannot exist.
pub fn naming(kind: &str) -> Option<&'static Naming> {
    NAMES.get(kind).first()
}

/// The attribute whose value `id` takes, as `bucket` for `aws_s3_bucket`.
pub fn id_attribute(kind: &str) -> Option<&'static str> {
    IDS.get(kind).first().copied()
}

/// The ids that would import a `kind`, fullest first, as far as `value_of` knows the arguments they are made of.
///
/// Azure's ids also ask for `subscription_id`, which is the provider's argument.
pub fn import_ids(kind: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    IMPORT_IDS.get(kind).iter().flatten().filter_map(|template| render(template, value_of)).collect()
}

/// Fills in each `{argument}`.
fn render(template: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let parts = template.split(['{', '}']).enumerate();
    parts.map(|(position, part)| if position % 2 == 0 { Some(part.to_owned()) } else { value_of(part) }).collect()
}

impl Naming {
    fn read(row: &Row) -> Self {
        Self {
            attribute: row.words[0],
            scope: row.heading_among(&[
                ("global", Scope::Global),
                ("account", Scope::Account),
                ("region", Scope::Region),
            ]),
            parents: row.option("in").map_or_else(Vec::new, |parents| parents.split(',').collect()),
            namespace: row.option("as").unwrap_or(row.kind),
        }
    }
}
