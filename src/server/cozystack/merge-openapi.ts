import { listAt, mapAt, stringAt } from "../../values/path.js";
import { filterKeys, getOwn, type Value, type Values } from "../../values/value.js";

interface OwnNames {
  /** Such as `/apis/apps.cozystack.io/v1alpha1`. */
  root: string;
  group: string;
  kinds: readonly { kind: string; plural: string }[];
}

/**
 * Cozystack's OpenAPI document, v2 or v3, with our description of our kinds in place of its own. Everything else stays
 * as Cozystack has it, since a client such as Terraform derives the types in its state from these schemas.
 */
export function mergeOpenApi(theirs: Values, ours: Values, names: OwnNames): Values {
  const isForwardedPath = (path: string): boolean => path.startsWith(`${names.root}/`) && !isOwnPath(path, names);
  const paths = { ...filterKeys(mapAt(theirs, "paths"), isForwardedPath), ...mapAt(ours, "paths") };
  const mergeSchemas = (...place: string[]): Values => {
    const schemas = mapAt(theirs, ...place);
    // The schemas that both have, such as that of ObjectMeta, are complete only in Cozystack's.
    return {
      ...mapAt(ours, ...place),
      ...filterKeys(schemas, (name) => !isOwnSchema(getOwn(schemas ?? {}, name), names)),
    };
  };
  if (theirs.swagger === undefined) {
    const components = { ...mapAt(theirs, "components"), schemas: mergeSchemas("components", "schemas") };
    return { ...theirs, paths, components };
  }
  const parameters = { ...mapAt(ours, "parameters"), ...mapAt(theirs, "parameters") };
  return { ...theirs, paths, parameters, definitions: mergeSchemas("definitions") };
}

function isOwnPath(path: string, { root, kinds }: OwnNames): boolean {
  const [plural] = path
    .slice(root.length + 1)
    .replace(/^(watch\/)?(namespaces\/\{namespace\}\/)?/, "")
    .split("/");
  return kinds.some((own) => own.plural === plural);
}

function isOwnSchema(schema: Value | undefined, { group, kinds }: OwnNames): boolean {
  return listAt(schema, "x-kubernetes-group-version-kind").some((type) => {
    const name = stringAt(type, "kind");
    return stringAt(type, "group") === group && kinds.some(({ kind }) => name === kind || name === `${kind}List`);
  });
}
