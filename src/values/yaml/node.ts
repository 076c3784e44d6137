/**
 * YAML as written, before scalars get a type. An alias is the very node that its anchor names, so whoever walks nodes
 * must bound the work. `offset` is where the node starts in the text: for a missing value, right after its `:` or `-`.
 */
export type YamlNode = ScalarNode | MapNode | ListNode;

export interface ScalarNode {
  kind: "scalar";
  style: "plain" | "single" | "double" | "literal" | "folded";
  /** The content, with escapes, folding and chomping done. A missing value is the empty plain scalar. */
  text: string;
  /** Such as `!!str`, in that short form. */
  tag: string | undefined;
  offset: number;
  end: number;
}

export interface MapNode {
  kind: "map";
  /** In the order written, with repeated keys and `<<` left as they are. */
  entries: { key: YamlNode; value: YamlNode }[];
  offset: number;
}

export interface ListNode {
  kind: "list";
  items: YamlNode[];
  offset: number;
}
