import type { FieldError } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import { getOwn, isMap, type Value } from "../../values/value.js";
import { isUnchanged, oldField, oldItemFinder } from "../correlate.js";
import type { SchemaNode, SchemaOptions } from "../types.js";
import { declare } from "./declarations.js";
import { childField } from "./field-path.js";
import { readRules } from "./rule.js";
import { compileChecks, RuleRun, type RuleCheck, type RuleSubject } from "./run.js";

interface RuleValidator {
  /** Takes normalized values. With `old` it is an update: transition rules run, and what is unchanged is forgiven. */
  validate(value: Value, old?: Value): FieldError[];
}

/**
 * Gives nothing for a schema without rules. Throws `invalid-schema` for a rule that does not compile.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/cel/validation.go
 */
export function compileCelRules(root: SchemaNode, options: SchemaOptions): RuleValidator | undefined {
  const { rootField = "spec" } = options;
  const walk = compileWalk(root, [], rootField === "" || root.isEmbeddedResource);
  if (walk === undefined) return undefined;
  return {
    validate(value, old) {
      const run = new RuleRun();
      walk(new Visit(root, { value, old, field: rootField }, undefined), run);
      return run.errors;
    },
  };
}

class Visit implements RuleSubject {
  readonly value: Value;
  readonly old: Value | undefined;
  readonly field: string;
  readonly #isCorrelated: boolean;
  #isUnchanged: boolean | undefined;

  constructor(
    private readonly node: SchemaNode,
    { value, old, field }: Omit<RuleSubject, "isUnchanged">,
    private readonly parent: Visit | undefined,
  ) {
    this.value = value;
    this.old = old ?? undefined;
    this.field = field;
    this.#isCorrelated = old !== undefined;
  }

  /** A value with no old self, such as an item of a plain list, goes by the nearest value around it that has one. */
  isUnchanged(): boolean {
    if (!this.#isCorrelated) return this.parent?.isUnchanged() ?? false;
    return (this.#isUnchanged ??= isUnchanged(this.node, this.value, this.old));
  }
}

type Walk = (visit: Visit, run: RuleRun) => void;

/** A walk that goes only where there are rules. Rules do not see a null. */
function compileWalk(node: SchemaNode, path: Path, isResource = node.isEmbeddedResource): Walk | undefined {
  const rules = readRules(node, path);
  const checks: RuleCheck[] = rules.length === 0 ? [] : compileChecks(rules, node, declare(node, isResource));
  const inner = [
    ...Array.from(node.properties, ([key, child]) => walkProperty(key, child, path)),
    node.additional && walkValues(node, node.additional, path),
    node.items && walkItems(node, node.items, path),
  ];
  const steps = [...checks, ...inner.filter((step) => step !== undefined)];
  // kube-apiserver does not look for rules below a value that it has no type for.
  if (steps.length === 0 || declare(node, isResource).type === undefined) return undefined;
  return (visit, run) => {
    if (visit.value === null) return;
    for (const step of steps) if (!run.isStopped) step(visit, run);
  };
}

function walkProperty(key: string, child: SchemaNode, path: Path): Walk | undefined {
  const walk = compileWalk(child, [...path, "properties", key]);
  if (walk === undefined) return undefined;
  return (visit, run) => {
    const value = isMap(visit.value) ? getOwn(visit.value, key) : undefined;
    if (value === undefined) return;
    walk(new Visit(child, { value, old: oldField(visit.old, key), field: childField(visit.field, key) }, visit), run);
  };
}

function walkValues(map: SchemaNode, child: SchemaNode, path: Path): Walk | undefined {
  const walk = compileWalk(child, [...path, "additionalProperties"]);
  if (walk === undefined) return undefined;
  return (visit, run) => {
    for (const [key, value] of Object.entries(isMap(visit.value) ? visit.value : {})) {
      if (map.properties.has(key)) continue;
      walk(new Visit(child, { value, old: oldField(visit.old, key), field: `${visit.field}[${key}]` }, visit), run);
    }
  };
}

function walkItems(list: SchemaNode, child: SchemaNode, path: Path): Walk | undefined {
  const walk = compileWalk(child, [...path, "items"]);
  if (walk === undefined) return undefined;
  return (visit, run) => {
    if (!Array.isArray(visit.value)) return;
    const findOld = oldItemFinder(list, visit.old);
    for (const [index, value] of visit.value.entries()) {
      walk(new Visit(child, { value, old: findOld(value), field: `${visit.field}[${index}]` }, visit), run);
    }
  };
}
