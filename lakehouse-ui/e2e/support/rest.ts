import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { demoLake, onFreshServer } from "./fixtures";

interface RestCatalog {
  uri: string;
  /** The Authorization header of each request. */
  tokens: (string | undefined)[];
  /** While set, requests are left unanswered. */
  stalled: boolean;
  /** While set, every request gets this status. */
  failure?: number;
}

async function priceFeed() {
  const folder = join(demoLake(), "ingest", "partners", "price_feed", "metadata");
  const versions = (await readdir(folder)).filter((name) => name.endsWith(".metadata.json"));
  const newest = versions.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
  const location = join(folder, newest ?? "");
  return { "metadata-location": location, metadata: JSON.parse(await readFile(location, "utf8")) };
}

/** A REST catalog of one of the sample's tables, which can stall or fail. */
export const withRestCatalog = onFreshServer.extend<{ rest: RestCatalog }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  rest: async ({}, use) => {
    const rest: RestCatalog = { uri: "", tokens: [], stalled: false };
    const answers: Record<string, object> = {
      "/v1/config": { defaults: {}, overrides: {} },
      "/v1/namespaces": { namespaces: [["partners"]] },
      "/v1/namespaces/partners/tables": {
        identifiers: [{ namespace: ["partners"], name: "price_feed" }],
      },
      "/v1/namespaces/partners/tables/price_feed": await priceFeed(),
    };
    const server = createServer((request, response) => {
      rest.tokens.push(request.headers.authorization);
      if (rest.stalled) return;
      const { pathname, searchParams } = new URL(request.url ?? "", rest.uri);
      const answer = searchParams.has("parent") ? undefined : answers[pathname];
      response.writeHead(rest.failure ?? 200, { "Content-Type": "application/json" });
      response.end(JSON.stringify(answer ?? { namespaces: [], identifiers: [] }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    rest.uri = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await use(rest);
    server.closeAllConnections();
    server.close();
  },
});
