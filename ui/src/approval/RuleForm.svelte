<!-- The rules that an "always" answer would save, to be read and changed first. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { submits } from "../parts/form";
  import Segments from "../parts/Segments.svelte";
  import type { AnswerMeta, ApprovalPart, RuleScope } from "../protocol/generated";
  import { SCOPES } from "../text/rules";
  import Visible from "../text/Visible.svelte";

  interface Props {
    parts: ApprovalPart[];
    effect: "allow" | "deny";
    onsave: (effect: "allow" | "deny", details: AnswerMeta) => void;
    onback: () => void;
  }

  const { parts, effect: first, onsave, onback }: Props = $props();
  const id = $props.id();
  const MATCHING: Partial<Record<string, string>> = {
    shell: "Commands that match",
    fs_read: "Reading paths that match",
    fs_write: "Writing paths that match",
    mcp: "MCP tools that match",
    web_fetch: "Hosts that match",
    subagent: "Subagents that match",
  };
  const patterns = $state(untrack(() => parts.map((part) => part.patterns[0] ?? "")));
  let chosen = $state(untrack(() => first));
  let scope = $state<RuleScope>("workspace");

  const submit = submits(() => onsave(chosen, { scope, patterns: patterns.map((pattern) => pattern.trim()) }));
</script>

<form class="stack" onsubmit={submit}>
  {#each parts as part, index (index)}
    <div class="labelled">
      <label for="{id}-{index}">{MATCHING[part.capability] ?? `${part.capability} calls that match`}</label>
      <input
        class="field"
        id="{id}-{index}"
        spellcheck="false"
        autocapitalize="off"
        bind:value={patterns[index]}
        onkeydown={(event) => event.key === "Escape" && onback()}
        {@attach index === 0 && ((input: HTMLElement) => input.focus())}
      />
      {#if part.patterns.length > 1}
        <div class="row">
          {#each part.patterns as offer, place (place)}
            <button
              class={["pill", { "tone-accent": offer === patterns[index] }]}
              type="button"
              aria-pressed={offer === patterns[index]}
              onclick={() => (patterns[index] = offer)}
            >
              <code class="clip"><Visible text={offer} /></code>
            </button>
          {/each}
        </div>
      {/if}
    </div>
  {/each}
  <div class="row">
    <Segments
      label="Effect"
      options={[
        ["allow", "Allow"],
        ["deny", "Deny"],
      ]}
      value={chosen}
      onchange={(value: "allow" | "deny") => (chosen = value)}
    />
    <Segments label="Where" options={SCOPES} value={scope} onchange={(value: RuleScope) => (scope = value)} />
    <span class="grow"></span>
    <button class="button large quiet" type="button" onclick={onback}>Back</button>
    <button class="button large primary" disabled={patterns.some((pattern) => !pattern.trim())}>Always {chosen}</button>
  </div>
</form>

<style>
  .row {
    flex-wrap: wrap;
  }

  .labelled .row {
    gap: var(--s1);
  }

  input {
    font: var(--size-detail) var(--mono);
    font-variant-ligatures: none;
  }

  .pill {
    max-width: 100%;
  }
</style>
