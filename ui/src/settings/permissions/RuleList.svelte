<!-- Every rule that applies, however many, with the ways to find, add and revoke one. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import Icon from "../../parts/Icon.svelte";
  import Placeholder from "../../parts/Placeholder.svelte";
  import VirtualList from "../../parts/VirtualList.svelte";
  import type { Rule } from "../../protocol/generated";
  import { Task } from "../../state/task.svelte";
  import { count } from "../../text/format";
  import { BUILT_IN, ruleInWords } from "../../text/rules";
  import AskFirst from "../AskFirst.svelte";
  import { listed } from "./listing";
  import type { Policy } from "./policy.svelte";
  import RuleForm from "./RuleForm.svelte";
  import RuleLine from "./RuleLine.svelte";

  const { policy, rules }: { policy: Policy; rules: Rule[] } = $props();
  const revoking = new Task();
  const ROW_HEIGHT = 55;

  let search = $state("");
  let unfolded = $state(false);
  let adding = $state(false);
  let addButton = $state<HTMLButtonElement>();
  const shown = $derived(listed(rules, search, unfolded));
  const builtIn = $derived(rules.filter(({ scope }) => scope === BUILT_IN).length);

  const none = $derived(
    policy.now?.problems.length
      ? "None of your rules could be read."
      : "No rules of your own yet. Those you save from an approval come here.",
  );

  function close(): void {
    adding = false;
    addButton?.focus();
  }
</script>

<section class="stack" aria-label="Rules">
  <div class="heading row">
    <h3 class="figure">Rules</h3>
    <p class="detail grow clip">The strictest one wins. With none, Belay asks.</p>
    <input class="field" aria-label="Search rules" spellcheck="false" placeholder="Search rules" bind:value={search} />
    <button class="button" aria-expanded={adding} bind:this={addButton} onclick={() => (adding = !adding)}>
      <Icon name="plus" size={12} />Add a rule
    </button>
  </div>
  {#if adding}<RuleForm {policy} ondone={close} />{/if}
  {#if revoking.problem}<Banner message={revoking.problem} ondismiss={() => (revoking.problem = null)} />{/if}
  <div class="card">
    {#if shown.length > 0}
      <!-- A file may hold one rule twice, so an id alone is no key. -->
      <VirtualList
        items={shown}
        label="List of rules"
        key={(rule: Rule, index: number) => `${rule.id} ${index}`}
        estimate={() => ROW_HEIGHT}
      >
        {#snippet item(rule: Rule)}
          <div class="entry">
            <RuleLine {rule}>
              {#if rule.revocable}
                <AskFirst
                  text="Revoke"
                  label="Revoke {ruleInWords(rule)}"
                  confirmation="Revoke this rule"
                  disabled={revoking.busy}
                  action={() => revoking.run(() => policy.revoke(rule))}
                />
              {/if}
            </RuleLine>
          </div>
        {/snippet}
      </VirtualList>
    {:else}
      <Placeholder message={search.trim() ? "No rule matches." : none} />
    {/if}
    <footer class="row">
      {#if !search.trim()}
        <button class="button quiet" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
          {unfolded ? "Hide" : "Show"}
          {count(builtIn, "built-in rule")}
        </button>
      {/if}
      <span class="grow"></span>
      <span class="detail" role="status">{count(shown.length, "rule")}</span>
    </footer>
  </div>
</section>

<style>
  section {
    gap: var(--s2);
  }

  input {
    width: 28%;
    height: var(--control);
    font-size: var(--size-detail);
  }

  .card {
    display: flex;
    flex-direction: column;
    max-height: var(--pane);
  }

  .entry {
    padding: var(--s2) var(--s2) var(--s2) var(--s3);
    box-shadow: 0 1px var(--line);
  }

  footer {
    flex: none;
    height: calc(var(--control) + var(--s2));
    padding: 0 var(--s3) 0 var(--s1);
    border-top: var(--border);
    background: var(--tint);
  }

  @container (width < 560px) {
    .heading {
      flex-wrap: wrap;
    }

    .heading p {
      flex-basis: 75%;
    }

    input {
      flex: 1 1 40%;
    }
  }
</style>
