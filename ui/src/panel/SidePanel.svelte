<!-- Facts about a session, beside its timeline. -->
<script lang="ts">
  import ChangesSection from "../changes/ChangesSection.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";
  import ContextSection from "./ContextSection.svelte";
  import SpendSection from "./SpendSection.svelte";

  const { session }: { session: Session } = $props();
  const spend = $derived(session.usage?.parts?.spend);
  const app = useApp();
  const hasSetup = $derived(app.host.offers("_belay/setup/get"));
  const hasSpecs = $derived(app.host.offers("_belay/spec/list") && !session.tour);
  const problems = $derived(session.setup.report?.problems.length ?? 0);
</script>

<aside aria-label="Session">
  <div class="tabs row" role="tablist">
    <button role="tab" aria-selected={app.panelTab === "session"} onclick={() => (app.panelTab = "session")}>
      Session
    </button>
    {#if hasSpecs}
      <button role="tab" aria-selected={app.panelTab === "specs"} onclick={() => (app.panelTab = "specs")}>
        Specs
      </button>
    {/if}
    {#if hasSetup}<button
        class="row"
        role="tab"
        aria-selected={app.panelTab === "setup"}
        onclick={() => (app.panelTab = "setup")}
      >
        Project setup
        {#if problems > 0}<span class="pill tone-warn" title={count(problems, "problem")}>{problems}</span>{/if}
      </button>{/if}
  </div>
  {#key app.panelTab}
    <div class="sections" role="tabpanel">
      {#if app.panelTab === "setup" && hasSetup}
        {#await import("../setup/SetupTab.svelte") then { default: SetupTab }}<SetupTab {session} />{/await}
      {:else if app.panelTab === "specs" && hasSpecs}
        {#await import("../specs/SpecsTab.svelte") then { default: SpecsTab }}<SpecsTab {session} />{/await}
      {:else}
        <ContextSection {session} />
        {#if spend && spend.input > 0}<SpendSection {spend} />{/if}
        {#if session.plan.length > 0}
          {#await import("./PlanSection.svelte") then { default: PlanSection }}<PlanSection
              steps={session.plan}
            />{/await}
        {/if}
        {#if session.effects.jobs.length > 0}
          {#await import("./JobsSection.svelte") then { default: JobsSection }}<JobsSection
              effects={session.effects}
            />{/await}
        {/if}
        <ChangesSection {session} />
      {/if}
    </div>
  {/key}
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: var(--panel);
    border-left: var(--border);
  }

  .tabs {
    flex: none;
    gap: var(--s3);
    height: var(--bar);
    padding: 0 var(--s4);
    border-bottom: var(--border);
  }

  .tabs button {
    height: var(--control);
    border-radius: var(--radius-small);
    color: var(--text-soft);
    white-space: nowrap;
  }

  .tabs button:hover {
    color: var(--text);
  }

  .tabs button[aria-selected="true"] {
    color: var(--text);
    font-weight: 600;
  }

  .sections {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }

  .sections > :global(section) {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    padding: var(--s4);
  }

  .sections > :global(section + section) {
    border-top: var(--border);
  }
</style>
