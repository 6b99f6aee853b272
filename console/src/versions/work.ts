/** An edit in progress. It is kept in the browser until it is published or discarded. */
import {
  VersionFileDocument,
  VersionPackageDocument,
  type Bump,
  type Client,
  type FileEditInput,
} from "@living-skills/frontend-contract";
import { useEffect, useRef, useState } from "react";

import { useSession } from "../data/session";
import { encoded } from "./bytes";

export interface Edit {
  path: string;
  /** Null removes the file. */
  text: string | null;
  /** The version that was edited, and the file's digest there unless it is new. */
  version: string;
  digest?: string;
}

export interface Work {
  edits: Edit[];
  problem?: string;
  expectedEffect?: string;
  bump?: Bump;
  /** The proposal that was last made of it. */
  proposalId?: string;
  isProposed?: boolean;
}

export type Change = (change: Partial<Work>) => void;

const NONE: Work = { edits: [] };

function saved(key: string): Work {
  try {
    return { ...NONE, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return NONE;
  }
}

export function useWork(skillId: string, draftId: string | undefined) {
  const { viewer } = useSession();
  const key = `living-skills.edit.${JSON.stringify([viewer.workspace, viewer.name, skillId, draftId])}`;
  const [work, setWork] = useState(() => saved(key));
  const [isKept, setKept] = useState(true);

  // A change that follows a request must not undo what was typed while it was under way.
  const latest = useRef(work);
  useEffect(() => {
    latest.current = work;
  }, [work]);

  // Two tabs share one edit, so that neither writes over the other's typing.
  useEffect(() => {
    const follow = (event: StorageEvent) => event.key === key && setWork(saved(key));
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, [key]);

  const change: Change = (part) => {
    const next = { ...latest.current, ...part };
    setWork(next);
    try {
      localStorage.setItem(key, JSON.stringify(next));
      setKept(true);
    } catch {
      setKept(false);
    }
  };
  function clear() {
    setWork(NONE);
    localStorage.removeItem(key);
  }
  return { work, change, clear, isKept };
}

/** The edits as a proposal takes them, and the whole package that they would make of that version. */
export async function assemble(client: Client, id: string, version: string, typed: Edit[]) {
  const { skill } = await client.request(VersionPackageDocument, { id, version });
  const files = new Map(skill?.version?.files.map((file) => [file.path, file]));
  const edits: FileEditInput[] = [];
  for (const { path, text } of typed) {
    const old = files.get(path);
    if (text === null) {
      if (files.delete(path)) edits.push({ path, delete: true });
      continue;
    }
    const read = old && (await client.request(VersionFileDocument, { id, version, path })).skill?.version?.file?.text;
    const content = encoded(text, old && read != null ? { text: read, content: old.content } : undefined);
    files.set(path, { path, content, executable: old?.executable ?? false });
    edits.push({ path, contentBase64: content });
  }
  return { edits, files: [...files.values()] };
}
