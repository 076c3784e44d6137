import { splitApiVersion } from "../../src/apimachinery/names.js";
import { parentLabels } from "../../src/kube/parent-labels.js";

/** A manifest from `apiVersion Kind namespace/name`, where the namespace may be left out. */
export function object(text: string, metadata = {}, rest = {}) {
  const [apiVersion, kind, path] = text.split(" ");
  const [name, namespace] = path.split("/").reverse();
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), ...metadata }, ...rest };
}

export function childOf({ apiVersion, kind, metadata }) {
  return { labels: parentLabels({ ...splitApiVersion(apiVersion), kind, ...metadata }) };
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }) {
  return { ownerReferences: [{ apiVersion, kind, name, ...(uid && { uid }) }] };
}

/** A tree on one line, by names alone: `a(b c(d))`. */
export function outline({ name, children }) {
  return children.length === 0 ? name : `${name}(${children.map(outline).join(" ")})`;
}
