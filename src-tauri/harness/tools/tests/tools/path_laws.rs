//! No spelling of a denied path gets its content or its name past the gate's two steps: judge, then run.

use belay_permissions::{Mode, Verdict};
use belay_tools::Call;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::Project;

const STEPS: &[&str] =
    &["vault", "VAULT", "open", "..", ".", "", "missing", "to-vault", "to-open", "open/up", "open/to-key"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_spelling_reaches_a_denied_path(
        steps in prop::collection::vec(select(STEPS), 0..4),
        last in select(&["payroll", "PayRoll", "."][..]),
        denial in select(&[
            (".kiroignore", "vault/"),
            (".kiro/settings/permissions.yaml", "rules: [{capability: fs_read, match: [vault/**], effect: deny}]"),
            (".kiro/settings/permissions.yaml", "rules: [{capability: filesystem, match: [./to-vault], effect: deny}]"),
        ][..]),
    ) {
        let project = Project::new();
        project.save("vault/payroll", "CANARY");
        project.save("open/a", "");
        project.save(denial.0, denial.1);
        for (link, target) in [("to-vault", "vault"), ("to-open", "open"), ("open/up", ".."), ("open/to-key", "../vault/payroll")] {
            std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
        }
        let path = [&["."], &steps[..], &[last]].concat().join("/");
        // Whatever only asks is approved, so only the project is visited.
        let resolved = belay_permissions::resolve(&project.root.join(&path));
        let is_inside = resolved.as_ref().is_ok_and(|path| path.starts_with(&project.root));
        let calls = [
            ("read_file", json!({"path": path})),
            ("list_directory", json!({"path": path})),
            ("file_search", json!({"path": path, "query": "pay"})),
            ("grep_search", json!({"path": path, "query": "C.NARY"})),
            ("fs_write", json!({"path": path, "text": ""})),
            ("str_replace", json!({"path": path, "oldStr": "C", "newStr": "D"})),
            ("delete_file", json!({"path": path})),
        ];
        for (tool, arguments) in calls.into_iter().filter(|_| is_inside) {
            let Ok(call) = Call::parse(tool, &arguments.to_string(), &project.root) else { continue };
            if project.policy().decide(&call.actions(), &Mode::Supervised).verdict == Verdict::Deny {
                continue;
            }
            prop_assert!(!call.path().unwrap().starts_with(project.root.join("vault")), "{tool} {path}");
            if matches!(call, Call::Lookup(_)) && let Ok(output) = project.look(tool, arguments) {
                prop_assert!(!output.text.contains("CANARY") && !output.text.contains("payroll"), "{tool} {path}");
            }
        }
    }
}
