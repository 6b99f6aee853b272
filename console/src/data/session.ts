import type { Client, Role, ViewerQuery } from "@living-skills/frontend-contract";
import { createContext, use } from "react";

export interface Session {
  client: Client;
  viewer: ViewerQuery["viewer"];
  /** The log's position before any page was read. */
  position: number;
  signOut(reason?: string): void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("This needs a SessionGate around it.");
  return session;
}

const RANKS: Role[] = ["READER", "AGENT", "OPERATOR", "ADMIN"];

/** Only for hiding controls. The server decides. */
export function useMay(role: Role): boolean {
  return RANKS.indexOf(useSession().viewer.role) >= RANKS.indexOf(role);
}
