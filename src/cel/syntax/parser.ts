import { CompileError } from "../errors.js";
import { countCharacters } from "../../go/bytes.js";
import { fitsInt, MAX_UINT, Uint, type Datum } from "../runtime/value.js";
import { childrenOf, type Element, type Expression } from "./ast.js";
import { readToken, type CelToken } from "./lexer.js";
import { expandMacro } from "./macros.js";

/**
 * Both limits are cel-go's: https://github.com/google/cel-go/blob/v0.26.0/parser/parser.go
 * Every walk over an expression may recurse this deep.
 */
const MAX_DEPTH = 250;
const MAX_LENGTH = 100_000;

const CONSTANTS = new Map<string, Datum>([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const KEYWORDS = new Set([...CONSTANTS.keys(), "in"]);
/** Words that cannot name a variable. All but the keywords may follow a dot. */
export const RESERVED_WORDS: ReadonlySet<string> = new Set([
  ...KEYWORDS,
  ..."as break const continue else for function if import let loop namespace package return var void while".split(" "),
]);

/** From the loosest to the tightest. */
const BINARY_OPERATORS = [
  ["<", "<=", ">", ">=", "==", "!=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
];

/** `isDeclared` tells a name with dots in it, such as `sets.contains`, from a field or a method. */
export function parseExpression(source: string, isDeclared: (name: string) => boolean): Expression {
  if (countCharacters(source) > MAX_LENGTH) {
    throw new CompileError(`the expression is longer than ${MAX_LENGTH} characters`, 0);
  }
  const root = new CelParser(source, isDeclared).whole();
  assertShallow(root, 0);
  return root;
}

function tooDeep(offset: number): CompileError {
  return new CompileError(`the expression nests more than ${MAX_DEPTH} deep`, offset);
}

/** A chain such as `a + b + c` nests in the tree, though it is parsed by a loop. */
function assertShallow(node: Expression, depth: number): void {
  if (depth > MAX_DEPTH) throw tooDeep(node.offset);
  for (const child of childrenOf(node)) assertShallow(child, depth + 1);
}

function dottedName(node: Expression, last: string): string | undefined {
  if (node.kind === "name") return `${node.name}.${last}`;
  const isPlainField = node.kind === "selection" && node.mode === "value" && node.operand.kind === "name";
  return isPlainField ? dottedName(node.operand, `${node.field}.${last}`) : undefined;
}

function operator(name: string, args: Expression[], offset: number): Expression {
  return { kind: "call", name, isMethod: false, args, offset };
}

class CelParser {
  private token: CelToken;
  private depth = 0;

  constructor(
    private readonly source: string,
    private readonly isDeclared: (name: string) => boolean,
  ) {
    this.token = readToken(source, 0);
  }

  whole(): Expression {
    const root = this.expression();
    if (this.token.kind !== "end") throw this.unexpected("an operator");
    return root;
  }

  private peek(): CelToken {
    return readToken(this.source, this.token.offset + this.token.text.length);
  }

  private next(): CelToken {
    const current = this.token;
    this.token = this.peek();
    return current;
  }

  private accept(text: string): boolean {
    if (this.token.text !== text) return false;
    this.next();
    return true;
  }

  private expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`'${text}'`);
  }

  private unexpected(wanted: string): CompileError {
    const found = this.token.kind === "end" ? "the end" : JSON.stringify(this.token.text);
    return new CompileError(`Syntax error: expected ${wanted} but found ${found}`, this.token.offset);
  }

  private expression(): Expression {
    if (++this.depth > MAX_DEPTH) throw tooDeep(this.token.offset);
    let node = this.logic("||");
    const { offset } = this.token;
    if (this.accept("?")) {
      const whenTrue = this.logic("||");
      this.expect(":");
      node = { kind: "choice", condition: node, whenTrue, whenFalse: this.expression(), offset };
    }
    this.depth--;
    return node;
  }

  private logic(symbol: "&&" | "||"): Expression {
    const operand = (): Expression => (symbol === "||" ? this.logic("&&") : this.binary(0));
    const first = operand();
    const { offset } = this.token;
    const operands = [first];
    while (this.accept(symbol)) operands.push(operand());
    return operands.length === 1 ? first : { kind: "logic", operator: symbol, operands, offset };
  }

  private binary(level: number): Expression {
    const symbols = BINARY_OPERATORS[level];
    if (symbols === undefined) return this.unary();
    let left = this.binary(level + 1);
    while (symbols.includes(this.token.text)) {
      const { text, offset } = this.next();
      left = operator(text === "in" ? "@in" : `_${text}_`, [left, this.binary(level + 1)], offset);
    }
    return left;
  }

  private unary(): Expression {
    const { text, offset } = this.token;
    if ((text !== "!" && text !== "-") || this.isAtNegativeNumber()) return this.member();
    let count = 0;
    while (this.accept(text)) count++;
    const operand = this.member();
    return count % 2 === 0 ? operand : operator(`${text}_`, [operand], offset);
  }

  private isAtNegativeNumber(): boolean {
    return this.token.text === "-" && ["int", "double"].includes(this.peek().kind);
  }

  private member(): Expression {
    let node = this.primary();
    for (;;) {
      const { offset } = this.token;
      if (this.accept(".")) {
        node = this.afterDot(node, offset);
      } else if (this.accept("[")) {
        node = operator(this.accept("?") ? "_[?_]" : "_[_]", [node, this.expression()], offset);
        this.expect("]");
      } else if (this.token.text === "{") {
        throw new CompileError("a rule cannot construct an object", offset);
      } else {
        return node;
      }
    }
  }

  private afterDot(operand: Expression, offset: number): Expression {
    const isOptional = this.accept("?");
    if (this.token.kind !== "word" || KEYWORDS.has(this.token.text)) throw this.unexpected("a name");
    const field = this.next().text;
    if (isOptional) return { kind: "selection", operand, field, mode: "optional", offset };
    const name = dottedName(operand, field);
    if (name !== undefined && this.isDeclared(name)) return this.nameOrCall(name, operand.offset);
    if (!this.accept("(")) return { kind: "selection", operand, field, mode: "value", offset };
    return expandMacro({ kind: "call", name: field, isMethod: true, args: [operand, ...this.args()], offset });
  }

  private nameOrCall(name: string, offset: number): Expression {
    if (!this.accept("(")) return { kind: "name", name, offset };
    return expandMacro({ kind: "call", name, isMethod: false, args: this.args(), offset });
  }

  private args(): Expression[] {
    if (this.accept(")")) return [];
    const args = [this.expression()];
    while (this.accept(",")) args.push(this.expression());
    this.expect(")");
    return args;
  }

  private primary(): Expression {
    const { offset } = this.token;
    const value = this.literal();
    if (value !== undefined) return { kind: "literal", value, offset };
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (this.accept("[")) return { kind: "list", elements: this.elements("]", (element) => element), offset };
    if (this.accept("{")) {
      const elements = this.elements("}", ({ value: key, isOptional }) => {
        this.expect(":");
        return { key, value: this.expression(), isOptional };
      });
      return { kind: "map", elements, offset };
    }
    this.accept(".");
    if (this.token.kind !== "word") throw this.unexpected("a value");
    if (RESERVED_WORDS.has(this.token.text)) throw new CompileError(`reserved identifier: ${this.token.text}`, offset);
    return this.nameOrCall(this.next().text, offset);
  }

  private elements<T>(closing: string, finish: (start: Element) => T): T[] {
    const elements: T[] = [];
    if (!this.accept(",")) {
      while (this.token.text !== closing) {
        elements.push(finish({ isOptional: this.accept("?"), value: this.expression() }));
        if (!this.accept(",")) break;
      }
    }
    this.expect(closing);
    return elements;
  }

  private literal(): Datum | undefined {
    const isNegative = this.isAtNegativeNumber() && this.accept("-");
    const { token } = this;
    let value: Datum | undefined;
    if (token.kind === "quoted") {
      value = token.value;
    } else if (token.kind === "double") {
      const magnitude = Number(token.text);
      if (Number.isFinite(magnitude)) value = isNegative ? -magnitude : magnitude;
    } else if (token.kind === "int") {
      const integer = BigInt(token.text) * (isNegative ? -1n : 1n);
      if (fitsInt(integer)) value = integer;
    } else if (token.kind === "uint") {
      const integer = BigInt(token.text.slice(0, -1));
      if (integer <= MAX_UINT) value = new Uint(integer);
    } else if (CONSTANTS.has(token.text)) {
      value = CONSTANTS.get(token.text);
    } else {
      return undefined;
    }
    if (value === undefined) throw new CompileError(`invalid ${token.kind} literal: it is out of range`, token.offset);
    this.next();
    return value;
  }
}
