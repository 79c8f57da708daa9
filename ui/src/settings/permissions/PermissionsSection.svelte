<!-- All that decides what the open session may do. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../../parts/Banner.svelte";
  import Placeholder from "../../parts/Placeholder.svelte";
  import { useApp } from "../../state/context";
  import type { Session } from "../../state/session.svelte";
  import { Task } from "../../state/task.svelte";
  import { baseName } from "../../text/format";
  import Explainer from "./Explainer.svelte";
  import { Policy } from "./policy.svelte";
  import Presets from "./Presets.svelte";
  import RuleList from "./RuleList.svelte";
  import Toolchains from "./Toolchains.svelte";

  const { session, explain }: { session: Session; explain: string } = $props();
  const app = useApp();
  const policy = untrack(() => new Policy(app.host, session.id));
  const loading = new Task();

  function load(): void {
    void loading.run(() => policy.load());
  }

  load();
</script>

<!-- The user may be back from editing a rules file. -->
<svelte:window onfocus={load} />

{#snippet again(label: string)}<button class="button" onclick={load}>{label}</button>{/snippet}

{#if policy.now}
  {const { problems, noSandbox, rules, toolchains, presets } = $derived(policy.now)}
  {#if loading.problem}<Banner message={loading.problem}>{@render again("Try again")}</Banner>{/if}
  {#if problems.length > 0}
    <Banner message={problems.join("\n")}>{@render again("Check again")}</Banner>
  {/if}
  <Explainer {policy} first={explain} project={baseName(session.folder)} />
  <RuleList {policy} {rules} />
  {#if toolchains.length > 0}<Toolchains {policy} {toolchains} />{/if}
  <Presets {policy} {presets} />
  <section aria-label="Sandbox">
    <div class="row">
      <h3>Sandbox</h3>
      <span class="pill tone-{noSandbox ? 'warn' : 'good'}">{noSandbox ? "Not available" : "Available"}</span>
    </div>
    <p class="soft">
      {noSandbox ?? "In Autopilot, commands run in it unasked. They have no network, and can change only this project."}
    </p>
    {#if noSandbox}<p class="detail">Without it, Autopilot asks before each command that no rule allows.</p>{/if}
  </section>
{:else if loading.problem}
  <Placeholder state="failed" message={loading.problem}>{@render again("Try again")}</Placeholder>
{:else}
  <Placeholder state="waiting" message="Reading the rules…" />
{/if}

<style>
  p {
    margin-top: var(--s1);
  }
</style>
