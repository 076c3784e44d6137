import { parseIp } from "../../go/address.js";

const ATOM = /[\w!#$%&'*+\-/=?^`{|}~.\u0080-\uffff]+/y;
const QUOTED = /"((?:[\t !#-[\]-~\u0080-\uffff]|\\[\t -~\u0080-\uffff])*)"/y;
const LITERAL = /\[([!-Z^-~\u0080-\uffff]*)\]/y;
const UNKNOWN_CHARSET = /=\?(?!(utf-8|iso-8859-1|us-ascii)\?)[^?\s]+\?[qb]\?[^?\s]*\?=(?=[ \t<])/iy;
const BLANKS = /[ \t]*/y;

/**
 * One RFC 5322 address, as Go's net/mail accepts it: bare, with a display name, or as a group of one.
 * https://pkg.go.dev/net/mail#ParseAddress
 */
export function isEmail(text: string): boolean {
  const reader = new AddressReader(text);
  return reader.address(true) && reader.comments() && reader.isDone;
}

/** Each method reads one thing and says whether it was there. */
class AddressReader {
  private offset = 0;

  constructor(private readonly text: string) {}

  get isDone(): boolean {
    return this.offset >= this.text.length;
  }

  address(mayBeGroup: boolean): boolean {
    const start = this.offset;
    if (this.mailbox()) return true;
    this.offset = start;
    this.take(BLANKS);
    if (this.text[this.offset] !== "<" && !this.displayName()) return false;
    this.take(BLANKS);
    if (mayBeGroup && this.take(/:/y)) return this.address(false) && this.comments() && this.has(/;/y);
    return this.has(/</y) && this.mailbox() && this.has(/>/y);
  }

  comments(): boolean {
    for (this.take(BLANKS); this.has(/\(/y); this.take(BLANKS)) {
      for (let depth = 1; depth > 0; this.offset++) {
        if (this.isDone) return false;
        const character = this.text[this.offset];
        if (character === "\\") this.offset++;
        else depth += character === "(" ? 1 : character === ")" ? -1 : 0;
      }
    }
    return true;
  }

  private mailbox(): boolean {
    this.take(BLANKS);
    const hasLocalPart = this.text[this.offset] === '"' ? Boolean(this.take(QUOTED)?.[1]) : this.dotAtom();
    if (!hasLocalPart || !this.has(/@[ \t]*/y)) return false;
    if (this.text[this.offset] !== "[") return this.dotAtom();
    return parseIp(this.take(LITERAL)?.[1] ?? "") !== undefined;
  }

  private displayName(): boolean {
    if (this.has(UNKNOWN_CHARSET)) return false;
    let words = 0;
    while (this.has(ATOM) || this.has(QUOTED)) {
      words++;
      if (!this.comments()) return false;
    }
    return words > 0;
  }

  private dotAtom(): boolean {
    const atom = this.take(ATOM)?.[0];
    return atom !== undefined && !/^\.|\.\.|\.$/.test(atom);
  }

  private has(token: RegExp): boolean {
    return this.take(token) !== null;
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.offset;
    const match = token.exec(this.text);
    if (match) this.offset = token.lastIndex;
    return match;
  }
}
