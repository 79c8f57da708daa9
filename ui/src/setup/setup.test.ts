import { expect, test } from "vitest";
import type { McpStatus, SetupReport } from "../protocol/generated";
import { ScriptedHost } from "../state/scripted-host";
import { arrange, shortPath } from "./listing";
import { Setup } from "./setup.svelte";
import { readTarget } from "./target";

const empty = {
  steering: [],
  skills: [],
  prompts: [],
  agents: [],
  hooks: [],
  mcpServers: [],
  powers: [],
  problems: [],
};
const report = (parts: object) => ({ ...empty, ...parts }) as unknown as SetupReport;

test("a problem goes beside its file's only entry, and a live server beside its own", () => {
  const { groups, loose } = arrange(
    report({
      steering: [
        { name: "fine", path: "fine.md" },
        { name: "odd", path: "odd.md" },
      ],
      mcpServers: [
        { name: "a", path: "global.json" },
        { name: "a", path: "mcp.json" },
        { name: "b", path: "mcp.json" },
      ],
      problems: [{ path: "odd.md" }, { path: "mcp.json" }, { path: "broken.json" }],
    }),
    [
      { name: "a", path: "mcp.json" },
      { name: "power", path: null },
    ] as McpStatus[],
  );
  const sketch = groups.flatMap(({ entries }) => entries.map((it) => `${it.name} ${it.problems.length} ${!!it.live}`));
  expect(sketch).toEqual(["odd 1 false", "fine 0 false", "a 0 false", "a 0 true", "b 0 false", "power 0 true"]);
  expect(loose.map(({ path }) => path)).toEqual(["mcp.json", "broken.json"]);
});

test("only a path inside the project is shortened", () => {
  expect([shortPath("C:\\p\\.kiro\\a", "C:\\p"), shortPath("/p2/a", "/p")]).toEqual([".kiro/a", "/p2/a"]);
});

test("a server is read as it would be typed", () => {
  expect(readTarget(` npx  "C:\\My Files" --name='a "b"' ""`, 'A=b=c\r\n\nB = "${B}"')).toEqual({
    kind: "command",
    command: "npx",
    args: ["C:\\My Files", '--name=a "b"', ""],
    env: { A: "b=c", B: "${B}" },
  });
  expect(readTarget("https://a.test/mcp ", "X-Key: a:b")).toEqual({
    kind: "url",
    url: "https://a.test/mcp",
    headers: { "X-Key": "a:b" },
  });
  expect(() => readTarget("run 'a", "")).toThrow("not closed");
  expect(() => readTarget("KEY=1 run", "")).toThrow("Put KEY under Variables");
  expect(() => readTarget("run", "A=1\nB")).toThrow("line 2");
});

test("a report from before a turn's own question never asks again", async () => {
  const setup = new Setup(
    new ScriptedHost({ "_belay/setup/get": () => report({ trust: { state: "undecided" } }) }),
    "s",
  );
  await setup.refresh();
  expect(setup.undecided).not.toBeNull();
  setup.statusMoved("needsYou");
  const late = setup.refresh();
  setup.statusMoved("idle");
  await late;
  expect([setup.undecided, setup.stale]).toEqual([null, true]);
});
