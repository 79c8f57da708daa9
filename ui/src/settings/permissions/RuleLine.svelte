<!-- A rule: its effect, what it matches, and where it comes from. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Rule } from "../../protocol/generated";
  import { capabilityName, EFFECTS, scopeName } from "../../text/rules";
  import Patterns from "./Patterns.svelte";

  const { rule, children }: { rule: Rule; children?: Snippet } = $props();
  const scope = $derived(scopeName(rule));
</script>

<div class="rule row">
  <span class="pill tone-{EFFECTS[rule.effect].tone}">{EFFECTS[rule.effect].label}</span>
  <div class="grow">
    <p class="matches">
      <span class="soft" title={rule.capability}>{capabilityName(rule.capability)}</span>
      {#if rule.match.length > 0}<Patterns patterns={rule.match} />{:else}<span>everything</span>{/if}
      {#if rule.exclude.length > 0}<span class="soft">except</span> <Patterns patterns={rule.exclude} />{/if}
    </p>
    <p class="detail">{scope}{rule.source === scope.toLowerCase() ? "" : ` · ${rule.source}`}</p>
  </div>
  {@render children?.()}
</div>

<style>
  .rule {
    align-items: start;
  }

  .pill {
    justify-content: center;
    width: var(--bar);
  }

  .matches {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s1);
  }
</style>
