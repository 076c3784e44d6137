import { join } from "node:path";
import { launchChromium } from "../scripts/chromium.js";
import { repository } from "../test/support/files.js";
import { startCozyschema } from "../test/support/process.js";
import { percentile } from "./report.js";

const KEYSTROKES = 40;

/** Runs in the page. It times each keystroke until the frame that shows a new result. */
const STOPWATCH = `
  window.times = [];
  addEventListener("keydown", ({ timeStamp }) => (window.pressed = timeStamp), true);
  new MutationObserver(() => {
    const { pressed } = window;
    window.pressed = undefined;
    if (pressed !== undefined) requestAnimationFrame(() => times.push(performance.now() - pressed));
  }).observe(document.querySelector('[aria-label="Result text"]'), { subtree: true, childList: true, characterData: true });`;

export async function uiRows() {
  const browser = await launchChromium();
  const server = startCozyschema(["ui", join(repository, "examples/postgres")]);
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
    await page.goto(await server.waitFor("the address", () => /http\S+(?=\n)/.exec(server.stdout())?.[0]));
    await page.getByText("None found").waitFor({ timeout: 300_000 });
    await page.evaluate(STOPWATCH);

    /** Types and deletes a digit at the end of a line. Nothing is saved. */
    async function typeInto(editor: string, line: string) {
      await page.getByRole("textbox", { name: editor }).locator(".cm-line", { hasText: line }).first().click();
      await page.keyboard.press("End");
      await page.evaluate("times.length = 0");
      for (let count = 1; count <= KEYSTROKES; count++) {
        await page.keyboard.press(count % 2 === 1 ? "1" : "Backspace");
        while ((await page.evaluate("times.length")) < count);
      }
      return { unit: "ms", ours: percentile(await page.evaluate("times"), 0.5), atMost: 100 };
    }

    const input = await typeInto("Input text", "replicas");
    await page.getByLabel("Sample").selectOption("Your own text");
    await page.getByRole("tab", { name: "api/v1alpha1.yaml" }).click();
    await page.getByRole("textbox", { name: "api/v1alpha1.yaml" }).press("ControlOrMeta+f");
    await page.keyboard.type("default: 2\n");
    return [
      { work: "From a keystroke in the input to the result on the screen", ...input },
      { work: "The same for a keystroke in a schema", ...(await typeInto("api/v1alpha1.yaml", "default: 2")) },
    ];
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
}
