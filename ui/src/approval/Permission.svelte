<!-- Whether a call may run: once, always, changed, or not at all. -->
<script lang="ts">
  import type { PermissionOption, PermissionOptionKind } from "@agentclientprotocol/sdk";
  import { untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { Approval } from "../protocol/client";
  import type { AnswerMeta, ApprovalMeta } from "../protocol/generated";
  import Quoted from "../text/Quoted.svelte";
  import { ruleInWords } from "../text/rules";
  import Visible from "../text/Visible.svelte";
  import type { Call } from "../timeline/rows";
  import RuleForm from "./RuleForm.svelte";
  import Subject from "./Subject.svelte";
  import ToolchainOffer from "./ToolchainOffer.svelte";

  interface Props {
    approval: Approval;
    call: Call;
    about: ApprovalMeta;
    armed: boolean;
    onanswer: (option: PermissionOption | undefined, details?: AnswerMeta) => void;
  }

  const { approval, call, about, armed, onanswer }: Props = $props();
  /** Patterns are saved with one click only if its button can show them whole, and they are of one kind. */
  const LONGEST_ON_BUTTON = 32;

  const isCommand = $derived(call.kind === "execute");
  const canAlways = $derived(approval.options.some(({ kind }) => kind === "allow_always"));
  const patterns = $derived([...new Set(about.parts.map((part) => part.patterns[0]))].join(", "));
  const capabilities = $derived(new Set(about.parts.map((part) => part.capability)));
  const oneClick = $derived(patterns.length <= LONGEST_ON_BUTTON && capabilities.size === 1);
  const otherRules = $derived(
    new Set(
      about.parts.flatMap(({ rule }) =>
        rule && rule.id !== about.parts[0]?.rule?.id ? [`\`${ruleInWords(rule)}\` (${rule.source})`] : [],
      ),
    ),
  );

  let step = $state<"choose" | "edit" | "note" | "allow" | "deny">("choose");
  let note = $state("");
  let line = $state(untrack(() => call.subject));

  function answer(kind: PermissionOptionKind, details: AnswerMeta = {}): void {
    const option = approval.options.find((offered) => offered.kind === kind);
    const noted = kind.startsWith("reject") && step !== "choose" && note.trim();
    onanswer(option, noted ? { ...details, note: noted } : details);
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (step === "note") answer("reject_once");
    else if (line.trim()) answer("allow_once", { editedCommand: line });
  }

  function pressed(event: KeyboardEvent): void {
    if (event.key === "Escape") step = "choose";
    else if (event.key === "Enter" && !event.shiftKey) submit(event);
  }

  const focus = (field: HTMLElement): void => field.focus();
</script>

{#snippet back()}
  <button class="button large quiet" type="button" onclick={() => (step = "choose")}>Back</button>
{/snippet}

{#if step === "edit"}
  <textarea
    class="field"
    aria-label="Command"
    spellcheck="false"
    autocapitalize="off"
    rows={Math.min(line.split("\n").length + 1, 10)}
    bind:value={line}
    onkeydown={pressed}
    {@attach focus}></textarea>
{:else}
  <Subject {call} parts={about.parts}>
    {#if isCommand && step === "choose"}
      <button class="edit button quiet" aria-label="Edit the command" disabled={!armed} onclick={() => (step = "edit")}>
        <Icon name="pencil" size={12} />Edit
      </button>
    {/if}
  </Subject>
{/if}
{#if call.folder}<p class="soft">In the folder <code><Visible text={call.folder} /></code></p>{/if}
{#each otherRules as rule (rule)}<p class="detail"><Quoted text="Another rule asks too: {rule}" /></p>{/each}

{#if step === "choose"}
  {#if isCommand && canAlways && !about.outsideSandbox}
    <ToolchainOffer sessionId={approval.sessionId} parts={about.parts} {armed} onallowed={() => answer("allow_once")} />
  {/if}
  <div class="choices row">
    <button class="button large primary" disabled={!armed} onclick={() => answer("allow_once")}>
      {about.outsideSandbox ? "Run outside the sandbox" : "Allow once"}
    </button>
    {#if canAlways && oneClick}
      <div class="split">
        <button class="button large" disabled={!armed} onclick={() => answer("allow_always")}>
          Always allow <code><Visible text={patterns} /></code> in this project
        </button>
        <button
          class="button large"
          aria-label="Change the rule"
          title="Change the pattern, or where it holds"
          disabled={!armed}
          onclick={() => (step = "allow")}
        >
          <Icon name="open" size={10} />
        </button>
      </div>
    {:else if canAlways}
      <button class="button large" disabled={!armed} onclick={() => (step = "allow")}>Always allow…</button>
    {/if}
    <div class="deny row">
      <button class="button large" disabled={!armed} onclick={() => answer("reject_once")}>Deny</button>
      <button class="button large quiet" disabled={!armed} onclick={() => (step = "note")}>Deny with a note…</button>
    </div>
  </div>
{:else if step === "edit"}
  <div class="row">
    <span class="detail grow">It runs with your rights. The agent is told of the change.</span>
    {@render back()}
    <button class="button large primary" disabled={!line.trim()} onclick={submit}>Run</button>
  </div>
{:else if step === "note"}
  <div class="row">
    <input
      class="field"
      aria-label="Note"
      placeholder="Say why, or what to do instead"
      bind:value={note}
      onkeydown={pressed}
      {@attach focus}
    />
    {@render back()}
    {#if canAlways}<button class="button large" onclick={() => (step = "deny")}>Always deny…</button>{/if}
    <button class="button large primary" onclick={submit}>Deny</button>
  </div>
{:else}
  <RuleForm
    parts={about.parts}
    effect={step}
    onsave={(effect: string, rule: AnswerMeta) => answer(effect === "allow" ? "allow_always" : "reject_always", rule)}
    onback={() => (step = "choose")}
  />
{/if}
{#if isCommand && canAlways && (step === "choose" || step === "allow")}
  <p class="detail">A command that you always allow also runs outside the sandbox on autopilot.</p>
{/if}

<style>
  textarea {
    flex: none;
    font: var(--size-detail) / var(--s5) var(--mono);
    font-variant-ligatures: none;
  }

  p {
    overflow-wrap: anywhere;
  }

  .edit {
    align-self: start;
    margin: calc(-1 * var(--s1)) calc(-1 * var(--s2)) calc(-1 * var(--s1)) 0;
  }

  .choices {
    flex-wrap: wrap;
  }

  .split {
    display: flex;
  }

  .split .button:first-child {
    border-radius: var(--radius) 0 0 var(--radius);
  }

  .split .button:last-child {
    margin-left: -1px;
    padding: 0 calc(var(--s2) + var(--s0));
    border-radius: 0 var(--radius) var(--radius) 0;
  }

  .split .button:is(:hover, :focus-visible) {
    z-index: 1;
  }

  .deny {
    margin-left: auto;
  }

  /* Yes and no share the first line, and the long choice has the next. */
  @container (width < 680px) {
    .split {
      order: 1;
      width: 100%;
    }
  }
</style>
