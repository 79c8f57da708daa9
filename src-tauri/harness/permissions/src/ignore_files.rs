//! `.kiroignore` files: the global one, and one in any folder of the project. They match in any letter case.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::{Mutex, RwLock};

use crate::places::Layout;
use crate::watched::Watched;
use crate::{Capability, Effect, Problem, Rule, RuleText, Scope, Source};

/// Why a path is ignored: a line, or a file that cannot be read and so hides all that it speaks for.
pub(crate) type Cause = Arc<Result<Rule, Problem>>;

type Parsed = Result<Arc<List>, Problem>;

/// The ignore files that a session has met, each parsed once for each change.
#[derive(Default)]
pub(crate) struct IgnoreFiles(Mutex<BTreeMap<PathBuf, (Watched, Option<Parsed>)>>);

struct List {
    path: PathBuf,
    scope: Scope,
    lines: Vec<(u32, String)>,
    matcher: Gitignore,
}

/// The ignore files at one moment. Looks at each folder once.
pub(crate) struct Ignores {
    files: Arc<IgnoreFiles>,
    layout: Arc<Layout>,
    global: Option<Parsed>,
    /// By path from the project's root.
    folders: RwLock<HashMap<OsString, Result<Lists, Cause>>>,
}

/// The lists that speak for a folder, outermost first, each after the number of folders above its own.
type Lists = Arc<Vec<(usize, Arc<List>)>>;

impl IgnoreFiles {
    fn get(&self, path: PathBuf, scope: Scope) -> Option<Parsed> {
        let mut files = self.0.lock();
        let (file, parsed) = files.entry(path).or_insert_with_key(|path| (Watched::new(path.clone()), None));
        if file.refresh() {
            *parsed = file.text.clone().map(|text| List::parse(&file.path, scope, &text?));
        }
        parsed.clone()
    }
}

impl Ignores {
    pub(crate) fn new(files: Arc<IgnoreFiles>, layout: Arc<Layout>) -> Self {
        let global =
            layout.kiro.as_ref().and_then(|kiro| files.get(kiro.written.join("settings/kiroignore"), Scope::User));
        Self { files, layout, global, folders: RwLock::default() }
    }

    pub(crate) fn cause(&self, path: &Path, is_dir: bool) -> Option<Cause> {
        let Some(relative) = self.layout.project.relative(path) else {
            // The folders around a project are not its content, so outside it only a file's own name counts.
            let name = Path::new(path.file_name().filter(|_| !is_dir)?);
            return matched(&[(0, self.global.clone()?.ok()?)], name, false);
        };
        self.lists(relative.parent()?).map_or_else(Some, |lists| matched(&lists, relative, is_dir))
    }

    /// What is wrong with the global file or the root's, either of which speaks for the whole project.
    pub(crate) fn blocking(&self) -> Option<Problem> {
        self.lists(Path::new("")).err().and_then(|cause| (*cause).clone().err())
    }

    /// Whether any ignore file has been met.
    pub(crate) fn any(&self) -> bool {
        self.files.0.lock().values().any(|(file, _)| file.text.is_some())
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        self.met().into_iter().filter_map(Result::err).collect()
    }

    pub(crate) fn hash(&self, hasher: &mut impl Hasher) {
        for parsed in self.met() {
            parsed.as_ref().map(|list| (&list.path, &list.lines)).hash(hasher);
        }
    }

    fn met(&self) -> Vec<Parsed> {
        self.blocking();
        let paths: Vec<_> = self.files.0.lock().keys().cloned().collect();
        let scope = |path: &Path| if path.ends_with(".kiroignore") { Scope::Repository } else { Scope::User };
        paths.into_iter().filter_map(|path| self.files.get(path.clone(), scope(&path))).collect()
    }

    fn lists(&self, folder: &Path) -> Result<Lists, Cause> {
        let known = |folder: &Path| self.folders.read().get(folder.as_os_str()).cloned();
        let mut unknown = Vec::new();
        let found = folder.ancestors().find_map(|folder| {
            known(folder).or_else(|| {
                unknown.push(folder);
                None
            })
        });
        let mut lists = found.unwrap_or_else(|| with(Lists::default(), 0, self.global.clone()));
        for folder in unknown.into_iter().rev() {
            lists = lists.and_then(|above| self.enter(above, folder));
            self.folders.write().insert(folder.into(), lists.clone());
        }
        lists
    }

    fn enter(&self, above: Lists, folder: &Path) -> Result<Lists, Cause> {
        let depth = folder.components().count();
        if let Some(cause) = matched(&above, folder, true).filter(|_| depth > 0) {
            return Err(cause);
        }
        let path = self.layout.project.resolved.join(folder).join(".kiroignore");
        // A folder that cannot be entered shows nothing, so it has no list to miss.
        let own = path.symlink_metadata().is_ok().then(|| self.files.get(path, Scope::Repository)).flatten();
        with(above, depth, own)
    }
}

fn with(mut lists: Lists, depth: usize, own: Option<Parsed>) -> Result<Lists, Cause> {
    if let Some(own) = own {
        Arc::make_mut(&mut lists).push((depth, own.map_err(|problem| Arc::new(Err(problem)))?));
    }
    Ok(lists)
}

/// The deepest list that speaks of the path decides, but a project cannot take back a line of the user's.
fn matched(lists: &[(usize, Arc<List>)], path: &Path, is_dir: bool) -> Option<Cause> {
    let mut taken_back = false;
    for (depth, list) in lists.iter().rev() {
        let mut below = path.components();
        below.by_ref().take(*depth).for_each(drop);
        match list.matcher.matched(below.as_path(), is_dir) {
            ignore::Match::Ignore(glob) if !taken_back || list.scope == Scope::User => {
                return Some(Arc::new(Ok(list.rule(glob.original()))));
            }
            verdict => taken_back |= verdict.is_whitelist(),
        }
    }
    None
}

impl List {
    fn parse(path: &Path, scope: Scope, text: &str) -> Parsed {
        let lines = belay_config::ignore_lines(text);
        // The matcher's own message would quote the line, and the file may be a link to a secret.
        let invalid = |line| Problem::blocking(path, line, "this is not a valid gitignore pattern");
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(true).map_err(|_| invalid(None))?;
        for (number, line) in &lines {
            builder.add_line(None, line).map_err(|_| invalid(Some(*number)))?;
        }
        let matcher =
            builder.build().map_err(|_| Problem::blocking(path, None, "its patterns are too many or too long"))?;
        Ok(Arc::new(Self { path: path.into(), scope, lines, matcher }))
    }

    fn rule(&self, pattern: &str) -> Rule {
        let line =
            self.lines.iter().rfind(|(_, line)| line.trim_end() == pattern.trim_end()).map_or(1, |(number, _)| *number);
        let text = RuleText::new(Effect::Deny, Capability::Filesystem, [pattern]);
        Rule { scope: self.scope, source: Source::File { path: self.path.clone(), line }, text }
    }
}
