//! Putting a pipeline together from its includes, `extends` and `!reference`s.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use globset::GlobBuilder;
use infralint_scan::RepoPath;

use crate::Tool;
use crate::runner::Runner;
use crate::text::{Text, UNKNOWN};
use crate::yaml::Node;

/// A pipeline's top-level keys, with those of the files it includes.
#[derive(Default)]
pub(super) struct Config {
    pub(super) root: Node,
    /// Whether it includes something that cannot be read.
    pub(super) is_partial: bool,
}

impl Runner<'_> {
    /// Adds a file, after the files that it includes.
    pub(super) fn include_file(&mut self, path: &RepoPath, inputs: &Node, config: &mut Config) {
        let body = match self.documents(path).as_deref() {
            Some([header, body]) if self.spend(body.weight()) => {
                with_inputs(body, header.get("spec").get("inputs"), inputs)
            }
            Some([body]) => body.clone(),
            _ => return config.is_partial = true,
        };
        if self.spend(body.weight() / 8 + config.root.entries().count()) {
            self.include(body.get("include"), config);
            config.root = merged(&config.root, &body);
        }
    }

    pub(super) fn include(&mut self, includes: &Node, config: &mut Config) {
        for include in includes.items() {
            let local = include.text_or("local").filter(|path| !path.as_str().contains(['$', ':']));
            let Some(local) = local else {
                config.is_partial = true;
                let values = include.entries().flat_map(|(_, value)| value.items()).chain([include]);
                let tool = values.filter_map(Node::text).find_map(|text| Some((Tool::mentioned(text.as_str())?, text)));
                tool.into_iter().for_each(|(tool, text)| self.record_unknown(tool, text.location()));
                continue;
            };
            for path in self.matching_files(local.as_str()) {
                self.call(local.location(), |runner| runner.include_file(&path, include.get("inputs"), config));
            }
        }
    }

    fn matching_files(&mut self, pattern: &str) -> Vec<RepoPath> {
        let pattern = RepoPath::new(pattern);
        let Some((start, _)) = pattern.as_str().split_once('*') else {
            return vec![self.project.path(pattern.as_str())];
        };
        // To GitLab, `**.yml` reaches into subfolders as well, and `**/*.yml` only into those.
        let pattern = pattern.as_str().replace("**/", "*/\0/").replace("**", "\0/*").replace('\0', "**");
        let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() else { return Vec::new() };
        let (glob, project) = (glob.compile_matcher(), self.project);
        let files = project.snapshot.files_under(&project.path(start.rsplit_once('/').unwrap_or_default().0));
        let files = files.take_while(|_| self.spend(64));
        files.filter(|path| glob.is_match(project.path_from_root(path))).cloned().collect()
    }

    /// A job with all that it extends. `is_partial` is set if some of that is not in the pipeline.
    pub(super) fn extended(&mut self, job: &Node, templates: &Templates<'_>, is_partial: &mut bool) -> Node {
        let mut base = Node::Null;
        for name in job.get("extends").items().iter().filter_map(Node::text) {
            let template = templates.get(name.as_str()).filter(|template| self.spend(template.weight() / 8));
            match template
                .and_then(|it| self.call(name.location(), |runner| runner.extended(it, templates, is_partial)))
            {
                Some(template) => base = merged(&base, &template),
                None => *is_partial = true,
            }
        }
        merged(&base, job)
    }

    /// The scalars of a script or a list, with nested lists and references written out.
    pub(super) fn flattened(&mut self, node: &Node, templates: &Templates<'_>, is_partial: &mut bool) -> Vec<Node> {
        match node {
            _ if !self.spend(8) => Vec::new(),
            Node::Sequence(items) => {
                items.iter().flat_map(|item| self.flattened(item, templates, is_partial)).collect()
            }
            Node::Reference(path) => {
                let target = self.referenced(path, templates, is_partial);
                let name = path.first().and_then(Node::text);
                let inside =
                    |name: &Text| self.call(name.location(), |it| it.flattened(&target, templates, is_partial));
                name.and_then(inside).unwrap_or_default()
            }
            _ => node.items().to_vec(),
        }
    }

    fn referenced(&mut self, path: &[Node], templates: &Templates<'_>, is_partial: &mut bool) -> Node {
        let mut names = path.iter().filter_map(Node::as_str);
        let job =
            names.next().and_then(|name| templates.get(name)).map(|job| self.extended(job, templates, is_partial));
        let target = names.fold(job.as_ref().unwrap_or(&Node::Null), Node::get).clone();
        *is_partial |= target.is_null();
        target
    }
}

/// A pipeline's top-level keys.
pub(super) type Templates<'a> = HashMap<&'a str, &'a Node>;

/// Mappings merge key by key. Anything else is replaced.
pub(super) fn merged(base: &Node, over: &Node) -> Node {
    if !matches!((base, over), (Node::Mapping(_), Node::Mapping(_))) {
        return over.clone();
    }
    let mut entries: Vec<(Arc<Text>, Node)> =
        base.entries().map(|(key, value)| (Arc::clone(key), value.clone())).collect();
    let places: BTreeMap<&str, usize> = base.entries().enumerate().map(|(at, (key, _))| (key.as_str(), at)).collect();
    for (key, value) in over.entries() {
        match places.get(key.as_str()) {
            Some(&at) => entries[at] = (Arc::clone(key), merged(&entries[at].1, value)),
            None => entries.push((Arc::clone(key), value.clone())),
        }
    }
    Node::Mapping(entries.into())
}

/// Replaces each `$[[ inputs.name ]]`.
fn with_inputs(node: &Node, declared: &Node, given: &Node) -> Node {
    let replaced = |text: &Text| {
        Arc::new(text.interpolate("$[[", |rest| {
            let Some((expression, _)) = rest.split_once("]]") else { return (rest.len(), UNKNOWN.to_owned()) };
            let name = expression.trim().strip_prefix("inputs.").unwrap_or_default();
            let value = given.get(name).or(declared.get(name).get("default")).as_str();
            (expression.len() + 2, value.unwrap_or(UNKNOWN).to_owned())
        }))
    };
    let each = |items: &[Node]| items.iter().map(|item| with_inputs(item, declared, given)).collect();
    match node {
        Node::Null => Node::Null,
        Node::Scalar { text, is_plain } => Node::Scalar { text: replaced(text), is_plain: *is_plain },
        Node::Sequence(items) => Node::Sequence(each(items)),
        Node::Reference(items) => Node::Reference(each(items)),
        Node::Mapping(_) => Node::Mapping(
            node.entries().map(|(key, value)| (replaced(key), with_inputs(value, declared, given))).collect(),
        ),
    }
}
