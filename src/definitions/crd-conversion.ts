import { ObjectConverter } from "../conversion/object-converter.js";
import type { VersionSource } from "../conversion/types.js";
import { withoutKeywords } from "../schema/without-keywords.js";
import { joinApiVersion } from "../apimachinery/names.js";
import { stringifyJson } from "../values/json.js";
import { formatPath, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { CRD_CONVERSIONS } from "./crds/conversion.js";
import { FieldReader } from "./field-reader.js";
import { readVersionSource, versionFields } from "./version-source.js";

/** Where `serve` answers ConversionReviews. It also tells the CRDs that we serve from those with another webhook. */
export const WEBHOOK_PATH = "/cozyschema/convert";

export function usesOurWebhook(crd: Values): boolean {
  return stringAt(crd, "spec", "conversion", "webhook", "clientConfig", "service", "path") === WEBHOOK_PATH;
}

/** Conversion has no use for these, and they are most of a schema's size. */
const UNUSED_KEYWORDS = ["description", "x-kubernetes-validations"];

/** A CRDConversion that has been checked and compiled. */
export interface CrdConversion {
  group: string;
  kind: string;
  versions: string[];
  converter: ObjectConverter;
  /** What it was compiled from, with the CRDConversion as JSON. */
  source: { json: string; part: "spec" | "lastGood" };
}

/** The CRDConversion that carries a package's conversions to a cluster. */
export function crdConversionOf(crd: Values, versions: readonly VersionSource[]): Values {
  return {
    apiVersion: joinApiVersion(CRD_CONVERSIONS),
    kind: "CRDConversion",
    metadata: { name: stringAt(crd, "metadata", "name") ?? "" },
    spec: {
      group: stringAt(crd, "spec", "group") ?? "",
      kind: stringAt(crd, "spec", "names", "kind") ?? "",
      versions: versions.map((source) =>
        versionFields({ ...source, schema: withoutKeywords(source.schema, UNUSED_KEYWORDS) }),
      ),
    },
  };
}

/** Compiles the spec of a CRDConversion, or the last good one from its status. */
export function parseCrdConversion(object: Values, part: "spec" | "lastGood" = "spec"): CrdConversion {
  const name = stringAt(object, "metadata", "name") ?? "";
  const fields = new FieldReader(object, (path, within) => ({
    file: `CRDConversion/${name} ${formatPath(path)}`,
    ...within,
  }));
  const spec = part === "spec" ? fields.child("spec") : fields.child("status").child("lastGood");
  const group = spec.requiredString("group");
  if (!name.endsWith(`.${group}`)) spec.fail("group", "must be the group of the CRD whose name this resource has");
  const sources = spec.children("versions").map((version) => readVersionSource(version, "name", false));
  const versions = sources.map((source) => source.name);
  const kind = spec.requiredString("kind");
  const content: Values = part === "spec" ? { spec: object.spec ?? {} } : { status: object.status ?? {} };
  const json = stringifyJson({ metadata: { name }, ...content });
  return { group, kind, versions, converter: new ObjectConverter(sources), source: { json, part } };
}
