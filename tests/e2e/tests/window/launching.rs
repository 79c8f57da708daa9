//! One app however often it is launched, showing only its own page.

use std::os::unix::fs::PermissionsExt;

use e2e::{Tray, isolated, running, wait_until};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

#[test]
fn a_second_launch_raises_the_first_and_hands_over_its_folder() {
    isolated(|desktop| {
        let (tray, model) = (Tray::start(), ScriptedModel::start());
        let first = Project::new(desktop, "first", &[]);
        Project::new(desktop, "second", &[]);
        let app = start(desktop, &model, &["first"]);
        app.part(HEADER).shows("first");
        tray.wait_for_icon();
        desktop.close_window();
        wait_until("the window to hide", || desktop.window("Belay").is_none());

        desktop.launch_again(&first.0, &["../second"]);

        wait_until("the window to return", || desktop.window("Belay").is_some());
        app.part(HEADER).shows("second");
        assert_eq!((running("belay-desktop").len(), running("belay").len()), (1, 1));
    });
}

#[test]
fn a_link_opens_in_the_user_s_browser_and_the_page_stays() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let link = format!("{}/manual?a=1&b=2", model.origin());
        model.then(Reply::text(&format!("See [the manual]({link}).")));
        let home = Project::new(desktop, "", &[("browser", "#!/bin/sh\nprintf %s \"$1\" > ~/opened\n")]);
        let browser = home.0.join("browser");
        std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o755)).unwrap();
        let entry = format!("[Desktop Entry]\nType=Application\nName=Browser\nExec={} %u\n", browser.display());
        home.write(".local/share/applications/browser.desktop", &entry);
        home.write(".config/mimeapps.list", "[Default Applications]\nx-scheme-handler/http=browser.desktop\n");
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Where do I read more?");
        finish(&app, "See the manual");

        // Not even a script in the page could leave it, or call out.
        let escape = "fetch(arguments[0]).catch(() => {}); open(arguments[0]); location.href = arguments[0]; return 1";
        assert_eq!(app.evaluate(escape, vec![link.clone().into()]), 1);
        app.part(CONVERSATION).click("the manual");

        home.comes_to_hold("opened", Some(&link));
        assert_eq!(app.evaluate("return location.origin", vec![]), "tauri://localhost");
        assert!(model.other_requests().iter().all(|request| request.path() != "/manual"));
    });
}
