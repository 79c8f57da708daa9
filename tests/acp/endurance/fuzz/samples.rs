//! Sound inputs, which use as much of each syntax as they can.

pub const FILES: &[(&str, &str)] = &[
    (
        ".kiro/steering/a.md",
        "---\ninclusion: fileMatch\nfileMatchPattern: ['**/*.{ts,sql}', '!a/(b|c)']\n---\nSee #[[file:a.txt:1-2]].\n",
    ),
    (".kiro/skills/s/SKILL.md", "---\nname: s\ndescription: >\n  Does it: well\n---\nRun $ARGUMENTS.\n"),
    (
        ".kiro/hooks/h.json",
        r#"{"version": "v1", "hooks": [{"name": "h", "trigger": "PreToolUse", "matcher": "^fs_(write|x)$", "timeout": 5,
        "action": {"type": "command", "command": "sh 'a.txt' x"}}]}"#,
    ),
    (
        ".kiro/hooks/old.kiro.hook",
        r#"{"name": "o", "when": {"type": "fileEdited", "patterns": ["*.rs"]}, "then": {"type": "askAgent", "prompt": "p"}}"#,
    ),
    (
        ".kiro/agents/a.json",
        r#"{"name": "a", "prompt": "file://./a.txt", "tools": ["read", "@s/t*"], "allowedTools": ["fs_read"],
        "resources": ["file://**/*.md"], "toolsSettings": {"shell": {"allowedCommands": ["git (log|diff).*"]}}}"#,
    ),
    (".kiro/agents/b.md", "---\ndescription: b\ntools: [read, shell]\npermissions:\n  rules: []\n---\nBe brief.\n"),
    (
        ".kiro/settings/mcp.json",
        r#"// Servers
        {"mcpServers": {"s": {"command": "true", "args": ["${A:-b}"], "env": {"K": "${K}"}, "autoApprove": ["*"]},}}"#,
    ),
    (
        ".kiro/settings/permissions.yaml",
        "rules:\n  - capability: filesystem\n    match: ['**/{a,b}[c-d]*', ~/x]\n    exclude: [a/**]\n    effect: deny\n",
    ),
    (".kiro/settings/cli.json", r#"{"chat.defaultAgent": "a", "chat.disableAutoCompaction": false}"#),
    (".kiro/prompts/p.md", "---\ndescription: p\n---\nDo $1 with ${2}, then $ARGUMENTS.\n"),
    (".kiro/specs/s/.config.kiro", r#"{"workflowType": "design-first", "specType": "feature"}"#),
    ("../.kiro/powers/installed/w/POWER.md", "---\nname: w\ndescription: w\nkeywords: [a, 'b c']\n---\nUse it.\n"),
    ("../data/search.json", r#"{"service": "searxng", "url": "http://127.0.0.1:9/a"}"#),
    (".gitignore", "/target/\n!a.txt\n**/*.[oa]\n"),
    (".kiro/settings/sandbox.json", r#"{"enabled": true}"#),
    (".kiroignore", "# Private\n/private/\n!keep\n**/*.{pem,key}\n\\#a\n"),
    (
        ".kiro/specs/s/tasks.md",
        "# Plan\n\n- [x] 1. A\n- [ ] 2. B\n  - [ ]* 2.1 C\n    - _Requirements: 1.2, 3_\n```\n- [ ] 4\n```\n\
         ```json\n{\"waves\": [{\"id\": 0, \"tasks\": [\"1\", \"2.1\"]}]}\n```\n",
    ),
    (".kiro/specs/s/requirements.md", "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a THEN b\n2. IF c\n"),
];

pub const LINES: &[&str] = &[
    "cd src && A=1 timeout -k 1 5 git -C a log -p -- b 2>/dev/null | grep -rn --include='*.rs' \"$(pwd)\" . >>out",
    "for f in *.{a,b}; do cat <<E $f\n`ls` ${x:-$'a\\''}\nE\ndone; find . -name '*.é' -exec sh -c 'rm {}' \\;",
    "env -i xargs -n1 bash -lc \"eval 'sed -i s/a/b/ a.txt'\" <(tar czf a ~/b) & case $a in b) cp -r . ..;; esac",
];

pub const WRITTEN: &[&str] = &[
    "<think>Hm.</think><tool_call>{\"name\": \"read_file\", \"arguments\": {\"path\": \"a.txt\"}}</tool_call>",
    "<function=read_file><parameter=path>a.txt</parameter><parameter=limit>2</parameter></function>",
    "```json\n[{\"name\": \"list_directory\", \"arguments\": {}}]\n```",
];

pub const CALLS: &[(&str, &str)] = &[
    ("read_file", r#"{"path": "a.txt", "offset": 1, "limit": 2}"#),
    ("grep_search", r#"{"query": "(é|\\w+)$", "includePattern": "**/*.{txt,md}"}"#),
    ("file_search", r#"{"query": "a*.t?t"}"#),
    ("str_replace", r#"{"path": "a.txt", "oldStr": "  “two” é \nthree", "newStr": "\t2\r\n3"}"#),
];

pub const PAGE: &str = "<!doctype html><meta charset=windows-1252><base href='/a/'><title>R&eacute;</title><main><h1>A</h1>\
    <blockquote><ol start=3><li><a href='../b(1)'> é <b>b<i>c</b>d</i></a><ul><li><img alt=a></ul></ol></blockquote>\
    <pre><code class=language-c>a &lt; `b`</code></pre><table><caption>c<tr><th colspan=2>x<tr><td>1|<td><br></table></main>";

pub const MODEL_LIST: &str = r#"{"object": "list", "has_more": false, "data": [{"id": "models/gem/é", "owned_by": "library",
    "context_length": 8192, "meta": {"n_ctx_train": 4096}, "pricing": {"prompt": "0.000001", "completion": "0"}}]}"#;

pub const REFUSALS: &[&str] = &[
    r#"{"error": {"message": "This model's maximum context length is 8192 tokens. You requested 9000 tokens.", "code": 400}}"#,
    r#"[{"error": {"message": "max_tokens: 32000 > 4096, which is the maximum", "metadata": {"raw": "{\"a\": 1}"}}}]"#,
    r#"{"detail": "Unsupported parameter: 'reasoning_effort'. Try again in 1.5s."}"#,
];

pub const MCP_TOOL: &str = r##"{"name": "t", "title": "T", "description": "é", "inputSchema": {"type": "object", "required": ["a"],
    "properties": {"a": {"anyOf": [{"$ref": "#/$defs/b"}, {"type": ["array", "null"], "items": {"enum": [1]}}]}},
    "$defs": {"b": {"exclusiveMinimum": 0, "additionalProperties": false}}}}"##;

pub const MCP_RESULT: &str = r#"{"isError": false, "structuredContent": {"a": 1}, "content": [{"type": "text", "text": "é"},
    {"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"},
    {"type": "resource", "resource": {"uri": "x:a", "text": "a"}}, {"type": "resource_link", "uri": "x:b", "name": "b"}]}"#;

pub const MCP_QUESTION: &str = r#"{"message": "Who?", "requestedSchema": {"type": "object", "required": ["a"], "properties": {
    "a": {"type": "string", "enum": ["x", "y"], "enumNames": ["X"], "default": "x"},
    "b": {"type": "integer", "minimum": 1, "default": 2},
    "c": {"type": "array", "maxItems": 1, "items": {"anyOf": [{"const": "c", "title": "C"}]}}}}}"#;

pub const HOOK_ANSWER: &str = r#"{"decision": "block", "reason": "é", "hookSpecificOutput": {"permissionDecision": "allow",
    "permissionDecisionReason": "a", "updatedInput": {"path": "a.txt", "limit": 1}, "additionalContext": "b"}}"#;

pub const OUTPUT: &str = "\u{1b}[1;31mé\u{1b}[0m 🧗\u{1b}]0;title\u{7}\tcat: /a/b: No such file\r50%\n";

pub const PROMPTS: &[&str] = &["/p 'a b' \"é\" c", "/s #a @a.txt", "/restore 9 files", "/context show", "/mcp list"];
