//! The time from a save in an editor to its diagnostics.

use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

const SAVES: usize = 100;
const IDLE: Duration = Duration::from_secs(3);

/// A file's text with one more resource, which is another for each `step`.
pub(crate) fn with_change(file: &Path, step: usize) -> String {
    let text = fs::read_to_string(file).expect("the file is text");
    format!("{text}\nresource \"terraform_data\" \"benchmark\" {{\n  input = {step}\n}}\n")
}

/// Edits and saves `file` over and over, in the server's memory only, and describes how long that took.
pub(crate) fn session(program: &str, file: &Path) -> String {
    let mut server = Command::new(program).arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send = |message: Message| message.write(&mut input).unwrap();
    let note = |method: &str, params: Json| Message::from(Notification::new(method.to_owned(), params));
    let mut await_diagnostics = |version: usize| {
        let is_awaited =
            |message: &Message| matches!(message, Message::Notification(it) if it.params["version"] == version);
        while !is_awaited(&Message::read(&mut output).unwrap().expect("the server runs")) {}
    };

    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    send(Request::new(1.into(), "initialize".to_owned(), json!({ "capabilities": watching })).into());
    send(note("initialized", json!({})));
    let uri = format!("file://{}", file.display()).replace(' ', "%20");
    let item = json!({ "uri": uri, "languageId": "terraform", "version": 0, "text": with_change(file, 0) });
    send(note("textDocument/didOpen", json!({ "textDocument": item })));
    await_diagnostics(0);

    let save = |version| {
        let (item, text) = (json!({ "uri": uri, "version": version }), with_change(file, version));
        let start = Instant::now();
        send(note("textDocument/didChange", json!({ "textDocument": item, "contentChanges": [{ "text": text }] })));
        send(note("textDocument/didSave", json!({ "textDocument": item })));
        await_diagnostics(version);
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        sleep(Duration::from_millis(100));
        milliseconds
    };
    let mut times: Vec<f64> = (1..=SAVES).map(save).collect();
    times.sort_by(f64::total_cmp);

    let before = clock_ticks(server.id());
    sleep(IDLE);
    let idle = clock_ticks(server.id()).zip(before).map(|(after, before)| after - before);
    drop(input);
    server.wait().unwrap();
    let idle = idle.map(|ticks| format!("; {ticks} clock ticks of CPU in {IDLE:?} idle")).unwrap_or_default();
    format!(
        "save to diagnostics: median {:.1} ms, 95th percentile {:.1} ms{idle}",
        times[SAVES / 2],
        times[SAVES * 95 / 100]
    )
}

/// The CPU time that a process has used, on Linux.
fn clock_ticks(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
}
