//! The window by keyboard alone, and what it tells a screen reader. axe-core checks every story's scenes.

use e2e::{App, isolated, wait_until};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

const ANNOUNCER: &str = ".unseen[aria-live]";

#[track_caller]
fn focus_is_on(app: &App, words: &str) {
    let name = "const it = document.activeElement; return it.ariaLabel ?? it.innerText";
    wait_until(&format!("the focus to be on {words:?}"), || {
        app.evaluate(name, vec![]).as_str().is_some_and(|name| name.trim().starts_with(words))
    });
}

#[test]
fn a_whole_turn_can_be_played_and_read_by_keyboard_and_only_its_landmarks_are_announced() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("a.txt", "one\n")]);
        let app = start(desktop, &model, &["project"]);
        let press = |keys: &[&str]| desktop.press("Belay", keys);
        app.part(COMPOSER).shows("Supervised");
        let listen = "const region = document.querySelector(arguments[0]); window.heard = [];
            new MutationObserver(() => region.textContent && heard.push(region.textContent))
                .observe(region, { childList: true, characterData: true, subtree: true })";
        app.evaluate(listen, vec![ANNOUNCER.into()]);

        focus_is_on(&app, "Prompt");
        press(&["slash", "Down"]);
        let chosen =
            "return document.getElementById(document.activeElement.getAttribute('aria-activedescendant')).role";
        wait_until("a named command to be chosen", || app.evaluate(chosen, vec![]) == "option");
        app.screenshot("slash-commands");

        model.then(replace("a.txt", "one", "two")).then(Reply::text("It says two now, word by word."));
        press(&["BackSpace", "g", "o", "Return"]);
        app.part(APPROVAL).shows("a.txt");
        focus_is_on(&app, "Prompt");
        press(&["ctrl+shift+a"]);
        focus_is_on(&app, "Make this edit?");
        app.screenshot("approval-in-focus");
        wait_until("Tab to reach the first answer", || {
            press(&["Tab"]);
            app.evaluate("return document.activeElement.innerText", vec![]) == "Allow once"
        });
        assert_eq!(app.evaluate("return getComputedStyle(document.activeElement).outlineStyle", vec![]), "solid");
        press(&["Return"]);
        finish(&app, "word by word.");
        project.comes_to_hold("a.txt", Some("two\n"));
        app.part(ANNOUNCER).shows("The turn has ended.");
        let heard = app.evaluate("return heard.join('|')", vec![]);
        assert_eq!(
            heard,
            "go needs you: Make this edit? Press Ctrl+Shift+A.|The turn has ended. Ctrl+Shift+L reads the answer."
        );

        press(&["ctrl+shift+l"]);
        focus_is_on(&app, "It says two now");
        press(&["ctrl+bracketleft"]);
        focus_is_on(&app, "Checkpoint 1");
        app.part("[aria-label=Conversation] h2").shows("Checkpoint 1");
        for part in ["Prompt", "Session", "go", "Conversation"] {
            press(&["F6"]);
            focus_is_on(&app, part);
        }
    });
}

#[test]
fn nothing_moves_when_the_desktop_asks_for_less_motion() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), scripted_model::Gate::new());
        Project::new(desktop, ".config", &[("gtk-3.0/settings.ini", "[Settings]\ngtk-enable-animations=0\n")]);
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Working on it").hold(&working));
        send(&app, "Go");
        app.part(COMPOSER).shows("Working…");
        let moving = "return [document.querySelector('.spinner') !== null, document.getAnimations().length]";
        assert_eq!(app.evaluate(moving, vec![]), scripted_model::json!([true, 0]));
    });
}
