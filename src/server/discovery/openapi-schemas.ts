import { flag, list, map, text } from "../../definitions/crds/builders.js";
import type { Values } from "../../values/value.js";

export type GroupVersionKind = { group: string; version: string; kind: string };

const META = "io.k8s.apimachinery.pkg.apis.meta.v1";

const time = (description: string): Values => text(description, { format: "date-time" });
const integer = (description: string): Values => ({ type: "integer", format: "int64", description });
const object = (description: string, properties: Values): Values => ({ type: "object", description, properties });

export const reference = (name: string): Values => ({ $ref: `#/components/schemas/${name}` });
export const metaReference = (name: string): Values => reference(`${META}.${name}`);

const TYPE_FIELDS = {
  apiVersion: text("The group and version of this object."),
  kind: text("The kind of this object."),
};

export const OWNER_REFERENCE_FIELDS = {
  apiVersion: text("The owner's group and version."),
  kind: text("The owner's kind."),
  name: text("The owner's name."),
  uid: text("The owner's uid."),
  controller: flag("Whether the owner manages this object."),
  blockOwnerDeletion: flag("Whether a foreground deletion of the owner waits for this object."),
};

export const METADATA_FIELDS = {
  name: text("Unique within the namespace. It cannot be changed."),
  generateName: text("What a random name starts with, when no name is given."),
  namespace: text("The namespace that holds the object."),
  selfLink: text("No longer set."),
  uid: text("Tells this object from any other that has had its name."),
  resourceVersion: text("Changes with every write. Send it back to make a write conditional."),
  generation: integer("Grows when the desired state changes."),
  creationTimestamp: time("When the object was created."),
  deletionTimestamp: time("When deletion was asked for. The object goes once it has no finalizers."),
  deletionGracePeriodSeconds: integer("Set together with deletionTimestamp."),
  labels: map("Keys and values by which objects are selected.", { type: "string" }),
  annotations: map("Keys and values for tools.", { type: "string" }),
  ownerReferences: list(
    "The object is collected when all of these are gone.",
    object("An owner.", OWNER_REFERENCE_FIELDS),
  ),
  finalizers: list("Each must be removed before the object can go.", { type: "string" }),
  managedFields: list("Which manager has set which fields.", {
    type: "object",
    "x-kubernetes-preserve-unknown-fields": true,
  }),
};

/** The schemas that those of the kinds refer to, under the names by which clients know them. */
export const META_SCHEMAS: Values = {
  [`${META}.ObjectMeta`]: object("The metadata that every object has.", METADATA_FIELDS),
  [`${META}.ListMeta`]: object("The metadata that every list has.", {
    resourceVersion: text("Where a watch can start to see every later change."),
    continue: text("Send this back to get the next page."),
  }),
  [`${META}.Patch`]: { type: "object", description: "A patch, in the format that its content type names." },
  [`${META}.Status`]: object("The outcome of a request that returns no object.", {
    ...TYPE_FIELDS,
    status: text("Success or Failure."),
    code: integer("The HTTP status code."),
    reason: text("Why the request failed, for programs."),
    message: text("Why the request failed, for people."),
  }),
};

const STATUS = object("What Flux reports about the release. Clients cannot set it.", {
  observedGeneration: integer("The generation that Flux has finished with. It is -1 until Flux has seen the release."),
  version: text("The chart revision that was last attempted."),
  conditions: list(
    "The state of the release and of its workloads.",
    object("One condition.", {
      type: text("Such as Ready, Released or WorkloadsReady."),
      status: text("True, False or Unknown."),
      reason: text("Why, for programs."),
      message: text("Why, for people."),
      lastTransitionTime: time("When the status last changed."),
      observedGeneration: integer("The generation that the condition is about."),
    }),
  ),
});

export function applicationSchema(type: GroupVersionKind, spec: Values): Values {
  const metadata = { description: "The object's metadata.", allOf: [metaReference("ObjectMeta")] };
  const description = `${type.kind} is an application that is installed from a Helm chart.`;
  return {
    ...object(description, { ...TYPE_FIELDS, metadata, spec, status: STATUS }),
    "x-kubernetes-group-version-kind": [type],
  };
}

export function listSchema(type: GroupVersionKind, itemName: string): Values {
  const metadata = { description: "The list's metadata.", allOf: [metaReference("ListMeta")] };
  const items = list("The applications.", reference(itemName));
  return {
    ...object(`A list of ${type.kind} objects.`, { ...TYPE_FIELDS, metadata, items }),
    required: ["items"],
    "x-kubernetes-group-version-kind": [{ ...type, kind: `${type.kind}List` }],
  };
}
