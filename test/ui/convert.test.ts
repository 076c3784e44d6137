import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentsOf, copyOf, write } from "../authoring/packages.js";
import { repository } from "../support/files.js";
import { describeInBrowser, openUi } from "./browser.js";
import { SHOP, shop } from "./shop.js";

describeInBrowser("the Convert tab", () => {
  test("follows the input and the rules, marks counterparts, and keeps its result through mistakes", async () => {
    const { page, panel, editor, shows, textOf, paste, append, click } = await openUi(shop());
    await shows("Result text", "volume:\n  size: 5Gi");
    await panel("The way back").getByText("Unchanged").waitFor();

    // The map becomes a sorted list, so bob is first in the input and second in the result.
    await editor("Input text").getByText("password").click();
    await panel("Result").locator(".counterpart", { hasText: "sample-secret" }).waitFor();
    await editor("Result text").getByText("size").click();
    await panel("Input").locator(".counterpart", { hasText: "5Gi" }).waitFor();

    await paste("Input text", "size: <img src=x onerror=alert(1)>\nreplicas: 9007199254740993\n");
    await shows("Result text", "size: <img src=x onerror=alert(1)>");
    await shows("Result text", "replicas: 9007199254740993");
    const good = await textOf("Result text");

    for (const [mistake, message] of [
      ["replicas: many\n", "must be of type integer"],
      ["size: [\n", "Line"],
      ["- a list\n", "values must be a map"],
      ["_version: v1\n", "this says that it is in v1"],
    ]) {
      await paste("Input text", mistake);
      await panel("Input").locator(".problems", { hasText: message }).waitFor();
      await panel("Result").getByText("Last good result").waitFor();
      expect(await textOf("Result text")).toBe(good);
    }
    await click("Convert from v1");
    await shows("Result text", "size: 1Gi");
    await shows("Input text", "_version: v1");
    await page.getByLabel("From version").selectOption("v1alpha1");
    await paste("Input text", "apiVersion: apps.cozystack.io/v1alpha1\nkind: Shop\nmetadata: {}\nspec:\n  size: 7Gi\n");
    await shows("Result text", "size: 7Gi");

    await append("api/v1alpha1.yaml", "move: users", "\n      - { move: sise, to: tier }");
    await editor("api/v1alpha1.yaml").locator(".cm-lintRange-error", { hasText: "sise" }).waitFor();
    await shows("Result text", "size: 7Gi");
    await page.keyboard.press("ControlOrMeta+z");
    await append("api/v1alpha1.yaml", "move: users", "\n      - { add: tier, value: gold }");
    await shows("Result text", "tier: gold");

    await page.getByLabel("From version").selectOption("v1");
    await paste("Input text", "tier: silver\n");
    await panel("The way back").locator(".removed", { hasText: "tier: silver" }).waitFor();
    await panel("The way back").locator(".added", { hasText: "tier: gold" }).waitFor();
    await click("Generate");
    await expect.poll(() => textOf("Input text"), { timeout: 60_000 }).not.toContain("silver");
  });

  test("says so when the search runs out of time", async () => {
    const { page, panel } = await openUi(shop());
    // The search's three minutes are over at once.
    await page.addInitScript(`{
      const later = setTimeout;
      setTimeout = (work, ms) => later(work, ms === 180_000 ? 0 : ms);
    }`);
    await page.reload();
    await panel("Inputs that break").getByText("Stopped before the end").waitFor();
    await page.getByText("the engine was stopped after 180 seconds").waitFor();
  });

  test("finds the smallest input that an edit breaks, loads it, and keeps it as a sample", async () => {
    const dir = shop();
    const { panel, openTab, shows, append, click } = await openUi(dir);
    await panel("Inputs that break").getByText("None found").waitFor();
    await openTab("api/v1.yaml");
    await append("api/v1.yaml", "default: 2", "\n        minimum: 1");
    await panel("Inputs that break").getByText("become invalid in v1, at replicas").waitFor();
    await click("Load");
    await shows("Input text", "replicas: 0");
    await panel("Result").locator(".problems", { hasText: "greater than or equal to 1" }).waitFor();
    await click("Keep as a sample");
    await panel("Inputs that break").getByText("Kept as found-1.yaml").waitFor();
    expect(contentsOf(dir)).toEqual({ ...SHOP, "api/samples/v1alpha1/found-1.yaml": "replicas: 0\n" });
  });

  test("saves only what was edited, shows changes on disk, and overwrites none", async () => {
    const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const file = "api/v1alpha1.yaml";
    const dir = shop({ [file]: windows(SHOP[file]) });
    const onDisk = () => readFileSync(join(dir, file), "utf8");
    const { page, shows, append, click } = await openUi(dir);
    const saved = () => page.getByRole("button", { name: "Saved" }).waitFor();

    await append(file, "move: size", " # one");
    // Until the page has drawn the edit, it has nothing to save and still says Saved.
    await page.getByRole("button", { name: "Save", exact: true }).waitFor();
    await page.keyboard.press("ControlOrMeta+s");
    await saved();
    const first = windows(SHOP[file].replace("volume.size }", "volume.size } # one"));
    expect(contentsOf(dir)).toEqual({ ...SHOP, [file]: first });

    write(dir, { "api/samples/v1alpha1/two-users.yaml": "size: 9Gi\n" });
    await shows("Result text", "size: 9Gi");

    // Edits in two places are joined.
    await append(file, "move: size", " two");
    write(dir, { [file]: `${first}# from the disk\r\n` });
    await shows(file, "# from the disk");
    await click("Save");
    await saved();
    expect(onDisk()).toBe(`${first.replace("# one", "# one two")}# from the disk\r\n`);

    // Edits to one line are not.
    await append(file, "move: size", " mine");
    const theirs = onDisk().replace("# one two", "# theirs");
    write(dir, { [file]: theirs });
    await page.getByText("will not be overwritten").waitFor();
    await click("Save");
    await page.getByText("has changed on disk, so nothing was saved").waitFor();
    expect(onDisk()).toBe(theirs);
    await shows(file, "# one two mine");
    await click("Take the disk's version");
    await shows(file, "# theirs");
    await saved();
  });

  test("opens a broken package at its mistake, works by keyboard in a narrow window, and outlives its server", async () => {
    const dir = shop({ "api/v1alpha1.yaml": SHOP["api/v1alpha1.yaml"].replace("legacyDefault", "legacyDefalt") });
    const { page, server, editor, shows } = await openUi(dir, {
      viewport: { width: 360, height: 740 },
      colorScheme: "dark",
    });
    await editor("api/v1alpha1.yaml").locator(".cm-lintRange-error", { hasText: "legacyDefalt" }).waitFor();
    write(dir, SHOP);
    await page.getByRole("tab", { name: "Form" }).waitFor();

    await page.keyboard.press("Tab");
    for (const name of ["Release", "Form", "Convert"]) {
      await page.keyboard.press("ArrowRight");
      await page.getByRole("tabpanel", { name }).getByRole("textbox").first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    }
    await editor("Input text").focus();
    await page.keyboard.press("Tab");
    expect(await page.evaluate("document.activeElement.role")).toBe("tab");

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    expect(await background()).toBe("rgb(21, 23, 27)");
    await page.getByLabel("Theme").selectOption("Light");
    expect(await background()).toBe("rgb(244, 243, 240)");

    await server.stop();
    await page.getByText("cozyschema is not running any more").waitFor();
    await editor("Result text").scrollIntoViewIfNeeded();
    await shows("Result text", "size: 5Gi");
  });

  test("converts the objects of a plain CRD, which has no releases", async () => {
    const { page, panel, shows, openTab } = await openUi(copyOf(join(repository, "examples/hypervisor")));
    await shows("Result text", "spec:");
    await panel("The way back").getByText("Unchanged").waitFor();
    expect(await page.getByRole("tab", { name: "Release" }).count()).toBe(0);
    await openTab("Form");
    await panel("Live form").getByText("Spec", { exact: true }).waitFor();
  });
});
