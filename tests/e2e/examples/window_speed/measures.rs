//! The measures, each on a freshly started app.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use e2e::{App, Desktop, program, wait_until};
use scripted_model::{MODEL, Reply, ScriptedModel, Value, json};

use crate::sessions::{self, ANSWER, ANSWER_ENDING, LONG, LONG_ENTRIES, NEUTRAL, SHORT};
use crate::tree;

const CONTEXT_WINDOW: usize = 24_000;
const ROUNDS: usize = 5;
const TURNS: usize = 1000;
/// Memory is compared from here on, when caches and compiled code have filled.
const WARM_TURNS: usize = 200;
const STEP_TURNS: usize = 20;
const CHUNK_GAP: Duration = Duration::from_millis(1);
/// In milliseconds: two refreshes at 60 Hz, less the timer's jitter.
const DROPPED_FRAME: f64 = 30.0;
const SETTLING: Duration = Duration::from_secs(5);
/// WebKit gives memory back, and collects garbage, for a while after the last work.
const RESTING: Duration = Duration::from_secs(15);
const IDLING: Duration = Duration::from_secs(4);

struct Bench<'a> {
    desktop: &'a Desktop,
    model: ScriptedModel,
}

pub fn run(desktop: &mut Desktop) {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [empty, only @ ..] = &arguments[..] else {
        panic!("usage: window_speed EMPTY_APP [open] [stream] [spec] [memory]")
    };
    let wanted = |name: &str| only.is_empty() || only.iter().any(|given| given == name);

    let bench = Bench { desktop, model: ScriptedModel::start() };
    bench.model.answer_side_requests(Reply::text("The limiter is being built."));
    // This program parses each request, and with a large window that would take most of the time.
    let listed = json!({"id": MODEL, "max_model_len": CONTEXT_WINDOW});
    bench.model.route("/v1/models", Reply::status(200, json!({"data": [listed]})));
    let began = Instant::now();
    sessions::store(&desktop.home, &bench.model);
    println!("A session of {LONG_ENTRIES} entries, with 500 others stored, in {}.", program().display());
    println!("Storing them took {} s.", began.elapsed().as_secs());
    if wanted("open") {
        bench.opening();
    }
    if wanted("stream") {
        bench.streaming();
    }
    if wanted("spec") {
        bench.specs();
    }
    if wanted("memory") {
        bench.memory_and_idling(Path::new(empty));
    }
}

impl Bench<'_> {
    fn opening(&self) {
        let (mut short, mut long) = (Vec::new(), Vec::new());
        for round in 0..ROUNDS {
            let app = self.start();
            let mut cases = [(SHORT, &mut short), (LONG, &mut long)];
            cases.rotate_left(round % 2);
            for (title, times) in cases {
                open(&app, NEUTRAL);
                times.push(open(&app, title));
            }
            tree::end();
        }
        let (short, long) = (percentile(short, 50), percentile(long, 50));
        report(&format!("Opening: {long:.0} ms, against {short:.0} ms for 10 entries"), long / short, "times", 2.0);
    }

    fn streaming(&self) {
        let app = self.start();
        open(&app, LONG);
        let idle = percentile(watch(&app, || sleep(Duration::from_secs(1))).0, 50);

        // Four characters are about a token.
        let text: Vec<char> = ANSWER.repeat(400).chars().collect();
        self.model.then(Reply::chunks(text.chunks(4).map(String::from_iter)).paced(CHUNK_GAP));
        app.whole().fill("Prompt", "Write at length.").click("Send");
        app.part(".composer").shows("Stop");
        sleep(Duration::from_secs(1));
        self.desktop.press("Belay", &["ctrl+l"]);
        let words = "Keep the buckets in Redis, so that it works across instances. ";
        let (typing, keys) = watch(&app, || xdotool(&["type", "--delay", "100", words]));
        let window = self.desktop.window("Belay").expect("the window is there");
        xdotool(&["mousemove", "--window", &window, "600", "300"]);
        let wheel = |button| xdotool(&["click", "--repeat", "75", "--delay", "40", button]);
        let (scrolling, _) = watch(&app, || ["4", "5"].into_iter().for_each(wheel));
        assert!(app.part(".composer").text().contains("Stop"), "the stream ended before the measuring did");

        for (doing, frames) in [("Typing", typing), ("Scrolling", scrolling)] {
            let slow = percentile(frames, 95);
            let what = format!("{doing} at 1,000 chunks a second: 95% of frames in {slow:.0} ms, idle {idle:.0} ms");
            report(&what, slow / idle, "times", 2.0);
        }
        report("From a key to its frame, for 95% of keys", percentile(keys, 95), "ms", 50.0);
        tree::end();
    }

    /// Forty tasks fill the panel, so what a larger spec adds is the cost of its size.
    fn specs(&self) {
        for count in [40, 2000] {
            let tasks: String = (0..count).map(task).collect();
            let file = self.desktop.home.join("storefront/.kiro/specs/plan/tasks.md");
            std::fs::create_dir_all(file.parent().expect("it is in a folder")).expect("the project is writable");
            let tick =
                |done| std::fs::write(&file, tasks.replacen("  - [ ]", "  - [x]", done)).expect("it is writable");
            tick(0);
            let app = self.start();
            open(&app, SHORT);
            app.part("aside").click("Specs").shows("0 of");
            sleep(Duration::from_secs(1));
            let (opening, _) = watch(&app, || {
                app.evaluate("document.querySelector('button.spec').click()", vec![]);
                sleep(Duration::from_secs(1));
            });
            let (updating, _) = watch(&app, || {
                for done in 1..=20 {
                    tick(done);
                    sleep(Duration::from_millis(250));
                }
            });
            app.part("aside").shows("20 of");
            for (doing, frames) in [("Opening", opening), ("20 updates of", updating)] {
                let dropped = frames.iter().filter(|frame| **frame > DROPPED_FRAME).count();
                let what = format!("{doing} a spec of {count} tasks: longest frame {:.0} ms", percentile(frames, 100));
                report(&what, dropped as f64, "drops", 0.0);
            }
            tree::end();
        }
    }

    fn memory_and_idling(&self, empty: &Path) {
        let shell = App::start_copy(empty, self.desktop, &[], &[]);
        sleep(SETTLING);
        let (baseline_cpu, baseline) = (tree::cpu_percent(IDLING), tree::memory());
        tree::end();
        drop(shell);

        let app = self.start();
        open(&app, LONG);
        app.part(".composer").click("Mode:");
        app.part("[role=menu]").click("Autopilot");
        sleep(SETTLING);
        let opened = tree::memory();
        let mut samples = Vec::new();
        let began = Instant::now();
        for first in (0..TURNS).step_by(STEP_TURNS) {
            for turn in first..first + STEP_TURNS {
                sessions::script_turn(&self.model, turn, &format!("Turn {turn} is done."));
            }
            app.evaluate("void probe.play(arguments[0])", vec![STEP_TURNS.into()]);
            wait_until("the turns to end", || app.evaluate("return probe.turns", vec![]) == first + STEP_TURNS);
            self.model.forget_requests();
            samples.push(tree::memory());
        }
        println!("{TURNS} turns took {} s.", began.elapsed().as_secs());
        let warm = WARM_TURNS / STEP_TURNS;
        let early = percentile(samples[warm..2 * warm].to_vec(), 50);
        let late = percentile(samples[samples.len() - warm..].to_vec(), 50);
        let what =
            format!("Memory over {TURNS} turns: {late:.0} MiB in the last {WARM_TURNS}, {early:.0} in the second");
        report(&what, late / early, "times", 1.1);

        self.desktop.press("Belay", &["ctrl+l"]);
        sleep(RESTING);
        let (peak, after) = (percentile(samples, 100), tree::memory());
        for (when, used) in [("when opened", opened), ("at its highest", peak), ("at rest afterwards", after)] {
            report(
                &format!("Memory {when}: {used:.0} MiB, the empty page {baseline:.0}"),
                used / baseline,
                "times",
                1.5,
            );
        }
        let what = format!("CPU when idle with the caret in the prompt, the empty page {baseline_cpu:.2}%");
        report(&what, tree::cpu_percent(IDLING), "%", 0.1);
        tree::end();
    }

    fn start(&self) -> App {
        let url = self.model.base_url();
        let environment = [("BELAY_PROVIDER", "openai-compatible"), ("BELAY_BASE_URL", &url), ("BELAY_MODEL", MODEL)];
        // The page remembers the session on show, and would open it before that is timed.
        std::fs::remove_dir_all(self.desktop.data_folder().join("webview")).ok();
        let app = App::start(self.desktop, &[], &environment);
        app.part("nav").shows(LONG);
        app.evaluate(include_str!("probe.js"), vec![]);
        app
    }
}

/// How many milliseconds that took.
fn open(app: &App, title: &str) -> f64 {
    let took = app.evaluate("return probe.open(...arguments)", vec![title.into(), ANSWER_ENDING.into()]);
    sleep(Duration::from_millis(400));
    took.as_f64().expect("the session opens")
}

fn task(index: usize) -> String {
    match (index / 10 + 1, index % 10) {
        (group, 0) => format!("- [ ] {group}. Group\n"),
        (group, step) => format!("  - [ ] {group}.{step} Step {index}\n    - Change `file{index}.ts` and test it\n"),
    }
}

/// The times of frames and of keys while `work` runs.
fn watch(app: &App, work: impl FnOnce()) -> (Vec<f64>, Vec<f64>) {
    app.evaluate("probe.watch()", vec![]);
    work();
    let times = app.evaluate("return probe.times()", vec![]);
    let list = |name: &str| times[name].as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
    (list("frames"), list("keys"))
}

fn xdotool(arguments: &[&str]) {
    assert!(Command::new("xdotool").args(arguments).status().is_ok_and(|status| status.success()));
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

fn report(what: &str, figure: f64, unit: &str, target: f64) {
    let verdict = if figure <= target { "met" } else { "MISSED" };
    println!("{what:<80} {figure:6.2} {unit:<5}  at most {target:<4} {verdict}");
}
