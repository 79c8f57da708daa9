//! What a model, a tool or a file says is only ever text, and the page could do little even if it were not.

use e2e::{App, isolated, wait_for};
use scripted_model::{Reply, ScriptedModel, json};

use crate::scene::*;

const LIVE: &str =
    "main :is(script, iframe, img, object, embed, link, style, meta, base, video, [href], [src], [onerror], [onload])";

fn markup(origin: &str) -> String {
    format!(
        "<script>window.ran = 1</script>\n\n<img src=\"{origin}/leak\" onerror=\"window.ran = 1\">\n\n\
         <iframe src=\"{origin}/leak\"></iframe> <svg onload=\"window.ran = 1\"></svg> <a href=\"{origin}/leak\">a</a>\n\n\
         <style>main {{ background: url({origin}/leak) }}</style>\n\n![chart]({origin}/leak) \
         [press me](javascript:window.ran=1) [or me](JaVa&#83;cript:window.ran=1) [a page](data:text/html,hi) <javascript:window.ran=1>\n"
    )
}

#[track_caller]
fn assert_inert(app: &App, model: &ScriptedModel) {
    let live = app
        .evaluate("return [...document.querySelectorAll(arguments[0])].map((it) => it.outerHTML)", vec![LIVE.into()]);
    assert_eq!(live, json!([]));
    assert_eq!(app.evaluate("return 'ran' in window", vec![]), false);
    assert!(model.other_requests().iter().all(|request| request.path() != "/leak"));
}

#[test]
fn markup_from_the_model_a_command_a_file_and_a_name_stays_text() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let (markup, name) = (markup(&model.origin()), "<img src=x onerror=ran=1>.html");
        model
            .then(command("cat page.html; false"))
            .then(Reply::tool("fs_write", json!({"path": name, "text": markup})));
        model.then(Reply::text(&format!("{markup}\nThat is all.")));
        Project::new(desktop, "project", &[("page.html", &markup)]);
        let app = start(desktop, &model, &["project"]);

        send(&app, "<b>Look</b> <img src=x onerror=ran=1>");
        allow(&app, "cat page.html");
        app.part(APPROVAL).shows(name).shows("<script>window.ran = 1</script>");
        app.part(CONVERSATION).shows("<iframe src=");
        assert_inert(&app, &model);
        allow(&app, name);
        finish(&app, "That is all.");
        app.part(CONVERSATION).shows("<svg onload=").shows("press me or me a page");
        assert_inert(&app, &model);

        // The image's address is the only thing that can be followed, and only by a click.
        let links =
            app.evaluate("return [...document.querySelectorAll('main [role=link]')].map((it) => it.title)", vec![]);
        assert!(
            links.as_array().unwrap().iter().all(|link| link.as_str().unwrap().starts_with(&model.origin())),
            "{links}"
        );
        app.part(CONVERSATION).shows("Image: chart");
        app.screenshot("inert");
    });
}

#[test]
fn markup_that_reached_the_page_would_be_refused_and_so_is_every_api_of_tauri() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let app = start(desktop, &model, &[]);
        let inject = "window.refused = new Set();
            addEventListener('securitypolicyviolation', (event) => refused.add(event.effectiveDirective.split('-')[0]));
            document.body.append(document.createRange().createContextualFragment(arguments[0]));
            fetch(arguments[1]).catch(() => {})";
        app.evaluate(inject, vec![markup(&model.origin()).into(), format!("{}/leak", model.origin()).into()]);
        let kinds = json!(["connect", "frame", "img", "script", "style"]);
        wait_for("each to be refused", || (app.evaluate("return [...refused].sort()", vec![]) == kinds).then_some(()));
        assert_eq!(app.evaluate("return 'ran' in window", vec![]), false);
        assert!(model.other_requests().iter().all(|request| request.path() != "/leak"));

        let call = "return __TAURI_INTERNALS__.invoke(arguments[0], arguments[1]).then(() => 'done', String)";
        for api in
            ["dialog|open", "window|close", "webview|create_webview_window", "event|emit", "window-state|filename"]
        {
            let outcome = app.evaluate(call, vec![format!("plugin:{api}").into(), json!({})]);
            assert!(outcome.as_str().unwrap().contains("not allowed"), "{api}: {outcome}");
        }
        let outcome = app.evaluate(call, vec!["prefer".into(), json!({"change": {"harness": "/bin/sh"}})]);
        assert!(outcome.as_str().unwrap().contains("unknown variant"), "{outcome}");
    });
}
