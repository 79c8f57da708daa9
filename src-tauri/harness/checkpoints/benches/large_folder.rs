//! Times the store on a generated source tree: `cargo bench -p belay-checkpoints -- [FILES [EXISTING_TREE]]`.

use std::{
    env,
    error::Error,
    fs,
    io::Write,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use belay_checkpoints::{ChangeSet, Choices, Folder, Limits, Store};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OWNER: &str = "bench";

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let files: usize = arguments.next().map_or(Ok(50_000), |count| count.parse())?;
    let scratch = tempfile::tempdir()?;
    let root = match arguments.next() {
        Some(tree) => PathBuf::from(tree),
        None => generate(&scratch.path().join("tree"), files)?,
    };
    let data = scratch.path().join("data");
    let spread = |count: usize| (0..count).map(|index| source(&root, index * files / count)).collect::<Vec<_>>();
    let open = |watch: bool| -> Result<(Store, Folder)> {
        let store = Store::with_limits(&data, &data, Limits { watch, ..Limits::default() });
        let folder = store.folder(&root)?;
        command(&folder, &[])?;
        Ok((store, folder))
    };

    println!("{files} files");
    let start = Instant::now();
    let (store, folder) = open(true)?;
    report("first capture", start.elapsed());
    rest();
    println!("{:<44}{:>10.1} MiB", "on disk", store.usage()?.used as f64 / 1_048_576.0);
    report_memory("after the first capture");
    drop((store, folder));

    let unwatched = open(false)?;
    report("one observation without a watcher", median(11, || Ok(command(&unwatched.1, &[])?.0 / 2))?);
    drop(unwatched);
    let start = Instant::now();
    let (store, folder) = open(true)?;
    report("reopening", start.elapsed());

    report("window, nothing changed", median(201, || Ok(command(&folder, &[])?.0))?);
    let mut sets = Vec::new();
    let mut changing = |paths: &[PathBuf]| {
        let (time, set) = command(&folder, paths)?;
        sets.extend(set);
        Ok(time)
    };
    report("window, 1 file changed", median(201, || changing(&spread(1)))?);
    report("window, 10 files changed", median(21, || changing(&spread(10)))?);
    undo(&folder, &sets)?;
    let undo_ten = || undo(&folder, command(&folder, &spread(10))?.1.as_slice());
    report("plan and apply, 10 files", median(11, undo_ten)?);

    let many = files.min(10_000);
    let (time, set) = command(&folder, &spread(many))?;
    report(&format!("window, {many} files changed"), time);
    let start = Instant::now();
    assert_eq!(store.changes(&Vec::from_iter(set.iter().map(|set| set.id)))?.len(), many);
    report("their net effect", start.elapsed());
    report("plan and apply", undo(&folder, set.as_slice())?);
    let start = Instant::now();
    store.forget(OWNER)?;
    report("forget and collect", start.elapsed());
    report_memory("after all that");
    Ok(())
}

/// The time that opening and closing a window take, around appending to `paths`.
fn command(folder: &Folder, paths: &[PathBuf]) -> Result<(Duration, Option<ChangeSet>)> {
    let start = Instant::now();
    let window = folder.open_window(OWNER, "", "", &|| false)?;
    let opening = start.elapsed();
    for path in paths {
        writeln!(fs::File::options().append(true).open(path)?, "{start:?}")?;
    }
    let start = Instant::now();
    let set = window.close()?;
    assert_eq!(set.is_none(), paths.is_empty());
    Ok((opening + start.elapsed(), set))
}

fn undo(folder: &Folder, sets: &[ChangeSet]) -> Result<Duration> {
    let start = Instant::now();
    let plan = folder.plan(OWNER, &Vec::from_iter(sets.iter().map(|set| set.id)), None)?;
    folder.apply(&plan, &Choices::new(), OWNER, "")?;
    assert!(!plan.files.is_empty());
    Ok(start.elapsed())
}

fn median(runs: usize, mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[runs / 2])
}

/// Lets background work and the disk catch up.
fn rest() {
    thread::sleep(Duration::from_secs(1));
}

fn report(what: &str, time: Duration) {
    println!("{what:<44}{:>10.2} ms", time.as_secs_f64() * 1000.0);
}

/// Resident memory of the whole process, where Linux tells it.
fn report_memory(when: &str) {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    for (field, name) in [("VmRSS:", "memory"), ("VmHWM:", "peak memory")] {
        let kib =
            status.lines().find_map(|line| line.strip_prefix(field)?.trim_end_matches("kB").trim().parse::<f64>().ok());
        kib.inspect(|kib| println!("{:<44}{:>10.1} MiB", format!("{name} {when}"), kib / 1024.0));
    }
}

fn source(root: &Path, index: usize) -> PathBuf {
    root.join(format!("pkg{:03}/mod{:02}/file{index:05}.txt", index / 500, index / 20 % 25))
}

/// Text files of about 3 KB, twenty to a folder, and an ignored build folder.
fn generate(root: &Path, files: usize) -> Result<PathBuf> {
    let mut state: u64 = 1;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let words: Vec<String> =
        (0..2000).map(|_| (0..2 + below(8)).map(|_| char::from(b'a' + below(26) as u8)).collect()).collect();
    for index in 0..files {
        let mut text = format!("file {index}\n");
        for word in 0..(1 + below(30)) * (1 + below(60)) {
            text.extend([words[below(words.len())].as_str(), if word % 6 == 5 { "\n" } else { " " }]);
        }
        let path = source(root, index);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    fs::create_dir(root.join("build"))?;
    fs::write(root.join(".gitignore"), "/build/\n")?;
    #[cfg(unix)]
    rustix::fs::sync();
    Ok(root.to_owned())
}
