import { SkillContractDocument, SkillValidationDocument } from "@living-skills/frontend-contract";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { useParam } from "../data/address";
import { useData } from "../data/reading";
import { words } from "../format";
import { to } from "../links";
import { Badge, Card, Code, Facts, Loaded, Notice } from "../parts";
import { Chips, Inferred, Sentence } from "./figures";
import { useSkillPlace } from "./place";
import { settings, termsOf, type Named, type Terms, type Value } from "./terms";

const TONES = { ERROR: "bad", WARNING: "warn", ADVICE: "plain" } as const;

export default function Contract() {
  const { id, asOf } = useSkillPlace();
  const query = useData(SkillContractDocument, { id, asOf });
  return (
    <Loaded query={query}>
      {({ skill }) =>
        skill && (
          <>
            {skill.current.legacy && (
              <Notice>
                This skill has no <code>skill.yaml</code>, so its contract is inferred and never blocks a run. To write
                one, run <code>living-skills skill migrate PATH</code>.
              </Notice>
            )}
            <div className="skill-overview">
              <Clauses terms={termsOf(skill.current)} version={skill.current.version} />
              <Validation version={skill.current.version} />
            </div>
            <details>
              <summary className="muted">The contract as JSON</summary>
              <Code value={skill.current.contract} />
            </details>
          </>
        )
      }
    </Loaded>
  );
}

const chips = (names: string[]) => names.length > 0 && <Chips names={names} />;

const described = (items: (Named & Value)[]) =>
  items.length > 0 && (
    <ul className="contract-items">
      {items.map(({ name, type, required, description }, index) => (
        <li key={index}>
          <code>{name}</code>{" "}
          <small>{[type, required != null && (required ? "required" : "optional")].filter(Boolean).join(", ")}</small>
          {description && <p className="muted">{description}</p>}
        </li>
      ))}
    </ul>
  );

const values = (byName: Record<string, Value>) =>
  described(Object.entries(byName).map(([name, value]) => ({ ...value, name })));

function Clauses({ terms, version }: { terms: Terms; version: string }) {
  const { keepingTime } = useSkillPlace();
  const { runtime } = terms;
  // A label, the contract's key that it comes from, and what that says.
  const groups: Record<string, [string, string, ReactNode][]> = {
    "What it does": [
      ["Id", "id", terms.id && <code>{terms.id}</code>],
      ["Version", "version", version],
      ["Capabilities", "capabilities", described(terms.capabilities.map((one) => ({ ...one, name: one.id })))],
      ["Takes", "inputs", values(terms.inputs)],
      ["Gives", "outputs", values(terms.outputs)],
    ],
    "What it needs": [
      ["Tools", "tools", chips(terms.tools.map((tool) => [tool.name, tool.version].join(" ").trim()))],
      ["Scripts", "scripts", chips(terms.scripts)],
      [
        "Other skills",
        "uses",
        terms.uses.length > 0 &&
          terms.uses.map((used, index) => (
            <p key={index}>
              <Link to={keepingTime(to.skill(used.id))}>{used.id}</Link> <small>{used.version}</small>
            </p>
          )),
      ],
      ["Sandbox", "runtime", runtime.sandbox],
      ["Workstation", "runtime", runtime.workstation],
      [
        "Network",
        "runtime",
        runtime.network && (
          <>
            {runtime.network.mode} {chips(runtime.network.hosts)}
          </>
        ),
      ],
      ["Reads", "runtime", chips(runtime.filesystem.read)],
      ["Writes", "runtime", chips(runtime.filesystem.write)],
      ["Credentials", "runtime", described(runtime.credentials)],
      ["MCP servers", "runtime", described(runtime.mcp)],
      ["Environment", "runtime", chips(settings(runtime.environment))],
    ],
    "How a run is checked": [
      ["Before", "preconditions", described(terms.preconditions)],
      ["After", "postconditions", described(terms.postconditions)],
      ["Evidence", "evidence", chips(terms.evidence.required)],
      ["Eval suite", "evaluation", terms.evaluation.suite && chips([terms.evaluation.suite])],
    ],
  };
  return (
    <div className="stack contract">
      {Object.entries(groups).map(([title, clauses]) => {
        const items = clauses
          .filter(([, , content]) => content)
          .map(([label, key, content]) => [
            label,
            <div key={label} className="contract-clause">
              <div className="grow">{content}</div>
              {terms.inferred.includes(key) && <Inferred />}
            </div>,
          ]);
        return (
          <Card key={title} title={title}>
            {items.length ? <Facts items={Object.fromEntries(items)} /> : <p className="muted">Nothing is stated.</p>}
          </Card>
        );
      })}
    </div>
  );
}

function Validation({ version }: { version: string }) {
  const { id } = useSkillPlace();
  const [strict, setStrict] = useParam("strict");
  const query = useData(SkillValidationDocument, { id, version, strict: !!strict }, { keepPrevious: true });
  const valid = query.data?.validateSkill.valid;
  return (
    <Card
      title="Validation"
      actions={valid != null && <Badge tone={valid ? "good" : "bad"}>{valid ? "valid" : "not valid"}</Badge>}
    >
      <label>
        <input type="checkbox" checked={!!strict} onChange={(event) => setStrict(event.target.checked ? "1" : null)} />
        Enforce the Agent Skills specification
      </label>
      <Loaded query={query}>
        {({ validateSkill: { findings } }) =>
          findings.length ? (
            <ul className="skill-list">
              {findings.map((finding, index) => (
                <li key={index}>
                  <span className="row">
                    <Badge tone={TONES[finding.severity]}>{words(finding.severity)}</Badge>
                    {finding.file !== "." && (
                      <small>{[finding.file, finding.line].filter(Boolean).join(", line ")}</small>
                    )}
                  </span>
                  <p>
                    <Sentence text={finding.message} />
                  </p>
                  <small>
                    <Sentence text={finding.remedy} />
                  </small>
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted">No errors, warnings or advice.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
