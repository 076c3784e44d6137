import { expect, test } from "vitest";
import { parseValues } from "../../src/values/yaml/index.js";
import { contentsOf, scratchPackage, versionFile, write } from "../authoring/packages.js";
import { viewFile } from "../authoring/views/view-file.js";
import { waitFor } from "../support/process.js";
import { EVERY_SHAPE, EVERY_SHAPE_VIEW } from "../view/every-shape.js";
import { describeInBrowser, openUi } from "./browser.js";
import { SHOP, shop } from "./shop.js";

const HELM_RELEASE = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: shop-a }
spec:
  values: { size: 3Gi }
`;

const STORED = "What is stored, as text";
const KEPT = "What is kept aside, as text";
const CHART = "What the chart gets, as text";

const everyShape = () =>
  scratchPackage({
    "api/v1.yaml": versionFile("v1", parseValues(EVERY_SHAPE), { storage: true }),
    "api/views/v1.yaml": viewFile("v1", EVERY_SHAPE_VIEW.replace("\nversion: v1\n", "")),
    "api/samples/v1/full.yaml":
      "quota: 9007199254740993\nstorageClass: fast\nhost: h\nusers:\n  - { name: a, password: p }\n  - { name: b, replication: true }\n",
  });

describeInBrowser("the Release and Form tabs", () => {
  test("a release is edited in each version, migrated, rolled back and pasted", async () => {
    const { page, panel, shows, textOf, append, paste, click, openTab } = await openUi(shop());
    const lit = (title, text) => panel(title).locator(".changed", { hasText: text }).waitFor();
    await openTab("Release");
    await shows("Spec in v1", "- name: amy");
    await shows(CHART, "replicas: 2");
    expect(await textOf(STORED)).not.toContain("replicas");

    await append("Spec in v1", "replicas", "\ntier: gold");
    await lit("What is kept aside", "tier: gold");
    expect(await textOf(CHART)).not.toContain("gold");
    await append("Spec in v1alpha1", "replicas", "0");
    await lit("As v1 sees it", "replicas: 20");
    await shows("Spec in v1", "tier: gold");

    await page.keyboard.insertText("x");
    await panel("As v1alpha1 sees it").locator(".problems", { hasText: "must be of type integer" }).waitFor();
    await click("Migrate to v1");
    await lit("What the chart gets", "tier: gold");
    await shows(STORED, "_version: v1\nreplicas: 20\n");
    await shows(KEPT, "Nothing.");
    await click("Roll back to v1alpha1");
    await page.getByText("v1alpha1 cannot express spec.tier").waitFor();
    await click("Undo");
    await shows(STORED, "tier: gold");

    await page.getByLabel("Start from").selectOption("A pasted HelmRelease");
    await paste("Pasted HelmRelease", HELM_RELEASE.replace("size: 3Gi", "_version: v9"));
    await page.getByText('its _version is "v9"').waitFor();
    await paste("Pasted HelmRelease", HELM_RELEASE);
    await shows("Spec in v1", "volume:\n  size: 3Gi");

    // We cannot see into the ConfigMap, which may well set the field that moves.
    await paste(
      "Pasted HelmRelease",
      `${HELM_RELEASE.replace("3Gi", "4Gi")}  valuesFrom: [{ kind: ConfigMap, name: more }]\n`,
    );
    await shows(STORED, "size: 4Gi");
    await click("Migrate to v1");
    await page.getByText(/The release is blocked: .*valuesFrom/).waitFor();
  });

  test("a form edits every kind of field, and writes only what was typed", async () => {
    const { page, panel, textOf, click, openTab } = await openUi(everyShape());
    const form = panel("Live form");
    const input = (label) => form.getByLabel(label, { exact: true });
    const field = (id) => form.locator(`[id="spec/${id}"]`);
    const gives = (text) =>
      waitFor(text, async () => expect(parseValues(await textOf("Spec text"))).toEqual(parseValues(text)) ?? true);
    await openTab("Form");
    await form.getByText("<img src=x onerror=alert(1)> is text").waitFor();
    await gives("{}");
    expect(await input("Replicas").getAttribute("placeholder")).toBe("2 (default)");

    await input("Quota").pressSequentially("9223372036854775807");
    await input("Volume size").fill("5");
    await input("a.b").fill("dotted");
    await input("Constructor").fill("data");
    await input("CPU").fill("1");
    await gives("{quota: 9223372036854775807, size: 5, a.b: dotted, constructor: data, resources: {cpu: 1}}");
    for (const label of ["Quota", "a.b", "Constructor", "CPU"]) await input(label).fill("");
    await input("Volume size").fill("5Gi");
    await gives("{size: 5Gi}");
    await click("Reset");
    await gives("{}");

    await click("Add to Users");
    await form.getByText("Required value").waitFor();
    const focused = () => page.evaluate("document.activeElement.id || document.activeElement.ariaLabel");
    await expect.poll(focused, { timeout: 60_000 }).toBe("spec/users/0/value/name");
    await click("Go to error");
    expect(await focused()).toBe("spec/users/0/value/name");
    await page.keyboard.insertText("amy");
    await form.getByRole("heading", { name: "amy" }).waitFor();
    expect(await field("users/0/value/password").getAttribute("type")).toBe("password");
    await click("Add to Admins");
    expect(await form.locator('[id="spec/admins/0/value/suggestions"] option').getAttribute("value")).toBe("amy");
    await field("admins/0/value").fill("amy");
    await click("Add to Ports");
    await field("ports/0/key").fill("__proto__");
    await field("ports/0/value").fill("0");
    await form.getByText("greater than or equal to 1").waitFor();
    await field("ports/0/value").fill("80");
    await input("Kind").selectOption("Image");
    await input("Image").fill("alpine");
    await input("Config").fill("a: [1]");
    await gives(
      "{users: [{name: amy}], admins: [amy], ports: {__proto__: 80}, source: {image: alpine}, config: {a: [1]}}",
    );
    await panel("Resulting spec").getByText("Valid", { exact: true }).waitFor();

    await input("Kind").selectOption("Disk");
    await click("Remove amy");
    expect(await focused()).toBe("Add to Users");
    await click("Remove __proto__");
    await field("name").focus();
    await click("Set empty");
    await gives("{admins: [amy], source: {disk: {}}, config: {a: [1]}, name: ''}");
    expect(await page.getByRole("button", { name: "Saved" }).count()).toBe(1);
  });

  test("a form keeps hidden values, knows the rules for updates, and follows its view", async () => {
    const dir = everyShape();
    const { page, panel, editor, shows, textOf, append, click, openTab } = await openUi(dir);
    const form = panel("Live form");
    await openTab("Form");
    await page.getByLabel("Application").selectOption("Edit full.yaml");
    await shows("Spec text", "quota: 9007199254740993");
    expect(parseValues(await textOf("Spec text"))).toEqual(parseValues(contentsOf(dir)["api/samples/v1/full.yaml"]));

    await page.getByLabel("Variant").selectOption("tenant");
    expect(await form.getByLabel("Quota").isEditable()).toBe(false);
    await click("Move up b");
    await shows("Spec text", "- name: b\n    replication: true\n  - name: a");
    await form.getByRole("group", { name: "Hidden users[0].replication" }).getByText("Clear").click();
    await shows("Spec text", "- name: b\n  - name: a");
    await form.getByRole("group", { name: "Hidden storageClass" }).getByText("Show").click();
    await form.getByLabel("Storage class").fill("slow");
    await form.getByText("is immutable").waitFor();
    await form.getByLabel("External").selectOption("true");
    expect(await form.getByLabel("Host").inputValue()).toBe("h");

    await append("api/views/v1.yaml", "host: { showIf", "\n    ratio: { title: Mix, widget: slider }");
    await form.getByLabel("Mix").waitFor();
    await shows("Spec text", "storageClass: slow");
    await page.keyboard.insertText(" [");
    await editor("api/views/v1.yaml").locator(".cm-lintRange-error").first().waitFor();
    expect(await form.getByLabel("Token").getAttribute("type")).toBe("password");
  });

  test("a form keeps the line breaks of a text and of a password", async () => {
    const dir = write(everyShape(), { "api/samples/v1/lines.yaml": 'name: "a\\nb"\ntoken: "c\\nd\\n"\n' });
    const { page, panel, textOf, openTab } = await openUi(dir);
    const field = (id) => panel("Live form").locator(`[id="spec/${id}"]`);
    await openTab("Form");
    await page.getByLabel("Application").selectOption("Edit lines.yaml");
    await waitFor("the sample", async () => (await field("name").inputValue()) === "a\nb");
    expect([await field("token").getAttribute("type"), await field("token").isEditable()]).toEqual(["password", false]);

    await field("token").locator("..").getByText("Reveal").click();
    for (const id of ["name", "token"]) {
      await field(id).press("Control+End");
      await page.keyboard.insertText("x");
    }
    const spec = async () => parseValues(await textOf("Spec text"));
    await expect.poll(spec, { timeout: 60_000 }).toEqual({ name: "a\nbx", token: "c\nd\nx" });
  });

  test("a form shows, at its own field, what only the storage version refuses", async () => {
    const dir = shop({ "api/v1.yaml": SHOP["api/v1.yaml"].replace("default: 2", "default: 2\n        maximum: 5") });
    const { page, panel, openTab } = await openUi(dir);
    await openTab("Form");
    await page.getByLabel("Version", { exact: true }).selectOption("v1alpha1");
    await page.getByText("v1alpha1 has no view").waitFor();
    await panel("Live form").getByLabel("Replicas").fill("6");
    await panel("Live form").locator('[id="spec/replicas/error"]', { hasText: "(in v1)" }).waitFor();
  });
});
