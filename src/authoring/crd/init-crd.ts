import { join, relative, sep } from "node:path";
import { CRD_ANNOTATION, CRD_VERSION_FIELDS, readApplicationSchemas } from "../../definitions/application-schema.js";
import { compilePackage, packageOf } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../values/errors.js";
import { isDns1035Label } from "../../values/names.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { formatYaml } from "../files/format-yaml.js";
import { type GeneratedFile, wholeFile } from "../files/generated-file.js";
import { findCrd } from "./crd-file.js";

const COPIED_FIELDS = ["served", "storage", "deprecated", "deprecationWarning", ...CRD_VERSION_FIELDS];

/** One ApplicationSchema for each version of a CRD, and what the author should know about them. */
export async function planCrdInit(dir: string, crdFile: string): Promise<{ files: GeneratedFile[]; notes: string[] }> {
  const crd = findCrd((await readTextFile(crdFile))?.text, crdFile);
  const name = stringAt(crd, "spec", "names", "singular") || stringAt(crd, "spec", "names", "kind")?.toLowerCase();
  const metadata = { name: name ?? "", annotations: { [CRD_ANNOTATION]: relative(dir, crdFile).replaceAll(sep, "/") } };
  const versions = listAt(crd, "spec", "versions").filter(isMap);
  const written = versions.map((version, index) => {
    const spec = applicationSchemaSpec(version, (problem) => {
      throw new CozyschemaError("invalid-package", `spec.versions[${index}] ${problem}`, {
        location: { file: crdFile },
      });
    });
    const text = formatYaml({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata, spec });
    return { file: join(dir, "api", `${stringAt(spec, "version")}.yaml`), text };
  });
  if (written.length === 0)
    throw new CozyschemaError("invalid-package", "the CRD has no versions", { location: { file: crdFile } });
  compilePackage(
    packageOf(
      dir,
      written.flatMap(({ text, file }) => readApplicationSchemas(text, file)),
    ),
  );

  const notes = [];
  if (stringAt(crd, "spec", "conversion", "strategy") === "Webhook") {
    notes.push("build will replace the CRD's webhook: first write what it does as `conversion` in the older versions");
  } else if (versions.length > 1) {
    notes.push("the versions convert by carry-over alone until the older ones have a `conversion`");
  }
  return { files: await Promise.all(written.map(({ file, text }) => wholeFile(file, text))), notes };
}

function applicationSchemaSpec(version: Values, refuse: (problem: string) => never): Values {
  const name = stringAt(version, "name") ?? "";
  if (!isDns1035Label(name)) refuse("needs a name such as v1");
  const copied = COPIED_FIELDS.flatMap((key) => (version[key] === undefined ? [] : [[key, version[key]] as const]));
  const schema = mapAt(version, "schema", "openAPIV3Schema") ?? refuse("has no schema.openAPIV3Schema");
  return { version: name, served: false, ...Object.fromEntries(copied), schema };
}
