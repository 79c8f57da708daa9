import { expect, test } from "vitest";
import { ScriptedHost } from "../state/scripted-host";
import { Setup } from "./setup.svelte";

const baseUrl = "https://a.example/v1";
const provider = (id: string) => ({
  id,
  label: id,
  baseUrl,
  exampleUrl: "",
  keyVariable: null,
  keyInEnvironment: false,
});
const settings = {
  connection: null,
  connections: [],
  defaultChoice: null,
  autoMayLeave: false,
  overriddenBy: [],
  problem: null,
  providers: [provider("a"), provider("b")],
  dataFolder: "",
  version: "",
};
const server = {
  provider: "a",
  label: "a",
  baseUrl,
  keyAccount: "https://a.example",
  headerAccounts: {},
  models: [{ id: "m", contextWindow: 9 }],
};

async function tested() {
  const host = new ScriptedHost({ "_belay/connection/test": () => server });
  const setup = new Setup(host, settings, () => undefined);
  setup.key = " secret\n";
  await setup.test();
  return { host, setup };
}

test("a key that fails its test is not kept", async () => {
  const { host, setup } = await tested();
  host.script["_belay/connection/test"] = () => Promise.reject(new Error("Wrong key."));
  await setup.connect();
  expect([setup.task.problem, host.paramsOf("saveKey")]).toEqual(["Wrong key.", []]);
});

test("with no keychain, nothing is saved until the user chooses to hold the key", async () => {
  const { host, setup } = await tested();
  host.keychain = { done: false, problem: "No keychain." };
  await setup.connect();
  expect([setup.keychainProblem, host.paramsOf("_belay/connection/save")]).toEqual(["No keychain.", []]);
  await setup.holdKey();
  expect(host.asked.slice(-2)).toEqual([
    ["holdKey", ["https://a.example", "secret"]],
    ["_belay/connection/save", { provider: "a", baseUrl, model: "m", contextWindow: 9, usesKey: true }],
  ]);
});

test("a key never follows to another provider", async () => {
  const { setup } = await tested();
  setup.chooseProvider("b");
  expect([setup.key, setup.server]).toEqual(["", null]);
});
