//! Instructions that wait to be asked for: `skills/NAME/SKILL.md` and `prompts/NAME.md`.

use std::path::Path;

use super::files::Files;
use super::node::Node;
use super::{Found, Origin};

const MOST_DESCRIPTION_CHARS: usize = 1024;
const MOST_FILLED_BYTES: usize = 1 << 20;

/// A skill, or a saved prompt.
#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    /// One line.
    pub description: String,
    pub origin: Origin,
    pub body: String,
}

pub(super) fn in_folder(files: &mut Files<'_>, kiro: &Found) -> Vec<Skill> {
    let Some(top) = files.child(kiro, "skills") else { return Vec::new() };
    let mut manifests = Vec::new();
    // A folder without one may group other skills, or hold it in another letter case.
    let others =
        files.walk(top, |files, folder| files.child(folder, "SKILL.md").map(|file| manifests.push(file)).is_none());
    manifests.extend(others.into_iter().filter(|file| file.name().eq_ignore_ascii_case("SKILL.md")));
    manifests.iter().filter_map(|file| Skill::read(files, file)).collect()
}

pub(super) fn prompts(files: &mut Files<'_>, kiro: &Found) -> Vec<Skill> {
    let found = files.below(kiro, "prompts");
    found.iter().filter(|file| file.has_extension("md")).filter_map(|file| Skill::read(files, file)).collect()
}

impl Skill {
    pub(super) fn read(files: &mut Files<'_>, file: &Found) -> Option<Self> {
        let text = files.prose(file)?;
        let (fields, body) = files.keep(file, Node::front_matter(&text))?;
        let body = body.trim();
        let first_line = || body.lines().next().map(|line| one_line(line.trim_start_matches('#')));
        let Some(description) = description(&fields).or_else(first_line) else {
            files.report(&file.path, None, "it is empty");
            return None;
        };
        let folder = file.path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let own = folder.filter(|_| file.stem().eq_ignore_ascii_case("SKILL")).unwrap_or(file.stem());
        let name = fields.text_of("name").filter(|name| name.len() <= 64 && !name.contains(char::is_whitespace));
        let name = name.unwrap_or_else(|| own.replace(char::is_whitespace, "-")).to_lowercase();
        Some(Self { name, description, origin: file.origin(None), body: body.into() })
    }

    /// The body with `$ARGUMENTS`, `${@}` and `${1}` to `${10}` filled in. What was typed is never expanded again.
    pub fn filled(&self, arguments: &str) -> String {
        let words = shlex::split(arguments).filter(|_| !arguments.contains(['\\', '#']));
        let words = words.unwrap_or_else(|| arguments.split_whitespace().map(str::to_owned).collect());
        let mut pieces = self.body.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let all = ["ARGUMENTS", "{ARGUMENTS}", "{@}"].iter().find_map(|name| piece.strip_prefix(name));
            let one = || {
                let (number, rest) = piece.strip_prefix('{')?.split_once('}')?;
                Some((&**words.get(number.parse::<usize>().ok()?.checked_sub(1)?)?, rest))
            };
            let filling = all.map(|rest| (arguments, rest)).or_else(one).filter(|_| text.len() < MOST_FILLED_BYTES);
            let (value, rest) = filling.unwrap_or(("$", piece));
            text.extend([value, rest]);
        }
        text
    }
}

pub(super) fn description(fields: &Node) -> Option<String> {
    fields.get("description")?.text().map(one_line)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MOST_DESCRIPTION_CHARS).collect()
}
