// Plays the `converse` example on every API against aimock, through a proxy that cuts each stream at random bytes.
// Writes the requests to out/requests.ts, typed with the providers' own declarations, for tsc to check.

import { LLMock } from "@copilotkit/aimock";
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

interface Reply {
  text?: string;
  reasoning?: string;
  calls?: { name: string; arguments: string }[];
}

const MODELS: [provider: string, model: string][] = [
  ["anthropic", "claude-sonnet-5-6"],
  ["anthropic", "claude-haiku-4-5"],
  ["openai", "gpt-5.4"],
  ["openai-compatible", "gpt-oss-120b"],
  ["ollama", "gpt-oss:20b"],
];
const TYPES: Record<string, string> = {
  "/v1/messages": "Messages",
  "/v1/responses": "Responses",
  "/v1/chat/completions": "Chat",
  "/api/chat": "Ollama",
};
const HEAD = `
type Messages = import("@anthropic-ai/sdk/resources/messages/messages").MessageCreateParamsStreaming;
type Responses = import("openai/resources/responses/responses").ResponseCreateParamsStreaming;
type ChatRequest = import("openai/resources/chat/completions/completions").ChatCompletionCreateParamsStreaming;
// No part of OpenAI's API. It goes only to a server that sent it.
type Chat = Omit<ChatRequest, "messages"> & { messages: (ChatRequest["messages"][0] & { reasoning_content?: string })[] };
// Ollama's server has these fields, and its npm package does not.
type OllamaCall = import("ollama").ToolCall & { id: string };
type OllamaMessage = Omit<import("ollama").Message, "tool_calls"> & { tool_calls?: OllamaCall[]; tool_call_id?: string };
type Ollama = Omit<import("ollama").ChatRequest, "messages"> & { messages: OllamaMessage[]; truncate: false; shift: false };
`;
const ANSWER = "Both have one line: é 🧗";

const toolCalls = ["a.txt", "b.txt"].map((path) => ({ name: "read", arguments: JSON.stringify({ path }) }));
const mock = new LLMock({ port: 0, strict: true }).addFixtures([
  { match: { userMessage: "What colour" }, response: { content: "Black." } },
  { match: { hasToolResult: true }, response: { content: ANSWER } },
  { match: { userMessage: "Read" }, response: { reasoning: "Two files.", content: "Let me look.", toolCalls } },
]);
const upstream = await mock.start();

const requests: string[] = [];
let seed = 1;
const proxy = createServer(async (request, response) => {
  const [path, body] = [request.url ?? "", await text(request)];
  requests.push(`export const request${requests.length}: ${TYPES[path]} = ${body};`);
  const answer = await fetch(upstream + path, {
    method: "POST",
    body,
    headers: { "content-type": "application/json" },
  });
  response.writeHead(answer.status);
  for (let rest = Buffer.from(await answer.arrayBuffer()); rest.length > 0;) {
    seed = (seed * 48271) % 2147483647;
    const length = 1 + (seed % 16);
    await new Promise((written) => response.write(rest.subarray(0, length), written));
    rest = rest.subarray(length);
  }
  response.end();
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/v1`;

const run = promisify(execFile);
const built = await run("cargo", ["build", "-p", "belay-models", "--example", "converse", "--message-format", "json"]);
const { executable } = JSON.parse(built.stdout.trim().split("\n").at(-2) ?? "") as { executable: string };

for (const [provider, model] of MODELS) {
  const { stdout } = await run(executable, [provider, baseUrl, model], { env: { BELAY_API_KEY: "none" } });
  const replies = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Reply);
  assert.deepEqual(
    replies.map((reply) => reply.text),
    ["Let me look.", ANSWER, "Black."],
    model,
  );
  assert.deepEqual(
    replies[0].calls?.map(({ name, arguments: given }) => ({ name, arguments: given })),
    toolCalls,
    model,
  );
  // On Ollama's API, aimock puts reasoning in a field that Ollama does not have.
  assert.equal(replies[0].reasoning, provider === "ollama" ? undefined : "Two files.", model);
  console.log(`${provider} ${model}: ok`);
}
assert.equal(requests.length, MODELS.length * 3, "no request was refused");
writeFileSync("out/requests.ts", [HEAD, ...requests].join("\n"));
proxy.close();
await mock.stop();
