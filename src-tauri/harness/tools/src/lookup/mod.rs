//! The tools that only read. Every answer is capped, and one that was cut says how to get the rest.

mod find;
mod finder;
mod glob;
mod grep;
mod list;
mod read;
mod tracked;
mod walk;

use std::path::{Path, PathBuf};

use belay_permissions::Seen;
use tokio_util::sync::CancellationToken;

use crate::arguments::Arguments;
use crate::target::Target;
use crate::{Call, Fingerprint, Result, shortened};
pub use finder::Finder;
use grep::Grep;
use walk::Walk;

/// Says whether a search may look at a resolved file or folder, or a listing show it.
pub type Filter<'a> = dyn Fn(&Path, Seen<'_>) -> bool + Sync + 'a;

/// The most text in one answer.
const ANSWER_BYTES: usize = 50_000;
const QUERY_BYTES: usize = 10_000;

/// A call of `read_file`, `list_directory`, `file_search` or `grep_search`.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub(crate) target: Target,
    root: PathBuf,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Read { offset: usize, limit: Option<usize> },
    List,
    Find(String),
    Grep(Box<Grep>),
}

/// What a lookup found.
#[derive(Clone, Debug)]
pub struct Output {
    /// For the model.
    pub text: String,
    /// For the timeline, such as `9 matches`.
    pub summary: String,
    /// The file that the model now knows whole, and so may overwrite. A part of a file does not count.
    pub saw: Option<(PathBuf, Fingerprint)>,
}

impl Lookup {
    /// A `read_file` reads what `unsaved` gives for its file, if anything, instead of what is on disk.
    #[must_use]
    pub fn over(mut self, unsaved: impl FnOnce(&Path) -> Option<Vec<u8>>) -> Self {
        if matches!(self.kind, Kind::Read { .. }) {
            self.target.unsaved = unsaved(&self.target.resolved);
        }
        self
    }

    /// Blocks. `filter` is asked about all that a search meets below the path that the gate judged.
    pub fn run(&self, filter: &Filter<'_>, cancel: &CancellationToken) -> Result<Output> {
        self.target.check_unmoved()?;
        let walk = Walk { start: &self.target, root: &self.root, filter, cancel };
        match &self.kind {
            Kind::Read { offset, limit } => read::read(&self.target, *offset, *limit),
            Kind::List => list::list(&self.target, filter),
            Kind::Find(query) => find::find(&walk, query),
            Kind::Grep(grep) => grep.run(&walk),
        }
    }

    /// Whether it walks a tree, and so may take a while.
    pub fn is_search(&self) -> bool {
        matches!(self.kind, Kind::Find(_) | Kind::Grep(_))
    }

    pub(crate) fn read(arguments: &Arguments) -> Result<Call> {
        let offset = arguments.count("offset")?.unwrap_or(0);
        let limit = arguments.count("limit")?.filter(|&limit| limit > 0);
        Ok(Self::call(arguments.file()?, arguments, Kind::Read { offset, limit }))
    }

    pub(crate) fn list(arguments: &Arguments) -> Result<Call> {
        Ok(Self::call(arguments.folder("path")?, arguments, Kind::List))
    }

    pub(crate) fn find(arguments: &Arguments) -> Result<Call> {
        Ok(Self::call(arguments.folder("path")?, arguments, Kind::Find(query(arguments)?)))
    }

    pub(crate) fn grep(arguments: &Arguments) -> Result<Call> {
        Ok(Self::call(arguments.folder("path")?, arguments, Kind::Grep(Grep::parse(arguments)?.into())))
    }

    pub(crate) fn title(&self) -> String {
        let verb = match self.kind {
            Kind::Read { .. } => "Read",
            Kind::List => "List",
            Kind::Find(_) => "Find",
            Kind::Grep(_) => "Search",
        };
        let title = format!("{verb} {}", shortened(self.subject(), 200));
        if self.is_search() && self.target.shown != "." { format!("{title} in {}", self.target.shown) } else { title }
    }

    pub(crate) fn subject(&self) -> &str {
        match &self.kind {
            Kind::Read { .. } | Kind::List => &self.target.shown,
            Kind::Find(query) => query,
            Kind::Grep(grep) => &grep.query,
        }
    }

    fn call(target: Target, arguments: &Arguments, kind: Kind) -> Call {
        Call::Lookup(Self { target, root: arguments.root.into(), kind })
    }
}

fn query(arguments: &Arguments) -> Result<String> {
    match arguments.filled_text("query")? {
        query if query.len() > QUERY_BYTES => crate::fail(format!("The query is longer than {QUERY_BYTES} bytes.")),
        query => Ok(query.into()),
    }
}

/// As many of `lines` as fit in an answer, and their number.
fn fitting(lines: impl IntoIterator<Item = impl AsRef<str>>) -> (String, usize) {
    let (mut text, mut count) = (String::new(), 0);
    for line in lines {
        if count > 0 && text.len() + line.as_ref().len() >= ANSWER_BYTES {
            break;
        }
        text.extend([line.as_ref(), "\n"]);
        count += 1;
    }
    (text, count)
}
