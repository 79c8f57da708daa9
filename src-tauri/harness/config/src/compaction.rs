//! Kiro's compaction settings, from `settings/cli.json`. The project's beat the global ones.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use crate::{Problem, read_text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompactionSettings {
    pub automatic: bool,
    /// Of the window, at which it starts.
    pub threshold_percent: u8,
    /// The latest exchanges, or this share of the window if that is more, stay word for word.
    pub kept_pairs: usize,
    pub kept_percent: u8,
}

impl Default for CompactionSettings {
    fn default() -> Self {
        Self { automatic: true, threshold_percent: 80, kept_pairs: 2, kept_percent: 2 }
    }
}

impl CompactionSettings {
    /// What cannot be read keeps its default, and is a problem.
    pub fn load(project: &Path, kiro_home: Option<&Path>) -> (Self, Vec<Problem>) {
        let (mut settings, mut problems) = (Self::default(), Vec::new());
        for folder in kiro_home.into_iter().chain([project.join(".kiro").as_path()]) {
            let path = folder.join("settings").join("cli.json");
            let parse = |text: String| {
                jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default())
                    .map_err(|cause| Problem::in_file(&path, cause))
            };
            match read_text(&path).and_then(|text| text.map_or(Ok(None), parse)) {
                Ok(values) => problems.extend(
                    settings.take(values.unwrap_or_default()).iter().map(|cause| Problem::in_file(&path, cause)),
                ),
                Err(problem) => problems.push(problem),
            }
        }
        (settings, problems)
    }

    fn take(&mut self, values: Map<String, Value>) -> Vec<String> {
        let mut causes = Vec::new();
        for (key, value) in values {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), |text| text.trim().trim_end_matches('%').to_lowercase());
            let within = |least: f64, most: f64| {
                text.parse()
                    .ok()
                    .filter(|number| (least..=most).contains(number))
                    .ok_or(format!("a number from {least} to {most}"))
            };
            let taken = match key.as_str() {
                "chat.disableAutoCompaction" => {
                    text.parse().map(|off: bool| self.automatic = !off).map_err(|_| "true or false".to_owned())
                }
                "compaction.autoCompactionThreshold" => {
                    within(10.0, 100.0).map(|percent| self.threshold_percent = percent as u8)
                }
                "compaction.excludeMessages" => within(0.0, 1000.0).map(|pairs| self.kept_pairs = pairs as usize),
                "compaction.excludeContextWindowPercent" => {
                    within(0.0, 100.0).map(|percent| self.kept_percent = percent as u8)
                }
                _ => Ok(()),
            };
            causes.extend(taken.err().map(|wanted| format!("{key} must be {wanted}, so {value} is ignored")));
        }
        causes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_project_wins_and_a_bad_value_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let global =
            r#"{"compaction.autoCompactionThreshold": 50, "compaction.excludeMessages": "4", "chat.other": 1}"#;
        let project = "\u{feff}{ // ours\r\n\"compaction.autoCompactionThreshold\": 70, \"compaction.excludeContextWindowPercent\": -1,}";
        for (place, text) in [("home/settings", global), (".kiro/settings", project)] {
            std::fs::create_dir_all(folder.path().join(place)).unwrap();
            std::fs::write(folder.path().join(place).join("cli.json"), text).unwrap();
        }
        let (settings, problems) = CompactionSettings::load(folder.path(), Some(&folder.path().join("home")));
        assert_eq!(
            settings,
            CompactionSettings { automatic: true, threshold_percent: 70, kept_pairs: 4, kept_percent: 2 }
        );
        assert!(problems.len() == 1 && problems[0].cause.contains("excludeContextWindowPercent"), "{problems:?}");
    }
}
