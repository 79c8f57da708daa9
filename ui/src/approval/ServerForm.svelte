<!-- What an MCP server asks in the middle of a call: some fields, or a visit to a web page. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import { submits } from "../parts/form";
  import type { AnswerMeta, Form } from "../protocol/generated";
  import { useApp } from "../state/context";
  import Visible from "../text/Visible.svelte";

  interface Props {
    form: Form;
    /** What was wrong with the last answer. */
    mistake: string;
    armed: boolean;
    onanswer: (accepted: boolean, details?: AnswerMeta) => void;
  }

  const { form, mistake, armed, onanswer }: Props = $props();
  const app = useApp();
  const fields = $state(
    untrack(() =>
      form.fields.map((field) => ({
        ...field,
        text: typeof field.default === "string" || typeof field.default === "number" ? String(field.default) : "",
        ticked: field.default === true,
        chosen: Array.isArray(field.default) ? field.default : [],
      })),
    ),
  );

  const submit = submits(() => {
    const values: NonNullable<AnswerMeta["values"]> = {};
    for (const { name, kind, text, ticked, chosen, required, default: usual } of $state.snapshot(fields)) {
      // One that is left out takes its default, so one that the user has emptied is sent.
      const needed = required || usual !== null;
      if (kind === "boolean") values[name] = ticked;
      else if (kind === "several" && (chosen.length > 0 || needed)) values[name] = chosen;
      else if (kind === "text" && (text || needed)) values[name] = text;
      else if (text) values[name] = kind === "one" ? text : Number(text);
    }
    if (form.url) app.host.openLink(form.url);
    onanswer(true, { values });
  });
</script>

<form class="stack" onsubmit={submit}>
  <div class="fields stack">
    <p class="message"><Visible text={form.message} /></p>
    {#if form.url}<pre class="card"><Visible text={form.url} /></pre>{/if}
    {#each fields as field, index (index)}
      {const label = $derived(field.required || field.kind === "boolean" ? field.label : `${field.label} (optional)`)}
      <div class="labelled">
        {#if field.kind === "boolean"}
          <label class="row"><input type="checkbox" bind:checked={field.ticked} />{label}</label>
        {:else if field.kind === "several"}
          <div class="several row" role="group" aria-label={label}>
            <span>{label}</span>
            {#each field.choices as [value, name], place (place)}
              <label class="row"><input type="checkbox" {value} bind:group={field.chosen} />{name}</label>
            {/each}
          </div>
        {:else}
          <label class="labelled">
            {label}
            {#if field.kind === "one"}
              <select class="field" required={field.required} bind:value={field.text}>
                {#if field.default === null}<option value=""></option>{/if}
                {#each field.choices as [value, name], place (place)}<option {value}>{name}</option>{/each}
              </select>
            {:else}
              <input
                class="field"
                type={field.kind === "text" ? "text" : "number"}
                step={field.kind === "number" ? "any" : undefined}
                required={field.required}
                defaultValue={untrack(() => field.text)}
                oninput={({ currentTarget }) => (field.text = currentTarget.value)}
              />
            {/if}
          </label>
        {/if}
        {#if field.description}<span class="detail">{field.description}</span>{/if}
      </div>
    {/each}
  </div>
  {#if mistake}<Banner message={mistake} />{/if}
  <div class="row">
    <button class="button large primary" disabled={!armed}>{form.url ? "Open this page" : "Send answer"}</button>
    <button class="button large" type="button" disabled={!armed} onclick={() => onanswer(false)}>Decline</button>
    {#if !form.url}<span class="detail grow">Your answer goes to the server. Never give it a password.</span>{/if}
  </div>
</form>

<style>
  form {
    min-height: 0;
  }

  .fields {
    max-height: 38vh;
    padding: 1px;
    overflow: auto;
    overflow-wrap: anywhere;
  }

  .message {
    font-size: var(--size-prose);
    white-space: pre-wrap;
  }

  pre {
    flex: none;
    padding: var(--s2) var(--s3);
  }

  .several {
    flex-wrap: wrap;
    gap: var(--s1) var(--s3);
  }

  .detail {
    font-weight: 400;
  }
</style>
