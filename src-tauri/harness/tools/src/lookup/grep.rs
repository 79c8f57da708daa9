//! `grep_search`: counts every matching line, and keeps only the first few in path order.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::OnceLock;

use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::glob::Glob;
use super::walk::{Found, Walk};
use super::{Output, fitting};
use crate::arguments::Arguments;
use crate::document::split_ending;
use crate::target::{FILE_BYTES, open};
use crate::{Result, ToolError, counted, fail};

const MATCHES: usize = 200;
const LINE_BYTES: usize = 300;

#[derive(Clone, Debug)]
pub(super) struct Grep {
    pub(super) query: String,
    case_sensitive: bool,
    include: Option<Glob>,
    exclude: Option<Glob>,
}

#[derive(Default)]
struct Results {
    matches: usize,
    files: usize,
    /// By path and line number.
    first: BTreeMap<(String, u64), String>,
}

impl Grep {
    pub(super) fn parse(arguments: &Arguments) -> Result<Self> {
        let glob = |name| match arguments.text(name)? {
            "" => Ok(None),
            pattern => Glob::new(pattern, arguments.root)
                .map(Some)
                .or_else(|error| fail(format!("`{name}` is not a valid glob: {}.", error.kind()))),
        };
        Ok(Self {
            query: super::query(arguments)?,
            case_sensitive: arguments.flag("caseSensitive")?,
            include: glob("includePattern")?,
            exclude: glob("excludePattern")?,
        })
    }

    pub(super) fn run(&self, walk: &Walk) -> Result<Output> {
        let (matcher, caveat) = self.matcher()?;
        let results = Mutex::new(Results::default());
        let mut searcher = SearcherBuilder::new();
        searcher
            .binary_detection(BinaryDetection::quit(0))
            .line_terminator(LineTerminator::crlf())
            .heap_limit(Some(FILE_BYTES));
        let (any_included, any_searched) = (&OnceLock::new(), &OnceLock::new());
        let unread = walk.visit(|| {
            let (mut searcher, matcher, results) = (searcher.build(), matcher.clone(), &results);
            move |found: &Found| {
                if !found.is_file || self.include.as_ref().is_some_and(|glob| !glob.selects(found)) {
                    return Ok(());
                }
                any_included.get_or_init(|| ());
                if self.exclude.as_ref().is_some_and(|glob| glob.excludes(found)) {
                    return Ok(());
                }
                any_searched.get_or_init(|| ());
                let (mut count, mut lines) = (0, Vec::new());
                let sink = sinks::Bytes(|number, line| {
                    count += 1;
                    if count <= MATCHES {
                        lines.push((number, excerpt(line, &matcher)));
                    }
                    Ok(true)
                });
                let searched = searcher.search_reader(&matcher, UntilCancelled(open(found.path)?, walk.cancel), sink);
                if count > 0 {
                    results.lock().add(found.shown, count, lines);
                }
                searched
            }
        })?;

        let Results { matches, files, first } = results.into_inner();
        let (mut text, count) = fitting(first.iter().map(|((path, number), line)| format!("{path}:{number}:{line}")));
        if matches == 0 {
            text += match (any_included.get(), any_searched.get()) {
                (None, _) if self.include.is_some() => "Nothing was searched: includePattern matches no file.",
                (Some(()), None) => "Nothing was searched: excludePattern leaves no file.",
                _ => "No matches.",
            };
            text += " Git-ignored, secret and binary files are not searched.";
        } else if count < matches {
            let files = counted(files, "file");
            text += &format!(
                "[The first {count} of {matches} matches in {files}. Narrow the query, path or includePattern.]"
            );
        }
        Ok(Output { text: text + &caveat + &unread, summary: counted(matches, "match"), saw: None })
    }

    /// A query such as `main(` can only be meant as plain text, so it is searched as that, with a note.
    fn matcher(&self) -> Result<(RegexMatcher, String)> {
        let mut builder = RegexMatcherBuilder::new();
        builder.case_insensitive(!self.case_sensitive).multi_line(true).crlf(true);
        let error = match builder.build(&self.query) {
            Ok(matcher) => return Ok((matcher, String::new())),
            Err(error) if matches!(error.kind(), grep_regex::ErrorKind::NotAllowed(_)) => {
                return fail("The query has a line break, but is matched within one line. Search for one line of it.");
            }
            Err(error) => error.to_string(),
        };
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let problem = format!("The query is not a valid regular expression ({cause})");
        let matcher = builder.fixed_strings(true).build(&self.query).map_err(|_| ToolError(format!("{problem}.")))?;
        Ok((matcher, format!("\n[{problem}, so it was searched as plain text.]")))
    }
}

impl Results {
    fn add(&mut self, path: &str, count: usize, lines: Vec<(u64, String)>) {
        self.matches += count;
        self.files += 1;
        self.first.extend(lines.into_iter().map(|(number, line)| ((path.into(), number), line)));
        while self.first.len() > MATCHES {
            self.first.pop_last();
        }
    }
}

/// The line, or of a long one the part around the match.
fn excerpt(line: &[u8], matcher: &RegexMatcher) -> String {
    let line = split_ending(line).0;
    if line.len() <= LINE_BYTES {
        return String::from_utf8_lossy(line).into_owned();
    }
    let start = matcher.find(line).ok().flatten().map_or(0, |found| found.start().saturating_sub(LINE_BYTES / 3));
    let end = line.len().min(start + LINE_BYTES);
    let dots = |cut| if cut { "…" } else { "" };
    let text = String::from_utf8_lossy(&line[start..end]);
    format!("{}{}{}", dots(start > 0), text.trim_matches('\u{fffd}'), dots(end < line.len()))
}

/// Ends early when cancelled, so that one huge file cannot hold up a stop.
struct UntilCancelled<'a, R>(R, &'a CancellationToken);

impl<R: Read> Read for UntilCancelled<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() { Ok(0) } else { self.0.read(buffer) }
    }
}
