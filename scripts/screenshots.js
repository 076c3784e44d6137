// Takes the pictures of docs/ui.md anew, from a copy of examples/postgres. Run it with `npm run screenshots`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";

const VALUES = `# The shop's database.
replicas: 3 # One in each zone.
postgresql:
  parameters:
    # Raised for the winter sale.
    max_connections: "200"
    shared_buffers: 512MB
`;

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const scratch = mkdtempSync(join(tmpdir(), "cozyschema-pictures-"));
const dir = join(scratch, "postgres");
cpSync("examples/postgres", dir, { recursive: true });
execFileSync(process.execPath, ["bin/cozyschema.js", "ui", dir, "--export", join(scratch, "site")]);
const server = spawn(process.execPath, ["bin/cozyschema.js", "ui", dir], { stdio: ["ignore", "pipe", "inherit"] });
const browser = await launchChromium().catch((error) => {
  server.kill();
  throw error;
});

try {
  const [url] = /http\S+/.exec(String(await once(server.stdout, "data")));
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  const panel = (name) => page.getByRole("region", { name, exact: true });
  const shoot = (name) => page.screenshot({ path: `docs/images/ui-${name}.png`, animations: "disabled" });

  // A new limit in v1 that old values do not keep to, for the search to find.
  const v1 = join(dir, "api/v1.yaml");
  const original = readFileSync(v1, "utf8");
  writeFileSync(v1, original.replace("minimum: 0", "minimum: 1"));
  await page.goto(url);
  await panel("Inputs that break").getByText("1 found").waitFor();
  await panel("Input").getByText("max_connections").click();
  await panel("Result").locator(".counterpart").first().waitFor();
  await shoot("convert");
  writeFileSync(v1, original);
  await panel("Inputs that break").getByText("None found").waitFor();

  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByRole("tab", { name: "Release" }).click();
  await panel("As v1 sees it").getByText("maxConnections").click();
  await page.keyboard.press("End");
  await page.keyboard.type("0");
  await panel("What the chart gets").locator(".changed").first().waitFor();
  await shoot("release");

  await page.emulateMedia({ colorScheme: "light" });
  await page.getByRole("tab", { name: "Form" }).click();
  await page.getByLabel("Application").selectOption({ index: 1 });
  await page.getByLabel("Volume size").fill("20 gigabytes");
  await panel("Resulting spec").getByText("1 error").waitFor();
  await shoot("form");

  await page.setViewportSize({ width: 1360, height: 520 });
  await page.goto(pathToFileURL(join(scratch, "site/index.html")).href);
  await page.getByLabel("From").selectOption("v1alpha1");
  await page.getByLabel("Text of your file").fill(VALUES);
  await page.getByRole("button", { name: "Download", disabled: false }).waitFor();
  await shoot("export");
} finally {
  await browser.close();
  server.kill();
  rmSync(scratch, { recursive: true, force: true });
}
