// The official MCP client, driven a line at a time: mcp-client.mjs PACKAGES REVISION SERVER, where
// SERVER is an entry of a client's configuration, as JSON.
// It prints what it negotiated, and then the result of each {name, arguments} on stdin.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [packages, revision, entry] = process.argv.slice(2);
const require = createRequire(`${packages}/`);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const mode = revision === "2026-07-28" ? { pin: revision } : "legacy";
const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });

const server = JSON.parse(entry);
await client.connect(
  server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), {
        requestInit: { headers: server.headers },
      })
    : new StdioClientTransport({ ...server, env: process.env }),
);
const { tools } = await client.listTools();
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), tools }));

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line), { timeout: 300000 })));
}
await client.close();
