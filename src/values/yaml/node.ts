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
  /** One for each entry, if the source `keepsLayout`. The bare pair in `[a: b]` has none. */
  spans?: EntrySpan[];
}

export interface ListNode {
  kind: "list";
  items: YamlNode[];
  offset: number;
  /** One for each item, if the source `keepsLayout`. */
  spans?: EntrySpan[];
}

/** Where a value is written, without its anchor and tag. For an alias, this is the `*name`. */
export interface Span {
  start: number;
  end: number;
}

/** Where an entry of a map or an item of a list is written. */
export interface EntrySpan {
  start: number;
  /** Just after the colon or the dash. In brackets it is `start`. */
  indicatorEnd: number;
  value: Span;
}
