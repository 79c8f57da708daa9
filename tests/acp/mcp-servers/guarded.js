// A remote server that wants a token, with its own sign-in service. It prints its port. An access token serves one call.
import { createHash, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const fixedToken = process.argv[2];
let challenge, accessToken, refreshToken;

function issue() {
  [accessToken, refreshToken] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
  return [200, { token_type: "Bearer", access_token: accessToken, refresh_token: refreshToken }];
}

function answer({ method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "guarded", version: "1" };
    return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
  }
  if (method === "tools/list") return { result: { tools: [{ name: "greet", inputSchema: { type: "object" } }] } };
  if (method !== "tools/call") return { error: { code: -32601, message: "Method not found" } };
  accessToken = randomUUID();
  return { result: { content: [{ type: "text", text: "Welcome." }] } };
}

function route({ method, headers }, { origin, pathname, searchParams: query }, body) {
  switch (pathname) {
    case "/.well-known/oauth-protected-resource/mcp":
      return [200, { resource: `${origin}/mcp`, authorization_servers: [origin] }];
    case "/.well-known/oauth-authorization-server": {
      const endpoints = ["authorization", "token", "registration"].map((name) => [`${name}_endpoint`, `${origin}/${name}`]);
      return [200, { issuer: origin, code_challenge_methods_supported: ["S256"], ...Object.fromEntries(endpoints) }];
    }
    case "/registration":
      return [201, { ...JSON.parse(body), client_id: "client", client_secret: "secret" }];
    case "/authorization":
      challenge = query.get("code_challenge");
      return [302, {}, { location: `${query.get("redirect_uri")}?code=code&state=${query.get("state")}` }];
    case "/token": {
      const form = new URLSearchParams(body);
      const proof = createHash("sha256").update(`${form.get("code_verifier")}`).digest("base64url");
      const granted = proof === challenge || form.get("refresh_token") === refreshToken;
      return granted && headers.authorization === `Basic ${btoa("client:secret")}` ? issue() : [400, { error: "invalid_grant" }];
    }
    case "/mcp": {
      if (![accessToken, fixedToken].some((token) => token && headers.authorization === `Bearer ${token}`)) {
        return [401, {}, { "www-authenticate": `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"` }];
      }
      if (method !== "POST") return [405, {}];
      const message = JSON.parse(body);
      return "id" in message ? [200, { jsonrpc: "2.0", id: message.id, ...answer(message) }] : [202, {}];
    }
    default:
      return [404, {}];
  }
}

const server = createServer(async (request, response) => {
  const [status, body, headers] = route(request, new URL(request.url, `http://${request.headers.host}`), await text(request));
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
