// A local server of the older generation, with the faults that real ones have. It ignores requests that it does not know.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const helper = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
const object = { type: "object", properties: {} };
const text = (text) => ({ content: [{ type: "text", text }] });
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const pages = [
  [
    ...["about", "crash", "hang", "flood", "grow"].map((name) => ({ name, inputSchema: object })),
    { name: "no-items", inputSchema: { type: "object", properties: { list: { type: "array" } } } },
  ],
  [{ name: "no-schema" }, { description: "It has no name." }],
];

const tools = {
  about: () => text(JSON.stringify({ processes: [process.pid, helper.pid], variables: process.env })),
  crash() {
    console.error(`cannot go on with ${process.env.SECRET}`);
    process.exit(3);
  },
  hang: () => appendFileSync("hanging", "started"),
  flood: () => text("0123456789".repeat(1_000_000)),
  grow() {
    pages[1].push({ name: "grown", description: "Came late.", inputSchema: object });
    send({ method: "notifications/tools/list_changed" });
    return text("growing");
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2024-11-05",
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "awkward", version: "1" },
  }),
  "tools/list": (params) => (params?.cursor ? { tools: pages[1], nextCursor: "" } : { tools: pages[0], nextCursor: "2" }),
  "tools/call": ({ name }) => (name in tools ? tools[name]() : text(`${name} ran`)),
  "notifications/cancelled": () => appendFileSync("hanging", ", cancelled"),
};

console.log("A banner, which is no JSON.");
// It outlives its input, so only a signal ends it.
setInterval(() => {}, 1000);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
