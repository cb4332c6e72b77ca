//! Snapshots that differ from another in a few paths. Only the folders above those paths are copied.

use std::sync::Arc;

use crate::content::File;
use crate::place::{Place, Project};
use crate::snapshot::Parts;
use crate::tree::{IGNORE_FILE, Kind, Listing, MAX_DEPTH, Node};
use crate::{RepoPath, Snapshot};

impl Snapshot {
    /// This snapshot with `text` standing in for a file, which need not exist. Given a symlink, it stands in for the
    /// target. Outside the repository it has no effect.
    pub fn with_buffer(&self, path: RepoPath, text: &str) -> Self {
        let (mut parts, path) = (self.parts().clone(), self.resolve(&path));
        let is_listed = self.files().binary_search(&path).is_ok();
        parts.put_buffer(path, File::in_memory(text));
        if is_listed { self.with_same_files(parts) } else { Self::new(parts) }
    }

    /// This snapshot with these files and folders read from disk again, after they changed, appeared or vanished.
    /// Buffers for exactly these paths are dropped, and others are kept. The index and revisions stay as they are.
    pub fn refreshed(&self, paths: &[RepoPath]) -> Self {
        let mut parts = self.parts().clone();
        if parts.project.top.is_none() || parts.working_tree.is_some() {
            return self.clone();
        }
        // What git tracks may have changed as well.
        parts.project = Project::new(parts.project.top.clone(), parts.project.options.clone());
        for path in paths {
            let target = self.resolve(path);
            let folder = path.parent().map(|folder| self.resolve(&folder));
            let link = folder.map(|folder| folder.child(path.file_name())).filter(|link| *link != target);
            for path in link.iter().chain([&target]) {
                parts.buffers.remove(path);
                parts.refresh(path);
            }
        }
        for (path, file) in std::mem::take(&mut parts.buffers) {
            parts.put_buffer(path, file);
        }
        Self::new(parts)
    }
}

impl Parts {
    fn put_buffer(&mut self, path: RepoPath, file: Arc<File>) {
        let from_root = self.project.prefix.join(path.as_str());
        let names: Vec<&str> = from_root.segments().collect();
        if names.len() <= MAX_DEPTH
            && let Some(root) = self.with_file(&self.root, &names, &file)
        {
            self.root = root;
            self.buffers.insert(path, file);
        }
    }

    fn with_file(&self, folder: &Node, names: &[&str], file: &Arc<File>) -> Option<Node> {
        let (name, rest) = names.split_first().filter(|(name, _)| !matches!(**name, ".." | ".git"))?;
        let mut listing = folder.listing()?.clone();
        let place = || listing.place.child(&self.project, name, !rest.is_empty());
        let node = match (listing.nodes.get(*name), rest.is_empty()) {
            (Some(old @ Node { kind: Kind::File(_), .. }), true) => {
                Node { kind: Kind::File(Arc::clone(file)), ..old.clone() }
            }
            (None, true) => Node::new(&place(), Kind::File(Arc::clone(file))),
            (Some(old), _) => self.with_file(old, rest, file)?,
            (None, false) => self.with_file(&Node::folder(Listing::empty(place())), rest, file)?,
        };
        listing.nodes.insert((*name).into(), node);
        Some(Node::folder(listing))
    }

    fn refresh(&mut self, path: &RepoPath) {
        let Some(top) = &self.project.top else { return };
        let from_root = self.project.prefix.join(path.as_str());
        let mut names: Vec<&str> = from_root.segments().collect();
        // These two decide what else their folder lists.
        names.pop_if(|name| matches!(*name, IGNORE_FILE | ".git"));
        if from_root.starts_with(&RepoPath::top()) {
            self.root = self
                .with_fresh(&self.root, &names)
                .unwrap_or_else(|| Node::disk_folder(&self.project, Place::root(&self.project), top.root().to_owned()));
        }
    }

    /// `None` if the folder itself has to be read again.
    fn with_fresh(&self, folder: &Node, names: &[&str]) -> Option<Node> {
        let (name, rest) = names.split_first()?;
        let mut listing = folder.listing()?.clone();
        let path = self.project.top.as_ref()?.root().join(listing.place.from_root.child(name).as_str());
        let old = listing.nodes.remove(*name);
        let new = path.symlink_metadata().ok().and_then(|metadata| {
            let kept = old.filter(|_| metadata.is_dir()).and_then(|old| self.with_fresh(&old, rest));
            kept.or_else(|| Node::on_disk(&self.project, &listing.place, name, path, metadata.file_type()))
        });
        listing.nodes.extend(new.map(|node| ((*name).into(), node)));
        Some(Node::folder(listing))
    }
}
