//! The checklist in `tasks.md`. An edit changes what is inside a box, and no other byte.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::lines::{self, Kind, Line};
use crate::{Problem, citations, waves};

/// Tasks that are nested deeper than this count as being at this depth.
const DEEPEST: usize = 16;
/// Puts a list under any heading that is a task, whatever its indent.
const LIST_RANK: usize = 14;

/// What a box holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    NotStarted,
    Queued,
    InProgress,
    Completed,
}

/// By task id, what was inside a box that Belay would write otherwise, such as `[]` or `[X]`.
pub type Spellings = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// All the text after the box. A repeated one gets ` (2)` and so on, so that it is unique.
    pub id: String,
    /// Such as `2.1`.
    pub number: Option<String>,
    /// The text without the number.
    pub title: String,
    pub mark: Mark,
    /// It is starred, or a task above it is.
    pub optional: bool,
    pub parent: Option<usize>,
    pub depth: usize,
    /// It is work rather than a group: it has no tasks under it, or details of its own and only optional ones.
    pub leaf: bool,
    /// The heading that it stands under.
    pub section: Option<usize>,
    /// From 1.
    pub line: usize,
    /// The lines that belong to it, with its own indent taken off.
    pub details: String,
    /// The requirements that it names.
    pub cites: Vec<String>,
    inside_box: Range<usize>,
    /// What is in the box, unless that is its mark's usual sign.
    spelling: Option<String>,
    /// Of the tasks under it: how many are required, and whether any of those is ticked.
    required_under: usize,
    ticked_under: bool,
    /// How far in it stands. Two more make a child.
    rank: usize,
}

/// The tasks of one file, in its order: each is followed by those under it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tasks {
    pub list: Vec<Task>,
    pub sections: Vec<String>,
    pub problems: Vec<Problem>,
    /// For each wave of the dependency graph, the tasks that it names.
    pub(crate) graph: Vec<Vec<usize>>,
}

impl Tasks {
    pub fn parse(file: &[u8]) -> Self {
        let (lines, mut tasks) = (lines::lines(file), Self::default());
        let (mut open, mut seen) = (Vec::new(), HashMap::new());
        // The indent of the task that is taking details, and whether a blank line has just gone by.
        let (mut taking, mut after_gap) = (None, false);
        for line in &lines {
            if let Some(task) = Task::read(line) {
                tasks.add(task, &mut open, &mut seen);
                taking = Some(line.indent);
            } else if let Some((level, words)) = lines::heading(&line.text).filter(|_| line.kind == Kind::Prose) {
                open.retain(|&index| tasks.list[index].rank < level * 2 || tasks.list[index].number.is_some());
                tasks.sections.push(words.to_owned());
                taking = None;
            } else if let Some((indent, task)) = taking.zip(tasks.list.last_mut()) {
                let starts_block = after_gap && matches!(line.kind, Kind::Prose | Kind::Opening);
                if starts_block && !line.text.is_empty() && line.indent <= indent && task.rank >= LIST_RANK {
                    taking = None;
                } else if line.kind != Kind::Comment {
                    task.details += &format!("{:1$}{2}\n", "", line.indent.saturating_sub(indent).min(80), line.text);
                }
            }
            after_gap = line.text.is_empty();
        }
        for task in &mut tasks.list {
            task.details = task.details.trim_matches('\n').to_owned();
            task.leaf |= !task.optional && task.required_under == 0 && !task.details.is_empty();
            task.cites = citations::find(&format!("{}\n{}", task.title, task.details));
        }
        let last_fence = lines.iter().rfind(|line| matches!(line.kind, Kind::Opening | Kind::Closing));
        if let Some(line) = last_fence.filter(|line| line.kind == Kind::Opening) {
            let cause = "This block of code is never closed, so no box after it counts as a task.".to_owned();
            tasks.problems.push(Problem { line: line.number, cause });
        }
        waves::read_graph(&lines, &mut tasks);
        tasks
    }

    /// By its id, or else by a number or title that only one task has.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let wanted = wanted.trim();
        let exact = self.list.iter().position(|task| task.id == wanted);
        exact.or_else(|| self.only(|task| task.number.as_deref() == Some(wanted.trim_end_matches('.')))).or_else(|| {
            let (_, title) = numbered(wanted);
            self.only(|task| task.title == title)
        })
    }

    /// A task that is under way, and may have been reworded or renumbered meanwhile. Titles repeat, so its box must say so.
    pub fn find_started(&self, id: &str) -> Option<usize> {
        let (number, title) = numbered(id);
        let started = |fits: &dyn Fn(&Task) -> bool| self.only(|task| task.mark == Mark::InProgress && fits(task));
        let exact = self.list.iter().position(|task| task.id == id);
        exact
            .or_else(|| started(&|task| task.title == title))
            .or_else(|| started(&|task| task.number.as_deref() == number))
    }

    /// A task that has run, and may have been renumbered or slightly reworded since.
    pub fn find_run(&self, id: &str) -> Option<usize> {
        /// The share of pairs of letters that a title keeps when a word or two are corrected.
        const ALIKE: f64 = 0.6;
        let (number, title) = numbered(id);
        let is_reworded =
            |task: &Task| task.number.as_deref() == number && strsim::sorensen_dice(&task.title, &title) >= ALIKE;
        self.find_started(id).or_else(|| self.find(id)).or_else(|| number.and_then(|_| self.only(is_reworded)))
    }

    /// The task and all that are under it.
    pub fn family(&self, index: usize) -> Range<usize> {
        let under = self.list[index + 1..].iter().take_while(|task| task.depth > self.list[index].depth);
        index..index + 1 + under.count()
    }

    /// The groups that hold a task, the nearest first.
    pub fn above(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.list[index].parent, |&parent| self.list[parent].parent)
    }

    /// Its box is ticked, or someone has ticked a whole group in one stroke. A box cleared among ticked ones is not done.
    pub fn is_done(&self, index: usize) -> bool {
        let ticked = |index: usize| self.list[index].mark == Mark::Completed;
        let in_one_stroke =
            |group: usize| ticked(group) && self.list[group].required_under > 1 && !self.list[group].ticked_under;
        ticked(index) || (!self.list[index].optional && self.above(index).any(in_one_stroke))
    }

    /// How many tasks are done, and of how many. Groups do not count, nor do optional tasks that are not done.
    pub fn progress(&self) -> (usize, usize) {
        let leaves = (0..self.list.len()).filter(|&index| self.list[index].leaf);
        let counted: Vec<_> = leaves.filter(|&index| !self.list[index].optional || self.is_done(index)).collect();
        (counted.iter().filter(|&&index| self.is_done(index)).count(), counted.len())
    }

    /// Those of the boxes that marking this task can change.
    pub fn spellings(&self, index: usize) -> Spellings {
        let tasks = self.above(index).chain([index]).map(|task| &self.list[task]);
        tasks.filter_map(|task| Some((task.id.clone(), task.spelling.clone()?))).collect()
    }

    /// `file`, which these tasks were parsed from, with one box changed. A mark that it had before is spelt as it was.
    pub fn with_box(&self, file: &[u8], index: usize, mark: Mark, before: &Spellings) -> Vec<u8> {
        let Task { id, inside_box, mark: present, .. } = &self.list[index];
        if *present == mark {
            return file.to_vec();
        }
        let sign = before.get(id).filter(|sign| Mark::read(sign) == Some(mark)).map_or(mark.sign(), String::as_str);
        [&file[..inside_box.start], sign.as_bytes(), &file[inside_box.end..]].concat()
    }

    /// As [`Self::with_box`], and the groups above follow: one is ticked when all its required tasks are.
    pub fn with_mark(&self, file: &[u8], index: usize, mark: Mark, before: &Spellings) -> Vec<u8> {
        let mut edited = self.with_box(file, index, mark, before);
        for group in self.above(index) {
            let needed = |task: &usize| self.list[*task].leaf && self.list[*task].optional == self.list[group].optional;
            if !needed(&index) {
                break;
            } else if mark != Mark::Completed && self.list[group].mark == Mark::Completed {
                edited = self.with_box(&edited, group, Mark::NotStarted, before);
            } else if mark == Mark::Completed
                && self.family(group).filter(needed).all(|task| task == index || self.list[task].mark == mark)
            {
                edited = self.with_box(&edited, group, mark, before);
            }
        }
        edited
    }

    fn only(&self, fits: impl Fn(&Task) -> bool) -> Option<usize> {
        let first = self.list.iter().position(&fits)?;
        (!self.list[first + 1..].iter().any(fits)).then_some(first)
    }

    /// Numbers say where a task belongs. Where they do not, its indent does.
    fn add(&mut self, mut task: Task, open: &mut Vec<usize>, seen: &mut HashMap<String, usize>) {
        let numbers_it = |&outer: &usize| {
            let numbers = task.number.as_deref().zip(self.list[outer].number.as_deref());
            numbers.is_some_and(|(number, outer)| lines::is_under(number, outer))
        };
        let holds_it = |&outer: &usize| self.list[outer].rank + 2 <= task.rank;
        let place = open.iter().rposition(numbers_it).or_else(|| open.iter().rposition(holds_it));
        open.truncate(place.map_or(0, |place| place + 1).min(DEEPEST));
        (task.parent, task.depth, task.section) =
            (open.last().copied(), open.len(), self.sections.len().checked_sub(1));
        if let Some(parent) = task.parent {
            self.list[parent].leaf = false;
            task.optional |= self.list[parent].optional;
        }
        for &group in open.iter() {
            self.list[group].required_under += usize::from(!task.optional);
            self.list[group].ticked_under |= !task.optional && task.mark == Mark::Completed;
        }
        while let Some(times) = seen.get_mut(&task.id) {
            *times += 1;
            task.id = format!("{} ({times})", task.id);
        }
        seen.insert(task.id.clone(), 1);
        open.push(self.list.len());
        self.list.push(task);
    }
}

impl Task {
    fn read(line: &Line<'_>) -> Option<Self> {
        let text = (line.kind == Kind::Prose).then_some(&*line.text)?;
        let (rank, rest) = match lines::heading(text) {
            Some((level, words)) => (level * 2, words),
            None => (LIST_RANK + line.indent, lines::after_bullet(text)?),
        };
        let (inside, after) = rest.strip_prefix('[')?.split_once(']')?;
        let mark = Mark::read(inside)?;
        // `**` opens bold text, and an editor that formats Markdown writes the star as `\*`.
        let starred =
            after.strip_prefix("\\*").or_else(|| after.strip_prefix('*').filter(|rest| !rest.starts_with('*')));
        let starred = starred.or_else(|| after.strip_prefix(" * "));
        let id = starred.unwrap_or(after).trim();
        if id.is_empty() || after.starts_with(['(', '[', ':']) {
            return None;
        }
        let (number, title) = numbered(id);
        let start = line.start + text.len() - rest.len() + 1;
        Some(Self {
            id: id.to_owned(),
            number: number.or_else(|| lines::ordinal(text).map(|(digits, _)| digits)).map(str::to_owned),
            title,
            mark,
            optional: starred.is_some(),
            parent: None,
            depth: 0,
            leaf: true,
            section: None,
            line: line.number,
            details: String::new(),
            cites: Vec::new(),
            inside_box: start..start + inside.len(),
            spelling: (inside != mark.sign()).then(|| inside.to_owned()),
            rank,
            required_under: 0,
            ticked_under: false,
        })
    }
}

impl Mark {
    fn read(inside: &str) -> Option<Self> {
        match inside.trim() {
            "" => Some(Self::NotStarted),
            "~" => Some(Self::Queued),
            "-" | "/" => Some(Self::InProgress),
            "x" | "X" | "✓" | "✔" | "✅" => Some(Self::Completed),
            _ => None,
        }
    }

    fn sign(self) -> &'static str {
        match self {
            Self::NotStarted => " ",
            Self::Queued => "~",
            Self::InProgress => "-",
            Self::Completed => "x",
        }
    }
}

/// Splits `2.1 Key`, `**2.1** Key`, `Task 2: Key` or `2b) Key` into a number and a title without bold marks.
fn numbered(text: &str) -> (Option<&str>, String) {
    let plain = text.trim_start_matches('*');
    let plain = ["Task ", "task ", "T"].iter().find_map(|word| plain.strip_prefix(word)).unwrap_or(plain);
    let split = lines::dotted(plain).and_then(|(number, rest)| {
        let suffix = usize::from(rest.starts_with(|letter: char| letter.is_ascii_lowercase()));
        let rest = rest[suffix..].trim_start_matches(['.', ':', ')', '*']);
        rest.starts_with(char::is_whitespace).then(|| (&plain[..number.len() + suffix], rest))
    });
    (split.map(|(number, _)| number), split.map_or(text, |(_, rest)| rest).trim().replace("**", ""))
}
