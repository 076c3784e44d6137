import { join, relative, sep } from "node:path";
import { CRD_ANNOTATION, CRD_VERSION_FIELDS, readApplicationSchemas } from "../../definitions/application-schema.js";
import { compilePackage, packageOf } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { isDns1035Label, isDnsSubdomain } from "../../apimachinery/names.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { isMap, type Values } from "../../values/value.js";
import { formatYaml } from "../files/format-yaml.js";
import { type GeneratedFile, wholeFile } from "../files/generated-file.js";
import { checkedCrd, crdsIn, fullNameOf, singularOf } from "./crd-file.js";
import { whyWebhookIsNeeded } from "./webhook-need.js";

const COPIED_FIELDS = ["served", "storage", "deprecated", "deprecationWarning", ...CRD_VERSION_FIELDS];

interface CrdInit {
  files: GeneratedFile[];
  /** What the author should know about them. */
  notes: string[];
}

/** A package in `dir` for the CRD in a file, or for the one of `kind`. Several CRDs get a package each under `dir`. */
export async function planCrdInit(dir: string, crdFile: string, kind?: string): Promise<CrdInit> {
  const all = crdsIn((await readTextFile(crdFile))?.text, crdFile);
  const chosen = kind === undefined ? all : crdsOfKind(all, kind, crdFile);
  const result: CrdInit = { files: [], notes: [] };
  for (const crd of chosen) {
    const name = packageNameOf(checkedCrd(crd, crdFile), all, crdFile);
    const { files, notes } = await planPackage(crd, { dir: chosen.length > 1 ? join(dir, name) : dir, name, crdFile });
    result.files.push(...files);
    result.notes.push(...notes.map((note) => (chosen.length > 1 ? `${name}: ${note}` : note)));
  }
  const taken = result.files.find(({ before }) => before !== undefined);
  if (taken) {
    const detail = "is there already; adopt the other CRDs of the file one by one, with --kind";
    throw new CozyschemaError("invalid-package", detail, { location: { file: taken.path } });
  }
  return result;
}

function crdsOfKind(crds: readonly Values[], wanted: string, file: string): Values[] {
  const kindOf = (crd: Values): string => stringAt(crd, "spec", "names", "kind") ?? "";
  const found = crds.filter((crd) => kindOf(crd).toLowerCase() === wanted.toLowerCase() || fullNameOf(crd) === wanted);
  if (found.length > 0) return found;
  const detail = `holds no CRD of the kind ${wanted}${didYouMean(wanted, crds.map(kindOf))}`;
  throw new CozyschemaError("usage", detail, { location: { file } });
}

/** The name by which `findCrd` finds the CRD again. It also becomes the name of a folder. */
function packageNameOf(crd: Values, all: readonly Values[], file: string): string {
  const refuse = (detail: string): never => {
    throw new CozyschemaError("invalid-package", detail, { location: { file } });
  };
  const others = all.filter((other) => other !== crd);
  if (others.some((other) => fullNameOf(other) === fullNameOf(crd))) refuse(`holds ${fullNameOf(crd)} twice`);
  const name = others.some((other) => singularOf(other) === singularOf(crd)) ? fullNameOf(crd) : singularOf(crd);
  return isDnsSubdomain(name) ? name : refuse(`${JSON.stringify(name)} is not a name for a CRD`);
}

/** One ApplicationSchema for each version of a CRD. */
async function planPackage(
  crd: Values,
  { dir, name, crdFile }: { dir: string; name: string; crdFile: string },
): Promise<CrdInit> {
  const metadata = { name, annotations: { [CRD_ANNOTATION]: relative(dir, crdFile).replaceAll(sep, "/") } };
  const versions = listAt(crd, "spec", "versions").filter(isMap);
  const written = versions.map((version, index) => {
    const spec = applicationSchemaSpec(version, (problem) => {
      throw new CozyschemaError("invalid-package", `${fullNameOf(crd)}: spec.versions[${index}] ${problem}`, {
        location: { file: crdFile },
      });
    });
    const text = formatYaml({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata, spec });
    return { file: join(dir, "api", `${stringAt(spec, "version")}.yaml`), text };
  });
  if (written.length === 0)
    throw new CozyschemaError("invalid-package", "the CRD has no versions", { location: { file: crdFile } });
  const pkg = compilePackage(
    await packageOf(
      dir,
      written.flatMap(({ text, file }) => readApplicationSchemas(text, file)),
    ),
  );

  const notes = [];
  const needsWebhook = whyWebhookIsNeeded(pkg) !== undefined;
  if (stringAt(crd, "spec", "conversion", "strategy") === "Webhook") {
    const when = needsWebhook ? "" : " once the versions differ";
    notes.push(
      `build will replace the CRD's webhook${when}: first write what it does as \`conversion\` in the older versions`,
    );
  } else if (needsWebhook) {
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
