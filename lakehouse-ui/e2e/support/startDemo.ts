import { join } from "node:path";
import { startLakehouse } from "./lakehouse";

/** The sample takes half a minute to write, so one serves the whole run. No test changes it. */
export default async function startDemo() {
  const demo = await startLakehouse("demo");
  process.env.E2E_DEMO_URL = demo.url;
  process.env.E2E_DEMO_LAKE = join(demo.folder, "data", "lake");
  return demo.stop;
}
