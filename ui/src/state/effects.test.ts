import { expect, test } from "vitest";
import { Effects } from "./effects.svelte";
import { ScriptedHost } from "./scripted-host";

test("the early turns of a long session are asked for only once one is wanted", async () => {
  const [early, late] = [{ checkpointId: "9" }, { checkpointId: "10" }];
  const host = new ScriptedHost({
    "_belay/changes/list": (params) =>
      (params as { most?: number }).most ? { turns: [late], turnsFrom: "10" } : { turns: [early, late] },
  });
  const effects = new Effects(host, "s");
  effects.stale = true;
  await effects.refreshChanges();
  expect(effects.turn("10")).toEqual(late);
  await effects.refreshChanges();
  expect(host.asked).toHaveLength(1);

  expect(effects.turn("9")).toBeUndefined();
  await Promise.resolve();
  await effects.refreshChanges();
  expect(effects.turn("9")).toEqual(early);
});
