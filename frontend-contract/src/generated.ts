// Generated from schema.graphql and operations/ by `npm run generate`.
/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type Alignment =
  | 'DIFFERENT'
  | 'ONLY_LEFT'
  | 'ONLY_RIGHT'
  | 'SAME';

export type AnswerMatch =
  | 'CONTAINS'
  | 'EQUALS'
  | 'JUDGE';

export type Association =
  | 'LIKELY'
  | 'NONE'
  | 'STRONG'
  | 'UNCLEAR';

export type BlameCause =
  | 'IMPORT'
  | 'NUMBERING'
  | 'PROPOSAL';

export type Bump =
  | 'MAJOR'
  | 'MINOR'
  | 'PATCH';

export type CandidateState =
  | 'ACCEPTED'
  | 'DISMISSED'
  | 'ERASED'
  | 'PENDING';

export type CaseChange =
  | 'FIXED'
  | 'REGRESSED'
  | 'UNCHANGED';

export type CaseOrigin =
  | 'ADDED'
  | 'DELETED'
  | 'EDITED'
  | 'KEPT'
  | 'REPLACED';

export type CaseOutcome =
  | 'ERROR'
  | 'FAILED'
  | 'INVALID'
  | 'NOT_CHECKED'
  | 'NO_RUNNER'
  | 'PARTLY_CHECKED'
  | 'PASSED';

export type ChangeKind =
  | 'ADDED'
  | 'CHANGED'
  | 'REMOVED';

export type CheckOutcome =
  | 'FAILED'
  | 'NOT_CHECKED'
  | 'PASSED';

export type ConditionKind =
  | 'POSTCONDITION'
  | 'PRECONDITION';

/** What is left out stays as it is. */
export type ConfigureLearningInput = {
  /** Overrides the workspace's controls for this agent. */
  agent?: string | null | undefined;
  distillation?: boolean | null | undefined;
  /** The master switch. For the workspace, by an admin. */
  enabled?: boolean | null | undefined;
  /** For one agent, by an admin. False counts only in autonomous mode. */
  holdInstructions?: boolean | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** These go back to the workspace's setting, or to the default. */
  inherit?: Array<LearningControl> | null | undefined;
  instructionReview?: boolean | null | undefined;
  libraryUpkeep?: boolean | null | undefined;
  memoryConsolidation?: boolean | null | undefined;
  mode?: LearningMode | null | undefined;
  preset?: LearningPreset | null | undefined;
  scheduled?: boolean | null | undefined;
  skillLearning?: boolean | null | undefined;
  workspaceConsolidation?: boolean | null | undefined;
};

export type CopyOfInput = {
  digest: string;
  skillId: string;
};

export type CreateInvitationInput = {
  /** A week unless given, and 90 days at most. */
  expiresInSeconds?: number | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** The person. The log names them by it. */
  name: string;
  /** Every project unless given. */
  projects?: Array<string> | null | undefined;
  role: Role;
  /** When the token that it gives expires. Never, unless given. */
  tokenExpiresAt?: string | null | undefined;
};

export type CreateTokenInput = {
  /** Never, unless given. Its subscriptions and derived tokens end with it. */
  expiresAt?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** The agent or person. The log names them by it. */
  name: string;
  /** Every project unless given. */
  projects?: Array<string> | null | undefined;
  role: Role;
};

export type DiffSection =
  | 'CAPABILITIES'
  | 'CONTRACT'
  | 'EVALUATIONS'
  | 'INSTRUCTIONS'
  | 'OTHER_FILES'
  | 'RUNTIME'
  | 'TOOLS';

export type EdgeDirection =
  | 'IN'
  | 'OUT';

export type EditKind =
  | 'ANSWER_FORM'
  | 'DESCRIPTION'
  | 'RULE'
  | 'WORKED_EXAMPLE';

/** One of: a skill's version, a proposal, a package. */
export type EvaluateInput = {
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** Evaluated against the current version, and not published. */
  package?: PackageInput | null | undefined;
  proposalId?: string | null | undefined;
  skillId?: string | null | undefined;
  /** The current version unless given. */
  version?: string | null | undefined;
};

export type EvaluationState =
  | 'CANCELLED'
  | 'FAILED'
  | 'NOT_CHECKED'
  | 'NO_CASES'
  | 'NO_RUNNER'
  | 'PARTLY_CHECKED'
  | 'PASSED'
  | 'REGRESSED'
  | 'RUNNER_CRASHED'
  | 'RUNNING';

export type EventFilter = {
  skillId?: string | null | undefined;
  /** Exact types, or prefixes such as `knowledge.*`. */
  types?: Array<string> | null | undefined;
};

export type ExecutionFilter = {
  agent?: string | null | undefined;
  capability?: string | null | undefined;
  /** Text in the run's error, a tool's error or name, or a failed postcondition. */
  failure?: string | null | undefined;
  hasToolErrors?: boolean | null | undefined;
  /** Runs that used this item. */
  knowledgeId?: string | null | undefined;
  maxCostUsd?: number | null | undefined;
  minCostUsd?: number | null | undefined;
  /** Runs that have the failure pattern with this `key`. */
  pattern?: string | null | undefined;
  project?: string | null | undefined;
  /** As reported. */
  result?: ExecutionResult | null | undefined;
  running?: boolean | null | undefined;
  /** A skill's id, or else a part of one or more ids, in any case. */
  skill?: string | null | undefined;
  skillId?: string | null | undefined;
  startedAfter?: string | null | undefined;
  startedBefore?: string | null | undefined;
  /** A phrase, in any case, anywhere in what the run reported. A page may then be short or empty and still have a next one, and `totalCount` is known only if the first page is the last. */
  text?: string | null | undefined;
  /** Runs that called this tool. */
  tool?: string | null | undefined;
  /** The latest assessment, else the reported result. */
  verdict?: ExecutionResult | null | undefined;
  version?: string | null | undefined;
};

export type ExecutionResult =
  | 'ABANDONED'
  | 'FAILED'
  | 'SUCCEEDED'
  | 'UNKNOWN';

/** One of: a file's whole new content, a passage to replace, or the file's removal. */
export type FileEditInput = {
  content?: string | null | undefined;
  /** The whole file, byte for byte. */
  contentBase64?: string | null | undefined;
  delete?: boolean | null | undefined;
  /** Alone, or with new content. As it was unless given. */
  executable?: boolean | null | undefined;
  newText?: string | null | undefined;
  /** A passage that occurs once, to be replaced by `newText`. */
  oldText?: string | null | undefined;
  path: string;
};

/** Only an error makes a package invalid. */
export type FindingSeverity =
  | 'ADVICE'
  | 'ERROR'
  | 'WARNING';

export type Generality =
  | 'GENERAL'
  | 'SITUATIONAL';

export type HealthStatus =
  | 'DEGRADED'
  | 'FAILING'
  | 'HEALTHY'
  | 'MIXED'
  | 'TOO_FEW_VERDICTS'
  | 'UNUSED';

export type ImportExamplesInput = {
  expectColumn: string;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** How an answer is compared with the expected cell. CONTAINS unless given. */
  match?: AnswerMatch | null | undefined;
  project?: string | null | undefined;
  skillId: string;
  /** Its cells say train, validation (dev, val) or test. */
  splitColumn?: string | null | undefined;
  /** A CSV, TSV, XLSX or JSONL file. Only the named columns are kept. */
  table: string;
  taskColumn: string;
};

export type ImproveSkillInput = {
  /** The most runs of examples, held-out ones included. 1,000 unless given. */
  budget?: number | null | undefined;
  /** Use no earlier results, as after a change of what is behind a model's name. */
  fresh?: boolean | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** Search for nothing. Run the held-out examples with the skill, and with none. */
  measureOnly?: boolean | null | undefined;
  /** Use only this project's examples and runs, and shared ones. */
  project?: string | null | undefined;
  skillId: string;
};

export type ImprovementKind =
  | 'MEASUREMENT'
  | 'SEARCH'
  | 'UNTESTED';

export type ImprovementPhase =
  | 'CHECKING_CASES'
  | 'PRUNING'
  | 'SEARCHING'
  | 'TESTING';

export type ImprovementState =
  | 'CANCELLED'
  | 'FAILED'
  | 'MEASURED'
  | 'NO_IMPROVEMENT'
  | 'PROPOSED'
  | 'RUNNING';

export type InvitationState =
  | 'EXPIRED'
  | 'OPEN'
  | 'REDEEMED'
  | 'REVOKED';

export type JournalEntryKind =
  | 'AGENT'
  | 'CALL'
  | 'ERROR'
  | 'PERSON'
  | 'RESULT';

export type Judge =
  | 'AGENT'
  | 'AUTOMATION'
  | 'MODEL'
  | 'PERSON'
  | 'RULE';

export type KnowledgeEvidenceInput = {
  note?: string | null | undefined;
  /** A URL, a path, a ticket: anything. The service never opens it. */
  ref: string;
};

export type KnowledgeFacetFilter = {
  capability?: string | null | undefined;
  /** Text in the content, in any case. */
  contains?: string | null | undefined;
  /** Items that have all of these names and values. */
  context?: unknown;
  kind?: KnowledgeKind | null | undefined;
  project?: string | null | undefined;
  scope?: KnowledgeScope | null | undefined;
  skillId?: string | null | undefined;
  state?: KnowledgeState | null | undefined;
};

export type KnowledgeFilter = {
  /** Who learned it. */
  agent?: string | null | undefined;
  capability?: string | null | undefined;
  /** Text in the content, in any case. */
  contains?: string | null | undefined;
  /** Items that have all of these names and values. */
  context?: unknown;
  createdAfter?: string | null | undefined;
  createdBefore?: string | null | undefined;
  generality?: Generality | null | undefined;
  kind?: KnowledgeKind | null | undefined;
  project?: string | null | undefined;
  scope?: KnowledgeScope | null | undefined;
  skillId?: string | null | undefined;
  state?: KnowledgeState | null | undefined;
};

export type KnowledgeKind =
  | 'CLAIM'
  | 'CONSTRAINT'
  | 'OBSERVATION'
  | 'PATTERN'
  | 'RULE';

export type KnowledgeScope =
  | 'AGENT'
  | 'PROJECT'
  | 'WORKSPACE';

export type KnowledgeState =
  | 'CHALLENGED'
  | 'CONFIRMED'
  | 'DEPRECATED'
  | 'DISPROVED'
  | 'INVALIDATED'
  | 'PROPOSED'
  | 'SUPERSEDED';

export type KnowledgeVerdict =
  | 'CHALLENGE'
  | 'CONFIRM'
  | 'DEPRECATE'
  | 'DISPROVE'
  | 'INVALIDATE';

export type LearnedSkillInput = {
  /** A token's name. The caller's own unless given. */
  agent?: string | null | undefined;
  /** Of the copy that you looked at. If another has come since, this is refused. */
  digest?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  name: string;
};

export type LearnedState =
  | 'QUARANTINED'
  | 'REMOVED'
  | 'SERVING';

/** It decides who must agree. */
export type LearningChangeNature =
  | 'CONFLICT'
  | 'INSTRUCTIONS'
  | 'KNOWLEDGE'
  | 'SKILL'
  | 'TIDYING';

export type LearningChangeState =
  | 'APPLIED'
  | 'REJECTED'
  | 'REPLACED'
  | 'STALE'
  | 'UNDONE'
  | 'WAITING';

export type LearningControl =
  | 'DISTILLATION'
  | 'ENABLED'
  | 'HOLD_INSTRUCTIONS'
  | 'INSTRUCTION_REVIEW'
  | 'LIBRARY_UPKEEP'
  | 'MEMORY_CONSOLIDATION'
  | 'MODE'
  | 'PRESET'
  | 'SCHEDULED'
  | 'SKILL_LEARNING'
  | 'WORKSPACE_CONSOLIDATION';

export type LearningMode =
  | 'AUTONOMOUS'
  | 'REVIEW';

export type LearningPreset =
  | 'ACTIVE'
  | 'BALANCED'
  | 'CALM';

export type LinkCue =
  | 'MEANING'
  | 'NEGATION'
  | 'NUMBERS'
  | 'OPPOSITES'
  | 'ORDER'
  | 'WORDING';

export type LinkKind =
  | 'CONTRADICTION'
  | 'NEAR_DUPLICATE'
  | 'RESTATEMENT'
  | 'SIMILAR';

export type LinkState =
  | 'DISMISSED'
  | 'OPEN'
  | 'SETTLED';

export type Metric =
  | 'EVALUATION_PASS_RATE'
  | 'EVIDENCE_COMPLETENESS'
  | 'FAILURE_RATE'
  | 'KNOWLEDGE_REUSE_RATE'
  | 'MEAN_COST_USD'
  | 'MEAN_DURATION_MS'
  | 'MEAN_STEPS'
  | 'POSTCONDITION_FAILURE_RATE'
  | 'RETRY_RATE'
  | 'SUCCESS_RATE'
  | 'TOOL_ERROR_RATE';

export type ModelPurpose =
  | 'JUDGE'
  | 'LEARNING'
  | 'RUNNER';

export type NodeKind =
  | 'ACTOR'
  | 'CAPABILITY'
  | 'EVALUATION'
  | 'EVIDENCE'
  | 'EXECUTION'
  | 'KNOWLEDGE'
  | 'PROPOSAL'
  | 'SKILL'
  | 'VERSION';

export type PackageFileInput = {
  content: string;
  executable?: boolean | null | undefined;
  path: string;
};

/** A skill's folder. The caller reads it: the server fetches nothing. */
export type PackageInput = {
  /** The commits and package digests that the folder descends from. If given, it must have the last commit in `Skill.source.imports`, or the folder is stale. */
  basedOn?: Array<string> | null | undefined;
  /** The commit that is checked out. */
  commit?: string | null | undefined;
  committedAt?: string | null | undefined;
  /** The published package that the folder was synced from. */
  copyOf?: CopyOfInput | null | undefined;
  files: Array<PackageFileInput>;
  /** The folder's name, if it is not the end of `path`. */
  folder?: string | null | undefined;
  /** Publishes the folder as it is, even if that undoes changes which it lacks. */
  force?: boolean | null | undefined;
  /** Where the folder is in its source. */
  path?: string | null | undefined;
  /** The history is cut off, so the commits in `basedOn` are a guess. */
  shallow?: boolean | null | undefined;
  /** Makes it a version of this skill, wherever that came from. */
  skillId?: string | null | undefined;
  /** A Git remote or any name. "local" unless given. */
  source?: string | null | undefined;
  /** Paths of other folders in the source that claim the same id. */
  twins?: Array<string> | null | undefined;
  /** The commit does not hold exactly these files. */
  uncommitted?: boolean | null | undefined;
  /** Any text that is the same whenever this folder on this machine is imported. */
  workingCopy?: string | null | undefined;
};

export type PassKind =
  | 'DISTILLATION'
  | 'INSTRUCTION_REVIEW'
  | 'LIBRARY_UPKEEP'
  | 'MEMORY_CONSOLIDATION'
  | 'WORKSPACE_CONSOLIDATION';

export type PassState =
  | 'COMPLETED'
  | 'FAILED'
  | 'PENDING'
  | 'SKIPPED';

export type PersonalKind =
  | 'ACCOUNT'
  | 'ADDRESS'
  | 'BIRTH_DATE'
  | 'CARD'
  | 'EMAIL'
  | 'NAME'
  | 'PHONE';

export type PromoteLearnedSkillInput = {
  /** A token's name. The caller's own unless given. */
  agent?: string | null | undefined;
  /** MINOR unless given. */
  bump?: Bump | null | undefined;
  /** Of the copy that you looked at. If another has come since, this is refused. */
  digest?: string | null | undefined;
  /** The learned skill's latest runs unless given. */
  executionIds?: Array<string> | null | undefined;
  expectedEffect?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  name: string;
  problem?: string | null | undefined;
};

export type ProposalKind =
  | 'INSTRUCTIONS'
  | 'NEW_SKILL'
  | 'SKILL_CHANGE';

export type ProposalState =
  | 'APPLIED'
  | 'APPROVED'
  | 'DRAFT'
  | 'OPEN'
  | 'REJECTED'
  | 'STALE';

export type ProposeCaseInput = {
  /** The case as YAML. Drafted from the run unless given. */
  definition?: string | null | undefined;
  executionId: string;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  reason?: string | null | undefined;
};

export type ProposeInput = {
  /** The current version unless given. */
  baseVersion?: string | null | undefined;
  /** MINOR unless given. */
  bump?: Bump | null | undefined;
  /** Those that it affects, besides any that it changes in the contract. */
  capabilities?: Array<string> | null | undefined;
  /** The draft that this supplies the change for. Its runs count as cited. */
  draftId?: string | null | undefined;
  edits: Array<FileEditInput>;
  /** The evidence. An agent needs several runs of the skill. */
  executionIds?: Array<string> | null | undefined;
  expectedEffect: string;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** SKILL_CHANGE unless given. The edits of a NEW_SKILL are all of its files. */
  kind?: ProposalKind | null | undefined;
  knowledgeIds?: Array<string> | null | undefined;
  problem: string;
  /** Eval cases or suites that must pass before it is applied. */
  requiredEvaluations?: Array<string> | null | undefined;
  skillId: string;
};

export type ReleaseLearnedSkillInput = {
  /** A token's name. The caller's own unless given. */
  agent?: string | null | undefined;
  /** Of the copy that you looked at. If another has come since, this is refused. */
  digest?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  name: string;
};

export type RememberInput = {
  /** For an operator: the agent on whose behalf it is remembered. */
  agent?: string | null | undefined;
  capability?: string | null | undefined;
  content: string;
  /** Where it holds, such as {"service": "billing"}. */
  context?: unknown;
  /** Up to 20 other things that it rests on. */
  evidence?: Array<KnowledgeEvidenceInput> | null | undefined;
  /** The runs that it was learned from. */
  executionIds?: Array<string> | null | undefined;
  /** Whether you think it holds in one situation, or wherever the skill runs. */
  generality?: Generality | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** OBSERVATION unless given. */
  kind?: KnowledgeKind | null | undefined;
  /** The project of the cited runs unless given. */
  project?: string | null | undefined;
  /** The project if there is one, else the workspace. */
  scope?: KnowledgeScope | null | undefined;
  /** The skill of the cited runs unless given. */
  skillId?: string | null | undefined;
};

export type Resolution =
  | 'DAY'
  | 'HOUR';

export type ReuseEffect =
  | 'CONTRADICTED'
  | 'HELPED'
  | 'NO_EFFECT';

export type Role =
  | 'ADMIN'
  | 'AGENT'
  | 'OPERATOR'
  | 'READER';

export type RunOutcome =
  | 'EDITED'
  | 'FAILED'
  | 'NO_VERDICT'
  | 'RUNNING'
  | 'SUCCEEDED';

/** Give `side` or `text`. */
export type SettleLearnedSkillConflictInput = {
  /** A token's name. The caller's own unless given. */
  agent?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  name: string;
  /** Its `origin.version` then. Without it, `text` is as old as the conflict. */
  originVersion?: string | null | undefined;
  path: string;
  /** Whose wording the passages in conflict get. Both sides' other changes stay. */
  side?: Side | null | undefined;
  /** The whole file, begun from `draft`. What either side has changed since is merged in. */
  text?: string | null | undefined;
  /** The fork's version that you looked at. */
  version?: string | null | undefined;
};

export type Side =
  | 'FORK'
  | 'UPSTREAM';

export type Speaker =
  | 'ASSISTANT'
  | 'SYSTEM'
  | 'USER';

export type Split =
  | 'HELD_OUT'
  | 'TRAIN'
  | 'VALIDATION';

export type StaleCause =
  | 'CAPABILITY_GONE'
  | 'CONTRADICTED'
  | 'TOOL_GONE'
  | 'UNUSED';

export type StartTrialInput = {
  /** What you reviewed. It is refused if that has changed. */
  candidateDigest?: string | null | undefined;
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  proposalId: string;
  /** The candidate's share of sessions. 0.2 unless given. */
  share?: number | null | undefined;
};

export type TraceKind =
  | 'EXAMPLE'
  | 'EXECUTION'
  | 'FILES'
  | 'HINTS'
  | 'IMPROVEMENT'
  | 'JOURNAL'
  | 'KNOWLEDGE'
  | 'LEARNING_CHANGE'
  | 'PROPOSAL'
  | 'VERSION';

export type TraceReach =
  | 'ALWAYS'
  | 'DERIVED'
  | 'NEVER';

export type Trend =
  | 'FELL'
  | 'NO_CLEAR_CHANGE'
  | 'ROSE'
  | 'TOO_EARLY';

export type TrialKind =
  | 'CHANGE'
  | 'NO_HINTS';

export type TrialState =
  | 'APPLIED'
  | 'BETTER'
  | 'HARMFUL'
  | 'RUNNING'
  | 'STOPPED';

export type VersionBasis =
  | 'DIGEST'
  | 'EDITED'
  | 'LOCK_FILE'
  | 'STATED'
  | 'TIME';

export type Vetting =
  | 'EVALUATED'
  | 'NOT_EVALUATED'
  | 'OVERRIDDEN';

export type WithholdHintsInput = {
  /** Sending the same key again returns the first result and changes nothing. */
  idempotencyKey?: string | null | undefined;
  /** The candidate's share of sessions. 0.2 unless given. */
  share?: number | null | undefined;
  skillId: string;
};

export type AdminTokenFragment = { id: string, name: string, role: Role, projects: Array<string> | null, createdAt: string, lastUsedAt: string | null, expiresAt: string | null, revokedAt: string | null, parentId: string | null, isShareLink: boolean };

export type AdminTokensQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type AdminTokensQuery = { tokens: { nodes: Array<{ id: string, name: string, role: Role, projects: Array<string> | null, createdAt: string, lastUsedAt: string | null, expiresAt: string | null, revokedAt: string | null, parentId: string | null, isShareLink: boolean }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type AdminOwnTokenQueryVariables = Exact<{ [key: string]: never; }>;


export type AdminOwnTokenQuery = { viewer: { tokenId: string | null } };

export type AdminInvitationsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type AdminInvitationsQuery = { invitations: { nodes: Array<{ id: string, name: string, role: Role, projects: Array<string> | null, state: InvitationState, expiresAt: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type AdminInviteMutationVariables = Exact<{
  input: CreateInvitationInput;
}>;


export type AdminInviteMutation = { createInvitation: { code: string | null } };

export type AdminRevokeInvitationMutationVariables = Exact<{
  id: string;
}>;


export type AdminRevokeInvitationMutation = { revokeInvitation: { id: string } };

export type AdminCreateTokenMutationVariables = Exact<{
  input: CreateTokenInput;
}>;


export type AdminCreateTokenMutation = { createToken: { secret: string | null } };

export type AdminRevokeTokenMutationVariables = Exact<{
  id: string;
}>;


export type AdminRevokeTokenMutation = { revokeToken: { id: string } };

export type AdminRevokeAccessMutationVariables = Exact<{
  name: string;
}>;


export type AdminRevokeAccessMutation = { revokeAccess: { issuedToOthers: Array<{ name: string }> } };

export type AdminOwnersQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type AdminOwnersQuery = { skills: { nodes: Array<{ id: string, owners: Array<string> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type AdminChangeOwnersMutationVariables = Exact<{
  id: string;
  add?: Array<string> | string | null | undefined;
  remove?: Array<string> | string | null | undefined;
}>;


export type AdminChangeOwnersMutation = { changeSkillOwners: { id: string } };

export type AdminPolicyQueryVariables = Exact<{ [key: string]: never; }>;


export type AdminPolicyQuery = { policy: unknown };

export type AdminSetPolicyMutationVariables = Exact<{
  policy: unknown;
  replaces?: unknown;
}>;


export type AdminSetPolicyMutation = { setPolicy: unknown };

export type AdminSpendingQueryVariables = Exact<{ [key: string]: never; }>;


export type AdminSpendingQuery = { spending: { period: string, resetsAt: string, costUsd: number, tokens: number, limitUsd: number, limitTokens: number, ceilingUsd: number, ceilingTokens: number } };

export type AdminSetSpendingLimitMutationVariables = Exact<{
  usd?: number | null | undefined;
  tokens?: number | null | undefined;
}>;


export type AdminSetSpendingLimitMutation = { setSpendingLimit: { limitUsd: number } };

export type AdminRetentionQueryVariables = Exact<{ [key: string]: never; }>;


export type AdminRetentionQuery = { retentionPeriods: Array<{ project: string, days: number }> };

export type AdminSetRetentionMutationVariables = Exact<{
  project: string;
  days?: number | null | undefined;
  dryRun?: boolean | null | undefined;
}>;


export type AdminSetRetentionMutation = { setRetention: { runs: number, journals: number } };

export type EraseRunsMutationVariables = Exact<{
  filter: ExecutionFilter;
  reason?: string | null | undefined;
  derived?: boolean | null | undefined;
  dryRun?: boolean | null | undefined;
  upTo?: number | null | undefined;
}>;


export type EraseRunsMutation = { eraseExecutions: { runCount: number, upTo: number, newestRuns: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, traces: Array<{ kind: TraceKind, reach: TraceReach }> } };

export type SkillIdsQueryVariables = Exact<{ [key: string]: never; }>;


export type SkillIdsQuery = { skills: { nodes: Array<{ id: string }> } };

export type DiffPartsFragment = { fromVersion: string | null, toVersion: string, groups: Array<{ section: DiffSection, items: Array<{ key: string, kind: ChangeKind, before: unknown, after: unknown }>, files: Array<{ path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean }> }> };

export type EditorValidationQueryVariables = Exact<{
  files: Array<PackageFileInput> | PackageFileInput;
  skillId?: string | null | undefined;
  baseVersion?: string | null | undefined;
}>;


export type EditorValidationQuery = { validatePackage: { valid: boolean, findings: Array<{ severity: FindingSeverity, file: string, line: number | null, message: string, remedy: string }> } };

export type EditorProposalQueryVariables = Exact<{
  id: string;
}>;


export type EditorProposalQuery = { proposal: { id: string, state: ProposalState, problem: string, expectedEffect: string, decisionReason: string | null, hasCases: boolean, requiredEvaluations: Array<string>, proposedBy: { name: string } | null, conflicts: Array<{ path: string | null, message: string }>, evaluation: { id: string, state: EvaluationState } | null, published: { version: string } | null, executions: { nodes: Array<{ id: string }> }, knowledge: { nodes: Array<{ id: string }> } } | null };

export type EditorSkillPartsFragment = { id: string, name: string, description: string, archived: boolean, owner: string | null };

export type EditorSkillQueryVariables = Exact<{
  id: string;
}>;


export type EditorSkillQuery = { skill: { id: string, name: string, description: string, archived: boolean, owner: string | null } | null };

export type EditorSkillSearchQueryVariables = Exact<{
  task: string;
}>;


export type EditorSkillSearchQuery = { searchSkills: Array<{ skill: { id: string, name: string, description: string, archived: boolean, owner: string | null } }> };

export type EditorCitedItemQueryVariables = Exact<{
  id: string;
}>;


export type EditorCitedItemQuery = { knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string, sourceExecutions: { nodes: Array<{ id: string }> } } | null };

export type EditorPreviewQueryVariables = Exact<{
  id: string;
}>;


export type EditorPreviewQuery = { previewApply: { ok: boolean, blockers: Array<string>, proposal: { candidateVersion: string | null, candidateDigest: string | null } }, overridden: { ok: boolean, blockers: Array<string> }, proposalDiff: { fromVersion: string | null, toVersion: string, groups: Array<{ section: DiffSection, items: Array<{ key: string, kind: ChangeKind, before: unknown, after: unknown }>, files: Array<{ path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean }> }> } };

export type EditorPublishMutationVariables = Exact<{
  id: string;
  candidateDigest?: string | null | undefined;
  overrideReason?: string | null | undefined;
}>;


export type EditorPublishMutation = { applyProposal: { published: { version: string } | null } };

export type EditorWithdrawMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type EditorWithdrawMutation = { rejectProposal: { state: ProposalState } };

export type EvaluationSummaryFragment = { id: string, state: EvaluationState, summary: string, skillId: string, startedAt: string, requestedBy: { name: string }, version: { version: string } | null, base: { version: string } | null, proposal: { id: string, problem: string, candidateVersion: string | null } | null };

export type EvaluationVerdictQueryVariables = Exact<{
  id: string;
}>;


export type EvaluationVerdictQuery = { evaluation: { caseCount: number, casesDone: number, blockers: Array<string>, runner: string | null, judge: string | null, finishedAt: string | null, id: string, state: EvaluationState, summary: string, skillId: string, startedAt: string, requestedBy: { name: string }, version: { version: string } | null, base: { version: string } | null, proposal: { id: string, problem: string, candidateVersion: string | null } | null } | null };

export type EvaluationAttemptFragment = { outcome: CaseOutcome, error: string | null, output: string | null, stepCount: number | null, costUsd: number | null, durationMs: number | null, checks: Array<{ assertion: string, outcome: CheckOutcome, detail: string | null, modelJudged: boolean }>, trajectory: Array<{ tool: string, input: string | null, output: string | null, error: string | null }> | null };

export type EvaluationCaseResultFragment = { caseId: string, capability: string | null, origin: CaseOrigin, change: CaseChange, note: string | null, flaky: boolean, beforeScore: { passed: number, tries: number } | null, afterScore: { passed: number, tries: number } | null, before: { outcome: CaseOutcome, error: string | null, output: string | null, stepCount: number | null, costUsd: number | null, durationMs: number | null, checks: Array<{ assertion: string, outcome: CheckOutcome, detail: string | null, modelJudged: boolean }>, trajectory: Array<{ tool: string, input: string | null, output: string | null, error: string | null }> | null } | null, after: { outcome: CaseOutcome, error: string | null, output: string | null, stepCount: number | null, costUsd: number | null, durationMs: number | null, checks: Array<{ assertion: string, outcome: CheckOutcome, detail: string | null, modelJudged: boolean }>, trajectory: Array<{ tool: string, input: string | null, output: string | null, error: string | null }> | null } | null };

export type EvaluationCaseResultsQueryVariables = Exact<{
  id: string;
  after?: string | null | undefined;
}>;


export type EvaluationCaseResultsQuery = { evaluation: { results: { nodes: Array<{ caseId: string, capability: string | null, origin: CaseOrigin, change: CaseChange, note: string | null, flaky: boolean, beforeScore: { passed: number, tries: number } | null, afterScore: { passed: number, tries: number } | null, before: { outcome: CaseOutcome, error: string | null, output: string | null, stepCount: number | null, costUsd: number | null, durationMs: number | null, checks: Array<{ assertion: string, outcome: CheckOutcome, detail: string | null, modelJudged: boolean }>, trajectory: Array<{ tool: string, input: string | null, output: string | null, error: string | null }> | null } | null, after: { outcome: CaseOutcome, error: string | null, output: string | null, stepCount: number | null, costUsd: number | null, durationMs: number | null, checks: Array<{ assertion: string, outcome: CheckOutcome, detail: string | null, modelJudged: boolean }>, trajectory: Array<{ tool: string, input: string | null, output: string | null, error: string | null }> | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type EvaluationCasesOfSkillQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type EvaluationCasesOfSkillQuery = { skill: { current: { evalCases: { totalCount: number | null, nodes: Array<{ id: string, path: string, line: number, description: string | null, capability: string | null, task: string | null, needsRunner: boolean, faults: Array<string> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } } | null };

export type EvaluationOfCurrentVersionQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type EvaluationOfCurrentVersionQuery = { skill: { current: { version: string, evaluation: { id: string, state: EvaluationState, summary: string, skillId: string, startedAt: string, requestedBy: { name: string }, version: { version: string } | null, base: { version: string } | null, proposal: { id: string, problem: string, candidateVersion: string | null } | null } | null } } | null };

export type EvaluationsOfSkillQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type EvaluationsOfSkillQuery = { skill: { evaluations: { nodes: Array<{ id: string, state: EvaluationState, summary: string, skillId: string, startedAt: string, requestedBy: { name: string }, version: { version: string } | null, base: { version: string } | null, proposal: { id: string, problem: string, candidateVersion: string | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type EvaluationCandidatesOfSkillQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type EvaluationCandidatesOfSkillQuery = { skill: { caseCandidates: { nodes: Array<{ id: string, state: CandidateState, reason: string | null, decisionReason: string | null, proposedAt: string, proposedBy: { name: string }, execution: { task: string | null } | null, proposal: { id: string } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type EvaluationStartMutationVariables = Exact<{
  input: EvaluateInput;
}>;


export type EvaluationStartMutation = { evaluate: { id: string } };

export type EvaluationCancelMutationVariables = Exact<{
  id: string;
}>;


export type EvaluationCancelMutation = { cancelEvaluation: { id: string, state: EvaluationState } };

export type ExampleCountsQueryVariables = Exact<{
  skillId: string;
}>;


export type ExampleCountsQuery = { exampleCounts: { train: number, validation: number, heldOut: number } };

export type ExamplesOfSkillQueryVariables = Exact<{
  skillId: string;
  split?: Split | null | undefined;
  after?: string | null | undefined;
}>;


export type ExamplesOfSkillQuery = { examples: { nodes: Array<{ id: string, split: Split, project: string | null, task: string, expect: unknown, expected: string | null, executionId: string | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ExamplesAddedFragment = { added: number, duplicates: number, skipped: number, warnings: Array<string>, skippedItems: Array<{ place: string, reason: string }> };

export type ExamplesImportMutationVariables = Exact<{
  input: ImportExamplesInput;
}>;


export type ExamplesImportMutation = { importExamples: { added: number, duplicates: number, skipped: number, warnings: Array<string>, skippedItems: Array<{ place: string, reason: string }> } };

export type ExamplesMineMutationVariables = Exact<{
  skillId: string;
}>;


export type ExamplesMineMutation = { mineExamples: { added: number, duplicates: number, skipped: number, warnings: Array<string>, skippedItems: Array<{ place: string, reason: string }> } };

export type ExamplesRemoveMutationVariables = Exact<{
  skillId: string;
  ids: Array<string> | string;
}>;


export type ExamplesRemoveMutation = { removeExamples: number };

export type ImprovementResultFragment = { id: string, kind: ImprovementKind, state: ImprovementState, phase: ImprovementPhase, summary: string, baseVersion: string, budget: number, runs: number, runner: string | null, writer: string | null, tokensAdded: number | null, startedAt: string, requestedBy: { name: string }, heldOut: { examples: number, base: number, candidate: number | null, wonCount: number, lostCount: number, isSignificant: boolean } | null, edits: Array<{ copiesExample: boolean }> };

export type ExampleLineFragment = { id: string, task: string, expected: string | null };

export type EditEvidenceFragment = { kind: EditKind, text: string | null, copiesExample: boolean, worth: { examples: number, passedWith: number, passedWithout: number } | null, examples: Array<{ id: string, task: string, expected: string | null }>, executions: Array<{ id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string }>, knowledge: Array<{ id: string, content: string, state: KnowledgeState }> };

export type ImprovementsOfSkillQueryVariables = Exact<{
  skillId: string;
  after?: string | null | undefined;
}>;


export type ImprovementsOfSkillQuery = { improvements: { nodes: Array<{ id: string, kind: ImprovementKind, state: ImprovementState, phase: ImprovementPhase, summary: string, baseVersion: string, budget: number, runs: number, runner: string | null, writer: string | null, tokensAdded: number | null, startedAt: string, proposal: { id: string, state: ProposalState, published: { rolledBackBy: { version: string } | null } | null } | null, requestedBy: { name: string }, heldOut: { examples: number, base: number, candidate: number | null, wonCount: number, lostCount: number, isSignificant: boolean } | null, edits: Array<{ copiesExample: boolean }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ImprovementEvidenceQueryVariables = Exact<{
  id: string;
}>;


export type ImprovementEvidenceQuery = { improvement: { edits: Array<{ kind: EditKind, text: string | null, copiesExample: boolean, worth: { examples: number, passedWith: number, passedWithout: number } | null, examples: Array<{ id: string, task: string, expected: string | null }>, executions: Array<{ id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string }>, knowledge: Array<{ id: string, content: string, state: KnowledgeState }> }>, heldOut: { wonCount: number, lostCount: number, won: Array<{ id: string, task: string, expected: string | null }>, lost: Array<{ id: string, task: string, expected: string | null }> } | null } | null };

export type ImprovementPlanMutationVariables = Exact<{
  input: ImproveSkillInput;
}>;


export type ImprovementPlanMutation = { planImprovement: { kind: ImprovementKind, summary: string, mostRuns: number, mostQuestions: number, mostCostUsd: number | null } };

export type ImprovementStartMutationVariables = Exact<{
  input: ImproveSkillInput;
}>;


export type ImprovementStartMutation = { improveSkill: { id: string } };

export type ImprovementCancelMutationVariables = Exact<{
  id: string;
}>;


export type ImprovementCancelMutation = { cancelImprovement: { id: string } };

export type ImprovementProgressSubscriptionVariables = Exact<{
  id: string;
}>;


export type ImprovementProgressSubscription = { improvementProgress: { state: ImprovementState, phase: ImprovementPhase, runs: number } };

export type InboxCountQueryVariables = Exact<{ [key: string]: never; }>;


export type InboxCountQuery = { reviewInbox: { count: number } };

export type InboxCountUpdatesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type InboxCountUpdatesSubscription = { reviewInbox: { count: number } };

export type InboxQueryVariables = Exact<{ [key: string]: never; }>;


export type InboxQuery = { reviewInbox: { proposals: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> }, caseCandidates: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, skillId: string, reason: string | null, proposedAt: string }> }, learningChanges: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> }, learnedSkills: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ agent: string, name: string, state: LearnedState, updatedAt: string }> }, knowledgeLinks: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: LinkKind, cue: LinkCue, overlap: number, createdAt: string, knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> }, other: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> } }> }, knowledgeItems: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, content: string, skillId: string | null, createdAt: string, updatedAt: string }> } } };

export type InboxUpdatesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type InboxUpdatesSubscription = { reviewInbox: { proposals: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> }, caseCandidates: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, skillId: string, reason: string | null, proposedAt: string }> }, learningChanges: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> }, learnedSkills: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ agent: string, name: string, state: LearnedState, updatedAt: string }> }, knowledgeLinks: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: LinkKind, cue: LinkCue, overlap: number, createdAt: string, knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> }, other: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> } }> }, knowledgeItems: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, content: string, skillId: string | null, createdAt: string, updatedAt: string }> } } };

export type InboxListsFragment = { proposals: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> }, caseCandidates: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, skillId: string, reason: string | null, proposedAt: string }> }, learningChanges: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> }, learnedSkills: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ agent: string, name: string, state: LearnedState, updatedAt: string }> }, knowledgeLinks: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: LinkKind, cue: LinkCue, overlap: number, createdAt: string, knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> }, other: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> } }> }, knowledgeItems: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, content: string, skillId: string | null, createdAt: string, updatedAt: string }> } };

export type InboxProposalsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type InboxProposalsQuery = { reviewInbox: { proposals: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> } } };

export type InboxChangesQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type InboxChangesQuery = { reviewInbox: { learningChanges: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> } } };

export type InboxProposalLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> };

export type InboxCaseLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, skillId: string, reason: string | null, proposedAt: string }> };

export type InboxChangeLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> };

export type InboxLearnedSkillLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ agent: string, name: string, state: LearnedState, updatedAt: string }> };

export type InboxLinkLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: LinkKind, cue: LinkCue, overlap: number, createdAt: string, knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> }, other: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> } }> };

export type InboxKnowledgeLinesFragment = { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, content: string, skillId: string | null, createdAt: string, updatedAt: string }> };

export type KnowledgeLineFragment = { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string };

export type KnowledgeLinesFragment = { totalCount: number | null, nodes: Array<{ id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

export type KnowledgeListQueryVariables = Exact<{
  filter?: KnowledgeFilter | null | undefined;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeListQuery = { knowledgeItems: { totalCount: number | null, nodes: Array<{ id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type KnowledgeSearchQueryVariables = Exact<{
  text: string;
  skillId?: string | null | undefined;
  capability?: string | null | undefined;
  project?: string | null | undefined;
  states?: Array<KnowledgeState> | KnowledgeState | null | undefined;
  kind?: KnowledgeKind | null | undefined;
  scope?: KnowledgeScope | null | undefined;
  context?: unknown;
  first?: number | null | undefined;
}>;


export type KnowledgeSearchQuery = { searchKnowledge: Array<{ reason: string, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } }>, status: { recallNotice: string | null } };

export type KnowledgeFacetCountsQueryVariables = Exact<{
  filter?: KnowledgeFacetFilter | null | undefined;
  text?: string | null | undefined;
}>;


export type KnowledgeFacetCountsQuery = { knowledgeFacets: { total: number, partial: boolean, states: Array<{ value: string, count: number }>, kinds: Array<{ value: string, count: number }>, scopes: Array<{ value: string, count: number }>, projects: Array<{ value: string, count: number }>, skills: Array<{ value: string, count: number }>, capabilities: Array<{ value: string, count: number }>, contexts: Array<{ value: string, count: number }> } };

export type KnowledgeStaleQueryVariables = Exact<{
  skillId?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeStaleQuery = { staleKnowledge: { nodes: Array<{ reasons: Array<{ cause: StaleCause, message: string }>, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type KnowledgeItemQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type KnowledgeItemQuery = { knowledge: { generality: Generality | null, agent: string, updatedAt: string, stateReason: string | null, supportCount: number, contradictionCount: number, sourceCount: number, lastUsedAt: string | null, confirmedAt: string | null, validUntil: string | null, actions: Array<string>, id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string, createdBy: { name: string }, evidence: Array<{ id: string, ref: string, note: string | null }>, successor: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } | null } | null };

export type KnowledgeItemHistoryQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: number | null | undefined;
}>;


export type KnowledgeItemHistoryQuery = { knowledge: { history: { scannedTo: number, hasMore: boolean, nodes: Array<{ id: string, type: string, summary: string, recordedAt: string, actor: { name: string } }> } } | null };

export type KnowledgeItemUsesQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemUsesQuery = { knowledge: { uses: { totalCount: number | null, nodes: Array<{ recordedAt: string, lookedUp: boolean, reason: string | null, used: boolean | null, note: string | null, effect: ReuseEffect | null, execution: { id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemSupportQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemSupportQuery = { knowledge: { supportingExecutions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemSourcesQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemSourcesQuery = { knowledge: { sourceExecutions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemContradictionsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemContradictionsQuery = { knowledge: { contradictingExecutions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemLinksQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemLinksQuery = { knowledge: { links: { nodes: Array<{ id: string, kind: LinkKind, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string }, other: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemPredecessorsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemPredecessorsQuery = { knowledge: { predecessors: { totalCount: number | null, nodes: Array<{ id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemProposalsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type KnowledgeItemProposalsQuery = { knowledge: { proposals: { nodes: Array<{ id: string, state: ProposalState, problem: string, published: { rolledBackBy: { version: string } | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type KnowledgeItemConfirmMutationVariables = Exact<{
  id: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemConfirmMutation = { confirmKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemChallengeMutationVariables = Exact<{
  id: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemChallengeMutation = { challengeKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemInvalidateMutationVariables = Exact<{
  id: string;
  reason: string;
  since?: string | null | undefined;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemInvalidateMutation = { invalidateKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemDisproveMutationVariables = Exact<{
  id: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemDisproveMutation = { disproveKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemDeprecateMutationVariables = Exact<{
  id: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemDeprecateMutation = { deprecateKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemCorrectMutationVariables = Exact<{
  id: string;
  reason: string;
  content?: string | null | undefined;
  context?: unknown;
  kind?: KnowledgeKind | null | undefined;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemCorrectMutation = { correctKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemSupersedeMutationVariables = Exact<{
  id: string;
  successorId: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemSupersedeMutation = { supersedeKnowledge: { id: string, state: KnowledgeState } };

export type KnowledgeItemPromoteMutationVariables = Exact<{
  id: string;
  reason: string;
  scope?: KnowledgeScope | null | undefined;
  unmodifiedSince?: string | null | undefined;
}>;


export type KnowledgeItemPromoteMutation = { promoteKnowledge: { id: string, scope: KnowledgeScope } };

export type KnowledgeItemDismissLinkMutationVariables = Exact<{
  id: string;
}>;


export type KnowledgeItemDismissLinkMutation = { dismissKnowledgeLink: { id: string, state: LinkState } };

export type LearnedSkillPartsFragment = { id: string, agent: string, name: string, version: string, state: LearnedState, updatedAt: string, origin: { version: string } | null, conflicts: Array<{ path: string }> };

export type LearnedSkillListQueryVariables = Exact<{
  agent?: string | null | undefined;
  needsPerson?: boolean | null | undefined;
  after?: string | null | undefined;
}>;


export type LearnedSkillListQuery = { learnedSkills: { nodes: Array<{ id: string, agent: string, name: string, version: string, state: LearnedState, updatedAt: string, origin: { version: string } | null, conflicts: Array<{ path: string }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type LearnedSkillStandingQueryVariables = Exact<{
  agent: string;
  name: string;
}>;


export type LearnedSkillStandingQuery = { learnedSkill: { byPerson: boolean, breaches: Array<string>, id: string, agent: string, name: string, version: string, state: LearnedState, updatedAt: string, current: { digest: string }, original: { id: string } | null, conflicts: Array<{ path: string, message: string, baseText: string | null, forkText: string | null, upstreamText: string | null, draft: string | null, ifFork: string | null, ifUpstream: string | null, passages: Array<{ forkLine: number, forkLines: Array<string>, upstreamLine: number, upstreamLines: Array<string> }> }>, origin: { version: string } | null } | null };

export type LearnedSkillChangesQueryVariables = Exact<{
  agent: string;
  name: string;
}>;


export type LearnedSkillChangesQuery = { learnedSkillDiff: { fromVersion: string | null, toVersion: string, groups: Array<{ section: DiffSection, items: Array<{ key: string, kind: ChangeKind, before: unknown, after: unknown }>, files: Array<{ path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean }> }> } };

export type LearnedSkillReleaseMutationVariables = Exact<{
  input: ReleaseLearnedSkillInput;
}>;


export type LearnedSkillReleaseMutation = { releaseLearnedSkill: { id: string, state: LearnedState } };

export type LearnedSkillDiscardMutationVariables = Exact<{
  input: LearnedSkillInput;
}>;


export type LearnedSkillDiscardMutation = { discardLearnedSkill: { id: string, state: LearnedState } };

export type LearnedSkillRemoveMutationVariables = Exact<{
  input: LearnedSkillInput;
}>;


export type LearnedSkillRemoveMutation = { removeLearnedSkill: { id: string, state: LearnedState } };

export type LearnedSkillSettleMutationVariables = Exact<{
  input: SettleLearnedSkillConflictInput;
}>;


export type LearnedSkillSettleMutation = { settleLearnedSkillConflict: { id: string, version: string, conflicts: Array<{ path: string }> } };

export type LearnedSkillPromoteMutationVariables = Exact<{
  input: PromoteLearnedSkillInput;
}>;


export type LearnedSkillPromoteMutation = { promoteLearnedSkill: { id: string } };

export type LearningChangePartsFragment = { id: string, agent: string, passId: string, nature: LearningChangeNature, state: LearningChangeState, title: string, reason: string, targets: Array<string>, decidedAt: string | null, decisionReason: string | null, decidedBy: { name: string } | null, diff: Array<{ skill: string | null, file: { path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean } }>, evidence: Array<{ ref: string, number: number, at: string, erased: boolean, entries: Array<{ kind: JournalEntryKind, text: string }> }>, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } | null };

export type JournalTurnPartsFragment = { ref: string, number: number, at: string, erased: boolean, entries: Array<{ kind: JournalEntryKind, text: string }> };

export type JournalTurnsCitedQueryVariables = Exact<{
  refs: Array<string> | string;
}>;


export type JournalTurnsCitedQuery = { journalTurns: Array<{ ref: string, number: number, at: string, erased: boolean, entries: Array<{ kind: JournalEntryKind, text: string }> }> };

export type LearningChangeDetailQueryVariables = Exact<{
  id: string;
}>;


export type LearningChangeDetailQuery = { learningChange: { id: string, agent: string, passId: string, nature: LearningChangeNature, state: LearningChangeState, title: string, reason: string, targets: Array<string>, decidedAt: string | null, decisionReason: string | null, decidedBy: { name: string } | null, diff: Array<{ skill: string | null, file: { path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean } }>, evidence: Array<{ ref: string, number: number, at: string, erased: boolean, entries: Array<{ kind: JournalEntryKind, text: string }> }>, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } | null } | null };

export type LearningPassPartsFragment = { id: string, agent: string, kind: PassKind, state: PassState, message: string | null, scheduled: boolean, deep: boolean, appliedCount: number, queuedCount: number, droppedCount: number, requestedAt: string, requestedBy: { name: string } };

export type LearningPassListQueryVariables = Exact<{
  agent?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type LearningPassListQuery = { learningPasses: { nodes: Array<{ id: string, agent: string, kind: PassKind, state: PassState, message: string | null, scheduled: boolean, deep: boolean, appliedCount: number, queuedCount: number, droppedCount: number, requestedAt: string, undone: { nodes: Array<{ id: string }> }, requestedBy: { name: string } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type LearningPassRefusalsQueryVariables = Exact<{
  agent?: string | null | undefined;
}>;


export type LearningPassRefusalsQuery = { learningPasses: { nodes: Array<{ lacksBudget: boolean }> } };

export type LearningPassReportQueryVariables = Exact<{
  id: string;
}>;


export type LearningPassReportQuery = { learningPass: { notes: Array<string>, id: string, agent: string, kind: PassKind, state: PassState, message: string | null, scheduled: boolean, deep: boolean, appliedCount: number, queuedCount: number, droppedCount: number, requestedAt: string, applied: { nodes: Array<{ id: string }> }, requestedBy: { name: string } } | null };

export type LearningPassChangesQueryVariables = Exact<{
  id: string;
  after?: string | null | undefined;
}>;


export type LearningPassChangesQuery = { learningPass: { changes: { nodes: Array<{ id: string, agent: string, passId: string, nature: LearningChangeNature, state: LearningChangeState, title: string, reason: string, targets: Array<string>, decidedAt: string | null, decisionReason: string | null, decidedBy: { name: string } | null, diff: Array<{ skill: string | null, file: { path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean } }>, evidence: Array<{ ref: string, number: number, at: string, erased: boolean, entries: Array<{ kind: JournalEntryKind, text: string }> }>, knowledge: { id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type LearningPassRequestMutationVariables = Exact<{
  agent: string;
  kind: PassKind;
  idempotencyKey?: string | null | undefined;
}>;


export type LearningPassRequestMutation = { requestLearningPass: { id: string } };

export type LearningUndoMutationVariables = Exact<{
  id: string;
  idempotencyKey?: string | null | undefined;
}>;


export type LearningUndoMutation = { undoLearning: Array<{ id: string, state: LearningChangeState }> };

export type LearningControlPartsFragment = { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> };

export type LearningWorkspaceQueryVariables = Exact<{ [key: string]: never; }>;


export type LearningWorkspaceQuery = { learningControls: { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> } };

export type LearningAgentPartsFragment = { name: string, active: boolean, deepRunsToday: number, unreadTurns: number, controls: { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> }, reviewQueue: { totalCount: number | null } };

export type LearningAgentListQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type LearningAgentListQuery = { learningAgents: { nodes: Array<{ name: string, active: boolean, deepRunsToday: number, unreadTurns: number, controls: { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> }, reviewQueue: { totalCount: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type LearningAgentStandingQueryVariables = Exact<{
  name: string;
}>;


export type LearningAgentStandingQuery = { learningAgent: { name: string, active: boolean, deepRunsToday: number, unreadTurns: number, controls: { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> }, reviewQueue: { totalCount: number | null } } | null };

export type LearningBudgetQueryVariables = Exact<{ [key: string]: never; }>;


export type LearningBudgetQuery = { spending: { period: string, resetsAt: string, limitUsd: number, limitTokens: number, costUsd: number, tokens: number, calls: number, unpricedCalls: number, models: Array<{ purpose: ModelPurpose, name: string }> } };

export type LearningConfigureMutationVariables = Exact<{
  input: ConfigureLearningInput;
}>;


export type LearningConfigureMutation = { configureLearning: { enabled: boolean, distillation: boolean, skillLearning: boolean, libraryUpkeep: boolean, workspaceConsolidation: boolean, memoryConsolidation: boolean, instructionReview: boolean, mode: LearningMode, preset: LearningPreset, scheduled: boolean, holdInstructions: boolean, intervalHours: number, dailyCap: number, overridden: Array<LearningControl> } };

export type LibrarySkillFragment = { id: string, name: string, description: string, archived: boolean, current: { version: string }, health: { status: HealthStatus, executions: number, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number } } };

export type LibrarySkillsQueryVariables = Exact<{
  archived?: boolean | null | undefined;
  after?: string | null | undefined;
  byLastRun?: boolean | null | undefined;
  asOf?: string | null | undefined;
  first?: number | null | undefined;
}>;


export type LibrarySkillsQuery = { skills: { totalCount: number | null, nodes: Array<{ id: string, name: string, description: string, archived: boolean, current: { version: string }, health: { status: HealthStatus, executions: number, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number } } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type LibrarySearchQueryVariables = Exact<{
  task: string;
}>;


export type LibrarySearchQuery = { searchSkills: Array<{ reason: string, skill: { id: string, name: string, description: string, archived: boolean, current: { version: string }, health: { status: HealthStatus, executions: number, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number } } } }>, status: { searchNotice: string | null } };

export type LibraryRecentRunsQueryVariables = Exact<{ [key: string]: never; }>;


export type LibraryRecentRunsQuery = { executions: { nodes: Array<{ skillId: string }> } };

export type LibraryEntryQueryVariables = Exact<{
  id: string;
}>;


export type LibraryEntryQuery = { skill: { id: string, name: string, description: string, archived: boolean, current: { version: string }, health: { status: HealthStatus, executions: number, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number } } } | null };

export type LibraryArchiveMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type LibraryArchiveMutation = { archiveSkill: { id: string, archived: boolean } };

export type LibraryRestoreMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type LibraryRestoreMutation = { restoreSkill: { id: string, archived: boolean } };

export type MessageSubjectQueryVariables = Exact<{
  id: string;
}>;


export type MessageSubjectQuery = { knowledge: { content: string } | null, proposal: { problem: string } | null, execution: { task: string | null } | null };

export type ProposalDetailsQueryVariables = Exact<{
  id: string;
}>;


export type ProposalDetailsQuery = { proposal: { id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, expectedEffect: string, erased: boolean, candidateVersion: string | null, candidateDigest: string | null, hasCases: boolean, capabilities: Array<string>, requiredEvaluations: Array<string>, vetting: Vetting | null, createdAt: string, decidedAt: string | null, decisionReason: string | null, createdBy: { name: string }, proposedBy: { name: string } | null, decidedBy: { name: string } | null, base: { version: string } | null, published: { version: string, rolledBackBy: { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } } | null } | null, skill: { id: string, source: { gitLacksChange: boolean } | null, current: { version: string } } | null, improvement: { id: string, kind: ImprovementKind, state: ImprovementState, phase: ImprovementPhase, summary: string, baseVersion: string, budget: number, runs: number, runner: string | null, writer: string | null, tokensAdded: number | null, startedAt: string, requestedBy: { name: string }, heldOut: { examples: number, base: number, candidate: number | null, wonCount: number, lostCount: number, isSignificant: boolean } | null, edits: Array<{ copiesExample: boolean }> } | null, trial: { id: string, skillId: string, kind: TrialKind, state: TrialState, isLive: boolean, share: number, summary: string } | null, learningChange: { id: string, agent: string } | null, approvals: Array<{ at: string, actor: { name: string } }>, conflicts: Array<{ path: string | null, message: string }>, findings: Array<{ file: string, line: number | null, message: string, remedy: string, severity: FindingSeverity }>, evaluation: { id: string, state: EvaluationState, summary: string, blockers: Array<string> } | null, patterns: Array<{ key: string, summary: string, association: Association, explanation: string }>, knowledge: { totalCount: number | null, nodes: Array<{ id: string, content: string, state: KnowledgeState }> }, executions: { totalCount: number | null, nodes: Array<{ id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string }> }, measuredEffect: { comparison: { baseVersion: string, version: string, trend: Trend, summary: string, before: { executions: number, successRate: number | null }, after: { executions: number, successRate: number | null } }, patterns: Array<{ trend: Trend, before: { value: number | null }, after: { value: number | null }, pattern: { key: string, summary: string } }> } | null } | null };

export type ProposalChangesQueryVariables = Exact<{
  id: string;
}>;


export type ProposalChangesQuery = { proposalDiff: { fromVersion: string | null, toVersion: string, groups: Array<{ section: DiffSection, items: Array<{ key: string, kind: ChangeKind, before: unknown, after: unknown }>, files: Array<{ path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean }> }> } };

export type ProposalGateQueryVariables = Exact<{
  id: string;
}>;


export type ProposalGateQuery = { previewApply: { blockers: Array<string>, overridden: Array<string>, vetting: Vetting | null } };

export type ProposalApproveMutationVariables = Exact<{
  id: string;
  candidateDigest?: string | null | undefined;
}>;


export type ProposalApproveMutation = { approveProposal: { id: string, state: ProposalState } };

export type ProposalApplyMutationVariables = Exact<{
  id: string;
  candidateDigest?: string | null | undefined;
  overrideReason?: string | null | undefined;
}>;


export type ProposalApplyMutation = { applyProposal: { id: string, state: ProposalState, published: { version: string } | null } };

export type ProposalRejectMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type ProposalRejectMutation = { rejectProposal: { id: string, state: ProposalState } };

export type ProposalRebaseMutationVariables = Exact<{
  id: string;
}>;


export type ProposalRebaseMutation = { rebaseProposal: { id: string, state: ProposalState } };

export type ProposeMutationVariables = Exact<{
  input: ProposeInput;
}>;


export type ProposeMutation = { propose: { id: string, state: ProposalState, problem: string, candidateVersion: string | null, base: { id: string, version: string } | null } };

export type ProvenanceNodePartsFragment = { key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null };

export type ProvenanceGraphPartsFragment = { start: { key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }, nodes: Array<{ key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }>, edges: Array<{ source: string, relation: string, target: string }>, cuts: Array<{ node: string, relation: string, direction: EdgeDirection, kind: NodeKind, count: number, exact: boolean }>, runGroups: Array<{ key: string, skillId: string, version: string, outcome: RunOutcome, count: number, nodes: Array<string>, pattern: { summary: string } | null }> };

export type ProvenanceWalkQueryVariables = Exact<{
  kind: NodeKind;
  id: string;
  depth: number;
  asOf?: string | null | undefined;
  kinds?: Array<NodeKind> | NodeKind | null | undefined;
}>;


export type ProvenanceWalkQuery = { provenance: { start: { key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }, nodes: Array<{ key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }>, edges: Array<{ source: string, relation: string, target: string }>, cuts: Array<{ node: string, relation: string, direction: EdgeDirection, kind: NodeKind, count: number, exact: boolean }>, runGroups: Array<{ key: string, skillId: string, version: string, outcome: RunOutcome, count: number, nodes: Array<string>, pattern: { summary: string } | null }> } };

export type ProvenanceWalkUpdatesSubscriptionVariables = Exact<{
  kind: NodeKind;
  id: string;
  depth: number;
  kinds?: Array<NodeKind> | NodeKind | null | undefined;
}>;


export type ProvenanceWalkUpdatesSubscription = { provenance: { start: { key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }, nodes: Array<{ key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }>, edges: Array<{ source: string, relation: string, target: string }>, cuts: Array<{ node: string, relation: string, direction: EdgeDirection, kind: NodeKind, count: number, exact: boolean }>, runGroups: Array<{ key: string, skillId: string, version: string, outcome: RunOutcome, count: number, nodes: Array<string>, pattern: { summary: string } | null }> } };

export type ProvenanceGroupRunsQueryVariables = Exact<{
  version: string;
  key: string;
  after?: string | null | undefined;
  asOf?: string | null | undefined;
}>;


export type ProvenanceGroupRunsQuery = { provenance: { runGroups: Array<{ executions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } }> } };

export type ProvenanceNeighboursQueryVariables = Exact<{
  kind: NodeKind;
  id: string;
  relation: string;
  direction: EdgeDirection;
  first?: number | null | undefined;
  after?: string | null | undefined;
  asOf?: string | null | undefined;
}>;


export type ProvenanceNeighboursQuery = { provenance: { neighbours: { nodes: Array<{ key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null, skillId: string | null }>, edges: Array<{ source: string, relation: string, target: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } };

export type RememberMutationVariables = Exact<{
  input: RememberInput;
}>;


export type RememberMutation = { remember: { id: string, content: string, state: KnowledgeState, confidence: number, sourceCount: number } };

export type RememberOneMutationVariables = Exact<{
  input: RememberInput;
}>;


export type RememberOneMutation = { rememberMany: Array<{ duplicate: boolean, error: { message: string } | null, knowledge: { id: string, state: KnowledgeState, stateReason: string | null, successor: { id: string, content: string } | null } | null }> };

export type ReviewCountsQueryVariables = Exact<{
  withLearning: boolean;
}>;


export type ReviewCountsQuery = { open: { totalCount: number | null }, approved: { totalCount: number | null }, stale: { totalCount: number | null }, drafts: { totalCount: number | null }, knowledgeItems: { totalCount: number | null }, knowledgeLinks: { totalCount: number | null }, caseCandidates: { totalCount: number | null }, learnedSkills: { totalCount: number | null }, learningReviewQueue?: { totalCount: number | null, nodes: Array<{ nature: LearningChangeNature }> } };

export type ReviewProposalsQueryVariables = Exact<{
  state: ProposalState;
  after?: string | null | undefined;
}>;


export type ReviewProposalsQuery = { proposals: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: ProposalKind, state: ProposalState, skillId: string | null, problem: string, createdAt: string, evaluation: { state: EvaluationState } | null }> } };

export type ReviewKnowledgeItemsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ReviewKnowledgeItemsQuery = { knowledgeItems: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, content: string, skillId: string | null, createdAt: string, updatedAt: string }> } };

export type ReviewKnowledgePartsFragment = { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> };

export type ReviewRunFragment = { id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string };

export type ReviewKnowledgeItemQueryVariables = Exact<{
  id: string;
}>;


export type ReviewKnowledgeItemQuery = { knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string>, evidence: Array<{ id: string, ref: string, note: string | null }>, sourceExecutions: { totalCount: number | null, nodes: Array<{ id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string }> }, links: { nodes: Array<{ id: string, kind: LinkKind, knowledge: { id: string, content: string }, other: { id: string, content: string } }> } } | null };

export type ReviewKnowledgeLinksQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ReviewKnowledgeLinksQuery = { knowledgeLinks: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, kind: LinkKind, cue: LinkCue, overlap: number, createdAt: string, knowledge: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> }, other: { id: string, content: string, kind: KnowledgeKind, state: KnowledgeState, stateReason: string | null, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, agent: string, confidence: number, supportCount: number, contradictionCount: number, createdAt: string, updatedAt: string, actions: Array<string> } }> } };

export type ReviewCaseCandidatesQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ReviewCaseCandidatesQuery = { caseCandidates: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, skillId: string, reason: string | null, proposedAt: string }> } };

export type ReviewCaseCandidateQueryVariables = Exact<{
  id: string;
}>;


export type ReviewCaseCandidateQuery = { caseCandidate: { id: string, state: CandidateState, skillId: string, reason: string | null, proposedAt: string, definition: string | null, proposedBy: { name: string }, execution: { id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string } | null, proposal: { id: string } | null } | null };

export type ReviewMaskedCaseQueryVariables = Exact<{
  id: string;
  definition?: string | null | undefined;
  keep?: Array<string> | string | null | undefined;
}>;


export type ReviewMaskedCaseQuery = { caseCandidate: { masked: { definition: string, details: Array<{ kind: PersonalKind, value: string, standIn: string }> } | null } | null };

export type ReviewLearningChangesQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ReviewLearningChangesQuery = { learningReviewQueue: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, agent: string, nature: LearningChangeNature, title: string, createdAt: string }> } };

export type ReviewLearningChangeQueryVariables = Exact<{
  id: string;
}>;


export type ReviewLearningChangeQuery = { learningChange: { id: string, agent: string, title: string, state: LearningChangeState, targets: Array<string>, createdAt: string } | null };

export type ReviewLearnedSkillsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ReviewLearnedSkillsQuery = { learnedSkills: { totalCount: number | null, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ agent: string, name: string, state: LearnedState, updatedAt: string }> } };

export type ReviewJudgeKnowledgeMutationVariables = Exact<{
  ids: Array<string> | string;
  verdict: KnowledgeVerdict;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type ReviewJudgeKnowledgeMutation = { judgeKnowledge: Array<{ id: string, error: { message: string } | null }> };

export type ReviewSupersedeKnowledgeMutationVariables = Exact<{
  id: string;
  successorId: string;
  reason: string;
  unmodifiedSince?: string | null | undefined;
}>;


export type ReviewSupersedeKnowledgeMutation = { supersedeKnowledge: { id: string, state: KnowledgeState } };

export type ReviewDismissLinkMutationVariables = Exact<{
  id: string;
}>;


export type ReviewDismissLinkMutation = { dismissKnowledgeLink: { id: string, state: LinkState } };

export type ReviewAcceptCaseMutationVariables = Exact<{
  id: string;
  definition?: string | null | undefined;
  keep?: Array<string> | string | null | undefined;
}>;


export type ReviewAcceptCaseMutation = { acceptCase: { id: string, proposal: { id: string } | null } };

export type ReviewDismissCaseMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type ReviewDismissCaseMutation = { dismissCase: { id: string, state: CandidateState } };

export type ReviewAcceptLearningChangeMutationVariables = Exact<{
  id: string;
}>;


export type ReviewAcceptLearningChangeMutation = { acceptLearningChange: { id: string, state: LearningChangeState } };

export type ReviewRejectLearningChangeMutationVariables = Exact<{
  id: string;
  reason?: string | null | undefined;
}>;


export type ReviewRejectLearningChangeMutation = { rejectLearningChange: { id: string, state: LearningChangeState } };

export type RunLineFragment = { id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } };

export type RunLinesFragment = { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

export type RunStepFragment = { index: number, tool: string, operation: string | null, input: unknown, output: unknown, error: string | null, retry: boolean | null, durationMs: number | null, artifacts: Array<string> | null };

export type RunListQueryVariables = Exact<{
  filter?: ExecutionFilter | null | undefined;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type RunListQuery = { executions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type RunListOfSkillQueryVariables = Exact<{
  skillId: string;
  asOf?: string | null | undefined;
  filter?: ExecutionFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type RunListOfSkillQuery = { skill: { executions: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunFilterChoicesQueryVariables = Exact<{
  skillId: string;
  asOf?: string | null | undefined;
}>;


export type RunFilterChoicesQuery = { skill: { versions: { nodes: Array<{ version: string, capabilities: Array<string> }> }, failurePatterns: Array<{ key: string, summary: string }> } | null };

export type RunRecordQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type RunRecordQuery = { execution: { versionBasis: VersionBasis, client: string | null, traceId: string | null, traceUrl: string | null, model: string | null, project: string | null, externalId: string | null, messageCount: number, inputs: unknown, context: unknown, environment: unknown, outputs: unknown, violations: Array<string>, interrupted: boolean, finishedAt: string | null, recordedAt: string, id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, source: { id: string | null, file: string | null, line: number | null, fields: unknown } | null, usage: { costEstimated: boolean, costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null }, uses: Array<{ id: string, version: string, skill: { id: string } }>, parent: { id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } } | null, evidence: Array<{ name: string, content: unknown, uri: string | null, stepIndex: number | null }>, conditions: Array<{ name: string, kind: ConditionKind, passed: boolean | null, expected: unknown, actual: unknown, evidence: string | null }>, assessments: Array<{ verdict: ExecutionResult, judge: Judge, model: string | null, reason: string | null, recordedAt: string, actor: { name: string } }>, hints: Array<{ content: string, state: KnowledgeState, reason: string, used: boolean | null, effect: ReuseEffect | null, note: string | null, lookedUp: boolean, knowledge: { id: string, state: KnowledgeState } }> } | null };

export type RunStepsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type RunStepsQuery = { execution: { steps: { nodes: Array<{ index: number, tool: string, operation: string | null, input: unknown, output: unknown, error: string | null, retry: boolean | null, durationMs: number | null, artifacts: Array<string> | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunMessagesQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type RunMessagesQuery = { execution: { messages: { nodes: Array<{ index: number, role: Speaker, text: string, stepsBefore: number }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunChildrenQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type RunChildrenQuery = { execution: { children: { totalCount: number | null, nodes: Array<{ id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunLearnedQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type RunLearnedQuery = { execution: { learned: { totalCount: number | null, nodes: Array<{ id: string, content: string, kind: KnowledgeKind, context: unknown, skillId: string | null, capability: string | null, scope: KnowledgeScope, project: string | null, owner: string | null, state: KnowledgeState, confidence: number, usageCount: number, erased: boolean, createdAt: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunComparisonQueryVariables = Exact<{
  left: string;
  right: string;
  asOf?: string | null | undefined;
}>;


export type RunComparisonQuery = { compareExecutions: { truncated: boolean, left: { model: string | null, context: unknown, id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, conditions: Array<{ name: string, passed: boolean | null }>, hints: Array<{ content: string, knowledge: { id: string } }>, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }, right: { model: string | null, context: unknown, id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, conditions: Array<{ name: string, passed: boolean | null }>, hints: Array<{ content: string, knowledge: { id: string } }>, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } }, steps: Array<{ alignment: Alignment, left: { index: number, tool: string, operation: string | null, input: unknown, output: unknown, error: string | null, retry: boolean | null, durationMs: number | null, artifacts: Array<string> | null } | null, right: { index: number, tool: string, operation: string | null, input: unknown, output: unknown, error: string | null, retry: boolean | null, durationMs: number | null, artifacts: Array<string> | null } | null }> } };

export type RunComparedFragment = { model: string | null, context: unknown, id: string, skillId: string, version: string, capability: string | null, agent: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null, error: string | null, erased: boolean, stepCount: number, toolErrorCount: number, retryCount: number, startedAt: string, durationMs: number | null, conditions: Array<{ name: string, passed: boolean | null }>, hints: Array<{ content: string, knowledge: { id: string } }>, usage: { costUsd: number | null, inputTokens: number | null, cachedInputTokens: number | null, outputTokens: number | null } };

export type RunCaseCandidateQueryVariables = Exact<{
  id: string;
}>;


export type RunCaseCandidateQuery = { caseCandidate: { id: string, state: CandidateState, decisionReason: string | null, mayProposeAgain: boolean, proposal: { id: string, state: ProposalState, published: { rolledBackBy: { version: string } | null } | null } | null } | null };

export type RunAssessMutationVariables = Exact<{
  id: string;
  verdict: ExecutionResult;
  reason: string;
}>;


export type RunAssessMutation = { assessExecution: { id: string, verdict: ExecutionResult | null } };

export type RunProposeCaseMutationVariables = Exact<{
  input: ProposeCaseInput;
}>;


export type RunProposeCaseMutation = { proposeCase: { id: string, state: CandidateState } };

export type RunTraceIntakeQueryVariables = Exact<{ [key: string]: never; }>;


export type RunTraceIntakeQuery = { traceIntake: Array<{ agent: string, lastAt: string | null, spans: number, waiting: number, recorded: number, withoutSkill: number, refused: number, rejected: number, problem: string | null }> };

export type ViewerQueryVariables = Exact<{ [key: string]: never; }>;


export type ViewerQuery = { viewer: { workspace: string, name: string, role: Role, projects: Array<string> | null }, status: { position: number } };

export type PositionQueryVariables = Exact<{ [key: string]: never; }>;


export type PositionQuery = { status: { position: number } };

export type SkillHeadingPartsFragment = { id: string, name: string, description: string, archived: boolean, current: { version: string } };

export type SkillHeadingQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillHeadingQuery = { skill: { id: string, name: string, description: string, archived: boolean, current: { version: string } } | null };

export type SkillHeadingUpdatesSubscriptionVariables = Exact<{
  id: string;
}>;


export type SkillHeadingUpdatesSubscription = { skill: { id: string, name: string, description: string, archived: boolean, current: { version: string } } | null };

export type SkillDeciderQueryVariables = Exact<{
  id: string;
}>;


export type SkillDeciderQuery = { skill: { viewerMayDecide: boolean } | null };

export type SkillMemoryGraphQueryVariables = Exact<{
  skillId: string;
  depth?: number | null | undefined;
  asOf?: string | null | undefined;
}>;


export type SkillMemoryGraphQuery = { status: { position: number }, skill: { id: string, name: string, current: { id: string, version: string }, knowledge: { totalCount: number | null, nodes: Array<{ id: string, content: string, context: unknown, state: KnowledgeState, confidence: number, usageCount: number }> } } | null, provenance: { truncated: boolean, nodes: Array<{ key: string, kind: NodeKind, id: string, label: string, state: string | null, at: string | null }>, cuts: Array<{ node: string, relation: string, direction: EdgeDirection, kind: NodeKind, shown: number, count: number, exact: boolean }>, edges: Array<{ source: string, target: string, relation: string }> } };

export type SkillEstimateFragment = { value: number | null, low: number | null, high: number | null, sampleSize: number };

export type SkillDegradationFragment = { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } };

export type SkillOverviewPartsFragment = { archived: boolean, owner: string | null, owners: Array<string>, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, source: { gitLacksChange: boolean } | null, health: { status: HealthStatus, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, degradation: { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } } | null }, metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, ownWord: number, judged: { executions: number } }, comparison: { summary: string, trend: Trend } | null, current: { version: string, publishedAt: string, contract: unknown, instructions: string, evaluation: { id: string, state: EvaluationState, caseCount: number, results: { nodes: Array<{ after: { outcome: CaseOutcome } | null }> } } | null }, undeclaredTools: Array<{ name: string }>, versions: { totalCount: number | null, nodes: Array<{ version: string, publishedAt: string, restores: string | null, publishedBy: { name: string }, proposal: { problem: string } | null }> } };

export type SkillSummaryQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillSummaryQuery = { skill: { archived: boolean, owner: string | null, owners: Array<string>, pending: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, source: { gitLacksChange: boolean } | null, health: { status: HealthStatus, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, degradation: { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } } | null }, metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, ownWord: number, judged: { executions: number } }, comparison: { summary: string, trend: Trend } | null, current: { version: string, publishedAt: string, contract: unknown, instructions: string, evaluation: { id: string, state: EvaluationState, caseCount: number, results: { nodes: Array<{ after: { outcome: CaseOutcome } | null }> } } | null }, undeclaredTools: Array<{ name: string }>, versions: { totalCount: number | null, nodes: Array<{ version: string, publishedAt: string, restores: string | null, publishedBy: { name: string }, proposal: { problem: string } | null }> } } | null };

export type SkillSummaryUpdatesSubscriptionVariables = Exact<{
  id: string;
}>;


export type SkillSummaryUpdatesSubscription = { skill: { archived: boolean, owner: string | null, owners: Array<string>, pending: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, source: { gitLacksChange: boolean } | null, health: { status: HealthStatus, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, degradation: { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } } | null }, metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, ownWord: number, judged: { executions: number } }, comparison: { summary: string, trend: Trend } | null, current: { version: string, publishedAt: string, contract: unknown, instructions: string, evaluation: { id: string, state: EvaluationState, caseCount: number, results: { nodes: Array<{ after: { outcome: CaseOutcome } | null }> } } | null }, undeclaredTools: Array<{ name: string }>, versions: { totalCount: number | null, nodes: Array<{ version: string, publishedAt: string, restores: string | null, publishedBy: { name: string }, proposal: { problem: string } | null }> } } | null };

export type SkillSummaryPartsFragment = { archived: boolean, owner: string | null, owners: Array<string>, pending: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, source: { gitLacksChange: boolean } | null, health: { status: HealthStatus, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, degradation: { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } } | null }, metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, ownWord: number, judged: { executions: number } }, comparison: { summary: string, trend: Trend } | null, current: { version: string, publishedAt: string, contract: unknown, instructions: string, evaluation: { id: string, state: EvaluationState, caseCount: number, results: { nodes: Array<{ after: { outcome: CaseOutcome } | null }> } } | null }, undeclaredTools: Array<{ name: string }>, versions: { totalCount: number | null, nodes: Array<{ version: string, publishedAt: string, restores: string | null, publishedBy: { name: string }, proposal: { problem: string } | null }> } };

export type SkillOverviewQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillOverviewQuery = { skill: { archived: boolean, owner: string | null, owners: Array<string>, drafts: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, open: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, approved: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, stale: { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, source: { gitLacksChange: boolean } | null, health: { status: HealthStatus, lastRunAt: string | null, recentSuccessRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, degradation: { id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } } | null }, metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, ownWord: number, judged: { executions: number } }, comparison: { summary: string, trend: Trend } | null, current: { version: string, publishedAt: string, contract: unknown, instructions: string, evaluation: { id: string, state: EvaluationState, caseCount: number, results: { nodes: Array<{ after: { outcome: CaseOutcome } | null }> } } | null }, undeclaredTools: Array<{ name: string }>, versions: { totalCount: number | null, nodes: Array<{ version: string, publishedAt: string, restores: string | null, publishedBy: { name: string }, proposal: { problem: string } | null }> } } | null };

export type SkillPendingProposalsFragment = { totalCount: number | null, nodes: Array<{ id: string, state: ProposalState, problem: string }> };

export type SkillMemorySummaryQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillMemorySummaryQuery = { skill: { confirmed: { totalCount: number | null, nodes: Array<{ id: string, content: string, state: KnowledgeState, usageCount: number, lastUsedAt: string | null }> }, proposed: { totalCount: number | null, nodes: Array<{ id: string, content: string, state: KnowledgeState, usageCount: number, lastUsedAt: string | null }> }, invalidated: { totalCount: number | null } } | null };

export type SkillMemoryItemFragment = { id: string, content: string, state: KnowledgeState, usageCount: number, lastUsedAt: string | null };

export type SkillContractQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillContractQuery = { skill: { current: { version: string, legacy: boolean, contract: unknown } } | null };

export type SkillValidationQueryVariables = Exact<{
  id: string;
  version?: string | null | undefined;
  strict?: boolean | null | undefined;
}>;


export type SkillValidationQuery = { validateSkill: { valid: boolean, findings: Array<{ code: string, severity: FindingSeverity, file: string, line: number | null, message: string, remedy: string }> } };

export type SkillContractGapFragment = { name: string, executionCount: number, executions: { nodes: Array<{ id: string, task: string | null }> } };

export type SkillCapabilitiesQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillCapabilitiesQuery = { skill: { current: { contract: unknown }, uncoveredOperations: Array<{ name: string, executionCount: number, executions: { nodes: Array<{ id: string, task: string | null }> } }> } | null };

export type SkillToolsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillToolsQuery = { skill: { current: { contract: unknown }, undeclaredTools: Array<{ name: string, executionCount: number, executions: { nodes: Array<{ id: string, task: string | null }> } }> } | null };

export type SkillMetricsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  version?: string | null | undefined;
  capability?: string | null | undefined;
}>;


export type SkillMetricsQuery = { skill: { metrics: { executions: number, succeeded: number, failed: number, withoutVerdict: number, estimates: Array<{ metric: Metric, value: number | null, low: number | null, high: number | null, sampleSize: number }> } } | null };

export type SkillMetricSeriesQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  metric: Metric;
  resolution: Resolution;
  version?: string | null | undefined;
  capability?: string | null | undefined;
}>;


export type SkillMetricSeriesQuery = { skill: { metricSeries: { resolution: Resolution, points: Array<{ start: string, versions: Array<string>, metrics: { estimate: { value: number | null, low: number | null, high: number | null, sampleSize: number } } }> }, versions: { nodes: Array<{ version: string, publishedAt: string }> } } | null };

export type SkillEvolutionQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type SkillEvolutionQuery = { skill: { current: { version: string, capabilities: Array<string> }, versions: { nodes: Array<{ version: string }> }, degradations: { nodes: Array<{ id: string, version: string, earlierVersion: string | null, project: string | null, detectedAt: string, endedAt: string | null, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } }> } } | null };

export type SkillVersionComparisonQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  base?: string | null | undefined;
  version?: string | null | undefined;
  capability?: string | null | undefined;
}>;


export type SkillVersionComparisonQuery = { skill: { comparison: { baseVersion: string, version: string, trend: Trend, summary: string, shifts: Array<{ metric: Metric, trend: Trend, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number }, difference: { value: number | null, low: number | null, high: number | null, sampleSize: number } }> } | null } | null };

export type SkillFailurePatternsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  version?: string | null | undefined;
  all?: boolean;
}>;


export type SkillFailurePatternsQuery = { skill: { hiddenPatternCount: number, failurePatterns: Array<{ key: string, association: Association, summary: string, explanation: string, partial: boolean, executionCount: number, failureRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, failureRateWithout: { value: number | null, low: number | null, high: number | null, sampleSize: number } }> } | null };

export type SkillFailurePatternRunsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  version?: string | null | undefined;
  patterns: number;
}>;


export type SkillFailurePatternRunsQuery = { skill: { failurePatterns: Array<{ key: string, executions: { nodes: Array<{ id: string, task: string | null, verdict: ExecutionResult | null, judge: Judge | null, startedAt: string }> } }> } | null };

export type SkillProposalEffectsQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type SkillProposalEffectsQuery = { skill: { proposals: { nodes: Array<{ id: string, state: ProposalState, problem: string, expectedEffect: string, candidateVersion: string | null, createdAt: string, published: { rolledBackBy: { version: string } | null } | null, measuredEffect: { comparison: { summary: string, trend: Trend }, patterns: Array<{ trend: Trend, pattern: { key: string, summary: string }, before: { value: number | null, low: number | null, high: number | null, sampleSize: number }, after: { value: number | null, low: number | null, high: number | null, sampleSize: number } }> } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type TimelineEventsQueryVariables = Exact<{
  filter?: EventFilter | null | undefined;
  after?: number | null | undefined;
  first?: number | null | undefined;
  before?: number | null | undefined;
  asOf?: string | null | undefined;
}>;


export type TimelineEventsQuery = { events: { scannedTo: number, hasMore: boolean, nodes: Array<{ position: number, id: string, type: string, subject: string, skillId: string | null, occurredAt: string, recordedAt: string, summary: string, actor: { name: string } }> } };

export type TimelineSubscriptionVariables = Exact<{
  filter?: EventFilter | null | undefined;
  after?: number | null | undefined;
}>;


export type TimelineSubscription = { timeline: { position: number, id: string, type: string, subject: string, skillId: string | null, occurredAt: string, recordedAt: string, summary: string, actor: { name: string } } };

export type TrialSideFiguresFragment = { version: string, runs: number, sessions: number, judged: number, succeeded: number, modelJudged: number, ownWord: number, successRate: number | null, meanCostUsd: number | null, toolErrorRate: number | null };

export type TrialStandingFragment = { id: string, skillId: string, kind: TrialKind, state: TrialState, isLive: boolean, share: number, summary: string };

export type TrialsOfSkillQueryVariables = Exact<{
  skillId: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type TrialsOfSkillQuery = { trials: { nodes: Array<{ baseVersion: string, candidateVersion: string, advice: string | null, warnings: Array<string>, runsNeeded: number | null, reason: string | null, startedAt: string, id: string, skillId: string, kind: TrialKind, state: TrialState, isLive: boolean, share: number, summary: string, startedBy: { name: string }, proposal: { id: string, state: ProposalState } | null, base: { version: string, runs: number, sessions: number, judged: number, succeeded: number, modelJudged: number, ownWord: number, successRate: number | null, meanCostUsd: number | null, toolErrorRate: number | null } | null, candidate: { version: string, runs: number, sessions: number, judged: number, succeeded: number, modelJudged: number, ownWord: number, successRate: number | null, meanCostUsd: number | null, toolErrorRate: number | null } | null, difference: { value: number, low: number, high: number } | null, history: Array<{ runs: number, difference: { value: number, low: number, high: number } }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type TrialsLiveQueryVariables = Exact<{
  skillId?: string | null | undefined;
  asOf?: string | null | undefined;
}>;


export type TrialsLiveQuery = { trials: { nodes: Array<{ id: string, skillId: string, kind: TrialKind, state: TrialState, isLive: boolean, share: number, summary: string }> } };

export type TrialStartMutationVariables = Exact<{
  input: StartTrialInput;
}>;


export type TrialStartMutation = { startTrial: { id: string } };

export type TrialWithholdHintsMutationVariables = Exact<{
  input: WithholdHintsInput;
}>;


export type TrialWithholdHintsMutation = { withholdHints: { id: string } };

export type TrialStopMutationVariables = Exact<{
  id: string;
  reason?: string | null | undefined;
}>;


export type TrialStopMutation = { stopTrial: { id: string } };

export type VerdictJudgingQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
}>;


export type VerdictJudgingQuery = { judging: { share: number, rubric: string | null, model: string | null, waiting: number, withoutContent: number, unanswered: number, pause: { reason: string, until: string | null } | null }, skill: { current: { version: string }, versions: { nodes: Array<{ version: string }> } } | null };

export type VerdictFiguresQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  version?: string | null | undefined;
}>;


export type VerdictFiguresQuery = { skill: { metrics: { ownWord: number, success: { value: number | null, low: number | null, high: number | null, sampleSize: number }, judged: { executions: number, succeeded: number, failed: number, labels: number, labelsNeeded: number, isCorrected: boolean, successRate: { value: number | null, low: number | null, high: number | null, sampleSize: number }, agreement: { value: number | null, low: number | null, high: number | null, sampleSize: number } } } } | null };

export type VerdictQueueQueryVariables = Exact<{
  id: string;
  version?: string | null | undefined;
}>;


export type VerdictQueueQuery = { judging: { rubric: string | null }, labellingQueue: Array<{ id: string, task: string | null, inputs: unknown, outputs: unknown, error: string | null, conditions: unknown, evidence: unknown, stepCount: number, messageCount: number }> };

export type VerdictSetJudgingMutationVariables = Exact<{
  id: string;
  share: number;
  rubric?: string | null | undefined;
}>;


export type VerdictSetJudgingMutation = { setJudging: { share: number } };

export type VerdictLabelMutationVariables = Exact<{
  id: string;
  verdict: ExecutionResult;
}>;


export type VerdictLabelMutation = { labelExecution: { id: string } };

export type RollbackPartsFragment = { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } };

export type VersionSummaryFragment = { version: string, vetting: Vetting, restores: string | null, reason: string | null, publishedAt: string, rolledBackBy: { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } } | null, publishedBy: { name: string }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, proposal: { id: string, problem: string, decisionReason: string | null } | null, trial: { skillId: string, summary: string } | null };

export type VersionListQueryVariables = Exact<{
  id: string;
  asOf?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type VersionListQuery = { skill: { versions: { totalCount: number | null, nodes: Array<{ version: string, vetting: Vetting, restores: string | null, reason: string | null, publishedAt: string, rolledBackBy: { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } } | null, publishedBy: { name: string }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, proposal: { id: string, problem: string, decisionReason: string | null } | null, trial: { skillId: string, summary: string } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type VersionDetailQueryVariables = Exact<{
  id: string;
  version: string;
  asOf?: string | null | undefined;
}>;


export type VersionDetailQuery = { skill: { version: { id: string, warnings: Array<string>, version: string, vetting: Vetting, restores: string | null, reason: string | null, publishedAt: string, evaluation: { id: string, state: EvaluationState, summary: string } | null, rolledBackBy: { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } } | null, publishedBy: { name: string }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, proposal: { id: string, problem: string, decisionReason: string | null } | null, trial: { skillId: string, summary: string } | null } | null } | null };

export type VersionDiffQueryVariables = Exact<{
  id: string;
  from?: string | null | undefined;
  to: string;
}>;


export type VersionDiffQuery = { skillDiff: { fromVersion: string | null, toVersion: string, groups: Array<{ section: DiffSection, items: Array<{ key: string, kind: ChangeKind, before: unknown, after: unknown }>, files: Array<{ path: string, kind: ChangeKind, binary: boolean, encodingOnly: boolean, executableBefore: boolean | null, executableAfter: boolean | null, patch: string | null, linesAdded: number, linesRemoved: number, truncated: boolean }> }> } };

export type VersionFilesQueryVariables = Exact<{
  id: string;
  version: string;
}>;


export type VersionFilesQuery = { skill: { version: { version: string, files: Array<{ path: string, digest: string }> } | null } | null };

export type VersionFileQueryVariables = Exact<{
  id: string;
  version: string;
  path: string;
}>;


export type VersionFileQuery = { skill: { version: { file: { size: number, executable: boolean, text: string | null } | null } | null } | null };

export type VersionPackageQueryVariables = Exact<{
  id: string;
  version: string;
}>;


export type VersionPackageQuery = { skill: { version: { files: Array<{ path: string, executable: boolean, content: string }> } | null } | null };

export type VersionBlameQueryVariables = Exact<{
  id: string;
  version: string;
  path: string;
  from?: number | null | undefined;
}>;


export type VersionBlameQuery = { skill: { version: { blame: { lineCount: number, nextLine: number | null, ranges: Array<{ start: number, end: number, lines: Array<string>, cause: BlameCause, exact: boolean, edits: Array<{ lines: Array<number>, edit: { worth: { examples: number, passedWith: number, passedWithout: number } | null } }>, version: { version: string, publishedAt: string } }> } } | null } | null };

export type VersionLineOriginQueryVariables = Exact<{
  id: string;
  version: string;
  path: string;
  line: number;
  asOf?: string | null | undefined;
}>;


export type VersionLineOriginQuery = { skill: { version: { blame: { ranges: Array<{ edits: Array<{ edit: { kind: EditKind, text: string | null, copiesExample: boolean, worth: { examples: number, passedWith: number, passedWithout: number } | null, examples: Array<{ id: string, task: string, expected: string | null }>, executions: Array<{ id: string, task: string | null, error: string | null, verdict: ExecutionResult | null, judge: Judge | null, version: string, startedAt: string }>, knowledge: Array<{ id: string, content: string, state: KnowledgeState }> } }> }>, sources: Array<{ version: { version: string, vetting: Vetting, restores: string | null, reason: string | null, publishedAt: string, rolledBackBy: { version: string, reason: string | null, publishedAt: string, proposal: { problem: string } | null, publishedBy: { name: string } } | null, publishedBy: { name: string }, origin: { source: string, path: string, commit: string | null, uncommitted: boolean } | null, proposal: { id: string, problem: string, decisionReason: string | null } | null, trial: { skillId: string, summary: string } | null }, evaluation: { id: string, state: EvaluationState, summary: string } | null, proposal: { knowledge: { totalCount: number | null, nodes: Array<{ id: string, content: string, state: KnowledgeState }> }, executions: { totalCount: number | null, nodes: Array<{ id: string, task: string | null, result: ExecutionResult | null, verdict: ExecutionResult | null, judge: Judge | null }> } } | null }> } } | null } | null };

export type VersionRollbackMutationVariables = Exact<{
  id: string;
  version: string;
  reason: string;
  baseVersion?: string | null | undefined;
}>;


export type VersionRollbackMutation = { rollbackSkill: { version: string } };

export type SkillArchiveMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type SkillArchiveMutation = { archiveSkill: { archived: boolean } };

export type SkillRestoreMutationVariables = Exact<{
  id: string;
  reason: string;
}>;


export type SkillRestoreMutation = { restoreSkill: { archived: boolean } };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const AdminTokenFragmentDoc = new TypedDocumentString(`
    fragment AdminToken on Token {
  id
  name
  role
  projects
  createdAt
  lastUsedAt
  expiresAt
  revokedAt
  parentId
  isShareLink
}
    `, {"fragmentName":"AdminToken"}) as unknown as TypedDocumentString<AdminTokenFragment, unknown>;
export const DiffPartsFragmentDoc = new TypedDocumentString(`
    fragment DiffParts on SkillDiff {
  fromVersion
  toVersion
  groups {
    section
    items {
      key
      kind
      before
      after
    }
    files {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
}
    `, {"fragmentName":"DiffParts"}) as unknown as TypedDocumentString<DiffPartsFragment, unknown>;
export const EditorSkillPartsFragmentDoc = new TypedDocumentString(`
    fragment EditorSkillParts on Skill {
  id
  name
  description
  archived
  owner
}
    `, {"fragmentName":"EditorSkillParts"}) as unknown as TypedDocumentString<EditorSkillPartsFragment, unknown>;
export const EvaluationSummaryFragmentDoc = new TypedDocumentString(`
    fragment EvaluationSummary on Evaluation {
  id
  state
  summary
  skillId
  startedAt
  requestedBy {
    name
  }
  version {
    version
  }
  base {
    version
  }
  proposal {
    id
    problem
    candidateVersion
  }
}
    `, {"fragmentName":"EvaluationSummary"}) as unknown as TypedDocumentString<EvaluationSummaryFragment, unknown>;
export const EvaluationAttemptFragmentDoc = new TypedDocumentString(`
    fragment EvaluationAttempt on CaseAttempt {
  outcome
  error
  output
  stepCount
  costUsd
  durationMs
  checks {
    assertion
    outcome
    detail
    modelJudged
  }
  trajectory {
    tool
    input
    output
    error
  }
}
    `, {"fragmentName":"EvaluationAttempt"}) as unknown as TypedDocumentString<EvaluationAttemptFragment, unknown>;
export const EvaluationCaseResultFragmentDoc = new TypedDocumentString(`
    fragment EvaluationCaseResult on CaseResult {
  caseId
  capability
  origin
  change
  note
  flaky
  beforeScore {
    passed
    tries
  }
  afterScore {
    passed
    tries
  }
  before {
    ...EvaluationAttempt
  }
  after {
    ...EvaluationAttempt
  }
}
    fragment EvaluationAttempt on CaseAttempt {
  outcome
  error
  output
  stepCount
  costUsd
  durationMs
  checks {
    assertion
    outcome
    detail
    modelJudged
  }
  trajectory {
    tool
    input
    output
    error
  }
}`, {"fragmentName":"EvaluationCaseResult"}) as unknown as TypedDocumentString<EvaluationCaseResultFragment, unknown>;
export const ExamplesAddedFragmentDoc = new TypedDocumentString(`
    fragment ExamplesAdded on ExampleImport {
  added
  duplicates
  skipped
  skippedItems {
    place
    reason
  }
  warnings
}
    `, {"fragmentName":"ExamplesAdded"}) as unknown as TypedDocumentString<ExamplesAddedFragment, unknown>;
export const ImprovementResultFragmentDoc = new TypedDocumentString(`
    fragment ImprovementResult on Improvement {
  id
  kind
  state
  phase
  summary
  baseVersion
  budget
  runs
  runner
  writer
  tokensAdded
  startedAt
  requestedBy {
    name
  }
  heldOut {
    examples
    base
    candidate
    wonCount
    lostCount
    isSignificant
  }
  edits {
    copiesExample
  }
}
    `, {"fragmentName":"ImprovementResult"}) as unknown as TypedDocumentString<ImprovementResultFragment, unknown>;
export const ExampleLineFragmentDoc = new TypedDocumentString(`
    fragment ExampleLine on Example {
  id
  task
  expected
}
    `, {"fragmentName":"ExampleLine"}) as unknown as TypedDocumentString<ExampleLineFragment, unknown>;
export const ReviewRunFragmentDoc = new TypedDocumentString(`
    fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}
    `, {"fragmentName":"ReviewRun"}) as unknown as TypedDocumentString<ReviewRunFragment, unknown>;
export const EditEvidenceFragmentDoc = new TypedDocumentString(`
    fragment EditEvidence on ImprovementEdit {
  kind
  text
  copiesExample
  worth {
    examples
    passedWith
    passedWithout
  }
  examples {
    ...ExampleLine
  }
  executions {
    ...ReviewRun
  }
  knowledge {
    id
    content
    state
  }
}
    fragment ExampleLine on Example {
  id
  task
  expected
}
fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}`, {"fragmentName":"EditEvidence"}) as unknown as TypedDocumentString<EditEvidenceFragment, unknown>;
export const InboxProposalLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}
    `, {"fragmentName":"InboxProposalLines"}) as unknown as TypedDocumentString<InboxProposalLinesFragment, unknown>;
export const InboxCaseLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxCaseLines on CaseCandidateConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    skillId
    reason
    proposedAt
  }
}
    `, {"fragmentName":"InboxCaseLines"}) as unknown as TypedDocumentString<InboxCaseLinesFragment, unknown>;
export const InboxChangeLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}
    `, {"fragmentName":"InboxChangeLines"}) as unknown as TypedDocumentString<InboxChangeLinesFragment, unknown>;
export const InboxLearnedSkillLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxLearnedSkillLines on LearnedSkillConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    agent
    name
    state
    updatedAt
  }
}
    `, {"fragmentName":"InboxLearnedSkillLines"}) as unknown as TypedDocumentString<InboxLearnedSkillLinesFragment, unknown>;
export const ReviewKnowledgePartsFragmentDoc = new TypedDocumentString(`
    fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}
    `, {"fragmentName":"ReviewKnowledgeParts"}) as unknown as TypedDocumentString<ReviewKnowledgePartsFragment, unknown>;
export const InboxLinkLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxLinkLines on KnowledgeLinkConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    cue
    overlap
    createdAt
    knowledge {
      ...ReviewKnowledgeParts
    }
    other {
      ...ReviewKnowledgeParts
    }
  }
}
    fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}`, {"fragmentName":"InboxLinkLines"}) as unknown as TypedDocumentString<InboxLinkLinesFragment, unknown>;
export const InboxKnowledgeLinesFragmentDoc = new TypedDocumentString(`
    fragment InboxKnowledgeLines on KnowledgeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    content
    skillId
    createdAt
    updatedAt
  }
}
    `, {"fragmentName":"InboxKnowledgeLines"}) as unknown as TypedDocumentString<InboxKnowledgeLinesFragment, unknown>;
export const InboxListsFragmentDoc = new TypedDocumentString(`
    fragment InboxLists on ReviewInbox {
  proposals {
    ...InboxProposalLines
  }
  caseCandidates {
    ...InboxCaseLines
  }
  learningChanges {
    ...InboxChangeLines
  }
  learnedSkills {
    ...InboxLearnedSkillLines
  }
  knowledgeLinks {
    ...InboxLinkLines
  }
  knowledgeItems {
    ...InboxKnowledgeLines
  }
}
    fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}
fragment InboxCaseLines on CaseCandidateConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    skillId
    reason
    proposedAt
  }
}
fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}
fragment InboxLearnedSkillLines on LearnedSkillConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    agent
    name
    state
    updatedAt
  }
}
fragment InboxLinkLines on KnowledgeLinkConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    cue
    overlap
    createdAt
    knowledge {
      ...ReviewKnowledgeParts
    }
    other {
      ...ReviewKnowledgeParts
    }
  }
}
fragment InboxKnowledgeLines on KnowledgeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    content
    skillId
    createdAt
    updatedAt
  }
}
fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}`, {"fragmentName":"InboxLists"}) as unknown as TypedDocumentString<InboxListsFragment, unknown>;
export const KnowledgeLineFragmentDoc = new TypedDocumentString(`
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
    `, {"fragmentName":"KnowledgeLine"}) as unknown as TypedDocumentString<KnowledgeLineFragment, unknown>;
export const KnowledgeLinesFragmentDoc = new TypedDocumentString(`
    fragment KnowledgeLines on KnowledgeConnection {
  totalCount
  nodes {
    ...KnowledgeLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`, {"fragmentName":"KnowledgeLines"}) as unknown as TypedDocumentString<KnowledgeLinesFragment, unknown>;
export const LearnedSkillPartsFragmentDoc = new TypedDocumentString(`
    fragment LearnedSkillParts on LearnedSkill {
  id
  agent
  name
  version
  state
  updatedAt
  origin {
    version
  }
  conflicts {
    path
  }
}
    `, {"fragmentName":"LearnedSkillParts"}) as unknown as TypedDocumentString<LearnedSkillPartsFragment, unknown>;
export const JournalTurnPartsFragmentDoc = new TypedDocumentString(`
    fragment JournalTurnParts on JournalTurn {
  ref
  number
  at
  erased
  entries {
    kind
    text
  }
}
    `, {"fragmentName":"JournalTurnParts"}) as unknown as TypedDocumentString<JournalTurnPartsFragment, unknown>;
export const LearningChangePartsFragmentDoc = new TypedDocumentString(`
    fragment LearningChangeParts on LearningChange {
  id
  agent
  passId
  nature
  state
  title
  reason
  targets
  decidedBy {
    name
  }
  decidedAt
  decisionReason
  diff {
    skill
    file {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
  evidence {
    ...JournalTurnParts
  }
  knowledge {
    ...KnowledgeLine
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment JournalTurnParts on JournalTurn {
  ref
  number
  at
  erased
  entries {
    kind
    text
  }
}`, {"fragmentName":"LearningChangeParts"}) as unknown as TypedDocumentString<LearningChangePartsFragment, unknown>;
export const LearningPassPartsFragmentDoc = new TypedDocumentString(`
    fragment LearningPassParts on LearningPass {
  id
  agent
  kind
  state
  message
  scheduled
  deep
  appliedCount
  queuedCount
  droppedCount
  requestedBy {
    name
  }
  requestedAt
}
    `, {"fragmentName":"LearningPassParts"}) as unknown as TypedDocumentString<LearningPassPartsFragment, unknown>;
export const LearningControlPartsFragmentDoc = new TypedDocumentString(`
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}
    `, {"fragmentName":"LearningControlParts"}) as unknown as TypedDocumentString<LearningControlPartsFragment, unknown>;
export const LearningAgentPartsFragmentDoc = new TypedDocumentString(`
    fragment LearningAgentParts on LearningAgent {
  name
  active
  deepRunsToday
  unreadTurns
  controls {
    ...LearningControlParts
  }
  reviewQueue(first: 1) {
    totalCount
  }
}
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}`, {"fragmentName":"LearningAgentParts"}) as unknown as TypedDocumentString<LearningAgentPartsFragment, unknown>;
export const SkillEstimateFragmentDoc = new TypedDocumentString(`
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
    `, {"fragmentName":"SkillEstimate"}) as unknown as TypedDocumentString<SkillEstimateFragment, unknown>;
export const LibrarySkillFragmentDoc = new TypedDocumentString(`
    fragment LibrarySkill on Skill {
  id
  name
  description
  archived
  current {
    version
  }
  health {
    status
    executions
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`, {"fragmentName":"LibrarySkill"}) as unknown as TypedDocumentString<LibrarySkillFragment, unknown>;
export const ProvenanceNodePartsFragmentDoc = new TypedDocumentString(`
    fragment ProvenanceNodeParts on GraphNode {
  key
  kind
  id
  label
  state
  at
  skillId
}
    `, {"fragmentName":"ProvenanceNodeParts"}) as unknown as TypedDocumentString<ProvenanceNodePartsFragment, unknown>;
export const ProvenanceGraphPartsFragmentDoc = new TypedDocumentString(`
    fragment ProvenanceGraphParts on Graph {
  start {
    ...ProvenanceNodeParts
  }
  nodes {
    ...ProvenanceNodeParts
  }
  edges {
    source
    relation
    target
  }
  cuts {
    node
    relation
    direction
    kind
    count
    exact
  }
  runGroups {
    key
    skillId
    version
    outcome
    count
    nodes
    pattern {
      summary
    }
  }
}
    fragment ProvenanceNodeParts on GraphNode {
  key
  kind
  id
  label
  state
  at
  skillId
}`, {"fragmentName":"ProvenanceGraphParts"}) as unknown as TypedDocumentString<ProvenanceGraphPartsFragment, unknown>;
export const RunLineFragmentDoc = new TypedDocumentString(`
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
    `, {"fragmentName":"RunLine"}) as unknown as TypedDocumentString<RunLineFragment, unknown>;
export const RunLinesFragmentDoc = new TypedDocumentString(`
    fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}`, {"fragmentName":"RunLines"}) as unknown as TypedDocumentString<RunLinesFragment, unknown>;
export const RunStepFragmentDoc = new TypedDocumentString(`
    fragment RunStep on Step {
  index
  tool
  operation
  input
  output
  error
  retry
  durationMs
  artifacts
}
    `, {"fragmentName":"RunStep"}) as unknown as TypedDocumentString<RunStepFragment, unknown>;
export const RunComparedFragmentDoc = new TypedDocumentString(`
    fragment RunCompared on Execution {
  ...RunLine
  model
  context
  conditions {
    name
    passed
  }
  hints {
    content
    knowledge {
      id
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}`, {"fragmentName":"RunCompared"}) as unknown as TypedDocumentString<RunComparedFragment, unknown>;
export const SkillHeadingPartsFragmentDoc = new TypedDocumentString(`
    fragment SkillHeadingParts on Skill {
  id
  name
  description
  archived
  current {
    version
  }
}
    `, {"fragmentName":"SkillHeadingParts"}) as unknown as TypedDocumentString<SkillHeadingPartsFragment, unknown>;
export const SkillDegradationFragmentDoc = new TypedDocumentString(`
    fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`, {"fragmentName":"SkillDegradation"}) as unknown as TypedDocumentString<SkillDegradationFragment, unknown>;
export const SkillOverviewPartsFragmentDoc = new TypedDocumentString(`
    fragment SkillOverviewParts on Skill {
  archived
  owner
  origin {
    source
    path
    commit
    uncommitted
  }
  source {
    gitLacksChange
  }
  owners
  health {
    status
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
    degradation {
      ...SkillDegradation
    }
  }
  metrics {
    executions
    succeeded
    failed
    withoutVerdict
    ownWord
    judged {
      executions
    }
  }
  comparison {
    summary
    trend
  }
  current {
    version
    publishedAt
    contract
    instructions
    evaluation {
      id
      state
      caseCount
      results(first: 200) {
        nodes {
          after {
            outcome
          }
        }
      }
    }
  }
  undeclaredTools {
    name
  }
  versions(first: 3) {
    totalCount
    nodes {
      version
      publishedAt
      restores
      publishedBy {
        name
      }
      proposal {
        problem
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}`, {"fragmentName":"SkillOverviewParts"}) as unknown as TypedDocumentString<SkillOverviewPartsFragment, unknown>;
export const SkillPendingProposalsFragmentDoc = new TypedDocumentString(`
    fragment SkillPendingProposals on ProposalConnection {
  totalCount
  nodes {
    id
    state
    problem
  }
}
    `, {"fragmentName":"SkillPendingProposals"}) as unknown as TypedDocumentString<SkillPendingProposalsFragment, unknown>;
export const SkillSummaryPartsFragmentDoc = new TypedDocumentString(`
    fragment SkillSummaryParts on Skill {
  ...SkillOverviewParts
  pending: proposals(states: [DRAFT, OPEN, APPROVED, STALE], first: 6) {
    ...SkillPendingProposals
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}
fragment SkillOverviewParts on Skill {
  archived
  owner
  origin {
    source
    path
    commit
    uncommitted
  }
  source {
    gitLacksChange
  }
  owners
  health {
    status
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
    degradation {
      ...SkillDegradation
    }
  }
  metrics {
    executions
    succeeded
    failed
    withoutVerdict
    ownWord
    judged {
      executions
    }
  }
  comparison {
    summary
    trend
  }
  current {
    version
    publishedAt
    contract
    instructions
    evaluation {
      id
      state
      caseCount
      results(first: 200) {
        nodes {
          after {
            outcome
          }
        }
      }
    }
  }
  undeclaredTools {
    name
  }
  versions(first: 3) {
    totalCount
    nodes {
      version
      publishedAt
      restores
      publishedBy {
        name
      }
      proposal {
        problem
      }
    }
  }
}
fragment SkillPendingProposals on ProposalConnection {
  totalCount
  nodes {
    id
    state
    problem
  }
}`, {"fragmentName":"SkillSummaryParts"}) as unknown as TypedDocumentString<SkillSummaryPartsFragment, unknown>;
export const SkillMemoryItemFragmentDoc = new TypedDocumentString(`
    fragment SkillMemoryItem on Knowledge {
  id
  content
  state
  usageCount
  lastUsedAt
}
    `, {"fragmentName":"SkillMemoryItem"}) as unknown as TypedDocumentString<SkillMemoryItemFragment, unknown>;
export const SkillContractGapFragmentDoc = new TypedDocumentString(`
    fragment SkillContractGap on ContractGap {
  name
  executionCount
  executions(first: 1) {
    nodes {
      id
      task
    }
  }
}
    `, {"fragmentName":"SkillContractGap"}) as unknown as TypedDocumentString<SkillContractGapFragment, unknown>;
export const TrialSideFiguresFragmentDoc = new TypedDocumentString(`
    fragment TrialSideFigures on TrialFigures {
  version
  runs
  sessions
  judged
  succeeded
  modelJudged
  ownWord
  successRate
  meanCostUsd
  toolErrorRate
}
    `, {"fragmentName":"TrialSideFigures"}) as unknown as TypedDocumentString<TrialSideFiguresFragment, unknown>;
export const TrialStandingFragmentDoc = new TypedDocumentString(`
    fragment TrialStanding on Trial {
  id
  skillId
  kind
  state
  isLive
  share
  summary
}
    `, {"fragmentName":"TrialStanding"}) as unknown as TypedDocumentString<TrialStandingFragment, unknown>;
export const RollbackPartsFragmentDoc = new TypedDocumentString(`
    fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}
    `, {"fragmentName":"RollbackParts"}) as unknown as TypedDocumentString<RollbackPartsFragment, unknown>;
export const VersionSummaryFragmentDoc = new TypedDocumentString(`
    fragment VersionSummary on SkillVersion {
  version
  vetting
  restores
  reason
  rolledBackBy {
    ...RollbackParts
  }
  publishedAt
  publishedBy {
    name
  }
  origin {
    source
    path
    commit
    uncommitted
  }
  proposal {
    id
    problem
    decisionReason
  }
  trial {
    skillId
    summary
  }
}
    fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}`, {"fragmentName":"VersionSummary"}) as unknown as TypedDocumentString<VersionSummaryFragment, unknown>;
export const AdminTokensDocument = new TypedDocumentString(`
    query AdminTokens($after: String) {
  tokens(first: 200, after: $after) {
    nodes {
      ...AdminToken
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment AdminToken on Token {
  id
  name
  role
  projects
  createdAt
  lastUsedAt
  expiresAt
  revokedAt
  parentId
  isShareLink
}`) as unknown as TypedDocumentString<AdminTokensQuery, AdminTokensQueryVariables>;
export const AdminOwnTokenDocument = new TypedDocumentString(`
    query AdminOwnToken {
  viewer {
    tokenId
  }
}
    `) as unknown as TypedDocumentString<AdminOwnTokenQuery, AdminOwnTokenQueryVariables>;
export const AdminInvitationsDocument = new TypedDocumentString(`
    query AdminInvitations($after: String) {
  invitations(first: 200, after: $after) {
    nodes {
      id
      name
      role
      projects
      state
      expiresAt
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    `) as unknown as TypedDocumentString<AdminInvitationsQuery, AdminInvitationsQueryVariables>;
export const AdminInviteDocument = new TypedDocumentString(`
    mutation AdminInvite($input: CreateInvitationInput!) {
  createInvitation(input: $input) {
    code
  }
}
    `) as unknown as TypedDocumentString<AdminInviteMutation, AdminInviteMutationVariables>;
export const AdminRevokeInvitationDocument = new TypedDocumentString(`
    mutation AdminRevokeInvitation($id: ID!) {
  revokeInvitation(id: $id) {
    id
  }
}
    `) as unknown as TypedDocumentString<AdminRevokeInvitationMutation, AdminRevokeInvitationMutationVariables>;
export const AdminCreateTokenDocument = new TypedDocumentString(`
    mutation AdminCreateToken($input: CreateTokenInput!) {
  createToken(input: $input) {
    secret
  }
}
    `) as unknown as TypedDocumentString<AdminCreateTokenMutation, AdminCreateTokenMutationVariables>;
export const AdminRevokeTokenDocument = new TypedDocumentString(`
    mutation AdminRevokeToken($id: ID!) {
  revokeToken(id: $id) {
    id
  }
}
    `) as unknown as TypedDocumentString<AdminRevokeTokenMutation, AdminRevokeTokenMutationVariables>;
export const AdminRevokeAccessDocument = new TypedDocumentString(`
    mutation AdminRevokeAccess($name: String!) {
  revokeAccess(name: $name) {
    issuedToOthers {
      name
    }
  }
}
    `) as unknown as TypedDocumentString<AdminRevokeAccessMutation, AdminRevokeAccessMutationVariables>;
export const AdminOwnersDocument = new TypedDocumentString(`
    query AdminOwners($after: String) {
  skills(first: 200, after: $after) {
    nodes {
      id
      owners
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    `) as unknown as TypedDocumentString<AdminOwnersQuery, AdminOwnersQueryVariables>;
export const AdminChangeOwnersDocument = new TypedDocumentString(`
    mutation AdminChangeOwners($id: ID!, $add: [String!], $remove: [String!]) {
  changeSkillOwners(id: $id, add: $add, remove: $remove) {
    id
  }
}
    `) as unknown as TypedDocumentString<AdminChangeOwnersMutation, AdminChangeOwnersMutationVariables>;
export const AdminPolicyDocument = new TypedDocumentString(`
    query AdminPolicy {
  policy
}
    `) as unknown as TypedDocumentString<AdminPolicyQuery, AdminPolicyQueryVariables>;
export const AdminSetPolicyDocument = new TypedDocumentString(`
    mutation AdminSetPolicy($policy: JSON!, $replaces: JSON) {
  setPolicy(policy: $policy, replaces: $replaces)
}
    `) as unknown as TypedDocumentString<AdminSetPolicyMutation, AdminSetPolicyMutationVariables>;
export const AdminSpendingDocument = new TypedDocumentString(`
    query AdminSpending {
  spending {
    period
    resetsAt
    costUsd
    tokens
    limitUsd
    limitTokens
    ceilingUsd
    ceilingTokens
  }
}
    `) as unknown as TypedDocumentString<AdminSpendingQuery, AdminSpendingQueryVariables>;
export const AdminSetSpendingLimitDocument = new TypedDocumentString(`
    mutation AdminSetSpendingLimit($usd: Float, $tokens: Long) {
  setSpendingLimit(usd: $usd, tokens: $tokens) {
    limitUsd
  }
}
    `) as unknown as TypedDocumentString<AdminSetSpendingLimitMutation, AdminSetSpendingLimitMutationVariables>;
export const AdminRetentionDocument = new TypedDocumentString(`
    query AdminRetention {
  retentionPeriods {
    project
    days
  }
}
    `) as unknown as TypedDocumentString<AdminRetentionQuery, AdminRetentionQueryVariables>;
export const AdminSetRetentionDocument = new TypedDocumentString(`
    mutation AdminSetRetention($project: String!, $days: Int, $dryRun: Boolean) {
  setRetention(project: $project, days: $days, dryRun: $dryRun) {
    runs
    journals
  }
}
    `) as unknown as TypedDocumentString<AdminSetRetentionMutation, AdminSetRetentionMutationVariables>;
export const EraseRunsDocument = new TypedDocumentString(`
    mutation EraseRuns($filter: ExecutionFilter!, $reason: String, $derived: Boolean, $dryRun: Boolean, $upTo: Long) {
  eraseExecutions(
    filter: $filter
    reason: $reason
    derived: $derived
    dryRun: $dryRun
    upTo: $upTo
  ) {
    runCount
    upTo
    newestRuns {
      ...RunLine
    }
    traces {
      kind
      reach
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}`) as unknown as TypedDocumentString<EraseRunsMutation, EraseRunsMutationVariables>;
export const SkillIdsDocument = new TypedDocumentString(`
    query SkillIds {
  skills(first: 200) {
    nodes {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<SkillIdsQuery, SkillIdsQueryVariables>;
export const EditorValidationDocument = new TypedDocumentString(`
    query EditorValidation($files: [PackageFileInput!]!, $skillId: ID, $baseVersion: String) {
  validatePackage(files: $files, skillId: $skillId, baseVersion: $baseVersion) {
    valid
    findings {
      severity
      file
      line
      message
      remedy
    }
  }
}
    `) as unknown as TypedDocumentString<EditorValidationQuery, EditorValidationQueryVariables>;
export const EditorProposalDocument = new TypedDocumentString(`
    query EditorProposal($id: ID!) {
  proposal(id: $id) {
    id
    state
    problem(quoted: false)
    expectedEffect
    decisionReason
    hasCases
    requiredEvaluations
    proposedBy {
      name
    }
    conflicts {
      path
      message
    }
    evaluation {
      id
      state
    }
    published {
      version
    }
    executions(first: 100) {
      nodes {
        id
      }
    }
    knowledge(first: 100) {
      nodes {
        id
      }
    }
  }
}
    `) as unknown as TypedDocumentString<EditorProposalQuery, EditorProposalQueryVariables>;
export const EditorSkillDocument = new TypedDocumentString(`
    query EditorSkill($id: ID!) {
  skill(id: $id) {
    ...EditorSkillParts
  }
}
    fragment EditorSkillParts on Skill {
  id
  name
  description
  archived
  owner
}`) as unknown as TypedDocumentString<EditorSkillQuery, EditorSkillQueryVariables>;
export const EditorSkillSearchDocument = new TypedDocumentString(`
    query EditorSkillSearch($task: String!) {
  searchSkills(task: $task, first: 6) {
    skill {
      ...EditorSkillParts
    }
  }
}
    fragment EditorSkillParts on Skill {
  id
  name
  description
  archived
  owner
}`) as unknown as TypedDocumentString<EditorSkillSearchQuery, EditorSkillSearchQueryVariables>;
export const EditorCitedItemDocument = new TypedDocumentString(`
    query EditorCitedItem($id: ID!) {
  knowledge(id: $id) {
    ...KnowledgeLine
    sourceExecutions(first: 10) {
      nodes {
        id
      }
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`) as unknown as TypedDocumentString<EditorCitedItemQuery, EditorCitedItemQueryVariables>;
export const EditorPreviewDocument = new TypedDocumentString(`
    query EditorPreview($id: ID!) {
  previewApply(id: $id) {
    ok
    blockers
    proposal {
      candidateVersion
      candidateDigest
    }
  }
  overridden: previewApply(id: $id, overrideReason: "A dry run.") {
    ok
    blockers
  }
  proposalDiff(id: $id) {
    ...DiffParts
  }
}
    fragment DiffParts on SkillDiff {
  fromVersion
  toVersion
  groups {
    section
    items {
      key
      kind
      before
      after
    }
    files {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
}`) as unknown as TypedDocumentString<EditorPreviewQuery, EditorPreviewQueryVariables>;
export const EditorPublishDocument = new TypedDocumentString(`
    mutation EditorPublish($id: ID!, $candidateDigest: String, $overrideReason: String) {
  applyProposal(
    id: $id
    candidateDigest: $candidateDigest
    overrideReason: $overrideReason
  ) {
    published {
      version
    }
  }
}
    `) as unknown as TypedDocumentString<EditorPublishMutation, EditorPublishMutationVariables>;
export const EditorWithdrawDocument = new TypedDocumentString(`
    mutation EditorWithdraw($id: ID!, $reason: String!) {
  rejectProposal(id: $id, reason: $reason) {
    state
  }
}
    `) as unknown as TypedDocumentString<EditorWithdrawMutation, EditorWithdrawMutationVariables>;
export const EvaluationVerdictDocument = new TypedDocumentString(`
    query EvaluationVerdict($id: ID!) {
  evaluation(id: $id) {
    ...EvaluationSummary
    caseCount
    casesDone
    blockers
    runner
    judge
    finishedAt
  }
}
    fragment EvaluationSummary on Evaluation {
  id
  state
  summary
  skillId
  startedAt
  requestedBy {
    name
  }
  version {
    version
  }
  base {
    version
  }
  proposal {
    id
    problem
    candidateVersion
  }
}`) as unknown as TypedDocumentString<EvaluationVerdictQuery, EvaluationVerdictQueryVariables>;
export const EvaluationCaseResultsDocument = new TypedDocumentString(`
    query EvaluationCaseResults($id: ID!, $after: String) {
  evaluation(id: $id) {
    results(after: $after) {
      nodes {
        ...EvaluationCaseResult
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment EvaluationAttempt on CaseAttempt {
  outcome
  error
  output
  stepCount
  costUsd
  durationMs
  checks {
    assertion
    outcome
    detail
    modelJudged
  }
  trajectory {
    tool
    input
    output
    error
  }
}
fragment EvaluationCaseResult on CaseResult {
  caseId
  capability
  origin
  change
  note
  flaky
  beforeScore {
    passed
    tries
  }
  afterScore {
    passed
    tries
  }
  before {
    ...EvaluationAttempt
  }
  after {
    ...EvaluationAttempt
  }
}`) as unknown as TypedDocumentString<EvaluationCaseResultsQuery, EvaluationCaseResultsQueryVariables>;
export const EvaluationCasesOfSkillDocument = new TypedDocumentString(`
    query EvaluationCasesOfSkill($id: ID!, $asOf: DateTime, $after: String) {
  skill(id: $id, asOf: $asOf) {
    current {
      evalCases(after: $after) {
        totalCount
        nodes {
          id
          path
          line
          description
          capability
          task
          needsRunner
          faults
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<EvaluationCasesOfSkillQuery, EvaluationCasesOfSkillQueryVariables>;
export const EvaluationOfCurrentVersionDocument = new TypedDocumentString(`
    query EvaluationOfCurrentVersion($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    current {
      version
      evaluation {
        ...EvaluationSummary
      }
    }
  }
}
    fragment EvaluationSummary on Evaluation {
  id
  state
  summary
  skillId
  startedAt
  requestedBy {
    name
  }
  version {
    version
  }
  base {
    version
  }
  proposal {
    id
    problem
    candidateVersion
  }
}`) as unknown as TypedDocumentString<EvaluationOfCurrentVersionQuery, EvaluationOfCurrentVersionQueryVariables>;
export const EvaluationsOfSkillDocument = new TypedDocumentString(`
    query EvaluationsOfSkill($id: ID!, $asOf: DateTime, $after: String) {
  skill(id: $id, asOf: $asOf) {
    evaluations(first: 20, after: $after) {
      nodes {
        ...EvaluationSummary
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment EvaluationSummary on Evaluation {
  id
  state
  summary
  skillId
  startedAt
  requestedBy {
    name
  }
  version {
    version
  }
  base {
    version
  }
  proposal {
    id
    problem
    candidateVersion
  }
}`) as unknown as TypedDocumentString<EvaluationsOfSkillQuery, EvaluationsOfSkillQueryVariables>;
export const EvaluationCandidatesOfSkillDocument = new TypedDocumentString(`
    query EvaluationCandidatesOfSkill($id: ID!, $asOf: DateTime, $after: String) {
  skill(id: $id, asOf: $asOf) {
    caseCandidates(first: 20, after: $after) {
      nodes {
        id
        state
        reason
        decisionReason
        proposedAt
        proposedBy {
          name
        }
        execution {
          task
        }
        proposal {
          id
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<EvaluationCandidatesOfSkillQuery, EvaluationCandidatesOfSkillQueryVariables>;
export const EvaluationStartDocument = new TypedDocumentString(`
    mutation EvaluationStart($input: EvaluateInput!) {
  evaluate(input: $input) {
    id
  }
}
    `) as unknown as TypedDocumentString<EvaluationStartMutation, EvaluationStartMutationVariables>;
export const EvaluationCancelDocument = new TypedDocumentString(`
    mutation EvaluationCancel($id: ID!) {
  cancelEvaluation(id: $id) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<EvaluationCancelMutation, EvaluationCancelMutationVariables>;
export const ExampleCountsDocument = new TypedDocumentString(`
    query ExampleCounts($skillId: ID!) {
  exampleCounts(skillId: $skillId) {
    train
    validation
    heldOut
  }
}
    `) as unknown as TypedDocumentString<ExampleCountsQuery, ExampleCountsQueryVariables>;
export const ExamplesOfSkillDocument = new TypedDocumentString(`
    query ExamplesOfSkill($skillId: ID!, $split: Split, $after: String) {
  examples(skillId: $skillId, split: $split, after: $after) {
    nodes {
      id
      split
      project
      task
      expect
      expected
      executionId
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    `) as unknown as TypedDocumentString<ExamplesOfSkillQuery, ExamplesOfSkillQueryVariables>;
export const ExamplesImportDocument = new TypedDocumentString(`
    mutation ExamplesImport($input: ImportExamplesInput!) {
  importExamples(input: $input) {
    ...ExamplesAdded
  }
}
    fragment ExamplesAdded on ExampleImport {
  added
  duplicates
  skipped
  skippedItems {
    place
    reason
  }
  warnings
}`) as unknown as TypedDocumentString<ExamplesImportMutation, ExamplesImportMutationVariables>;
export const ExamplesMineDocument = new TypedDocumentString(`
    mutation ExamplesMine($skillId: ID!) {
  mineExamples(skillId: $skillId) {
    ...ExamplesAdded
  }
}
    fragment ExamplesAdded on ExampleImport {
  added
  duplicates
  skipped
  skippedItems {
    place
    reason
  }
  warnings
}`) as unknown as TypedDocumentString<ExamplesMineMutation, ExamplesMineMutationVariables>;
export const ExamplesRemoveDocument = new TypedDocumentString(`
    mutation ExamplesRemove($skillId: ID!, $ids: [ID!]!) {
  removeExamples(skillId: $skillId, ids: $ids)
}
    `) as unknown as TypedDocumentString<ExamplesRemoveMutation, ExamplesRemoveMutationVariables>;
export const ImprovementsOfSkillDocument = new TypedDocumentString(`
    query ImprovementsOfSkill($skillId: ID!, $after: String) {
  improvements(skillId: $skillId, first: 10, after: $after) {
    nodes {
      ...ImprovementResult
      proposal {
        id
        state
        published {
          rolledBackBy {
            version
          }
        }
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment ImprovementResult on Improvement {
  id
  kind
  state
  phase
  summary
  baseVersion
  budget
  runs
  runner
  writer
  tokensAdded
  startedAt
  requestedBy {
    name
  }
  heldOut {
    examples
    base
    candidate
    wonCount
    lostCount
    isSignificant
  }
  edits {
    copiesExample
  }
}`) as unknown as TypedDocumentString<ImprovementsOfSkillQuery, ImprovementsOfSkillQueryVariables>;
export const ImprovementEvidenceDocument = new TypedDocumentString(`
    query ImprovementEvidence($id: ID!) {
  improvement(id: $id) {
    edits {
      ...EditEvidence
    }
    heldOut {
      wonCount
      lostCount
      won {
        ...ExampleLine
      }
      lost {
        ...ExampleLine
      }
    }
  }
}
    fragment ExampleLine on Example {
  id
  task
  expected
}
fragment EditEvidence on ImprovementEdit {
  kind
  text
  copiesExample
  worth {
    examples
    passedWith
    passedWithout
  }
  examples {
    ...ExampleLine
  }
  executions {
    ...ReviewRun
  }
  knowledge {
    id
    content
    state
  }
}
fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}`) as unknown as TypedDocumentString<ImprovementEvidenceQuery, ImprovementEvidenceQueryVariables>;
export const ImprovementPlanDocument = new TypedDocumentString(`
    mutation ImprovementPlan($input: ImproveSkillInput!) {
  planImprovement(input: $input) {
    kind
    summary
    mostRuns
    mostQuestions
    mostCostUsd
  }
}
    `) as unknown as TypedDocumentString<ImprovementPlanMutation, ImprovementPlanMutationVariables>;
export const ImprovementStartDocument = new TypedDocumentString(`
    mutation ImprovementStart($input: ImproveSkillInput!) {
  improveSkill(input: $input) {
    id
  }
}
    `) as unknown as TypedDocumentString<ImprovementStartMutation, ImprovementStartMutationVariables>;
export const ImprovementCancelDocument = new TypedDocumentString(`
    mutation ImprovementCancel($id: ID!) {
  cancelImprovement(id: $id) {
    id
  }
}
    `) as unknown as TypedDocumentString<ImprovementCancelMutation, ImprovementCancelMutationVariables>;
export const ImprovementProgressDocument = new TypedDocumentString(`
    subscription ImprovementProgress($id: ID!) {
  improvementProgress(id: $id) {
    state
    phase
    runs
  }
}
    `) as unknown as TypedDocumentString<ImprovementProgressSubscription, ImprovementProgressSubscriptionVariables>;
export const InboxCountDocument = new TypedDocumentString(`
    query InboxCount {
  reviewInbox {
    count
  }
}
    `) as unknown as TypedDocumentString<InboxCountQuery, InboxCountQueryVariables>;
export const InboxCountUpdatesDocument = new TypedDocumentString(`
    subscription InboxCountUpdates {
  reviewInbox: reviewInboxUpdates {
    count
  }
}
    `) as unknown as TypedDocumentString<InboxCountUpdatesSubscription, InboxCountUpdatesSubscriptionVariables>;
export const InboxDocument = new TypedDocumentString(`
    query Inbox {
  reviewInbox {
    ...InboxLists
  }
}
    fragment InboxLists on ReviewInbox {
  proposals {
    ...InboxProposalLines
  }
  caseCandidates {
    ...InboxCaseLines
  }
  learningChanges {
    ...InboxChangeLines
  }
  learnedSkills {
    ...InboxLearnedSkillLines
  }
  knowledgeLinks {
    ...InboxLinkLines
  }
  knowledgeItems {
    ...InboxKnowledgeLines
  }
}
fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}
fragment InboxCaseLines on CaseCandidateConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    skillId
    reason
    proposedAt
  }
}
fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}
fragment InboxLearnedSkillLines on LearnedSkillConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    agent
    name
    state
    updatedAt
  }
}
fragment InboxLinkLines on KnowledgeLinkConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    cue
    overlap
    createdAt
    knowledge {
      ...ReviewKnowledgeParts
    }
    other {
      ...ReviewKnowledgeParts
    }
  }
}
fragment InboxKnowledgeLines on KnowledgeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    content
    skillId
    createdAt
    updatedAt
  }
}
fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}`) as unknown as TypedDocumentString<InboxQuery, InboxQueryVariables>;
export const InboxUpdatesDocument = new TypedDocumentString(`
    subscription InboxUpdates {
  reviewInbox: reviewInboxUpdates {
    ...InboxLists
  }
}
    fragment InboxLists on ReviewInbox {
  proposals {
    ...InboxProposalLines
  }
  caseCandidates {
    ...InboxCaseLines
  }
  learningChanges {
    ...InboxChangeLines
  }
  learnedSkills {
    ...InboxLearnedSkillLines
  }
  knowledgeLinks {
    ...InboxLinkLines
  }
  knowledgeItems {
    ...InboxKnowledgeLines
  }
}
fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}
fragment InboxCaseLines on CaseCandidateConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    skillId
    reason
    proposedAt
  }
}
fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}
fragment InboxLearnedSkillLines on LearnedSkillConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    agent
    name
    state
    updatedAt
  }
}
fragment InboxLinkLines on KnowledgeLinkConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    cue
    overlap
    createdAt
    knowledge {
      ...ReviewKnowledgeParts
    }
    other {
      ...ReviewKnowledgeParts
    }
  }
}
fragment InboxKnowledgeLines on KnowledgeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    content
    skillId
    createdAt
    updatedAt
  }
}
fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}`) as unknown as TypedDocumentString<InboxUpdatesSubscription, InboxUpdatesSubscriptionVariables>;
export const InboxProposalsDocument = new TypedDocumentString(`
    query InboxProposals($after: String) {
  reviewInbox {
    proposals(after: $after) {
      ...InboxProposalLines
    }
  }
}
    fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}`) as unknown as TypedDocumentString<InboxProposalsQuery, InboxProposalsQueryVariables>;
export const InboxChangesDocument = new TypedDocumentString(`
    query InboxChanges($after: String) {
  reviewInbox {
    learningChanges(after: $after) {
      ...InboxChangeLines
    }
  }
}
    fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}`) as unknown as TypedDocumentString<InboxChangesQuery, InboxChangesQueryVariables>;
export const KnowledgeListDocument = new TypedDocumentString(`
    query KnowledgeList($filter: KnowledgeFilter, $asOf: DateTime, $after: String) {
  knowledgeItems(filter: $filter, asOf: $asOf, first: 30, after: $after) {
    ...KnowledgeLines
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment KnowledgeLines on KnowledgeConnection {
  totalCount
  nodes {
    ...KnowledgeLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<KnowledgeListQuery, KnowledgeListQueryVariables>;
export const KnowledgeSearchDocument = new TypedDocumentString(`
    query KnowledgeSearch($text: String!, $skillId: ID, $capability: String, $project: String, $states: [KnowledgeState!], $kind: KnowledgeKind, $scope: KnowledgeScope, $context: JSON, $first: Int) {
  searchKnowledge(
    text: $text
    skillId: $skillId
    capability: $capability
    project: $project
    states: $states
    kind: $kind
    scope: $scope
    context: $context
    first: $first
  ) {
    reason
    knowledge {
      ...KnowledgeLine
    }
  }
  status {
    recallNotice
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`) as unknown as TypedDocumentString<KnowledgeSearchQuery, KnowledgeSearchQueryVariables>;
export const KnowledgeFacetCountsDocument = new TypedDocumentString(`
    query KnowledgeFacetCounts($filter: KnowledgeFacetFilter, $text: String) {
  knowledgeFacets(filter: $filter, text: $text) {
    total
    partial
    states {
      value
      count
    }
    kinds {
      value
      count
    }
    scopes {
      value
      count
    }
    projects {
      value
      count
    }
    skills {
      value
      count
    }
    capabilities {
      value
      count
    }
    contexts {
      value
      count
    }
  }
}
    `) as unknown as TypedDocumentString<KnowledgeFacetCountsQuery, KnowledgeFacetCountsQueryVariables>;
export const KnowledgeStaleDocument = new TypedDocumentString(`
    query KnowledgeStale($skillId: ID, $after: String) {
  staleKnowledge(skillId: $skillId, first: 30, after: $after) {
    nodes {
      reasons {
        cause
        message
      }
      knowledge {
        ...KnowledgeLine
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`) as unknown as TypedDocumentString<KnowledgeStaleQuery, KnowledgeStaleQueryVariables>;
export const KnowledgeItemDocument = new TypedDocumentString(`
    query KnowledgeItem($id: ID!, $asOf: DateTime) {
  knowledge(id: $id, asOf: $asOf) {
    ...KnowledgeLine
    generality
    agent
    updatedAt
    stateReason
    supportCount
    contradictionCount
    sourceCount
    lastUsedAt
    confirmedAt
    validUntil
    actions
    createdBy {
      name
    }
    evidence {
      id
      ref
      note
    }
    successor {
      ...KnowledgeLine
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`) as unknown as TypedDocumentString<KnowledgeItemQuery, KnowledgeItemQueryVariables>;
export const KnowledgeItemHistoryDocument = new TypedDocumentString(`
    query KnowledgeItemHistory($id: ID!, $asOf: DateTime, $after: Long) {
  knowledge(id: $id, asOf: $asOf) {
    history(first: 20, after: $after) {
      nodes {
        id
        type
        summary
        recordedAt
        actor {
          name
        }
      }
      scannedTo
      hasMore
    }
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemHistoryQuery, KnowledgeItemHistoryQueryVariables>;
export const KnowledgeItemUsesDocument = new TypedDocumentString(`
    query KnowledgeItemUses($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    uses(first: 10, after: $after) {
      totalCount
      nodes {
        recordedAt
        lookedUp
        reason
        used
        note
        effect
        execution {
          ...RunLine
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}`) as unknown as TypedDocumentString<KnowledgeItemUsesQuery, KnowledgeItemUsesQueryVariables>;
export const KnowledgeItemSupportDocument = new TypedDocumentString(`
    query KnowledgeItemSupport($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    supportingExecutions(first: 5, after: $after) {
      ...RunLines
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<KnowledgeItemSupportQuery, KnowledgeItemSupportQueryVariables>;
export const KnowledgeItemSourcesDocument = new TypedDocumentString(`
    query KnowledgeItemSources($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    sourceExecutions(first: 5, after: $after) {
      ...RunLines
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<KnowledgeItemSourcesQuery, KnowledgeItemSourcesQueryVariables>;
export const KnowledgeItemContradictionsDocument = new TypedDocumentString(`
    query KnowledgeItemContradictions($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    contradictingExecutions(first: 5, after: $after) {
      ...RunLines
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<KnowledgeItemContradictionsQuery, KnowledgeItemContradictionsQueryVariables>;
export const KnowledgeItemLinksDocument = new TypedDocumentString(`
    query KnowledgeItemLinks($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    links(first: 10, after: $after) {
      nodes {
        id
        kind
        knowledge {
          ...KnowledgeLine
        }
        other {
          ...KnowledgeLine
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}`) as unknown as TypedDocumentString<KnowledgeItemLinksQuery, KnowledgeItemLinksQueryVariables>;
export const KnowledgeItemPredecessorsDocument = new TypedDocumentString(`
    query KnowledgeItemPredecessors($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    predecessors(first: 10, after: $after) {
      ...KnowledgeLines
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment KnowledgeLines on KnowledgeConnection {
  totalCount
  nodes {
    ...KnowledgeLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<KnowledgeItemPredecessorsQuery, KnowledgeItemPredecessorsQueryVariables>;
export const KnowledgeItemProposalsDocument = new TypedDocumentString(`
    query KnowledgeItemProposals($id: ID!, $asOf: DateTime, $after: String) {
  knowledge(id: $id, asOf: $asOf) {
    proposals(first: 10, after: $after) {
      nodes {
        id
        state
        problem
        published {
          rolledBackBy {
            version
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemProposalsQuery, KnowledgeItemProposalsQueryVariables>;
export const KnowledgeItemConfirmDocument = new TypedDocumentString(`
    mutation KnowledgeItemConfirm($id: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  confirmKnowledge(id: $id, reason: $reason, unmodifiedSince: $unmodifiedSince) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemConfirmMutation, KnowledgeItemConfirmMutationVariables>;
export const KnowledgeItemChallengeDocument = new TypedDocumentString(`
    mutation KnowledgeItemChallenge($id: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  challengeKnowledge(id: $id, reason: $reason, unmodifiedSince: $unmodifiedSince) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemChallengeMutation, KnowledgeItemChallengeMutationVariables>;
export const KnowledgeItemInvalidateDocument = new TypedDocumentString(`
    mutation KnowledgeItemInvalidate($id: ID!, $reason: String!, $since: DateTime, $unmodifiedSince: DateTime) {
  invalidateKnowledge(
    id: $id
    reason: $reason
    since: $since
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemInvalidateMutation, KnowledgeItemInvalidateMutationVariables>;
export const KnowledgeItemDisproveDocument = new TypedDocumentString(`
    mutation KnowledgeItemDisprove($id: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  disproveKnowledge(id: $id, reason: $reason, unmodifiedSince: $unmodifiedSince) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemDisproveMutation, KnowledgeItemDisproveMutationVariables>;
export const KnowledgeItemDeprecateDocument = new TypedDocumentString(`
    mutation KnowledgeItemDeprecate($id: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  deprecateKnowledge(id: $id, reason: $reason, unmodifiedSince: $unmodifiedSince) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemDeprecateMutation, KnowledgeItemDeprecateMutationVariables>;
export const KnowledgeItemCorrectDocument = new TypedDocumentString(`
    mutation KnowledgeItemCorrect($id: ID!, $reason: String!, $content: String, $context: JSON, $kind: KnowledgeKind, $unmodifiedSince: DateTime) {
  correctKnowledge(
    id: $id
    reason: $reason
    content: $content
    context: $context
    kind: $kind
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemCorrectMutation, KnowledgeItemCorrectMutationVariables>;
export const KnowledgeItemSupersedeDocument = new TypedDocumentString(`
    mutation KnowledgeItemSupersede($id: ID!, $successorId: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  supersedeKnowledge(
    id: $id
    successorId: $successorId
    reason: $reason
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemSupersedeMutation, KnowledgeItemSupersedeMutationVariables>;
export const KnowledgeItemPromoteDocument = new TypedDocumentString(`
    mutation KnowledgeItemPromote($id: ID!, $reason: String!, $scope: KnowledgeScope, $unmodifiedSince: DateTime) {
  promoteKnowledge(
    id: $id
    reason: $reason
    scope: $scope
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    scope
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemPromoteMutation, KnowledgeItemPromoteMutationVariables>;
export const KnowledgeItemDismissLinkDocument = new TypedDocumentString(`
    mutation KnowledgeItemDismissLink($id: ID!) {
  dismissKnowledgeLink(id: $id) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<KnowledgeItemDismissLinkMutation, KnowledgeItemDismissLinkMutationVariables>;
export const LearnedSkillListDocument = new TypedDocumentString(`
    query LearnedSkillList($agent: String, $needsPerson: Boolean, $after: String) {
  learnedSkills(
    agent: $agent
    needsPerson: $needsPerson
    first: 20
    after: $after
  ) {
    nodes {
      ...LearnedSkillParts
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment LearnedSkillParts on LearnedSkill {
  id
  agent
  name
  version
  state
  updatedAt
  origin {
    version
  }
  conflicts {
    path
  }
}`) as unknown as TypedDocumentString<LearnedSkillListQuery, LearnedSkillListQueryVariables>;
export const LearnedSkillStandingDocument = new TypedDocumentString(`
    query LearnedSkillStanding($agent: String!, $name: String!) {
  learnedSkill(agent: $agent, name: $name) {
    ...LearnedSkillParts
    byPerson
    breaches
    current {
      digest
    }
    original {
      id
    }
    conflicts {
      path
      message
      baseText
      forkText
      upstreamText
      draft
      ifFork: settledText(side: FORK)
      ifUpstream: settledText(side: UPSTREAM)
      passages {
        forkLine
        forkLines
        upstreamLine
        upstreamLines
      }
    }
  }
}
    fragment LearnedSkillParts on LearnedSkill {
  id
  agent
  name
  version
  state
  updatedAt
  origin {
    version
  }
  conflicts {
    path
  }
}`) as unknown as TypedDocumentString<LearnedSkillStandingQuery, LearnedSkillStandingQueryVariables>;
export const LearnedSkillChangesDocument = new TypedDocumentString(`
    query LearnedSkillChanges($agent: String!, $name: String!) {
  learnedSkillDiff(agent: $agent, name: $name) {
    ...DiffParts
  }
}
    fragment DiffParts on SkillDiff {
  fromVersion
  toVersion
  groups {
    section
    items {
      key
      kind
      before
      after
    }
    files {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
}`) as unknown as TypedDocumentString<LearnedSkillChangesQuery, LearnedSkillChangesQueryVariables>;
export const LearnedSkillReleaseDocument = new TypedDocumentString(`
    mutation LearnedSkillRelease($input: ReleaseLearnedSkillInput!) {
  releaseLearnedSkill(input: $input) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<LearnedSkillReleaseMutation, LearnedSkillReleaseMutationVariables>;
export const LearnedSkillDiscardDocument = new TypedDocumentString(`
    mutation LearnedSkillDiscard($input: LearnedSkillInput!) {
  discardLearnedSkill(input: $input) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<LearnedSkillDiscardMutation, LearnedSkillDiscardMutationVariables>;
export const LearnedSkillRemoveDocument = new TypedDocumentString(`
    mutation LearnedSkillRemove($input: LearnedSkillInput!) {
  removeLearnedSkill(input: $input) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<LearnedSkillRemoveMutation, LearnedSkillRemoveMutationVariables>;
export const LearnedSkillSettleDocument = new TypedDocumentString(`
    mutation LearnedSkillSettle($input: SettleLearnedSkillConflictInput!) {
  settleLearnedSkillConflict(input: $input) {
    id
    version
    conflicts {
      path
    }
  }
}
    `) as unknown as TypedDocumentString<LearnedSkillSettleMutation, LearnedSkillSettleMutationVariables>;
export const LearnedSkillPromoteDocument = new TypedDocumentString(`
    mutation LearnedSkillPromote($input: PromoteLearnedSkillInput!) {
  promoteLearnedSkill(input: $input) {
    id
  }
}
    `) as unknown as TypedDocumentString<LearnedSkillPromoteMutation, LearnedSkillPromoteMutationVariables>;
export const JournalTurnsCitedDocument = new TypedDocumentString(`
    query JournalTurnsCited($refs: [ID!]!) {
  journalTurns(refs: $refs) {
    ...JournalTurnParts
  }
}
    fragment JournalTurnParts on JournalTurn {
  ref
  number
  at
  erased
  entries {
    kind
    text
  }
}`) as unknown as TypedDocumentString<JournalTurnsCitedQuery, JournalTurnsCitedQueryVariables>;
export const LearningChangeDetailDocument = new TypedDocumentString(`
    query LearningChangeDetail($id: ID!) {
  learningChange(id: $id) {
    ...LearningChangeParts
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment LearningChangeParts on LearningChange {
  id
  agent
  passId
  nature
  state
  title
  reason
  targets
  decidedBy {
    name
  }
  decidedAt
  decisionReason
  diff {
    skill
    file {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
  evidence {
    ...JournalTurnParts
  }
  knowledge {
    ...KnowledgeLine
  }
}
fragment JournalTurnParts on JournalTurn {
  ref
  number
  at
  erased
  entries {
    kind
    text
  }
}`) as unknown as TypedDocumentString<LearningChangeDetailQuery, LearningChangeDetailQueryVariables>;
export const LearningPassListDocument = new TypedDocumentString(`
    query LearningPassList($agent: String, $after: String) {
  learningPasses(agent: $agent, first: 10, after: $after) {
    nodes {
      ...LearningPassParts
      undone: changes(state: UNDONE, first: 1) {
        nodes {
          id
        }
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment LearningPassParts on LearningPass {
  id
  agent
  kind
  state
  message
  scheduled
  deep
  appliedCount
  queuedCount
  droppedCount
  requestedBy {
    name
  }
  requestedAt
}`) as unknown as TypedDocumentString<LearningPassListQuery, LearningPassListQueryVariables>;
export const LearningPassRefusalsDocument = new TypedDocumentString(`
    query LearningPassRefusals($agent: String) {
  learningPasses(agent: $agent) {
    nodes {
      lacksBudget
    }
  }
}
    `) as unknown as TypedDocumentString<LearningPassRefusalsQuery, LearningPassRefusalsQueryVariables>;
export const LearningPassReportDocument = new TypedDocumentString(`
    query LearningPassReport($id: ID!) {
  learningPass(id: $id) {
    ...LearningPassParts
    notes
    applied: changes(state: APPLIED, first: 1) {
      nodes {
        id
      }
    }
  }
}
    fragment LearningPassParts on LearningPass {
  id
  agent
  kind
  state
  message
  scheduled
  deep
  appliedCount
  queuedCount
  droppedCount
  requestedBy {
    name
  }
  requestedAt
}`) as unknown as TypedDocumentString<LearningPassReportQuery, LearningPassReportQueryVariables>;
export const LearningPassChangesDocument = new TypedDocumentString(`
    query LearningPassChanges($id: ID!, $after: String) {
  learningPass(id: $id) {
    changes(first: 10, after: $after) {
      nodes {
        ...LearningChangeParts
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment LearningChangeParts on LearningChange {
  id
  agent
  passId
  nature
  state
  title
  reason
  targets
  decidedBy {
    name
  }
  decidedAt
  decisionReason
  diff {
    skill
    file {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
  evidence {
    ...JournalTurnParts
  }
  knowledge {
    ...KnowledgeLine
  }
}
fragment JournalTurnParts on JournalTurn {
  ref
  number
  at
  erased
  entries {
    kind
    text
  }
}`) as unknown as TypedDocumentString<LearningPassChangesQuery, LearningPassChangesQueryVariables>;
export const LearningPassRequestDocument = new TypedDocumentString(`
    mutation LearningPassRequest($agent: String!, $kind: PassKind!, $idempotencyKey: String) {
  requestLearningPass(agent: $agent, kind: $kind, idempotencyKey: $idempotencyKey) {
    id
  }
}
    `) as unknown as TypedDocumentString<LearningPassRequestMutation, LearningPassRequestMutationVariables>;
export const LearningUndoDocument = new TypedDocumentString(`
    mutation LearningUndo($id: ID!, $idempotencyKey: String) {
  undoLearning(id: $id, idempotencyKey: $idempotencyKey) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<LearningUndoMutation, LearningUndoMutationVariables>;
export const LearningWorkspaceDocument = new TypedDocumentString(`
    query LearningWorkspace {
  learningControls {
    ...LearningControlParts
  }
}
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}`) as unknown as TypedDocumentString<LearningWorkspaceQuery, LearningWorkspaceQueryVariables>;
export const LearningAgentListDocument = new TypedDocumentString(`
    query LearningAgentList($after: String) {
  learningAgents(first: 20, after: $after) {
    nodes {
      ...LearningAgentParts
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}
fragment LearningAgentParts on LearningAgent {
  name
  active
  deepRunsToday
  unreadTurns
  controls {
    ...LearningControlParts
  }
  reviewQueue(first: 1) {
    totalCount
  }
}`) as unknown as TypedDocumentString<LearningAgentListQuery, LearningAgentListQueryVariables>;
export const LearningAgentStandingDocument = new TypedDocumentString(`
    query LearningAgentStanding($name: String!) {
  learningAgent(name: $name) {
    ...LearningAgentParts
  }
}
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}
fragment LearningAgentParts on LearningAgent {
  name
  active
  deepRunsToday
  unreadTurns
  controls {
    ...LearningControlParts
  }
  reviewQueue(first: 1) {
    totalCount
  }
}`) as unknown as TypedDocumentString<LearningAgentStandingQuery, LearningAgentStandingQueryVariables>;
export const LearningBudgetDocument = new TypedDocumentString(`
    query LearningBudget {
  spending {
    period
    resetsAt
    limitUsd
    limitTokens
    costUsd
    tokens
    calls
    unpricedCalls
    models {
      purpose
      name
    }
  }
}
    `) as unknown as TypedDocumentString<LearningBudgetQuery, LearningBudgetQueryVariables>;
export const LearningConfigureDocument = new TypedDocumentString(`
    mutation LearningConfigure($input: ConfigureLearningInput!) {
  configureLearning(input: $input) {
    ...LearningControlParts
  }
}
    fragment LearningControlParts on LearningControls {
  enabled
  distillation
  skillLearning
  libraryUpkeep
  workspaceConsolidation
  memoryConsolidation
  instructionReview
  mode
  preset
  scheduled
  holdInstructions
  intervalHours
  dailyCap
  overridden
}`) as unknown as TypedDocumentString<LearningConfigureMutation, LearningConfigureMutationVariables>;
export const LibrarySkillsDocument = new TypedDocumentString(`
    query LibrarySkills($archived: Boolean, $after: String, $byLastRun: Boolean, $asOf: DateTime, $first: Int = 50) {
  skills(
    first: $first
    after: $after
    archived: $archived
    byLastRun: $byLastRun
    asOf: $asOf
  ) {
    totalCount
    nodes {
      ...LibrarySkill
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment LibrarySkill on Skill {
  id
  name
  description
  archived
  current {
    version
  }
  health {
    status
    executions
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
  }
}
fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<LibrarySkillsQuery, LibrarySkillsQueryVariables>;
export const LibrarySearchDocument = new TypedDocumentString(`
    query LibrarySearch($task: String!) {
  searchSkills(task: $task, first: 20) {
    reason
    skill {
      ...LibrarySkill
    }
  }
  status {
    searchNotice
  }
}
    fragment LibrarySkill on Skill {
  id
  name
  description
  archived
  current {
    version
  }
  health {
    status
    executions
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
  }
}
fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<LibrarySearchQuery, LibrarySearchQueryVariables>;
export const LibraryRecentRunsDocument = new TypedDocumentString(`
    query LibraryRecentRuns {
  executions(first: 200) {
    nodes {
      skillId
    }
  }
}
    `) as unknown as TypedDocumentString<LibraryRecentRunsQuery, LibraryRecentRunsQueryVariables>;
export const LibraryEntryDocument = new TypedDocumentString(`
    query LibraryEntry($id: ID!) {
  skill(id: $id) {
    ...LibrarySkill
  }
}
    fragment LibrarySkill on Skill {
  id
  name
  description
  archived
  current {
    version
  }
  health {
    status
    executions
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
  }
}
fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<LibraryEntryQuery, LibraryEntryQueryVariables>;
export const LibraryArchiveDocument = new TypedDocumentString(`
    mutation LibraryArchive($id: ID!, $reason: String!) {
  archiveSkill(id: $id, reason: $reason) {
    id
    archived
  }
}
    `) as unknown as TypedDocumentString<LibraryArchiveMutation, LibraryArchiveMutationVariables>;
export const LibraryRestoreDocument = new TypedDocumentString(`
    mutation LibraryRestore($id: ID!, $reason: String!) {
  restoreSkill(id: $id, reason: $reason) {
    id
    archived
  }
}
    `) as unknown as TypedDocumentString<LibraryRestoreMutation, LibraryRestoreMutationVariables>;
export const MessageSubjectDocument = new TypedDocumentString(`
    query MessageSubject($id: ID!) {
  knowledge(id: $id) {
    content
  }
  proposal(id: $id) {
    problem
  }
  execution(id: $id) {
    task
  }
}
    `) as unknown as TypedDocumentString<MessageSubjectQuery, MessageSubjectQueryVariables>;
export const ProposalDetailsDocument = new TypedDocumentString(`
    query ProposalDetails($id: ID!) {
  proposal(id: $id) {
    id
    kind
    state
    skillId
    problem
    expectedEffect
    erased
    candidateVersion
    candidateDigest
    hasCases
    capabilities
    requiredEvaluations
    vetting
    createdAt
    decidedAt
    decisionReason
    createdBy {
      name
    }
    proposedBy {
      name
    }
    decidedBy {
      name
    }
    base {
      version
    }
    published {
      version
      rolledBackBy {
        ...RollbackParts
      }
    }
    skill {
      id
      source {
        gitLacksChange
      }
      current {
        version
      }
    }
    improvement {
      ...ImprovementResult
    }
    trial {
      ...TrialStanding
    }
    learningChange {
      id
      agent
    }
    approvals {
      at
      actor {
        name
      }
    }
    conflicts {
      path
      message
    }
    findings {
      file
      line
      message
      remedy
      severity
    }
    evaluation {
      id
      state
      summary
      blockers
    }
    patterns {
      key
      summary
      association
      explanation
    }
    knowledge(first: 20) {
      totalCount
      nodes {
        id
        content
        state
      }
    }
    executions(first: 50) {
      totalCount
      nodes {
        ...ReviewRun
      }
    }
    measuredEffect {
      comparison {
        baseVersion
        version
        trend
        summary
        before {
          executions
          successRate
        }
        after {
          executions
          successRate
        }
      }
      patterns {
        trend
        before {
          value
        }
        after {
          value
        }
        pattern {
          key
          summary
        }
      }
    }
  }
}
    fragment ImprovementResult on Improvement {
  id
  kind
  state
  phase
  summary
  baseVersion
  budget
  runs
  runner
  writer
  tokensAdded
  startedAt
  requestedBy {
    name
  }
  heldOut {
    examples
    base
    candidate
    wonCount
    lostCount
    isSignificant
  }
  edits {
    copiesExample
  }
}
fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}
fragment TrialStanding on Trial {
  id
  skillId
  kind
  state
  isLive
  share
  summary
}
fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}`) as unknown as TypedDocumentString<ProposalDetailsQuery, ProposalDetailsQueryVariables>;
export const ProposalChangesDocument = new TypedDocumentString(`
    query ProposalChanges($id: ID!) {
  proposalDiff(id: $id) {
    ...DiffParts
  }
}
    fragment DiffParts on SkillDiff {
  fromVersion
  toVersion
  groups {
    section
    items {
      key
      kind
      before
      after
    }
    files {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
}`) as unknown as TypedDocumentString<ProposalChangesQuery, ProposalChangesQueryVariables>;
export const ProposalGateDocument = new TypedDocumentString(`
    query ProposalGate($id: ID!) {
  previewApply(id: $id, overrideReason: "A dry run.") {
    blockers
    overridden
    vetting
  }
}
    `) as unknown as TypedDocumentString<ProposalGateQuery, ProposalGateQueryVariables>;
export const ProposalApproveDocument = new TypedDocumentString(`
    mutation ProposalApprove($id: ID!, $candidateDigest: String) {
  approveProposal(id: $id, candidateDigest: $candidateDigest) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ProposalApproveMutation, ProposalApproveMutationVariables>;
export const ProposalApplyDocument = new TypedDocumentString(`
    mutation ProposalApply($id: ID!, $candidateDigest: String, $overrideReason: String) {
  applyProposal(
    id: $id
    candidateDigest: $candidateDigest
    overrideReason: $overrideReason
  ) {
    id
    state
    published {
      version
    }
  }
}
    `) as unknown as TypedDocumentString<ProposalApplyMutation, ProposalApplyMutationVariables>;
export const ProposalRejectDocument = new TypedDocumentString(`
    mutation ProposalReject($id: ID!, $reason: String!) {
  rejectProposal(id: $id, reason: $reason) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ProposalRejectMutation, ProposalRejectMutationVariables>;
export const ProposalRebaseDocument = new TypedDocumentString(`
    mutation ProposalRebase($id: ID!) {
  rebaseProposal(id: $id) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ProposalRebaseMutation, ProposalRebaseMutationVariables>;
export const ProposeDocument = new TypedDocumentString(`
    mutation Propose($input: ProposeInput!) {
  propose(input: $input) {
    id
    state
    problem
    candidateVersion
    base {
      id
      version
    }
  }
}
    `) as unknown as TypedDocumentString<ProposeMutation, ProposeMutationVariables>;
export const ProvenanceWalkDocument = new TypedDocumentString(`
    query ProvenanceWalk($kind: NodeKind!, $id: ID!, $depth: Int!, $asOf: DateTime, $kinds: [NodeKind!]) {
  provenance(kind: $kind, id: $id, depth: $depth, asOf: $asOf, kinds: $kinds) {
    ...ProvenanceGraphParts
  }
}
    fragment ProvenanceNodeParts on GraphNode {
  key
  kind
  id
  label
  state
  at
  skillId
}
fragment ProvenanceGraphParts on Graph {
  start {
    ...ProvenanceNodeParts
  }
  nodes {
    ...ProvenanceNodeParts
  }
  edges {
    source
    relation
    target
  }
  cuts {
    node
    relation
    direction
    kind
    count
    exact
  }
  runGroups {
    key
    skillId
    version
    outcome
    count
    nodes
    pattern {
      summary
    }
  }
}`) as unknown as TypedDocumentString<ProvenanceWalkQuery, ProvenanceWalkQueryVariables>;
export const ProvenanceWalkUpdatesDocument = new TypedDocumentString(`
    subscription ProvenanceWalkUpdates($kind: NodeKind!, $id: ID!, $depth: Int!, $kinds: [NodeKind!]) {
  provenance: provenanceUpdates(
    kind: $kind
    id: $id
    depth: $depth
    kinds: $kinds
  ) {
    ...ProvenanceGraphParts
  }
}
    fragment ProvenanceNodeParts on GraphNode {
  key
  kind
  id
  label
  state
  at
  skillId
}
fragment ProvenanceGraphParts on Graph {
  start {
    ...ProvenanceNodeParts
  }
  nodes {
    ...ProvenanceNodeParts
  }
  edges {
    source
    relation
    target
  }
  cuts {
    node
    relation
    direction
    kind
    count
    exact
  }
  runGroups {
    key
    skillId
    version
    outcome
    count
    nodes
    pattern {
      summary
    }
  }
}`) as unknown as TypedDocumentString<ProvenanceWalkUpdatesSubscription, ProvenanceWalkUpdatesSubscriptionVariables>;
export const ProvenanceGroupRunsDocument = new TypedDocumentString(`
    query ProvenanceGroupRuns($version: ID!, $key: ID!, $after: String, $asOf: DateTime) {
  provenance(kind: VERSION, id: $version, depth: 0, asOf: $asOf) {
    runGroups(key: $key) {
      executions(first: 20, after: $after) {
        ...RunLines
      }
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<ProvenanceGroupRunsQuery, ProvenanceGroupRunsQueryVariables>;
export const ProvenanceNeighboursDocument = new TypedDocumentString(`
    query ProvenanceNeighbours($kind: NodeKind!, $id: ID!, $relation: String!, $direction: EdgeDirection!, $first: Int, $after: String, $asOf: DateTime) {
  provenance(kind: $kind, id: $id, depth: 0, asOf: $asOf) {
    neighbours(
      relation: $relation
      direction: $direction
      first: $first
      after: $after
    ) {
      nodes {
        ...ProvenanceNodeParts
      }
      edges {
        source
        relation
        target
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment ProvenanceNodeParts on GraphNode {
  key
  kind
  id
  label
  state
  at
  skillId
}`) as unknown as TypedDocumentString<ProvenanceNeighboursQuery, ProvenanceNeighboursQueryVariables>;
export const RememberDocument = new TypedDocumentString(`
    mutation Remember($input: RememberInput!) {
  remember(input: $input) {
    id
    content
    state
    confidence
    sourceCount
  }
}
    `) as unknown as TypedDocumentString<RememberMutation, RememberMutationVariables>;
export const RememberOneDocument = new TypedDocumentString(`
    mutation RememberOne($input: RememberInput!) {
  rememberMany(inputs: [$input]) {
    duplicate
    error {
      message
    }
    knowledge {
      id
      state
      stateReason
      successor {
        id
        content
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RememberOneMutation, RememberOneMutationVariables>;
export const ReviewCountsDocument = new TypedDocumentString(`
    query ReviewCounts($withLearning: Boolean!) {
  open: proposals(state: OPEN, first: 0) {
    totalCount
  }
  approved: proposals(state: APPROVED, first: 0) {
    totalCount
  }
  stale: proposals(state: STALE, first: 0) {
    totalCount
  }
  drafts: proposals(state: DRAFT, first: 0) {
    totalCount
  }
  knowledgeItems(filter: {state: PROPOSED}, first: 0) {
    totalCount
  }
  knowledgeLinks(first: 0) {
    totalCount
  }
  caseCandidates(state: PENDING, first: 0) {
    totalCount
  }
  learnedSkills(needsPerson: true, first: 0) {
    totalCount
  }
  learningReviewQueue(first: 200) @include(if: $withLearning) {
    totalCount
    nodes {
      nature
    }
  }
}
    `) as unknown as TypedDocumentString<ReviewCountsQuery, ReviewCountsQueryVariables>;
export const ReviewProposalsDocument = new TypedDocumentString(`
    query ReviewProposals($state: ProposalState!, $after: String) {
  proposals(state: $state, after: $after) {
    ...InboxProposalLines
  }
}
    fragment InboxProposalLines on ProposalConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    state
    skillId
    problem
    createdAt
    evaluation {
      state
    }
  }
}`) as unknown as TypedDocumentString<ReviewProposalsQuery, ReviewProposalsQueryVariables>;
export const ReviewKnowledgeItemsDocument = new TypedDocumentString(`
    query ReviewKnowledgeItems($after: String) {
  knowledgeItems(filter: {state: PROPOSED}, after: $after) {
    ...InboxKnowledgeLines
  }
}
    fragment InboxKnowledgeLines on KnowledgeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    content
    skillId
    createdAt
    updatedAt
  }
}`) as unknown as TypedDocumentString<ReviewKnowledgeItemsQuery, ReviewKnowledgeItemsQueryVariables>;
export const ReviewKnowledgeItemDocument = new TypedDocumentString(`
    query ReviewKnowledgeItem($id: ID!) {
  knowledge(id: $id) {
    ...ReviewKnowledgeParts
    evidence {
      id
      ref
      note
    }
    sourceExecutions(first: 5) {
      totalCount
      nodes {
        ...ReviewRun
      }
    }
    links(first: 5) {
      nodes {
        id
        kind
        knowledge {
          id
          content
        }
        other {
          id
          content
        }
      }
    }
  }
}
    fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}
fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}`) as unknown as TypedDocumentString<ReviewKnowledgeItemQuery, ReviewKnowledgeItemQueryVariables>;
export const ReviewKnowledgeLinksDocument = new TypedDocumentString(`
    query ReviewKnowledgeLinks($after: String) {
  knowledgeLinks(after: $after) {
    ...InboxLinkLines
  }
}
    fragment InboxLinkLines on KnowledgeLinkConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    kind
    cue
    overlap
    createdAt
    knowledge {
      ...ReviewKnowledgeParts
    }
    other {
      ...ReviewKnowledgeParts
    }
  }
}
fragment ReviewKnowledgeParts on Knowledge {
  id
  content
  kind
  state
  stateReason
  context
  skillId
  capability
  scope
  project
  owner
  agent
  confidence
  supportCount
  contradictionCount
  createdAt
  updatedAt
  actions
}`) as unknown as TypedDocumentString<ReviewKnowledgeLinksQuery, ReviewKnowledgeLinksQueryVariables>;
export const ReviewCaseCandidatesDocument = new TypedDocumentString(`
    query ReviewCaseCandidates($after: String) {
  caseCandidates(state: PENDING, after: $after) {
    ...InboxCaseLines
  }
}
    fragment InboxCaseLines on CaseCandidateConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    skillId
    reason
    proposedAt
  }
}`) as unknown as TypedDocumentString<ReviewCaseCandidatesQuery, ReviewCaseCandidatesQueryVariables>;
export const ReviewCaseCandidateDocument = new TypedDocumentString(`
    query ReviewCaseCandidate($id: ID!) {
  caseCandidate(id: $id) {
    id
    state
    skillId
    reason
    proposedAt
    definition
    proposedBy {
      name
    }
    execution {
      ...ReviewRun
    }
    proposal {
      id
    }
  }
}
    fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}`) as unknown as TypedDocumentString<ReviewCaseCandidateQuery, ReviewCaseCandidateQueryVariables>;
export const ReviewMaskedCaseDocument = new TypedDocumentString(`
    query ReviewMaskedCase($id: ID!, $definition: String, $keep: [String!]) {
  caseCandidate(id: $id) {
    masked(definition: $definition, keep: $keep) {
      definition
      details {
        kind
        value
        standIn
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ReviewMaskedCaseQuery, ReviewMaskedCaseQueryVariables>;
export const ReviewLearningChangesDocument = new TypedDocumentString(`
    query ReviewLearningChanges($after: String) {
  learningReviewQueue(after: $after) {
    ...InboxChangeLines
  }
}
    fragment InboxChangeLines on LearningChangeConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    id
    agent
    nature
    title
    createdAt
  }
}`) as unknown as TypedDocumentString<ReviewLearningChangesQuery, ReviewLearningChangesQueryVariables>;
export const ReviewLearningChangeDocument = new TypedDocumentString(`
    query ReviewLearningChange($id: ID!) {
  learningChange(id: $id) {
    id
    agent
    title
    state
    targets
    createdAt
  }
}
    `) as unknown as TypedDocumentString<ReviewLearningChangeQuery, ReviewLearningChangeQueryVariables>;
export const ReviewLearnedSkillsDocument = new TypedDocumentString(`
    query ReviewLearnedSkills($after: String) {
  learnedSkills(needsPerson: true, after: $after) {
    ...InboxLearnedSkillLines
  }
}
    fragment InboxLearnedSkillLines on LearnedSkillConnection {
  totalCount
  pageInfo {
    hasNextPage
    endCursor
  }
  nodes {
    agent
    name
    state
    updatedAt
  }
}`) as unknown as TypedDocumentString<ReviewLearnedSkillsQuery, ReviewLearnedSkillsQueryVariables>;
export const ReviewJudgeKnowledgeDocument = new TypedDocumentString(`
    mutation ReviewJudgeKnowledge($ids: [ID!]!, $verdict: KnowledgeVerdict!, $reason: String!, $unmodifiedSince: DateTime) {
  judgeKnowledge(
    ids: $ids
    verdict: $verdict
    reason: $reason
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    error {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ReviewJudgeKnowledgeMutation, ReviewJudgeKnowledgeMutationVariables>;
export const ReviewSupersedeKnowledgeDocument = new TypedDocumentString(`
    mutation ReviewSupersedeKnowledge($id: ID!, $successorId: ID!, $reason: String!, $unmodifiedSince: DateTime) {
  supersedeKnowledge(
    id: $id
    successorId: $successorId
    reason: $reason
    unmodifiedSince: $unmodifiedSince
  ) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ReviewSupersedeKnowledgeMutation, ReviewSupersedeKnowledgeMutationVariables>;
export const ReviewDismissLinkDocument = new TypedDocumentString(`
    mutation ReviewDismissLink($id: ID!) {
  dismissKnowledgeLink(id: $id) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ReviewDismissLinkMutation, ReviewDismissLinkMutationVariables>;
export const ReviewAcceptCaseDocument = new TypedDocumentString(`
    mutation ReviewAcceptCase($id: ID!, $definition: String, $keep: [String!]) {
  acceptCase(id: $id, definition: $definition, keep: $keep) {
    id
    proposal {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<ReviewAcceptCaseMutation, ReviewAcceptCaseMutationVariables>;
export const ReviewDismissCaseDocument = new TypedDocumentString(`
    mutation ReviewDismissCase($id: ID!, $reason: String!) {
  dismissCase(id: $id, reason: $reason) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ReviewDismissCaseMutation, ReviewDismissCaseMutationVariables>;
export const ReviewAcceptLearningChangeDocument = new TypedDocumentString(`
    mutation ReviewAcceptLearningChange($id: ID!) {
  acceptLearningChange(id: $id) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ReviewAcceptLearningChangeMutation, ReviewAcceptLearningChangeMutationVariables>;
export const ReviewRejectLearningChangeDocument = new TypedDocumentString(`
    mutation ReviewRejectLearningChange($id: ID!, $reason: String) {
  rejectLearningChange(id: $id, reason: $reason) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<ReviewRejectLearningChangeMutation, ReviewRejectLearningChangeMutationVariables>;
export const RunListDocument = new TypedDocumentString(`
    query RunList($filter: ExecutionFilter, $asOf: DateTime, $after: String) {
  executions(filter: $filter, asOf: $asOf, first: 30, after: $after) {
    ...RunLines
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<RunListQuery, RunListQueryVariables>;
export const RunListOfSkillDocument = new TypedDocumentString(`
    query RunListOfSkill($skillId: ID!, $asOf: DateTime, $filter: ExecutionFilter, $after: String) {
  skill(id: $skillId, asOf: $asOf) {
    executions(filter: $filter, first: 30, after: $after) {
      ...RunLines
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<RunListOfSkillQuery, RunListOfSkillQueryVariables>;
export const RunFilterChoicesDocument = new TypedDocumentString(`
    query RunFilterChoices($skillId: ID!, $asOf: DateTime) {
  skill(id: $skillId, asOf: $asOf) {
    versions(first: 50) {
      nodes {
        version
        capabilities
      }
    }
    failurePatterns(first: 30) {
      key
      summary
    }
  }
}
    `) as unknown as TypedDocumentString<RunFilterChoicesQuery, RunFilterChoicesQueryVariables>;
export const RunRecordDocument = new TypedDocumentString(`
    query RunRecord($id: ID!, $asOf: DateTime) {
  execution(id: $id, asOf: $asOf) {
    ...RunLine
    versionBasis
    client
    traceId
    traceUrl
    model
    project
    externalId
    messageCount
    source {
      id
      file
      line
      fields
    }
    usage {
      costEstimated
    }
    inputs
    context
    environment
    outputs
    violations
    interrupted
    finishedAt
    recordedAt
    uses {
      id
      version
      skill {
        id
      }
    }
    parent {
      ...RunLine
    }
    evidence {
      name
      content
      uri
      stepIndex
    }
    conditions {
      name
      kind
      passed
      expected
      actual
      evidence
    }
    assessments {
      verdict
      judge
      model
      actor {
        name
      }
      reason
      recordedAt
    }
    hints {
      content
      state
      reason
      used
      effect
      note
      lookedUp
      knowledge {
        id
        state
      }
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}`) as unknown as TypedDocumentString<RunRecordQuery, RunRecordQueryVariables>;
export const RunStepsDocument = new TypedDocumentString(`
    query RunSteps($id: ID!, $asOf: DateTime, $after: String) {
  execution(id: $id, asOf: $asOf) {
    steps(first: 100, after: $after) {
      nodes {
        ...RunStep
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment RunStep on Step {
  index
  tool
  operation
  input
  output
  error
  retry
  durationMs
  artifacts
}`) as unknown as TypedDocumentString<RunStepsQuery, RunStepsQueryVariables>;
export const RunMessagesDocument = new TypedDocumentString(`
    query RunMessages($id: ID!, $asOf: DateTime, $after: String) {
  execution(id: $id, asOf: $asOf) {
    messages(first: 100, after: $after) {
      nodes {
        index
        role
        text
        stepsBefore
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RunMessagesQuery, RunMessagesQueryVariables>;
export const RunChildrenDocument = new TypedDocumentString(`
    query RunChildren($id: ID!, $asOf: DateTime, $after: String) {
  execution(id: $id, asOf: $asOf) {
    children(first: 10, after: $after) {
      ...RunLines
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunLines on ExecutionConnection {
  totalCount
  nodes {
    ...RunLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<RunChildrenQuery, RunChildrenQueryVariables>;
export const RunLearnedDocument = new TypedDocumentString(`
    query RunLearned($id: ID!, $asOf: DateTime, $after: String) {
  execution(id: $id, asOf: $asOf) {
    learned(first: 10, after: $after) {
      ...KnowledgeLines
    }
  }
}
    fragment KnowledgeLine on Knowledge {
  id
  content
  kind
  context
  skillId
  capability
  scope
  project
  owner
  state
  confidence
  usageCount
  erased
  createdAt
}
fragment KnowledgeLines on KnowledgeConnection {
  totalCount
  nodes {
    ...KnowledgeLine
  }
  pageInfo {
    hasNextPage
    endCursor
  }
}`) as unknown as TypedDocumentString<RunLearnedQuery, RunLearnedQueryVariables>;
export const RunComparisonDocument = new TypedDocumentString(`
    query RunComparison($left: ID!, $right: ID!, $asOf: DateTime) {
  compareExecutions(left: $left, right: $right, asOf: $asOf) {
    truncated
    left {
      ...RunCompared
    }
    right {
      ...RunCompared
    }
    steps {
      alignment
      left {
        ...RunStep
      }
      right {
        ...RunStep
      }
    }
  }
}
    fragment RunLine on Execution {
  id
  skillId
  version
  capability
  agent
  task
  result
  verdict
  judge
  error
  erased
  stepCount
  toolErrorCount
  retryCount
  startedAt
  durationMs
  usage {
    costUsd
    inputTokens
    cachedInputTokens
    outputTokens
  }
}
fragment RunStep on Step {
  index
  tool
  operation
  input
  output
  error
  retry
  durationMs
  artifacts
}
fragment RunCompared on Execution {
  ...RunLine
  model
  context
  conditions {
    name
    passed
  }
  hints {
    content
    knowledge {
      id
    }
  }
}`) as unknown as TypedDocumentString<RunComparisonQuery, RunComparisonQueryVariables>;
export const RunCaseCandidateDocument = new TypedDocumentString(`
    query RunCaseCandidate($id: ID!) {
  caseCandidate(id: $id) {
    id
    state
    decisionReason
    mayProposeAgain
    proposal {
      id
      state
      published {
        rolledBackBy {
          version
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RunCaseCandidateQuery, RunCaseCandidateQueryVariables>;
export const RunAssessDocument = new TypedDocumentString(`
    mutation RunAssess($id: ID!, $verdict: ExecutionResult!, $reason: String!) {
  assessExecution(id: $id, verdict: $verdict, reason: $reason) {
    id
    verdict
  }
}
    `) as unknown as TypedDocumentString<RunAssessMutation, RunAssessMutationVariables>;
export const RunProposeCaseDocument = new TypedDocumentString(`
    mutation RunProposeCase($input: ProposeCaseInput!) {
  proposeCase(input: $input) {
    id
    state
  }
}
    `) as unknown as TypedDocumentString<RunProposeCaseMutation, RunProposeCaseMutationVariables>;
export const RunTraceIntakeDocument = new TypedDocumentString(`
    query RunTraceIntake {
  traceIntake {
    agent
    lastAt
    spans
    waiting
    recorded
    withoutSkill
    refused
    rejected
    problem
  }
}
    `) as unknown as TypedDocumentString<RunTraceIntakeQuery, RunTraceIntakeQueryVariables>;
export const ViewerDocument = new TypedDocumentString(`
    query Viewer {
  viewer {
    workspace
    name
    role
    projects
  }
  status {
    position
  }
}
    `) as unknown as TypedDocumentString<ViewerQuery, ViewerQueryVariables>;
export const PositionDocument = new TypedDocumentString(`
    query Position {
  status {
    position
  }
}
    `) as unknown as TypedDocumentString<PositionQuery, PositionQueryVariables>;
export const SkillHeadingDocument = new TypedDocumentString(`
    query SkillHeading($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    ...SkillHeadingParts
  }
}
    fragment SkillHeadingParts on Skill {
  id
  name
  description
  archived
  current {
    version
  }
}`) as unknown as TypedDocumentString<SkillHeadingQuery, SkillHeadingQueryVariables>;
export const SkillHeadingUpdatesDocument = new TypedDocumentString(`
    subscription SkillHeadingUpdates($id: ID!) {
  skill: skillUpdates(id: $id) {
    ...SkillHeadingParts
  }
}
    fragment SkillHeadingParts on Skill {
  id
  name
  description
  archived
  current {
    version
  }
}`) as unknown as TypedDocumentString<SkillHeadingUpdatesSubscription, SkillHeadingUpdatesSubscriptionVariables>;
export const SkillDeciderDocument = new TypedDocumentString(`
    query SkillDecider($id: ID!) {
  skill(id: $id) {
    viewerMayDecide
  }
}
    `) as unknown as TypedDocumentString<SkillDeciderQuery, SkillDeciderQueryVariables>;
export const SkillMemoryGraphDocument = new TypedDocumentString(`
    query SkillMemoryGraph($skillId: ID!, $depth: Int, $asOf: DateTime) {
  status {
    position
  }
  skill(id: $skillId, asOf: $asOf) {
    id
    name
    current {
      id
      version
    }
    knowledge(first: 200) {
      totalCount
      nodes {
        id
        content
        context
        state
        confidence
        usageCount
      }
    }
  }
  provenance(kind: SKILL, id: $skillId, depth: $depth, asOf: $asOf) {
    truncated
    nodes {
      key
      kind
      id
      label
      state
      at
    }
    cuts {
      node
      relation
      direction
      kind
      shown
      count
      exact
    }
    edges {
      source
      target
      relation
    }
  }
}
    `) as unknown as TypedDocumentString<SkillMemoryGraphQuery, SkillMemoryGraphQueryVariables>;
export const SkillSummaryDocument = new TypedDocumentString(`
    query SkillSummary($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    ...SkillSummaryParts
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}
fragment SkillOverviewParts on Skill {
  archived
  owner
  origin {
    source
    path
    commit
    uncommitted
  }
  source {
    gitLacksChange
  }
  owners
  health {
    status
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
    degradation {
      ...SkillDegradation
    }
  }
  metrics {
    executions
    succeeded
    failed
    withoutVerdict
    ownWord
    judged {
      executions
    }
  }
  comparison {
    summary
    trend
  }
  current {
    version
    publishedAt
    contract
    instructions
    evaluation {
      id
      state
      caseCount
      results(first: 200) {
        nodes {
          after {
            outcome
          }
        }
      }
    }
  }
  undeclaredTools {
    name
  }
  versions(first: 3) {
    totalCount
    nodes {
      version
      publishedAt
      restores
      publishedBy {
        name
      }
      proposal {
        problem
      }
    }
  }
}
fragment SkillSummaryParts on Skill {
  ...SkillOverviewParts
  pending: proposals(states: [DRAFT, OPEN, APPROVED, STALE], first: 6) {
    ...SkillPendingProposals
  }
}
fragment SkillPendingProposals on ProposalConnection {
  totalCount
  nodes {
    id
    state
    problem
  }
}`) as unknown as TypedDocumentString<SkillSummaryQuery, SkillSummaryQueryVariables>;
export const SkillSummaryUpdatesDocument = new TypedDocumentString(`
    subscription SkillSummaryUpdates($id: ID!) {
  skill: skillUpdates(id: $id) {
    ...SkillSummaryParts
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}
fragment SkillOverviewParts on Skill {
  archived
  owner
  origin {
    source
    path
    commit
    uncommitted
  }
  source {
    gitLacksChange
  }
  owners
  health {
    status
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
    degradation {
      ...SkillDegradation
    }
  }
  metrics {
    executions
    succeeded
    failed
    withoutVerdict
    ownWord
    judged {
      executions
    }
  }
  comparison {
    summary
    trend
  }
  current {
    version
    publishedAt
    contract
    instructions
    evaluation {
      id
      state
      caseCount
      results(first: 200) {
        nodes {
          after {
            outcome
          }
        }
      }
    }
  }
  undeclaredTools {
    name
  }
  versions(first: 3) {
    totalCount
    nodes {
      version
      publishedAt
      restores
      publishedBy {
        name
      }
      proposal {
        problem
      }
    }
  }
}
fragment SkillSummaryParts on Skill {
  ...SkillOverviewParts
  pending: proposals(states: [DRAFT, OPEN, APPROVED, STALE], first: 6) {
    ...SkillPendingProposals
  }
}
fragment SkillPendingProposals on ProposalConnection {
  totalCount
  nodes {
    id
    state
    problem
  }
}`) as unknown as TypedDocumentString<SkillSummaryUpdatesSubscription, SkillSummaryUpdatesSubscriptionVariables>;
export const SkillOverviewDocument = new TypedDocumentString(`
    query SkillOverview($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    ...SkillOverviewParts
    drafts: proposals(state: DRAFT, first: 3) {
      ...SkillPendingProposals
    }
    open: proposals(state: OPEN, first: 3) {
      ...SkillPendingProposals
    }
    approved: proposals(state: APPROVED, first: 3) {
      ...SkillPendingProposals
    }
    stale: proposals(state: STALE, first: 3) {
      ...SkillPendingProposals
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}
fragment SkillOverviewParts on Skill {
  archived
  owner
  origin {
    source
    path
    commit
    uncommitted
  }
  source {
    gitLacksChange
  }
  owners
  health {
    status
    lastRunAt
    recentSuccessRate {
      ...SkillEstimate
    }
    degradation {
      ...SkillDegradation
    }
  }
  metrics {
    executions
    succeeded
    failed
    withoutVerdict
    ownWord
    judged {
      executions
    }
  }
  comparison {
    summary
    trend
  }
  current {
    version
    publishedAt
    contract
    instructions
    evaluation {
      id
      state
      caseCount
      results(first: 200) {
        nodes {
          after {
            outcome
          }
        }
      }
    }
  }
  undeclaredTools {
    name
  }
  versions(first: 3) {
    totalCount
    nodes {
      version
      publishedAt
      restores
      publishedBy {
        name
      }
      proposal {
        problem
      }
    }
  }
}
fragment SkillPendingProposals on ProposalConnection {
  totalCount
  nodes {
    id
    state
    problem
  }
}`) as unknown as TypedDocumentString<SkillOverviewQuery, SkillOverviewQueryVariables>;
export const SkillMemorySummaryDocument = new TypedDocumentString(`
    query SkillMemorySummary($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    confirmed: knowledge(state: CONFIRMED, first: 50) {
      totalCount
      nodes {
        ...SkillMemoryItem
      }
    }
    proposed: knowledge(state: PROPOSED, first: 50) {
      totalCount
      nodes {
        ...SkillMemoryItem
      }
    }
    invalidated: knowledge(state: INVALIDATED, first: 1) {
      totalCount
    }
  }
}
    fragment SkillMemoryItem on Knowledge {
  id
  content
  state
  usageCount
  lastUsedAt
}`) as unknown as TypedDocumentString<SkillMemorySummaryQuery, SkillMemorySummaryQueryVariables>;
export const SkillContractDocument = new TypedDocumentString(`
    query SkillContract($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    current {
      version
      legacy
      contract
    }
  }
}
    `) as unknown as TypedDocumentString<SkillContractQuery, SkillContractQueryVariables>;
export const SkillValidationDocument = new TypedDocumentString(`
    query SkillValidation($id: ID!, $version: String, $strict: Boolean) {
  validateSkill(id: $id, version: $version, strict: $strict) {
    valid
    findings {
      code
      severity
      file
      line
      message
      remedy
    }
  }
}
    `) as unknown as TypedDocumentString<SkillValidationQuery, SkillValidationQueryVariables>;
export const SkillCapabilitiesDocument = new TypedDocumentString(`
    query SkillCapabilities($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    current {
      contract
    }
    uncoveredOperations {
      ...SkillContractGap
    }
  }
}
    fragment SkillContractGap on ContractGap {
  name
  executionCount
  executions(first: 1) {
    nodes {
      id
      task
    }
  }
}`) as unknown as TypedDocumentString<SkillCapabilitiesQuery, SkillCapabilitiesQueryVariables>;
export const SkillToolsDocument = new TypedDocumentString(`
    query SkillTools($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    current {
      contract
    }
    undeclaredTools {
      ...SkillContractGap
    }
  }
}
    fragment SkillContractGap on ContractGap {
  name
  executionCount
  executions(first: 1) {
    nodes {
      id
      task
    }
  }
}`) as unknown as TypedDocumentString<SkillToolsQuery, SkillToolsQueryVariables>;
export const SkillMetricsDocument = new TypedDocumentString(`
    query SkillMetrics($id: ID!, $asOf: DateTime, $version: String, $capability: String) {
  skill(id: $id, asOf: $asOf) {
    metrics(version: $version, capability: $capability) {
      executions
      succeeded
      failed
      withoutVerdict
      estimates {
        metric
        value
        low
        high
        sampleSize
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SkillMetricsQuery, SkillMetricsQueryVariables>;
export const SkillMetricSeriesDocument = new TypedDocumentString(`
    query SkillMetricSeries($id: ID!, $asOf: DateTime, $metric: Metric!, $resolution: Resolution!, $version: String, $capability: String) {
  skill(id: $id, asOf: $asOf) {
    metricSeries(
      resolution: $resolution
      periods: 60
      version: $version
      capability: $capability
    ) {
      resolution
      points {
        start
        versions
        metrics {
          estimate(metric: $metric) {
            ...SkillEstimate
          }
        }
      }
    }
    versions(first: 100) {
      nodes {
        version
        publishedAt
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<SkillMetricSeriesQuery, SkillMetricSeriesQueryVariables>;
export const SkillEvolutionDocument = new TypedDocumentString(`
    query SkillEvolution($id: ID!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    current {
      version
      capabilities
    }
    versions(first: 200) {
      nodes {
        version
      }
    }
    degradations(first: 10) {
      nodes {
        ...SkillDegradation
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}
fragment SkillDegradation on Degradation {
  id
  version
  earlierVersion
  project
  detectedAt
  endedAt
  before {
    ...SkillEstimate
  }
  after {
    ...SkillEstimate
  }
}`) as unknown as TypedDocumentString<SkillEvolutionQuery, SkillEvolutionQueryVariables>;
export const SkillVersionComparisonDocument = new TypedDocumentString(`
    query SkillVersionComparison($id: ID!, $asOf: DateTime, $base: String, $version: String, $capability: String) {
  skill(id: $id, asOf: $asOf) {
    comparison(base: $base, version: $version, capability: $capability) {
      baseVersion
      version
      trend
      summary
      shifts {
        metric
        trend
        before {
          ...SkillEstimate
        }
        after {
          ...SkillEstimate
        }
        difference {
          ...SkillEstimate
        }
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<SkillVersionComparisonQuery, SkillVersionComparisonQueryVariables>;
export const SkillFailurePatternsDocument = new TypedDocumentString(`
    query SkillFailurePatterns($id: ID!, $asOf: DateTime, $version: String, $all: Boolean! = false) {
  skill(id: $id, asOf: $asOf) {
    hiddenPatternCount(version: $version)
    failurePatterns(version: $version, first: 30, all: $all) {
      key
      association
      summary
      explanation
      partial
      executionCount
      failureRate {
        ...SkillEstimate
      }
      failureRateWithout {
        ...SkillEstimate
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<SkillFailurePatternsQuery, SkillFailurePatternsQueryVariables>;
export const SkillFailurePatternRunsDocument = new TypedDocumentString(`
    query SkillFailurePatternRuns($id: ID!, $asOf: DateTime, $version: String, $patterns: Int!) {
  skill(id: $id, asOf: $asOf) {
    failurePatterns(version: $version, first: $patterns) {
      key
      executions(first: 10) {
        nodes {
          id
          task
          verdict
          judge
          startedAt
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SkillFailurePatternRunsQuery, SkillFailurePatternRunsQueryVariables>;
export const SkillProposalEffectsDocument = new TypedDocumentString(`
    query SkillProposalEffects($id: ID!, $asOf: DateTime, $after: String) {
  skill(id: $id, asOf: $asOf) {
    proposals(first: 10, after: $after) {
      nodes {
        id
        state
        problem
        expectedEffect
        candidateVersion
        createdAt
        published {
          rolledBackBy {
            version
          }
        }
        measuredEffect {
          comparison {
            summary
            trend
          }
          patterns {
            trend
            pattern {
              key
              summary
            }
            before {
              ...SkillEstimate
            }
            after {
              ...SkillEstimate
            }
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<SkillProposalEffectsQuery, SkillProposalEffectsQueryVariables>;
export const TimelineEventsDocument = new TypedDocumentString(`
    query TimelineEvents($filter: EventFilter, $after: Long, $first: Int, $before: Long, $asOf: DateTime) {
  events(
    filter: $filter
    after: $after
    first: $first
    before: $before
    asOf: $asOf
  ) {
    scannedTo
    hasMore
    nodes {
      position
      id
      type
      subject
      skillId
      occurredAt
      recordedAt
      actor {
        name
      }
      summary
    }
  }
}
    `) as unknown as TypedDocumentString<TimelineEventsQuery, TimelineEventsQueryVariables>;
export const TimelineDocument = new TypedDocumentString(`
    subscription Timeline($filter: EventFilter, $after: Long) {
  timeline(filter: $filter, after: $after) {
    position
    id
    type
    subject
    skillId
    occurredAt
    recordedAt
    actor {
      name
    }
    summary
  }
}
    `) as unknown as TypedDocumentString<TimelineSubscription, TimelineSubscriptionVariables>;
export const TrialsOfSkillDocument = new TypedDocumentString(`
    query TrialsOfSkill($skillId: ID!, $asOf: DateTime, $after: String) {
  trials(skillId: $skillId, asOf: $asOf, first: 5, after: $after) {
    nodes {
      ...TrialStanding
      baseVersion
      candidateVersion
      advice
      warnings
      runsNeeded
      reason
      startedAt
      startedBy {
        name
      }
      proposal {
        id
        state
      }
      base {
        ...TrialSideFigures
      }
      candidate {
        ...TrialSideFigures
      }
      difference {
        value
        low
        high
      }
      history {
        runs
        difference {
          value
          low
          high
        }
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment TrialSideFigures on TrialFigures {
  version
  runs
  sessions
  judged
  succeeded
  modelJudged
  ownWord
  successRate
  meanCostUsd
  toolErrorRate
}
fragment TrialStanding on Trial {
  id
  skillId
  kind
  state
  isLive
  share
  summary
}`) as unknown as TypedDocumentString<TrialsOfSkillQuery, TrialsOfSkillQueryVariables>;
export const TrialsLiveDocument = new TypedDocumentString(`
    query TrialsLive($skillId: ID, $asOf: DateTime) {
  trials(skillId: $skillId, live: true, asOf: $asOf, first: 20) {
    nodes {
      ...TrialStanding
    }
  }
}
    fragment TrialStanding on Trial {
  id
  skillId
  kind
  state
  isLive
  share
  summary
}`) as unknown as TypedDocumentString<TrialsLiveQuery, TrialsLiveQueryVariables>;
export const TrialStartDocument = new TypedDocumentString(`
    mutation TrialStart($input: StartTrialInput!) {
  startTrial(input: $input) {
    id
  }
}
    `) as unknown as TypedDocumentString<TrialStartMutation, TrialStartMutationVariables>;
export const TrialWithholdHintsDocument = new TypedDocumentString(`
    mutation TrialWithholdHints($input: WithholdHintsInput!) {
  withholdHints(input: $input) {
    id
  }
}
    `) as unknown as TypedDocumentString<TrialWithholdHintsMutation, TrialWithholdHintsMutationVariables>;
export const TrialStopDocument = new TypedDocumentString(`
    mutation TrialStop($id: ID!, $reason: String) {
  stopTrial(id: $id, reason: $reason) {
    id
  }
}
    `) as unknown as TypedDocumentString<TrialStopMutation, TrialStopMutationVariables>;
export const VerdictJudgingDocument = new TypedDocumentString(`
    query VerdictJudging($id: ID!, $asOf: DateTime) {
  judging(skillId: $id) {
    share
    rubric
    model
    waiting
    withoutContent
    unanswered
    pause {
      reason
      until
    }
  }
  skill(id: $id, asOf: $asOf) {
    current {
      version
    }
    versions(first: 50) {
      nodes {
        version
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VerdictJudgingQuery, VerdictJudgingQueryVariables>;
export const VerdictFiguresDocument = new TypedDocumentString(`
    query VerdictFigures($id: ID!, $asOf: DateTime, $version: String) {
  skill(id: $id, asOf: $asOf) {
    metrics(version: $version) {
      ownWord
      success: estimate(metric: SUCCESS_RATE) {
        ...SkillEstimate
      }
      judged {
        executions
        succeeded
        failed
        labels
        labelsNeeded
        isCorrected
        successRate {
          ...SkillEstimate
        }
        agreement {
          ...SkillEstimate
        }
      }
    }
  }
}
    fragment SkillEstimate on Estimate {
  value
  low
  high
  sampleSize
}`) as unknown as TypedDocumentString<VerdictFiguresQuery, VerdictFiguresQueryVariables>;
export const VerdictQueueDocument = new TypedDocumentString(`
    query VerdictQueue($id: ID!, $version: String) {
  judging(skillId: $id) {
    rubric
  }
  labellingQueue(skillId: $id, version: $version, first: 1) {
    id
    task
    inputs
    outputs
    error
    conditions
    evidence
    stepCount
    messageCount
  }
}
    `) as unknown as TypedDocumentString<VerdictQueueQuery, VerdictQueueQueryVariables>;
export const VerdictSetJudgingDocument = new TypedDocumentString(`
    mutation VerdictSetJudging($id: ID!, $share: Float!, $rubric: String) {
  setJudging(skillId: $id, share: $share, rubric: $rubric) {
    share
  }
}
    `) as unknown as TypedDocumentString<VerdictSetJudgingMutation, VerdictSetJudgingMutationVariables>;
export const VerdictLabelDocument = new TypedDocumentString(`
    mutation VerdictLabel($id: ID!, $verdict: ExecutionResult!) {
  labelExecution(id: $id, verdict: $verdict) {
    id
  }
}
    `) as unknown as TypedDocumentString<VerdictLabelMutation, VerdictLabelMutationVariables>;
export const VersionListDocument = new TypedDocumentString(`
    query VersionList($id: ID!, $asOf: DateTime, $after: String) {
  skill(id: $id, asOf: $asOf) {
    versions(first: 30, after: $after) {
      totalCount
      nodes {
        ...VersionSummary
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}
fragment VersionSummary on SkillVersion {
  version
  vetting
  restores
  reason
  rolledBackBy {
    ...RollbackParts
  }
  publishedAt
  publishedBy {
    name
  }
  origin {
    source
    path
    commit
    uncommitted
  }
  proposal {
    id
    problem
    decisionReason
  }
  trial {
    skillId
    summary
  }
}`) as unknown as TypedDocumentString<VersionListQuery, VersionListQueryVariables>;
export const VersionDetailDocument = new TypedDocumentString(`
    query VersionDetail($id: ID!, $version: String!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    version(version: $version) {
      ...VersionSummary
      id
      warnings
      evaluation {
        id
        state
        summary
      }
    }
  }
}
    fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}
fragment VersionSummary on SkillVersion {
  version
  vetting
  restores
  reason
  rolledBackBy {
    ...RollbackParts
  }
  publishedAt
  publishedBy {
    name
  }
  origin {
    source
    path
    commit
    uncommitted
  }
  proposal {
    id
    problem
    decisionReason
  }
  trial {
    skillId
    summary
  }
}`) as unknown as TypedDocumentString<VersionDetailQuery, VersionDetailQueryVariables>;
export const VersionDiffDocument = new TypedDocumentString(`
    query VersionDiff($id: ID!, $from: String, $to: String!) {
  skillDiff(id: $id, from: $from, to: $to) {
    ...DiffParts
  }
}
    fragment DiffParts on SkillDiff {
  fromVersion
  toVersion
  groups {
    section
    items {
      key
      kind
      before
      after
    }
    files {
      path
      kind
      binary
      encodingOnly
      executableBefore
      executableAfter
      patch
      linesAdded
      linesRemoved
      truncated
    }
  }
}`) as unknown as TypedDocumentString<VersionDiffQuery, VersionDiffQueryVariables>;
export const VersionFilesDocument = new TypedDocumentString(`
    query VersionFiles($id: ID!, $version: String!) {
  skill(id: $id) {
    version(version: $version) {
      version
      files {
        path
        digest
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VersionFilesQuery, VersionFilesQueryVariables>;
export const VersionFileDocument = new TypedDocumentString(`
    query VersionFile($id: ID!, $version: String!, $path: String!) {
  skill(id: $id) {
    version(version: $version) {
      file(path: $path) {
        size
        executable
        text
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VersionFileQuery, VersionFileQueryVariables>;
export const VersionPackageDocument = new TypedDocumentString(`
    query VersionPackage($id: ID!, $version: String!) {
  skill(id: $id) {
    version(version: $version) {
      files {
        path
        executable
        content
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VersionPackageQuery, VersionPackageQueryVariables>;
export const VersionBlameDocument = new TypedDocumentString(`
    query VersionBlame($id: ID!, $version: String!, $path: String!, $from: Int) {
  skill(id: $id) {
    version(version: $version) {
      blame(path: $path, from: $from) {
        lineCount
        nextLine
        ranges {
          start
          end
          lines
          cause
          exact
          edits {
            lines
            edit {
              worth {
                examples
                passedWith
                passedWithout
              }
            }
          }
          version {
            version
            publishedAt
          }
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VersionBlameQuery, VersionBlameQueryVariables>;
export const VersionLineOriginDocument = new TypedDocumentString(`
    query VersionLineOrigin($id: ID!, $version: String!, $path: String!, $line: Int!, $asOf: DateTime) {
  skill(id: $id, asOf: $asOf) {
    version(version: $version) {
      blame(path: $path, from: $line, to: $line) {
        ranges {
          edits {
            edit {
              ...EditEvidence
            }
          }
        }
        sources {
          version {
            ...VersionSummary
          }
          evaluation {
            id
            state
            summary
          }
          proposal {
            knowledge(first: 10) {
              totalCount
              nodes {
                id
                content
                state
              }
            }
            executions(first: 5) {
              totalCount
              nodes {
                id
                task
                result
                verdict
                judge
              }
            }
          }
        }
      }
    }
  }
}
    fragment ExampleLine on Example {
  id
  task
  expected
}
fragment EditEvidence on ImprovementEdit {
  kind
  text
  copiesExample
  worth {
    examples
    passedWith
    passedWithout
  }
  examples {
    ...ExampleLine
  }
  executions {
    ...ReviewRun
  }
  knowledge {
    id
    content
    state
  }
}
fragment ReviewRun on Execution {
  id
  task
  error
  verdict
  judge
  version
  startedAt
}
fragment RollbackParts on SkillVersion {
  version
  reason
  proposal {
    problem
  }
  publishedAt
  publishedBy {
    name
  }
}
fragment VersionSummary on SkillVersion {
  version
  vetting
  restores
  reason
  rolledBackBy {
    ...RollbackParts
  }
  publishedAt
  publishedBy {
    name
  }
  origin {
    source
    path
    commit
    uncommitted
  }
  proposal {
    id
    problem
    decisionReason
  }
  trial {
    skillId
    summary
  }
}`) as unknown as TypedDocumentString<VersionLineOriginQuery, VersionLineOriginQueryVariables>;
export const VersionRollbackDocument = new TypedDocumentString(`
    mutation VersionRollback($id: ID!, $version: String!, $reason: String!, $baseVersion: String) {
  rollbackSkill(
    id: $id
    version: $version
    reason: $reason
    baseVersion: $baseVersion
  ) {
    version
  }
}
    `) as unknown as TypedDocumentString<VersionRollbackMutation, VersionRollbackMutationVariables>;
export const SkillArchiveDocument = new TypedDocumentString(`
    mutation SkillArchive($id: ID!, $reason: String!) {
  archiveSkill(id: $id, reason: $reason) {
    archived
  }
}
    `) as unknown as TypedDocumentString<SkillArchiveMutation, SkillArchiveMutationVariables>;
export const SkillRestoreDocument = new TypedDocumentString(`
    mutation SkillRestore($id: ID!, $reason: String!) {
  restoreSkill(id: $id, reason: $reason) {
    archived
  }
}
    `) as unknown as TypedDocumentString<SkillRestoreMutation, SkillRestoreMutationVariables>;