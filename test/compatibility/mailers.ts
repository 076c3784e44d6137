const range = (length: number) => Array.from({ length }, (_, index) => index);

/** What `record.ts` writes through a release's API. Each is named for what the release must store for it. */
export const MAILERS = [
  { name: "plain", version: "v1alpha1", spec: { replicas: 2, users: { amy: { quota: 5 } } } },
  {
    name: "maps",
    version: "v1alpha1",
    spec: { debug: true, users: { amy: { quota: 5, password: "for amy" }, "b.ö": { password: "for böb" }, cy: {} } },
  },
  {
    name: "keyed-list",
    version: "v1alpha1",
    spec: {
      relays: [
        { host: "z.example", port: 25, login: "zed" },
        { host: "a-name-that-is-too-long-to-spell-out.example", port: 587, login: "ann" },
        { host: "m.example", port: 465 },
      ],
    },
  },
  {
    name: "list-that-becomes-a-map",
    version: "v1alpha1",
    spec: {
      aliases: [
        { inbox: "sales", target: "bob", note: "until May" },
        { inbox: "abuse", target: "amy", note: "required" },
      ],
    },
  },
  {
    name: "repeated-key",
    version: "v1alpha1",
    spec: {
      aliases: [
        { inbox: "sales", target: "bob", note: "first" },
        { inbox: "abuse", target: "amy" },
        { inbox: "sales", target: "cy", note: "second" },
      ],
    },
  },
  {
    name: "keyless-list",
    version: "v1alpha1",
    spec: {
      filters: [{ match: "spam", note: "one twin" }, { match: "ham" }, { match: "spam", note: "the other twin" }],
      tags: ["a", "b", "a", "c", "b"],
    },
  },
  {
    name: "splices",
    version: "v1alpha1",
    spec: { banner: `📬 ${"Welcome to this server. ".repeat(20)}\r\n${"Be kind to each other. ".repeat(20)}\r\n` },
  },
  {
    name: "newer",
    version: "v1",
    spec: {
      tier: "gold",
      users: [
        { name: "zoe", role: "owner" },
        { name: "amy", quota: 1, role: "guest" },
      ],
    },
  },
  {
    name: "compressed-managers",
    version: "v1",
    spec: { relays: Object.fromEntries(range(130).map((index) => [`relay-${index}.example`, { port: 25 }])) },
  },
];
