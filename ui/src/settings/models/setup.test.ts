import { SvelteMap } from "svelte/reactivity";
import { expect, test } from "vitest";
import type { SavedConnection } from "../../protocol/generated";
import { ScriptedHost } from "../../state/scripted-host";
import { forgetKey, remove, type Owner } from "./connections";
import { Setup } from "./setup.svelte";

const origin = "https://a.example";
const baseUrl = `${origin}/v1`;
const SAVE = "_belay/connection/save";
const server = {
  provider: "a",
  label: "a",
  baseUrl,
  keyAccount: origin,
  headerAccounts: { "X-Token": `${origin} x-token` },
  models: [{ id: "m", contextWindow: 9, price: null }],
};
const work: SavedConnection = {
  name: "Work",
  provider: "a",
  baseUrl,
  usesKey: true,
  headers: [{ name: "X-Token", value: null, secret: true }],
  certificateFile: null,
  local: false,
  fromEnvironment: false,
  ownAccounts: [origin, `${origin} x-token`],
  models: [{ id: "m", choice: "Work/m", contextWindow: 9, price: null }],
};

function settings(...connections: SavedConnection[]) {
  const preset = { baseUrl, exampleUrl: "", keyVariable: null, keyInEnvironment: false };
  return {
    connection: connections[0] ? { ...connections[0], model: "m", contextWindow: 9, certificateFile: "" } : null,
    connections,
    defaultChoice: null,
    autoMayLeave: false,
    overriddenBy: [],
    problem: null,
    providers: ["a", "b"].map((id) => ({ id, label: id, ...preset })),
    dataFolder: "",
    version: "",
  };
}

function start(...connections: SavedConnection[]) {
  const host = new ScriptedHost({ "_belay/connection/test": () => server, [SAVE]: () => settings(work) });
  const app: Owner = { host, settings: settings(...connections), sessions: new SvelteMap() };
  return { host, app };
}

async function tested(...connections: SavedConnection[]) {
  const { host, app } = start(...connections);
  const setup = new Setup(app, null, () => undefined);
  setup.key = " secret\n";
  setup.headers = [{ name: "X-Token ", value: "hidden", secret: true }];
  await setup.test();
  return { host, setup };
}

test("a key that fails its test is not kept", async () => {
  const { host, setup } = await tested();
  host.script["_belay/connection/test"] = () => Promise.reject(new Error("Wrong key."));
  await setup.connect();
  expect([setup.task.problem, host.paramsOf("saveKey")]).toEqual(["Wrong key.", []]);
});

test("with no keychain, nothing is saved until the user chooses to hold the secrets", async () => {
  const { host, setup } = await tested();
  host.keychain = { done: false, problem: "No keychain." };
  await setup.connect();
  expect([setup.keychainProblem, host.paramsOf(SAVE)]).toEqual(["No keychain.", []]);
  await setup.holdKey();
  const { headers } = work;
  expect(host.asked.slice(-3)).toEqual([
    ["holdKey", [origin, "secret"]],
    ["holdKey", [`${origin} x-token`, "hidden"]],
    [SAVE, { provider: "a", baseUrl, model: "m", contextWindow: 9, usesKey: true, keepDefault: false, headers }],
  ]);
});

test("no secret follows to another provider, or to a server that was found", async () => {
  const { host, setup } = await tested();
  await setup.useLocal({ ...server, baseUrl: "http://127.0.0.1:8080/v1" }, "m");
  expect(JSON.stringify(host.paramsOf(SAVE))).not.toMatch(/secret|hidden|X-Token|"usesKey":true/);
  setup.chooseProvider("b");
  expect([setup.key, setup.headers, setup.server]).toEqual(["", [], null]);
});

test("a second connection takes neither the first one's name nor its place as the default", async () => {
  const { host, setup } = await tested(work);
  setup.name = "work ";
  await setup.connect();
  expect([setup.task.problem, host.paramsOf("saveKey")]).toEqual([expect.stringContaining("“Work”"), []]);
  setup.name = "Home";
  await setup.connect();
  expect(host.paramsOf(SAVE)).toMatchObject([{ name: "Home", keepDefault: true }]);
});

test("a header that is removed leaves the keychain, and the key stays", async () => {
  const { host, app } = start(work);
  host.script[SAVE] = () => settings({ ...work, headers: [], ownAccounts: [origin] });
  const setup = new Setup(app, work, () => undefined);
  setup.headers = [];
  await setup.connect();
  expect(host.paramsOf(SAVE)).toMatchObject([{ name: "Work", usesKey: true, headers: [], contextWindow: null }]);
  expect([host.paramsOf("saveKey"), host.paramsOf("forgetKey")]).toEqual([[], [`${origin} x-token`]]);
});

test("secrets go with a connection's last model, and not before", async () => {
  const { host, app } = start(work);
  host.script["_belay/connection/remove"] = () => settings(work);
  await remove(app, work, "other");
  expect(host.paramsOf("forgetKey")).toEqual([]);
  host.script["_belay/connection/remove"] = () => settings();
  await remove(app, work, "m");
  expect(host.paramsOf("forgetKey")).toEqual(work.ownAccounts);
});

test("a forgotten key is given up by every connection to its server", async () => {
  const elsewhere = { ...work, name: "Elsewhere", baseUrl: "https://b.example/v1" };
  const { host, app } = start(work, elsewhere, { ...work, name: "Beside", baseUrl: `${origin}/v2` });
  await forgetKey(app, work);
  expect(host.paramsOf(SAVE)).toMatchObject(["Work", "Beside"].map((name) => ({ name, usesKey: false })));
});
