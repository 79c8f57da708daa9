//! The habits of a native app: its menu, and a window that comes back as it was left.

use std::process::Command;

use e2e::{App, Process, isolated, program, running, wait_for, wait_until};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

#[test]
fn the_menu_and_its_keys_run_the_view_s_commands_once() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        model.then(Reply::text("Done."));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "First");
        finish(&app, "Done.");

        desktop.press("Belay", &["alt+f"]);
        desktop.screenshot("menu");
        desktop.press("Belay", &["Return"]);
        app.whole().shows("What shall we do");

        // Run twice, by the menu and by the page, it would show again.
        desktop.press("Belay", &["ctrl+b"]);
        app.part(SESSIONS).lacks("First");
        desktop.press("Belay", &["ctrl+comma"]);
        app.part(DIALOG).shows("Settings");
        assert_eq!(app.part(SESSIONS).text(), "");

        desktop.press("Belay", &["ctrl+q"]);
        app.wait_for_exit();
    });
}

#[test]
fn the_place_size_zoom_and_theme_are_back_at_the_next_start() {
    isolated(|desktop| {
        let width = |app: &App| app.evaluate("return innerWidth", vec![]);
        let is_dark =
            |app: &App| app.evaluate("return matchMedia('(prefers-color-scheme: dark)').matches", vec![]) == true;
        let app = App::start(desktop, &[], &[]);
        desktop.place_window(120, 90, 1000, 640);
        wait_until("the new size", || width(&app) == 1000);
        app.part(SESSIONS).click("Settings");
        assert!(!is_dark(&app));
        app.part(DIALOG).click("General").click("Dark");
        desktop.press("Belay", &["ctrl+equal", "ctrl+plus", "ctrl+equal", "ctrl+minus"]);
        wait_until("125%, in the dark", || width(&app) == 800 && is_dark(&app));
        let place = desktop.window_place();
        desktop.close_window();
        app.wait_for_exit();

        let app = App::start(desktop, &[], &[]);
        assert!(is_dark(&app));
        assert_eq!((desktop.window_place(), width(&app)), (place, 800.into()));
        desktop.screenshot("dark-frame");
        desktop.press("Belay", &["ctrl+0"]);
        wait_until("100%", || width(&app) == 1000);
    });
}

#[test]
fn a_window_that_stays_blank_has_the_theme_s_colour_and_comes_back_with_safe_rendering() {
    isolated(|desktop| {
        desktop.break_accelerated_drawing();
        Project::new(desktop, ".local/share/belay", &[("desktop.json", r#"{"theme": "dark"}"#)]);
        let _app = Process::start(&mut Command::new(program()));
        wait_until("a dark window, with no page yet", || desktop.colour() == "1a1917");
        assert!(!desktop.log().contains("the window is usable"));

        wait_until("a usable window", || desktop.log().contains("the window is usable"));
        assert!(desktop.log().contains("drawn nothing, so Belay starts again with safe rendering"));
        let saved = desktop.data_folder().join("desktop.json");
        assert!(std::fs::read_to_string(&saved).unwrap().contains(r#""safeRendering": true"#));
        let harness = wait_for("one harness", || <[u32; 1]>::try_from(running("belay")).ok())[0];
        assert!(!std::fs::read_to_string(format!("/proc/{harness}/environ")).unwrap().contains("WEBKIT_"));
    });
}
