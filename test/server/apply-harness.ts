import { storedOf, withStored } from "../../src/releases/stored.js";
import { gadgetDefinition, openGadget } from "./apply-session.js";
import { startApi } from "./harness.js";

export const RECORD = "cozystack.io/managed-fields";

const definition = await gadgetDefinition();

/** The API in this process, serving gadgets. */
export async function startGadgets() {
  const api = await startApi();
  api.catalog.replace([definition]);
  const open = (name = "a") => {
    const release = () => api.store.get({ namespace: "default", name: `gadget-${name}` });
    /** Writes the release as another program would, without the API. */
    const rewrite = async (edit) => api.store.update(edit(await release()), { dryRun: false });
    return {
      v1: openGadget(api.endpoint, { name }),
      v1alpha1: openGadget(api.endpoint, { name, version: "v1alpha1" }),
      release,
      rewrite,
      migrate: (to: string) =>
        rewrite((old) => withStored(old, definition.converter.migrate(storedOf(old), to).stored)),
    };
  };
  return { ...api, ...open(), definition, open };
}

/** What each manager owns, as in `{ "a Apply v1": ["spec.size"] }`. */
export function owners({ metadata }) {
  const paths = (fields, way: string[]): string[] =>
    Object.keys(fields).length === 0
      ? [way.join(".")]
      : Object.entries(fields).flatMap(([step, inner]) =>
          paths(inner, step === "." ? way : [...way, step.replace(/^f:|^k:\{"name":"|"\}$/g, "")]),
        );
  return Object.fromEntries(
    (metadata.managedFields ?? []).map(({ manager, operation, apiVersion, fieldsV1 }) => [
      `${manager} ${operation} ${apiVersion.split("/")[1]}`,
      paths(fieldsV1, []).sort(),
    ]),
  );
}

export function conflicts({ details }) {
  return details?.causes?.map(({ field }) => field);
}
