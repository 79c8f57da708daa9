//! Real Chromium, with a phone's screen and touch.

use std::ops::Deref;
use std::process::Command;

use serde_json::json;

use crate::process::run;
use crate::{Page, Process, wait_for};

const PORT: u16 = 9515;
const USER_AGENT: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

pub struct Phone {
    page: Page,
    _driver: Process,
}

impl Phone {
    /// Gives the test's own network a private address, as joining a Wi-Fi does.
    pub fn join_network(address: &str) {
        run("ip", &["address", "add", address, "dev", "lo"]).expect("the namespace takes an address");
    }

    /// It goes on past a warning about a certificate, as its user would.
    #[track_caller]
    pub fn open(link: &str) -> Self {
        let driver = Process::start(Command::new("chromedriver").arg(format!("--port={PORT}")));
        wait_for("the driver", || std::net::TcpStream::connect(("127.0.0.1", PORT)).ok());
        let options = json!({
            // In its namespace a test is root, for whom Chromium has no sandbox.
            "args": ["--headless", "--no-sandbox", "--disable-gpu", "--disable-component-update"],
            "mobileEmulation": {"deviceMetrics": {"width": 390, "height": 760, "pixelRatio": 1}, "userAgent": USER_AGENT},
        });
        let page = Page::connect(PORT, json!({"acceptInsecureCerts": true, "goog:chromeOptions": options}));
        page.visit(link);
        Self { page, _driver: driver }
    }

    /// Saves a picture, and fails if a control that is on show reaches past a side of the screen.
    #[track_caller]
    pub fn fits(&self, scene: &str) {
        self.screenshot(scene);
        let outside = "return [...document.querySelectorAll('button, input, select, textarea')]
            .filter((it) => it.checkVisibility() && !it.closest('[inert], [role=tablist]'))
            .filter((it) => it.getBoundingClientRect().left < 0 || it.getBoundingClientRect().right > 390)
            .map((it) => it.ariaLabel ?? it.innerText)";
        assert_eq!(self.evaluate(outside, Vec::new()), json!([]), "off the screen in {scene}");
    }
}

impl Deref for Phone {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- The phone\n{}", self.page.whole().text());
            self.page.save_pictures("failed-phone");
        }
    }
}
