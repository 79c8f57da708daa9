//! The same sessions from a phone: shared by the desktop app, and served by `belay serve`.

use std::io::{BufRead, BufReader};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;

use e2e::{Phone, isolated, program};
use parking_lot::Mutex;
use scripted_model::{Gate, MODEL, Reply, ScriptedModel};

use crate::scene::*;

#[test]
fn a_turn_from_the_desktop_is_approved_and_restored_on_a_phone_until_it_is_revoked() {
    isolated(|desktop| {
        Phone::join_network("192.168.7.2");
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("greet.py", "print('Helo')\n")]);
        let app = start(desktop, &model, &["project"]);
        model.then(replace("greet.py", "Helo", "Hello")).then(Reply::text("The spelling is fixed."));
        send(&app, "Fix the greeting");
        app.part(APPROVAL).shows("greet.py");

        assert!(TcpStream::connect("192.168.7.2:7421").is_err(), "sharing is off at first");
        app.whole().click("Settings");
        app.part(DIALOG).click("Phone").shows("No device is paired");
        app.screenshot("sharing-off");
        app.part(DIALOG).click("Turn on sharing").shows("Scan this");
        app.screenshot("sharing-code");
        let link = app.evaluate("return document.querySelector('dialog input[readonly]').value", Vec::new());
        let phone = Phone::open(link.as_str().unwrap());
        app.part(DIALOG).shows("Chrome on Android").shows("Connected").lacks("Scan this");
        app.screenshot("sharing-paired");
        app.part(DIALOG).click("Close");

        phone.part(SESSIONS).shows("Fix the greeting");
        phone.fits("phone-sessions");
        phone.part(SESSIONS).click("Fix the greeting");
        phone.part(APPROVAL).shows("greet.py");
        phone.fits("phone-approval");
        allow(&phone, "greet.py");
        finish(&phone, "The spelling is fixed.");
        finish(&app, "The spelling is fixed.");
        app.whole().lacks("Allow once");
        project.comes_to_hold("greet.py", Some("print('Hello')\n"));
        phone.fits("phone-done");
        phone.part(LAST_TURN).click("Review");
        phone.part(DIALOG).shows("Hello");
        phone.fits("phone-review");
        phone.part(DIALOG).click("Close");

        phone.whole().click("Restore to checkpoint 1");
        phone.part(DIALOG).shows("greet.py");
        phone.fits("phone-restore");
        confirm(&phone, "Restore 1 file");
        project.comes_to_hold("greet.py", Some("print('Helo')\n"));
        app.part(CONVERSATION).shows("1 turn dropped here").lacks("The spelling is fixed.");

        // Sharing outlasts the harness, and the phone finds its way back.
        e2e::kill(e2e::running("belay")[0]);
        app.whole().shows("was restarted").click("Settings");
        app.part(DIALOG).click("Phone").shows("Connected").click("Revoke").shows("No device is paired");
        phone.whole().shows("Sign in to Belay").lacks("greet");
    });
}

#[test]
fn a_served_page_loses_its_network_in_mid_turn_and_catches_up() {
    isolated(|desktop| {
        let (model, gate) = (ScriptedModel::start(), Gate::new());
        let project = Project::new(desktop, "code/project", &[]);
        let mut serve = Command::new(program().with_file_name("belay"));
        serve.env("BELAY_PROVIDER", "openai-compatible").env("BELAY_BASE_URL", model.base_url());
        let mut server = serve.env("BELAY_MODEL", MODEL).arg("serve").stdout(Stdio::piped()).spawn().unwrap();
        let link = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let network = Network::start("127.0.0.1:7000", "127.0.0.1:7420");

        let phone = Phone::open("http://127.0.0.1:7000/#token=stale");
        phone.whole().shows("That token is wrong");
        phone.fits("phone-sign-in");
        phone.whole().fill("Link or token", &link).click("Sign in").shows("Open a project");
        assert_eq!(phone.evaluate("return location.href + document.cookie", Vec::new()), "http://127.0.0.1:7000/");
        phone.fits("phone-home");
        phone.whole().click("Choose a folder");
        phone.part(DIALOG).fill("Folder", "~/nowhere").click("Open this folder").shows("Cannot open ~/nowhere");
        phone.part(DIALOG).fill("Folder", "~/code");
        phone.evaluate("document.querySelector('dialog form').requestSubmit()", Vec::new());
        phone.part(DIALOG).shows("project");
        phone.fits("phone-folders");
        phone.part(DIALOG).click("project").shows("no folders in here").click("Open this folder");

        let reply = Reply::text("One, two, ").hold(&gate).and_text("three.");
        model.then(reply.call("execute_bash", scripted_model::json!({"command": "touch counted"})));
        model.then(Reply::text("Counted."));
        send(&phone, "Count");
        phone.part(CONVERSATION).shows("One, two,");
        network.cut();
        phone.whole().shows("Reconnecting");
        phone.fits("phone-offline");
        let clear = "const edges = (selector) => document.querySelector(selector).getBoundingClientRect();
            return edges('.banner').bottom <= edges('.session').top";
        assert_eq!(phone.evaluate(clear, Vec::new()), true, "the banner covers a part of the session");
        phone.part(HEADER).click("Side panel");
        phone.part(PANEL).shows("Specs");
        phone.fits("phone-offline-panel");
        phone.part(HEADER).click("Side panel");
        gate.release();
        network.mend();
        phone.part(APPROVAL).shows("touch counted");
        phone.fits("phone-command");
        assert_eq!(project.read("counted"), None);
        allow(&phone, "touch counted");
        finish(&phone, "Counted.");
        let text = phone.part(CONVERSATION).text();
        assert!(text.contains("One, two, three.") && text.matches("One").count() == 1, "{text}");
        assert_eq!(project.read("counted").as_deref(), Some(""));

        phone.whole().click("Session list").click("Settings");
        phone.part(DIALOG).shows(MODEL);
        phone.fits("phone-models");
        phone.part(DIALOG).click("Permissions").shows("Presets");
        phone.fits("phone-permissions");
        phone.part(DIALOG).click("General").shows("Theme").lacks("Open logs").lacks("Phone");
        phone.fits("phone-settings");
        phone.part(DIALOG).click("Sign out");
        phone.whole().shows("Sign in to Belay");
        phone.visit("http://127.0.0.1:7000/");
        phone.whole().shows("Sign in to Belay");
        server.kill().unwrap();
        server.wait().unwrap();
    });
}

/// Carries connections until it is cut. `None` while it is.
#[derive(Clone)]
struct Network(Arc<Mutex<Option<Vec<TcpStream>>>>);

impl Network {
    fn start(from: &str, to: &'static str) -> Self {
        let (listener, network) = (TcpListener::bind(from).unwrap(), Self(Arc::new(Mutex::new(Some(Vec::new())))));
        let carried = network.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let (Some(open), Ok(far)) = (&mut *carried.0.lock(), TcpStream::connect(to)) else { continue };
                for (source, sink) in [(&near, &far), (&far, &near)] {
                    let (mut source, mut sink) = (source.try_clone().unwrap(), sink.try_clone().unwrap());
                    std::thread::spawn(move || (std::io::copy(&mut source, &mut sink), sink.shutdown(Shutdown::Both)));
                }
                open.push(near);
            }
        });
        network
    }

    fn cut(&self) {
        self.0.lock().take().into_iter().flatten().for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    }

    fn mend(&self) {
        *self.0.lock() = Some(Vec::new());
    }
}
