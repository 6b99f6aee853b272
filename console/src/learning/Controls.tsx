import {
  LearningConfigureDocument,
  type ConfigureLearningInput,
  type LearningControl,
  type LearningControlPartsFragment as Settings,
} from "@living-skills/frontend-contract";
import { useId, type ReactNode } from "react";

import { useAction } from "../data/acting";
import { useMay } from "../data/session";
import { words } from "../format";
import { Badge, Card, Notice } from "../parts";
import { SWITCHES } from "./names";

type Value = boolean | string;
type Field = keyof Settings & keyof ConfigureLearningInput;

// prettier-ignore
const CHOICES = {
  switch: [[true, "On"], [false, "Off"]],
  mode: [["REVIEW", "Review"], ["AUTONOMOUS", "Autonomous"]],
  preset: [["CALM", "Calm"], ["BALANCED", "Balanced"], ["ACTIVE", "Active"]],
  scheduled: [[true, "Scheduled"], [false, "On request"]],
  hold: [[true, "Held"], [false, "Lifted"]],
} satisfies Record<string, [Value, string][]>;

export function MasterSwitch({ enabled }: { enabled: boolean }) {
  const isAdmin = useMay("ADMIN");
  const configure = useAction(LearningConfigureDocument);
  const button = (
    <button
      className={enabled ? "" : "primary"}
      disabled={configure.isRunning}
      onClick={() => configure.run({ input: { enabled: !enabled } })}
    >
      Turn learning {enabled ? "off" : "on"}
    </button>
  );
  return (
    <Notice tone={enabled ? "good" : "warn"} action={isAdmin && button}>
      <strong>Learning is {enabled ? "on" : "off"} for the workspace.</strong>{" "}
      {enabled
        ? "Passes write only to an agent's own skills, its own files and proposed knowledge."
        : `No pass runs for any agent${isAdmin ? "" : " until an admin turns it on"}.`}
    </Notice>
  );
}

/** The workspace's controls or, with `agent`, that agent's overrides of them. */
export function Controls({ workspace, agent }: { workspace: Settings; agent?: { name: string; controls: Settings } }) {
  const [mayChange, isAdmin] = [useMay("OPERATOR"), useMay("ADMIN")];
  const configure = useAction(LearningConfigureDocument);
  const now = agent?.controls ?? workspace;
  const send = (input: ConfigureLearningInput) => void configure.run({ input: { ...input, agent: agent?.name } });

  function setting(field: Field, control: LearningControl, choices: [Value, string][]) {
    const inherited = choices.find(([value]) => value === workspace[field])?.[1].toLowerCase();
    return {
      name: words(control),
      choices: agent && mayChange ? [[null, `Inherit (${inherited})`] as [null, string], ...choices] : choices,
      value: agent && mayChange && !now.overridden.includes(control) ? null : now[field],
      onChoose: mayChange
        ? (value: Value | null) => send(value === null ? { inherit: [control] } : { [field]: value })
        : undefined,
    };
  }

  return (
    <Card title={agent ? "Controls for this agent" : "Controls for every agent"}>
      <div className="settings">
        {SWITCHES.map(({ field, control, does }) => (
          <Setting key={field} {...setting(field, control, CHOICES.switch)}>
            {does}
          </Setting>
        ))}
        <Setting {...setting("mode", "MODE", CHOICES.mode)}>
          {now.mode === "REVIEW"
            ? "New and improved skills wait for a person."
            : "New and improved skills apply at once."}
        </Setting>
        <Setting {...setting("preset", "PRESET", CHOICES.preset)}>
          Distils every {now.intervalHours} h, with up to {now.dailyCap} deep runs a day.
        </Setting>
        <Setting {...setting("scheduled", "SCHEDULED", CHOICES.scheduled)} name="timing">
          {now.scheduled
            ? "A pass runs when it is due and its input has changed."
            : "A pass runs only when someone asks."}
        </Setting>
        {agent && (
          <Setting
            name="instructions hold"
            choices={CHOICES.hold}
            value={now.holdInstructions}
            onChoose={isAdmin ? (value) => send({ holdInstructions: value === true }) : undefined}
          >
            While held, changes to instructions wait for a person in autonomous mode too.
          </Setting>
        )}
      </div>
    </Card>
  );
}

interface SettingProps {
  name: string;
  choices: [Value | null, string][];
  value: Value | null;
  /** Left out for a viewer who may only look. */
  onChoose?(value: Value | null): void;
  children: ReactNode;
}

function Setting({ name, choices, value, onChoose, children }: SettingProps) {
  const id = useId();
  return (
    <div className="setting" role="group" aria-labelledby={id}>
      <div>
        <strong id={id}>{name}</strong>
        <small>{children}</small>
      </div>
      {onChoose ? (
        <div className="segments">
          {choices.map(([choice, label]) => (
            <button
              key={String(choice)}
              aria-pressed={choice === value}
              onClick={() => choice !== value && onChoose(choice)}
            >
              {label}
            </button>
          ))}
        </div>
      ) : (
        <Badge>{choices.find(([choice]) => choice === value)?.[1]}</Badge>
      )}
    </div>
  );
}
