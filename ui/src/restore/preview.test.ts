import { expect, test } from "vitest";
import { RpcError } from "../host/host";
import type { PlannedFile, RestorePlan } from "../protocol/generated";
import { ScriptedHost } from "../state/scripted-host";
import { arrange } from "./plan";
import { Preview } from "./preview.svelte";

const plain: PlannedFile = {
  path: "plain",
  action: "revert",
  doubtful: false,
  suggested: "revert",
  story: "",
  doubt: null,
  partial: false,
};
const doubt = { group: "g", command: "make", why: "It ran long." };
const doubtful: PlannedFile = { ...plain, path: "doubtful", doubtful: true, doubt };
const conflict: PlannedFile = { ...doubtful, path: "conflict", action: "conflict", suggested: "keep" };

function plan(planId: string): RestorePlan {
  const counts = { turnsDropped: 0, messagesDropped: 0, turnsReturned: 0 };
  return {
    planId,
    files: [plain, doubtful, conflict],
    uncovered: [],
    notes: [],
    tasks: [],
    prompt: null,
    restoreId: null,
    ...counts,
  };
}

test("decisions come first, and a group's choice never forces a conflict", () => {
  expect(arrange(plan("1"))).toEqual([
    { kind: "file", file: conflict },
    { kind: "group", doubt, files: [doubtful] },
    { kind: "file", file: doubtful },
    { kind: "others" },
    { kind: "file", file: plain },
    { kind: "uncovered" },
  ]);
});

test("a stale plan is previewed again, and consent to overwrite is not carried over", async () => {
  let plans = 0;
  const host = new ScriptedHost({
    "_belay/restore/preview": () => plan(String(++plans)),
    "_belay/restore/apply": () => Promise.reject(new RpcError("Stale.", { code: "stalePlan", promptWithdrawn: false })),
  });
  const preview = new Preview(host, "s");
  await preview.load({ checkpointId: "c" });
  preview.choose([conflict], "revert");
  preview.choose([plain], "keep");

  expect(await preview.apply()).toBeNull();
  expect(host.paramsOf("_belay/restore/apply")).toEqual([
    { sessionId: "s", checkpointId: "c", planId: "1", choices: { plain: "keep", conflict: "revert" } },
  ]);
  expect([preview.stale, preview.plan?.planId, preview.choice(conflict), preview.choice(plain)]).toEqual([
    true,
    "2",
    "keep",
    "keep",
  ]);
});
