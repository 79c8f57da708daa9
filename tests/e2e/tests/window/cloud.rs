//! Another computer as a host: adding it, starting a session there, leaving, and coming back to its work.

use e2e::{App, Phone, isolated, program};
use forge::{Forge, Host};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

const TASK: &str = "Greet the user by name";
const DELIVERY: &str = "form[aria-label=Delivery]";

#[test]
fn add_a_host_start_a_session_there_quit_and_find_it_delivered() {
    isolated(|desktop| {
        desktop.start_keychain();
        let (forge, model) = (Forge::start(&[("greet.py", "print('Hello')\n")]), ScriptedModel::start());
        let mut host = Host::new(&program().with_file_name("belay"), &forge, &model.base_url());
        host.start();
        let away = Gate::new();
        model
            .answer_side_requests(Reply::empty())
            .then(command("sed -i 's/Hello/Hello, Ada/' greet.py && cat ~/installed"))
            .then(Reply::text("It now greets ").hold(&away).and_text("Ada."));

        // This computer has no model of its own.
        let app = App::start(desktop, &[], &[]);
        app.part(SESSIONS).click("New cloud session");
        app.part(DIALOG)
            .fill("Address", &host.address)
            .fill("Token", "wrong")
            .fill("Name", "workshop")
            .click("Connect");
        app.part(DIALOG).shows("workshop refused the token");
        app.screenshot("cloud-add-host");
        app.part(DIALOG).fill("Token", Host::TOKEN).click("Connect").shows("New cloud session");
        assert_eq!(desktop.saved_key(&format!("host {}", host.address)).as_deref(), Some(Host::TOKEN));

        app.part(DIALOG).fill("Repository", &forge.url()).fill("From branch", "nope").fill("Task", TASK);
        app.part(DIALOG).fill("Set-up command", "echo No such package; exit 1").click("Start");
        app.part(DIALOG).shows("Remote branch nope not found");
        app.screenshot("cloud-start");
        app.part(DIALOG).fill("From branch", "main").click("Start");
        app.whole().shows("No such package").shows("The set-up command failed").lacks("Connect a model");
        app.screenshot("cloud-setup-failed");
        app.whole().fill("Set-up command", "echo ready > ~/installed").click("Run again");
        app.part(CONVERSATION).shows("It now greets");
        app.part(SESSIONS).shows("workshop").shows(TASK).shows("Working");
        assert!(model.last_request().last_result().unwrap().contains("ready"));
        app.screenshot("cloud-working");

        // Work on a host is no reason to ask before quitting.
        desktop.close_window();
        e2e::wait_until("the app to end", || e2e::running("belay-desktop").is_empty());
        drop(app);
        away.release();
        e2e::wait_until("the pull request", || forge.state().pulls.len() == 1);
        assert_eq!(desktop.files_holding(Host::TOKEN), "");

        let app = App::start(desktop, &[], &[]);
        finish(&app, "It now greets Ada.");
        app.part(DELIVERY).shows("Pushed to belay/greet-the-user-by-name-").shows("Pull request");
        app.screenshot("cloud-delivered");

        host.stop("TERM");
        app.part(CONVERSATION).shows("The connection to workshop is lost");
        app.part(SESSIONS).shows("workshop cannot be reached");
        app.screenshot("cloud-unreachable");
        host.start();
        app.part(CONVERSATION).lacks("The connection to workshop is lost");

        forge.state().read_only = true;
        app.whole().click("Restore to checkpoint 1");
        confirm(&app, "Restore 1 file");
        app.part(DELIVERY).click("Deliver");
        app.part(ALERT).shows("Write access to repository not granted");
        app.screenshot("cloud-push-failed");
        forge.state().read_only = false;
        app.part(DELIVERY).fill("Branch", "undone").click("Deliver").shows("Pushed to undone");
        assert_eq!(forge.git(&["show", "undone:greet.py"]).unwrap(), "print('Hello')");

        app.part(SESSIONS).click("Remove workshop");
        confirm(&app, "Remove");
        app.whole().lacks("workshop");
        assert_eq!(desktop.saved_key(&format!("host {}", host.address)), None);
    });
}

#[test]
fn a_browser_starts_a_session_on_the_host_that_serves_it() {
    isolated(|_| {
        let (forge, model) = (Forge::start(&[("greet.py", "print('Hello')\n")]), ScriptedModel::start());
        let mut host = Host::new(&program().with_file_name("belay"), &forge, &model.base_url());
        host.start();
        model.answer_side_requests(Reply::empty()).then(command("touch made")).then(Reply::text("It is made."));

        let phone = Phone::open(&format!("{}/#token={}", host.address, Host::TOKEN));
        phone.whole().click("New cloud session");
        phone.part(DIALOG).shows("This host").fill("Repository", &forge.url()).fill("Task", TASK);
        phone.fits("cloud-phone-start");
        phone.part(DIALOG).click("Start");
        finish(&phone, "It is made.");
        phone.part(DELIVERY).shows("Pull request");
        phone.fits("cloud-phone-delivered");
        assert_eq!(forge.state().pulls[0]["title"], TASK);
    });
}
