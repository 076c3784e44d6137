// The public surface. Whatever is not named here is private, and may change in any release.

export type { Stored } from "./conversion/types.js";
export { loadPackage, type Package } from "./definitions/load-package.js";
export { renderTemplate } from "./template/index.js";
export { CozyschemaError, type ErrorCode, type FieldError, ValidationError } from "./errors/errors.js";
export type { Value, Values } from "./values/value.js";
export { parseValues } from "./values/yaml/index.js";

export { getAggregates, getMembers, getTraits, hasAggregate, hasTrait } from "./schema/index.js";
export type { Aggregate, Group, Trait } from "./schema/index.js";
export { checkSchema, compileSchema, type Schema } from "./schema/public.js";
export type { Finding, SchemaOptions } from "./schema/types.js";

export { createKubeClient } from "./kube/client.js";
export { discover } from "./kube/discovery.js";
export { KubeError } from "./kube/errors.js";
export { loadKubeconfig } from "./kube/kubeconfig.js";
export { parentLabels } from "./kube/parent-labels.js";
export type { KubeClient } from "./kube/types.js";
export { resolveComponentKinds } from "./relations/component-kinds.js";
export { type Component, listComponents } from "./relations/components.js";
export { readTree, type Tree, type TreeNode, treeOfManifests } from "./relations/tree.js";
