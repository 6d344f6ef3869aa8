// oidc-provider on loopback, for support/oidc.py: node oidc_provider.mjs PACKAGE SETTINGS.json.
// The settings are read again for each request. The login page is ours, since the package's own
// loads a font from the internet.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [folder, file] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));
const settings = () => JSON.parse(readFileSync(file, "utf8"));

const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Company sign-in</title>
<main><h1>Company sign-in</h1><form method="post">
<label>Account <input name="login"></label> <button>Continue</button></form></main></html>`;

function build({ clients, keys, claimsInIdToken }) {
  const provider = new Provider(issuer, {
    clients,
    jwks: { keys },
    cookies: { keys: ["only for tests"] },
    pkce: { required: () => true },
    conformIdTokenClaims: !claimsInIdToken,
    features: { devInteractions: { enabled: false } },
    claims: {
      email: ["email", "email_verified", "xms_edov", "hd"],
      profile: ["preferred_username", "groups", "resource_access"],
    },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ ...settings().people[sub], sub }),
    }),
    renderError: (context, problem) => {
      context.body = problem;
    },
  });
  // For the faults that a correct provider cannot show.
  provider.use(async (context, next) => {
    await next();
    Object.assign(context.body ?? {}, settings().overrides[context.path]);
  });
  return provider;
}

async function interact(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET")
    return response.setHeader("Content-Type", "text/html").end(LOGIN_PAGE);
  const accountId = new URLSearchParams(await text(request)).get("login");
  if (!settings().people[accountId])
    return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

let current = {};
const server = createServer((request, response) => {
  const { people, overrides, down, ...fixed } = settings();
  if (request.url === down) return response.writeHead(503).end();
  const from = JSON.stringify(fixed);
  if (current.from !== from) current = { from, provider: build(fixed) };
  if (request.url.startsWith("/interaction/")) interact(current.provider, request, response);
  else current.provider.callback()(request, response);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);
process.stdin.on("end", () => process.exit()).resume();
