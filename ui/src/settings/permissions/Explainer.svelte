<!-- Says what would happen to a command or a path, and why. Nothing is run. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../../parts/Banner.svelte";
  import { call, messageOf } from "../../protocol/client";
  import type { Effect, Explanation } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import Marked from "../../text/Marked.svelte";
  import Quoted from "../../text/Quoted.svelte";
  import { EFFECTS } from "../../text/rules";
  import Visible from "../../text/Visible.svelte";
  import type { Policy } from "./policy.svelte";
  import RuleLine from "./RuleLine.svelte";

  const { policy, first, project }: { policy: Policy; first: string; project: string } = $props();
  const app = useApp();
  const OUTCOMES: Record<Effect, string> = { allow: "Goes ahead", ask: "Asks you first", deny: "Is refused" };
  /** A pause in typing, in milliseconds. */
  const PAUSE = 150;
  const MOST_LINES = 6;
  const MOST_PARTS = 8;

  let resource = $state(untrack(() => first));
  let capability = $state("");
  let answer = $state.raw<{ resource: string; explanation: Explanation } | { problem: string } | null>(null);
  let waiting = $state(false);

  $effect(() => {
    const question = { sessionId: policy.sessionId, resource: resource.trim(), capability: capability || undefined };
    // Reading the rules makes a change in them ask again.
    waiting = policy.now !== null && question.resource !== "";
    if (question.resource === "") {
      answer = null;
      return;
    }
    let wanted = true;
    const ask = async (): Promise<void> => {
      const got = await call(app.host, "_kiro/permissions/explain", question).then(
        (explanation) => ({ resource: question.resource, explanation }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (wanted) [answer, waiting] = [got, false];
    };
    const timer = setTimeout(() => void ask(), PAUSE);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  });
</script>

<section class="stack" aria-label="What would happen">
  <div class="row heading">
    <h3 class="figure">What would happen?</h3>
    <p class="detail clip">In {project}, in this session’s mode. Nothing is run.</p>
    {#if waiting}<span class="spinner"></span>{/if}
  </div>
  <div class="row question">
    <textarea
      class="field"
      aria-label="Command or path"
      rows={Math.min(resource.split("\n").length, MOST_LINES)}
      wrap="off"
      spellcheck="false"
      autocapitalize="off"
      placeholder="Type a command or a path"
      bind:value={resource}></textarea>
    <select class="field" aria-label="Take it as" bind:value={capability}>
      <option value="">Command or path</option>
      <option value="shell">Run as a command</option>
      <option value="fs_read">Read the path</option>
      <option value="fs_write">Write the path</option>
    </select>
  </div>
  <div role="status" aria-busy={waiting}>
    {#if answer && "problem" in answer}
      <Banner silent message={answer.problem} />
    {:else if answer}
      {const { effect, reason, sandboxed, parts, matchedRule } = $derived(answer.explanation)}
      <div class="card stack">
        <div class="row verdict">
          <span class="pill tone-{EFFECTS[effect].tone}">{OUTCOMES[effect]}{sandboxed ? ", in the sandbox" : ""}</span>
          <pre class="grow"><Marked text={answer.resource} spans={parts.map(({ span }) => span)} /></pre>
        </div>
        <p class="soft"><Quoted text={reason} /></p>
        {#each parts.slice(0, MOST_PARTS) as part, index (index)}
          {#if parts.length > 1}
            <p class="detail part">
              <code><Visible text={part.resource} /></code>
              {part.rule ? "falls under:" : `has no ${part.capability} rule.`}
            </p>
          {/if}
          {#if part.rule}<RuleLine rule={part.rule} />{/if}
        {:else}
          {#if matchedRule}<RuleLine rule={matchedRule} />{/if}
        {/each}
        {#if parts.length > MOST_PARTS}<p class="detail">And {parts.length - MOST_PARTS} more.</p>{/if}
      </div>
    {/if}
  </div>
</section>

<style>
  section,
  .card {
    gap: var(--s2);
  }

  .question,
  .verdict {
    align-items: start;
  }

  textarea {
    height: auto;
    padding-block: calc(var(--s1) + 1px);
    font: var(--size-detail) / var(--s5) var(--mono);
    font-variant-ligatures: none;
    resize: none;
    scrollbar-width: none;
  }

  select {
    flex: none;
    width: auto;
  }

  .card {
    padding: var(--s3);
    background: var(--tint);
  }

  pre {
    max-height: calc(var(--pane) / 2);
    overflow: auto;
  }

  .part code {
    color: var(--text);
  }

  .spinner {
    animation:
      appear var(--quick) var(--patience) backwards,
      spin var(--spin) steps(12) infinite;
  }

  @container (width < 420px) {
    .heading,
    .question {
      flex-wrap: wrap;
    }

    .heading {
      row-gap: 0;
    }

    .heading p {
      order: 1;
      width: 100%;
    }
  }
</style>
