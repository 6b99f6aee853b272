import {
  LearnedSkillListDocument,
  LearningAgentListDocument,
  LearningAgentStandingDocument,
  LearningWorkspaceDocument,
  type LearningControlPartsFragment as Settings,
} from "@living-skills/frontend-contract";
import { Link } from "react-router";

import { usePathPart } from "../data/address";
import { useData, usePages } from "../data/reading";
import { useMay } from "../data/session";
import { counted, number, words } from "../format";
import { to } from "../links";
import { Badge, Card, Code, Empty, Loaded, More, Notice, PageHeader, State, Table, Time } from "../parts";
import { Budget } from "./Budget";
import { Controls, MasterSwitch } from "./Controls";
import { Fold } from "./Fold";
import { LearnedSkillDetail } from "./LearnedSkill";
import "./learning.css";
import { Passes } from "./Passes";

export default function Learning() {
  const name = usePathPart("agent");
  const maySee = useMay("AGENT");
  const query = useData(LearningWorkspaceDocument, {}, { enabled: maySee });
  if (!maySee)
    return (
      <>
        <PageHeader title="Learning" />
        <Notice>Controls and reports hold agents' own files and transcripts, so a reader cannot see them.</Notice>
        <LearnedSkills agent={name || undefined} />
      </>
    );
  return (
    <Loaded query={query}>
      {({ learningControls }) =>
        name ? (
          <Agent key={name} name={name} workspace={learningControls} />
        ) : (
          <Workspace workspace={learningControls} />
        )
      }
    </Loaded>
  );
}

function Workspace({ workspace }: { workspace: Settings }) {
  const isOperator = useMay("OPERATOR");
  return (
    <>
      <PageHeader title="Learning">What agents learn from their own work, and how freely they may.</PageHeader>
      <MasterSwitch enabled={workspace.enabled} />
      {isOperator && <Budget />}
      <Agents />
      <LearnedSkills />
      <Passes enabled={workspace.enabled} />
      <Controls workspace={workspace} />
    </>
  );
}

function Agent({ name, workspace }: { name: string; workspace: Settings }) {
  const isOperator = useMay("OPERATOR");
  const query = useData(LearningAgentStandingDocument, { name });
  const back = <Link to="/learning">Learning</Link>;
  return (
    <Loaded query={query}>
      {({ learningAgent: agent }) => {
        if (!agent) return <Empty title="There is no such agent">{back}</Empty>;
        const waiting = agent.reviewQueue.totalCount;
        return (
          <>
            <PageHeader
              title={name}
              above={back}
              beside={!agent.active && <Badge tone="warn">no active token</Badge>}
              actions={
                !!waiting && (
                  <Link className="button" to="/review">
                    Review {counted(waiting, "change")}
                  </Link>
                )
              }
            >
              {agent.unreadTurns
                ? `${counted(agent.unreadTurns, "journal turn")} to read.`
                : "No journal turn waits to be read."}
            </PageHeader>
            {!workspace.enabled && <MasterSwitch enabled={false} />}
            {isOperator && <Budget agent={agent} />}
            <LearnedSkills agent={name} />
            <Passes agent={name} enabled={workspace.enabled} />
            <Controls workspace={workspace} agent={agent} />
          </>
        );
      }}
    </Loaded>
  );
}

function Agents() {
  const pages = usePages(LearningAgentListDocument, {}, (answer) => answer.learningAgents);
  return (
    <Card title="Agents">
      <Loaded query={pages}>
        {(agents) =>
          agents.length ? (
            <Table columns={["Agent", "Controls", "Deep runs today", "Unread turns", "To review"]}>
              {agents.map(({ name, active, controls, deepRunsToday, unreadTurns, reviewQueue }) => (
                <tr key={name}>
                  <td>
                    <Link to={to.agent(name)}>{name}</Link> {!active && <Badge>no active token</Badge>}
                  </td>
                  <td>
                    {words(controls.mode)}, {words(controls.preset)}{" "}
                    {controls.overridden.length > 0 && (
                      <Badge tone="info">{counted(controls.overridden.length, "override")}</Badge>
                    )}
                  </td>
                  <td>
                    {deepRunsToday} of {controls.dailyCap}
                  </td>
                  <td>{number(unreadTurns)}</td>
                  <td>{reviewQueue.totalCount ? <Link to="/review">{reviewQueue.totalCount}</Link> : 0}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty title="No agent is connected">
              <Code value="living-skills connect --help" />
            </Empty>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function LearnedSkills({ agent }: { agent?: string }) {
  const pages = usePages(LearnedSkillListDocument, { agent }, (answer) => answer.learnedSkills);
  return (
    <Card title="Learned skills">
      <Loaded query={pages}>
        {(skills) => (
          <div>
            {!skills.length && (
              <p className="muted">
                None yet. Run <code>living-skills learn watch</code> beside an agent to let it learn from its
                transcripts.
              </p>
            )}
            {skills.map((skill) => (
              <Fold
                key={skill.id}
                param="skill"
                id={skill.id}
                summary={
                  <>
                    <strong>{skill.name}</strong>
                    <Badge>{skill.origin ? `fork of ${skill.origin.version}` : "new skill"}</Badge>
                    {skill.state !== "SERVING" && <State value={skill.state} />}
                    {skill.conflicts.length > 0 && (
                      <Badge tone="warn">{counted(skill.conflicts.length, "conflict")}</Badge>
                    )}
                    <small className="trailing">
                      {!agent && `${skill.agent} · `}
                      <Time value={skill.updatedAt} />
                    </small>
                  </>
                }
              >
                <LearnedSkillDetail agent={skill.agent} name={skill.name} />
              </Fold>
            ))}
          </div>
        )}
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
