<!-- One thing that was loaded: its state and problems, and when opened, its file and its cost. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import type { McpState, SetupState } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count, tokens } from "../text/format";
  import Visible from "../text/Visible.svelte";
  import FileLink from "./FileLink.svelte";
  import type { Entry, GroupId } from "./listing";
  import Problems from "./Problems.svelte";
  import ServerDetails from "./ServerDetails.svelte";

  const { session, entry, kind }: { session: Session; entry: Entry; kind: GroupId } = $props();
  const app = useApp();
  const STATES: Record<SetupState | McpState, [label: string, tone: string]> = {
    active: ["Active", "good"],
    onDemand: ["On demand", "ring"],
    untrusted: ["Not trusted", "warn"],
    disabled: ["Off", "off"],
    replaced: ["Replaced", "off"],
    off: ["Off", "off"],
    starting: ["Starting…", "ring"],
    ready: ["Ready", "good"],
    needsSignIn: ["Needs you to sign in", "warn"],
    failed: ["Failed", "bad"],
  };

  let open = $state(false);
  const { live } = $derived(entry);
  const [label, tone] = $derived(STATES[live?.state ?? entry.state]);
  const why = $derived(
    !live ? entry.why : live.state === "ready" ? `Ready, ${count(live.tools.length, "tool")}` : label,
  );
  const cost = $derived(live?.tokens ?? entry.tokens);
</script>

<li aria-label={entry.name}>
  <div class="row">
    <button class="head grow" aria-expanded={open} onclick={() => (open = !open)}>
      <span class="row">
        <span class="dot {tone}" title={label}></span>
        <span class={["name", { clip: !open }]}><Visible text={entry.name} /></span>
        {#if entry.scope === "global"}<span class="pill" title="From your own folder, for every project">
            Global
          </span>{/if}
        <span class="grow"></span>
        {#if cost > 0}<span class="detail figure" title="Tokens in each request">{tokens(cost)}</span>{/if}
      </span>
      <span class={["why detail", { clip: !open }]}>{why}</span>
    </button>
    {#if entry.manual && entry.state === "onDemand"}
      <button
        class="button"
        aria-label="Run {entry.name}"
        disabled={!session.canSend}
        onclick={() => session.send({ text: `/hook ${entry.name}`, attachments: [] })}
      >
        <Icon name="play" size={10} />Run
      </button>
    {/if}
  </div>
  <div class="more stack">
    {#if entry.problems.length > 0}<Problems {session} problems={entry.problems} />{/if}
    {#if open}
      {#if entry.description}<p class="detail soft"><Visible text={entry.description} /></p>{/if}
      {#if entry.runs}<pre><Visible text={entry.runs} /></pre>{/if}
      {#if entry.tokensOnUse > 0}<p class="detail">About {tokens(entry.tokensOnUse)} tokens when it is used.</p>{/if}
      {#if entry.path}<FileLink {session} path={entry.path} line={entry.line} />{/if}
      {#if kind === "powers"}
        <div>
          <button class="button" onclick={() => (app.dialog = { kind: "removePower", session, name: entry.name })}>
            Remove…
          </button>
        </div>
      {/if}
    {/if}
    {#if live}<ServerDetails {session} server={live} {open} />{/if}
  </div>
</li>

<style>
  .head {
    margin-inline: calc(-1 * var(--s1));
    padding: var(--s1);
    border-radius: var(--radius);
    overflow-wrap: anywhere;
  }

  .head:hover {
    background: var(--hover);
  }

  .why {
    display: block;
    padding-left: var(--s4);
  }

  .dot {
    flex: none;
    width: var(--s2);
    height: var(--s2);
    border: 1px solid var(--text-faint);
    border-radius: 50%;
  }

  .good {
    border: 0;
    background: var(--good);
  }

  .warn {
    border: 0;
    background: var(--warn);
  }

  .bad {
    border: 0;
    background: var(--bad);
  }

  .off {
    border: 0;
    background: var(--line-strong);
  }

  .more {
    gap: var(--s2);
    padding-left: var(--s4);
    overflow-wrap: anywhere;
  }

  .more:has(> :global(*)) {
    padding-bottom: var(--s2);
  }

  .more :global(pre) {
    max-height: calc(var(--pane) / 2);
    padding: var(--s1) var(--s2);
    overflow: auto;
    border-radius: var(--radius);
    background: var(--quote);
  }
</style>
