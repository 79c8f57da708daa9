//! Times the window's start against the same shell showing an empty page. `scripts/bench-window` builds both.
//!
//! A start lasts from the launch until the page has drawn its first usable frame and told the shell.

fn main() {
    #[cfg(target_os = "linux")]
    e2e::isolated(linux::compare);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::Command;
    use std::time::{Duration, Instant};

    use e2e::{Desktop, Process, running, wait_until};

    const ROUNDS: usize = 21;
    const TARGET: f64 = 1.3;

    pub fn compare(desktop: &mut Desktop) {
        let programs: Vec<String> = std::env::args().skip(1).collect();
        let [app, empty] = &programs[..] else { panic!("usage: window_start APP EMPTY_APP") };
        let model = [("BELAY_PROVIDER", "ollama"), ("BELAY_MODEL", "unused")];
        let cases = [("empty page", empty, &[][..]), ("first run", app, &[]), ("with a model", app, &model)];

        // Taking turns spreads a change of load over all cases. The first round only fills caches.
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..=ROUNDS {
            for ((_, program, environment), times) in cases.iter().zip(&mut times) {
                times.push(start(desktop, Command::new(program).envs(environment.iter().copied())));
            }
        }
        let medians = times.map(|mut times| {
            times[1..].sort();
            times[1 + ROUNDS / 2]
        });
        println!("Median of {ROUNDS} starts. The target is at most {TARGET} times the empty page's.");
        for ((name, ..), median) in cases.iter().zip(medians) {
            println!("{name:>12} {:5} ms {:5.2}x", median.as_millis(), median.div_duration_f64(medians[0]));
        }
    }

    fn start(desktop: &Desktop, command: &mut Command) -> Duration {
        std::fs::remove_dir_all(desktop.data_folder().join("logs")).ok();
        let launched = Instant::now();
        let app = Process::start(command);
        while !desktop.log().contains("the window is usable") {
            assert!(launched.elapsed() < Duration::from_secs(60), "the window never became usable");
            std::thread::sleep(Duration::from_millis(2));
        }
        let took = launched.elapsed();
        assert!(!desktop.log().contains("ERROR"), "{}", desktop.log());
        drop(app);
        wait_until("the last start's processes to end", || {
            ["belay", "WebKitWebProces", "WebKitNetworkPr"].iter().all(|program| running(program).is_empty())
        });
        took
    }
}
