//! Following a script's sequences, branches and loops.

use std::collections::BTreeMap;
use std::rc::Rc;

use infralint_scan::{Location, RepoPath, SourceFile};

use super::condition;
use super::parse::{self, Command, Joint, MAX_NESTING};
use super::state::{ENV_FILE, Fact, OUTPUT_FILE, State};
use super::word::RawWord;
use crate::Tool;
use crate::runner::Runner;
use crate::text::{Text, UNKNOWN, Word, is_known};

/// How deep commands may nest, counted through the functions and scripts that call each other.
const MAX_DEPTH: usize = 96;

/// How often a loop is followed in search of all that it changes.
const MAX_ROUNDS: usize = 4;

/// What the shell keeps apart from its [`State`].
#[derive(Default)]
pub(crate) struct Memory {
    pub(super) functions: BTreeMap<String, Function>,
    /// The states in which commands have jumped, until what they jump out of ends.
    pub(super) jumps: Vec<(Jump, State)>,
    /// The variables that the running functions have declared `local`.
    pub(super) locals: Vec<String>,
    /// The script files that are running, outermost first.
    scripts: Vec<RepoPath>,
    depth: usize,
}

pub(super) struct Function {
    pub(super) body: Rc<Command>,
    pub(super) was_called: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Exit,
    Return,
    Break,
    Continue,
}

/// The state if a command succeeds, and if it fails. `None` where it cannot.
#[derive(Default)]
pub(super) struct Outcome {
    success: Option<State>,
    failure: Option<State>,
}

impl Outcome {
    pub(super) fn of(state: Option<State>, succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self { success: state, failure: None },
            Some(false) => Self { success: None, failure: state },
            None => Self { success: state.clone(), failure: state },
        }
    }

    /// A command is taken to succeed, unless the script provides for its failure.
    pub(super) fn presumed(state: Option<State>, is_tested: bool) -> Self {
        Self::of(state, (!is_tested).then_some(true))
    }

    pub(super) fn either(self) -> Option<State> {
        State::either(self.success, self.failure)
    }
}

impl Runner<'_> {
    /// Follows a script in the current shell. `None` if it never reaches its end.
    pub(crate) fn source(&mut self, script: &Text, state: State) -> Option<State> {
        if !self.spend(script.as_str().len()) {
            return None;
        }
        let Some(command) = parse::parse(script) else {
            self.exceed(script.location(), format!("this script nests deeper than the limit of {MAX_NESTING}"));
            return None;
        };
        self.until(Jump::Return, |runner| runner.execute(&command, state, false).either())
    }

    /// Follows a script in a shell of its own, and gives the state in which that ends.
    pub(crate) fn run_script(&mut self, script: &Text, state: State) -> Option<State> {
        let outer = std::mem::take(&mut self.shell.functions);
        let end = self.in_process(|runner| runner.source(script, state));
        self.shell.functions = outer;
        end
    }

    /// Goes into a script file that is called at `location`. A script may call itself once, to run one of its own tasks.
    /// Deeper calls depend on a condition that is not known, and are not followed.
    pub(super) fn enter_script<T>(
        &mut self,
        file: &SourceFile,
        location: &Location,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.shell.scripts.iter().filter(|running| *running == file.path()).count() > 1 {
            Tool::mentioned(file.text()).into_iter().for_each(|tool| self.record_unknown(tool, location));
            return None;
        }
        self.shell.scripts.push(file.path().clone());
        let result = inside(self);
        self.shell.scripts.pop();
        Some(result)
    }

    /// Runs `inside` as a process, which nothing jumps out of.
    pub(crate) fn in_process(&mut self, inside: impl FnOnce(&mut Self) -> Option<State>) -> Option<State> {
        let mark = self.shell.jumps.len();
        let end = inside(self);
        self.shell.jumps.drain(mark..).fold(end, |end, (_, state)| State::either(end, Some(state)))
    }

    /// Follows the functions that the script has not called by name, as a caller or `"$@"` may.
    pub(crate) fn call_remaining_functions(&mut self, state: &State) {
        let names: Vec<String> = self.shell.functions.keys().cloned().collect();
        for name in names {
            if let Some(function) = self.shell.functions.get(&name).filter(|function| !function.was_called) {
                self.process(&Rc::clone(&function.body), state.clone());
            }
        }
    }

    pub(super) fn process(&mut self, command: &Command, state: State) -> Option<State> {
        self.in_process(|runner| runner.execute(command, state, false).either())
    }

    /// Runs `inside`, and ends the jumps of this kind that it makes.
    pub(super) fn until(&mut self, jump: Jump, inside: impl FnOnce(&mut Self) -> Option<State>) -> Option<State> {
        let mark = self.shell.jumps.len();
        let end = inside(self);
        let landed = self.shell.jumps.extract_if(mark.., |(kind, _)| *kind == jump);
        landed.fold(end, |end, (_, state)| State::either(end, Some(state)))
    }

    pub(super) fn execute(&mut self, command: &Command, state: State, is_tested: bool) -> Outcome {
        if self.shell.depth == MAX_DEPTH {
            self.exceed(&state.folder.location, format!("commands nest deeper than the limit of {MAX_DEPTH}"));
            return Outcome::default();
        }
        if !self.spend(1 + state.weight() / 4) {
            return Outcome::default();
        }
        self.shell.depth += 1;
        let outcome = self.dispatch(command, state, is_tested);
        self.shell.depth -= 1;
        outcome
    }

    fn dispatch(&mut self, command: &Command, mut state: State, is_tested: bool) -> Outcome {
        let end = match command {
            Command::Simple(words) => return self.simple(words, state, is_tested),
            Command::Sequence(commands) => return self.sequence(commands, state, is_tested),
            Command::Chain(links) => return self.chain(links, state, is_tested),
            Command::Not(command) => {
                let Outcome { success, failure } = self.execute(command, state, true);
                return Outcome { success: failure, failure: success };
            }
            Command::Pipeline(commands) => {
                for command in commands {
                    self.subshell(command, &mut state);
                }
                state.output = state.output.map(|_| UNKNOWN.to_owned());
                return Outcome::of(Some(state), None);
            }
            Command::Subshell(command) => {
                self.subshell(command, &mut state);
                Some(state)
            }
            Command::If(branches, otherwise) => self.conditional(branches, otherwise, state),
            Command::Case(subject, arms) => self.case(subject, arms, state),
            Command::For(name, items, body) => {
                self.until(Jump::Break, |runner| runner.for_loop(name, items, body, state))
            }
            Command::Loop(body) => self.until(Jump::Break, |runner| runner.repeat(body, state)),
            Command::Function(name, body) => {
                self.shell.functions.insert(name.clone(), Function { body: Rc::clone(body), was_called: false });
                Some(state)
            }
            Command::Redirected(command, target) => return self.redirected(command, target, state, is_tested),
        };
        Outcome::presumed(end, is_tested)
    }

    fn then(&mut self, command: &Command, state: Option<State>, is_tested: bool) -> Outcome {
        state.map_or_else(Outcome::default, |state| self.execute(command, state, is_tested))
    }

    fn sequence(&mut self, commands: &[Command], state: State, is_tested: bool) -> Outcome {
        let mut outcome = Outcome::of(Some(state), Some(true));
        for (index, command) in commands.iter().enumerate() {
            outcome = self.then(command, outcome.either(), is_tested && index + 1 == commands.len());
        }
        outcome
    }

    fn chain(&mut self, links: &[(Joint, Command)], state: State, is_tested: bool) -> Outcome {
        let last_or = links.iter().rposition(|(joint, _)| *joint == Joint::Or).unwrap_or(0);
        let mut outcome = Outcome::of(Some(state), Some(true));
        for (index, (joint, command)) in links.iter().enumerate() {
            let entry = if *joint == Joint::And { outcome.success.take() } else { outcome.failure.take() };
            let next = self.then(command, entry, is_tested || index < last_or);
            outcome.success = State::either(outcome.success, next.success);
            outcome.failure = State::either(outcome.failure, next.failure);
        }
        outcome
    }

    fn subshell(&mut self, command: &Command, state: &mut State) {
        if let Some(mut child) = self.process(command, state.clone()) {
            state.output = child.output.take();
            state.absorb(child);
        }
    }

    fn conditional(&mut self, branches: &[(Command, Command)], otherwise: &Command, state: State) -> Option<State> {
        let (mut undecided, mut end) = (Some(state), None);
        for (condition, body) in branches {
            let Outcome { success, failure } = self.then(condition, undecided, true);
            end = State::either(end, self.then(body, success, false).either());
            undecided = failure;
        }
        State::either(end, self.then(otherwise, undecided, false).either())
    }

    fn case(&mut self, subject: &RawWord, arms: &[(Vec<RawWord>, Command)], mut state: State) -> Option<State> {
        let subject = self.whole(subject, &mut state).text;
        let mut end = None;
        for (patterns, body) in arms {
            let answers = patterns.iter().map(|it| condition::matches(&subject, &self.whole(it, &mut state).text));
            let is_chosen = condition::any(answers.collect());
            if is_chosen != Some(false) {
                end = State::either(end, self.execute(body, state.clone(), false).either());
            }
            if is_chosen == Some(true) {
                return end;
            }
        }
        State::either(end, Some(state))
    }

    fn for_loop(&mut self, name: &RawWord, items: &[RawWord], body: &Command, mut state: State) -> Option<State> {
        for item in self.fields(items, &mut state) {
            let is_single = is_known(&item.text);
            state.set(name.start(), item);
            state = if is_single { self.round(body, state)? } else { self.repeat(body, state)? };
        }
        Some(state)
    }

    /// Follows a loop's body until another round would start as the last did. Only that round's runs are kept.
    fn repeat(&mut self, body: &Command, mut state: State) -> Option<State> {
        let recorded = self.found.runs.len();
        for _ in 0..MAX_ROUNDS {
            self.found.runs.truncate(recorded);
            let next = State::either(Some(state.clone()), self.round(body, state.clone()))?;
            if std::mem::replace(&mut state, next).is_like(&state) {
                break;
            }
        }
        Some(state)
    }

    fn round(&mut self, body: &Command, state: State) -> Option<State> {
        self.until(Jump::Continue, |runner| runner.execute(body, state, false).either())
    }

    fn redirected(&mut self, command: &Command, target: &RawWord, mut state: State, is_tested: bool) -> Outcome {
        let target = self.whole(target, &mut state);
        let is_read_back = matches!(target.text.as_str(), ENV_FILE | OUTPUT_FILE);
        let outer = std::mem::replace(&mut state.output, is_read_back.then(String::new));
        let mut outcome = self.execute(command, state, is_tested);
        for state in outcome.success.iter_mut().chain(&mut outcome.failure) {
            let output = std::mem::replace(&mut state.output, outer.clone()).unwrap_or_default();
            write_settings(&target, &output, state);
        }
        outcome
    }
}

fn write_settings(file: &Word, lines: &str, state: &mut State) {
    let fact = if file.text == ENV_FILE { Fact::Variable } else { Fact::Output };
    for (name, value) in lines.lines().filter_map(|line| line.split_once('=')).filter(|(name, _)| is_known(name)) {
        state.learn(fact(name.to_owned()), vec![file.with(value)]);
    }
}
