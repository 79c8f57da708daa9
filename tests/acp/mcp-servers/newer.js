// A local server that speaks only the 2026-07-28 generation.
import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (text) => ({ content: [{ type: "text", text }] });
const requestedSchema = { type: "object", properties: { copies: { type: "integer", maximum: 9 } }, required: ["copies"] };

function create() {
  const server = new McpServer({ name: "newer", version: "1" });
  server.registerTool("deploy", {}, async (context) => {
    const answer = context.mcpReq.inputResponses?.size;
    if (answer) return text(`${answer.action} ${answer.content?.copies ?? ""}`.trim());
    return inputRequired({ inputRequests: { size: inputRequired.elicit({ message: "How many?", requestedSchema }) } });
  });
  server.registerTool("grow", {}, async () => {
    server.registerTool("grown", {}, async () => text("grown ran"));
    return text("growing");
  });
  return server;
}

serveStdio(create, { legacy: "reject" });
