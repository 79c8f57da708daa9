import { expect, test } from "vitest";
import type { SearchChoice, SearchSettings } from "../../protocol/generated";
import { ScriptedHost } from "../../state/scripted-host";
import { SearchForm } from "./form.svelte";

const SAVE = "_belay/search/save";
const services = ["a", "b"].map((id) => ({ id, label: id, keyAccount: `search ${id}` }));
const settings = (chosen: SearchChoice): SearchSettings => ({ chosen, services, overriddenBy: null, problem: null });

async function formOnA(): Promise<[SearchForm, ScriptedHost]> {
  const host = new ScriptedHost({
    "_belay/search/get": () => settings({ service: "a", url: null }),
    [SAVE]: (choice) => settings(choice as SearchChoice),
  });
  const form = new SearchForm(host);
  await form.load();
  return [form, host];
}

test("a key goes to its own service's entry, and the former one leaves", async () => {
  const [form, host] = await formOnA();
  form.key = "typed for a";
  form.choose("b");
  expect(form.key).toBe("");
  form.key = " for b ";
  await form.save();
  expect([host.paramsOf("saveKey"), host.paramsOf("forgetKey")]).toEqual([[["search b", "for b"]], ["search a"]]);
  expect([host.paramsOf(SAVE), form.key, form.changed]).toEqual([[{ service: "b", url: null }], "", false]);
});

test("with no keychain nothing is saved until the key is held", async () => {
  const [form, host] = await formOnA();
  host.keychain = { done: false, problem: "No keychain." };
  form.key = "new";
  await form.save();
  expect([form.keychainProblem, host.paramsOf(SAVE)]).toEqual(["No keychain.", []]);
  await form.save(true);
  expect([form.keychainProblem, host.paramsOf("holdKey")]).toEqual([null, [["search a", "new"]]]);
});
