// Runs a turn with the official SDK over WebSocket, loads the session on a second connection, and prints what it saw.

import { client, methods } from "@agentclientprotocol/sdk";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { WebSocket } from "ws";

const [url, cwd] = process.argv.slice(2);
const seen = { stopReason: null, approvals: 0, live: "", replayed: "" };

function connect(heard, work) {
  const headers = { Authorization: `Bearer ${process.env.TOKEN}` };
  return client({ name: "sdk-test" })
    .onRequest(methods.client.session.requestPermission, ({ params }) => {
      seen.approvals++;
      const { optionId } = params.options.find((option) => option.kind === "allow_once");
      return { outcome: { outcome: "selected", optionId } };
    })
    .onNotification(methods.client.session.update, ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk") seen[heard] += update.content.text;
    })
    .connectWith(createWebSocketStream(url, { WebSocket, headers }), async (agent) => {
      await agent.request(methods.agent.initialize, { protocolVersion: 1, clientCapabilities: {} });
      return work(agent);
    });
}

const sessionId = await connect("live", async (agent) => {
  const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
  const prompt = [{ type: "text", text: "Write it" }];
  seen.stopReason = (await agent.request(methods.agent.session.prompt, { sessionId, prompt })).stopReason;
  return sessionId;
});
await connect("replayed", (agent) => agent.request(methods.agent.session.load, { sessionId, cwd, mcpServers: [] }));
console.log(JSON.stringify(seen));
