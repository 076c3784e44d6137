import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { messageOf } from "../../errors/errors.js";
import { type FileDrafts, isEdited, withDisk, withSaved } from "../drafts.js";
import type { Files } from "../engine/types.js";
import type { FileEdit, FolderSnapshot } from "../files.js";

/** Polling, unlike a file system's events, also sees a folder that is replaced, as a checkout or an editor does. */
const POLL_MS = 500;

/** The package's files as they are in the page, and the way to the disk. */
export interface PageWorkspace {
  /** Absent until the files have been read once. */
  dir: string | undefined;
  drafts: FileDrafts;
  files: Files;
  /** The paths of the files with unsaved edits. */
  edited: string[];
  /** Why the disk cannot be read or written, in whole or in part. */
  diskErrors: string[];
  edit: (path: string, text: string) => void;
  /** Gives up the edits to a file, for what is on disk. */
  discard: (path: string) => void;
  save: () => void;
  /** Writes a new file at once. Resolves to whether it did. */
  create: (path: string, text: string) => Promise<boolean>;
}

/** Moves the token out of the address, so that it is in no history or screenshot. It lasts as long as the tab. */
function currentToken(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given !== null) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token") ?? "";
}

async function request(init: { method?: string; body?: string; headers?: Record<string, string> }): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${currentToken()}` };
  const response = await fetch("api/files", { ...init, headers }).catch((cause: unknown) => {
    throw new Error("cozyschema is not running any more; your edits stay in this page", { cause });
  });
  if (!response.ok && response.status !== 304) throw new Error(await response.text());
  return response;
}

const snapshotIn = (response: Response): Promise<FolderSnapshot> => response.json() as Promise<FolderSnapshot>; // Our own server's.

export function useWorkspace(): PageWorkspace {
  const [drafts, setDrafts] = useState<FileDrafts>(new Map());
  const [snapshot, setSnapshot] = useState<FolderSnapshot>();
  const [readError, setReadError] = useState<string>();
  const [saveError, setSaveError] = useState<string>();
  // Requests take turns. An answer from before a save would otherwise look like a change on disk that undoes it.
  const lastRequest = useRef<Promise<unknown>>(Promise.resolve());
  const inTurn = useCallback(<T>(work: () => Promise<T>): Promise<T> => {
    const turn = lastRequest.current.then(work);
    lastRequest.current = turn.catch(() => undefined);
    return turn;
  }, []);
  const knownTag = useRef("");

  useEffect(() => {
    let timer: number | undefined;
    async function look(): Promise<void> {
      const response = await request({ headers: { "If-None-Match": knownTag.current } });
      setReadError(undefined);
      if (response.status === 304) return;
      const latest = await snapshotIn(response);
      knownTag.current = response.headers.get("ETag") ?? "";
      setSnapshot(latest);
      setDrafts((before) => withDisk(before, latest.files));
    }
    function poll(): void {
      void inTurn(look)
        .catch((error: unknown) => setReadError(messageOf(error)))
        .then(() => (timer = window.setTimeout(poll, POLL_MS)));
    }
    poll();
    return () => clearTimeout(timer);
  }, [inTurn]);

  const isSaving = useRef(false);
  async function write(edits: FileEdit[]): Promise<boolean> {
    isSaving.current = true;
    try {
      await inTurn(async () => {
        const response = await request({ method: "PUT", body: JSON.stringify(edits) });
        const latest = await snapshotIn(response);
        knownTag.current = response.headers.get("ETag") ?? "";
        setSnapshot(latest);
        setDrafts((before) => withSaved(before, edits, latest.files));
      });
      setSaveError(undefined);
      return true;
    } catch (error) {
      setSaveError(messageOf(error));
      return false;
    } finally {
      isSaving.current = false;
    }
  }

  const edit = useCallback((path: string, text: string) => {
    setSaveError(undefined);
    setDrafts((before) => new Map(before).set(path, { base: undefined, ...before.get(path), text }));
  }, []);

  // The engine is asked again only when a text changes, and not when one is merely saved.
  const textsKey = JSON.stringify([...drafts].map(([path, { text }]) => [path, text]));
  const files = useMemo(() => new Map([...drafts].map(([path, { text }]) => [path, text])), [textsKey]);
  const unsaved = [...drafts].filter(([, draft]) => isEdited(draft));
  return {
    dir: snapshot?.dir,
    drafts,
    files,
    edited: unsaved.map(([path]) => path),
    diskErrors: [readError, saveError, ...(snapshot?.unreadable ?? [])].filter((text) => text !== undefined),
    edit,
    discard(path) {
      setSaveError(undefined);
      setDrafts((before) => {
        const others = new Map(before);
        others.delete(path);
        return withDisk(others, snapshot?.files ?? []);
      });
    },
    save() {
      if (unsaved.length === 0 || isSaving.current) return;
      void write(unsaved.map(([path, { text, base }]) => ({ path, text, base: base?.revision ?? null })));
    },
    create: (path, text) => write([{ path, text, base: null }]),
  };
}
