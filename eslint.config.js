import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["**/dist", ".venv", "app", "frontend-contract/src/generated.ts"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ["console/**"],
    extends: [reactHooks.configs.flat.recommended],
    rules: {
      // Text from skills and runs stays text.
      "no-restricted-syntax": ["error", "JSXAttribute[name.name='dangerouslySetInnerHTML']"],
    },
  },
);
