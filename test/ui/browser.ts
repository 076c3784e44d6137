import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { findChromium, launchChromium } from "../../scripts/chromium.js";
import { startCozyschema, waitFor } from "../support/process.js";

let browser;

/** `describe` for tests in Chromium. Without it they are skipped aloud, and with CI=true they fail. */
export function describeInBrowser(name: string, body: () => void) {
  if (findChromium() === undefined) {
    const message = `"${name}" needs Chromium on PATH or in CHROMIUM`;
    if (process.env.CI === "true") throw new Error(message);
    console.warn(`SKIPPED: ${message}`);
    return describe.skip(name, body);
  }
  return describe(name, () => {
    beforeAll(async () => void (browser = await launchChromium()));
    afterAll(() => browser?.close());
    body();
  });
}

/** A page that fails its test if a script throws, a dialog opens, or the content security policy has to step in. */
export async function newPage(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 1400 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(90_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // Chromium's own editing tries to style what replaces a selection, which the policy stops to no ill effect.
    if (/^(?!Applying inline style).*Content Security Policy/.test(message.text())) faults.push(message.text());
  });
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** The address that a running `cozyschema ui` or `dev --ui` has printed. */
export function addressOf(server) {
  return server.waitFor(
    "the page's address",
    () => /http:\/\/127\.0\.0\.1:\d+\/#token=\S+(?=\n)/.exec(server.stdout())?.[0],
  );
}

export async function startUi(dir: string) {
  const server = startCozyschema(["ui", dir]);
  onTestFinished(() => server.stop());
  return { server, url: await addressOf(server) };
}

/** Opens the page of a package, with the few things that a user does to it. */
export async function openUi(dir: string, options = {}) {
  const [{ server, url }, page] = await Promise.all([startUi(dir), newPage(options)]);
  await page.goto(url);
  const panel = (name: string) => page.getByRole("region", { name, exact: true });
  const editor = (name: string) => page.getByRole("textbox", { name, exact: true });
  const textOf = async (name: string) => (await editor(name).locator(".cm-line").allTextContents()).join("\n");
  return {
    server,
    page,
    panel,
    editor,
    textOf,
    click: (name: string) => page.getByRole("button", { name, exact: true }).click(),
    openTab: (name: string) => page.getByRole("tab", { name }).click(),
    /** Waits until an editor has some text in it. */
    shows: (name: string, text: string) =>
      waitFor(`${name} to show ${text}`, async () => expect(await textOf(name)).toContain(text) ?? true),
    async paste(name: string, text: string) {
      await editor(name).press("ControlOrMeta+a");
      await page.keyboard.insertText(text);
    },
    /** Types at the end of the first line that has some text. */
    async append(name: string, line: string, text: string) {
      await editor(name).locator(".cm-line", { hasText: line }).first().click();
      await page.keyboard.press("End");
      await page.keyboard.insertText(text);
    },
  };
}
