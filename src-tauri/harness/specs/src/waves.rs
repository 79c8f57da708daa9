//! The order in which tasks run. Only the file's dependency graph ever lets two run together.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::lines::{Kind, Line};
use crate::{Problem, Tasks};

/// Lanes that run side by side. The tasks of one lane run in turn.
pub type Wave = Vec<Vec<usize>>;

impl Tasks {
    /// The waves of the tasks that are `wanted`. One that the graph leaves out runs alone, after all that stand above it.
    pub fn waves(&self, wanted: impl Fn(usize) -> bool) -> Vec<Wave> {
        let mut named = HashMap::new();
        for (wave, tasks) in self.graph.iter().enumerate() {
            named.extend(tasks.iter().map(|&task| (task, wave + 1)));
        }
        let (mut waves, mut latest) = (BTreeMap::<_, BTreeMap<usize, Vec<usize>>>::new(), 0);
        for task in (0..self.list.len()).filter(|&task| self.list[task].leaf) {
            let lane = [task].into_iter().chain(self.above(task)).find_map(|lane| Some((*named.get(&lane)?, lane)));
            let (key, lane) = lane.map_or(((latest, Some(task)), task), |(wave, lane)| ((wave, None), lane));
            latest = latest.max(key.0);
            if wanted(task) {
                waves.entry(key).or_default().entry(lane).or_default().push(task);
            }
        }
        waves.into_values().map(|lanes| lanes.into_values().collect()).collect()
    }
}

pub fn read_graph(lines: &[Line<'_>], tasks: &mut Tasks) {
    let blocks = lines.chunk_by(|_, next| next.kind == Kind::Code).filter(|block| block[0].kind == Kind::Opening);
    let text = |block: &[Line<'_>]| block[1..].iter().map(|line| format!("{}\n", line.text)).collect::<String>();
    let mut graphs = blocks.map(|block| (block[0].number, text(block))).filter(|(_, json)| json.contains("\"waves\""));
    let Some((line, json)) = graphs.next_back() else { return };
    match waves(&json, tasks) {
        Ok(graph) => tasks.graph = graph,
        Err(cause) => {
            let cause = format!("The dependency graph {cause}, so tasks run one at a time, in the file's order.");
            tasks.problems.push(Problem { line, cause });
        }
    }
}

fn waves(json: &str, tasks: &Tasks) -> Result<Vec<Vec<usize>>, String> {
    let graph: Value = serde_json::from_str(json).map_err(|cause| format!("is not valid JSON ({cause})"))?;
    let mut waves: Vec<&Value> = graph["waves"].as_array().ok_or("has no list of waves")?.iter().collect();
    let rank = |wave: &&Value| wave["id"].as_i64().or(wave["wave"].as_i64());
    if waves.iter().all(|wave| rank(wave).is_some()) {
        waves.sort_by_key(rank);
    }
    let mut by_name: HashMap<&str, Option<usize>> = HashMap::new();
    for (index, task) in tasks.list.iter().enumerate() {
        for name in task.number.iter().chain([&task.id]) {
            by_name
                .entry(name)
                .and_modify(|known| *known = known.filter(|known| *known == index))
                .or_insert(Some(index));
        }
    }
    let find = |name: &Value| {
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
        // A task that has been deleted holds up nothing.
        let found = by_name.get(name.as_str()).or_else(|| by_name.get(name.trim_end_matches('.')))?;
        Some(found.ok_or_else(|| format!("names {name}, which is the number of several tasks")))
    };
    let members = |wave: &Value| {
        let names = wave["tasks"].as_array().or(wave.as_array()).ok_or("has a wave with no list of tasks")?;
        names.iter().filter_map(find).collect()
    };
    waves.into_iter().map(members).collect()
}
