//! What the editor has open. Messages only note what changed; the analysis runs when none is waiting, or a request
//! needs it.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use infralint_core::{Config, secrets_of};
use infralint_eval::contain;
use infralint_scan::{RepoPath, Top};
use infralint_secret::{Known, Texts};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{MessageType, PublishDiagnosticsParams, ShowMessageParams, Uri};
use serde_json::{Value as Json, from_value, json};

use crate::client::Client;
use crate::connection::{Connection, ErrorCode, Refusal};
use crate::diagnostics::Diagnostics;
use crate::documents::{Document, Documents, Names};
use crate::workspace::Workspace;
use crate::{BadSettings, ReadSettings, actions, hover, rename, wire};

type Outcome<T = ()> = io::Result<T>;

pub(crate) struct Server<'a> {
    pub(crate) connection: Connection,
    pub(crate) client: Client,
    read_settings: ReadSettings<'a>,
    documents: Documents,
    /// By the folder of their top.
    projects: BTreeMap<PathBuf, (Top, Result<Workspace, BadSettings>)>,
    published: Diagnostics,
    /// The documents that have changed since diagnostics were last published.
    touched: Vec<Uri>,
    needs_opening: bool,
    needs_publishing: bool,
    needs_rescan: bool,
}

impl<'a> Server<'a> {
    pub(crate) fn new(connection: Connection, read_settings: ReadSettings<'a>) -> Self {
        Self {
            connection,
            client: Client::default(),
            read_settings,
            documents: Documents::new(),
            projects: BTreeMap::new(),
            published: Diagnostics::default(),
            touched: Vec::new(),
            needs_opening: false,
            needs_publishing: false,
            needs_rescan: false,
        }
    }

    /// Takes in a notification. One that is malformed cannot be answered, and changes nothing.
    pub(crate) fn note(&mut self, method: &str, params: Json) -> Outcome {
        if method == notification::Initialized::METHOD && self.client.watches_files {
            // Any file may be read by `file()`.
            let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
            let method = notification::DidChangeWatchedFiles::METHOD;
            let params = json!({ "registrations": [{ "id": method, "method": method, "registerOptions": options }] });
            return self.connection.ask(request::RegisterCapability::METHOD, &params);
        }
        self.contained(|server| Ok(server.follow(method, params))).map(drop)
    }

    pub(crate) fn answer(&mut self, method: &str, params: Json) -> Outcome<Result<Json, Refusal>> {
        if method == request::ExecuteCommand::METHOD && params["command"] == actions::APPLY {
            let edit = json!({ "edit": params["arguments"][0] });
            return self.connection.ask(request::ApplyWorkspaceEdit::METHOD, &edit).map(|()| Ok(Json::Null));
        }
        let outcome = self.contained(|server| server.settle().map(|()| server.look_up(method, params)))?;
        Ok(outcome.unwrap_or_else(|| Err(Refusal(ErrorCode::InternalError, "infralint crashed".to_owned()))))
    }

    /// Publishes what the buffers show at once, and only then reads the disk, which takes longer.
    pub(crate) fn catch_up(&mut self) -> Outcome {
        let catch_up = |server: &mut Self| {
            server.settle()?;
            if std::mem::take(&mut server.needs_rescan) {
                server.rescan();
            }
            server.settle()
        };
        self.contained(catch_up).map(drop)
    }

    /// A panic is shown, and the projects are opened afresh.
    fn contained<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        match contain(String::new, || work(self)) {
            Ok(outcome) => outcome.map(Some),
            Err(crash) => {
                self.reopen();
                self.show(format!("infralint crashed, which is a bug: {}", crash.message)).map(|()| None)
            }
        }
    }

    fn follow(&mut self, method: &str, params: Json) -> Option<()> {
        match method {
            notification::DidOpenTextDocument::METHOD => {
                let item = from_value::<lsp_types::DidOpenTextDocumentParams>(params).ok()?.text_document;
                self.edit(Document { uri: item.uri, version: item.version, text: item.text })?;
                self.needs_opening = true;
                self.look_at_disk();
            }
            notification::DidChangeTextDocument::METHOD => {
                let change = from_value::<lsp_types::DidChangeTextDocumentParams>(params).ok()?;
                let item = change.text_document;
                let old = self.documents.get(&wire::path(&item.uri)?).map(|document| document.text.as_str());
                let text = wire::changed(old, change.content_changes)?;
                self.edit(Document { uri: item.uri, version: item.version, text })?;
            }
            notification::DidSaveTextDocument::METHOD => {
                let uri = from_value::<lsp_types::DidSaveTextDocumentParams>(params).ok()?.text_document.uri;
                self.follow_settings(&[wire::path(&uri)?]);
                self.touched.push(uri);
                self.look_at_disk();
            }
            notification::DidCloseTextDocument::METHOD => {
                let uri = from_value::<lsp_types::DidCloseTextDocumentParams>(params).ok()?.text_document.uri;
                let path = wire::path(&uri)?;
                self.documents.remove(&path);
                self.needs_publishing = true;
                self.refresh(&[path]);
            }
            notification::DidChangeWatchedFiles::METHOD => {
                let changes = from_value::<lsp_types::DidChangeWatchedFilesParams>(params).ok()?.changes;
                let paths: Vec<_> = changes.iter().filter_map(|change| wire::path(&change.uri)).collect();
                self.follow_settings(&paths);
                self.refresh(&paths);
            }
            _ => {}
        }
        Some(())
    }

    fn look_up(&self, method: &str, params: Json) -> Result<Json, Refusal> {
        let invalid = |error: serde_json::Error| Refusal(ErrorCode::InvalidParams, error.to_string());
        Ok(match method {
            request::HoverRequest::METHOD => {
                let place: lsp_types::TextDocumentPositionParams = from_value(params).map_err(invalid)?;
                let found = self.locate(&place.text_document.uri);
                json!(found.and_then(|(workspace, path)| hover::at(
                    &workspace.head,
                    &path,
                    place.position,
                    self.client
                )))
            }
            request::CodeActionRequest::METHOD => {
                let params: lsp_types::CodeActionParams = from_value(params).map_err(invalid)?;
                json!(self.locate(&params.text_document.uri).map(|(workspace, path)| {
                    actions::at(workspace, &path, &params, &Names::new(workspace, &self.documents, self.client))
                }))
            }
            request::PrepareRenameRequest::METHOD => {
                let place: lsp_types::TextDocumentPositionParams = from_value(params).map_err(invalid)?;
                let found = self.locate(&place.text_document.uri);
                json!(found.and_then(|(workspace, path)| rename::prepare(workspace, &path, place.position)))
            }
            request::Rename::METHOD => {
                let params: lsp_types::RenameParams = from_value(params).map_err(invalid)?;
                let place = params.text_document_position;
                let edit = self.locate(&place.text_document.uri).map(|(workspace, path)| {
                    let names = Names::new(workspace, &self.documents, self.client);
                    rename::edit(&path, place.position, params.new_name, &names)
                });
                json!(edit.transpose().map_err(|why| Refusal(ErrorCode::RequestFailed, why))?)
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("{method} is not offered"))),
        })
    }

    /// The innermost project that holds a file, unless its settings are invalid.
    fn locate(&self, uri: &Uri) -> Option<(&Workspace, RepoPath)> {
        let path = wire::path(uri)?;
        let (workspace, path) = self.projects.values().rev().find_map(|(top, workspace)| {
            Some((workspace, top.relative(&path).filter(|path| path.starts_with(&RepoPath::top()))?))
        })?;
        Some((workspace.as_ref().ok()?, path))
    }

    fn edit(&mut self, document: Document) -> Option<()> {
        let path = wire::path(&document.uri)?;
        workspaces(&mut self.projects).for_each(|workspace| workspace.edit(&path, &document.text));
        self.touched.push(document.uri.clone());
        self.documents.insert(path, document);
        Some(())
    }

    fn refresh(&mut self, paths: &[PathBuf]) {
        workspaces(&mut self.projects).for_each(|workspace| workspace.refresh(paths, &self.documents));
    }

    fn look_at_disk(&mut self) {
        workspaces(&mut self.projects).for_each(Workspace::check_head_again);
        self.needs_rescan |= !self.client.watches_files && !self.projects.is_empty();
    }

    fn rescan(&mut self) {
        let changed = workspaces(&mut self.projects).map(|workspace| workspace.rescan(&self.documents));
        if changed.filter(|has_new_settings| *has_new_settings).count() > 0
            || self.projects.values().any(|(_, workspace)| workspace.is_err())
        {
            self.reopen();
        }
    }

    fn follow_settings(&mut self, paths: &[PathBuf]) {
        if paths.iter().any(|path| path.ends_with(Config::FILE_NAME)) {
            self.reopen();
        }
    }

    /// Starts afresh. A `lint.toml` that comes or goes can even move a project's top.
    fn reopen(&mut self) {
        self.projects.clear();
        self.needs_opening = true;
    }

    fn settle(&mut self) -> Outcome {
        if std::mem::take(&mut self.needs_opening) {
            self.open_projects()?;
        }
        let revised = workspaces(&mut self.projects).map(Workspace::settle).filter(|is_revised| *is_revised).count();
        let crashes: Vec<_> = workspaces(&mut self.projects).flat_map(Workspace::new_crashes).collect();
        for crash in crashes {
            self.show(format!("infralint crashed while {}, which is a bug: {}", crash.task, crash.message))?;
        }

        if std::mem::take(&mut self.needs_publishing) || revised > 0 || !self.touched.is_empty() {
            self.publish()?;
        }
        workspaces(&mut self.projects).for_each(|workspace| workspace.outdated = None);
        Ok(())
    }

    fn open_projects(&mut self) -> Outcome {
        let folders = self.documents.keys().filter_map(|path| path.ancestors().find(|folder| folder.is_dir()));
        for top in folders.flat_map(Top::find).collect::<Vec<_>>() {
            if self.projects.contains_key(top.dir()) {
                continue;
            }
            let workspace = Workspace::open(&top, self.read_settings, &self.documents);
            if let Err(problem) = &workspace {
                self.show(format!("infralint cannot check {}: {}", top.dir().display(), problem.message))?;
            }
            self.projects.insert(top.dir().to_owned(), (top, workspace));
        }
        self.needs_publishing = true;
        Ok(())
    }

    /// Sends the diagnostics of each file where they differ from the last ones, and of each document that changed.
    fn publish(&mut self) -> Outcome {
        let (mut current, mut secrets) = (Diagnostics::default(), Texts::default());
        for (top, workspace) in self.projects.values() {
            match workspace {
                Ok(workspace) => {
                    workspace.revisions().for_each(|project| secrets.merge(&secrets_of(project)));
                    let names = Names::new(workspace, &self.documents, self.client);
                    workspace.findings.iter().for_each(|finding| current.add_finding(finding, &names));
                }
                Err(problem) => current.add_bad_settings(top, problem),
            }
        }
        self.connection.secrets = Known::new(&secrets);

        let mut uris = std::mem::take(&mut self.touched);
        uris.sort();
        uris.dedup();
        let (old, new) = (&self.published.0, &current.0);
        let gone = old.keys().filter(|uri| !new.contains_key(uri));
        let others =
            gone.chain(new.keys().filter(|uri| old.get(uri) != new.get(uri))).filter(|uri| !uris.contains(uri));
        for uri in others.chain(&uris) {
            let version = wire::path(uri).and_then(|path| self.documents.get(&path)).map(|document| document.version);
            let diagnostics = new.get(uri).cloned().unwrap_or_default();
            self.connection.notify::<notification::PublishDiagnostics>(&PublishDiagnosticsParams::new(
                uri.clone(),
                diagnostics,
                version,
            ))?;
        }
        self.published = current;
        Ok(())
    }

    fn show(&self, message: String) -> Outcome {
        self.connection.notify::<notification::ShowMessage>(&ShowMessageParams { typ: MessageType::ERROR, message })
    }
}

fn workspaces(
    projects: &mut BTreeMap<PathBuf, (Top, Result<Workspace, BadSettings>)>,
) -> impl Iterator<Item = &mut Workspace> {
    projects.values_mut().filter_map(|(_, workspace)| workspace.as_mut().ok())
}
