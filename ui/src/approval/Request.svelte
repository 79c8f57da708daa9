<!-- Chooses how to put what the harness waits for: an approval, a question, a form, or trust. -->
<script lang="ts">
  import type { PermissionOption } from "@agentclientprotocol/sdk";
  import { untrack } from "svelte";
  import { metaOf, type Approval } from "../protocol/client";
  import type { AnswerMeta, ApprovalMeta } from "../protocol/generated";
  import TrustQuestion from "../setup/TrustQuestion.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { newCall, question } from "../timeline/calls";
  import Frame from "./Frame.svelte";
  import Permission from "./Permission.svelte";
  import Question from "./Question.svelte";
  import ServerForm from "./ServerForm.svelte";

  interface Props {
    session: Session;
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
  const { trust, form } = about;
  const asker = $derived.by(() => {
    if (!call.parent) return undefined;
    const row = props.session.rows.findLast((row) => row.kind === "call" && row.call.id === call.parent);
    return row?.kind === "call" ? row.call.title : "Subagent";
  });
  const shared = $derived({ asker, queued: props.queued });

  function answer(option: PermissionOption | undefined, details: AnswerMeta = {}): void {
    props.onanswer();
    app.answer(approval, option, details);
  }

  function decide(yes: boolean, details?: AnswerMeta): void {
    const wanted = yes ? "allow_once" : "reject_once";
    const option = approval.options.find(({ kind }) => kind === wanted);
    answer(option, details);
  }
</script>

{#if trust}
  <TrustQuestion {trust} folder={props.session.folder} onanswer={decide} />
{:else if form}
  <Frame title="The MCP server “{form.server}” asks" icon="question" {...shared}>
    {#snippet children(armed: boolean)}<ServerForm {form} mistake={about.reason} {armed} onanswer={decide} />{/snippet}
  </Frame>
{:else if call.spec}
  {const { name } = call.spec}
  {#await import("../specs/PhaseReview.svelte") then { default: PhaseReview }}
    <PhaseReview session={props.session} {approval} {name} file={call.subject} onanswer={props.onanswer} />
  {/await}
{:else if about.question}
  <Frame title={call.hook ? `The hook ${call.hook.name} asks` : "The agent asks"} icon="question" {...shared}>
    {#snippet children(armed: boolean)}
      <Question text={about.reason} options={approval.options} {armed} onanswer={answer} />
    {/snippet}
  </Frame>
{:else}
  <Frame
    title={about.outsideSandbox ? "Run it outside the sandbox?" : question(call)}
    reason={about.reason}
    {...shared}
  >
    {#snippet children(armed: boolean)}<Permission {approval} {call} {about} {armed} onanswer={answer} />{/snippet}
  </Frame>
{/if}
