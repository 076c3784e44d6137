import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CRD_VERSION_FIELDS } from "../../src/definitions/application-schema.js";
import { RULE_FIELDS } from "../../src/definitions/rule-source.js";
import { CONVERSION_FIELDS, VERSION_FIELDS } from "../../src/definitions/version-source.js";
import { repository } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { chartFile, helmTemplate, object, scratchPackage, versionFile } from "./packages.js";

const schema = readFileSync(join(repository, "schemas/application-schema.json"), "utf8");

test("the JSON Schema for editors has the fields that a package may have", () => {
  const fields = ["version", "legacyDefault", ...VERSION_FIELDS, ...CRD_VERSION_FIELDS];
  expect(Object.keys(JSON.parse(schema).properties.spec.properties).sort()).toEqual(fields.sort());
  const conversion = JSON.parse(schema).properties.spec.properties.conversion.properties;
  expect(new Set(Object.keys(conversion))).toEqual(new Set(CONVERSION_FIELDS));
  expect(new Set(Object.keys(conversion.rules.items.properties))).toEqual(new Set(Object.entries(RULE_FIELDS).flat(2)));
});

// Helm serves here as a JSON Schema validator.
describeWith(["helm"], "the JSON Schema for editors", () => {
  const validate = (text) =>
    helmTemplate(scratchPackage({ "Chart.yaml": chartFile(), "values.schema.json": schema }), text);
  const examples = readdirSync(join(repository, "examples"), { recursive: true });

  test.each(examples.filter((path) => /api\/[^/]+\.yaml$/.test(path)))("accepts %s", async (path) => {
    expect(await validate(readFileSync(join(repository, "examples", path), "utf8"))).toMatchObject({ code: 0 });
  });

  test("refuses a mistyped keyword", async () => {
    const { stderr } = await validate(versionFile("v1", object({ size: { type: "integer", defualt: 1 } })));
    expect(stderr).toContain("defualt");
  });
});
