//! From what rules report to one finding for each fault.

use std::cmp::Reverse;

use infralint_eval::Project;
use infralint_scan::{Location, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use crate::engine_rules::SYNTAX_ERROR;
use crate::{Finding, Related};

const LARGE_GROUP: usize = 3;

/// Points a finding at files that the user can edit: real ones behind symlinks, and none that are downloaded. It is
/// dropped if that leaves nothing, or if the line to edit is excluded or only an example's.
pub(super) fn relocate(mut finding: Finding, project: &Project) -> Option<Finding> {
    let is_vendored = |location: &Location| location.path().segments().any(|name| name == ".terraform");
    finding.related.retain(|related| !is_vendored(&related.location));
    if is_vendored(&finding.location) {
        finding.location = (!finding.related.is_empty()).then(|| finding.related.remove(0))?.location;
    }

    let snapshot = project.snapshot();
    for location in
        std::iter::once(&mut finding.location).chain(finding.related.iter_mut().map(|related| &mut related.location))
    {
        let real = snapshot.resolve(location.path());
        if real != *location.path() {
            location.file = SourceFile::new(real, location.file.text().clone());
        }
    }

    let path = finding.location.path();
    let is_example =
        path.parent().and_then(|folder| project.layout().folders.get(&folder)).is_some_and(|folder| folder.is_example);
    (!snapshot.is_excluded(path) && (!is_example || &*finding.rule == SYNTAX_ERROR)).then_some(finding)
}

/// Sorts findings and joins those of one rule, place and subject. The most severe one gives the words.
pub(super) fn merge(mut findings: Vec<Finding>) -> Vec<Finding> {
    fn fault(finding: &Finding) -> (&Location, &str, &str) {
        (&finding.location, &finding.rule, &finding.subject)
    }
    findings.sort_by(|left, right| (fault(left), Reverse(left.severity)).cmp(&(fault(right), Reverse(right.severity))));

    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        match merged.last_mut().filter(|first| fault(first) == fault(&finding)) {
            Some(first) => absorb(first, finding),
            None => merged.push(finding),
        }
    }

    let choices = merged.iter().map(|finding| finding.groups.len()).max().unwrap_or(0);
    let mut merged = (0..choices).fold(merged, fold_groups);
    let mut repeats = FxHashMap::default();
    for finding in &mut merged {
        let mut seen = FxHashSet::from_iter([finding.location.clone()]);
        finding.related.retain(|related| seen.insert(related.location.clone()));
        let identity = identity(finding);
        let repeat = *repeats.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(0);
        finding.fingerprint =
            Sha256::digest(format!("{identity}\0{repeat}"))[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    }
    merged
}

/// Puts each large group of findings, or pair that says the same, into its first. `choice` says which of a finding's groups counts.
fn fold_groups(findings: Vec<Finding>, choice: usize) -> Vec<Finding> {
    let key = |finding: &Finding| Some((finding.rule.clone(), finding.severity, finding.groups.get(choice)?.clone()));
    let mut messages: FxHashMap<_, Vec<&str>> = FxHashMap::default();
    for (key, finding) in findings.iter().filter_map(|finding| Some((key(finding)?, finding))) {
        messages.entry(key).or_default().push(&finding.message);
    }
    messages
        .retain(|_, messages| messages.len() >= LARGE_GROUP || matches!(messages[..], [one, other] if one == other));
    let sizes: FxHashMap<_, _> = messages.into_iter().map(|(key, messages)| (key, messages.len())).collect();

    let (mut folded, mut firsts): (Vec<Finding>, _) = (Vec::new(), FxHashMap::default());
    for mut finding in findings {
        if let Some(key) = key(&finding).filter(|key| sizes.contains_key(key)) {
            if let Some(&first) = firsts.get(&key) {
                finding.related =
                    vec![Related { location: finding.location.clone(), message: finding.message.clone() }];
                absorb(&mut folded[first], finding);
                continue;
            }
            let others = sizes[&key] - 1;
            finding.message += &format!("; there {} {others} more like it", if others == 1 { "is" } else { "are" });
            finding.groups.clear();
            firsts.insert(key, folded.len());
        }
        folded.push(finding);
    }
    folded
}

fn absorb(first: &mut Finding, other: Finding) {
    first.environments.extend(other.environments);
    first.related.extend(other.related);
    match (&mut first.fix, other.fix) {
        (Some(fix), Some(other)) => {
            let new: Vec<_> = other.edits.into_iter().filter(|edit| !fix.edits.contains(edit)).collect();
            fix.edits.extend(new);
        }
        (fix @ None, other) => *fix = other,
        _ => {}
    }
}

/// What names a finding when lines move: its rule, file and subject, the top-level block around it, and the name that
/// starts its line. Values are left out, since a digest of a secret can be guessed at. Baselines store the result, so
/// this must not change.
fn identity(finding: &Finding) -> String {
    let Location { file, .. } = &finding.location;
    let line = finding.location.start().line;
    let lead = |line: u32| {
        let text = &file.text()[file.line(line).bytes()];
        text.split(['=', ':', '{', '#']).next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let opens_block = |line: &u32| file.text()[file.line(*line).bytes()].starts_with(char::is_alphabetic);
    let block = (1..=line).rev().find(opens_block).map(lead).unwrap_or_default();
    let own = lead(line);
    let name =
        own.split([' ', '"']).find(|word| !word.is_empty()).filter(|_| !own.starts_with('"')).unwrap_or_default();
    [&finding.rule, file.path().as_str(), &finding.subject, &block, name].join("\0")
}
