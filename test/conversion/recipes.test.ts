import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { repository } from "../support/files.js";
import { list, map, object, twoVersions, write } from "./build.js";

const page = readFileSync(join(repository, "docs/conversions.md"), "utf8");
const section = page.split("\n## ").find((text) => text.startsWith("Recipes"));
const recipes = section
  .split("\n### ")
  .slice(1)
  .map((text) => {
    const [withRules, templates] = [...text.matchAll(/^```yaml\n([^`]+)```/gm)].map(([, yaml]) => parseValues(yaml));
    return { name: text.split("\n")[0], ...withRules, templates };
  });

function schemaOf(value, key?: string) {
  if (Array.isArray(value)) return list(schemaOf(value[0]));
  if (typeof value !== "object") return { type: typeof value === "number" ? "integer" : typeof value };
  if (key === "users") return map(schemaOf(Object.values(value)[0]));
  return object(Object.fromEntries(Object.entries(value).map(([name, item]) => [name, schemaOf(item, name)])));
}

test("every recipe is found", () => {
  expect(recipes).toHaveLength(page.match(/^old:/gm).length);
});

test.each(recipes)("recipe: $name", ({ old, new: current, rules, templates }) => {
  for (const conversion of templates ? [{ rules }, templates] : [{ rules }]) {
    const converter = twoVersions(schemaOf(old).properties, schemaOf(current).properties, conversion);
    expect(converter.convert(old, { from: "v1alpha1", to: "v1" })).toStrictEqual(current);
    const stored = write(converter, old, "v1alpha1");
    expect(converter.read(stored, "v1alpha1")).toStrictEqual(old);
    expect(stored.preserved !== undefined).toBe(rules.some((rule) => "drop" in rule));
  }
});

test("the advice on a default that is not empty keeps an empty map from taking it", () => {
  const { to, from } = recipes.find(({ name }) => name === "Map to list").templates;
  const advice = /`(users: \{\{ if[^`]+)`/.exec(page)[1];
  const password = { type: "string" };
  const users = { ...list(object({ name: { type: "string" }, password })), default: [{ name: "admin" }] };
  const convert = (template: string, values) =>
    twoVersions({ users: map(object({ password })) }, { users }, { to: template, from }).convert(values, {
      from: "v1alpha1",
      to: "v1",
    });
  expect(convert(to, { users: {} })).toEqual({ users: [{ name: "admin" }] });
  expect(convert(to.replace("users:", advice), { users: {} })).toEqual({ users: [] });
  expect(convert(to.replace("users:", advice), { users: { amy: {} } })).toEqual({ users: [{ name: "amy" }] });
});
