import { Random } from "../src/authoring/check/generate/random.js";

const UUID = "7c9e6679-7425-40de-944b-e07fc1f90ae7";
const WORDS = ["web", "shop", "audit", "batch", "metrics", "cache", "billing", "search"];

/** Varied values as tenants write them: some fields set, a few entries in each map and list, no two alike. */
export function everydayValues(schema, count: number) {
  const random = new Random(1);
  const word = () => `${random.pick(WORDS)}${random.below(1000)}`;
  const several = (make) => Array.from({ length: random.below(5) }, make);
  const generate = (node) => {
    if (node.enum) return random.pick(node.enum);
    if (node["x-kubernetes-int-or-string"] || node.pattern) {
      const amount = 1 + random.below(500);
      return [`${amount}Gi`, `${amount}`, UUID].find((text) => new RegExp(node.pattern ?? "").test(text));
    }
    if (node.type === "boolean") return random.below(2) === 0;
    if (node.type === "integer") return (node.minimum ?? 0) + random.below(10);
    if (node.type === "array") return several(() => generate(node.items));
    if (node.additionalProperties)
      return Object.fromEntries(several(() => [word(), generate(node.additionalProperties)]));
    if (node.type !== "object") return word();
    if (node["x-cozystack-union"]) {
      const [key, member] = random.pick(Object.entries(node.properties));
      return { [key]: generate(member) };
    }
    const properties = Object.entries(node.properties ?? {}).filter(
      ([key]) => node.required?.includes(key) || random.below(2) === 0,
    );
    return Object.fromEntries(properties.map(([key, child]) => [key, generate(child)]));
  };
  return Array.from({ length: count }, () => generate(schema));
}
