/** A contract as the API gives it: short forms are spelled out, and `skill.schema.json` has the rest. */
export interface Terms {
  id?: string;
  inputs: Record<string, Value>;
  outputs: Record<string, Value>;
  capabilities: { id: string; name?: string; description?: string }[];
  tools: Tool[];
  runtime: {
    sandbox?: string;
    workstation?: string;
    network?: { mode: string; hosts: string[] };
    filesystem: { read: string[]; write: string[] };
    credentials: Named[];
    mcp: Named[];
    environment: Record<string, unknown>;
  };
  preconditions: Named[];
  postconditions: Named[];
  evidence: { required: string[] };
  evaluation: { suite?: string };
  uses: { id: string; version?: string }[];
  scripts: string[];
  inferred: string[];
}

export interface Named {
  name: string;
  description?: string;
  required?: boolean;
}

export interface Value {
  type?: string;
  required?: boolean;
  description?: string;
}

interface Tool extends Named {
  version?: string;
  permissions: string[];
  constraints: Record<string, unknown>;
}

export const termsOf = (version: { contract: unknown }) => version.contract as Terms;

/** `{max_calls: 1}` reads "max_calls: 1", and a name with no value stands alone. */
export const settings = (values: Record<string, unknown>) =>
  Object.entries(values).map(([name, value]) =>
    value == null ? name : `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
