<!-- A new rule. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import { submits } from "../../parts/form";
  import Segments from "../../parts/Segments.svelte";
  import type { Effect, RuleScope } from "../../protocol/generated";
  import { Task } from "../../state/task.svelte";
  import { capabilityName, EFFECTS, SCOPES } from "../../text/rules";
  import { reveal, takeFocus } from "../focus";
  import type { Policy } from "./policy.svelte";

  const { policy, ondone }: { policy: Policy; ondone: () => void } = $props();
  const task = new Task();
  const PATHS = "* stays within a folder, ** crosses folders, ~ is your home.";
  const CAPABILITIES = [
    { id: "shell", example: "npm test *", hint: "* stands for any text. Each command of a line is judged." },
    { id: "fs_read", example: "~/notes/**", hint: PATHS },
    { id: "fs_write", example: "src/**", hint: PATHS },
    { id: "filesystem", example: "vault/**", hint: PATHS },
    { id: "mcp", example: "github/get_*", hint: "A server and a tool. * stands for any text." },
  ];

  let effect = $state<Effect>("allow");
  let capability = $state("shell");
  let pattern = $state("");
  let scope = $state<RuleScope>("workspace");
  const kind = $derived(CAPABILITIES.find(({ id }) => id === capability));

  const submit = submits(() =>
    task.run(async () => {
      await policy.add({ scope, effect, capability, patterns: [pattern.trim()] });
      ondone();
    }),
  );
</script>

<form class="card stack" aria-label="New rule" onsubmit={submit} {@attach reveal}>
  <div class="row">
    <select class="field" aria-label="Effect" bind:value={effect}>
      {#each Object.entries(EFFECTS) as [value, { label }] (value)}<option {value}>{label}</option>{/each}
    </select>
    <select class="field" aria-label="Applies to" bind:value={capability}>
      {#each CAPABILITIES as { id } (id)}<option value={id}>{capabilityName(id)}</option>{/each}
    </select>
    <input
      class="field"
      aria-label="Pattern"
      spellcheck="false"
      autocapitalize="off"
      placeholder={kind?.example}
      bind:value={pattern}
      {@attach takeFocus}
    />
  </div>
  <p class="detail">{kind?.hint}</p>
  {#if task.problem}<Banner message={task.problem} />{/if}
  <div class="row">
    <Segments label="Keep it for" options={SCOPES} value={scope} onchange={(chosen: RuleScope) => (scope = chosen)} />
    <span class="grow"></span>
    <button class="button" type="button" onclick={ondone}>Cancel</button>
    <button class="button primary" disabled={task.busy || !pattern.trim()}>Save rule</button>
  </div>
</form>

<style>
  form {
    gap: var(--s2);
    padding: var(--s3);
    background: var(--tint);
  }

  select {
    flex: none;
    width: auto;
  }

  input {
    font: var(--size-detail) var(--mono);
    font-variant-ligatures: none;
  }

  @container (width < 480px) {
    .row {
      flex-wrap: wrap;
    }
  }
</style>
