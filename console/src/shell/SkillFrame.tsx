import { SkillHeadingDocument, SkillHeadingUpdatesDocument } from "@living-skills/frontend-contract";
import { History, TrendingUp, Waypoints } from "lucide-react";
import { Suspense } from "react";
import { Link, NavLink, Outlet } from "react-router";

import { useAsOf, useInTime, usePathPart } from "../data/address";
import { useFollowed } from "../data/following";
import { useMay } from "../data/session";
import { to } from "../links";
import { Badge, Empty, Loaded, Loading, PageHeader } from "../parts";
import { ScrollingNav } from "./ScrollingNav";

const TABS = [
  "Overview",
  "Contract",
  "Capabilities",
  "Tools",
  "Executions",
  "Verdicts",
  "Memory",
  "Evaluations",
  "Examples",
  "Trials",
  "Evolution",
  "Versions",
];

export function SkillFrame() {
  const id = usePathPart("skillId");
  return <Skill key={id} id={id} />;
}

function Skill({ id }: { id: string }) {
  const asOf = useAsOf();
  // The tab stays mounted while another time loads, and so keeps its place.
  const query = useFollowed(SkillHeadingDocument, SkillHeadingUpdatesDocument, { id, asOf }, { keepPrevious: true });
  const isOperator = useMay("OPERATOR");
  const inTime = useInTime();
  return (
    <Loaded query={query}>
      {({ skill }) =>
        skill ? (
          <>
            <PageHeader
              title={skill.name}
              above={
                <>
                  <Link to={inTime("/")}>Library</Link> / {skill.id}
                </>
              }
              beside={
                <>
                  <Badge>{skill.current.version}</Badge>
                  {skill.archived && <Badge tone="warn">archived</Badge>}
                </>
              }
              actions={
                <>
                  <NavLink className="button" to={inTime(to.skill(id, "improvements"))}>
                    <TrendingUp /> {isOperator ? "Improve" : "Improvements"}
                  </NavLink>
                  <NavLink className="button" to={inTime(to.skill(id, "timeline"))}>
                    <History /> Timeline
                  </NavLink>
                  <Link className="button" to={inTime(to.graph("SKILL", id))}>
                    <Waypoints /> Graph
                  </Link>
                </>
              }
            >
              {skill.description}
            </PageHeader>
            <ScrollingNav className="tabs" aria-label="Skill">
              {TABS.map((tab, index) => (
                <NavLink
                  key={tab}
                  end={!index}
                  className={tab === "Memory" ? "memory-tab" : ""}
                  to={inTime(to.skill(id, index ? tab.toLowerCase() : ""))}
                >
                  {tab}
                </NavLink>
              ))}
            </ScrollingNav>
            <Suspense fallback={<Loading />}>
              <Outlet />
            </Suspense>
          </>
        ) : (
          <Empty title={asOf ? "This skill did not exist yet" : "There is no such skill"}>
            <Link to={inTime("/")}>Go to the library</Link>
          </Empty>
        )
      }
    </Loaded>
  );
}
