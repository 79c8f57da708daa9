<!-- The frame of whatever the agent waits for. It never takes the focus, and its buttons wake late. -->
<script lang="ts">
  import type { PermissionOption } from "@agentclientprotocol/sdk";
  import { onMount, untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { metaOf, type Approval } from "../protocol/client";
  import type { AnswerMeta, ApprovalMeta } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { APPROVAL_GUARD } from "../styles/timings";
  import Quoted from "../text/Quoted.svelte";
  import { newCall, question } from "../timeline/calls";
  import Permission from "./Permission.svelte";
  import Question from "./Question.svelte";

  interface Props {
    approval: Approval;
    /** How many more wait behind this one. */
    queued: number;
    onanswer: () => void;
  }

  const props: Props = $props();
  const app = useApp();
  // Held, so that an answer that comes late cannot go to the next request.
  const approval = untrack(() => props.approval);
  const call = newCall(approval.toolCall);
  const about = metaOf<ApprovalMeta>(approval) ?? { reason: "", parts: [], outsideSandbox: false, question: false };
  const title = about.question
    ? "The agent asks"
    : about.outsideSandbox
      ? "Run it outside the sandbox?"
      : question(call);
  // The reason speaks of the first part only.
  const others = about.parts.length > 1 && !about.outsideSandbox ? ` ${about.parts.length} parts need approval.` : "";
  let armed = $state(false);

  onMount(() => {
    const timer = setTimeout(() => (armed = true), APPROVAL_GUARD);
    return () => clearTimeout(timer);
  });

  function answer(option: PermissionOption | undefined, details: AnswerMeta = {}): void {
    props.onanswer();
    app.answer(approval, option, details);
  }
</script>

<div class="approval" role="dialog" aria-modal="false" aria-label={title}>
  <div class="head row">
    <h2 class="row figure"><span><Icon name={about.question ? "question" : "shield"} /></span>{title}</h2>
    {#if props.queued > 0}<span class="pill">{props.queued} more</span>{/if}
    {#if !about.question}<p class="detail"><Quoted text={about.reason + others} /></p>{/if}
  </div>
  {#if about.question}
    <Question text={about.reason} options={approval.options} {armed} onanswer={answer} />
  {:else}
    <Permission {approval} {call} {about} {armed} onanswer={answer} />
  {/if}
</div>

<style>
  .approval {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    min-height: 0;
    padding: var(--s3);
    overflow: auto;
    border: 1px solid var(--accent);
    border-radius: var(--radius-large);
    background: var(--tint);
    box-shadow: var(--lift);
  }

  /* A long reason gets a line of its own. */
  .head {
    flex-wrap: wrap;
    justify-content: space-between;
    gap: var(--s1) var(--s4);
  }

  h2 span {
    color: var(--accent);
  }

  p {
    overflow-wrap: anywhere;
  }
</style>
