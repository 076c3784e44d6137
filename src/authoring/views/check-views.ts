import type { Converter, Version } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package-source.js";
import { formatPattern, nodeAtPattern } from "../../values/path-pattern.js";
import { type CheckFinding, findingFrom } from "../check/finding.js";
import { areNeighbours } from "./move-paths.js";
import { credentialsIn } from "./credentials.js";
import { tryExpressions } from "./try-expressions.js";
import { readViewFile, type ViewFile } from "./view-file.js";

/** Finds all that is wrong with a package's views, which are given as texts by their paths. */
export function checkViews(
  pkg: Pick<OpenPackage, "name" | "converter">,
  texts: ReadonlyMap<string, string>,
  options: { count: number; seed: number },
): CheckFinding[] {
  const findings: CheckFinding[] = [];
  const views: ViewFile[] = [];
  for (const [file, text] of texts) {
    try {
      views.push(readViewFile(text, file, pkg));
    } catch (error) {
      findings.push(findingFrom(error, "view", { file }));
    }
  }
  // A view that cannot be read is not a missing one.
  const unmasked = findings.length === 0 ? unmaskedPasswords(pkg.converter, views) : [];
  for (const view of views) {
    const isUnmasked = (finding: CheckFinding): boolean =>
      unmasked.some(({ field, location }) => field === finding.field && location.file === view.file);
    findings.push(
      ...view.problems.map((problem): CheckFinding => ({ severity: "error", rule: "view", ...problem })),
      ...tryExpressions(view, options),
      ...bareCredentials(view).filter((finding) => !isUnmasked(finding)),
    );
  }
  return [...findings, ...unmasked];
}

function bareCredentials({ version, view, locate }: ViewFile): CheckFinding[] {
  return credentialsIn(version.compiled.root)
    .filter(({ node }) => view.fields.get(node)?.widget === undefined)
    .map(({ pattern }) => {
      const field = formatPattern(pattern);
      const message = `${field} looks like a credential, and a form would show it in clear; give it widget: password`;
      return { severity: "warning", rule: "view", location: locate(["fields", field]), message, field };
    });
}

/** The fields that one version's view masks, and that the next version shows in clear. */
function unmaskedPasswords(converter: Converter, views: readonly ViewFile[]): CheckFinding[] {
  return views.flatMap(({ version, view }) => {
    const passwords = [...view.fields.values()].filter(({ widget }) => widget === "password");
    return newerNeighbours(converter, version).flatMap((newer) => {
      const newerView = views.find((candidate) => candidate.version === newer);
      const mapping = converter.mapping({ from: version.name, to: newer.name });
      return passwords.flatMap(({ path, pattern }) =>
        mapping.fields(pattern).flatMap((moved): CheckFinding[] => {
          const node = nodeAtPattern(newer.compiled.root, moved);
          if (node && newerView?.view.fields.get(node)?.widget === "password") return [];
          const field = formatPattern(moved);
          const advice = newerView ? "give it widget: password" : `\`cozyschema view\` writes a view for ${newer.name}`;
          const message = `${version.name} masks ${path}, but ${newer.name} shows it in clear as ${field}; ${advice}`;
          const location = newerView?.locate(["fields", field]) ?? newer.locate(["version"]);
          return [{ severity: "warning", rule: "view", location, message, field }];
        }),
      );
    });
  });
}

/** The served versions that are one conversion away and newer. A converter lists its versions oldest first. */
function newerNeighbours({ versions }: Converter, version: Version): Version[] {
  const newer = versions.slice(versions.indexOf(version) + 1);
  return newer.filter((other) => other.served && areNeighbours(version, other));
}
