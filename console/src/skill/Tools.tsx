import { SkillToolsDocument } from "@living-skills/frontend-contract";

import { useData } from "../data/reading";
import { Card, Loaded, Table } from "../parts";
import { Chips, Gaps, Inferred } from "./figures";
import { useSkillPlace } from "./place";
import { settings, termsOf } from "./terms";

const listed = (names: string[]) => (names.length ? <Chips names={names} /> : <span className="muted">–</span>);

export default function Tools() {
  const { id, asOf } = useSkillPlace();
  const query = useData(SkillToolsDocument, { id, asOf });
  return (
    <Loaded query={query}>
      {({ skill }) => {
        if (!skill) return null;
        const { tools, inferred } = termsOf(skill.current);
        const isInferred = inferred.includes("tools");
        return (
          <>
            <Card title={<>Declared {isInferred && <Inferred />}</>}>
              {tools.length ? (
                <>
                  <p className="muted">The contract asks for these. Only the workspace’s policy grants them.</p>
                  <Table columns={["Tool", "Version", "Need", "Permissions", "Constraints"]}>
                    {tools.map((tool, index) => (
                      <tr key={index}>
                        <td>
                          <code>{tool.name}</code>
                          {tool.description && <p className="muted">{tool.description}</p>}
                        </td>
                        <td>{tool.version ?? <span className="muted">any</span>}</td>
                        <td>{isInferred ? "not enforced" : tool.required ? "required" : "optional"}</td>
                        <td>{listed(tool.permissions)}</td>
                        <td>{listed(settings(tool.constraints))}</td>
                      </tr>
                    ))}
                  </Table>
                </>
              ) : (
                <p className="muted">
                  The contract names no tools. List them under <code>tools</code> in <code>skill.yaml</code>.
                </p>
              )}
            </Card>
            <Card title="Used but not declared">
              {skill.undeclaredTools.length ? (
                <>
                  <p className="muted">Runs of this version called these. Declare those that the skill needs.</p>
                  <Gaps noun="Tool" gaps={skill.undeclaredTools} />
                </>
              ) : (
                <p className="muted">No run of this version has called a tool outside the contract.</p>
              )}
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
