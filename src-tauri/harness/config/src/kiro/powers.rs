//! Powers in both formats: `plugin.json` and `POWER.md`.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::node::Node;
use super::{Found, McpServer, Origin, Skill, Steering, Transport, servers, skills, steering};

#[derive(Clone, Debug)]
pub struct Power {
    pub name: String,
    pub description: String,
    pub keywords: Vec<String>,
    /// Its manifest.
    pub origin: Origin,
    pub folder: PathBuf,
    /// Where its servers may keep things. It may not exist yet.
    pub data_folder: PathBuf,
    /// The body of `POWER.md`.
    pub instructions: String,
    /// Its skills and steering files, read on demand.
    pub guides: Vec<Skill>,
    /// Named `power-POWER-SERVER`.
    pub servers: Vec<McpServer>,
}

pub(super) fn installed(files: &mut Files<'_>, global: &Found) -> Vec<Power> {
    let folder = files.child(global, "powers").and_then(|powers| files.child(&powers, "installed"));
    let entries = folder.map(|folder| files.list(&folder)).unwrap_or_default();
    let folders = entries.iter().filter(|entry| entry.is_dir);
    let mut powers: Vec<Power> = folders.filter_map(|folder| Power::read(files, folder, &global.path, true)).collect();
    // Older versions of Kiro keep a Power's servers in the global file, where people fill in their keys.
    if !powers.is_empty()
        && let Some(settings) = files.child(global, "settings")
        && let Some((file, document)) = files.json_in(&settings, "mcp.json")
        && let Some(section) = document.get("powers").and_then(|section| section.get("mcpServers"))
    {
        for edited in servers::in_map(files, &file, section) {
            let own = powers.iter_mut().flat_map(|power| &mut power.servers).filter(|own| own.name == edited.name);
            own.for_each(|own| *own = edited.clone());
        }
    }
    powers
}

impl Power {
    /// One that is not installed yet is read as it will be once it is.
    pub(super) fn read(files: &mut Files<'_>, folder: &Found, global: &Path, is_installed: bool) -> Option<Self> {
        let entries = files.list(folder);
        let named = |name: &str| entries.iter().find(|entry| entry.name().eq_ignore_ascii_case(name));
        let (manifest, fields, instructions) = match (named("plugin.json"), named("POWER.md")) {
            (Some(file), _) => (file, files.json(file)?, String::new()),
            (None, Some(file)) => {
                let text = files.prose(file)?;
                let (fields, body) = files.keep(file, Node::front_matter(&text))?;
                (file, fields, body.trim().to_owned())
            }
            (None, None) => {
                files.report(&folder.path, None, "it is not a Power: it has neither plugin.json nor POWER.md");
                return None;
            }
        };
        let name =
            fields.text_of("name").unwrap_or_else(|| folder.name().into()).to_lowercase().replace([' ', '_'], "-");
        if !is_name(&name) {
            let cause =
                "a Power's `name` is 1 to 64 letters, digits, dots and hyphens, with a letter or digit at each end";
            files.report(&manifest.path, fields.get("name").map(|name| name.line), cause);
            return None;
        }
        let mut guides = skills::in_folder(files, folder);
        let extension = files.child(folder, "dev.kiro");
        for holder in [Some(folder), extension.as_ref()].into_iter().flatten() {
            let guide =
                |Steering { name, description, origin, text, .. }| Skill { name, description, origin, body: text };
            guides.extend(steering::in_folder(files, holder).into_iter().map(guide));
        }
        let mut power = Self {
            description: skills::description(&fields).unwrap_or_default(),
            keywords: files.keep(manifest, fields.names_of("keywords")).unwrap_or_default(),
            origin: manifest.origin(None),
            folder: if is_installed {
                folder.path.clone()
            } else {
                global.join("powers").join("installed").join(&name)
            },
            data_folder: global.join("powers").join("data").join(&name),
            name,
            instructions,
            guides,
            servers: Vec::new(),
        };
        if let Some((file, document)) = files.json_in(folder, "mcp.json") {
            let servers = servers::in_file(files, &file, &document).into_iter();
            power.servers = servers.map(|server| power.adopt(server, manifest.has_extension("json"))).collect();
        }
        Some(power)
    }

    /// Whether the text holds one of its keywords, as a whole word and in any letter case.
    pub fn is_touched_by(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let is_edge = |next: Option<char>| next.is_none_or(|c| !c.is_ascii_alphanumeric());
        self.keywords.iter().any(|keyword| {
            let keyword = keyword.to_lowercase();
            let mut hits = text.match_indices(&keyword);
            hits.any(|(at, hit)| {
                is_edge(text[..at].chars().next_back()) && is_edge(text[at + hit.len()..].chars().next())
            })
        })
    }

    fn adopt(&self, mut server: McpServer, is_plugin: bool) -> McpServer {
        server.name = format!("power-{}-{}", self.name, server.name);
        if let Transport::Stdio { command, args, env, cwd } = &mut server.transport {
            let (root, data) = (self.folder.to_string_lossy(), self.data_folder.to_string_lossy());
            for text in args.iter_mut().chain(env.values_mut()).chain(cwd.as_mut()).chain([&mut *command]) {
                *text = text.replace("${PLUGIN_ROOT}", &root).replace("${PLUGIN_DATA}", &data);
            }
            let inside = |path: &str| self.folder.join(path.trim_start_matches("./")).to_string_lossy().into_owned();
            if command.starts_with("./") {
                *command = inside(command);
            }
            if is_plugin {
                *cwd = Some(cwd.as_deref().map_or_else(|| root.to_string(), inside));
                env.extend([("PLUGIN_ROOT".into(), root.into()), ("PLUGIN_DATA".into(), data.into())]);
            }
        }
        server
    }
}

fn is_name(name: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    name.len() <= 64
        && name.starts_with(is_end)
        && name.ends_with(is_end)
        && name.chars().all(|c| is_end(c) || ".-".contains(c))
}
