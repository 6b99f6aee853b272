schema: ../schema.graphql
documents: operations/*.graphql
generates:
  src/generated.ts:
    plugins:
      - add: { content: "// Generated from schema.graphql and operations/ by `npm run generate`." }
      - typescript-operations
      - typed-document-node
    config:
      documentMode: string
      useTypeImports: true
      strictScalars: true
      scalars: { Base64: string, DateTime: string, JSON: unknown, Long: number, ID: string }
