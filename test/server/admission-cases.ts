import { patchOf } from "./admission-webhook.js";
import type { Session } from "./differential-session.js";

interface Rules {
  policies?: { spec: object; binding?: object }[];
  validating?: object[];
  mutating?: object[];
}

/** Rules for one namespace, and requests whose answers must be those of a CRD. A webhook's `name` picks its answer. */
export type AdmissionCase = Rules & { objects?: object[]; act: (session: Session) => Promise<unknown> };

const reworded = { isReworded: true };
const WRITES = ["CREATE", "UPDATE"];
const rule = (fields = {}) => ({
  apiGroups: ["*"],
  apiVersions: ["*"],
  resources: ["widgets"],
  operations: WRITES,
  ...fields,
});
const policy = (spec: object, binding = {}) => ({
  spec: { matchConstraints: { resourceRules: [rule()] }, ...spec },
  binding,
});
const hook = (name: string, fields = {}) => ({ name, rules: [rule()], ...fields });
const small = [{ expression: "object.spec.size < 5" }];
const configMap = (name: string, max: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, labels },
  data: { max },
});
const limited = {
  paramKind: { apiVersion: "v1", kind: "ConfigMap" },
  validations: [
    {
      expression: "object.spec.size <= int(params.data.max)",
      messageExpression: "params.kind + ' ' + params.metadata.name",
    },
  ],
};
const applying = { headers: { "content-type": "application/apply-patch+yaml" } };

export const webhookAnswers = {
  allow: () => ({ warnings: ["be careful"] }),
  small: ({ object }) =>
    object.spec.size < 5 ? {} : { allowed: false, status: { code: 403, reason: "Forbidden", message: "too large" } },
  silent: () => ({ allowed: false }),
  hang: () => undefined,
  "wrong-uid": () => ({ uid: "other" }),
  shrink: ({ object }) => (object?.spec.size > 5 ? patchOf({ op: "replace", path: "/spec/size", value: 5 }) : {}),
  unsize: () =>
    patchOf({ op: "remove", path: "/spec/size" }, { op: "add", path: "/metadata/labels", value: { seen: "yes" } }),
  spoil: () => patchOf({ op: "add", path: "/spec/colour", value: "far too long a name" }),
  "bad-patch": () => patchOf({ op: "remove", path: "/spec/absent" }),
  "tag-size": ({ object }) =>
    patchOf({ op: "add", path: "/spec/tags", value: [...(object.spec.tags ?? []), `size-${object.spec.size}`] }),
  finish: ({ object }) =>
    patchOf(
      { op: "add", path: "/spec/finish", value: `for-${object.spec.parts.length}` },
      { op: "add", path: "/spec/parts/-", value: { name: "z" } },
    ),
};

/** Every kind of write, with a size that the rules above refuse. */
async function oversize({ create, merge, jsonPatch, send, object, get }: Session) {
  await create("big", { size: 9 });
  await create("a");
  await merge("/a", { spec: { size: 9 } });
  await merge("/a?dryRun=All", { spec: { size: 8 } });
  await jsonPatch("/a", [{ op: "replace", path: "/spec/size", value: 7 }]);
  await send("PATCH", "/a?fieldManager=m&force=true", { body: object("a", { size: 6 }), ...applying });
  await send("PATCH", "/b?fieldManager=m", { body: object("b", { size: 6 }), ...applying });
  await send("PUT", "/a", { body: { ...(await get("/a")), spec: { size: 9, colour: "red" } } });
  await get("");
}

export const admissionCases: Record<string, AdmissionCase> = {
  "a policy sees defaults, and judges every kind of write": {
    policies: [policy({ validations: small })],
    act: oversize,
  },

  "variables, match conditions, messages and reasons": {
    policies: [
      policy({
        matchConditions: [{ name: "coloured", expression: "has(object.spec.colour)" }],
        variables: [
          { name: "old", expression: "oldObject == null ? '' : oldObject.spec.?colour.orValue('')" },
          { name: "changed", expression: "variables.old != object.spec.colour" },
          { name: "unused", expression: "object.spec.absent" },
        ],
        validations: [
          {
            expression: "!variables.changed || object.spec.colour != 'red'",
            messageExpression:
              "[request.userInfo.username, request.operation, request.name, namespaceObject.metadata.name].join(' ')",
            reason: "Forbidden",
          },
          {
            expression: "object.spec.colour != 'blue'",
            message: "not blue",
            messageExpression: "'' + object.spec.absent",
          },
          { expression: "object.spec.colour != 'grey' || request.dryRun", reason: "RequestEntityTooLarge" },
        ],
      }),
    ],
    async act({ create, merge }) {
      for (const colour of ["red", "blue", "grey"]) await create("a", { colour });
      await create("a");
      await merge("/a", { spec: { colour: "red" } });
      await merge("/a?dryRun=All", { spec: { colour: "grey" } });
      await create("b", { colour: "red", size: -1 });
    },
  },

  "a wildcard policy protects labelled objects from deletion": {
    policies: [
      policy(
        {
          matchConstraints: { resourceRules: [rule({ resources: ["*/*"], operations: ["DELETE"], scope: "*" })] },
          validations: [{ expression: "object != null || oldObject.spec.size == 0", message: "protected" }],
        },
        { matchResources: { objectSelector: { matchLabels: { protected: "true" } } } },
      ),
    ],
    async act({ create, send, merge, get }) {
      await create("a", {}, { labels: { protected: "true" } });
      await create("b");
      await send("DELETE", "/a");
      await send("DELETE", "/b");
      await send("DELETE", "", reworded);
      await get("");
      await merge("/a", { metadata: { labels: null } });
      await send("DELETE", "/a");
    },
  },

  "names, exclusions, scopes and exact versions": {
    policies: [
      {
        resourceRules: [rule({ resourceNames: ["named", "spared"] })],
        excludeResourceRules: [rule({ resourceNames: ["spared"] })],
      },
      { resourceRules: [rule({ scope: "Cluster" }), rule({ resources: ["widgets/status"] })] },
      { resourceRules: [rule({ apiVersions: ["v1"] })], matchPolicy: "Exact" },
      { resourceRules: [rule({ apiVersions: ["v1"], resourceNames: ["equivalent"] })] },
    ].map((matchConstraints) => {
      const messageExpression =
        "[string(object.apiVersion), request.kind.version, request.requestKind.version].join(' ')";
      return policy({ matchConstraints, validations: [{ expression: "false", messageExpression }] });
    }),
    async act({ create }) {
      for (const name of ["named", "spared", "other", "equivalent"]) await create(name);
    },
  },

  "failure policies, and the actions Warn and Audit": {
    policies: [
      policy({ validations: [{ expression: "object.spec.colour != ''" }], failurePolicy: "Ignore" }),
      policy({ validations: small }, { validationActions: ["Warn"] }),
      policy({ validations: [{ expression: "false" }] }, { validationActions: ["Audit"] }),
      policy({ validations: [{ expression: "object.spec.size != 2 || object.spec.tags[0] == 'a'" }] }),
      policy({
        variables: [{ name: "v", expression: "object.spec.serial" }],
        validations: [{ expression: "object.spec.size != 3 || variables.v == ''" }],
      }),
      policy({
        matchConditions: [{ name: "c", expression: "object.spec.size == 4 && object.spec.serial == ''" }],
        validations: small,
      }),
    ],
    async act({ create }) {
      for (const size of [1, 2, 3, 4, 9]) await create(`size-${size}`, { size });
    },
  },

  "parameters by name and by selector": {
    objects: [
      configMap("one", "6"),
      configMap("two", "4", { limit: "yes" }),
      configMap("three", "8", { limit: "yes" }),
    ],
    policies: [
      policy(limited, { paramRef: { name: "one", parameterNotFoundAction: "Deny" } }),
      policy(limited, { paramRef: { name: "absent", parameterNotFoundAction: "Allow" } }),
      policy(limited, {
        paramRef: { selector: { matchLabels: { limit: "yes" } }, parameterNotFoundAction: "Deny" },
        validationActions: ["Warn"],
      }),
      policy(limited, {
        paramRef: { name: "absent", parameterNotFoundAction: "Deny" },
        matchResources: { objectSelector: { matchLabels: { strict: "yes" } } },
      }),
    ],
    async act({ create }) {
      for (const size of [1, 5, 7]) await create(`size-${size}`, { size });
      await create("strict", {}, { labels: { strict: "yes" } });
    },
  },

  "the authorizer": {
    policies: [
      policy({
        validations: [
          {
            expression:
              "authorizer.requestResource.check('frobnicate').allowed() && authorizer.path('/x').check('get').allowed()",
          },
          {
            expression:
              "authorizer.serviceAccount('default', 'nobody').group('').resource(object.spec.colour).namespace('default').check('get').allowed()",
          },
        ],
      }),
    ],
    act: ({ create }) => create("a", { colour: "secrets" }),
  },

  "validating webhooks, by URL and by Service": {
    validating: [hook("allow", { admissionReviewVersions: ["v1beta1"] }), hook("small", { isBehindService: true })],
    act: oversize,
  },

  "webhooks that fail": {
    validating: [
      ...["silent", "wrong-uid"].map((name) => hook(name, { objectSelector: { matchLabels: { hook: name } } })),
      // Its review is in the transcript, so it must have arrived when the caller gives up.
      hook("hang", { objectSelector: { matchLabels: { hook: "hang" } }, timeoutSeconds: 5 }),
      hook("wrong-uid", { failurePolicy: "Ignore" }),
      hook("silent", {
        matchConditions: [{ name: "c", expression: "object.spec.size == 2 && object.spec.colour == 'red'" }],
      }),
    ],
    async act({ create, send, object }) {
      await create("a");
      await create("b", {}, { labels: { hook: "silent" } });
      for (const hook of ["wrong-uid", "hang"])
        await send("POST", "", { body: object("b", {}, { labels: { hook } }), ...reworded });
      await create("c", { size: 2 });
      await create("c", { size: 2, colour: "red" });
    },
  },

  "a mutating webhook comes before validation": {
    mutating: [hook("shrink", { rules: [rule({ operations: ["*"] })] })],
    policies: [policy({ validations: [{ expression: "object.spec.size <= 5" }] })],
    act: (session) => oversize(session).then(() => session.send("DELETE", "/a?gracePeriodSeconds=3")),
  },

  "reinvocation, defaults after a patch, and selectors that see it": {
    mutating: [
      hook("tag-size", { reinvocationPolicy: "IfNeeded" }),
      hook("tag-size"),
      hook("unsize"),
      hook("allow", { objectSelector: { matchLabels: { seen: "yes" } } }),
    ],
    act: ({ create }) => create("a", { size: 3 }),
  },

  "patches that do harm": {
    mutating: ["spoil", "bad-patch"].map((name) => hook(name, { objectSelector: { matchLabels: { hook: name } } })),
    async act({ create, send, object, get }) {
      await create("a", {}, { labels: { hook: "spoil" } });
      await send("POST", "", { body: object("b", {}, { labels: { hook: "bad-patch" } }), ...reworded });
      await get("");
    },
  },
};

/** Rules for which a CRD is no judge, since its two versions have the same shape. */
export const inAnotherVersion: Rules = {
  mutating: [hook("finish", { rules: [rule({ apiVersions: ["v1"], operations: ["CREATE"] })] })],
  policies: [
    policy({
      matchConstraints: { resourceRules: [rule({ apiVersions: ["v1"] })] },
      validations: [
        {
          expression: "object.spec.parts.all(part, part.name != 'bad')",
          messageExpression: "string(object.spec.finish)",
        },
      ],
    }),
  ],
};
