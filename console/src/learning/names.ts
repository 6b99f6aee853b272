import type { LearningControl, PassKind } from "@living-skills/frontend-contract";

export const PASSES: Record<PassKind, string> = {
  DISTILLATION: "Distillation",
  LIBRARY_UPKEEP: "Library upkeep",
  WORKSPACE_CONSOLIDATION: "Workspace consolidation",
  MEMORY_CONSOLIDATION: "Memory consolidation",
  INSTRUCTION_REVIEW: "Instruction review",
};

// prettier-ignore
export const SWITCHES = [
  { field: "distillation", control: "DISTILLATION", does: "Turns new journal turns into facts." },
  { field: "skillLearning", control: "SKILL_LEARNING", does: "Turns them into new and better skills too." },
  { field: "libraryUpkeep", control: "LIBRARY_UPKEEP", does: "Folds duplicate learned skills, and re-merges forks." },
  { field: "workspaceConsolidation", control: "WORKSPACE_CONSOLIDATION", does: "Tidies the agent's own files." },
  { field: "memoryConsolidation", control: "MEMORY_CONSOLIDATION", does: "Links knowledge that says exactly the same." },
  { field: "instructionReview", control: "INSTRUCTION_REVIEW", does: "Suggests changes to the agent's instructions." },
] as const satisfies { field: string; control: LearningControl; does: string }[];
