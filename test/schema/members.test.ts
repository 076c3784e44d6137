import { expect, test } from "vitest";
import { getAggregates, getMembers, getTraits, hasAggregate, hasTrait } from "../../src/schema/index.js";

const uuid = "7c9e6679-7425-40de-944b-e07fc1f90ae7";
const [avx, gpu, fast] = [{ name: "AVX" }, { name: "GPU" }, { name: "fast", uuid, metadata: { ssd: "true" } }];
const groups = [{ trait: gpu }, { zone: { name: "east" } }, { aggregate: fast }, { trait: null }, null, { trait: avx }];

test("the getters return the members themselves, in order", () => {
  expect(getTraits(groups)).toEqual([gpu, avx]);
  expect(getTraits(groups)[0]).toBe(gpu);
  expect(getAggregates(groups)).toEqual([fast]);
});

test("a trait is found by its name, and no other member is", () => {
  expect(["AVX", "avx", "fast", "east"].map((name) => hasTrait(groups, name))).toEqual([true, false, false, false]);
});

test("an aggregate is found by its UUID, in either case", () => {
  expect([uuid, uuid.toUpperCase(), "fast"].map((id) => hasAggregate(groups, id))).toEqual([true, true, false]);
  expect(hasAggregate([{ aggregate: { name: "fast" } }], uuid)).toBe(false);
});

test("no groups have no members", () => {
  const answers = [
    getTraits(undefined),
    getAggregates(undefined),
    hasTrait(undefined, "a"),
    hasAggregate(undefined, uuid),
  ];
  expect(answers).toEqual([[], [], false, false]);
});

test("a member may be false or empty, and is never inherited", () => {
  expect(getMembers([{ a: false }, { a: "" }, { a: 0 }, {}], "a")).toEqual([false, "", 0]);
  expect(getMembers([{}], "constructor")).toEqual([]);
});
