//! The files and skills that an agent's `resources` name, found only once that agent is used.

use std::collections::HashSet;
use std::path::Path;

use globset::GlobBuilder;

use super::files::Files;
use super::node::Node;
use super::{CustomAgent, Found, Kiro, Problem, Readable, Skill, Steering};

#[derive(Clone, Debug)]
pub struct Resource {
    /// A path or a glob, from the project's root or from `~`.
    pub pattern: String,
    pub is_skill: bool,
    line: u32,
}

#[derive(Debug, Default)]
pub struct Resources {
    pub files: Vec<Steering>,
    pub skills: Vec<Skill>,
    pub problems: Vec<Problem>,
}

pub(super) fn in_agent(files: &mut Files<'_>, file: &Found, fields: &Node) -> Vec<Resource> {
    let resource = |item: &Node| {
        let text =
            item.text().ok_or_else(|| item.fault("Belay has no knowledge bases, so this resource is skipped"))?;
        let (scheme, pattern) = text.split_once("://").unwrap_or(("file", text));
        if !["file", "skill"].contains(&scheme) {
            return Err(item.fault(format!("the resource {text} is skipped: it is neither file:// nor skill://")));
        }
        Ok(Resource { pattern: pattern.into(), is_skill: scheme == "skill", line: item.line })
    };
    let items = fields.get("resources").map_or(&[][..], Node::items);
    items.iter().filter_map(|item| files.keep(file, resource(item))).collect()
}

impl Kiro {
    /// Steering that the agent inherits is left out, so that it keeps its own mode.
    pub fn resources(&self, agent: &CustomAgent, readable: Readable<'_>) -> Resources {
        let mut files = Files::new(readable);
        let inherited = self.steering.iter().filter(|_| !self.agents_inherit_nothing);
        let mut seen: HashSet<_> = inherited.map(|steering| steering.real.clone()).collect();
        let mut resources = Resources::default();
        for resource in &agent.resources {
            let found = self.matching(&mut files, agent, resource, readable);
            for file in found.iter().filter(|file| seen.insert(file.real.clone())) {
                if resource.is_skill {
                    resources.skills.extend(Skill::read(&mut files, file));
                } else {
                    resources.files.extend(files.prose(file).map(|text| Steering::plain(file, &text)));
                }
            }
        }
        Resources { problems: files.finish().0, ..resources }
    }

    fn matching(
        &self,
        files: &mut Files<'_>,
        agent: &CustomAgent,
        resource: &Resource,
        readable: Readable<'_>,
    ) -> Vec<Found> {
        let pattern = &*resource.pattern;
        let cut =
            pattern.find(['*', '?', '[', '{']).map(|wild| pattern[..wild].rfind('/').map_or(0, |slash| slash + 1));
        let (fixed, wild) = pattern.split_at(cut.unwrap_or(pattern.len()));
        let mut refuse = |cause: &str| {
            files.report(&agent.origin.path, Some(resource.line), format!("the resource {pattern} {cause}"))
        };
        let Ok(glob) = GlobBuilder::new(wild).literal_separator(true).build() else {
            refuse("is not a pattern");
            return Vec::new();
        };
        let start = self.roots.absolute(&self.roots.project, fixed);
        if wild.is_empty() && !start.exists() && agent.origin.path.starts_with(&self.roots.project) {
            refuse("does not exist");
        }
        let Some(top) = files.find(&start, agent.origin.scope) else { return Vec::new() };
        let below = |found: &Found| found.path.strip_prefix(&start).unwrap_or(Path::new("")).to_owned();
        let levels = if wild.is_empty() || wild.contains("**") { usize::MAX } else { wild.split('/').count() };
        let is_wanted = |folder: &Found| {
            below(folder).iter().count() < levels && !["node_modules", "target"].contains(&folder.name())
        };
        let mut found = files.walk(top, |_, folder| is_wanted(folder) && readable(folder));
        if !wild.is_empty() {
            let glob = glob.compile_matcher();
            found.retain(|file| glob.is_match(below(file)) && readable(file));
        }
        found
    }
}
