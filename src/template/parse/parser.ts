import { MAX_NESTING } from "../../values/json.js";
import { failSyntax } from "../failure.js";
import { exceed } from "../limits.js";
import { tokenize, type TemplateToken } from "./lexer.js";
import { readCharacter, readNumber, readString } from "./literals.js";
import type { ConditionalBranch, Command, Operand, Pipeline, Statement, TemplateTree } from "./tree.js";

const KEYWORDS = new Set(["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"]);
const CONSTANTS = new Set<Operand["kind"]>(["bool", "dot", "nil", "number", "string"]);

/**
 * Parses Go's text/template, as https://go.dev/src/text/template/parse/parse.go does. `checkFunction` throws for a name
 * that may not be called.
 */
export function parseTemplate(source: string, checkFunction: (name: string, offset: number) => void): TemplateTree {
  return new TemplateParser(source, checkFunction).parse();
}

const isBlank = (body: Statement[]): boolean => body.every((node) => node.kind === "text" && node.text.trim() === "");

class TemplateParser {
  private readonly tokens: TemplateToken[];
  private readonly eof: TemplateToken;
  private readonly checkFunction: (name: string, offset: number) => void;
  private readonly tree: TemplateTree = { body: [], definitions: new Map(), functions: new Set() };
  private position = 0;
  private variables = ["$"];
  private loops = 0;
  private depth = 0;

  constructor(source: string, checkFunction: (name: string, offset: number) => void) {
    this.tokens = tokenize(source);
    this.eof = { kind: "eof", text: "", offset: source.length, isSpaced: false };
    this.checkFunction = checkFunction;
  }

  parse(): TemplateTree {
    while (this.peek() !== this.eof) {
      if (this.accept("define")) {
        const name = this.expect("string", "the template's name in quotes");
        this.expect("}}");
        this.define(name);
      } else {
        this.tree.body.push(this.statement());
      }
    }
    return this.tree;
  }

  private peek(ahead = 0): TemplateToken {
    return this.tokens[this.position + ahead] ?? this.eof;
  }

  private next(): TemplateToken {
    return this.tokens[this.position++] ?? this.eof;
  }

  private expect(kind: TemplateToken["kind"], description = `"${kind}"`): TemplateToken {
    const token = this.next();
    return token.kind === kind ? token : failSyntax(`expected ${description}, found ${token.text}`, token.offset);
  }

  private isAt(keyword: string): boolean {
    return this.peek().kind === "{{" && this.peek(1).text === keyword;
  }

  /** Takes the start of an action if it has this keyword. */
  private accept(keyword: string): boolean {
    if (!this.isAt(keyword)) return false;
    this.position += 2;
    return true;
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) exceed(`the template nests more than ${MAX_NESTING} deep`, this.peek().offset);
    const result = read();
    this.depth--;
    return result;
  }

  /** Reads up to the next `else` or `end`. */
  private body(opener: TemplateToken): Statement[] {
    return this.nested(() => {
      const body: Statement[] = [];
      while (!this.isAt("end") && !this.isAt("else")) {
        if (this.peek() === this.eof) failSyntax(`${opener.text} has no {{ end }}`, opener.offset);
        body.push(this.statement());
      }
      return body;
    });
  }

  private end(): void {
    if (!this.accept("end")) failSyntax("expected {{ end }}, found {{ else }}", this.peek().offset);
    this.expect("}}");
  }

  private define(token: TemplateToken): void {
    const { variables, loops } = this;
    this.variables = ["$"];
    this.loops = 0;
    const body = this.body(token);
    this.end();
    this.variables = variables;
    this.loops = loops;
    const name = readString(token);
    if (isBlank(this.tree.definitions.get(name) ?? [])) this.tree.definitions.set(name, body);
    else if (!isBlank(body)) failSyntax(`template ${token.text} is defined twice`, token.offset);
  }

  private statement(): Statement {
    const { kind, text, offset } = this.next();
    if (kind === "text") return { kind, text, offset };
    if (!KEYWORDS.has(this.peek().text)) return { kind: "action", pipeline: this.pipeline("}}"), offset };
    const keyword = this.next();
    switch (keyword.text) {
      case "if":
      case "with":
        return this.conditional(keyword.text, keyword);
      case "range":
        return this.range(keyword);
      case "template":
      case "block":
        return this.invocation(keyword);
      case "break":
      case "continue":
        this.expect("}}");
        if (this.loops === 0) failSyntax(`{{ ${keyword.text} }} is outside a range`, offset);
        return { kind: keyword.text, offset };
      default:
        return failSyntax(`unexpected {{ ${keyword.text} }}`, offset);
    }
  }

  private conditional(kind: "if" | "with", keyword: TemplateToken): Statement {
    const outer = this.variables.length;
    const branches: ConditionalBranch[] = [];
    for (;;) {
      branches.push({ pipeline: this.pipeline("}}"), body: this.body(keyword) });
      if (!this.isAt("else") || this.peek(2).text !== kind) break;
      this.position += 3;
    }
    const otherwise = this.otherwise(keyword);
    this.variables.length = outer;
    return { kind, branches, otherwise, offset: keyword.offset };
  }

  private range(keyword: TemplateToken): Statement {
    const outer = this.variables.length;
    const pipeline = this.pipeline("}}", 2);
    this.loops++;
    const body = this.body(keyword);
    this.loops--;
    const otherwise = this.otherwise(keyword);
    this.variables.length = outer;
    return { kind: "range", pipeline, body, otherwise, offset: keyword.offset };
  }

  private otherwise(keyword: TemplateToken): Statement[] {
    let body: Statement[] = [];
    if (this.accept("else")) {
      this.expect("}}");
      body = this.body(keyword);
    }
    this.end();
    return body;
  }

  private invocation(keyword: TemplateToken): Statement {
    const name = this.expect("string", "the template's name in quotes");
    let pipeline: Pipeline | undefined;
    if (keyword.text === "template" && this.peek().kind === "}}") this.next();
    else pipeline = this.pipeline("}}");
    if (keyword.text === "block") this.define(name);
    return { kind: "template", name: readString(name), pipeline, offset: keyword.offset };
  }

  private pipeline(closer: "}}" | ")", maxVariables = 1): Pipeline {
    const { offset } = this.peek();
    const variables: string[] = [];
    let assigns = false;
    if (this.peek().kind === "variable" && [":=", "=", ","].includes(this.peek(1).kind)) {
      variables.push(this.next().text);
      if (maxVariables > 1 && this.peek().kind === ",") {
        this.next();
        variables.push(this.expect("variable", "a variable").text);
      }
      assigns = this.peek().kind === "=";
      this.expect(assigns ? "=" : ":=");
      this.variables.push(...variables);
    }
    const commands: Command[] = [];
    while (this.peek().kind !== closer) {
      const command = this.command();
      if (commands.length > 0 && CONSTANTS.has(command.head.kind)) {
        failSyntax('only a function can follow "|"', command.head.offset);
      }
      if (commands.push(command) > MAX_NESTING) exceed(`a pipeline has more than ${MAX_NESTING} stages`, offset);
      if (this.peek().kind !== "|") break;
      this.next();
    }
    this.expect(closer);
    if (commands.length === 0) failSyntax("a value is missing", offset);
    return { variables, assigns, commands, offset };
  }

  private command(): Command {
    const head = this.operand();
    const args: Operand[] = [];
    for (let token = this.peek(); !["|", ")", "}}"].includes(token.kind); token = this.peek()) {
      if (!token.isSpaced) failSyntax(`unexpected ${token.text}; put a space between arguments`, token.offset);
      args.push(this.operand());
    }
    return { head, args };
  }

  private operand(): Operand {
    const { kind, offset } = this.peek();
    const names = kind === "field" ? [this.next().text.slice(1)] : [];
    const receiver: Operand = kind === "field" ? { kind: "dot", offset } : this.term();
    while (this.peek().kind === "field" && !this.peek().isSpaced) names.push(this.next().text.slice(1));
    if (names.length === 0) return receiver;
    if (kind !== "field" && CONSTANTS.has(receiver.kind)) failSyntax("a constant has no fields", offset);
    return { kind: "fields", receiver, names, offset };
  }

  private term(): Operand {
    const token = this.next();
    const { kind, text, offset } = token;
    if (kind === "dot") return { kind, offset };
    if (kind === "string") return { kind, value: readString(token), offset };
    if (kind === "number") return { kind, value: readNumber(token), offset };
    if (kind === "char") return { kind: "number", value: readCharacter(token), offset };
    if (kind === "(") return { kind: "group", pipeline: this.nested(() => this.pipeline(")")), offset };
    if (kind === "variable") {
      if (this.variables.lastIndexOf(text) < 0) failSyntax(`undefined variable ${text}`, offset);
      return { kind, name: text, offset };
    }
    if (kind !== "word" || KEYWORDS.has(text)) failSyntax(`unexpected ${text}`, offset);
    if (text === "nil") return { kind: text, offset };
    if (text === "true" || text === "false") return { kind: "bool", value: text === "true", offset };
    this.checkFunction(text, offset);
    this.tree.functions.add(text);
    return { kind: "function", name: text, offset };
  }
}
