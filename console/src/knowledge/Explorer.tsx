import {
  KnowledgeListDocument,
  KnowledgeSearchDocument,
  KnowledgeStaleDocument,
  type KnowledgeFilter,
} from "@living-skills/frontend-contract";
import { Lightbulb, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useParams } from "react-router";

import { useAsOf, useParam } from "../data/address";
import { useData, usePages } from "../data/reading";
import { useMay } from "../data/session";
import { counted, words } from "../format";
import { Badge, Card, Empty, Loaded, More, PageHeader } from "../parts";
import { oneOf, TextFilter, useFilters } from "../runs/filtering";
import { AddItem } from "./AddItem";
import { Facets, SCOPES, STATES } from "./Facets";
import { ItemLine } from "./ItemLine";
import { KINDS, readContext } from "./Statement";

const NAMES = ["q", "state", "kind", "skill", "capability", "scope", "project", "context"] as const;
const MATCHES = 30;

export default function Explorer() {
  const { skillId } = useParams();
  const asOf = useAsOf();
  const mayAdd = useMay("AGENT") && !asOf;
  const [isAdding, setAdding] = useState(false);
  const [view, setView] = useParam("view");
  const showsStale = view === "stale" && !asOf;
  return (
    <>
      {!skillId && (
        <PageHeader title="Knowledge">What agents have learned, where it holds, and how far to trust it.</PageHeader>
      )}
      <Card
        memory
        title={
          <span className="row">
            <Lightbulb /> A layer of its own
          </span>
        }
        actions={
          mayAdd && (
            <button className="primary" onClick={() => setAdding(true)}>
              <Plus /> Add knowledge
            </button>
          )
        }
      >
        <p className="muted">
          Knowledge is no part of {skillId ? "this" : "any"} skill's files. It is kept beside them, and offered as hints
          to the runs that it fits.
        </p>
        {!asOf && (
          <div className="tabs">
            <button aria-pressed={!showsStale} onClick={() => setView(null)}>
              All items
            </button>
            <button aria-pressed={showsStale} onClick={() => setView("stale")}>
              Stale
            </button>
          </div>
        )}
        {showsStale ? <Stale skillId={skillId} /> : <Browser skillId={skillId} />}
        {isAdding && <AddItem skillId={skillId} onClose={() => setAdding(false)} />}
      </Card>
    </>
  );
}

function Browser({ skillId }: { skillId: string | undefined }) {
  const asOf = useAsOf();
  const { values, isFiltered, clear } = useFilters(NAMES);
  const facets = {
    skillId: skillId ?? values.skill,
    capability: values.capability,
    project: values.project,
    state: oneOf(STATES, values.state),
    kind: oneOf(KINDS, values.kind),
    scope: oneOf(SCOPES, values.scope),
  };
  const filter = { ...facets, context: values.context ? readContext(values.context) : undefined };
  const clearing = isFiltered && (
    <button className="quiet" onClick={clear}>
      Clear filters
    </button>
  );
  const shared = { hideSkill: !!skillId, clearing };
  // Search knows only the present. An earlier time is searched for the exact text.
  const list = <List filter={{ ...filter, contains: values.q }} {...shared} />;
  return (
    <div className="knowledge-browser">
      <div className="stack">
        <TextFilter name="q" aria-label="Search knowledge" placeholder="Search knowledge" />
        {values.q && !asOf ? <Matches text={values.q} filter={filter} otherwise={list} {...shared} /> : list}
      </div>
      <Facets filter={facets} hideSkill={!!skillId} />
    </div>
  );
}

interface ListProps {
  filter: KnowledgeFilter;
  hideSkill: boolean;
  /** The button that takes the filters back, if there are any. */
  clearing: ReactNode;
}

function List({ filter, hideSkill, clearing }: ListProps) {
  const asOf = useAsOf();
  const pages = usePages(KnowledgeListDocument, { filter, asOf }, (data) => data.knowledgeItems, {
    keepPrevious: true,
  });
  return (
    <Loaded query={pages}>
      {(items) =>
        items.length ? (
          <>
            <div className="row spread">
              <small>
                {pages.totalCount == null ? "Newest first" : `${counted(pages.totalCount, "item")}, newest first`}
              </small>
              {clearing}
            </div>
            <ul className="ruled-list">
              {items.map((item) => (
                <li key={item.id}>
                  <ItemLine item={item} hideSkill={hideSkill} />
                </li>
              ))}
            </ul>
            <More pages={pages} />
          </>
        ) : clearing ? (
          <Empty title="No knowledge matches">{clearing}</Empty>
        ) : (
          <Empty title={asOf ? "Nothing had been learned by then" : "Nothing has been learned yet"}>
            <p>
              Connected agents add what they find out with the <code>remember</code> tool.
            </p>
          </Empty>
        )
      }
    </Loaded>
  );
}

/** The most relevant items. A part of a word is relevant to nothing, so `otherwise` looks for the exact text. */
function Matches({ text, filter, hideSkill, clearing, otherwise }: ListProps & { text: string; otherwise: ReactNode }) {
  const { state, ...rest } = filter;
  const query = useData(
    KnowledgeSearchDocument,
    { ...rest, text, states: state && [state], first: MATCHES },
    { keepPrevious: true },
  );
  return (
    <Loaded query={query}>
      {({ searchKnowledge: matches }) =>
        matches.length ? (
          <>
            <div className="row spread">
              <small>
                {matches.length < MATCHES
                  ? `${counted(matches.length, "match", "matches")}, best first`
                  : `The best ${MATCHES} matches`}
              </small>
              {clearing}
            </div>
            <ul className="ruled-list">
              {matches.map(({ knowledge, reason }) => (
                <li key={knowledge.id}>
                  <ItemLine item={knowledge} hideSkill={hideSkill}>
                    <small>{reason}</small>
                  </ItemLine>
                </li>
              ))}
            </ul>
          </>
        ) : (
          otherwise
        )
      }
    </Loaded>
  );
}

function Stale({ skillId }: { skillId: string | undefined }) {
  const pages = usePages(KnowledgeStaleDocument, { skillId }, (data) => data.staleKnowledge);
  return (
    <>
      <Loaded query={pages}>
        {(stale) =>
          stale.length || pages.hasMore ? (
            <>
              <small>These deserve another look. Confirm one that still holds, and it leaves this list.</small>
              <ul className="ruled-list">
                {stale.map(({ knowledge, reasons }) => (
                  <li key={knowledge.id}>
                    <ItemLine item={knowledge} hideSkill={!!skillId}>
                      {reasons.map(({ cause, message }, index) => (
                        <p key={index}>
                          <Badge tone="warn">{words(cause)}</Badge> {message}
                        </p>
                      ))}
                    </ItemLine>
                  </li>
                ))}
              </ul>
            </>
          ) : (
            <Empty title="Nothing looks stale">
              An item appears here when runs contradict it, it goes unused for 90 days, or it names a tool or capability
              that is gone.
            </Empty>
          )
        }
      </Loaded>
      <More pages={pages} />
    </>
  );
}
