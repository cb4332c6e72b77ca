//! The form for people.

use std::collections::BTreeSet;
use std::fmt::Display;

use infralint_eval::{Evaluation, StateRead};
use infralint_expr::Symbol;
use infralint_layout::{Confidence, Deployment, Folder, Tier, Workspace};
use infralint_module::Problem;

use super::view::{self, Group, View};
use crate::{Palette, Tone, count, escape, list};

/// A line that is safe to print, and those that hang from it.
struct Node {
    text: String,
    children: Vec<Node>,
}

struct Tree<'a> {
    view: &'a View<'a>,
    lists_every_resource: bool,
    palette: Palette,
}

pub(super) fn render(view: &View, lists_every_resource: bool, palette: Palette) -> String {
    let tree = Tree { view, lists_every_resource, palette };
    let groups = view.groups();
    let mut sections: Vec<Node> = groups.iter().map(|(group, members)| tree.group(group, members)).collect();
    sections.push(tree.section("Modules", view.modules.iter().map(|folder| tree.module(folder)).collect()));
    sections.push(tree.section("Not judged", view.unseen.iter().map(|unseen| Node::plain(&unseen.gap)).collect()));

    let mut text = String::new();
    for section in sections.iter().filter(|section| !section.children.is_empty()) {
        section.write("", &mut text);
        text.push('\n');
    }
    let environments = groups.keys().filter(|group| matches!(group, Group::Environment(_))).count();
    let deployments = view.evaluations.iter().filter(|evaluation| !evaluation.deployment.is_example).count();
    let totals =
        [count(environments, "environment"), count(deployments, "deployment"), count(view.modules.len(), "module")];
    text + &format!("Found {}.\n", list(totals))
}

impl Tree<'_> {
    fn section(&self, title: &str, children: Vec<Node>) -> Node {
        Node { text: self.palette.paint(Tone::Strong, title), children }
    }

    fn group(&self, group: &Group, members: &[&Evaluation]) -> Node {
        let is_brief = *group == Group::Examples && !self.lists_every_resource;
        let node = |member: &&Evaluation| if is_brief { Node::plain(member.root()) } else { self.deployment(member) };
        self.section(&group.title(), members.iter().map(node).collect())
    }

    fn deployment(&self, evaluation: &Evaluation) -> Node {
        let deployment = &evaluation.deployment;
        let mut children = vec![self.fact("why", why(deployment)), self.fact("confidence", confidence(deployment))];
        if let Workspace::Named(name) = &deployment.workspace {
            children.push(self.fact("workspace", name));
        }
        children.push(self.fact("state", state(deployment)));
        children.extend(self.facts("var-files", &deployment.var_files));
        children.extend(self.facts("backend files", &deployment.backend_files));
        let reads: BTreeSet<String> = evaluation.state_reads.iter().map(|read| self.read(read)).collect();
        children.extend(self.facts("reads", reads));
        children.extend(self.facts("modules", view::modules_of(evaluation)));
        children.push(self.resources(evaluation));
        let unset = unset_variables(evaluation);
        children.extend((!unset.is_empty()).then(|| self.fact("no committed value", unset.join(", "))));
        children.extend(self.gaps(&evaluation.gaps));

        let notes = [(deployment.unit.is_some(), "Terragrunt"), (deployment.is_legacy, "legacy")];
        let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| self.aside(note));
        Node { text: self.palette.paint(Tone::Accent, deployment.name()) + &notes.collect::<String>(), children }
    }

    fn read(&self, read: &StateRead) -> String {
        let owner = self.view.project.owner(read).map(|owner| owner.deployment.name());
        owner
            .or_else(|| view::target_of(read))
            .unwrap_or_else(|| format!("a state that is not known ({})", read.location))
    }

    fn resources(&self, evaluation: &Evaluation) -> Node {
        let (mut children, mut stateful) = (Vec::new(), 0);
        for address in evaluation.instances.iter().map(|instance| &instance.address) {
            if self.view.config.is_stateful(address) {
                stateful += 1;
                let mark = self.palette.paint(Tone::Doubtful, "[stateful]");
                children.push(Node { text: format!("{} {mark}", escape::terminal(address)), children: Vec::new() });
            } else if self.lists_every_resource {
                children.push(Node::plain(address));
            }
        }
        Node { children, ..self.fact("resources", format!("{}, {stateful} stateful", evaluation.instances.len())) }
    }

    fn module(&self, folder: &Folder) -> Node {
        let note = match &folder.callers[..] {
            [] => "nothing here calls it".to_owned(),
            callers @ ([_] | [_, _]) => format!("called by {}", list(callers)),
            callers => format!("called by {} folders", callers.len()),
        };
        let text = self.palette.paint(Tone::Accent, &folder.module.folder) + &self.aside(&note);
        Node { text, children: self.gaps(folder.module.problems.iter().filter_map(Problem::gap)).into_iter().collect() }
    }

    fn gaps(&self, gaps: impl IntoIterator<Item = impl Display>) -> Option<Node> {
        self.listed(Tone::Doubtful, "not analysed", gaps)
    }

    fn fact(&self, name: &str, value: impl Display) -> Node {
        let text = format!("{} {}", self.palette.paint(Tone::Faint, format!("{name}:")), escape::terminal(value));
        Node { text, children: Vec::new() }
    }

    fn facts(&self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Option<Node> {
        self.listed(Tone::Faint, name, values)
    }

    /// One value goes on the heading's line, and several below it.
    fn listed(&self, tone: Tone, name: &str, values: impl IntoIterator<Item = impl Display>) -> Option<Node> {
        let (text, children) =
            (self.palette.paint(tone, format!("{name}:")), values.into_iter().map(Node::plain).collect::<Vec<_>>());
        match &children[..] {
            [] => None,
            [only] => Some(Node { text: format!("{text} {}", only.text), children: Vec::new() }),
            _ => Some(Node { text, children }),
        }
    }

    fn aside(&self, note: &str) -> String {
        format!(" {}", self.palette.paint(Tone::Faint, format!("({note})")))
    }
}

impl Node {
    fn plain(text: impl Display) -> Self {
        Self { text: escape::terminal(text), children: Vec::new() }
    }

    fn write(&self, indent: &str, text: &mut String) {
        text.extend([&self.text, "\n"]);
        for (index, child) in self.children.iter().enumerate() {
            let (branch, rail) =
                if index + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            text.extend([indent, branch]);
            child.write(&format!("{indent}{rail}"), text);
        }
    }
}

fn why(deployment: &Deployment) -> String {
    match deployment.tier() {
        None if deployment.stands_for_several => {
            "its environments are chosen from outside; list them under `[[deployments]]` in lint.toml".to_owned()
        }
        None if deployment.environment.is_some() => format!("{}; give it a tier in lint.toml", deployment.reason),
        Some(Tier::Shared) => format!("{}, which marks what all environments share", deployment.reason),
        _ => deployment.reason.clone(),
    }
}

fn confidence(deployment: &Deployment) -> &'static str {
    match deployment.confidence {
        Confidence::Guessed => "guessed, so its findings are lowered; list the root's deployments in lint.toml",
        Confidence::Inferred => "inferred from the root's own files",
        Confidence::Run => "run by a job or a script",
        Confidence::Declared => "declared in lint.toml",
    }
}

fn state(deployment: &Deployment) -> String {
    let why_unknown = match (&deployment.state, &deployment.backend) {
        (Some(state), _) => return state.to_string(),
        (None, Some(backend)) if backend.is_partial => {
            format!("the `{}` backend's settings are not all committed", backend.kind)
        }
        _ if deployment.workspace == Workspace::Unknown => "nothing says which workspace is selected".to_owned(),
        (None, Some(_)) => "something outside the project must choose it".to_owned(),
        (None, None) => "no backend was found".to_owned(),
    };
    format!("not known, since {why_unknown}")
}

fn unset_variables(evaluation: &Evaluation) -> Vec<&str> {
    let variables = evaluation.root_module().variables.iter();
    let unset = variables.filter(|(name, value)| value.symbols().contains(&Symbol::Input((*name).clone())));
    unset.map(|(name, _)| &**name).collect()
}
