import { beforeEach, expect, test, vi } from "vitest";
import { RpcError } from "../host/host";
import { submit, undoLastTurn } from "../session/actions";
import { App } from "./app.svelte";
import { attachedPath } from "./attachments";
import { ScriptedHost } from "./scripted-host";

beforeEach(() => {
  const stored = new Map([["belay.lastSession", "s"]]);
  vi.stubGlobal("localStorage", {
    getItem: (key: string) => stored.get(key),
    setItem: (key: string, value: string) => stored.set(key, value),
    removeItem: (key: string) => stored.delete(key),
  });
  vi.stubGlobal("requestAnimationFrame", queueMicrotask);
});

async function start(script: ScriptedHost["script"] = {}) {
  const info = (id: string) => ({ _meta: { belay: { id, project: "/p" } } });
  const pages = [{ sessions: [info("t")], nextCursor: "2" }, { sessions: [info("s")] }];
  const host = new ScriptedHost({
    "session/list": (params) => pages[(params as { cursor?: string }).cursor ? 1 : 0],
    "session/load": () => ({}),
    ...script,
  });
  const app = new App(host);
  await app.start();
  const session = await vi.waitUntil(() => app.current?.link === "open" && app.current, { interval: 1 });
  return { host, app, session };
}

function echo(host: ScriptedHost) {
  const update = {
    sessionUpdate: "user_message_chunk",
    content: { type: "text", text: "fix it" },
    _meta: { belay: { checkpointId: "c", at: 0 } },
  };
  host.send({ kind: "notification", method: "session/update", params: { sessionId: "s", update } });
}

test("a restart reopens the last session with its draft", async () => {
  (await start()).session.draft.text = "unsent";
  const { app, session } = await start();
  expect([session.id, session.draft.text, app.library.sessions.length]).toEqual(["s", "unsent", 2]);
  expect([...app.sessions.keys()]).toEqual(["s"]);
});

test("a withdrawn prompt returns without destroying what was typed since", async () => {
  const failure = new RpcError("The key is wrong.", { code: "key", promptWithdrawn: true });
  const { app, session } = await start({ "session/prompt": () => Promise.reject(failure) });
  session.draft.text = "fix it";
  session.draft.attach([attachedPath("/p", "a.ts")]);
  submit(app, session);
  expect(session.draft.empty).toBe(true);
  session.draft.text = "and this";
  await vi.waitUntil(() => session.notice, { interval: 1 });
  expect(session.draft.text).toBe("fix it\n\nand this");
  expect(session.draft.attachments).toEqual([{ name: "a.ts", kind: "file", path: "/p/a.ts" }]);
  expect(session.notice).toEqual({ message: "The key is wrong.", settings: true });
});

test.each([
  [false, "fix it"],
  [true, ""],
])("when the harness dies, a prompt returns only if it was not echoed (%s)", async (echoed, draft) => {
  const { host, session } = await start();
  host.script["session/prompt"] = () => {
    if (echoed) echo(host);
    throw new RpcError("The harness ended.", null);
  };
  await session.send({ text: "fix it", attachments: [] });
  expect([session.draft.text, session.canSend]).toEqual([draft, true]);
});

test.each([
  [true, 0],
  [false, 1],
])("a message steers, or is a prompt if the turn has just ended (%s)", async (queued, prompts) => {
  const { host, app, session } = await start({
    "_session/steer": () => ({ queued }),
    "session/prompt": () => ({ stopReason: "end_turn" }),
  });
  host.emit("s", { kind: "status", status: "working", title: null, folder: "/p" });
  session.draft.text = "next";
  submit(app, session);
  await new Promise((resolve) => setTimeout(resolve));
  expect(host.paramsOf("_session/steer")).toEqual([
    { sessionId: "s", message: "next", afterTurn: false, attachments: [] },
  ]);
  expect([session.draft.text, host.paramsOf("session/prompt").length]).toEqual(["", prompts]);
});

test("after a crash nothing stale is claimed, and the session is loaded again", async () => {
  const { host, app, session } = await start();
  host.emit("s", { kind: "coverage", state: "full", files: 3, reason: null, uncovered: [] });
  host.send(
    { kind: "approval", id: "a", params: { sessionId: "s" } },
    { kind: "harness", state: "restarting", cause: "killed" },
  );
  expect([session.coverage, session.canSend, app.approvals]).toEqual([null, false, []]);
  host.send({ kind: "harness", state: "running", cause: "killed" });
  await vi.waitUntil(() => session.canSend, { interval: 1 });
  expect([host.paramsOf("session/load").length, app.crash]).toEqual([2, "killed"]);
});

test.each([
  [{ action: "revert", doubtful: false }, 1],
  [{ action: "revert", doubtful: true }, 0],
  [{ action: "conflict", doubtful: false }, 0],
])("Undo skips the preview only when there is nothing to decide (%j)", async (file, applied) => {
  const { host, app, session } = await start({
    "_belay/restore/preview": () => ({ planId: "p", files: [file], notes: [] }),
  });
  echo(host);
  await vi.waitUntil(() => session.checkpoints.length, { interval: 1 });
  await undoLastTurn(app, session);
  expect(host.paramsOf("_belay/restore/apply")).toHaveLength(applied);
  expect(app.dialog?.kind).toBe(applied ? undefined : "restore");
});
