import type { Converter, Version } from "../../conversion/types.js";
import { keepsBareKeys } from "../../schema/node.js";
import { parse } from "../../template/run/program.js";
import { locateOffset } from "../../errors/errors.js";
import { formatPattern, nodeAtPattern } from "../../values/path-pattern.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import type { CheckFinding } from "./finding.js";
import { findUnknownReads } from "./unknown-reads.js";

/** Finds the fields that a conversion's templates read and their source lacks. Such a read is always empty. */
export function checkTemplateReads(converter: Converter, owner: Version): CheckFinding[] {
  if (owner.target === undefined) return [];
  const target = converter.version(owner.target);
  return (["to", "from"] as const).flatMap((direction) => {
    const text = owner.conversion[direction];
    if (text === undefined) return [];
    const [source, result] = direction === "to" ? [owner, target] : [target, owner];
    const reads = findUnknownReads([parse(text)], source.compiled.root, "dot").filter(
      ({ parent: { node } }) => !node.keepsUnknown && !keepsBareKeys(node),
    );
    return reads.map(({ offset, parent, key }): CheckFinding => {
      const path = [...parent.path, key];
      const hint = didYouMean(key, parent.node.properties.keys());
      const elsewhere = nodeAtPattern(result.compiled.root, path) ? `; ${result.name} has it` : "";
      return {
        severity: "error",
        rule: "conversion",
        location: owner.locate(["conversion", direction], locateOffset(text, offset)),
        message: `"${direction}" reads ${formatPattern(path)}, which ${source.name} does not have${elsewhere || hint}`,
        field: formatPattern(path),
      };
    });
  });
}
