import type { YamlNode } from "./node.js";
import { errorAt, type YamlSource } from "./source.js";

/** How much text all the aliases of a document may stand for. */
const MAX_ALIASED_CHARACTERS = 32 * 1024 * 1024;

export interface Anchor {
  /** Absent while the node is still being read. */
  node: YamlNode | undefined;
  /** The size of the node with its aliases expanded; until it is read, the size of what came before it. */
  nodes: number;
  characters: number;
}

/** The anchors of one document. It refuses aliases that multiply the document, so no walk over nodes meets a bomb. */
export class Anchors {
  /** The nodes read so far, with aliases expanded. */
  nodeCount = 0;
  private aliasedNodes = 0;
  private aliasedCharacters = 0;
  private byName: Map<string, Anchor> | undefined = undefined;

  constructor(private readonly source: YamlSource) {}

  open(name: string, offset: number): Anchor {
    const anchor = { node: undefined, nodes: this.nodeCount, characters: offset + this.aliasedCharacters };
    (this.byName ??= new Map()).set(name, anchor);
    return anchor;
  }

  close(anchor: Anchor, node: YamlNode, offset: number): void {
    anchor.node = node;
    anchor.nodes = this.nodeCount - anchor.nodes;
    anchor.characters = offset + this.aliasedCharacters - anchor.characters;
  }

  follow(name: string, offset: number): YamlNode {
    const anchor = this.byName?.get(name);
    if (!anchor) throw errorAt(this.source, offset, 'this alias names no anchor; quote a text that starts with "*"');
    if (!anchor.node) throw errorAt(this.source, offset, "this alias is inside the value that it names");
    this.nodeCount += anchor.nodes + 1;
    this.aliasedNodes += anchor.nodes;
    this.aliasedCharacters += anchor.characters;
    const isMostlyAliases = this.nodeCount > 1000 && this.aliasedNodes > this.nodeCount * aliasShare(this.nodeCount);
    if (isMostlyAliases || this.aliasedCharacters > MAX_ALIASED_CHARACTERS) {
      throw errorAt(this.source, offset, "aliases make this document too large", "limit-exceeded");
    }
    return anchor.node;
  }
}

/**
 * The share of nodes that Helm lets aliases supply: 99% up to 400,000 nodes, falling to 10% at 4 million. See
 * `allowedAliasRatio` in https://github.com/yaml/go-yaml/blob/v2.4.3/decode.go
 */
function aliasShare(nodeCount: number): number {
  return 0.99 - 0.89 * Math.min(1, Math.max(0, (nodeCount - 400_000) / 3_600_000));
}
