/** Every member that some form of a union names. */
type MemberName<Entry> = Entry extends unknown ? keyof Entry & string : never;

type MemberValue<Entry, Name extends string> = Entry extends { [key in Name]?: infer Value }
  ? NonNullable<Value>
  : never;

/**
 * The members of one type in a list of unions: the very objects, in order. Entries that hold another member, even one
 * that the caller's types do not know yet, are passed over.
 */
export function getMembers<Entry extends object, Name extends MemberName<Entry>>(
  entries: readonly Entry[] | null | undefined,
  name: Name,
): MemberValue<Entry, Name>[];
export function getMembers(entries: readonly unknown[] | null | undefined, name: string): unknown[] {
  const members: unknown[] = [];
  for (const entry of entries ?? []) {
    if (typeof entry !== "object" || entry === null || !Object.hasOwn(entry, name)) continue;
    const member: unknown = Reflect.get(entry, name);
    if (member !== undefined && member !== null) members.push(member);
  }
  return members;
}
