//! Where each scope's rules are kept. Nothing is read before the first call, and nothing is parsed twice.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_config::RuleEdit;

use super::RuleSet;
use crate::places::{Layout, resolve};
use crate::watched::Watched;
use crate::{EditError, Effect, Places, Problem, RuleText, RulesFile, Scope};

const FILE_NAMES: [&str; 2] = ["permissions.yaml", "permissions.json"];

pub(crate) struct Sources {
    places: Places,
    found: Option<(Arc<Layout>, Vec<ScopeFile>)>,
    agent: (PathBuf, RulesFile),
    session: RulesFile,
    generation: u64,
    current: Option<Arc<RuleSet>>,
}

struct ScopeFile {
    scope: Scope,
    file: Watched,
    parsed: Result<RulesFile, Problem>,
}

impl Sources {
    pub(crate) fn new(places: Places) -> Self {
        Self {
            places,
            found: None,
            agent: Default::default(),
            session: RulesFile::default(),
            generation: 0,
            current: None,
        }
    }

    pub(crate) fn current(&mut self) -> Arc<RuleSet> {
        let (layout, files) = self.found.get_or_insert_with(|| find(&self.places));
        for file in &mut *files {
            if file.refresh() {
                self.current = None;
            }
        }
        let build = || {
            self.generation += 1;
            let mut set = RuleSet::new(layout.clone(), self.generation);
            for ScopeFile { scope, file, parsed } in files {
                match parsed {
                    Ok(entries) => set.add_file(*scope, Some(&file.path), entries),
                    Err(problem) => set.problems.push(problem.clone()),
                }
            }
            set.add_file(Scope::Agent, Some(&self.agent.0), &self.agent.1);
            set.add_file(Scope::Session, None, &self.session);
            Arc::new(set.finish())
        };
        self.current.get_or_insert_with(build).clone()
    }

    pub(crate) fn set_agent(&mut self, file: &Path, rules: RulesFile) {
        (self.agent, self.current) = ((file.into(), rules), None);
    }

    pub(crate) fn session_restrictions(&self) -> Vec<RuleText> {
        self.session.rules.iter().map(|(_, rule)| rule).filter(|rule| rule.effect > Effect::Allow).cloned().collect()
    }

    pub(crate) fn set_session_restrictions(&mut self, restrictions: Vec<RuleText>) {
        if restrictions != self.session_restrictions() {
            self.session.rules.retain(|(_, rule)| rule.effect <= Effect::Allow);
            self.session.rules.extend(restrictions.into_iter().map(|rule| (0, rule)));
            self.current = None;
        }
    }

    pub(crate) fn edit(&mut self, scope: Scope, edit: &RuleEdit) -> Result<(), EditError> {
        if !scope.is_editable() {
            return Err(EditError(format!("Belay does not change the rules of the scope `{}`.", scope.id())));
        }
        if scope == Scope::Session {
            self.edit_session(edit);
            return Ok(());
        }
        let (_, files) = self.found.get_or_insert_with(|| find(&self.places));
        let mut paths = files.iter().filter(|file| file.scope == scope).map(|file| &file.file.path).peekable();
        let first = *paths.peek().ok_or_else(|| EditError("There is no home folder to keep rules in.".into()))?;
        // A new file beside an existing one could hide that one from Kiro.
        let mut existing = paths.filter(|path| path.exists());
        match edit {
            RuleEdit::Add(_) | RuleEdit::AddPreset(_) => edit.apply(existing.next().unwrap_or(first))?,
            RuleEdit::Remove(_) | RuleEdit::RemovePreset(_) => existing.try_for_each(|path| edit.apply(path))?,
        }
        Ok(())
    }

    fn edit_session(&mut self, edit: &RuleEdit) {
        let RulesFile { rules, presets, .. } = &mut self.session;
        match edit {
            RuleEdit::Add(rule) | RuleEdit::Remove(rule) => rules.retain(|(_, kept)| kept != rule),
            RuleEdit::AddPreset(id) | RuleEdit::RemovePreset(id) => presets.retain(|(_, kept)| kept != id),
        }
        match edit {
            RuleEdit::Add(rule) => rules.push((0, rule.clone())),
            RuleEdit::AddPreset(id) => presets.push((0, id.clone())),
            RuleEdit::Remove(_) | RuleEdit::RemovePreset(_) => {}
        }
        self.current = None;
    }
}

fn find(places: &Places) -> (Arc<Layout>, Vec<ScopeFile>) {
    let layout = Layout::new(places);
    let project_kiro = layout.project.resolved.join(".kiro");
    // With the home folder as the project, its `.kiro` is the user's own.
    let is_global = layout.kiro.as_ref().is_some_and(|kiro| kiro.resolved == project_kiro);
    let folders = [
        (Scope::User, layout.kiro.as_ref().map(|kiro| kiro.written.join("settings"))),
        (Scope::Workspace, layout.workspace_folder()),
        (Scope::Repository, (!is_global).then(|| project_kiro.join("settings"))),
        (Scope::Repository, layout.origin.as_ref().map(|origin| origin.resolved.join(".kiro").join("settings"))),
    ];
    let paths = folders.into_iter().filter_map(|(scope, folder)| Some((scope, folder?)));
    let paths = paths.flat_map(|(scope, folder)| FILE_NAMES.map(|name| (scope, folder.join(name))));
    let paths = places.managed.clone().map(|path| (Scope::Managed, path)).into_iter().chain(paths);
    let files =
        paths.map(|(scope, path)| ScopeFile { scope, file: Watched::new(path), parsed: Ok(RulesFile::default()) });
    (Arc::new(layout), files.collect())
}

impl ScopeFile {
    fn refresh(&mut self) -> bool {
        let changed = self.file.refresh();
        if changed {
            let path = &self.file.path;
            // A parser's message quotes the file, and the model reads that message.
            let is_disguised = || resolve(path).is_ok_and(|target| target.file_name() != path.file_name());
            self.parsed = match &self.file.text {
                None => Ok(RulesFile::default()),
                Some(_) if self.scope == Scope::Repository && is_disguised() => {
                    Err(Problem::blocking(path, None, "it links to a file of another name"))
                }
                Some(text) => text.as_ref().map_err(Problem::clone).and_then(|text| RulesFile::parse(path, text)),
            };
        }
        changed
    }
}
